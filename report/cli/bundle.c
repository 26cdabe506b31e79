/* hotline bundle. */
#include "symbol/bundle.h"
#include "base/file_kind.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/output.h"
#include "format/layout.h"
#include "load/profile_file.h"
#include "query/locator.h"
#include "symbol/bundle_format.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct bundle_job {
    const struct hotline_profile *profile;
    struct hotline_bytes bytes; /* of the profile's file */
    FILE *stream;
    GHashTable *written; /* keys */
    const struct hotline_profile_module *module;
    size_t module_count, missing_count;
    struct hotline_error failure;
};

static void write_file(const char *key, const struct hotline_elf *file, void *context)
{
    struct bundle_job *job = context;
    /* A binary goes by the path where it ran, wherever this copy came from. */
    const char *path = g_str_has_prefix(key, HOTLINE_ROLE_BINARY) ? job->module->path : file->path;
    if (!job->failure.status && g_hash_table_add(job->written, g_strdup(key)))
        hotline_bundle_write(job->stream, key, path, file, &job->failure);
}

static bool has_sampled_code(const struct hotline_profile *profile,
                             const struct hotline_profile_module *module)
{
    for (uint32_t i = HOTLINE_ROOTS; i < profile->samples.frames.count; i++)
        if (hotline_samples_frame(&profile->samples, i)->module == module->index)
            return true;
    return false;
}

/* Only the name is ever shown of a file that was mapped as data. */
static bool needs_its_file(const struct bundle_job *job, const struct hotline_locator *locator)
{
    const struct hotline_profile_module *module = locator->module;
    if (!hotline_module_is_programs_file(module))
        return false;
    const bool is_identified =
        module->build_id.size ||
        g_array_index(module->copies, struct hotline_module_record, 0).size_bytes;
    return is_identified || locator->symbolizer || has_sampled_code(job->profile, module);
}

static void write_module(struct hotline_locator *locator, void *context)
{
    struct bundle_job *job = context;
    job->module = locator->module;
    if (locator->symbolizer)
        hotline_symbolizer_visit_files(locator->symbolizer, write_file, job);
    if (!needs_its_file(job, locator))
        return;
    job->module_count++;
    if (!locator->symbolizer) {
        job->missing_count++;
        hotline_say("warning: not included: %s", locator->failure.detail);
        return;
    }
    if (hotline_elf_has_lost_its_code(hotline_symbolizer_binary(locator->symbolizer)))
        hotline_say("warning: only the debug file of %s was found, so its instructions are "
                    "not included",
                    job->module->path);
    const char *advice = hotline_symbolizer_advice(locator->symbolizer);
    if (advice)
        hotline_say("advice: %s", advice);
}

static bool write_bundle(FILE *stream, void *context)
{
    struct bundle_job *job = context;
    job->stream = stream;
    fwrite(job->bytes.data, sizeof(struct hotline_file_header), 1, stream);
    hotline_locator_visit_modules(job->profile->modules, HOTLINE_DEPTH_FUNCTION, write_module, job);
    if (job->failure.status) {
        hotline_say("%s", job->failure.detail);
        return false;
    }
    const size_t start = hotline_bundle_recording_offset(job->bytes);
    fwrite(job->bytes.data + start, 1, job->bytes.size - start, stream);
    return true;
}

static bool is_usable(const struct hotline_options *options)
{
    if (options->paths->len > 1)
        hotline_say("a bundle holds one profile; combine these with 'hotline merge' first");
    else if (strcmp(options->output, "-") == 0 && isatty(STDOUT_FILENO))
        hotline_say("a bundle is not text; name a file with -o");
    else
        return true;
    return false;
}

static GMappedFile *map_profile(const char *path)
{
    struct hotline_error error = {0};
    GMappedFile *file = hotline_profile_file_map(path, &error);
    if (!file)
        hotline_say("%s%s", error.detail,
                    g_file_test(path, G_FILE_TEST_IS_REGULAR)
                        ? ""
                        : "; name one profile, as 'hotline record' and 'hotline merge' write");
    return file;
}

int hotline_bundle_main(struct hotline_options *options)
{
    if (!is_usable(options))
        return HOTLINE_EXIT_USAGE;
    if (!hotline_output_is_stream(options->output) && !hotline_is_bundle(options->output) &&
        hotline_file_kind_of(options->output) == HOTLINE_FILE_PROFILE) {
        hotline_say("%s is a profile, and is not overwritten; give the output another name",
                    options->output);
        return EXIT_FAILURE;
    }
    /* Before loading, so that a recording that goes on adds no module that we have not seen. */
    g_autoptr(GMappedFile) file =
        map_profile(options->paths->len ? options->paths->pdata[0] : HOTLINE_DEFAULT_PROFILE);
    g_autoptr(GPtrArray) events = NULL;
    struct hotline_profile *profile =
        file ? hotline_options_load(options, (struct hotline_detail){0}, &events) : NULL;
    if (!profile)
        return EXIT_FAILURE;
    hotline_say_each("warning", profile->warnings);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct bundle_job job = {
        .profile = profile,
        .bytes = {(const uint8_t *)g_mapped_file_get_contents(file),
                  g_mapped_file_get_length(file)},
        .written = keys,
    };
    const bool written =
        hotline_output_write_as(options->output, HOTLINE_OUTPUT_REMAKE, write_bundle, &job);
    if (written && strcmp(options->output, "-") != 0)
        hotline_say("wrote %s, with the files of %zu of %zu modules", options->output,
                    job.module_count - job.missing_count, job.module_count);
    hotline_profile_destroy(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
