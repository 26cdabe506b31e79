/* What the options of stat, events and doctor have in common. */
#ifndef HOTLINE_CLI_OPTIONS_H
#define HOTLINE_CLI_OPTIONS_H

#include "base/error.h"

#include <stdio.h>

bool hotline_parse_format(const char *text, bool *wants_json, struct hotline_error *error);

/* For what getopt_long has just answered with '?' or ':'. Returns false. */
bool hotline_fail_option(int answer, char **argv, struct hotline_error *error);

/* Flushes, and fails if anything that was written to the stream is lost. */
bool hotline_finish_output(FILE *stream, const char *name, struct hotline_error *error);

#endif
