#include "api/simulated_marks.h"

#include "base/descriptor.h"
#include "channel/simulated_marks.h"
#include "format/records.h"

#include <limits.h>

/* Valgrind's client requests, whose numbers and instructions are a stable interface. */
#define IS_RUNNING 0x1001
#define MONITOR_COMMAND 0x1202
#define DUMP_THREAD 0x43540003

static struct {
    uint16_t stays[HOTLINE_REGION_IDS];
    uint32_t dumps;
    bool has_given_up;
} spent;

/* On a real processor these instructions do nothing, and the result is 0. */
static uintptr_t request(uintptr_t number, const char *text)
{
    const volatile uintptr_t arguments[6] = {number, (uintptr_t)text};
#if defined(__x86_64__)
    uintptr_t result = 0;
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(arguments)
                     : "cc", "memory");
#else
    register uintptr_t result __asm__("x3") = 0;
    register const volatile uintptr_t *block __asm__("x4") = arguments;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     : "+r"(result)
                     : "r"(block)
                     : "cc", "memory");
#endif
    return result;
}

bool hotline_is_simulated(void)
{
    if (!request(IS_RUNNING, NULL))
        return false;
    /* Valgrind answers for /proc/self/cmdline, but this one has its own arguments. */
    const int fd = hotline_open("/proc/thread-self/cmdline", O_RDONLY);
    if (fd < 0)
        return false;
    char words[PATH_MAX];
    const long size = syscall(SYS_read, fd, words, sizeof words);
    hotline_fd_discard(fd);
    return size > 0 &&
           memmem(words, (size_t)size, HOTLINE_SIMULATION_SIGN, strlen(HOTLINE_SIMULATION_SIGN));
}

static bool can_spend(uint32_t dumps)
{
    if (!spent.has_given_up && (spent.dumps += dumps) > HOTLINE_MOST_SIMULATED_DUMPS) {
        spent.has_given_up = true;
        request(MONITOR_COMMAND, "dump " HOTLINE_SIMULATED_GIVE_UP);
    }
    return !spent.has_given_up;
}

static void tell(const struct hotline_marks_header *header, uint32_t region)
{
    char room[HOTLINE_SIMULATED_PATH_BYTES], text[sizeof HOTLINE_SIMULATED_ENTER + sizeof room];
    const char *path = hotline_marks_path(header, region, room, sizeof room);
    stpcpy(stpcpy(text, HOTLINE_SIMULATED_ENTER),
           path && !strchr(path, '\n') ? path : HOTLINE_UNKNOWN_REGION);
    request(DUMP_THREAD, text);
}

void hotline_simulated_enter(const struct hotline_marks_header *header, uint32_t region,
                             uint32_t *told)
{
    if (region == *told)
        return;
    if (spent.stays[region] == HOTLINE_MOST_SIMULATED_STAYS)
        region = HOTLINE_REGION_UNKNOWN;
    if (region == *told || !can_spend(1))
        return;
    if (region != HOTLINE_REGION_UNKNOWN)
        spent.stays[region]++;
    *told = region;
    tell(header, region);
}

void hotline_simulated_end_thread(const struct hotline_marks_header *header, uint32_t told)
{
    if (told != HOTLINE_REGION_NONE && can_spend(1))
        tell(header, HOTLINE_REGION_NONE);
}

/* The folder has a link for each, beside its own two. */
static uint32_t thread_count(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 2 ? (uint32_t)tasks.st_nlink - 2
                                                                      : 1;
}

void hotline_simulated_set_paused(bool is_paused)
{
    if (can_spend(thread_count()))
        request(MONITOR_COMMAND,
                is_paused ? "dump " HOTLINE_SIMULATED_PAUSE : "dump " HOTLINE_SIMULATED_RESUME);
}

void hotline_simulated_forked(void)
{
    memset(&spent, 0, sizeof spent);
}
