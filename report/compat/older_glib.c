#include "compat/older_glib.h"

#include <string.h>

void *hotline_glib_memdup(const void *bytes, size_t size_bytes)
{
    return bytes && size_bytes ? memcpy(g_malloc(size_bytes), bytes, size_bytes) : NULL;
}

char *hotline_glib_canonicalize_filename(const char *path, const char *relative_to)
{
    g_autofree char *folder = relative_to ? g_strdup(relative_to) : g_get_current_dir();
    g_autofree char *whole = *path == '/' ? g_strdup(path) : g_build_filename(folder, path, NULL);
    /* POSIX lets exactly two slashes at the start mean something else. */
    GString *result = g_string_new(strspn(whole, "/") == 2 ? "/" : "");
    const size_t root_length = result->len;
    g_auto(GStrv) parts = g_strsplit(whole, "/", -1);
    for (char **part = parts; *part; part++) {
        if (strcmp(*part, "..") == 0 && result->len > root_length)
            g_string_truncate(result, (size_t)(strrchr(result->str, '/') - result->str));
        else if (**part && strcmp(*part, ".") != 0 && strcmp(*part, "..") != 0)
            g_string_append_printf(result, "/%s", *part);
    }
    if (result->len == root_length)
        g_string_append_c(result, '/');
    return g_string_free(result, FALSE);
}

char *hotline_glib_get_os_info(const char *key)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/etc/os-release", &text, NULL, NULL) &&
        !g_file_get_contents("/usr/lib/os-release", &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, key) && (*line)[strlen(key)] == '=')
            return g_shell_unquote(*line + strlen(key) + 1, NULL);
    return NULL;
}

guint hotline_glib_string_replace(GString *text, const char *old, const char *new, guint limit)
{
    g_auto(GStrv) parts = g_strsplit(text->str, old, limit ? (int)limit + 1 : -1);
    g_autofree char *joined = g_strjoinv(new, parts);
    g_string_assign(text, joined);
    return *parts ? g_strv_length(parts) - 1 : 0;
}

void *hotline_glib_ptr_array_steal_index(GPtrArray *array, guint index)
{
    void *item = array->pdata[index];
    array->len--;
    memmove(&array->pdata[index], &array->pdata[index + 1], (array->len - index) * sizeof item);
    return item;
}

void hotline_glib_ptr_array_extend(GPtrArray *array, GPtrArray *more, GCopyFunc copy, void *context)
{
    for (guint i = 0, count = more->len; i < count; i++)
        g_ptr_array_add(array, copy ? copy(more->pdata[i], context) : more->pdata[i]);
}

void hotline_glib_ptr_array_extend_and_steal(GPtrArray *array, GPtrArray *more)
{
    hotline_glib_ptr_array_extend(array, more, NULL, NULL);
    more->len = 0;
    g_ptr_array_unref(more);
}
