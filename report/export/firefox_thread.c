/* The viewer wants samples at moments, and a profile has sums for slices of time. So a slice's rows
 * are laid side by side across it, each as wide as its share, and weights carry the exact values. A
 * sample lasts until the next one, so one with no stack and no weight ends each busy stretch. */
#include "export/firefox_thread.h"

#include "base/array.h"
#include "base/map.h"
#include "view/text.h"

/* The viewer's graph colors halfway to each neighbour, so a wide row takes several samples. */
#define PIECES_PER_SLICE 8
#define RESOURCE_LIBRARY 1
#define NONE (-1)

/* An object with an array for each column. */
struct column_table {
    json_t *json;
    const char *const *columns; /* ends with NULL */
    json_int_t length;
    GHashTable *indexes; /* by key */
};

struct thread_builder {
    struct hotline_firefox_shared *shared;
    struct column_table samples, stacks, frames, functions, resources;
    GHashTable *caller_stacks; /* by node */
    GArray *path;              /* of nodes, for stack_of_caller */
    uint64_t cpu_ns;           /* since the last sample */
};

static guint hash_key(const void *key)
{
    return (guint)hotline_hash(GPOINTER_TO_SIZE(key));
}

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct column_table table_make(const char *const *columns)
{
    const struct column_table table = {json_object(), columns, 0, g_hash_table_new(hash_key, NULL)};
    for (; *columns; columns++)
        json_object_set_new(table.json, *columns, json_array());
    return table;
}

static json_t *table_finish(struct column_table table)
{
    g_hash_table_unref(table.indexes);
    json_object_set_new(table.json, "length", json_integer(table.length));
    return table.json;
}

/* Takes over `row`, an array with a value for each column. */
static json_int_t table_append(struct column_table *table, json_t *row)
{
    for (size_t i = 0; table->columns[i]; i++)
        json_array_append(json_object_get(table->json, table->columns[i]), json_array_get(row, i));
    json_decref(row);
    return table->length++;
}

static json_int_t look_up(GHashTable *indexes, const void *key)
{
    return (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(indexes, key)) - 1;
}

static json_int_t remember(GHashTable *indexes, const void *key, json_int_t index)
{
    g_hash_table_insert(indexes, (void *)key, GSIZE_TO_POINTER(index + 1));
    return index;
}

static const void *pair_key(json_int_t first, json_int_t second)
{
    return GSIZE_TO_POINTER((uint64_t)first << 32 | (uint64_t)second);
}

static json_t *index_or_null(json_int_t index)
{
    return index == NONE ? json_null() : json_integer(index);
}

static json_t *line_or_null(uint32_t line)
{
    return line ? json_integer(line) : json_null();
}

static json_t *string_index(struct hotline_firefox_shared *shared, const char *text)
{
    json_int_t index = text ? look_up(shared->string_indexes, text) : NONE;
    if (text && index == NONE) {
        json_t *string = json_string(text);
        index = remember(shared->string_indexes, json_string_value(string),
                         (json_int_t)json_array_size(shared->strings));
        json_array_append_new(shared->strings, string);
    }
    return index_or_null(index);
}

static json_int_t resource_of(struct thread_builder *builder,
                              const struct hotline_export_function *function)
{
    const struct hotline_profile_module *module = function->module;
    if (!function->module_path || module->is_unplaced || module->state_names)
        return NONE;
    const json_int_t known = look_up(builder->resources.indexes, module);
    if (known != NONE)
        return known;
    g_autofree char *name = g_path_get_basename(function->module_path);
    json_t *row = json_pack("[I o n i]", (json_int_t)module->index,
                            string_index(builder->shared, name), RESOURCE_LIBRARY);
    return remember(builder->resources.indexes, module, table_append(&builder->resources, row));
}

/* The viewer takes a frame's line to be in its function's file. */
static bool is_in_functions_file(const struct hotline_export_frame *frame)
{
    return frame->file == frame->function->file;
}

static json_int_t function_of(struct thread_builder *builder,
                              const struct hotline_export_frame *frame)
{
    const struct hotline_export_function *function = frame->function;
    const json_int_t known = look_up(builder->functions.indexes, function);
    if (known != NONE)
        return known;
    json_t *row =
        json_pack("[o b b I o o n]", string_index(builder->shared, function->name), false, false,
                  resource_of(builder, function), string_index(builder->shared, function->file),
                  line_or_null(is_in_functions_file(frame) ? frame->start_line : 0));
    return remember(builder->functions.indexes, function, table_append(&builder->functions, row));
}

static json_int_t frame_of(struct thread_builder *builder, uint32_t site, enum hotline_state state)
{
    const json_int_t known = look_up(builder->frames.indexes, pair_key(site, state));
    if (known != NONE)
        return known;
    const struct hotline_export *export = builder->shared->export;
    const struct hotline_export_frame *frame = &export->frames[site];
    const struct hotline_call_site *place = hotline_calls_site(export->calls, site);
    const struct hotline_profile_module *module = frame->function->module;
    const bool has_address =
        place->has_address && module->kind == HOTLINE_MODULE_FILE && frame->address <= UINT32_MAX;
    json_t *row = json_pack("[I i i i I n i o n]", has_address ? (json_int_t)frame->address : NONE,
                            (int)(place - hotline_site_outermost(place)), (int)state, 0,
                            function_of(builder, frame), 0,
                            line_or_null(is_in_functions_file(frame) ? frame->line : 0));
    return remember(builder->frames.indexes, pair_key(site, state),
                    table_append(&builder->frames, row));
}

static json_int_t stack_of(struct thread_builder *builder, json_int_t prefix, json_int_t frame)
{
    const void *key = pair_key(prefix + 1, frame);
    const json_int_t known = look_up(builder->stacks.indexes, key);
    return known != NONE ? known
                         : remember(builder->stacks.indexes, key,
                                    table_append(&builder->stacks,
                                                 json_pack("[I o]", frame, index_or_null(prefix))));
}

/* A sample has the category of its innermost frame, so a caller's is only its color. */
static enum hotline_state state_of_caller(const struct hotline_profile_module *module,
                                          enum hotline_state sampled)
{
    return !module                                      ? HOTLINE_STATE_UNKNOWN
           : module->state_names                        ? sampled
           : module->kind == HOTLINE_MODULE_KERNEL_CODE ? HOTLINE_STATE_KERNEL
                                                        : HOTLINE_STATE_USER;
}

static json_int_t stack_of_caller(struct thread_builder *builder, uint32_t node,
                                  enum hotline_state sampled)
{
    const struct hotline_calls *calls = builder->shared->export->calls;
    json_int_t stack = NONE;
    g_array_set_size(builder->path, 0);
    for (; node != HOTLINE_NO_NODE &&
           (stack = look_up(builder->caller_stacks, GUINT_TO_POINTER(node))) == NONE;
         node = hotline_calls_node(calls, node).parent)
        g_array_append_val(builder->path, node);
    for (guint i = builder->path->len; i-- > 0;) {
        node = g_array_index(builder->path, uint32_t, i);
        const enum hotline_state state =
            state_of_caller(hotline_calls_site_of(calls, node)->function->module, sampled);
        stack = stack_of(builder, stack,
                         frame_of(builder, hotline_calls_node(calls, node).site, state));
        remember(builder->caller_stacks, GUINT_TO_POINTER(node), stack);
    }
    return stack;
}

static const struct hotline_profile_event *event_of(const struct thread_builder *builder)
{
    return builder->shared->export->events->pdata[0];
}

static void add_sample(struct thread_builder *builder, json_int_t stack, double time_ns,
                       uint64_t value)
{
    json_t *weight = event_of(builder)->record.unit == HOTLINE_UNIT_NS
                         ? json_real((double)value / 1e6)
                         : json_integer((json_int_t)value);
    table_append(&builder->samples, json_pack("[o f o I]", index_or_null(stack),
                                              (double)(int64_t)(time_ns / 1e3) / 1e3, weight,
                                              (json_int_t)builder->cpu_ns));
    builder->cpu_ns = 0;
}

/* `slice` has the sum of the rows' values. */
static void add_slice(struct thread_builder *builder, struct hotline_firefox_row slice,
                      const struct hotline_firefox_row *rows, size_t count)
{
    const double ns_per_value = (double)(slice.end_ns - slice.start_ns) / (double)slice.value;
    const uint64_t most = slice.value / PIECES_PER_SLICE + 1;
    uint64_t placed = 0;
    for (const struct hotline_firefox_row *row = rows; row < rows + count; row++) {
        const struct hotline_call_node leaf =
            hotline_calls_node(builder->shared->export->calls, row->node);
        const json_int_t caller = stack_of_caller(builder, leaf.parent, row->state);
        const json_int_t stack =
            stack_of(builder, caller, frame_of(builder, leaf.site, row->state));
        for (uint64_t left = row->value, piece; left; left -= piece, placed += piece) {
            piece = MIN(left, most);
            add_sample(builder, stack, (double)slice.start_ns + (double)placed * ns_per_value,
                       piece);
            builder->cpu_ns = hotline_is_off_processor(row->state) ? 0 : piece;
        }
    }
}

static int by_start(const void *left, const void *right)
{
    const struct hotline_firefox_row *a = left, *b = right;
    return a->start_ns != b->start_ns ? HOTLINE_COMPARE(a->start_ns, b->start_ns)
                                      : HOTLINE_COMPARE(a->node, b->node);
}

/* Slices that overlap become one. Returns when the last ends. */
static uint64_t add_rows(struct thread_builder *builder, const struct hotline_firefox_row *rows,
                         size_t count)
{
    struct hotline_firefox_row slice = {0};
    for (size_t first = 0, next; first < count; first = next) {
        slice = rows[first];
        for (next = first + 1; next < count && (rows[next].start_ns == slice.start_ns ||
                                                rows[next].start_ns < slice.end_ns);
             next++) {
            slice.end_ns = MAX(slice.end_ns, rows[next].end_ns);
            slice.value += rows[next].value;
        }
        if (slice.value)
            add_slice(builder, slice, rows + first, next - first);
        if (next == count || rows[next].start_ns > slice.end_ns)
            add_sample(builder, NONE, (double)slice.end_ns, 0);
    }
    return slice.end_ns;
}

/* Numbers recur among hosts and runs, and the viewer would take equal ones for one task. */
static json_t *unique_id(struct hotline_firefox_shared *shared, char kind, uint32_t number,
                         const void *task)
{
    for (unsigned copy = 0;; copy++) {
        g_autofree char *key = copy ? g_strdup_printf("%c%u.%u", kind, number, copy)
                                    : g_strdup_printf("%c%u", kind, number);
        const void *owner = g_hash_table_lookup(shared->id_owners, key);
        if (!owner)
            g_hash_table_insert(shared->id_owners, g_strdup(key), (void *)task);
        if (!owner || owner == task)
            return json_string(key + 1);
    }
}

static json_t *describe(struct hotline_firefox_shared *shared,
                        const struct hotline_profile_thread *thread, uint64_t start_ns,
                        uint64_t end_ns)
{
    const struct hotline_profile_process *process = thread->process;
    g_autofree char *name =
        hotline_text_printable(hotline_thread_is_all(thread) ? "[thread and time unknown]"
                               : thread->name                ? thread->name
                                                             : "[unknown]");
    g_autofree char *command = hotline_text_printable(process->name ? process->name : name);
    g_autofree char *title = process->rank->has_number
                                 ? g_strdup_printf("%s, rank %u", command, process->rank->number)
                                 : g_strdup(command);
    return json_pack("{ss ss ss sb so so si sn sf sf s[]}", "name", name, "processName", title,
                     "processType", "default", "isMainThread", thread->tid == process->pid, "pid",
                     unique_id(shared, 'p', process->pid, process), "tid",
                     unique_id(shared, 't', thread->tid, thread), "processStartupTime", 0,
                     "processShutdownTime", "registerTime", (double)start_ns / 1e6,
                     "unregisterTime", (double)end_ns / 1e6, "pausedRanges");
}

static json_t *finish_samples(const struct thread_builder *builder,
                              const struct hotline_profile_thread *thread)
{
    const struct hotline_profile_event *event = event_of(builder);
    json_t *samples = table_finish(builder->samples);
    json_object_set_new(
        samples, "weightType",
        json_string(event->record.unit == HOTLINE_UNIT_NS ? "tracing-ms" : "samples"));
    if (hotline_thread_is_all(thread) ||
        !(hotline_event_is_cpu_time(&event->record) || hotline_event_is_wall_time(event)))
        json_object_del(samples, "threadCPUDelta");
    return samples;
}

json_t *hotline_firefox_thread(struct hotline_firefox_shared *shared,
                               const struct hotline_profile_thread *thread, GArray *rows)
{
    g_autoptr(GHashTable) caller_stacks = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(uint32_t));
    struct thread_builder builder = {
        .shared = shared,
        .samples = table_make(COLUMNS("stack", "time", "weight", "threadCPUDelta")),
        .stacks = table_make(COLUMNS("frame", "prefix")),
        .frames = table_make(COLUMNS("address", "inlineDepth", "category", "subcategory", "func",
                                     "nativeSymbol", "innerWindowID", "line", "column")),
        .functions = table_make(COLUMNS("name", "isJS", "relevantForJS", "resource", "fileName",
                                        "lineNumber", "columnNumber")),
        .resources = table_make(COLUMNS("lib", "name", "host", "type")),
        .caller_stacks = caller_stacks,
        .path = path};
    g_array_sort(rows, by_start);
    const struct hotline_firefox_row *first = &g_array_index(rows, struct hotline_firefox_row, 0);
    json_t *json = describe(shared, thread, first->start_ns, add_rows(&builder, first, rows->len));
    json_object_update_new(
        json,
        json_pack("{so so so so so so so}", "samples", finish_samples(&builder, thread),
                  "stackTable", table_finish(builder.stacks), "frameTable",
                  table_finish(builder.frames), "funcTable", table_finish(builder.functions),
                  "resourceTable", table_finish(builder.resources), "nativeSymbols",
                  table_finish(table_make(COLUMNS("libIndex", "address", "name", "functionSize"))),
                  "markers",
                  table_finish(table_make(
                      COLUMNS("data", "name", "startTime", "endTime", "phase", "category")))));
    return json;
}
