"""The counter paths, on a mock of each processor family. The truth is the program's own count."""

import functools
import json
import os
import platform
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness
import pmu_families as families
import recording

SOURCE = harness.WORKLOADS / "pmu" / "chase.c"
COUNTERS = harness.WORKLOADS / "pmu" / "counters.c"
CPUS = sorted(os.sched_getaffinity(0))
# The mock misses what the loop does before its first tick in each pass, and while the recorder
# is kept from running.
COUNT_ERROR = 0.2
LATENCY_CYCLES = 300


@functools.cache
def built(name, *flags):
    output = recording.tools() / name
    source = harness.WORKLOADS / "pmu" / f"{Path(name).stem}.c"
    subprocess.run(["gcc", "-O1", "-g", "-D_GNU_SOURCE", *flags, source, "-o", output], check=True)
    return output


class Case(recording.Case):
    def setUp(self):
        if platform.machine() != "x86_64" or harness.IS_SANITIZED:
            raise unittest.SkipTest("the mock is preloaded, and knows a loop of x86-64")
        if not recording.perf_events_allowed():
            raise unittest.SkipTest("perf_event_open is denied to this user")
        super().setUp()

    def mocked(self, family, cpu=CPUS[0], **variables):
        """Options for subprocess. One core keeps the mock's ticks in order."""
        self.pmu = Path(tempfile.mkdtemp(dir=self.dir))
        mock = built("mock_pmu.so", "-shared", "-fPIC", "-U_FORTIFY_SOURCE")
        env = {**self.env, **family.write(self.pmu), "LD_PRELOAD": str(mock), **variables}
        return {"env": env, "preexec_fn": lambda: os.sched_setaffinity(0, {cpu})}

    def chase(self, family, *flags, **options):
        mocked = self.mocked(family, **options)
        result = self.record(built("chase"), flags=["-v", *flags], stdout=None, **mocked)
        self.steps = int(result.stdout)
        self.messages = result.stderr
        report = self.report(self.profile, "--by", "line")
        self.event, self.row = report["event"], report["rows"][0]

    def findings(self):
        result = self.hotline("explain", "--format", "json", self.profile)
        return json.loads(result.stdout)["findings"]

    def assert_misses(self, name):
        self.assertEqual(self.row["line"], harness.line_of(SOURCE, "/* LOAD */"))
        count = self.row.get("events", {name: self.row})[name]["value"]
        self.assertAlmostEqual(count / self.steps, 1, delta=COUNT_ERROR, msg=self.messages)
        self.assertNotIn("had a counter for as little as", self.messages)

    def assert_time_lost(self):
        self.has_judged_time = True
        self.assertEqual(self.event["name"], "time-lost", self.messages)
        self.assertIn(self.row["data_kind"], ("anonymous", "heap"))
        self.assertEqual(self.row["mean_latency_cycles"], LATENCY_CYCLES)
        self.assertEqual(self.row["level"], "memory")
        # On a busy host a step takes longer than the mock's latency can explain.
        line_ns = self.row["events"]["task-clock"]["value"]
        self.assertLessEqual(self.row["value"], line_ns)
        self.assertGreater(self.row["value"], min(line_ns, self.steps * LATENCY_CYCLES) / 2)


class Cache(Case):
    def test_pebs_gives_the_time_lost_and_the_misses(self):
        for family, name in (
            (families.HASWELL, "llc-load-misses"),
            (families.SAPPHIRE_RAPIDS, "spr::MEM_LOAD_RETIRED:L3_MISS"),
            (families.GRANITE_RAPIDS, "llc-load-misses"),
        ):
            with self.subTest(family.files["cpu/caps/pmu_name"], libpfm=family.libpfm):
                trial = self.hotline("stat", "-e", name, "true", status=None, **self.mocked(family))
                if "::" in name and "unknown event" in trial.stderr:
                    name = "llc-load-misses"  # an older libpfm4 lacks the processor
                self.chase(family, "--cache")
                self.assert_time_lost()
                self.assert_misses(name)

    @unittest.skipIf(len(CPUS) < 2, "two kinds of core need two CPUs")
    def test_each_kind_of_core_has_its_own_codes(self):
        for describe, cpu in (
            (families.alder_lake, CPUS[0]),
            (families.alder_lake, CPUS[1]),
            (families.meteor_lake, CPUS[1]),
        ):
            with self.subTest(describe.__name__, cpu=cpu):
                self.chase(describe(CPUS[1]), "--cache", cpu=cpu)
                self.assert_time_lost()
                self.assert_misses("llc-load-misses")

    @unittest.skipIf(len(CPUS) < 2, "two kinds of core need two CPUs")
    def test_a_hybrid_processor_that_is_newer_than_the_tables(self):
        self.chase(families.hybrid("future_hybrid", CPUS[1], {}), "--cache", cpu=CPUS[1])
        self.assert_time_lost()

    def test_tagged_operations(self):
        # Neither takes the period as it is given.
        for family, name in (
            (families.ZEN5, "ibs-llc-load-misses"),
            (families.DESKTOP_ZEN4, "ibs-l2-load-misses"),
            (families.NEOVERSE, "spe-llc-load-misses"),
        ):
            with self.subTest(name):
                self.chase(family, "--cache", "-c", 3001)
                self.assert_time_lost()
                self.assert_misses(name)

    def test_plain_counters_reach_the_last_level(self):
        for family in families.ZEN1, families.ZEN3_ON_LINUX_6_1, families.ZEN5_IN_A_VM:
            with self.subTest(family.libpfm):
                self.chase(family, "--cache")
                event = self.event
                self.assertEqual((event["title"], event["precision"]), ("LLC misses", "skids"))
                self.assert_misses(event["name"])

    def test_samples_feed_the_allocations_and_the_findings(self):
        for family in families.EMERALD_RAPIDS, families.ZEN5, families.NEOVERSE:
            with self.subTest(family.cpuinfo):
                self.chase(family, "--cache", "--allocations")
                row = self.report(self.profile, "--by", "allocation")["rows"][0]
                self.assertEqual(row["line"], harness.line_of(SOURCE, "/* ALLOCATION */"))
                if harness.lacks("ZYDIS"):
                    self.skipTest("fields need Zydis")
                row = self.report(self.profile, "--by", "field")["rows"][0]
                self.assertEqual((row["type"], row["field"]), ("node", "next"))
                (finding,) = self.findings()
                self.assertEqual(finding["kind"], "pointer-chase")

    def test_stacks_of_precise_samples(self):
        for family in families.SAPPHIRE_RAPIDS, families.ZEN5:
            with self.subTest(family.libpfm):
                self.chase(family, "--cache", "-g", "--stack-size", 1024)
                report = self.report(self.profile, "--by", "function")
                (main,) = [row for row in report["rows"] if row["function"] == "main"]
                self.assertGreater(main["inclusive_percent"], 99)

    def test_counters_that_say_too_little_give_way(self):
        if harness.lacks("ZYDIS"):
            harness.require("valgrind")
        for family, cause in (
            (families.SKYLAKE.with_trait("dead"), "give no samples"),
            (families.UNKNOWN_AMD, "cannot open LLC-load-misses"),
        ):
            with self.subTest(cause):
                flags = ["--cache", "-v"]
                result = self.record("true", flags=flags, stdout="", **self.mocked(family))
                self.assertIn(cause, result.stderr)
                self.assertIn(self.report(self.profile)["event"]["method"], ("probe", "simulated"))


class Sharing(Case):
    FAMILIES = {
        "PEBS": families.EMERALD_RAPIDS,
        "IBS": families.ZEN5,
        "IBS without snoop results": families.ZEN3,
        "SPE": families.NEOVERSE,
        "SPE with unknown sources": families.AMPERE_ONE,
    }

    def count(self, family, second_counter, *flags):
        command = built("counters", "-pthread"), second_counter
        self.record(*command, flags=["--cache", *flags], stdout="", **self.mocked(family))
        return self.findings()

    def test_neighbours(self):
        for name, family in self.FAMILIES.items():
            with self.subTest(name):
                (found,) = self.count(family, 1)
                line = harness.line_of(COUNTERS, "/* INCREMENT */")
                self.assertEqual((found["kind"], found["line"]), ("false-sharing", line))
                self.assertGreater(found["percent"], 30)
                for index in 0, 1:
                    self.assertIn(f"writes counters[{index}]", found["evidence"])

    def test_one_counter_with_stacks(self):
        for name, family in self.FAMILIES.items():
            with self.subTest(name):
                (found,) = self.count(family, 0, "-g", "--stack-size", 1024)
                self.assertEqual((found["kind"], found["data"]), ("true-sharing", "counters[0]"))

    def test_counters_apart(self):
        for name, family in self.FAMILIES.items():
            with self.subTest(name):
                self.assertEqual(self.count(family, 16), [])


class Rings(Case):
    def test_large_pages_fit_the_kernels_allowance(self):
        kib = str(516 * os.sysconf("SC_NPROCESSORS_ONLN"))
        self.chase(families.NEOVERSE_IN_A_VM, "--cache", MOCK_LOCKED_KB=kib)
        self.assert_misses("ll_cache_miss_rd")

    @unittest.skipIf(len(CPUS) < 2, "no CPU is left outside the affinity")
    def test_unused_cpus_give_up_their_memory_first(self):
        # Two rings of 256 KiB for the program's CPU, and two of one page for every other.
        kib = str(2 * 320 + 2 * 128 * (os.sysconf("SC_NPROCESSORS_ONLN") - 1) + 3 * 128)
        self.record("true", stdout="", **self.mocked(families.SKYLAKE, MOCK_LOCKED_KB=kib))
        lines = (self.pmu / "rings").read_text().splitlines()
        sizes = dict(map(int, line.split()) for line in lines)
        self.assertGreater(sizes[CPUS[0]], sizes[CPUS[1]])


class Events(Case):
    def precisions(self, family, events):
        self.record("true", flags=["-e", events], stdout="", **self.mocked(family))
        return [event["precision"] for event in self.report(self.profile)["events"]]

    def test_only_events_with_pebs_are_called_precise(self):
        self.assertEqual(self.precisions(families.SKYLAKE, "instructions"), ["precise"])
        self.assertEqual(
            self.precisions(families.SKYLAKE, "cache-misses,LLC-load-misses:pp,r20d1"),
            ["skids", "skids", "mostly precise"],
        )

    def test_several_precise_events_do_not_share_one_counter(self):
        self.chase(families.SAPPHIRE_RAPIDS, "-e", "r20d1,r10d1,r8d1,r81d0")
        self.assert_misses("r20d1")

    @unittest.skipIf(len(CPUS) < 2, "two kinds of core need two CPUs")
    def test_a_generic_event_that_one_kind_of_core_lacks(self):
        self.chase(families.alder_lake(CPUS[1]), "-e", "L1-dcache-load-misses")
        self.assert_misses("L1-dcache-load-misses")
        self.assertIn("only some kinds of core", self.messages)

    def test_a_forced_pmu_leaves_the_kernels_names(self):
        self.assertEqual(self.precisions(families.SKYLAKE, "Page-Faults"), ["exact"])


class Branches(Case):
    def self_test(self, family, method, status=0):
        arguments = "doctor", f"--self-test={method}", "--format", "json"
        result = self.hotline(*arguments, status=status, **self.mocked(family))
        (outcome,) = json.loads(result.stdout)["methods"]
        return outcome

    def test_wrong_paths_are_left_out(self):
        self.chase(families.ZEN5, "--fdo", "-c", 10007)
        self.assertRegex(self.messages, r"branch records in [\d,]+ traces, 0\.0% dropped")
        self.assertIn("taken-branches", self.messages)

    def test_zen_3_takes_no_frequency(self):
        self.chase(families.ZEN3_ON_LINUX_6_1, "--fdo=hardware", "-F", 10000)
        self.assertIn("branch records in", self.messages)

    def test_records_that_never_come_give_way(self):
        for trait in "withheld", "dead":
            with self.subTest(trait):
                mocked = self.mocked(families.SKYLAKE.with_trait(trait))
                self.record("true", flags=["--fdo"], stdout="", **mocked)
                self.assertEqual(self.report(self.profile)["event"]["name"], "task-clock")

    def test_the_self_test_tells_good_counters_from_bad(self):
        for method in "counter", "cache-samples", "branch-records":
            with self.subTest(method):
                self.assertEqual(self.self_test(families.EMERALD_RAPIDS, method)["verdict"], "ok")
        outcome = self.self_test(families.ZEN5.with_trait("miscounts"), "counter", status=1)
        (figure,) = outcome["figures"]
        self.assertEqual(outcome["verdict"], "failed")
        self.assertGreater(figure["measured"], 3 * figure["expected"])


if __name__ == "__main__":
    harness.main()
