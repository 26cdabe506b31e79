#include "cli/fdo_go.h"

#include "base/features.h"
#include "cli/message.h"
#include "cli/output.h"
#include "export/formats.h"

/* The recordings were loaded for their branches, and without stacks. */
static struct hotline_profile *load_stacks(const struct hotline_recordings *recordings,
                                           const struct hotline_query *query,
                                           struct hotline_error *error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    const struct hotline_weighted_profile *all = (const void *)recordings->all->data;
    for (guint i = 0; i < recordings->all->len; i++) {
        if (all[i].weight != all[0].weight) {
            hotline_fail(error, HOTLINE_ERROR_UNSUPPORTED,
                         "Go's profile holds the time as it was measured, so it takes no weights");
            return NULL;
        }
        g_ptr_array_add(paths, all[i].path);
    }
    struct hotline_detail detail = hotline_calls_detail(query);
    detail.threads = true;
    return hotline_profile_load((const char *const *)paths->pdata, paths->len, detail, error);
}

static struct hotline_profile_event *time_with_stacks(const struct hotline_profile *profile)
{
    for (guint i = 0; i < profile->events->len; i++) {
        struct hotline_profile_event *event = profile->events->pdata[i];
        if (event->record.quantity == HOTLINE_QUANTITY_CPU_TIME && event->has_stacks)
            return event;
    }
    return NULL;
}

struct call_samples {
    GHashTable *numbers; /* by caller, line and callee: a position in `samples`, from 1 */
    GArray *samples;
};

/* Go credits a sample to the call of its innermost machine function. */
static void count_call(const struct hotline_export_stack *stack, void *context)
{
    struct call_samples *calls = context;
    size_t callee = stack->depth - 1;
    while (callee && stack->frames[callee].is_inlined)
        callee--;
    if (!callee || !stack->tally.samples)
        return;
    const struct hotline_export_frame *site = &stack->frames[callee - 1];
    char *key = g_strdup_printf("%zu %u %zu", site->function->index, site->line,
                                stack->frames[callee].function->index);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(calls->numbers, key));
    if (!number)
        number = g_array_set_size(calls->samples, calls->samples->len + 1)->len;
    g_hash_table_insert(calls->numbers, key, GUINT_TO_POINTER(number));
    g_array_index(calls->samples, uint64_t, number - 1) += stack->tally.samples;
}

static bool write_pprof(FILE *stream, void *export)
{
#if HOTLINE_LACKS_PROTOBUF_C
    (void)stream;
    (void)export;
#else
    hotline_pprof_write(export, stream);
#endif
    return !HOTLINE_LACKS_PROTOBUF_C;
}

static bool write_calls(const struct hotline_fdo_target *target, struct hotline_export *export,
                        struct hotline_fdo_verdict *verdict)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) samples = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    hotline_export_visit(export, count_call, &(struct call_samples){numbers, samples});
    if (!samples->len) {
        hotline_say("no sample has a caller; record a longer run");
        return false;
    }
    if (!hotline_output_write_as(target->path, target->kind, write_pprof, export))
        return false;
    hotline_say("wrote the time of %u call%s", samples->len, samples->len == 1 ? "" : "s");
    *verdict = hotline_verdict_of_calls((const uint64_t *)samples->data, samples->len);
    return true;
}

bool hotline_fdo_write_go(const struct hotline_fdo_target *target,
                          const struct hotline_recordings *recordings,
                          struct hotline_fdo_verdict *verdict)
{
    if (HOTLINE_LACKS_PROTOBUF_C) {
        hotline_say("this Hotline was built without protobuf-c, which Go's profile needs: install "
                    "it and build again");
        return false;
    }
    const struct hotline_query query = {0};
    struct hotline_error error = {0};
    struct hotline_profile *profile = load_stacks(recordings, &query, &error);
    struct hotline_profile_event *event = profile ? time_with_stacks(profile) : NULL;
    bool written = false;
    if (event) {
        g_autoptr(GPtrArray) events = g_ptr_array_new();
        g_ptr_array_add(events, event);
        struct hotline_export *export = hotline_export_create(profile, &query, events);
        written = write_calls(target, export, verdict);
        hotline_export_destroy(export);
    } else {
        hotline_say("%s", profile ? "Go's optimizer needs CPU time with call stacks; record with "
                                    "'hotline record -g'"
                                  : error.detail);
    }
    hotline_profile_destroy(profile);
    return written;
}
