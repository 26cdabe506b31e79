/* What the options and output of stat, events and doctor have in common. */
#ifndef HOTLINE_CLI_OPTIONS_H
#define HOTLINE_CLI_OPTIONS_H

#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

bool hotline_parse_format(const char *text, bool *wants_json, struct hotline_error *error);

/* For what getopt_long has just answered with '?' or ':'. Returns false. */
bool hotline_fail_option(int answer, char **argv, struct hotline_error *error);

/* The options of the commands that only look at the machine. */
struct hotline_inquiry {
    bool wants_json;
    bool wants_help;
    char **words; /* the other arguments, ending with NULL */
};

/* Writes to standard output. */
typedef bool hotline_answer(const struct hotline_inquiry *inquiry, struct hotline_error *error);

/* The whole of such a command. Returns its exit status. */
int hotline_inquiry_run(int argc, char **argv, const char *help, hotline_answer *answer);

/* Prints and releases `value`. NULL stands for a value that could not be built. */
bool hotline_print_json(json_t *value, FILE *out, struct hotline_error *error);

/* Flushes, and fails if anything that was written to the stream is lost. */
bool hotline_finish_output(FILE *stream, const char *name, struct hotline_error *error);

#endif
