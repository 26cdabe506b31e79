#include "symbol/sysroot.h"

#include "symbol/bundle.h"

#include <stdlib.h>
#include <string.h>

/* The kernel's limit. */
#define MOST_LINKS 40

static char *root; /* with links resolved; NULL if there is none */

bool hotline_sysroot_set(const char *typed, struct hotline_error *error)
{
    /* The shell leaves a tilde alone after the = of an option. */
    g_autofree char *path = g_str_has_prefix(typed, "~/")
                                ? g_build_filename(g_get_home_dir(), typed + 1, NULL)
                                : g_strdup(typed);
    if (hotline_bundle_attach(path))
        return true;
    free(root);
    root = g_file_test(path, G_FILE_TEST_IS_DIR) ? realpath(path, NULL) : NULL;
    return root || hotline_fail(error, HOTLINE_ERROR_NOT_FOUND,
                                "--sysroot takes a folder or a bundle, not '%s'", typed);
}

/* Links are followed here because an absolute one means the other machine's root, not ours. */
static bool descend(GString *place, const char *path, int *links_left)
{
    if (*path == '/')
        g_string_assign(place, root);
    g_auto(GStrv) parts = g_strsplit(path, "/", 0);
    for (char **part = parts; *part; part++) {
        const size_t above = place->len;
        if (strcmp(*part, "..") == 0 && above > strlen(root))
            g_string_truncate(place, (size_t)(strrchr(place->str, '/') - place->str));
        if (!**part || strcmp(*part, ".") == 0 || strcmp(*part, "..") == 0)
            continue;
        g_string_append_printf(place, "/%s", *part);
        g_autofree char *target = g_file_read_link(place->str, NULL);
        if (target &&
            (--*links_left < 0 || !descend(g_string_truncate(place, above), target, links_left)))
            return false;
    }
    return true;
}

char *hotline_sysroot_find(const char *path)
{
    if (!root || *path != '/')
        return NULL;
    g_autoptr(GString) place = g_string_new("");
    int links_left = MOST_LINKS;
    return descend(place, path, &links_left) && g_file_test(place->str, G_FILE_TEST_EXISTS)
               ? g_strdup(place->str)
               : NULL;
}

const char *hotline_sysroot_strip(const char *path)
{
    return root && g_str_has_prefix(path, root) && path[strlen(root)] == '/' ? path + strlen(root)
                                                                             : path;
}

void hotline_sysroot_add_places(GPtrArray *places, const char *path)
{
    char *inside = hotline_sysroot_find(path);
    if (inside)
        g_ptr_array_add(places, inside);
    g_ptr_array_add(places, g_strdup(path));
}
