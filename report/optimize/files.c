#include "optimize/files.h"

#include "base/clock.h"
#include "cmdline/say.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#define MOST_VISITED_FILES 200000
#define MOST_OPEN_FOLDERS 16

int64_t hotline_files_now_ns(void)
{
    /* Files get their times from the coarse clock, which lags by up to a tick. */
    const uint64_t now_ns = hotline_clock_ns(CLOCK_REALTIME);
    for (int i = 0; i < 100 && hotline_clock_ns(CLOCK_REALTIME_COARSE) < now_ns; i++)
        g_usleep(1000);
    return (int64_t)now_ns;
}

static bool changed_between(const struct stat *status, int64_t from_ns, int64_t until_ns)
{
    const int64_t changed_ns = (int64_t)hotline_timespec_ns(status->st_ctim);
    /* Some file systems keep whole seconds. */
    const int64_t lost_ns = status->st_ctim.tv_nsec ? 0 : (int64_t)HOTLINE_NS_PER_SECOND;
    return S_ISREG(status->st_mode) && changed_ns + lost_ns >= from_ns && changed_ns < until_ns;
}

bool hotline_file_changed_between(const char *path, int64_t from_ns, int64_t until_ns)
{
    struct stat status;
    return stat(path, &status) == 0 && changed_between(&status, from_ns, until_ns);
}

static GPtrArray *find_changed(int64_t from_ns, guint most, guint most_visited, bool sees_hidden)
{
    GPtrArray *changed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup("."));
    for (guint i = 0, visited = 0; i < folders->len && visited < most_visited; i++) {
        g_autoptr(GDir) folder = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder)); visited++) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            struct stat status;
            if ((name[0] == '.' && !sees_hidden) || lstat(path, &status) != 0)
                continue;
            if (S_ISDIR(status.st_mode))
                g_ptr_array_add(folders, g_steal_pointer(&path));
            else if (changed->len < most && changed_between(&status, from_ns, INT64_MAX))
                g_ptr_array_add(changed, g_steal_pointer(&path));
        }
    }
    return changed;
}

GPtrArray *hotline_files_changed_since(int64_t from_ns, guint most)
{
    return find_changed(from_ns, most, MOST_VISITED_FILES, false);
}

void hotline_files_remove_changed(int64_t from_ns, const char *suffix)
{
    g_autoptr(GPtrArray) files = find_changed(from_ns, G_MAXUINT, G_MAXUINT, true);
    for (guint i = 0; i < files->len; i++)
        if (g_str_has_suffix(files->pdata[i], suffix))
            unlink(files->pdata[i]);
}

static bool copy_contents(const char *from, int target, const char *replaced)
{
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    struct stat status;
    ssize_t sent = fstat(source, &status) == 0 ? 1 : -1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    close(source);
    if (sent < 0 || fchmod(target, status.st_mode & ALLPERMS) != 0)
        return false;
    if (stat(replaced, &status) == 0)
        futimens(target, (const struct timespec[]){status.st_atim, status.st_mtim});
    return true;
}

bool hotline_file_copy(const char *from, const char *to)
{
    g_autofree char *temporary = g_strconcat(to, ".XXXXXX", NULL);
    const int target = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    const bool is_written = target >= 0 && copy_contents(from, target, to);
    if (target >= 0 && close(target) == 0 && is_written && rename(temporary, to) == 0)
        return true;
    hotline_say("cannot copy %s to %s: %s", from, to, strerror(errno));
    if (target >= 0)
        unlink(temporary);
    return false;
}

static bool copy_entry(const char *from, const char *to)
{
    g_autofree char *target = g_file_read_link(from, NULL);
    if (!target)
        return g_file_test(from, G_FILE_TEST_IS_DIR) || hotline_file_copy(from, to);
    if (symlink(target, to) == 0)
        return true;
    hotline_say("cannot make the link %s: %s", to, strerror(errno));
    return false;
}

bool hotline_folder_copy(const char *from, const char *to)
{
    g_autoptr(GDir) folder = mkdir(to, 0777) == 0 ? g_dir_open(from, 0, NULL) : NULL;
    bool is_copied = folder != NULL;
    if (!folder)
        hotline_say("cannot copy %s to %s: %s", from, to, strerror(errno));
    for (const char *name; is_copied && (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        is_copied = copy_entry(entry, copy);
    }
    return is_copied;
}

bool hotline_file_write(const char *path, const char *text, int mode)
{
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    const int target = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    const bool is_written = target >= 0 && dprintf(target, "%s", text) >= 0;
    if (target >= 0 && close(target) == 0 && is_written && rename(temporary, path) == 0)
        return true;
    hotline_say("cannot write %s: %s", path, strerror(errno));
    if (target >= 0)
        unlink(temporary);
    return false;
}

bool hotline_files_are_equal(const char *path, const char *other_path)
{
    g_autoptr(GMappedFile) one = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new(other_path, FALSE, NULL);
    if (!one || !other)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(one);
    g_autoptr(GBytes) other_bytes = g_mapped_file_get_bytes(other);
    return g_bytes_equal(bytes, other_bytes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void hotline_folder_remove(const char *path)
{
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

char *hotline_path_from_here(const char *path)
{
    g_autofree char *here = getcwd(NULL, 0);
    g_auto(GStrv) from = g_strsplit(here && here[1] ? here + 1 : "", "/", -1);
    g_auto(GStrv) to = g_strsplit(path + 1, "/", -1);
    size_t shared = 0;
    while (from[shared] && to[shared] && strcmp(from[shared], to[shared]) == 0)
        shared++;
    GString *relative = g_string_new("");
    for (size_t i = shared; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append(relative, rest), FALSE);
}

bool hotline_is_plain_word(const char *text)
{
    return g_regex_match_simple("^[A-Za-z0-9_./+-]+\\z", text, G_REGEX_RAW, 0);
}
