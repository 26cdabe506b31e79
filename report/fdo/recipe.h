/* The flags that each optimizer wants, for the build that is recorded and for the rebuild. */
#ifndef HOTLINE_FDO_RECIPE_H
#define HOTLINE_FDO_RECIPE_H

#include <glib.h>

enum hotline_tool {
    HOTLINE_TOOL_UNKNOWN,
    HOTLINE_TOOL_CLANG,
    HOTLINE_TOOL_GCC,
    HOTLINE_TOOL_RUSTC,
    HOTLINE_TOOL_GO,
    HOTLINE_TOOL_BOLT,
};

struct hotline_toolchain {
    enum hotline_tool tool;
    unsigned release; /* the major number, or for Rust and Go the minor one; 0 for the newest */
};

enum hotline_recipe_stage {
    HOTLINE_RECIPE_RECORD,  /* the build that is recorded; for BOLT, the compiler's flags for it */
    HOTLINE_RECIPE_REBUILD, /* the whole set, with those that both builds need */
};

/* What a recipe depends on besides the toolchain, as a set of bits. */
enum hotline_recipe_trait {
    HOTLINE_RECIPE_PROBES = 1 << 0,       /* the profile is by pseudo-probes, not by lines */
    HOTLINE_RECIPE_COUNTED = 1 << 1,      /* it is from branch records or a simulation */
    HOTLINE_RECIPE_RELOCATIONS = 1 << 2,  /* the binary has kept them */
    HOTLINE_RECIPE_UNIQUE_NAMES = 1 << 3, /* static functions have a hash of their path */
    HOTLINE_RECIPE_AFTER_GCC = 1 << 4,    /* GCC makes the binary for BOLT */
    HOTLINE_RECIPE_BINDABLE = 1 << 5,     /* all its imports can be bound at start-up */
    HOTLINE_RECIPE_NOTES = 1 << 8, /* the counts are for GCC's own flow graphs, its .gcno notes */
    HOTLINE_RECIPE_ONLY_TRAINS = 1 << 9, /* the recorded build is not shipped, and may be slower */
};

struct hotline_recipe {
    struct hotline_toolchain toolchain;
    unsigned traits;
    const char *unmovable;    /* what BOLT must skip; may be NULL */
    const char *build_folder; /* to rebuild from notes: holds every folder that GCC ran in */
};

/* One word for each flag, unquoted. `profile` may be NULL for HOTLINE_RECIPE_RECORD. Release the
 * result with g_strfreev. */
char **hotline_recipe_flags(struct hotline_recipe recipe, enum hotline_recipe_stage stage,
                            const char *profile);

/* The same as one line for a shell. Release it with g_free. */
char *hotline_recipe_line(struct hotline_recipe recipe, enum hotline_recipe_stage stage,
                          const char *profile);

/* What the rebuild loses and its user must be told, or NULL. */
const char *hotline_recipe_drawback(struct hotline_toolchain toolchain);

/* From DW_AT_producer, which may be NULL. */
struct hotline_toolchain hotline_toolchain_of_producer(const char *producer);
const char *hotline_tool_name(enum hotline_tool tool);

#endif
