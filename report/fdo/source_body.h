/* A function's counts by source line, with those of the calls inlined into it. */
#ifndef HOTLINE_FDO_SOURCE_BODY_H
#define HOTLINE_FDO_SOURCE_BODY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A location is the line's distance from the function's first, above the discriminator. */
#define HOTLINE_LOCATION_BITS 16
#define HOTLINE_LOCATION_MASK 0xffffu

/* Names are interned, and the trees hold each of these structs as both key and value. */
struct hotline_call_target {
    const char *name;
    double count;
};

struct hotline_counted_line {
    uint32_t location;
    bool misleads; /* the count is wrong for some of the blocks that GCC would give it to */
    bool calls_indirectly;
    double count;
    GTree *targets; /* by name; NULL if it calls nothing */
};

struct hotline_source_body {
    const char *name;
    uint32_t location;  /* of the call, if it is inlined */
    double entry_count; /* 0 if it is inlined */
    double bytes_run;   /* of machine code, or runs of probes; with its inlined calls */
    uint64_t checksum;  /* 0 unless the locations are the numbers of pseudo-probes */
    GTree *lines;       /* by location */
    GTree *inlined;     /* by location, then name */
};

struct hotline_source_body *hotline_source_body_create(const char *name, uint32_t location);
void hotline_source_body_destroy(struct hotline_source_body *body);
/* For one that was stolen from its tree. */
void hotline_counted_line_destroy(struct hotline_counted_line *line);

/* These add what is not there yet. */
struct hotline_source_body *hotline_source_body_inlined(struct hotline_source_body *body,
                                                        uint32_t location, const char *name);
struct hotline_counted_line *hotline_source_body_line(struct hotline_source_body *body,
                                                      uint32_t location);
void hotline_counted_line_add_target(struct hotline_counted_line *line, const char *name,
                                     double count);

/* Adds a share of the lines and inlined calls of `addend`, which must not hold `sum`. */
void hotline_source_body_add(struct hotline_source_body *sum,
                             const struct hotline_source_body *addend, double share);

/* Of its entries, its lines and those of its inlined calls. */
double hotline_source_body_largest_count(const struct hotline_source_body *body);

/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is declared here */
#define HOTLINE_TREE_EACH(node, tree)                                     \
    for (GTreeNode *node = (tree) ? g_tree_node_first(tree) : NULL; node; \
         node = g_tree_node_next(node))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
