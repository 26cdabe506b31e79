/* The state of a running browser. */
#ifndef HOTLINE_VIEW_BROWSER_SESSION_H
#define HOTLINE_VIEW_BROWSER_SESSION_H

#include "view/browser/view.h"

struct hotline_browser {
    struct hotline_store store;
    GPtrArray *views;             /* the way back; the last is shown */
    struct hotline_view *preview; /* the source in the lower pane, or NULL */
    bool shows_pane;
    bool is_paused;
    bool has_quit;
    size_t page_rows; /* how many items the screen last had room for */
    GString *status;  /* from the input */
    GString *message; /* until the next key */
    char prompt;      /* '/' or '&' while a pattern is typed, or else 0 */
    GString *typed;
    size_t prompt_cursor; /* where the cursor was before */
    char *pattern;        /* of the last search */
};

static inline struct hotline_view *hotline_browser_view(const struct hotline_browser *browser)
{
    return browser->views->pdata[browser->views->len - 1];
}

static inline void hotline_browser_say(struct hotline_browser *browser, const char *text)
{
    g_string_assign(browser->message, text);
}

/* The view must have been painted. */
void hotline_browser_take_key(struct hotline_browser *browser, int key);
/* Asks the input for newer samples, and tells whether it had any. */
bool hotline_browser_refresh(struct hotline_browser *browser);

/* Builds the view. The lower pane can be slow to make, so it may be left as it was. */
void hotline_browser_paint(struct hotline_browser *browser, bool updates_pane);
/* Shows at once that a key was seen, before work that may take long. */
void hotline_browser_say_working(void);

#endif
