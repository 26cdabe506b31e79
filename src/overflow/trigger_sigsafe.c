#include "overflow/trigger.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/descriptor.h"
#include "base/map.h"
#include "event/open.h"
#include "overflow/arch.h"

#include <fcntl.h>
#include <sys/ioctl.h>

/* Until its first tick in user mode a counter repeats its first period, and a shorter one than
 * this would keep the thread busy with interrupts. */
#define SHORTEST_FIRST_PERIOD_NS 20000
#define LARGEST_RECORD_WORDS 24

/* Its address marks the signals of our timers. */
static char timer_tag;

static uint64_t random_first_period(const struct hotline_trigger *trigger)
{
    const uint64_t period = trigger->plan->attr.sample_period;
    const uint64_t first = hotline_hash(hotline_now_ns() ^ (uint64_t)trigger->tid) % period + 1;
    return first < SHORTEST_FIRST_PERIOD_NS ? first + period : first;
}

bool hotline_route_overflows(int fd, pid_t tid, int signal_number)
{
    const struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = tid};
    return fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, signal_number) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

static bool start_end_counter(const struct hotline_trigger *trigger, enum perf_sw_ids config,
                              struct hotline_perf_ring *ring)
{
    struct perf_event_attr attr = trigger->plan->attr;
    attr.config = config;
    const int fd = hotline_perf_open(&attr, trigger->tid, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    if (fd < 0)
        return false;
    const bool started = hotline_perf_ring_map(ring, fd, 0) &&
                         hotline_route_overflows(fd, trigger->tid, trigger->signal_number);
    hotline_fd_discard(fd);
    return started;
}

static bool start_signals(struct hotline_trigger *trigger, int fd)
{
    const struct perf_event_attr *attr = &trigger->plan->attr;
    if (attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_PAGE_FAULTS)
        return hotline_route_overflows(fd, trigger->tid, trigger->signal_number);
    return start_end_counter(trigger, PERF_COUNT_SW_PAGE_FAULTS_MIN, &trigger->fault_ends.minor) &&
           start_end_counter(trigger, PERF_COUNT_SW_PAGE_FAULTS_MAJ, &trigger->fault_ends.major);
}

uint64_t hotline_kernel_tick_ns(void)
{
    struct timespec resolution = {0};
    syscall(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    return hotline_timespec_ns(resolution);
}

static uint64_t thread_time_ns(const struct hotline_trigger *trigger,
                               enum hotline_thread_clock_kind kind)
{
    return hotline_clock_ns(hotline_thread_clock(trigger->tid, kind));
}

/* In this order, a tick between the readings can only make the kernel's too low, and that once. */
static void read_ticked_times(struct hotline_trigger *trigger)
{
    const uint64_t both_ns = thread_time_ns(trigger, HOTLINE_THREAD_CLOCK_USER_AND_KERNEL);
    trigger->timer_user_ns = thread_time_ns(trigger, HOTLINE_THREAD_CLOCK_USER);
    trigger->timer_kernel_ns = HOTLINE_MAX(both_ns - HOTLINE_MIN(trigger->timer_user_ns, both_ns),
                                           trigger->timer_kernel_ns);
}

/* System calls, because glibc's timer_create may allocate. */
bool hotline_trigger_create_timer(const struct hotline_trigger *trigger, clockid_t clock,
                                  int *timer)
{
    struct sigevent notification = {.sigev_notify = SIGEV_THREAD_ID,
                                    .sigev_signo = trigger->signal_number,
                                    .sigev_value.sival_ptr = &timer_tag};
    notification._sigev_un._tid = trigger->tid;
    return syscall(SYS_timer_create, clock, &notification, timer) == 0;
}

void hotline_trigger_raise(const struct hotline_trigger *trigger)
{
    const siginfo_t info = {.si_signo = trigger->signal_number, .si_code = POLL_IN};
    syscall(SYS_rt_tgsigqueueinfo, getpid(), trigger->tid, info.si_signo, &info);
}

static bool start_timer(struct hotline_trigger *trigger)
{
    const clockid_t clock = hotline_thread_clock(trigger->tid, HOTLINE_THREAD_CLOCK_SCHEDULER);
    if (!hotline_trigger_create_timer(trigger, clock, &trigger->timer))
        return false;
    trigger->has_timer = true;
    if (trigger->kind == HOTLINE_TRIGGER_OFF)
        trigger->kind = HOTLINE_TRIGGER_TIMER;
    else
        read_ticked_times(trigger);
    /* Timers fire on the first kernel tick after they expire, which is random enough for periods
     * up to a tick. The least delay keeps the timer from expiring within this very call. */
    const uint64_t tick = hotline_kernel_tick_ns();
    /* Beside a counter it must see every tick, to tell where those in the kernel fell. */
    const bool is_alone = trigger->kind == HOTLINE_TRIGGER_TIMER;
    const uint64_t period = is_alone ? trigger->plan->attr.sample_period : SHORTEST_FIRST_PERIOD_NS;
    const uint64_t first = is_alone ? random_first_period(trigger) : 0;
    const struct itimerspec times = {
        .it_interval = hotline_ns_timespec(period),
        .it_value =
            hotline_ns_timespec(HOTLINE_MAX(first, tick) - tick + SHORTEST_FIRST_PERIOD_NS)};
    if (syscall(SYS_timer_settime, trigger->timer, 0, &times, NULL) == 0)
        return true;
    hotline_trigger_stop(trigger);
    return false;
}

static bool start_counter(struct hotline_trigger *trigger, bool random_start)
{
    struct perf_event_attr attr = trigger->plan->attr;
    attr.disabled = 1;
    const int fd = hotline_perf_open(&attr, trigger->tid, HOTLINE_ANY_CPU, HOTLINE_NO_GROUP);
    if (fd < 0)
        return false;
    trigger->kind = HOTLINE_TRIGGER_COUNTER;
    bool started = hotline_perf_ring_map(&trigger->ring, fd, (size_t)getpagesize()) &&
                   start_signals(trigger, fd);
    if (started && random_start && (trigger->held = hotline_held_fd_put(fd))) {
        trigger->first_period = random_first_period(trigger);
        started = ioctl(fd, PERF_EVENT_IOC_PERIOD, &trigger->first_period) == 0;
    }
    started = started && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
    hotline_fd_discard(fd);
    if (!started)
        hotline_trigger_stop(trigger);
    return started && (!trigger->plan->adds_kernel_time || start_timer(trigger));
}

bool hotline_trigger_start(struct hotline_trigger *trigger, const struct hotline_trigger_plan *plan,
                           pid_t tid, int signal_number)
{
    *trigger = (struct hotline_trigger){.plan = plan, .tid = tid, .signal_number = signal_number};
    return plan->is_idle || (!plan->use_timer && start_counter(trigger, plan->is_clock)) ||
           (plan->is_clock && start_timer(trigger));
}

void hotline_trigger_stop(struct hotline_trigger *trigger)
{
    const int fd = hotline_held_fd_take(trigger->held);
    if (fd >= 0)
        hotline_fd_discard(fd);
    hotline_perf_ring_unmap(&trigger->ring);
    hotline_perf_ring_unmap(&trigger->fault_ends.minor);
    hotline_perf_ring_unmap(&trigger->fault_ends.major);
    if (trigger->has_timer)
        syscall(SYS_timer_delete, trigger->timer);
    trigger->has_timer = false;
    trigger->kind = HOTLINE_TRIGGER_OFF;
    trigger->held = HOTLINE_NO_FD_SLOT;
    trigger->first_period = 0;
}

static void switch_to_steady_period(struct hotline_trigger *trigger)
{
    const int fd = hotline_held_fd_take(trigger->held);
    trigger->held = HOTLINE_NO_FD_SLOT;
    trigger->first_period = 0;
    if (fd < 0) {
        hotline_trigger_stop(trigger);
        if (!start_counter(trigger, false))
            start_timer(trigger);
        return;
    }
    ioctl(fd, PERF_EVENT_IOC_PERIOD, &trigger->plan->attr.sample_period);
    hotline_fd_discard(fd);
    /* Repeats of the first period are not samples. */
    struct perf_event_header repeat;
    while (hotline_perf_ring_pop(&trigger->ring, &repeat, sizeof repeat))
        ;
}

/* Leaves the times since the last sample in this one. */
static void make_times_relative(struct hotline_trigger *trigger, struct hotline_perf_sample *sample)
{
    sample->enabled_ns -= trigger->enabled_ns;
    sample->running_ns -= trigger->running_ns;
    trigger->enabled_ns += sample->enabled_ns;
    trigger->running_ns += sample->running_ns;
}

bool hotline_trigger_next(struct hotline_trigger *trigger, struct hotline_perf_sample *sample)
{
    union {
        struct perf_event_header header;
        struct hotline_perf_lost lost;
        uint64_t words[LARGEST_RECORD_WORDS];
    } record;
    while (trigger->kind == HOTLINE_TRIGGER_COUNTER &&
           hotline_perf_ring_pop(&trigger->ring, &record.header, sizeof record)) {
        if (record.header.type == PERF_RECORD_LOST)
            trigger->lost_samples += record.lost.count;
        trigger->throttles += record.header.type == PERF_RECORD_THROTTLE;
        if (record.header.type != PERF_RECORD_SAMPLE)
            continue;
        *sample = hotline_perf_sample_decode(&trigger->plan->attr, &record.header);
        make_times_relative(trigger, sample);
        if (!trigger->first_period)
            return true;
        /* If the first tick fell in the kernel, counting a repeat would pass that time off as the
         * program's. */
        const bool is_first_tick = sample->count < 2 * trigger->first_period;
        switch_to_steady_period(trigger);
        if (is_first_tick)
            return true;
    }
    return false;
}

/* A sample weighs the time that really passed, since the tick and not the period sets the pace.
 * Two weigh one interval instead. For a thread's first, that makes up on average for its end. And
 * if ticks in user mode brought no signal, it was blocked, and that time was spent elsewhere. */
static uint64_t weigh_tick(struct hotline_trigger *trigger)
{
    const uint64_t period = trigger->plan->attr.sample_period, tick = hotline_kernel_tick_ns();
    const uint64_t cpu_ns = thread_time_ns(trigger, HOTLINE_THREAD_CLOCK_SCHEDULER);
    const uint64_t user_ns = thread_time_ns(trigger, HOTLINE_THREAD_CLOCK_USER);
    const bool was_blocked = user_ns - trigger->timer_user_ns > 2 * (period + tick);
    const uint64_t weight = trigger->timer_cpu_ns && !was_blocked ? cpu_ns - trigger->timer_cpu_ns
                                                                  : HOTLINE_MAX(period, tick);
    trigger->timer_cpu_ns = cpu_ns;
    trigger->timer_user_ns = user_ns;
    return weight;
}

void hotline_trigger_forget_time(struct hotline_trigger *trigger)
{
    trigger->timer_cpu_ns = 0;
}

/* 0 for a tick in user mode, which the counter covers. The kernel charges a whole tick to a thread
 * that got the processor late in it, so ticks only tell how to divide the time that really passed.
 * A thread's first keeps its length, which makes up on average for the thread's end. */
static uint64_t weigh_kernel_ticks(struct hotline_trigger *trigger)
{
    const uint64_t last_cpu_ns = trigger->timer_cpu_ns, last_user_ns = trigger->timer_user_ns,
                   last_kernel_ns = trigger->timer_kernel_ns;
    read_ticked_times(trigger);
    trigger->timer_cpu_ns = thread_time_ns(trigger, HOTLINE_THREAD_CLOCK_SCHEDULER);
    const uint64_t kernel_ns = trigger->timer_kernel_ns - last_kernel_ns;
    if (kernel_ns < hotline_kernel_tick_ns() / 2) {
        trigger->timer_kernel_ns = last_kernel_ns;
        return 0;
    }
    if (!last_cpu_ns)
        return kernel_ns;
    const double share =
        (double)kernel_ns / (double)(kernel_ns + trigger->timer_user_ns - last_user_ns);
    return (uint64_t)(share * (double)(trigger->timer_cpu_ns - last_cpu_ns));
}

bool hotline_trigger_tick(struct hotline_trigger *trigger, const siginfo_t *info,
                          const ucontext_t *context, struct hotline_perf_sample *sample)
{
    if (!trigger->has_timer || info->si_code != SI_TIMER || info->si_timerid != trigger->timer)
        return false;
    *sample = (struct hotline_perf_sample){.ip = HOTLINE_CONTEXT_IP(context),
                                           .time_ns = hotline_now_ns(),
                                           .in_kernel = trigger->kind != HOTLINE_TRIGGER_TIMER,
                                           .weight = trigger->kind == HOTLINE_TRIGGER_TIMER
                                                         ? weigh_tick(trigger)
                                                         : weigh_kernel_ticks(trigger)};
    return sample->weight != 0;
}

bool hotline_trigger_sent(const siginfo_t *info)
{
    return info->si_code == POLL_IN ||
           (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_tag);
}
