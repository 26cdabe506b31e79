"""hotline fdo --format gcda: GCC reads the counts, and gcov shows what they are."""

import json
import re
import shlex
import shutil

import harness
from fdo_formats import BRANCHES, CALLS, NOTES, FdoCase


class Gcda(FdoCase):
    def setUp(self):
        super().setUp()
        harness.require_gcc(11, "this format of notes")
        self.tree = self.dir / "tree"
        (self.tree / "obj").mkdir(parents=True)
        shutil.copy(BRANCHES, self.tree / "app.c")
        self.build(self.tree, "obj/app.o", "-g", *NOTES)
        self.binary = self.tree / "app"
        self.run_command("gcc", self.tree / "obj/app.o", "-o", self.binary)

    def build(self, tree, output, *flags):
        words = shlex.join(["gcc", "-O2", *flags, "-c", str(tree / "app.c"), "-o", output])
        return self.run_command("sh", "-c", f"cd {shlex.quote(str(tree))} && {words}")

    def test_counts_are_true_and_reach_gcc_however_paths_are_spelled(self):
        harness.require("valgrind")
        harness.require("gcov")
        self.hotline("record", "--cache=sim", "-o", "exact.data", "--", self.binary)
        said = self.convert(self.binary, "exact.data", "gcda").stderr
        self.assertNotIn("warning", said)
        flags = [*shlex.split(said.split("rebuild with: ")[1].splitlines()[0]), "-Werror"]
        for output in "obj/app.o", "./obj/app.o", str(self.tree / "obj/app.o"):
            self.assertEqual(self.build(self.tree, output, *flags).stderr, "")

        shutil.copy(self.dir / "out/obj#app.gcda", self.tree / "obj/app.gcda")
        listing = self.run_command("gcov", "--json-format", "--stdout", self.tree / "obj/app.gcda")
        lines = json.loads(listing.stdout)["files"][0]["lines"]
        runs = {line["line_number"]: line["count"] for line in lines}
        tenth, rest, never = (
            runs[harness.line_of(BRANCHES, f"/* {mark} */")]
            for mark in ("a tenth", "nine tenths", "never")
        )
        self.assertAlmostEqual(tenth / (tenth + rest), 0.1, delta=0.005)
        self.assertLess(never, tenth / 1000)

        moved = self.dir / "moved"
        self.tree.rename(moved)
        flags = [flag.replace(str(self.tree), str(moved)) for flag in flags]
        said = self.build(moved, "obj/app.o", *flags, "-fdump-ipa-profile=dump").stderr
        self.assertNotRegex(said, "not found|does not match")
        dump = (moved / "dump").read_text()
        self.assertIn(str(tenth), re.findall(r"\[count: (\d+)\]", dump))

    def test_a_namesake_in_a_file_of_the_same_name_gets_no_counts(self):
        other = self.tree / "other"
        other.mkdir()
        (other / "app.c").write_text("\n" + BRANCHES.read_text())
        self.build(other, "app.o", "-g", *NOTES)
        recording = self.sample(self.binary, "run.data", unrolled=100)
        self.assertIn("of 1 function, for 2", self.convert(self.binary, recording, "gcda").stderr)

    def test_a_static_function_in_cxx_is_not_taken_for_one_in_c(self):
        harness.require("g++")
        self.run_command("g++", "-O2", "-g", *NOTES, "-c", CALLS, "-o", self.tree / "calls.o")
        self.run_command("g++", self.tree / "calls.o", "-o", self.binary)
        self.convert(self.binary, self.sample(self.binary, "run.data", walk=100), "gcda")
        (counts,) = (self.dir / "out").glob("[!.]*calls.gcda")
        shutil.copy(counts, self.tree / "calls.gcda")
        listing = self.run_command("gcov", "--stdout", self.tree / "calls.gcda").stdout
        self.assertRegex(listing, r"\d+: +\d+: +often\(\);")

    def test_an_earlier_folder_of_the_default_name_is_kept(self):
        recording = self.sample(self.binary, "run.data", walk=100)
        self.hotline("fdo", recording, "--format", "gcda")
        for earlier in "first", "second":
            (self.dir / "app.counts/obj#app.gcda").write_text(earlier)
            self.hotline("fdo", recording, "--format", "gcda")
            self.assertEqual((self.dir / "app.counts.old/obj#app.gcda").read_text(), earlier)

    def test_damaged_or_missing_notes_are_named(self):
        recording = self.sample(self.binary, "run.data", walk=100)
        notes = self.tree / "obj/app.gcno"
        whole = notes.read_bytes()
        blocks = whole.index(b"\0\0\x41\x01") + 8
        for content, message in (
            (whole[:-3], "app.gcno is damaged"),
            (whole[:blocks] + b"\xff" * 4 + whole[blocks + 4 :], "app.gcno is damaged"),
            (b"", "app.gcno is not a notes file"),
        ):
            notes.write_bytes(content)
            self.assertIn(message, self.convert(self.binary, recording, "gcda", status=1).stderr)
        notes.unlink()
        said = self.convert(self.binary, recording, "gcda", status=1).stderr
        self.assertRegex(said, "found no .gcno files.*-ftest-coverage")
        self.assertFalse((self.dir / "out").exists())


if __name__ == "__main__":
    harness.main()
