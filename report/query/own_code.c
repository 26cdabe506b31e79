#include "query/own_code.h"

#include "query/installed.h"

struct ownership {
    bool is_named;
    struct hotline_filter files;
    struct hotline_filter modules;
};

static void claim(struct ownership *own, const char *pattern)
{
    g_autofree char *inside = g_build_filename(pattern, "*", NULL);
    hotline_filter_add(&own->files, HOTLINE_FILTER_FILE, pattern);
    hotline_filter_add(&own->files, HOTLINE_FILTER_FILE, inside);
    hotline_filter_add(&own->modules, HOTLINE_FILTER_MODULE, pattern);
    own->is_named = true;
}

static bool is_own(const struct ownership *own, const struct hotline_call_site *site)
{
    const struct hotline_profile_module *module = site->function->module;
    if (!module)
        return false;
    if (!own->is_named)
        return site->file && site->line && !hotline_path_is_installed(site->file) &&
               !hotline_path_is_installed(module->path);
    return hotline_filter_passes_file(&own->files, site->file) ||
           (hotline_filter_passes_module(&own->modules, module) &&
            !(site->file && hotline_path_is_installed(site->file)));
}

static void mark_sites(struct hotline_calls *calls, const GPtrArray *patterns)
{
    struct ownership own = {0};
    for (guint i = 0; patterns && i < patterns->len; i++)
        claim(&own, patterns->pdata[i]);
    bool any = false;
    for (guint i = 0; i < calls->sites->len; i++) {
        struct hotline_call_site *site = &g_array_index(calls->sites, struct hotline_call_site, i);
        site->is_foreign = !is_own(&own, site);
        any |= !site->is_foreign;
    }
    if (!any && calls->nodes->len)
        g_ptr_array_add(
            calls->warnings,
            g_string_chunk_insert_const(
                calls->strings, own.is_named
                                    ? "--own matches no source file, folder or module with samples"
                                    : "no sample has a line of your own code; compile with -g, or "
                                      "name the code with --own"));
    hotline_filter_fini(&own.files);
    hotline_filter_fini(&own.modules);
}

void hotline_calls_keep_own_code(struct hotline_calls *calls, const GPtrArray *patterns)
{
    mark_sites(calls, patterns);
    if (!calls->nodes->len)
        return;
    g_autoptr(GArray) before = calls->nodes;
    const struct hotline_call_node *nodes = (const void *)before->data;
    calls->nodes = g_array_new(false, false, sizeof *nodes);
    uint32_t *kept = g_new0(uint32_t, before->len);
    for (guint i = 0; i < before->len; i++) {
        const uint32_t parent =
            nodes[i].parent == HOTLINE_NO_NODE ? HOTLINE_NO_NODE : kept[nodes[i].parent];
        const struct hotline_call_site *site = hotline_calls_site(calls, nodes[i].site);
        const bool stays = !site->is_foreign || !site->function->module;
        kept[i] = stays ? hotline_calls_add_node(calls, parent, nodes[i].site) : parent;
    }
    for (size_t which = 0; which < HOTLINE_SKID_KINDS * calls->event_count; which++) {
        for (uint32_t frame = 0; frame < calls->profile->samples.frames.count; frame++) {
            struct hotline_call_leaf *leaf = hotline_calls_leaf(calls, frame, which);
            if (!leaf)
                continue;
            uint32_t node = kept[leaf->node];
            if (node == HOTLINE_NO_NODE || hotline_calls_site_of(calls, node)->is_foreign)
                node = hotline_calls_add_node(calls, node, nodes[leaf->node].site);
            leaf->node = node & HOTLINE_NODE_BITS;
        }
    }
    g_free(kept);
}

bool hotline_site_is_own(const struct hotline_call_site *site)
{
    return is_own(&(struct ownership){0}, site);
}

bool hotline_module_is_installed(const struct hotline_profile_module *module)
{
    return hotline_path_is_installed(module->path);
}
