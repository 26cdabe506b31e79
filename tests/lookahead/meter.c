/* Preloaded, this runs a burst of BURST_INSTRUCTIONS every GAP_US. At the exit it writes a line
 * for each to standard error: its instructions, its nanoseconds, why it stopped, and at what. */
#include "registers.h"
#include "ticker.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/uio.h>
#include <time.h>

#define MOST_BURSTS 65536

static struct measurement {
    uint64_t time_ns;
    uint64_t ip;
    uint32_t instructions;
    enum hotline_stop stop;
} measurements[MOST_BURSTS];
static size_t count;
static uint64_t gap_us;
static struct hotline_burst_request request;

/* Of the thread, so that other programs on its core do not count. */
static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void measure(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct measurement result = {.stop = HOTLINE_STOP_DECLINED};
    now_ns(); /* warms the clock's own code */
    const uint64_t before_ns = now_ns();
    struct hotline_interpreter *interpreter = hotline_lookahead.claim();
    if (interpreter) {
        const struct hotline_burst *burst = hotline_lookahead.run(interpreter, context, &request);
        result = (struct measurement){0, interpreter->ip, burst->instructions, burst->stop};
        hotline_lookahead.release(interpreter);
    }
    result.time_ns = now_ns() - before_ns;
    measurements[count++] = result;
    ticker_arm(count < MOST_BURSTS ? gap_us : 0);
}

__attribute__((constructor)) static void begin(void)
{
    gap_us = setting("GAP_US", 10000);
    request.least_instructions = request.most_instructions =
        (uint32_t)setting("BURST_INSTRUCTIONS", 2000);
    request.timed_instructions = HOTLINE_BURST_TIMED_INSTRUCTIONS;
    request.counts_loads = setting("COUNTS_LOADS", 0);
    ticker_init(measure);
    ticker_arm(gap_us);
}

static const char *mnemonic_at(uint64_t ip)
{
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
    const struct iovec to = {code, sizeof code}, from = {(void *)ip, sizeof code};
    ZydisDisassembledInstruction found;
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 ||
        ZYAN_FAILED(
            ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, ip, code, sizeof code, &found)))
        return "?";
    return ZydisMnemonicGetString(found.info.mnemonic);
}

__attribute__((destructor)) static void end(void)
{
    static const char *const reasons[HOTLINE_STOP_LIMIT] = {
        [HOTLINE_STOP_LENGTH] = "length",
        [HOTLINE_STOP_SYSTEM_CALL] = "system-call",
        [HOTLINE_STOP_UNKNOWN_BRANCH] = "unknown-branch",
        [HOTLINE_STOP_UNKNOWN_STORE] = "unknown-store",
        [HOTLINE_STOP_UNSAFE_MEMORY] = "unsafe-memory",
        [HOTLINE_STOP_UNSUPPORTED] = "unsupported",
        [HOTLINE_STOP_DECLINED] = "declined",
    };
    ticker_arm(gap_us = 0);
    for (const struct measurement *next = measurements; next < measurements + count; next++)
        dprintf(STDERR_FILENO, "%" PRIu32 " %" PRIu64 " %s %s\n", next->instructions, next->time_ns,
                reasons[next->stop], mnemonic_at(next->ip));
}
