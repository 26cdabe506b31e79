/* What the parts of an annotation share: the rows of one function, and how they are printed. */
#ifndef HOTLINE_VIEW_ANNOTATE_SHEET_H
#define HOTLINE_VIEW_ANNOTATE_SHEET_H

#include "code/code.h"
#include "query/listing.h"
#include "view/source/source.h"
#include "view/terminal.h"

struct hotline_sheet_row;

struct hotline_annotate_style {
    bool with_code;
    bool unfolded;
    bool falls_back_to_code; /* for a function without source, which otherwise has only a total */
    const struct hotline_source_search *search;
    /* May be NULL. Called before each row is printed, which takes one line. */
    void (*on_row)(void *context, const struct hotline_sheet_row *row);
    void *context;
};

struct hotline_sheet {
    const struct hotline_calls *calls;
    const struct hotline_annotate_style *style;
    struct hotline_terminal terminal;
    struct hotline_sources *sources;
    /* The rest is about the function at hand. */
    const struct hotline_listing *listing;
    struct hotline_locator locator;
    struct hotline_code *code; /* NULL if there is none to be had */
    /* What the branch records say. These two are NULL without the code. */
    GArray *statistics;
    GHashTable *line_statistics;
    bool lacked_code; /* the last function has instructions, which were not shown */
};

/* Any part may be NULL. The texts need not be printable. */
struct hotline_sheet_row {
    const struct hotline_heat *heat;
    unsigned depth;    /* of inlining */
    const char *place; /* a line number or an address */
    const char *text;
    enum hotline_ink ink; /* of the text, unless the row is hot */
    const char *remark;   /* whatever else is known of the line or instruction */
    /* What the row shows, for `on_row`. */
    const char *file;
    uint32_t line;
    const struct hotline_instruction *instruction;
};

void hotline_sheet_print_titles(const struct hotline_sheet *sheet);
void hotline_sheet_print_row(const struct hotline_sheet *sheet, struct hotline_sheet_row row);

/* Stands for `count` lines or instructions, and shows and clears their heat. */
void hotline_sheet_print_fold(const struct hotline_sheet *sheet, struct hotline_heat *heat,
                              unsigned depth, size_t count, const char *noun);

/* Whether it has enough of some event, for this function, not to be folded away. */
bool hotline_sheet_is_warm(const struct hotline_sheet *sheet, const struct hotline_heat *heat);
void hotline_sheet_add_heat(const struct hotline_sheet *sheet, struct hotline_heat *sum,
                            const struct hotline_heat *addend);

/* Marks for showing the items within `context` of a warm one, and gaps too short to fold. */
void hotline_sheet_widen(const struct hotline_sheet *sheet, bool *shown, size_t count,
                         size_t context);

/* Needs the code. */
void hotline_sheet_open_branches(struct hotline_sheet *sheet);
void hotline_sheet_close_branches(struct hotline_sheet *sheet);

/* Names a line in code that was inlined at the line with `outer_key`, which is empty for the
 * function's own code. The caller frees it. */
char *hotline_sheet_line_key(const char *outer_key, const char *file, uint32_t line);

/* These append the bias of a branch and the trips of a loop, if there are any to tell. */
void hotline_sheet_remark_on_instruction(const struct hotline_sheet *sheet, uint64_t elf_vaddr,
                                         GString *remark);
void hotline_sheet_remark_on_line(const struct hotline_sheet *sheet, const char *key,
                                  GString *remark);

void hotline_sheet_print_source(const struct hotline_sheet *sheet);
/* Needs the code. */
void hotline_sheet_print_code(const struct hotline_sheet *sheet);

#endif
