"""hotline explain, on planted access patterns and on profiles with exact counts."""

import json
import platform
import unittest

import harness
import profile_file as pf
import recording
from cache_profile import cache_profile

PATTERNS = harness.WORKLOADS / "cache" / "patterns.c"
KINDS = "pointer-chase", "sparse-use", "stride", "random-access"
PLANTED = {(kind, harness.line_of(PATTERNS, f"PLANTED {kind}")) for kind in KINDS}
CHASE, RANDOM = pf.pattern(pf.DEPENDENT, 15, 16), pf.pattern(pf.SCATTERED, 0, 8)


def strided(used_bytes, stride_bytes):
    return pf.pattern(pf.STRIDED, 0, used_bytes, stride_bytes)


class KnownCounts(harness.Case):
    def explain(self, *losses):
        cache_profile(*losses).save(self.dir / "hotline.data")
        return json.loads(self.hotline("explain", "--format", "json").stdout)

    def found(self, *losses):
        findings = self.explain(*losses)["findings"]
        return [(each["function"], each["kind"], each["percent"]) for each in findings]

    def test_findings_come_costliest_first_with_shares_of_the_cpu_time(self):
        found = self.found(
            ("sum", 100, strided(8, 64)), ("walk", 300, CHASE), ("rare", 20, CHASE),
            ("copy", 150, strided(64, 8)), ("find", 50, RANDOM), ("flip", 200, strided(8, 16384)),
        )  # fmt: skip
        expected = [("walk", "pointer-chase", 30), ("flip", "stride", 20)]
        expected += [("sum", "sparse-use", 10), ("find", "random-access", 5)]
        self.assertEqual(found, expected)
        text = " ".join(self.hotline("explain").stdout.split())
        self.assertIn("about 82% of 1.00 s of CPU time", text)
        self.assertRegex(text, r"1\. pointer-chase .* in walk At stake about 300 ms, 30% of")
        self.assertRegex(text, r"2\. stride .* steps by 16 KiB.* 3\. .* uses 8 of each 64 bytes")

    def test_evidence_that_disagrees_or_is_thin_gives_no_kind(self):
        result = self.explain(("mixed", 200, CHASE), ("mixed", 200, RANDOM))
        self.assertEqual(result["findings"], [])
        self.assertNotIn("nothing to fix", result["verdict"])
        self.assertEqual(self.found(("thin", 2, CHASE), ("thin", 300, 0)), [])
        self.assertEqual(self.found(("later", 300, 15)), [])
        clear = self.found(("clear", 90, CHASE), ("clear", 10, RANDOM), ("clear", 200, 0))
        self.assertEqual(clear, [("clear", "pointer-chase", 30)])

    def test_nothing_to_fix(self):
        for losses in [], [("rare", 20, CHASE)], [("copy", 600, strided(64, 8))]:
            self.assertEqual(self.found(*losses), [])
            self.assertIn("nothing to fix here", self.hotline("explain").stdout)

    def test_a_merged_profile_keeps_its_patterns(self):
        cache_profile(("walk", 300, CHASE)).save(self.dir / "first.data")
        self.hotline("merge", "first.data", "-o", "merged.data")
        self.assertIn("pointer-chase", self.hotline("explain", "merged.data").stdout)

    def test_the_report_points_here_only_if_there_are_misses(self):
        cache_profile(("walk", 300, CHASE)).save(self.dir / "run.data")
        last = self.hotline("report", "run.data").stdout.splitlines()[-1]
        self.assertIn("hotline explain run.data ", last)
        plain = pf.Profile()
        plain.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        plain.samples({16: 10})
        plain.save(self.dir / "hotline.data")
        self.assertNotIn("explain", self.hotline("report").stdout)
        self.assertIn("hotline record --cache", self.hotline("explain", status=1).stderr)


class InLibraries(harness.Case):
    FUNCTIONS = {
        1: ("load", "save", "main"),
        2: ("memcpy", "strcmp", "qsort_r", "malloc_consolidate"),
    }

    def explain(self, *losses, has_stacks=True):
        """Each loss is a stack, from the outermost function, and its samples of 1 ms."""
        profile, places = pf.Profile(), {}
        profile.put(pf.EVENT, 1, "time-lost", pf.NS, pf.PROBE)
        profile.put(pf.EVENT, 2, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "main")
        for module, path in (1, "[jit]"), (2, "/usr/lib/absent/libc.so.6"):
            profile.put(pf.MODULE, module, pf.ANONYMOUS, path)
            for number, name in enumerate(self.FUNCTIONS[module], 1):
                profile.put(pf.SYMBOL, module, number * 16, 16, name)
                places[name] = module, number * 16 + 8
        for stack, samples in losses:
            *callers, (module, offset) = (places[name] for name in stack.split())
            row = dict(module=module, offset=offset, samples=samples, value=samples * 10**6)
            if has_stacks:
                row.update(has_stack=1, caller=profile.frame(callers))
            profile.rows([dict(row, pattern=RANDOM)])
        profile.samples({16: 1000}, 10**6, event=2)
        profile.save(self.dir / "hotline.data")
        return json.loads(self.hotline("explain", "--format", "json").stdout)["findings"]

    def test_each_caller_gets_its_own_finding(self):
        findings = self.explain(("main load memcpy", 300), ("main save memcpy", 100))
        found = [(each["function"], each["percent"]) for each in findings]
        self.assertEqual(found, [("load", 30), ("save", 10)])
        for finding in findings:
            self.assertRegex(finding["inside"], " in memcpy$")
            self.assertNotIn("-g", finding["advice"])

    def test_without_stacks_it_says_how_to_get_the_caller(self):
        library, own = self.explain(("memcpy", 300), ("load", 100), has_stacks=False)
        self.assertEqual((library["function"], library["inside"]), ("memcpy", None))
        self.assertIn("--cache -g", library["advice"])
        self.assertNotIn("-g", own["advice"])

    def test_the_advice_is_one_that_a_caller_can_take(self):
        sort, heap = self.explain(("load qsort_r strcmp", 300), ("save malloc_consolidate", 100))
        self.assertIn("in the array that is sorted", sort["advice"])
        self.assertIn("fewer small blocks", heap["advice"])


@unittest.skipUnless(platform.machine() == "x86_64", "patterns are known only on x86-64")
class Planted(recording.Case):
    def explain(self):
        result = json.loads(self.hotline("explain", self.profile, "--format", "json").stdout)
        percents = [finding["percent"] for finding in result["findings"]]
        self.assertEqual(percents, sorted(percents, reverse=True))
        return result

    def simulate(self, *command):
        harness.require("valgrind")
        self.env["HOTLINE_SIM_LLC"] = "128K"
        self.record(*command, flags=["--cache=sim"], stdout="")
        return self.explain()

    def test_loops_tell_the_kinds_of_simulated_misses(self):
        for compiler, level in ("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O2"):
            with self.subTest(compiler=compiler, level=level):
                program = self.compile(PATTERNS, level, "-gdwarf-4", compiler=compiler)
                findings = self.simulate(program, 4096, 4)["findings"]
                found = {(finding["kind"], finding["line"]) for finding in findings}
                self.assertEqual(found, PLANTED)
                (sparse,) = (finding for finding in findings if finding["kind"] == "sparse-use")
                self.assertEqual((sparse["type"], sparse["field"]), ("item", "price"))
                self.assertIn("uses 8 of each 64 bytes", sparse["evidence"])

    def test_the_probe_sees_the_kinds(self):
        """Which loops take 3 % of the time depends on the machine; a chase always does."""
        flags = ["--cache=probe", "--overhead", "10"]
        command = self.compile(PATTERNS), 256 << 10, 3
        result = self.calibrated(lambda: self.record(*command, flags=flags, stdout="", status=None))
        self.assertEqual(result.returncode, 0, result.stderr)
        findings = self.explain()["findings"]
        self.assertLessEqual({(finding["kind"], finding["line"]) for finding in findings}, PLANTED)
        (chase,) = (finding for finding in findings if finding["kind"] == "pointer-chase")
        self.assertNotIn("instructions", chase["evidence"])
        self.assertIn(f":{harness.line_of(PATTERNS, 'aligned_alloc')} in main", chase["allocation"])

    def test_a_binary_search_is_not_told_to_prefetch_far_ahead(self):
        source = PATTERNS.with_name("search.c")
        first = self.simulate(self.compile(source, "-O2", "-gdwarf-4"))["findings"][0]
        self.assertEqual((first["kind"], first["data"]), ("pointer-chase", "keys[i]"))
        self.assertIn("binary search", first["evidence"])

    def test_a_dense_scan_needs_no_fix(self):
        result = self.simulate(self.compile(PATTERNS), 1024, 8, "dense")
        self.assertEqual(result["findings"], [])
        self.assertIn("nothing to fix here", result["verdict"])


if __name__ == "__main__":
    harness.main()
