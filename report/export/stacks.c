#include "export/stacks.h"

#include "export/caveats.h"
#include "query/idle.h"
#include "query/regions.h"
#include "view/text.h"

static const char *keep(struct hotline_export *export, const char *text)
{
    if (!text || !*text)
        return NULL;
    g_autofree char *printable = hotline_text_printable(text);
    /* Readers of lines would skip the space, and might be left with no name. */
    g_autofree char *spelled = *printable == ' ' ? g_strconcat("\\x20", printable + 1, NULL) : NULL;
    return g_string_chunk_insert_const(export->strings, spelled ? spelled : printable);
}

static guint hash_function(const void *item)
{
    const struct hotline_export_function *function = item;
    return g_direct_hash(function->name) * 31 + g_direct_hash(function->file);
}

static gboolean same_function(const void *left, const void *right)
{
    const struct hotline_export_function *a = left;
    const struct hotline_export_function *b = right;
    return a->name == b->name && a->file == b->file && a->module == b->module;
}

static const struct hotline_export_function *add_function(struct hotline_export *export,
                                                          GHashTable *known,
                                                          const struct hotline_call_function *from)
{
    struct hotline_export_function key = {
        .index = export->functions->len,
        .name = keep(export, from->name),
        .file = keep(export, from->file),
        .module_path = from->module ? keep(export, from->module->path) : NULL,
        .module = from->module,
    };
    if (!key.name) {
        g_autofree char *module = g_path_get_basename(key.module_path ? key.module_path : "?");
        g_autofree char *name = g_strdup_printf("[unknown in %s]", module);
        key.name = keep(export, name);
    }
    struct hotline_export_function *function = g_hash_table_lookup(known, &key);
    if (!function) {
        function = g_memdup2(&key, sizeof key);
        g_ptr_array_add(export->functions, function);
        g_hash_table_add(known, function);
    }
    return function;
}

static void add_frames(struct hotline_export *export)
{
    const struct hotline_calls *calls = export->calls;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_function, same_function);
    export->frames = g_new0(struct hotline_export_frame, calls->sites->len);
    for (guint i = 0; i < calls->nodes->len; i++) {
        const uint32_t index = hotline_calls_node(calls, i).site;
        const struct hotline_call_site *site = hotline_calls_site(calls, index);
        if (export->frames[index].function)
            continue;
        export->frames[index] = (struct hotline_export_frame){
            .function = add_function(export, known, site->function),
            .file = keep(export, site->file),
            .line = site->line,
            .start_line = site->start_line,
            .address = site->has_address ? site->address : 0,
            .is_inlined = site->function->is_inlined,
        };
    }
}

static void add_idle_comment(struct hotline_export *export, enum hotline_idle_mode mode)
{
    struct hotline_idle idle;
    hotline_idle_init(&idle, export->profile);
    if (mode == HOTLINE_IDLE_HIDE && export->profile->idle_count)
        g_ptr_array_add(export->comments,
                        g_strdup_printf("the waits of %zu idle threads are left out",
                                        export->profile->idle_count));
    else if (!mode && g_hash_table_size(idle.places))
        g_ptr_array_add(
            export->comments,
            g_strdup_printf("%u threads only wait for work; --idle hide leaves that out",
                            g_hash_table_size(idle.places)));
    hotline_idle_fini(&idle);
}

static void add_comments(struct hotline_export *export, const struct hotline_query *query)
{
    const struct hotline_calls *calls = export->calls;
    export->comments = hotline_export_caveats(export->profile, calls->warnings);
    g_autofree char *filter = hotline_filter_describe(&query->filter);
    if (filter)
        g_ptr_array_add(export->comments,
                        g_strdup_printf("only the samples of %s are here", filter));
    add_idle_comment(export, query->idle);
    for (size_t i = 0; i < calls->event_count; i++) {
        const struct hotline_call_event *event = &calls->events[i];
        struct hotline_account account = hotline_event_account(event->event);
        hotline_account_set_cut(&account, event->event, hotline_call_event_cut_percent(event));
        account.culprit = event->culprit;
        account.corrected_percent = hotline_percent(event->corrected_value, event->matched.value);
        hotline_export_add_facts(export->comments, event->event, &account);
    }
}

struct hotline_export *hotline_export_create(const struct hotline_profile *profile,
                                             const struct hotline_query *query,
                                             const GPtrArray *events)
{
    struct hotline_export *export = g_new(struct hotline_export, 1);
    *export = (struct hotline_export){
        .profile = profile,
        .events = events,
        .calls = hotline_calls_create(profile, query, events, HOTLINE_DEPTH_LINE),
        .functions = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(4096),
    };
    const struct hotline_profile_run *run = profile->runs->pdata[0];
    g_autoptr(GString) command = g_string_new(run->command && *run->command ? run->command : "?");
    if (profile->runs->len > 1)
        g_string_append_printf(command, " (first of %u profiles)", profile->runs->len);
    export->command = keep(export, command->str);
    add_frames(export);
    add_comments(export, query);
    return export;
}

void hotline_export_destroy(struct hotline_export *export)
{
    if (!export)
        return;
    hotline_calls_destroy(export->calls);
    g_ptr_array_unref(export->comments);
    g_ptr_array_unref(export->functions);
    g_free(export->frames);
    g_string_chunk_free(export->strings);
    g_free(export);
}

void hotline_export_visit(const struct hotline_export *export, hotline_export_visitor *visit,
                          void *context)
{
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct hotline_export_frame));
    const struct hotline_calls *calls = export->calls;
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        guint depth = 0;
        for (uint32_t at = entry.node; at != HOTLINE_NO_NODE;
             at = hotline_calls_node(calls, at).parent)
            depth++;
        g_array_set_size(frames, depth);
        for (uint32_t at = entry.node; depth; at = hotline_calls_node(calls, at).parent)
            g_array_index(frames, struct hotline_export_frame, --depth) =
                export->frames[hotline_calls_node(calls, at).site];
        const struct hotline_export_stack stack = {
            .frames = (const struct hotline_export_frame *)frames->data,
            .depth = frames->len,
            .thread = entry.columns->thread,
            .state = entry.columns->state,
            .wait = entry.columns->wait,
            .region = hotline_region_is_named(entry.columns->region) ? entry.columns->region : NULL,
            .event = entry.column,
            .tally = entry.tally,
        };
        visit(&stack, context);
    }
}
