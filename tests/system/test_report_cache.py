"""Data addresses, latency and miss rates in reports."""

import csv

import harness
import profile_file as pf
import recording


class Faults(recording.Case):
    def touched(self, *flags):
        return self.report(self.profile, "--function", "touch", *flags)["rows"]

    @recording.in_modes(recording.KERNEL, recording.AGENT)
    def test_every_fault_names_its_data(self):
        # Otherwise a large frame is touched as it is made.
        program = self.workload("data_faults.c", "-fno-stack-clash-protection")
        self.record(program, flags=("-e", "page-faults", "-c", "1"))
        rows = self.touched("--by", "data")
        faults = {row["data"]: row["value"] for row in rows}
        # Some kernels report the heap's first growth as a plain anonymous mapping.
        anonymous = faults.pop("[heap or mmap]")
        self.assertIn((faults.pop("[heap]", 0), anonymous), [(70, 500), (0, 570)])
        file = str(self.dir / "mapped file")
        self.assertEqual(faults, {"zeroed_table": 300, "[stack]": 40, file: 11})
        self.assertEqual((rows[1]["data_kind"], rows[1]["data_bytes"]), ("global", 301 * 65536))

        line = harness.line_of(harness.WORKLOADS / "record" / "data_faults.c", "- 1] = 1")
        (row,) = self.touched("--by", "line")
        self.assertEqual((row["line"], row["data"]), (line, "[heap or mmap]"))
        self.assertAlmostEqual(row["data_percent"], 100 * anonymous / 921, places=4)
        for name, count in {"zeroed_*": 300, "heap": 570, "[stack]": 40, "mapped file": 11}.items():
            (row,) = self.touched("--by", "line", "--data", name)
            self.assertEqual((row["line"], row["value"]), (line, count))


class Written(harness.Case):
    """Functions are 16 bytes apart, and each sample stands for 100 events."""

    def start(self, method=pf.HARDWARE):
        self.env.pop("COLUMNS", None)
        profile = pf.Profile()
        events = [
            ("llc", "LLC load misses", "l1"),
            ("l1", "L1 load misses", "all"),
            ("all", "loads", ""),
        ]
        for number, names in enumerate(events, 1):
            how = (pf.COUNT, method, pf.USER, 100, 0, pf.GUARANTEED, pf.LOAD)
            profile.put(pf.EVENT, number, names[0], *how, *names[1:])
        profile.put(pf.EVENT, 4, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000, pf.SKIDS)
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        for number, name in enumerate(("often", "seldom", "hardly", "hits"), 1):
            profile.put(pf.SYMBOL, 1, number * 16, 16, name)
        profile.samples({16: 1000, 32: 20, 48: 2}, weight=100)
        profile.samples({16: 2000, 32: 80, 48: 4}, weight=100, event=2)
        profile.samples({16: 8000, 32: 800, 48: 8, 64: 5000}, weight=100, event=3)
        profile.samples({16: 700}, weight=10**6, event=4)
        return profile

    def test_the_probes_error_follows_how_it_counted(self):
        """Of 100 samples: 1.645 standard errors and the method's own, added in squares."""
        profile = self.start(pf.PROBE)
        kinds = {80: {}, 96: dict(steady=1), 112: dict(steady=1, modelled=1)}
        for offset, kind in kinds.items():
            profile.put(pf.SYMBOL, 1, offset, 16, f"at{offset}")
            profile.rows([dict(kind, module=1, offset=offset, samples=100, value=10**6)])
        rows = self.report(profile.save(self.dir / "hotline.data"), "-e", "llc")["rows"]
        errors = {row["function"]: row["events"]["llc"]["error_percent"] for row in rows}
        self.assertEqual([round(errors[f"at{offset}"]) for offset in kinds], [23, 14, 46])

    def text(self, profile, *flags, **options):
        path = profile.save(self.dir / "hotline.data")
        return self.hotline("report", path, *flags, **options).stdout

    def row(self, text, name):
        (line,) = [line for line in text.splitlines() if f" {name} " in line]
        return line.split()

    def test_rates_say_how_sure_they_are(self):
        text = self.text(self.start())
        self.assertLessEqual({"50.0%", "25.0%", "700.0"}, set(self.row(text, "often")))
        self.assertLessEqual({"~25%", "~10%"}, set(self.row(text, "seldom")))
        self.assertEqual(self.row(text, "hardly").count("?"), 2)
        often, seldom, hardly, _ = self.report()["rows"]
        self.assertEqual(often["events"]["l1"]["miss_percent"], 25)
        self.assertIsNone(hardly["miss_percent"])
        self.assertAlmostEqual(seldom["miss_percent_error"], 25 * (1 / 20 + 1 / 80) ** 0.5)

    def test_simulated_rates_are_exact(self):
        text = self.text(self.start(pf.SIMULATED))
        self.assertEqual(self.row(text, "hardly").count("50.0%"), 2)
        self.assertIn("(simulated)", text)

    def test_accesses_get_a_column_only_when_asked_for(self):
        self.assertNotIn("800,000", self.text(self.start()))
        self.assertIn("800,000", self.text(self.start(), "-e", "l1 load misses, loads"))
        rows = self.report("-e", "l1,task-clock")["rows"]
        self.assertEqual([row["miss_percent"] for row in rows], [25, 10, None])

    def test_a_row_with_only_accesses_is_hidden(self):
        text = self.text(self.start())
        self.assertNotIn(" hits ", text)
        self.assertRegex(text, "Hidden +1 row with no LLC load misses; --top all")
        self.assertIn(" hits ", self.text(self.start(), "--top", "all"))

    def test_columns_of_dashes_give_way_first(self):
        profile = self.start()
        self.env["COLUMNS"] = "50"
        self.assertIn("700.0 ms", self.text(profile))
        profile.put(pf.SYMBOL, 1, 80, 16, "computes")
        profile.samples({80: 100}, weight=10**6, event=4)
        text = self.text(profile, "--function", "computes")
        self.assertLessEqual({"100.0", "12.5%"}, set(self.row(text, "100.0")))

    def test_no_rate_from_files_with_different_events(self):
        other = pf.Profile()
        other.put(pf.EVENT, 1, "l1", pf.COUNT, pf.HARDWARE, pf.USER, 100, 0)
        files = self.start().save(self.dir / "one"), other.save(self.dir / "two")
        self.assertEqual([event["accesses"] for event in self.report(*files)["events"]], [None] * 4)

    def test_misses_and_time_fit_80_columns(self):
        profile = self.start()
        self.env["COLUMNS"] = "80"
        text = self.text(profile)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        self.assertRegex(text, r"100,000 .* 50.0% .* 200,000 +25.0% +700.0 ms .*often")

    def test_header_labels(self):
        profile = self.start()
        profile.put(pf.TOTALS, 3, 13808, 1380800, 0, 2, 0, 1000, 250)
        text = self.text(profile, "--verbose")
        for words in ("mode, precise", "as little as 25.0% of the time", "throttled 2 times"):
            self.assertIn(words, text)

    def test_the_level_is_that_of_two_thirds_of_a_row(self):
        unknown, l2, l2_or_l3, l3, memory = 0, 2, 3, 4, 5
        cases = [
            ("L2", {l2: 9, memory: 1}),
            ("L3", {l3: 7, l2: 3}),
            ("L2/L3", {l2: 5, l2_or_l3: 5}),
            ("L3/memory", {l3: 5, memory: 5}),
            ("mixed", {l2: 5, memory: 5}),
            (None, {unknown: 5, memory: 5}),
            (None, {15: 10}),
        ]
        for name, counts in cases:
            profile = self.start()
            place = dict(module=1, offset=64, has_data=1, data_kind=pf.HEAP)
            for level, count in counts.items():
                profile.rows([dict(place, samples=count, value=count, pattern=level << 48)])
            self.text(profile)
            rows = self.report("--by", "address")["rows"]
            self.assertEqual(next(r for r in rows if r["value"] == 10)["level"], name, counts)

    def test_latency_and_samples_without_a_data_record(self):
        profile = self.start()
        profile.data(16, pf.HEAP, {0: 600}, weight=100, latency=(150_000, 500))
        profile.data(16, pf.STACK, {0: 400}, weight=100, latency=(10_000, 300))
        profile.data(32, 99, {0: 5}, weight=100)
        table = csv.DictReader(self.text(profile, "--by=data", "--format=csv").splitlines())
        self.assertEqual(
            [(row["data"], row["samples"], row["mean_latency_cycles"][:4]) for row in table],
            [("[heap]", "600", "300."), ("[stack]", "400", "33.3"), ("[unknown]", "22", "")],
        )
        report = self.report("--by", "data")
        self.assertEqual((len(report["events"]), report["event"]["unattributed"]), (1, 2200))
        self.assertEqual(self.report()["rows"][0]["mean_latency_cycles"], 200)
        self.assertRegex(self.hotline("report", "--by=address").stdout, r" 200 .*\[heap\] 60%")
        refusal = self.hotline("report", "--by=data", "-e", "task-clock", status=1).stderr
        self.assertIn("task-clock has no data addresses; try -e llc", refusal)

    def test_no_data_addresses(self):
        self.start().save(self.dir / "hotline.data")
        for flag in ("--by=data", "--data=heap"):
            self.assertIn("-e page-faults", self.hotline("report", flag, status=1).stderr)


if __name__ == "__main__":
    harness.main()
