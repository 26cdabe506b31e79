#include "collect/mark_reader.h"

#include "base/descriptor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* NULL unless the file has that part. */
static void *map_part(int fd, uint64_t offset, int protection)
{
    struct stat status;
    if (fstat(fd, &status) || (uint64_t)status.st_size < offset + HOTLINE_MARK_RING_BYTES)
        return NULL;
    void *part = mmap(NULL, HOTLINE_MARK_RING_BYTES, protection, MAP_SHARED, fd, (off_t)offset);
    return part == MAP_FAILED ? NULL : part;
}

bool hotline_mark_reader_init(struct hotline_mark_reader *reader, int fd, uint64_t now_ns)
{
    const int seals = fcntl(fd, F_GET_SEALS);
    struct hotline_marks_header *header =
        seals > 0 && seals & F_SEAL_SHRINK ? map_part(fd, 0, PROT_READ | PROT_WRITE) : NULL;
    if (!header)
        return false;
    const int copy = header->version == HOTLINE_MARKS_VERSION ? hotline_fd_copy(fd) : -1;
    if (copy < 0) {
        munmap(header, HOTLINE_MARK_RING_BYTES);
        return false;
    }
    header->watchers++;
    *reader = (struct hotline_mark_reader){header->created_ns, now_ns, header, .fd = copy};
    return true;
}

void hotline_mark_reader_fini(struct hotline_mark_reader *reader)
{
    if (!reader->header)
        return;
    reader->header->watchers--;
    for (size_t i = 0; i < reader->rings.count; i++)
        if (reader->rings.items[i].marks)
            munmap((void *)reader->rings.items[i].marks, HOTLINE_MARK_RING_BYTES);
    free(reader->rings.items);
    munmap(reader->header, HOTLINE_MARK_RING_BYTES);
    close(reader->fd);
}

static uint32_t log_count(const struct hotline_mark_reader *reader)
{
    const uint32_t count = reader->header ? reader->header->log_count : 0;
    return HOTLINE_MIN(count, HOTLINE_MARK_LOGS);
}

uint32_t hotline_mark_reader_find_log(const struct hotline_mark_reader *reader, uint32_t tid,
                                      uint64_t since_ns, uint64_t until_ns)
{
    const struct hotline_marks_header *header = reader->header;
    for (uint32_t i = HOTLINE_PAUSE_LOG + 1, count = log_count(reader); i < count; i++) {
        if (header->tids[i] != tid)
            continue;
        const uint64_t ended_ns = header->logs[i].ended_ns;
        if (header->logs[i].began_ns <= until_ns && (!ended_ns || since_ns <= ended_ns))
            return i;
    }
    return 0;
}

bool hotline_mark_reader_has_forgotten(const struct hotline_mark_reader *reader, uint64_t since_ns,
                                       uint64_t until_ns)
{
    const uint64_t forgotten_ns = reader->header ? reader->header->forgotten_ns : UINT64_MAX;
    return until_ns >= reader->created_ns && since_ns < forgotten_ns;
}

static struct hotline_read_ring *ring_of(struct hotline_mark_reader *reader, uint32_t log)
{
    while (reader->rings.count <= log)
        if (!HOTLINE_ARRAY_APPEND(&reader->rings, (struct hotline_read_ring){0}))
            return NULL;
    return &reader->rings.items[log];
}

static const _Atomic uint64_t *marks_of(struct hotline_mark_reader *reader, uint32_t log)
{
    struct hotline_read_ring *ring = ring_of(reader, log);
    if (ring && !ring->marks)
        ring->marks = map_part(reader->fd, hotline_mark_ring_offset(log), PROT_READ);
    return ring ? ring->marks : NULL;
}

static uint64_t mark_at(const _Atomic uint64_t *marks, uint64_t position)
{
    return atomic_load_explicit(&marks[position % HOTLINE_MARKS_PER_RING], memory_order_acquire);
}

static uint64_t time_of(const struct hotline_mark_reader *reader, uint64_t mark)
{
    return reader->created_ns + hotline_mark_ticks(mark) * HOTLINE_MARK_TICK_NS;
}

/* The one before it may be half way to being overwritten. */
static uint64_t oldest_position(uint64_t head)
{
    return head < HOTLINE_MARKS_PER_RING ? 0 : head - HOTLINE_MARKS_PER_RING + 1;
}

/* Of the last mark up to that time, or else of the oldest. */
static uint64_t search(const struct hotline_mark_reader *reader, const _Atomic uint64_t *marks,
                       uint64_t head, uint64_t time_ns)
{
    uint64_t low = oldest_position(head);
    for (uint64_t high = head; high - low > 1;) {
        const uint64_t middle = low + (high - low) / 2;
        *(time_of(reader, mark_at(marks, middle)) <= time_ns ? &low : &high) = middle;
    }
    return low;
}

static void add_stay(struct hotline_stays *stays, uint32_t region, uint64_t from_ns, uint64_t to_ns)
{
    size_t i = 0;
    while (i < stays->count && stays->items[i].region != region)
        i++;
    if (region == HOTLINE_REGION_UNKNOWN || from_ns > to_ns || i == HOTLINE_MOST_STAYS)
        return;
    if (i == stays->count)
        stays->items[stays->count++] = (struct hotline_stay){region, .first_ns = from_ns};
    stays->items[i].length_ns += to_ns - from_ns;
    stays->items[i].last_ns = to_ns;
}

struct hotline_stays hotline_mark_reader_stays(struct hotline_mark_reader *reader, uint32_t log,
                                               uint64_t since_ns, uint64_t until_ns)
{
    struct hotline_stays stays = {0};
    const struct hotline_mark_log *shared = &reader->header->logs[log];
    const uint64_t began_ns = shared->began_ns, head = shared->head;
    const _Atomic uint64_t *marks = head ? marks_of(reader, log) : NULL;
    if (!marks)
        return stays;
    /* A thread was in no region before it took its log, and nothing was paused before the first. */
    const uint64_t start_ns = log == HOTLINE_PAUSE_LOG ? time_of(reader, 0) : began_ns;
    if (since_ns < start_ns)
        add_stay(&stays, HOTLINE_REGION_NONE, since_ns, HOTLINE_MIN(start_ns, until_ns));
    since_ns = HOTLINE_MAX(since_ns, start_ns);
    const uint64_t first = search(reader, marks, head, since_ns);
    uint64_t mark = mark_at(marks, first);
    for (uint64_t next = first + 1; next <= head && time_of(reader, mark) <= until_ns; next++) {
        const uint64_t next_mark = next < head ? mark_at(marks, next) : 0;
        const uint64_t from_ns =
            next == 1 ? since_ns : HOTLINE_MAX(since_ns, time_of(reader, mark));
        const uint64_t to_ns =
            next < head ? HOTLINE_MIN(until_ns, time_of(reader, next_mark)) : until_ns;
        if (hotline_mark_region(mark) != HOTLINE_REGION_UNLOGGED)
            add_stay(&stays, hotline_mark_region(mark), from_ns, to_ns);
        else
            add_stay(&stays, shared->unlogged_region, HOTLINE_MAX(from_ns, reader->watched_ns),
                     to_ns);
        mark = next_mark;
    }
    /* The program has not waited for us. */
    return first < oldest_position(shared->head) ? (struct hotline_stays){0} : stays;
}

const char *hotline_mark_reader_path(const struct hotline_mark_reader *reader, uint32_t region,
                                     char room[HOTLINE_REGION_PATH_BYTES])
{
    return hotline_marks_path(reader->header, region, room, HOTLINE_REGION_PATH_BYTES);
}

uint64_t hotline_mark_reader_progress(struct hotline_mark_reader *reader)
{
    uint64_t most = 0;
    for (uint32_t log = 0, count = log_count(reader); log < count; log++) {
        struct hotline_read_ring *ring = ring_of(reader, log);
        if (!ring)
            break;
        const uint64_t head = reader->header->logs[log].head;
        most = HOTLINE_MAX(most, head - ring->seen_head);
        ring->seen_head = head;
    }
    return most;
}
