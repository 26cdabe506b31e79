#include "collect/contention.h"

#include "base/array.h"
#include "base/map.h"
#include "base/quantity.h"
#include "collect/loads.h"

#include <linux/perf_event.h>
#include <stdlib.h>

#define LINES 4096
#define INSTRUCTIONS 4096
/* Some twenty bursts of each thread. */
#define RECENT_NS (200 * HOTLINE_NS_PER_MS)
/* Credit evens out the chance of where a few samples fall, and no more. */
#define MOST_CREDIT_SAMPLES 8
/* A burst that is preempted as it reads a line again sees far less. */
#define CLEAR_WAITING (HOTLINE_ALWAYS_WAITING / 10)
#define FEWEST_MEETINGS 2
/* Newer than some headers: Arm's word for a hit in another core. */
#define SNOOPX_PEER 0x02

struct sighting {
    uint64_t time_ns;
    uint32_t tid; /* 0 if there was none */
};

/* The latest of two different threads, so that each can learn of another. */
struct sightings {
    struct sighting latest, other;
};

/* A lock is a word that several threads change with two atomic instructions, again and again. */
struct lock_signs {
    struct sighting seen;
    uint64_t ip, bytes; /* of the latest atomic store */
    bool has_pair, has_two_threads;
};

struct taken_line {
    uint64_t address;
    uint32_t pid;
    struct sightings users, writers;
    struct sighting taken;     /* when it was last seen to be */
    struct sighting contended; /* when that was last known to be another thread's doing */
    struct sighting cut_in;    /* when a writer that had not slept last found another's store */
    struct sighting interleaved;
    struct sighting slept; /* when a writer last had */
    struct lock_signs lock;
    uint64_t meetings; /* bursts that saw it clearly contended */
    /* What its readers have lost, which its writer loses again in getting it back. */
    uint64_t readers_loss_ns;
};

/* Of one thread. */
struct waiting_instruction {
    uint32_t tid;
    uint64_t credit_ns; /* the most that it can have lost, less what it has been charged */
    struct hotline_line_use use;
};

struct hotline_contention_tables {
    struct taken_line lines[LINES];
    struct waiting_instruction instructions[INSTRUCTIONS];
};

void hotline_contention_fini(struct hotline_contention *contention)
{
    free(contention->tables);
    contention->tables = NULL;
}

static bool is_recent(struct sighting sighting, uint64_t now_ns)
{
    return sighting.tid && sighting.time_ns + RECENT_NS >= now_ns &&
           now_ns + RECENT_NS >= sighting.time_ns;
}

static void add_sighting(struct sightings *sightings, struct sighting sighting)
{
    if (sightings->latest.tid != sighting.tid)
        sightings->other = sightings->latest;
    sightings->latest = sighting;
}

static bool has_other(const struct sightings *sightings, struct sighting now)
{
    return is_recent(sightings->latest.tid == now.tid ? sightings->other : sightings->latest,
                     now.time_ns);
}

static bool is_of_interest(const struct taken_line *line, uint64_t now_ns)
{
    return is_recent(line->contended, now_ns) || is_recent(line->interleaved, now_ns);
}

enum line_evidence {
    NO_EVIDENCE,
    SUSPECTED,
    TAKEN,
};

/* NULL if it is not known, and the evidence is too weak to make room for it. */
static struct taken_line *find_line(struct hotline_contention *contention,
                                    const struct hotline_sample *sample, uint64_t address,
                                    enum line_evidence evidence)
{
    if (!contention->tables && evidence != NO_EVIDENCE)
        contention->tables = calloc(1, sizeof *contention->tables);
    if (!contention->tables)
        return NULL;
    struct taken_line *line =
        &contention->tables->lines[hotline_hash(address + sample->pid) % LINES];
    if (line->address == address && line->pid == sample->pid)
        return line;
    if (evidence == NO_EVIDENCE || (evidence == SUSPECTED && is_of_interest(line, sample->time_ns)))
        return NULL;
    *line = (struct taken_line){.address = address, .pid = sample->pid};
    return line;
}

static uint64_t next_ip_of(const struct hotline_line_use *use)
{
    return use->ip + use->instruction_bytes;
}

static struct waiting_instruction *instruction_before(const struct hotline_contention *contention,
                                                      uint32_t tid, uint64_t next_ip)
{
    return &contention->tables
                ->instructions[hotline_hash(hotline_hash(tid) + next_ip) % INSTRUCTIONS];
}

static void give_credit(const struct hotline_contention *contention,
                        const struct hotline_sample *burst, const struct hotline_line_use *use,
                        bool is_contended)
{
    struct waiting_instruction *instruction =
        instruction_before(contention, burst->tid, next_ip_of(use));
    if (instruction->tid != burst->tid || instruction->use.ip != use->ip)
        *instruction = (struct waiting_instruction){.tid = burst->tid};
    /* A burst that began inside a function does not know its callers. */
    struct hotline_line_use latest = *use;
    if (!use->callers[0] && use->line_address == instruction->use.line_address)
        memcpy(latest.callers, instruction->use.callers, sizeof latest.callers);
    instruction->use = latest;
    if (!is_contended)
        return;
    const uint64_t earned_ns =
        burst->weight * HOTLINE_MIN(use->waiting, HOTLINE_ALWAYS_WAITING) / HOTLINE_ALWAYS_WAITING;
    instruction->credit_ns =
        HOTLINE_MIN(instruction->credit_ns + earned_ns, MOST_CREDIT_SAMPLES * burst->weight);
}

/* Whether the thread spent a third or more of the time since its last burst waiting for a core. */
static bool was_kept_waiting(const struct hotline_sample *burst,
                             const struct hotline_burst_gap *gap)
{
    return gap->preemptions > gap->sleeps && gap->start_ns && gap->start_ns < burst->time_ns &&
           burst->time_ns - gap->start_ns > burst->weight + burst->weight / 2;
}

/* Whether another thread stored to the line between two bursts in which this one did. */
static bool has_cut_in(const struct sightings *writers, uint32_t tid, uint64_t last_burst_ns)
{
    return writers->latest.tid != tid && writers->other.tid == tid &&
           writers->other.time_ns >= last_burst_ns;
}

static void add_atomic_store(struct lock_signs *lock, struct sighting now,
                             const struct hotline_line_use *use)
{
    if (lock->bytes == use->written_bytes) {
        lock->has_pair |= lock->seen.time_ns == now.time_ns && lock->ip != use->ip;
        lock->has_two_threads |= lock->seen.tid != now.tid;
    }
    lock->seen = now;
    lock->ip = use->ip;
    lock->bytes = use->written_bytes;
}

/* When threads take turns, one sleeps at each handover, but it may always be the same. So each must
 * have cut in on the other, with neither asleep. They may sleep if they have clearly met, or if the
 * line holds their lock: a thread that is preempted with it puts the other to sleep. */
static void add_cut_in(struct taken_line *line, struct sighting now,
                       const struct hotline_burst_gap *gap)
{
    const bool is_mutual = line->cut_in.tid != now.tid && line->cut_in.time_ns >= gap->start_ns;
    if ((is_mutual && !gap->sleeps) || line->meetings >= FEWEST_MEETINGS ||
        (line->lock.has_pair && line->lock.has_two_threads))
        line->interleaved = now;
    if (!gap->sleeps)
        line->cut_in = now;
}

bool hotline_contention_take_use(struct hotline_contention *contention,
                                 const struct hotline_sample *burst,
                                 const struct hotline_burst_gap *gap,
                                 const struct hotline_line_use *use)
{
    const bool is_preempted = use->written_bytes && was_kept_waiting(burst, gap);
    struct taken_line *line = find_line(contention, burst, use->line_address,
                                        use->waiting   ? TAKEN
                                        : is_preempted ? SUSPECTED
                                                       : NO_EVIDENCE);
    if (!line)
        return false;
    const struct sighting now = {burst->time_ns, burst->tid};
    if (use->is_atomic && use->written_bytes)
        add_atomic_store(&line->lock, now, use);
    if (is_preempted && has_cut_in(&line->writers, now.tid, gap->start_ns))
        add_cut_in(line, now, gap);
    if (use->written_bytes)
        add_sighting(&line->writers, now);
    if (use->written_bytes && gap->sleeps)
        line->slept = now;
    /* Slow reads alone may be the machine's noise, and writers that sleep may be taking turns. */
    const bool has_rival = has_other(&line->writers, now) &&
                           (line->lock.has_pair || !is_recent(line->slept, now.time_ns));
    if (use->waiting && (use->has_changed || has_rival)) {
        line->meetings += use->waiting >= CLEAR_WAITING && line->contended.time_ns != now.time_ns;
        line->contended = now;
    }
    if (!is_recent(line->contended, now.time_ns))
        line->readers_loss_ns = 0;
    if (!is_of_interest(line, now.time_ns))
        return false;
    give_credit(contention, burst, use, is_recent(line->contended, now.time_ns));
    return true;
}

static uint64_t draw(uint64_t *balance_ns, uint64_t wanted_ns)
{
    const uint64_t drawn_ns = HOTLINE_MIN(*balance_ns, wanted_ns);
    *balance_ns -= drawn_ns;
    return drawn_ns;
}

/* NULL unless the sample fell behind an access to a known line. */
static struct taken_line *line_behind(struct hotline_contention *contention,
                                      const struct hotline_sample *tick,
                                      struct hotline_line_use *use)
{
    if (!contention->tables || tick->in_kernel)
        return NULL;
    const struct waiting_instruction *instruction =
        instruction_before(contention, tick->tid, tick->ip);
    if (instruction->tid != tick->tid || next_ip_of(&instruction->use) != tick->ip)
        return NULL;
    *use = instruction->use;
    return find_line(contention, tick, use->line_address, NO_EVIDENCE);
}

bool hotline_contention_is_interleaved(struct hotline_contention *contention,
                                       const struct hotline_sample *tick,
                                       struct hotline_line_use *use)
{
    const struct taken_line *line = line_behind(contention, tick, use);
    return line && is_recent(line->interleaved, tick->time_ns);
}

uint64_t hotline_contention_charge(struct hotline_contention *contention,
                                   const struct hotline_sample *tick, struct hotline_line_use *use)
{
    struct taken_line *line = line_behind(contention, tick, use);
    if (!line || !is_recent(line->contended, tick->time_ns))
        return 0;
    struct waiting_instruction *instruction = instruction_before(contention, tick->tid, tick->ip);
    const uint64_t lost_ns = draw(&instruction->credit_ns, tick->weight);
    if (use->written_bytes)
        return lost_ns + draw(&line->readers_loss_ns, tick->weight - lost_ns);
    const struct sighting writer =
        line->writers.latest.tid == tick->tid ? line->writers.latest : line->writers.other;
    if (writer.tid != tick->tid || !is_recent(writer, tick->time_ns))
        line->readers_loss_ns =
            HOTLINE_MIN(line->readers_loss_ns + lost_ns, MOST_CREDIT_SAMPLES * tick->weight);
    return lost_ns;
}

static bool is_from_other_core(union perf_mem_data_src source)
{
    return source.mem_snoop & PERF_MEM_SNOOP_HITM || source.mem_snoopx & SNOOPX_PEER;
}

/* Few processors say where a store found its line. Zen 3, and Arm cores of other makers, do not
 * tell another core's cache from the third level. But one line that keeps missing while another
 * thread writes it has one cause. */
static bool may_be_from_other_core(union perf_mem_data_src source)
{
    /* IBS gives neither a level nor a snoop result past L2. SPE never has a store's level. */
    if (source.mem_op & PERF_MEM_OP_STORE)
        return source.mem_lvl & PERF_MEM_LVL_MISS ||
               (source.mem_lvl & PERF_MEM_LVL_NA && source.mem_snoop & PERF_MEM_SNOOP_NA);
    return !(source.mem_snoop & ~PERF_MEM_SNOOP_NA) &&
           hotline_load_filter_passes(HOTLINE_LOADS_PAST_L2, source.val) &&
           !hotline_load_filter_passes(HOTLINE_LOADS_PAST_LLC, source.val);
}

/* A line that is handed over is fetched once. One sample may count for several events. */
static void add_access(struct taken_line *line, struct sighting now, union perf_mem_data_src source,
                       bool stores, bool has_waited)
{
    if (has_waited && line->taken.time_ns != now.time_ns) {
        const bool was_modified = source.mem_snoop & PERF_MEM_SNOOP_HITM;
        if (is_recent(line->taken, now.time_ns) &&
            has_other(was_modified ? &line->users : &line->writers, now))
            line->contended = now;
        line->taken = now;
    }
    add_sighting(&line->users, now);
    if (stores)
        add_sighting(&line->writers, now);
}

bool hotline_contention_take_access(struct hotline_contention *contention,
                                    const struct hotline_sample *sample, bool is_derived,
                                    struct hotline_line_bytes *bytes, bool *has_waited)
{
    const union perf_mem_data_src source = {.val = sample->access.source};
    const uint64_t offset = sample->access.address % HOTLINE_SHARED_LINE_BYTES;
    if (!sample->access.address || sample->in_kernel ||
        !(source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)))
        return false;
    *has_waited = is_from_other_core(source) || may_be_from_other_core(source);
    struct taken_line *line = find_line(contention, sample, sample->access.address - offset,
                                        is_from_other_core(source) ? TAKEN
                                        : *has_waited              ? SUSPECTED
                                                                   : NO_EVIDENCE);
    if (!line)
        return false;
    const struct sighting now = {sample->time_ns, sample->tid};
    const bool is_atomic = source.mem_lock & PERF_MEM_LOCK_LOCKED;
    const bool stores = is_atomic || source.mem_op & PERF_MEM_OP_STORE;
    if (!is_derived)
        add_access(line, now, source, stores, *has_waited);
    /* The samples do not tell an access's width. */
    *bytes = (struct hotline_line_bytes){.read = stores ? 0 : UINT64_C(1) << offset,
                                         .written = stores ? UINT64_C(1) << offset : 0,
                                         .is_atomic = is_atomic};
    return is_recent(line->contended, now.time_ns);
}
