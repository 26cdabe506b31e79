#include "format/account.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* From this share on, a gap is worth doing something about. */
#define NOTABLE_PERCENT 5
/* The rows [kernel] and [unsampled] speak for themselves up to this share. */
#define UNPLACED_PERCENT 10
/* A thread's last period always goes unsampled, which is much of a brief run and no fault. */
#define UNSAMPLED_PERIODS 3
#define EXPLAINED_CUT_PERCENT 1

static double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* All of it, whether or not the kernel's part was sampled. */
static bool is_cpu_time(const struct hotline_account *account)
{
    return account->event.quantity == HOTLINE_QUANTITY_CPU_TIME &&
           account->event.scope != HOTLINE_SCOPE_KERNEL;
}

static bool is_wall_time(const struct hotline_account *account)
{
    return account->event.quantity == HOTLINE_QUANTITY_WALL_TIME;
}

const char *hotline_unit_text(enum hotline_unit unit, uint64_t value,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    return (unit == HOTLINE_UNIT_NS ? hotline_duration_text : hotline_count_text)(value, text);
}

const char *hotline_estimate_text(enum hotline_unit unit, uint64_t value, int digits,
                                  char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    static const char *const counts[] = {"", " k", " M", " G", " T"};
    static const char *const times[] = {" ns", " us", " ms", " s"};
    const size_t last =
        (unit == HOTLINE_UNIT_NS ? HOTLINE_COUNT_OF(times) : HOTLINE_COUNT_OF(counts)) - 1;
    uint64_t step = 1;
    while (value / step >= (digits == 1 ? 10 : 100))
        step *= 10;
    const uint64_t kept = value / step + (value % step * 2 >= step);
    double rounded = (double)kept * (double)step;
    size_t power = 0;
    for (; rounded >= 1000 && power < last; power++)
        rounded /= 1000;
    snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.*f%s", power && digits > 1 && rounded < 10,
             rounded, (unit == HOTLINE_UNIT_NS ? times : counts)[power]);
    return text;
}

const char *hotline_event_value_text(const struct hotline_event_record *event, uint64_t value,
                                     char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    return event->method == HOTLINE_METHOD_PROBE
               ? hotline_estimate_text(event->unit, value, 2, text)
               : hotline_unit_text(event->unit, value, text);
}

const char *hotline_percent_text(double percent, char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    if (percent > 0 && percent < 0.05)
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "<0.1%%");
    else
        snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.1f%%",
                 percent < 100 ? HOTLINE_MIN(percent, 99.9) : percent);
    return text;
}

const char *hotline_account_precision_name(const struct hotline_account *account)
{
    static const char *const names[] = {
        [HOTLINE_PRECISION_EXACT] = "exact",
        [HOTLINE_PRECISION_SKIDS] = "skids",
        [HOTLINE_PRECISION_CONSTANT_SKID] = "constant skid",
        [HOTLINE_PRECISION_REQUESTED] = "mostly precise",
        [HOTLINE_PRECISION_GUARANTEED] = "precise",
    };
    const enum hotline_precision precision = account->event.precision;
    if (account->precision_varies)
        return "mixed precision";
    return precision < HOTLINE_COUNT_OF(names) ? names[precision] : "unknown precision";
}

const char *hotline_culprit_name(enum hotline_culprit culprit)
{
    static const char *const names[] = {
        [HOTLINE_CULPRIT_PREVIOUS] = "previous instruction",
        [HOTLINE_CULPRIT_LOAD] = "nearest earlier load",
        [HOTLINE_CULPRIT_MEMORY] = "nearest earlier load or store",
        [HOTLINE_CULPRIT_BRANCH] = "nearest earlier branch",
        [HOTLINE_CULPRIT_STALL] = "instruction that stalled",
    };
    return names[culprit];
}

struct hotline_account hotline_account_of_totals(const struct hotline_event_record *event,
                                                 const struct hotline_totals_record *totals,
                                                 uint64_t kernel_value)
{
    const uint64_t unplaced = hotline_totals_unsampled(totals);
    const uint64_t kernel = HOTLINE_MIN(kernel_value, unplaced);
    const bool took_turns = totals->running_ns < totals->enabled_ns;
    const bool never_happened = !totals->samples && event->method == HOTLINE_METHOD_SOFTWARE;
    const uint64_t mean_weight = totals->samples ? totals->value / totals->samples : 0;
    return (struct hotline_account){
        .event = *event,
        .is_uncounted = !totals->counted_value && !never_happened,
        .value = totals->counted_value ? HOTLINE_MAX(totals->counted_value, totals->value)
                                       : totals->value + mean_weight * totals->lost_samples,
        .sampled_value = totals->value,
        .kernel_value = kernel,
        .unsampled_value = unplaced - kernel,
        .samples = totals->samples,
        .lost_samples = totals->lost_samples,
        .lost_percent = percent_of(totals->lost_samples, totals->samples + totals->lost_samples),
        .throttles = totals->throttles,
        .running_percent = took_turns ? percent_of(totals->running_ns, totals->enabled_ns) : 100,
    };
}

double hotline_account_achieved_hz(const struct hotline_account *account)
{
    if (account->event.quantity != HOTLINE_QUANTITY_CPU_TIME || !account->sampled_value)
        return 0;
    return (double)account->samples * HOTLINE_NS_PER_SECOND / (double)account->sampled_value;
}

static const char *method_words(const struct hotline_account *account)
{
    static const char *const words[] = {
        [HOTLINE_METHOD_HARDWARE] = "hardware counter",
        [HOTLINE_METHOD_SOFTWARE] = "software counter",
        [HOTLINE_METHOD_TIMER] = "timer",
        [HOTLINE_METHOD_PROBE] = "estimated by probe",
        [HOTLINE_METHOD_SIMULATED] = "simulated",
        [HOTLINE_METHOD_POLLED] = "read from /proc",
    };
    const struct hotline_event_record *event = &account->event;
    if (account->method_varies)
        return "mixed methods";
    if (event->method == HOTLINE_METHOD_SOFTWARE && event->unit == HOTLINE_UNIT_NS)
        return "software clock";
    return event->method < HOTLINE_COUNT_OF(words) ? words[event->method] : "unknown method";
}

static const char *scope_words(const struct hotline_account *account)
{
    static const char *const words[] = {"user mode", "kernel mode", "user and kernel mode"};
    const enum hotline_scope scope = account->event.scope;
    if (account->scope_varies)
        return "mixed modes";
    return scope < HOTLINE_COUNT_OF(words) ? words[scope] : "unknown mode";
}

/* The rate achieved. What was asked for may be far off. */
static void describe_rate(const struct hotline_account *account, char *text, size_t room_bytes)
{
    const struct hotline_event_record *event = &account->event;
    const double hz = hotline_account_achieved_hz(account);
    const uint64_t period = (account->sampled_value + account->samples / 2) / account->samples;
    char number[HOTLINE_QUANTITY_TEXT_BYTES];
    /* One sample stands for a whole wait, however long. */
    if (is_wall_time(account))
        snprintf(text, room_bytes, ", all threads");
    else if (hz >= 1 && !event->period)
        snprintf(text, room_bytes, ", %s Hz",
                 hotline_count_text((uint64_t)HOTLINE_MIN(hz + 0.5, 1e18), number));
    else if (period == 1)
        snprintf(text, room_bytes, ", every event");
    else if (event->period || event->frequency_hz)
        snprintf(text, room_bytes, ", one %s %s", period == event->period ? "every" : "about every",
                 hotline_unit_text(event->unit, period, number));
}

static const char *precision_words(const struct hotline_account *account)
{
    const enum hotline_precision precision = account->event.precision;
    return account->precision_varies                      ? hotline_account_precision_name(account)
           : precision == HOTLINE_PRECISION_SKIDS         ? "samples land a little late"
           : precision == HOTLINE_PRECISION_CONSTANT_SKID ? "samples land a fixed distance late"
                                                          : hotline_account_precision_name(account);
}

/* A time is whole whichever mode was sampled, but a count is then only of that mode. */
static void describe_method_briefly(const struct hotline_account *account,
                                    struct hotline_account_text *text)
{
    const enum hotline_scope scope = account->event.scope;
    const enum hotline_method method = account->event.method;
    const bool is_of_one_mode = (scope == HOTLINE_SCOPE_USER || scope == HOTLINE_SCOPE_KERNEL) &&
                                !account->scope_varies && !is_cpu_time(account) &&
                                !is_wall_time(account) && method != HOTLINE_METHOD_PROBE &&
                                method != HOTLINE_METHOD_SIMULATED;
    if (is_of_one_mode)
        snprintf(text->brief_method, sizeof text->brief_method, "%s, %s only",
                 method_words(account), scope_words(account));
    else
        snprintf(text->brief_method, sizeof text->brief_method, "%s", method_words(account));
}

static void describe_method(const struct hotline_account *account,
                            struct hotline_account_text *text)
{
    const enum hotline_method method = account->event.method;
    if (method == HOTLINE_METHOD_PROBE || method == HOTLINE_METHOD_SIMULATED) {
        snprintf(text->method, sizeof text->method, "%s", method_words(account));
        return;
    }
    char rate[64] = "";
    if (account->samples)
        describe_rate(account, rate, sizeof rate);
    /* Only hardware differs in precision: clocks are all corrected, and other counts exact. */
    const bool is_hardware = method == HOTLINE_METHOD_HARDWARE;
    snprintf(text->method, sizeof text->method, "%s%s, %s%s%s", method_words(account), rate,
             scope_words(account), is_hardware ? ", " : "",
             is_hardware ? precision_words(account) : "");
}

static const char *time_noun(const struct hotline_account *account)
{
    return is_cpu_time(account) ? " of CPU time" : is_wall_time(account) ? " of wall time" : "";
}

static void describe_headline(const struct hotline_account *account,
                              struct hotline_account_text *text)
{
    char value[HOTLINE_QUANTITY_TEXT_BYTES], count[HOTLINE_QUANTITY_TEXT_BYTES], samples[64] = "";
    if (account->event.method != HOTLINE_METHOD_SIMULATED)
        snprintf(samples, sizeof samples, ", %s sample%s",
                 hotline_count_text(account->samples, count), account->samples == 1 ? "" : "s");
    const char *count_noun = account->value == 1 ? " event" : " events";
    const char *noun = account->event.unit == HOTLINE_UNIT_NS ? time_noun(account) : count_noun;
    hotline_event_value_text(&account->event, account->value, value);
    snprintf(text->headline, sizeof text->headline, "%s%s%s (%s)", value, noun, samples,
             text->method);
    snprintf(text->brief_headline, sizeof text->brief_headline, "%s%s%s (%s)", value, noun, samples,
             text->brief_method);
}

const char *hotline_account_amount_text(const struct hotline_account *account,
                                        char text[HOTLINE_AMOUNT_TEXT_BYTES])
{
    const struct hotline_event_record *event = &account->event;
    char value[HOTLINE_QUANTITY_TEXT_BYTES];
    hotline_event_value_text(event, account->value, value);
    if (event->quantity == HOTLINE_QUANTITY_TIME_LOST)
        snprintf(text, HOTLINE_AMOUNT_TEXT_BYTES, "%s lost to cache misses", value);
    else if (*time_noun(account))
        snprintf(text, HOTLINE_AMOUNT_TEXT_BYTES, "%s%s", value, time_noun(account));
    else
        snprintf(text, HOTLINE_AMOUNT_TEXT_BYTES, "%s %s%s", value,
                 event->unit == HOTLINE_UNIT_NS ? "of " : "",
                 event->title && *event->title ? event->title : event->name);
    return text;
}

/* A fact whose figure is a share. */
static struct hotline_fact *add_share(struct hotline_account_text *text, const char *label,
                                      double percent)
{
    struct hotline_fact *fact = &text->facts[text->fact_count++];
    *fact = (struct hotline_fact){.label = label, .is_notable = percent >= NOTABLE_PERCENT};
    hotline_percent_text(percent, fact->figure);
    return fact;
}

/* The advice may be NULL. */
__attribute__((format(printf, 3, 4))) static void
explain(struct hotline_fact *fact, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fact->sentence, sizeof fact->sentence, format, arguments);
    va_end(arguments);
    const size_t length = fact->statement_bytes = strlen(fact->sentence);
    if (advice)
        snprintf(fact->sentence + length, sizeof fact->sentence - length, "; %s", advice);
}

static void describe_unplaced(const struct hotline_account *account,
                              struct hotline_account_text *text)
{
    const double kernel = percent_of(account->kernel_value, account->value);
    const double unsampled = percent_of(account->unsampled_value, account->value);
    const bool lacks_kernel = is_cpu_time(account) &&
                              (account->event.scope == HOTLINE_SCOPE_USER || account->scope_varies);
    const char *advice = account->needs_root
                             ? "to see which lines caused that, record as root"
                             : "to see which lines caused that, record with -e task-clock:uk";
    if (lacks_kernel && kernel >= UNPLACED_PERCENT) {
        struct hotline_fact *fact = add_share(text, "In the kernel", kernel);
        fact->has_own_row = true;
        explain(fact, advice, "%s is in the kernel", fact->figure);
    } else if (lacks_kernel && unsampled >= UNPLACED_PERCENT && !account->kernel_value &&
               !account->throttles &&
               account->unsampled_value / UNSAMPLED_PERIODS >
                   account->sampled_value / account->samples) {
        struct hotline_fact *fact = add_share(text, "Unsampled", unsampled);
        fact->has_own_row = true;
        explain(fact, advice, "%s has no samples, and may be time in the kernel", fact->figure);
    } else if (account->is_uncounted && is_cpu_time(account)) {
        struct hotline_fact *fact = &text->facts[text->fact_count++];
        *fact = (struct hotline_fact){"Unsampled", .figure = "unknown"};
        explain(fact, NULL, "the CPU time was not counted, so time that no sample saw is missing");
    }
}

static void describe_sampling(const struct hotline_account *account,
                              struct hotline_account_text *text)
{
    static const char advice[] = "sample less often, with -F or -c";
    char count[HOTLINE_QUANTITY_TEXT_BYTES];
    if (account->lost_samples) {
        struct hotline_fact *fact = add_share(text, "Lost", account->lost_percent);
        explain(fact, advice,
                "%s of the run's samples (%s) were lost, as they came faster than they could be "
                "stored",
                fact->figure, hotline_count_text(account->lost_samples, count));
    }
    if (account->throttles) {
        struct hotline_fact *fact = &text->facts[text->fact_count++];
        *fact = (struct hotline_fact){"Throttled", .is_notable = true,
                                      .changes_total = account->is_uncounted};
        explain(fact, advice, "sampling was throttled %s time%s in the run%s",
                hotline_count_text(account->throttles, fact->figure),
                account->throttles == 1 ? "" : "s",
                account->is_uncounted ? ", so the values are too low" : "");
    }
    if (account->running_percent < 100) {
        struct hotline_fact *fact = add_share(text, "Scaled from", account->running_percent);
        fact->is_notable = fact->changes_total = true;
        explain(fact, NULL,
                "the event had a counter for as little as %s of the time, so its values are "
                "estimates, scaled up from that",
                fact->figure);
    }
}

static void describe_placing(const struct hotline_account *account,
                             struct hotline_account_text *text)
{
    if (account->unattributed_percent > 0) {
        struct hotline_fact *fact = add_share(text, "Unattributed", account->unattributed_percent);
        explain(fact, NULL, "%s has no known %s", fact->figure, account->unknown_part);
    }
    /* Every profile of time is corrected for stalls, so only other corrections need a word. */
    if (account->culprit != HOTLINE_CULPRIT_NONE && account->culprit != HOTLINE_CULPRIT_STALL &&
        account->corrected_percent > 0) {
        struct hotline_fact *fact = add_share(text, "Skid corrected", account->corrected_percent);
        fact->is_notable = false;
        explain(fact, NULL, "skid corrected: samples land late, so %s is credited to the %s",
                fact->figure, hotline_culprit_name(account->culprit));
    }
    if (account->cut_percent > 0) {
        struct hotline_fact *fact = add_share(text, "Cut stacks", account->cut_percent);
        const bool matters = account->cut_percent >= EXPLAINED_CUT_PERCENT;
        const char *advice = account->is_from_perf
                                 ? "for deep stacks, or code without frame pointers, give perf "
                                   "--call-graph dwarf,65528"
                                 : "if the stacks are deep, record with a larger --stack-size";
        explain(fact, matters ? advice : NULL,
                "%s of the stacks are cut short and start with [cut]%s", fact->figure,
                matters ? ", so outer functions look too cheap" : "");
    }
}

void hotline_account_describe(const struct hotline_account *account,
                              struct hotline_account_text *text)
{
    text->fact_count = 0;
    describe_method(account, text);
    describe_method_briefly(account, text);
    describe_headline(account, text);
    if (account->samples)
        describe_unplaced(account, text);
    describe_sampling(account, text);
    describe_placing(account, text);
}
