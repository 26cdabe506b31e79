#include "explain/callers.h"

#include "query/installed.h"
#include "query/own_code.h"

struct site_role {
    bool is_known;
    bool is_user;
    enum hotline_library_task task;
};

/* The names are those of glibc, libstdc++, libc++ and Rust. */
static enum hotline_library_task task_of(const char *function)
{
    static const char *const sorts[] = {"qsort",          "msort_with_tmp", "__introsort",
                                        "insertion_sort", "stable_sort",    "slice::sort"};
    static const char *const allocators[] = {"malloc",    "__libc_malloc", "_int_malloc",
                                             "free",      "cfree",         "__libc_free",
                                             "_int_free", "unlink_chunk"};
    for (size_t i = 0; function && i < G_N_ELEMENTS(sorts); i++)
        if (strstr(function, sorts[i]))
            return HOTLINE_TASK_SORT;
    for (size_t i = 0; function && i < G_N_ELEMENTS(allocators); i++)
        if (g_str_has_prefix(function, allocators[i]))
            return HOTLINE_TASK_ALLOCATE;
    return HOTLINE_TASK_OTHER;
}

/* A program without debug information is still the user's. */
static struct site_role role_of(const struct hotline_call_site *site)
{
    const struct hotline_profile_module *module = site->function->module;
    if (module && !module->is_unplaced && !hotline_module_is_installed(module) &&
        !(site->file && hotline_path_is_installed(site->file)))
        return (struct site_role){.is_known = true, .is_user = true};
    const enum hotline_library_task task = task_of(site->function->name);
    /* Other libraries have such functions as free_list. */
    const bool is_namesake =
        task == HOTLINE_TASK_ALLOCATE && !(module && strstr(module->path, "/libc.so"));
    return (struct site_role){.is_known = true, .task = is_namesake ? HOTLINE_TASK_OTHER : task};
}

struct hotline_user_call *hotline_user_calls(const struct hotline_calls *calls)
{
    struct hotline_user_call *all = g_new0(struct hotline_user_call, calls->nodes->len);
    struct site_role *roles = g_new0(struct site_role, calls->sites->len);
    for (guint i = 0; i < calls->nodes->len; i++) {
        const struct hotline_call_node node = hotline_calls_node(calls, i);
        const struct hotline_call_site *site = hotline_calls_site(calls, node.site);
        struct site_role *role = &roles[node.site];
        if (!role->is_known)
            *role = role_of(site);
        if (node.parent != HOTLINE_NO_NODE)
            all[i] = all[node.parent];
        if (role->is_user)
            all[i].site = site;
        if (role->task)
            all[i].task = role->task;
    }
    g_free(roles);
    return all;
}
