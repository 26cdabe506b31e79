#include "view/browser/browser.h"

#include "view/browser/screen.h"
#include "view/browser/session.h"

#define REFRESH_MS 100
/* Only bounds the delay of a signal that comes just before the wait. */
#define IDLE_MS 500

bool hotline_browser_check_terminal(struct hotline_error *error)
{
    return hotline_screen_check(error);
}

void hotline_browser_abandon(void)
{
    hotline_screen_abandon();
}

static int wait_for_key(struct hotline_browser *browser)
{
    const bool is_live = browser->store.input->is_live && !browser->is_paused;
    for (;;) {
        const int key = hotline_screen_read_key(is_live ? REFRESH_MS : IDLE_MS);
        if (key)
            return key;
        if (is_live) {
            hotline_browser_refresh(browser);
            hotline_browser_paint(browser, true);
        }
    }
}

/* A key is answered before the lower pane follows, and keys that are waiting go first. */
static void take_keys(struct hotline_browser *browser)
{
    while (!browser->has_quit) {
        hotline_browser_paint(browser, false);
        int key = hotline_screen_read_key(0);
        if (!key) {
            hotline_browser_paint(browser, true);
            key = wait_for_key(browser);
        }
        hotline_browser_take_key(browser, key);
    }
}

/* A file that cannot be shown is an error like any other command's, with no screen. */
static bool check_input(struct hotline_store *store, struct hotline_error *error)
{
    const struct hotline_profile *profile = hotline_store_profile(store, error);
    g_autoptr(GPtrArray) events =
        profile ? hotline_query_events(store->first_query, profile, error) : NULL;
    return events != NULL;
}

bool hotline_browser_run(const struct hotline_browser_input *input,
                         const struct hotline_query *query,
                         const struct hotline_source_search *search, struct hotline_error *error)
{
    g_autoptr(GString) status = g_string_new("");
    g_autoptr(GString) message = g_string_new("");
    g_autoptr(GString) typed = g_string_new("");
    struct hotline_browser browser = {
        .store = {.input = input, .first_query = query, .search = search},
        .views = g_ptr_array_new_with_free_func(hotline_view_destroy),
        .shows_pane = !input->is_live,
        .status = status,
        .message = message,
        .typed = typed};
    const bool is_open = hotline_screen_check(error) &&
                         (input->is_live || check_input(&browser.store, error)) &&
                         hotline_screen_open(error);
    if (is_open) {
        browser.store.on_long_work = hotline_browser_say_working;
        g_ptr_array_add(browser.views, hotline_view_create(HOTLINE_VIEW_TABLE, query));
        take_keys(&browser);
        hotline_screen_close();
    }
    g_clear_pointer(&browser.preview, hotline_view_destroy);
    g_ptr_array_unref(browser.views);
    hotline_store_clear(&browser.store);
    g_free(browser.pattern);
    return is_open;
}
