#include "overflow/held_fd.h"

#include "base/array.h"
#include "base/descriptor.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

#define PLACES 64
/* Under a lower limit the program needs every descriptor for itself. */
#define LOWEST_LIMIT 256

static struct held_fd {
    _Atomic uint64_t event_id; /* 0 when free; the kernel counts them from 1 */
    int fd;
} slots[PLACES];

static uint64_t event_id(int fd)
{
    uint64_t id = 0;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

static int duplicate_high(int fd)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur < LOWEST_LIMIT)
        return -1;
    return fcntl(fd, F_DUPFD_CLOEXEC, (int)HOTLINE_MIN(limit.rlim_cur, FD_SETSIZE) - PLACES);
}

hotline_fd_slot hotline_held_fd_put(int fd)
{
    const uint64_t id = event_id(fd);
    for (unsigned i = 0; id && i < PLACES; i++) {
        uint64_t vacant = 0;
        if (!atomic_compare_exchange_strong(&slots[i].event_id, &vacant, id))
            continue;
        slots[i].fd = duplicate_high(fd);
        if (slots[i].fd >= 0)
            return i + 1;
        slots[i].event_id = 0;
        break;
    }
    return HOTLINE_NO_FD_SLOT;
}

int hotline_held_fd_take(hotline_fd_slot slot)
{
    if (slot == HOTLINE_NO_FD_SLOT)
        return -1;
    const int fd = slots[slot - 1].fd;
    const uint64_t id = atomic_exchange(&slots[slot - 1].event_id, 0);
    return id && event_id(fd) == id ? fd : -1;
}

void hotline_held_fds_clear(void)
{
    for (hotline_fd_slot slot = 1; slot <= PLACES; slot++) {
        const int fd = hotline_held_fd_take(slot);
        if (fd >= 0)
            hotline_fd_discard(fd);
    }
}
