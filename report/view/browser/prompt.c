#include "view/browser/prompt.h"

#include "view/browser/screen.h"

void hotline_browser_search_again(struct hotline_browser *browser, int direction)
{
    if (!browser->pattern)
        hotline_browser_say(browser, "Search with / first.");
    else if (!hotline_view_search(hotline_browser_view(browser), browser->pattern, direction,
                                  false))
        g_string_printf(browser->message, "Not found: %s", browser->pattern);
}

void hotline_browser_start_prompt(struct hotline_browser *browser, char prompt)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    if (prompt == '&' && (!view->rows || view->paths)) {
        hotline_browser_say(browser, "& is for flat tables; / searches here.");
        return;
    }
    browser->prompt = prompt;
    browser->prompt_cursor = view->cursor;
    g_string_truncate(browser->typed, 0);
}

/* The view follows each letter. A tree does not, as every near miss would stay unfolded. */
void hotline_browser_edit_prompt(struct hotline_browser *browser, int key)
{
    struct hotline_view *view = hotline_browser_view(browser);
    GString *typed = browser->typed;
    const char prompt = browser->prompt;
    const bool is_entered = key == HOTLINE_KEY_ENTER;
    if (is_entered || key == HOTLINE_KEY_ESCAPE || (key == HOTLINE_KEY_BACKSPACE && !typed->len))
        browser->prompt = 0;
    if (key == HOTLINE_KEY_ESCAPE || key == HOTLINE_KEY_CONTROL('U'))
        g_string_truncate(typed, 0);
    else if (key == HOTLINE_KEY_BACKSPACE && typed->len)
        g_string_truncate(typed, (size_t)(g_utf8_prev_char(typed->str + typed->len) - typed->str));
    else if (key < HOTLINE_KEY_UP && g_unichar_isprint((gunichar)key))
        g_string_append_unichar(typed, (gunichar)key);
    if (prompt == '&') {
        g_free(view->only);
        view->only = typed->len ? g_strdup(typed->str) : NULL;
        view->cursor = view->count;
        hotline_rows_choose(view);
        return;
    }
    view->cursor = MIN(browser->prompt_cursor, view->count - !!view->count);
    if (is_entered && !typed->len)
        hotline_browser_search_again(browser, 1);
    if (!typed->len || (view->paths && !is_entered))
        return;
    if (!hotline_view_search(view, typed->str, 1, true))
        g_string_printf(browser->message, "Not found: %s", typed->str);
    if (is_entered) {
        g_free(browser->pattern);
        browser->pattern = g_strdup(typed->str);
    }
}
