#include "collect/traces.h"

/* Above every user address. */
#define KERNEL_START (UINT64_C(1) << 63)

struct branch_site {
    uint32_t module; /* 0 if no code is known there */
    uint64_t offset;
};

static struct branch_site site_of(struct hotline_tasks *tasks, struct hotline_process *process,
                                  uint64_t ip, uint64_t time_ns)
{
    struct branch_site site = {0};
    struct hotline_module *module =
        ip < KERNEL_START ? hotline_tasks_find_code(tasks, process, ip, time_ns, &site.offset)
                          : NULL;
    if (module)
        site.module = hotline_modules_write(&tasks->modules, module);
    return site;
}

void hotline_trace_count(struct hotline_tasks *tasks, struct hotline_process *process,
                         const struct hotline_sample *sample, uint64_t elapsed_ns,
                         struct hotline_slices *slices, struct hotline_trace_totals *totals)
{
    const struct hotline_trace *trace = &sample->trace;
    /* Each half gets one of every two traces. A fixed order could give each of two threads its own.
     */
    const uint32_t half = 1 + (uint32_t)((hotline_hash(totals->traces / 2) ^ totals->traces) & 1);
    totals->traces++;
    for (size_t i = 0; i < trace->count; i++) {
        const struct hotline_stretch *stretch = &trace->stretches[i];
        const struct branch_site first = site_of(tasks, process, stretch->first, sample->time_ns);
        const struct branch_site last = site_of(tasks, process, stretch->last, sample->time_ns);
        const struct branch_site target = site_of(tasks, process, stretch->target, sample->time_ns);
        const struct hotline_branches_record record = {.event = sample->event,
                                                       .tracer = trace->tracer,
                                                       .module = first.module,
                                                       .first = first.offset,
                                                       .last = last.offset,
                                                       .target_module = target.module,
                                                       .start_ns = elapsed_ns,
                                                       .half = half};
        const bool is_straight =
            first.module && first.module == last.module && first.offset <= last.offset;
        const uint64_t runs = stretch->runs;
        const struct hotline_bucket seen = {target.offset, runs, runs * trace->weight};
        if (is_straight && hotline_slices_add_branch(slices, record, &seen))
            totals->stretches += runs;
        else
            totals->dropped_stretches += runs;
    }
}
