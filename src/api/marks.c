/* Each thread's stack of regions, and the process's table of them. A region is a name within a
 * parent, so one ID tells the whole stack. Only the first use of a name or a thread takes the lock.
 */
#include "api/marks.h"

#include "api/mark_writer.h"
#include "api/marks_offer.h"
#include "api/simulated_marks.h"
#include "base/map.h"
#include "overflow/sigsafe.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Half empty at worst, so every search ends. */
#define INDEX_SLOTS ((size_t)2 * HOTLINE_REGION_IDS)

struct open_region {
    uint32_t id;
    uint32_t recursions; /* further begins of the same name, directly within it */
};

struct marking_thread {
    struct hotline_mark_writer writer;
    uint32_t simulated_region;
    uint32_t depth;
    uint64_t unnamed_depth; /* of the innermost regions, for which there was no room */
    struct open_region stack[HOTLINE_DEEPEST_REGION + 1]; /* the first stands for none */
};

static struct {
    pthread_mutex_t lock;
    _Atomic bool has_failed;
    _Atomic bool has_memory;
    _Atomic bool is_full; /* of regions or names */
    bool is_simulated;
    pthread_key_t thread_key;
    uint32_t region_count;
    uint32_t names_bytes;
    bool is_paused;
    uint64_t cpu_at_pause_ns;
    struct hotline_mark_writer pauses;
    struct hotline_mark_memory memory;
    _Atomic uint16_t index[INDEX_SLOTS]; /* IDs, by the hash of the parent and the name */
} process;

static HOTLINE_THREAD_LOCAL struct marking_thread *own_thread;

struct caller_state {
    int saved_errno;
    int cancel_state;
};

static struct caller_state lock(void)
{
    struct caller_state caller = {.saved_errno = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &caller.cancel_state);
    pthread_mutex_lock(&process.lock);
    return caller;
}

static void unlock(struct caller_state caller)
{
    pthread_mutex_unlock(&process.lock);
    pthread_setcancelstate(caller.cancel_state, NULL);
    errno = caller.saved_errno;
}

static uint32_t innermost_id(const struct marking_thread *thread)
{
    return thread->unnamed_depth ? HOTLINE_REGION_UNKNOWN : thread->stack[thread->depth].id;
}

static void enter_innermost(struct marking_thread *thread)
{
    hotline_mark_writer_enter(&thread->writer, &process.memory, innermost_id(thread));
    if (!process.is_simulated)
        return;
    const struct caller_state caller = lock();
    hotline_simulated_enter(process.memory.header, innermost_id(thread), &thread->simulated_region);
    unlock(caller);
}

/* The CPU clock is read within the pause, so that all which it leaves out was paused. */
static void log_pause(void)
{
    if (!process.is_paused)
        process.memory.header->paused_cpu_ns +=
            hotline_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.cpu_at_pause_ns;
    hotline_mark_writer_log(&process.pauses, &process.memory,
                            process.is_paused ? HOTLINE_REGION_PAUSED : HOTLINE_REGION_NONE);
    if (process.is_paused)
        process.cpu_at_pause_ns = hotline_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (process.is_simulated)
        hotline_simulated_set_paused(process.is_paused);
}

static bool create_memory(void)
{
    process.has_memory = hotline_mark_memory_init(&process.memory);
    process.has_failed = !process.has_memory;
    if (process.has_memory)
        hotline_mark_writer_init_pauses(&process.pauses, &process.memory);
    return process.has_memory;
}

/* A recorder that it was sent to counts as watching before it has looked. */
static void offer_memory(void)
{
    if (hotline_marks_offer(process.memory.fd))
        process.memory.header->watchers++;
}

static void end_thread(void *argument)
{
    struct marking_thread *thread = argument;
    const struct caller_state caller = lock();
    if (process.has_memory)
        hotline_mark_writer_fini(&thread->writer, &process.memory);
    if (process.is_simulated)
        hotline_simulated_end_thread(process.memory.header, thread->simulated_region);
    own_thread = NULL;
    free(thread);
    unlock(caller);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&process.lock);
}

static void unlock_after_fork(void)
{
    pthread_mutex_unlock(&process.lock);
}

/* The memory is shared with the parent. The child gets its own, and goes on in the same regions. */
static void renew_in_child(void)
{
    unlock_after_fork();
    if (!process.has_memory)
        return;
    const struct caller_state caller = lock();
    struct hotline_marks_header *parent = process.memory.header;
    process.memory.header = NULL;
    hotline_mark_memory_fini(&process.memory);
    if (create_memory()) {
        struct hotline_marks_header *header = process.memory.header;
        memcpy(header->regions, parent->regions, process.region_count * sizeof *header->regions);
        memcpy(header->names, parent->names, process.names_bytes);
        if (process.is_simulated)
            hotline_simulated_forked();
        if (process.is_paused)
            log_pause();
        if (own_thread) {
            hotline_mark_writer_init(&own_thread->writer, &process.memory);
            own_thread->simulated_region = HOTLINE_REGION_NONE;
        }
        offer_memory();
    } else {
        own_thread = NULL;
    }
    munmap(parent, HOTLINE_MARK_RING_BYTES);
    unlock(caller);
    if (own_thread)
        enter_innermost(own_thread);
}

/* Not under the lock, which a fork takes within the C library's own. */
static void set_up_once(void)
{
    /* Or each new name would add a page fault to what PAPI counts in the regions around it. */
    for (size_t i = 0; i < INDEX_SLOTS; i++)
        atomic_store_explicit(&process.index[i], 0, memory_order_relaxed);
    process.region_count = HOTLINE_REGION_FIRST_NAMED;
    process.has_failed = pthread_key_create(&process.thread_key, end_thread) ||
                         pthread_atfork(lock_for_fork, unlock_after_fork, renew_in_child);
}

/* Takes the lock. The memory is there afterwards, unless it cannot be had. */
static struct caller_state lock_with_memory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_once);
    const struct caller_state caller = lock();
    if (!process.has_memory && !process.has_failed && create_memory()) {
        offer_memory();
        process.is_simulated = hotline_is_simulated();
    }
    return caller;
}

static struct marking_thread *start_thread(void)
{
    if (process.has_failed)
        return NULL;
    const struct caller_state caller = lock_with_memory();
    struct marking_thread *thread = process.has_memory ? calloc(1, sizeof *thread) : NULL;
    if (thread && pthread_setspecific(process.thread_key, thread) == 0) {
        hotline_mark_writer_init(&thread->writer, &process.memory);
        own_thread = thread;
    } else {
        free(thread);
    }
    unlock(caller);
    return own_thread;
}

static bool has_name(uint32_t id, const char *name)
{
    const struct hotline_marks_header *header = process.memory.header;
    return strcmp(header->names + header->regions[id].name_offset, name) == 0;
}

/* A word at a time, as it is on the path of every begin. */
static uint64_t hash_of(uint32_t parent, const char *name, size_t length)
{
    uint64_t hash = (uint64_t)parent << 32 | length, word = 0;
    for (; length >= sizeof word; name += sizeof word, length -= sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = hotline_hash(hash) ^ word;
    }
    for (word = 0; length--;)
        word = word << 8 | (uint8_t)name[length];
    return hotline_hash(hotline_hash(hash) ^ word);
}

/* The region's ID, or else 0 and the slot for it. */
static uint32_t search(uint32_t parent, const char *name, uint64_t hash, size_t *slot)
{
    for (*slot = hash % INDEX_SLOTS;; *slot = (*slot + 1) % INDEX_SLOTS) {
        /* Pairs with the store in add_region: the region is written first. */
        const uint32_t id = atomic_load_explicit(&process.index[*slot], memory_order_acquire);
        if (!id || (process.memory.header->regions[id].parent == parent && has_name(id, name)))
            return id;
    }
}

/* 0 if there is no room. */
static uint32_t add_region(uint32_t parent, const char *name, uint64_t hash)
{
    const struct caller_state caller = lock();
    struct hotline_marks_header *header = process.memory.header;
    const size_t size = strlen(name) + 1;
    size_t slot;
    uint32_t id = search(parent, name, hash, &slot);
    process.is_full = process.region_count == HOTLINE_REGION_IDS ||
                      process.names_bytes + HOTLINE_LONGEST_REGION_NAME >= sizeof header->names;
    if (!id && !process.is_full) {
        id = process.region_count++;
        header->regions[id] = (struct hotline_marked_region){parent, process.names_bytes};
        memcpy(header->names + process.names_bytes, name, size);
        process.names_bytes += (uint32_t)size;
        process.index[slot] = (uint16_t)id;
    }
    unlock(caller);
    return id;
}

static uint32_t find_region(uint32_t parent, const char *name, size_t length)
{
    const uint64_t hash = hash_of(parent, name, length);
    size_t slot;
    const uint32_t id = search(parent, name, hash, &slot);
    return id || process.is_full ? id : add_region(parent, name, hash);
}

bool hotline_marks_begin(const char *name)
{
    const size_t length = name ? strlen(name) : 0;
    if (!length || length > HOTLINE_LONGEST_REGION_NAME)
        return false;
    struct marking_thread *thread = own_thread ?: start_thread();
    if (!thread)
        return false;
    struct open_region *innermost = &thread->stack[thread->depth];
    if (thread->depth && !thread->unnamed_depth && has_name(innermost->id, name)) {
        innermost->recursions++;
        return true;
    }
    const uint32_t id = thread->unnamed_depth || thread->depth == HOTLINE_DEEPEST_REGION
                            ? 0
                            : find_region(innermost->id, name, length);
    if (id)
        thread->stack[++thread->depth] = (struct open_region){.id = id};
    else
        thread->unnamed_depth++;
    enter_innermost(thread);
    return true;
}

bool hotline_marks_end(const char *name)
{
    struct marking_thread *thread = own_thread;
    if (!thread)
        return false;
    if (thread->unnamed_depth) {
        thread->unnamed_depth--;
    } else {
        uint32_t depth = thread->depth;
        while (depth && name && !has_name(thread->stack[depth].id, name))
            depth--;
        if (!depth)
            return false;
        if (thread->stack[depth].recursions)
            thread->stack[depth].recursions--;
        else
            depth--;
        thread->depth = depth;
    }
    enter_innermost(thread);
    return true;
}

void hotline_marks_set_paused(bool is_paused)
{
    const struct caller_state caller = lock_with_memory();
    if (process.has_memory && process.is_paused != is_paused) {
        process.is_paused = is_paused;
        log_pause();
    }
    unlock(caller);
}

int hotline_marks_descriptor(void)
{
    return process.has_memory ? process.memory.fd : -1;
}
