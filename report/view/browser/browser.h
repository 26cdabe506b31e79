/* The terminal browser, on stored profiles or on one that is still being recorded. */
#ifndef HOTLINE_VIEW_BROWSER_BROWSER_H
#define HOTLINE_VIEW_BROWSER_BROWSER_H

#include "query/query.h"
#include "view/browser/input.h"
#include "view/source/search.h"

/* Fails, with advice, unless there is a terminal that the browser can use. */
bool hotline_browser_check_terminal(struct hotline_error *error);

/* Runs until the user quits. `query` gives the first view and the filters. Standard error is held
 * back meanwhile. A fatal signal restores the terminal and then takes its earlier course; if that
 * is a handler which returns, so does this. */
bool hotline_browser_run(const struct hotline_browser_input *input,
                         const struct hotline_query *query,
                         const struct hotline_source_search *search, struct hotline_error *error);

/* Restores the terminal, if need be, before an abrupt exit. Safe in a signal handler. */
void hotline_browser_abandon(void);

#endif
