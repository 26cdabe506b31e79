#include "cli/options.h"

#include "cli/message.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/work_progress.h"
#include "load/profile_file.h"
#include "query/idle.h"
#include "symbol/sysroot.h"

#include <errno.h>
#include <string.h>

static const struct hotline_command commands[] = {HOTLINE_OFFLINE_COMMANDS(HOTLINE_COMMAND_ROW){0}};

static void take_filter(struct hotline_filter *filter, enum hotline_option_id id, const char *word)
{
    static const enum hotline_option_id ids[HOTLINE_FILTER_KINDS] = {
        [HOTLINE_FILTER_FUNCTION] = HOTLINE_OPTION_FUNCTION,
        [HOTLINE_FILTER_FILE] = HOTLINE_OPTION_FILE,
        [HOTLINE_FILTER_MODULE] = HOTLINE_OPTION_MODULE,
        [HOTLINE_FILTER_THREAD] = HOTLINE_OPTION_THREAD,
        [HOTLINE_FILTER_PROCESS] = HOTLINE_OPTION_PROCESS,
        [HOTLINE_FILTER_DATA] = HOTLINE_OPTION_DATA,
        [HOTLINE_FILTER_RANK] = HOTLINE_OPTION_RANK,
        [HOTLINE_FILTER_STATE] = HOTLINE_OPTION_STATE,
        [HOTLINE_FILTER_REGION] = HOTLINE_OPTION_REGION,
    };
    for (enum hotline_filter_kind kind = 0; kind < HOTLINE_FILTER_KINDS; kind++)
        if (ids[kind] == id)
            hotline_filter_add(filter, kind, word);
}

/* The options that may be repeated, or whose text the parser does not check. */
static bool take_text(struct hotline_options *options, enum hotline_option_id id, const char *text,
                      struct hotline_error *error)
{
    g_autofree char *word = g_strstrip(g_strdup(text));
    switch (id) {
    case HOTLINE_OPTION_NONE:
    case HOTLINE_OPTION_INPUT:
        g_ptr_array_add(options->paths,
                        (char *)(id && strcmp(text, "-") == 0 ? "/dev/stdin" : text));
        return true;
    case HOTLINE_OPTION_EVENT:
        g_string_append_printf(options->events, "%s%s", options->events->len ? "," : "", word);
        options->query.event_names = options->events->str;
        return *word || hotline_fail(error, HOTLINE_ERROR_INVALID, "-e takes the name of an event");
    case HOTLINE_OPTION_OUTPUT:
        return *text || hotline_fail(error, HOTLINE_ERROR_INVALID,
                                     "-o takes the name of a file, or - for standard output");
    case HOTLINE_OPTION_OWN:
        g_ptr_array_add(options->query.own_patterns, g_strdup(word));
        return *word || hotline_fail(error, HOTLINE_ERROR_INVALID,
                                     "--own takes a source file, a folder or a module");
    case HOTLINE_OPTION_SYSROOT:
        return hotline_sysroot_set(text, error);
    case HOTLINE_OPTION_SOURCE_MAP:
        return hotline_source_search_add_map(&options->search, text, error);
    case HOTLINE_OPTION_SOURCE_DIR:
        return hotline_source_search_add_folder(&options->search, text, error);
    default:
        take_filter(&options->query.filter, id, word);
        return true;
    }
}

/* Keeps the words that the next step must repeat to read the same samples. */
static void keep_words(struct hotline_text_style *style, const struct hotline_argument *given)
{
    static const struct {
        const char *word;
        enum hotline_option_id id;
        bool is_filter;
    } kept[] = {
        {"--time", HOTLINE_OPTION_TIME, false},
        {"--sysroot", HOTLINE_OPTION_SYSROOT, false},
        {"--source-dir", HOTLINE_OPTION_SOURCE_DIR, false},
        {"--source-map", HOTLINE_OPTION_SOURCE_MAP, false},
        {"-e", HOTLINE_OPTION_EVENT, true},
        {"--thread", HOTLINE_OPTION_THREAD, true},
        {"--process", HOTLINE_OPTION_PROCESS, true},
        {"--rank", HOTLINE_OPTION_RANK, true},
        {"--state", HOTLINE_OPTION_STATE, true},
        {"--region", HOTLINE_OPTION_REGION, true},
    };
    if (given->id == HOTLINE_OPTION_VS)
        g_ptr_array_add(style->files, (char *)"--vs");
    else if (given->id == HOTLINE_OPTION_NONE || given->id == HOTLINE_OPTION_INPUT)
        g_ptr_array_add(style->files, (char *)given->text);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        GPtrArray *words = kept[i].is_filter ? style->filters : style->input_options;
        if (kept[i].id != given->id)
            continue;
        g_ptr_array_add(words, (char *)kept[i].word);
        g_ptr_array_add(words, (char *)given->text);
    }
}

static bool take_arguments(struct hotline_options *options)
{
    const struct hotline_arguments *arguments = options->arguments;
    const struct hotline_argument *of = arguments->of;
    struct hotline_query *query = &options->query;
    for (enum hotline_grouping by = 0; by < HOTLINE_GROUPINGS; by++)
        if (g_strcmp0(of[HOTLINE_OPTION_BY].text, hotline_grouping_name(by)) == 0)
            query->grouping = by;
    query->most_rows = of[HOTLINE_OPTION_TOP].number;
    query->min_percent = of[HOTLINE_OPTION_MIN_PERCENT].percent;
    query->skid = (enum hotline_skid_mode)of[HOTLINE_OPTION_SKID].number;
    query->idle = (enum hotline_idle_mode)of[HOTLINE_OPTION_IDLE].number;
    query->time.from_ns = of[HOTLINE_OPTION_TIME].number;
    query->time.to_ns = of[HOTLINE_OPTION_TIME].end_ns;
    options->output = of[HOTLINE_OPTION_OUTPUT].text;
    options->format = hotline_arguments_format_is(arguments, "json")   ? HOTLINE_FORMAT_JSON
                      : hotline_arguments_format_is(arguments, "html") ? HOTLINE_FORMAT_HTML
                      : hotline_arguments_format_is(arguments, "csv")  ? HOTLINE_FORMAT_CSV
                                                                       : HOTLINE_FORMAT_TEXT;
    struct hotline_error error = {0};
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct hotline_argument *given = &arguments->given[i];
        keep_words(&options->style, given);
        if (given->text && !take_text(options, given->id, given->text, &error)) {
            hotline_say("%s", error.detail);
            return false;
        }
    }
    return true;
}

static bool expand_paths(struct hotline_options *options)
{
    GPtrArray *paths = hotline_paths_expand((const char *const *)options->paths->pdata,
                                            options->paths->len, options->output);
    if (!paths)
        return false;
    g_ptr_array_unref(options->paths);
    options->paths = paths;
    hotline_output_set_inputs(paths);
    return true;
}

/* The others talk as they go, or have the screen to themselves. */
static bool works_in_silence(const struct hotline_syntax *syntax)
{
    static const struct hotline_syntax *const silent[] = {
        &hotline_report_syntax,  &hotline_annotate_syntax, &hotline_diff_syntax,
        &hotline_explain_syntax, &hotline_export_syntax,   &hotline_html_syntax,
        &hotline_merge_syntax,   &hotline_fdo_syntax,      &hotline_bundle_syntax};
    for (size_t i = 0; i < G_N_ELEMENTS(silent); i++)
        if (silent[i] == syntax)
            return true;
    return false;
}

static int run(const struct hotline_arguments *arguments)
{
    static int (*const mains[])(struct hotline_options *) = {
        HOTLINE_OFFLINE_COMMANDS(HOTLINE_COMMAND_MAIN)};
    /* diff expands each side by itself, and the operands of the others are no profiles. */
    const struct hotline_syntax *syntax = arguments->command->syntax;
    const bool adds_profiles = syntax != &hotline_diff_syntax &&
                               syntax != &hotline_symbolize_syntax && syntax != &hotline_top_syntax;
    g_autoptr(GPtrArray) own_patterns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) events = g_string_new("");
    struct hotline_options options = {arguments, g_ptr_array_new(), events,
                                      .query.own_patterns = own_patterns};
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) input_options = g_ptr_array_new();
    g_autoptr(GPtrArray) filters = g_ptr_array_new();
    options.style =
        (struct hotline_text_style){&options.search, arguments->of[HOTLINE_OPTION_VERBOSE].is_given,
                                    files, input_options, filters};
    int status = EXIT_FAILURE;
    if (works_in_silence(syntax))
        hotline_progress_begin();
    if (!take_arguments(&options))
        status = HOTLINE_EXIT_USAGE;
    else if (!adds_profiles || expand_paths(&options))
        status = mains[arguments->command - commands](&options);
    hotline_progress_end();
    hotline_source_search_fini(&options.search);
    hotline_filter_fini(&options.query.filter);
    g_ptr_array_unref(options.paths);
    return status;
}

int hotline_offline_run(int argc, char **argv)
{
    return hotline_command_run(commands, argc, argv, run);
}

struct hotline_profile *hotline_options_read(const struct hotline_options *options,
                                             struct hotline_detail detail,
                                             struct hotline_error *error)
{
    static const char *const default_paths[] = {HOTLINE_DEFAULT_PROFILE};
    const GPtrArray *paths = options->paths;
    detail.time = options->query.time;
    detail.waits = true;
    return hotline_profile_load(paths->len ? (const char *const *)paths->pdata : default_paths,
                                MAX(paths->len, 1), detail, error);
}

void hotline_options_say_failure(const struct hotline_options *options,
                                 const struct hotline_error *error)
{
    hotline_say("%s%s", error->detail,
                options->paths->len || error->os_errno != ENOENT ? ""
                : hotline_is_perf_data("perf.data")
                    ? "; to read the perf.data that is here, name it"
                    : "; name a profile, or make one with 'hotline record -- COMMAND'");
}

struct hotline_profile *hotline_options_load(const struct hotline_options *options,
                                             struct hotline_detail detail, GPtrArray **events)
{
    struct hotline_error error = {0};
    struct hotline_profile *profile = hotline_options_read(options, detail, &error);
    *events = profile ? hotline_query_events(&options->query, profile, &error) : NULL;
    if (*events) {
        hotline_idle_set_aside(profile, options->query.idle);
        return profile;
    }
    hotline_options_say_failure(options, &error);
    hotline_profile_destroy(profile);
    return NULL;
}
