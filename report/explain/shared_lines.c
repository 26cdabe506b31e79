/* Sharing is false if moving the fields apart would end it. That is judged for a thread and a line
 * as a whole: the first access of a visit takes the miss, which for a mutex is the read of a member
 * that nobody writes. And it is judged by how often the bytes overlap, not by whether they ever
 * did: a pool's threads take turns at each element of an array of results. */
#include "explain/shared_lines.h"

#include "base/array.h"
#include "query/own_code.h"

/* Of one line. The work goes by its square. */
#define MOST_USES 512
#define LEAST_TRUE_OVERLAP 0.3
/* An access is made atomic because threads do meet there, however rarely that was seen. */
#define ATOMIC_WEIGHT 10
/* An instruction that ranges over so many lines is seen too seldom at each to judge that alone. */
#define FEWEST_SCATTERED_LINES 16
/* CPU time at an access whose threads were kept from meeting is weaker evidence than time lost. */
#define INTERLEAVED_WEIGHT 0.3

/* What one thread did with one instruction, on all lines. */
struct spread {
    const struct hotline_profile_line_use *any;
    uint64_t bytes;
    uint64_t last_line_address;
    size_t lines;
};

static struct hotline_shared_use *use_at(const GArray *uses, size_t index)
{
    return &g_array_index(uses, struct hotline_shared_use, index);
}

static const struct hotline_call_site *own_site_of(const struct hotline_calls *calls, uint32_t leaf)
{
    for (uint32_t node = leaf; node != HOTLINE_NO_NODE;
         node = hotline_calls_node(calls, node).parent)
        if (hotline_site_is_own(hotline_calls_site_of(calls, node)))
            return hotline_calls_site_of(calls, node);
    return hotline_calls_site_of(calls, leaf);
}

static int line_order(const struct hotline_shared_use *a, const struct hotline_shared_use *b)
{
    return HOTLINE_COMPARE(a->seen->thread->process, b->seen->thread->process)
               ?: HOTLINE_COMPARE(a->seen->line_address, b->seen->line_address);
}

static int by_line(const void *left, const void *right)
{
    const struct hotline_shared_use *a = left, *b = right;
    int order = line_order(a, b);
    order = order ?: HOTLINE_COMPARE(b->value, a->value);
    order = order ?: HOTLINE_COMPARE(b->seen->tally.samples, a->seen->tally.samples);
    return order ?: HOTLINE_COMPARE(a->series, b->series);
}

static GArray *gather(const struct hotline_calls *calls, const struct hotline_profile_event *cost)
{
    GArray *uses = g_array_new(false, false, sizeof(struct hotline_shared_use));
    for (struct hotline_call_entry entry = {0}; hotline_calls_next(calls, &entry);) {
        const struct hotline_profile_line_use *seen = entry.columns->line_use;
        if (!seen || !hotline_line_use_bytes(seen))
            continue;
        const double value = (double)seen->tally.value, lost = seen->event == cost ? value : 0;
        const bool is_interleaved = seen->event->record.quantity == HOTLINE_QUANTITY_CPU_TIME;
        const struct hotline_shared_use use = {seen,
                                               entry.series,
                                               entry.node,
                                               hotline_calls_site_of(calls, entry.node),
                                               own_site_of(calls, entry.node),
                                               .value = is_interleaved ? INTERLEAVED_WEIGHT * value
                                                                       : lost,
                                               .lost = lost};
        g_array_append_val(uses, use);
    }
    g_array_sort(uses, by_line);
    return uses;
}

static struct spread *find_spread(const GArray *spreads, const struct hotline_shared_use *use)
{
    for (guint i = 0; i < spreads->len; i++)
        if (g_array_index(spreads, struct spread, i).any->thread == use->seen->thread)
            return &g_array_index(spreads, struct spread, i);
    return NULL;
}

/* From each site to an array of spreads, for as many threads as a line has uses. */
static GHashTable *find_spreads(const GArray *uses)
{
    GHashTable *by_site = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < uses->len; i++) {
        const struct hotline_shared_use *use = use_at(uses, i);
        GArray *spreads = g_hash_table_lookup(by_site, use->site);
        if (!spreads) {
            spreads = g_array_new(false, false, sizeof(struct spread));
            g_hash_table_insert(by_site, (void *)use->site, spreads);
        }
        if (spreads->len < MOST_USES && !find_spread(spreads, use))
            g_array_append_vals(spreads, &(struct spread){.any = use->seen}, 1);
        struct spread *spread = find_spread(spreads, use);
        if (!spread)
            continue;
        spread->bytes |= hotline_line_use_bytes(use->seen);
        spread->lines += spread->last_line_address != use->seen->line_address;
        spread->last_line_address = use->seen->line_address;
    }
    return by_site;
}

static void charge(struct hotline_shared_line *line, enum hotline_sharing kind,
                   const struct hotline_shared_use *use)
{
    line->values[kind] += use->value;
    line->lost[kind] += use->lost;
}

/* False unless the use is one of a scattered set that another thread ranges over too. */
static bool judge_scattered(struct hotline_shared_line *line, const struct hotline_shared_use *use,
                            const GArray *spreads)
{
    const struct spread *own = find_spread(spreads, use);
    size_t others = 0, overlapping = 0;
    for (guint i = 0; own && own->lines >= FEWEST_SCATTERED_LINES && i < spreads->len; i++) {
        const struct spread *other = &g_array_index(spreads, struct spread, i);
        if (other == own || other->lines < FEWEST_SCATTERED_LINES ||
            other->any->thread->process != use->seen->thread->process)
            continue;
        line->partner = line->partner ?: other->any;
        others++;
        overlapping += (own->bytes & other->bytes) != 0;
    }
    if (others)
        charge(line, 2 * overlapping > others ? HOTLINE_SHARING_TRUE : HOTLINE_SHARING_FALSE, use);
    return others;
}

/* How often the use's instruction was seen on the line in its thread, whatever the bytes. */
static double sightings_of(const GArray *uses, const struct hotline_shared_use *use)
{
    double sightings = 0;
    for (guint i = 0; i < uses->len; i++)
        if (use_at(uses, i)->seen->thread == use->seen->thread &&
            use_at(uses, i)->site == use->site)
            sightings += (double)use_at(uses, i)->seen->tally.samples;
    return sightings;
}

/* One thread's part in a line. */
struct party {
    const struct hotline_profile_thread *thread;
    double visits; /* the sightings of its most frequent instruction */
    bool writes;
    double overlap; /* with the thread that is being judged */
    bool is_judged;
    enum hotline_sharing kind; /* HOTLINE_SHARING_KINDS if nobody was seen to disturb it */
};

struct parties {
    struct party items[MOST_USES];
    struct party *of_use[MOST_USES];
    size_t count;
    bool has_writer; /* Counters that sample only loads show none, though there is one. */
};

static void find_parties(GArray *uses, struct parties *parties)
{
    parties->count = 0;
    parties->has_writer = false;
    for (guint i = 0; i < uses->len; i++) {
        const struct hotline_shared_use *use = use_at(uses, i);
        struct party *party = parties->items;
        while (party < parties->items + parties->count && party->thread != use->seen->thread)
            party++;
        if (party == parties->items + parties->count)
            parties->items[parties->count++] = (struct party){use->seen->thread, .visits = 1};
        const double sightings = sightings_of(uses, use);
        party->visits = MAX(party->visits, sightings);
        party->writes |= use->seen->written_bytes != 0;
        parties->has_writer |= party->writes;
        parties->of_use[i] = party;
    }
    for (guint i = 0; i < uses->len; i++)
        use_at(uses, i)->frequency =
            (double)use_at(uses, i)->seen->tally.samples / parties->of_use[i]->visits;
}

static double overlap_of(const struct hotline_shared_use *left,
                         const struct hotline_shared_use *right, bool has_writer)
{
    const struct hotline_profile_line_use *a = left->seen, *b = right->seen;
    const uint64_t written = has_writer ? a->written_bytes | b->written_bytes : UINT64_MAX;
    if (!(hotline_line_use_bytes(a) & hotline_line_use_bytes(b) & written))
        return 0;
    return left->frequency * right->frequency * (a->is_atomic && b->is_atomic ? ATOMIC_WEIGHT : 1);
}

static enum hotline_sharing judge_party(const GArray *uses, struct parties *parties,
                                        const struct party *own)
{
    for (size_t i = 0; i < parties->count; i++)
        parties->items[i].overlap = 0;
    for (guint i = 0; i < uses->len; i++)
        for (guint j = 0; parties->of_use[i] == own && j < uses->len; j++)
            parties->of_use[j]->overlap +=
                overlap_of(use_at(uses, i), use_at(uses, j), parties->has_writer);
    double visits = 0, overlapping = 0;
    for (const struct party *other = parties->items; other < parties->items + parties->count;
         other++) {
        if (other == own || (parties->has_writer && !own->writes && !other->writes))
            continue;
        visits += other->visits;
        overlapping += other->visits * MIN(other->overlap, 1);
    }
    return visits == 0                                 ? HOTLINE_SHARING_KINDS
           : overlapping < LEAST_TRUE_OVERLAP * visits ? HOTLINE_SHARING_FALSE
                                                       : HOTLINE_SHARING_TRUE;
}

static void judge(struct hotline_shared_line *line, GHashTable *spreads, struct parties *parties)
{
    find_parties(line->uses, parties);
    for (guint i = 0; i < line->uses->len && use_at(line->uses, i)->value > 0; i++) {
        const struct hotline_shared_use *use = use_at(line->uses, i);
        struct party *party = parties->of_use[i];
        if (judge_scattered(line, use, g_hash_table_lookup(spreads, use->site)))
            continue;
        if (!party->is_judged)
            party->kind = judge_party(line->uses, parties, party);
        party->is_judged = true;
        if (party->kind != HOTLINE_SHARING_KINDS)
            charge(line, party->kind, use);
    }
}

/* A burst that began inside a library's function does not know who called it. Others do. */
static void share_own_sites(GArray *uses)
{
    for (guint i = 0; i < uses->len; i++) {
        struct hotline_shared_use *use = use_at(uses, i);
        for (guint j = 0; j < uses->len && !hotline_site_is_own(use->own_site); j++)
            if (use_at(uses, j)->seen->thread == use->seen->thread &&
                use_at(uses, j)->site->function == use->site->function &&
                hotline_site_is_own(use_at(uses, j)->own_site))
                use->own_site = use_at(uses, j)->own_site;
    }
}

static void line_fini(void *item)
{
    g_array_unref(((struct hotline_shared_line *)item)->uses);
}

static int by_falling_value(const void *left, const void *right)
{
    const struct hotline_shared_line *a = left, *b = right;
    return HOTLINE_COMPARE(b->values[HOTLINE_SHARING_FALSE] + b->values[HOTLINE_SHARING_TRUE],
                           a->values[HOTLINE_SHARING_FALSE] + a->values[HOTLINE_SHARING_TRUE]);
}

GArray *hotline_shared_lines(const struct hotline_calls *calls,
                             const struct hotline_profile_event *cost)
{
    GArray *lines = g_array_new(false, false, sizeof(struct hotline_shared_line));
    g_array_set_clear_func(lines, line_fini);
    g_autoptr(GArray) uses = gather(calls, cost);
    g_autoptr(GHashTable) spreads = find_spreads(uses);
    struct parties *parties = g_new(struct parties, 1);
    for (guint first = 0, end = 0; first < uses->len; first = end) {
        while (end < uses->len && !line_order(use_at(uses, first), use_at(uses, end)))
            end++;
        if (use_at(uses, first)->value == 0)
            continue;
        struct hotline_shared_line line = {
            .uses = g_array_new(false, false, sizeof(struct hotline_shared_use))};
        g_array_append_vals(line.uses, use_at(uses, first), MIN(end - first, MOST_USES));
        share_own_sites(line.uses);
        judge(&line, spreads, parties);
        g_array_append_val(lines, line);
    }
    g_free(parties);
    g_array_sort(lines, by_falling_value);
    return lines;
}
