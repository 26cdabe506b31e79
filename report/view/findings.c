#include "view/findings.h"

#include "base/quantity.h"
#include "query/own_code.h"
#include "view/fields.h"
#include "view/next_step.h"
#include "view/summary.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>

#define MOST_NAME_COLUMNS 80

static const char *function_of(const struct hotline_call_site *site)
{
    return site->function->name ? site->function->name : site->source_name;
}

/* These four are for the caller to free. */
static char *place_of(const struct hotline_call_site *site)
{
    const bool has_line = site->file && site->line;
    g_autofree char *file =
        g_path_get_basename(has_line ? site->file : site->function->module->path);
    GString *place = g_string_new(file);
    if (has_line)
        g_string_append_printf(place, ":%u", site->line);
    else
        g_string_append_printf(place, "+%#" PRIx64, site->address);
    if (function_of(site)) {
        g_autofree char *name = hotline_text_printable(function_of(site));
        g_autofree char *fitted =
            hotline_text_fit(name, MOST_NAME_COLUMNS, HOTLINE_CUT_FUNCTION, "...");
        g_string_append_printf(place, " in %s", fitted);
    }
    return g_string_free(place, false);
}

/* The line of an accessor that was inlined says little by itself. The library's template that a
 * closure was inlined into says less. */
static char *caller_of(const struct hotline_memory_finding *finding)
{
    const struct hotline_call_site *site = hotline_finding_line(finding->site);
    const struct hotline_call_site *caller = hotline_site_outermost(site);
    while (hotline_site_is_own(site) && !hotline_site_is_own(caller))
        caller++;
    return caller != site ? place_of(caller) : NULL;
}

/* An estimate has two digits at most. */
static char *stake_of(const struct hotline_explanation *explanation,
                      const struct hotline_memory_finding *finding)
{
    const struct hotline_profile_event *whole = explanation->whole;
    const double percent = hotline_explanation_percent(explanation, finding->value);
    if (whole == explanation->cost)
        return g_strdup_printf("%.0f%% of %s", percent, whole->heading);
    if (finding->is_understated && percent < 1)
        return g_strdup("not known, as the threads hardly ran at once");
    const double ms = percent / 100 * (double)whole->total.value / HOTLINE_NS_PER_MS;
    const double unit = pow(10, floor(log10(MAX(ms, 10))) - 1), rounded = round(ms / unit) * unit;
    return g_strdup_printf("about %g %s, %.0f%% of the CPU time%s",
                           rounded < 1000 ? rounded : rounded / 1000, rounded < 1000 ? "ms" : "s",
                           percent, finding->is_understated ? ", and more on idle cores" : "");
}

static char *source_of(const struct hotline_memory_finding *finding,
                       struct hotline_sources *sources)
{
    const struct hotline_call_site *site = hotline_finding_line(finding->site);
    const char *text =
        sources && site->file && site->line
            ? hotline_sources_line(sources, site->function->module, site->file, site->line)
            : NULL;
    return text ? g_strstrip(g_strdup(text)) : NULL;
}

static void print_item(const struct hotline_terminal *terminal, const char *label, const char *text)
{
    if (text)
        hotline_terminal_item(terminal, HOTLINE_INK_BOLD, label, text);
}

static void print_finding(const struct hotline_explanation *explanation, size_t index,
                          struct hotline_sources *sources, const struct hotline_terminal *terminal)
{
    const struct hotline_memory_finding *finding = hotline_explanation_finding(explanation, index);
    g_autofree char *place = place_of(hotline_finding_line(finding->site)),
                    *stake = stake_of(explanation, finding);
    g_autofree char *source = source_of(finding, sources), *caller = caller_of(finding);
    g_autofree char *inside = finding->inside ? place_of(finding->inside) : NULL;
    g_autofree char *title = g_strdup_printf("%zu. %s at %s", index + 1,
                                             hotline_finding_kind_name(finding->kind), place);
    g_autofree char *printable = hotline_text_printable(title);
    g_autofree char *fitted =
        hotline_text_fit(printable, terminal->width ? terminal->width : SIZE_MAX, HOTLINE_CUT_END,
                         terminal->ellipsis);
    fputc('\n', terminal->stream);
    hotline_terminal_put(terminal, HOTLINE_INK_HOT, fitted);
    fputc('\n', terminal->stream);
    print_item(terminal, "At stake", stake);
    print_item(terminal, "Source", source);
    print_item(terminal, "Within", caller);
    print_item(terminal, "Inside", inside);
    print_item(terminal, "Data", finding->data);
    print_item(terminal, "Made in", finding->allocation);
    print_item(terminal, "Evidence", finding->evidence);
    print_item(terminal, "Advice", finding->advice);
}

void hotline_findings_print_text(const struct hotline_explanation *explanation,
                                 struct hotline_sources *sources,
                                 const struct hotline_text_style *style, FILE *stream)
{
    const struct hotline_terminal terminal = hotline_terminal_for_view(stream, style->is_verbose);
    const struct hotline_calls *calls = explanation->calls;
    const struct hotline_profile_run *run = calls->profile->runs->pdata[0];
    g_autofree char *command = hotline_text_printable(run->command ? run->command : run->path);
    g_autofree char *fitted = hotline_text_fit(
        command,
        terminal.width && !terminal.is_verbose ? terminal.width - HOTLINE_ITEM_MARGIN : SIZE_MAX,
        HOTLINE_CUT_END, terminal.ellipsis);
    print_item(&terminal, "Command", fitted);
    print_item(&terminal, "Memory", explanation->summary);
    g_autoptr(GArray) notes = hotline_remarks_create();
    hotline_remarks_add_notes(notes, calls->profile);
    hotline_remarks_print_above(notes, 0, &terminal);
    print_item(&terminal, "Verdict", explanation->verdict);
    for (size_t i = 0; i < explanation->findings->len; i++)
        print_finding(explanation, i, sources, &terminal);
    g_autoptr(GArray) footer = hotline_remarks_create();
    hotline_remarks_move_below(notes, footer);
    hotline_footer_add(footer, "Warning", calls->profile->warnings, calls, &terminal);
    hotline_footer_add(footer, "Warning", calls->warnings, calls, &terminal);
    hotline_footer_add(footer, "Warning", hotline_sources_warnings(sources), calls, &terminal);
    if (explanation->findings->len)
        hotline_footer_add(footer, "Advice", calls->advice, calls, &terminal);
    hotline_print_ending(footer, hotline_step_after_findings(explanation, style), &terminal);
}

static json_t *finding_json(const struct hotline_explanation *explanation,
                            const struct hotline_memory_finding *finding,
                            struct hotline_sources *sources)
{
    const struct hotline_call_site *site = hotline_finding_line(finding->site);
    g_autofree char *place = place_of(hotline_finding_line(finding->site)),
                    *stake = stake_of(explanation, finding);
    g_autofree char *source = source_of(finding, sources), *caller = caller_of(finding);
    g_autofree char *inside = finding->inside ? place_of(finding->inside) : NULL;
    const struct {
        const char *name;
        json_t *value;
    } fields[] = {
        {"kind", json_string(hotline_finding_kind_name(finding->kind))},
        {"file", hotline_json_text(site->file)},
        {"line", site->line ? json_integer(site->line) : json_null()},
        {"function", hotline_json_text(function_of(site))},
        {"module", hotline_json_text(site->function->module->path)},
        {"place", hotline_json_text(place)},
        {"source", hotline_json_text(source)},
        {"within", hotline_json_text(caller)},
        {"inside", hotline_json_text(inside)},
        {"data", hotline_json_text(finding->data)},
        {"type", hotline_json_text(finding->type)},
        {"field", hotline_json_text(finding->field)},
        {"allocation", hotline_json_text(finding->allocation)},
        {"value", json_integer((json_int_t)MIN(finding->value, (double)(INT64_MAX / 2)))},
        {"percent", json_real(hotline_explanation_percent(explanation, finding->value))},
        {"stake", hotline_json_text(stake)},
        {"evidence", hotline_json_text(finding->evidence)},
        {"advice", hotline_json_text(finding->advice)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i].name, fields[i].value);
    return object;
}

json_t *hotline_findings_json(const struct hotline_explanation *explanation,
                              struct hotline_sources *sources)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < explanation->findings->len; i++)
        json_array_append_new(
            findings,
            finding_json(explanation, hotline_explanation_finding(explanation, i), sources));
    return json_pack("{so so so ss so so}", "summary", hotline_json_text(explanation->summary),
                     "verdict", hotline_json_text(explanation->verdict), "percent_of",
                     hotline_json_text(explanation->whole->label), "unit",
                     hotline_unit_name(explanation->whole->record.unit), "notes",
                     hotline_json_texts(explanation->calls->profile->notes), "findings", findings);
}
