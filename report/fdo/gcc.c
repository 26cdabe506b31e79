#include "fdo/formats.h"
#include "fdo/gcc_layout.h"

#include "base/array.h"
#include "fdo/gcc_call_sites.h"

#include <string.h>

#define INDIRECT_CALL_HISTOGRAM 7
#define HOT_CUTOFF_PER_MILLION 990000
#define WORKING_SETS 128
#define LAST_WORKING_SET_PER_MILLION 999000
#define UNKNOWN_FILE UINT32_MAX

struct gcc_writer {
    const struct hotline_source_profile *profile;
    unsigned version;
    FILE *stream;
    GPtrArray *names;
    GHashTable *indexes; /* into `names` */
    GArray *counts;      /* of all lines, the largest first */
};

/* GCC reads the words in its host's order. */
static void put_word(const struct gcc_writer *writer, uint32_t word)
{
    fwrite(&word, sizeof word, 1, writer->stream);
}

static void put_counter(const struct gcc_writer *writer, uint64_t counter)
{
    put_word(writer, (uint32_t)counter);
    put_word(writer, (uint32_t)(counter >> 32));
}

static void put_string(const struct gcc_writer *writer, const char *text)
{
    static const char padding[sizeof(uint32_t)];
    const size_t size_bytes = strlen(text) + 1;
    const size_t words = (size_bytes + sizeof padding - 1) / sizeof padding;
    put_word(writer, (uint32_t)(writer->version == 1 ? words : size_bytes));
    fwrite(text, 1, size_bytes, writer->stream);
    if (writer->version == 1)
        fwrite(padding, 1, words * sizeof padding - size_bytes, writer->stream);
}

/* No GCC reads a section's length. */
static void start_section(const struct gcc_writer *writer, uint32_t tag)
{
    put_word(writer, tag);
    put_word(writer, 0);
}

static uint32_t name_index(const struct gcc_writer *writer, const char *name)
{
    if (!g_hash_table_contains(writer->indexes, name)) {
        g_hash_table_insert(writer->indexes, (char *)name, GUINT_TO_POINTER(writer->names->len));
        g_ptr_array_add(writer->names, (char *)name);
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->indexes, name));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void survey(const struct gcc_writer *writer, const struct hotline_source_body *body)
{
    name_index(writer, body->name);
    HOTLINE_TREE_EACH (node, body->lines) {
        const struct hotline_counted_line *line = g_tree_node_value(node);
        const uint64_t count = hotline_source_profile_count(writer->profile, line->count);
        g_array_append_val(writer->counts, count);
        HOTLINE_TREE_EACH (call, line->targets)
            name_index(writer, ((const struct hotline_call_target *)g_tree_node_value(call))->name);
    }
    HOTLINE_TREE_EACH (node, body->inlined)
        survey(writer, g_tree_node_value(node));
}

/* An entry count of 0 would make GCC zero the whole function. */
static uint64_t entry_count(const struct gcc_writer *writer,
                            const struct hotline_source_body *function)
{
    const uint64_t count = hotline_source_profile_count(writer->profile, function->entry_count);
    return MAX(count, 1);
}

static int compare_falling(const void *left, const void *right)
{
    return HOTLINE_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

static uint64_t total_count(const struct gcc_writer *writer)
{
    uint64_t total = 0;
    for (guint i = 0; i < writer->counts->len; i++)
        total += g_array_index(writer->counts, uint64_t, i);
    return total;
}

/* The busiest lines, which together hold a share of all counts. */
struct working_set {
    guint lines;
    uint64_t sum, least_count;
};

static void grow_working_set(const struct gcc_writer *writer, uint64_t total, uint32_t per_million,
                             struct working_set *set)
{
    const uint64_t *counts = (const uint64_t *)writer->counts->data;
    const double wanted = (double)total * per_million / 1e6;
    while (
        set->lines < writer->counts->len &&
        ((double)set->sum < wanted || (set->lines && counts[set->lines] == counts[set->lines - 1])))
        set->sum += counts[set->lines++];
    set->least_count = set->lines ? counts[set->lines - 1] : 0;
    /* GCC optimizes for size below one such count, which would be far above where it draws the line
     * with its own counters. */
    if (set->lines && per_million >= HOT_CUTOFF_PER_MILLION)
        set->least_count = MIN(set->least_count, MAX(counts[0] / HOTLINE_GCC_HOT_FRACTION, 2));
}

static void put_summary(const struct gcc_writer *writer)
{
    static const uint32_t cutoffs_per_million[] = {
        10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
        800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
    };
    const uint64_t total = total_count(writer);
    uint64_t most_entries = 0;
    HOTLINE_TREE_EACH (node, writer->profile->root->inlined)
        most_entries = MAX(most_entries, entry_count(writer, g_tree_node_value(node)));
    put_word(writer, HOTLINE_GCC_TAG_SUMMARY);
    put_counter(writer, total);
    put_counter(writer, writer->counts->len ? g_array_index(writer->counts, uint64_t, 0) : 0);
    put_counter(writer, most_entries);
    put_counter(writer, writer->counts->len);
    put_counter(writer, (uint64_t)g_tree_nnodes(writer->profile->root->inlined));
    put_counter(writer, G_N_ELEMENTS(cutoffs_per_million));
    struct working_set set = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cutoffs_per_million); i++) {
        grow_working_set(writer, total, cutoffs_per_million[i], &set);
        put_word(writer, cutoffs_per_million[i]);
        put_counter(writer, set.least_count);
        put_counter(writer, set.lines);
    }
}

/* Releases 5 to 8 require these, and take for hot what is in the last. Later ones stop reading
 * before them. */
static void put_working_sets(const struct gcc_writer *writer)
{
    const uint64_t total = total_count(writer);
    start_section(writer, HOTLINE_GCC_TAG_WORKING_SETS);
    struct working_set set = {0};
    for (uint32_t i = 1; i <= WORKING_SETS; i++) {
        const uint32_t per_million = MIN(1000000 * i / WORKING_SETS, LAST_WORKING_SET_PER_MILLION);
        grow_working_set(writer, total, per_million, &set);
        put_word(writer, set.lines);
        put_counter(writer, set.least_count);
    }
}

static void put_names(const struct gcc_writer *writer)
{
    start_section(writer, HOTLINE_GCC_TAG_NAMES);
    if (writer->version >= 3)
        put_word(writer, 0); /* source files */
    put_word(writer, writer->names->len);
    for (guint i = 0; i < writer->names->len; i++) {
        put_string(writer, writer->names->pdata[i]);
        if (writer->version >= 3)
            put_word(writer, UNKNOWN_FILE);
    }
}

static void put_line(const struct gcc_writer *writer, const struct hotline_counted_line *line)
{
    put_word(writer, line->location);
    /* GCC has no use for the targets of direct calls, and release 16 warns of them. */
    GTree *targets = line->calls_indirectly ? line->targets : NULL;
    put_word(writer, targets ? (uint32_t)g_tree_nnodes(targets) : 0);
    /* Release 16 takes 0 for unknown, and guesses. */
    const uint64_t count = hotline_source_profile_count(writer->profile, line->count);
    put_counter(writer, writer->version >= 3 ? MAX(count, 1) : count);
    HOTLINE_TREE_EACH (node, targets) {
        const struct hotline_call_target *target = g_tree_node_value(node);
        put_word(writer, INDIRECT_CALL_HISTOGRAM);
        put_counter(writer, name_index(writer, target->name));
        put_counter(writer, hotline_source_profile_count(writer->profile, target->count));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the DWARF reader bounds */
static void put_body(const struct gcc_writer *writer, const struct hotline_source_body *body)
{
    put_word(writer, name_index(writer, body->name));
    put_word(writer, (uint32_t)g_tree_nnodes(body->lines));
    put_word(writer, (uint32_t)g_tree_nnodes(body->inlined));
    HOTLINE_TREE_EACH (node, body->lines)
        put_line(writer, g_tree_node_value(node));
    HOTLINE_TREE_EACH (node, body->inlined) {
        const struct hotline_source_body *inlined = g_tree_node_value(node);
        put_word(writer, inlined->location);
        put_body(writer, inlined);
    }
}

static void put_functions(const struct gcc_writer *writer)
{
    GTree *functions = writer->profile->root->inlined;
    start_section(writer, HOTLINE_GCC_TAG_FUNCTIONS);
    put_word(writer, (uint32_t)g_tree_nnodes(functions));
    HOTLINE_TREE_EACH (node, functions) {
        const struct hotline_source_body *function = g_tree_node_value(node);
        put_counter(writer, entry_count(writer, function));
        if (writer->version >= 3)
            put_counter(writer, 0); /* when it first ran */
        put_body(writer, function);
    }
}

void hotline_gcc_write(const struct hotline_source_profile *profile, unsigned version, FILE *stream)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const struct gcc_writer writer = {profile, version, stream, names, indexes, counts};
    /* The root's empty name takes index 0, on which GCC would abort. */
    survey(&writer, profile->root);
    g_array_sort(counts, compare_falling);
    put_word(&writer, HOTLINE_GCC_MAGIC);
    put_word(&writer, version);
    put_word(&writer, 0);
    if (version >= 3)
        put_summary(&writer);
    put_names(&writer);
    put_functions(&writer);
    start_section(&writer, HOTLINE_GCC_TAG_MODULES);
    put_word(&writer, 0);
    if (version == 1)
        put_working_sets(&writer);
}
