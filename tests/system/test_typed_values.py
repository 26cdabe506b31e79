"""Option values as people type them, or as scripts read them from files saved on Windows."""

import json
import shutil

from damage import FIXTURES, Capped
from harness import main

BOM = "\ufeff"
FAILED = 125


class Values(Capped):
    def recorded(self, *options):
        self.hotline("record", "-o", "a run.data", *options, "--", "true")
        return self.report("a run.data")

    def refusal(self, *options):
        return self.hotline("record", *options, "--", "true", status=FAILED).stderr

    def test_a_clock_takes_a_time_as_its_period(self):
        for options, period in (
            (("-c", "2ms"), 2 * 10**6),
            (("-c", "3M"), 3 * 10**6),
            (("-e", "Task-Clock : period = 0.5 s"), 5 * 10**8),
        ):
            self.assertEqual(self.recorded(*options)["event"]["period"], period)

    def test_other_events_do_not(self):
        self.assertIn("only if all the events are clocks", self.refusal("-c2s", "-epage-faults"))
        self.assertIn("page-faults is not a clock", self.refusal("-e", "page-faults:period=2s"))

    def test_words_have_any_case_and_blanks_around_them(self):
        report = self.recorded(
            "--source", " Agent\r", "-e", f"{BOM}TASK-CLOCK, \r\n", "-F", "0.1 kHz\r",
            "--stack-size", "16 KiB",
        )  # fmt: skip
        self.assertEqual(report["runs"][0]["source"], "agent")
        self.assertEqual(report["event"]["frequency_hz"], 100)
        for command in ("events",), ("symbolize", "demo"):
            result = self.hotline(*command, "--format", " JSON\r", input=f"{BOM}0X1250\r\n")
            self.assertTrue(json.loads(result.stdout))

    def test_a_weighted_input_may_have_spaces(self):
        shutil.copy(FIXTURES / "fdo.data", self.dir / "a run.data")
        plain, spaced = (
            self.capped("fdo --binary demo --format llvm -o - --weighted-input", value).stdout
            for value in ("3,a run.data", " 3 , a run.data")
        )
        self.assertIn("collatz", plain)
        self.assertEqual(spaced, plain)


if __name__ == "__main__":
    main()
