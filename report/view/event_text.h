/* An event's miss rates and spread as text. */
#ifndef HOTLINE_VIEW_EVENT_TEXT_H
#define HOTLINE_VIEW_EVENT_TEXT_H

#include "query/event_account.h"
#include "query/idle.h"
#include "query/imbalance.h"
#include "query/miss_rate.h"

/* What a reader calls it: "CPU time" for task-clock, and otherwise its heading. */
const char *hotline_event_words(const struct hotline_profile_event *event);

/* Returns `text`, which is "?" for an unknown rate and starts with "~" for a rough one. */
const char *hotline_miss_rate_text(struct hotline_miss_rate rate,
                                   char text[HOTLINE_QUANTITY_TEXT_BYTES]);

const char *hotline_mean_text(const struct hotline_profile_event *event, double mean,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES]);
/* The maximum over the mean. Needs a slowest rank. */
const char *hotline_imbalance_text(const struct hotline_imbalance *imbalance,
                                   char text[HOTLINE_QUANTITY_TEXT_BYTES]);
/* Such as "user 12.0%, blocked 88.0%", of the time that is not idle. The caller frees it. */
char *hotline_states_text(const struct hotline_profile_event *event);
/* Whether that says more than the row [kernel] does. */
bool hotline_states_are_notable(const struct hotline_profile_event *event);
/* Its number in `text`, or else the path of its first file. */
const char *hotline_rank_text(const struct hotline_rank *rank,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES]);

#endif
