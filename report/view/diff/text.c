#include "view/diff/print.h"

#include "view/grid.h"
#include "view/next_step.h"
#include "view/source/source.h"
#include "view/summary.h"
#include "view/title.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONFIDENCE \
    "at " G_STRINGIFY(HOTLINE_DIFF_CONFIDENCE_PERCENT) "% confidence for all rows together"
#define MORE_RUNS "; to cover variation between runs, compare folders of several runs"

enum expendable_diff_column {
    KEEP,
    DROP_VALUES,
    DROP_FUNCTION,
    DROP_MARGIN,
    DROP_SOURCE,
    DROP_MODULE,
};

struct table {
    const struct hotline_diff *diff;
    struct hotline_terminal terminal;
    struct hotline_sources *sources;
};

/* The text of one cell, for the caller to free. */
typedef char *cell_text(const struct table *table, const struct hotline_diff_row *row);

static char *value_text(const struct table *table, const char *sign, uint64_t value)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    return g_strconcat(
        sign, hotline_value_text(table->diff->noise.events[HOTLINE_AFTER], value, text), NULL);
}

static char *before_text(const struct table *table, const struct hotline_diff_row *row)
{
    return value_text(table, "", row->values[HOTLINE_BEFORE]);
}

static char *after_text(const struct table *table, const struct hotline_diff_row *row)
{
    return value_text(table, "", row->values[HOTLINE_AFTER]);
}

static char *change_text(const struct table *table, const struct hotline_diff_row *row)
{
    return value_text(table,
                      row->change < 0 ? "-"
                      : row->change   ? "+"
                                      : "",
                      (uint64_t)llabs(row->change));
}

static char *margin_text(const struct table *table, const struct hotline_diff_row *row)
{
    if (table->diff->noise.is_exact && row->margin <= 0)
        return g_strdup("");
    return value_text(table, table->terminal.unicode ? "±" : "+-",
                      (uint64_t)fmin(ceil(row->margin), 0x1p63));
}

static char *relative_text(const struct table *table G_GNUC_UNUSED,
                           const struct hotline_diff_row *row)
{
    if (!hotline_diff_row_is_significant(row))
        return g_strdup(hotline_verdict_name(row->verdict));
    return isinf(row->percent) ? g_strdup("new") : g_strdup_printf("%+.1f%%", row->percent);
}

static char *function_text(const struct table *table G_GNUC_UNUSED,
                           const struct hotline_diff_row *row)
{
    return g_strdup(row->function ? row->function : "[unknown]");
}

static char *file_text(const struct table *table G_GNUC_UNUSED, const struct hotline_diff_row *row)
{
    if (row->is_unplaced)
        return g_strdup(row->module);
    return g_strdup(row->file ? row->file : "[unknown]");
}

static char *state_text(const struct table *table, const struct hotline_diff_row *row)
{
    if (table->diff->request->query.grouping == HOTLINE_BY_STATE)
        return g_strdup(row->module ? row->module : hotline_state_name(row->state));
    return g_strdup(
        row->state && hotline_diff_row_is_significant(row) ? hotline_state_name(row->state) : "");
}

static char *region_text(const struct table *table G_GNUC_UNUSED,
                         const struct hotline_diff_row *row)
{
    return g_strdup(row->region ?: row->module);
}

static char *module_text(const struct table *table G_GNUC_UNUSED,
                         const struct hotline_diff_row *row)
{
    return g_path_get_basename(row->module);
}

static char *line_text(const struct table *table G_GNUC_UNUSED, const struct hotline_diff_row *row)
{
    if (row->is_unplaced || !row->file)
        return g_strdup(row->is_unplaced ? row->module : "[no line]");
    const uint32_t before = row->lines[HOTLINE_BEFORE], after = row->lines[HOTLINE_AFTER];
    g_autofree char *name = g_path_get_basename(row->file);
    if (before && after && before != after)
        return g_strdup_printf("%s:%u (was %u)", name, after, before);
    return after ? g_strdup_printf("%s:%u", name, after)
                 : g_strdup_printf("%s (was %u)", name, before);
}

static char *source_text(const struct table *table, const struct hotline_diff_row *row)
{
    const char *line = row->file && row->later_module
                           ? hotline_sources_line(table->sources, row->later_module, row->file,
                                                  row->lines[HOTLINE_AFTER])
                           : NULL;
    return g_strstrip(g_strdup(line ? line : ""));
}

static void add_column(const struct table *table, struct hotline_grid *grid,
                       struct hotline_column column, cell_text *text_of)
{
    hotline_grid_add_column(grid, column);
    for (size_t i = 0; i < table->diff->shown_count; i++) {
        const struct hotline_diff_row *row = table->diff->rows->pdata[i];
        g_autofree char *text = text_of(table, row);
        enum hotline_ink ink =
            hotline_diff_row_is_significant(row) ? HOTLINE_INK_PLAIN : HOTLINE_INK_FAINT;
        if (ink == HOTLINE_INK_PLAIN && (text_of == change_text || text_of == relative_text))
            ink = row->change > 0 ? HOTLINE_INK_HOT : HOTLINE_INK_PLACE;
        hotline_grid_add_cell(grid, ink, text);
    }
}

static void print_rows(const struct table *table)
{
    const enum hotline_grouping by = table->diff->request->query.grouping;
    const bool has_lines = hotline_diff_has_lines(table->diff);
    const struct {
        bool is_wanted;
        cell_text *text_of;
        struct hotline_column column;
    } columns[] = {
        {true, before_text, {"Before", .numeric = true, .expendable = DROP_VALUES}},
        {true, after_text, {"After", .numeric = true, .needs_previous = true}},
        {true, change_text, {"Change", .numeric = true}},
        {true, margin_text, {"Margin", .numeric = true, .expendable = DROP_MARGIN}},
        {true, relative_text, {"Relative", .numeric = true}},
        {by == HOTLINE_BY_STATE, state_text, {.title = "State"}},
        {by != HOTLINE_BY_STATE &&
             hotline_states_are_notable(table->diff->noise.events[HOTLINE_AFTER]),
         state_text,
         {"Mostly", .expendable = DROP_FUNCTION}},
        {has_lines,
         line_text,
         {by == HOTLINE_BY_LINE ? "Line" : "Allocation", .cut = HOTLINE_CUT_START,
          .good_width = 28}},
        {by == HOTLINE_BY_FILE, file_text, {"File", .cut = HOTLINE_CUT_START, .good_width = 32}},
        {by == HOTLINE_BY_FUNCTION || has_lines,
         function_text,
         {"Function", .cut = HOTLINE_CUT_FUNCTION, .good_width = 24,
          .expendable = by == HOTLINE_BY_LINE ? DROP_FUNCTION : KEEP}},
        {by == HOTLINE_BY_REGION,
         region_text,
         {"Region", .cut = HOTLINE_CUT_START, .good_width = 32}},
        {by != HOTLINE_BY_STATE && by != HOTLINE_BY_REGION,
         module_text,
         {"Module", .good_width = 20, .expendable = by == HOTLINE_BY_MODULE ? KEEP : DROP_MODULE}},
        {has_lines,
         source_text,
         {"Source", .good_width = 32, .expendable = DROP_SOURCE, .may_fold = true}},
    };
    struct hotline_grid *grid = hotline_grid_create(&table->terminal);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (columns[i].is_wanted)
            add_column(table, grid, columns[i].column, columns[i].text_of);
    hotline_grid_print(grid);
    hotline_grid_destroy(grid);
}

static const char *const side_names[] = {"Before", "After"};

static GArray *remarks_on_side(const struct hotline_diff *diff, enum hotline_side which)
{
    const struct hotline_diff_side *side = &diff->sides[which];
    GArray *remarks = hotline_summary_remarks(diff->flats[which]);
    if (side->kernel_apart_value)
        hotline_remarks_add(
            remarks, HOTLINE_REMARK_CAVEAT, "Kernel",
            "its time is shown as the row [kernel], since the other side has no place for it");
    return remarks;
}

static void print_side(const struct table *table, enum hotline_side which, GArray *remarks)
{
    const struct hotline_terminal *terminal = &table->terminal;
    const struct hotline_diff_side *side = &table->diff->sides[which];
    const guint runs = side->runs->len, files = side->profile->runs->len;
    g_autofree char *subject = runs > 1    ? g_strdup_printf("%u runs together", runs)
                               : files > 1 ? g_strdup_printf("%u files", files)
                                           : g_strdup(hotline_diff_side_path(side));
    g_autofree char *title = hotline_title_text(
        table->diff->flats[which], subject,
        terminal->width ? terminal->width - HOTLINE_ITEM_MARGIN : 0, terminal->ellipsis);
    hotline_terminal_item(terminal, HOTLINE_INK_BOLD, side_names[which], title);
    hotline_remarks_print_above(remarks, 0, terminal);
    if (terminal->is_verbose)
        fputc('\n', terminal->stream);
}

static void print_total(const struct table *table)
{
    const struct hotline_diff *diff = table->diff;
    const struct hotline_diff_row *total = &diff->total;
    g_autofree char *before = before_text(table, total), *after = after_text(table, total);
    g_autofree char *change = change_text(table, total), *margin = margin_text(table, total);
    g_autofree char *relative = relative_text(table, total);
    const bool has_means =
        diff->sides[HOTLINE_BEFORE].runs->len > 1 || diff->sides[HOTLINE_AFTER].runs->len > 1;
    g_autofree char *text =
        g_strdup_printf("%s to %s%s: %s%s%s (%s)", before, after, has_means ? " per run" : "",
                        change, *margin ? " " : "", margin, relative);
    hotline_terminal_item(&table->terminal, HOTLINE_INK_BOLD, "Total", text);
    fputc('\n', table->terminal.stream);
}

static void describe_result(const struct table *table, GArray *footer)
{
    const struct hotline_diff *diff = table->diff;
    if (diff->significant_count)
        hotline_remarks_add(footer, HOTLINE_REMARK_KEY, "Result",
                            "significant change in %zu of %u rows", diff->significant_count,
                            diff->rows->len);
    else
        hotline_remarks_add(footer, HOTLINE_REMARK_KEY, "Result",
                            "no significant change in any row");
    if (diff->shown_count < diff->rows->len)
        hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Shown",
                            "%zu of %u rows; --top all shows the rest", diff->shown_count,
                            diff->rows->len);
    const bool covers_runs = hotline_noise_covers_runs(&diff->noise);
    const bool is_verbose = table->terminal.is_verbose;
    if (covers_runs && is_verbose)
        hotline_remarks_add(footer, HOTLINE_REMARK_DETAIL, "Margin", "%s",
                            "sampling error and variation between runs, " CONFIDENCE);
    else if (!covers_runs)
        hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Margin", "%s" MORE_RUNS,
                            diff->noise.is_exact ? "none, as all was counted"
                            : is_verbose         ? "sampling error, " CONFIDENCE
                                                 : "sampling error only");
}

static bool is_warned_of(const struct hotline_diff *diff, const char *text)
{
    for (guint i = 0; i < diff->warnings->len; i++)
        if (g_str_has_suffix(diff->warnings->pdata[i], text))
            return true;
    return false;
}

/* What holds for both sides is said once. */
static void describe_sides(const struct hotline_diff *diff, GArray *const remarks[HOTLINE_SIDES],
                           GArray *footer)
{
    GArray *below[HOTLINE_SIDES];
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        hotline_remarks_move_below(remarks[side], below[side] = hotline_remarks_create());
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        for (guint i = 0; i < below[side]->len; i++) {
            const struct hotline_remark *remark = hotline_remark_at(below[side], i);
            const bool is_shared = hotline_remarks_have(below[!side], remark->text);
            if (!is_warned_of(diff, remark->text) && !(is_shared && side))
                hotline_remarks_add(footer, remark->kind, remark->label, "%s%s",
                                    is_shared                ? ""
                                    : side == HOTLINE_BEFORE ? "before: "
                                                             : "after: ",
                                    remark->text);
        }
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        g_array_unref(below[side]);
}

static void describe_warnings(const struct table *table, GArray *footer)
{
    const struct hotline_diff *diff = table->diff;
    const GPtrArray *lists[] = {diff->warnings, hotline_sources_warnings(table->sources)};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++) {
            const char *text = lists[list]->pdata[i];
            bool matters = table->terminal.is_verbose, is_minor = false;
            for (size_t side = 0; side < HOTLINE_SIDES; side++) {
                const struct hotline_flat *flat = diff->flats[side];
                if (hotline_calls_comment_is_minor(flat->calls, text))
                    is_minor = true;
                else
                    matters |=
                        g_ptr_array_find_with_equal_func(flat->warnings, text, g_str_equal, NULL);
            }
            if (matters || !is_minor)
                hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Warning", "%s", text);
        }
}

void hotline_diff_print_text(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             const struct hotline_text_style *style, FILE *stream)
{
    const struct table table = {diff, hotline_terminal_for_view(stream, style->is_verbose),
                                hotline_sources_create(style->search)};
    GArray *remarks[HOTLINE_SIDES];
    for (enum hotline_side side = 0; side < HOTLINE_SIDES; side++)
        print_side(&table, side, remarks[side] = remarks_on_side(diff, side));
    print_total(&table);
    print_rows(&table);
    g_autoptr(GArray) footer = hotline_remarks_create();
    describe_result(&table, footer);
    describe_sides(diff, remarks, footer);
    describe_warnings(&table, footer);
    const bool has_passed = gate && gate->result == HOTLINE_GATE_PASS;
    if (has_passed)
        hotline_remarks_add(footer, HOTLINE_REMARK_KEY, "Passed", "%s", gate->reason);
    hotline_print_ending(
        footer, has_passed ? (struct hotline_next_step){0} : hotline_step_after_diff(diff, style),
        &table.terminal);
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        g_array_unref(remarks[side]);
    hotline_sources_destroy(table.sources);
}
