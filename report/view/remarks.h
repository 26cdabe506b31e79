/* The sentences around a table, and which of them a reader gets without asking.
 *
 * The answer comes first, so a view has few lines above its first row. What changes the reading and
 * has no room there goes below the table. The rest is for --verbose and for JSON. */
#ifndef HOTLINE_VIEW_REMARKS_H
#define HOTLINE_VIEW_REMARKS_H

#include "load/profile.h"
#include "view/terminal.h"

#include <glib.h>
#include <jansson.h>

/* Before the first row, with the blank line and the titles of the columns. */
#define HOTLINE_MOST_HEAD_LINES 5

enum hotline_remark_kind {
    HOTLINE_REMARK_DETAIL,  /* only with --verbose */
    HOTLINE_REMARK_CONTEXT, /* above the table if there is room, and otherwise a detail */
    HOTLINE_REMARK_KEY,     /* above the table if there is room, and otherwise below it */
    HOTLINE_REMARK_CAVEAT,  /* below the table */
};

struct hotline_remark {
    enum hotline_remark_kind kind;
    const char *label; /* static; empty if it belongs to the remark before it */
    char *text;
    bool is_printed;
};

/* An array of hotline_remark, which frees their texts. */
GArray *hotline_remarks_create(void);

G_GNUC_PRINTF(4, 5)
void hotline_remarks_add(GArray *remarks, enum hotline_remark_kind kind, const char *label,
                         const char *format, ...);

void hotline_remarks_add_notes(GArray *remarks, const struct hotline_profile *profile);

bool hotline_remarks_have(const GArray *remarks, const char *text);

/* Prints the first that fit in so many lines, or all of them for a verbose terminal. */
void hotline_remarks_print_above(GArray *remarks, size_t lines,
                                 const struct hotline_terminal *terminal);

/* Adds to `footer` those that must be read and were not printed. */
void hotline_remarks_move_below(const GArray *remarks, GArray *footer);

/* After a blank line, unless there are none. */
void hotline_remarks_print_footer(const GArray *footer, const struct hotline_terminal *terminal);

/* A new array of objects with a label and a text. */
json_t *hotline_remarks_json(const GArray *remarks);

static inline struct hotline_remark *hotline_remark_at(const GArray *remarks, size_t index)
{
    return &g_array_index(remarks, struct hotline_remark, index);
}

#endif
