/* Reading perf.data takes the collector and the unwinder, which this program does not link. So
 * hotline-measure does it, from its standard input to its standard output. */
#include "load/profile_file.h"

#include "base/file_kind.h"
#include "symbol/elf_file.h"
#include "symbol/sysroot.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONVERTER "hotline-measure"
#define COPIED_BYTES (64 << 10)

/* By path. */
static GHashTable *conversions;

struct file_start {
    uint8_t bytes[sizeof(uint64_t)];
    size_t size;
};

static struct hotline_bytes bytes_of(const struct file_start *start)
{
    return (struct hotline_bytes){start->bytes, start->size};
}

/* An error is left for the next read to meet. */
static struct file_start read_start(int fd)
{
    struct file_start start = {0};
    for (ssize_t got = 1; got > 0 && start.size < sizeof start.bytes;) {
        got =
            TEMP_FAILURE_RETRY(read(fd, start.bytes + start.size, sizeof start.bytes - start.size));
        start.size += got > 0 ? (size_t)got : 0;
    }
    return start;
}

bool hotline_is_perf_data(const char *path)
{
    struct stat status;
    const int fd = hotline_open_regular(path, &status, NULL);
    if (fd < 0)
        return false;
    const struct file_start start = read_start(fd);
    close(fd);
    return hotline_perf_magic_of(bytes_of(&start));
}

static bool write_all(int fd, const uint8_t *bytes, size_t size)
{
    for (ssize_t written = 0; size; bytes += written, size -= (size_t)written)
        if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, size))) < 0)
            return false;
    return true;
}

/* The converter reads twice, so a stream goes into a file without a name. It may be huge. */
static int store_stream(int fd, const struct file_start *start, const char *path,
                        struct hotline_error *error)
{
    int copy = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (copy < 0)
        copy = memfd_create("perf.data", MFD_CLOEXEC);
    uint8_t buffer[COPIED_BYTES];
    memcpy(buffer, start->bytes, start->size);
    ssize_t size = (ssize_t)start->size;
    while (copy >= 0 && size > 0 && write_all(copy, buffer, (size_t)size))
        size = TEMP_FAILURE_RETRY(read(fd, buffer, COPIED_BYTES));
    if (!size)
        return copy;
    hotline_fail_errno(error, "cannot keep a copy of %s in %s", path, g_get_tmp_dir());
    if (copy >= 0)
        close(copy);
    return -1;
}

char *hotline_measuring_tool_path(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;
    return folder ? g_build_filename(folder, CONVERTER, NULL) : g_strdup(CONVERTER);
}

/* In the child. One of them may have the number that another is to get. */
static void take_streams(void *context)
{
    const int *streams = context;
    int copies[3];
    for (int i = 0; i < 3; i++)
        copies[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++)
        dup2(copies[i], i);
}

/* `streams` become its standard ones. */
static bool run_converter(const int streams[3], const char *path, struct hotline_error *error)
{
    g_autofree char *converter = hotline_measuring_tool_path(),
                    *sysroot = hotline_sysroot_find("/");
    const char *const words[] = {converter, HOTLINE_PERF_CONVERTER_MARK, path, sysroot, NULL};
    g_autoptr(GError) failure = NULL;
    GPid pid;
    if (!g_spawn_async(NULL, (char **)words, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN,
                       take_streams, (void *)streams, &pid, &failure))
        return hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "cannot read perf's file %s: %s", path,
                            failure->message);
    /* Where SIGCHLD is ignored there is no status, and only a message tells of a failure. */
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    char message[sizeof error->detail] = "";
    if (pread(streams[2], message, sizeof message - 1, 0) > 0 && !WIFSIGNALED(status) &&
        (status || !lseek(streams[1], 0, SEEK_END)))
        return hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED, "%s", g_strchomp(message));
    return !status || hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                                   "cannot read perf's file %s: " CONVERTER " failed (%s)", path,
                                   WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : "exit");
}

static GMappedFile *map(int fd, const char *path, struct hotline_error *error)
{
    g_autoptr(GError) failure = NULL;
    GMappedFile *file = g_mapped_file_new_from_fd(fd, FALSE, &failure);
    if (!file)
        hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "cannot read %s: %s", path, failure->message);
    return file;
}

/* The result is borrowed. */
static GMappedFile *convert(int fd, const struct file_start *start, const char *path,
                            struct hotline_error *error)
{
    struct stat status;
    const bool is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    const int streams[] = {is_regular ? fd : store_stream(fd, start, path, error),
                           memfd_create("profile", MFD_CLOEXEC),
                           memfd_create("messages", MFD_CLOEXEC)};
    GMappedFile *profile = NULL;
    if (streams[1] < 0 || streams[2] < 0)
        hotline_fail_errno(error, "cannot read perf's file %s", path);
    else if (streams[0] >= 0 && run_converter(streams, path, error))
        profile = map(streams[1], path, error);
    for (size_t i = is_regular; i < G_N_ELEMENTS(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    if (profile && !conversions)
        conversions = g_hash_table_new(g_str_hash, g_str_equal);
    if (profile)
        g_hash_table_insert(conversions, g_strdup(path), profile);
    return profile;
}

static GMappedFile *earlier_conversion(const char *path)
{
    return conversions ? g_hash_table_lookup(conversions, path) : NULL;
}

struct hotline_reader *hotline_profile_file_read(const char *path, struct hotline_error *error)
{
    GMappedFile *profile = earlier_conversion(path);
    if (!profile) {
        const int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0) {
            hotline_fail_errno(error, "cannot open %s", path);
            return NULL;
        }
        const struct file_start start = read_start(fd);
        if (!hotline_perf_magic_of(bytes_of(&start)))
            return hotline_reader_create_from(bytes_of(&start), fd, path, error);
        profile = convert(fd, &start, path, error);
        close(fd);
    }
    if (!profile)
        return NULL;
    const struct hotline_bytes bytes = {(const uint8_t *)g_mapped_file_get_contents(profile),
                                        g_mapped_file_get_length(profile)};
    return hotline_reader_create_from(bytes, -1, path, error);
}

GMappedFile *hotline_profile_file_map(const char *path, struct hotline_error *error)
{
    struct stat status;
    const int fd = hotline_open_regular(path, &status, error);
    if (fd < 0)
        return NULL;
    const struct file_start start = read_start(fd);
    GMappedFile *file;
    if (!hotline_perf_magic_of(bytes_of(&start)))
        file = map(fd, path, error);
    else if ((file = earlier_conversion(path) ?: convert(fd, &start, path, error)))
        g_mapped_file_ref(file);
    close(fd);
    return file;
}
