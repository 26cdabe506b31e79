#include "view/html/page.h"

#include "view/html/data.h"

#include <string.h>

#define DATA_MARKER "@PROFILE@"

/* page/page.html and page/diff.html, with their styles and scripts in place. */
static const unsigned char profile_template[] = {
#include "html_page.inc"
    0};
static const unsigned char diff_template[] = {
#include "html_diff.inc"
    0};

/* Only a '<' can end a script element or open a comment in it, and JSON has it only in strings. */
static int write_escaped(const char *json, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs("\\u003c", stream);
        else
            putc_unlocked(json[i], stream);
    }
    return 0;
}

/* Takes `data`. `calls`, if given, adds its nodes. */
static void write_page(const unsigned char *template, json_t *data,
                       const struct hotline_calls *calls, FILE *stream)
{
    const char *text = (const char *)template, *marker = strstr(text, DATA_MARKER);
    fwrite(text, 1, (size_t)(marker - text), stream);
    putc('{', stream);
    json_dump_callback(data, write_escaped, stream, JSON_COMPACT | JSON_EMBED);
    if (calls) {
        putc(',', stream);
        hotline_html_write_nodes(calls, stream);
    }
    putc('}', stream);
    fputs(marker + strlen(DATA_MARKER), stream);
    json_decref(data);
}

/* After --cache, a program that lost no time would otherwise open on empty panels. */
static json_int_t first_event(const struct hotline_query *query, const struct hotline_calls *calls)
{
    if (query->event_names || calls->events[0].event->total.value)
        return 0;
    for (size_t i = 1; i < calls->event_count; i++)
        if (hotline_event_is_cpu_time(&calls->events[i].event->record))
            return (json_int_t)i;
    return 0;
}

void hotline_html_write(struct hotline_profile *profile, const struct hotline_query *query,
                        const struct hotline_calls *calls,
                        const struct hotline_explanation *explanation,
                        struct hotline_sources *sources, FILE *stream)
{
    json_t *data = json_object();
    hotline_html_add_calls(data, calls, sources);
    hotline_html_add_findings(data, calls, explanation, sources);
    hotline_html_add_tables(data, profile, query, calls, sources);
    hotline_html_add_summary(data, calls, sources);
    json_object_set_new(data, "firstEvent", json_integer(first_event(query, calls)));
    write_page(profile_template, data, calls, stream);
}

void hotline_html_write_diff(const struct hotline_diff *diff, const struct hotline_gate *gate,
                             FILE *stream)
{
    write_page(diff_template, hotline_html_diff_data(diff, gate), NULL, stream);
}
