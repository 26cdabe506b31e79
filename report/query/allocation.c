/* A stack's innermost frames are those of libraries and of the program's own wrappers, and tell
 * nothing about the data. So each stack has a cursor, which starts at the user's innermost frame
 * and moves outwards past wrappers. Whether a function is one also depends on how the other stacks
 * use it, so all cursors move together.
 *
 * Stacks that stop at one line share a row, or a library's page cache would have hundreds. But a
 * large block is an array of its own, so there each chain of the user's callers gets a row. */
#include "query/allocation.h"

#include "base/map.h"
#include "query/installed.h"
#include "query/locator.h"

#include <string.h>

#define LARGE_BLOCK_BYTES ((uint64_t)32 << 10)
/* Twice what the agent records. */
#define DEEPEST_STACK 96
#define MOST_WRAPPERS 12

/* How surely a frame is the user's. */
enum site_rank {
    RANK_LIBRARY,
    RANK_NO_LINE, /* in a binary that is not installed */
    RANK_OWN,
};

struct allocation_stack {
    GPtrArray *sites;    /* innermost first; never empty */
    enum site_rank rank; /* the highest among them; the cursor stops only at those */
    guint cursor;
    uint64_t largest_bytes;
    struct hotline_allocation *row;
};

/* What the stacks whose cursors are in one function have in common. */
struct function_use {
    const struct hotline_allocation_site *line;
    const struct hotline_allocation_site *caller;
    bool has_other_lines;
    bool has_other_callers;
};

struct hotline_allocation_names {
    const struct hotline_profile *profile;
    GPtrArray *stacks;
    GHashTable *by_frame;
    GHashTable *sites; /* a set */
    GHashTable *rows;  /* by the bytes of their sites */
    GStringChunk *strings;
    /* Only while naming. */
    GHashTable *locators; /* by module */
    GHashTable *chains;   /* from a place to its sites */
    GPtrArray *warnings;
};

static guint hash_site(const void *item)
{
    const struct hotline_allocation_site *site = item;
    return (guint)hotline_hash((uintptr_t)site->function * 31 +
                               (site->line ? site->line : site->address));
}

static gboolean sites_equal(const void *left, const void *right)
{
    const struct hotline_allocation_site *a = left, *b = right;
    return a->module->identity == b->module->identity && a->function == b->function &&
           a->file == b->file && a->line == b->line && (a->line || a->address == b->address);
}

static const char *keep(struct hotline_allocation_names *names, const char *text)
{
    return text ? g_string_chunk_insert_const(names->strings, text) : NULL;
}

static void close_locator(void *locator)
{
    hotline_locator_fini(locator);
    g_free(locator);
}

/* The lines of a system library would take long to read, and are not shown. */
static struct hotline_locator *locator_of(struct hotline_allocation_names *names,
                                          const struct hotline_profile_module *module)
{
    struct hotline_locator *locator = g_hash_table_lookup(names->locators, module);
    if (locator)
        return locator;
    locator = g_new(struct hotline_locator, 1);
    hotline_locator_init(locator, module,
                         hotline_path_is_installed(module->path) ? HOTLINE_DEPTH_FUNCTION
                                                                 : HOTLINE_DEPTH_LINE);
    g_hash_table_insert(names->locators, (void *)module, locator);
    if (locator->failure.status)
        g_ptr_array_add(names->warnings, (char *)keep(names, locator->failure.detail));
    return locator;
}

static GPtrArray *name_place(struct hotline_allocation_names *names,
                             const struct hotline_stack_place *place)
{
    const struct hotline_profile_module *module = names->profile->modules->pdata[place->module];
    struct hotline_locator *locator = locator_of(names, module);
    const struct hotline_location location = hotline_locator_find(locator, place->bucket_index);
    GPtrArray *chain = g_ptr_array_new();
    for (size_t level = 0; level < MAX(location.frame_count, 1); level++) {
        const struct hotline_frame frame =
            location.frame_count ? location.frames[level] : (struct hotline_frame){0};
        const bool has_line = frame.file && frame.line;
        const struct hotline_allocation_site site = {
            module, keep(names, frame.function ? frame.function : location.function.name),
            has_line ? keep(names, frame.file) : NULL, has_line ? frame.line : 0,
            .address = location.has_address ? location.address : place->bucket_index};
        struct hotline_allocation_site *known = g_hash_table_lookup(names->sites, &site);
        if (!known) {
            g_hash_table_add(names->sites, known = g_memdup2(&site, sizeof site));
            if (has_line && locator->symbolizer && !hotline_path_is_installed(site.file))
                known->result =
                    hotline_symbolizer_result(locator->symbolizer, location.address, level);
        }
        g_ptr_array_add(chain, known);
    }
    return chain;
}

static enum site_rank rank_of(const struct hotline_allocation_site *site)
{
    if (site->module->kind != HOTLINE_MODULE_FILE ||
        hotline_path_is_installed(site->module->path) ||
        (site->file && hotline_path_is_installed(site->file)))
        return RANK_LIBRARY;
    if (site->file)
        return RANK_OWN;
    return g_strcmp0(site->function, "_start") ? RANK_NO_LINE : RANK_LIBRARY;
}

static struct allocation_stack *name_stack(struct hotline_allocation_names *names, uint32_t frame)
{
    const struct hotline_samples *samples = &names->profile->samples;
    struct allocation_stack *stack = g_new0(struct allocation_stack, 1);
    stack->sites = g_ptr_array_new();
    for (size_t depth = 0; frame >= HOTLINE_ROOTS && depth < DEEPEST_STACK;
         frame = hotline_samples_caller(samples, frame), depth++) {
        const struct hotline_stack_place *place = hotline_samples_frame(samples, frame);
        GPtrArray *chain = g_hash_table_lookup(names->chains, place);
        if (!chain)
            g_hash_table_insert(names->chains, (void *)place, chain = name_place(names, place));
        g_ptr_array_extend(stack->sites, chain, NULL, NULL);
    }
    for (guint i = 0; i < stack->sites->len; i++) {
        const enum site_rank rank = rank_of(stack->sites->pdata[i]);
        if (rank > stack->rank) {
            stack->rank = rank;
            stack->cursor = i;
        }
    }
    return stack;
}

static void free_stack(void *item)
{
    g_ptr_array_unref(((struct allocation_stack *)item)->sites);
    g_free(item);
}

static const struct hotline_allocation_site *site_at(const struct allocation_stack *stack,
                                                     guint index)
{
    return index < stack->sites->len ? stack->sites->pdata[index] : NULL;
}

/* The next of the user's frames, or the length. */
static guint next_stop(const struct allocation_stack *stack, guint index)
{
    while (++index < stack->sites->len && rank_of(site_at(stack, index)) != stack->rank)
        ;
    return index;
}

/* Without the arguments of a template or a function, which may well name an allocator. */
static bool has_allocators_name(const char *function)
{
    g_autoptr(GString) plain = g_string_new("");
    int depth = 0;
    for (const char *at = function ? function : ""; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (!depth)
            g_string_append_c(plain, g_ascii_tolower(*at));
    }
    return strstr(plain->str, "alloc") || strstr(plain->str, "strdup") ||
           strstr(plain->str, "strndup") || strstr(plain->str, "operator new");
}

static bool is_wrapper(const struct hotline_allocation_site *site, const struct function_use *use)
{
    if (site->result == HOTLINE_RESULT_BLOCK)
        return true;
    if (site->result == HOTLINE_RESULT_UNKNOWN)
        return has_allocators_name(site->function);
    const int signs = (site->result == HOTLINE_RESULT_POINTER) + use->has_other_callers +
                      has_allocators_name(site->function);
    return !use->has_other_lines && signs >= 2;
}

static void note_use(GHashTable *uses, const struct allocation_stack *stack)
{
    const struct hotline_allocation_site *site = site_at(stack, stack->cursor);
    const struct hotline_allocation_site *caller = site_at(stack, next_stop(stack, stack->cursor));
    struct function_use *use = g_hash_table_lookup(uses, site->function);
    if (!use)
        g_hash_table_insert(uses, (char *)site->function, use = g_new0(struct function_use, 1));
    use->has_other_lines |= use->line && use->line != site;
    use->line = site;
    if (!caller || caller->function == site->function)
        return;
    use->has_other_callers |= use->caller && use->caller != caller;
    use->caller = caller;
}

/* Returns whether any cursor moved. */
static bool pass_wrappers(const GPtrArray *stacks, GHashTable *uses)
{
    bool has_moved = false;
    for (guint i = 0; i < stacks->len; i++)
        note_use(uses, stacks->pdata[i]);
    for (guint i = 0; i < stacks->len; i++) {
        struct allocation_stack *stack = stacks->pdata[i];
        const struct hotline_allocation_site *site = site_at(stack, stack->cursor);
        const guint next = next_stop(stack, stack->cursor);
        if (next < stack->sites->len && site_at(stack, next)->function != site->function &&
            is_wrapper(site, g_hash_table_lookup(uses, site->function))) {
            stack->cursor = next;
            has_moved = true;
        }
    }
    return has_moved;
}

static const char *name_of(struct hotline_allocation_names *names,
                           const struct hotline_allocation_site *site)
{
    g_autofree char *base = g_path_get_basename(site->file ? site->file : site->module->path);
    g_autofree char *name = site->file       ? g_strdup_printf("%s:%u", base, site->line)
                            : site->function ? g_strdup_printf("%s", site->function)
                                             : g_strdup_printf("[unknown code in %s]", base);
    return keep(names, name);
}

static void join_row(struct hotline_allocation_names *names, struct allocation_stack *stack,
                     bool goes_by_callers)
{
    const struct hotline_allocation_site *const *sites =
        (const void *)(stack->sites->pdata + stack->cursor);
    const size_t depth = stack->sites->len - stack->cursor;
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (guint i = stack->cursor; i < stack->sites->len && (goes_by_callers || !chain->len);
         i = next_stop(stack, i))
        g_ptr_array_add(chain, stack->sites->pdata[i]);
    g_autoptr(GBytes) key = g_bytes_new(chain->pdata, chain->len * sizeof *chain->pdata);
    const struct hotline_allocation_site *callee = site_at(stack, stack->cursor - 1);
    const char *allocator = callee ? callee->function : NULL;
    struct hotline_allocation *row = g_hash_table_lookup(names->rows, key);
    if (!row) {
        row = g_new(struct hotline_allocation, 1);
        *row = (struct hotline_allocation){*sites, sites, depth, .name = name_of(names, *sites),
                                           .allocator = allocator};
        g_hash_table_insert(names->rows, g_steal_pointer(&key), row);
    }
    size_t shared = 1;
    while (shared < MIN(depth, row->depth) && sites[shared] == row->stack[shared])
        shared++;
    row->depth = shared;
    row->allocator = row->allocator == allocator ? allocator : NULL;
    row->largest_bytes = MAX(row->largest_bytes, stack->largest_bytes);
    stack->row = row;
}

/* `sibling` is another row at the same site, or NULL. */
static void choose_caller(const struct allocation_stack *stack,
                          const struct hotline_allocation *sibling)
{
    struct hotline_allocation *row = stack->row;
    guint index = 1;
    while (sibling && index < MIN(row->depth, sibling->depth) &&
           row->stack[index] == sibling->stack[index])
        index++;
    index = next_stop(stack, stack->cursor + index - 1) - stack->cursor;
    row->caller = index < row->depth ? row->stack[index] : NULL;
}

static void make_rows(struct hotline_allocation_names *names)
{
    const GPtrArray *stacks = names->stacks;
    g_autoptr(GHashTable) with_large = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first_rows = g_hash_table_new(NULL, NULL); /* these two by site */
    g_autoptr(GHashTable) other_rows = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stacks->len; i++) {
        const struct allocation_stack *stack = stacks->pdata[i];
        if (stack->largest_bytes >= LARGE_BLOCK_BYTES)
            g_hash_table_add(with_large, stack->sites->pdata[stack->cursor]);
    }
    for (guint i = 0; i < stacks->len; i++) {
        struct allocation_stack *stack = stacks->pdata[i];
        void *site = stack->sites->pdata[stack->cursor];
        join_row(names, stack, g_hash_table_contains(with_large, site));
        const void *first = g_hash_table_lookup(first_rows, site);
        if (first != stack->row)
            g_hash_table_insert(first ? other_rows : first_rows, site, stack->row);
    }
    for (guint i = 0; i < stacks->len; i++) {
        const struct allocation_stack *stack = stacks->pdata[i];
        const struct hotline_allocation *first = g_hash_table_lookup(first_rows, stack->row->site);
        choose_caller(stack,
                      first != stack->row ? first : g_hash_table_lookup(other_rows, first->site));
    }
}

static void name_stacks(struct hotline_allocation_names *names)
{
    const struct hotline_samples *samples = &names->profile->samples;
    names->locators = g_hash_table_new_full(NULL, NULL, NULL, close_locator);
    names->chains = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (uint32_t i = 0; i < samples->series.count; i++) {
        const struct hotline_columns *columns = &hotline_samples_series(samples, i)->columns;
        void *frame = GSIZE_TO_POINTER(columns->allocation);
        struct allocation_stack *stack = g_hash_table_lookup(names->by_frame, frame);
        if (!frame)
            continue;
        if (!stack) {
            stack = name_stack(names, (uint32_t)columns->allocation);
            g_ptr_array_add(names->stacks, stack);
            g_hash_table_insert(names->by_frame, frame, stack);
        }
        stack->largest_bytes = MAX(stack->largest_bytes, columns->allocation_bytes);
    }
    g_clear_pointer(&names->chains, g_hash_table_unref);
    g_clear_pointer(&names->locators, g_hash_table_unref);
}

struct hotline_allocation_names *
hotline_allocation_names_create(const struct hotline_profile *profile, GPtrArray *warnings)
{
    struct hotline_allocation_names *names = g_new(struct hotline_allocation_names, 1);
    *names = (struct hotline_allocation_names){
        .profile = profile,
        .stacks = g_ptr_array_new_with_free_func(free_stack),
        .by_frame = g_hash_table_new(NULL, NULL),
        .sites = g_hash_table_new_full(hash_site, sites_equal, g_free, NULL),
        .rows = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                      g_free),
        .strings = g_string_chunk_new(4096),
        .warnings = warnings,
    };
    name_stacks(names);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(NULL, NULL, NULL, g_free); /* by name */
    for (int passed = 0; passed < MOST_WRAPPERS && pass_wrappers(names->stacks, uses); passed++)
        ;
    make_rows(names);
    return names;
}

void hotline_allocation_names_destroy(struct hotline_allocation_names *names)
{
    if (!names)
        return;
    g_ptr_array_unref(names->stacks);
    g_hash_table_unref(names->by_frame);
    g_hash_table_unref(names->sites);
    g_hash_table_unref(names->rows);
    g_string_chunk_free(names->strings);
    g_free(names);
}

const struct hotline_allocation *
hotline_allocation_names_find(const struct hotline_allocation_names *names,
                              const struct hotline_columns *columns)
{
    const struct allocation_stack *stack =
        g_hash_table_lookup(names->by_frame, GSIZE_TO_POINTER(columns->allocation));
    return stack->row;
}
