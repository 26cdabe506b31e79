#include "cli/fdo_write.h"

#include "cli/fdo_gcda.h"
#include "cli/message.h"
#include "cli/output.h"
#include "fdo/formats.h"
#include "fdo/gcc_release.h"
#include "fdo/namesakes.h"
#include "fdo/probe_profile.h"
#include "symbol/elf_file.h"

#include <string.h>

#define NOTABLE_SHARE 0.05

struct fdo_write_job {
    struct hotline_fdo_target target;
    const struct hotline_fdo_module *module;
    GHashTable *dropped; /* the counted functions that must yield to their namesakes */
    struct hotline_dialect dialect;
    struct hotline_source_profile *source; /* NULL for the formats that hold addresses */
};

static const struct hotline_elf *binary_of(const struct fdo_write_job *job)
{
    return hotline_symbolizer_binary(job->module->symbolizer);
}

static bool choose_gcc(struct fdo_write_job *job)
{
    struct hotline_error error = {0};
    unsigned *release = &job->target.gcc_release;
    if (!*release && job->module->toolchain.tool == HOTLINE_TOOL_GCC)
        *release = job->module->toolchain.release;
    if (!*release)
        *release = hotline_gcc_release_of_program("gcc", &error);
    if (!*release)
        hotline_say("%s", error.detail);
    return *release;
}

static void warn_of_build(const struct fdo_write_job *job)
{
    const char *binary = job->module->path;
    const bool for_gcc = job->target.format == HOTLINE_FDO_GCC;
    const enum hotline_tool tool = job->module->toolchain.tool;
    if (tool && for_gcc != (tool == HOTLINE_TOOL_GCC))
        hotline_say("warning: %s built %s, and %s inlines and numbers code differently; use "
                    "--format %s, or record a build by the compiler that will read the profile",
                    hotline_tool_name(tool), binary, for_gcc ? "GCC" : "Clang",
                    for_gcc ? "llvm" : "gcc");
    else if (!for_gcc && job->source->without_discriminators > 0.5)
        hotline_say("warning: %s has no discriminators, so much of the profile will not match; "
                    "build it with %s and record again",
                    binary,
                    tool == HOTLINE_TOOL_RUSTC ? "-Zdebug-info-for-profiling"
                                               : "-fdebug-info-for-profiling");
    if (job->source->without_lines >= NOTABLE_SHARE)
        hotline_say("warning: %.0f%% of the instructions that ran in %s have no line tables and "
                    "are left out; build all of it with -g",
                    100 * job->source->without_lines, binary);
    const char *advice = hotline_symbolizer_advice(job->module->symbolizer);
    if (advice && !hotline_symbolizer_damage(job->module->symbolizer))
        hotline_say("warning: %s", advice);
}

static bool find_lines(struct fdo_write_job *job, const struct hotline_counts *counts)
{
    const bool for_gcc = job->target.format == HOTLINE_FDO_GCC;
    if (for_gcc && !choose_gcc(job))
        return false;
    job->dialect = (struct hotline_dialect){
        .compiler = for_gcc ? HOTLINE_COMPILER_GCC : HOTLINE_COMPILER_CLANG,
        .has_discriminators = !for_gcc || hotline_gcc_reads_discriminators(job->target.gcc_release),
        .matches_calls = for_gcc && hotline_gcc_matches_calls(job->target.gcc_release),
        .adds_copies = job->target.copies == HOTLINE_COPIES_AUTO
                           ? for_gcc
                           : job->target.copies == HOTLINE_COPIES_ADD,
    };
    job->source = hotline_source_profile_create(job->module->symbolizer, counts, job->dialect);
    if (counts->functions->len && g_tree_nnodes(job->source->root->inlined) == 0) {
        hotline_say("%s has no line tables for the code that ran; build it with %s, do not strip "
                    "it, and record again",
                    job->module->path, for_gcc ? "-g" : "-g -fdebug-info-for-profiling");
        return false;
    }
    warn_of_build(job);
    return true;
}

static bool uses_probes(const struct fdo_write_job *job)
{
    return job->target.format == HOTLINE_FDO_LLVM && hotline_has_pseudo_probes(binary_of(job));
}

static bool find_probes(struct fdo_write_job *job, const struct hotline_counts *counts)
{
    struct hotline_error error = {0};
    struct hotline_pseudo_probes *probes = hotline_pseudo_probes_create(binary_of(job), &error);
    if (!probes) {
        hotline_say("%s", error.detail);
        return false;
    }
    job->source = hotline_probe_profile_create(job->module->symbolizer, counts, probes);
    hotline_pseudo_probes_destroy(probes);
    const bool has_any = !counts->functions->len || g_tree_nnodes(job->source->root->inlined) > 0;
    if (!has_any || job->source->without_lines >= NOTABLE_SHARE)
        hotline_say("%s%.0f%% of the instructions that ran in %s have no pseudo-probes and are "
                    "left out; build all of it with -fpseudo-probe-for-profiling",
                    has_any ? "warning: " : "", 100 * job->source->without_lines,
                    job->module->path);
    return has_any;
}

static GHashTable *find_namesakes(const GPtrArray *modules)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GHashTable *dropped = hotline_namesakes_to_drop(modules, warnings);
    hotline_say_each("warning", warnings);
    return dropped;
}

static bool find_source(struct fdo_write_job *job)
{
    struct hotline_counts counts = *job->module->counts;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (guint i = 0; i < counts.functions->len; i++)
        if (!g_hash_table_contains(job->dropped, counts.functions->pdata[i]))
            g_ptr_array_add(functions, counts.functions->pdata[i]);
    counts.functions = functions;
    return uses_probes(job) ? find_probes(job, &counts) : find_lines(job, &counts);
}

static bool carry_over(struct fdo_write_job *job, struct hotline_fit *fit,
                       struct hotline_error *error)
{
    const struct hotline_fdo_module *module = job->module;
    struct hotline_outline *later = hotline_outline_create(job->dialect.compiler);
    const bool is_carried =
        hotline_outline_add_binary(later, module->later ? module->later : module->symbolizer,
                                   error) &&
        hotline_carry_over(job->source->root, module->symbolizer, later, fit, error);
    if (!is_carried)
        hotline_say("%s was built again since it was recorded, and %s", module->path,
                    error->detail);
    hotline_outline_destroy(later);
    return is_carried;
}

static bool suit_later_build(struct fdo_write_job *job)
{
    struct hotline_fit fit;
    hotline_fit_init(&fit);
    const bool is_carried = carry_over(job, &fit, &(struct hotline_error){0});
    const double lost = hotline_fit_share_from(&fit, HOTLINE_MISFIT_LINE_GONE);
    if (is_carried)
        hotline_say("%scarried the counts over from the recorded build to %s: %.1f%% moved, and "
                    "%.1f%% no longer fit%s",
                    lost >= NOTABLE_SHARE ? "warning: " : "",
                    hotline_symbolizer_binary(job->module->later)->path,
                    100 * (hotline_fit_share_from(&fit, HOTLINE_MISFIT_MOVED) - lost), 100 * lost,
                    lost >= NOTABLE_SHARE ? "; --check names the functions" : "");
    hotline_fit_fini(&fit);
    return is_carried;
}

bool hotline_fdo_add_fit(const struct hotline_fdo_target *target, const GPtrArray *modules,
                         struct hotline_fit *fit, struct hotline_error *error)
{
    g_autoptr(GHashTable) dropped = find_namesakes(modules);
    bool is_added = true;
    for (guint i = 0; is_added && i < modules->len; i++) {
        struct fdo_write_job job = {
            .target = *target, .module = modules->pdata[i], .dropped = dropped};
        is_added = find_source(&job) && carry_over(&job, fit, error);
        hotline_source_profile_destroy(job.source);
    }
    return is_added;
}

static bool suits_bolt(const struct fdo_write_job *job)
{
    if (!hotline_elf_section(binary_of(job), ".symtab")) {
        hotline_say("%s is stripped, and BOLT needs its symbols; give --binary the unstripped file",
                    job->module->path);
        return false;
    }
    if (!hotline_bolt_has_relocations(binary_of(job)))
        hotline_say("warning: %s has no relocations, so BOLT cannot reorder its functions; link it "
                    "with -Wl,-q and record again",
                    job->module->path);
    return true;
}

static bool write_format(FILE *stream, void *context)
{
    const struct fdo_write_job *job = context;
    switch (job->target.format) {
    case HOTLINE_FDO_LLVM:
        hotline_llvm_write(job->source, stream);
        break;
    case HOTLINE_FDO_GCC:
        hotline_gcc_write(job->source, hotline_gcc_file_version(job->target.gcc_release), stream);
        break;
    case HOTLINE_FDO_GCDA: /* is not one stream */
        return false;
    case HOTLINE_FDO_BOLT:
        hotline_bolt_write(job->module->counts, job->module->symbolizer, stream);
        break;
    case HOTLINE_FDO_RANGES:
        hotline_ranges_write(job->module->counts, stream);
        break;
    case HOTLINE_FDO_GO:
        g_assert_not_reached();
    }
    return true;
}

static struct hotline_recipe choose_recipe(const struct fdo_write_job *job)
{
    const struct hotline_toolchain built = job->module->toolchain;
    struct hotline_recipe recipe = {
        .toolchain.tool = HOTLINE_TOOL_CLANG,
        .traits =
            (uses_probes(job) ? HOTLINE_RECIPE_PROBES : 0) |
            (job->module->counts->evidence <= HOTLINE_EVIDENCE_BRANCHES ? HOTLINE_RECIPE_COUNTED
                                                                        : 0) |
            (hotline_bolt_has_relocations(binary_of(job)) ? HOTLINE_RECIPE_RELOCATIONS : 0),
    };
    if (job->source && hotline_has_unique_names(job->source->root))
        recipe.traits |= HOTLINE_RECIPE_UNIQUE_NAMES;
    if (hotline_bolt_can_bind_now(binary_of(job)))
        recipe.traits |= HOTLINE_RECIPE_BINDABLE;
    if (job->target.format == HOTLINE_FDO_BOLT)
        recipe.unmovable = hotline_bolt_unmovable_functions(job->module->symbolizer);
    if (job->target.format == HOTLINE_FDO_GCC)
        recipe.toolchain = (struct hotline_toolchain){HOTLINE_TOOL_GCC, job->target.gcc_release};
    else if (job->target.format == HOTLINE_FDO_BOLT)
        recipe.toolchain.tool = HOTLINE_TOOL_BOLT;
    else if (built.tool == HOTLINE_TOOL_CLANG || built.tool == HOTLINE_TOOL_RUSTC)
        recipe.toolchain = built;
    return recipe;
}

static void say_written(const struct fdo_write_job *job)
{
    static const char *const evidence[] = {
        [HOTLINE_EVIDENCE_SIMULATION] = "a simulation",
        [HOTLINE_EVIDENCE_BRANCHES] = "branch records",
        [HOTLINE_EVIDENCE_INSTRUCTIONS] = "samples of instructions",
        [HOTLINE_EVIDENCE_CLOCK] = "samples of time",
    };
    const unsigned release = job->target.gcc_release;
    g_autofree char *version = job->target.format == HOTLINE_FDO_GCC
                                   ? g_strdup_printf(", in version %u for GCC %u",
                                                     hotline_gcc_file_version(release), release)
                                   : g_strdup("");
    const guint functions = job->source ? (guint)g_tree_nnodes(job->source->root->inlined)
                                        : job->module->counts->functions->len;
    hotline_say("wrote the counts of %u function%s, from %s%s", functions,
                functions == 1 ? "" : "s", evidence[job->module->counts->evidence], version);
}

static bool prepare_source(struct fdo_write_job *job)
{
    return find_source(job) && (!job->module->later || suit_later_build(job));
}

/* Two modules may both hold an inline function, whose counts add up. If its branches differ between
 * them, the hotter module's stay. */
static void add_functions(struct hotline_source_body *sum, const struct hotline_source_body *addend)
{
    HOTLINE_TREE_EACH (node, addend->inlined) {
        const struct hotline_source_body *from = g_tree_node_value(node);
        struct hotline_source_body *to =
            hotline_source_body_inlined(sum, from->location, from->name);
        if (to->checksum && to->checksum != from->checksum)
            continue;
        to->entry_count += from->entry_count;
        hotline_source_body_add(to, from, 1);
    }
}

/* Those whose counts can be in one profile with the hottest's. */
static GPtrArray *find_compatible(const struct fdo_write_job *job,
                                  struct hotline_fdo_module *const *modules, size_t module_count)
{
    GPtrArray *compatible = g_ptr_array_new();
    for (size_t i = 0; i < module_count; i++) {
        const struct fdo_write_job other = {.target = job->target, .module = modules[i]};
        const bool is_hot = modules[i]->share >= HOTLINE_FDO_HOT_SHARE;
        const bool has_same_marks = uses_probes(&other) == uses_probes(job);
        if (has_same_marks && modules[i]->counts->evidence == job->module->counts->evidence)
            g_ptr_array_add(compatible, modules[i]);
        else if (is_hot && has_same_marks)
            hotline_say("warning: %s is left out, as it was not recorded in the same way as %s",
                        modules[i]->path, job->module->path);
        else if (is_hot)
            hotline_say("warning: %s is left out, as only one of it and %s has pseudo-probes; "
                        "build both with the same flags",
                        modules[i]->path, job->module->path);
    }
    return compatible;
}

static bool prepare_sources(struct fdo_write_job *job, struct hotline_fdo_module *const *modules,
                            size_t module_count)
{
    g_autoptr(GPtrArray) compatible = find_compatible(job, modules, module_count);
    job->dropped = find_namesakes(compatible);
    const bool is_ready = prepare_source(job);
    for (guint i = 1; is_ready && i < compatible->len; i++) {
        struct fdo_write_job other = {
            .target = job->target, .module = compatible->pdata[i], .dropped = job->dropped};
        if (prepare_source(&other))
            add_functions(job->source->root, other.source->root);
        hotline_source_profile_destroy(other.source);
    }
    g_clear_pointer(&job->dropped, g_hash_table_unref);
    if (!is_ready)
        return false;
    hotline_source_profile_set_scale(job->source, job->module->counts->evidence, job->dialect);
    if (g_tree_nnodes(job->source->root->inlined) > 0)
        return true;
    hotline_say("nothing is written, as no function is left");
    return false;
}

bool hotline_fdo_write(const struct hotline_fdo_target *target,
                       struct hotline_fdo_module *const *modules, size_t module_count,
                       struct hotline_recipe *recipe)
{
    if (target->format == HOTLINE_FDO_GCDA)
        return hotline_fdo_write_gcda(target, modules, module_count, recipe);
    struct fdo_write_job job = {.target = *target, .module = modules[0]};
    const bool is_ready = hotline_fdo_holds_addresses(target->format)
                              ? target->format == HOTLINE_FDO_RANGES || suits_bolt(&job)
                              : prepare_sources(&job, modules, module_count);
    const bool written =
        is_ready && hotline_output_write_as(target->path, target->kind, write_format, &job);
    if (written && !target->is_quiet)
        say_written(&job);
    *recipe = choose_recipe(&job);
    if (written && recipe->traits & HOTLINE_RECIPE_UNIQUE_NAMES)
        hotline_say("note: static functions keep their counts only if the rebuild spells the "
                    "sources' paths as the build of %s did; to lift that, give both builds "
                    "-fno-unique-internal-linkage-names",
                    job.module->path);
    hotline_source_profile_destroy(job.source);
    return written;
}
