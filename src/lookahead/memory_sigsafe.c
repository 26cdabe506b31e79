#include "lookahead/memory.h"

#include "lookahead/ticks.h"

#include <string.h>

/* Mapped on no processor, even with tag bits ignored. */
#define NO_ADDRESS (UINT64_C(1) << 63)
/* A load that takes longer was interrupted, or found the page in no table. */
#define SLOWEST_MISSES 3
/* In a virtual machine a walk can miss several times. */
#define SLOWEST_WALK_MISSES 6
/* Our own lines have left the cache since the last burst. */
#define LINES_AHEAD 4
/* How far from a miss the processor fetches other lines along with it. */
#define NEIGHBOURHOOD_BYTES (4 * HOTLINE_LINE_BYTES)
/* The time of a hit is taken anew at one line in so many, and moves by this part of a change. */
#define HIT_TIME_LINES 4
#define HIT_TIME_FRACTIONS 256
#define HIT_TIME_INERTIA 64
#define CODE_LINES_BYTES (HOTLINE_MOST_CODE_BYTES + HOTLINE_LINE_BYTES)

enum access_kind {
    FOR_LOAD,
    FOR_STORE,
    FOR_PREFETCH,
};

struct read_ticks {
    uint64_t walk;
    uint64_t load;
};

/* The part of an access that lies in one line. */
struct piece {
    struct hotline_line *line;
    size_t offset;
    size_t size;
    uint64_t mask;
};

void hotline_memory_begin(struct hotline_memory *memory, struct hotline_timing *timing,
                          const struct hotline_calibration *calibration)
{
    memory->timing = timing;
    memory->calibration = calibration;
    memory->line_count = 1;
    memory->is_probing = false;
    memory->is_timing = true;
    memory->touch.line = NULL;
    memory->presumed_ticks = 0;
    memory->is_streaming = false;
    memory->miss_count = 0;
    memset(memory->recent_misses, 0, sizeof memory->recent_misses);
    if (!memory->hit_time)
        memory->hit_time = (int32_t)calibration->timing_ticks * HIT_TIME_FRACTIONS;
    memory->misses_in_a_row = 0;
    memory->leading_lines = 0;
    memory->lines[0].address = NO_ADDRESS;
    memory->lines[0].unknown = UINT64_MAX;
    memory->code_page_count = 0;
    memset(memory->code_pages, 0, sizeof memory->code_pages);
    memset(memory->stored_filter, 0, sizeof memory->stored_filter);
    memset(memory->index, 0, sizeof memory->index);
    /* About once a second. */
    const uint64_t generation = __builtin_ia32_rdtsc() / calibration->ticks_per_second + 1;
    hotline_pages_begin(&memory->pages, generation);
}

static void close_line(struct hotline_memory *memory, uint64_t address)
{
    hotline_memory_open_line(memory, address)->address =
        (address - address % HOTLINE_LINE_BYTES) ^ HOTLINE_LINE_BYTES;
}

void hotline_memory_close_lines(struct hotline_memory *memory)
{
    memset(memory->open_lines, 0, sizeof memory->open_lines);
    close_line(memory, 0);
}

static hotline_time ticks_to_time(const struct hotline_calibration *calibration, uint64_t ticks)
{
    return ticks * HOTLINE_CYCLE * calibration->cycles_per_second / calibration->ticks_per_second;
}

/* What a timed instruction took beyond the timing itself, up to so many misses. */
static hotline_time latency_of(const struct hotline_calibration *calibration, uint64_t ticks,
                               uint64_t most_misses)
{
    ticks = HOTLINE_MIN(ticks, most_misses * calibration->miss_ticks);
    return ticks_to_time(calibration, ticks - HOTLINE_MIN(ticks, calibration->timing_ticks));
}

/* Returns when the line would have arrived. */
static hotline_time time_arrival(struct hotline_memory *memory, struct read_ticks ticks,
                                 hotline_time time)
{
    const struct hotline_calibration *calibration = memory->calibration;
    struct hotline_timing *timing = memory->timing;
    const bool missed = ticks.load > calibration->threshold_ticks;
    const hotline_time walk = latency_of(calibration, ticks.walk, SLOWEST_WALK_MISSES);
    /* A prefetcher keeps ahead of the latency, but stops at a page that has no translation yet. */
    if (missed && memory->is_streaming) {
        timing->next_miss = HOTLINE_MAX(timing->issue, timing->next_miss) + walk +
                            ticks_to_time(calibration, calibration->stream_gap_ticks);
        return HOTLINE_MAX(time, timing->next_miss);
    }
    hotline_time start = time;
    if (missed || walk) {
        /* A walk is made of loads too, and overlaps with others as well as they do. */
        start = HOTLINE_MAX(time, timing->next_miss);
        /* A miss that waits for its address does not hold up later ones that have theirs. */
        timing->next_miss =
            HOTLINE_MAX(timing->issue, timing->next_miss) +
            walk * calibration->miss_gap_ticks / HOTLINE_MAX(calibration->miss_ticks, 1) +
            (missed ? ticks_to_time(calibration, calibration->miss_gap_ticks) : 0);
    }
    return start + walk + latency_of(calibration, ticks.load, SLOWEST_MISSES);
}

/* By the time that a burst reads a miss's neighbour, a prefetcher has fetched it. The program asks
 * for it at `time`, and if the miss is still under way then, so is the neighbour. */
static const struct hotline_recent_miss *find_neighbour(const struct hotline_memory *memory,
                                                        uint64_t line, hotline_time time)
{
    for (size_t i = 0; i < HOTLINE_RECENT_MISSES; i++) {
        const struct hotline_recent_miss *miss = &memory->recent_misses[i];
        if (line - miss->address + NEIGHBOURHOOD_BYTES <= 2 * NEIGHBOURHOOD_BYTES &&
            time < miss->arrival)
            return miss;
    }
    return NULL;
}

static void note_touch(struct hotline_memory *memory, struct hotline_touch touch, uint64_t ticks)
{
    const struct hotline_calibration *calibration = memory->calibration;
    const uint64_t most_ticks = (uint64_t)SLOWEST_MISSES * calibration->miss_ticks;
    const int64_t fractions =
        (int64_t)HOTLINE_MIN(ticks, most_ticks) * HIT_TIME_FRACTIONS - memory->hit_time;
    touch.latency_cycles = (int32_t)(fractions * (int64_t)calibration->cycles_per_second /
                                     (int64_t)calibration->ticks_per_second / HIT_TIME_FRACTIONS);
    for (size_t word = 0; touch.missed && word < HOTLINE_COUNT_OF(touch.line->origins); word++)
        touch.line->origins[word] = memory->miss_count;
    /* An access that spans lines is one miss at most. */
    if (!memory->touch.line || !memory->touch.missed)
        memory->touch = touch;
}

/* Returns when the program could go on. Stores do not wait for their line, but do keep memory busy.
 */
static hotline_time account_for_read(struct hotline_memory *memory, struct hotline_line *line,
                                     uint64_t address, enum access_kind kind,
                                     struct read_ticks ticks, hotline_time time)
{
    const uint64_t threshold = memory->calibration->threshold_ticks;
    const bool was_fast = ticks.load <= threshold;
    const struct hotline_recent_miss *neighbour = find_neighbour(memory, line->address, time);
    const bool is_presumed = was_fast && memory->presumed_ticks > ticks.load;
    if (was_fast && memory->presumed_ticks)
        ticks.load = memory->presumed_ticks;
    else if (was_fast && neighbour)
        ticks.load = neighbour->ticks;
    const bool missed = ticks.load > threshold;
    const bool came_along = was_fast && neighbour && !memory->presumed_ticks;
    const hotline_time alone = came_along ? time : time_arrival(memory, ticks, time);
    /* It needs the same translation, which only the first was timed with. */
    const hotline_time arrival = neighbour ? HOTLINE_MAX(alone, neighbour->arrival) : alone;
    memory->miss_count += missed;
    if (missed && memory->miss_count == HOTLINE_LEADING_MISSES)
        memory->leading_lines = memory->line_count;
    memory->misses_in_a_row = missed ? memory->misses_in_a_row + 1 : 0;
    if (!was_fast)
        memory->recent_misses[memory->miss_count % HOTLINE_RECENT_MISSES] =
            (struct hotline_recent_miss){line->address, arrival, ticks.load};
    if (memory->is_probing && kind != FOR_PREFETCH)
        note_touch(memory,
                   (struct hotline_touch){line, address, .is_store = kind == FOR_STORE,
                                          .missed = missed, .is_presumed = is_presumed},
                   ticks.load);
    if (kind == FOR_LOAD)
        return arrival;
    hotline_timing_finish(memory->timing, memory->timing->next_miss);
    return time;
}

/* One copy of this code, so that a dry run warms it. 0 if the read faulted. */
__attribute__((noinline)) static uint64_t time_copy(struct hotline_line *line, uint64_t address)
{
    const uint64_t before = hotline_ticks();
    const bool was_read = hotline_guard_copy(line->bytes, address);
    const uint64_t ticks = hotline_ticks() - before;
    return was_read ? HOTLINE_MAX(ticks, 1) : 0;
}

/* Our own code and lines have gone cold since the last burst, and would pass for a miss. */
static uint64_t time_read(struct hotline_memory *memory, struct hotline_line *line,
                          uint64_t address)
{
    time_copy(line, (uintptr_t)line->bytes);
    if (memory->is_probing && memory->line_count % HIT_TIME_LINES == 0) {
        /* The second level is only a few ticks slower, and the core's speed changes by more. */
        const uint64_t ticks = time_copy(line, (uintptr_t)line->ready);
        if (ticks < (uint64_t)2 * memory->calibration->timing_ticks)
            memory->hit_time +=
                ((int32_t)ticks * HIT_TIME_FRACTIONS - memory->hit_time) / HIT_TIME_INERTIA;
    }
    return time_copy(line, address - address % HOTLINE_LINE_BYTES);
}

static size_t find_place(const struct hotline_memory *memory, uint64_t address)
{
    size_t place = hotline_memory_first_slot(address);
    while (memory->index[place] &&
           address - memory->lines[memory->index[place]].address >= HOTLINE_LINE_BYTES)
        place = (place + 1) % HOTLINE_MEMORY_INDEX_ENTRIES;
    return place;
}

struct hotline_line *hotline_memory_find(struct hotline_memory *memory, uint64_t address)
{
    const uint16_t number = memory->index[find_place(memory, address)];
    return number ? &memory->lines[number] : NULL;
}

/* Whether the line continues a scan that uses most of what it reads. Every prefetcher follows that,
 * and no other layout would do better. */
static bool continues_scan(struct hotline_memory *memory, uint64_t address)
{
    for (int64_t step = -HOTLINE_LINE_BYTES; step <= HOTLINE_LINE_BYTES;
         step += 2 * HOTLINE_LINE_BYTES) {
        const struct hotline_line *near = hotline_memory_find(memory, address + (uint64_t)step);
        const struct hotline_line *far =
            near ? hotline_memory_find(memory, address + 2 * (uint64_t)step) : NULL;
        if (far && HOTLINE_MAX(hotline_line_used_bytes(near), hotline_line_used_bytes(far)) >=
                       HOTLINE_LINE_BYTES / 2)
            return true;
    }
    return false;
}

static bool fill(struct hotline_memory *memory, struct hotline_line *line, uint64_t address,
                 enum access_kind kind, hotline_time time)
{
    struct read_ticks ticks = {
        .walk = memory->is_timing ? hotline_pages_time_walk(&memory->pages, address) : 0};
    const enum hotline_page_state page = hotline_pages_check(&memory->pages, address);
    line->address = address - address % HOTLINE_LINE_BYTES;
    line->is_clean = true;
    line->unknown = line->absent = page == HOTLINE_PAGE_READABLE ? 0 : UINT64_MAX;
    memset(line->ready, 0, sizeof line->ready);
    if (memory->is_probing) {
        line->used = line->first_load = 0;
        memset(line->origins, 0, sizeof line->origins);
    }
    if (page != HOTLINE_PAGE_READABLE)
        return page == HOTLINE_PAGE_ABSENT;
    const uint8_t *ahead = (const uint8_t *)line + LINES_AHEAD * sizeof *line;
    if (!memory->is_timing) {
        __builtin_prefetch(ahead, true);
        __builtin_prefetch(ahead + HOTLINE_LINE_BYTES, true);
    }
    if (!memory->is_timing || (memory->is_probing && continues_scan(memory, address)))
        return hotline_guard_copy(line->bytes, line->address);
    if (!(ticks.load = time_read(memory, line, address)))
        return false;
    const hotline_time ready = account_for_read(memory, line, address, kind, ticks, time);
    for (size_t word = 0; word < HOTLINE_COUNT_OF(line->ready); word++)
        line->ready[word] = (uint32_t)ready;
    __builtin_prefetch(ahead, true);
    __builtin_prefetch(ahead + HOTLINE_LINE_BYTES, true);
    if (memory->is_probing)
        __builtin_prefetch(ahead + offsetof(struct hotline_line, used), true);
    return true;
}

uint32_t hotline_memory_scout(struct hotline_memory *memory, uint64_t address)
{
    if (memory->line_count == HOTLINE_MEMORY_LINES || hotline_memory_find(memory, address) ||
        hotline_pages_check(&memory->pages, address) != HOTLINE_PAGE_READABLE)
        return 0;
    hotline_pages_translate(address);
    const uint64_t ticks = time_read(memory, &memory->lines[memory->line_count], address);
    return (uint32_t)HOTLINE_MIN(ticks, UINT32_MAX);
}

static struct hotline_line *open_line(struct hotline_memory *memory, uint64_t address,
                                      enum access_kind kind, hotline_time time)
{
    const size_t place = find_place(memory, address);
    if (memory->index[place])
        return &memory->lines[memory->index[place]];
    memory->stop = HOTLINE_STOP_LENGTH;
    if (memory->line_count == HOTLINE_MEMORY_LINES)
        return NULL;
    memory->stop = HOTLINE_STOP_UNSAFE_MEMORY;
    if (!fill(memory, &memory->lines[memory->line_count], address, kind, time))
        return NULL;
    memory->index[place] = (uint16_t)memory->line_count;
    return &memory->lines[memory->line_count++];
}

static uint64_t *code_page_entry(struct hotline_memory *memory, uint64_t page)
{
    size_t place = page % HOTLINE_CODE_PAGE_ENTRIES;
    while (memory->code_pages[place] && memory->code_pages[place] != page + 1)
        place = (place + 1) % HOTLINE_CODE_PAGE_ENTRIES;
    return &memory->code_pages[place];
}

static bool note_store(struct hotline_memory *memory, struct hotline_line *line)
{
    const uint64_t page = line->address / HOTLINE_PAGE_BYTES;
    if (*code_page_entry(memory, page))
        return false;
    memory->stored_filter[page / 64 % HOTLINE_STORED_FILTER_WORDS] |= UINT64_C(1) << page % 64;
    line->is_clean = false;
    return true;
}

static bool was_stored_to(const struct hotline_memory *memory, uint64_t page)
{
    if (!(memory->stored_filter[page / 64 % HOTLINE_STORED_FILTER_WORDS] >> page % 64 & 1))
        return false;
    for (size_t i = 1; i < memory->line_count; i++)
        if (memory->lines[i].address / HOTLINE_PAGE_BYTES == page && !memory->lines[i].is_clean)
            return true;
    return false;
}

/* Its line is NULL if the burst must stop. */
static struct piece first_piece(struct hotline_memory *memory, uint64_t address, size_t size,
                                enum access_kind kind, hotline_time time)
{
    struct piece piece = {.line = open_line(memory, address, kind, time),
                          .offset = address % HOTLINE_LINE_BYTES};
    piece.size = HOTLINE_MIN(size, HOTLINE_LINE_BYTES - piece.offset);
    piece.mask = UINT64_MAX >> (HOTLINE_LINE_BYTES - piece.size) << piece.offset;
    if (piece.line && memory->is_probing)
        piece.line->used |= piece.mask;
    if (piece.line && (kind == FOR_STORE ? piece.line->is_clean && !note_store(memory, piece.line)
                                         : (piece.mask & piece.line->absent) != 0)) {
        memory->stop = kind == FOR_STORE ? HOTLINE_STOP_UNSUPPORTED : HOTLINE_STOP_UNSAFE_MEMORY;
        piece.line = NULL;
    }
    return piece;
}

uint8_t *hotline_memory_open(struct hotline_memory *memory, uint64_t address, size_t size,
                             bool is_store)
{
    const size_t offset = address % HOTLINE_LINE_BYTES;
    struct hotline_line *line = open_line(memory, address, is_store ? FOR_STORE : FOR_LOAD, 1);
    if (!line || line->unknown || offset + size > HOTLINE_LINE_BYTES)
        return NULL;
    if (is_store && line->is_clean && !note_store(memory, line))
        return NULL;
    *hotline_memory_open_line(memory, address) = (struct hotline_open_line){
        line->address, (uint32_t)(line->bytes - (uint8_t *)memory->lines), !line->is_clean};
    return line->bytes + offset;
}

hotline_time hotline_memory_read(struct hotline_memory *memory, uint64_t address, void *to,
                                 size_t size, hotline_time time)
{
    hotline_time ready = time;
    for (size_t done = 0; done < size;) {
        const struct piece piece = first_piece(memory, address + done, size - done, FOR_LOAD, time);
        if (!piece.line)
            return 0;
        memcpy((uint8_t *)to + done, piece.line->bytes + piece.offset, piece.size);
        const hotline_time stored = piece.line->unknown & piece.mask
                                        ? HOTLINE_NEVER
                                        : piece.line->ready[piece.offset / HOTLINE_WORD_BYTES];
        ready = HOTLINE_MAX(ready, stored);
        done += piece.size;
    }
    return ready + HOTLINE_LOAD_TIME;
}

/* With no `from` the bytes become unknown. */
static bool change(struct hotline_memory *memory, uint64_t address, const uint8_t *from,
                   size_t size, hotline_time time)
{
    for (size_t done = 0; done < size;) {
        const struct piece piece =
            first_piece(memory, address + done, size - done, FOR_STORE, time);
        if (!piece.line)
            return false;
        piece.line->absent &= ~piece.mask;
        piece.line->unknown |= piece.mask;
        if (from) {
            piece.line->unknown &= ~piece.mask;
            memcpy(piece.line->bytes + piece.offset, from + done, piece.size);
            for (size_t at = piece.offset; at < piece.offset + piece.size; at += HOTLINE_WORD_BYTES)
                piece.line->ready[at / HOTLINE_WORD_BYTES] = (uint32_t)time;
        } else {
            close_line(memory, piece.line->address);
        }
        done += piece.size;
    }
    return true;
}

hotline_time hotline_memory_write(struct hotline_memory *memory, uint64_t address, const void *from,
                                  size_t size, hotline_time time)
{
    const bool changed = hotline_is_known(time) ? change(memory, address, from, size, time)
                                                : hotline_memory_spoil(memory, address, size);
    return changed ? time : 0;
}

void hotline_memory_prefetch(struct hotline_memory *memory, uint64_t address, hotline_time time)
{
    open_line(memory, address, FOR_PREFETCH, time);
}

bool hotline_memory_spoil(struct hotline_memory *memory, uint64_t address, size_t size)
{
    return change(memory, address, NULL, size, memory->timing->issue);
}

static bool open_code_page(struct hotline_memory *memory, uint64_t address)
{
    const uint64_t page = address / HOTLINE_PAGE_BYTES;
    uint64_t *entry = code_page_entry(memory, page);
    if (*entry)
        return true;
    memory->stop = HOTLINE_STOP_LENGTH;
    if (memory->code_page_count == HOTLINE_CODE_PAGE_ENTRIES * 3 / 4)
        return false;
    memory->stop = HOTLINE_STOP_UNSUPPORTED;
    if (was_stored_to(memory, page))
        return false;
    memory->stop = HOTLINE_STOP_UNSAFE_MEMORY;
    if (!hotline_pages_check_code(&memory->pages, address))
        return false;
    memory->code_page_count++;
    *entry = page + 1;
    return true;
}

/* Copies whole lines, and returns how many of the wanted bytes are in them. */
static size_t copy_code(struct hotline_memory *memory, uint64_t address, size_t size,
                        uint8_t lines[CODE_LINES_BYTES])
{
    const size_t offset = address % HOTLINE_LINE_BYTES;
    for (size_t at = 0; at < offset + size; at += HOTLINE_LINE_BYTES) {
        const uint64_t line = address - offset + at;
        if (!open_code_page(memory, line))
            return at ? at - offset : 0;
        memory->stop = HOTLINE_STOP_UNSAFE_MEMORY;
        if (!hotline_guard_copy(lines + at, line))
            return at ? at - offset : 0;
    }
    return size;
}

size_t hotline_memory_fetch(struct hotline_memory *memory, uint64_t address, uint8_t *to,
                            size_t size)
{
    uint8_t lines[CODE_LINES_BYTES];
    const size_t copied = copy_code(memory, address, size, lines);
    memcpy(to, lines + address % HOTLINE_LINE_BYTES, copied);
    return copied;
}

bool hotline_memory_holds_code(struct hotline_memory *memory, uint64_t address, const uint8_t *code,
                               size_t size)
{
    uint8_t lines[CODE_LINES_BYTES];
    return copy_code(memory, address, size, lines) == size &&
           memcmp(code, lines + address % HOTLINE_LINE_BYTES, size) == 0;
}
