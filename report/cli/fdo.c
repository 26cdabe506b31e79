/* hotline fdo. */
#include "cli/fdo_advice.h"
#include "cli/fdo_check.h"
#include "cli/fdo_compare.h"
#include "cli/fdo_files.h"
#include "cli/message.h"
#include "cli/options.h"
#include "cli/paths.h"
#include "export/binary.h"
#include "fdo/earlier_builds.h"
#include "fdo/gcc_release.h"
#include "fdo/profile_reader.h"
#include "symbol/bundle.h"
#include "symbol/elf_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LEAST_WEIGHT 1e-6
#define MOST_WEIGHT 1e6

struct weighted_input {
    const char *path;
    double weight;
};

struct fdo_job {
    struct hotline_fdo_target target;
    GPtrArray *binaries; /* empty: all that the user built */
    bool has_format;
    bool compares_as_json;
    bool checks, has_limit;
    double limit_percent;
    const char *gcc;
    const char *exact_path;
    enum hotline_inference_step until;
    GArray *inputs;
    bool uses_default_input;
};

static bool take_weighted_input(struct fdo_job *job, const char *argument)
{
    char *end;
    const double weight = g_ascii_strtod(argument, &end);
    end += strspn(end, " ");
    if (*end != ',' || !end[1] || !(weight >= LEAST_WEIGHT && weight <= MOST_WEIGHT)) {
        hotline_say("--weighted-input takes a weight from 0.000001 to 1000000 and a file, such as "
                    "2.5,run.data, not '%s'",
                    argument);
        return false;
    }
    /* A name may begin with a space, but more often one was typed after the comma. */
    const char *path = end + 1;
    path += g_file_test(path, G_FILE_TEST_EXISTS) ? 0 : strspn(path, " ");
    const struct weighted_input input = {path, weight};
    g_array_append_val(job->inputs, input);
    return true;
}

static bool is_binary(const struct fdo_job *job, const char *path)
{
    struct stat one, other;
    for (guint i = 0; stat(path, &one) == 0 && i < job->binaries->len; i++)
        if (stat(job->binaries->pdata[i], &other) == 0 && one.st_dev == other.st_dev &&
            one.st_ino == other.st_ino)
            return true;
    return false;
}

static bool take_arguments(struct fdo_job *job, const struct hotline_arguments *arguments)
{
    const struct hotline_argument *of = arguments->of;
    job->target.path = of[HOTLINE_OPTION_OUTPUT].text;
    job->target.copies = (enum hotline_copies_mode)of[HOTLINE_OPTION_COPIES].number;
    job->until = (enum hotline_inference_step)of[HOTLINE_OPTION_UNTIL].number;
    job->gcc = of[HOTLINE_OPTION_GCC].text;
    job->exact_path = of[HOTLINE_OPTION_COMPARE].text;
    job->checks = of[HOTLINE_OPTION_CHECK].is_given;
    job->has_limit = of[HOTLINE_OPTION_FAIL_ABOVE].is_given;
    job->limit_percent = of[HOTLINE_OPTION_FAIL_ABOVE].percent;
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct hotline_argument *given = &arguments->given[i];
        if (given->id == HOTLINE_OPTION_WEIGHTED_INPUT && !take_weighted_input(job, given->text))
            return false;
        if (given->id == HOTLINE_OPTION_BINARY && !is_binary(job, given->text))
            g_ptr_array_add(job->binaries, (char *)given->text);
        /* One --format may be for the file, and another for --compare. */
        if (given->id == HOTLINE_OPTION_FORMAT && given->number > HOTLINE_FDO_GO) {
            job->compares_as_json = strcmp(given->text, "json") == 0;
        } else if (given->id == HOTLINE_OPTION_FORMAT) {
            job->target.format = (enum hotline_fdo_format)given->number;
            job->has_format = true;
        }
    }
    const char *release = of[HOTLINE_OPTION_GCC_VERSION].text;
    if (!job->has_format && (release || job->gcc)) {
        job->target.format = HOTLINE_FDO_GCC;
        job->has_format = true;
    }
    job->target.gcc_release = release ? hotline_gcc_release_parse(release) : 0;
    if (!release || job->target.gcc_release)
        return true;
    hotline_say("--gcc-version takes a release from 5 on, such as 12, or a version of the file "
                "from 1 to 3, not '%s'",
                release);
    return false;
}

static bool is_usable(const struct fdo_job *job)
{
    const struct hotline_fdo_target *target = &job->target;
    const bool to_stdout = g_strcmp0(target->path, "-") == 0;
    if (job->exact_path && job->binaries->len > 1)
        hotline_say("--compare takes one --binary");
    else if (job->checks && !job->binaries->len)
        hotline_say("name the build to check against with --binary");
    else if (target->path && job->binaries->len > 1 && hotline_fdo_holds_addresses(target->format))
        hotline_say("this format takes a file for each binary; leave out -o, or give one --binary");
    else if (job->has_limit && !job->checks)
        hotline_say("--fail-above is only for --check");
    else if (job->checks && (target->path || job->exact_path || target->format > HOTLINE_FDO_GCC))
        hotline_say("--check is for the profiles of Clang and GCC, and takes no -o or --compare");
    else if (job->compares_as_json && !job->exact_path && !job->checks)
        hotline_say("--format json is only for --compare and --check");
    else if ((job->gcc || target->gcc_release) && target->format != HOTLINE_FDO_GCC)
        hotline_say("--gcc and --gcc-version are only for --format gcc");
    else if (job->gcc && target->gcc_release)
        hotline_say("give only one of --gcc and --gcc-version");
    else if (target->copies && target->format > HOTLINE_FDO_GCC)
        hotline_say("--copies is only for --format llvm and gcc");
    else if (to_stdout && job->exact_path)
        hotline_say("--compare prints to standard output; name a file with -o");
    else if (target->path && !to_stdout && is_binary(job, target->path))
        hotline_say("%s is the binary, and is not overwritten; give -o another name", target->path);
    else
        return true;
    return false;
}

/* Bundles are attached before anything is loaded, as --binary may name a file in one. */
static void list_inputs(struct fdo_job *job, const GPtrArray *named)
{
    g_autoptr(GPtrArray) paths = hotline_paths_without_repeats(named);
    for (guint i = 0; i < paths->len; i++)
        g_array_append_val(job->inputs, ((struct weighted_input){paths->pdata[i], 1}));
    job->uses_default_input = job->inputs->len == 0;
    if (job->uses_default_input)
        g_array_append_val(job->inputs, ((struct weighted_input){HOTLINE_DEFAULT_PROFILE, 1}));
    for (guint i = 0; i < job->inputs->len; i++)
        hotline_bundle_attach(g_array_index(job->inputs, struct weighted_input, i).path);
}

static bool load(const struct fdo_job *job, struct hotline_recordings *recordings)
{
    for (guint i = 0; i < job->inputs->len; i++) {
        const struct weighted_input *input = &g_array_index(job->inputs, struct weighted_input, i);
        struct hotline_error error = {0};
        if (!hotline_recordings_add(recordings, input->path, input->weight, &error)) {
            hotline_say("%s%s", error.detail,
                        job->uses_default_input && error.os_errno == ENOENT
                            ? "; name a profile, or make one with 'hotline record --fdo -- COMMAND'"
                            : "");
            return false;
        }
    }
    return true;
}

/* Addresses cannot be carried over to another build. */
static bool can_carry_over(const struct fdo_job *job)
{
    return job->target.format <= HOTLINE_FDO_GCC && !job->exact_path;
}

static bool add_named_module(const struct fdo_job *job, const char *path,
                             struct hotline_recordings *recordings, GPtrArray *modules,
                             struct hotline_error *error)
{
    if (can_carry_over(job))
        return hotline_fdo_modules_add_builds(modules, recordings, path, error);
    struct hotline_fdo_module *module = hotline_fdo_module_create(recordings, path, error);
    if (module)
        g_ptr_array_add(modules, module);
    return module != NULL;
}

static void remove_rebuilt(GPtrArray *modules, GPtrArray *warnings)
{
    for (guint i = modules->len; i--;) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        struct hotline_elf *present = hotline_elf_create(module->path, &(struct hotline_error){0});
        if (present && module->inputs->len &&
            !hotline_binary_was_recorded_as(
                present, g_array_index(module->inputs, struct hotline_fdo_input, 0).module)) {
            g_ptr_array_add(warnings, g_strdup_printf("%s has been built again since it was "
                                                      "recorded; record the new build",
                                                      module->path));
            g_ptr_array_remove_index(modules, i);
        }
        hotline_elf_destroy(present);
    }
}

static bool add_modules(const struct fdo_job *job, struct hotline_recordings *recordings,
                        GPtrArray *modules, struct hotline_error *error)
{
    for (guint i = 0; i < job->binaries->len; i++)
        if (!add_named_module(job, job->binaries->pdata[i], recordings, modules, error))
            return false;
    if (!job->binaries->len) {
        g_ptr_array_extend_and_steal(modules, hotline_fdo_modules_find(recordings, NULL, NULL));
        if (can_carry_over(job))
            hotline_fdo_modules_follow_rebuilds(modules);
        else if (hotline_fdo_holds_addresses(job->target.format))
            remove_rebuilt(modules, recordings->warnings);
    }
    g_ptr_array_sort(modules, hotline_fdo_modules_hottest_first);
    return true;
}

static int check_modules(const struct fdo_job *job, const GPtrArray *modules)
{
    const struct hotline_fdo_module *hottest = modules->pdata[0];
    struct hotline_fdo_target target = job->target;
    if (!job->has_format && hottest->toolchain.tool == HOTLINE_TOOL_GCC)
        target.format = HOTLINE_FDO_GCC;
    return hotline_fdo_check_modules(
        &(struct hotline_fdo_check){job->limit_percent, job->compares_as_json}, &target, modules);
}

static bool write_files(const struct fdo_job *job, const struct hotline_recordings *recordings,
                        const GPtrArray *modules)
{
    const bool lacks_most = hotline_say_left_out(recordings, modules, job->binaries->len > 0);
    g_autoptr(GPtrArray) files = hotline_fdo_files_choose(
        modules, job->has_format ? &job->target.format : NULL, job->binaries->len > 0);
    return hotline_fdo_files_write(files, &job->target, recordings, !lacks_most);
}

static bool infer(const struct fdo_job *job, const struct hotline_recordings *recordings,
                  GPtrArray *modules)
{
    struct hotline_error error = {0};
    if (hotline_fdo_modules_infer(modules, job->until, &error))
        return true;
    if (error.status == HOTLINE_ERROR_NOT_FOUND &&
        hotline_say_left_out(recordings, modules, job->binaries->len > 0))
        hotline_say("nothing is written, as the time is not in %s",
                    job->binaries->len == 1 ? (char *)job->binaries->pdata[0] : "those binaries");
    else
        hotline_say("%s", error.detail);
    return false;
}

static int convert(const struct fdo_job *job, struct hotline_recordings *recordings)
{
    struct hotline_error error = {0};
    g_autoptr(GPtrArray) modules =
        g_ptr_array_new_with_free_func((GDestroyNotify)hotline_fdo_module_destroy);
    const bool is_found = add_modules(job, recordings, modules, &error);
    hotline_say_each("warning", recordings->warnings);
    if (!is_found)
        hotline_say("%s", error.detail);
    if (!is_found || !infer(job, recordings, modules))
        return EXIT_FAILURE;
    if (job->checks)
        return check_modules(job, modules);
    bool done = true;
    if (job->exact_path) {
        const struct hotline_fdo_module *hottest = modules->pdata[0];
        done = hotline_fdo_compare(hottest, job->exact_path, job->compares_as_json);
    }
    if (done && (job->target.path || !job->exact_path))
        done = write_files(job, recordings, modules);
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        const char *damage = hotline_symbolizer_damage(module->symbolizer);
        if (damage)
            hotline_say("warning: %s", damage);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int hotline_fdo_main(struct hotline_options *options)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(struct weighted_input));
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    struct fdo_job job = {
        .target.kind = HOTLINE_OUTPUT_VIEW, .inputs = inputs, .binaries = binaries};
    if (!take_arguments(&job, options->arguments) || !is_usable(&job))
        return HOTLINE_EXIT_USAGE;
    if (job.checks && options->paths->len == 1 &&
        hotline_is_compiler_profile(options->paths->pdata[0])) {
        return hotline_fdo_check_profile(
            &(struct hotline_fdo_check){job.limit_percent, job.compares_as_json},
            options->paths->pdata[0], binaries);
    }
    list_inputs(&job, options->paths);
    struct hotline_error error = {0};
    if (job.gcc)
        job.target.gcc_release = hotline_gcc_release_of_program(job.gcc, &error);
    if (error.status) {
        hotline_say("%s", error.detail);
        return EXIT_FAILURE;
    }
    struct hotline_recordings recordings;
    hotline_recordings_init(&recordings);
    const int status = load(&job, &recordings) ? convert(&job, &recordings) : EXIT_FAILURE;
    hotline_recordings_fini(&recordings);
    return status;
}
