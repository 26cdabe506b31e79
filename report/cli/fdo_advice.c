#include "cli/fdo_advice.h"

#include "cli/message.h"
#include "export/binary.h"
#include "view/text.h"

#include <math.h>
#include <string.h>

/* Most programs spend some time in the C library. */
#define NOTABLE_SYSTEM_SHARE 0.25

static bool is_among(const struct hotline_profile_module *recorded, const GPtrArray *modules)
{
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        if (hotline_binary_was_recorded_as(hotline_symbolizer_binary(module->symbolizer), recorded))
            return true;
    }
    return false;
}

bool hotline_say_left_out(const struct hotline_recordings *recordings, const GPtrArray *modules,
                          bool are_named)
{
    g_autoptr(GArray) recorded = hotline_recorded_modules(recordings);
    double included = 0, left_out = 0;
    for (guint i = 0; i < recorded->len; i++) {
        const struct hotline_recorded_module *one =
            &g_array_index(recorded, struct hotline_recorded_module, i);
        if (is_among(one->module, modules)) {
            included += one->share;
        } else if (one->is_system && one->share >= NOTABLE_SYSTEM_SHARE) {
            hotline_say("note: %.0f%% of the time is in %s, which is left out as the system's",
                        100 * one->share, one->module->path);
        } else if (are_named && !one->is_system && one->share >= HOTLINE_FDO_HOT_SHARE) {
            hotline_say("warning: %.0f%% of the time is in %s, which is left out; give it a "
                        "--binary too",
                        100 * one->share, one->module->path);
            left_out += one->share;
        }
    }
    return left_out > included;
}

void hotline_say_verdict(struct hotline_fdo_verdict verdict, bool advises_length)
{
    if (verdict.grade < HOTLINE_GRADE_GOOD && advises_length)
        hotline_say("%s; record at least %.0f times as much, or merge more runs", verdict.text,
                    ceil(verdict.times_longer));
    else
        hotline_say("%s", verdict.text);
}

static void say_use_with_rustc(const char *flags)
{
    hotline_say("rebuild with: %s", flags);
    hotline_say("those go in RUSTFLAGS, and need a nightly rustc or RUSTC_BOOTSTRAP=1; "
                "--format bolt works with any rustc, given -Clink-arg=-Wl,-q");
}

void hotline_say_use(const struct hotline_fdo_target *target,
                     const struct hotline_fdo_module *module, struct hotline_recipe recipe)
{
    /* Absolute, as builds change folder. */
    g_autofree char *path = strcmp(target->path, "-") == 0
                                ? g_strdup("FILE")
                                : g_canonicalize_filename(target->path, NULL);
    g_autofree char *absolute = g_canonicalize_filename(module->path, NULL);
    g_autofree char *binary = hotline_shell_word(absolute);
    g_autofree char *flags = hotline_recipe_line(recipe, HOTLINE_RECIPE_REBUILD, path);
    if (hotline_recipe_drawback(recipe.toolchain))
        hotline_say("note: %s", hotline_recipe_drawback(recipe.toolchain));
    if (target->format == HOTLINE_FDO_BOLT) {
        hotline_say("optimize with: llvm-bolt %s -o %s.bolt %s", binary, binary, flags);
    } else if (target->format == HOTLINE_FDO_RANGES) {
        g_autofree char *quoted = hotline_shell_word(path);
        hotline_say("convert with: llvm-profgen --binary=%s --unsymbolized-profile=%s "
                    "--use-offset=false --format=text --output=llvm.prof",
                    binary, quoted);
    } else if (recipe.toolchain.tool == HOTLINE_TOOL_RUSTC) {
        say_use_with_rustc(flags);
    } else if (recipe.toolchain.tool == HOTLINE_TOOL_GO) {
        hotline_say("rebuild with: go build %s", flags);
    } else {
        if (recipe.toolchain.tool == HOTLINE_TOOL_CLANG &&
            !(recipe.traits & HOTLINE_RECIPE_PROBES) &&
            module->counts->evidence == HOTLINE_EVIDENCE_BRANCHES)
            hotline_say(
                "branch records gain more with -fpseudo-probe-for-profiling in both builds");
        hotline_say("rebuild with: %s", flags);
    }
}
