#include "load/profile.h"

#include "base/map.h"
#include "base/quantity.h"

#include <inttypes.h>
#include <string.h>

/* Of one build. Each may be tried in turn to find it. */
#define MOST_COPIES 1024
#define USUAL_PERIOD_NS 1e6

static void free_rank(void *item)
{
    struct hotline_rank *rank = item;
    g_ptr_array_unref(rank->events);
    g_free(rank);
}

static void free_module(void *item)
{
    struct hotline_profile_module *module = item;
    g_array_unref(module->copies);
    g_array_unref(module->branches);
    g_clear_pointer(&module->state_names, g_ptr_array_unref);
    hotline_jit_symbols_destroy(module->jit_symbols);
    g_free(module);
}

static guint hash_wait(const void *item)
{
    const struct hotline_profile_wait *wait = item;
    return g_direct_hash(wait->system_call) * 31 + g_direct_hash(wait->object);
}

static gboolean waits_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct hotline_profile_wait)) == 0;
}

static guint hash_line_use(const void *item)
{
    return (guint)hotline_hash_bytes(0, item, offsetof(struct hotline_profile_line_use, tally));
}

static gboolean line_uses_equal(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct hotline_profile_line_use, tally)) == 0;
}

static const struct hotline_profile_thread *all_threads_of(const struct hotline_profile_thread *one)
{
    return &one->process->rank->all_threads;
}

struct hotline_profile *hotline_profile_create(bool has_thread_copies)
{
    struct hotline_profile *profile = g_new(struct hotline_profile, 1);
    *profile = (struct hotline_profile){
        .runs = g_ptr_array_new_with_free_func(g_free),
        .ranks = g_ptr_array_new_with_free_func(free_rank),
        .events = g_ptr_array_new_with_free_func(g_free),
        .modules = g_ptr_array_new_with_free_func(free_module),
        .processes = g_ptr_array_new_with_free_func(g_free),
        .threads = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new(),
        .caveats = g_ptr_array_new(),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .waits = g_hash_table_new_full(hash_wait, waits_equal, g_free, NULL),
        .line_uses = g_hash_table_new_full(hash_line_use, line_uses_equal, g_free, NULL),
        .strings = g_string_chunk_new(4096),
    };
    hotline_samples_init(&profile->samples, has_thread_copies ? all_threads_of : NULL);
    return profile;
}

void hotline_profile_destroy(struct hotline_profile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->runs);
    g_ptr_array_unref(profile->ranks);
    g_ptr_array_unref(profile->events);
    g_ptr_array_unref(profile->modules);
    g_ptr_array_unref(profile->processes);
    g_ptr_array_unref(profile->threads);
    g_ptr_array_unref(profile->notes);
    g_ptr_array_unref(profile->caveats);
    g_ptr_array_unref(profile->warnings);
    g_hash_table_unref(profile->waits);
    g_hash_table_unref(profile->line_uses);
    hotline_samples_fini(&profile->samples);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}

struct hotline_profile hotline_profile_by_thread(const struct hotline_profile *profile,
                                                 bool wants_addresses)
{
    const struct hotline_thread_copies *copies = &profile->samples.copies;
    struct hotline_profile view = *profile;
    if (copies->stand_in)
        view.samples.series =
            copies->series[wants_addresses ? HOTLINE_THREAD_FRAMES : HOTLINE_THREAD_MODULES];
    return view;
}

static enum hotline_culprit culprit_of(const struct hotline_event_record *record)
{
    return record->culprit <= HOTLINE_CULPRIT_BRANCH ? record->culprit : HOTLINE_CULPRIT_NONE;
}

/* Without the modifiers, as in task-clock:uk. */
static bool have_same_stem(const char *a, const char *b)
{
    const size_t length = strcspn(a, ":");
    return length == strcspn(b, ":") && g_ascii_strncasecmp(a, b, length) == 0;
}

bool hotline_event_is_cpu_time(const struct hotline_event_record *record)
{
    return record->quantity == HOTLINE_QUANTITY_CPU_TIME && record->scope != HOTLINE_SCOPE_KERNEL &&
           (record->method == HOTLINE_METHOD_SOFTWARE || record->method == HOTLINE_METHOD_TIMER);
}

/* Two clocks of one run count the same time, and must not be added. */
static struct hotline_profile_event *find_event(const struct hotline_profile *profile,
                                                const struct hotline_profile_run *run,
                                                const struct hotline_event_record *record)
{
    struct hotline_profile_event *same_clock = NULL;
    for (guint i = 0; i < profile->events->len; i++) {
        struct hotline_profile_event *event = profile->events->pdata[i];
        const struct hotline_event_record *known = &event->record;
        if (event->last_run == run && (event->method_varies || event->scope_varies))
            continue;
        if (g_ascii_strcasecmp(known->name, record->name) == 0 && known->unit == record->unit &&
            known->method == record->method && known->scope == record->scope)
            return event;
        if (!same_clock && event->last_run != run && hotline_event_is_cpu_time(known) &&
            hotline_event_is_cpu_time(record) && have_same_stem(known->name, record->name))
            same_clock = event;
    }
    return same_clock;
}

static void add_to_event(struct hotline_profile *profile, struct hotline_profile_event *event,
                         const struct hotline_event_record *record)
{
    struct hotline_event_record *known = &event->record;
    if (g_ascii_strcasecmp(known->name, record->name) != 0)
        event->label = known->name = g_string_chunk_insert_len(profile->strings, known->name,
                                                               (gssize)strcspn(known->name, ":"));
    event->method_varies |= known->method != record->method;
    event->scope_varies |= known->scope != record->scope;
    if (known->period != record->period || known->frequency_hz != record->frequency_hz)
        known->period = known->frequency_hz = 0;
    if (known->culprit != culprit_of(record))
        known->culprit = HOTLINE_CULPRIT_NONE;
    event->precision_varies |= known->precision != record->precision;
    event->file_count++;
}

static struct hotline_profile_event *create_event(struct hotline_profile *profile,
                                                  const struct hotline_event_record *record)
{
    struct hotline_profile_event *event = g_new0(struct hotline_profile_event, 1);
    event->record = *record;
    event->label = event->record.name = g_string_chunk_insert_const(profile->strings, record->name);
    event->record.title = g_string_chunk_insert_const(profile->strings, record->title);
    event->record.accesses = g_string_chunk_insert_const(profile->strings, record->accesses);
    event->record.culprit = culprit_of(record);
    event->file_count = 1;
    event->least_running_percent = 100;
    g_ptr_array_add(profile->events, event);
    return event;
}

struct hotline_profile_event *hotline_profile_add_event(struct hotline_profile *profile,
                                                        const struct hotline_profile_run *run,
                                                        const struct hotline_event_record *record)
{
    struct hotline_profile_event *event = find_event(profile, run, record);
    if (event)
        add_to_event(profile, event, record);
    else
        event = create_event(profile, record);
    event->last_run = run;
    return event;
}

double hotline_event_sample_weight(const struct hotline_profile_event *event)
{
    const struct hotline_event_record *record = &event->record;
    const struct hotline_tally sampled = hotline_event_sampled(event);
    if (sampled.samples && sampled.value && !hotline_event_is_wall_time(event))
        return (double)sampled.value / (double)sampled.samples;
    if (record->frequency_hz && record->unit == HOTLINE_UNIT_NS)
        return (double)HOTLINE_NS_PER_SECOND / (double)record->frequency_hz;
    if (!record->period && hotline_event_is_wall_time(event))
        return USUAL_PERIOD_NS;
    return (double)MAX(record->period, 1);
}

const char *hotline_unplaced_name(enum hotline_unplaced kind)
{
    static const char *const names[HOTLINE_UNPLACED_KINDS] = {"[kernel]", "[unsampled]", "[lost]"};
    return names[kind];
}

static const char *identify(struct hotline_profile *profile,
                            const struct hotline_module_record *record)
{
    char id[HOTLINE_BUILD_ID_TEXT_BYTES];
    g_autofree char *identity =
        record->build_id.size
            ? g_strdup_printf("%u %s", record->kind, hotline_build_id_text(&record->build_id, id))
            : g_strdup_printf("%u %" PRIu64 " %" PRIu64 " %s", record->kind, record->size_bytes,
                              record->mtime_ns, record->path);
    return g_string_chunk_insert_const(profile->strings, identity);
}

static void add_copy(struct hotline_profile *profile, struct hotline_profile_module *module,
                     struct hotline_module_record copy)
{
    if (module->copies->len == MOST_COPIES)
        return;
    copy.path = g_string_chunk_insert_const(profile->strings, copy.path);
    for (guint i = 0; i < module->copies->len; i++)
        if (g_array_index(module->copies, struct hotline_module_record, i).path == copy.path)
            return;
    copy.image.data = copy.image.size ? (const uint8_t *)g_string_chunk_insert_len(
                                            profile->strings, (const char *)copy.image.data,
                                            (gssize)copy.image.size)
                                      : NULL;
    g_array_append_val(module->copies, copy);
}

struct hotline_profile_module *
hotline_profile_add_module(struct hotline_profile *profile, GHashTable *by_identity,
                           const struct hotline_module_record *record)
{
    const char *identity = identify(profile, record);
    struct hotline_profile_module *module = g_hash_table_lookup(by_identity, identity);
    if (!module || record->kind == HOTLINE_MODULE_ANONYMOUS) {
        module = g_new(struct hotline_profile_module, 1);
        *module = (struct hotline_profile_module){
            .index = profile->modules->len,
            .identity = identity,
            .path = g_string_chunk_insert_const(profile->strings, record->path),
            .kind = record->kind,
            .is_unplaced = record->kind == HOTLINE_MODULE_KERNEL,
            .is_agent = g_str_has_suffix(record->path, "/libhotline-agent.so"),
            .runtime = hotline_runtime_of(record->path),
            .build_id = record->build_id,
            .copies = g_array_new(false, false, sizeof *record),
            .jit_symbols = hotline_jit_symbols_create(),
            .branches = g_array_new(false, false, sizeof(struct hotline_branch)),
        };
        g_ptr_array_add(profile->modules, module);
        g_hash_table_insert(by_identity, (char *)identity, module);
    }
    add_copy(profile, module, *record);
    return module;
}

struct hotline_profile_module *hotline_profile_add_stand_in(struct hotline_profile *profile,
                                                            enum hotline_module_kind kind,
                                                            const char *name)
{
    g_autoptr(GHashTable) none = g_hash_table_new(NULL, NULL);
    return hotline_profile_add_module(profile, none,
                                      &(struct hotline_module_record){.kind = kind, .path = name});
}

static void label_namesakes(struct hotline_profile *profile, struct hotline_profile_event *event)
{
    const struct hotline_event_record *record = &event->record;
    size_t namesakes = 0, earlier = 0;
    bool units_differ = false;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *other = profile->events->pdata[i];
        if (other == event || g_ascii_strcasecmp(other->record.name, record->name) != 0)
            continue;
        namesakes++;
        earlier += i < event->index;
        units_differ |= other->record.unit != record->unit;
    }
    if (!namesakes)
        return;
    g_autofree char *label = g_strjoin("/", record->name, hotline_method_name(record->method),
                                       hotline_scope_name(record->scope),
                                       units_differ ? hotline_unit_name(record->unit) : NULL, NULL);
    event->label = g_string_chunk_insert_const(profile->strings, label);
    if (!earlier)
        g_ptr_array_add(profile->warnings,
                        g_strdup_printf("%s was measured in %zu different ways, which are shown "
                                        "as separate events and not added up",
                                        record->name, namesakes + 1));
}

static void relate_to_others(const struct hotline_profile *profile,
                             struct hotline_profile_event *event)
{
    const struct hotline_event_record *record = &event->record;
    event->heading = *record->title ? record->title : event->label;
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *other = profile->events->pdata[i];
        if (other == event)
            continue;
        if (strcmp(other->record.title, record->title) == 0)
            event->heading = event->label;
        if (*record->accesses && g_ascii_strcasecmp(other->record.name, record->accesses) == 0 &&
            other->record.method == record->method && other->record.scope == record->scope &&
            other->file_count == event->file_count)
            event->accesses = other;
    }
}

static int named_first(const void *left, const void *right)
{
    const struct hotline_profile_thread *a = *(struct hotline_profile_thread *const *)left;
    const struct hotline_profile_thread *b = *(struct hotline_profile_thread *const *)right;
    return !a->name - !b->name;
}

void hotline_profile_finish(struct hotline_profile *profile)
{
    /* When a stand-in was needed depends on the order of chunks, which merging changes. */
    g_ptr_array_sort(profile->threads, named_first);
    for (guint i = 0; i < profile->events->len; i++) {
        struct hotline_profile_event *event = profile->events->pdata[i];
        event->index = i;
        label_namesakes(profile, event);
        relate_to_others(profile, event);
    }
    hotline_samples_seal(&profile->samples);
}

bool hotline_profile_next_in_module(const struct hotline_profile *profile,
                                    const struct hotline_profile_module *module,
                                    struct hotline_sample_cursor *at, uint64_t *bucket_index)
{
    while (hotline_samples_next(&profile->samples, at)) {
        const struct hotline_stack_place *frame =
            hotline_samples_frame(&profile->samples, at->row.frame);
        *bucket_index = frame->bucket_index;
        if (frame->module == module->index)
            return true;
    }
    return false;
}

static bool answers_to(const struct hotline_profile_event *event, const char *name)
{
    return g_ascii_strcasecmp(name, event->record.name) == 0 ||
           g_ascii_strcasecmp(name, event->label) == 0 ||
           g_ascii_strcasecmp(name, event->heading) == 0 ||
           (event->scope_varies && have_same_stem(name, event->record.name));
}

bool hotline_event_is_named(const struct hotline_profile_event *event, const char *names)
{
    if (!names)
        return false;
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++)
        if (answers_to(event, g_strstrip(*name)))
            return true;
    return answers_to(event, names);
}

/* Adds the events that have this name, or all of them for NULL. False if none has. */
static bool choose(const struct hotline_profile *profile, const char *name, GPtrArray *chosen)
{
    bool found = false;
    for (guint i = 0; i < profile->events->len; i++) {
        struct hotline_profile_event *event = profile->events->pdata[i];
        if (name && !answers_to(event, name))
            continue;
        found = true;
        if (!g_ptr_array_find(chosen, event, NULL))
            g_ptr_array_add(chosen, event);
    }
    return found;
}

static void fail_unrecorded(const struct hotline_profile *profile, const char *name,
                            struct hotline_error *error)
{
    g_autoptr(GString) recorded = g_string_new("");
    for (guint i = 0; i < profile->events->len; i++) {
        const struct hotline_profile_event *event = profile->events->pdata[i];
        g_string_append_printf(recorded, "%s%s", i ? ", " : "", event->label);
    }
    hotline_fail(error, HOTLINE_ERROR_NOT_FOUND, "event '%s' was not recorded; the profile has %s",
                 name, recorded->str);
}

GPtrArray *hotline_profile_choose_events(const struct hotline_profile *profile, const char *names,
                                         struct hotline_error *error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    g_autofree char *whole = names ? g_strstrip(g_strdup(names)) : NULL;
    /* A native event's own name may hold commas, so the whole text is tried first. */
    if (choose(profile, whole, chosen) || !whole) {
        choose(profile, NULL, chosen);
        return g_steal_pointer(&chosen);
    }
    g_auto(GStrv) list = g_strsplit(whole, ",", -1);
    for (char **name = list; *name; name++) {
        if (*g_strstrip(*name) && !choose(profile, *name, chosen)) {
            fail_unrecorded(profile, *name, error);
            return NULL;
        }
    }
    if (chosen->len)
        return g_steal_pointer(&chosen);
    fail_unrecorded(profile, whole, error);
    return NULL;
}
