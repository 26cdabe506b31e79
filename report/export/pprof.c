#include "elf/rewritten.h"
#include "export/binary.h"
#include "export/caveats.h"
#include "export/formats.h"
#include "export/pprof.pb-c.h"
#include "view/text.h"

#include <inttypes.h>
#include <libdeflate.h>

#define GZIP_LEVEL 3
#define THREAD_LABELS 4

/* The code at one address. Without an address, the function tells places apart. */
struct pprof_location {
    const struct hotline_export_function *function;
    uint64_t address;
};

struct pprof_builder {
    const struct hotline_export *export;
    GPtrArray *memory; /* everything that the messages point to */
    GPtrArray *strings;
    GHashTable *string_indexes;
    GPtrArray *samples;
    GPtrArray *mappings;
    GHashTable *mappings_by_module;
    GPtrArray *functions;
    GHashTable *functions_by_names;
    GPtrArray *locations;
    GHashTable *locations_by_place;
    size_t type_count;
    size_t cpu_event; /* the place of CPU time among the events, or SIZE_MAX */
    struct hotline_export_stack last_stack; /* whose frames are gone */
};

static void *own(struct pprof_builder *builder, void *block)
{
    g_ptr_array_add(builder->memory, block);
    return block;
}

#define NEW_ARRAY(builder, type, count) ((type *)own(builder, g_new0(type, count)))

static int64_t intern(struct pprof_builder *builder, const char *text)
{
    char *printable = hotline_text_printable(text ? text : "");
    void *index;
    if (g_hash_table_lookup_extended(builder->string_indexes, printable, NULL, &index)) {
        g_free(printable);
        return GPOINTER_TO_UINT(index);
    }
    g_hash_table_insert(builder->string_indexes, printable,
                        GUINT_TO_POINTER(builder->strings->len));
    g_ptr_array_add(builder->strings, own(builder, printable));
    return builder->strings->len - 1;
}

static uint64_t mapping_id(struct pprof_builder *builder,
                           const struct hotline_profile_module *module)
{
    if (!module)
        return 0;
    Pprof__Mapping *mapping = g_hash_table_lookup(builder->mappings_by_module, module);
    if (mapping)
        return mapping->id;
    char build_id[HOTLINE_BUILD_ID_TEXT_BYTES];
    mapping = NEW_ARRAY(builder, Pprof__Mapping, 1);
    pprof__mapping__init(mapping);
    mapping->id = builder->mappings->len + 1;
    /* A mapping of the whole address space tells pprof that addresses need no adjusting. */
    mapping->memory_limit = UINT64_MAX;
    mapping->filename = intern(builder, module->path);
    const struct hotline_build_id gnu_id = hotline_build_id_without_layout(&module->build_id);
    mapping->build_id = intern(builder, hotline_build_id_text(&gnu_id, build_id));
    /* Or pprof would look names up again, in whatever file has that path now. */
    mapping->has_functions = mapping->has_filenames = true;
    mapping->has_line_numbers = mapping->has_inline_frames = true;
    g_ptr_array_add(builder->mappings, mapping);
    g_hash_table_insert(builder->mappings_by_module, (void *)module, mapping);
    return mapping->id;
}

static guint hash_place(const void *item)
{
    const struct pprof_location *place = item;
    return g_direct_hash(place->function) * 31 + g_int64_hash(&place->address);
}

static gboolean same_place(const void *left, const void *right)
{
    const struct pprof_location *a = left;
    const struct pprof_location *b = right;
    return a->function == b->function && a->address == b->address;
}

/* A line has no file of its own here, so a function gets an entry for each of its files. With no
 * system_name, pprof leaves names as they are and keeps overloads apart. */
static uint64_t function_id(struct pprof_builder *builder, const struct hotline_export_frame *frame)
{
    const int64_t name = intern(builder, frame->function->name);
    const int64_t file = intern(builder, frame->file);
    g_autofree char *key =
        g_strdup_printf("%" PRId64 " %" PRId64 " %" PRIu32, name, file, frame->start_line);
    Pprof__Function *function = g_hash_table_lookup(builder->functions_by_names, key);
    if (function)
        return function->id;
    function = NEW_ARRAY(builder, Pprof__Function, 1);
    pprof__function__init(function);
    function->id = builder->functions->len + 1;
    function->name = name;
    function->filename = file;
    function->start_line = frame->start_line;
    g_ptr_array_add(builder->functions, function);
    g_hash_table_insert(builder->functions_by_names, own(builder, g_steal_pointer(&key)), function);
    return function->id;
}

/* `frames` is a machine function and those inlined into it, outermost first. */
static uint64_t location_id(struct pprof_builder *builder,
                            const struct hotline_export_frame *frames, size_t count)
{
    const struct pprof_location place = {frames[count - 1].function, frames[count - 1].address};
    Pprof__Location *location = g_hash_table_lookup(builder->locations_by_place, &place);
    if (location)
        return location->id;
    location = NEW_ARRAY(builder, Pprof__Location, 1);
    pprof__location__init(location);
    location->id = builder->locations->len + 1;
    location->mapping_id = mapping_id(builder, place.function->module);
    location->address = place.address;
    location->n_line = count;
    location->line = NEW_ARRAY(builder, Pprof__Line *, count);
    for (size_t i = 0; i < count; i++) {
        Pprof__Line *line = location->line[count - 1 - i] = NEW_ARRAY(builder, Pprof__Line, 1);
        pprof__line__init(line);
        line->function_id = function_id(builder, &frames[i]);
        line->line = frames[i].line;
    }
    g_ptr_array_add(builder->locations, location);
    g_hash_table_insert(builder->locations_by_place, own(builder, g_memdup2(&place, sizeof place)),
                        location);
    return location->id;
}

/* Samples come series by series, so most can share the labels of the one before. */
static void set_labels(struct pprof_builder *builder, Pprof__Sample *sample,
                       const struct hotline_export_stack *stack)
{
    const struct hotline_profile_thread *thread = stack->thread;
    const struct hotline_export_stack *last = &builder->last_stack;
    if (last->thread == thread && last->state == stack->state && last->wait == stack->wait &&
        last->region == stack->region) {
        const Pprof__Sample *before = builder->samples->pdata[builder->samples->len - 1];
        sample->n_label = before->n_label;
        sample->label = before->label;
        return;
    }
    builder->last_stack = *stack;
    g_autofree char *tid = g_strdup_printf("%u", thread->tid);
    g_autofree char *pid = g_strdup_printf("%u", thread->process->pid);
    const char *const pairs[][2] = {
        {"thread", thread->name},
        {"tid", tid},
        {"process", thread->process->name},
        {"pid", pid},
        {"state", stack->state ? hotline_state_name(stack->state) : NULL},
        {"region", stack->region},
        {"system_call", stack->wait ? stack->wait->system_call : NULL},
        {"wait_object", stack->wait ? stack->wait->object : NULL},
    };
    sample->label = NEW_ARRAY(builder, Pprof__Label *, G_N_ELEMENTS(pairs));
    for (size_t i = hotline_thread_is_all(thread) ? THREAD_LABELS : 0; i < G_N_ELEMENTS(pairs);
         i++) {
        if (!pairs[i][1])
            continue;
        Pprof__Label *label = sample->label[sample->n_label++] =
            NEW_ARRAY(builder, Pprof__Label, 1);
        pprof__label__init(label);
        label->key = intern(builder, pairs[i][0]);
        label->str = intern(builder, pairs[i][1]);
    }
}

/* Without the frames that name a state, which here is in labels. */
static size_t code_depth(const struct hotline_export_stack *stack)
{
    size_t depth = stack->depth;
    for (const struct hotline_profile_module *module;
         depth > 1 && (module = stack->frames[depth - 1].function->module) && module->state_names;)
        depth--;
    return depth;
}

static void add_stack(const struct hotline_export_stack *stack, void *context)
{
    struct pprof_builder *builder = context;
    Pprof__Sample *sample = NEW_ARRAY(builder, Pprof__Sample, 1);
    pprof__sample__init(sample);
    sample->location_id = NEW_ARRAY(builder, uint64_t, stack->depth);
    for (size_t end = code_depth(stack), start; end; end = start) {
        for (start = end - 1; start && stack->frames[start].is_inlined;)
            start--;
        sample->location_id[sample->n_location_id++] =
            location_id(builder, &stack->frames[start], end - start);
    }
    sample->n_value = builder->type_count;
    sample->value = NEW_ARRAY(builder, int64_t, sample->n_value);
    sample->value[2 * stack->event] = (int64_t)stack->tally.value;
    sample->value[2 * stack->event + 1] = (int64_t)stack->tally.samples;
    if (stack->event == builder->cpu_event)
        sample->value[sample->n_value - 1] = (int64_t)stack->tally.value;
    set_labels(builder, sample, stack);
    g_ptr_array_add(builder->samples, sample);
}

static Pprof__ValueType *value_type(struct pprof_builder *builder, const char *type,
                                    const char *unit)
{
    Pprof__ValueType *message = NEW_ARRAY(builder, Pprof__ValueType, 1);
    pprof__value_type__init(message);
    message->type = intern(builder, type);
    message->unit = intern(builder, unit);
    return message;
}

static void set_sample_types(struct pprof_builder *builder, Pprof__Profile *profile)
{
    const GPtrArray *events = builder->export->events;
    profile->sample_type = NEW_ARRAY(builder, Pprof__ValueType *, 2 * (size_t)events->len + 1);
    for (guint i = 0; i < events->len; i++) {
        const struct hotline_profile_event *event = events->pdata[i];
        g_autofree char *name = hotline_export_event_name(event);
        g_autofree char *samples = g_strconcat(name, "_samples", NULL);
        profile->sample_type[profile->n_sample_type++] = value_type(
            builder, name, event->record.unit == HOTLINE_UNIT_NS ? "nanoseconds" : "count");
        profile->sample_type[profile->n_sample_type++] = value_type(builder, samples, "count");
        if (event->record.quantity == HOTLINE_QUANTITY_CPU_TIME && builder->cpu_event == SIZE_MAX)
            builder->cpu_event = i;
    }
    /* Go's compiler knows CPU time only under this name. */
    if (builder->cpu_event != SIZE_MAX)
        profile->sample_type[profile->n_sample_type++] = value_type(builder, "cpu", "nanoseconds");
    builder->type_count = profile->n_sample_type;
    profile->default_sample_type = profile->sample_type[0]->type;
}

/* pprof divides by this, so under --time it is only what the chosen slices span. */
static uint64_t covered_ns(const struct hotline_profile *profile,
                           const struct hotline_profile_run *run)
{
    if (!hotline_time_range_is_set(profile->time))
        return run->end.duration_ns;
    const uint64_t from_ns = MAX(run->offset_ns, profile->cover.from_ns);
    const uint64_t to_ns = MIN(run->offset_ns + run->end.duration_ns, profile->cover.to_ns);
    return to_ns - MIN(from_ns, to_ns);
}

static void describe_runs(struct pprof_builder *builder, Pprof__Profile *profile)
{
    const struct hotline_export *export = builder->export;
    profile->comment = NEW_ARRAY(builder, int64_t, export->comments->len + 1);
    g_autofree char *command = g_strconcat("Command: ", export->command, NULL);
    profile->comment[profile->n_comment++] = intern(builder, command);
    for (guint i = 0; i < export->comments->len; i++)
        profile->comment[profile->n_comment++] = intern(builder, export->comments->pdata[i]);
    uint64_t duration_ns = 0;
    for (guint i = 0; i < export->profile->runs->len; i++) {
        const struct hotline_profile_run *run = export->profile->runs->pdata[i];
        if (!run->ended)
            return;
        duration_ns += covered_ns(export->profile, run);
    }
    profile->duration_nanos = (int64_t)duration_ns;
}

static void write_gzipped(const Pprof__Profile *profile, FILE *stream)
{
    const size_t size = pprof__profile__get_packed_size(profile);
    g_autofree uint8_t *plain = g_malloc(size);
    pprof__profile__pack(profile, plain);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
    if (!compressor)
        g_error("out of memory");
    const size_t room = libdeflate_gzip_compress_bound(compressor, size);
    g_autofree uint8_t *packed = g_malloc(room);
    fwrite(packed, 1, libdeflate_gzip_compress(compressor, plain, size, packed, room), stream);
    libdeflate_free_compressor(compressor);
}

void hotline_pprof_write(const struct hotline_export *export, FILE *stream)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    g_autoptr(GPtrArray) mappings = g_ptr_array_new();
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GHashTable) functions_by_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    g_autoptr(GHashTable) string_indexes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) mappings_by_module = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations_by_place = g_hash_table_new(hash_place, same_place);
    struct pprof_builder builder = {
        .export = export,
        .memory = memory,
        .strings = strings,
        .string_indexes = string_indexes,
        .samples = samples,
        .mappings = mappings,
        .mappings_by_module = mappings_by_module,
        .functions = functions,
        .functions_by_names = functions_by_names,
        .locations = locations,
        .locations_by_place = locations_by_place,
        .cpu_event = SIZE_MAX,
    };
    intern(&builder, "");
    /* pprof takes the first mapping for the program. */
    mapping_id(&builder,
               hotline_binary_choose(export->profile, export->events->pdata[0], NULL, NULL));
    Pprof__Profile profile = PPROF__PROFILE__INIT;
    set_sample_types(&builder, &profile);
    describe_runs(&builder, &profile);
    hotline_export_visit(export, add_stack, &builder);
    profile.n_sample = samples->len;
    profile.sample = (Pprof__Sample **)samples->pdata;
    profile.n_mapping = mappings->len;
    profile.mapping = (Pprof__Mapping **)mappings->pdata;
    profile.n_function = functions->len;
    profile.function = (Pprof__Function **)functions->pdata;
    profile.n_location = locations->len;
    profile.location = (Pprof__Location **)locations->pdata;
    profile.n_string_table = strings->len;
    profile.string_table = (char **)strings->pdata;
    write_gzipped(&profile, stream);
}
