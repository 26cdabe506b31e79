#include "fdo/probe_profile.h"

#include "fdo/spelling.h"
#include "symbol/intern.h"

#define ENTRY_PROBE 1

struct probe_builder {
    struct hotline_symbolizer *symbolizer;
    const struct hotline_pseudo_probes *probes;
    struct hotline_source_profile *profile;
    struct hotline_source_body **bodies; /* for each probed one; NULL until it is needed */
};

static const struct hotline_probed_body *probed_body(const struct probe_builder *builder,
                                                     uint32_t index)
{
    return &g_array_index(builder->probes->bodies, struct hotline_probed_body, index);
}

/* NULL from `end` on. */
static const struct hotline_pseudo_probe *probe_below(const struct probe_builder *builder,
                                                      guint index, uint64_t end)
{
    const GArray *all = builder->probes->probes;
    const struct hotline_pseudo_probe *probes = (const void *)all->data;
    return index < all->len && probes[index].elf_vaddr < end ? &probes[index] : NULL;
}

static const char *spell(const char *name)
{
    g_autofree char *spelled = name ? hotline_spell_for_clang(name) : NULL;
    return hotline_intern(spelled);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the decoder bounds */
static struct hotline_source_body *body_of(struct probe_builder *builder, uint32_t index)
{
    if (index == HOTLINE_NO_CALLER)
        return builder->profile->root;
    const struct hotline_probed_body *probed = probed_body(builder, index);
    if (!builder->bodies[index]) {
        builder->bodies[index] = hotline_source_body_inlined(
            body_of(builder, probed->caller), probed->call_probe << HOTLINE_LOCATION_BITS,
            spell(probed->name));
        builder->bodies[index]->checksum = probed->checksum;
    }
    return builder->bodies[index];
}

static struct hotline_counted_line *line_of(struct probe_builder *builder,
                                            const struct hotline_pseudo_probe *probe)
{
    return hotline_source_body_line(body_of(builder, probe->body),
                                    probe->number << HOTLINE_LOCATION_BITS);
}

/* Unlike a line, a probe is never split, so its copies simply add up. */
static void count_probe(struct probe_builder *builder, const struct hotline_pseudo_probe *probe,
                        double count)
{
    line_of(builder, probe)->count += count;
    if (probe->number == ENTRY_PROBE &&
        probed_body(builder, probe->body)->caller == HOTLINE_NO_CALLER)
        body_of(builder, probe->body)->entry_count += count;
    for (uint32_t at = probe->body; at != HOTLINE_NO_CALLER; at = probed_body(builder, at)->caller)
        body_of(builder, at)->bytes_run += count;
}

/* Returns whether the block has any probe. */
static bool count_block(struct probe_builder *builder, const struct hotline_counted_block *block)
{
    const guint first = hotline_pseudo_probes_seek(builder->probes, block->instructions[0]);
    const struct hotline_pseudo_probe *probe;
    for (guint i = first; (probe = probe_below(builder, i, block->end)); i++)
        count_probe(builder, probe, block->is_guess ? 0 : (double)block->count);
    return probe_below(builder, first, block->end) != NULL;
}

/* Of a symbol's aliases, the probes know the one that has the body. */
static const char *callee_name(const struct probe_builder *builder, uint64_t entry)
{
    struct hotline_function function;
    const struct hotline_pseudo_probe *probe =
        hotline_symbolizer_function(builder->symbolizer, entry, &function)
            ? probe_below(builder, hotline_pseudo_probes_seek(builder->probes, entry),
                          function.elf_vaddr + function.size_bytes)
            : NULL;
    if (!probe)
        return spell(hotline_symbolizer_link_name(builder->symbolizer, entry));
    const struct hotline_probed_body *body = probed_body(builder, probe->body);
    while (body->caller != HOTLINE_NO_CALLER)
        body = probed_body(builder, body->caller);
    return spell(body->name);
}

static void count_call(struct probe_builder *builder, const struct hotline_counted_edge *edge)
{
    const char *name = callee_name(builder, edge->to);
    const struct hotline_pseudo_probe *probe;
    for (guint i = hotline_pseudo_probes_seek(builder->probes, edge->from);
         name && (probe = probe_below(builder, i, edge->from + 1)); i++)
        if (probe->is_call && line_of(builder, probe)->count > 0)
            hotline_counted_line_add_target(line_of(builder, probe), name, (double)edge->count);
}

/* False if it has no probes. */
static bool add_function(struct probe_builder *builder,
                         const struct hotline_counted_function *function)
{
    bool has_probes = false;
    for (guint i = 0; i < function->blocks->len; i++)
        has_probes |=
            count_block(builder, &g_array_index(function->blocks, struct hotline_counted_block, i));
    for (guint i = 0; i < function->edges->len; i++) {
        const struct hotline_counted_edge *edge =
            &g_array_index(function->edges, struct hotline_counted_edge, i);
        if (edge->transfer == HOTLINE_TRANSFER_CALL)
            count_call(builder, edge);
    }
    return has_probes;
}

struct hotline_source_profile *
hotline_probe_profile_create(struct hotline_symbolizer *symbolizer,
                             const struct hotline_counts *counts,
                             const struct hotline_pseudo_probes *probes)
{
    struct hotline_source_profile *profile = g_new0(struct hotline_source_profile, 1);
    profile->root = hotline_source_body_create("", 0);
    struct probe_builder builder = {symbolizer, probes, profile,
                                    g_new0(struct hotline_source_body *, probes->bodies->len)};
    double all = 0, without_probes = 0;
    for (guint i = 0; i < counts->functions->len; i++) {
        const double run = hotline_instructions_run(counts->functions->pdata[i]);
        all += run;
        if (run > 0 && !add_function(&builder, counts->functions->pdata[i]))
            without_probes += run;
    }
    g_free(builder.bodies);
    profile->without_lines = all > 0 ? without_probes / all : 0;
    hotline_source_profile_set_scale(profile, counts->evidence,
                                     (struct hotline_dialect){.compiler = HOTLINE_COMPILER_CLANG});
    return profile;
}
