#include "cli/fdo_files.h"

#include "cli/fdo_advice.h"
#include "cli/fdo_gcda.h"
#include "cli/fdo_go.h"
#include "cli/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void destroy_file(void *element)
{
    struct hotline_fdo_file *file = element;
    g_ptr_array_unref(file->modules);
    g_free(file->default_name);
    g_free(file);
}

static enum hotline_fdo_format format_for(enum hotline_tool compiler)
{
    return compiler == HOTLINE_TOOL_GCC  ? HOTLINE_FDO_GCC
           : compiler == HOTLINE_TOOL_GO ? HOTLINE_FDO_GO
                                         : HOTLINE_FDO_LLVM;
}

static struct hotline_fdo_file *add_file(GPtrArray *files, enum hotline_fdo_format format)
{
    struct hotline_fdo_file *file = g_new0(struct hotline_fdo_file, 1);
    file->format = format;
    file->modules = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(files, file);
    return file;
}

static void add_module(struct hotline_fdo_file *file, const struct hotline_fdo_module *module,
                       struct hotline_toolchain toolchain)
{
    struct hotline_fdo_module *copy = g_memdup2(module, sizeof *module);
    copy->toolchain = toolchain;
    g_ptr_array_add(file->modules, copy);
}

static const struct hotline_fdo_module *hottest(const struct hotline_fdo_file *file)
{
    return file->modules->pdata[0];
}

/* A compiler gets a file if it made hot code, or else the hottest that there is. */
static void add_by_compiler(GPtrArray *files, const struct hotline_fdo_module *module,
                            struct hotline_compiler_share part)
{
    if (!part.toolchain.tool)
        return;
    for (guint i = 0; i < files->len; i++) {
        if (hottest(files->pdata[i])->toolchain.tool == part.toolchain.tool) {
            add_module(files->pdata[i], module, part.toolchain);
            return;
        }
    }
    if (!files->len || module->share * part.share >= HOTLINE_FDO_HOT_SHARE)
        add_module(add_file(files, format_for(part.toolchain.tool)), module, part.toolchain);
}

static void choose_by_compilers(GPtrArray *files, const GPtrArray *modules)
{
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(module->compilers); k++)
            add_by_compiler(files, module, module->compilers[k]);
        if (!module->toolchain.tool && (module->share >= HOTLINE_FDO_HOT_SHARE || i == 0))
            hotline_say("warning: %.0f%% of the time is in %s, which is left out, as no debug "
                        "information names its compiler; build it with -g, or use --format bolt",
                        100 * module->share, module->path);
    }
}

/* The module's compiler that reads the format, or none. */
static struct hotline_toolchain reader_of(const struct hotline_fdo_module *module,
                                          enum hotline_fdo_format format)
{
    for (size_t i = 0; i < G_N_ELEMENTS(module->compilers); i++) {
        const struct hotline_toolchain toolchain = module->compilers[i].toolchain;
        if (toolchain.tool &&
            format_for(toolchain.tool) == (format == HOTLINE_FDO_GCDA ? HOTLINE_FDO_GCC : format))
            return toolchain;
    }
    return (struct hotline_toolchain){0};
}

static void choose_for_format(struct hotline_fdo_file *file, const GPtrArray *modules,
                              bool are_named)
{
    bool suits_any = false;
    for (guint i = 0; i < modules->len; i++)
        suits_any |= reader_of(modules->pdata[i], file->format).tool != HOTLINE_TOOL_UNKNOWN;
    for (guint i = 0; i < modules->len; i++) {
        const struct hotline_fdo_module *module = modules->pdata[i];
        const struct hotline_toolchain reader = reader_of(module, file->format);
        if (reader.tool || !suits_any || (are_named && module->toolchain.tool))
            add_module(file, module, reader.tool ? reader : module->toolchain);
        else if (are_named || module->share >= HOTLINE_FDO_HOT_SHARE)
            hotline_say(
                "warning: %.0f%% of the time is in %s, which is left out, as %s built it; %s",
                100 * module->share, module->path, hotline_tool_name(module->toolchain.tool),
                module->toolchain.tool ? "with no --format, each compiler gets a file"
                                       : "build it with -g");
    }
}

static bool is_taken(const GPtrArray *files, const char *name)
{
    for (guint i = 0; i < files->len; i++)
        if (g_strcmp0(((const struct hotline_fdo_file *)files->pdata[i])->default_name, name) == 0)
            return true;
    return false;
}

/* After the program, so that the name stays when the time moves into a library. */
static char *choose_name(const GPtrArray *files, const struct hotline_fdo_file *file)
{
    static const char *const suffixes[] = {
        [HOTLINE_FDO_LLVM] = "prof",     [HOTLINE_FDO_GCC] = "afdo", [HOTLINE_FDO_BOLT] = "fdata",
        [HOTLINE_FDO_RANGES] = "ranges", [HOTLINE_FDO_GO] = "pgo",   [HOTLINE_FDO_GCDA] = "counts",
    };
    const char *path = hottest(file)->path;
    for (guint i = file->modules->len; i--;) {
        const struct hotline_fdo_module *module = file->modules->pdata[i];
        if (!g_regex_match_simple("\\.so[.0-9]*$", module->path, G_REGEX_RAW, 0))
            path = module->path;
    }
    g_autofree char *stem = g_path_get_basename(file->format == HOTLINE_FDO_GO ? "default" : path);
    char *name = g_strdup_printf("%s.%s", stem, suffixes[file->format]);
    for (unsigned number = 2; is_taken(files, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s.%u.%s", stem, number, suffixes[file->format]);
    }
    return name;
}

GPtrArray *hotline_fdo_files_choose(const GPtrArray *modules, const enum hotline_fdo_format *format,
                                    bool are_named)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(destroy_file);
    if (!format) {
        choose_by_compilers(files, modules);
    } else if (!hotline_fdo_holds_addresses(*format)) {
        choose_for_format(add_file(files, *format), modules, are_named);
    } else {
        for (guint i = 0; i < modules->len; i++) {
            const struct hotline_fdo_module *module = modules->pdata[i];
            if (are_named || i == 0 || module->share >= HOTLINE_FDO_HOT_SHARE)
                add_module(add_file(files, *format), module, module->toolchain);
        }
    }
    for (guint i = 0; i < files->len; i++) {
        struct hotline_fdo_file *file = files->pdata[i];
        file->default_name = choose_name(files, file);
    }
    return files;
}

static bool write_file(const struct hotline_fdo_file *file, const struct hotline_fdo_target *target,
                       const struct hotline_recordings *recordings, bool advises_length)
{
    if (strcmp(target->path, "-") == 0 && isatty(STDOUT_FILENO) &&
        (file->format == HOTLINE_FDO_GCC || file->format == HOTLINE_FDO_GO)) {
        hotline_say("this format is not text; name a file with -o");
        return false;
    }
    struct hotline_recipe recipe = {.toolchain.tool = HOTLINE_TOOL_GO};
    struct hotline_fdo_verdict verdict;
    if (file->format == HOTLINE_FDO_GO) {
        if (!hotline_fdo_write_go(target, recordings, &verdict))
            return false;
    } else {
        for (guint i = 0; i < file->modules->len; i++)
            hotline_say_each(
                "note",
                ((const struct hotline_fdo_module *)file->modules->pdata[i])->counts->notes);
        if (!hotline_fdo_write(target, (struct hotline_fdo_module **)file->modules->pdata,
                               file->modules->len, &recipe))
            return false;
        verdict = hotline_fdo_verdict(file->modules);
    }
    hotline_say_verdict(verdict, advises_length);
    hotline_say_use(target, hottest(file), recipe);
    return true;
}

static void say_contents(const struct hotline_fdo_file *file)
{
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < file->modules->len; i++) {
        const struct hotline_fdo_module *module = file->modules->pdata[i];
        g_autofree char *name = g_path_get_basename(module->path);
        g_string_append_printf(names, "%s%s (%.0f%%%s)", i ? ", " : "", name, 100 * module->share,
                               i ? "" : " of the time");
    }
    if (hotline_fdo_holds_addresses(file->format))
        hotline_say("%s is for %s", file->default_name, names->str);
    else
        hotline_say("%s is for %s's code in %s", file->default_name,
                    hotline_tool_name(hottest(file)->toolchain.tool), names->str);
}

/* The user did not choose this name, so what had it is kept. */
static bool write_by_default_name(const struct hotline_fdo_file *file,
                                  struct hotline_fdo_target target,
                                  const struct hotline_recordings *recordings, bool advises_length)
{
    g_autofree char *old = g_strconcat(file->default_name, ".old", NULL);
    const bool is_folder = file->format == HOTLINE_FDO_GCDA;
    const bool existed =
        g_file_test(file->default_name, is_folder ? G_FILE_TEST_IS_DIR : G_FILE_TEST_IS_REGULAR);
    if (existed && is_folder)
        hotline_fdo_remove_gcda(old);
    if (existed && rename(file->default_name, old) != 0) {
        hotline_say("cannot keep the earlier %s as %s: %s; name another file with -o",
                    file->default_name, old, g_strerror(errno));
        return false;
    }
    say_contents(file);
    target.path = file->default_name;
    const bool written = write_file(file, &target, recordings, advises_length);
    if (existed && (written || rename(old, file->default_name) != 0))
        hotline_say("kept the previous %s as %s", file->default_name, old);
    return written;
}

bool hotline_fdo_files_write(const GPtrArray *files, const struct hotline_fdo_target *asked,
                             const struct hotline_recordings *recordings, bool advises_length)
{
    if (!files->len)
        hotline_say("nothing is written, as no compiler is known; --format names one");
    bool written = files->len > 0;
    for (guint i = 0; i < files->len; i++) {
        const struct hotline_fdo_file *file = files->pdata[i];
        struct hotline_fdo_target target = *asked;
        target.format = file->format;
        if (!asked->path)
            written &= write_by_default_name(file, target, recordings, advises_length);
        else if (i == 0)
            written = write_file(file, &target, recordings, advises_length);
        else
            hotline_say("warning: hot code in %s is left out, as it needs a file of its own; "
                        "without -o, that is %s",
                        hottest(file)->path, file->default_name);
    }
    return written;
}
