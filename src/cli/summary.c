#include "cli/summary.h"

#include "base/quote.h"
#include "cli/burst_summary.h"
#include "cmdline/say.h"
#include "collect/preamble.h"
#include "format/account.h"
#include "unwind/unwinder.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From this share on, the summary says what to do about it. */
#define NOTABLE_PERCENT 10
/* Starting and ending a program take some waiting of their own. */
#define SHORTEST_NOTABLE_WAIT_NS (150 * HOTLINE_NS_PER_MS)
#define LONGEST_TICK_NS (10 * HOTLINE_NS_PER_MS)

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* Whether the run's length alone explains that a clock has no sample. */
static bool is_too_brief(const struct hotline_account *account)
{
    const struct hotline_event_record *event = &account->event;
    if (event->quantity != HOTLINE_QUANTITY_CPU_TIME)
        return false;
    const uint64_t period_ns =
        event->period ? event->period : HOTLINE_NS_PER_SECOND / event->frequency_hz;
    return account->value / 2 < period_ns + LONGEST_TICK_NS;
}

static struct hotline_account account_of(const struct hotline_recording *recording, uint32_t id)
{
    const struct hotline_plan *plan = &recording->plan;
    const struct hotline_event *event = &plan->events.items[id];
    const struct hotline_event_record record = hotline_event_record_of(event, &plan->uses[id]);
    struct hotline_collector *collector = recording->profile.collector;
    struct hotline_account account =
        hotline_account_of_totals(&record, hotline_collector_totals(collector, id),
                                  hotline_collector_unplaced_kernel(collector, id));
    if (account.kernel_value && !event->has_own_scope)
        account.needs_root = recording->pid || hotline_agent_obstacle(recording->command[0]);
    /* The unwinder does not count each event's stacks apart, so the main one speaks for all. */
    if (plan->unwinder && !id && !event->is_wall)
        account.cut_percent = percent(plan->unwinder->cut_stacks, plan->unwinder->stacks);
    return account;
}

/* A report has rows for these shares, and the recorder has no table. */
static void print_missing_shares(const struct hotline_plan *plan,
                                 const struct hotline_account *account)
{
    char lost[HOTLINE_QUANTITY_TEXT_BYTES], unsampled[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_percent_text(percent(account->unsampled_value, account->value), unsampled);
    hotline_say(
        "  %s lost, %s unsampled; %s source", hotline_percent_text(account->lost_percent, lost),
        account->is_uncounted ? "an unknown share" : unsampled, hotline_source_name(plan->source));
}

/* A profile of CPU time then explains the smaller part of the run. */
static bool mostly_waited(const struct hotline_recording *recording,
                          const struct hotline_account *account)
{
    return account->event.quantity == HOTLINE_QUANTITY_CPU_TIME && !account->is_uncounted &&
           !recording->had_no_chance && !hotline_plan_is_wall(&recording->plan) &&
           2 * account->value < recording->sampled_ns &&
           account->value + SHORTEST_NOTABLE_WAIT_NS < recording->sampled_ns;
}

static void print_waiting(const struct hotline_recording *recording)
{
    char ran[HOTLINE_QUANTITY_TEXT_BYTES], all[HOTLINE_QUANTITY_TEXT_BYTES];
    for (uint32_t id = 0; id < recording->plan.events.count; id++) {
        const struct hotline_account account = account_of(recording, id);
        if (!mostly_waited(recording, &account))
            continue;
        hotline_say(
            "the program mostly waited: it ran for %s of %s; to see where, record with --wall",
            hotline_duration_text(account.value, ran),
            hotline_duration_text(recording->sampled_ns, all));
        return;
    }
}

static void print_states(const struct hotline_recording *recording,
                         const struct hotline_account *account)
{
    const struct hotline_wait_totals *waited =
        hotline_collector_waited(recording->profile.collector);
    char running[HOTLINE_QUANTITY_TEXT_BYTES], runnable[HOTLINE_QUANTITY_TEXT_BYTES],
        blocked[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_say(
        "  %s running, %s runnable, %s blocked",
        hotline_duration_text(account->value - waited->runnable_ns - waited->blocked_ns, running),
        hotline_duration_text(waited->runnable_ns, runnable),
        hotline_duration_text(waited->blocked_ns, blocked));
}

static void print_event(const struct hotline_recording *recording, uint32_t id)
{
    const struct hotline_plan *plan = &recording->plan;
    const struct hotline_account account = account_of(recording, id);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    hotline_say("%s: %s", account.event.name, words.headline);
    if (plan->source == HOTLINE_SOURCE_SIMULATOR || plan->uses[id].is_derived ||
        plan->uses[id].shares_previous)
        return;
    if (account.event.quantity == HOTLINE_QUANTITY_WALL_TIME)
        print_states(recording, &account);
    print_missing_shares(plan, &account);
    for (size_t i = 0; i < words.fact_count; i++)
        hotline_say("  %s", words.facts[i].sentence);
    if (!account.samples && is_too_brief(&account) && !recording->had_no_chance)
        hotline_say("  the program used too little CPU time: run it longer or raise -F");
}

static void print_why_cut(const struct hotline_plan *plan)
{
    const struct hotline_unwinder *unwinder = plan->unwinder;
    if (!unwinder || !unwinder->stacks)
        return;
    if (unwinder->deep_stacks)
        hotline_say("%.1f%% of the stacks are deeper than the %u bytes copied%s",
                    percent(unwinder->deep_stacks, unwinder->stacks), plan->stack_bytes,
                    plan->stack_bytes < HOTLINE_MAX_STACK_BYTES ? "" : ", which is the limit");
    if (plan->source == HOTLINE_SOURCE_KERNEL &&
        percent(unwinder->short_copies, unwinder->stacks) >= NOTABLE_PERCENT)
        hotline_say(
            "the kernel stops copying a stack at a page that was never touched, as in a large "
            "buffer; --source agent does not");
}

static void print_traces(const struct hotline_recording *recording)
{
    const struct hotline_trace_totals *traced =
        hotline_collector_traced(recording->profile.collector);
    char kept[HOTLINE_QUANTITY_TEXT_BYTES], traces[HOTLINE_QUANTITY_TEXT_BYTES];
    if (traced->traces)
        hotline_say(
            "%s branch records in %s traces, %.1f%% dropped",
            hotline_count_text(traced->stretches, kept), hotline_count_text(traced->traces, traces),
            percent(traced->dropped_stretches, traced->stretches + traced->dropped_stretches));
    else if (recording->plan.fdo == HOTLINE_FDO_BY_HARDWARE)
        hotline_say("no sample brought branch records, which some VMs accept and then withhold; "
                    "--fdo=samples does without them");
    else if (recording->plan.fdo && recording->plan.fdo != HOTLINE_FDO_BY_STACKS)
        hotline_say("no branch records: 'hotline fdo' will infer its counts from the samples");
    if (recording->plan.lookahead_obstacle.status)
        hotline_say("  no look-ahead: %s", recording->plan.lookahead_obstacle.detail);
}

/* The next command, up to the profile's name. The caller frees it. */
static char *next_command(const struct hotline_recording *recording)
{
    if (!recording->plan.fdo)
        return strdup(recording->plan.unwinder && !recording->plan.bursts.use
                          ? "hotline report --tree"
                          : "hotline report --by line");
    return strdup("hotline fdo");
}

static void print_several_files(const struct hotline_recording *recording)
{
    const struct hotline_file_series *series = &recording->series;
    char *command = next_command(recording), *all = hotline_naming_glob(&series->naming);
    char earlier[96] = "";
    const uint64_t kept = series->rotation.kept_files;
    if (series->file_count > 1)
        snprintf(earlier, sizeof earlier, ", the last of %" PRIu64 " files", series->file_count);
    if (kept && kept < series->file_count)
        snprintf(earlier + strlen(earlier), sizeof earlier - strlen(earlier), " (%" PRIu64 " kept)",
                 kept);
    if (command && all)
        hotline_say("%swrote %s%s; next: %s %s",
                    series->naming.rank ? "that was rank 0, which " : "", series->path, earlier,
                    command, all);
    free(all);
    free(command);
}

static void print_next_step(const struct hotline_recording *recording)
{
    char *command = next_command(recording);
    const char *path = recording->series.path, *old = recording->profile.output.old_path;
    const char *const words[] = {"--", path, NULL};
    const bool is_default = strcmp(path, HOTLINE_DEFAULT_PROFILE) == 0;
    char *operands = hotline_quote_words(words + (path[0] != '-'));
    if (command && operands)
        hotline_say("wrote %s%s%s; next: %s%s%s", path,
                    *old ? " and kept the previous one as " : "", old, command,
                    is_default ? "" : " ", is_default ? "" : operands);
    free(operands);
    free(command);
}

void hotline_print_summary(const struct hotline_recording *recording)
{
    const struct hotline_plan *plan = &recording->plan;
    const int fatal_signal = recording->child.fatal_signal;
    if (fatal_signal)
        hotline_say("%s ended on signal %d (%s)", recording->command[0], fatal_signal,
                    strsignal(fatal_signal));
    for (uint32_t i = 0; i < plan->events.count; i++)
        print_event(recording, i);
    print_waiting(recording);
    print_why_cut(plan);
    hotline_print_bursts(plan, recording->source->burst_totals);
    print_traces(recording);
    const struct hotline_note_record *note;
    for (size_t i = 0; (note = hotline_collector_note_at(recording->profile.collector, i)); i++)
        hotline_say("note: %s", note->text);
    if (recording->series.naming.rank || recording->series.file_count > 1)
        print_several_files(recording);
    else if (!recording->profile.output.is_stream)
        print_next_step(recording);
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
