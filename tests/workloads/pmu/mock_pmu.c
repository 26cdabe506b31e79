/* A PMU for machines that have none, to be preloaded. It stands behind syscall(), through which
 * alone Hotline opens counters. $MOCK_PMU is a folder that tests/system/pmu_families.py writes:
 * `devices` for sysfs, `cpuinfo`, and `rules` for the attributes that the processor accepts.
 *
 * Each hardware event is really a software clock that samples the registers. The mock knows one
 * loop, "1: mov (%rax),%rax; dec %rcx; jnz 1b", takes each of its loads for a miss, and reads from
 * %rcx how many there were. From that it writes the processor's records into a ring of its own. So
 * threads, times and addresses are real, and the counts are the program's.
 *
 * The same loop may begin with "lock incl (%rax)". Then the threads count as running at once, on a
 * core each: the access finds its line in another core if another thread has used that line too. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define SYSFS "/sys/bus/event_source/devices"

enum {
    MOST_FDS = 8192,
    PAGE = 4096,
    LARGE_PAGE = 65536,
    CLOCK_NS = 250000,
    LATENCY = 300,
    STEPS_PER_TICK = 2500, /* of the loop that increments */
    MOST_THREADS = 8
};
enum {
    ALL_REGISTERS = 0xff01ff,
    AX = 0,
    CX = 2,
    IP = 8,
    LOOP_BYTES = 8,
    BRANCH_AT = 6
};

struct rule {
    unsigned type, first_cpu, last_cpu, highest_precision;
    unsigned long long config, mask, counters;
    char traits[200];
};

static struct counter {
    bool is_open, is_mock;
    struct rule rule;
    struct perf_event_attr attr;
    int cpu;
    pid_t tid;
    uint64_t id, value, unsampled, steps_left, turn;
    struct perf_event_mmap_page *clock, *ring;
    size_t clock_bytes, ring_bytes;
    uint8_t *aux;
    struct counter *output;
} counters[MOST_FDS];
static int fd_limit;

static struct {
    void *start;
    size_t charge;
} locked[MOST_FDS];

static bool has(const struct rule *rule, const char *trait)
{
    return strstr(rule->traits, trait);
}

static const char *own_file(const char *name, const char *rest, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s", getenv("MOCK_PMU"), name, rest);
    return path;
}

static const char *redirect(const char *name, char path[PATH_MAX])
{
    if (strncmp(name, SYSFS, strlen(SYSFS)) == 0)
        return own_file("devices", name + strlen(SYSFS), path);
    return strcmp(name, "/proc/cpuinfo") == 0 ? own_file("cpuinfo", "", path) : name;
}

FILE *fopen(const char *name, const char *mode)
{
    return REAL(fopen)(redirect(name, (char[PATH_MAX]){0}), mode);
}

DIR *opendir(const char *name)
{
    return REAL(opendir)(redirect(name, (char[PATH_MAX]){0}));
}

int openat(int folder, const char *name, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const mode_t mode =
        flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return REAL(openat)(folder, redirect(name, (char[PATH_MAX]){0}), flags, mode);
}

static bool read_rule(FILE *file, struct rule *rule)
{
    char line[sizeof rule->traits], *rest = line;
    if (!fgets(line, sizeof line, file))
        return false;
    rule->type = (unsigned)strtoul(rest, &rest, 10);
    rule->config = strtoull(rest, &rest, 16);
    rule->mask = strtoull(rest, &rest, 16);
    rule->first_cpu = (unsigned)strtoul(rest, &rest, 10);
    rule->last_cpu = (unsigned)strtoul(rest, &rest, 10);
    rule->counters = strtoull(rest, &rest, 16);
    rule->highest_precision = (unsigned)strtoul(rest, &rest, 10);
    snprintf(rule->traits, sizeof rule->traits, "%s", rest);
    return true;
}

static bool find_rule(const struct perf_event_attr *attr, int cpu, struct rule *rule)
{
    FILE *file = fopen(own_file("rules", "", (char[PATH_MAX]){0}), "re");
    bool found = false;
    while (!found && read_rule(file, rule))
        found = rule->type == attr->type && (attr->config & rule->mask) == rule->config &&
                (cpu < 0 || ((unsigned)cpu >= rule->first_cpu && (unsigned)cpu <= rule->last_cpu));
    fclose(file);
    return found;
}

/* The errno, as the drivers in Linux's arch/x86/events and drivers/perf give it. */
static int refusal(struct rule *rule, const struct perf_event_attr *attr, int group_fd)
{
    if (attr->precise_ip > rule->highest_precision)
        return EOPNOTSUPP;
    if (attr->precise_ip == 3 && has(rule, "pdist") && !(rule->counters &= 1))
        return EINVAL;
    if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK && !has(rule, "lbr"))
        return EOPNOTSUPP;
    if (has(rule, "needs-leader") && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
        (group_fd < 0 || !has(&counters[group_fd].rule, "auxiliary")))
        return ENODATA;
    if (group_fd >= 0 && (counters[group_fd].attr.inherit != attr->inherit ||
                          counters[group_fd].attr.clockid != attr->clockid))
        return EINVAL;
    if (has(rule, "ibs") && ((!attr->freq && attr->sample_period % 16) || !attr->sample_period ||
                             ((attr->exclude_kernel || attr->exclude_hv) && !(attr->config2 & 1))))
        return EINVAL;
    return (attr->freq && has(rule, "fixed-period")) || has(rule, "system-wide") ? EINVAL : 0;
}

static long open_clock(struct counter *counter)
{
    struct perf_event_attr clock = counter->attr;
    clock.type = PERF_TYPE_SOFTWARE;
    clock.config = clock.config1 = clock.config2 = clock.branch_sample_type = 0;
    clock.freq = clock.precise_ip = clock.sample_id_all = clock.aux_watermark = 0;
    clock.exclude_kernel = clock.exclude_hv = 1;
    clock.sample_period = counter->attr.sample_period ? CLOCK_NS : 0;
    clock.sample_type &= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
    clock.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER;
    clock.sample_regs_user = ALL_REGISTERS;
    clock.sample_regs_intr = 0;
    const long fd = REAL(syscall)(SYS_perf_event_open, &clock, counter->tid, counter->cpu, -1,
                                  PERF_FLAG_FD_CLOEXEC);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (fd >= 0 && clock.sample_period && (counter->cpu < 0 || CPU_ISSET(counter->cpu, &allowed))) {
        counter->clock_bytes = (clock.sample_stack_user ? 256 : 32) * PAGE;
        counter->clock = REAL(mmap)(NULL, PAGE + counter->clock_bytes, PROT_READ | PROT_WRITE,
                                    MAP_SHARED, (int)fd, 0);
        if (counter->clock == MAP_FAILED)
            abort();
    }
    REAL(syscall)(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &counter->id);
    return fd;
}

static bool translate_all(void);
static __thread bool has_woken;

long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    long words[6];
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    const struct perf_event_attr *attr = number == SYS_perf_event_open ? (void *)words[0] : NULL;
    struct counter counter = {.is_open = true, .tid = (pid_t)words[1], .cpu = (int)words[2]};
    counter.is_mock = attr && attr->type != PERF_TYPE_SOFTWARE;
    if (counter.is_mock) {
        counter.attr = *attr;
        errno = find_rule(attr, counter.cpu, &counter.rule)
                    ? refusal(&counter.rule, attr, (int)words[3])
                    : ENOENT;
        if (errno)
            return -1;
    }
    const long result = counter.is_mock ? open_clock(&counter)
                                        : REAL(syscall)(number, words[0], words[1], words[2],
                                                        words[3], words[4], words[5]);
    /* A kernel's ring holds all that happened before its reader looked at the clock, however long
     * that was kept from running after it woke. */
    if (number == SYS_clock_gettime && has_woken) {
        has_woken = false;
        translate_all();
    }
    if (attr && result >= 0 && result < MOST_FDS) {
        counters[result] = counter;
        fd_limit = result >= fd_limit ? (int)result + 1 : fd_limit;
    }
    return result;
}

static struct counter *counter_of(int fd)
{
    return fd >= 0 && fd < fd_limit && counters[fd].is_open ? &counters[fd] : NULL;
}

static uint64_t words[8192];
static size_t word_count;

static void put(uint64_t word)
{
    words[word_count++] = word;
}

static void publish(struct counter *counter, uint32_t type, uint16_t misc)
{
    const struct perf_event_header header = {type, misc, (uint16_t)(8 * word_count)};
    memcpy(words, &header, sizeof header);
    counter = counter->output ? counter->output : counter;
    struct perf_event_mmap_page *ring = counter->ring;
    if (!ring || ring->data_head - ring->data_tail + header.size > counter->ring_bytes)
        return;
    for (size_t i = 0; i < word_count; i++, ring->data_head += 8)
        memcpy((char *)ring + PAGE + ring->data_head % counter->ring_bytes, &words[i], 8);
}

struct tick {
    uint64_t task, time_ns, loop;
    const uint64_t *chain, *registers, *stack, *end;
    enum {
        FROM_MEMORY,
        FROM_FIRST_LEVEL,
        FROM_OTHER_CORE
    } origin;
};

static void put_range(const uint64_t *from, const uint64_t *to)
{
    while (from < to)
        put(*from++);
}

static void put_registers(const struct tick *tick, uint64_t mask, uint64_t ip)
{
    put(PERF_SAMPLE_REGS_ABI_64);
    for (int number = 0, index = 0; number < 24; index += ALL_REGISTERS >> number++ & 1)
        if (mask >> number & 1)
            put(number == IP ? ip : tick->registers[index]);
}

static void put_branches(const struct counter *counter, const struct tick *tick)
{
    const int count = has(&counter->rule, "withheld") ? 0 : 16;
    put((uint64_t)count);
    for (int i = 0; i < count; i++) {
        const bool is_wrong = has(&counter->rule, "wrong-paths") && i % 4 == 1;
        put(tick->loop + (is_wrong ? LOOP_BYTES : BRANCH_AT));
        put(tick->loop + (is_wrong ? 64 : 0));
        put((uint64_t)is_wrong << 24);
    }
}

static uint64_t data_source(const struct rule *rule, const struct tick *tick)
{
    const uint64_t hit = PERF_MEM_S(LVL, HIT),
                   locked_load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LOCK, LOCKED);
    if (has(rule, "stores"))
        return PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) |
               (tick->origin == FROM_FIRST_LEVEL ? hit : PERF_MEM_S(LVL, MISS));
    if (!has(rule, "timed") && !has(rule, "ibs"))
        return PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, NA);
    if (tick->origin == FROM_MEMORY)
        return PERF_MEM_S(OP, LOAD) | hit | PERF_MEM_S(LVL, LOC_RAM);
    if (tick->origin == FROM_FIRST_LEVEL)
        return locked_load | hit | PERF_MEM_S(LVL, L1);
    return locked_load | hit | PERF_MEM_S(LVL, L3) |
           (has(rule, "no-snoop") ? PERF_MEM_S(SNOOP, NA) : PERF_MEM_S(SNOOP, HITM));
}

static uint64_t latency_of(const struct tick *tick)
{
    return tick->origin == FROM_FIRST_LEVEL ? 0 : LATENCY;
}

static void write_sample(struct counter *counter, const struct tick *tick, uint64_t period)
{
    const struct rule *rule = &counter->rule;
    const uint64_t fields = counter->attr.sample_type;
    const bool is_exact = has(rule, "ibs") || (counter->attr.precise_ip > 1 && has(rule, "pebs"));
    const bool is_load = is_exact && (!has(rule, "ibs") || counter->turn++ % 3 == 0);
    const uint64_t ip = is_load ? tick->loop : tick->loop + 3;
    word_count = 1;
    const uint64_t first[][2] = {{PERF_SAMPLE_IDENTIFIER, counter->id},
                                 {PERF_SAMPLE_IP, ip},
                                 {PERF_SAMPLE_TID, tick->task},
                                 {PERF_SAMPLE_TIME, tick->time_ns},
                                 {PERF_SAMPLE_ADDR, is_load ? tick->registers[AX] : 0},
                                 {PERF_SAMPLE_PERIOD, period}};
    for (size_t i = 0; i < sizeof first / sizeof *first; i++)
        if (fields & first[i][0])
            put(first[i][1]);
    put_range(tick->chain, tick->registers - 1);
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        put_branches(counter, tick);
    if (fields & PERF_SAMPLE_REGS_USER)
        put_registers(tick, counter->attr.sample_regs_user, ip);
    put_range(tick->stack, tick->end);
    if (fields & PERF_SAMPLE_WEIGHT)
        put(is_load && (has(rule, "timed") || has(rule, "ibs")) ? latency_of(tick) : 0);
    if (fields & PERF_SAMPLE_DATA_SRC)
        put(is_load ? data_source(rule, tick) : PERF_MEM_S(OP, NA));
    if (fields & PERF_SAMPLE_REGS_INTR)
        put_registers(tick, counter->attr.sample_regs_intr, ip);
    publish(counter, PERF_RECORD_SAMPLE,
            PERF_RECORD_MISC_USER | (is_exact ? PERF_RECORD_MISC_EXACT_IP : 0));
}

/* A load as a Neoverse core records it. The filter drops the other two operations. */
static void write_spe_record(struct counter *counter, const struct tick *tick)
{
    struct perf_event_mmap_page *ring = counter->ring;
    if (counter->turn++ % 3 || !counter->aux || ring->aux_head - ring->aux_tail >= ring->aux_size)
        return;
    static const struct {
        uint64_t operation, events, source;
    } origins[] = {[FROM_MEMORY] = {0, 0x31e, 0xe},
                   [FROM_FIRST_LEVEL] = {0x06, 0x16, 0},
                   [FROM_OTHER_CORE] = {0x06, 0x11e, 0x9}};
    const uint64_t packets[][3] = {
        {0xb0, 8, tick->loop | 1ULL << 63},      {0x49, 1, origins[tick->origin].operation},
        {0x52, 2, origins[tick->origin].events}, {0x99, 2, 20},
        {0x98, 2, 20 + latency_of(tick)},        {0xb2, 8, tick->registers[AX]},
        {0x43, 1, origins[tick->origin].source}, {0x01, 0, 0}};
    uint8_t *at = memset(counter->aux + ring->aux_head % ring->aux_size, 0, 64);
    for (size_t i = 0; i < sizeof packets / sizeof *packets; at += packets[i++][1]) {
        *at++ = (uint8_t)packets[i][0];
        memcpy(at, &packets[i][2], packets[i][1]);
    }
    word_count = 1;
    put(ring->aux_head);
    put(64);
    put(0);
    put(tick->task);
    put(tick->time_ns);
    ring->aux_head += 64;
    publish(counter, PERF_RECORD_AUX, 0);
}

static bool increments;

/* 0 if the thread is not in the loop. The answer must outlast the process. */
static uint64_t loop_around(pid_t pid, uint64_t ip)
{
    static const uint8_t loops[2][LOOP_BYTES] = {{0x48, 0x8b, 0x00, 0x48, 0xff, 0xc9, 0x75, 0xf8},
                                                 {0xf0, 0xff, 0x00, 0x48, 0xff, 0xc9, 0x75, 0xf8}};
    static uint64_t found;
    uint8_t code[2 * LOOP_BYTES];
    const struct iovec here = {code, sizeof code}, there = {(void *)(ip - BRANCH_AT), sizeof code};
    if (!found && process_vm_readv(pid, &here, 1, &there, 1, 0) == sizeof code) {
        const uint8_t *match = memmem(code, sizeof code, loops[1], LOOP_BYTES);
        increments = match;
        match = match ? match : memmem(code, sizeof code, loops[0], LOOP_BYTES);
        found = match ? ip - BRANCH_AT + (uint64_t)(match - code) : 0;
    }
    return ip - found < LOOP_BYTES ? found : 0;
}

static bool is_shared(const struct tick *tick)
{
    static struct {
        uint64_t task, line;
    } users[MOST_THREADS];
    const uint64_t line = tick->registers[AX] / 64;
    size_t own = 0;
    while (own < MOST_THREADS - 1 && users[own].task && users[own].task != tick->task)
        own++;
    users[own].task = tick->task;
    users[own].line = line;
    for (size_t i = 0; i < MOST_THREADS; i++)
        if (i != own && users[i].line == line)
            return true;
    return false;
}

static uint64_t increments_in(const struct rule *rule, struct tick *tick)
{
    tick->origin = is_shared(tick) ? FROM_OTHER_CORE : FROM_FIRST_LEVEL;
    if (has(rule, "operations"))
        return 3 * STEPS_PER_TICK;
    if (has(rule, "timed"))
        return tick->origin == FROM_OTHER_CORE ? STEPS_PER_TICK / 8 : 0;
    return has(rule, "stores") ? STEPS_PER_TICK : 0;
}

static void take_tick(struct counter *counter, struct tick *tick)
{
    const struct rule *rule = &counter->rule;
    const pid_t pid = (pid_t)(uint32_t)tick->task;
    const uint64_t period = counter->attr.sample_period, left = tick->registers[CX];
    uint64_t events = 3 * period; /* of Hotline's own trial, which misses all the time */
    tick->loop = pid == getpid() ? tick->registers[IP] : loop_around(pid, tick->registers[IP]);
    if (!tick->loop || has(rule, "dead"))
        return;
    if (pid != getpid() && increments) {
        events = increments_in(rule, tick);
    } else if (pid != getpid()) {
        events = left <= counter->steps_left ? counter->steps_left - left : counter->steps_left;
        counter->steps_left = left;
        events *= has(rule, "operations") ? 3 : has(rule, "steps") ? 1 : 0;
        events = has(rule, "timed") ? events / 8 : has(rule, "miscounts") ? 4 * events : events;
    }
    counter->value += events;
    if (counter->attr.freq && events)
        write_sample(counter, tick, events);
    for (counter->unsampled += events; !counter->attr.freq && counter->unsampled >= period;
         counter->unsampled -= period)
        has(rule, "arm-spe") ? write_spe_record(counter, tick)
                             : write_sample(counter, tick, period);
}

static void translate(struct counter *counter)
{
    static uint64_t record[8192];
    struct perf_event_mmap_page *clock = counter->clock;
    while (clock->data_tail < __atomic_load_n(&clock->data_head, __ATOMIC_ACQUIRE)) {
        struct perf_event_header header;
        const char *data = (char *)clock + PAGE;
        memcpy(&header, data + clock->data_tail % counter->clock_bytes, sizeof header);
        for (size_t i = 0; i < header.size / 8U; i++)
            memcpy(&record[i], data + (clock->data_tail + 8 * i) % counter->clock_bytes, 8);
        __atomic_store_n(&clock->data_tail, clock->data_tail + header.size, __ATOMIC_RELEASE);
        if (header.type != PERF_RECORD_SAMPLE)
            continue;
        const uint64_t *chain = record + 3;
        const uint64_t *registers =
            chain + (counter->attr.sample_type & PERF_SAMPLE_CALLCHAIN ? 1 + *chain : 0) + 1;
        take_tick(counter, &(struct tick){record[1], record[2], 0, chain, registers,
                                          registers + __builtin_popcount(ALL_REGISTERS),
                                          record + header.size / 8, FROM_MEMORY});
    }
}

static bool translate_all(void)
{
    bool any = false;
    for (int fd = 0; fd < fd_limit; fd++) {
        if (counters[fd].is_open && counters[fd].clock) {
            translate(&counters[fd]);
            any = true;
        }
    }
    return any;
}

int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    const struct timespec brief = {.tv_nsec = 5000000};
    const int result = REAL(ppoll)(fds, count, translate_all() ? &brief : timeout, mask);
    const int cause = errno;
    has_woken = translate_all();
    errno = cause;
    return result;
}

int ioctl(int fd, unsigned long request, void *argument)
{
    struct counter *counter = counter_of(fd);
    if (counter && counter->is_mock && request == PERF_EVENT_IOC_SET_OUTPUT) {
        counter->output = counter_of((int)(long)argument);
        return counter->output->cpu == counter->cpu ? 0 : (errno = EINVAL, -1);
    }
    const int result = (int)REAL(syscall)(SYS_ioctl, fd, request, argument);
    if (counter && counter->clock && !result)
        translate(counter);
    return result;
}

/* As the kernel does it: the most constrained events first, each on the first counter that is free.
 */
static bool all_have_counters(int cpu)
{
    uint64_t taken = 0;
    for (int choices = 1; choices <= 64; choices++) {
        for (int fd = 0; fd < fd_limit; fd++) {
            const struct counter *other = &counters[fd];
            if (!other->is_open || other->cpu != cpu ||
                __builtin_popcountll(other->rule.counters) != choices)
                continue;
            const uint64_t unused = other->rule.counters & ~taken;
            if (!unused)
                return false;
            taken |= unused & -unused;
        }
    }
    return true;
}

ssize_t read(int fd, void *buffer, size_t size_bytes)
{
    const ssize_t result = REAL(read)(fd, buffer, size_bytes);
    const struct counter *counter = counter_of(fd);
    uint64_t *values = buffer;
    if (counter && counter->is_mock && result >= 8)
        values[0] = counter->value;
    if (counter && counter->is_mock && result >= 24 && !all_have_counters(counter->cpu))
        values[2] /= 2;
    return result;
}

/* $MOCK_LOCKED_KB limits the rings, which it counts in pages of 64 KiB. */
static bool may_lock(size_t charge)
{
    const char *limit = getenv("MOCK_LOCKED_KB");
    for (int fd = 0; fd < MOST_FDS; fd++)
        charge += locked[fd].charge;
    return !limit || charge <= strtoull(limit, NULL, 10) * 1024;
}

void *mmap(void *address, size_t size_bytes, int protection, int flags, int fd, off_t offset)
{
    struct counter *counter = counter_of(fd);
    if (!counter)
        return REAL(mmap)(address, size_bytes, protection, flags, fd, offset);
    const size_t data_bytes = offset ? size_bytes : size_bytes - PAGE;
    const size_t charge = (data_bytes + LARGE_PAGE - 1) / LARGE_PAGE * LARGE_PAGE + LARGE_PAGE;
    if (!may_lock(charge))
        return errno = EPERM, MAP_FAILED;
    void *memory =
        counter->is_mock
            ? REAL(mmap)(NULL, size_bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
            : REAL(mmap)(address, size_bytes, protection, flags, fd, offset);
    if (memory == MAP_FAILED)
        return memory;
    if (offset) {
        counter->aux = memory;
        return memory;
    }
    locked[fd].start = counter->ring = memory;
    locked[fd].charge = charge;
    counter->ring_bytes = data_bytes;
    FILE *log = fopen(own_file("rings", "", (char[PATH_MAX]){0}), "ae");
    fprintf(log, "%d %zu\n", counter->cpu, data_bytes);
    fclose(log);
    return memory;
}

int munmap(void *address, size_t size_bytes)
{
    for (int fd = 0; fd < fd_limit; fd++) {
        if (locked[fd].start == address) {
            locked[fd].charge = 0;
            locked[fd].start = counters[fd].ring = NULL;
        }
    }
    return REAL(munmap)(address, size_bytes);
}

int close(int fd)
{
    struct counter *counter = counter_of(fd);
    if (counter && counter->clock)
        REAL(munmap)(counter->clock, PAGE + counter->clock_bytes);
    if (counter)
        *counter = (struct counter){0};
    return REAL(close)(fd);
}
