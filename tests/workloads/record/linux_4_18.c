/* Preloaded, it refuses what Linux 4.18 does not know: later system calls, the trap on system
 * calls, and later parts of perf_event_attr. It notes each refusal in the file $REFUSALS. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#define FIRST_LATER_CALL 424
#define LAST_PRCTL 53
#define ATTR_BYTES 112
#define FLAG_BITS 29
#define FORMAT_BITS 4
#define SAMPLE_BITS 20

/* Under names of their own, so that they need not be variadic. */
long mock_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
int mock_prctl(int option, long a, long b, long c, long d) __asm__("prctl");

static __typeof__(mock_syscall) *real_syscall;

static int refuse(const char *line, int error)
{
    const long fd = real_syscall(SYS_openat, AT_FDCWD, (long)getenv("REFUSALS"),
                                 O_WRONLY | O_APPEND | O_CREAT, 0666, 0, 0);
    real_syscall(SYS_write, fd, (long)line, (long)strlen(line), 0, 0, 0);
    real_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
    errno = error;
    return -1;
}

static bool is_too_new(const struct perf_event_attr *attr)
{
    const unsigned char *bytes = (const unsigned char *)attr;
    uint64_t flags;
    memcpy(&flags, bytes + offsetof(struct perf_event_attr, read_format) + 8, sizeof flags);
    for (size_t i = ATTR_BYTES; i < attr->size; i++)
        if (bytes[i])
            return true;
    return flags >> FLAG_BITS || attr->read_format >> FORMAT_BITS ||
           attr->sample_type >> SAMPLE_BITS;
}

long mock_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (!real_syscall)
        real_syscall = (__typeof__(real_syscall))dlsym(RTLD_NEXT, "syscall");
    if (number >= FIRST_LATER_CALL)
        return refuse("call\n", ENOSYS);
    if (number == SYS_prctl && a > LAST_PRCTL && a <= UINT8_MAX)
        return refuse("prctl\n", EINVAL);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): system calls take addresses as integers. */
    if (number == SYS_perf_event_open && a && is_too_new((const void *)a))
        return refuse("attr\n", EINVAL);
    return real_syscall(number, a, b, c, d, e, f);
}

int mock_prctl(int option, long a, long b, long c, long d)
{
    return (int)mock_syscall(SYS_prctl, option, a, b, c, d, 0);
}
