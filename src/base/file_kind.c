#include "base/file_kind.h"

#include "base/array.h"
#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool hotline_is_source_name(const char *path)
{
    static const char *const extensions[] = {
        "c",   "h",   "i",   "cc",  "cp",    "cpp", "cxx",  "c++",   "cppm", "ixx",  "ii",  "hh",
        "hpp", "hxx", "h++", "tcc", "tpp",   "ipp", "inl",  "inc",   "def",  "cu",   "cuh", "hip",
        "cl",  "m",   "mm",  "s",   "sx",    "asm", "f",    "for",   "ftn",  "fpp",  "f77", "f90",
        "f95", "f03", "f08", "rs",  "go",    "zig", "d",    "nim",   "adb",  "ads",  "pas", "hs",
        "ml",  "jl",  "cr",  "v",   "swift", "y",   "yy",   "l",     "ll",   "rl",   "re",  "pyx",
        "pxd", "py",  "js",  "mjs", "ts",    "rb",  "java", "scala", "kt",   "cs",   "lua", "php",
        "pl",  "sh",  "r",   "mk",  "cmake", "am",  "ac",   "vala",  "ispc", "odin",
    };
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < HOTLINE_COUNT_OF(extensions); i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return strcasecmp(name, "Makefile") == 0 || strcmp(name, "CMakeLists.txt") == 0;
}

enum hotline_perf_magic hotline_perf_magic_of(struct hotline_bytes start)
{
    static const char *const magics[] = {[HOTLINE_PERF_MAGIC_READABLE] = "PERFILE2",
                                         [HOTLINE_PERF_MAGIC_BIG_ENDIAN] = "2ELIFREP",
                                         [HOTLINE_PERF_MAGIC_OLD] = "PERFFILE"};
    for (size_t i = HOTLINE_PERF_MAGIC_READABLE; i < HOTLINE_COUNT_OF(magics); i++)
        if (start.size >= strlen(magics[i]) &&
            memcmp(start.data, magics[i], strlen(magics[i])) == 0)
            return (enum hotline_perf_magic)i;
    return HOTLINE_PERF_MAGIC_NONE;
}

enum hotline_file_kind hotline_file_kind_of(const char *path)
{
    static const struct {
        const char *magic;
        enum hotline_file_kind kind;
    } kinds[] = {
        {"\177ELF", HOTLINE_FILE_BINARY},
        {"!<arch>\n", HOTLINE_FILE_BINARY},
        {"#!", HOTLINE_FILE_SOURCE},
    };
    const int fd = hotline_open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno == ENOENT ? HOTLINE_FILE_EMPTY : HOTLINE_FILE_UNREADABLE;
    char start[sizeof HOTLINE_FILE_MAGIC] = "";
    const ssize_t size = pread(fd, start, sizeof start, 0);
    close(fd);
    if (size <= 0)
        return size ? HOTLINE_FILE_UNREADABLE : HOTLINE_FILE_EMPTY;
    if (memcmp(start, HOTLINE_FILE_MAGIC, sizeof start) == 0 ||
        hotline_perf_magic_of((struct hotline_bytes){(const uint8_t *)start, sizeof start}))
        return HOTLINE_FILE_PROFILE;
    for (size_t i = 0; i < HOTLINE_COUNT_OF(kinds); i++)
        if (memcmp(start, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return kinds[i].kind;
    return hotline_is_source_name(path) ? HOTLINE_FILE_SOURCE : HOTLINE_FILE_OTHER;
}
