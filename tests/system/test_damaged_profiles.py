"""Kept recordings, whole and damaged, through every offline command. The unit test of the fixtures
tries every length, and flips bits all through them."""

import re
import shutil

from damage import FIXTURES, Capped
from harness import main

COMMANDS = (
    "report",
    "report --by line --format json",
    "annotate --asm",
    "diff whole.data",
    "html -o -",
    "export --format folded",
    "export --format pprof",
    "export --format callgrind",
    "export --format gmon",
    "export --format speedscope",
    "export --format firefox",
    "fdo --binary demo --format llvm -o -",
    "merge other.data -o -",
    "bundle -o bundle.data",
)


class Fixtures(Capped):
    fixtures = FIXTURES
    plain_samples = {"chase": 123, "collatz": 30, "fill": 2}
    probe_misses = 544322

    def test_whole_files_give_no_warning(self):
        for path in self.fixtures.glob("*.data"):
            self.assertEqual(self.report(path, "--by", "module")["warnings"], [], path)

    def test_functions_keep_their_samples(self):
        for name, expected in (
            ("plain", self.plain_samples),
            ("jit", {"hot_jit": 59}),
        ):
            rows = self.report(self.fixtures / f"{name}.data")["rows"]
            found = {row["function"]: row["samples"] for row in rows}
            self.assertEqual({name: found[name] for name in expected}, expected)

    def test_a_bundle_needs_no_other_file(self):
        expected = self.report(self.fixtures / "plain.data", "--by", "line")["rows"]
        self.assertTrue(expected[0]["line"])
        shutil.rmtree(self.dir / "cache")
        (self.dir / "demo").unlink()
        bundled = self.report(self.fixtures / "plain.bundle", "--by", "line")["rows"]
        self.assertEqual(bundled, expected)

    def test_data_stacks_and_branches_keep_their_meaning(self):
        top = self.report(self.fixtures / "faults.data", "--by", "data")["rows"][0]
        self.assertEqual((top["data"], top["samples"]), ("table", 4096))
        probe = self.report(self.fixtures / "probe.data")
        self.assertEqual(probe["rows"][0]["function"], "chase")
        self.assertEqual(probe["event"]["value"], self.probe_misses)
        folded = self.capped("export --format folded", self.fixtures / "stacks.data").stdout
        self.assertIn(";work;collatz ", folded)
        counts = self.capped("fdo --binary demo --format llvm -o -", self.fixtures / "fdo.data")
        self.assertRegex(counts.stdout, r"(?m)^collatz:[1-9]")


class FixturesOfVersion2(Fixtures):
    fixtures = FIXTURES.with_name("format-2")
    plain_samples = {"chase": 134, "collatz": 27, "fill": 10}
    probe_misses = 529527

    def test_kernel_time_without_a_place_keeps_its_row(self):
        row = self.report(self.fixtures / "user.data")["rows"][2]
        self.assertEqual((row["function"], round(row["value"] / 10**5)), ("[kernel]", 115))


class Damage(Capped):
    fixtures = FIXTURES
    samples = 9

    def setUp(self):
        super().setUp()
        self.whole = (self.fixtures / "fdo.data").read_bytes()
        self.starts = [found.start() for found in re.finditer(b"\xffHLC", self.whole)]
        (self.dir / "whole.data").write_bytes(self.whole)
        shutil.copy(self.fixtures / "plain.data", self.dir / "other.data")

    def each_command(self, contents, status):
        (self.dir / "bad.data").write_bytes(contents)
        (self.dir / "bundle.data").unlink(missing_ok=True)
        for command in COMMANDS:
            result = self.capped(command, "bad.data", status=status)
            yield command, result.stdout + result.stderr

    def flipped(self, at):
        return self.whole[:at] + bytes([self.whole[at] ^ 4]) + self.whole[at + 1 :]

    def test_a_loss_after_the_samples_gives_the_result_and_a_warning(self):
        for contents, warning in (
            (self.whole[:-1], "bad.data is damaged or cut short"),
            (self.whole[: self.starts[-1]], "bad.data has no end record"),
            (self.flipped(self.starts[-2] + 22), "bad.data is damaged or cut short"),
        ):
            for command, said in self.each_command(contents, 0):
                self.assertTrue(warning in said, command)
            self.assertEqual(self.report("bad.data")["event"]["samples"], self.samples)

    def test_the_loss_of_any_chunk_is_named(self):
        for start in self.starts:
            for contents in self.flipped(start + 9), self.whole[: start + 5]:
                for command, said in self.each_command(contents, None):
                    self.assertRegex(said, r"bad\.data (is|holds).* damaged", (command, start))

    def test_a_newer_format_is_refused_by_version(self):
        for command, said in self.each_command(self.flipped(9), 1):
            self.assertIn(f"bad.data has format version {1024 + self.whole[8]}", said, command)


class DamageOfVersion2(Damage):
    fixtures = FixturesOfVersion2.fixtures
    samples = 8


if __name__ == "__main__":
    main()
