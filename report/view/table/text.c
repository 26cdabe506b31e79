#include "view/table/table.h"

#include "symbol/function_name.h"
#include "view/event_text.h"
#include "view/next_step.h"
#include "view/summary.h"
#include "view/table/blank_rows.h"
#include "view/table/page.h"

#include <inttypes.h>
#include <string.h>

/* Deeper rows start at the margin again, after the number of levels left out. */
#define MOST_INDENTS 12
#define TREE_WIDTH (2 * MOST_INDENTS + 24)

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && *path != '[' ? slash + 1 : path;
}

/* Maps each name to the one thing that bears it, or to NULL if several do. */
static void claim_name(GHashTable *owners, const char *name, const void *thing)
{
    void *owner;
    const bool shared = g_hash_table_lookup_extended(owners, name, NULL, &owner) && owner != thing;
    g_hash_table_insert(owners, (char *)name, shared ? NULL : (void *)thing);
}

/* Most of a deep tree is chains of one call after another, which would push the names away. */
static bool indents_only_forks(const struct page *page)
{
    return page->flat->tree_depth >= MOST_INDENTS;
}

static const char *fork_line(const struct page *page, struct hotline_row_forks forks, size_t above)
{
    static const char *const lines[2][2][2] = {{{"  ", "| "}, {"` ", "+ "}},
                                               {{"  ", "│ "}, {"└ ", "├ "}}};
    return lines[page->terminal.unicode][!above && forks.is_one_of_them]
                [forks.have_next >> above & 1];
}

/* For the cell just added. */
static void indent(struct page *page, const struct hotline_row *row)
{
    const size_t count = indents_only_forks(page) ? row->forks.count : row->depth;
    const size_t levels = count ? (count - 1) % MOST_INDENTS + 1 : 0;
    g_autoptr(GString) prefix = g_string_new("");
    if (count > levels)
        g_string_printf(prefix, "+%zu ", count - levels);
    const char *dot = page->terminal.unicode ? "· " : ". ";
    for (size_t above = levels; above--;)
        g_string_append(prefix,
                        indents_only_forks(page) ? fork_line(page, row->forks, above) : dot);
    hotline_grid_add_prefix(page->grid, prefix->str);
}

static const char *function_title(const struct page *page)
{
    if (!indents_only_forks(page))
        return "Function";
    return page->flat->query->shape == HOTLINE_SHAPE_CALLERS
               ? "Function (a lone caller is not indented)"
               : "Function (a lone callee is not indented)";
}

static void add_modules(struct page *page, enum expendable expendable)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_profile_module *module = row_at(page, i)->key.module;
        if (!module)
            continue;
        claim_name(names, base_name(module->path), module->path);
        claim_name(paths, module->path, module->identity);
    }
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){"Module", .cut = HOTLINE_CUT_START,
                                                    .good_width = 16, .expendable = expendable});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_profile_module *module = row_at(page, i)->key.module;
        if (!module || ((module->is_unplaced || module->state_names) && expendable != KEEP)) {
            hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, "");
            continue;
        }
        const bool alone = expendable == KEEP;
        const bool is_short = !alone && g_hash_table_lookup(names, base_name(module->path));
        hotline_grid_add_cell(page->grid, alone ? HOTLINE_INK_PLAIN : HOTLINE_INK_FAINT,
                              is_short ? base_name(module->path) : module->path);
        char id[HOTLINE_BUILD_ID_TEXT_BYTES];
        g_autofree char *build =
            g_strdup_printf(" #%.6s", hotline_build_id_text(&module->build_id, id));
        if (module->build_id.size && !g_hash_table_lookup(paths, module->path))
            hotline_grid_add_suffix(page->grid, build);
    }
}

static void add_functions(struct page *page, size_t good_width, enum expendable expendable)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    const bool by_address = page->flat->query->grouping == HOTLINE_BY_ADDRESS;
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        if (key->function && key->has_address && !by_address)
            claim_name(names, key->function, is_tree(page) ? GSIZE_TO_POINTER(key->address) : key);
    }
    hotline_grid_add_column(
        page->grid, (struct hotline_column){function_title(page), .cut = HOTLINE_CUT_FUNCTION,
                                            .good_width = good_width, .expendable = expendable});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(page, i);
        const char *name = row->key.function;
        g_autofree char *unknown =
            page->flat->query->grouping == HOTLINE_BY_FUNCTION && row->key.module
                ? g_strdup_printf("[unknown in %s]", base_name(row->key.module->path))
                : g_strdup("[unknown]");
        hotline_grid_add_cell(page->grid, name ? HOTLINE_INK_PLAIN : HOTLINE_INK_FAINT,
                              name ? name : unknown);
        char suffix[HOTLINE_QUANTITY_TEXT_BYTES] = "";
        if (row->is_recursive || row->key.is_inlined)
            g_strlcpy(suffix, row->is_recursive ? " (recursive)" : " (inlined)", sizeof suffix);
        else if (hotline_row_waits_for_others(row) && !row->main_wait)
            g_strlcpy(suffix, " (waiting)", sizeof suffix);
        else if (row->other_functions)
            g_snprintf(suffix, sizeof suffix, " +%u", row->other_functions);
        else if (name && row->key.has_address && !by_address && !g_hash_table_lookup(names, name))
            g_snprintf(suffix, sizeof suffix, " @0x%" PRIx64, row->key.address);
        hotline_grid_add_suffix(page->grid, suffix);
        indent(page, row);
    }
}

/* Beside a line, its function says less than its misses and data do. */
static enum expendable line_function_rank(const struct page *page)
{
    return page->flat->data_event || hotline_event_counts_misses(page->flat->events[0].event)
               ? DROP_FUNCTION_OF_LINE
               : KEEP;
}

/* Rows of one library must stay apart if the column of functions goes. */
static void name_without_line(const struct page *page, const struct hotline_row_key *key,
                              GString *place)
{
    if (!key->function || is_tree(page) || line_function_rank(page) == KEEP) {
        g_string_printf(place, "(%s)", base_name(key->module->path));
        return;
    }
    g_autofree char *bare = hotline_function_name_bare(key->function);
    g_string_printf(place, "(%s)", bare);
}

static void add_places(struct page *page, bool whole_paths)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const char *file = row_at(page, i)->key.file;
        if (file)
            claim_name(names, base_name(file), file);
    }
    hotline_grid_add_column(
        page->grid, (struct hotline_column){whole_paths ? "File" : "Line", .cut = HOTLINE_CUT_START,
                                            .good_width = whole_paths ? 30 : 24});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        g_autoptr(GString) place = g_string_new(key->file);
        /* Its function names the row, unless that column is missing or may be dropped. */
        if (hotline_row_key_is_unplaced(key))
            g_string_assign(place,
                            whole_paths || line_function_rank(page) != KEEP ? key->function : "");
        else if (!key->file && key->module && !key->module->state_names)
            name_without_line(page, key, place);
        else if (key->file && !whole_paths && g_hash_table_lookup(names, base_name(key->file)))
            g_string_assign(place, base_name(key->file));
        if (key->line)
            g_string_append_printf(place, ":%u", key->line);
        hotline_grid_add_cell(page->grid, key->file ? HOTLINE_INK_PLACE : HOTLINE_INK_FAINT,
                              place->str);
    }
}

static const char *source_line(const struct page *page, size_t row)
{
    const struct hotline_row_key *key = &row_at(page, row)->key;
    return page->sources && key->file
               ? hotline_sources_line(page->sources, key->module, key->file, key->line)
               : NULL;
}

static bool has_source_text(const struct page *page)
{
    for (size_t i = 0; i < page->flat->shown_count; i++)
        if (source_line(page, i))
            return true;
    return false;
}

static void add_source_text(struct page *page)
{
    if (!page->sources)
        return;
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){"Source", .good_width = 32,
                                                    .expendable = DROP_SOURCE, .may_fold = true});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const char *line = source_line(page, i);
        g_autofree char *text = g_strdup(line ? line : "");
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, g_strstrip(text));
    }
}

static void add_addresses(struct page *page)
{
    add_numeric_column(page, "Address", KEEP);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        g_autofree char *text = g_strdup_printf("0x%" PRIx64, key->address);
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, key->has_address ? text : "-");
    }
}

static void add_tasks(struct page *page, bool threads, enum expendable expendable)
{
    add_numeric_column(page, threads ? "TID" : "PID", expendable);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        g_autofree char *id = g_strdup_printf("%u", threads ? key->thread->tid : key->process->pid);
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, key->process->name ? id : "-");
    }
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){threads ? "Thread" : "Process",
                                                    .good_width = 16, .expendable = expendable});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        const char *name = threads ? key->thread->name : key->process->name;
        if (hotline_row_key_is_unplaced(key))
            name = expendable == KEEP ? key->function : "";
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLACE, name ? name : "[unknown]");
    }
}

static void add_commands(struct page *page)
{
    const GPtrArray *processes = page->flat->profile->processes;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL); /* names are interned */
    for (guint i = 0; i < processes->len; i++) {
        void *name = (char *)((const struct hotline_profile_process *)processes->pdata[i])->name;
        g_hash_table_insert(
            counts, name,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1));
    }
    add_numeric_column(page, "Processes", DROP_MODULE);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const char *name = row_at(page, i)->key.command;
        char text[HOTLINE_QUANTITY_TEXT_BYTES];
        hotline_count_text(GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)), text);
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT, name ? text : "-");
    }
    hotline_grid_add_column(page->grid, (struct hotline_column){"Command", .good_width = 16});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row_key *key = &row_at(page, i)->key;
        const char *name = key->command ? key->command : key->function;
        hotline_grid_add_cell(page->grid, HOTLINE_INK_PLACE, name ? name : "[unknown]");
    }
}

static void add_ranks_of_tasks(struct page *page)
{
    if (page->flat->profile->ranks->len > 1)
        hotline_page_add_ranks(page, DROP_DATA);
}

static void add_datum(struct page *page, const struct hotline_datum *datum)
{
    hotline_grid_add_cell(page->grid, datum->kind ? HOTLINE_INK_PLAIN : HOTLINE_INK_FAINT,
                          datum->kind == HOTLINE_DATA_FILE ? base_name(datum->name) : datum->name);
}

static void add_data(struct page *page)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < page->flat->shown_count; i++)
        claim_name(names, row_at(page, i)->key.datum->name, row_at(page, i));
    hotline_grid_add_column(
        page->grid, (struct hotline_column){"Data", .cut = HOTLINE_CUT_FUNCTION, .good_width = 28});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_datum *datum = row_at(page, i)->key.datum;
        if (hotline_row_key_is_unplaced(&row_at(page, i)->key)) {
            hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, row_at(page, i)->key.function);
            continue;
        }
        add_datum(page, datum);
        g_autofree char *address = g_strdup_printf(" @0x%" PRIx64, datum->elf_vaddr);
        if (datum->size_bytes && !g_hash_table_lookup(names, datum->name))
            hotline_grid_add_suffix(page->grid, address);
    }
}

static void add_data_details(struct page *page)
{
    hotline_grid_add_column(page->grid, (struct hotline_column){"Kind", .expendable = DROP_MODULE});
    for (size_t i = 0; i < page->flat->shown_count; i++)
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT,
                              hotline_data_kind_name(row_at(page, i)->key.datum->kind));
    add_numeric_column(page, "Bytes", DROP_MODULE);
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        char text[HOTLINE_QUANTITY_TEXT_BYTES];
        const uint64_t size_bytes = row_at(page, i)->key.datum->size_bytes;
        hotline_grid_add_cell(page->grid, HOTLINE_INK_FAINT,
                              size_bytes ? hotline_count_text(size_bytes, text) : "");
    }
}

static void add_main_data(struct page *page)
{
    hotline_grid_add_column(page->grid,
                            (struct hotline_column){"Data", .cut = HOTLINE_CUT_FUNCTION,
                                                    .good_width = 18, .expendable = DROP_DATA});
    for (size_t i = 0; i < page->flat->shown_count; i++) {
        const struct hotline_row *row = row_at(page, i);
        if (!row->main_datum) {
            hotline_grid_add_cell(page->grid, HOTLINE_INK_PLAIN, "");
            continue;
        }
        add_datum(page, row->main_datum);
        g_autofree char *share = g_strdup_printf(" %.0f%%", MIN(row->main_datum_percent, 99));
        if (row->main_datum_percent < 100)
            hotline_grid_add_suffix(page->grid, share);
    }
}

static void add_tree_names(struct page *page)
{
    const bool by_line = page->flat->query->grouping == HOTLINE_BY_LINE;
    add_functions(page, TREE_WIDTH, KEEP);
    if (by_line)
        add_places(page, false);
    add_modules(page, by_line ? DROP_MODULE_OF_LINE : DROP_MODULE);
}

static void add_names(struct page *page)
{
    if (is_tree(page)) {
        add_tree_names(page);
        return;
    }
    switch (page->flat->query->grouping) {
    case HOTLINE_BY_FUNCTION:
        add_functions(page, page->flat->profile->has_waits ? 24 : 32, KEEP);
        add_modules(page, DROP_MODULE);
        break;
    case HOTLINE_BY_LINE:
        add_places(page, false);
        add_main_data(page);
        add_functions(page, has_source_text(page) || line_function_rank(page) != KEEP ? 18 : 32,
                      line_function_rank(page));
        add_modules(page, DROP_MODULE_OF_LINE);
        break;
    case HOTLINE_BY_FILE:
        add_places(page, true);
        add_modules(page, DROP_MODULE);
        break;
    case HOTLINE_BY_ADDRESS:
        add_addresses(page);
        add_modules(page, DROP_MODULE);
        add_places(page, false);
        add_main_data(page);
        add_functions(page, 16, line_function_rank(page));
        break;
    case HOTLINE_BY_DATA:
        add_data(page);
        add_data_details(page);
        add_modules(page, DROP_MODULE);
        break;
    case HOTLINE_BY_FIELD:
        hotline_page_add_fields(page);
        break;
    case HOTLINE_BY_ALLOCATION:
        hotline_page_add_allocations(page);
        add_source_text(page);
        break;
    case HOTLINE_BY_THREAD:
        add_tasks(page, true, KEEP);
        add_tasks(page, false, DROP_MODULE);
        add_ranks_of_tasks(page);
        break;
    case HOTLINE_BY_PROCESS:
        add_tasks(page, false, KEEP);
        add_ranks_of_tasks(page);
        break;
    case HOTLINE_BY_RANK:
        hotline_page_add_ranks(page, KEEP);
        break;
    case HOTLINE_BY_COMMAND:
        add_commands(page);
        break;
    case HOTLINE_BY_REGION:
        hotline_page_add_regions(page);
        break;
    case HOTLINE_BY_STATE:
    case HOTLINE_BY_WAIT:
        hotline_page_add_states(page);
        break;
    default:
        add_modules(page, KEEP);
    }
    const enum hotline_grouping by = page->flat->query->grouping;
    if (by != HOTLINE_BY_STATE)
        hotline_page_add_waits(page, by == HOTLINE_BY_WAIT ? KEEP : DROP_WAIT);
    if (by == HOTLINE_BY_LINE)
        add_source_text(page);
}

void hotline_page_fill(struct page *page)
{
    page->grid = hotline_grid_create(&page->terminal);
    hotline_page_add_numbers(page);
    add_names(page);
}

void hotline_flat_print_rows(const struct hotline_flat *flat, struct hotline_sources *sources,
                             const struct hotline_terminal *terminal)
{
    struct page page = {.flat = flat, .terminal = *terminal, .sources = sources};
    hotline_page_fill(&page);
    hotline_grid_print(page.grid);
    hotline_grid_destroy(page.grid);
}

json_t *hotline_flat_columns_json(const struct hotline_flat *flat, struct hotline_sources *sources,
                                  size_t name_width)
{
    struct page page = {
        .flat = flat, .terminal = {.unicode = true, .ellipsis = "…"}, .sources = sources};
    page.grid = hotline_grid_create(&page.terminal);
    add_names(&page);
    hotline_page_add_numbers(&page);
    json_t *columns = hotline_grid_json(page.grid, name_width);
    hotline_grid_destroy(page.grid);
    return columns;
}

static void describe_hidden_branches(const struct page *page, size_t hidden, GArray *footer)
{
    const struct hotline_query *query = page->flat->query;
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *text =
        g_strdup_printf("%s row%s; %s", hotline_count_text(hidden, count), hidden == 1 ? "" : "s",
                        query->most_rows == SIZE_MAX && query->most_depth == SIZE_MAX
                            ? "--min-percent 0 shows every row"
                            : "--top, --depth and --min-percent set the limits");
    hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Hidden", "%s", text);
}

static void describe_hidden(const struct page *page, GArray *footer)
{
    const struct hotline_flat *flat = page->flat;
    const size_t shown = flat->shown_count, hidden = flat->hidden_count;
    if (!hidden)
        return;
    if (is_tree(page)) {
        describe_hidden_branches(page, hidden, footer);
        return;
    }
    const uint64_t value =
        flat->events[0].matched.value - (shown ? row_at(page, shown - 1)->running_value : 0);
    char count[HOTLINE_QUANTITY_TEXT_BYTES], share[HOTLINE_QUANTITY_TEXT_BYTES];
    /* Rows with none of the first event are there for another, or as callers. */
    g_autofree char *amount =
        value ? g_strdup(hotline_percent_text(hotline_flat_percent(flat, 0, value), share))
              : g_strconcat("no ", hotline_event_words(flat->events[0].event), NULL);
    g_autofree char *text = g_strdup_printf(
        "%s row%s with %s%s; %s", hotline_count_text(hidden, count), hidden == 1 ? "" : "s", amount,
        flat->events[0].has_inclusive ? " (self)" : "",
        shown >= flat->query->most_rows || flat->query->min_percent <= 0
            ? "--top all shows every row"
            : "--min-percent leaves them out");
    hotline_remarks_add(footer, HOTLINE_REMARK_CAVEAT, "Hidden", "%s", text);
}

void hotline_flat_print_text(struct hotline_flat *flat, const struct hotline_text_style *style,
                             FILE *stream)
{
    struct page page = {flat, hotline_terminal_for_view(stream, style->is_verbose),
                        .sources = hotline_sources_create(style->search)};
    if (flat->query->most_rows != SIZE_MAX)
        hotline_flat_hide_blank_rows(flat, page.sources, &page.terminal);
    size_t lines = HOTLINE_MOST_HEAD_LINES;
    if (flat->shown_count) {
        hotline_page_fill(&page);
        lines -= 1 + hotline_grid_title_lines(page.grid);
    }
    g_autoptr(GArray) footer = hotline_summary_print_head(flat, lines, &page.terminal);
    if (flat->shown_count) {
        fputc('\n', stream);
        hotline_grid_print(page.grid);
    }
    describe_hidden(&page, footer);
    hotline_footer_add(footer, "Warning", flat->warnings, flat->calls, &page.terminal);
    hotline_footer_add(footer, "Warning", hotline_sources_warnings(page.sources), flat->calls,
                       &page.terminal);
    hotline_footer_add(footer, "Advice", flat->advice, flat->calls, &page.terminal);
    hotline_print_ending(footer, hotline_step_after_table(flat, style), &page.terminal);
    hotline_grid_destroy(page.grid);
    hotline_sources_destroy(page.sources);
}
