#include "cli/diff.h"

#include "cli/message.h"
#include "cli/options.h"
#include "view/diff.h"
#include "view/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_REGRESSION 3
#define DEFAULT_TEXT_ROWS 25
#define DEFAULT_MIN_PERCENT 0.5

static const char help[] =
    "Usage: hotline diff BEFORE AFTER [OPTION...]\n"
    "Shows what changed between two profiles, and whether sampling alone could explain it.\n"
    "\n"
    "      --by GROUPING    function (the default), line, file or module\n"
    "  -e, --event EVENT    compare this event (default: the first that both have)\n"
    "      --fail-above P   exit with status 3 if a row or the total has grown\n"
    "                       significantly, and by more than P percent\n"
    "      --min-percent P  do not count changes below P percent of the total (0.5)\n"
    "      --top N          show N rows, or 'all' (default: 25 as text, otherwise all)\n"
    "      --format FORMAT  text (the default), csv or json\n"
    "      --skid MODE      credit late samples to their cause: auto, on or "
    "off\n" HOTLINE_SOURCE_SEARCH_HELP HOTLINE_SYSROOT_HELP
    "  -h, --help           show this text\n"
    "\n" HOTLINE_FILTER_HELP "\n"
    "Examples:\n"
    "  hotline diff old.data new.data                   the functions that changed\n"
    "  hotline diff old.data new.data --by line         the lines, although they moved\n"
    "  hotline diff old.data new.data --fail-above 10   a check for CI\n";

enum option_code {
    OPTION_BY = HOTLINE_OWN_OPTION,
    OPTION_FAIL_ABOVE,
};

struct choices {
    enum hotline_grouping grouping;
    bool may_fail;
    double most_percent;
};

/* Unlike a share, growth can be above 100 percent. */
static bool parse_growth(const char *argument, double *percent)
{
    g_autofree char *word = g_strstrip(g_strdup(argument));
    char *end;
    *percent = g_ascii_strtod(word, &end);
    if (end != word && (!*end || strcmp(g_strchug(end), "%") == 0) && *percent >= 0 &&
        isfinite(*percent))
        return true;
    hotline_say("--fail-above takes a percentage from 0 up, such as 2.5, not '%s'", argument);
    return false;
}

static bool take_option(void *context, int code, const char *argument)
{
    struct choices *choices = context;
    if (code == OPTION_FAIL_ABOVE) {
        choices->may_fail = true;
        return parse_growth(argument, &choices->most_percent);
    }
    const char *names[HOTLINE_BY_MODULE + 1];
    for (enum hotline_grouping by = 0; by <= HOTLINE_BY_MODULE; by++)
        names[by] = hotline_grouping_name(by);
    size_t index = 0;
    const bool known = hotline_parse_word("--by", argument, names, G_N_ELEMENTS(names), &index);
    choices->grouping = (enum hotline_grouping)index;
    return known;
}

static void print(const struct hotline_diff *diff, enum hotline_format format)
{
    if (format == HOTLINE_FORMAT_TEXT) {
        hotline_diff_print_text(diff, stdout);
        return;
    }
    for (guint i = 0; i < diff->warnings->len; i++)
        hotline_say("warning: %s", (const char *)diff->warnings->pdata[i]);
    (format == HOTLINE_FORMAT_CSV ? hotline_diff_print_csv : hotline_diff_print_json)(diff, stdout);
}

static bool regressed(const struct hotline_diff_row *row, double most_percent)
{
    return row->verdict == HOTLINE_VERDICT_MORE && row->percent > most_percent;
}

static int check(const struct hotline_diff *diff, double most_percent)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->significant_count; i++)
        count += regressed(diff->rows->pdata[i], most_percent);
    const bool in_total = regressed(&diff->total, most_percent);
    if (!count && !in_total)
        return EXIT_SUCCESS;
    fflush(stdout); /* keeps the order when both streams go to one file */
    hotline_say("regression: %zu %s%s%s grew by more than %g%%", count,
                hotline_grouping_name(diff->request->query.grouping), count == 1 ? "" : "s",
                in_total ? " and the total" : "", most_percent);
    return EXIT_REGRESSION;
}

static int present(const struct hotline_diff *diff, enum hotline_format format,
                   const struct choices *choices)
{
    /* A mistyped filter must not pass for a clean result. */
    g_autofree char *why_empty =
        diff->rows->len ? NULL : hotline_summary_why_empty(diff->flats[HOTLINE_AFTER]);
    if (why_empty) {
        hotline_say_each("warning", diff->warnings);
        hotline_say("nothing to compare: %s", why_empty);
        return EXIT_FAILURE;
    }
    print(diff, format);
    return choices->may_fail ? check(diff, choices->most_percent) : EXIT_SUCCESS;
}

static bool has_operands(const struct hotline_options *options)
{
    const bool has_list = options->query.event_names && strchr(options->query.event_names, ',');
    if (options->paths->len != HOTLINE_SIDES)
        hotline_say("name two profiles, as in 'hotline diff BEFORE AFTER'");
    else if (has_list)
        hotline_say("diff compares one event at a time, not '%s'", options->query.event_names);
    return options->paths->len == HOTLINE_SIDES && !has_list;
}

static int compare(const struct hotline_options *options, void *context)
{
    const struct choices *choices = context;
    if (!has_operands(options))
        return HOTLINE_EXIT_USAGE;
    struct hotline_diff_request request = {options->query, &options->search};
    request.query.grouping = choices->grouping;
    if (!request.query.most_rows)
        request.query.most_rows =
            options->format == HOTLINE_FORMAT_TEXT ? DEFAULT_TEXT_ROWS : SIZE_MAX;
    struct hotline_error error = {0};
    struct hotline_profile *profiles[HOTLINE_SIDES] = {0};
    for (size_t side = 0; side < HOTLINE_SIDES && (!side || profiles[HOTLINE_BEFORE]); side++)
        profiles[side] = hotline_options_load_side(options, side, hotline_diff_detail(&request));
    struct hotline_diff *diff =
        profiles[HOTLINE_AFTER] ? hotline_diff_create(profiles, &request, &error) : NULL;
    if (!diff && profiles[HOTLINE_AFTER])
        hotline_say("%s", error.detail);
    const int status = diff ? present(diff, options->format, choices) : EXIT_FAILURE;
    hotline_diff_destroy(diff);
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        hotline_profile_destroy(profiles[side]);
    return status;
}

int hotline_diff_main(int argc, char **argv)
{
    static const struct option own[] = {
        {"by", required_argument, NULL, OPTION_BY},
        {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
        {0},
    };
    static const struct hotline_command_line command = {
        "diff",
        help,
        HOTLINE_TAKES_FILTERS | HOTLINE_TAKES_TIME | HOTLINE_TAKES_SKID | HOTLINE_TAKES_TOP |
            HOTLINE_TAKES_MIN_PERCENT | HOTLINE_TAKES_FORMAT | HOTLINE_TAKES_SOURCES |
            HOTLINE_TAKES_SIDES,
        own,
        take_option,
        compare};
    return hotline_options_run(&command, argc, argv,
                               &(struct hotline_options){.query.min_percent = DEFAULT_MIN_PERCENT},
                               &(struct choices){0});
}
