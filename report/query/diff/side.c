#include "query/diff/side.h"

#include "load/inputs.h"
#include "query/idle.h"
#include "symbol/intern.h"

/* An exit status of 128 + N stands for signal N. */
#define SIGNAL_STATUS_BASE 128
#define HIGHEST_SIGNAL 64

static struct hotline_profile *load(const GPtrArray *paths, struct hotline_detail detail,
                                    struct hotline_error *error)
{
    return hotline_profile_load((const char *const *)paths->pdata, paths->len, detail, error);
}

bool hotline_diff_side_init(struct hotline_diff_side *side, const GPtrArray *runs,
                            struct hotline_detail detail, struct hotline_error *error)
{
    *side = (struct hotline_diff_side){
        runs, .endings = g_array_new(false, false, sizeof(struct hotline_ending))};
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        g_ptr_array_extend(paths, runs->pdata[i], NULL, NULL);
    for (guint i = 0; runs->len > 1 && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return hotline_fail(
                error, HOTLINE_ERROR_INVALID,
                "%s is one of several runs, which are read twice; save it as a file", path);
    }
    side->profile = load(paths, detail, error);
    return side->profile;
}

void hotline_diff_side_fini(struct hotline_diff_side *side)
{
    hotline_profile_destroy(side->profile);
    g_clear_pointer(&side->endings, g_array_unref);
}

static bool knows_states(const struct hotline_profile *profile,
                         const struct hotline_profile_event *event)
{
    for (struct hotline_sample_cursor at = {0}; hotline_samples_next(&profile->samples, &at);) {
        const struct hotline_profile_module *module =
            profile->modules->pdata[hotline_samples_frame(&profile->samples, at.row.frame)->module];
        if (at.series->columns.event == event && !module->is_unplaced &&
            at.series->columns.state == HOTLINE_STATE_UNKNOWN)
            return false;
    }
    return true;
}

static bool is_in_kernel(const struct hotline_columns *columns, uint32_t frame G_GNUC_UNUSED,
                         void *context G_GNUC_UNUSED)
{
    return columns->state == HOTLINE_STATE_KERNEL;
}

/* Gives the samples that fell in the kernel to a module like that of unplaced kernel time. */
static void move_kernel_samples(struct hotline_profile *profile)
{
    const struct hotline_profile_module *kernel = hotline_profile_add_stand_in(
        profile, HOTLINE_MODULE_KERNEL, hotline_unplaced_name(HOTLINE_UNPLACED_KERNEL));
    hotline_samples_move(&profile->samples, is_in_kernel, NULL, (uint32_t)kernel->index);
}

static struct hotline_flat *flat_of(const struct hotline_profile *profile,
                                    const struct hotline_profile_event *event,
                                    const struct hotline_query *query)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, (void *)event);
    return hotline_flat_create(profile, query, one);
}

void hotline_diff_side_set_kernel_apart(struct hotline_diff_side *side)
{
    side->sets_kernel_apart = knows_states(side->profile, side->event);
    if (!side->sets_kernel_apart)
        return;
    move_kernel_samples(side->profile);
    struct hotline_query query = {.grouping = HOTLINE_BY_MODULE};
    hotline_filter_add(&query.filter, HOTLINE_FILTER_MODULE,
                       hotline_unplaced_name(HOTLINE_UNPLACED_KERNEL));
    struct hotline_flat *flat = flat_of(side->profile, side->event, &query);
    side->kernel_apart_value =
        flat->events->matched.value - side->event->unplaced[HOTLINE_UNPLACED_KERNEL];
    hotline_flat_destroy(flat);
    hotline_filter_fini(&query.filter);
}

struct hotline_flat *hotline_diff_side_flat(const struct hotline_diff_side *side,
                                            const struct hotline_query *query)
{
    return flat_of(side->profile, side->event, query);
}

static void add_ending(struct hotline_diff_side *side, const struct hotline_profile *profile,
                       const GPtrArray *paths)
{
    struct hotline_ending ending = {.rank_count = profile->ranks->len};
    for (guint i = 0; i < profile->runs->len; i++) {
        const struct hotline_profile_run *file = profile->runs->pdata[i];
        const char *path = hotline_intern(file->path);
        const uint32_t status = file->end.exit_status;
        if (!file->ended || file->damaged_bytes)
            ending.cut_path = path;
        if (!i || status > ending.exit_status) {
            ending.path = path;
            ending.exit_status = status;
        }
        ending.failed_count += status != 0;
        if (status > SIGNAL_STATUS_BASE && status <= SIGNAL_STATUS_BASE + HIGHEST_SIGNAL) {
            ending.killed_path = path;
            ending.signal = (int)(status - SIGNAL_STATUS_BASE);
        }
    }
    for (guint i = 0; i < paths->len; i++)
        if (hotline_merged_is_cut(paths->pdata[i]))
            ending.cut_path = hotline_intern(paths->pdata[i]);
    g_array_append_val(side->endings, ending);
}

static const struct hotline_profile_event *same_event(const struct hotline_profile *profile,
                                                      const struct hotline_event_record *wanted)
{
    const struct hotline_profile_event *same_clock = NULL;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        if (g_ascii_strcasecmp(event->record.name, wanted->name) == 0 &&
            event->record.unit == wanted->unit && event->record.method == wanted->method &&
            event->record.scope == wanted->scope)
            return event;
        if (hotline_event_is_cpu_time(&event->record) && hotline_event_is_cpu_time(wanted) &&
            g_str_has_prefix(event->record.name, wanted->name))
            same_clock = event;
    }
    return same_clock;
}

static bool visit_run(struct hotline_diff_side *side, const GPtrArray *paths,
                      const struct hotline_query *query, hotline_run_visitor *visit, void *context,
                      struct hotline_error *error)
{
    struct hotline_detail detail = hotline_query_detail(query);
    detail.time = query->time;
    detail.stacks = side->profile->keeps_stacks;
    struct hotline_profile *profile = load(paths, detail, error);
    if (!profile)
        return false;
    const struct hotline_profile_event *event = same_event(profile, &side->event->record);
    if (event) {
        add_ending(side, profile, paths);
        hotline_idle_set_aside(profile, query->idle);
        if (side->sets_kernel_apart)
            move_kernel_samples(profile);
        struct hotline_flat *flat = flat_of(profile, event, query);
        visit(context, flat);
        hotline_flat_destroy(flat);
    } else {
        hotline_fail(error, HOTLINE_ERROR_INVALID,
                     "%s lacks %s, which other runs of its side have; record them all alike",
                     (const char *)paths->pdata[0], side->event->label);
    }
    hotline_profile_destroy(profile);
    return event != NULL;
}

bool hotline_diff_side_visit_runs(struct hotline_diff_side *side, const struct hotline_query *query,
                                  hotline_run_visitor *visit, void *context,
                                  struct hotline_error *error)
{
    if (side->runs->len == 1) {
        add_ending(side, side->profile, side->runs->pdata[0]);
        return true;
    }
    for (guint i = 0; i < side->runs->len; i++)
        if (!visit_run(side, side->runs->pdata[i], query, visit, context, error))
            return false;
    return true;
}
