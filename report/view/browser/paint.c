/* The screen from the top: the command, what was measured, the way here, the view, the lower pane
 * with source and a finding, and a line for keys or messages. */
#include "format/account.h"
#include "view/browser/screen.h"
#include "view/browser/session.h"
#include "view/text.h"

#include <string.h>

#define MARGIN 2
/* The text views lay nothing out in less, so a narrower screen cuts their lines. */
#define LEAST_WIDTH 40
#define LEAST_PANE_ROWS 16 /* to share between the view and the pane */
#define TABLE_PERCENT 45
#define LEAST_SOURCE_ROWS 3

struct painter {
    struct hotline_browser *browser;
    struct hotline_view *view;
    struct hotline_terminal terminal;
    size_t width; /* of the content */
    size_t row, end;
};

static void put(struct painter *painter, const char *margin, const char *line)
{
    if (painter->row < painter->end)
        hotline_screen_put(painter->row++, HOTLINE_LINE_PLAIN, margin, line);
}

static char *fit(const struct painter *painter, const char *text, size_t less, enum hotline_cut cut)
{
    g_autofree char *printable = hotline_text_printable(text);
    return hotline_text_fit(printable, painter->width - MIN(less, painter->width / 2), cut,
                            painter->terminal.ellipsis);
}

static void put_text(struct painter *painter, enum hotline_ink ink, const char *text,
                     enum hotline_cut cut)
{
    g_autofree char *fitted = fit(painter, text, 0, cut);
    g_autofree char *inked = hotline_line_inked(ink, fitted);
    put(painter, " ", inked);
}

static void paint_command(struct painter *painter)
{
    const struct hotline_browser *browser = painter->browser;
    const struct hotline_profile *profile = browser->store.variants->profile;
    const struct hotline_profile_run *run =
        profile && profile->runs->len ? profile->runs->pdata[0] : NULL;
    g_autoptr(GString) status = g_string_new(" ");
    if (browser->is_paused)
        g_string_append(status, "paused  ");
    g_string_append(status,
                    browser->store.input->is_live || !run ? browser->status->str : run->path);
    if (run && !browser->store.input->is_live && profile->runs->len > 1)
        g_string_append_printf(status, " and %u more", profile->runs->len - 1);
    g_autofree char *right =
        fit(painter, g_string_append_c(status, ' ')->str, painter->width / 2, HOTLINE_CUT_START);
    g_autofree char *left = g_strconcat("hotline  ", run ? run->command : NULL, NULL);
    g_autofree char *fitted = fit(painter, left, hotline_text_width(right), HOTLINE_CUT_END);
    hotline_screen_put(painter->row, HOTLINE_LINE_BAR, " ", fitted);
    hotline_screen_put_right(painter->row++, right);
}

static void paint_way(struct painter *painter)
{
    const GPtrArray *views = painter->browser->views;
    const struct hotline_view *view = painter->view;
    g_autoptr(GString) way = g_string_new("");
    g_autofree char *previous = NULL;
    for (guint i = 0; i < views->len; i++) {
        char *name = hotline_view_name(views->pdata[i]);
        if (g_strcmp0(name, previous) != 0)
            g_string_append_printf(way, "%s%s", i ? " > " : "", name);
        g_free(previous);
        previous = name;
    }
    if (view->only)
        g_string_append_printf(way, ", rows with '%s'", view->only);
    put_text(painter, HOTLINE_INK_BOLD, way->str, HOTLINE_CUT_START);
    g_autofree char *filter = view->headline ? hotline_filter_describe(&view->query.filter) : NULL;
    if (!filter)
        return;
    char share[HOTLINE_QUANTITY_TEXT_BYTES] = "";
    if (view->flat && !view->query.focus)
        hotline_percent_text(hotline_flat_percent(view->flat, 0, view->flat->events->matched.value),
                             share);
    g_autofree char *text =
        g_strdup_printf("Only %s%s%s; shares are of the whole", filter, *share ? ": " : "", share);
    put_text(painter, HOTLINE_INK_PLACE, text, HOTLINE_CUT_END);
}

static void paint_head(struct painter *painter)
{
    const struct hotline_view *view = painter->view;
    paint_command(painter);
    if (view->headline)
        put_text(painter, HOTLINE_INK_PLAIN, view->headline, HOTLINE_CUT_END);
    if (view->warning) {
        g_autofree char *text = g_strconcat("Warning (i shows all): ", view->warning, NULL);
        put_text(painter, HOTLINE_INK_WARM, text, HOTLINE_CUT_END);
    }
    paint_way(painter);
    /* The last titles are those of the columns. */
    const size_t count = view->titles ? view->titles->len : 0;
    const size_t room = view->count ? MAX(painter->end / 4, 1) : count;
    for (size_t i = count - MIN(count, room); i < count; i++)
        put(painter, "  ", view->titles->pdata[i]);
}

/* Without colour or reverse video, the margin still shows the cursor. */
static void paint_items(struct painter *painter, struct hotline_view *view, size_t rows)
{
    const bool is_main = view == painter->view;
    const bool is_text = view->kind == HOTLINE_VIEW_HELP || view->kind == HOTLINE_VIEW_ABOUT;
    const size_t last_top = view->count - MIN(view->count, rows);
    if (is_text)
        view->top = view->cursor = MIN(view->cursor, last_top);
    else if (view->cursor + 1 == view->top || view->cursor == view->top + rows)
        view->top += view->cursor < view->top ? (size_t)-1 : 1;
    else if (!is_main || view->cursor < view->top || view->cursor > view->top + rows)
        view->top = view->cursor - MIN(view->cursor, rows / 2);
    view->top = MIN(view->top, last_top);
    struct hotline_store *store = &painter->browser->store;
    /* All rows on the screen must come from one layout. */
    if (view->count && rows) {
        hotline_view_line(view, store, view->top);
        hotline_view_line(view, store, MIN(view->top + rows, view->count) - 1);
    }
    for (size_t item = view->top; item < view->top + rows; item++) {
        const bool exists = item < view->count;
        const bool is_cursor = exists && item == view->cursor && !is_text;
        char margin[] = "  ";
        if (is_cursor)
            margin[0] = '>';
        if (exists && view->rows)
            margin[1] = hotline_rows_fold_mark(view, item);
        hotline_screen_put(painter->row++,
                           is_cursor && is_main ? HOTLINE_LINE_SELECTED : HOTLINE_LINE_PLAIN,
                           margin, exists ? hotline_view_line(view, store, item) : "");
    }
}

static void paint_rule(struct painter *painter, const char *title)
{
    const char *dash = painter->terminal.unicode ? "─" : "-";
    g_autofree char *fitted = fit(painter, title, 4, HOTLINE_CUT_FUNCTION);
    g_autoptr(GString) rule = g_string_new("");
    g_string_printf(rule, "%s %s ", dash, fitted);
    for (size_t i = 0; i < painter->width; i++)
        g_string_append(rule, dash);
    g_autofree char *inked = hotline_line_inked(HOTLINE_INK_FAINT, rule->str);
    put(painter, "", inked);
}

static bool is_same_place(const struct hotline_view_place *a, const struct hotline_view_place *b)
{
    return a->module == b->module && a->function == b->function && a->file == b->file &&
           a->function_address == b->function_address && a->line == b->line &&
           a->address == b->address;
}

static bool is_same_scope(const struct hotline_view *a, const struct hotline_view *b)
{
    g_autofree char *x = hotline_filter_describe(&a->query.filter);
    g_autofree char *y = hotline_filter_describe(&b->query.filter);
    return g_strcmp0(x, y) == 0;
}

static void update_preview(const struct painter *painter, bool may_build)
{
    struct hotline_browser *browser = painter->browser;
    const struct hotline_view *view = painter->view;
    const struct hotline_view_place place = hotline_view_place_at(view, view->cursor);
    const struct hotline_view *old = browser->preview;
    if (old && (old->width != painter->width || !is_same_scope(old, view) || !place.function ||
                (may_build && !is_same_place(&old->subject, &place))))
        g_clear_pointer(&browser->preview, hotline_view_destroy);
    if (browser->preview || !may_build || !place.function)
        return;
    browser->preview = hotline_view_create(
        view->query.grouping == HOTLINE_BY_ADDRESS ? HOTLINE_VIEW_CODE : HOTLINE_VIEW_SOURCE,
        &view->query);
    browser->preview->subject = place;
    hotline_view_build(browser->preview, &browser->store, painter->width);
}

static GPtrArray *print_finding(const struct painter *painter, int index,
                                enum hotline_finding_length length)
{
    struct hotline_capture capture;
    hotline_capture_init(&capture, painter->width);
    if (index >= 0)
        hotline_pages_print_finding(&painter->browser->store, (size_t)index, length,
                                    &capture.terminal);
    return hotline_capture_finish(&capture);
}

/* No lines if the place is NULL or has no finding. `room` includes the rule above them. */
static GPtrArray *fit_finding(const struct painter *painter, const struct hotline_view_place *place,
                              size_t room)
{
    const int index = place ? hotline_pages_find_finding(&painter->browser->store, place) : -1;
    g_autoptr(GPtrArray) lines = print_finding(painter, index, HOTLINE_FINDING_BESIDE_SOURCE);
    return lines->len < room ? g_steal_pointer(&lines)
                             : print_finding(painter, index, HOTLINE_FINDING_SHORTEST);
}

static void paint_finding(struct painter *painter, const GPtrArray *lines)
{
    paint_rule(painter, "finding");
    for (guint i = 0; i < lines->len; i++)
        put(painter, "  ", lines->pdata[i]);
}

static void paint_table_and_pane(struct painter *painter, bool updates_pane)
{
    struct hotline_browser *browser = painter->browser;
    const size_t room = painter->end - painter->row;
    browser->page_rows = MIN(painter->view->count, room * TABLE_PERCENT / 100);
    paint_items(painter, painter->view, browser->page_rows);
    update_preview(painter, updates_pane);
    struct hotline_view *preview = browser->preview;
    paint_rule(painter, preview ? preview->subject.function : "source");
    if (!preview)
        return;
    if (preview->titles->len)
        put(painter, "  ", preview->titles->pdata[preview->titles->len - 1]);
    const size_t left = painter->end - painter->row;
    g_autoptr(GPtrArray) finding =
        fit_finding(painter, &preview->subject, left - MIN(left, LEAST_SOURCE_ROWS));
    const size_t wanted = finding->len ? finding->len + 1 : 0;
    const size_t rows = MAX(left - MIN(left, wanted), LEAST_SOURCE_ROWS);
    paint_items(painter, preview, MIN(rows, preview->count));
    if (finding->len)
        paint_finding(painter, finding);
}

static void paint_body(struct painter *painter, bool updates_pane)
{
    struct hotline_browser *browser = painter->browser;
    struct hotline_view *view = painter->view;
    const size_t room = painter->end - MIN(painter->row, painter->end);
    const bool has_pane = browser->shows_pane && room >= LEAST_PANE_ROWS && view->count;
    const enum hotline_grouping by = view->query.grouping;
    if (has_pane && view->kind == HOTLINE_VIEW_TABLE &&
        (by == HOTLINE_BY_FUNCTION || by == HOTLINE_BY_LINE || by == HOTLINE_BY_ADDRESS ||
         by == HOTLINE_BY_FIELD || by == HOTLINE_BY_ALLOCATION)) {
        paint_table_and_pane(painter, updates_pane);
        return;
    }
    const struct hotline_view_place place = hotline_view_place_at(view, view->cursor);
    g_autoptr(GPtrArray) finding =
        fit_finding(painter, has_pane && hotline_view_is_listing(view) ? &place : NULL, room / 2);
    browser->page_rows = room - (finding->len ? MIN(finding->len + 1, room / 2) : 0);
    paint_items(painter, view, browser->page_rows);
    if (finding->len)
        paint_finding(painter, finding);
}

static const char *hints_of(const struct hotline_browser *browser, const struct hotline_view *view)
{
    const struct hotline_profile *profile = browser->store.variants->profile;
    if (view->kind == HOTLINE_VIEW_HELP || view->kind == HOTLINE_VIEW_ABOUT)
        return "q closes this";
    if (hotline_view_is_overlay(view))
        return "Enter chooses  / search  q closes this";
    if (view->kind == HOTLINE_VIEW_FINDINGS)
        return "? keys  Enter source  a instructions  Left back  q quit";
    if (view->kind == HOTLINE_VIEW_SOURCE)
        return "? keys  Enter instructions  c callers  H hottest  Left back  q quit";
    if (view->kind == HOTLINE_VIEW_CODE)
        return "? keys  Enter follows  s source  H hottest  Left back  q quit";
    if (hotline_view_is_tree(view))
        return "? keys  Enter source  + fold  c callers  C callees  Left back";
    if (browser->store.input->is_live)
        return "? keys  Enter open  B group by  p pause  w save  q quit";
    return profile && hotline_explain_cost(profile)
               ? "? keys  Enter open  x findings  B group by  e event  / search  q quit"
               : "? keys  Enter open  c callers  B group by  t thread  / search  q quit";
}

static void paint_foot(const struct painter *painter)
{
    const struct hotline_browser *browser = painter->browser;
    const struct hotline_view *view = painter->view;
    if (browser->prompt) {
        g_autofree char *text = g_strdup_printf("%c%s_%s", browser->prompt, browser->typed->str,
                                                browser->message->len ? "  (not found)" : "");
        g_autofree char *fitted = fit(painter, text, 0, HOTLINE_CUT_START);
        hotline_screen_put(painter->end, HOTLINE_LINE_PLAIN, "", fitted);
        return;
    }
    g_autofree char *text =
        fit(painter, browser->message->len ? browser->message->str : hints_of(browser, view), 0,
            HOTLINE_CUT_END);
    hotline_screen_put(painter->end, HOTLINE_LINE_BAR, " ", text);
    g_autofree char *position = g_strdup_printf(" %zu/%zu ", view->cursor + 1, view->count);
    if (view->count && hotline_text_width(text) + strlen(position) < hotline_screen_width())
        hotline_screen_put_right(painter->end, position);
}

void hotline_browser_paint(struct hotline_browser *browser, bool updates_pane)
{
    struct painter painter = {browser, hotline_browser_view(browser), hotline_terminal_of(stdout),
                              MAX(hotline_screen_width(), LEAST_WIDTH + MARGIN) - MARGIN,
                              .end = hotline_screen_height() - 1};
    hotline_view_build(painter.view, &browser->store, painter.width);
    paint_head(&painter);
    paint_body(&painter, updates_pane);
    while (painter.row < painter.end)
        put(&painter, "", "");
    paint_foot(&painter);
    hotline_screen_show();
}

void hotline_browser_say_working(void)
{
    hotline_screen_put(hotline_screen_height() - 1, HOTLINE_LINE_BAR, " ", "Working...");
    hotline_screen_show();
}
