#include "view/browser/view.h"

#include "query/event_account.h"
#include "symbol/function_name.h"

struct hotline_view *hotline_view_create(enum hotline_view_kind kind,
                                         const struct hotline_query *query)
{
    struct hotline_view *view = g_new(struct hotline_view, 1);
    *view = (struct hotline_view){kind, *query, .toggled = g_hash_table_new(NULL, NULL)};
    view->query.filter = hotline_filter_copy(&query->filter);
    return view;
}

void hotline_view_drop(struct hotline_view *view)
{
    /* The top of a live table stays the top. */
    if (view->flat && view->cursor && view->cursor < view->count) {
        g_free(view->cursor_name);
        view->cursor_name = hotline_rows_name(view, hotline_rows_at(view, view->cursor));
    }
    g_clear_pointer(&view->titles, g_ptr_array_unref);
    g_clear_pointer(&view->lines, g_ptr_array_unref);
    g_clear_pointer(&view->items, g_array_unref);
    g_clear_pointer(&view->rows, g_array_unref);
    g_clear_pointer(&view->flat, hotline_flat_destroy);
    g_clear_pointer(&view->paths, g_free);
    g_clear_pointer(&view->shown, g_free);
    g_clear_pointer(&view->headline, g_free);
    g_clear_pointer(&view->warning, g_free);
    view->is_built = false;
    view->count = view->first_line = 0;
}

void hotline_view_destroy(void *item)
{
    struct hotline_view *view = item;
    hotline_view_drop(view);
    hotline_filter_fini(&view->query.filter);
    g_hash_table_unref(view->toggled);
    g_free(view->cursor_name);
    g_free(view->only);
    g_free(view);
}

void hotline_view_describe(struct hotline_view *view, const struct hotline_flat *flat)
{
    const struct hotline_flat_event *first = flat->events;
    struct hotline_account account = hotline_event_account(first->event);
    hotline_account_set_cut(&account, first->event, first->has_inclusive ? first->cut_percent : 0);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    /* Only the clocks' headlines say what they are of. */
    const enum hotline_quantity quantity = first->event->record.quantity;
    view->headline = quantity == HOTLINE_QUANTITY_CPU_TIME || quantity == HOTLINE_QUANTITY_WALL_TIME
                         ? g_strdup(words.brief_headline)
                         : g_strconcat(first->event->heading, ": ", words.brief_headline, NULL);
    const char *warning = flat->warnings->len ? flat->warnings->pdata[0] : NULL;
    for (size_t i = 0; !warning && i < words.fact_count; i++)
        if (words.facts[i].is_notable)
            warning = words.facts[i].sentence;
    if (!warning && flat->profile->caveats->len)
        warning = flat->profile->caveats->pdata[0];
    view->warning = g_strdup(warning);
}

void hotline_view_take_lines(struct hotline_view *view, struct hotline_capture *capture,
                             size_t title_count)
{
    g_clear_pointer(&view->titles, g_ptr_array_unref);
    g_clear_pointer(&view->lines, g_ptr_array_unref);
    view->lines = hotline_capture_finish(capture);
    view->titles = g_ptr_array_new_with_free_func(g_free);
    const guint count = (guint)MIN(title_count, view->lines->len);
    for (guint i = 0; i < count; i++)
        if (*(const char *)view->lines->pdata[i])
            g_ptr_array_add(view->titles, g_steal_pointer(&view->lines->pdata[i]));
    g_ptr_array_remove_range(view->lines, 0, count);
    if (!view->rows)
        view->count = view->lines->len;
}

static bool build(struct hotline_view *view, struct hotline_store *store,
                  struct hotline_error *error)
{
    view->items = g_array_new(false, true, sizeof(struct hotline_view_item));
    if (view->kind == HOTLINE_VIEW_TABLE || view->kind == HOTLINE_VIEW_CHOICE)
        return hotline_rows_build(view, store, error);
    return (hotline_view_is_listing(view) ? hotline_listing_view_build
                                          : hotline_pages_build)(view, store, error);
}

void hotline_view_build(struct hotline_view *view, struct hotline_store *store, size_t width)
{
    const bool is_resized = view->width != width;
    view->width = width;
    if (is_resized && view->rows)
        hotline_rows_resize(view, store);
    else if (is_resized)
        hotline_view_drop(view);
    struct hotline_error error = {0};
    if (!view->is_built && !build(view, store, &error)) {
        struct hotline_capture capture;
        hotline_capture_init(&capture, width);
        hotline_terminal_item(&capture.terminal, HOTLINE_INK_WARM, "Empty", error.detail);
        hotline_view_take_lines(view, &capture, SIZE_MAX);
    }
    view->is_built = true;
    if (!view->count)
        return;
    view->cursor = MIN(view->cursor, view->count - 1);
    if (!view->rows)
        g_array_set_size(view->items, (guint)view->count);
    hotline_view_line(view, store, view->cursor); /* which gives a table its titles */
}

const char *hotline_view_line(struct hotline_view *view, struct hotline_store *store, size_t item)
{
    if (view->rows)
        hotline_rows_print_around(view, store, item);
    return view->lines->pdata[item - view->first_line];
}

struct hotline_view_place hotline_view_place_at(const struct hotline_view *view, size_t item)
{
    if (item >= view->count)
        return (struct hotline_view_place){0};
    return view->rows ? hotline_rows_place(view, item) : hotline_view_item(view, item)->place;
}

char *hotline_view_name(const struct hotline_view *view)
{
    static const char *const names[] = {
        [HOTLINE_VIEW_SOURCE] = "source",      [HOTLINE_VIEW_CODE] = "instructions",
        [HOTLINE_VIEW_FINDINGS] = "findings",  [HOTLINE_VIEW_EVENTS] = "choose an event",
        [HOTLINE_VIEW_GROUPINGS] = "group by", [HOTLINE_VIEW_ABOUT] = "about this profile",
        [HOTLINE_VIEW_HELP] = "keys",
    };
    const struct hotline_query *query = &view->query;
    const char *by = hotline_grouping_name(query->grouping);
    if (view->kind == HOTLINE_VIEW_CHOICE)
        return g_strconcat("choose a ", by, NULL);
    if (view->kind != HOTLINE_VIEW_TABLE)
        return g_strdup(names[view->kind]);
    if (!query->focus)
        return hotline_view_is_tree(view) ? g_strdup("call tree") : g_strconcat("by ", by, NULL);
    g_autofree char *bare = hotline_function_name_bare(query->focus);
    return g_strdup_printf("%s of %s", hotline_shape_name(query->shape), bare);
}

bool hotline_view_search(struct hotline_view *view, const char *pattern, int direction,
                         bool tries_cursor)
{
    if (view->paths)
        return hotline_rows_search_tree(view, pattern, direction, tries_cursor);
    for (size_t step = !tries_cursor; view->count && step <= view->count; step++) {
        const size_t item =
            (view->cursor + (direction > 0 ? step : view->count - step)) % view->count;
        g_autofree char *text = view->rows ? hotline_rows_name(view, hotline_rows_at(view, item))
                                           : hotline_line_plain(view->lines->pdata[item]);
        if (hotline_line_matches(text, pattern)) {
            view->cursor = item;
            return true;
        }
    }
    return false;
}
