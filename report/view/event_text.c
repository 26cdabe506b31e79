#include "view/event_text.h"

#include <math.h>
#include <string.h>

/* A rate is rough if its standard error is more than this part of it. */
#define ROUGH_ERROR 0.05
/* A mean count below this is not rounded to a whole number. */
#define SMALL_MEAN 100
#define NOTABLE_KERNEL_PERCENT 5

const char *hotline_event_words(const struct hotline_profile_event *event)
{
    /* A longer label tells it from another event of that name. */
    if (strcmp(event->heading, event->record.name) != 0)
        return event->heading;
    return hotline_event_is_cpu_time(&event->record) ? "CPU time"
           : hotline_event_is_wall_time(event)       ? "wall time"
                                                     : event->heading;
}

const char *hotline_miss_rate_text(struct hotline_miss_rate rate,
                                   char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    if (!rate.known)
        g_strlcpy(text, "?", HOTLINE_QUANTITY_TEXT_BYTES);
    else if (rate.percent > 100)
        g_strlcpy(text, rate.percent - 2 * rate.error < 100 ? "~100%" : ">100%",
                  HOTLINE_QUANTITY_TEXT_BYTES);
    else if (rate.error > ROUGH_ERROR * rate.percent && rate.percent >= 0.05)
        g_snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "~%.*f%%", rate.percent < 1, rate.percent);
    else
        hotline_percent_text(rate.percent, text);
    return text;
}

const char *hotline_mean_text(const struct hotline_profile_event *event, double mean,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    if (event->record.unit == HOTLINE_UNIT_NS || mean >= SMALL_MEAN)
        return hotline_value_text(event, (uint64_t)round(mean), text);
    g_snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%.3g", mean);
    return text;
}

const char *hotline_imbalance_text(const struct hotline_imbalance *imbalance,
                                   char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    g_snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%s%.2f", imbalance->is_noise ? "~" : "",
               hotline_imbalance_ratio(imbalance));
    return text;
}

char *hotline_states_text(const struct hotline_profile_event *event)
{
    GString *text = g_string_new("");
    for (size_t i = 1; i <= HOTLINE_STATES; i++) {
        const enum hotline_state state = i % HOTLINE_STATES;
        const uint64_t value =
            event->states[state] - (state == HOTLINE_STATE_BLOCKED ? event->idle_value : 0);
        char share[HOTLINE_QUANTITY_TEXT_BYTES];
        hotline_percent_text(hotline_percent(value, hotline_event_active_value(event)), share);
        if (value)
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                                   hotline_state_name(state), share);
    }
    return g_string_free(text, false);
}

bool hotline_states_are_notable(const struct hotline_profile_event *event)
{
    const uint64_t placed =
        event->states[HOTLINE_STATE_KERNEL] - event->unplaced[HOTLINE_UNPLACED_KERNEL];
    return (hotline_event_is_wall_time(event) && event->total.value) ||
           (hotline_event_measures_time(event) && event->states[HOTLINE_STATE_USER] &&
            hotline_percent(placed, event->total.value) >= NOTABLE_KERNEL_PERCENT);
}

const char *hotline_rank_text(const struct hotline_rank *rank,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES])
{
    g_snprintf(text, HOTLINE_QUANTITY_TEXT_BYTES, "%u", rank->number);
    return rank->has_number ? text : rank->first_run->path;
}
