#include "cli/summary_facts.h"

#include "collect/preamble.h"
#include "source/agent/burst_figures.h"
#include "unwind/unwinder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* With fewer, the shares are rough. */
#define ENOUGH_BURSTS 50
/* From this share on, the summary says what to do about it. */
#define NOTABLE_PERCENT 10
/* Starting and ending a program take some waiting of their own. */
#define SHORTEST_NOTABLE_WAIT_NS (150 * HOTLINE_NS_PER_MS)
#define LONGEST_TICK_NS (10 * HOTLINE_NS_PER_MS)

struct listener {
    hotline_remark_taker *take;
    void *context;
    const char *event;
};

__attribute__((format(printf, 3, 4))) static void
remark(const struct listener *to, enum hotline_summary_remark_kind kind, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    to->take(to->context, &(struct hotline_summary_remark){to->event, text, kind, strlen(text)});
}

static void quote_report(const struct listener *to, enum hotline_summary_remark_kind kind,
                         const char *text, size_t statement_bytes)
{
    to->take(to->context, &(struct hotline_summary_remark){to->event, text, kind, statement_bytes});
}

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

struct hotline_account hotline_recording_account(const struct hotline_recording *recording,
                                                 uint32_t id)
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
static void tell_missing_shares(const struct listener *to, const struct hotline_plan *plan,
                                const struct hotline_account *account)
{
    char lost[HOTLINE_QUANTITY_TEXT_BYTES], unsampled[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_percent_text(percent(account->unsampled_value, account->value), unsampled);
    remark(to, HOTLINE_SUMMARY_DETAIL, "%s lost, %s unsampled; %s source",
           hotline_percent_text(account->lost_percent, lost),
           account->is_uncounted ? "an unknown share" : unsampled,
           hotline_source_name(plan->source));
}

/* A profile of CPU time then explains the smaller part of the run. */
static bool mostly_waited(const struct hotline_recording *recording,
                          const struct hotline_account *account)
{
    return account->event.quantity == HOTLINE_QUANTITY_CPU_TIME && !account->is_uncounted &&
           !recording->had_no_chance && !hotline_plan_is_wall(&recording->plan) &&
           !hotline_collector_saw_pauses(recording->profile.collector) &&
           2 * account->value < recording->sampled_ns &&
           account->value + SHORTEST_NOTABLE_WAIT_NS < recording->sampled_ns;
}

static void tell_waiting(const struct listener *to, const struct hotline_recording *recording)
{
    char ran[HOTLINE_QUANTITY_TEXT_BYTES], all[HOTLINE_QUANTITY_TEXT_BYTES];
    for (uint32_t id = 0; id < recording->plan.events.count; id++) {
        const struct hotline_account account = hotline_recording_account(recording, id);
        if (!mostly_waited(recording, &account))
            continue;
        remark(to, HOTLINE_SUMMARY_TIME_WARNING,
               "the program mostly waited: it ran for %s of %s; to see where, record with --wall",
               hotline_duration_text(account.value, ran),
               hotline_duration_text(recording->sampled_ns, all));
        return;
    }
}

static void tell_states(const struct listener *to, const struct hotline_recording *recording,
                        const struct hotline_account *account)
{
    const struct hotline_wait_totals *waited =
        hotline_collector_waited(recording->profile.collector);
    char running[HOTLINE_QUANTITY_TEXT_BYTES], runnable[HOTLINE_QUANTITY_TEXT_BYTES],
        blocked[HOTLINE_QUANTITY_TEXT_BYTES];
    remark(
        to, HOTLINE_SUMMARY_DETAIL, "%s running, %s runnable, %s blocked",
        hotline_duration_text(account->value - waited->runnable_ns - waited->blocked_ns, running),
        hotline_duration_text(waited->runnable_ns, runnable),
        hotline_duration_text(waited->blocked_ns, blocked));
}

static enum hotline_summary_remark_kind kind_of(const struct hotline_fact *fact)
{
    if (!fact->is_notable)
        return HOTLINE_SUMMARY_DETAIL;
    return fact->has_own_row ? HOTLINE_SUMMARY_TIME_WARNING : HOTLINE_SUMMARY_WARNING;
}

void hotline_remarks_on_event(const struct hotline_recording *recording, uint32_t event,
                              hotline_remark_taker *take, void *context)
{
    const struct hotline_plan *plan = &recording->plan;
    if (plan->source == HOTLINE_SOURCE_SIMULATOR || plan->uses[event].is_derived ||
        plan->uses[event].shares_previous)
        return;
    const struct listener to = {take, context, plan->events.items[event].name};
    const struct hotline_account account = hotline_recording_account(recording, event);
    struct hotline_account_text words;
    hotline_account_describe(&account, &words);
    if (account.event.quantity == HOTLINE_QUANTITY_WALL_TIME)
        tell_states(&to, recording, &account);
    tell_missing_shares(&to, plan, &account);
    for (size_t i = 0; i < words.fact_count; i++)
        quote_report(&to, kind_of(&words.facts[i]), words.facts[i].sentence,
                     words.facts[i].statement_bytes);
    if (!account.samples && is_too_brief(&account) && !recording->had_no_chance)
        remark(&to, hotline_plan_is_wall(plan) ? HOTLINE_SUMMARY_DETAIL : HOTLINE_SUMMARY_WARNING,
               "the program used too little CPU time: run it longer or raise -F");
}

static void tell_why_cut(const struct listener *to, const struct hotline_plan *plan)
{
    const struct hotline_unwinder *unwinder = plan->unwinder;
    if (!unwinder || !unwinder->stacks)
        return;
    if (unwinder->deep_stacks)
        remark(to, HOTLINE_SUMMARY_DETAIL,
               "%.1f%% of the stacks are deeper than the %u bytes copied%s",
               percent(unwinder->deep_stacks, unwinder->stacks), plan->stack_bytes,
               plan->stack_bytes < HOTLINE_MAX_STACK_BYTES ? "" : ", which is the limit");
    if (plan->source == HOTLINE_SOURCE_KERNEL &&
        percent(unwinder->short_copies, unwinder->stacks) >= NOTABLE_PERCENT)
        remark(to, HOTLINE_SUMMARY_WARNING,
               "the kernel stops copying a stack at a page that was never touched, as in a large "
               "buffer; --source agent does not");
}

static void tell_traces(const struct listener *to, const struct hotline_recording *recording)
{
    const struct hotline_trace_totals *traced =
        hotline_collector_traced(recording->profile.collector);
    char kept[HOTLINE_QUANTITY_TEXT_BYTES], traces[HOTLINE_QUANTITY_TEXT_BYTES];
    if (traced->traces)
        remark(to, HOTLINE_SUMMARY_DETAIL, "%s branch records in %s traces, %.1f%% dropped",
               hotline_count_text(traced->stretches, kept),
               hotline_count_text(traced->traces, traces),
               percent(traced->dropped_stretches, traced->stretches + traced->dropped_stretches));
    else if (recording->plan.fdo == HOTLINE_FDO_BY_HARDWARE)
        remark(to, HOTLINE_SUMMARY_WARNING,
               "no sample brought branch records, which some VMs accept and then withhold; "
               "--fdo=samples does without them");
    else if (recording->plan.lookahead_obstacle.status)
        remark(
            to, HOTLINE_SUMMARY_WARNING,
            "'hotline fdo' will infer its counts from the samples, as there was no look-ahead: %s",
            recording->plan.lookahead_obstacle.detail);
    else if (recording->plan.fdo && recording->plan.fdo != HOTLINE_FDO_BY_STACKS)
        remark(to,
               recording->plan.fdo == HOTLINE_FDO_BY_SAMPLES ? HOTLINE_SUMMARY_DETAIL
                                                             : HOTLINE_SUMMARY_WARNING,
               "no branch records: 'hotline fdo' will infer its counts from the samples");
}

void hotline_remarks_on_recording(const struct hotline_recording *recording,
                                  hotline_remark_taker *take, void *context)
{
    const struct listener to = {take, context, NULL};
    const struct hotline_plan *plan = &recording->plan;
    const struct hotline_note *note;
    for (size_t i = 0; (note = hotline_collector_note_at(recording->profile.collector, i)); i++)
        quote_report(&to, note->record.is_detail ? HOTLINE_SUMMARY_DETAIL : HOTLINE_SUMMARY_WARNING,
                     note->record.text, note->statement_bytes);
    tell_waiting(&to, recording);
    tell_why_cut(&to, plan);
    tell_traces(&to, recording);
    if (plan->bursts.use && hotline_bursts_count(recording->source->burst_totals) < ENOUGH_BURSTS)
        remark(&to, HOTLINE_SUMMARY_WARNING,
               "the run was too short for steady figures: run longer, or raise --overhead");
}
