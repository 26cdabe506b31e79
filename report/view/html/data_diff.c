/* What the page of a diff has beyond the diff's JSON. page/diff.js describes it. */
#include "query/diff/call_tree.h"
#include "query/event_account.h"
#include "view/diff/print.h"
#include "view/html/data.h"
#include "view/short_names.h"

/* Narrower boxes are left out, which bounds the page's size. */
#define LEAST_BOX_SHARE 1e-4

static double both_means(const struct hotline_diff *diff,
                         const struct hotline_diff_evidence *evidence)
{
    double sum = 0;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        sum += (double)evidence->sums[side].value / diff->sides[side].runs->len;
    return sum;
}

static struct hotline_diff_row judge_node(const struct hotline_diff *diff,
                                          const struct hotline_diff_node *node)
{
    struct hotline_diff_row row = {.module = node->is_unplaced ? node->function : NULL,
                                   .function = node->function,
                                   .is_unplaced = node->is_unplaced,
                                   .evidence = node->evidence};
    hotline_diff_judge_row(diff, &row, diff->tree->weight);
    return row;
}

static void add_boxes(json_t *data, const struct hotline_diff *diff)
{
    json_t *boxes = hotline_html_add_array(data, "boxes");
    const double least = LEAST_BOX_SHARE * both_means(diff, &diff->total.evidence);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); /* from 1 */
    for (guint i = 0; i < diff->tree->nodes->len; i++) {
        struct hotline_diff_node *node = diff->tree->nodes->pdata[i];
        if (both_means(diff, &node->evidence) < least)
            continue;
        const struct hotline_diff_row row = judge_node(diff, node);
        json_t *box = hotline_diff_numbers_json(&row);
        json_object_set_new(box, "function", hotline_html_text(node->function));
        json_object_set_new(
            box, "parent",
            json_integer(GPOINTER_TO_UINT(g_hash_table_lookup(numbers, node->parent))));
        json_array_append_new(boxes, box);
        g_hash_table_insert(numbers, node, GSIZE_TO_POINTER(json_array_size(boxes)));
    }
}

/* Control characters could reorder the text around a name. */
static void make_printable(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        if (text)
            json_object_iter_set_new(object, at, hotline_html_text(text));
    }
}

/* Gives each object that has a "function" its "short" name. */
static void add_short_names(const json_t *objects)
{
    const size_t count = json_array_size(objects);
    const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *name =
            json_string_value(json_object_get(json_array_get(objects, i), "function"));
        names[i] = name ? name : "";
    }
    g_auto(GStrv) shortened = hotline_short_names(names, count, HOTLINE_HTML_NAME_WIDTH, "…");
    g_free((void *)names);
    for (size_t i = 0; i < count; i++)
        json_object_set_new(json_array_get(objects, i), "short", json_string(shortened[i]));
}

json_t *hotline_html_diff_data(const struct hotline_diff *diff, const struct hotline_gate *gate)
{
    json_t *data = hotline_diff_json(diff, gate);
    const json_t *rows = json_object_get(data, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        make_printable(json_array_get(rows, i));
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        json_t *words = json_object_get(data, side == HOTLINE_BEFORE ? "before" : "after");
        const struct hotline_account account = hotline_event_account(diff->sides[side].event);
        struct hotline_account_text text;
        hotline_account_describe(&account, &text);
        json_object_set_new(words, "method_words", json_string(text.method));
        make_printable(words);
    }
    json_object_set_new(data, "event", hotline_html_event(diff->sides[HOTLINE_AFTER].event));
    json_object_set_new(data, "has_callers", json_boolean(diff->tree->has_callers));
    json_object_set_new(data, "significant_rows",
                        json_integer((json_int_t)diff->significant_count));
    add_boxes(data, diff);
    add_short_names(rows);
    add_short_names(json_object_get(data, "boxes"));
    return data;
}
