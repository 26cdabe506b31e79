#include "elf/binary_cache.h"

#include "base/array.h"
#include "base/cache_folder.h"
#include "base/descriptor.h"
#include "base/new_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct copy {
    char name[NAME_MAX + 1];
    struct timespec used;
    uint64_t size_bytes;
};

bool hotline_binary_cache_path(const struct hotline_build_id *id, char path[PATH_MAX])
{
    char text[HOTLINE_BUILD_ID_TEXT_BYTES];
    return id->size && hotline_cache_path("binaries", hotline_build_id_text(id, text), path);
}

bool hotline_perf_cache_path(const struct hotline_build_id *id, const char *file,
                             char path[PATH_MAX])
{
    char text[HOTLINE_BUILD_ID_TEXT_BYTES];
    const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
    hotline_build_id_text(id, text);
    return id->size && (chosen || home) &&
           snprintf(path, PATH_MAX, "%s%s/.build-id/%.2s/%s/%s", chosen ?: home,
                    chosen ? "" : "/.debug", text, text + 2, file) < PATH_MAX;
}

static int newest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const struct copy *)left)->used;
    const struct timespec *b = &((const struct copy *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

static void trim(const char *folder_path, uint64_t limit_bytes)
{
    DIR *folder = hotline_open_folder(folder_path);
    if (!folder)
        return;
    HOTLINE_ARRAY(struct copy) copies = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) || !S_ISREG(status.st_mode))
            continue;
        struct copy copy = {.used = status.st_mtim, .size_bytes = (uint64_t)status.st_size};
        snprintf(copy.name, sizeof copy.name, "%s", entry->d_name);
        if (!HOTLINE_ARRAY_APPEND(&copies, copy))
            break;
    }
    if (copies.count)
        qsort(copies.items, copies.count, sizeof *copies.items, newest_first);
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < copies.count; i++) {
        total_bytes += copies.items[i].size_bytes;
        if (total_bytes > limit_bytes)
            unlinkat(dirfd(folder), copies.items[i].name, 0);
    }
    free(copies.items);
    closedir(folder);
}

bool hotline_binary_cache_store(const struct hotline_build_id *id, int fd, uint64_t limit_bytes)
{
    char path[PATH_MAX], folder[PATH_MAX];
    struct stat binary, kept;
    if (!hotline_binary_cache_path(id, path) || fstat(fd, &binary) ||
        (uint64_t)binary.st_size > limit_bytes / 4)
        return false;
    /* Stripping keeps the build ID, so a larger file with the same ID is the better copy. */
    if (stat(path, &kept) == 0 && kept.st_size >= binary.st_size)
        return utimensat(AT_FDCWD, path, NULL, 0) == 0;
    hotline_cache_make_folders(path);
    const bool stored = hotline_new_file_copy(fd, path, true);
    trim(hotline_folder_of(path, folder), limit_bytes);
    return stored;
}
