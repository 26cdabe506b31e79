/* Finds the events that this user can count or sample here, by opening each. */
#ifndef HOTLINE_CLI_SURVEY_H
#define HOTLINE_CLI_SURVEY_H

#include "base/array.h"
#include "event/formula.h"

enum hotline_event_kind {
    HOTLINE_KIND_SOFTWARE,
    HOTLINE_KIND_GENERIC,
    HOTLINE_KIND_PRESET,
    HOTLINE_KIND_NATIVE,
    HOTLINE_KIND_COUNT,
};

struct hotline_offer {
    char *name;
    char *description;
    char *definition; /* NULL unless it is a preset */
    enum hotline_event_kind kind;
    enum hotline_unit unit;
    const char *count_method; /* each as stat or record would label it; NULL if it cannot */
    const char *sample_method;
};

/* Starts as all zero. */
struct hotline_survey {
    HOTLINE_ARRAY(struct hotline_offer) offers; /* in the order of their kinds */
};

/* With words, keeps the events that have all of them in their name or description. */
bool hotline_survey_take(struct hotline_survey *survey, char *const words[],
                         struct hotline_error *error);
void hotline_survey_fini(struct hotline_survey *survey);

#endif
