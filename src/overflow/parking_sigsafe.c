#include "overflow/parking.h"

#include "base/array.h"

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

static struct place {
    _Atomic uint64_t event_id; /* 0 when free; the kernel counts them from 1 */
    int fd;
} places[PLACES];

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

hotline_parking_place hotline_park(int fd)
{
    const uint64_t id = event_id(fd);
    for (unsigned i = 0; id && i < PLACES; i++) {
        uint64_t vacant = 0;
        if (!atomic_compare_exchange_strong(&places[i].event_id, &vacant, id))
            continue;
        places[i].fd = duplicate_high(fd);
        if (places[i].fd >= 0)
            return i + 1;
        places[i].event_id = 0;
        break;
    }
    return HOTLINE_NOT_PARKED;
}

int hotline_unpark(hotline_parking_place place)
{
    if (place == HOTLINE_NOT_PARKED)
        return -1;
    const int fd = places[place - 1].fd;
    const uint64_t id = atomic_exchange(&places[place - 1].event_id, 0);
    return id && event_id(fd) == id ? fd : -1;
}

void hotline_parking_clear(void)
{
    for (hotline_parking_place place = 1; place <= PLACES; place++) {
        const int fd = hotline_unpark(place);
        if (fd >= 0)
            hotline_close(fd);
    }
}
