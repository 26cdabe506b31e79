/* Whether the loader of a program would take the agent, judged before the program is started.
 * One that would not must not see the agent's variables, and a foreign loader would fail on them.
 */
#include "agent/injection.h"

#include <fcntl.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Both are the kernel's limits. */
#define SCRIPT_LINE_BYTES 256
#define MOST_INTERPRETERS 5

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

union file_start {
    ElfW(Ehdr) elf;
    char text[SCRIPT_LINE_BYTES + 1];
};

/* Like the open below, a bare system call so as not to be a cancellation point. */
static long read_at(int fd, void *buffer, size_t size, off_t offset)
{
    return syscall(SYS_pread64, fd, buffer, size, offset);
}

static bool is_executable(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

static bool gains_privileges(const char *path, const struct stat *status)
{
    const uid_t user = status->st_mode & S_ISUID ? status->st_uid : geteuid();
    const gid_t group = status->st_mode & S_ISGID ? status->st_gid : getegid();
    return user != getuid() || group != getgid() ||
           (user != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static enum hotline_program_kind inspect_elf(int fd, const ElfW(Ehdr) * header)
{
    if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header->e_machine != __ehdr_start.e_machine)
        return HOTLINE_PROGRAM_FOREIGN;
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        const off_t at = (off_t)(header->e_phoff + i * sizeof segment);
        if (read_at(fd, &segment, sizeof segment, at) != sizeof segment)
            return HOTLINE_PROGRAM_MISSING;
        if (segment.p_type != PT_INTERP)
            continue;
        char name[sizeof LD_SO];
        const off_t name_at = (off_t)(segment.p_offset + segment.p_filesz - sizeof name);
        const bool is_glibc = read_at(fd, name, sizeof name, name_at) == sizeof name &&
                              memcmp(name, LD_SO, sizeof name) == 0;
        return is_glibc ? HOTLINE_PROGRAM_OPEN : HOTLINE_PROGRAM_FOREIGN;
    }
    return HOTLINE_PROGRAM_STATIC;
}

static enum hotline_program_kind inspect_file(const char *path)
{
    union file_start start;
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat status;
        if (!is_executable(path, &status))
            break;
        const bool privileged = gains_privileges(path, &status);
        const int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return HOTLINE_PROGRAM_UNREADABLE;
        memset(&start, 0, sizeof start);
        const bool is_elf = read_at(fd, &start, SCRIPT_LINE_BYTES, 0) > 0 &&
                            memcmp(start.text, ELFMAG, SELFMAG) == 0;
        const enum hotline_program_kind kind =
            is_elf ? inspect_elf(fd, &start.elf) : HOTLINE_PROGRAM_OPEN;
        hotline_close(fd);
        if (is_elf)
            return privileged ? HOTLINE_PROGRAM_PRIVILEGED : kind;
        /* A script without #! goes to the shell. */
        if (memcmp(start.text, "#!", 2) != 0)
            return HOTLINE_PROGRAM_OPEN;
        char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return HOTLINE_PROGRAM_MISSING;
}

enum hotline_program_kind hotline_program_inspect(const char *name, bool search)
{
    if (!search || strchr(name, '/'))
        return inspect_file(name);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        const size_t length = strcspn(folder, ":");
        if (length + strlen(name) < PATH_MAX) {
            char path[length + strlen(name) + 2];
            stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), name);
            const enum hotline_program_kind kind = inspect_file(path);
            if (kind != HOTLINE_PROGRAM_MISSING)
                return kind;
        }
        folder += length;
        if (!*folder)
            return HOTLINE_PROGRAM_MISSING;
    }
}
