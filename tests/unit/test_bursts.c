/* Bursts at their limits, at memory that is not safe to read, and at code that changes. */
#include "runner.h"

#include "../lookahead/registers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>

/* From Linux 5.11 on. */
#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif

#define PAGE ((size_t)HOTLINE_PAGE_BYTES)
#define RACES 1000

/* Routines take RDI and RSI, leave their result in RAX, and end at a system call. */
#define ROUTINE(name, text)      \
    extern const uint8_t name[]; \
    __asm__(".pushsection .text\n" #name ": " text "\nsyscall\n.popsection")
ROUTINE(load, "movq (%rdi), %rax");
ROUTINE(store_and_load, "movq %rsi, (%rdi); pushq (%rdi); popq %rax");
ROUTINE(sum_lines, "xorl %eax, %eax; 1: addq (%rdi), %rax; addq $64, %rdi; decq %rsi; jnz 1b");
ROUTINE(prefetch, "prefetcht0 (%rdi)");
ROUTINE(branch_on_clock, "rdtsc; testb $1, %al; jz 1f; 1:");
ROUTINE(store_by_clock, "rdtsc; movb $0, (%rax)");
ROUTINE(branch_on_stored_clock, "movq $0, (%rdi); rdtsc; movb %al, (%rdi); xorl %eax, %eax;"
                                "xorl %edx, %edx; jmp 1f; 1: cmpb $0, (%rdi); jz 1f; 1:");
ROUTINE(count_past_clocks, "1: rdtsc; jmp 2f; 2: xorl %edx, %edx; movq %rdi, %rax; incq %rdi;"
                           "decq %rsi; jnz 1b");
ROUTINE(branch_on_undefined_flag, "imulq %rdi, %rax; jz 1f; 1:");
ROUTINE(multiply_for_ever, "1: imulq %rax, %rax; jmp 1b");
ROUTINE(divide, "xorl %edx, %edx; divq %rdi");
ROUTINE(call, "call *%rdx");
ROUTINE(spin, "1: jmp 1b");

static uint64_t stack[1024];
static struct hotline_burst_request request = {.least_instructions = 5000,
                                               .most_instructions = 5000};
static struct hotline_burst last_burst;

struct result {
    enum hotline_stop stop;
    uint32_t instructions;
    uint64_t rax;
};

static struct result run_once(const void *code, const void *rdi, uint64_t rsi, uintptr_t rdx)
{
    struct _libc_fpstate state = {.mxcsr = 0x1f80};
    ucontext_t context = {.uc_mcontext.fpregs = &state};
    greg_t *registers = context.uc_mcontext.gregs;
    registers[REG_CSGSFS] = 0x33;
    registers[REG_RIP] = (greg_t)code;
    registers[REG_RSP] = (greg_t)&stack[HOTLINE_COUNT_OF(stack) - 1];
    registers[REG_RDI] = (greg_t)rdi;
    registers[REG_RSI] = (greg_t)rsi;
    registers[REG_RDX] = (greg_t)rdx;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    struct result result = {.stop = HOTLINE_STOP_DECLINED};
    struct hotline_interpreter *interpreter = hotline_lookahead.claim();
    if (interpreter) {
        const struct hotline_burst *burst = hotline_lookahead.run(interpreter, &context, &request);
        last_burst = *burst;
        result = (struct result){burst->stop, burst->instructions,
                                 interpreter->machine.values[HOTLINE_RAX]};
        hotline_lookahead.release(interpreter);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

/* Timed and untimed, which must agree. */
static struct result run_with(const void *code, const void *rdi, uint64_t rsi, uintptr_t rdx)
{
    request.timed_instructions = UINT32_MAX;
    const struct result timed = run_once(code, rdi, rsi, rdx);
    request.timed_instructions = 0;
    const struct result untimed = run_once(code, rdi, rsi, rdx);
    ck_assert_int_eq(untimed.stop, timed.stop);
    ck_assert_uint_eq(untimed.instructions, timed.instructions);
    ck_assert_uint_eq(untimed.rax, timed.rax);
    return untimed;
}

static struct result run(const void *code, const void *rdi, uint64_t rsi)
{
    return run_with(code, rdi, rsi, 0);
}

#define ASSERT_STOPS(result, why) ck_assert_int_eq((result).stop, HOTLINE_STOP_##why)

static void assert_gives(struct result result, uint64_t rax)
{
    ASSERT_STOPS(result, SYSTEM_CALL);
    ck_assert_uint_eq(result.rax, rax);
}

static uint8_t *map_pages(size_t count, int flags)
{
    uint8_t *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    return pages;
}

static void start(void)
{
    ck_assert(hotline_lookahead.start(&typical_processor));
}

START_TEST(stores_are_seen_by_the_burst_alone)
{
    start();
    uint8_t *pages = map_pages(2, MAP_POPULATE);
    static const uint8_t zeros[2 * PAGE];
    for (size_t offset = PAGE - 9; offset <= PAGE; offset++)
        assert_gives(run(store_and_load, pages + offset, 0x1122334455667788), 0x1122334455667788);
    assert_gives(run(load, pages + PAGE, 0), 0);
    ck_assert_mem_eq(pages, zeros, sizeof zeros);
    ck_assert_mem_eq(stack, zeros, sizeof stack);
}
END_TEST

static void assert_counts_loads(uint32_t threshold_ticks, bool do_all_miss)
{
    struct hotline_calibration calibration = typical_processor;
    calibration.threshold_ticks = threshold_ticks;
    ck_assert(hotline_lookahead.start(&calibration));
    const uint8_t *pages = map_pages(8, MAP_POPULATE);
    request.counts_loads = true;
    assert_gives(run(sum_lines, pages, 8 * PAGE / 64), 0);
    ck_assert_uint_eq(last_burst.load_count, 1);
    const struct hotline_burst_load *only = last_burst.loads;
    ck_assert_uint_eq(only->ip, (uintptr_t)sum_lines + 2);
    ck_assert_uint_gt(only->loads, 0);
    ck_assert_uint_eq(only->loads * 4, last_burst.counted_instructions);
    ck_assert_uint_eq(only->load_misses, do_all_miss ? only->loads : 0);
    ck_assert(!do_all_miss || only->address - (uintptr_t)pages < 8 * PAGE);
}

START_TEST(loads_slower_than_the_threshold_are_misses)
{
    assert_counts_loads(0, true);
}
END_TEST

/* A test of its own, as a process is calibrated once. */
START_TEST(loads_within_the_threshold_are_hits)
{
    assert_counts_loads(UINT32_MAX, false);
}
END_TEST

START_TEST(a_burst_ends_when_it_has_no_room)
{
    start();
    request.least_instructions = request.most_instructions = UINT32_MAX;
    const size_t lines = 2 * HOTLINE_MEMORY_LINES, jumps = 2 * HOTLINE_BURST_MAX_STRETCHES;
    uint8_t *pages = map_pages(lines * 64 / PAGE, MAP_POPULATE);
    ASSERT_STOPS(run(sum_lines, pages, lines), LENGTH);
    for (size_t i = 0; i < jumps; i++)
        pages[2 * i] = 0xeb; /* jumps to the next */
    ASSERT_STOPS(run(pages, NULL, 0), LENGTH);
    ck_assert_uint_le(last_burst.stretch_count, HOTLINE_BURST_MAX_STRETCHES);
}
END_TEST

START_TEST(a_full_cache_of_blocks_starts_afresh)
{
    start();
    static const uint8_t increment[] = {0xff, 0xc0}; /* incl %eax */
    const size_t count = 2 * HOTLINE_BLOCK_ARENA_BYTES / sizeof(struct hotline_op);
    uint8_t *code = map_pages(count * sizeof increment / PAGE + 1, MAP_POPULATE), *end = code;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, increment, sizeof increment);
    memcpy(end, (const uint8_t[]){0x0f, 0x05}, 2); /* syscall */
    unsigned cut_short = 0;
    for (const uint8_t *next = code; next < end;) {
        const struct result result = run_once(next, NULL, 0, 0);
        ck_assert_uint_eq(result.rax, result.instructions);
        cut_short += result.stop == HOTLINE_STOP_LENGTH && result.instructions < 5000;
        ck_assert_uint_le(cut_short, 3);
        next += result.instructions * sizeof increment;
    }
    ck_assert_uint_gt(cut_short, 0);
}
END_TEST

START_TEST(nothing_is_guessed)
{
    start();
    ASSERT_STOPS(run(branch_on_clock, NULL, 0), UNKNOWN_BRANCH);
    ASSERT_STOPS(run(store_by_clock, NULL, 0), UNKNOWN_STORE);
    ASSERT_STOPS(run(branch_on_stored_clock, stack, 0), UNKNOWN_BRANCH);
    ASSERT_STOPS(run(branch_on_undefined_flag, NULL, 0), UNKNOWN_BRANCH);
    ASSERT_STOPS(run(divide, NULL, 0), UNSUPPORTED);
    ASSERT_STOPS(run(call, NULL, 0), UNSAFE_MEMORY);
    ck_assert_uint_eq(run(spin, NULL, 0).instructions, 5000);
}
END_TEST

START_TEST(a_burst_goes_on_past_unknown_values)
{
    start();
    assert_gives(run(count_past_clocks, NULL, 100), 99);
    uint32_t repeats = 0;
    for (size_t i = 0; i < last_burst.stretch_count; i++)
        repeats += last_burst.stretches[i].repeats;
    ck_assert_uint_eq(repeats, 200);
}
END_TEST

START_TEST(untimed_instructions_get_the_pace_of_the_timed)
{
    start();
    request.least_instructions = request.most_instructions = 100000;
    request.timed_instructions = HOTLINE_BURST_TIMED_INSTRUCTIONS;
    ck_assert_uint_eq(run_once(multiply_for_ever, NULL, 0, 0).instructions, 100000);
    ck_assert_uint_eq(last_burst.counted_instructions, 100000);
    /* Each multiplication waits 3 cycles for the last. */
    ck_assert_double_eq_tol((double)last_burst.counted_cycles, 150000, 3000);
}
END_TEST

START_TEST(the_kernels_clock_data_is_not_read)
{
    start();
    struct timespec now;
    void *library = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *function = library ? dlsym(library, "__vdso_clock_gettime") : NULL;
    if (!function) {
        puts("skipped: there is no vDSO");
        return;
    }
    /* The coarse clock reads no counter, so nothing else would stop it. */
    const struct result result =
        run_with(call, (void *)CLOCK_MONOTONIC_COARSE, (uintptr_t)&now, (uintptr_t)function);
    ASSERT_STOPS(result, SYSTEM_CALL);
    ck_assert_uint_eq(result.instructions, 1);
}
END_TEST

START_TEST(guard_pages_and_holes_stop_it)
{
    start();
    uint8_t *pages = map_pages(3, MAP_POPULATE);
    /* So that the pages are remembered as readable. */
    assert_gives(run(sum_lines, pages, 3 * PAGE / 64), 0);
    ck_assert_int_eq(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    ck_assert_int_eq(munmap(pages + 2 * PAGE, PAGE), 0);
    const uint8_t *const bad[] = {pages + PAGE - 7,     pages + PAGE, pages + 2 * PAGE, NULL,
                                  (void *)(1ULL << 63), (void *)-4ULL};
    for (size_t i = 0; i < HOTLINE_COUNT_OF(bad); i++) {
        ASSERT_STOPS(run(load, bad[i], 0), UNSAFE_MEMORY);
        ASSERT_STOPS(run(store_and_load, bad[i], 0), UNSAFE_MEMORY);
        ASSERT_STOPS(run(prefetch, bad[i], 0), SYSTEM_CALL);
        ASSERT_STOPS(run(bad[i], NULL, 0), UNSAFE_MEMORY);
    }
    assert_gives(run(load, pages + PAGE - 8, 0), 0);
}
END_TEST

START_TEST(the_end_of_a_file_stops_it)
{
    start();
    const int file = memfd_create("file", 0);
    ck_assert_int_eq(ftruncate(file, 2 * PAGE), 0);
    uint8_t *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    pages[PAGE] = 7;
    assert_gives(run(load, pages + PAGE, 0), 7);
    ASSERT_STOPS(run(load, pages + 2 * PAGE, 0), UNSAFE_MEMORY);
    ck_assert_int_eq(ftruncate(file, PAGE), 0);
    ASSERT_STOPS(run(load, pages + PAGE, 0), UNSAFE_MEMORY);

    /* As if it had shrunk between the check of the page and the read, which raises SIGBUS. */
    uint8_t line[HOTLINE_LINE_BYTES];
    struct hotline_interpreter *interpreter = hotline_lookahead.claim();
    const bool was_copied = hotline_guard_copy(line, (uintptr_t)pages + PAGE);
    hotline_lookahead.release(interpreter);
    ck_assert(!was_copied);
}
END_TEST

START_TEST(untouched_pages_stay_so)
{
    start();
    uint8_t *page = map_pages(1, 0), is_resident = 1;
    ASSERT_STOPS(run(load, page, 0), UNSAFE_MEMORY);
    assert_gives(run(store_and_load, page, 5), 5);
    ck_assert_int_eq(mincore(page, PAGE, &is_resident), 0);
    ck_assert_uint_eq(is_resident & 1, 0);
}
END_TEST

START_TEST(a_userfaultfd_sees_no_event)
{
    start();
    const int monitor = (int)syscall(SYS_userfaultfd, O_NONBLOCK | UFFD_USER_MODE_ONLY);
    if (monitor < 0 || ioctl(monitor, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) != 0) {
        puts("skipped: userfaultfd is not permitted");
        return;
    }
    uint8_t *pages = map_pages(3, MAP_POPULATE);
    assert_gives(run(sum_lines, pages, 3 * PAGE / 64), 0);
    struct uffdio_register range = {{(uintptr_t)pages, 3 * PAGE}, UFFDIO_REGISTER_MODE_MISSING, 0};
    ck_assert_int_eq(ioctl(monitor, UFFDIO_REGISTER, &range), 0);
    ck_assert_int_eq(madvise(pages + PAGE, PAGE, MADV_DONTNEED), 0);
    /* With no one to answer it, a fault would also hang. */
    ASSERT_STOPS(run(sum_lines, pages, 3 * PAGE / 64), UNSAFE_MEMORY);
    ASSERT_STOPS(run(pages + PAGE, NULL, 0), UNSAFE_MEMORY);
    ASSERT_STOPS(run(prefetch, pages + PAGE, 0), SYSTEM_CALL);
    assert_gives(run(store_and_load, pages + PAGE, 9), 9);
    assert_gives(run(load, pages + 2 * PAGE, 0), 0);
    ck_assert_int_eq(poll(&(struct pollfd){monitor, POLLIN, 0}, 1, 0), 0);
}
END_TEST

static void write_constant(uint8_t *code, uint8_t value)
{
    const uint8_t text[] = {0xb8, value, 0, 0, 0, 0x0f, 0x05}; /* movl $value, %eax; syscall */
    memcpy(code, text, sizeof text);
}

START_TEST(changed_code_is_translated_again)
{
    start();
    uint8_t *pages = map_pages(2, MAP_POPULATE);
    for (uint8_t value = 0; value < 32; value++) {
        uint8_t *code = pages + PAGE - value / 4;
        write_constant(code, value);
        request.timed_instructions = value % 2 * UINT32_MAX;
        assert_gives(run_once(call, NULL, 0, (uintptr_t)code), value);
        assert_gives(run_with(call, NULL, 0, (uintptr_t)code), value);
    }
    ck_assert_int_eq(munmap(pages + PAGE, PAGE), 0);
    ASSERT_STOPS(run(pages + PAGE, NULL, 0), UNSAFE_MEMORY);
    ck_assert_ptr_eq(mmap(pages + PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
                     pages + PAGE);
    write_constant(pages + PAGE, 99);
    assert_gives(run(pages + PAGE, NULL, 0), 99);
}
END_TEST

START_TEST(code_that_the_burst_changes_never_runs_stale)
{
    start();
    uint8_t *code = map_pages(2, MAP_POPULATE);
    static const uint8_t opening[] = {0x40, 0x88, 0x37, 0xff,
                                      0xe2}; /* movb %sil, (%rdi); jmp *%rdx */
    uint8_t *far = code + PAGE, *next = code + 128 + 3;
    memcpy(code, opening, sizeof opening);
    write_constant(far, 1);
    assert_gives(run(far, NULL, 0), 1);
    ASSERT_STOPS(run_with(code, far + 1, 2, (uintptr_t)far), UNSUPPORTED);
    assert_gives(run(far, NULL, 0), 1);

    memcpy(code + 128, opening, 3);
    write_constant(next, 1);
    ASSERT_STOPS(run(code + 128, next + 1, 2), UNSUPPORTED);
}
END_TEST

static atomic_bool is_done;
static atomic_uint rounds;

/* The bursts go on until the other thread has had its turns too. */
static bool is_racing(unsigned bursts)
{
    return bursts < RACES || rounds < RACES;
}

static void *remap(void *pages)
{
    for (; !is_done; rounds++) {
        const bool is_readable = rounds % 2;
        if (mmap(pages, 4 * PAGE, is_readable ? PROT_READ | PROT_WRITE : PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) != pages)
            return pages;
    }
    return NULL;
}

START_TEST(another_thread_may_take_memory_away)
{
    start();
    uint8_t *pages = map_pages(4, MAP_POPULATE);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, remap, pages), 0);
    unsigned wrong = 0;
    for (unsigned bursts = 0; is_racing(bursts); bursts++) {
        request.timed_instructions = bursts % 2 * UINT32_MAX;
        const struct result result = run_once(sum_lines, pages, 4 * PAGE / 64, 0);
        wrong += result.rax || (result.stop != HOTLINE_STOP_SYSTEM_CALL &&
                                result.stop != HOTLINE_STOP_UNSAFE_MEMORY);
    }
    is_done = true;
    void *failure;
    pthread_join(thread, &failure);
    ck_assert_ptr_null(failure);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

static uint8_t *program_page;
static atomic_uint own_faults, foreign_faults;

static void open_program_page(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (info->si_addr == program_page && info->si_code == SEGV_ACCERR)
        own_faults++;
    else
        foreign_faults++;
    mprotect(program_page, PAGE, PROT_READ | PROT_WRITE);
}

static void *keep_faulting(void *unused)
{
    for (; !is_done; rounds++) {
        mprotect(program_page, PAGE, PROT_NONE);
        *(volatile uint8_t *)program_page = 1;
    }
    return unused;
}

START_TEST(the_program_gets_its_own_faults_and_no_others)
{
    start();
    program_page = map_pages(1, MAP_POPULATE);
    uint8_t *pages = map_pages(2, MAP_POPULATE);
    struct sigaction action = {.sa_sigaction = open_program_page, .sa_flags = SA_SIGINFO};
    ck_assert_int_eq(sigaction(SIGSEGV, &action, NULL), 0);
    assert_gives(run(sum_lines, pages, 2 * PAGE / 64), 0);
    ck_assert_int_eq(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, keep_faulting, NULL), 0);
    unsigned stopped = 0;
    for (unsigned bursts = 0; is_racing(bursts) || !stopped; bursts++) {
        stopped += run_once(sum_lines, pages, 2 * PAGE / 64, 0).stop == HOTLINE_STOP_UNSAFE_MEMORY;
        /* A fault gets through only between bursts. */
        usleep(1);
    }
    is_done = true;
    pthread_join(thread, NULL);
    ck_assert_uint_eq(own_faults, rounds);
    ck_assert_uint_eq(foreign_faults, 0);
    ck_assert_int_eq(sigaction(SIGSEGV, NULL, &action), 0);
    ck_assert(action.sa_sigaction == open_program_page);
}
END_TEST

START_TEST(no_burst_runs_in_a_pause_or_while_faults_are_ignored)
{
    start();
    hotline_lookahead.pause();
    hotline_lookahead.pause();
    hotline_lookahead.resume();
    ASSERT_STOPS(run(spin, NULL, 0), DECLINED);
    hotline_lookahead.resume();
    ASSERT_STOPS(run(spin, NULL, 0), LENGTH);
    signal(SIGBUS, SIG_IGN);
    ASSERT_STOPS(run(spin, NULL, 0), DECLINED);
    ck_assert(signal(SIGBUS, SIG_DFL) == SIG_IGN);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF(
        "bursts", stores_are_seen_by_the_burst_alone, loads_slower_than_the_threshold_are_misses,
        loads_within_the_threshold_are_hits, a_burst_ends_when_it_has_no_room,
        a_full_cache_of_blocks_starts_afresh, nothing_is_guessed,
        a_burst_goes_on_past_unknown_values, untimed_instructions_get_the_pace_of_the_timed,
        the_kernels_clock_data_is_not_read, guard_pages_and_holes_stop_it,
        the_end_of_a_file_stops_it, untouched_pages_stay_so, a_userfaultfd_sees_no_event,
        changed_code_is_translated_again, code_that_the_burst_changes_never_runs_stale,
        another_thread_may_take_memory_away, the_program_gets_its_own_faults_and_no_others,
        no_burst_runs_in_a_pause_or_while_faults_are_ignored);
}
