"""Programs that use signals and stacks in ways that could clash with the agent's."""

import signal

import harness
import recording
from recording import in_every_mode


class Signals(recording.Case):
    @in_every_mode
    def test_all_blocked(self):
        self.record(self.workload("block_signals.c"))
        self.assert_profile(hot_blocked=300, hot_main=100)

    @in_every_mode
    def test_all_blocked_from_the_start(self):
        def block_all():
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())

        self.record(self.workload("brief.c"), preexec_fn=block_all)
        self.assert_profile(hot_brief=100)

    @in_every_mode
    def test_all_blocked_in_a_handler(self):
        self.record(self.workload("busy_handler.c"))
        self.assert_profile(hot_handler=100, hot_after=100)

    @in_every_mode
    def test_own_handlers(self):
        self.record(self.workload("own_handlers.c"))
        self.assert_profile(hot_handlers=400)

    @in_every_mode
    def test_all_reset(self):
        self.record(self.workload("reset_signals.c"), "libc")
        self.assert_profile(hot_reset=400)

    @in_every_mode
    def test_all_reset_by_system_call(self):
        self.record(self.workload("reset_signals.c"), "raw")
        self.assert_accounted_for(400)

    @in_every_mode
    def test_no_call_is_interrupted(self):
        self.record(self.workload("no_eintr.c"))
        self.assert_profile(hot_between=400, in_bursts={"hot_between"})


class OwnSigurg(recording.Case):
    def check(self, use):
        self.record(self.workload("own_sigurg.c"), use)
        self.assert_profile(hot_urgent=100)

    def check_held_back(self, use):
        """A timer has no ring to fill while the program's signal is pending, which is half the
        time here. That half must be owned up to, and not charged to another function."""
        if self.mode != recording.TIMER:
            return self.check(use)
        self.record(self.workload("own_sigurg.c"), use)
        self.assert_profile(hot_urgent=50, pthread_sigmask=0)
        self.assert_accounted_for(100)

    @in_every_mode
    def test_one_shot_handler(self):
        self.check("handler")

    @in_every_mode
    def test_pending_while_blocked(self):
        self.check_held_back("mask")

    @in_every_mode
    def test_sigsuspend(self):
        self.check("sigsuspend")

    @in_every_mode
    def test_sigwait_in_another_thread(self):
        self.check("sigwait")

    @in_every_mode
    def test_signalfd(self):
        self.record(self.workload("own_sigurg.c"), "signalfd")
        self.assert_accounted_for(100)

    @in_every_mode
    def test_ignored_and_blocked_across_exec(self):
        self.check("exec")


class Stacks(recording.Case):
    @in_every_mode
    def test_deep(self):
        self.record(self.workload("deep_recursion.c"))
        self.assert_profile(hot_leaf=400)

    @in_every_mode
    def test_tiny(self):
        self.record(self.workload("tiny_stack.c", "-Wl,-z,now"))
        self.assert_profile(hot_tiny=400)

    @in_every_mode
    def test_overflow_caught_on_own_signal_stack(self):
        self.record(self.workload("stack_overflow.c"))
        self.assert_profile(hot_before=60, hot_handler=60, hot_after=60)


if __name__ == "__main__":
    harness.main()
