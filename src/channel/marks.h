/* The memory through which a program tells recorders its regions and pauses.
 *
 * The kernel's samples cannot carry a region, and a mark may not cost a system call. So each thread
 * logs when it entered which region, and a recorder looks its samples up there by their times. A
 * log is a ring that the program overwrites without asking, so it never waits and several recorders
 * can read it. What has been overwritten is unknown, and never taken for another region.
 *
 * A hot loop would fill any ring between two looks. But taking a sample holds the thread up, so a
 * stay that was briefer than that holds none. A run of such stays takes one mark.
 *
 * It is a memfd: this header, and then the rings. Only `watchers` is written by recorders, which
 * trust none of the rest. */
#ifndef HOTLINE_CHANNEL_MARKS_H
#define HOTLINE_CHANNEL_MARKS_H

#include "base/array.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define HOTLINE_MARKS_NAME "hotline-regions"
#define HOTLINE_MARKS_PATH "/memfd:" HOTLINE_MARKS_NAME
/* Changes with the layout, as a program may have the library of another release. */
#define HOTLINE_MARKS_VERSION UINT64_C(0x316b72616d6c68)

#define HOTLINE_MARK_LOGS 4096
#define HOTLINE_PAUSE_LOG 0 /* the process's; the others are of threads */
#define HOTLINE_MARKS_PER_RING (UINT64_C(1) << 18)
#define HOTLINE_MARK_RING_BYTES (HOTLINE_MARKS_PER_RING * sizeof(uint64_t))

#define HOTLINE_DEEPEST_REGION 64
#define HOTLINE_LONGEST_REGION_NAME 1023
#define HOTLINE_REGION_NAMES_BYTES (1 << 20)

/* A mark is a time since `created_ns` above a region's ID. It wraps after two years. */
#define HOTLINE_REGION_ID_BITS 14
#define HOTLINE_REGION_IDS (1 << HOTLINE_REGION_ID_BITS)
#define HOTLINE_MARK_TICK_NS 64
/* No interrupt or fault that writes a sample is over in this time. */
#define HOTLINE_BRIEF_STAY_TICKS 6

enum hotline_region_id {
    HOTLINE_REGION_NONE,
    HOTLINE_REGION_UNKNOWN,
    HOTLINE_REGION_UNLOGGED, /* nobody was watching; the log has only the latest */
    HOTLINE_REGION_PAUSED,   /* in the log of pauses, where NONE resumes */
    HOTLINE_REGION_FIRST_NAMED,
};

/* A name within a parent, which has a lower ID. It never changes. */
struct hotline_marked_region {
    uint32_t parent;
    uint32_t name_offset;
};

struct hotline_mark_log {
    alignas(64) _Atomic uint64_t head; /* counts marks, and never wraps */
    _Atomic uint64_t began_ns;         /* when its thread took it */
    _Atomic uint64_t ended_ns;         /* 0 until then */
    _Atomic uint32_t unlogged_region;
};

struct hotline_marks_header {
    uint64_t version;
    uint64_t created_ns;
    uint32_t pid; /* like the tids, in the program's own namespace */
    _Atomic uint32_t watchers;
    _Atomic uint32_t log_count;
    _Atomic uint64_t forgotten_ns;  /* until then, a thread without a log may have had regions */
    _Atomic uint64_t paused_cpu_ns; /* of the process, in the pauses that are over */
    alignas(64) _Atomic uint32_t tids[HOTLINE_MARK_LOGS];
    struct hotline_mark_log logs[HOTLINE_MARK_LOGS];
    struct hotline_marked_region regions[HOTLINE_REGION_IDS];
    char names[HOTLINE_REGION_NAMES_BYTES];
};

_Static_assert(sizeof(struct hotline_marks_header) <= HOTLINE_MARK_RING_BYTES,
               "the header takes the room of one ring");

static inline bool hotline_is_marks_path(const char *path)
{
    return strncmp(path, HOTLINE_MARKS_PATH, strlen(HOTLINE_MARKS_PATH)) == 0;
}

/* The names from the outermost on, with slashes between. NULL for a bad ID, or if it has no room.
 */
static inline const char *hotline_marks_path(const struct hotline_marks_header *header,
                                             uint32_t region, char *room, size_t room_bytes)
{
    char *path = room + room_bytes;
    for (int depth = 0; region != HOTLINE_REGION_NONE; depth++) {
        if (depth == HOTLINE_DEEPEST_REGION || region < HOTLINE_REGION_FIRST_NAMED ||
            region >= HOTLINE_REGION_IDS)
            return NULL;
        const size_t offset = header->regions[region].name_offset % sizeof header->names;
        const size_t length =
            strnlen(header->names + offset, HOTLINE_MIN(sizeof header->names - offset,
                                                        (size_t)HOTLINE_LONGEST_REGION_NAME));
        if (length >= (size_t)(path - room))
            return NULL;
        *--path = depth ? '/' : '\0';
        path -= length;
        memcpy(path, header->names + offset, length);
        region = header->regions[region].parent;
    }
    return path < room + room_bytes ? path : "";
}

static inline uint64_t hotline_mark_ring_offset(uint32_t log)
{
    return (log + 1) * HOTLINE_MARK_RING_BYTES;
}

static inline uint64_t hotline_mark_pack(uint64_t ticks, uint32_t region)
{
    return ticks << HOTLINE_REGION_ID_BITS | region;
}

static inline uint64_t hotline_mark_ticks(uint64_t mark)
{
    return mark >> HOTLINE_REGION_ID_BITS;
}

static inline uint32_t hotline_mark_region(uint64_t mark)
{
    return mark % HOTLINE_REGION_IDS;
}

/* The abstract socket at which a recorder takes the memfds of a process and its descendants. Gives
 * the address's length. */
static inline socklen_t hotline_marks_address(pid_t pid, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                                HOTLINE_MARKS_NAME "-%d", pid);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

/* The ancillary data of the one byte that is sent there. */
union hotline_marks_rights {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

#endif
