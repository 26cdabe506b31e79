#include "target.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory_file memory_file_make(const uint8_t *data, size_t size)
{
    struct memory_file file = {.fd = memfd_create("input", MFD_CLOEXEC)};
    REQUIRE(file.fd >= 0 && pwrite(file.fd, data, size, 0) == (ssize_t)size);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

char *text_of(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}
