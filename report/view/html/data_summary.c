/* The words of the summary: what was measured, and how far to trust it. */
#include "view/event_text.h"
#include "view/html/data.h"
#include "view/title.h"

#define NOTABLE_THREADLESS_PERCENT 5.0

static void add_fact(json_t *facts, const char *label, const char *text, const char *meaning,
                     bool notable)
{
    json_array_append_new(facts, json_pack("{so so so sb}", "label", hotline_html_text(label),
                                           "text", hotline_html_text(text), "meaning",
                                           hotline_html_text(meaning), "notable", notable));
}

static void add_account(json_t *facts, const struct hotline_calls *calls, size_t column)
{
    const struct hotline_call_event *shown = &calls->events[column];
    struct hotline_account account = hotline_event_account(shown->event);
    hotline_account_set_cut(&account, shown->event, hotline_call_event_cut_percent(shown));
    account.unattributed_percent = hotline_percent(shown->unattributed_value, account.value);
    account.unknown_part = "function";
    account.culprit = shown->culprit;
    account.corrected_percent = hotline_percent(shown->corrected_value, shown->matched.value);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    if (account.event.method != HOTLINE_METHOD_SIMULATED)
        add_fact(facts, "Samples", hotline_count_text(account.samples, number),
                 "rows with few samples are rough", false);
    add_fact(facts, "Method", words.method, "how the numbers were obtained", false);
    for (const struct hotline_fact *fact = words.facts; fact < words.facts + words.fact_count;
         fact++)
        add_fact(facts, fact->label, fact->figure, fact->sentence, fact->is_notable);
}

static void add_miss_rate(json_t *facts, const struct hotline_profile_event *event)
{
    char text[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *meaning = g_strdup_printf("of %s", event->accesses->heading);
    const struct hotline_miss_rate rate = hotline_miss_rate(event, hotline_event_sampled(event),
                                                            hotline_event_sampled(event->accesses));
    add_fact(facts, "Miss rate", hotline_miss_rate_text(rate, text), meaning, false);
}

json_t *hotline_html_event(const struct hotline_profile_event *event)
{
    return json_pack("{so sb sb sb sb sI}", "heading",
                     hotline_html_text(hotline_event_words(event)), "isTime",
                     event->record.unit == HOTLINE_UNIT_NS, "isSampled",
                     event->record.method != HOTLINE_METHOD_SIMULATED, "isEstimate",
                     hotline_event_is_probed(event), "hasStacks", event->has_running_stacks,
                     "total", (json_int_t)event->total.value);
}

static json_t *event_json(const struct hotline_calls *calls, size_t column)
{
    const struct hotline_profile_event *event = calls->events[column].event;
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    json_t *facts = json_array();
    g_autofree char *meaning = g_strdup_printf("all of %s in this page", event->label);
    add_fact(facts, hotline_event_words(event),
             hotline_value_text(event, event->total.value, number), meaning, false);
    if (event->accesses)
        add_miss_rate(facts, event);
    if (hotline_states_are_notable(event)) {
        g_autofree char *states = hotline_states_text(event);
        g_autofree char *text =
            g_strconcat(event->idle_value ? "of the active time: " : "", states, NULL);
        add_fact(facts, "States", text,
                 event->idle_value ? "of the time that is not idle" : "of all the time", false);
    }
    add_account(facts, calls, column);
    const double threadless = hotline_percent(event->threadless_value, event->total.value);
    if (threadless >= NOTABLE_THREADLESS_PERCENT)
        add_fact(
            facts, "Not in timeline", hotline_percent_text(threadless, number),
            "unsampled or lost in an unknown thread at an unknown time, and so in no selection",
            true);
    json_t *json = hotline_html_event(event);
    json_object_set_new(json, "facts", facts);
    return json;
}

static json_t *run_json(const struct hotline_profile_run *run)
{
    char duration[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autoptr(GString) text = g_string_new(run->path);
    g_string_append_printf(text, ": %s", run->command ? run->command : "unknown command");
    if (run->ended)
        g_string_append_printf(text, " (%s elapsed, exit status %u)",
                               hotline_duration_text(run->end.duration_ns, duration),
                               run->end.exit_status);
    return hotline_html_text(text->str);
}

static void append_texts(json_t *array, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(array, hotline_html_text(texts->pdata[i]));
}

static json_t *command_json(const struct hotline_profile *profile)
{
    const GPtrArray *runs = profile->runs;
    const struct hotline_profile_run *first = runs->pdata[0];
    g_autoptr(GString) text = g_string_new(first->command ? first->command : first->path);
    if (!hotline_profile_is_one_recording(profile))
        g_string_append_printf(text, "  (the first of %u profiles, added together)", runs->len);
    return hotline_html_text(text->str);
}

void hotline_html_add_summary(json_t *data, const struct hotline_calls *calls,
                              const struct hotline_sources *sources)
{
    const struct hotline_profile *profile = calls->profile;
    json_object_set_new(data, "command", command_json(profile));
    json_t *events = hotline_html_add_array(data, "events");
    for (size_t i = 0; i < calls->event_count; i++)
        json_array_append_new(events, event_json(calls, i));
    json_t *about = hotline_html_add_array(data, "about");
    for (guint i = 0; i < profile->runs->len; i++)
        json_array_append_new(about, run_json(profile->runs->pdata[i]));
    append_texts(about, profile->notes);
    append_texts(about, calls->advice);
    json_t *warnings = hotline_html_add_array(data, "warnings");
    append_texts(warnings, profile->caveats);
    append_texts(warnings, profile->warnings);
    for (guint i = 0; i < calls->warnings->len; i++) {
        const char *text = calls->warnings->pdata[i];
        json_array_append_new(hotline_calls_comment_is_minor(calls, text) ? about : warnings,
                              hotline_html_text(text));
    }
    if (sources)
        append_texts(warnings, hotline_sources_warnings(sources));
}
