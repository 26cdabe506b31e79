#include "view/title.h"

#include "view/event_text.h"
#include "view/text.h"

#include <string.h>

#define LEAST_SUBJECT_COLUMNS 12

char *hotline_amount_text(const struct hotline_profile_event *event)
{
    char value[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_value_text(event, event->total.value, value);
    if (hotline_event_is_cpu_time(&event->record))
        return g_strconcat(value, " of CPU time", NULL);
    if (hotline_event_is_wall_time(event))
        return g_strconcat(value, " of wall time in all threads", NULL);
    if (event->record.quantity == HOTLINE_QUANTITY_TIME_LOST)
        return g_strconcat(value, " lost to cache misses", NULL);
    return g_strconcat(value, event->record.unit == HOTLINE_UNIT_NS ? " of " : " ", event->heading,
                       NULL);
}

static bool is_sampled(const struct hotline_profile_event *event)
{
    return event->record.method != HOTLINE_METHOD_PROBE &&
           event->record.method != HOTLINE_METHOD_SIMULATED;
}

static void append_measure(GString *text, const struct hotline_flat *flat, bool is_brief)
{
    const struct hotline_profile_event *event = flat->events[0].event;
    const struct hotline_account account = hotline_event_account(event);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *amount = hotline_amount_text(event);
    g_string_append(text, amount);
    if (hotline_time_range_is_set(flat->profile->time))
        g_string_append(text, " in the time range");
    if (is_sampled(event) && !is_brief)
        g_string_append_printf(text, ", %s sample%s", hotline_count_text(account.samples, number),
                               account.samples == 1 ? "" : "s");
    g_string_append_printf(text, " (%s)", words.brief_method);
}

/* What must not be cut with the command. */
static void append_runs(GString *text, const struct hotline_profile *profile)
{
    const struct hotline_profile_run *first = profile->runs->pdata[0];
    bool commands_differ = false;
    for (guint i = 1; i < profile->runs->len; i++) {
        const struct hotline_profile_run *run = profile->runs->pdata[i];
        commands_differ |= g_strcmp0(run->command, first->command) != 0;
    }
    if (commands_differ)
        g_string_append(text, " and others");
    if (profile->runs->len > 1 && first->rank && first->rank->has_number && profile->ranks->len > 1)
        g_string_append_printf(text, " (%u ranks)", profile->ranks->len);
    else if (profile->runs->len > 1)
        g_string_append_printf(text, " (%u %s)", profile->runs->len,
                               hotline_profile_is_one_recording(profile) ? "parts" : "files");
    else if (first->ended && first->end.exit_status)
        g_string_append_printf(text, " (exit status %u)", first->end.exit_status);
}

/* All that follows the subject. */
static char *describe(const struct hotline_flat *flat, bool tells_runs, bool is_brief)
{
    g_autoptr(GString) text = g_string_new("");
    if (tells_runs)
        append_runs(text, flat->profile);
    append_measure(g_string_append(text, ": "), flat, is_brief);
    return hotline_text_printable(text->str);
}

char *hotline_title_text(const struct hotline_flat *flat, const char *subject, size_t width,
                         const char *ellipsis)
{
    const struct hotline_profile_run *run = flat->profile->runs->pdata[0];
    const char *command = run->command && *run->command ? run->command : run->path;
    g_autofree char *name = hotline_text_printable(subject ? subject : command);
    g_autofree char *rest = describe(flat, !subject, false);
    if (!width)
        return g_strconcat(name, rest, NULL);
    const size_t least = MIN(hotline_text_width(name), LEAST_SUBJECT_COLUMNS);
    if (least + hotline_text_width(rest) > width) {
        g_free(rest);
        rest = describe(flat, !subject, true);
    }
    const size_t room = MAX(least, width - MIN(width, hotline_text_width(rest)));
    /* A program's folder says less than its name and arguments. */
    const char *start = name;
    if (!subject && hotline_text_width(name) > room) {
        const char *slash = memrchr(name, '/', strcspn(name, " "));
        start = slash ? slash + 1 : name;
    }
    g_autofree char *fitted =
        hotline_text_fit(start, room, subject ? HOTLINE_CUT_START : HOTLINE_CUT_END, ellipsis);
    g_autofree char *title = g_strconcat(fitted, rest, NULL);
    return hotline_text_fit(title, width, HOTLINE_CUT_END, ellipsis);
}
