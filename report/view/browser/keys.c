/* What each key does. pages.c lists them for the user. */
#include "view/browser/navigation.h"
#include "view/browser/prompt.h"
#include "view/browser/screen.h"

/* False if the key is no movement. */
static bool move(struct hotline_browser *browser, int key)
{
    struct hotline_view *view = hotline_browser_view(browser);
    const ptrdiff_t page = (ptrdiff_t)browser->page_rows, all = (ptrdiff_t)view->count;
    const struct {
        int keys[4];
        ptrdiff_t rows;
    } moves[] = {
        {{HOTLINE_KEY_DOWN, 'j'}, 1},
        {{HOTLINE_KEY_UP, 'k'}, -1},
        {{HOTLINE_KEY_PAGE_DOWN, ' ', 'f'}, page},
        {{HOTLINE_KEY_PAGE_UP, 'b'}, -page},
        {{'d', HOTLINE_KEY_CONTROL('D')}, (page + 1) / 2},
        {{'u', HOTLINE_KEY_CONTROL('U')}, -(page + 1) / 2},
        {{HOTLINE_KEY_END, 'G', '>'}, all},
        {{HOTLINE_KEY_HOME, 'g', '<'}, -all},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        for (const int *bound = moves[i].keys; *bound; bound++) {
            if (*bound != key)
                continue;
            const ptrdiff_t rows = moves[i].rows, last = MAX(all - 1, 0);
            view->cursor = (size_t)CLAMP((ptrdiff_t)view->cursor + rows, 0, last);
            if (ABS(rows) > 1)
                view->top = (size_t)CLAMP((ptrdiff_t)view->top + rows, 0, last);
            return true;
        }
    }
    return false;
}

/* The keys that work in menus too. False for others. */
static bool take_common_key(struct hotline_browser *browser, int key)
{
    const struct hotline_browser_input *input = browser->store.input;
    const struct hotline_view *view = hotline_browser_view(browser);
    if (key == HOTLINE_KEY_ENTER || key == HOTLINE_KEY_RIGHT) {
        hotline_browser_open_row(browser);
    } else if (key == HOTLINE_KEY_LEFT || key == HOTLINE_KEY_ESCAPE ||
               key == HOTLINE_KEY_BACKSPACE || (key == 'q' && hotline_view_is_overlay(view))) {
        hotline_browser_go_back(browser);
    } else if (key == 'q' || key == 'Q') {
        browser->has_quit = true;
    } else if (key == '/' || key == '&') {
        hotline_browser_start_prompt(browser, (char)key);
    } else if (key == 'n' || key == 'N') {
        hotline_browser_search_again(browser, key == 'n' ? 1 : -1);
    } else if (key == '?' || key == 'h' || key == HOTLINE_KEY_HELP) {
        if (view->kind == HOTLINE_VIEW_HELP)
            hotline_browser_go_back(browser);
        else
            hotline_browser_open_view(browser, HOTLINE_VIEW_HELP, HOTLINE_BY_FUNCTION);
    } else if (key == 'p' && input->is_live) {
        browser->is_paused = !browser->is_paused;
    } else if (key == 'w' && input->save) {
        g_autofree char *result = input->save(input->context);
        hotline_browser_say(browser, result);
    } else {
        return move(browser, key);
    }
    return true;
}

static void take_view_key(struct hotline_browser *browser, int key)
{
    struct hotline_view *view = hotline_browser_view(browser);
    switch (key) {
    case 's':
    case 'a':
        hotline_browser_open_listing(browser, key == 's' ? HOTLINE_VIEW_SOURCE : HOTLINE_VIEW_CODE);
        break;
    case 'c':
    case 'C':
        hotline_browser_open_tree(browser,
                                  key == 'c' ? HOTLINE_SHAPE_CALLERS : HOTLINE_SHAPE_CALLEES);
        break;
    case 'T':
        hotline_browser_open_tree(browser, HOTLINE_SHAPE_TREE);
        break;
    case '+':
    case '-':
        hotline_rows_toggle(view);
        break;
    case 'E':
        view->unfolds_all = view->unfolds_all > 0 ? -1 : 1;
        g_hash_table_remove_all(view->toggled);
        hotline_rows_choose(view);
        break;
    case 'H':
        hotline_listing_view_go_to_hottest(view);
        break;
    case 'I':
        hotline_browser_toggle_sort(browser);
        break;
    case 'B':
        hotline_browser_open_view(browser, HOTLINE_VIEW_GROUPINGS, HOTLINE_BY_FUNCTION)->cursor =
            view->query.grouping;
        break;
    case 'e':
        hotline_browser_open_view(browser, HOTLINE_VIEW_EVENTS, HOTLINE_BY_FUNCTION);
        break;
    case '\t':
    case HOTLINE_KEY_BACK_TAB:
        hotline_browser_step_event(browser, key == '\t' ? 1 : -1);
        break;
    case 't':
        hotline_browser_choose_or_undo(browser, HOTLINE_FILTER_THREAD, HOTLINE_BY_THREAD);
        break;
    case 'S':
        hotline_browser_choose_or_undo(browser, HOTLINE_FILTER_STATE, HOTLINE_BY_STATE);
        break;
    case 'r':
        hotline_browser_choose_or_undo(browser, HOTLINE_FILTER_REGION, HOTLINE_BY_REGION);
        break;
    case 'm':
        hotline_browser_choose_module(browser);
        break;
    case 'x':
        if (view->kind != HOTLINE_VIEW_FINDINGS)
            hotline_filter_fini(
                &hotline_browser_open_view(browser, HOTLINE_VIEW_FINDINGS, HOTLINE_BY_FUNCTION)
                     ->query.filter);
        break;
    case 'i':
        hotline_browser_open_view(browser, HOTLINE_VIEW_ABOUT, view->query.grouping);
        break;
    case 'v':
        browser->shows_pane = !browser->shows_pane;
        break;
    case 'R':
        hotline_browser_say(browser, hotline_browser_refresh(browser) ? "Read again."
                                                                      : "There is nothing new.");
        break;
    default:
        hotline_browser_say(browser, "That key does nothing here; ? lists the keys.");
    }
}

void hotline_browser_take_key(struct hotline_browser *browser, int key)
{
    if (key == HOTLINE_KEY_REDRAW)
        return;
    hotline_browser_say(browser, "");
    if (key == HOTLINE_KEY_CLOSED) {
        browser->has_quit = true;
    } else if (browser->prompt) {
        hotline_browser_edit_prompt(browser, key);
    } else if (!take_common_key(browser, key)) {
        while (hotline_view_is_overlay(hotline_browser_view(browser)))
            hotline_browser_go_back(browser);
        /* A live view may have dropped it meanwhile. */
        struct hotline_view *view = hotline_browser_view(browser);
        hotline_view_build(view, &browser->store, view->width);
        take_view_key(browser, key);
    }
}
