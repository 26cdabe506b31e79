/* A burst is far slower than the program, so the processor's prefetchers have time to fetch lines
 * that the program would have waited for. Along a stride, timing the line itself therefore says
 * nothing. A scout, a line further along than prefetchers reach, is timed in its place. */
#include "lookahead/accesses.h"

#include "base/map.h"

#define SCOUT_DISTANCE_BYTES (2 * HOTLINE_PAGE_BYTES)
#define LEAST_JUMP_BYTES (UINT64_C(8) * HOTLINE_LINE_BYTES)
#define LEAST_SCOUT_STRIDES 16

void hotline_accesses_begin(struct hotline_accesses *accesses, struct hotline_machine *machine,
                            struct hotline_burst_tally *tally)
{
    accesses->machine = machine;
    accesses->tally = tally;
    accesses->is_counting = false;
    accesses->call = 0;
    accesses->chains = (struct hotline_chains){0};
    memset(accesses->origins, 0, sizeof accesses->origins);
    tally->burst.path.call_count = 1;
    tally->burst.path.calls[0] = (struct hotline_burst_call){0};
}

static struct hotline_access_history *history_of(struct hotline_accesses *accesses,
                                                 const struct hotline_burst_load *load)
{
    return &accesses->histories[load - accesses->tally->burst.loads];
}

/* Whether the block ends with a comparison of memory and a register, and a branch on that. */
static bool is_fused(const struct hotline_translated_block *block)
{
    if (block->ending != HOTLINE_ENDS_COMPARED || block->op_count < 2)
        return false;
    const struct hotline_op *comparison = &block->ops[block->op_count - 2];
    return comparison->result == HOTLINE_DISCARD && comparison->role == HOTLINE_ROLE_NONE &&
           comparison->sources[1] != HOTLINE_IMMEDIATE;
}

static struct hotline_burst_load *find_load(struct hotline_accesses *accesses,
                                            const struct hotline_translated_block *block,
                                            const struct hotline_op *op)
{
    const uint8_t *offsets = hotline_block_offsets(block);
    const uint8_t offset = offsets[op->instruction];
    struct hotline_burst_load *load =
        hotline_tally_load(accesses->tally, block->ip + offset, accesses->call);
    if (load->instruction_bytes)
        return load;
    const unsigned next = op->instruction + 1U;
    const struct hotline_op *last = &block->ops[block->op_count - 1];
    load->instruction_bytes =
        (uint8_t)((next < block->instructions ? offsets[next] : block->code_bytes) - offset);
    load->size_bytes = op->size;
    load->is_atomic = op->is_atomic;
    if (next + 1 == block->instructions && is_fused(block)) {
        load->branch_bytes = block->code_bytes - block->last_offset;
        load->branch_distance = (int32_t)(last->immediate - load->ip);
    }
    *history_of(accesses, load) = (struct hotline_access_history){0};
    return load;
}

static void count_access(struct hotline_accesses *accesses, const struct hotline_access *access,
                         struct hotline_burst_load *load)
{
    const uint32_t misses = load->load_misses + load->store_misses;
    const uint64_t burst = accesses->machine->memory.pages.burst;
    if (!misses || (access->missed && hotline_hash(access->address ^ burst) % (misses + 1) == 0))
        load->address = access->address;
    (*(access->is_store ? &load->stores : &load->loads))++;
    if (!access->is_first_touch)
        return;
    access->line->first_load = (uint16_t)(load - accesses->tally->burst.loads + 1);
    load->lines++;
    load->latency_cycles += access->latency_cycles;
    if (!access->missed)
        return;
    (*(access->is_store ? &load->store_misses : &load->load_misses))++;
    load->miss_cycles += access->latency_cycles;
    load->dependent += access->depends_on_miss;
}

static bool add_recent(struct hotline_accesses *accesses, const struct hotline_line *line)
{
    return hotline_recent_lines_add(&accesses->recent_lines, line->address,
                                    accesses->machine->memory.calibration->first_level_bytes);
}

/* A line that the program keeps in the first level is slow only because of the signal. */
static void discount_if_recent(struct hotline_accesses *accesses, struct hotline_touch *touch,
                               struct hotline_burst_load *load)
{
    if (!add_recent(accesses, touch->line) || !accesses->is_counting)
        return;
    if (!touch->missed) {
        touch->latency_cycles = 0;
        load->recent_lines++;
    } else if (!touch->is_presumed) {
        history_of(accesses, load)->recent_misses++;
        history_of(accesses, load)->recent_miss_cycles += touch->latency_cycles;
    }
}

/* Completes `access` from what memory saw of it. */
static void take_touch(struct hotline_accesses *accesses, struct hotline_access *access,
                       struct hotline_burst_load *load)
{
    struct hotline_touch *touch = &accesses->machine->memory.touch;
    access->ip = load->ip;
    access->instruction_bytes = load->instruction_bytes;
    access->is_atomic = load->is_atomic;
    if (touch->line) {
        discount_if_recent(accesses, touch, load);
        access->is_first_touch = true;
        access->missed = touch->missed;
        access->latency_cycles = touch->latency_cycles;
    }
    if (accesses->is_counting)
        count_access(accesses, access, load);
    if (accesses->is_counting && touch->line && touch->is_presumed) {
        history_of(accesses, load)->presumed_misses += touch->missed;
        history_of(accesses, load)->presumed_cycles += touch->latency_cycles;
    }
    touch->line = NULL;
}

static void drop_misses(struct hotline_burst_load *load, uint32_t count, int32_t cycles)
{
    uint32_t *misses =
        load->load_misses >= load->store_misses ? &load->load_misses : &load->store_misses;
    *misses -= HOTLINE_MIN(*misses, count);
    load->dependent = HOTLINE_MIN(load->dependent, load->load_misses + load->store_misses);
    load->latency_cycles -= cycles;
    if (count)
        load->miss_cycles -= HOTLINE_MIN(load->miss_cycles, cycles);
}

static void drop_scout(struct hotline_burst_load *load, struct hotline_access_history *history)
{
    drop_misses(load, history->presumed_misses, history->presumed_cycles);
    history->scout = 0;
    history->has_short_strides = true;
}

/* Returns the ticks that a new line at `address` is presumed to take, or 0. */
static uint32_t follow_stride(struct hotline_accesses *accesses, struct hotline_burst_load *load,
                              uint64_t address)
{
    struct hotline_access_history *history = history_of(accesses, load);
    const int64_t stride = (int64_t)(address - history->address);
    const bool repeats = stride == load->stride;
    if (!stride)
        return 0;
    load->stride = history->address ? stride : 0;
    history->address = address;
    if (!repeats) {
        load->jumps += accesses->is_counting &&
                       (uint64_t)load->stride + LEAST_JUMP_BYTES >= 2 * LEAST_JUMP_BYTES;
        if (history->scout)
            drop_scout(load, history);
        return 0;
    }
    load->strided += accesses->is_counting;
    const uint64_t step = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    if (step <= load->size_bytes || history->has_short_strides)
        return 0;
    if (!history->scout || history->scout == address) {
        const uint64_t strides = HOTLINE_MAX(SCOUT_DISTANCE_BYTES / step, LEAST_SCOUT_STRIDES);
        history->presumed_misses = 0;
        history->presumed_cycles = 0;
        history->scout = address + strides * (uint64_t)stride;
        history->scout_ticks = hotline_memory_scout(&accesses->machine->memory, history->scout);
    }
    return history->scout_ticks;
}

static void follow_chain(struct hotline_accesses *accesses, struct hotline_burst_load *load,
                         uint16_t origin, bool is_first_run)
{
    const unsigned links =
        hotline_chains_add(&accesses->chains, accesses->machine->memory.miss_count, origin,
                           &history_of(accesses, load)->missed_origin);
    if (!accesses->is_counting || (is_first_run && origin))
        return;
    load->unchained += !links;
    load->chained += links != 0;
    load->chain_links += links;
}

hotline_time hotline_accesses_run(struct hotline_accesses *accesses,
                                  const struct hotline_translated_block *block,
                                  const struct hotline_op *op, hotline_time issue)
{
    struct hotline_machine *machine = accesses->machine;
    struct hotline_memory *memory = &machine->memory;
    if (!hotline_address_is_known(machine, op))
        return hotline_run_op(machine, op, issue);
    uint16_t *origins = accesses->origins;
    struct hotline_burst_load *load = find_load(accesses, block, op);
    struct hotline_access_history *history = history_of(accesses, load);
    const uint16_t origin = HOTLINE_MAX(origins[op->sources[0]], origins[op->sources[1]]);
    struct hotline_access access = {.address = hotline_address(machine, op),
                                    .size_bytes = op->size,
                                    .is_store = op->role == HOTLINE_ROLE_STORE,
                                    .depends_on_miss = origin && origin >= history->origin};
    const bool is_first_run = !history->address;
    if (access.address != history->address)
        history->origin = memory->miss_count + 1;
    memory->presumed_ticks = follow_stride(accesses, load, access.address);
    memory->is_streaming = memory->presumed_ticks && load->stride >= -HOTLINE_LINE_BYTES &&
                           load->stride <= HOTLINE_LINE_BYTES;
    const hotline_time time = hotline_run_op(machine, op, issue);
    memory->presumed_ticks = 0;
    memory->is_streaming = false;
    if (!time || !(access.line = hotline_memory_find(memory, access.address)))
        return time;
    const size_t offset = access.address % HOTLINE_LINE_BYTES;
    uint16_t *word = &access.line->origins[offset / HOTLINE_WORD_BYTES];
    access.line->used |= UINT64_MAX >> (HOTLINE_LINE_BYTES - op->size) % HOTLINE_LINE_BYTES
                                           << offset;
    if (access.is_store)
        *word = origins[op->sources[2]];
    else
        origins[op->result] = HOTLINE_MAX(origin, *word);
    take_touch(accesses, &access, load);
    if (access.missed)
        follow_chain(accesses, load, origin, is_first_run);
    if (is_first_run)
        history->missed_origin = origin;
    if (accesses->watch.accesses_left)
        hotline_watch_access(&accesses->watch, &access, machine->values[HOTLINE_RSP]);
    return time;
}

void hotline_accesses_add_implicit(struct hotline_accesses *accesses,
                                   const struct hotline_translated_block *block,
                                   const struct hotline_op *op)
{
    struct hotline_touch *touch = &accesses->machine->memory.touch;
    struct hotline_access access = {.address = touch->address,
                                    .line = touch->line,
                                    .size_bytes = op->size,
                                    .is_store = touch->is_store};
    if (touch->missed)
        take_touch(accesses, &access, find_load(accesses, block, op));
    touch->line = NULL;
}

bool hotline_accesses_follow_call(struct hotline_accesses *accesses,
                                  const struct hotline_translated_block *block)
{
    struct hotline_burst_path *path = &accesses->tally->burst.path;
    const struct hotline_burst_call present = path->calls[accesses->call];
    struct hotline_burst_call next = {.returns = present.returns + 1};
    if (block->ending == HOTLINE_ENDS_RETURNING && present.return_ip) {
        accesses->call = present.caller;
        return true;
    }
    if (block->ending != HOTLINE_ENDS_RETURNING)
        next = (struct hotline_burst_call){block->ip + block->code_bytes, accesses->call,
                                           present.returns};
    /* A call comes after its caller in the table. */
    for (uint32_t i = accesses->call + 1U; i < path->call_count; i++) {
        if (path->calls[i].return_ip == next.return_ip && path->calls[i].caller == next.caller &&
            path->calls[i].returns == next.returns) {
            accesses->call = (uint16_t)i;
            return true;
        }
    }
    if (path->call_count == HOTLINE_BURST_MAX_CALLS)
        return false;
    accesses->call = (uint16_t)path->call_count;
    path->calls[path->call_count++] = next;
    return true;
}

/* On a busy machine the signal sends a few lines as far as memory. Misses on recent lines are the
 * program's own if most of them miss, as after a sleep, or if other cores store to its lines. */
static void drop_stray_misses(struct hotline_accesses *accesses)
{
    struct hotline_burst *burst = &accesses->tally->burst;
    for (size_t i = 0; !burst->line_uses.count && i < burst->load_count; i++) {
        const struct hotline_access_history *history = &accesses->histories[i];
        if (history->recent_misses < burst->loads[i].recent_lines) {
            drop_misses(&burst->loads[i], history->recent_misses, history->recent_miss_cycles);
            burst->loads[i].recent_lines += (uint16_t)history->recent_misses;
        }
    }
}

void hotline_accesses_end(struct hotline_accesses *accesses)
{
    const struct hotline_memory *memory = &accesses->machine->memory;
    struct hotline_burst *burst = &accesses->tally->burst;
    for (size_t i = 1; i < memory->line_count; i++)
        if (memory->lines[i].first_load)
            burst->loads[memory->lines[i].first_load - 1].used_bytes +=
                hotline_line_used_bytes(&memory->lines[i]);
        else /* a prefetched scan pushes lines out too */
            add_recent(accesses, &memory->lines[i]);
    burst->path.lines = memory->line_count - 1;
    drop_stray_misses(accesses);
    hotline_residence_judge(memory, burst);
    /* Leaves out those that ran only before the counting began. */
    uint32_t kept = 0;
    for (size_t i = 0; i < burst->load_count; i++)
        if (burst->loads[i].loads || burst->loads[i].stores)
            burst->loads[kept++] = burst->loads[i];
    burst->load_count = kept;
}
