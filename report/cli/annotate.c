/* hotline annotate. */
#include "view/annotate/annotate.h"
#include "cli/message.h"
#include "cli/options.h"
#include "view/annotate/type.h"
#include "view/summary.h"

#include <stdlib.h>

#define DEFAULT_FUNCTIONS 5
#define DEFAULT_MIN_PERCENT 2.0
#define MOST_UNNAMED_EVENTS 3

/* A simulation has more events than fit beside source. Misses are those that people look for. */
static void drop_surplus_events(GPtrArray *events, const char *names, guint most)
{
    for (int spare_misses = 1; spare_misses >= 0; spare_misses--)
        for (guint i = events->len - 1; i && events->len > most; i--)
            if (!hotline_event_is_named(events->pdata[i], names) &&
                !(spare_misses && hotline_event_counts_misses(events->pdata[i])))
                g_ptr_array_remove_index(events, i);
}

static size_t count_to_show(const struct hotline_query *query, const struct hotline_calls *calls,
                            const GPtrArray *listings)
{
    if (query->most_rows || query->filter.patterns[HOTLINE_FILTER_FUNCTION])
        return query->most_rows ? MIN(query->most_rows, listings->len) : listings->len;
    size_t count = MIN(listings->len, DEFAULT_FUNCTIONS);
    while (count > 1 &&
           hotline_percent(((struct hotline_listing *)listings->pdata[count - 1])->heat->self,
                           calls->events->matched.value - calls->events->unplaced_value) <
               DEFAULT_MIN_PERCENT)
        count--;
    return count;
}

static void say_why_empty(const struct hotline_flat *flat, const struct hotline_calls *calls)
{
    const GPtrArray *patterns = flat->query->filter.patterns[HOTLINE_FILTER_FUNCTION];
    g_autofree char *filter = hotline_filter_describe(&flat->query->filter);
    g_autofree char *near = patterns ? hotline_listings_suggest(calls, patterns->pdata[0]) : NULL;
    g_autofree char *why = hotline_summary_why_empty(flat);
    hotline_say_each("warning", flat->warnings);
    if (near)
        hotline_say("no sample matches %s; did you mean %s?", filter, near);
    else
        hotline_say(
            "%s", why ? why : "no sample is in a known function; try 'hotline report --by module'");
}

static int annotate_type(struct hotline_options *options, const char *name)
{
    struct hotline_query *query = &options->query;
    query->grouping = HOTLINE_BY_FIELD;
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_profile *profile =
        hotline_options_load(options, hotline_query_table_detail(query), &events);
    if (!profile)
        return EXIT_FAILURE;
    drop_surplus_events(events, query->event_names, MOST_UNNAMED_EVENTS);
    struct hotline_flat *flat = hotline_flat_create(profile, query, events);
    flat->data_event = NULL; /* as below */
    struct hotline_error error = {0};
    struct hotline_type_layout *layout =
        hotline_type_layout_create(flat, events->len, name, &error);
    const bool is_json = options->format == HOTLINE_FORMAT_JSON;
    if (!layout || is_json) {
        hotline_say_each("warning", flat->warnings);
        hotline_say_advice(flat->advice, flat->calls, options->style.is_verbose);
    }
    if (layout && is_json)
        hotline_type_print_json(flat, layout, stdout);
    else if (layout)
        hotline_type_print_text(flat, layout, &options->style, stdout);
    else
        hotline_say("%s", error.detail);
    hotline_type_layout_destroy(layout);
    hotline_flat_destroy(flat);
    hotline_profile_destroy(profile);
    return error.status ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int annotate_code(struct hotline_options *options)
{
    const struct hotline_argument *of = options->arguments->of;
    struct hotline_annotate_style style = {.search = &options->search,
                                           .with_code = of[HOTLINE_OPTION_ASM].is_given,
                                           .unfolded = of[HOTLINE_OPTION_ALL].is_given};
    /* Unasked for, a library's instructions would bury the user's own source. */
    style.falls_back_to_code = options->query.filter.patterns[HOTLINE_FILTER_FUNCTION] != NULL;
    hotline_query_fold_idle(&options->query);
    struct hotline_query query = options->query;
    query.grouping = HOTLINE_BY_LINE;
    /* The other filters choose functions, whose totals include samples outside them. */
    struct hotline_query by_task = query;
    by_task.filter.patterns[HOTLINE_FILTER_FUNCTION] = NULL;
    by_task.filter.patterns[HOTLINE_FILTER_FILE] = NULL;
    by_task.filter.patterns[HOTLINE_FILTER_MODULE] = NULL;
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_detail detail = hotline_calls_detail(&query);
    detail.branches = true;
    struct hotline_profile *profile = hotline_options_load(options, detail, &events);
    if (!profile)
        return EXIT_FAILURE;
    /* With stacks, each event takes two columns. */
    const struct hotline_profile_event *first = events->pdata[0];
    drop_surplus_events(events, query.event_names, MOST_UNNAMED_EVENTS - first->has_running_stacks);
    struct hotline_flat *flat = hotline_flat_create(profile, &query, events);
    flat->data_event = NULL; /* a listing has no data column for the summary to explain */
    struct hotline_calls *calls =
        hotline_calls_create(profile, &by_task, events, HOTLINE_DEPTH_LINE);
    GPtrArray *listings = hotline_listings_create(calls, &query.filter, style.with_code);
    const size_t count = count_to_show(&query, calls, listings);
    if (count)
        hotline_annotate_print(flat, calls, listings, count, &style, &options->style, stdout);
    else
        say_why_empty(flat, calls);
    g_ptr_array_unref(listings);
    hotline_calls_destroy(calls);
    hotline_flat_destroy(flat);
    hotline_profile_destroy(profile);
    return count ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hotline_annotate_main(struct hotline_options *options)
{
    const struct hotline_argument *of = options->arguments->of;
    const char *type = of[HOTLINE_OPTION_TYPE].text;
    if (!type && options->format == HOTLINE_FORMAT_JSON) {
        hotline_say("--format json goes with --type; for lines, try 'hotline report --by line'");
        return HOTLINE_EXIT_USAGE;
    }
    if (type && (of[HOTLINE_OPTION_ASM].is_given || of[HOTLINE_OPTION_TOP].is_given)) {
        hotline_say("--asm and --top are about functions, so they do not go with --type");
        return HOTLINE_EXIT_USAGE;
    }
    return type ? annotate_type(options, type) : annotate_code(options);
}
