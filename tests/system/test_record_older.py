"""Recording falls back on the oldest kernel, and the agent suits every supported C library."""

import platform

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes
from test_record_attach import FAULTS_PER_THREAD
from test_record_attach import Case as AttachCase


class OldestKernel(AttachCase):
    """A preloaded library refuses what Linux 4.18 would."""

    def setUp(self):
        super().setUp()
        self.refusals = self.dir / "refusals"
        self.mock = self.workload("linux_4_18.c", "-shared", "-fPIC")
        self.env.update(LD_PRELOAD=str(self.mock), REFUSALS=str(self.refusals))

    def assert_fell_back_from(self, feature):
        self.assertIn(feature, self.refusals.read_text().split())

    @in_every_mode
    def test_time_has_its_functions(self):
        self.refusals.unlink(missing_ok=True)
        if self.mode == TIMER:
            # The agent calls only what is loaded after it.
            del self.env["LD_PRELOAD"]
        self.record(self.workload("baseline.c", "-Wl,--no-as-needed", self.mock), flags=["-g"])
        self.assert_profile(hot_a=300, hot_b=100)
        if self.mode == KERNEL:
            self.assert_fell_back_from("attr")
        elif self.mode == TIMER and platform.machine() == "x86_64":
            self.assert_fell_back_from("prctl")

    @in_modes(TIMER)
    def test_short_threads_are_sampled_by_the_ticks_that_find_them(self):
        """On a busy machine they get the processor just after a tick, so most are never found.
        The kernel's own count of ticks says how many were, and the rest must be owned up to."""
        del self.env["LD_PRELOAD"]
        self.record(self.workload("many_threads.c", "-Wl,--no-as-needed", self.mock), "ticked")
        ticked_ms = int((self.dir / "ticked").read_text())
        self.assert_profile(hot_short=ticked_ms, hot_last=100, in_bursts={"hot_short"})
        self.assert_accounted_for(520)

    @in_modes(KERNEL)
    def test_attaching_counts_each_thread_and_sees_the_end(self):
        with self.server(self.workload("server.c"), 4) as server:
            threads, summary = self.record_to_its_end(server, "-e", "page-faults")
        self.assertEqual(self.values("function")["hot_touch"], threads * FAULTS_PER_THREAD, summary)
        self.assert_fell_back_from("call")


class CLibrary(recording.Case):
    @in_modes(AGENT, TIMER)
    def test_the_program_gets_the_versions_that_it_would_alone(self):
        program = self.workload("newer_calls.c")
        self.assertEqual(self.run_command(program).stdout, "ok\n")
        (self.dir / "script").unlink()
        self.record(program)
        (self.dir / "script").unlink()


if __name__ == "__main__":
    harness.main()
