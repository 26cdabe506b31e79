#include "fdo/recipe.h"

#include "fdo/gcc_release.h"
#include "view/text.h"

#include <string.h>

#define PROFILE "{}"
#define FIRST_CLANG_WITH_JOINED_MLLVM 18
#define BUILD_FOLDER "{build}"

enum recipe_stages {
    RECORD = 1 << HOTLINE_RECIPE_RECORD,
    REBUILD = 1 << HOTLINE_RECIPE_REBUILD,
    BOTH = RECORD | REBUILD,
};

/* A recipe is all the rows that apply, in this order. */
static const struct recipe_row {
    enum hotline_tool tool;
    enum recipe_stages stages;
    const char *flags;    /* with one space between words */
    unsigned first, last; /* releases; 0 for no limit */
    unsigned needs, lacks;
} rows[] = {
    {HOTLINE_TOOL_CLANG, BOTH, .flags = "-g"},
    {HOTLINE_TOOL_CLANG, RECORD, .flags = "-fpseudo-probe-for-profiling"},
    {HOTLINE_TOOL_CLANG, REBUILD, "-fpseudo-probe-for-profiling", .needs = HOTLINE_RECIPE_PROBES},
    {HOTLINE_TOOL_CLANG, REBUILD, "-fdebug-info-for-profiling", .lacks = HOTLINE_RECIPE_PROBES},
    /* Probes imply unique names, which tie a profile to the sources' paths as they were spelled. */
    {HOTLINE_TOOL_CLANG, RECORD, .flags = "-fno-unique-internal-linkage-names"},
    {HOTLINE_TOOL_CLANG, REBUILD, "-fno-unique-internal-linkage-names",
     .needs = HOTLINE_RECIPE_PROBES, .lacks = HOTLINE_RECIPE_UNIQUE_NAMES},
    {HOTLINE_TOOL_CLANG, REBUILD, "-funique-internal-linkage-names",
     .needs = HOTLINE_RECIPE_UNIQUE_NAMES, .lacks = HOTLINE_RECIPE_PROBES},
    {HOTLINE_TOOL_CLANG, REBUILD,
     .flags = "-fprofile-sample-use=" PROFILE " -mllvm -sample-profile-use-profi"},
    /* Counts as good as instrumentation's can bear the inliner that Clang keeps for those, and a
     * wider idea of what is hot. */
    {HOTLINE_TOOL_CLANG, REBUILD,
     "-mllvm -inline-enable-cost-benefit-analysis -mllvm -profile-summary-cutoff-hot=999500",
     .needs = HOTLINE_RECIPE_PROBES | HOTLINE_RECIPE_COUNTED},
    /* Many builds link with their compiler flags, where -Werror would refuse -mllvm. */
    {HOTLINE_TOOL_CLANG, REBUILD, .flags = "-Qunused-arguments"},

    {HOTLINE_TOOL_GCC, BOTH, .flags = "-g"},
    /* Without the parameter, GCC repeats only two levels of the recorded inlining. */
    {HOTLINE_TOOL_GCC, REBUILD,
     "-fauto-profile=" PROFILE " --param=max-early-inliner-iterations=10",
     .lacks = HOTLINE_RECIPE_NOTES},
    /* Up to release 15, GCC counts the line of an inlined function's entry marker from the start of
     * the caller, and in a long file warns that this overflows. */
    {HOTLINE_TOOL_GCC, REBUILD, "-gno-inline-points", .first = 9, .last = 15,
     .lacks = HOTLINE_RECIPE_NOTES},
    /* With debug information, release 8 recurses without end at an inlined call that the profile
     * lacks. Unlike -g0, this also undoes a -g that comes later. */
    {HOTLINE_TOOL_GCC, REBUILD, "-gtoggle", .first = 8, .last = 8},
    /* Release 12 divides by zero when it vectorizes a loop with an arm whose count is 0, and its
     * one count for a line says too little about trip counts to unroll by. */
    {HOTLINE_TOOL_GCC, REBUILD, "-fno-tree-loop-if-convert -fno-unroll-loops", .last = 12,
     .lacks = HOTLINE_RECIPE_NOTES},

    /* The notes must hold the graphs that -fprofile-use will see, which are not yet split. */
    {HOTLINE_TOOL_GCC, RECORD, "-ftest-coverage -fno-partial-inlining",
     .needs = HOTLINE_RECIPE_NOTES},
    /* These passes come after the notes, and move or merge code until its lines mislead. */
    {HOTLINE_TOOL_GCC, RECORD,
     "-fno-tree-tail-merge -fno-crossjumping -fno-if-conversion -fno-if-conversion2 -fno-tree-pre "
     "-fno-code-hoisting -fno-tree-sink -fno-tree-dominator-opts -fno-tree-reassoc "
     "-fno-tree-loop-optimize -fno-tree-ch -fno-schedule-insns2 -fno-ipa-icf -fno-gcse "
     "-fno-tree-slp-vectorize -fno-move-loop-invariants -fno-shrink-wrap",
     .needs = HOTLINE_RECIPE_NOTES | HOTLINE_RECIPE_ONLY_TRAINS},
    /* Otherwise a static function's identity holds the paths of its source and its object. */
    {HOTLINE_TOOL_GCC, BOTH, "--param=profile-func-internal-id=1", .needs = HOTLINE_RECIPE_NOTES},
    /* Code without samples may yet run. A changed source is worth a warning, but must build. */
    {HOTLINE_TOOL_GCC, REBUILD,
     "-fprofile-use=" PROFILE " -fprofile-prefix-path=" BUILD_FOLDER
     " -fprofile-partial-training -fprofile-correction "
     "-Wno-error=coverage-mismatch -Wno-error=missing-profile",
     .needs = HOTLINE_RECIPE_NOTES},

    {HOTLINE_TOOL_BOLT, RECORD, .flags = "-Wl,-q"},
    /* BOLT's support for code that is split already is partial, and can go wrong silently. */
    {HOTLINE_TOOL_BOLT, RECORD, "-fno-reorder-blocks-and-partition",
     .needs = HOTLINE_RECIPE_AFTER_GCC},
    {HOTLINE_TOOL_BOLT, REBUILD, .flags = "-data=" PROFILE " -reorder-blocks=ext-tsp"},
    {HOTLINE_TOOL_BOLT, REBUILD, "-reorder-functions=cdsort", .needs = HOTLINE_RECIPE_RELOCATIONS},
    {HOTLINE_TOOL_BOLT, REBUILD, .flags = "-split-functions -split-all-cold"},
    {HOTLINE_TOOL_BOLT, REBUILD, "-plt=hot",
     .needs = HOTLINE_RECIPE_RELOCATIONS | HOTLINE_RECIPE_BINDABLE},
    /* Or BOLT drops the debug information, and pads the file with up to 6 MiB. */
    {HOTLINE_TOOL_BOLT, REBUILD, .flags = "-update-debug-sections -no-huge-pages"},

    {HOTLINE_TOOL_RUSTC, BOTH, .flags = "-Cdebuginfo=1 -Cstrip=none -Zdebug-info-for-profiling"},
    {HOTLINE_TOOL_RUSTC, REBUILD, .flags = "-Zprofile-sample-use=" PROFILE},

    {HOTLINE_TOOL_GO, REBUILD, .flags = "-pgo=" PROFILE},
};

static bool applies(const struct recipe_row *row, struct hotline_recipe recipe,
                    enum hotline_recipe_stage stage)
{
    const unsigned release = recipe.toolchain.release ? recipe.toolchain.release : G_MAXUINT;
    return row->tool == recipe.toolchain.tool && row->stages & 1u << stage &&
           release >= row->first && (!row->last || release <= row->last) &&
           (recipe.traits & row->needs) == row->needs && !(recipe.traits & row->lacks);
}

char **hotline_recipe_flags(struct hotline_recipe recipe, enum hotline_recipe_stage stage,
                            const char *profile)
{
    GPtrArray *flags = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!applies(&rows[i], recipe, stage))
            continue;
        g_autoptr(GString) text = g_string_new(rows[i].flags);
        /* Libtool would pass "-mllvm" on without the word after it. */
        if (recipe.toolchain.release >= FIRST_CLANG_WITH_JOINED_MLLVM)
            g_string_replace(text, "-mllvm ", "-mllvm=", 0);
        g_auto(GStrv) words = g_strsplit(text->str, " ", 0);
        for (char **word = words; *word; word++) {
            const bool names_folder = strstr(*word, BUILD_FOLDER);
            g_auto(GStrv) parts = g_strsplit(*word, names_folder ? BUILD_FOLDER : PROFILE, 0);
            g_ptr_array_add(flags, g_strjoinv(names_folder ? recipe.build_folder : profile, parts));
        }
    }
    if (recipe.unmovable && stage == HOTLINE_RECIPE_REBUILD)
        g_ptr_array_add(flags, g_strconcat("-skip-funcs=", recipe.unmovable, NULL));
    g_ptr_array_add(flags, NULL);
    return (char **)g_ptr_array_free(flags, FALSE);
}

const char *hotline_recipe_drawback(struct hotline_toolchain toolchain)
{
    return toolchain.tool == HOTLINE_TOOL_GCC && toolchain.release == 8
               ? "GCC 8 crashes if it has both a profile and -g, so the build with the profile has "
                 "no debug information"
               : NULL;
}

char *hotline_recipe_line(struct hotline_recipe recipe, enum hotline_recipe_stage stage,
                          const char *profile)
{
    g_autofree char *quoted = profile ? hotline_shell_word(profile) : NULL;
    g_autofree char *folder = recipe.build_folder ? hotline_shell_word(recipe.build_folder) : NULL;
    recipe.build_folder = folder;
    g_auto(GStrv) flags = hotline_recipe_flags(recipe, stage, quoted);
    return g_strjoinv(" ", flags);
}

struct hotline_toolchain hotline_toolchain_of_producer(const char *producer)
{
    /* Rust's comes first, as it calls itself "clang LLVM (rustc version 1.95.0 ...)". */
    static const struct {
        const char *before_release;
        enum hotline_tool tool;
    } marks[] = {
        {"rustc version 1.", HOTLINE_TOOL_RUSTC},
        {"Go cmd/compile go1.", HOTLINE_TOOL_GO},
        {"clang version ", HOTLINE_TOOL_CLANG},
        {"flang version ", HOTLINE_TOOL_CLANG},
    };
    for (size_t i = 0; producer && i < G_N_ELEMENTS(marks); i++) {
        const char *mark = strstr(producer, marks[i].before_release);
        if (mark)
            return (struct hotline_toolchain){
                marks[i].tool,
                (unsigned)g_ascii_strtoull(mark + strlen(marks[i].before_release), NULL, 10)};
    }
    const unsigned release = hotline_gcc_release_of_producer(producer);
    return (struct hotline_toolchain){release ? HOTLINE_TOOL_GCC : HOTLINE_TOOL_UNKNOWN, release};
}

const char *hotline_tool_name(enum hotline_tool tool)
{
    static const char *const names[] = {
        [HOTLINE_TOOL_UNKNOWN] = "an unknown compiler",
        [HOTLINE_TOOL_CLANG] = "Clang",
        [HOTLINE_TOOL_GCC] = "GCC",
        [HOTLINE_TOOL_RUSTC] = "rustc",
        [HOTLINE_TOOL_GO] = "Go",
        [HOTLINE_TOOL_BOLT] = "BOLT",
    };
    return names[tool];
}
