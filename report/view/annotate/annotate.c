#include "view/annotate/annotate.h"

#include "base/features.h"
#include "view/next_step.h"
#include "view/summary.h"
#include "view/text.h"

#include <string.h>

/* A blank line, the function, the titles and its total. */
#define LISTING_HEAD_LINES 4
#define LEAST_NAME_COLUMNS 16

static void print_item(const struct hotline_sheet *sheet, const char *label, const char *text)
{
    hotline_terminal_item(&sheet->terminal, HOTLINE_INK_BOLD, label, text);
}

static void print_heading(const struct hotline_sheet *sheet)
{
    const struct hotline_call_function *function = sheet->listing->function;
    g_autofree char *module = g_path_get_basename(function->module->path);
    g_autofree char *place =
        g_strdup_printf("  (%s%s)", function->is_inlined ? "where inlined in " : "", module);
    g_autofree char *name = hotline_text_printable(function->name);
    const struct hotline_terminal *terminal = &sheet->terminal;
    const size_t used = HOTLINE_ITEM_MARGIN + strlen(place);
    const size_t room = terminal->width && !terminal->is_verbose
                            ? MAX(terminal->width, used + LEAST_NAME_COLUMNS) - used
                            : SIZE_MAX;
    g_autofree char *fitted =
        hotline_text_fit(name, room, HOTLINE_CUT_FUNCTION, terminal->ellipsis);
    g_autofree char *text = g_strconcat(fitted, place, NULL);
    fputc('\n', sheet->terminal.stream);
    print_item(sheet, "Function", text);
}

/* NULL if the source of some of its lines can be read. */
static char *why_no_source(const struct hotline_sheet *sheet)
{
    const struct hotline_source_file *source = NULL;
    for (GTreeNode *node = g_tree_node_first(sheet->listing->lines); node;
         node = g_tree_node_next(node)) {
        const struct hotline_spot *spot = g_tree_node_key(node);
        if (spot->file)
            source = hotline_sources_file(sheet->sources, sheet->locator.module, spot->file, 0);
        if (source && !source->problem)
            return NULL;
    }
    return source ? g_strdup_printf("no source: %s is %s; try --source-dir or --source-map",
                                    source->path, source->problem)
                  : g_strdup("no source: its binary has no line information for this function");
}

static void open_function(struct hotline_sheet *sheet, const struct hotline_listing *listing)
{
    const struct hotline_call_function *function = listing->function;
    sheet->listing = listing;
    if (sheet->locator.module != function->module) {
        hotline_locator_fini(&sheet->locator);
        hotline_locator_init(&sheet->locator, function->module, HOTLINE_DEPTH_LINE);
    }
    if (sheet->locator.symbolizer && !function->is_inlined)
        sheet->code =
            hotline_code_create_for_function(sheet->locator.symbolizer, function->address);
    if (sheet->code)
        hotline_sheet_open_branches(sheet);
}

void hotline_annotate_print_listing(struct hotline_sheet *sheet,
                                    const struct hotline_listing *listing)
{
    open_function(sheet, listing);
    g_autofree char *no_source = why_no_source(sheet);
    const bool wants_code =
        sheet->style->with_code || (no_source && sheet->style->falls_back_to_code);
    print_heading(sheet);
    hotline_sheet_print_titles(sheet);
    hotline_sheet_print_row(sheet, (struct hotline_sheet_row){.heat = listing->heat,
                                                              .text = "in all",
                                                              .ink = HOTLINE_INK_BOLD});
    if (no_source)
        print_item(sheet, "", no_source);
    if (no_source && !wants_code && sheet->code)
        print_item(sheet, "", "--asm shows its instructions");
    if ((wants_code || no_source) && !sheet->code && !listing->function->is_inlined)
        print_item(sheet, "",
                   !sheet->locator.symbolizer ? "no instructions: generated code is not recorded"
                   : HOTLINE_LACKS_ZYDIS
                       ? "no instructions: this Hotline was built without Zydis 4"
                       : "no instructions: its file lacks them, or is for another processor");
    if (wants_code && sheet->code && sheet->code->isa == &hotline_isa_arm64)
        print_item(sheet, "", "arm64 code is not disassembled: instructions are shown as words");
    if (wants_code && sheet->code)
        hotline_sheet_print_code(sheet);
    else if (wants_code || !no_source)
        hotline_sheet_print_source(sheet);
    sheet->lacked_code = sheet->code && !wants_code;
    hotline_sheet_close_branches(sheet);
    g_clear_pointer(&sheet->code, hotline_code_destroy);
}

/* False if there is none. */
static bool find_unplaced_heat(const struct hotline_calls *calls, const char *name,
                               struct hotline_heat *heat)
{
    bool found = false;
    memset(heat, 0, calls->event_count * sizeof *heat);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        const struct hotline_call_function *function =
            hotline_calls_site_of(calls, entry.node)->function;
        if (!hotline_call_function_is_unplaced(function) || strcmp(function->name, name) != 0)
            continue;
        heat[entry.column].total = heat[entry.column].self += entry.tally.value;
        found = true;
    }
    return found;
}

/* The rows that complete the shares of the functions. */
static void print_unplaced(struct hotline_sheet *sheet)
{
    const struct hotline_calls *calls = sheet->calls;
    const size_t columns = calls->event_count;
    struct hotline_listing *all = g_malloc0(sizeof *all + columns * sizeof *all->heat);
    struct hotline_heat *heat = g_new(struct hotline_heat, columns);
    for (size_t i = 0; i < columns; i++)
        all->heat[i].self = all->heat[i].total = calls->events[i].event->total.value;
    sheet->listing = all;
    bool has_heading = false;
    for (enum hotline_unplaced kind = 0; kind < HOTLINE_UNPLACED_KINDS; kind++) {
        const char *name = hotline_unplaced_name(kind);
        if (!find_unplaced_heat(calls, name, heat))
            continue;
        if (!has_heading) {
            fputc('\n', sheet->terminal.stream);
            print_item(sheet, "Also", "counted, but in no function");
            hotline_sheet_print_titles(sheet);
        }
        has_heading = true;
        hotline_sheet_print_row(sheet, (struct hotline_sheet_row){.heat = heat, .text = name});
    }
    sheet->listing = NULL;
    g_free(heat);
    g_free(all);
}

void hotline_annotate_print(const struct hotline_flat *flat, const struct hotline_calls *calls,
                            const GPtrArray *listings, size_t count,
                            const struct hotline_annotate_style *style,
                            const struct hotline_text_style *text_style, FILE *stream)
{
    struct hotline_sheet sheet = {calls, style,
                                  hotline_terminal_for_view(stream, text_style->is_verbose),
                                  .sources = hotline_sources_create(style->search)};
    g_autoptr(GArray) footer = hotline_summary_print_head(
        flat, HOTLINE_MOST_HEAD_LINES - LISTING_HEAD_LINES, &sheet.terminal);
    bool first_lacks_code = false;
    for (size_t i = 0; i < count; i++) {
        hotline_annotate_print_listing(&sheet, listings->pdata[i]);
        first_lacks_code |= !i && sheet.lacked_code;
    }
    GPtrArray *const *patterns = flat->query->filter.patterns;
    if (!patterns[HOTLINE_FILTER_FUNCTION] && !patterns[HOTLINE_FILTER_FILE] &&
        !patterns[HOTLINE_FILTER_MODULE])
        print_unplaced(&sheet);
    if (count < listings->len)
        hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Shown",
                            "%zu of %u functions; --top N or --function NAME shows others", count,
                            listings->len);
    hotline_footer_add(footer, "Warning", flat->warnings, flat->calls, &sheet.terminal);
    hotline_footer_add(footer, "Warning", hotline_sources_warnings(sheet.sources), flat->calls,
                       &sheet.terminal);
    hotline_footer_add(footer, "Advice", flat->advice, flat->calls, &sheet.terminal);
    const struct hotline_listing *first = listings->pdata[0];
    hotline_print_ending(
        footer, hotline_step_after_listing(flat, first->function, first_lacks_code, text_style),
        &sheet.terminal);
    hotline_locator_fini(&sheet.locator);
    hotline_sources_destroy(sheet.sources);
}
