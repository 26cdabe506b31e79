/* A function as source. Inlined code follows the line that calls it, set in by a bar. */
#include "view/annotate/sheet.h"

#include "symbol/function_name.h"

#include <string.h>

#define CONTEXT_LINES 3
/* A damaged line table can name any line. */
#define MOST_LINES (1 << 24)

/* The lines to show or fold in one file. */
struct stretch {
    const struct hotline_listing *listing;
    unsigned depth;
    const char *outer_key; /* of the line that it was inlined at */
    const char *file;
    uint32_t first, last;
    const struct hotline_source_file *source;
    size_t margin; /* the blanks to drop from the start of each line */
};

static void print_listing(const struct hotline_sheet *sheet, const struct hotline_listing *listing,
                          unsigned depth, const char *outer_key);

static const struct hotline_spot *spot_at(const struct stretch *stretch, uint32_t line)
{
    return g_tree_lookup(stretch->listing->lines,
                         &(struct hotline_spot){stretch->file, line, NULL});
}

static void print_inlined(const struct hotline_sheet *sheet, const struct hotline_spot *spot,
                          unsigned depth, const char *key)
{
    for (guint i = 0; spot && spot->inlined && i < spot->inlined->len; i++) {
        const struct hotline_listing *inlined = spot->inlined->pdata[i];
        if (hotline_sheet_is_warm(sheet, inlined->heat))
            print_listing(sheet, inlined, depth + 1, key);
    }
}

static void print_line(const struct hotline_sheet *sheet, const struct stretch *stretch,
                       uint32_t line)
{
    const struct hotline_spot *spot = spot_at(stretch, line);
    g_autofree char *number = g_strdup_printf("%u", line);
    g_autofree char *text = hotline_source_text(stretch->source, line);
    g_autofree char *key = hotline_sheet_line_key(stretch->outer_key, stretch->file, line);
    g_autoptr(GString) remark = g_string_new("");
    hotline_sheet_remark_on_line(sheet, key, remark);
    hotline_sheet_print_row(
        sheet, (struct hotline_sheet_row){.heat = spot ? spot->heat : NULL,
                                          .depth = stretch->depth,
                                          .place = number,
                                          .text = text && *text ? text + stretch->margin : NULL,
                                          .remark = remark->str,
                                          .file = stretch->file,
                                          .line = line});
    print_inlined(sheet, spot, stretch->depth, key);
}

static size_t common_margin(const struct stretch *stretch, const bool *shown)
{
    size_t margin = SIZE_MAX;
    for (uint32_t line = stretch->first; line <= stretch->last; line++) {
        g_autofree char *text =
            shown[line - stretch->first] ? hotline_source_text(stretch->source, line) : NULL;
        if (text && *text)
            margin = MIN(margin, strspn(text, " "));
    }
    return margin;
}

static void print_stretch(const struct hotline_sheet *sheet, struct stretch *stretch)
{
    const size_t count = stretch->last - stretch->first + 1;
    bool *shown = g_new0(bool, count);
    g_autofree struct hotline_heat *folded = g_new0(struct hotline_heat, sheet->calls->event_count);
    for (uint32_t i = 0; i < count; i++) {
        const struct hotline_spot *spot = spot_at(stretch, stretch->first + i);
        shown[i] = spot && hotline_sheet_is_warm(sheet, spot->heat);
    }
    if (!stretch->source->problem)
        hotline_sheet_widen(sheet, shown, count, stretch->depth ? 0 : CONTEXT_LINES);
    stretch->margin = common_margin(stretch, shown);
    size_t folded_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct hotline_spot *spot = spot_at(stretch, stretch->first + i);
        if (shown[i]) {
            hotline_sheet_print_fold(sheet, folded, stretch->depth, folded_count, "line");
            print_line(sheet, stretch, stretch->first + i);
        } else if (spot) {
            hotline_sheet_add_heat(sheet, folded, spot->heat);
        }
        folded_count = shown[i] ? 0 : folded_count + 1;
    }
    hotline_sheet_print_fold(sheet, folded, stretch->depth, folded_count, "line");
    g_free(shown);
}

/* Takes in the lines that have code but no samples, and the head above an opening brace. */
static void extend_to_function(const struct hotline_sheet *sheet, struct stretch *stretch)
{
    for (size_t i = 0; sheet->code && i < sheet->code->count; i++) {
        const struct hotline_frame *frames;
        const size_t count = hotline_symbolizer_frames(
            sheet->locator.symbolizer, sheet->code->instructions[i].elf_vaddr, &frames);
        const struct hotline_frame *own = &frames[count - 1];
        if (own->line && own->line <= stretch->source->line_count &&
            g_strcmp0(own->file, stretch->file) == 0) {
            stretch->first = MIN(stretch->first, own->line);
            stretch->last = MAX(stretch->last, own->line);
        }
    }
    g_autofree char *text = hotline_source_text(stretch->source, stretch->first);
    if (text && stretch->first > 1 && text[strspn(text, " ")] == '{')
        stretch->first--;
}

static void print_heading(const struct hotline_sheet *sheet, const struct stretch *stretch)
{
    const struct hotline_source_file *source = stretch->source;
    const char *name = stretch->listing->function->name;
    g_autofree char *bare = hotline_function_name_bare(name ? name : "code");
    g_autofree char *file = g_path_get_basename(source->path);
    g_autofree char *text =
        stretch->depth ? g_strdup_printf("%s: inlined %s", file, bare) : g_strdup(source->path);
    const char *remark = source->is_stale ? "edited since the build?" : source->problem;
    hotline_sheet_print_row(sheet, (struct hotline_sheet_row){.depth = stretch->depth,
                                                              .text = text,
                                                              .ink = HOTLINE_INK_PLACE,
                                                              .remark = remark});
}

static void print_file(const struct hotline_sheet *sheet, struct stretch *stretch)
{
    stretch->source = hotline_sources_file(sheet->sources, stretch->listing->function->module,
                                           stretch->file, stretch->last);
    if (!stretch->depth)
        extend_to_function(sheet, stretch);
    print_heading(sheet, stretch);
    print_stretch(sheet, stretch);
}

static void print_listing(const struct hotline_sheet *sheet, const struct hotline_listing *listing,
                          unsigned depth, const char *outer_key)
{
    struct stretch stretch = {listing, depth, outer_key, .file = NULL};
    for (GTreeNode *node = g_tree_node_first(listing->lines); node; node = g_tree_node_next(node)) {
        const struct hotline_spot *spot = g_tree_node_key(node);
        if (!spot->file || spot->number > MOST_LINES) {
            hotline_sheet_print_row(sheet,
                                    (struct hotline_sheet_row){spot->heat, depth, "?", "(no line)",
                                                               .ink = HOTLINE_INK_FAINT});
            g_autofree char *key = hotline_sheet_line_key(outer_key, "", 0);
            print_inlined(sheet, spot, depth, key);
            continue;
        }
        if (spot->file != stretch.file) {
            if (stretch.file)
                print_file(sheet, &stretch);
            stretch.file = spot->file;
            stretch.first = (uint32_t)spot->number;
        }
        stretch.last = (uint32_t)spot->number;
    }
    if (stretch.file)
        print_file(sheet, &stretch);
}

void hotline_sheet_print_source(const struct hotline_sheet *sheet)
{
    print_listing(sheet, sheet->listing, 0, "");
}
