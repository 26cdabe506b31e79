#include "symbol/source_path.h"

#include <glib.h>
#include <string.h>

static char *join(const char *folder, const char *name)
{
    return folder && *folder && *name != '/' ? g_strconcat(folder, "/", name, NULL)
                                             : g_strdup(name);
}

/* g_canonicalize_filename would anchor a relative path at our own working folder. */
static char *without_dots(char *path)
{
    const char *root = *path == '/' ? "/" : "";
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char *part; (part = strsep(&path, "/"));) {
        if (strcmp(part, "..") == 0 && kept->len && strcmp(kept->pdata[kept->len - 1], "..") != 0)
            g_ptr_array_remove_index(kept, kept->len - 1);
        else if (*part && strcmp(part, ".") != 0)
            g_ptr_array_add(kept, part);
    }
    g_ptr_array_add(kept, NULL);
    g_autofree char *rest = g_strjoinv("/", (char **)kept->pdata);
    return g_strconcat(root, rest, NULL);
}

char *hotline_source_path(const char *base, const char *folder, const char *name)
{
    g_autofree char *inner = join(folder, name);
    g_autofree char *path = join(base, inner);
    /* After a symbolic link, as in clang's /bin/../include, only the file system knows. */
    char *resolved = *path == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    return resolved ? resolved : without_dots(path);
}
