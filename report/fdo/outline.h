/* What a compiler's profile must agree with: the names of a build's source functions, which of
 * their lines have code, and the checksums of their pseudo-probes. */
#ifndef HOTLINE_FDO_OUTLINE_H
#define HOTLINE_FDO_OUTLINE_H

#include "fdo/source_profile.h"
#include "query/diff/align.h"

/* All its copies together, inlined or not. Names are interned. */
struct hotline_outlined_function {
    const char *name;
    const char *file;      /* NULL if unknown */
    GArray *lines;         /* of hotline_code_line, where the function's first is number 1 */
    GHashTable *calls;     /* by line number, the set of names that are inlined there */
    GHashTable *checksums; /* a set of uint64_t */
    uint32_t first_line, later_first_line; /* in the file; 0 if unknown */
    bool is_aligned;                       /* the lines have their later numbers */
};

struct hotline_outline {
    enum hotline_compiler compiler;
    bool has_lines, has_probes;
    GHashTable *functions;    /* by name */
    GHashTable *by_bare_name; /* arrays of them, by what stays when a path changes */
    GHashTable *spellings;    /* their names, by the address of a profile's or a binary's string */
};

struct hotline_outline *hotline_outline_create(enum hotline_compiler compiler);
void hotline_outline_destroy(struct hotline_outline *outline);

/* Adds all functions, whether they ran or not. Fails if the pseudo-probes are damaged. The
 * symbolizer must outlive the outline. */
bool hotline_outline_add_binary(struct hotline_outline *outline,
                                struct hotline_symbolizer *symbolizer, struct hotline_error *error);
/* Adds what a profile shows of the build that it is for, which has no columns. */
void hotline_outline_add_profile(struct hotline_outline *outline,
                                 const struct hotline_source_body *root);

/* By a name in a profile. NULL if there is none. */
struct hotline_outlined_function *hotline_outline_find(struct hotline_outline *outline,
                                                       const char *name);
/* The same, but a static function may have another hash of its path, or have gained or lost one.
 * `file` may be NULL, and tells several of those apart. */
struct hotline_outlined_function *hotline_outline_find_renamed(struct hotline_outline *outline,
                                                               const char *name, const char *file);

/* The line number of a profile's location. 0 if it is not below the function's first line. */
uint32_t hotline_outline_line_of(uint32_t location);

/* How many of the calls inlined at a line of `before` are at `later_number` in `after`. */
unsigned hotline_outline_calls_in_common(const struct hotline_outlined_function *before,
                                         uint32_t number,
                                         const struct hotline_outlined_function *after,
                                         uint32_t later_number);

#endif
