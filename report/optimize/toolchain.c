#include "optimize/toolchain.h"

#include "symbol/elf_file.h"

#include <string.h>

static struct hotline_toolchain toolchain_of_comment(const char *comment)
{
    /* As in "GCC: (Debian 12.2.0-14) 12.2.0". */
    const char *version = g_str_has_prefix(comment, "GCC: ") ? strstr(comment, ") ") : NULL;
    if (!version)
        return hotline_toolchain_of_producer(comment);
    return (struct hotline_toolchain){HOTLINE_TOOL_GCC,
                                      (unsigned)g_ascii_strtoull(version + 2, NULL, 10)};
}

/* The C library's start-up code brings the note of some GCC, most often an older one. */
static bool is_likelier(struct hotline_toolchain one, struct hotline_toolchain other)
{
    if (one.tool == other.tool)
        return one.release > other.release;
    return !other.tool || (one.tool && other.tool == HOTLINE_TOOL_GCC);
}

struct hotline_toolchain hotline_toolchain_guess(const char *path)
{
    struct hotline_toolchain best = {0};
    struct hotline_elf *elf = hotline_elf_create(path, NULL);
    if (!elf)
        return best;
    const struct hotline_bytes comments = hotline_elf_named_bytes(elf, ".comment");
    for (size_t at = 0; at < comments.size;) {
        g_autofree char *comment = g_strndup((const char *)comments.data + at, comments.size - at);
        const struct hotline_toolchain named = toolchain_of_comment(comment);
        best = is_likelier(named, best) ? named : best;
        at += strlen(comment) + 1;
    }
    if (hotline_elf_section(elf, ".go.buildinfo"))
        best = (struct hotline_toolchain){.tool = HOTLINE_TOOL_GO};
    hotline_elf_destroy(elf);
    return best;
}

bool hotline_program_has_debug_info(const char *path)
{
    struct hotline_elf *elf = hotline_elf_create(path, NULL);
    const bool has_any = elf && (hotline_elf_section(elf, ".debug_line") ||
                                 hotline_elf_section(elf, ".gnu_debuglink"));
    hotline_elf_destroy(elf);
    return has_any;
}
