/* A program has to be judged before it starts: one that cannot take the agent must not see the
 * agent's variables, and by the time that Valgrind fails the program has done half its work.
 * Stripping removes neither the names that a file imports and exports nor those of its sections,
 * so the judgement rests on these. */
#include "channel/admission.h"

#include "base/array.h"
#include "base/descriptor.h"
#include "base/text.h"
#include "channel/elf_scan.h"

#include <fcntl.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Both are the kernel's limits. */
#define SCRIPT_LINE_BYTES 256
#define MOST_INTERPRETERS 5

/* The agent needs the versions of dlsym and pthread_create that it was built with. */
#if __GLIBC_PREREQ(2, 34)
#define NEEDED_VERSION "GLIBC_2.34"
#else
#define NEEDED_VERSION "GLIBC_PRIVATE"
#endif

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

enum mark {
    MARK_LIBC_START,
    MARK_PTHREAD_CREATE,
    MARK_SIGACTION,
    MARK_ARCH_PRCTL,
    MARK_LOADER,
    MARK_NEEDED_VERSION,
    MARK_ASAN,
    MARK_LSAN,
    MARK_TSAN,
    MARK_MSAN,
    MARK_ALLOCATOR,
    MARK_LEAK_HOOK,
    MARK_COUNT,
};

static const char *const mark_names[MARK_COUNT] = {
    [MARK_LIBC_START] = "__libc_start_main",
    [MARK_PTHREAD_CREATE] = "pthread_create",
    [MARK_SIGACTION] = "sigaction",
    [MARK_ARCH_PRCTL] = "arch_prctl",
    [MARK_LOADER] = "_rtld_global_ro",
    [MARK_NEEDED_VERSION] = NEEDED_VERSION,
    [MARK_ASAN] = "__asan_init",
    [MARK_LSAN] = "__lsan_init",
    [MARK_TSAN] = "__tsan_init",
    [MARK_MSAN] = "__msan_init",
    [MARK_ALLOCATOR] = "pvalloc",
    [MARK_LEAK_HOOK] = "__lsan_is_turned_off",
};

/* What one file says of itself. */
struct program_file {
    struct hotline_program program;
    bool is_elf;
    char interpreter[SCRIPT_LINE_BYTES + 1]; /* of a script, or a loader that is not the system's */
};

static bool has(unsigned marks, enum mark mark)
{
    return marks >> mark & 1;
}

/* A bare system call, so as not to be a cancellation point. */
static int open_file(const char *path)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool read_header(int fd, ElfW(Ehdr) * header)
{
    /* A sanitizer does not see a bare system call fill memory, but does see this. */
    memset(header, 0, sizeof *header);
    return hotline_read_at(fd, header, sizeof *header, 0) && header->e_ident[EI_MAG0] == ELFMAG0 &&
           header->e_ident[EI_MAG1] == ELFMAG1 && header->e_ident[EI_MAG2] == ELFMAG2 &&
           header->e_ident[EI_MAG3] == ELFMAG3;
}

static bool is_native(const ElfW(Ehdr) * header)
{
    return header->e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] &&
           header->e_machine == __ehdr_start.e_machine;
}

static bool has_go(int fd, const ElfW(Ehdr) * header)
{
    static const char *const sections[] = {".go.buildinfo", ".note.go.buildid", ".gopclntab"};
    return hotline_elf_find_names(fd, hotline_elf_section_names(fd, header), sections,
                                  HOTLINE_COUNT_OF(sections)) != 0;
}

/* GCC's static runtimes do not export their entry point. They start before everything else, and
 * replace the whole allocator. */
static enum hotline_sanitizer sanitizer_of(unsigned marks, bool has_preinit_array)
{
    if (has(marks, MARK_TSAN) || has(marks, MARK_MSAN))
        return HOTLINE_SANITIZER_OTHER;
    if (has(marks, MARK_ASAN) || has(marks, MARK_LSAN))
        return HOTLINE_SANITIZER_ADDRESS;
    if (!has_preinit_array || !has(marks, MARK_ALLOCATOR))
        return HOTLINE_SANITIZER_NONE;
    return has(marks, MARK_LEAK_HOOK) ? HOTLINE_SANITIZER_ADDRESS : HOTLINE_SANITIZER_OTHER;
}

/* The agent's handler needs the C library's thread pointer. Go keeps that only with cgo, when it
 * has an entry point of its own but leaves threads and handlers to the C library. */
static bool has_libc_threads(unsigned marks)
{
    return !has(marks, MARK_ARCH_PRCTL) &&
           (has(marks, MARK_LIBC_START) ||
            (has(marks, MARK_PTHREAD_CREATE) && has(marks, MARK_SIGACTION)));
}

static bool is_word(const char *text, const char *word)
{
    return hotline_starts_with(text, word) && !text[strlen(word)];
}

static enum hotline_program_kind kind_of(int fd, const struct hotline_elf_outline *outline,
                                         unsigned marks, char loader[SCRIPT_LINE_BYTES + 1])
{
    const struct hotline_file_range name = outline->interpreter;
    if (!name.size_bytes)
        return !has(marks, MARK_LOADER)          ? HOTLINE_PROGRAM_STATIC
               : has(marks, MARK_NEEDED_VERSION) ? HOTLINE_PROGRAM_LOADER
                                                 : HOTLINE_PROGRAM_FOREIGN;
    if (!hotline_elf_find_names(fd, name, (const char *const[]){LD_SO}, 1))
        return HOTLINE_PROGRAM_FOREIGN;
    if (name.size_bytes > SCRIPT_LINE_BYTES ||
        !hotline_read_at(fd, loader, name.size_bytes, name.file_offset) ||
        hotline_starts_with(loader, "/lib"))
        loader[0] = '\0';
    return has_libc_threads(marks) ? HOTLINE_PROGRAM_OPEN : HOTLINE_PROGRAM_OWN_RUNTIME;
}

static void read_elf(int fd, const ElfW(Ehdr) * header, struct program_file *file)
{
    struct hotline_elf_outline outline;
    if (!is_native(header)) {
        file->program.kind = HOTLINE_PROGRAM_FOREIGN;
    } else if (!hotline_elf_outline(fd, header, &outline)) {
        file->program.kind = HOTLINE_PROGRAM_MISSING;
    } else {
        const unsigned marks =
            hotline_elf_find_names(fd, outline.dynamic_names, mark_names, MARK_COUNT);
        file->program = (struct hotline_program){kind_of(fd, &outline, marks, file->interpreter),
                                                 sanitizer_of(marks, outline.has_preinit_array),
                                                 has_go(fd, header)};
    }
}

/* A script without #! goes to the shell, and is left with no interpreter. */
static void read_script(int fd, char line[SCRIPT_LINE_BYTES + 1])
{
    hotline_read_at(fd, line, SCRIPT_LINE_BYTES, 0);
    const char *name = hotline_starts_with(line, "#!") ? line + 2 + strspn(line + 2, " \t") : "";
    const size_t length = strcspn(name, " \t\n");
    memmove(line, name, length);
    line[length] = '\0';
}

/* `path` may be the file's own interpreter. */
static void read_file(const char *path, struct program_file *file)
{
    const int fd = open_file(path);
    memset(file, 0, sizeof *file);
    if (fd < 0) {
        file->program.kind = HOTLINE_PROGRAM_UNREADABLE;
        return;
    }
    ElfW(Ehdr) header;
    file->is_elf = read_header(fd, &header);
    if (file->is_elf)
        read_elf(fd, &header, file);
    else
        read_script(fd, file->interpreter);
    hotline_fd_discard(fd);
}

struct hotline_program hotline_module_examine(const char *path)
{
    struct program_file file;
    read_file(path, &file);
    return file.program;
}

bool hotline_module_has_go(const char *path)
{
    const int fd = open_file(path);
    if (fd < 0)
        return false;
    ElfW(Ehdr) header;
    const bool found = read_header(fd, &header) && is_native(&header) && has_go(fd, &header);
    hotline_fd_discard(fd);
    return found;
}

/* NULL if the loader will run nothing, or will look for it among the libraries. */
static const char *loader_operand(char *const arguments[])
{
    static const char *const with_value[] = {
        "--library-path",         "--inhibit-rpath",     "--audit", "--preload",
        "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask", "--argv0"};
    if (!arguments || !*arguments)
        return NULL;
    for (char *const *word = arguments + 1; *word; word++) {
        if (!hotline_starts_with(*word, "--"))
            return strchr(*word, '/') ? *word : NULL;
        bool has_value = false;
        for (size_t i = 0; i < HOTLINE_COUNT_OF(with_value); i++)
            has_value |= is_word(*word, with_value[i]);
        if (has_value ? !*++word : !is_word(*word, "--inhibit-cache") && !is_word(*word, "--"))
            break;
    }
    return NULL;
}

static bool gains_privileges(const char *path, const struct stat *status)
{
    const uid_t user = status->st_mode & S_ISUID ? status->st_uid : geteuid();
    const gid_t group = status->st_mode & S_ISGID ? status->st_gid : getegid();
    return user != getuid() || group != getgid() ||
           (user != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

/* An agent that was built before glibc 2.34 needs these. The system's would not suit a bundle's own
 * C library. */
static bool lacks_agent_libraries(const char *loader)
{
    static const char names[][sizeof "libpthread.so.0"] = {"libanl.so.1", "libdl.so.2",
                                                           "libpthread.so.0", "librt.so.1"};
    if (__GLIBC_PREREQ(2, 34) || hotline_starts_with(loader, "/lib") ||
        hotline_starts_with(loader, "/usr/lib"))
        return false;
    const char *slash = strrchr(loader, '/');
    const size_t length = slash ? (size_t)(slash + 1 - loader) : 0;
    char path[length + sizeof *names];
    for (size_t i = 0; i < HOTLINE_COUNT_OF(names); i++) {
        stpcpy(mempcpy(path, loader, length), names[i]);
        if (access(path, R_OK))
            return true;
    }
    return false;
}

/* A bundle that brings its own C library names that library's loader, or is started through it. */
static struct hotline_program follow_loader(struct program_file *file, char *const arguments[])
{
    struct hotline_program program = file->program;
    const char *operand = program.kind == HOTLINE_PROGRAM_LOADER ? loader_operand(arguments) : NULL;
    if (operand) {
        read_file(operand, file);
        return file->is_elf ? file->program : program;
    }
    if (program.kind == HOTLINE_PROGRAM_OPEN && file->interpreter[0]) {
        const bool is_incomplete = lacks_agent_libraries(file->interpreter);
        read_file(file->interpreter, file);
        if (is_incomplete || file->program.kind == HOTLINE_PROGRAM_FOREIGN)
            program.kind = HOTLINE_PROGRAM_FOREIGN;
    }
    return program;
}

static struct hotline_program examine_path(const char *path, char *const arguments[])
{
    struct program_file file;
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat status;
        if (stat(path, &status) || !S_ISREG(status.st_mode) || access(path, X_OK))
            break;
        const bool privileged = gains_privileges(path, &status);
        read_file(path, &file);
        if (file.is_elf && privileged)
            return (struct hotline_program){.kind = HOTLINE_PROGRAM_PRIVILEGED};
        if (file.program.kind == HOTLINE_PROGRAM_LOADER && !depth && lacks_agent_libraries(path))
            return (struct hotline_program){.kind = HOTLINE_PROGRAM_FOREIGN};
        if (file.is_elf)
            return follow_loader(&file, depth ? NULL : arguments);
        if (!file.interpreter[0])
            return file.program;
        path = file.interpreter;
    }
    return (struct hotline_program){.kind = HOTLINE_PROGRAM_MISSING};
}

struct hotline_program hotline_program_examine(const char *name, bool search,
                                               char *const arguments[])
{
    if (!search || strchr(name, '/'))
        return examine_path(name, arguments);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        const size_t length = strcspn(folder, ":");
        if (length + strlen(name) < PATH_MAX) {
            char path[length + strlen(name) + 2];
            stpcpy(stpcpy(mempcpy(path, folder, length), length ? "/" : ""), name);
            const struct hotline_program program = examine_path(path, arguments);
            if (program.kind != HOTLINE_PROGRAM_MISSING)
                return program;
        }
        folder += length;
        if (!*folder)
            return (struct hotline_program){.kind = HOTLINE_PROGRAM_MISSING};
    }
}

const char *hotline_program_obstacle(struct hotline_program program,
                                     enum hotline_instrument instrument)
{
    static const char *const reasons[] = {
        [HOTLINE_PROGRAM_STATIC] = "it is statically linked",
        [HOTLINE_PROGRAM_FOREIGN] = "it is built for another processor or C library",
        [HOTLINE_PROGRAM_OWN_RUNTIME] = "it manages its threads without the C library",
        [HOTLINE_PROGRAM_LOADER] = "it is the loader, with no path of a program to run",
        [HOTLINE_PROGRAM_PRIVILEGED] = "it is setuid, setgid or has file capabilities",
        [HOTLINE_PROGRAM_UNREADABLE] = "it is not readable",
    };
    if (instrument == HOTLINE_INSTRUMENT_VALGRIND)
        return program.has_go      ? "it has Go code, whose signals Valgrind cannot follow"
               : program.sanitizer ? "it is built with a sanitizer"
               : program.kind >= HOTLINE_PROGRAM_PRIVILEGED ? reasons[program.kind]
                                                            : NULL;
    if (program.kind == HOTLINE_PROGRAM_OWN_RUNTIME && program.has_go)
        return "it is a Go program without cgo";
    /* It sees the interpreter's calls of memcpy, but not what orders them or fills the memory. */
    if (instrument == HOTLINE_INSTRUMENT_LOOKAHEAD && !reasons[program.kind] &&
        program.sanitizer == HOTLINE_SANITIZER_OTHER)
        return "it is built with a sanitizer that would report look-ahead's accesses as its own";
    return reasons[program.kind];
}
