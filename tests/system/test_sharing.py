"""False and true sharing: scripted uses for the judgement, and real threads for the evidence."""

import json
import os
import platform
import unittest

import harness
import profile_file as pf
import recording

SHARING = harness.WORKLOADS / "cache" / "sharing.c"
SLOTS = harness.WORKLOADS / "cache" / "slots.cpp"
ONE_CORE = {min(os.sched_getaffinity(0))}
LINE, MS = 0x7000, 10**6
LOST, CLOCK = 1, 2
LIBRARY, MUTEX_LOCK = 2, 0x500


def mask(first, size=8):
    return (2**size - 1) << first


class Case(recording.Case):
    def findings(self, *profiles):
        text = self.hotline("explain", *(profiles or [self.profile]), "--format", "json").stdout
        return [found for found in json.loads(text)["findings"] if "sharing" in found["kind"]]


class Scripted(Case):
    """A second of CPU time. The instruction at offset N is on line N of app.c."""

    def setUp(self):
        super().setUp()
        self.file = file = pf.Profile()
        file.put(pf.EVENT, LOST, "time-lost", pf.NS, pf.PROBE)
        file.put(pf.EVENT, CLOCK, "task-clock", pf.NS, pf.SOFTWARE)
        file.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        file.put(pf.MODULE, LIBRARY, pf.ANONYMOUS, "[library]")
        file.put(pf.SYMBOL, LIBRARY, MUTEX_LOCK, 16, "pthread_mutex_lock")
        for line in range(10, 40):
            file.put(pf.SYMBOL, 1, line, 1, "work", 0, "/src/app.c", line)
        for thread in range(1, 7):
            file.put(pf.THREAD, thread, 1, 100, 100 + thread, "app", "app")
        file.put(pf.THREAD, 7, 2, 200, 200, "app", "app")
        file.samples({10: 100}, 10 * MS, event=CLOCK)
        file.samples({10: 80}, 10 * MS, event=LOST)

    def use(self, thread, at, read=0, written=0, ms=0, seen=50, line=LINE, atomic=0, **more):
        event = more.pop("event", LOST)
        row = dict(module=1, offset=at, samples=seen, value=ms * MS, has_data=1, data_kind=pf.HEAP)
        rows = pf.rows([{**row, **more}])
        self.file.put(pf.SHARING, thread, event, 0, 0, *rows, line, read, written, atomic)

    def judged(self):
        self.file.save(self.profile)
        self.found = self.findings()
        return [(found["kind"], found["line"], round(found["percent"])) for found in self.found]

    def test_different_bytes_are_false_sharing_also_after_a_merge(self):
        self.use(1, 11, written=mask(0), ms=300)
        self.use(2, 22, written=mask(8, 4), ms=200)
        self.assertEqual(self.judged(), [("false-sharing", 11, 50)])
        evidence = self.found[0]["evidence"]
        self.assertIn("0x7000", evidence)
        self.assertIn("Thread 101 writes bytes 0-7 at app.c:11", evidence)
        self.assertIn("Thread 102 writes bytes 8-11 at app.c:22", evidence)
        self.assertEqual(self.report(self.profile)["rows"][0]["value"], 800 * MS)
        self.hotline("merge", "-o", self.dir / "merged", self.profile)
        self.assertEqual(self.findings(self.dir / "merged"), self.found)

    def test_readers_of_what_one_thread_writes(self):
        self.use(1, 11, written=mask(0))
        for thread in range(2, 7):
            self.use(thread, 22, read=mask(0), ms=100)
        self.assertEqual(self.judged(), [("true-sharing", 22, 50)])
        self.assertIn("Thread 101 writes", self.found[0]["evidence"])
        self.assertIn("6 threads", self.found[0]["evidence"])
        self.assertIn("each reader", self.found[0]["advice"])

    def test_readers_of_its_neighbour(self):
        self.use(1, 11, written=mask(0))
        for thread in 2, 3:
            self.use(thread, 22, read=mask(8), ms=100)
        self.assertEqual(self.judged(), [("false-sharing", 22, 20)])

    def test_a_mutex_is_judged_as_a_whole_and_at_its_caller(self):
        called = dict(module=LIBRARY, has_stack=1, caller=self.file.frame([(1, 33)], cut=True))
        for thread in 1, 2:
            self.use(thread, MUTEX_LOCK, read=mask(16, 4), ms=200, module=LIBRARY)
            self.use(thread, MUTEX_LOCK + 8, written=mask(0, 4), atomic=1, **called)
        self.assertEqual(self.judged(), [("true-sharing", 33, 40)])
        self.assertIn("lock less often", self.found[0]["advice"])

    def test_an_array_of_two_lines_that_a_monitor_reads_is_one_finding(self):
        for thread in range(1, 5):
            line = LINE + thread // 3 * 64
            self.use(thread, 11, written=mask(thread % 2 * 32), ms=100, line=line)
        self.use(5, 22, read=mask(0, 64), seen=2)
        self.assertEqual(self.judged(), [("false-sharing", 11, 40)])

    def test_threads_of_a_pool_take_turns_at_the_elements(self):
        for thread in 1, 2:
            for element in range(8):
                self.use(thread, 11, written=mask(8 * element), ms=25)
        self.assertEqual(self.judged(), [("false-sharing", 11, 40)])

    def test_a_table_whose_lines_are_each_seen_once(self):
        for index in range(80):
            thread, line = 1 + index % 2, LINE + 64 * index
            self.use(thread, 11, written=mask(index % 7 * 8), ms=3, seen=1, line=line)
            self.use(thread, 22, written=mask(index % 2 * 8), ms=2, seen=1, line=2**20 + line)
        self.assertEqual(self.judged(), [("true-sharing", 11, 24), ("false-sharing", 22, 16)])

    def test_one_address_in_two_processes_is_not_shared(self):
        self.use(1, 11, written=mask(0), ms=300)
        self.use(7, 11, written=mask(8), ms=300)
        self.assertEqual(self.judged(), [])

    def test_threads_that_waited_for_cores_have_only_their_loss_at_stake(self):
        for thread in 1, 2:
            self.use(thread, 11, written=mask(8 * thread), ms=10)
            self.use(thread, 11, written=mask(8 * thread), ms=300, event=CLOCK)
            self.use(thread, 22, written=mask(8 * thread), ms=30, event=CLOCK, line=2 * LINE)
        self.assertEqual(self.judged(), [("false-sharing", 11, 2)])
        self.assertIn("more on idle cores", self.found[0]["stake"])

    def test_a_trifle_is_no_finding(self):
        self.use(1, 11, written=mask(0), ms=10)
        self.use(2, 22, written=mask(8), ms=10)
        self.assertEqual(self.judged(), [])


@unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
class Recorded(Case):
    def run_case(self, *arguments, flags=(), cores=None):
        flags = ["--cache=probe", "--overhead", "10", *flags]
        options = dict(flags=flags, stdout=None, status=None)
        if cores:
            options["preexec_fn"] = lambda: os.sched_setaffinity(0, cores)
        done = self.calibrated(lambda: self.record(self.program, *arguments, **options))
        self.assertEqual(done.returncode, 0, done.stderr)

    def assert_found(self, kind, source, *markers):
        (found,) = self.findings()
        lines = [harness.line_of(source, f"PLANTED {marker}") for marker in markers]
        self.assertEqual(found["kind"], kind, found)
        self.assertIn(found["line"], lines, found)
        for line in lines:
            self.assertIn(f"{source.name}:{line}", found["evidence"])
        return found

    def by_line(self, event):
        rows = self.report(self.profile, "--by", "line", "-e", event)["rows"]
        return {row["line"]: row["value"] for row in rows if row.get("file") == str(SHARING)}

    def test_atomic_members(self):
        self.program = self.compile(SHARING, "-pthread")
        self.run_case("members", 300)
        found = self.assert_found("false-sharing", SHARING, "hits", "misses")
        self.assertRegex(found["advice"], "hits.*misses|misses.*hits")
        lost, time = self.by_line("time-lost"), self.by_line("task-clock")
        self.assertLessEqual(found["value"], sum(lost.values()))
        self.assertLessEqual(lost.get(found["line"], 0), time[found["line"]])

    def test_one_counter_on_one_core(self):
        self.program = self.compile(SHARING, "-pthread")
        self.run_case("counter", 200, cores=ONE_CORE)
        found = self.assert_found("true-sharing", SHARING, "counter")
        self.assertLess(found["percent"], 5)
        self.assertIn("idle cores", found["evidence"])
        self.assertEqual(found["data"], "total")

    def test_what_is_not_contended(self):
        self.program = self.compile(SHARING, "-pthread")
        for name in "apart", "read_only", "in_turn", "reused":
            for cores in None, ONE_CORE:
                with self.subTest(name, cores=cores):
                    self.run_case(name, 100, cores=cores)
                    self.assertEqual(self.findings(), [])

    def test_slots_of_cpp_and_openmp(self):
        self.program = self.compile(SLOTS, "-fopenmp", compiler="g++")
        self.run_case("mutex", 1)
        found = self.assert_found("false-sharing", SLOTS, "mutex")
        self.assertRegex(found["data"], r"^accounts\[[01]\]\.lock$")
        self.run_case("mutex", 0, cores=ONE_CORE)
        found = self.assert_found("true-sharing", SLOTS, "mutex")
        self.assertIn("lock less often", found["advice"])
        self.run_case("atomic", 1, flags=["-g"], cores=ONE_CORE)
        found = self.assert_found("false-sharing", SLOTS, "atomic")
        self.assertRegex(found["data"], "atomic|hits")
        self.assertIn(f"slots.cpp:{harness.line_of(SLOTS, 'PLANTED vector')}", found["allocation"])
        for name in "mutex", "atomic":
            with self.subTest(name):
                self.run_case(name, 16)
                self.assertEqual(self.findings(), [])


if __name__ == "__main__":
    harness.main()
