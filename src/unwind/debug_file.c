#include "unwind/debug_file.h"

#include "base/descriptor.h"
#include "base/new_file.h"
#include "elf/cursor.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static uint32_t checksum_of(int fd)
{
    uint8_t bytes[1 << 16];
    uint32_t checksum = 0;
    for (ssize_t size; (size = read(fd, bytes, sizeof bytes)) > 0;)
        checksum = libdeflate_crc32(checksum, bytes, (size_t)size);
    return checksum;
}

static bool belongs(int fd, const struct hotline_debug_link *link)
{
    if (link->build_id.size) {
        const struct hotline_build_id id = hotline_build_id_of_fd(fd);
        return hotline_build_id_equal(&id, &link->build_id);
    }
    struct hotline_cursor in = hotline_cursor_at(link->section, link->section.size - 4);
    return checksum_of(fd) == hotline_cursor_unsigned(&in, 4);
}

__attribute__((format(printf, 2, 3))) static int try_path(const struct hotline_debug_link *link,
                                                          const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    struct stat status;
    if (strcmp(path, link->binary_path) == 0 || stat(path, &status) || !S_ISREG(status.st_mode))
        return -1;
    const int fd = hotline_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0 || belongs(fd, link))
        return fd;
    close(fd);
    return -1;
}

int hotline_debug_file_open(const struct hotline_debug_link *link)
{
    char id[HOTLINE_BUILD_ID_TEXT_BYTES], folder[PATH_MAX], roots[2 * PATH_MAX];
    hotline_build_id_text(&link->build_id, id);
    hotline_folder_of(link->binary_path, folder);
    const char *name = hotline_string_at(link->section, 0);
    /* A link is a bare name. With a slash it could lead anywhere. */
    const bool has_name = name && !strchr(name, '/');
    int fd = has_name ? try_path(link, "%s/%s", folder, name) : -1;
    if (has_name && fd < 0)
        fd = try_path(link, "%s/.debug/%s", folder, name);
    snprintf(roots, sizeof roots, "%s:/usr/lib/debug", getenv("HOTLINE_DEBUG_PATH") ?: "");
    char *rest = NULL;
    for (const char *root = strtok_r(roots, ":", &rest); root && fd < 0;
         root = strtok_r(NULL, ":", &rest)) {
        if (link->build_id.size)
            fd = try_path(link, "%s/.build-id/%.2s/%s.debug", root, id, id + 2);
        if (has_name && fd < 0)
            fd = try_path(link, "%s/%s/%s", root, folder, name);
    }
    return fd;
}
