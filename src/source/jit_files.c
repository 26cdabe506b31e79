/* A process in a container has its own /tmp, and knows itself by another pid. Both are lost when it
 * ends, which is when Java writes its map. So they are noted at the first sign of generated code,
 * and a /tmp that is not ours is held open. A process that is gone even then is taken to have had
 * its parent's files, among which its map is known by the addresses in it. */
#include "source/jit_files.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/quantity.h"
#include "collect/accounts.h"
#include "collect/jit_file_names.h"
#include "collect/jit_map.h"
#include "source/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_FLAGS (O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY)

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* False if the process has ended. */
static bool hold_tmp(struct hotline_jit_owner *owner, uint32_t pid)
{
    char path[64];
    struct stat theirs, ours;
    snprintf(path, sizeof path, "/proc/%u/root/tmp", pid);
    if (stat(path, &theirs) != 0) {
        snprintf(path, sizeof path, "/proc/%d/root/tmp", hotline_live_thread((pid_t)pid));
        if (stat(path, &theirs) != 0)
            return false;
    }
    const bool is_ours = stat("/tmp", &ours) == 0 && is_same_file(&theirs, &ours);
    const int fd = is_ours ? -1 : hotline_open(path, O_PATH | O_DIRECTORY);
    if (!is_ours && fd < 0)
        return false;
    if (owner->tmp_fd >= 0)
        close(owner->tmp_fd);
    owner->tmp_fd = fd;
    return true;
}

/* These keep their values once the process has ended. */
static void read_user(struct hotline_jit_owner *owner, uint32_t pid)
{
    hotline_read_status((pid_t)pid, "Uid:", HOTLINE_FIRST_NUMBER, &owner->uids[0]);
    hotline_read_status((pid_t)pid, "Uid:", HOTLINE_LAST_NUMBER, &owner->uids[1]);
}

void hotline_examine_jit_owner(struct hotline_jit_owner *owner)
{
    owner->uids[0] = getuid();
    owner->uids[1] = geteuid();
    const bool is_there =
        hotline_read_status((pid_t)owner->pid, "NSpid:", HOTLINE_LAST_NUMBER, &owner->own_pid);
    read_user(owner, is_there ? owner->pid : owner->parent_pid);
    if (!hold_tmp(owner, owner->pid) && owner->parent_pid)
        hold_tmp(owner, owner->parent_pid);
}

static bool is_own_user(const struct hotline_jit_owner *owner, uid_t uid)
{
    return uid == 0 || uid == owner->uids[0] || uid == owner->uids[1];
}

/* Anyone can write to /tmp. A server may have changed its user, before or after it made the file.
 */
static bool is_trusted(struct hotline_jit_owner *owner, const char *path, const struct stat *status,
                       struct hotline_error *problem)
{
    if (!is_own_user(owner, status->st_uid))
        read_user(owner, owner->pid);
    return is_own_user(owner, status->st_uid) ||
           hotline_fail(problem, HOTLINE_ERROR_DENIED,
                        "%s was ignored: its owner is user %u, not root or the process's user "
                        "(%lu); remove it, so that the program can write its own",
                        path, status->st_uid, owner->uids[1]);
}

/* `path` starts with /tmp/. */
static int open_in_its_tmp(const struct hotline_jit_owner *owner, const char *path)
{
    return owner->tmp_fd < 0
               ? hotline_open(path, READ_FLAGS)
               : hotline_open_at(owner->tmp_fd, path + strlen("/tmp/"), READ_FLAGS, 0);
}

static bool is_from_its_life(const struct hotline_jit_owner *owner, const struct stat *status)
{
    const uint64_t age_ns =
        hotline_excess(hotline_clock_ns(CLOCK_REALTIME), hotline_timespec_ns(status->st_ctim));
    return hotline_excess(hotline_now_ns(), age_ns) + HOTLINE_JIT_BIRTH_SLACK_NS >= owner->born_ns;
}

static bool names_its_code(const struct hotline_jit_owner *owner, int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        !is_own_user(owner, status.st_uid) || !is_from_its_life(owner, &status))
        return false;
    const int fd = hotline_open_at(folder, name, READ_FLAGS, 0);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    bool found = false;
    for (char line[256]; file && !found && fgets(line, sizeof line, file);) {
        struct hotline_symbol_record symbol;
        found = hotline_jit_map_parse_line(line, &symbol) && symbol.start >= owner->code_start &&
                symbol.start < owner->code_end;
    }
    if (file)
        fclose(file);
    else if (fd >= 0)
        close(fd);
    return found;
}

/* The pid in the name of the only map that fits a process which was never seen alive, or 0. In our
 * own /tmp, a pid above ours may well be that of another process of the recording. */
static unsigned long find_pid_by_content(const struct hotline_jit_owner *owner)
{
    const int fd =
        hotline_open_at(owner->tmp_fd, owner->tmp_fd < 0 ? "/tmp" : ".", O_RDONLY | O_DIRECTORY, 0);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    unsigned long found = 0, count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const unsigned long pid = hotline_jit_file_pid(entry->d_name, "perf-", ".map");
        if (pid && (owner->tmp_fd >= 0 || pid < (unsigned long)getpid()) &&
            names_its_code(owner, fd, entry->d_name)) {
            found = pid;
            count++;
        }
    }
    if (folder)
        closedir(folder);
    else if (fd >= 0)
        close(fd);
    return count == 1 ? found : 0;
}

/* Tools that fetch a map from a container leave it in our /tmp, under the pid that we know. */
static int open_map(struct hotline_jit_owner *owner, char *path, size_t path_bytes)
{
    snprintf(path, path_bytes, "/tmp/perf-%lu.map", hotline_jit_own_pid(owner));
    const int fd = open_in_its_tmp(owner, path);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    if (!owner->own_pid && owner->code_end) {
        const unsigned long found = find_pid_by_content(owner);
        owner->own_pid = found ? found : owner->pid;
        snprintf(path, path_bytes, "/tmp/perf-%lu.map", owner->own_pid);
        return open_in_its_tmp(owner, path);
    }
    snprintf(path, path_bytes, "/tmp/perf-%u.map", owner->pid);
    return hotline_open(path, READ_FLAGS);
}

FILE *hotline_open_perf_map(struct hotline_jit_owner *owner, struct hotline_file_version *version,
                            struct hotline_error *problem)
{
    char path[64];
    int fd = open_map(owner, path, sizeof path);
    /* The file may come only at exit, by when the process may have another user or /tmp. */
    if (fd < 0 && errno == ENOENT) {
        read_user(owner, owner->pid);
        hold_tmp(owner, owner->pid);
        fd = open_map(owner, path, sizeof path);
    }
    if (fd < 0) {
        if (errno != ENOENT)
            hotline_fail_errno(problem, "generated code has no names: cannot read %s", path);
        return NULL;
    }
    struct stat status;
    const bool is_usable =
        fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
        ((owner->trusted_inode == status.st_ino && owner->trusted_uid == status.st_uid) ||
         is_trusted(owner, path, &status, problem));
    FILE *file = is_usable ? fdopen(fd, "r") : NULL;
    if (!file) {
        close(fd);
        return NULL;
    }
    owner->trusted_inode = status.st_ino;
    owner->trusted_uid = status.st_uid;
    *version = (struct hotline_file_version){status.st_ino, (uint64_t)status.st_size,
                                             hotline_timespec_ns(status.st_ctim)};
    return file;
}

/* Closes the descriptor, which may be -1, unless it is of a file that the process may have written.
 */
static int accept_dump(struct hotline_jit_owner *owner, int fd, const char *path,
                       struct hotline_error *problem)
{
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                   is_from_its_life(owner, &status) && is_trusted(owner, path, &status, problem)))
        return fd;
    close(fd);
    return -1;
}

static int open_under(uint32_t pid, const char *link, const char *path)
{
    struct hotline_route_name name;
    snprintf(name.text, sizeof name.text, "/proc/%d/%s%s", hotline_live_thread((pid_t)pid), link,
             path);
    return hotline_open(name.text, READ_FLAGS);
}

/* Finds even a file that has been deleted. */
static int open_by_descriptor(uint32_t pid, const char *path)
{
    char name[64], target[PATH_MAX];
    snprintf(name, sizeof name, "/proc/%d/fd", hotline_live_thread((pid_t)pid));
    DIR *folder = hotline_open_folder(name);
    const size_t length = strlen(path);
    int fd = -1;
    for (const struct dirent *entry; folder && fd < 0 && (entry = readdir(folder));)
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target) >= (ssize_t)length &&
            strncmp(target, path, length) == 0)
            fd = hotline_open_at(dirfd(folder), entry->d_name, READ_FLAGS & ~O_NOFOLLOW, 0);
    if (folder)
        closedir(folder);
    return fd;
}

static int open_mapped_dump(struct hotline_jit_owner *owner, const char *path,
                            struct hotline_error *problem)
{
    int fd = accept_dump(owner, open_under(owner->pid, "root", path), path, problem);
    if (fd < 0)
        fd = accept_dump(owner, open_by_descriptor(owner->pid, path), path, problem);
    if (fd < 0 && strncmp(path, "/tmp/", strlen("/tmp/")) == 0)
        fd = accept_dump(owner, open_in_its_tmp(owner, path), path, problem);
    if (fd < 0 && owner->parent_pid)
        fd = accept_dump(owner, open_under(owner->parent_pid, "root", path), path, problem);
    if (fd < 0)
        fd = accept_dump(owner, hotline_open(path, READ_FLAGS), path, problem);
    if (fd < 0 && problem && !problem->status)
        hotline_fail(problem, HOTLINE_ERROR_INVALID, "generated code has no names: cannot read %s",
                     path);
    return fd;
}

/* A forked child has its parent's mapped too. */
static bool find_mapped_dump(const struct hotline_jit_owner *owner,
                             struct hotline_jit_dump_path *path)
{
    struct hotline_maps_reader maps;
    bool found = false;
    hotline_maps_reader_init(&maps, (uint32_t)hotline_live_thread((pid_t)owner->pid));
    for (struct hotline_mapping mapping; !found && hotline_maps_reader_next(&maps, &mapping);)
        found = hotline_jit_dump_of_mapping(&mapping, path) == hotline_jit_own_pid(owner);
    hotline_maps_reader_fini(&maps);
    return found;
}

int hotline_open_jit_dump(struct hotline_jit_owner *owner, struct hotline_jit_dump_path *path,
                          struct hotline_error *problem)
{
    if (*path->text || find_mapped_dump(owner, path))
        return open_mapped_dump(owner, path->text, problem);
    /* The process may have ended. Runtimes write to /tmp or to their working directory. */
    snprintf(path->text, sizeof path->text, "/tmp/jit-%lu.dump", hotline_jit_own_pid(owner));
    const char *name = path->text + strlen("/tmp");
    int fd = accept_dump(owner, open_in_its_tmp(owner, path->text), path->text, problem);
    if (fd >= 0)
        return fd;
    memmove(path->text + 1, name, strlen(name) + 1);
    *path->text = '.';
    fd = accept_dump(owner, open_under(owner->pid, "cwd", path->text + 1), path->text, problem);
    return fd >= 0 || hotline_jit_own_pid(owner) != owner->pid
               ? fd
               : accept_dump(owner, hotline_open(path->text, READ_FLAGS), path->text, problem);
}
