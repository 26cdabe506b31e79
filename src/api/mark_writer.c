#include "api/mark_writer.h"

#include "base/descriptor.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* They fit into the ring's first page, so a thread that nobody records takes no later faults. */
#define UNWATCHED_MARKS 500
/* Recorders have looked a thread's last samples up by then. */
#define REUSE_DELAY_NS HOTLINE_NS_PER_SECOND
/* They take address space, of which the program may have little. */
#define MOST_WAITING_LOGS 256

static bool is_still_open(const struct hotline_mark_memory *memory)
{
    struct stat status;
    return fstat(memory->fd, &status) == 0 && status.st_ino == memory->inode &&
           fcntl(memory->fd, F_GET_SEALS) > 0;
}

/* Adds the room of one ring at the file's end. Past its limit we would get SIGXFSZ. */
static void *extend(const struct hotline_mark_memory *memory, uint64_t offset)
{
    const uint64_t end = offset + HOTLINE_MARK_RING_BYTES;
    struct rlimit limit;
    if (!is_still_open(memory) || getrlimit(RLIMIT_FSIZE, &limit) || end > limit.rlim_cur ||
        ftruncate(memory->fd, (off_t)end))
        return NULL;
    void *room = mmap(NULL, HOTLINE_MARK_RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd,
                      (off_t)offset);
    if (room == MAP_FAILED)
        return NULL;
    /* A core dump would allocate and write every page, used or not. */
    madvise(room, HOTLINE_MARK_RING_BYTES, MADV_DONTDUMP);
    return room;
}

static uint64_t library_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return hotline_timespec_ns(now);
}

static bool has_false_clock(void)
{
    const uint64_t before_ns = hotline_now_ns(), told_ns = library_clock_ns();
    return told_ns < before_ns || told_ns > hotline_now_ns();
}

bool hotline_mark_memory_init(struct hotline_mark_memory *memory)
{
    struct stat status;
    const int fd =
        hotline_fd_lift(memfd_create(HOTLINE_MARKS_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (fd < 0)
        return false;
    /* A recorder would get SIGBUS from a file that shrinks. */
    if (fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) || fstat(fd, &status)) {
        close(fd);
        return false;
    }
    memory->fd = fd;
    memory->inode = status.st_ino;
    memory->has_false_clock = has_false_clock();
    if (!(memory->header = extend(memory, 0)) ||
        !(memory->rings[HOTLINE_PAUSE_LOG] =
              extend(memory, hotline_mark_ring_offset(HOTLINE_PAUSE_LOG)))) {
        hotline_mark_memory_fini(memory);
        return false;
    }
    memory->header->created_ns = hotline_now_ns();
    memory->header->pid = (uint32_t)getpid();
    memory->header->log_count = 1;
    memory->header->version = HOTLINE_MARKS_VERSION;
    return true;
}

void hotline_mark_memory_fini(struct hotline_mark_memory *memory)
{
    for (size_t i = 0; i < HOTLINE_MARK_LOGS && memory->rings[i]; i++) {
        munmap((void *)memory->rings[i], HOTLINE_MARK_RING_BYTES);
        memory->rings[i] = NULL;
    }
    if (memory->header)
        munmap(memory->header, HOTLINE_MARK_RING_BYTES);
    if (is_still_open(memory))
        close(memory->fd);
    memory->header = NULL;
    memory->freed_count = memory->reused_count = 0;
}

static void forget_until(struct hotline_marks_header *header, uint64_t time_ns)
{
    if (header->forgotten_ns < time_ns)
        header->forgotten_ns = time_ns;
}

/* A log's number, or 0. */
static uint32_t take_log(struct hotline_mark_memory *memory)
{
    struct hotline_marks_header *header = memory->header;
    const uint32_t oldest = memory->reused_count != memory->freed_count
                                ? memory->free_logs[memory->reused_count % HOTLINE_MARK_LOGS]
                                : 0;
    const uint64_t ended_ns = header->logs[oldest].ended_ns;
    const bool is_needed = header->watchers && hotline_now_ns() - ended_ns < REUSE_DELAY_NS &&
                           memory->freed_count - memory->reused_count < MOST_WAITING_LOGS;
    const uint32_t next = header->log_count;
    if ((!oldest || is_needed) && next < HOTLINE_MARK_LOGS &&
        (memory->rings[next] = extend(memory, hotline_mark_ring_offset(next))))
        return header->log_count++;
    memory->reused_count += oldest != 0;
    forget_until(header, oldest ? ended_ns : UINT64_MAX);
    return oldest;
}

void hotline_mark_writer_init_pauses(struct hotline_mark_writer *writer,
                                     struct hotline_mark_memory *memory)
{
    *writer = (struct hotline_mark_writer){&memory->header->logs[HOTLINE_PAUSE_LOG],
                                           .ring = memory->rings[HOTLINE_PAUSE_LOG]};
    hotline_mark_writer_log(writer, memory, HOTLINE_REGION_NONE);
}

void hotline_mark_writer_init(struct hotline_mark_writer *writer,
                              struct hotline_mark_memory *memory)
{
    const uint32_t number = take_log(memory);
    *writer = (struct hotline_mark_writer){0};
    if (!number)
        return;
    struct hotline_marks_header *header = memory->header;
    *writer = (struct hotline_mark_writer){&header->logs[number], memory->rings[number],
                                           .unwatched_marks = UNWATCHED_MARKS};
    header->tids[number] = 0;
    hotline_mark_writer_log(writer, memory, HOTLINE_REGION_NONE);
    writer->log->began_ns = hotline_now_ns();
    writer->log->ended_ns = 0;
    header->tids[number] = (uint32_t)syscall(SYS_gettid);
}

void hotline_mark_writer_fini(struct hotline_mark_writer *writer,
                              struct hotline_mark_memory *memory)
{
    if (!writer->log)
        return;
    hotline_mark_writer_log(writer, memory, HOTLINE_REGION_NONE);
    writer->log->ended_ns = hotline_now_ns();
    memory->free_logs[memory->freed_count++ % HOTLINE_MARK_LOGS] =
        (uint16_t)(writer->log - memory->header->logs);
}

/* The releases pair with the acquires in collect/mark_reader.c. */
static void put(const struct hotline_mark_writer *writer, uint64_t position, uint64_t mark)
{
    atomic_store_explicit(&writer->ring[position % HOTLINE_MARKS_PER_RING], mark,
                          memory_order_release);
}

void hotline_mark_writer_log(struct hotline_mark_writer *writer,
                             const struct hotline_mark_memory *memory, uint32_t region)
{
    const uint64_t now_ns = memory->has_false_clock ? hotline_now_ns() : library_clock_ns();
    const uint64_t ticks = (now_ns - memory->header->created_ns) / HOTLINE_MARK_TICK_NS;
    const uint64_t head = atomic_load_explicit(&writer->log->head, memory_order_relaxed);
    const bool was_brief = writer->is_logging &&
                           ticks - writer->last_ticks < HOTLINE_BRIEF_STAY_TICKS &&
                           writer->log != &memory->header->logs[HOTLINE_PAUSE_LOG];
    if (was_brief && writer->follows_brief_stay) {
        put(writer, head - 1, hotline_mark_pack(ticks, region));
    } else {
        put(writer, head, hotline_mark_pack(ticks, region));
        atomic_store_explicit(&writer->log->head, head + 1, memory_order_release);
        if (was_brief)
            put(writer, head - 1, hotline_mark_pack(writer->last_ticks, HOTLINE_REGION_UNKNOWN));
    }
    writer->follows_brief_stay = was_brief;
    writer->last_ticks = ticks;
    writer->is_logging = region != HOTLINE_REGION_UNLOGGED;
}
