#include "view/diff.h"

#include "base/map.h"
#include "view/diff_lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct joiner {
    struct hotline_diff *diff;
    struct hotline_pairing *modules, *files;
    struct hotline_line_map *lines; /* NULL unless by line */
    GHashTable *rows;               /* a set */
};

const char *hotline_verdict_name(enum hotline_verdict verdict)
{
    static const char *const names[] = {"same", "noise", "small", "less", "more"};
    return names[verdict];
}

/* Finer than what is shown, as renamed files and modules are known by their functions. */
static struct hotline_query flat_query(const struct hotline_diff_request *request)
{
    struct hotline_query query = request->query;
    const bool needs_lines = query.grouping == HOTLINE_BY_LINE || query.grouping == HOTLINE_BY_FILE;
    query.grouping = needs_lines ? HOTLINE_BY_ADDRESS : HOTLINE_BY_FUNCTION;
    return query;
}

struct hotline_detail hotline_diff_detail(const struct hotline_diff_request *request)
{
    const struct hotline_query query = flat_query(request);
    return hotline_query_detail(&query);
}

/* A line is known by its later number if it has one, whatever functions share it. */
static guint hash_row(const void *item)
{
    const struct hotline_diff_row *row = item;
    const uint32_t later = row->lines[HOTLINE_AFTER];
    return (guint)hotline_hash(
        hotline_hash((uintptr_t)row->file) + (uintptr_t)row->module +
        (later ? later : (uintptr_t)row->function + row->lines[HOTLINE_BEFORE]));
}

static gboolean rows_equal(const void *left, const void *right)
{
    const struct hotline_diff_row *a = left, *b = right;
    return a->module == b->module && a->file == b->file &&
           a->lines[HOTLINE_AFTER] == b->lines[HOTLINE_AFTER] &&
           (a->lines[HOTLINE_AFTER] ||
            (a->function == b->function && a->lines[HOTLINE_BEFORE] == b->lines[HOTLINE_BEFORE]));
}

/* The module that the command names, or NULL. */
static const struct hotline_profile_module *program_of(const struct hotline_profile *profile)
{
    const struct hotline_profile_run *run = profile->runs->pdata[0];
    g_auto(GStrv) words = NULL;
    if (!run->command || !g_shell_parse_argv(run->command, NULL, &words, NULL))
        return NULL;
    g_autofree char *program = g_path_get_basename(words[0]);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct hotline_profile_module *module = profile->modules->pdata[i];
        g_autofree char *name = g_path_get_basename(module->path);
        if (g_str_equal(program, name))
            return module;
    }
    return NULL;
}

static void add_traits(struct joiner *joiner, enum hotline_side side)
{
    const struct hotline_flat *flat = joiner->diff->flats[side];
    const struct hotline_profile_module *program = program_of(flat->profile);
    /* The two programs are a pair even if they have no hot function in common. */
    if (program && program_of(joiner->diff->flats[!side]->profile))
        hotline_pairing_add(joiner->modules, side, g_intern_string(program->path),
                            g_intern_static_string("[program]"));
    else
        program = NULL;
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row_key *key = &((struct hotline_row *)flat->rows->pdata[i])->key;
        const char *function = hotline_diff_function_name(key->function);
        if (key->module != program)
            hotline_pairing_add(joiner->modules, side, g_intern_string(key->module->path),
                                function);
        if (key->file)
            hotline_pairing_add(joiner->files, side, g_intern_string(key->file), function);
    }
}

static struct hotline_diff_row key_of(struct joiner *joiner, enum hotline_side side,
                                      const struct hotline_row_key *key)
{
    const enum hotline_grouping by = joiner->diff->request->query.grouping;
    struct hotline_diff_row row = {
        .module = hotline_pairing_common(joiner->modules, side, g_intern_string(key->module->path)),
        .file = hotline_pairing_common(joiner->files, side, g_intern_string(key->file)),
    };
    if (by == HOTLINE_BY_FUNCTION || by == HOTLINE_BY_LINE)
        row.function = hotline_diff_function_name(key->function);
    /* Names made up from addresses mean nothing in another build. */
    if (row.function && g_str_has_prefix(row.function, "fn_0x") &&
        !hotline_diff_has_build(joiner->diff->flats[!side]->profile, key->module))
        row.function = NULL;
    if (by == HOTLINE_BY_LINE && key->line) {
        row.lines[HOTLINE_AFTER] =
            side == HOTLINE_AFTER ? key->line : hotline_line_map_find(joiner->lines, key);
        row.lines[side] = key->line;
    }
    return row;
}

static void add_rows(struct joiner *joiner, enum hotline_side side)
{
    struct hotline_diff *diff = joiner->diff;
    const struct hotline_flat *flat = diff->flats[side];
    for (guint i = 0; i < flat->rows->len; i++) {
        const struct hotline_row *found = flat->rows->pdata[i];
        const struct hotline_diff_row key = key_of(joiner, side, &found->key);
        struct hotline_diff_row *row = g_hash_table_lookup(joiner->rows, &key);
        if (!row) {
            row = g_memdup2(&key, sizeof key);
            g_hash_table_add(joiner->rows, row);
            g_ptr_array_add(diff->rows, row);
        }
        if (side == HOTLINE_AFTER)
            row->later_module = found->key.module;
        hotline_tally_add(&row->tallies[side], found->tallies[0]);
        hotline_tally_add(&diff->total.tallies[side], found->tallies[0]);
    }
    for (guint i = 0; i < flat->warnings->len; i++)
        if (!g_ptr_array_find_with_equal_func(diff->warnings, flat->warnings->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(diff->warnings, g_strdup(flat->warnings->pdata[i]));
}

static void join(struct hotline_diff *diff)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_row, rows_equal);
    struct joiner joiner = {diff, hotline_pairing_create(), hotline_pairing_create(), NULL, rows};
    add_traits(&joiner, HOTLINE_BEFORE);
    add_traits(&joiner, HOTLINE_AFTER);
    hotline_pairing_solve(joiner.modules);
    hotline_pairing_solve(joiner.files);
    if (diff->request->query.grouping == HOTLINE_BY_LINE)
        joiner.lines = hotline_line_map_create(diff->flats, joiner.modules, joiner.files);
    add_rows(&joiner, HOTLINE_BEFORE);
    add_rows(&joiner, HOTLINE_AFTER);
    hotline_line_map_destroy(joiner.lines);
    hotline_pairing_destroy(joiner.files);
    hotline_pairing_destroy(joiner.modules);
}

static void judge(const struct hotline_diff *diff, struct hotline_diff_row *row)
{
    const uint64_t before = row->tallies[HOTLINE_BEFORE].value;
    const uint64_t whole =
        MAX(diff->total.tallies[HOTLINE_BEFORE].value, diff->total.tallies[HOTLINE_AFTER].value);
    row->change = (int64_t)row->tallies[HOTLINE_AFTER].value - (int64_t)before;
    row->margin = hotline_noise_margin(&diff->noise, row->tallies);
    if (!row->change)
        return;
    const uint64_t size = (uint64_t)llabs(row->change);
    row->percent = before ? 100 * (double)row->change / (double)before : INFINITY;
    if ((double)size <= row->margin)
        row->verdict = HOTLINE_VERDICT_NOISE;
    else if (hotline_percent(size, whole) < diff->request->query.min_percent)
        row->verdict = HOTLINE_VERDICT_SMALL;
    else
        row->verdict = row->change > 0 ? HOTLINE_VERDICT_MORE : HOTLINE_VERDICT_LESS;
}

/* A change is as large as its difference. Where there is none to speak of, the value counts. */
static uint64_t size_of(const struct hotline_diff_row *row)
{
    return hotline_diff_row_is_significant(row)
               ? (uint64_t)llabs(row->change)
               : MAX(row->tallies[HOTLINE_BEFORE].value, row->tallies[HOTLINE_AFTER].value);
}

static int most_notable_first(const void *left, const void *right)
{
    const struct hotline_diff_row *a = *(struct hotline_diff_row *const *)left;
    const struct hotline_diff_row *b = *(struct hotline_diff_row *const *)right;
    const int rank = hotline_diff_row_is_significant(b) - hotline_diff_row_is_significant(a);
    return rank ? rank : (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

struct hotline_diff *hotline_diff_create(struct hotline_profile *const profiles[HOTLINE_SIDES],
                                         const struct hotline_diff_request *request,
                                         struct hotline_error *error)
{
    const struct hotline_profile_event *events[HOTLINE_SIDES];
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (!hotline_diff_choose_events(profiles, request->query.event_names, events, warnings, error))
        return NULL;
    struct hotline_diff *diff = g_new(struct hotline_diff, 1);
    *diff = (struct hotline_diff){.request = request,
                                  .flat_query = flat_query(request),
                                  .rows = g_ptr_array_new_with_free_func(g_free),
                                  .warnings = g_steal_pointer(&warnings)};
    for (size_t side = 0; side < HOTLINE_SIDES; side++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, (void *)events[side]);
        diff->flats[side] = hotline_flat_create(profiles[side], &diff->flat_query, one);
    }
    join(diff);
    diff->noise =
        hotline_noise_of(events[HOTLINE_BEFORE], events[HOTLINE_AFTER], diff->rows->len + 1);
    judge(diff, &diff->total);
    for (guint i = 0; i < diff->rows->len; i++) {
        judge(diff, diff->rows->pdata[i]);
        diff->significant_count += hotline_diff_row_is_significant(diff->rows->pdata[i]);
    }
    g_ptr_array_sort(diff->rows, most_notable_first);
    diff->shown_count = MIN(diff->rows->len, request->query.most_rows);
    return diff;
}

void hotline_diff_destroy(struct hotline_diff *diff)
{
    if (!diff)
        return;
    for (size_t side = 0; side < HOTLINE_SIDES; side++)
        hotline_flat_destroy(diff->flats[side]);
    g_ptr_array_unref(diff->rows);
    g_ptr_array_unref(diff->warnings);
    g_free(diff);
}
