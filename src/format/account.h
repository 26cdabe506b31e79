/* How far to trust what was recorded of one event, in words.
 *
 * The recorder knows an event by its totals, and a report by the files that it added up. Both fill
 * an account, and only this module decides what is worth saying and how. So record's summary, the
 * report's header, the page, the exports and diff cannot disagree. */
#ifndef HOTLINE_FORMAT_ACCOUNT_H
#define HOTLINE_FORMAT_ACCOUNT_H

#include "base/quantity.h"
#include "format/records.h"

struct hotline_account {
    struct hotline_event_record event;
    bool method_varies; /* between files, as are the next two */
    bool scope_varies;
    bool precision_varies;
    bool is_uncounted; /* it is not known how much the samples missed */
    bool is_from_perf; /* so the advice names perf's options */
    bool needs_root;   /* to place kernel time, as the program cannot take the agent */

    uint64_t value; /* all that was counted; the next three are parts of it */
    uint64_t sampled_value;
    uint64_t kernel_value; /* without a place in the code */
    uint64_t unsampled_value;
    uint64_t samples;

    /* Of the whole run, whatever the time range. */
    uint64_t lost_samples;
    double lost_percent;
    uint64_t throttles;
    double running_percent; /* below 100 if it took turns on the hardware */

    /* Whoever placed the samples adds these. */
    double cut_percent; /* of the stacks */
    double unattributed_percent;
    const char *unknown_part;     /* what those samples lack, such as "line" */
    enum hotline_culprit culprit; /* NONE unless skid was corrected */
    double corrected_percent;
};

/* One thing that a reader should know before believing the numbers. */
struct hotline_fact {
    const char *label; /* with the figure, where there is no room for the sentence */
    char figure[HOTLINE_QUANTITY_TEXT_BYTES];
    char sentence[200];
    size_t statement_bytes; /* of the sentence, before its advice */
    bool is_notable;
    bool has_own_row;   /* in a table, as [kernel] or [unsampled] */
    bool changes_total; /* and not only how the total is shared out */
};

#define HOTLINE_MOST_FACTS 7

/* None of the text comes from a file, so all of it is printable. */
struct hotline_account_text {
    char method[128];   /* "software clock, 1,000 Hz, user mode" */
    char headline[256]; /* "861.0 ms of CPU time, 821 samples (METHOD)" */
    /* The same without the rate and the precision, for the one line that is always shown. */
    char brief_method[64];    /* "software clock" */
    char brief_headline[256]; /* "861.0 ms of CPU time, 821 samples (software clock)" */
    struct hotline_fact facts[HOTLINE_MOST_FACTS];
    size_t fact_count;
};

/* `kernel_value` is what is known to be in the kernel of all that no sample stands for. */
struct hotline_account hotline_account_of_totals(const struct hotline_event_record *event,
                                                 const struct hotline_totals_record *totals,
                                                 uint64_t kernel_value);

void hotline_account_describe(const struct hotline_account *account,
                              struct hotline_account_text *text);

#define HOTLINE_AMOUNT_TEXT_BYTES 192

/* "861.0 ms of CPU time" or "1,200 page-faults". Returns `text`, which may hold the event's title,
 * and so need not be printable. */
const char *hotline_account_amount_text(const struct hotline_account *account,
                                        char text[HOTLINE_AMOUNT_TEXT_BYTES]);

/* Samples for each second of CPU time that they stand for. 0 unless it is a clock with samples. */
double hotline_account_achieved_hz(const struct hotline_account *account);

/* "unknown precision" for a value from a later release. */
const char *hotline_account_precision_name(const struct hotline_account *account);
/* NULL for NONE. */
const char *hotline_culprit_name(enum hotline_culprit culprit);

/* Both return `text`. A share that is neither nothing nor all never rounds to 0.0 or 100.0. */
const char *hotline_unit_text(enum hotline_unit unit, uint64_t value,
                              char text[HOTLINE_QUANTITY_TEXT_BYTES]);
const char *hotline_percent_text(double percent, char text[HOTLINE_QUANTITY_TEXT_BYTES]);

/* Rounded to 1 or 2 significant digits, as in "43 M" or "1.2 s". Returns `text`. */
const char *hotline_estimate_text(enum hotline_unit unit, uint64_t value, int digits,
                                  char text[HOTLINE_QUANTITY_TEXT_BYTES]);

/* A value of the event, with no more digits than its method can know. Returns `text`. */
const char *hotline_event_value_text(const struct hotline_event_record *event, uint64_t value,
                                     char text[HOTLINE_QUANTITY_TEXT_BYTES]);

#endif
