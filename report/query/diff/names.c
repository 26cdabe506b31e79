#include "query/diff/names.h"

#include "symbol/intern.h"

#include <string.h>

#define LEAST_SHARED_TRAITS 0.5

struct hotline_pairing {
    GHashTable *traits[HOTLINE_SIDES]; /* from each path to a set */
    GHashTable *later_paths;
};

struct candidate {
    const char *paths[HOTLINE_SIDES];
    double likeness;
};

const char *hotline_diff_function_name(const char *name)
{
    static GRegex *suffix;
    if (!name || !strchr(name, '.'))
        return hotline_intern(name);
    if (!suffix)
        suffix = g_regex_new("( \\[clone )?\\.(isra|part|cold|constprop|lto_priv|llvm|localalias|"
                             "__uniq|specialized)(\\.[0-9]+)*\\]?(?=$|\\.| \\[)",
                             G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(suffix, name, -1, 0, "", 0, NULL);
    return hotline_intern(plain && *plain ? plain : name);
}

bool hotline_diff_has_build(const struct hotline_profile *profile,
                            const struct hotline_profile_module *module)
{
    for (guint i = 0; i < profile->modules->len; i++)
        if (g_str_equal(((struct hotline_profile_module *)profile->modules->pdata[i])->identity,
                        module->identity))
            return true;
    return false;
}

static void free_set(void *set)
{
    g_hash_table_unref(set);
}

struct hotline_pairing *hotline_pairing_create(void)
{
    struct hotline_pairing *pairing = g_new(struct hotline_pairing, 1);
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        pairing->traits[side] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_set);
    pairing->later_paths = g_hash_table_new(NULL, NULL);
    return pairing;
}

void hotline_pairing_destroy(struct hotline_pairing *pairing)
{
    if (!pairing)
        return;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        g_hash_table_unref(pairing->traits[side]);
    g_hash_table_unref(pairing->later_paths);
    g_free(pairing);
}

void hotline_pairing_add(struct hotline_pairing *pairing, enum hotline_side side, const char *path,
                         const char *trait)
{
    GHashTable *traits = g_hash_table_lookup(pairing->traits[side], path);
    if (!traits) {
        traits = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(pairing->traits[side], (char *)path, traits);
    }
    if (trait)
        g_hash_table_add(traits, (char *)trait);
}

static unsigned equal_last_parts(const char *a, const char *b)
{
    unsigned parts = 0;
    size_t i = strlen(a), j = strlen(b);
    while (i && j && a[i - 1] == b[j - 1]) {
        i--;
        j--;
        parts += (!i || a[i - 1] == '/') && (!j || b[j - 1] == '/');
    }
    return parts;
}

/* As a part of the smaller set. */
static double shared_traits(GHashTable *a, GHashTable *b)
{
    if (g_hash_table_size(a) > g_hash_table_size(b))
        return shared_traits(b, a);
    double shared = 0;
    GHashTableIter traits;
    g_hash_table_iter_init(&traits, a);
    for (void *trait; g_hash_table_iter_next(&traits, &trait, NULL);)
        shared += g_hash_table_contains(b, trait);
    return shared / MAX(g_hash_table_size(a), 1);
}

static void add_candidates(const struct hotline_pairing *pairing, const char *path,
                           GHashTable *traits, GArray *candidates)
{
    GHashTableIter later;
    g_hash_table_iter_init(&later, pairing->traits[HOTLINE_AFTER]);
    for (void *other, *other_traits; g_hash_table_iter_next(&later, &other, &other_traits);) {
        if (g_hash_table_contains(pairing->traits[HOTLINE_BEFORE], other))
            continue;
        const struct candidate candidate = {
            {path, other}, 2 * equal_last_parts(path, other) + shared_traits(traits, other_traits)};
        if (candidate.likeness >= LEAST_SHARED_TRAITS)
            g_array_append_val(candidates, candidate);
    }
}

static int most_alike_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (a->likeness < b->likeness) - (a->likeness > b->likeness);
}

void hotline_pairing_solve(struct hotline_pairing *pairing)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    GHashTableIter earlier;
    g_hash_table_iter_init(&earlier, pairing->traits[HOTLINE_BEFORE]);
    for (void *path, *traits; g_hash_table_iter_next(&earlier, &path, &traits);)
        if (!g_hash_table_contains(pairing->traits[HOTLINE_AFTER], path))
            add_candidates(pairing, path, traits, candidates);
    g_array_sort(candidates, most_alike_first);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        char *before = (char *)candidate->paths[HOTLINE_BEFORE];
        char *after = (char *)candidate->paths[HOTLINE_AFTER];
        if (!g_hash_table_contains(pairing->later_paths, before) && g_hash_table_add(taken, after))
            g_hash_table_insert(pairing->later_paths, before, after);
    }
}

const char *hotline_pairing_common(const struct hotline_pairing *pairing, enum hotline_side side,
                                   const char *path)
{
    const char *later =
        side == HOTLINE_BEFORE ? g_hash_table_lookup(pairing->later_paths, path) : NULL;
    return later ? later : path;
}

const char *hotline_diff_common_function(const char *name,
                                         const struct hotline_profile_module *module,
                                         const struct hotline_profile *other)
{
    /* Names made up from addresses mean nothing in another build. */
    if (name && g_str_has_prefix(name, "fn_0x") && !hotline_diff_has_build(other, module))
        return NULL;
    return hotline_diff_function_name(name);
}
