/* GCC's own profile files. -ftest-coverage writes the flow graphs of one compilation to a .gcno
 * file without instrumenting, and -fprofile-use reads their counts from a .gcda file. */
#ifndef HOTLINE_FDO_GCOV_FILE_H
#define HOTLINE_FDO_GCOV_FILE_H

#include "base/error.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

#define HOTLINE_GCOV_FIRST_RELEASE 11
#define HOTLINE_GCOV_ENTRY 0
#define HOTLINE_GCOV_EXIT 1

/* A line, below a hash of its file's base name. Folders are left out, as builds remap them. */
typedef uint64_t hotline_gcov_place;
hotline_gcov_place hotline_gcov_place_of(const char *file, uint32_t line);

struct hotline_gcov_arc {
    uint32_t from;
    uint32_t to;
    bool is_derived; /* GCC works its count out from the others */
    bool is_fake;    /* stands for a call that does not return, or for a computed goto */
    bool falls_through;
};

struct hotline_gcov_block {
    guint first_arc, end_arc;
    guint first_place, end_place;
};

/* As it is after early inlining. */
struct hotline_gcov_function {
    const char *symbol; /* interned */
    uint32_t id;
    uint32_t line_checksum;
    uint32_t graph_checksum;
    hotline_gcov_place start, end;
    bool is_lambda;
    GArray *blocks;
    GArray *arcs; /* in the order of the counters */
    GArray *places;
    uint64_t *counts; /* for each arc, and borrowed; NULL stands for all 0 */
};

struct hotline_gcov_unit {
    uint32_t version;
    uint32_t stamp;
    unsigned release;
    char *folder; /* where the compiler ran */
    GPtrArray *functions;
};

/* `path` is only for messages. Every index in the result is in range. */
struct hotline_gcov_unit *hotline_gcov_unit_create(const char *path, const void *bytes,
                                                   size_t size_bytes, struct hotline_error *error);
void hotline_gcov_unit_destroy(struct hotline_gcov_unit *unit);

/* GCC takes what runs a ten-thousandth as often as `largest_count` for hot. */
void hotline_gcov_unit_write(const struct hotline_gcov_unit *unit, uint64_t largest_count,
                             FILE *stream);

static inline struct hotline_gcov_block *
hotline_gcov_block_at(const struct hotline_gcov_function *function, guint index)
{
    return &g_array_index(function->blocks, struct hotline_gcov_block, index);
}

static inline struct hotline_gcov_arc *
hotline_gcov_arc_at(const struct hotline_gcov_function *function, guint index)
{
    return &g_array_index(function->arcs, struct hotline_gcov_arc, index);
}

/* Whether only an exception, or a call that fails to return, takes the arc. */
bool hotline_gcov_arc_is_exceptional(const struct hotline_gcov_function *function, guint index);

#endif
