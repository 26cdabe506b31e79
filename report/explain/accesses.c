/* Each sample of an instruction has the pattern that one burst saw, and a burst is short. So the
 * samples vote, each with its cost, and an instruction whose samples disagree has no pattern. */
#include "explain/accesses.h"

#include "base/array.h"
#include "code/fields.h"
#include "code/loop_access.h"

#define LEAST_AGREEMENT 0.6
#define FEWEST_VOTES 3

struct vote {
    uint64_t key;
    struct hotline_tally tally;
    const struct hotline_call_series *series;
};

/* Only votes in one unit can be added up. Misses come first, as each of their samples is
 * from a burst of its own. An access that waits only for an outer cache has none. */
enum vote_unit {
    OF_MISSES,
    OF_COST,
    VOTE_UNITS,
};

/* Of one instruction, and one caller if it is in a library. */
struct ballot {
    const struct hotline_call_site *site;
    struct hotline_user_call user;
    GArray *votes[VOTE_UNITS];
    double value;
};

typedef uint64_t vote_key(const struct hotline_call_series *series);

static void ballot_destroy(void *item)
{
    struct ballot *ballot = item;
    for (size_t i = 0; i < VOTE_UNITS; i++)
        g_array_unref(ballot->votes[i]);
    g_free(ballot);
}

static guint ballot_hash(const void *item)
{
    const struct ballot *ballot = item;
    return g_direct_hash(ballot->site) * 31 + g_direct_hash(ballot->user.site);
}

static gboolean ballots_equal(const void *left, const void *right)
{
    const struct ballot *a = left, *b = right;
    return a->site == b->site && a->user.site == b->user.site;
}

static struct ballot *ballot_for(GHashTable *ballots, const struct hotline_call_site *site,
                                 struct hotline_user_call user)
{
    const struct ballot empty = {.site = site, .user = user};
    struct ballot *ballot = g_hash_table_lookup(ballots, &empty);
    if (ballot) {
        ballot->user.task = MAX(ballot->user.task, user.task);
        return ballot;
    }
    ballot = g_memdup2(&empty, sizeof empty);
    for (size_t i = 0; i < VOTE_UNITS; i++)
        ballot->votes[i] = g_array_new(false, false, sizeof(struct vote));
    g_hash_table_add(ballots, ballot);
    return ballot;
}

/* A set. */
static GHashTable *gather(const struct hotline_calls *calls,
                          const struct hotline_profile_event *cost)
{
    GHashTable *ballots = g_hash_table_new_full(ballot_hash, ballots_equal, ballot_destroy, NULL);
    g_autofree struct hotline_user_call *users = hotline_user_calls(calls);
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        const struct hotline_call_site *site = hotline_calls_site_of(calls, entry.node);
        const struct hotline_profile_event *event = entry.columns->event;
        const bool votes =
            entry.columns->pattern && event->record.quantity == HOTLINE_QUANTITY_MISSES;
        if ((event != cost && !votes) || !site->function->module ||
            hotline_call_function_is_unplaced(site->function))
            continue;
        struct ballot *ballot = ballot_for(ballots, site, users[entry.node]);
        const struct vote vote = {0, entry.tally, entry.series};
        g_array_append_val(ballot->votes[event == cost ? OF_COST : OF_MISSES], vote);
        ballot->value += event == cost ? (double)entry.tally.value : 0;
    }
    return ballots;
}

static int by_key(const void *left, const void *right)
{
    return HOTLINE_COMPARE(((const struct vote *)left)->key, ((const struct vote *)right)->key);
}

/* Returns the value of those that do not abstain. */
static double sort_votes(GArray *votes, vote_key *key_of)
{
    double cast = 0;
    for (guint i = 0; i < votes->len; i++) {
        struct vote *vote = &g_array_index(votes, struct vote, i);
        vote->key = key_of(vote->series);
        cast += vote->key ? (double)vote->tally.value : 0;
    }
    g_array_sort(votes, by_key);
    return cast;
}

/* The sum of the votes for the key that most agree on, or all zero. A key of 0 abstains. */
static struct vote majority(GArray *votes, vote_key *key_of)
{
    const double cast = sort_votes(votes, key_of);
    struct vote sum = {0};
    for (guint i = 0; i < votes->len; i++) {
        const struct vote *vote = &g_array_index(votes, struct vote, i);
        if (vote->key != sum.key)
            sum = (struct vote){vote->key, .series = vote->series};
        hotline_tally_add(&sum.tally, vote->tally);
        const bool is_last = i + 1 == votes->len || vote[1].key != vote->key;
        if (is_last && sum.key && (double)sum.tally.value >= LEAST_AGREEMENT * cast)
            return sum;
    }
    return (struct vote){0};
}

static uint64_t median(GArray *votes, vote_key *key_of)
{
    double rest = sort_votes(votes, key_of) / 2;
    for (guint i = 0; i < votes->len; i++) {
        const struct vote *vote = &g_array_index(votes, struct vote, i);
        if (vote->key && (rest -= (double)vote->tally.value) <= 0)
            return vote->key;
    }
    return 0;
}

static struct hotline_pattern pattern_of(const struct hotline_call_series *series)
{
    return hotline_pattern_unpack(series->rows->columns.pattern);
}

static uint64_t kind_of(const struct hotline_call_series *series)
{
    return pattern_of(series).kind;
}

static uint64_t chain_of(const struct hotline_call_series *series)
{
    return pattern_of(series).chain;
}

static uint64_t used_bytes_of(const struct hotline_call_series *series)
{
    return pattern_of(series).used_bytes;
}

static uint64_t stride_of(const struct hotline_call_series *series)
{
    return pattern_of(series).stride_bytes;
}

static uint64_t datum_of(const struct hotline_call_series *series)
{
    return series->datum && series->datum->kind ? (uintptr_t)series->datum : 0;
}

/* NULL if the user's line is at the instruction itself, with the library inlined into it. */
static const struct hotline_call_site *caller_of(const struct ballot *ballot)
{
    const struct hotline_call_site *user = ballot->user.site;
    return user && hotline_site_outermost(user) != hotline_site_outermost(ballot->site) ? user
                                                                                        : NULL;
}

static struct hotline_costly_access access_of(const struct ballot *ballot, bool has_stacks)
{
    const struct vote datum = majority(ballot->votes[OF_COST], datum_of);
    struct hotline_costly_access access = {.site = ballot->site,
                                           .caller = caller_of(ballot),
                                           .lacks_caller = !ballot->user.site && !has_stacks,
                                           .task = ballot->user.task,
                                           .value = ballot->value,
                                           .datum = datum.key ? datum.series->datum : NULL};
    GArray *votes = ballot->votes[ballot->votes[OF_MISSES]->len ? OF_MISSES : OF_COST];
    const struct vote kind = majority(votes, kind_of);
    access.is_from_code = !median(votes, kind_of);
    access.is_thin = kind.key && kind.tally.samples < FEWEST_VOTES;
    if (kind.key)
        access.pattern = (struct hotline_pattern){
            (enum hotline_pattern_kind)kind.key, (uint8_t)median(votes, chain_of),
            (uint8_t)median(votes, used_bytes_of), (uint32_t)median(votes, stride_of)};
    return access;
}

/* The first miss on a way down a tree follows only hits, so the loop may be a longer chain than its
 * misses are. */
static void consult_loop(struct hotline_costly_access *access, struct hotline_code_reader *reader)
{
    const struct hotline_pattern seen = access->pattern;
    const struct hotline_loop_access loop = hotline_loop_access_read(reader, access->site->address);
    /* A search with branches runs ahead on a guess, so its addresses only seem to be independent.
     */
    const struct hotline_pattern read =
        loop.is_search ? (struct hotline_pattern){.kind = HOTLINE_PATTERN_DEPENDENT} : loop.pattern;
    const bool is_settled = seen.kind == HOTLINE_PATTERN_STRIDED ||
                            seen.kind == HOTLINE_PATTERN_NEARBY ||
                            seen.chain == HOTLINE_MOST_CHAINED_MISSES;
    if (access->is_from_code)
        access->pattern = read;
    else if (read.kind == HOTLINE_PATTERN_DEPENDENT && !is_settled)
        access->pattern = (struct hotline_pattern){read.kind, .used_bytes = seen.used_bytes};
    access->is_search = loop.is_search;
    access->is_thin &= read.kind != access->pattern.kind;
}

static void name_field(struct hotline_costly_access *access, struct hotline_fields *fields)
{
    struct hotline_data_field field;
    if (!hotline_fields_of_instruction(fields, access->site->address, &field))
        return;
    access->expression = field.expression;
    access->type = field.type;
    access->field = field.name;
    access->type_bytes = field.type_bytes;
    access->field_bytes = field.size_bytes;
    access->is_plain_element = !field.name;
}

static void read_code(struct hotline_locator *locator, void *context)
{
    GArray *accesses = context;
    if (!locator->symbolizer)
        return;
    struct hotline_code_reader *reader = hotline_code_reader_create(locator->symbolizer);
    struct hotline_fields *fields = hotline_fields_create(locator->symbolizer);
    for (guint i = 0; i < accesses->len; i++) {
        struct hotline_costly_access *access =
            &g_array_index(accesses, struct hotline_costly_access, i);
        if (access->site->function->module != locator->module || !access->site->has_address)
            continue;
        consult_loop(access, reader);
        name_field(access, fields);
    }
    hotline_fields_destroy(fields);
    hotline_code_reader_destroy(reader);
}

static int by_falling_value(const void *left, const void *right)
{
    const struct hotline_costly_access *a = left, *b = right;
    return a->value != b->value ? HOTLINE_COMPARE(b->value, a->value)
                                : HOTLINE_COMPARE(a->site, b->site) ?: HOTLINE_COMPARE(a->caller, b->caller);
}

GArray *hotline_costly_accesses(const struct hotline_calls *calls,
                                const struct hotline_profile_event *cost, double least_value)
{
    GArray *accesses = g_array_new(false, false, sizeof(struct hotline_costly_access));
    g_autoptr(GHashTable) ballots = gather(calls, cost);
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, ballots);
    for (void *item; g_hash_table_iter_next(&each, NULL, &item);) {
        const struct ballot *ballot = item;
        if (ballot->value < least_value)
            continue;
        const struct hotline_costly_access access = access_of(ballot, cost->has_stacks);
        g_array_append_val(accesses, access);
        if (!g_ptr_array_find(modules, access.site->function->module, NULL))
            g_ptr_array_add(modules, (void *)access.site->function->module);
    }
    g_array_sort(accesses, by_falling_value);
    hotline_locator_visit_modules(modules, HOTLINE_DEPTH_FUNCTION, read_code, accesses);
    return accesses;
}
