#include "cli/report.h"

#include "cli/message.h"
#include "cli/options.h"
#include "view/flat_view.h"
#include "view/summary.h"

#include <stdlib.h>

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
    "\n" HOTLINE_FILTER_HELP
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

enum option_code {
    OPTION_BY = HOTLINE_OWN_OPTION,
};

static bool take_option(void *context, int code, const char *argument)
{
    struct hotline_query *query = context;
    (void)code;
    const char *names[HOTLINE_GROUPINGS];
    for (enum hotline_grouping by = 0; by < HOTLINE_GROUPINGS; by++)
        names[by] = hotline_grouping_name(by);
    size_t index = 0;
    const bool known = hotline_parse_word("--by", argument, names, HOTLINE_GROUPINGS, &index);
    query->grouping = (enum hotline_grouping)index;
    return known;
}

static void print(const struct hotline_flat *flat, enum hotline_format format)
{
    if (format == HOTLINE_FORMAT_TEXT) {
        hotline_flat_print_text(flat, stdout);
    } else {
        hotline_say_each("note", flat->profile->notes);
        hotline_say_each("warning", flat->warnings);
        hotline_say_each("advice", flat->advice);
        (format == HOTLINE_FORMAT_CSV ? hotline_flat_print_csv : hotline_flat_print_json)(flat,
                                                                                          stdout);
    }
    g_autofree char *why_empty = hotline_summary_why_empty(flat);
    if (why_empty) {
        fflush(stdout); /* keeps the order when both streams go to one file */
        hotline_say("%s", why_empty);
    }
}

static int report(const struct hotline_options *options, void *context)
{
    struct hotline_query *query = context;
    if (!query->most_rows)
        query->most_rows = options->format == HOTLINE_FORMAT_TEXT ? DEFAULT_TEXT_ROWS : SIZE_MAX;
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_profile *profile =
        hotline_options_load(options, hotline_query_detail(query), &events);
    if (!profile)
        return EXIT_FAILURE;
    struct hotline_flat *flat = hotline_flat_create(profile, query, events);
    print(flat, options->format);
    hotline_flat_destroy(flat);
    hotline_profile_destroy(profile);
    return EXIT_SUCCESS;
}

int hotline_report_main(int argc, char **argv)
{
    static const struct option own[] = {
        {"by", required_argument, NULL, OPTION_BY},
        {0},
    };
    static const struct hotline_command_line command = {
        .name = "report",
        .help = help,
        .shared = HOTLINE_TAKES_FILTERS | HOTLINE_TAKES_DATA | HOTLINE_TAKES_SKID |
                  HOTLINE_TAKES_TOP | HOTLINE_TAKES_MIN_PERCENT | HOTLINE_TAKES_FORMAT,
        .own = own,
        .take = take_option,
        .run = report,
    };
    struct hotline_options options = {0};
    return hotline_options_run(&command, argc, argv, &options, &options.query);
}
