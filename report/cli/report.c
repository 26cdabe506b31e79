/* hotline report. */
#include "cli/message.h"
#include "cli/options.h"
#include "view/summary.h"
#include "view/table/table.h"

#include <string.h>

#define DEFAULT_TEXT_ROWS 25
#define DEFAULT_TREE_PERCENT 0.5

static bool take_arguments(const struct hotline_arguments *arguments, struct hotline_query *query)
{
    const struct hotline_argument *of = arguments->of;
    query->sorts_by_inclusive = strcmp(of[HOTLINE_OPTION_SORT].text, "inclusive") == 0;
    query->own_code = of[HOTLINE_OPTION_OWN_CODE].is_given || of[HOTLINE_OPTION_OWN].is_given;
    query->shows_kernel = of[HOTLINE_OPTION_KERNEL].is_given;
    query->most_depth =
        of[HOTLINE_OPTION_DEPTH].is_given ? of[HOTLINE_OPTION_DEPTH].number : SIZE_MAX;
    for (size_t i = 0; i < arguments->given_count; i++) {
        const enum hotline_option_id id = arguments->given[i].id;
        if (id != HOTLINE_OPTION_TREE && id != HOTLINE_OPTION_CALLERS &&
            id != HOTLINE_OPTION_CALLEES)
            continue;
        if (query->shape != HOTLINE_SHAPE_FLAT) {
            hotline_say("give only one --tree, --callers or --callees");
            return false;
        }
        query->shape = id == HOTLINE_OPTION_TREE      ? HOTLINE_SHAPE_TREE
                       : id == HOTLINE_OPTION_CALLERS ? HOTLINE_SHAPE_CALLERS
                                                      : HOTLINE_SHAPE_CALLEES;
        query->focus = arguments->given[i].text;
    }
    return true;
}

static bool is_consistent(const struct hotline_query *query)
{
    if (query->shape == HOTLINE_SHAPE_FLAT && query->most_depth != SIZE_MAX) {
        hotline_say("--depth goes with --tree, --callers or --callees");
        return false;
    }
    if (query->shows_kernel && (query->own_code || (query->grouping != HOTLINE_BY_FUNCTION &&
                                                    query->grouping != HOTLINE_BY_MODULE))) {
        hotline_say("--kernel goes with --by function or module, and not with --own-code");
        return false;
    }
    if (query->shape != HOTLINE_SHAPE_FLAT && query->grouping != HOTLINE_BY_FUNCTION &&
        query->grouping != HOTLINE_BY_LINE) {
        hotline_say("--%s goes with --by function or line", hotline_shape_name(query->shape));
        return false;
    }
    if ((hotline_query_needs_stacks(query) || query->own_code) &&
        (!hotline_query_groups_code(query) || hotline_query_needs_data(query))) {
        hotline_say("trees, --sort inclusive and --own-code are about code, so they do not go with "
                    "%s%s",
                    hotline_query_groups_code(query) ? "--data" : "--by ",
                    hotline_query_groups_code(query) ? "" : hotline_grouping_name(query->grouping));
        return false;
    }
    return true;
}

static void set_default_limits(struct hotline_options *options)
{
    struct hotline_query *query = &options->query;
    const bool is_text = options->format == HOTLINE_FORMAT_TEXT;
    const bool is_flat = query->shape == HOTLINE_SHAPE_FLAT;
    if (!options->arguments->of[HOTLINE_OPTION_MIN_PERCENT].is_given) {
        query->min_percent_is_of_matched = is_text && !is_flat && !query->most_rows;
        query->min_percent = query->min_percent_is_of_matched ? DEFAULT_TREE_PERCENT : 0;
    }
    if (is_text)
        hotline_query_fold_idle(query);
    if (!query->most_rows)
        query->most_rows = is_text && is_flat ? DEFAULT_TEXT_ROWS : SIZE_MAX;
}

static void print(struct hotline_flat *flat, const struct hotline_options *options)
{
    const enum hotline_format format = options->format;
    if (format == HOTLINE_FORMAT_TEXT) {
        hotline_flat_print_text(flat, &options->style, stdout);
    } else {
        const bool is_verbose = options->style.is_verbose;
        hotline_say_each("note", is_verbose ? flat->profile->notes : flat->profile->caveats);
        hotline_say_each("warning", flat->warnings);
        hotline_say_advice(flat->advice, flat->calls, is_verbose);
        (format == HOTLINE_FORMAT_CSV ? hotline_flat_print_csv : hotline_flat_print_json)(flat,
                                                                                          stdout);
    }
    g_autofree char *why_empty = hotline_summary_why_empty(flat);
    if (why_empty) {
        fflush(stdout); /* keeps the order when both streams go to one file */
        hotline_say("%s", why_empty);
    }
}

int hotline_report_main(struct hotline_options *options)
{
    struct hotline_query *query = &options->query;
    if (!take_arguments(options->arguments, query) || !is_consistent(query))
        return HOTLINE_EXIT_USAGE;
    set_default_limits(options);
    query->compares_ranks = query->shape == HOTLINE_SHAPE_FLAT;
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_profile *profile =
        hotline_options_load(options, hotline_query_table_detail(query), &events);
    if (!profile)
        return EXIT_FAILURE;
    struct hotline_flat *flat = hotline_flat_create(profile, query, events);
    print(flat, options);
    hotline_flat_destroy(flat);
    hotline_profile_destroy(profile);
    return EXIT_SUCCESS;
}
