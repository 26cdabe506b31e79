/* One function as source or as instructions. */
#include "view/browser/view.h"

#include "query/wait_credit.h"
#include "view/annotate/annotate.h"

/* Each event's shares take about half of this. */
#define COLUMNS_AN_EVENT 36
#define CONTEXT_LINES 100

struct listing_reader {
    struct hotline_view *view;
    struct hotline_capture capture;
    struct hotline_sheet sheet;
    struct hotline_view_place function;
    size_t title_count;
    size_t subject_item;  /* 0, which is the total, if the subject has not been met */
    bool has_instruction; /* it was met by its address, and not only by its line */
};

static bool is_hotter(const struct hotline_view_item *a, const struct hotline_view_item *b)
{
    return a->heat.total != b->heat.total ? a->heat.total > b->heat.total
                                          : a->heat.self > b->heat.self;
}

static bool is_subject_line(const struct hotline_view *view, const char *file, uint32_t line)
{
    return line && line == view->subject.line && g_strcmp0(file, view->subject.file) == 0;
}

/* Tells whether it comes from the subject's line, at any level of inlining. */
static bool read_instruction(const struct listing_reader *reader,
                             const struct hotline_instruction *instruction,
                             struct hotline_view_item *item)
{
    const struct hotline_frame *frames;
    const size_t count = hotline_symbolizer_frames(reader->sheet.locator.symbolizer,
                                                   instruction->elf_vaddr, &frames);
    item->place.address = instruction->elf_vaddr;
    item->place.file = g_intern_string(frames->file);
    item->place.line = frames->line;
    item->target = instruction->has_target ? instruction->target : 0;
    for (size_t i = 0; i < count; i++)
        if (is_subject_line(reader->view, frames[i].file, frames[i].line))
            return true;
    return false;
}

static void on_row(void *context, const struct hotline_sheet_row *row)
{
    struct listing_reader *reader = context;
    struct hotline_view *view = reader->view;
    const size_t line_count = hotline_capture_line_count(&reader->capture);
    if (!view->items->len)
        reader->title_count = line_count;
    struct hotline_view_item item = {.place = reader->function};
    item.place.file = g_intern_string(row->file);
    item.place.line = row->line;
    if (row->heat && (row->line || row->instruction))
        item.heat = *row->heat;
    const bool is_on_line = row->instruction ? read_instruction(reader, row->instruction, &item)
                                             : is_subject_line(view, row->file, row->line);
    const size_t index = line_count - reader->title_count;
    g_array_set_size(view->items, (guint)index);
    g_array_append_val(view->items, item);
    if (item.place.address && item.place.address == view->subject.address) {
        reader->subject_item = index;
        reader->has_instruction = true;
    } else if (is_on_line && !reader->has_instruction &&
               (!reader->subject_item ||
                is_hotter(&item, hotline_view_item(view, reader->subject_item)))) {
        reader->subject_item = index;
    }
}

void hotline_listing_view_go_to_hottest(struct hotline_view *view)
{
    view->cursor = 0;
    for (guint i = 0; i < view->items->len; i++)
        if (is_hotter(hotline_view_item(view, i), hotline_view_item(view, view->cursor)))
            view->cursor = i;
}

static void print_listing(struct hotline_view *view, struct hotline_store *store,
                          const struct hotline_flat *lines, const struct hotline_call_site *site)
{
    struct hotline_listing *listing = hotline_listing_create(lines->calls, site->function);
    /* The first events are the ones that matter, and the source needs the room. */
    struct hotline_calls narrow = *lines->calls;
    narrow.event_count = CLAMP(view->width / COLUMNS_AN_EVENT, 1, narrow.event_count);
    while (lines->events[narrow.event_count - 1].is_only_divisor)
        narrow.event_count--;
    const struct hotline_view_place place = hotline_view_place_of_site(site);
    struct listing_reader reader = {view, .function = {place.module, place.function,
                                                       .function_address = place.function_address}};
    const struct hotline_annotate_style style = {.with_code = view->kind == HOTLINE_VIEW_CODE,
                                                 .unfolded = true,
                                                 .falls_back_to_code = true,
                                                 .search = store->search,
                                                 .on_row = on_row,
                                                 .context = &reader};
    hotline_capture_init(&reader.capture, view->width);
    reader.sheet = (struct hotline_sheet){&narrow, &style, reader.capture.terminal, store->sources,
                                          .locator = store->locator};
    hotline_annotate_print_listing(&reader.sheet, listing);
    store->locator = reader.sheet.locator;
    hotline_view_take_lines(view, &reader.capture, reader.title_count);
    hotline_listing_destroy(listing);
    if (!view->has_cursor && reader.subject_item)
        view->cursor = reader.subject_item;
    else if (!view->has_cursor)
        hotline_listing_view_go_to_hottest(view);
}

/* For a line in a function without samples, such as the one that made some memory. */
static bool print_bare_source(struct hotline_view *view, struct hotline_store *store,
                              const struct hotline_profile *profile)
{
    const struct hotline_view_place *subject = &view->subject;
    const struct hotline_source_file *source = NULL;
    for (guint i = 0; !source && subject->file && i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        if (g_strcmp0(module->identity, subject->module) == 0)
            source = hotline_sources_file(store->sources, module, subject->file, subject->line);
    }
    if (!source || !subject->line || subject->line > source->line_count)
        return false;
    struct hotline_capture capture;
    hotline_capture_init(&capture, view->width);
    g_autofree char *title = hotline_line_inked(HOTLINE_INK_PLACE, source->path);
    fprintf(capture.terminal.stream, "%s, where no samples fell\n", title);
    const uint32_t first = subject->line - MIN(subject->line - 1, CONTEXT_LINES);
    for (uint32_t line = first; line <= MIN(subject->line + CONTEXT_LINES, source->line_count);
         line++) {
        g_autofree char *text = hotline_source_text(source, line);
        fprintf(capture.terminal.stream, "%7u  %s\n", line, text);
    }
    hotline_view_take_lines(view, &capture, 1);
    view->cursor = view->has_cursor ? view->cursor : subject->line - first;
    return true;
}

bool hotline_listing_view_build(struct hotline_view *view, struct hotline_store *store,
                                struct hotline_error *error)
{
    const struct hotline_flat *lines = hotline_store_lines(store, &view->query, error);
    if (!lines)
        return false;
    hotline_view_describe(view, lines);
    const struct hotline_call_site *site = hotline_store_find(store, &view->query, &view->subject);
    if (site && !hotline_site_is_state(site))
        print_listing(view, store, lines,
                      view->kind == HOTLINE_VIEW_CODE ? hotline_site_outermost(site) : site);
    else if (!print_bare_source(view, store, lines->profile))
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "there is no source or code to show for %s",
                            view->subject.function ?: "that function");
    view->has_cursor = true;
    return true;
}
