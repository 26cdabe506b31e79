#include "view/browser/navigation.h"

#include "view/event_text.h"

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

void hotline_browser_go_back(struct hotline_browser *browser)
{
    if (browser->views->len > 1)
        g_ptr_array_remove_index(browser->views, browser->views->len - 1);
}

/* The new view has the events and the filter of the present one. */
struct hotline_view *hotline_browser_open_view(struct hotline_browser *browser,
                                               enum hotline_view_kind kind,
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
        hotline_browser_say(browser, "Nothing more is known of this row.");
        return;
    }
    const bool wants_lines =
        view->query.grouping == HOTLINE_BY_FILE || filter.patterns[HOTLINE_FILTER_DATA];
    struct hotline_view *zoomed;
    if (view->kind == HOTLINE_VIEW_CHOICE) {
        hotline_browser_go_back(browser);
        zoomed = open_copy(browser);
    } else {
        zoomed = hotline_browser_open_view(browser, HOTLINE_VIEW_TABLE,
                                           wants_lines ? HOTLINE_BY_LINE : HOTLINE_BY_FUNCTION);
    }
    hotline_filter_fini(&zoomed->query.filter);
    zoomed->query.filter = filter;
}

void hotline_browser_choose_or_undo(struct hotline_browser *browser, enum hotline_filter_kind kind,
                                    enum hotline_grouping by)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    if (view->kind == HOTLINE_VIEW_FINDINGS)
        hotline_browser_say(browser, "Findings are of the whole profile.");
    else if (view->query.filter.patterns[kind])
        set_filter(open_copy(browser), kind, NULL);
    else
        hotline_browser_open_view(browser, HOTLINE_VIEW_CHOICE, by);
}

void hotline_browser_choose_module(struct hotline_browser *browser)
{
    const struct hotline_view *view = hotline_browser_view(browser);
    const struct hotline_profile_module *module =
        view->rows && view->count ? hotline_rows_at(view, view->cursor)->key.module : NULL;
    if (view->query.filter.patterns[HOTLINE_FILTER_MODULE])
        set_filter(open_copy(browser), HOTLINE_FILTER_MODULE, NULL);
    else if (module && !module->is_unplaced)
        set_filter(open_copy(browser), HOTLINE_FILTER_MODULE, module->path);
    else
        hotline_browser_say(browser, "Choose a row of a table that has a module.");
}

static void set_event(struct hotline_browser *browser, const struct hotline_profile_event *event)
{
    drop_views(browser);
    for (guint i = 0; i < browser->views->len; i++) {
        struct hotline_view *view = browser->views->pdata[i];
        view->query.event_names = g_intern_string(event->label);
    }
}

void hotline_browser_step_event(struct hotline_browser *browser, int direction)
{
    const struct hotline_profile *profile = browser->store.variants->profile;
    struct hotline_error ignored = {0};
    const char *names = hotline_browser_view(browser)->query.event_names;
    g_autoptr(GPtrArray) chosen =
        profile ? hotline_profile_choose_events(profile, names, &ignored) : NULL;
    if (!chosen || profile->events->len == 1) {
        hotline_browser_say(browser, "There is no other event.");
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
        hotline_browser_say(browser, "This row is not in a known function.");
    return place->function;
}

void hotline_browser_open_listing(struct hotline_browser *browser, enum hotline_view_kind kind)
{
    struct hotline_view_place place;
    if (hotline_browser_view(browser)->kind != kind && find_place(browser, &place))
        hotline_browser_open_view(browser, kind, HOTLINE_BY_FUNCTION)->subject = place;
}

void hotline_browser_open_tree(struct hotline_browser *browser, enum hotline_shape shape)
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
        &hotline_browser_open_view(browser, HOTLINE_VIEW_TABLE, HOTLINE_BY_FUNCTION)->query;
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
        hotline_browser_say(browser, "Enter follows a jump or a call whose target is known.");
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
        hotline_browser_open_view(browser, HOTLINE_VIEW_CODE, HOTLINE_BY_FUNCTION)->subject =
            callee;
    else
        hotline_browser_say(browser, "No samples fell in that function.");
}

void hotline_browser_open_row(struct hotline_browser *browser)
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
            hotline_browser_open_listing(browser, view->query.grouping == HOTLINE_BY_ADDRESS
                                                      ? HOTLINE_VIEW_CODE
                                                      : HOTLINE_VIEW_SOURCE);
        break;
    case HOTLINE_VIEW_FINDINGS:
        hotline_browser_open_listing(browser, HOTLINE_VIEW_SOURCE);
        break;
    case HOTLINE_VIEW_SOURCE:
    case HOTLINE_VIEW_CODE:
        /* A function without source is shown as instructions in either. */
        if (view->kind == HOTLINE_VIEW_CODE || hotline_view_item(view, cursor)->place.address)
            follow_target(browser);
        else
            hotline_browser_open_listing(browser, HOTLINE_VIEW_CODE);
        break;
    case HOTLINE_VIEW_EVENTS:
        hotline_browser_go_back(browser);
        set_event(browser, browser->store.variants->profile->events->pdata[cursor]);
        break;
    case HOTLINE_VIEW_GROUPINGS:
        hotline_browser_go_back(browser);
        hotline_browser_open_view(browser, HOTLINE_VIEW_TABLE, (enum hotline_grouping)cursor);
        break;
    default:
        hotline_browser_go_back(browser);
    }
}

void hotline_browser_toggle_sort(struct hotline_browser *browser)
{
    struct hotline_view *view = hotline_browser_view(browser);
    if (!view->flat || hotline_view_is_tree(view) ||
        !(view->flat->events->has_inclusive || view->query.sorts_by_inclusive)) {
        hotline_browser_say(browser,
                            "Inclusive values are in tables of code, after 'hotline record -g'.");
        return;
    }
    view->cursor = 0;
    hotline_view_drop(view);
    view->query.sorts_by_inclusive = !view->query.sorts_by_inclusive;
}
