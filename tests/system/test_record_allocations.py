"""report --by allocation, on programs whose lines say how many pages of their memory they touch."""

import collections
import json
import mmap
import platform
import re
import unittest
from pathlib import Path

import harness
import recording
from recording import AGENT, KERNEL, TIMER, in_modes

SOURCES = harness.WORKLOADS / "allocations"
FAULTS = ("-e", "page-faults", "-c", "1", "--allocations")
ALLOCATORS = "libjemalloc.so.2", "libtcmalloc_minimal.so.4"


def planted(source):
    """The name and the pages of each planted line."""
    lines = enumerate(source.read_text().splitlines(), 1)
    found = ((number, re.search(r"PLANTED (\w+) (\d+)", text)) for number, text in lines)
    return {number: (match[1], int(match[2])) for number, match in found if match}


class Allocations(recording.Case):
    def rows(self, *flags, profile=None):
        return self.report(profile or self.profile, "--by", "allocation", *flags)["rows"]

    def by_line(self, source, rows):
        values = collections.Counter()
        for row in rows:
            if row["file"] == str(source):
                values[row["line"]] += row["value"]
        return values

    def allocator(self, name):
        path = self.run_command("gcc", f"-print-file-name={name}").stdout.strip()
        if not Path(path).is_absolute():
            self.skipTest(f"{name} is not installed")
        return path


class PageFaults(Allocations):
    mode = KERNEL

    def setUp(self):
        super().setUp()
        if not recording.perf_events_allowed():
            self.skipTest("perf_event_open is denied to this user")

    def assert_planted(self, source, rows=None, times=1):
        """Headers add a sixteenth to small blocks. An allocator also has some pages in stock."""
        values = self.by_line(source, rows or self.rows())
        for line, (name, pages) in planted(source).items():
            self.assertAlmostEqual(values[line] / times, pages, delta=pages / 14 + 30, msg=name)

    def check(self, source, *command):
        self.record(*command, flags=FAULTS)
        self.assert_planted(source)

    def require_small_pages(self):
        huge = Path("/sys/kernel/mm/transparent_hugepage/enabled")
        if mmap.PAGESIZE != 4096 or (huge.exists() and "[always]" in huge.read_text()):
            self.skipTest("it counts on pages of 4 KiB")

    def test_c(self):
        source = SOURCES / "sites.c"
        builds = ["gcc", "-O0", "-fno-pie", "-no-pie"], ["clang", "-fno-plt"]
        for compiler, *flags in builds:
            with self.subTest(compiler=compiler, flags=flags):
                self.check(source, self.compile(source, *flags, compiler=compiler))

    def test_allocators_preloaded_and_linked(self):
        for name in ALLOCATORS:
            with self.subTest(name):
                path, c, cxx = self.allocator(name), SOURCES / "sites.c", SOURCES / "sites.cc"
                self.check(c, "env", f"LD_PRELOAD={path}", self.compile(c))
                self.check(cxx, self.compile(cxx, "-std=c++17", path, compiler="g++"))

    def test_cxx(self):
        source = SOURCES / "sites.cc"
        for level in "-O0", "-O2":
            with self.subTest(level):
                self.check(source, self.compile(source, "-std=c++17", level, compiler="g++"))

    def test_fortran(self):
        self.require_small_pages()
        source = SOURCES / "sites.f90"
        self.check(source, self.compile(source, compiler="gfortran"))

    def test_rust(self):
        self.require_small_pages()
        harness.require("rustc")
        self.run_command("rustc", "-O", "-g", "--edition=2021", SOURCES / "sites.rs")
        self.check(SOURCES / "sites.rs", self.dir / "sites")

    def test_a_row_has_its_stack_size_and_wrapper(self):
        source = SOURCES / "sites.c"
        self.record(self.compile(source), flags=FAULTS)
        rows = self.rows()
        (nodes,) = (r for r in rows if r["line"] == harness.line_of(source, "PLANTED nodes"))
        self.assertEqual([call["function"] for call in nodes["stack"][:2]], ["make_nodes", "main"])
        self.assertEqual(nodes["stack"][1]["line"], harness.line_of(source, "    make_nodes();"))
        self.assertEqual((nodes["largest_block_bytes"], nodes["allocator"]), (256, "checked"))
        self.assertAlmostEqual(sum(row["percent"] for row in rows), 100, places=3)
        self.assertIn("global", [row["data"] for row in rows])
        name = nodes["allocation"]
        self.assertEqual(self.report(self.profile, "--data", name)["event"]["matched"]["value"],
                         nodes["value"])  # fmt: skip
        self.assertIn(name, self.hotline("report", self.profile, "--by", "allocation").stdout)
        self.assertNotIn(name, self.hotline("report", self.profile, "--by", "data").stdout)

    def faults_through(self, function):
        rows = (row for row in self.rows() if row["allocation"])
        return sum(r["value"] for r in rows if function in [c["function"] for c in r["stack"]])

    def test_stacks_of_one_depth_are_told_apart(self):
        self.require_small_pages()
        preload = f"LD_PRELOAD={self.allocator(ALLOCATORS[0])}"  # it writes no headers
        self.record("env", preload, self.compile(SOURCES / "look_alikes.c"), flags=FAULTS)
        self.assertAlmostEqual(self.faults_through("used"), 1000, delta=30)
        self.assertLess(self.faults_through("unused"), 30)

    def test_a_block_of_one_word_is_not_taken_for_its_neighbour(self):
        preload = f"LD_PRELOAD={self.allocator(ALLOCATORS[0])}"
        self.record("env", preload, self.compile(SOURCES / "look_alikes.c"), "words", flags=FAULTS)
        self.assertGreater(self.faults_through("main"), 0)
        self.assertLess(self.faults_through("unused"), 30)

    def test_the_agent_is_one_function_and_nobodys_caller(self):
        self.record(self.compile(SOURCES / "sites.c"), flags=[*FAULTS, "-g"])
        rows = self.report(self.profile)["rows"]
        own = [row for row in rows if "libhotline-agent" in (row["module"] or "")]
        self.assertEqual([(row["function"], row["line"]) for row in own], [("[hotline]", None)])
        folded = self.hotline("export", self.profile, "--format", "folded", "-o", "-").stdout
        self.assertRegex(folded, r";checked;\w*malloc")
        self.assertNotRegex(folded, r"wrap_|main;.*\[hotline\];")
        bundled = self.hotline("bundle", self.profile).stderr
        self.assertRegex(bundled, r"with the files of (\d+) of \1 modules")
        flags = "--format", "gmon", "--binary", "libhotline-agent.so", "-o", "gmon.out"
        refusal = self.hotline("export", self.profile, *flags, status=1).stderr
        self.assertIn("libhotline-agent.so", refusal)

    def test_merge_bundle_and_diff_keep_them(self):
        source = SOURCES / "sites.c"
        self.record(self.compile(source), flags=FAULTS)
        first = self.profile.rename(self.dir / "first.data")
        self.record(self.dir / "sites", flags=[*FAULTS, "--no-binary-cache"])
        self.hotline("merge", first, self.profile, "-o", "merged.data")
        self.hotline("bundle", "merged.data", "-o", "bundle.data")
        moved = self.dir / "moved" / "sites.c"
        moved.parent.mkdir()
        moved.write_text("\n\n" + source.read_text().replace("PAGES(1000)", "PAGES(3000)"))
        self.record(self.compile(moved), flags=FAULTS)
        self.assert_planted(source, self.rows(profile="bundle.data"), times=2)
        diff = self.hotline("diff", first, self.profile, "--by", "allocation", "--format", "json")
        row = json.loads(diff.stdout)["rows"][0]
        self.assertEqual(row["after_line"], harness.line_of(moved, "PLANTED malloc"))
        self.assertAlmostEqual(row["change"], 2000, delta=10)

    def test_nothing_is_loaded_unasked_and_the_report_says_how_to_ask(self):
        self.assertNotIn("hotline", self.maps("-e", "page-faults"))
        self.assertIn("libhotline-agent", self.maps(*FAULTS))
        self.record(self.compile(SOURCES / "sites.c"), flags=["-e", "page-faults"])
        report = self.report(self.profile, "--by", "allocation")
        self.assertIn("--allocations", " ".join(report["advice"]))
        self.assertGreater(report["event"]["unattributed_percent"], 50)

    def maps(self, *flags):
        return self.record("cat", "/proc/self/maps", flags=flags, stdout=None).stdout

    def test_a_built_in_malloc_is_unknown_rather_than_wrong(self):
        program = self.compile(SOURCES / "own_malloc.c", "-fno-builtin")
        self.assertIn("have malloc built in", self.record(program, flags=FAULTS).stderr)
        self.assertEqual([row for row in self.rows() if row["allocation"]], [])

    def test_refusals_name_the_cause(self):
        static = self.compile(SOURCES / "sites.c", "-static")
        for flags, cause in (FAULTS, "static"), (["--allocations"], "-e page-faults"):
            said = self.record(static, flags=flags, stdout="", status=recording.OWN_FAILURE).stderr
            self.assertIn(cause, said)


class Harm(Allocations):
    @in_modes(KERNEL)
    def test_hard_places_to_allocate(self):
        source = SOURCES / "hostile.c"
        libraries = [
            self.compile(source, "-shared", "-fPIC", f"-DPAGES={pages}", output=f"{pages}.so")
            for pages in (100, 1)
        ]
        self.record(self.compile(source), *libraries, flags=FAULTS)
        self.assertTrue(any(row["allocation"] for row in self.rows()))
        for name in ALLOCATORS:
            preload = f"LD_PRELOAD={self.allocator(name)}"
            self.record("env", preload, self.dir / "hostile", *libraries, flags=FAULTS)

    @in_modes(KERNEL)
    def test_a_replaced_syscall_may_allocate(self):
        tracer = self.compile(SOURCES / "logged_syscall.c", "-shared", "-fPIC")
        self.record("env", f"LD_PRELOAD={tracer}", self.compile(SOURCES / "sites.c"), flags=FAULTS)

    @in_modes(KERNEL)
    def test_exceptions_and_jumps_leave_a_failing_new(self):
        program = self.compile(SOURCES / "failures.cc", "-std=c++17", compiler="g++")
        self.record(program, flags=FAULTS)
        for name in ALLOCATORS:
            self.record("env", f"LD_PRELOAD={self.allocator(name)}", program, flags=FAULTS)


@unittest.skipUnless(platform.machine() == "x86_64", "look-ahead interprets only x86-64")
class Probe(Allocations):
    @in_modes(AGENT, TIMER)
    def test_neighbours_from_one_wrapper_are_told_apart(self):
        """One function walks each list, and all its misses must go to the two planted lines."""
        source = SOURCES / "two_lists.c"
        flags = ["--cache=probe", "--overhead", "20"]
        options = {"flags": flags, "stdout": None, "status": None}
        result = self.calibrated(lambda: self.record(self.compile(source), 600_000, **options))
        self.assertEqual((result.returncode, result.stdout), (0, "ok\n"), result.stderr)
        rows = self.rows("-e", "llc-load-misses", "--function", "walk")
        values = self.by_line(source, rows)
        hot, cold = (values[harness.line_of(source, f"PLANTED {n}")] for n in ("hot", "cold"))
        self.assertTrue(hot > cold > 0, rows)
        self.assertGreater(hot + cold, 0.98 * sum(row["value"] for row in rows), rows)
        loading = self.report(self.profile, "-e", "loads")["rows"]
        self.assertNotIn("[hotline]", [row["function"] for row in loading if row["value"]])


if __name__ == "__main__":
    harness.main()
