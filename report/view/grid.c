#include "view/grid.h"

#include "view/short_names.h"

#include <glib.h>
#include <limits.h>
#include <stdint.h>
#include <string.h>

#define GAP 2
#define LEAST_CUT_WIDTH 8
/* With no limit on the width nothing is cut, but one huge name must not pad every other row. */
#define MOST_PADDING 60
/* What may fold is source text, which gets this much before lesser columns get any. */
#define WANTED_FOLD_WIDTH 60

struct cell {
    enum hotline_ink ink;
    const char *text;
    const char *suffix;
    const char *prefix;
};

struct column {
    struct hotline_column spec;
    GArray *cells;         /* the title comes first */
    const char *overtitle; /* its first words, if it takes two lines */
    size_t full_width;
    size_t width; /* 0 if it is not in the row */
    bool has_text;
    bool has_values;         /* and not only dashes */
    GHashTable *short_names; /* of functions: all the cells, by the room that one of them had */
};

struct hotline_grid {
    const struct hotline_terminal *terminal;
    GArray *columns;
    GStringChunk *strings;
};

static struct column *column_at(const struct hotline_grid *grid, size_t index)
{
    return &g_array_index(grid->columns, struct column, index);
}

struct hotline_grid *hotline_grid_create(const struct hotline_terminal *terminal)
{
    struct hotline_grid *grid = g_new(struct hotline_grid, 1);
    *grid = (struct hotline_grid){terminal, g_array_new(false, false, sizeof(struct column)),
                                  g_string_chunk_new(4096)};
    return grid;
}

void hotline_grid_destroy(struct hotline_grid *grid)
{
    if (!grid)
        return;
    for (guint i = 0; i < grid->columns->len; i++) {
        g_array_unref(column_at(grid, i)->cells);
        g_hash_table_unref(column_at(grid, i)->short_names);
    }
    g_array_unref(grid->columns);
    g_string_chunk_free(grid->strings);
    g_free(grid);
}

static const char *keep_printable(struct hotline_grid *grid, const char *text)
{
    g_autofree char *printable = hotline_text_printable(text);
    return g_string_chunk_insert(grid->strings, printable);
}

/* Numbers are narrower than a title of several words, so that is broken before its last. */
void hotline_grid_add_column(struct hotline_grid *grid, struct hotline_column column)
{
    const char *space = column.numeric ? strrchr(column.title, ' ') : NULL;
    g_autofree char *upper = g_strndup(column.title, space ? (size_t)(space - column.title) : 0);
    struct column added = {.spec = column,
                           .cells = g_array_new(false, false, sizeof(struct cell)),
                           .overtitle = keep_printable(grid, upper),
                           .short_names =
                               g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev)};
    added.full_width = hotline_text_width(added.overtitle);
    g_array_append_val(grid->columns, added);
    hotline_grid_add_cell(grid, HOTLINE_INK_BOLD, space ? space + 1 : column.title);
}

void hotline_grid_add_cell(struct hotline_grid *grid, enum hotline_ink ink, const char *text)
{
    struct column *column = column_at(grid, grid->columns->len - 1);
    const struct cell cell = {ink, keep_printable(grid, text), "", ""};
    column->has_text |= column->cells->len && *text;
    column->has_values |= column->cells->len && *text && strcmp(text, "-") != 0;
    column->full_width = MAX(column->full_width, hotline_text_width(cell.text));
    g_array_append_val(column->cells, cell);
}

static void affix(struct hotline_grid *grid, const char *text, bool is_prefix)
{
    struct column *column = column_at(grid, grid->columns->len - 1);
    struct cell *cell = &g_array_index(column->cells, struct cell, column->cells->len - 1);
    *(is_prefix ? &cell->prefix : &cell->suffix) = keep_printable(grid, text);
    column->full_width =
        MAX(column->full_width, hotline_text_width(cell->prefix) + hotline_text_width(cell->text) +
                                    hotline_text_width(cell->suffix));
}

void hotline_grid_add_suffix(struct hotline_grid *grid, const char *suffix)
{
    affix(grid, suffix, false);
}

void hotline_grid_add_prefix(struct hotline_grid *grid, const char *prefix)
{
    affix(grid, prefix, true);
}

static size_t row_width(const struct hotline_grid *grid)
{
    size_t width = 0;
    for (guint i = 0; i < grid->columns->len; i++)
        if (column_at(grid, i)->width)
            width += column_at(grid, i)->width + (width ? GAP : 0);
    return width;
}

static unsigned expendability(const struct column *column)
{
    return column->spec.expendable && !column->has_values ? UINT_MAX : column->spec.expendable;
}

/* One that is more expendable than `kept`. */
static bool drop_a_column(struct hotline_grid *grid, unsigned kept)
{
    struct column *victim = NULL;
    for (guint i = 0; i < grid->columns->len; i++) {
        struct column *column = column_at(grid, i);
        if (column->width && expendability(column) > kept &&
            (!victim || expendability(column) >= expendability(victim)))
            victim = column;
    }
    if (victim)
        victim->width = 0;
    return victim;
}

/* Takes a column from, or gives one to, each cell that can be cut, until the row just fits. */
static void share_out(struct hotline_grid *grid)
{
    const size_t limit = grid->terminal->width;
    for (bool changed = true; changed;) {
        changed = false;
        for (guint i = 0; i < grid->columns->len; i++) {
            struct column *column = column_at(grid, i);
            const size_t before = column->width, used = row_width(grid);
            if (!before || !column->spec.good_width)
                continue;
            column->width += used < limit && before < column->full_width;
            column->width -= used > limit && before > LEAST_CUT_WIDTH;
            changed |= column->width != before;
        }
    }
}

/* Dropping a wide column may leave room for narrow ones that went before it. */
static bool restore_a_column(struct hotline_grid *grid)
{
    struct column *best = NULL;
    for (guint i = 0; i < grid->columns->len; i++) {
        struct column *column = column_at(grid, i);
        if (!column->width && column->has_text &&
            (!column->spec.needs_previous || column_at(grid, i - 1)->width) &&
            row_width(grid) + GAP + column->full_width <= grid->terminal->width &&
            (!best || expendability(column) < expendability(best)))
            best = column;
    }
    if (best)
        best->width = best->full_width;
    return best;
}

static void make_room_for_source(struct hotline_grid *grid)
{
    for (guint i = 0; i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);
        if (!column->width || !column->spec.may_fold)
            continue;
        const size_t lacking = MIN(column->full_width, WANTED_FOLD_WIDTH) - column->width;
        while (row_width(grid) + lacking > grid->terminal->width &&
               drop_a_column(grid, column->spec.expendable))
            ;
    }
}

static void choose_widths(struct hotline_grid *grid)
{
    const size_t limit = grid->terminal->width;
    for (guint i = 0; i < grid->columns->len; i++) {
        struct column *column = column_at(grid, i);
        const size_t most =
            limit && column->spec.good_width ? column->spec.good_width : MOST_PADDING;
        column->width = column->has_text ? MIN(column->full_width, most) : 0;
    }
    if (!limit)
        return;
    make_room_for_source(grid);
    while (row_width(grid) > limit && drop_a_column(grid, 0))
        ;
    share_out(grid);
    while (restore_a_column(grid))
        ;
}

void hotline_grid_lay_out(struct hotline_grid *grid)
{
    choose_widths(grid);
    for (guint i = 0; i < grid->columns->len; i++)
        if (column_at(grid, i)->spec.is_shown)
            *column_at(grid, i)->spec.is_shown = column_at(grid, i)->width;
}

/* Names are shortened together, so that those which differ stay different. */
static char *fit_cell(const struct hotline_terminal *terminal, const struct column *column,
                      size_t row, const char *text, size_t room)
{
    if (!row || column->spec.cut != HOTLINE_CUT_FUNCTION || hotline_text_width(text) <= room)
        return hotline_text_fit(text, room, column->spec.cut, terminal->ellipsis);
    char **names = g_hash_table_lookup(column->short_names, GSIZE_TO_POINTER(room));
    if (!names) {
        g_autofree const char **whole = g_new(const char *, column->cells->len);
        for (guint i = 0; i < column->cells->len; i++)
            whole[i] = g_array_index(column->cells, struct cell, i).text;
        names = hotline_short_names(whole, column->cells->len, room, terminal->ellipsis);
        g_hash_table_insert(column->short_names, GSIZE_TO_POINTER(room), names);
    }
    return g_strdup(names[row]);
}

/* Blanks are owed in `pending` until text follows, so that no line ends with them. */
static void print_cell(const struct hotline_terminal *terminal, const struct column *column,
                       size_t row, const struct cell *cell, size_t width, size_t *pending)
{
    const size_t prefix_width = hotline_text_width(cell->prefix);
    const bool is_whole = !terminal->width || width >= column->full_width;
    const bool has_prefix = is_whole || width >= prefix_width + LEAST_CUT_WIDTH / 2;
    width -= has_prefix ? MIN(width, prefix_width) : 0;
    const size_t suffix_width = hotline_text_width(cell->suffix);
    const bool has_suffix = is_whole || width >= suffix_width + LEAST_CUT_WIDTH / 2;
    const size_t room = has_suffix ? width - MIN(width, suffix_width) : width;
    g_autofree char *text =
        fit_cell(terminal, column, row, cell->text, terminal->width ? room : SIZE_MAX);
    const size_t slack = room - MIN(room, hotline_text_width(text));
    *pending += column->spec.numeric ? slack : 0;
    if (*text) {
        fprintf(terminal->stream, "%*s", (int)*pending, "");
        if (has_prefix && prefix_width)
            hotline_terminal_put(terminal, HOTLINE_INK_FAINT, cell->prefix);
        hotline_terminal_put(terminal, cell->ink, text);
        hotline_terminal_put(terminal, cell->ink, has_suffix ? cell->suffix : "");
        *pending = 0;
    }
    *pending += (column->spec.numeric ? 0 : slack) + GAP;
}

static void print_row(const struct hotline_grid *grid, size_t row)
{
    const struct hotline_terminal *terminal = grid->terminal;
    size_t pending = 0;
    for (guint i = 0; i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);
        if (column->width)
            print_cell(terminal, column, row, &g_array_index(column->cells, struct cell, row),
                       column->width, &pending);
    }
    fputc('\n', terminal->stream);
    for (guint i = 0; row && !terminal->is_screen && i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);
        struct cell cell = g_array_index(column->cells, struct cell, row);
        if (column->width || !column->spec.may_fold || !*cell.text)
            continue;
        pending = HOTLINE_ITEM_MARGIN;
        cell.ink = HOTLINE_INK_FAINT;
        print_cell(terminal, column, row, &cell, terminal->width - pending, &pending);
        fputc('\n', terminal->stream);
    }
}

static void print_overtitles(const struct hotline_grid *grid)
{
    size_t pending = 0;
    bool any = false;
    for (guint i = 0; i < grid->columns->len; i++) {
        const struct column *column = column_at(grid, i);
        if (!column->width)
            continue;
        print_cell(grid->terminal, column, 0,
                   &(struct cell){HOTLINE_INK_BOLD, column->overtitle, "", ""}, column->width,
                   &pending);
        any |= *column->overtitle != '\0';
    }
    if (any)
        fputc('\n', grid->terminal->stream);
}

size_t hotline_grid_title_lines(struct hotline_grid *grid)
{
    hotline_grid_lay_out(grid);
    for (guint i = 0; i < grid->columns->len; i++)
        if (column_at(grid, i)->width && *column_at(grid, i)->overtitle)
            return 2;
    return 1;
}

void hotline_grid_print(struct hotline_grid *grid)
{
    hotline_grid_lay_out(grid);
    print_overtitles(grid);
    for (guint row = 0; row < column_at(grid, 0)->cells->len; row++)
        print_row(grid, row);
}

static json_t *cells_json(const struct column *column, const char *const *texts)
{
    json_t *cells = json_array();
    for (guint i = 1; i < column->cells->len; i++) {
        const struct cell *cell = &g_array_index(column->cells, struct cell, i);
        json_array_append_new(cells,
                              json_sprintf("%s%s%s", cell->prefix, texts[i - 1], cell->suffix));
    }
    return cells;
}

static json_t *column_json(const struct column *column, size_t name_width)
{
    const size_t count = column->cells->len - 1;
    const char **texts = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        texts[i] = g_array_index(column->cells, struct cell, i + 1).text;
    json_t *title = json_sprintf("%s%s%s", column->overtitle, *column->overtitle ? " " : "",
                                 g_array_index(column->cells, struct cell, 0).text);
    json_t *json = json_pack("{so sb sb}", "title", title, "isNumeric", column->spec.numeric,
                             "needsPrevious", column->spec.needs_previous);
    const bool has_names = column->spec.cut == HOTLINE_CUT_FUNCTION;
    json_object_set_new(json, has_names ? "whole" : "cells", cells_json(column, texts));
    if (has_names) {
        g_auto(GStrv) names = hotline_short_names(texts, count, name_width, "…");
        json_object_set_new(json, "cells", cells_json(column, (const char *const *)names));
    }
    g_free((void *)texts);
    return json;
}

json_t *hotline_grid_json(const struct hotline_grid *grid, size_t name_width)
{
    json_t *columns = json_array();
    for (guint i = 0; i < grid->columns->len; i++)
        if (column_at(grid, i)->has_text && expendability(column_at(grid, i)) != UINT_MAX)
            json_array_append_new(columns, column_json(column_at(grid, i), name_width));
    return columns;
}
