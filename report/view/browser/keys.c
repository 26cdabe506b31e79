/* What each key does. pages.c lists them for the user. */
#include "view/browser/screen.h"
#include "view/browser/session.h"
#include "view/event_text.h"

#include <string.h>

#define CONTROL(letter) ((letter)&0x1f)

static void say(struct hotline_browser *browser, const char *text)
{
    g_string_assign(browser->message, text);
}

static void drop_views(struct hotline_browser *browser)
{
    g_clear_pointer(&browser->preview, hotline_view_destroy);
    for (guint i = 0; i < browser->views->len; i++)
        hotline_view_drop(browser->views->pdata[i]);
}

bool hotline_browser_refresh(struct hotline_browser *browser)
{
    const struct hotline_browser_input *input = browser->store.input;
    if (!input->refresh(input->context, browser->status))
        return false;
    drop_views(browser);
    hotline_store_clear(&browser->store);
    return true;
}

static void go_back(struct hotline_browser *browser)
{
    if (browser->views->len > 1)
        g_ptr_array_remove_index(browser->views, browser->views->len - 1);
}

/* The new view has the events and the filter of the present one. */
static struct hotline_view *open_view(struct hotline_browser *browser, enum hotline_view_kind kind,
                                      enum hotline_grouping by)
{
    const struct hotline_query *query = &hotline_browser_view(browser)->query;
    struct hotline_view *view = hotline_view_create(
        kind, &(struct hotline_query){by, query->event_names, query->filter, query->time,
                                      query->skid, .idle = query->idle});
    g_ptr_array_add(browser->views, view);
    return view;
}

/* For a change of the filter, which going back undoes. */
static struct hotline_view *open_copy(struct hotline_browser *browser)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    struct hotline_view *copy = hotline_view_create(view->kind, &view->query);
    copy->subject = view->subject;
    g_ptr_array_add(browser->views, copy);
    return copy;
}

static void set_filter(struct hotline_view *view, enum hotline_filter_kind kind,
                       const char *pattern)
{
    g_clear_pointer(&view->query.filter.patterns[kind], g_ptr_array_unref);
    if (pattern)
        hotline_filter_add(&view->query.filter, kind, pattern);
}

/* Adds the filter that leaves a row's samples. False if the grouping or the row has none. */
static bool filter_by_row(const struct hotline_view *view, struct hotline_filter *filter)
{
    const struct hotline_row_key *key = &hotline_rows_at(view, view->cursor)->key;
    char id[HOTLINE_QUANTITY_TEXT_BYTES], rank[HOTLINE_QUANTITY_TEXT_BYTES];
    const char *patterns[HOTLINE_FILTER_KINDS] = {0};
    if (hotline_row_key_is_unplaced(key) || (key->process && !key->process->name))
        return false;
    if (key->process) {
        g_snprintf(id, sizeof id, "%u", key->thread ? key->thread->tid : key->process->pid);
        patterns[key->thread ? HOTLINE_FILTER_THREAD : HOTLINE_FILTER_PROCESS] = id;
    }
    if (key->rank && (!key->process || view->flat->profile->ranks->len > 1))
        patterns[HOTLINE_FILTER_RANK] = hotline_rank_text(key->rank, rank);
    if (key->command)
        patterns[HOTLINE_FILTER_PROCESS] = key->command;
    if (key->state)
        patterns[HOTLINE_FILTER_STATE] = hotline_state_name(key->state);
    patterns[HOTLINE_FILTER_REGION] = key->region;
    if (key->datum)
        patterns[HOTLINE_FILTER_DATA] = key->datum->name;
    if (view->query.grouping == HOTLINE_BY_FILE)
        patterns[HOTLINE_FILTER_FILE] = key->file;
    if (view->query.grouping == HOTLINE_BY_MODULE)
        patterns[HOTLINE_FILTER_MODULE] = key->module->path;
    bool has_any = false;
    for (enum hotline_filter_kind kind = 0; kind < HOTLINE_FILTER_KINDS; kind++) {
        if (!patterns[kind])
            continue;
        g_clear_pointer(&filter->patterns[kind], g_ptr_array_unref);
        hotline_filter_add(filter, kind, patterns[kind]);
        has_any = true;
    }
    return has_any;
}

static void zoom_into_row(struct hotline_browser *browser)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    struct hotline_filter filter = hotline_filter_copy(&view->query.filter);
    if (!filter_by_row(view, &filter)) {
        hotline_filter_fini(&filter);
        say(browser, "Nothing more is known of this row.");
        return;
    }
    const bool wants_lines =
        view->query.grouping == HOTLINE_BY_FILE || filter.patterns[HOTLINE_FILTER_DATA];
    struct hotline_view *zoomed;
    if (view->kind == HOTLINE_VIEW_CHOICE) {
        go_back(browser);
        zoomed = open_copy(browser);
    } else {
        zoomed = open_view(browser, HOTLINE_VIEW_TABLE,
                           wants_lines ? HOTLINE_BY_LINE : HOTLINE_BY_FUNCTION);
    }
    hotline_filter_fini(&zoomed->query.filter);
    zoomed->query.filter = filter;
}

static void choose_or_undo(struct hotline_browser *browser, enum hotline_filter_kind kind,
                           enum hotline_grouping by)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    if (view->kind == HOTLINE_VIEW_FINDINGS)
        say(browser, "Findings are of the whole profile.");
    else if (view->query.filter.patterns[kind])
        set_filter(open_copy(browser), kind, NULL);
    else
        open_view(browser, HOTLINE_VIEW_CHOICE, by);
}

static void choose_module(struct hotline_browser *browser)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    const struct hotline_profile_module *module =
        view->rows && view->count ? hotline_rows_at(view, view->cursor)->key.module : NULL;
    if (view->query.filter.patterns[HOTLINE_FILTER_MODULE])
        set_filter(open_copy(browser), HOTLINE_FILTER_MODULE, NULL);
    else if (module && !module->is_unplaced)
        set_filter(open_copy(browser), HOTLINE_FILTER_MODULE, module->path);
    else
        say(browser, "Choose a row of a table that has a module.");
}

static void set_event(struct hotline_browser *browser, const struct hotline_profile_event *event)
{
    drop_views(browser);
    for (guint i = 0; i < browser->views->len; i++) {
        struct hotline_view *view = browser->views->pdata[i];
        view->query.event_names = g_intern_string(event->label);
    }
}

static void step_event(struct hotline_browser *browser, int direction)
{
    const struct hotline_profile *profile = browser->store.variants->profile;
    struct hotline_error ignored = {0};
    const char *names = hotline_browser_view(browser)->query.event_names;
    g_autoptr(GPtrArray) chosen =
        profile ? hotline_profile_choose_events(profile, names, &ignored) : NULL;
    if (!chosen || profile->events->len == 1) {
        say(browser, "There is no other event.");
        return;
    }
    const size_t count = profile->events->len;
    const size_t index = ((const struct hotline_profile_event *)chosen->pdata[0])->index;
    set_event(browser, profile->events->pdata[(index + (direction > 0 ? 1 : count - 1)) % count]);
}

static bool find_place(struct hotline_browser *browser, struct hotline_view_place *place)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    *place = hotline_view_place_at(view, view->cursor);
    if (!place->function)
        say(browser, "This row is not in a known function.");
    return place->function;
}

static void open_listing(struct hotline_browser *browser, enum hotline_view_kind kind)
{
    struct hotline_view_place place;
    if (hotline_browser_view(browser)->kind != kind && find_place(browser, &place))
        open_view(browser, kind, HOTLINE_BY_FUNCTION)->subject = place;
}

static void open_tree(struct hotline_browser *browser, enum hotline_shape shape)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    struct hotline_view_place place = {0};
    if (shape != HOTLINE_SHAPE_TREE && !find_place(browser, &place))
        return;
    /* A line is named as in the source, and a tree by the symbol. */
    const struct hotline_call_site *site =
        place.line ? hotline_store_find(&browser->store, &view->query, &place) : NULL;
    if (site)
        place = hotline_view_place_of_site(site);
    struct hotline_query *query =
        &open_view(browser, HOTLINE_VIEW_TABLE, HOTLINE_BY_FUNCTION)->query;
    query->shape = shape;
    query->focus = place.function;
    query->focus_module = place.module;
    query->focus_address = place.function_address;
}

static void follow_target(struct hotline_browser *browser)
{
    struct hotline_view *view = hotline_browser_view(browser);
    const struct hotline_view_item *from = hotline_view_item(view, view->cursor);
    if (!from->target) {
        say(browser, "Enter follows a jump or a call whose target is known.");
        return;
    }
    for (size_t i = 0; i < view->count; i++) {
        if (hotline_view_item(view, i)->place.address == from->target) {
            view->cursor = i;
            return;
        }
    }
    const struct hotline_view_place callee = {from->place.module, .function_address = from->target};
    if (hotline_store_find(&browser->store, &view->query, &callee))
        open_view(browser, HOTLINE_VIEW_CODE, HOTLINE_BY_FUNCTION)->subject = callee;
    else
        say(browser, "No samples fell in that function.");
}

static void open_row(struct hotline_browser *browser)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    const size_t cursor = view->cursor;
    if (!view->count)
        return;
    switch (view->kind) {
    case HOTLINE_VIEW_TABLE:
    case HOTLINE_VIEW_CHOICE:
        if (!hotline_view_place_at(view, cursor).function)
            zoom_into_row(browser);
        else
            open_listing(browser, view->query.grouping == HOTLINE_BY_ADDRESS ? HOTLINE_VIEW_CODE
                                                                             : HOTLINE_VIEW_SOURCE);
        break;
    case HOTLINE_VIEW_FINDINGS:
        open_listing(browser, HOTLINE_VIEW_SOURCE);
        break;
    case HOTLINE_VIEW_SOURCE:
    case HOTLINE_VIEW_CODE:
        /* A function without source is shown as instructions in either. */
        if (view->kind == HOTLINE_VIEW_CODE || hotline_view_item(view, cursor)->place.address)
            follow_target(browser);
        else
            open_listing(browser, HOTLINE_VIEW_CODE);
        break;
    case HOTLINE_VIEW_EVENTS:
        go_back(browser);
        set_event(browser, browser->store.variants->profile->events->pdata[cursor]);
        break;
    case HOTLINE_VIEW_GROUPINGS:
        go_back(browser);
        open_view(browser, HOTLINE_VIEW_TABLE, (enum hotline_grouping)cursor);
        break;
    default:
        go_back(browser);
    }
}

static void toggle_sort(struct hotline_browser *browser)
{
    struct hotline_view *view = hotline_browser_view(browser);
    if (!view->flat || hotline_view_is_tree(view) ||
        !(view->flat->events->has_inclusive || view->query.sorts_by_inclusive)) {
        say(browser, "Inclusive values are in tables of code, after 'hotline record -g'.");
        return;
    }
    view->cursor = 0;
    hotline_view_drop(view);
    view->query.sorts_by_inclusive = !view->query.sorts_by_inclusive;
}

static void search_again(struct hotline_browser *browser, int direction)
{
    if (!browser->pattern)
        say(browser, "Search with / first.");
    else if (!hotline_view_search(hotline_browser_view(browser), browser->pattern, direction,
                                  false))
        g_string_printf(browser->message, "Not found: %s", browser->pattern);
}

static void start_prompt(struct hotline_browser *browser, char prompt)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    if (prompt == '&' && (!view->rows || view->paths)) {
        say(browser, "& is for flat tables; / searches here.");
        return;
    }
    browser->prompt = prompt;
    browser->prompt_cursor = view->cursor;
    g_string_truncate(browser->typed, 0);
}

/* The view follows each letter. A tree does not, as every near miss would stay unfolded. */
static void edit_prompt(struct hotline_browser *browser, int key)
{
    struct hotline_view *view = hotline_browser_view(browser);
    GString *typed = browser->typed;
    const char prompt = browser->prompt;
    const bool is_entered = key == HOTLINE_KEY_ENTER;
    if (is_entered || key == HOTLINE_KEY_ESCAPE || (key == HOTLINE_KEY_BACKSPACE && !typed->len))
        browser->prompt = 0;
    if (key == HOTLINE_KEY_ESCAPE || key == CONTROL('U'))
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
        search_again(browser, 1);
    if (!typed->len || (view->paths && !is_entered))
        return;
    if (!hotline_view_search(view, typed->str, 1, true))
        g_string_printf(browser->message, "Not found: %s", typed->str);
    if (is_entered) {
        g_free(browser->pattern);
        browser->pattern = g_strdup(typed->str);
    }
}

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
        {{'d', CONTROL('D')}, (page + 1) / 2},
        {{'u', CONTROL('U')}, -(page + 1) / 2},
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
        open_row(browser);
    } else if (key == HOTLINE_KEY_LEFT || key == HOTLINE_KEY_ESCAPE ||
               key == HOTLINE_KEY_BACKSPACE || (key == 'q' && hotline_view_is_overlay(view))) {
        go_back(browser);
    } else if (key == 'q' || key == 'Q') {
        browser->has_quit = true;
    } else if (key == '/' || key == '&') {
        start_prompt(browser, (char)key);
    } else if (key == 'n' || key == 'N') {
        search_again(browser, key == 'n' ? 1 : -1);
    } else if (key == '?' || key == 'h' || key == HOTLINE_KEY_HELP) {
        if (view->kind == HOTLINE_VIEW_HELP)
            go_back(browser);
        else
            open_view(browser, HOTLINE_VIEW_HELP, HOTLINE_BY_FUNCTION);
    } else if (key == 'p' && input->is_live) {
        browser->is_paused = !browser->is_paused;
    } else if (key == 'w' && input->save) {
        g_autofree char *result = input->save(input->context);
        say(browser, result);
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
        open_listing(browser, key == 's' ? HOTLINE_VIEW_SOURCE : HOTLINE_VIEW_CODE);
        break;
    case 'c':
    case 'C':
        open_tree(browser, key == 'c' ? HOTLINE_SHAPE_CALLERS : HOTLINE_SHAPE_CALLEES);
        break;
    case 'T':
        open_tree(browser, HOTLINE_SHAPE_TREE);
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
        toggle_sort(browser);
        break;
    case 'B':
        open_view(browser, HOTLINE_VIEW_GROUPINGS, HOTLINE_BY_FUNCTION)->cursor =
            view->query.grouping;
        break;
    case 'e':
        open_view(browser, HOTLINE_VIEW_EVENTS, HOTLINE_BY_FUNCTION);
        break;
    case '\t':
    case HOTLINE_KEY_BACK_TAB:
        step_event(browser, key == '\t' ? 1 : -1);
        break;
    case 't':
        choose_or_undo(browser, HOTLINE_FILTER_THREAD, HOTLINE_BY_THREAD);
        break;
    case 'S':
        choose_or_undo(browser, HOTLINE_FILTER_STATE, HOTLINE_BY_STATE);
        break;
    case 'r':
        choose_or_undo(browser, HOTLINE_FILTER_REGION, HOTLINE_BY_REGION);
        break;
    case 'm':
        choose_module(browser);
        break;
    case 'x':
        if (view->kind != HOTLINE_VIEW_FINDINGS)
            hotline_filter_fini(
                &open_view(browser, HOTLINE_VIEW_FINDINGS, HOTLINE_BY_FUNCTION)->query.filter);
        break;
    case 'i':
        open_view(browser, HOTLINE_VIEW_ABOUT, view->query.grouping);
        break;
    case 'v':
        browser->shows_pane = !browser->shows_pane;
        break;
    case 'R':
        say(browser, hotline_browser_refresh(browser) ? "Read again." : "There is nothing new.");
        break;
    default:
        say(browser, "That key does nothing here; ? lists the keys.");
    }
}

void hotline_browser_take_key(struct hotline_browser *browser, int key)
{
    if (key == HOTLINE_KEY_REDRAW)
        return;
    say(browser, "");
    if (key == HOTLINE_KEY_CLOSED) {
        browser->has_quit = true;
    } else if (browser->prompt) {
        edit_prompt(browser, key);
    } else if (!take_common_key(browser, key)) {
        while (hotline_view_is_overlay(hotline_browser_view(browser)))
            go_back(browser);
        /* A live view may have dropped it meanwhile. */
        struct hotline_view *view = hotline_browser_view(browser);
        hotline_view_build(view, &browser->store, view->width);
        take_view_key(browser, key);
    }
}
