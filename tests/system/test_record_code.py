"""Samples are charged to the right code, wherever it came from and whatever became of it."""

import platform
import shutil
import signal
import unittest

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_every_mode, in_modes


class Programs(recording.Case):
    @in_every_mode
    def test_baseline(self):
        self.record(self.workload("baseline.c"))
        self.assert_profile(hot_a=300, hot_b=100)

    @in_every_mode
    def test_not_position_independent(self):
        self.record(self.workload("brief.c", "-no-pie"))
        self.assert_profile(hot_brief=100)

    @in_modes(KERNEL)
    def test_static(self):
        self.record(self.workload("baseline.c", "-static"))
        self.assert_profile(hot_a=300, hot_b=100)

    @in_modes(AGENT)
    def test_static_goes_to_the_kernel_source(self):
        result = self.record(self.workload("brief.c", "-static"))
        self.assertIn("the kernel took the samples", result.stderr)
        self.assert_profile(hot_brief=100)

    @in_modes(TIMER)
    def test_static_is_refused_before_the_start_without_perf_events(self):
        for flag in "-static", "-static-pie":
            program = self.workload("brief.c", flag, output=f"brief{flag.replace('static', '')}")
            result = self.record(program, status=recording.OWN_FAILURE, stdout="")
            self.assertIn("static", result.stderr)
            self.assertFalse(self.profile.exists())

    @in_every_mode
    def test_built_with_address_sanitizer(self):
        self.record(self.workload("fork_exec.c", "-fsanitize=address"))
        self.assert_profile(hot_parent=200, hot_child=200)

    @in_every_mode
    def test_odd_path(self):
        program = self.workload("brief.c", output="my 'best' prögram: (2)")
        self.record(program)
        self.assert_profile(hot_brief=100)
        self.assertEqual(self.values("module").most_common(1)[0][0], str(program))

    def test_hotline_itself_under_a_path_with_spaces(self):
        # The loader splits LD_PRELOAD at spaces and colons, and has no way to quote them.
        folder = shutil.copytree(recording.tools(), self.dir / "my tools: new")
        program = self.workload("fork_exec.c")
        self.run_command(folder / "hotline", "record", "--source", "agent", "--", program)
        self.assert_profile(hot_parent=200, hot_child=200)


class Libraries(recording.Case):
    @in_every_mode
    def test_two_in_turn_at_one_address(self):
        first, second = self.library("liba"), self.library("libb")
        self.record(self.workload("library_reuse.c"), first, second)
        self.assert_profile(hot_liba=300, hot_libb=100)
        modules = self.values("module")
        self.assert_near(modules[str(first)], 300, modules)
        self.assert_near(modules[str(second)], 100, modules)

    @in_every_mode
    def test_crash_while_loading(self):
        library = self.library("crasher", "-DCRASH")
        self.record(self.workload("library_reuse.c"), library, "-", status=128 + signal.SIGSEGV)
        self.assert_profile(hot_crasher=60)

    @in_every_mode
    def test_storm_of_locks(self):
        self.record(self.workload("unwind_storm.cc", compiler="g++"), self.library("liba"))
        self.assert_accounted_for(600)
        threads = harness.placed_rows(self.report(self.profile, "--by", "thread"))
        self.assertGreaterEqual(len(threads), 4)
        # The allocating thread stays in user mode. The others may be in the kernel for long.
        (allocating,) = (row for row in threads if row["thread"] == "hot_malloc")
        self.assert_near(allocating["value"], 150, threads)


@unittest.skipUnless(platform.machine() == "x86_64", "the generated code is x86-64")
class GeneratedCode(recording.Case):
    @in_every_mode
    def test_one_row_without_a_map(self):
        self.record(self.workload("jit.c"))
        self.assert_profile(hot_native=100)
        rows = self.report(self.profile, "--by", "function")["rows"]
        (generated,) = [row for row in rows if "anon" in (row["module"] or "")]
        self.assert_near(generated["value"], 300, generated)

    @in_every_mode
    def test_named_by_a_map_that_is_gone_by_the_report(self):
        link = self.dir / "jit.map"
        try:
            self.record(self.workload("jit.c"), "map")
        finally:
            link.resolve().unlink()
            link.unlink()
        self.assert_profile(hot_jit=300, hot_native=100)


class Rebuilt(recording.Case):
    def record_and_rebuild(self, *flags):
        """The new program has the same code at the same addresses, under another name."""
        program = self.workload("brief.c", *flags)
        self.record(program)
        program.unlink()
        self.workload("brief.c", *flags, "-Dhot_brief=impostor")
        return program

    def assert_change_is_named(self, program):
        result = self.hotline("report")
        self.assertNotIn("impostor", result.stdout)
        self.assertRegex(result.stdout + result.stderr, f"{program.name}.*(changed|rebuilt)")

    def test_old_binary_comes_from_the_cache(self):
        self.record_and_rebuild("-Wl,--build-id")
        self.assert_profile(hot_brief=100)

    def test_deleted_binary_comes_from_the_cache(self):
        self.record_and_rebuild("-Wl,--build-id").unlink()
        self.assert_profile(hot_brief=100)

    def test_without_the_cache(self):
        program = self.record_and_rebuild("-Wl,--build-id")
        shutil.rmtree(self.env["XDG_CACHE_HOME"])
        self.assert_change_is_named(program)

    def test_without_a_build_id(self):
        self.assert_change_is_named(self.record_and_rebuild("-Wl,--build-id=none"))


if __name__ == "__main__":
    harness.main()
