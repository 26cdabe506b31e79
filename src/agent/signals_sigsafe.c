#include "agent/signals.h"

#include "agent/agent.h"
#include "agent/libc.h"

#include <errno.h>
#include <string.h>

/* A new action goes into the next entry and is then published, so the handler needs no lock. */
#define ACTION_ENTRIES 8

static struct sigaction actions[ACTION_ENTRIES];
static _Atomic unsigned actions_begun;
static _Atomic unsigned current_action;

HOTLINE_THREAD_LOCAL volatile bool hotline_seems_blocked;
static HOTLINE_THREAD_LOCAL volatile bool is_holding_back;

/* Makes the signal pending again and blocks it for real, which pauses this thread's sampling. */
static void hold_back(const siginfo_t *info, ucontext_t *context)
{
    sigaddset(&context->uc_sigmask, HOTLINE_AGENT_SIGNAL);
    hotline_send_again(info);
    is_holding_back = true;
    hotline_agent_fall_short(HOTLINE_SHORTFALL_THREAD_PAUSED);
}

static void deliver(siginfo_t *info, ucontext_t *context)
{
    const struct sigaction action = hotline_signals_action();
    if (!hotline_is_handler(&action))
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        hotline_signals_set_action(&(struct sigaction){.sa_handler = SIG_DFL});
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&mask, HOTLINE_AGENT_SIGNAL);
    hotline_libc()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
    const bool seemed_blocked = hotline_seems_blocked;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(HOTLINE_AGENT_SIGNAL, info, context);
    else
        action.sa_handler(HOTLINE_AGENT_SIGNAL);
    hotline_seems_blocked = seemed_blocked;
}

static void handle_signal(int signal_number, siginfo_t *info, void *interrupted)
{
    ucontext_t *context = interrupted;
    const int saved_errno = errno;
    if (hotline_trigger_sent(info)) {
        hotline_agent_collect(info, context);
        errno = saved_errno;
        hotline_bursts_run_if_due(context);
        const struct sigaction *action = &actions[current_action];
        if (hotline_wants_samples(action))
            action->sa_sigaction(signal_number, info, context);
    } else if (hotline_seems_blocked && !sigismember(&context->uc_sigmask, signal_number)) {
        /* If the mask to return to blocks it, a call such as sigsuspend let it in on purpose. */
        hold_back(info, context);
    } else {
        deliver(info, context);
        return;
    }
    errno = saved_errno;
}

struct sigaction hotline_signals_action(void)
{
    return actions[current_action];
}

void hotline_signals_set_action(const struct sigaction *action)
{
    const unsigned entry = ++actions_begun % ACTION_ENTRIES;
    actions[entry] = *action;
    current_action = entry;

    /* Samples never interrupt a system call, so restarting can follow the program's wish. */
    const int restart = hotline_is_handler(action) ? action->sa_flags & SA_RESTART : SA_RESTART;
    struct sigaction ours = {.sa_sigaction = handle_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | restart};
    /* Unlike sigfillset, this also keeps cancellation out of the handler. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    hotline_libc()->sigaction(HOTLINE_AGENT_SIGNAL, &ours, NULL);
}

void hotline_signals_take_over(void)
{
    struct sigaction inherited;
    hotline_libc()->sigaction(HOTLINE_AGENT_SIGNAL, NULL, &inherited);
    hotline_signals_set_action(&inherited);
}

bool hotline_signals_block(bool blocked)
{
    sigset_t ours, before;
    sigemptyset(&ours);
    sigaddset(&ours, HOTLINE_AGENT_SIGNAL);
    hotline_libc()->pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &ours, &before);
    return sigismember(&before, HOTLINE_AGENT_SIGNAL);
}

void hotline_signals_restore_after(bool was_blocked, uintptr_t function)
{
    hotline_delayed_tick_ip = function;
    hotline_signals_block(was_blocked);
    hotline_delayed_tick_ip = 0;
}

bool hotline_signals_begin_inheriting(void)
{
    return hotline_seems_blocked && hotline_agent_owns_process() && !hotline_signals_block(true);
}

void hotline_signals_end_inheriting(bool began)
{
    if (began)
        hotline_signals_block(false);
}

void hotline_signals_resume(void)
{
    if (!is_holding_back)
        return;
    is_holding_back = false;
    hotline_signals_block(false);
}
