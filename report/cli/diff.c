/* hotline diff. */
#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cmdline/pager.h"
#include "view/diff/print.h"
#include "view/html/page.h"
#include "view/summary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TEXT_ROWS 25
#define DEFAULT_PAGE "hotline-diff.html"

struct diff_page {
    const struct hotline_diff *diff;
    const struct hotline_gate *gate;
};

static bool write_page(FILE *stream, void *context)
{
    const struct diff_page *page = context;
    hotline_html_write_diff(page->diff, page->gate, stream);
    return true;
}

static bool save_page(struct diff_page page, const char *path)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        const GPtrArray *runs = page.diff->sides[side].runs;
        for (guint i = 0; i < runs->len; i++)
            g_ptr_array_extend(inputs, runs->pdata[i], NULL, NULL);
    }
    hotline_output_set_inputs(inputs);
    if (!path)
        path = isatty(hotline_pager_screen_fd()) ? DEFAULT_PAGE : "-";
    const bool written = hotline_output_write(path, write_page, &page);
    if (written && strcmp(path, "-") != 0)
        hotline_say("wrote %s; open it in a browser", path);
    return written;
}

static bool print(const struct hotline_diff *diff, const struct hotline_gate *gate,
                  const struct hotline_options *options)
{
    if (options->format == HOTLINE_FORMAT_TEXT) {
        hotline_diff_print_text(diff, gate, &options->style, stdout);
        return true;
    }
    hotline_say_each("warning", diff->warnings);
    if (options->format == HOTLINE_FORMAT_HTML)
        return save_page((struct diff_page){diff, gate}, options->output);
    if (options->format == HOTLINE_FORMAT_CSV)
        hotline_diff_print_csv(diff, stdout);
    else
        hotline_diff_print_json(diff, gate, stdout);
    return true;
}

static int check(const struct hotline_diff *diff, const struct hotline_options *options,
                 double most_percent)
{
    static const struct {
        int status;
        const char *heading;
    } outcomes[] = {
        [HOTLINE_GATE_PASS] = {EXIT_SUCCESS, NULL},
        [HOTLINE_GATE_REGRESSION] = {HOTLINE_EXIT_GATE_FAILED, "regression"},
        [HOTLINE_GATE_BAD_RUN] = {HOTLINE_EXIT_GATE_FAILED, "bad run"},
        [HOTLINE_GATE_INCONCLUSIVE] = {HOTLINE_EXIT_INCONCLUSIVE, "inconclusive"},
    };
    struct hotline_gate gate;
    hotline_gate_init(&gate, diff, most_percent);
    const bool printed = print(diff, &gate, options);
    fflush(stdout); /* keeps the order when both streams go to one file */
    if (outcomes[gate.result].heading)
        hotline_say("%s: %s", outcomes[gate.result].heading, gate.reason);
    const int status = printed ? outcomes[gate.result].status : EXIT_FAILURE;
    hotline_gate_fini(&gate);
    return status;
}

static void add_warning(struct hotline_diff *diff, char *text)
{
    if (text)
        g_ptr_array_add(diff->warnings, text);
}

static int present(struct hotline_diff *diff, const struct hotline_options *options)
{
    const struct hotline_argument *limit = &options->arguments->of[HOTLINE_OPTION_FAIL_ABOVE];
    /* A mistyped filter must not pass for a clean result. */
    g_autofree char *why_empty =
        diff->rows->len ? NULL : hotline_summary_why_empty(diff->flats[HOTLINE_AFTER]);
    if (limit->is_given && !why_empty)
        return check(diff, options, limit->percent);
    add_warning(diff, hotline_diff_why_bad_run(diff));
    add_warning(diff, hotline_diff_why_unequal(diff));
    if (why_empty) {
        hotline_say_each("warning", diff->warnings);
        hotline_say("nothing to compare: %s", why_empty);
        return EXIT_FAILURE;
    }
    return print(diff, NULL, options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* How many of the names are of the earlier side. Says why if that is 0. */
static size_t count_before(const struct hotline_options *options)
{
    const struct hotline_arguments *arguments = options->arguments;
    size_t vs_count = 0, before = 0;
    for (size_t i = 0; i < arguments->given_count; i++) {
        vs_count += arguments->given[i].id == HOTLINE_OPTION_VS;
        before += !vs_count && arguments->given[i].id == HOTLINE_OPTION_INPUT;
    }
    const size_t count = options->paths->len;
    if (vs_count ? vs_count > 1 || !before || before == count : count != HOTLINE_SIDES)
        hotline_say("name two profiles or folders, as in 'hotline diff BEFORE AFTER', or several "
                    "runs, as in 'hotline diff old*.data --vs new*.data'");
    else if (options->query.event_names && strchr(options->query.event_names, ','))
        hotline_say("diff compares one event at a time, not '%s'", options->query.event_names);
    else if (options->output && options->format != HOTLINE_FORMAT_HTML)
        hotline_say("-o names the page of --format html; other formats go to standard output");
    else
        return vs_count ? before : 1;
    return 0;
}

int hotline_diff_main(struct hotline_options *options)
{
    const size_t split = count_before(options);
    if (!split)
        return HOTLINE_EXIT_USAGE;
    const char *const *names = (const char *const *)options->paths->pdata;
    g_autoptr(GPtrArray) before = hotline_paths_expand_runs(names, split);
    g_autoptr(GPtrArray) after =
        before ? hotline_paths_expand_runs(names + split, options->paths->len - split) : NULL;
    if (!after)
        return EXIT_FAILURE;
    hotline_query_fold_idle(&options->query);
    struct hotline_diff_request request = {
        options->query, {before, after}, .wants_tree = options->format == HOTLINE_FORMAT_HTML};
    if (!request.query.most_rows)
        request.query.most_rows =
            options->format == HOTLINE_FORMAT_TEXT ? DEFAULT_TEXT_ROWS : SIZE_MAX;
    struct hotline_error error = {0};
    struct hotline_diff *diff = hotline_diff_create(&request, &error);
    if (!diff)
        hotline_say("%s", error.detail);
    const int status = diff ? present(diff, options) : EXIT_FAILURE;
    hotline_diff_destroy(diff);
    return status;
}
