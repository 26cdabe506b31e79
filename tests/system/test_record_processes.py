"""Recording follows threads and processes, and leaves what they inherit as it was."""

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes


class Threads(recording.Case):
    @in_modes(AGENT, TIMER)
    def test_short_threads_are_sampled_by_the_agent(self):
        if self.mode == TIMER:
            recording.require_fine_timer()
        self.record(self.workload("many_threads.c"))
        self.assert_profile(hot_short=420, hot_last=100, in_bursts={"hot_short"})
        self.assert_accounted_for(520)

    @in_every_mode
    def test_unusual_starts_and_ends(self):
        self.record(self.workload("thread_lives.c"))
        self.assert_profile(
            hot_c11=60, hot_exiting=60, hot_cancelled=60, hot_forked=60, hot_last=60
        )


class ForkAndExec(recording.Case):
    @in_every_mode
    def test_fork(self):
        self.record(self.workload("fork_only.c"))
        self.assert_profile(hot_before=100, hot_child=200, hot_parent=100)
        processes = harness.placed_rows(self.report(self.profile, "--by", "process"))
        self.assertEqual(len(processes), 2)
        for process in processes:
            self.assert_near(process["value"], 200, processes)

    @in_every_mode
    def test_fork_and_exec(self):
        self.record(self.workload("fork_exec.c"))
        self.assert_profile(hot_parent=200, hot_child=200)

    @in_every_mode
    def test_exec_with_empty_environment(self):
        self.record(self.workload("exec_empty_environment.c"))
        self.assert_profile(hot_before=200, hot_after=200)

    @in_every_mode
    def test_failed_exec(self):
        self.record(self.workload("failed_exec.c"))
        self.assert_profile(hot_before=100, hot_after=100)

    @in_every_mode
    def test_every_way_to_start_a_child(self):
        for way in "system", "popen", "posix_spawn", "posix_spawnp", "vfork", "execvp", "fexecve":
            with self.subTest(way):
                self.record(self.workload("start_child.c"), way, self.workload("brief.c"))
                self.assert_profile(hot_brief=100, hot_parent=60)

    @in_every_mode
    def test_script(self):
        script = self.dir / "script"
        script.write_text('#!/bin/sh\ncd /\n"$1" | cat\nexec "$1"\n')
        script.chmod(0o755)
        self.record(script, self.workload("brief.c"), stdout="ok\nok\n")
        self.assert_profile(hot_brief=200)

    @in_every_mode
    def test_static_child(self):
        self.record(self.workload("start_child.c"), "vfork", self.workload("brief.c", "-static"))
        self.assert_profile(hot_parent=60, **({"hot_brief": 100} if self.mode == KERNEL else {}))
        self.assert_accounted_for(160)

    @in_every_mode
    def test_loader_calls_and_fork_from_a_loader_callback(self):
        self.record(self.workload("loader_callback.c"))

    @in_modes(AGENT, TIMER)
    def test_sanitizers_find_no_fault_with_the_agent(self):
        harness.require("setarch")
        for sanitizer in "address", "thread":
            with self.subTest(sanitizer):
                flag = f"-fsanitize={sanitizer}"
                program = self.workload("sanitized.c", flag, output=sanitizer)
                # Their fixed layouts collide with the widest randomisation of recent kernels.
                if self.run_command("setarch", "-R", program, status=None).returncode:
                    self.skipTest(f"{flag} does not work here even without a profiler")
                self.assertNotIn("Sanitizer", self.record("setarch", "-R", program).stderr)

    @in_modes(TIMER)
    def test_time_in_fork_is_charged_to_fork(self):
        self.record(self.workload("slow_forks.c"))
        functions = self.values("function")
        in_fork = sum(value for name, value in functions.items() if "fork" in (name or ""))
        in_mask = sum(value for name, value in functions.items() if "sigmask" in (name or ""))
        self.assertGreater(in_fork, in_mask, functions)


class Omissions(recording.Case):
    """What was not sampled is owned up to, with its true cause."""

    @in_modes(AGENT, TIMER)
    def test_child_spawned_in_another_folder(self):
        if harness.GLIBC < (2, 29):
            self.skipTest("posix_spawn cannot change the folder before glibc 2.29")
        result = self.record(
            self.workload("start_child.c"), "posix_spawn_in_folder", "/bin", "./true", stdout=""
        )
        self.assertIn("did not sample: 1, the first being ./true", result.stderr)

    @in_modes(AGENT, TIMER)
    def test_nested_recording(self):
        inner = [recording.tools() / "hotline", "record", "-q", "--source", "agent", "-o"]
        program = self.workload("brief.c")
        result = self.record(*inner, f"inner-{self.mode}", program)
        self.assertIn(f"did not sample: 1, the first being {program}", result.stderr)
        hottest = self.report(f"inner-{self.mode}")["rows"][0]
        self.assertEqual(hottest["function"], "hot_brief")

    @in_modes(TIMER)
    def test_missed_ticks(self):
        summary = self.record(self.workload("no_ticks.c")).stderr
        self.assertIn("timer ticks gave a sample", summary)
        self.assertNotIn("too little CPU time", summary)

    @in_modes(TIMER)
    def test_earlier_children_of_the_shell_are_not_counted(self):
        words, user = self.recorder()
        script = '"$0" && "$0" && exec "$@" true'
        self.run_command("sh", "-c", script, self.workload("brief.c"), *words, **user)
        unsampled_ms = self.report(self.profile)["event"]["unsampled"] / recording.NS_PER_MS
        self.assertLess(unsampled_ms, 100 + self.stolen_allowance_ms(200))


class Inheritance(recording.Case):
    def assert_same_output(self, *command, **options):
        _, user = self.recorder()
        unprofiled = self.run_command(*command, **user, **options).stdout
        self.record(*command, stdout=unprofiled, **options)

    @in_every_mode
    def test_environment(self):
        environment = {"PATH": "/usr/bin:/bin", "XDG_CACHE_HOME": self.env["XDG_CACHE_HOME"]}
        for extra in {}, {"LD_PRELOAD": ""}, {"LD_PRELOAD": f"{self.library('own')} libm.so.6"}:
            with self.subTest(extra):
                self.assert_same_output("env", env=extra | environment)
                self.assert_same_output("env", "env", env=extra | environment)

    @in_every_mode
    def test_own_preload_is_loaded(self):
        library = self.library("own")
        environment = dict(self.env, LD_PRELOAD=str(library))
        maps = self.record("env", "cat", "/proc/self/maps", env=environment, stdout=None).stdout
        self.assertIn(str(library), maps)

    @in_every_mode
    def test_ignored_signals_and_limits(self):
        self.assert_same_output("grep", "SigIgn", "/proc/self/status")
        self.assert_same_output("cat", "/proc/self/limits")

    @in_every_mode
    def test_input_and_arguments(self):
        self.record("cat", input="typed\n", stdout="typed\n")
        self.record("printf", "[%s]", "-o", "", "a b", "--", stdout="[-o][][a b][--]")

    @in_every_mode
    def test_descriptors_closed_and_reused(self):
        self.record(self.workload("reuse_descriptors.c"))
        self.assert_profile(hot_before=100, hot_after=300)

    @in_every_mode
    def test_descriptors_closed_first_thing(self):
        for way in "loop", "close_range", "syscall", "dup2":
            with self.subTest(way):
                self.record(self.workload("close_at_start.c"), way)
                self.assert_profile(hot_main=60, hot_thread=60, hot_exec=60)


if __name__ == "__main__":
    harness.main()
