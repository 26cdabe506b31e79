#include "symbol/advice.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

static bool belongs_to_distribution(const char *path)
{
    return g_regex_match_simple("^(/usr)?/(lib(32|64|exec)?|s?bin)/", path, 0, 0);
}

static bool is_like(const char *distribution)
{
    g_autofree char *id = g_get_os_info("ID");
    g_autofree char *relatives = g_get_os_info("ID_LIKE");
    return g_strcmp0(id, distribution) == 0 || (relatives && strstr(relatives, distribution));
}

char *hotline_advice_to_get_debug_info(const char *path)
{
    if (*path == '[')
        return g_strdup("install the kernel's debug package");
    if (!belongs_to_distribution(path))
        return g_strdup("rebuild it with -g, and do not strip it");
    g_autofree char *quoted = g_shell_quote(path);
    if (is_like("fedora"))
        return g_strdup_printf("install its debug package: dnf debuginfo-install $(rpm -qf %s)",
                               quoted);
    if (!is_like("debian"))
        return g_strdup("install the distribution's debug package for it");
    if (g_regex_match_simple("/(lib[cm]\\.so|ld-linux)[^/]*$", path, 0, 0))
        return g_strdup("install its debug package: apt install libc6-dbg");
    return g_strdup_printf("install the debug package (-dbgsym) that find-dbgsym-packages %s names",
                           quoted);
}
