"""The rows [kernel], [unsampled] and [lost]: every table adds up to all that was counted."""

import csv
import re
from collections import Counter

import harness
import profile_file as pf

MS = 10**6
EARLY, LATE = (0, 500 * MS), (500 * MS, 1000 * MS)
UNPLACED = {"[kernel]": 40, "[unsampled]": 20, "[lost]": 10}
FIXTURES = harness.SOURCE_DIR / "tests" / "fixtures" / "format-1"


def start(name="task-clock", method=pf.SOFTWARE, scope=pf.USER, rank=None):
    profile = pf.Profile(rank=rank)
    profile.put(pf.EVENT, 1, name, pf.NS, method, scope, 0, 1000)
    profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "first")
    profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "second")
    profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
    profile.put(pf.SYMBOL, 1, 16, 16, "main")
    profile.put(pf.SYMBOL, 1, 32, 16, "work")
    return profile


def hundred_ms(kernel_ms=40, **options):
    """Only the totals know of the 10 ms that were lost, and of 15 that went unsampled."""
    profile = start(**options)
    profile.stack([16, 32], 30, MS, times=EARLY)
    profile.unplaced(kernel_ms * MS, pf.IN_KERNEL, thread=2, times=LATE)
    profile.unplaced(5 * MS, pf.IN_USER, times=EARLY)
    profile.put(pf.TOTALS, 1, 30, 30 * MS, 10, 0, (60 + kernel_ms) * MS)
    return profile


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.path = hundred_ms().save(self.dir / "hotline.data")

    def shares(self, *arguments, key="function", field="percent"):
        shares = Counter()
        for row in self.report(*arguments)["rows"]:
            shares[row[key] or row["function"]] += row[field]
        return dict(+shares)

    def text(self, *arguments):
        return " ".join(self.hotline("report", *arguments).stdout.split())


class Tables(Case):
    def test_every_view_of_code(self):
        views = [["--by", by] for by in ("function", "line", "address")]
        for view in *views, ["--tree"], ["--own-code"], ["--sort=inclusive"]:
            self.assertEqual(self.shares(*view), UNPLACED | {"work": 30}, view)
        for by in "file", "module":
            self.assertEqual(self.shares("--by", by), UNPLACED | {None: 30}, by)
            self.assertRegex(self.text("--by", by), r"40\.0 ms 40\.0% 40\.0% - .*\[kernel\]")

    def test_they_are_whole_stacks_without_samples(self):
        report = self.report("--tree")
        rows = [(r["function"], r["depth"], r["inclusive_percent"]) for r in report["rows"]]
        self.assertEqual(
            rows,
            [("[kernel]", 0, 40), ("main", 0, 30), ("work", 1, 30), ("[unsampled]", 0, 20),
             ("[lost]", 0, 10)],
        )  # fmt: skip
        self.assertEqual(self.shares(field="samples"), {"work": 30})
        fields = "value sampled_value samples counted unsampled unattributed cut_percent".split()
        self.assertEqual(
            [report["event"][f] for f in fields], [100 * MS, 30 * MS, 30, 100 * MS, 60 * MS, 0, 0]
        )

    def test_csv(self):
        table = csv.DictReader(self.hotline("report", "--format=csv").stdout.splitlines())
        shares = {row["function"]: float(row["percent"]) for row in table}
        self.assertEqual(shares, UNPLACED | {"work": 30, "main": 0})

    def test_a_thread_has_what_is_known_to_be_its_own(self):
        rest = {"[unsampled]": 15, "[lost]": 10}
        self.assertEqual(
            self.shares("--by=thread", key="thread"), rest | {"first": 35, "second": 40}
        )
        self.assertEqual(self.shares("--by=process", key="process"), rest | {"demo": 75})
        self.assertEqual(self.shares("--thread=first"), {"work": 30, "[unsampled]": 5})
        self.assertEqual(sum(self.shares("--process=*").values()), 75)
        self.assertIn("25.0% has no known thread", self.text("--thread=first"))
        self.assertEqual(self.shares("--function=[kernel]"), {"[kernel]": 40})

    def test_a_range_has_what_is_known_to_lie_in_it(self):
        self.assertEqual(self.shares("--time=0.5-"), {"[kernel]": 100})
        early = self.shares("--time=-0.5", field="value")
        self.assertEqual(early, {"work": 30 * MS, "[unsampled]": 5 * MS})
        self.assertIn("25.0 ms of task-clock (25.0% of the whole run)", self.text("--time=-0.5"))
        self.assertEqual(self.shares("--time=0-1"), self.shares())

    def test_ranks(self):
        files = [
            hundred_ms(kernel_ms, rank=rank).save(self.dir / f"rank{rank}")
            for rank, kernel_ms in enumerate((40, 240))
        ]
        self.hotline("merge", "-o", "merged", *files)
        for inputs in files, ["merged"]:
            rows = self.report(*inputs, "--by=rank")["rows"]
            self.assertEqual([(row["rank"], row["percent"]) for row in rows], [(1, 75), (0, 25)])
            self.assertEqual(sum(self.shares(*inputs, "--rank=0").values()), 25)
            for view in [], ["--sort=inclusive"]:
                row = self.report(*inputs, *view)["rows"][0]
                self.assertEqual(
                    [row[f] for f in ("function", "rank_min", "rank_max", "imbalance_is_noise")],
                    ["[kernel]", 40 * MS, 240 * MS, False],
                )

    def test_data(self):
        profile = start()
        profile.samples({32: 3}, MS)
        profile.data(32, pf.HEAP, {0: 3}, MS)
        profile.put(pf.TOTALS, 1, 3, 3 * MS, 0, 0, 4 * MS)
        profile.save(self.path)
        self.assertEqual(self.shares("--by=data"), {None: 75, "[unsampled]": 25})
        self.assertIn("[unsampled]", self.text("--by=data"))

    def test_samples_that_damage_took_are_lost(self):
        profile = start()
        profile.samples({32: 3}, MS)
        profile.put(pf.TOTALS, 1, 4, 6 * MS, 0, 0, 12 * MS)
        profile.save(self.path)
        self.assertEqual(self.shares(), {"work": 25, "[lost]": 25, "[unsampled]": 50})

    def test_a_clock_of_the_kernel_alone_gets_no_user_time(self):
        profile = start("task-clock:k", scope=pf.KERNEL)
        profile.samples({32: 3}, MS)
        profile.put(pf.TOTALS, 1, 3, 3 * MS, 0, 0, 50 * MS)
        profile.save(self.path)
        self.assertEqual(self.shares(), {"work": 100})

    def test_an_old_profile_does_not_know_what_was_in_the_kernel(self):
        for name in "plain.data", "plain.bundle":
            report = self.report(FIXTURES / name)
            shares = {row["function"]: row["percent"] for row in report["rows"]}
            self.assertAlmostEqual(shares["[unsampled]"], 12.8, delta=0.05)
            self.assertNotIn("[kernel]", shares)
            self.assertEqual(report["event"]["value"], report["event"]["counted"])


class Header(Case):
    def test_one_line_says_how_to_place_kernel_time(self):
        self.assertEqual(self.text().count("task-clock:uk"), 1)
        for profile in hundred_ms(kernel_ms=1), hundred_ms(scope=pf.USER_AND_KERNEL):
            profile.save(self.path)
            self.assertNotIn("task-clock:uk", self.text())

    def test_every_view_has_the_same_words(self):
        kernel, lost = re.findall(r"^Note +(.*)", self.hotline("report").stdout, re.M)
        self.assertRegex(kernel, r"^40\.0% is in the kernel")
        self.assertRegex(lost, r"^25\.0% of the run's samples \(10\) were lost")
        page = self.dir / "page.html"
        self.hotline("html", "-o", page)
        others = {
            "export": self.hotline("export", "--format=folded").stderr,
            "diff": self.hotline("diff", self.path, self.path).stdout,
            "html": page.read_text(),
        }
        for command, text in others.items():
            self.assertTrue(kernel in text and lost in text, command)

    def test_the_rate_is_the_one_achieved(self):
        profile = start(method=pf.TIMER)
        profile.samples({32: 10}, 4 * MS)
        profile.put(pf.TOTALS, 1, 10, 40 * MS, 0, 0, 80 * MS)
        profile.save(self.path)
        self.assertEqual(re.findall(r"\S+ Hz", self.text("--verbose")), ["250 Hz"])
        event = self.report()["event"]
        self.assertEqual((event["frequency_hz"], event["achieved_hz"]), (1000, 250))


class Added(Case):
    def test_cpu_time_is_one_event_however_it_was_taken(self):
        other = hundred_ms(name="task-clock:uk", method=pf.TIMER, scope=pf.USER_AND_KERNEL)
        other = other.save(self.dir / "other")
        for files in (self.path, other), (other, self.path):
            for name in "task-clock", "task-clock:uk":
                (event,) = self.report(*files, "-e", name)["events"]
                self.assertEqual(
                    [event[f] for f in ("name", "method", "scope", "value")],
                    ["task-clock", "mixed", "mixed", 200 * MS],
                )

    def test_two_clocks_of_one_run_are_never_added(self):
        both = hundred_ms(name="task-clock:uk", scope=pf.USER_AND_KERNEL)
        both.put(pf.EVENT, 2, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        both.samples({32: 100}, MS, event=2)
        both = both.save(self.dir / "both")
        for files in (self.path, both), (both, self.path):
            values = sorted(event["value"] for event in self.report(*files)["events"])
            self.assertEqual(values, [100 * MS, 200 * MS])


if __name__ == "__main__":
    harness.main()
