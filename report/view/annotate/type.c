#include "view/annotate/type.h"

#include "view/fields.h"
#include "view/grid.h"
#include "view/next_step.h"
#include "view/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define HOT_PERCENT 20
#define WARM_PERCENT 5
#define LEAST_NAME_COLUMNS 16
#define BAR_WIDTH 10

struct type_sheet {
    const struct hotline_flat *flat;
    const struct hotline_type_layout *layout;
    struct hotline_terminal terminal;
    struct hotline_grid *grid;
};

static const struct hotline_layout_part *part_at(const struct hotline_type_layout *layout, guint i)
{
    return &g_array_index(layout->parts, struct hotline_layout_part, i);
}

static uint64_t first_line(const struct hotline_layout_part *part)
{
    return part->offset / HOTLINE_LAYOUT_LINE_BYTES;
}

static uint64_t last_line(const struct hotline_layout_part *part)
{
    return (part->offset + MAX(part->size_bytes, 1) - 1) / HOTLINE_LAYOUT_LINE_BYTES;
}

static uint64_t line_count(const struct hotline_type_layout *layout)
{
    return (layout->size_bytes + HOTLINE_LAYOUT_LINE_BYTES - 1) / HOTLINE_LAYOUT_LINE_BYTES;
}

static double percent_of_type(const struct hotline_type_layout *layout, guint index, size_t event)
{
    return hotline_percent(part_at(layout, index)->tallies[event].value,
                           layout->tallies[event].value);
}

static enum hotline_ink ink_of(const struct hotline_type_layout *layout, guint index, size_t event)
{
    const double percent = percent_of_type(layout, index, event);
    return !part_at(layout, index)->name ? HOTLINE_INK_FAINT
           : percent >= HOT_PERCENT      ? HOTLINE_INK_HOT
           : percent >= WARM_PERCENT     ? HOTLINE_INK_WARM
                                         : HOTLINE_INK_PLAIN;
}

/* A line is named in the first row that starts in it, and in any that runs on into another. */
static void add_lines(struct type_sheet *sheet)
{
    hotline_grid_add_column(sheet->grid, (struct hotline_column){"Cache line", .numeric = true});
    for (guint i = 0; i < sheet->layout->parts->len; i++) {
        const struct hotline_layout_part *part = part_at(sheet->layout, i);
        g_autofree char *text =
            last_line(part) != first_line(part)
                ? g_strdup_printf("%" PRIu64 "-%" PRIu64, first_line(part), last_line(part))
            : !i || first_line(part - 1) != first_line(part)
                ? g_strdup_printf("%" PRIu64, first_line(part))
                : g_strdup("");
        hotline_grid_add_cell(sheet->grid, HOTLINE_INK_BOLD, text);
    }
}

static void add_extents(struct type_sheet *sheet, bool sizes)
{
    hotline_grid_add_column(sheet->grid,
                            (struct hotline_column){sizes ? "Bytes" : "Offset", .numeric = true});
    for (guint i = 0; i < sheet->layout->parts->len; i++) {
        const struct hotline_layout_part *part = part_at(sheet->layout, i);
        g_autofree char *text =
            g_strdup_printf("%" PRIu64, sizes ? part->size_bytes : part->offset);
        hotline_grid_add_cell(sheet->grid, HOTLINE_INK_FAINT, text);
    }
}

static void add_names(struct type_sheet *sheet)
{
    const struct hotline_type_layout *layout = sheet->layout;
    hotline_grid_add_column(sheet->grid, (struct hotline_column){"Field", .good_width = 20});
    for (guint i = 0; i < layout->parts->len; i++)
        hotline_grid_add_cell(sheet->grid, ink_of(layout, i, 0),
                              part_at(layout, i)->name     ? part_at(layout, i)->name
                              : i + 1 < layout->parts->len ? "(hole)"
                                                           : "(padding)");
    hotline_grid_add_column(sheet->grid,
                            (struct hotline_column){"Type", .cut = HOTLINE_CUT_FUNCTION,
                                                    .good_width = 14, .expendable = 1});
    for (guint i = 0; i < layout->parts->len; i++)
        hotline_grid_add_cell(sheet->grid, HOTLINE_INK_FAINT,
                              part_at(layout, i)->type ? part_at(layout, i)->type : "");
}

static void add_shares(struct type_sheet *sheet, size_t event)
{
    const struct hotline_type_layout *layout = sheet->layout;
    hotline_grid_add_column(
        sheet->grid, (struct hotline_column){hotline_event_words(sheet->flat->events[event].event),
                                             .numeric = true, .expendable = event ? 2 : 0});
    for (guint i = 0; i < layout->parts->len; i++) {
        char text[HOTLINE_QUANTITY_TEXT_BYTES];
        const uint64_t value = part_at(layout, i)->tallies[event].value;
        hotline_grid_add_cell(
            sheet->grid, ink_of(layout, i, event),
            value ? hotline_percent_text(hotline_flat_percent(sheet->flat, event, value), text)
                  : "");
    }
    if (event || !sheet->terminal.bars)
        return;
    hotline_grid_add_column(sheet->grid, (struct hotline_column){"", .expendable = 3});
    for (guint i = 0; i < layout->parts->len; i++) {
        g_autoptr(GString) bar = g_string_new("");
        for (long cell = lround(percent_of_type(layout, i, 0) * BAR_WIDTH / 100); cell > 0; cell--)
            g_string_append(bar, sheet->terminal.unicode ? "█" : "#");
        hotline_grid_add_cell(sheet->grid, ink_of(layout, i, 0), bar->str);
    }
}

/* In one line, unless the terminal is narrow. */
static void print_heading(const struct type_sheet *sheet)
{
    const struct hotline_type_layout *layout = sheet->layout;
    const struct hotline_terminal *terminal = &sheet->terminal;
    char share[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *facts = g_strdup_printf(
        " (%s): %" PRIu64 " bytes, %" PRIu64 " of them unused, in %" PRIu64
        " cache line%s if aligned",
        hotline_percent_text(hotline_flat_percent(sheet->flat, 0, layout->tallies[0].value), share),
        layout->size_bytes, layout->hole_bytes, line_count(layout),
        line_count(layout) == 1 ? "" : "s");
    const size_t used = HOTLINE_ITEM_MARGIN + strlen(facts);
    const size_t room = terminal->width && !terminal->is_verbose
                            ? MAX(terminal->width, used + LEAST_NAME_COLUMNS) - used
                            : SIZE_MAX;
    g_autofree char *name = hotline_text_printable(layout->name);
    g_autofree char *fitted =
        hotline_text_fit(name, room, HOTLINE_CUT_FUNCTION, terminal->ellipsis);
    g_autofree char *text = g_strconcat(fitted, facts, NULL);
    hotline_terminal_item(terminal, HOTLINE_INK_BOLD, "Type", text);
    if (terminal->is_verbose)
        hotline_terminal_item(terminal, HOTLINE_INK_BOLD, "Module", layout->module->path);
    fputc('\n', terminal->stream);
}

void hotline_type_print_text(const struct hotline_flat *flat,
                             const struct hotline_type_layout *layout,
                             const struct hotline_text_style *style, FILE *stream)
{
    struct type_sheet sheet = {flat, layout, hotline_terminal_for_view(stream, style->is_verbose),
                               NULL};
    sheet.grid = hotline_grid_create(&sheet.terminal);
    g_autoptr(GArray) footer = hotline_summary_print_head(flat, 1, &sheet.terminal);
    print_heading(&sheet);
    add_lines(&sheet);
    add_extents(&sheet, false);
    add_extents(&sheet, true);
    add_names(&sheet);
    for (size_t event = 0; event < layout->event_count; event++)
        add_shares(&sheet, event);
    if (layout->parts->len)
        hotline_grid_print(sheet.grid);
    hotline_grid_destroy(sheet.grid);
    hotline_footer_add(footer, "Also", layout->namesakes, flat->calls, &sheet.terminal);
    hotline_footer_add(footer, "Warning", flat->warnings, flat->calls, &sheet.terminal);
    hotline_footer_add(footer, "Advice", flat->advice, flat->calls, &sheet.terminal);
    hotline_print_ending(footer, hotline_step_after_type(flat, style), &sheet.terminal);
}

static json_t *tally_json(const struct hotline_flat *flat, size_t event, struct hotline_tally tally)
{
    return json_pack("{sIsIsf}", "samples", (json_int_t)MIN(tally.samples, (uint64_t)INT64_MAX),
                     "value", (json_int_t)MIN(tally.value, (uint64_t)INT64_MAX), "percent",
                     hotline_flat_percent(flat, event, tally.value));
}

/* As in a report's rows, the first event is also at the top level. */
static json_t *add_tallies(json_t *object, const struct hotline_flat *flat, size_t event_count,
                           const struct hotline_tally *tallies)
{
    json_t *events = json_object();
    for (size_t event = 0; event < event_count; event++) {
        g_autofree char *label = g_utf8_make_valid(flat->events[event].event->label, -1);
        json_object_set_new(events, label, tally_json(flat, event, tallies[event]));
    }
    json_object_update_new(object, tally_json(flat, 0, tallies[0]));
    json_object_set_new(object, "events", events);
    return object;
}

void hotline_type_print_json(const struct hotline_flat *flat,
                             const struct hotline_type_layout *layout, FILE *stream)
{
    json_t *fields = json_array(), *holes = json_array();
    for (guint i = 0; i < layout->parts->len; i++) {
        const struct hotline_layout_part *part = part_at(layout, i);
        json_t *object =
            json_pack("{sIsIsI}", "offset", (json_int_t)part->offset, "bytes",
                      (json_int_t)part->size_bytes, "cache_line", (json_int_t)first_line(part));
        if (part->name) {
            json_object_set_new(object, "field", hotline_json_text(part->name));
            json_object_set_new(object, "type", hotline_json_text(part->type));
            add_tallies(object, flat, layout->event_count, part->tallies);
        }
        json_array_append_new(part->name ? fields : holes, object);
    }
    json_auto_t *all =
        json_pack("{sosososIsIsisososo}", "type", hotline_json_text(layout->name), "module",
                  hotline_json_text(layout->module->path), "event",
                  hotline_json_text(flat->events[0].event->label), "bytes",
                  (json_int_t)layout->size_bytes, "cache_lines", (json_int_t)line_count(layout),
                  "cache_line_bytes", HOTLINE_LAYOUT_LINE_BYTES, "namesakes",
                  hotline_json_texts(layout->namesakes), "fields", fields, "holes", holes);
    json_dumpf(add_tallies(all, flat, layout->event_count, layout->tallies), stream,
               HOTLINE_JSON_FLAGS);
    fputc('\n', stream);
}
