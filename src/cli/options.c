#include "cli/options.h"

#include <getopt.h>
#include <strings.h>

bool hotline_parse_format(const char *text, bool *wants_json, struct hotline_error *error)
{
    *wants_json = strcasecmp(text, "json") == 0;
    return *wants_json || strcasecmp(text, "text") == 0 ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "unknown format '%s': choose text or json",
                        text);
}

bool hotline_fail_option(int answer, char **argv, struct hotline_error *error)
{
    /* In the middle of a word of short options, optind has not moved on. */
    const char letter[] = {'-', (char)optopt, '\0'};
    const bool is_letter = answer == '?' && optopt && strncasecmp(argv[optind - 1], "--", 2) != 0;
    return hotline_fail(error, HOTLINE_ERROR_INVALID, "%s '%s'; see 'hotline %s --help'",
                        answer == '?' ? "unknown option" : "a value is missing after",
                        is_letter ? letter : argv[optind - 1], argv[0]);
}

bool hotline_finish_output(FILE *stream, const char *name, struct hotline_error *error)
{
    return (fflush(stream) == 0 && !ferror(stream)) ||
           hotline_fail_errno(error, "cannot write to %s", name);
}
