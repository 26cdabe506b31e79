#include "cli/report.h"

#include "cli/message.h"
#include "view/flat_view.h"
#include "view/summary.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TEXT_ROWS 25
#define DEFAULT_ROWS_TEXT G_STRINGIFY(DEFAULT_TEXT_ROWS)

static const char help[] =
    "Usage: hotline report [FILE...] [OPTION...]\n"
    "Shows where the samples fell. Several files are added together.\n"
    "FILE defaults to " HOTLINE_DEFAULT_PROFILE ".\n"
    "\n"
    "      --by GROUPING    function (the default), line, file, module, thread,\n"
    "                       process, address or data\n"
    "  -e, --event EVENT    sort by this event; a list with commas shows only those\n"
    "      --skid MODE      credit late samples to their cause: auto (the default,\n"
    "                       where the recording asks for it), on or off\n"
    "      --top N          show N rows, or 'all' (default: " DEFAULT_ROWS_TEXT
    " as text, otherwise all)\n"
    "      --min-percent P  leave out rows with a share below P\n"
    "      --format FORMAT  text (the default), csv or json\n"
    "  -i, --input FILE     another way to name a file\n"
    "  -h, --help           show this text\n"
    "\n"
    "Filters take whole names, with * and ? as wildcards, and may be repeated.\n"
    "Shares remain those of the whole profile.\n"
    "      --function NAME  with or without its C++ scope and parameters\n"
    "      --file PATH      a source file, or the last parts of its path\n"
    "      --module PATH    a program or library, likewise\n"
    "      --thread NAME    or a thread ID\n"
    "      --process NAME   or a process ID\n"
    "      --data NAME      a variable, a mapped file, or heap, stack or global\n"
    "\n"
    "Examples:\n"
    "  hotline report                               the hot functions\n"
    "  hotline report --by line                     the hot lines, with their source\n"
    "  hotline report --by line --function parse    the hot lines of one function\n"
    "  hotline report --by data                     the data that misses or faults\n"
    "  hotline report --by line --data table        the lines that touch a variable\n"
    "  hotline report --module 'libc.*' --top 5     the top five in the C library\n"
    "  hotline report -e page-faults --by thread    which threads fault\n"
    "  hotline report a.data b.data --format json   two runs added up, for a script\n";

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

enum option_code {
    OPTION_BY = 256,
    OPTION_TOP,
    OPTION_MIN_PERCENT,
    OPTION_FORMAT,
    OPTION_SKID,
    OPTION_FILTER, /* plus the kind of filter */
};

struct options {
    GPtrArray *paths;
    GString *events; /* empty for all */
    struct hotline_query query;
    enum format format;
    bool help;
};

static bool parse_grouping(const char *word, enum hotline_grouping *grouping)
{
    for (*grouping = 0; *grouping < HOTLINE_GROUPINGS; ++*grouping)
        if (g_ascii_strcasecmp(word, hotline_grouping_name(*grouping)) == 0)
            return true;
    hotline_say(
        "--by takes function, line, file, module, thread, process, address or data, not '%s'",
        word);
    return false;
}

static bool parse_skid(const char *word, enum hotline_skid_mode *mode)
{
    static const char *const names[] = {"auto", "on", "off"};
    for (*mode = 0; *mode < G_N_ELEMENTS(names); ++*mode)
        if (g_ascii_strcasecmp(word, names[*mode]) == 0)
            return true;
    hotline_say("--skid takes auto, on or off, not '%s'", word);
    return false;
}

static bool parse_format(const char *word, enum format *format)
{
    static const char *const names[] = {"text", "csv", "json"};
    for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
        if (g_ascii_strcasecmp(word, names[*format]) == 0)
            return true;
    hotline_say("--format takes text, csv or json, not '%s'", word);
    return false;
}

static bool parse_top(const char *word, size_t *most_rows)
{
    uint64_t count = SIZE_MAX;
    if (g_ascii_strcasecmp(word, "all") != 0 &&
        (!hotline_parse_count(word, NULL, &count) || !count)) {
        hotline_say("--top takes a number of rows from 1 up, or 'all', not '%s'", word);
        return false;
    }
    *most_rows = count;
    return true;
}

static bool parse_percent(const char *word, double *percent)
{
    char *end;
    *percent = g_ascii_strtod(word, &end);
    const char *rest = end + strspn(end, " ");
    if (end != word && (!*rest || strcmp(rest, "%") == 0) && *percent >= 0 && *percent <= 100)
        return true;
    hotline_say("--min-percent takes a number from 0 to 100, such as 0.5, not '%s'", word);
    return false;
}

static bool take_option(struct options *options, int code, const char *argument)
{
    g_autofree char *word = g_strstrip(g_strdup(argument ? argument : ""));
    switch (code) {
    case 'h':
        options->help = true;
        return true;
    case 1: /* not an option */
    case 'i':
        g_ptr_array_add(options->paths, (char *)argument);
        return true;
    case 'e':
        g_string_append_printf(options->events, "%s%s", options->events->len ? "," : "", word);
        if (!*word)
            hotline_say("-e takes the name of an event");
        return *word;
    case OPTION_BY:
        return parse_grouping(word, &options->query.grouping);
    case OPTION_TOP:
        return parse_top(word, &options->query.most_rows);
    case OPTION_MIN_PERCENT:
        return parse_percent(word, &options->query.min_percent);
    case OPTION_SKID:
        return parse_skid(word, &options->query.skid);
    case OPTION_FORMAT:
        return parse_format(word, &options->format);
    default:
        hotline_filter_add(&options->query.filter, (enum hotline_filter_kind)(code - OPTION_FILTER),
                           word);
        return true;
    }
}

static bool parse_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        {"by", required_argument, NULL, OPTION_BY},
        {"event", required_argument, NULL, 'e'},
        {"top", required_argument, NULL, OPTION_TOP},
        {"min-percent", required_argument, NULL, OPTION_MIN_PERCENT},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"input", required_argument, NULL, 'i'},
        {"function", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_FUNCTION},
        {"file", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_FILE},
        {"module", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_MODULE},
        {"thread", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_THREAD},
        {"process", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_PROCESS},
        {"data", required_argument, NULL, OPTION_FILTER + HOTLINE_FILTER_DATA},
        {"skid", required_argument, NULL, OPTION_SKID},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int code, at = optind; (code = getopt_long(argc, argv, "-:e:i:h", known, NULL)) != -1;
         at = optind) {
        if (code == '?' || code == ':') {
            hotline_say("%s '%s'; 'hotline report --help' lists the options",
                        code == '?' ? "unknown option" : "a value must follow", argv[at]);
            return false;
        }
        if (!take_option(options, code, optarg))
            return false;
    }
    for (int i = optind; i < argc; i++)
        g_ptr_array_add(options->paths, argv[i]);
    options->query.event_names = options->events->len ? options->events->str : NULL;
    if (!options->query.most_rows)
        options->query.most_rows = options->format == FORMAT_TEXT ? DEFAULT_TEXT_ROWS : SIZE_MAX;
    return true;
}

static void say_each(const char *kind, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        hotline_say("%s: %s", kind, (const char *)texts->pdata[i]);
}

static void print(const struct hotline_flat *flat, enum format format)
{
    if (format == FORMAT_TEXT) {
        hotline_flat_print_text(flat, stdout);
    } else {
        say_each("note", flat->profile->notes);
        say_each("warning", flat->warnings);
        say_each("advice", flat->advice);
        (format == FORMAT_CSV ? hotline_flat_print_csv : hotline_flat_print_json)(flat, stdout);
    }
    g_autofree char *why_empty = hotline_summary_why_empty(flat);
    if (why_empty) {
        fflush(stdout); /* keeps the order when both streams go to one file */
        hotline_say("%s", why_empty);
    }
}

static int report(const struct options *options)
{
    static const char *const default_paths[] = {HOTLINE_DEFAULT_PROFILE};
    const GPtrArray *paths = options->paths;
    struct hotline_error error = {0};
    struct hotline_profile *profile =
        hotline_profile_load(paths->len ? (const char *const *)paths->pdata : default_paths,
                             MAX(paths->len, 1), hotline_query_detail(&options->query), &error);
    g_autoptr(GPtrArray) events =
        profile ? hotline_query_events(&options->query, profile, &error) : NULL;
    if (events) {
        struct hotline_flat *flat = hotline_flat_create(profile, &options->query, events);
        print(flat, options->format);
        hotline_flat_destroy(flat);
    } else {
        hotline_say("%s%s", error.detail,
                    !paths->len && error.os_errno == ENOENT
                        ? "; name a profile, or make one with 'hotline record -- COMMAND'"
                        : "");
    }
    hotline_profile_destroy(profile);
    return events ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hotline_report_main(int argc, char **argv)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GString) events = g_string_new("");
    struct options options = {.paths = paths, .events = events};
    int status = EXIT_SUCCESS;
    if (!parse_options(argc, argv, &options))
        status = HOTLINE_EXIT_USAGE;
    else if (options.help)
        fputs(help, stdout);
    else
        status = report(&options);
    hotline_filter_fini(&options.query.filter);
    return status;
}
