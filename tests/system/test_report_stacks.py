"""Inclusive values, trees and own code: written stacks with known counts, and a real recording."""

import csv

import harness
import profile_file as pf
import recording
import test_report

TREE = "depth function inclusive_samples samples"


class Written(test_report.ReportCase):
    def stacks(self, counts, profile=None):
        """`counts` maps stacks, as names from the outermost with blanks between, to samples."""
        if not profile:
            profile = self.start()
            profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
            self.offsets = {}
        for stack, count in counts.items():
            names = stack.removeprefix("... ").split(" ")
            for name in names:
                if name not in self.offsets:
                    self.offsets[name] = 16 * (len(self.offsets) + 1)
                    profile.put(pf.SYMBOL, 1, self.offsets[name], 16, name)
            profile.stack([self.offsets[n] for n in names], count, 1000, cut=stack[0] == ".")
        return profile

    def usual(self):
        counts = {"main": 1, "main a": 2, "main a copy": 40, "main b copy": 20, "main b a": 37}
        self.stacks(counts).save(self.path)

    def test_self_and_inclusive(self):
        self.usual()
        fields = "function samples inclusive_value inclusive_percent"
        rows = [("copy", 60, 60_000, 60), ("a", 39, 79_000, 79), ("main", 1, 100_000, 100)]
        self.assertEqual(self.rows(fields), [*rows, ("b", 0, 57_000, 57)])
        self.assertEqual(self.rows(fields, "--sort", "inclusive", "--top", 3), rows[::-1])
        self.assertEqual(self.rows(fields, "--function", "a"), [rows[1]])
        self.assertEqual(self.rows("inclusive_samples", "--by", "module"), [(100,)])
        earlier = self.path.rename(self.dir / "earlier.data")
        self.usual()
        self.assertEqual(self.rows("inclusive_samples", earlier, self.path)[2], (200,))

    def test_tree_and_its_limits(self):
        self.usual()
        tree = [(0, "main", 100, 1), (1, "b", 57, 0), (2, "a", 37, 37), (2, "copy", 20, 20)]
        tree += [(1, "a", 42, 2), (2, "copy", 40, 40)]
        self.assertEqual(self.rows(TREE, "--tree"), tree)
        for limit in (("--depth", 1), ("--min-percent", 41), ("--top", 3)):
            self.assertEqual(self.rows(TREE, "--tree", *limit), [tree[0], tree[1], tree[4]])
        self.assertRegex(self.run_report("--tree").stdout, r"37\.0% +· · a ")

    def test_callers_and_callees(self):
        self.usual()
        callers = [(0, "a", 79, 39), (1, "main", 42, 2), (1, "b", 37, 37), (2, "main", 37, 37)]
        self.assertEqual(self.rows(TREE, "--callers", "a"), callers)
        self.assertEqual(self.rows(TREE, "--callees", "a"), [(0, "a", 79, 39), (1, "copy", 40, 40)])
        self.assertIn("no stack has a function 'z'", self.run_report("--callers", "z").stderr)

    def test_recursion_counts_once_and_folds(self):
        counts = {"main a b a b a b leaf": 1, "main a b a b a": 2, "main" + " r" * 8000: 4}
        self.stacks(counts).save(self.path)
        inclusive = dict(self.rows("function inclusive_samples"))
        self.assertEqual(inclusive, dict(main=7, a=3, b=3, r=4, leaf=1))
        tree = [(0, "main", 7, 0), (1, "r", 4, 4), (1, "a", 3, 0), (2, "b", 3, 0)]
        self.assertEqual(self.rows(TREE, "--tree"), [*tree, (3, "a", 2, 2), (3, "leaf", 1, 1)])
        self.assertEqual(self.rows(TREE, "--callers", "r"), [(0, "r", 4, 4), (1, "main", 4, 4)])
        self.assertIn("r (recursive)", self.run_report("--tree").stdout)

    def test_cut_stacks_are_marked_and_counted(self):
        self.stacks({"main a": 3, "... a": 1}).save(self.path)
        tree = [(0, "main", 3, 0), (1, "a", 3, 3), (0, "[cut]", 1, 0), (1, "a", 1, 1)]
        self.assertEqual(self.rows(TREE, "--tree"), tree)
        self.assertEqual(self.report()["event"]["cut_percent"], 25)
        for view in ((), ("--tree",), ("--callers", "a", "--by", "line")):
            self.assertRegex(self.run_report(*view).stdout, "25.0% .* cut short.*--stack-size")

    def test_damage_cuts_stacks_and_keeps_totals(self):
        profile = self.stacks({"main a": 10})
        a = self.offsets["a"]
        profile.put(pf.FRAME, 50, 50, 1, a, 0)  # its own caller
        profile.put(pf.FRAME, 60, 59, 1, a, 0)  # an unknown caller
        place = dict(module=1, offset=a, has_stack=1)
        counts = {50: 1, 60: 2, 70: 7}  # the last is not defined
        profile.rows([dict(place, caller=c, samples=n, value=1000 * n) for c, n in counts.items()])
        profile.save(self.path)
        self.assertEqual(self.rows("function inclusive_samples"), [("a", 20), ("main", 10)])
        self.assertEqual(self.report()["event"]["cut_percent"], 50)

    def test_without_stacks_nothing_is_called_inclusive(self):
        self.jit({"a": 1}).save(self.path)
        self.assertNotIn("inclusive_value", self.report()["rows"][0])
        for view in (("--tree",), ("--sort", "inclusive"), ("--callers", "a")):
            self.assertIn("record -g", self.run_report(*view, status=1).stderr)

    def test_usage_errors(self):
        for words in ("--depth 2", "--tree --callers a", "--tree --by thread", "--own a --data x"):
            self.assertEqual(self.run_report(*words.split(), status=2).stderr.count("\n"), 1)

    def test_names_stay_text_and_fit(self):
        deep = [test_report.HOSTILE, *(f"function_number_{n}" for n in range(30))]
        forks = {" ".join([*deep[:n], "other"]): 1 for n in range(1, 31)}
        self.stacks({" ".join(deep): 9, **forks}).save(self.path)
        self.assertNotRegex(self.run_report("--tree").stdout, "[\x1b\x9b\u202e]")
        table = self.run_report("--tree", "--format", "csv").stdout.splitlines()
        self.assertEqual(next(csv.DictReader(table))["function"][:3], "'=a")
        self.env["COLUMNS"] = "80"
        lines = self.run_report("--tree").stdout.splitlines()
        self.assertLessEqual(max(map(test_report.width_of, lines)), 80)
        self.assertRegex("\n".join(lines), r"\+24 (│ ){5}├ function_number_29")


class Recorded(test_report.ReportCase):
    def record(self, *options):
        if not recording.perf_events_allowed():
            self.skipTest("perf_event_open is denied to this user")
        program = self.compile("own_code.cc", compiler="g++")
        self.hotline("record", *options, "-e", "page-faults", "-c1", program)
        source = harness.WORKLOADS / "own_code.cc"
        self.library, self.header = (harness.line_of(source, m) for m in ("LIBRARY", "HEADER"))

    def own_lines(self, field, *options):
        rows = self.rows(f"file line {field}", "--by", "line", *options)
        return {line: n for file, line, n in rows if file and file.endswith("/own_code.cc")}

    def test_own_lines_get_what_they_call(self):
        self.record("-g", "--stack-size", "1k")  # small copies, so that the ring holds them all
        self.assertEqual(self.own_lines("value")[self.header], 0)
        for field, *options in (
            ("inclusive_value",),
            ("value", "--own-code"),
            ("value", "--own", "workloads/"),
            ("value", "--own", "./own_code"),
            ("inclusive_value", "--callees", "main"),
        ):
            lines = self.own_lines(field, *options)
            self.assertEqual(lines[self.header], 100, options)
            # The first call of memset may fault in its code too.
            self.assertIn(lines[self.library], range(200, 205), options)
        self.assertIn((1, True, 100), self.rows("depth inlined value", "--callees", "main"))
        self.assertIn("--own matches no", self.report("--own", "absent")["warnings"][0])

    def test_own_code_follows_inline_chains_without_stacks(self):
        self.record()
        self.assertEqual(self.own_lines("value", "--own-code")[self.header], 100)


if __name__ == "__main__":
    harness.main()
