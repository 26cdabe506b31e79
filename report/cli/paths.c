#include "cli/paths.h"

#include "cli/message.h"
#include "format/reader.h"
#include "model/inputs.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define MOST_NAMES_LISTED 3

bool hotline_paths_are_one_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static void say_left_out(const GPtrArray *paths, const char *reason)
{
    if (!paths->len)
        return;
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(paths->len, MOST_NAMES_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)paths->pdata[i]);
    if (paths->len > MOST_NAMES_LISTED)
        g_string_append_printf(list, " and %u more", paths->len - MOST_NAMES_LISTED);
    hotline_say("left out %s: %s", list->str, reason);
}

void hotline_paths_warn_of_repeats(const GPtrArray *paths)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct stat status;
        if (stat(path, &status) == 0 &&
            !g_hash_table_add(files, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                     (uintmax_t)status.st_ino)))
            hotline_say("warning: %s is counted more than once", path);
    }
}

bool hotline_paths_may_be_profile(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    struct hotline_error error = {0};
    hotline_reader_destroy(hotline_reader_create(path, &error));
    return error.status != HOTLINE_ERROR_FORMAT;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

/* Hidden files include the drafts of merges that are under way. */
static GPtrArray *list_folder(const char *folder)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &failure);
    if (!entries) {
        hotline_say("%s", failure->message);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (*name != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_name);
    return paths;
}

/* A merge is often written beside its inputs. */
static void add_profiles(const GPtrArray *profiles, GPtrArray *paths)
{
    g_autoptr(GHashTable) recorded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool *is_merged = g_new(bool, profiles->len);
    for (guint i = 0; i < profiles->len; i++) {
        char *identity = NULL;
        is_merged[i] = hotline_is_merged(profiles->pdata[i], &identity);
        if (identity)
            g_hash_table_add(recorded, identity);
    }
    g_autoptr(GPtrArray) surplus = g_ptr_array_new();
    for (guint i = 0; i < profiles->len; i++) {
        if (is_merged[i] && g_hash_table_size(recorded) &&
            hotline_merged_is_within(profiles->pdata[i], recorded))
            g_ptr_array_add(surplus, profiles->pdata[i]);
        else
            g_ptr_array_add(paths, g_strdup(profiles->pdata[i]));
    }
    g_free(is_merged);
    say_left_out(surplus, "merged from the files beside it");
}

static bool add_folder(const char *folder, const char *output, GPtrArray *paths)
{
    g_autoptr(GPtrArray) entries = list_folder(folder);
    if (!entries)
        return false;
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        char *path = entries->pdata[i];
        if (g_str_has_suffix(path, ".old"))
            g_ptr_array_add(old, path);
        else if (output && hotline_paths_are_one_file(path, output))
            g_ptr_array_add(outputs, path);
        else
            g_ptr_array_add(hotline_paths_may_be_profile(path) ? profiles : others, path);
    }
    say_left_out(outputs, "it is the output");
    say_left_out(old, "from an earlier run");
    say_left_out(others, "not a profile");
    if (!profiles->len)
        hotline_say("the folder %s holds no profile to read", folder);
    add_profiles(profiles, paths);
    return profiles->len;
}

GPtrArray *hotline_paths_expand(const char *const *names, size_t name_count, const char *output)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < name_count; i++) {
        if (!g_file_test(names[i], G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_strdup(names[i]));
        else if (!add_folder(names[i], output, paths))
            return NULL;
    }
    return g_steal_pointer(&paths);
}
