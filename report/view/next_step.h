/* The one command with which a view ends, chosen by what the view found. */
#ifndef HOTLINE_VIEW_NEXT_STEP_H
#define HOTLINE_VIEW_NEXT_STEP_H

#include "explain/explain.h"
#include "query/diff/diff.h"
#include "view/style.h"
#include "view/terminal.h"

struct hotline_next_step {
    GPtrArray *words;   /* after "hotline"; NULL if there is nothing to suggest */
    const char *reason; /* static */
};

struct hotline_next_step hotline_step_after_table(const struct hotline_flat *flat,
                                                  const struct hotline_text_style *style);
/* `function` is the first that was listed. `lacks_code` tells that it has instructions which were
 * not shown. */
struct hotline_next_step hotline_step_after_listing(const struct hotline_flat *flat,
                                                    const struct hotline_call_function *function,
                                                    bool lacks_code,
                                                    const struct hotline_text_style *style);
struct hotline_next_step hotline_step_after_type(const struct hotline_flat *flat,
                                                 const struct hotline_text_style *style);
struct hotline_next_step hotline_step_after_findings(const struct hotline_explanation *explanation,
                                                     const struct hotline_text_style *style);
struct hotline_next_step hotline_step_after_diff(const struct hotline_diff *diff,
                                                 const struct hotline_text_style *style);

/* Prints the footer's remarks and then the step, in a form that a shell takes. Frees the step. */
void hotline_print_ending(const GArray *footer, struct hotline_next_step step,
                          const struct hotline_terminal *terminal);

#endif
