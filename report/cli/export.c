/* hotline export. */
#include "base/features.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "export/caveats.h"
#include "export/formats.h"
#include "export/gmon.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct format {
    const char *name;
    /* NULL for gmon, which holds no stacks. */
    void (*write)(const struct hotline_export *export, FILE *stream);
    bool holds_one_event;
    bool holds_threads;
    bool holds_time;
    bool is_binary;
    bool holds_kernel; /* as callees; the others are read as flat tables */
};

static const struct format formats[] = {
    {"folded", hotline_folded_write, .holds_one_event = true, .holds_kernel = true},
#if !HOTLINE_LACKS_PROTOBUF_C
    {"pprof", hotline_pprof_write, .holds_threads = true, .is_binary = true, .holds_kernel = true},
#endif
    {"callgrind", hotline_callgrind_write, .holds_one_event = false},
    {"gmon", NULL, .holds_one_event = true, .is_binary = true},
    {"speedscope", hotline_speedscope_write, .holds_threads = true, .holds_kernel = true},
    {"firefox", hotline_firefox_write, .holds_one_event = true, .holds_threads = true,
     .holds_time = true, .holds_kernel = true},
};

struct export_job {
    const struct format *format;
    const char *binary;
    const struct hotline_options *options;
    const struct hotline_profile *profile;
    GPtrArray *events;
    const struct hotline_export *export;
};

static bool is_usable(const struct export_job *job)
{
    if (!job->format)
        hotline_say("choose a --format: folded, pprof, callgrind, gmon, speedscope or firefox");
    else if (job->binary && job->format->write)
        hotline_say("--binary is only for gmon; %s covers all binaries", job->format->name);
    else if (job->format->is_binary && strcmp(job->options->output, "-") == 0 &&
             isatty(STDOUT_FILENO))
        hotline_say("%s is not text; name a file with -o", job->format->name);
    else
        return true;
    return false;
}

/* False if the user asked for more than one. */
static bool keep_first_event(const struct export_job *job)
{
    const char *names = job->options->query.event_names;
    if (job->events->len > 1 && hotline_event_is_named(job->events->pdata[1], names)) {
        hotline_say("%s holds one event; name only one with -e", job->format->name);
        return false;
    }
    if (job->events->len > 1 && !names)
        hotline_say("note: %s holds one event, and the profile has %u; -e chooses another",
                    job->format->name, job->events->len);
    g_ptr_array_set_size(job->events, 1);
    return true;
}

static bool write_stacks(FILE *stream, void *context)
{
    const struct export_job *job = context;
    job->format->write(job->export, stream);
    return true;
}

static void say_written(const struct export_job *job)
{
    g_autoptr(GString) text = g_string_new("");
    bool has_stacks = false;
    for (guint i = 0; i < job->events->len; i++) {
        const struct hotline_profile_event *event = job->events->pdata[i];
        char value[HOTLINE_QUANTITY_TEXT_BYTES];
        g_autofree char *name = hotline_export_event_name(event);
        g_string_append_printf(
            text, "%s%s (%s%s)", i ? ", " : "", name,
            hotline_value_text(event, job->export->calls->events[i].matched.value, value),
            event->record.unit == HOTLINE_UNIT_NS ? ", in ns" : "");
        has_stacks |= event->has_stacks;
    }
    hotline_say("exported %s%s", text->str, has_stacks ? "" : "; the profile has no call stacks");
}

static bool export_stacks(struct export_job *job)
{
    struct hotline_export *export =
        hotline_export_create(job->profile, &job->options->query, job->events);
    job->export = export;
    const bool written = hotline_output_write(job->options->output, write_stacks, job);
    if (written) {
        hotline_say_each("note", export->comments);
        hotline_say_advice(export->calls->advice, export->calls, false);
        say_written(job);
    }
    hotline_export_destroy(export);
    return written;
}

static bool write_gmon(FILE *stream, void *context)
{
    hotline_gmon_write(context, stream);
    return true;
}

static void say_covered(const struct export_job *job, const struct hotline_gmon *gmon)
{
    const struct hotline_profile_event *event = gmon->event;
    g_autoptr(GPtrArray) caveats = hotline_export_caveats(job->profile, NULL);
    struct hotline_account account = hotline_event_account(event);
    account.culprit = hotline_query_culprit(&job->options->query, event);
    account.corrected_percent = hotline_percent(gmon->corrected_value, event->total.value);
    hotline_export_add_facts(caveats, event, &account);
    hotline_say_each("note", caveats);
    char value[HOTLINE_QUANTITY_TEXT_BYTES], share[HOTLINE_QUANTITY_TEXT_BYTES];
    g_autofree char *name = hotline_export_event_name(event);
    hotline_percent_text(hotline_percent(event->total.value - gmon->value, event->total.value),
                         share);
    GPtrArray *const *patterns = job->options->query.filter.patterns;
    hotline_say(
        "exported %s (%s) in %s; %s lay outside it%s%s, and counts in the shares but has no row",
        name, hotline_value_text(event, gmon->value, value), gmon->binary_path, share,
        patterns[HOTLINE_FILTER_REGION] ? " or the chosen regions" : "",
        patterns[HOTLINE_FILTER_STATE] ? " or in other states" : "");
}

static bool export_gmon(const struct export_job *job)
{
    const struct hotline_profile_event *event = job->events->pdata[0];
    struct hotline_error error = {0};
    struct hotline_gmon *gmon =
        hotline_gmon_create(job->profile, event, &job->options->query, job->binary, &error);
    if (!gmon) {
        hotline_say_each("warning", job->profile->warnings);
        hotline_say("%s", error.detail);
        return false;
    }
    const bool written = hotline_output_write(job->options->output, write_gmon, gmon);
    if (written)
        say_covered(job, gmon);
    hotline_gmon_destroy(gmon);
    return written;
}

static int export_loaded(struct export_job *job)
{
    if (job->format->holds_one_event && !keep_first_event(job))
        return HOTLINE_EXIT_USAGE;
    const struct hotline_profile *profile = job->profile;
    if (hotline_time_range_is_set(profile->time) && !profile->cover.has_slices) {
        g_autofree char *cause = hotline_time_cover_describe(&profile->cover, profile->time);
        hotline_say("%s; widen --time", cause);
        return EXIT_FAILURE;
    }
    const bool written = job->format->write ? export_stacks(job) : export_gmon(job);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hotline_export_main(struct hotline_options *options)
{
    struct export_job job = {.binary = options->arguments->of[HOTLINE_OPTION_BINARY].text,
                             .options = options};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (hotline_arguments_format_is(options->arguments, formats[i].name))
            job.format = &formats[i];
    options->output = options->output ? options->output : "-";
    if (HOTLINE_LACKS_PROTOBUF_C && hotline_arguments_format_is(options->arguments, "pprof")) {
        hotline_say("this Hotline was built without protobuf-c, which pprof's format needs: "
                    "install it and build again, or choose another --format");
        return EXIT_FAILURE;
    }
    if (!is_usable(&job))
        return HOTLINE_EXIT_USAGE;
    struct hotline_detail detail = {.addresses = true};
    if (job.format->write)
        detail = hotline_calls_detail(&options->query);
    if (job.format->holds_kernel && !options->arguments->of[HOTLINE_OPTION_NO_KERNEL].is_given)
        detail.kernel = hotline_query_kernel_in_stacks(&options->query);
    detail.threads = job.format->holds_threads;
    detail.slices = job.format->holds_time;
    struct hotline_profile *profile = hotline_options_load(options, detail, &job.events);
    if (!profile)
        return EXIT_FAILURE;
    job.profile = profile;
    const int status = export_loaded(&job);
    g_ptr_array_unref(job.events);
    hotline_profile_destroy(profile);
    return status;
}
