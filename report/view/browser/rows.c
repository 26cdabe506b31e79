/* Tables and trees. One can have a hundred thousand rows, so only those near the screen are
 * printed. */
#include "view/browser/view.h"

#include "view/event_text.h"
#include "view/summary.h"
#include "view/table/blank_rows.h"
#include "view/table/table.h"

#include <inttypes.h>
#include <string.h>

/* On each side of the one asked for. Columns change their widths only beyond them. */
#define PRINTED_ROWS 200
#define LEAST_TREE_PERCENT 0.01
#define MOST_TREE_ROWS 20000
/* Of the tree. Smaller branches start folded. */
#define UNFOLDED_PERCENT 10.0

static const struct hotline_row *row_at(const struct hotline_view *view, size_t index)
{
    return view->flat->rows->pdata[index];
}

static guint index_of(const struct hotline_view *view, size_t item)
{
    return g_array_index(view->rows, guint, item);
}

const struct hotline_row *hotline_rows_at(const struct hotline_view *view, size_t item)
{
    return row_at(view, index_of(view, item));
}

static void add_word(GString *name, const char *word)
{
    if (word)
        g_string_append_printf(name, "%s ", word);
}

/* Only what the row is of, so that a search for a function does not stop at all of its module. */
char *hotline_rows_name(const struct hotline_view *view, const struct hotline_row *row)
{
    const struct hotline_row_key *key = &row->key;
    char rank[HOTLINE_QUANTITY_TEXT_BYTES];
    GString *name = g_string_new("");
    add_word(name, key->function);
    if (key->file)
        g_string_append_printf(name, key->line ? "%s:%u " : "%s ",
                               key->line && strchr(key->file, '/') ? strrchr(key->file, '/') + 1
                                                                   : key->file,
                               key->line);
    if (view->query.grouping == HOTLINE_BY_ADDRESS)
        g_string_append_printf(name, "0x%" PRIx64 " ", key->address);
    if (key->process)
        g_string_append_printf(name, "%u %s ", key->thread ? key->thread->tid : key->process->pid,
                               (key->thread ? key->thread->name : key->process->name) ?: "");
    add_word(name, key->rank && !key->process ? hotline_rank_text(key->rank, rank) : NULL);
    add_word(name, key->command);
    add_word(name, key->region);
    add_word(name, key->datum ? key->datum->name : NULL);
    add_word(name, key->field ? key->field->label : NULL);
    add_word(name, key->state ? hotline_state_name(key->state) : NULL);
    add_word(name, key->wait ? key->wait->system_call : NULL);
    add_word(name, key->wait ? key->wait->object : NULL);
    add_word(name, !name->len && key->module ? key->module->path : NULL);
    return g_string_free(name, false);
}

struct hotline_view_place hotline_rows_place(const struct hotline_view *view, size_t item)
{
    const struct hotline_row *row = hotline_rows_at(view, item);
    const struct hotline_row_key *key = &row->key;
    if (key->field && row->main_site)
        return hotline_view_place_of_site(row->main_site);
    if (!key->module || key->module->is_unplaced || !key->function)
        return (struct hotline_view_place){0};
    const bool by_address = view->query.grouping == HOTLINE_BY_ADDRESS;
    return (struct hotline_view_place){g_intern_string(key->module->identity),
                                       g_intern_string(key->function),
                                       key->has_address && !by_address ? key->address : 0,
                                       g_intern_string(key->file),
                                       key->line,
                                       by_address ? key->address : 0};
}

static bool has_children(const struct hotline_view *view, size_t index)
{
    return index + 1 < view->flat->shown_count &&
           row_at(view, index + 1)->depth > row_at(view, index)->depth;
}

static bool is_unfolded(const struct hotline_view *view, size_t index)
{
    void *choice;
    if (g_hash_table_lookup_extended(view->toggled, GUINT_TO_POINTER(view->paths[index]), NULL,
                                     &choice))
        return choice;
    const struct hotline_row *row = row_at(view, index);
    if (view->unfolds_all || (!row->depth && view->query.focus))
        return view->unfolds_all >= 0;
    const struct hotline_flat_event *first = view->flat->events;
    const uint64_t idle = view->query.focus ? 0 : first->event->idle_value;
    return hotline_percent(row->inclusive->value,
                           first->matched.value - MIN(idle, first->matched.value)) >=
           UNFOLDED_PERCENT;
}

static void set_unfolded(struct hotline_view *view, size_t index, bool unfolded)
{
    g_hash_table_insert(view->toggled, GUINT_TO_POINTER(view->paths[index]),
                        GUINT_TO_POINTER(unfolded));
}

static void hash_paths(struct hotline_view *view)
{
    view->paths = g_new(guint, view->flat->shown_count + 1);
    guint *above = g_new0(guint, view->flat->shown_count + 1); /* by depth */
    for (size_t i = 0; i < view->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(view, i);
        const guint own = g_str_hash(row->key.function ?: "") + (guint)row->key.address;
        view->paths[i] = above[row->depth + 1] =
            (guint)hotline_hash(((uint64_t)above[row->depth] << 32) + own + row->key.line);
    }
    g_free(above);
}

static bool is_wanted(const struct hotline_view *view, const struct hotline_row *row)
{
    g_autofree char *name = view->only ? hotline_rows_name(view, row) : NULL;
    return name ? hotline_line_matches(name, view->only)
                : !hotline_row_is_blank(view->flat, row, view->shown);
}

/* The cursor goes to the row with this index, or to the nearest item above it. */
static void choose_rows(struct hotline_view *view, size_t cursor_index)
{
    g_array_set_size(view->rows, 0);
    g_clear_pointer(&view->lines, g_ptr_array_unref);
    view->cursor = 0;
    uint32_t most_depth = UINT32_MAX;
    for (guint i = 0; i < view->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(view, i);
        if (row->depth > most_depth || !is_wanted(view, row))
            continue;
        most_depth = view->paths && !is_unfolded(view, i) ? row->depth : UINT32_MAX;
        view->cursor = i <= cursor_index ? view->rows->len : view->cursor;
        g_array_append_val(view->rows, i);
    }
    view->count = view->rows->len;
}

void hotline_rows_choose(struct hotline_view *view)
{
    if (view->rows)
        choose_rows(view, view->cursor < view->count ? index_of(view, view->cursor) : 0);
}

static void find_shown_values(struct hotline_view *view, struct hotline_store *store)
{
    struct hotline_capture capture;
    hotline_capture_init(&capture, view->width);
    g_free(view->shown);
    view->shown = hotline_flat_shown_values(view->flat, store->sources, &capture.terminal);
    g_ptr_array_unref(hotline_capture_finish(&capture));
}

void hotline_rows_resize(struct hotline_view *view, struct hotline_store *store)
{
    find_shown_values(view, store);
    hotline_rows_choose(view);
}

/* Of several with that name, the nearest. */
static void return_to_cursor(struct hotline_view *view, size_t earlier)
{
    for (size_t step = 0; view->cursor_name && step < 2 * MAX(view->count, earlier + 1); step++) {
        const size_t item = step % 2 ? earlier + (step + 1) / 2 : earlier - step / 2;
        g_autofree char *name =
            item < view->count ? hotline_rows_name(view, hotline_rows_at(view, item)) : NULL;
        if (g_strcmp0(name, view->cursor_name) == 0) {
            view->cursor = item;
            break;
        }
    }
    g_clear_pointer(&view->cursor_name, g_free);
}

bool hotline_rows_build(struct hotline_view *view, struct hotline_store *store,
                        struct hotline_error *error)
{
    struct hotline_query *query = &view->query;
    const bool is_tree = hotline_view_is_tree(view);
    if (hotline_query_needs_stacks(query) && hotline_query_needs_data(query))
        return hotline_fail(error, HOTLINE_ERROR_INVALID,
                            "callers are about code, so they do not go with a choice of data");
    query->compares_ranks = !is_tree;
    query->most_depth = SIZE_MAX;
    query->most_rows = is_tree ? MOST_TREE_ROWS : SIZE_MAX;
    query->min_percent = is_tree ? LEAST_TREE_PERCENT : 0;
    query->min_percent_is_of_matched = is_tree;
    view->flat = hotline_store_table(store, query, error);
    if (!view->flat)
        return false;
    hotline_view_describe(view, view->flat);
    if (!view->flat->shown_count) {
        g_autofree char *why = hotline_summary_why_empty(view->flat);
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "%s",
                            store->input->is_live || !why ? "there are no samples here yet" : why);
    }
    if (is_tree)
        hash_paths(view);
    find_shown_values(view, store);
    view->rows = g_array_new(false, false, sizeof(guint));
    const size_t earlier = view->cursor;
    choose_rows(view, 0);
    return_to_cursor(view, earlier);
    return true;
}

/* The first row is printed too, as the bars are measured by it. */
void hotline_rows_print_around(struct hotline_view *view, struct hotline_store *store, size_t item)
{
    if (view->lines && item >= view->first_line && item < view->first_line + view->lines->len)
        return;
    const size_t first = item - MIN(item, PRINTED_ROWS);
    const size_t end = MIN(item + PRINTED_ROWS, view->count);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, view->flat->rows->pdata[0]);
    for (size_t i = first + !index_of(view, first); i < end; i++)
        g_ptr_array_add(rows, (void *)hotline_rows_at(view, i));
    struct hotline_flat part = *view->flat;
    part.rows = rows;
    part.shown_count = rows->len;
    struct hotline_capture capture;
    hotline_capture_init(&capture, view->width);
    hotline_flat_print_rows(&part, store->sources, &capture.terminal);
    hotline_view_take_lines(view, &capture, hotline_capture_line_count(&capture) - rows->len);
    if (index_of(view, first))
        g_ptr_array_remove_index(view->lines, 0);
    view->first_line = first;
}

char hotline_rows_fold_mark(const struct hotline_view *view, size_t item)
{
    if (!view->paths || !has_children(view, index_of(view, item)))
        return ' ';
    return is_unfolded(view, index_of(view, item)) ? '-' : '+';
}

void hotline_rows_toggle(struct hotline_view *view)
{
    if (!view->paths || !view->count)
        return;
    const size_t index = index_of(view, view->cursor);
    set_unfolded(view, index, !is_unfolded(view, index));
    choose_rows(view, index);
}

/* Folded rows are searched too, and the way to a match is unfolded. */
bool hotline_rows_search_tree(struct hotline_view *view, const char *pattern, int direction,
                              bool tries_cursor)
{
    const size_t count = view->flat->shown_count;
    for (size_t step = !tries_cursor; step <= count; step++) {
        const size_t index =
            (index_of(view, view->cursor) + (direction > 0 ? step : count - step)) % count;
        g_autofree char *name = hotline_rows_name(view, row_at(view, index));
        if (!hotline_line_matches(name, pattern))
            continue;
        for (size_t at = index, depth = row_at(view, index)->depth; depth && at--;) {
            if (row_at(view, at)->depth < depth) {
                set_unfolded(view, at, true);
                depth = row_at(view, at)->depth;
            }
        }
        choose_rows(view, index);
        return true;
    }
    return false;
}
