#ifndef HOTLINE_VIEW_BROWSER_INPUT_H
#define HOTLINE_VIEW_BROWSER_INPUT_H

#include "load/profile.h"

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

#endif
