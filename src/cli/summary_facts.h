/* What there is to say about a finished recording, sentence by sentence. */
#ifndef HOTLINE_CLI_SUMMARY_FACTS_H
#define HOTLINE_CLI_SUMMARY_FACTS_H

#include "format/account.h"
#include "record/recording.h"

enum hotline_summary_remark_kind {
    HOTLINE_SUMMARY_DETAIL,
    HOTLINE_SUMMARY_TIME_WARNING, /* changes the reading only for those who came for the time */
    HOTLINE_SUMMARY_WARNING,
};

struct hotline_summary_remark {
    const char *event; /* NULL if it is about the whole recording */
    const char *text;
    enum hotline_summary_remark_kind kind;
    size_t needed_bytes; /* of the text; the report has the rest in the same words */
};

/* The remark lasts only as long as the call. */
typedef void hotline_remark_taker(void *context, const struct hotline_summary_remark *remark);

struct hotline_account hotline_recording_account(const struct hotline_recording *recording,
                                                 uint32_t event);

void hotline_remarks_on_event(const struct hotline_recording *recording, uint32_t event,
                              hotline_remark_taker *take, void *context);
/* These include the profile's notes. */
void hotline_remarks_on_recording(const struct hotline_recording *recording,
                                  hotline_remark_taker *take, void *context);

#endif
