/* The terminal browser, on stored profiles or on one that is still being recorded. */
#ifndef HOTLINE_VIEW_BROWSER_BROWSER_H
#define HOTLINE_VIEW_BROWSER_BROWSER_H

#include "query/query.h"
#include "view/source/search.h"

/* Where profiles come from. Views differ in the columns that they need, so one may be loaded
 * several times. Until `refresh` returns true, every load must give the same samples. */
struct hotline_browser_input {
    /* The browser destroys the result. */
    struct hotline_profile *(*load)(void *context, struct hotline_detail detail,
                                    struct hotline_error *error);
    /* Moves on to newer samples, and tells whether there are any. May set `status`, which stands in
     * the top line. Called for the key R, and ten times a second while a live view is not paused,
     * so it sets its own pace. */
    bool (*refresh)(void *context, GString *status);
    /* For the key w; may be NULL. Returns what to tell the user, which the browser frees. */
    char *(*save)(void *context);
    void *context;
    bool is_live; /* a failure to load is then shown on the screen, and is not the end */
};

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
