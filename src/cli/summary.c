#include "cli/summary.h"

#include "base/quote.h"
#include "cli/summary_facts.h"
#include "cmdline/say.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Two rows of a terminal. Several warnings that take more are cut to their statements there. A log
 * keeps them whole, as its reader may not have the profile. */
#define LONGEST_WARNINGS_BYTES 160

struct line {
    char text[HOTLINE_MESSAGE_BYTES];
};

/* The separator is left out at the start of the line. */
__attribute__((format(printf, 3, 4))) static void append(struct line *line, const char *separator,
                                                         const char *format, ...)
{
    size_t length = strlen(line->text);
    snprintf(line->text + length, sizeof line->text - length, "%s", length ? separator : "");
    length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

/* Of the events that an option has brought: the main one, the main count of misses, and the time
 * that gives them a scale. */
static bool is_in_headline(const struct hotline_recording *recording,
                           const struct hotline_summary_style *style, uint32_t id)
{
    const struct hotline_plan *plan = &recording->plan;
    for (uint32_t i = 0; i < style->asked.count; i++)
        if (strcmp(style->asked.items[i].name, plan->events.items[id].name) == 0)
            return true;
    return id == 0 || hotline_event_is_clock(&plan->events.items[id]) ||
           (id == 1 && plan->uses[0].quantity == HOTLINE_QUANTITY_TIME_LOST);
}

static void append_waits(struct line *line, const struct hotline_recording *recording)
{
    const struct hotline_wait_totals *waited =
        hotline_collector_waited(recording->profile.collector);
    char time[HOTLINE_QUANTITY_TEXT_BYTES];
    append(line, " ", "with %s of waiting",
           hotline_duration_text(waited->blocked_ns + waited->runnable_ns, time));
}

/* A derived event has no samples of its own. */
static void print_headline(const struct hotline_recording *recording,
                           const struct hotline_summary_style *style)
{
    const struct hotline_plan *plan = &recording->plan;
    struct line line = {""}, methods = {""};
    char amount[HOTLINE_AMOUNT_TEXT_BYTES], count[HOTLINE_QUANTITY_TEXT_BYTES];
    uint64_t samples = 0;
    for (uint32_t id = 0; id < plan->events.count; id++) {
        if (!is_in_headline(recording, style, id))
            continue;
        const struct hotline_account account = hotline_recording_account(recording, id);
        struct hotline_account_text words;
        hotline_account_describe(&account, &words);
        append(&line, ", ", "%s", hotline_account_amount_text(&account, amount));
        if (account.event.quantity == HOTLINE_QUANTITY_WALL_TIME)
            append_waits(&line, recording);
        if (!strstr(methods.text, words.brief_method))
            append(&methods, "; ", "%s", words.brief_method);
        samples += plan->uses[id].is_derived ? 0 : account.samples;
    }
    if (plan->source != HOTLINE_SOURCE_SIMULATOR)
        append(&line, ", ", "%s sample%s", hotline_count_text(samples, count),
               samples == 1 ? "" : "s");
    const uint64_t branches = hotline_collector_traced(recording->profile.collector)->stretches;
    if (branches)
        append(&line, ", ", "%s branch records", hotline_count_text(branches, count));
    if (branches && plan->fdo == HOTLINE_FDO_BY_LOOKAHEAD)
        append(&methods, "; ", "look-ahead");
    hotline_say("%s (%s)", line.text, methods.text);
}

struct warnings {
    struct line whole, brief;
    unsigned count;
    bool is_any_cut;
    bool names_events;
    enum hotline_summary_remark_kind least_kind;
};

static void gather_warning(void *context, const struct hotline_summary_remark *remark)
{
    struct warnings *warnings = context;
    if (remark->kind < warnings->least_kind)
        return;
    const bool is_named = remark->event && warnings->names_events;
    const char *event = is_named ? remark->event : "", *colon = is_named ? ": " : "";
    const size_t kept = remark->needed_bytes;
    append(&warnings->whole, ". Also, ", "%s%s%s", event, colon, remark->text);
    append(&warnings->brief, "; ", "%s%s%.*s", event, colon, (int)kept, remark->text);
    warnings->is_any_cut |= remark->text[kept] != '\0';
    warnings->count++;
}

static void print_briefly(const struct hotline_recording *recording,
                          const struct hotline_summary_style *style, const struct line *crash)
{
    print_headline(recording, style);
    const bool is_about_time = !style->is_of_cache && !recording->plan.fdo;
    struct warnings warnings = {
        .whole = *crash,
        .brief = *crash,
        .count = *crash->text != '\0',
        .names_events = recording->plan.events.count > 1,
        .least_kind = is_about_time ? HOTLINE_SUMMARY_TIME_WARNING : HOTLINE_SUMMARY_WARNING,
    };
    for (uint32_t id = 0; id < recording->plan.events.count; id++)
        if (is_in_headline(recording, style, id))
            hotline_remarks_on_event(recording, id, gather_warning, &warnings);
    hotline_remarks_on_recording(recording, gather_warning, &warnings);
    if (warnings.count > 1 && warnings.is_any_cut && isatty(STDERR_FILENO) &&
        strlen(warnings.whole.text) > LONGEST_WARNINGS_BYTES)
        hotline_say("%s (more in the report)", warnings.brief.text);
    else if (warnings.count)
        hotline_say("%s", warnings.whole.text);
}

static void print_remark(void *context, const struct hotline_summary_remark *remark)
{
    (void)context;
    hotline_say("%s%s", remark->event ? "  " : "", remark->text);
}

static void print_in_full(const struct hotline_recording *recording, const struct line *crash)
{
    if (*crash->text)
        hotline_say("%s", crash->text);
    for (uint32_t id = 0; id < recording->plan.events.count; id++) {
        const struct hotline_account account = hotline_recording_account(recording, id);
        struct hotline_account_text words;
        hotline_account_describe(&account, &words);
        hotline_say("%s: %s", account.event.name, words.headline);
        hotline_remarks_on_event(recording, id, print_remark, NULL);
    }
    hotline_remarks_on_recording(recording, print_remark, NULL);
}

/* Up to the profile's name. Of a running process, --cache may have got only the time. */
static const char *next_command(const struct hotline_recording *recording,
                                const struct hotline_summary_style *style)
{
    const struct hotline_plan *plan = &recording->plan;
    if (plan->fdo)
        return "hotline fdo";
    if (style->is_of_cache &&
        hotline_recording_account(recording, 0).event.quantity != HOTLINE_QUANTITY_CPU_TIME)
        return "hotline explain";
    return plan->unwinder ? "hotline report --tree" : "hotline report --by line";
}

static const char *why_renamed(const struct hotline_recording *recording)
{
    return recording->profile.output.is_contested ? "another recording was using that name; " : "";
}

static void print_several_files(const struct hotline_recording *recording, const char *command)
{
    const struct hotline_file_series *series = &recording->series;
    char *all = hotline_naming_glob(&series->naming);
    char earlier[96] = "";
    const uint64_t kept = series->rotation.kept_files;
    if (series->file_count > 1)
        snprintf(earlier, sizeof earlier, ", the last of %" PRIu64 " files", series->file_count);
    if (kept && kept < series->file_count)
        snprintf(earlier + strlen(earlier), sizeof earlier - strlen(earlier), " (%" PRIu64 " kept)",
                 kept);
    if (all)
        hotline_say("%s%swrote %s%s; next: %s %s", why_renamed(recording),
                    series->naming.rank ? "that was rank 0, which " : "", series->path, earlier,
                    command, all);
    free(all);
}

static void print_next_step(const struct hotline_recording *recording, const char *command)
{
    const char *path = recording->series.path, *old = recording->profile.output.old_path;
    const char *const words[] = {"--", path, NULL};
    const bool is_default = strcmp(path, HOTLINE_DEFAULT_PROFILE) == 0;
    char *operands = hotline_quote_words(words + (path[0] != '-'));
    if (operands)
        hotline_say("%swrote %s%s%s; next: %s%s%s", why_renamed(recording), path,
                    *old ? " and kept the previous one as " : "", old, command,
                    is_default ? "" : " ", is_default ? "" : operands);
    free(operands);
}

void hotline_print_summary(const struct hotline_recording *recording,
                           const struct hotline_summary_style *style)
{
    const int fatal_signal = recording->child.fatal_signal;
    struct line crash = {""};
    if (fatal_signal)
        append(&crash, "", "%s ended on signal %d (%s)", recording->command[0], fatal_signal,
               strsignal(fatal_signal));
    if (style->is_verbose)
        print_in_full(recording, &crash);
    else
        print_briefly(recording, style, &crash);
    if (recording->series.naming.rank || recording->series.file_count > 1)
        print_several_files(recording, next_command(recording, style));
    else if (!recording->profile.output.is_stream)
        print_next_step(recording, next_command(recording, style));
}

void hotline_print_trouble(const struct hotline_recording *recording)
{
    const uint32_t rank = recording->series.naming.rank - 1;
    const int fatal_signal = recording->child.fatal_signal;
    uint64_t lost = 0;
    for (uint32_t i = 0; i < recording->plan.events.count; i++)
        lost += hotline_collector_totals(recording->profile.collector, i)->lost_samples;
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    /* With these a launcher ends all ranks at once. */
    if (fatal_signal && fatal_signal != SIGTERM && fatal_signal != SIGINT)
        hotline_say("rank %u: %s ended on signal %d (%s)", rank, recording->command[0],
                    fatal_signal, strsignal(fatal_signal));
    else if (lost)
        hotline_say("rank %u: %s samples were lost; sample less often, with -F or -c", rank,
                    hotline_count_text(lost, count));
}
