/* A compiler reads a profile before it optimizes, and the counts come from code after it. By then a
 * line may have been copied, merged with another, hoisted or left without code, and a function
 * split or renamed. Giving each line the count of its instructions would therefore mislead. The aim
 * here is the count that the compiler's own unoptimized block had, under the name and the offset
 * from the function's first line by which it looks that up. Where that cannot be told, no count is
 * better than a wrong one. Each compiler's quirks are stated where they are handled. */
#include "fdo/source_profile.h"

#include "fdo/copies.h"
#include "fdo/gcc_call_sites.h"
#include "fdo/spelling.h"
#include "symbol/intern.h"

#include <math.h>
#include <string.h>

/* LLVM cuts branch weights off at 32 bits, after adding up a few counts. */
#define LARGEST_COUNT 0x1p30
/* LLVM adds 1 to each weight, so estimates stay well above that. */
#define LARGEST_ESTIMATE_AT_LEAST 0x1p24
/* GCC 12 takes any count above 1 for hot. With its own counters, it draws the line at a
 * ten-thousandth of the largest, and this scale puts it about there. */
#define LARGEST_ESTIMATE_FOR_GCC_12 30000
/* So far into a function that GCC will have no statement there. */
#define HIDDEN_LOCATION (UINT32_C(0x7fff) << HOTLINE_LOCATION_BITS)

/* GCC splits the rest of a function off its first tests, and inlines those. It does not when it
 * reads a profile, and then looks for the rest's lines wherever the tests were. */
struct part {
    struct hotline_source_body *body;
    double unclaimed_count; /* entries that no known call accounts for */
};

struct part_call {
    struct hotline_source_body *caller;
    struct part *part;
    double count;
};

struct source_builder {
    struct hotline_symbolizer *symbolizer;
    struct hotline_dialect dialect;
    struct hotline_source_profile *profile;
    GHashTable *names; /* as the compiler wants them, by the address of the binary's string */
    GHashTable *parts; /* by entry */
    GArray *part_calls;
    GHashTable *locals; /* the first line of inlined C++ functions without mangled names, by name */
    /* Of the function at hand: */
    struct hotline_source_body *body;
    uint32_t entry_line;
    bool is_gcc_cxx;
    GHashTable *copies;  /* for each line, an array of hotline_copy */
    GHashTable *markers; /* likewise */
};

struct discriminator {
    uint32_t base;
    uint32_t factor;
};

/* LLVM packs fields of 1, 7 or 14 bits, lowest first. */
static uint32_t take_field(uint32_t *bits)
{
    const uint32_t field = *bits;
    if (field & 1) {
        *bits >>= 1;
        return 0;
    }
    const bool is_long = field & 0x40;
    *bits >>= is_long ? 14 : 7;
    return (field >> 1 & 0x1f) | (is_long ? field >> 2 & 0xfe0 : 0);
}

/* Up to release 12, GCC keeps one count for all the blocks of a line. */
static bool counts_whole_lines(struct hotline_dialect dialect)
{
    return dialect.compiler == HOTLINE_COMPILER_GCC && !dialect.has_discriminators;
}

static struct discriminator decode(const struct source_builder *builder, uint32_t bits)
{
    if (!builder->dialect.has_discriminators)
        return (struct discriminator){0, 1};
    /* Above the base and the factor lies the number of the copy. */
    if (builder->dialect.matches_calls)
        return (struct discriminator){bits & 0xff, MAX(bits >> 8 & 0x7f, 1)};
    if (builder->dialect.compiler == HOTLINE_COMPILER_GCC)
        return (struct discriminator){bits & HOTLINE_LOCATION_MASK, 1};
    const uint32_t base = take_field(&bits);
    const uint32_t factor = take_field(&bits);
    return (struct discriminator){base, MAX(factor, 1)};
}

static const char *spell(struct source_builder *builder, const char *name)
{
    if (!name)
        return NULL;
    const char *known = g_hash_table_lookup(builder->names, name);
    if (!known) {
        g_autofree char *spelled = builder->dialect.compiler == HOTLINE_COMPILER_GCC
                                       ? hotline_spell_for_gcc(name)
                                       : hotline_spell_for_clang(name);
        known = hotline_intern(spelled);
        g_hash_table_insert(builder->names, (char *)name, (char *)known);
    }
    return *known ? known : NULL;
}

/* Of a symbol's aliases, DWARF knows the one that has the body. But it lacks the mangled names of
 * local C++ functions. */
static const char *function_name(struct source_builder *builder, uint64_t entry)
{
    const char *symbol = hotline_symbolizer_link_name(builder->symbolizer, entry);
    const struct hotline_origin *origins;
    const size_t depth = hotline_symbolizer_origins(builder->symbolizer, entry, &origins);
    const struct hotline_origin outermost = depth ? origins[depth - 1] : (struct hotline_origin){0};
    /* A thunk is described as the function that it calls. */
    if (symbol && g_str_has_prefix(symbol, "_ZT"))
        return spell(builder, symbol);
    if (outermost.linkage_name)
        return spell(builder, outermost.linkage_name);
    const bool is_mangled = symbol && g_str_has_prefix(symbol, "_Z");
    return spell(builder, is_mangled || !outermost.plain_name ? symbol : outermost.plain_name);
}

/* NULL if the call cannot be told apart from its caller's line. */
static const char *inlined_name(struct source_builder *builder, const struct hotline_origin *origin)
{
    if (!origin->decl_line)
        return NULL;
    const char *name =
        spell(builder, origin->linkage_name ? origin->linkage_name : origin->plain_name);
    if (name && builder->is_gcc_cxx && !origin->linkage_name) {
        void *line = GUINT_TO_POINTER(origin->decl_line), *known;
        const bool is_shared =
            g_hash_table_lookup_extended(builder->locals, name, NULL, &known) && known != line;
        g_hash_table_insert(builder->locals, (char *)name, is_shared ? NULL : line);
    }
    return name;
}

/* Of an entry in `locals`. All lambdas, for one, are called operator(). */
static gboolean is_shared_name(G_GNUC_UNUSED void *name, void *line, G_GNUC_UNUSED void *context)
{
    return !line;
}

struct counted_place {
    struct hotline_source_body *body;
    struct hotline_counted_line *line; /* NULL if the instruction has none */
    uint32_t factor;
};

/* Of the instruction, or else of one of its markers. Adds `bytes_run` to each body on the way. */
static struct counted_place find_place(struct source_builder *builder, uint64_t elf_vaddr,
                                       const struct hotline_marker *marker, double bytes_run)
{
    const bool is_gcc = builder->dialect.compiler == HOTLINE_COMPILER_GCC;
    const struct hotline_origin *origins;
    struct counted_place place = {.body = builder->body};
    place.body->bytes_run += bytes_run;
    for (size_t i = hotline_symbolizer_origins(builder->symbolizer, elf_vaddr, &origins); i--;) {
        struct hotline_origin origin = origins[i];
        const char *callee = i ? inlined_name(builder, &origins[i - 1]) : NULL;
        if (marker && marker->frame == i) {
            origin.line = marker->line;
            origin.discriminator = marker->discriminator;
            callee = NULL;
        }
        const struct discriminator discriminator = decode(builder, origin.discriminator);
        const uint32_t first_line = origin.decl_line ? origin.decl_line : builder->entry_line;
        const uint32_t location =
            (origin.line - first_line) << HOTLINE_LOCATION_BITS | discriminator.base;
        /* GCC folds identical split-off parts of two functions into one, whose call then lies on
         * the other function's first line. The source has no such call. */
        if (is_gcc && callee && callee != place.body->name && origin.line < first_line &&
            origin.line == origins[i - 1].decl_line)
            callee = NULL;
        if (!callee) {
            if (origin.line || !is_gcc)
                place.line = hotline_source_body_line(place.body, location);
            place.factor = discriminator.factor;
            break;
        }
        /* GCC inlines recursion and split-off parts only after it has read the profile. */
        if (is_gcc && callee == place.body->name)
            continue;
        place.body = hotline_source_body_inlined(place.body, location, callee);
        place.body->bytes_run += bytes_run;
    }
    return place;
}

/* NULL if the place has no line. */
static struct hotline_copy *note_copy(GHashTable *by_line, struct counted_place place, guint block)
{
    if (!place.line)
        return NULL;
    GArray *copies = g_hash_table_lookup(by_line, place.line);
    if (!copies) {
        copies = g_array_new(FALSE, FALSE, sizeof(struct hotline_copy));
        g_hash_table_insert(by_line, place.line, copies);
    }
    if (!copies->len || g_array_index(copies, struct hotline_copy, copies->len - 1).block != block)
        g_array_append_val(copies, ((struct hotline_copy){.block = block}));
    struct hotline_copy *copy = &g_array_index(copies, struct hotline_copy, copies->len - 1);
    copy->factor = MAX(copy->factor, place.factor);
    return copy;
}

/* GCC takes a block for cold if it finds none of its lines and cannot work the count out. Many
 * statements that it still has when it reads the profile end up with a marker and no code. */
static void place_markers(struct source_builder *builder, uint64_t elf_vaddr, guint block)
{
    const struct hotline_marker *markers;
    const size_t count = hotline_symbolizer_markers(builder->symbolizer, elf_vaddr, &markers);
    for (size_t i = 0; i < count; i++)
        note_copy(builder->markers, find_place(builder, elf_vaddr, &markers[i], 0), block);
}

static void place_blocks(struct source_builder *builder, const GArray *blocks)
{
    for (guint i = 0; i < blocks->len; i++) {
        const struct hotline_counted_block *block =
            &g_array_index(blocks, struct hotline_counted_block, i);
        /* Clang inlines again whatever has a count, until the hot caller is too big to inline.
         * GCC can crash on a hot loop that only cold blocks lead to. */
        const bool is_cold = block->is_guess && builder->dialect.compiler == HOTLINE_COMPILER_CLANG;
        for (size_t k = 0; k < block->instruction_count; k++) {
            const uint64_t start = block->instructions[k];
            const uint64_t end =
                k + 1 < block->instruction_count ? block->instructions[k + 1] : block->end;
            const double bytes_run = is_cold ? 0 : (double)block->count * (double)(end - start);
            const struct counted_place place = find_place(builder, start, NULL, bytes_run);
            struct hotline_copy *copy = is_cold ? NULL : note_copy(builder->copies, place, i);
            if (copy) {
                copy->instructions++;
                copy->branches = block->branch_target && end == block->end;
            }
            if (builder->dialect.compiler == HOTLINE_COMPILER_GCC)
                place_markers(builder, start, i);
        }
    }
}

static double count_copies(const GArray *blocks, struct hotline_copies *flow, const GArray *array)
{
    const struct hotline_copy *copies = (const struct hotline_copy *)array->data;
    double count = flow ? hotline_copies_count(flow, copies, array->len) : 0;
    for (guint i = 0; i < array->len; i++) {
        const uint64_t runs =
            g_array_index(blocks, struct hotline_counted_block, copies[i].block).count;
        count = fmax(count, (double)runs * copies[i].factor);
    }
    return count;
}

/* A few instructions amid others, with no marker: what is left of an arm that became a conditional
 * move, or was hoisted. */
static bool is_leftover(const GArray *blocks, const GArray *copies)
{
    const struct hotline_copy *copy = &g_array_index(copies, struct hotline_copy, 0);
    return copies->len == 1 && !copy->branches &&
           2 * copy->instructions <
               g_array_index(blocks, struct hotline_counted_block, copy->block).instruction_count;
}

static void count_lines(struct source_builder *builder,
                        const struct hotline_counted_function *function)
{
    const GArray *blocks = function->blocks;
    struct hotline_copies *flow = hotline_copies_create(function);
    struct hotline_copies *adding = builder->dialect.adds_copies ? flow : NULL;
    /* With -g1 there are next to none. */
    const bool has_markers =
        2 * g_hash_table_size(builder->markers) > g_hash_table_size(builder->copies);
    GHashTableIter each;
    void *key, *value;
    for (g_hash_table_iter_init(&each, builder->markers);
         g_hash_table_iter_next(&each, &key, &value);)
        if (!g_hash_table_contains(builder->copies, key))
            g_hash_table_insert(builder->copies, key, g_array_ref(value));
    for (g_hash_table_iter_init(&each, builder->copies);
         g_hash_table_iter_next(&each, &key, &value);) {
        struct hotline_counted_line *line = key;
        const GArray *copies = value, *markers = g_hash_table_lookup(builder->markers, line);
        double count = count_copies(blocks, adding, copies);
        if (counts_whole_lines(builder->dialect) && function->edges->len) {
            /* Code may be hoisted into a busier block, but its marker stays behind. */
            if (markers)
                count = fmin(count, count_copies(blocks, adding, markers));
            line->misleads |=
                hotline_copies_are_uneven(flow, (const void *)copies->data, copies->len) ||
                (has_markers && !markers && is_leftover(blocks, copies));
        }
        line->count += count;
    }
    g_hash_table_remove_all(builder->copies);
    g_hash_table_remove_all(builder->markers);
    hotline_copies_destroy(flow);
}

static void add_calls(struct source_builder *builder, const GArray *edges)
{
    for (guint i = 0; i < edges->len; i++) {
        const struct hotline_counted_edge *edge =
            &g_array_index(edges, struct hotline_counted_edge, i);
        if (edge->transfer != HOTLINE_TRANSFER_CALL)
            continue;
        const char *name = function_name(builder, edge->to);
        const struct counted_place place = find_place(builder, edge->from, NULL, 0);
        const struct part_call call = {place.body, g_hash_table_lookup(builder->parts, &edge->to),
                                       (double)edge->count};
        if (call.part && name == place.body->name && call.part->body != builder->body)
            g_array_append_val(builder->part_calls, call);
        else if (name && place.line && place.line->count > 0)
            hotline_counted_line_add_target(place.line, name, call.count);
        if (place.line)
            place.line->calls_indirectly |= edge->is_indirect;
    }
}

/* False if it has no name or no lines. */
static bool add_function(struct source_builder *builder,
                         const struct hotline_counted_function *function)
{
    const char *name = function_name(builder, function->entry);
    const struct hotline_origin *origins;
    const size_t depth = hotline_symbolizer_origins(builder->symbolizer, function->entry, &origins);
    if (!name || !depth)
        return false;
    builder->entry_line = origins[depth - 1].line;
    const char *producer =
        hotline_symbolizer_compilation(builder->symbolizer, function->entry).producer;
    builder->is_gcc_cxx = producer && g_str_has_prefix(producer, "GNU C++");
    const struct part *part = g_hash_table_lookup(builder->parts, &function->entry);
    builder->body =
        part ? part->body : hotline_source_body_inlined(builder->profile->root, 0, name);
    builder->body->entry_count += (double)function->entry_count;
    place_blocks(builder, function->blocks);
    count_lines(builder, function);
    add_calls(builder, function->edges);
    return true;
}

static void destroy_part(void *element)
{
    struct part *part = element;
    hotline_source_body_destroy(part->body);
    g_free(part);
}

static void find_parts(struct source_builder *builder, const struct hotline_counts *counts)
{
    for (guint i = 0; i < counts->functions->len; i++) {
        struct hotline_counted_function *function = counts->functions->pdata[i];
        const char *symbol = hotline_symbolizer_link_name(builder->symbolizer, function->entry);
        const char *name =
            symbol && strstr(symbol, ".part.") ? function_name(builder, function->entry) : NULL;
        if (!name || !function->entry_count)
            continue;
        const struct part part = {hotline_source_body_create(name, 0),
                                  (double)function->entry_count};
        g_hash_table_insert(builder->parts, &function->entry, g_memdup2(&part, sizeof part));
    }
}

/* Callees mostly come before their callers, so a part is whole before it is handed out. */
static void rejoin_parts(struct source_builder *builder, const struct hotline_counts *counts)
{
    for (guint i = 0; i < builder->part_calls->len; i++) {
        const struct part_call *call = &g_array_index(builder->part_calls, struct part_call, i);
        hotline_source_body_add(call->caller, call->part->body,
                                call->count / call->part->body->entry_count);
        call->part->unclaimed_count -= call->count;
    }
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        const struct part *part = g_hash_table_lookup(builder->parts, &function->entry);
        if (!part || part->unclaimed_count <= 0 || part->body->entry_count == 0)
            continue;
        struct hotline_source_body *whole =
            hotline_source_body_inlined(builder->profile->root, 0, part->body->name);
        hotline_source_body_add(whole, part->body, part->unclaimed_count / part->body->entry_count);
        whole->entry_count = MAX(whole->entry_count, part->unclaimed_count);
    }
}

/* Given the same count for a test and its arm, GCC takes the branch for certain. Given none, it
 * works the odds out from other lines, or keeps its guess. The count moves out of sight but stays
 * in the body, whose total decides whether it is inlined in time. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void hide_misleading_lines(struct hotline_source_body *body)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    double largest = 0;
    HOTLINE_TREE_EACH (node, body->lines) {
        struct hotline_counted_line *line = g_tree_node_value(node);
        if (line->misleads && line->count > 0) {
            g_ptr_array_add(lines, line);
            largest = fmax(largest, line->count);
        }
    }
    for (guint i = 0; i < lines->len; i++)
        g_tree_remove(body->lines, lines->pdata[i]);
    if (lines->len)
        hotline_source_body_line(body, HIDDEN_LOCATION)->count = largest;
    HOTLINE_TREE_EACH (node, body->inlined)
        hide_misleading_lines(g_tree_node_value(node));
}

static double choose_scale(double largest, enum hotline_evidence evidence,
                           struct hotline_dialect dialect)
{
    if (counts_whole_lines(dialect) && evidence != HOTLINE_EVIDENCE_SIMULATION && largest > 0)
        return LARGEST_ESTIMATE_FOR_GCC_12 / largest;
    if (largest > LARGEST_COUNT)
        return LARGEST_COUNT / largest;
    if (evidence == HOTLINE_EVIDENCE_SIMULATION || largest == 0)
        return 1;
    return ceil(LARGEST_ESTIMATE_AT_LEAST / largest);
}

void hotline_source_profile_set_scale(struct hotline_source_profile *profile,
                                      enum hotline_evidence evidence,
                                      struct hotline_dialect dialect)
{
    profile->scale =
        choose_scale(hotline_source_body_largest_count(profile->root), evidence, dialect);
}

static void add_functions(struct source_builder *builder, const struct hotline_counts *counts)
{
    double all = 0, without_lines = 0, without_discriminators = 0;
    for (guint i = 0; i < counts->functions->len; i++) {
        const struct hotline_counted_function *function = counts->functions->pdata[i];
        const double run = hotline_instructions_run(function);
        all += run;
        if (run == 0)
            continue;
        if (!add_function(builder, function))
            without_lines += run;
        else if (!hotline_symbolizer_compilation(builder->symbolizer, function->entry)
                      .has_discriminators)
            without_discriminators += run;
    }
    builder->profile->without_lines = all > 0 ? without_lines / all : 0;
    builder->profile->without_discriminators = all > 0 ? without_discriminators / all : 0;
}

struct hotline_source_profile *hotline_source_profile_create(struct hotline_symbolizer *symbolizer,
                                                             const struct hotline_counts *counts,
                                                             struct hotline_dialect dialect)
{
    struct hotline_source_profile *profile = g_new0(struct hotline_source_profile, 1);
    profile->root = hotline_source_body_create("", 0);
    struct source_builder builder = {
        .symbolizer = symbolizer,
        .dialect = dialect,
        .profile = profile,
        .names = g_hash_table_new(NULL, NULL),
        .parts = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_part),
        .part_calls = g_array_new(FALSE, FALSE, sizeof(struct part_call)),
        .locals = g_hash_table_new(NULL, NULL),
        .markers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .copies = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    if (dialect.compiler == HOTLINE_COMPILER_GCC)
        find_parts(&builder, counts);
    add_functions(&builder, counts);
    rejoin_parts(&builder, counts);
    if (dialect.matches_calls) {
        hotline_gcc_arrange_call_sites(profile->root,
                                       hotline_source_body_largest_count(profile->root) /
                                           HOTLINE_GCC_HOT_FRACTION);
    } else if (dialect.compiler == HOTLINE_COMPILER_GCC) {
        g_hash_table_foreach_remove(builder.locals, is_shared_name, NULL);
        hotline_gcc_add_local_functions(profile->root, builder.locals);
        hide_misleading_lines(profile->root);
        hotline_gcc_rename_variants(profile->root);
    }
    hotline_source_profile_set_scale(profile, counts->evidence, dialect);
    g_hash_table_unref(builder.names);
    g_hash_table_unref(builder.parts);
    g_hash_table_unref(builder.locals);
    g_array_unref(builder.part_calls);
    g_hash_table_unref(builder.copies);
    g_hash_table_unref(builder.markers);
    return profile;
}

void hotline_source_profile_destroy(struct hotline_source_profile *profile)
{
    if (!profile)
        return;
    hotline_source_body_destroy(profile->root);
    g_free(profile);
}

uint64_t hotline_source_profile_count(const struct hotline_source_profile *profile, double count)
{
    return count > 0 ? (uint64_t)fmax(round(count * profile->scale), 1) : 0;
}
