#include "cli/debug_info.h"

#include "elf/sections.h"
#include "unwind/debug_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    return hotline_section_find(elf, name, &header) != NULL;
}

static bool has_lines(Elf *elf)
{
    return has_section(elf, ".debug_line") || has_section(elf, ".zdebug_line");
}

static bool has_lines_apart(const char *path, Elf *binary)
{
    char real_path[PATH_MAX];
    const struct hotline_debug_link link = {
        .binary_path = realpath(path, real_path) ?: path,
        .build_id = hotline_build_id_of_elf(binary),
        .section = hotline_section_stored_bytes(binary, ".gnu_debuglink"),
    };
    const int fd = hotline_debug_file_open(&link);
    if (fd < 0)
        return false;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const bool found = has_lines(elf);
    elf_end(elf);
    close(fd);
    return found;
}

bool hotline_debug_info_of(const char *path, enum hotline_debug_check *info,
                           struct hotline_error *error)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return hotline_fail_errno(error, "cannot read %s", path);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    size_t names;
    const bool is_elf = elf_kind(elf) == ELF_K_ELF && elf_getshdrstrndx(elf, &names) == 0;
    if (is_elf)
        *info = has_lines(elf)                ? HOTLINE_DEBUG_INSIDE
                : has_lines_apart(path, elf)  ? HOTLINE_DEBUG_SEPARATE
                : has_section(elf, ".symtab") ? HOTLINE_DEBUG_SYMBOLS_ONLY
                                              : HOTLINE_DEBUG_STRIPPED;
    elf_end(elf);
    close(fd);
    return is_elf ||
           hotline_fail(error, HOTLINE_ERROR_INVALID, "%s is not an ELF program or library", path);
}
