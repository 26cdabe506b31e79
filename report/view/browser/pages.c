/* The views that are text: the findings, the menus, the facts of the recording, and the keys. */
#include "view/browser/view.h"

#include "query/event_account.h"
#include "view/summary.h"
#include "view/text.h"

#include <string.h>

static const char keys[] =
    "Move\n"
    "  Up Down k j   one row                   PgUp PgDn b Space    one page\n"
    "  Home End g G  first and last row        u d                  half a page\n"
    "  Enter Right   open the row              Left Esc Backspace   go back\n"
    "  / n N         search, next, previous    &  only the rows that match\n"
    "Look at the row\n"
    "  s  its source                           a  its instructions\n"
    "  c  its callers                          C  its callees\n"
    "  H  the hottest line or instruction      v  show or hide the lower pane\n"
    "  +  fold or unfold a branch              E  fold or unfold all\n"
    "Look at the profile\n"
    "  B  group by line, thread, data...       T  the call tree\n"
    "  I  sort by inclusive or self values     x  what to change (explain)\n"
    "  i  the recording, and its warnings      R  read it again\n"
    "Choose; t, S and m again undo the choice\n"
    "  e  an event; Tab takes the next         t  a thread\n"
    "  S  a state, such as blocked             m  the row's module\n"
    "  r  a region that the program marked\n"
    "Other\n"
    "  q  quit                                 ?  these keys\n";

static const char live_keys[] = "  p  pause, or go on                      w  save as a profile\n";

static void print_keys(const struct hotline_store *store, const struct hotline_terminal *terminal)
{
    g_autofree char *all = g_strconcat(keys, store->input->is_live ? live_keys : "", NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(all), "\n", -1);
    for (char **line = lines; *line; line++) {
        hotline_terminal_put(terminal, **line == ' ' ? HOTLINE_INK_PLAIN : HOTLINE_INK_BOLD, *line);
        fputc('\n', terminal->stream);
    }
}

static void print_events(const struct hotline_profile *profile, FILE *stream)
{
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        char total[HOTLINE_QUANTITY_TEXT_BYTES];
        g_autofree char *label = hotline_text_printable(event->label);
        fprintf(stream, "%16s  %s\n", hotline_value_text(event, event->total.value, total), label);
    }
}

static void print_groupings(FILE *stream)
{
    for (enum hotline_grouping by = 0; by < HOTLINE_GROUPINGS; by++)
        fprintf(stream, "%s\n", hotline_grouping_name(by));
}

static void print_each(const struct hotline_terminal *terminal, const char *label,
                       const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        hotline_terminal_item(terminal, HOTLINE_INK_BOLD, label, texts->pdata[i]);
}

static void print_about(const struct hotline_store *store, const struct hotline_flat *flat,
                        const struct hotline_terminal *terminal)
{
    hotline_summary_print(flat, terminal);
    print_each(terminal, "Note", flat->profile->notes);
    print_each(terminal, "Warning", flat->warnings);
    print_each(terminal, "Warning", hotline_sources_warnings(store->sources));
    print_each(terminal, "Advice", flat->advice);
}

static const struct hotline_call_site *site_of(const struct hotline_store *store, size_t index)
{
    return hotline_finding_line(hotline_explanation_finding(store->explanation, index)->site);
}

int hotline_pages_find_finding(struct hotline_store *store, const struct hotline_view_place *place)
{
    int in_function = -1;
    const guint count =
        place->module && hotline_store_explain(store) ? store->explanation->findings->len : 0;
    for (guint i = 0; i < count; i++) {
        const struct hotline_view_place own = hotline_view_place_of_site(site_of(store, i));
        const struct hotline_view_place outer =
            hotline_view_place_of_site(hotline_site_outermost(site_of(store, i)));
        if (own.module != place->module)
            continue;
        if (place->line && own.line == place->line && own.file == place->file)
            return (int)i;
        if (in_function < 0 &&
            (own.function == place->function || outer.function == place->function))
            in_function = (int)i;
    }
    return in_function;
}

void hotline_pages_print_finding(const struct hotline_store *store, size_t index,
                                 enum hotline_finding_length length,
                                 const struct hotline_terminal *terminal)
{
    static const struct {
        const char *field, *label;
        enum hotline_finding_length least_length;
    } parts[] = {{"stake", "At stake", HOTLINE_FINDING_SHORTEST},
                 {"source", "Source", HOTLINE_FINDING_WHOLE},
                 {"within", "Within", HOTLINE_FINDING_WHOLE},
                 {"inside", "Inside", HOTLINE_FINDING_WHOLE},
                 {"data", "Data", HOTLINE_FINDING_BESIDE_SOURCE},
                 {"allocation", "Made in", HOTLINE_FINDING_BESIDE_SOURCE},
                 {"evidence", "Evidence", HOTLINE_FINDING_BESIDE_SOURCE},
                 {"advice", "Advice", HOTLINE_FINDING_SHORTEST}};
    const json_t *finding = json_array_get(json_object_get(store->findings, "findings"), index);
    g_autofree char *title = g_strdup_printf("%zu. %s at %s", index + 1,
                                             json_string_value(json_object_get(finding, "kind")),
                                             json_string_value(json_object_get(finding, "place")));
    g_autofree char *inked = hotline_line_inked(HOTLINE_INK_HOT, title);
    fprintf(terminal->stream, "%s\n", inked);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *text = json_string_value(json_object_get(finding, parts[i].field));
        if (text && length >= parts[i].least_length)
            hotline_terminal_item(terminal, HOTLINE_INK_BOLD, parts[i].label, text);
    }
}

/* Returns the number of title lines. */
static size_t print_findings(struct hotline_view *view, const struct hotline_store *store,
                             struct hotline_capture *capture)
{
    const struct hotline_explanation *explanation = store->explanation;
    const struct hotline_terminal *terminal = &capture->terminal;
    hotline_terminal_item(terminal, HOTLINE_INK_BOLD, "Memory", explanation->summary);
    if (explanation->verdict)
        hotline_terminal_item(terminal, HOTLINE_INK_BOLD, "Verdict", explanation->verdict);
    const size_t title_count = hotline_capture_line_count(capture);
    for (guint i = 0; i < explanation->findings->len; i++) {
        hotline_pages_print_finding(store, i, HOTLINE_FINDING_WHOLE, terminal);
        fputc('\n', terminal->stream);
        const struct hotline_view_item item = {.place =
                                                   hotline_view_place_of_site(site_of(store, i))};
        while (view->items->len < hotline_capture_line_count(capture) - title_count)
            g_array_append_val(view->items, item);
    }
    return title_count;
}

bool hotline_pages_build(struct hotline_view *view, struct hotline_store *store,
                         struct hotline_error *error)
{
    const struct hotline_profile *profile = NULL;
    if (view->kind != HOTLINE_VIEW_HELP && !(profile = hotline_store_profile(store, error)))
        return false;
    if (view->kind == HOTLINE_VIEW_FINDINGS && !hotline_store_explain(store))
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                            "the profile has no cache misses to explain; record them with "
                            "'hotline record --cache -- COMMAND'");
    if (view->kind == HOTLINE_VIEW_ABOUT &&
        !(view->flat = hotline_store_table(store, &view->query, error)))
        return false;
    struct hotline_capture capture;
    hotline_capture_init(&capture, view->width);
    size_t title_count = 0;
    if (view->kind == HOTLINE_VIEW_HELP)
        print_keys(store, &capture.terminal);
    else if (view->kind == HOTLINE_VIEW_FINDINGS)
        title_count = print_findings(view, store, &capture);
    else if (view->kind == HOTLINE_VIEW_EVENTS)
        print_events(profile, capture.terminal.stream);
    else if (view->kind == HOTLINE_VIEW_GROUPINGS)
        print_groupings(capture.terminal.stream);
    else
        print_about(store, view->flat, &capture.terminal);
    g_clear_pointer(&view->flat, hotline_flat_destroy);
    hotline_view_take_lines(view, &capture, title_count);
    return true;
}
