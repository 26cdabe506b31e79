"""Annotated source and instructions carry the right shares on the right lines."""

import os
import platform
import re

import harness
import views


class Annotate(views.Case):
    def annotate(self, *flags):
        return self.hotline("annotate", *flags).stdout

    def share(self, faults):
        return f"{100 * faults / self.report()['event']['value']:.1f}%"

    def assert_line(self, text, marker, *faults):
        (row,) = [row for row in text.splitlines() if marker in row]
        words = [word for word in row.split() if word not in "|│"]
        expected = [*map(self.share, faults), str(harness.line_of(views.SOURCE, marker))]
        self.assertEqual(words[: len(expected)], expected, text)

    def test_hot_lines_and_inlined_code(self):
        self.build()
        self.record()
        text = self.annotate()
        self.assertEqual(re.findall(r"^Function (\w+)", text, re.M)[:2], ["varying", "steady"])
        self.assert_line(text, "as many as asked", 5000)
        self.assert_line(text, "2000 faults", 2000)
        self.assert_line(text, "1000 faults", 1000)
        self.assertRegex(text, r"1000 faults.*\n.*inlined poke\n.*inlined store")
        self.assertNotIn("\x1b", text)
        self.assert_line(self.annotate("--function", "poke"), "inlined store", 1000)

    def test_callers_get_totals(self):
        self.build("-fno-optimize-sibling-calls")
        self.record(5000, "-g")
        text = self.annotate("--function", "main")
        self.assertRegex(text, "Self +Total")
        # Copies of the stack at every fault can overrun the ring, so not all 5000 may be there.
        faults = next(row["value"] for row in self.report()["rows"] if row["function"] == "varying")
        self.assertRegex(text, rf"{self.share(faults)} +\d+ .*first call")

    def test_cold_stretches_are_folded(self):
        padding = b"/* cold */\n" * 40
        self.build(text=views.SOURCE.read_bytes().replace(b"/* between the loops */", padding))
        self.record()
        self.assertRegex(self.annotate(), r"\(3\d lines\)")
        self.assertEqual(self.annotate("--all").count("/* cold */"), 40)

    def test_instructions(self):
        if platform.machine() != "x86_64":
            self.skipTest("only x86-64 is disassembled")
        self.build()
        self.record()
        text = self.annotate("--asm", "--function", "varying")
        self.assertRegex(text, rf"{self.share(5000)} +[0-9a-f]+ +>? +movb \$0x01")
        (target,) = re.findall(r"# up to (\w+)", text)
        self.assertRegex(text, rf"{target} +>")
        self.record(5000, "-g")
        self.assertRegex(self.annotate("--asm", "--function", "main"), r"% .*call.*# varying")

    def test_remarks_fit_a_narrow_terminal(self):
        self.build()
        self.record()
        self.env["COLUMNS"] = "60"
        text = self.annotate("--asm", "--function", "steady")
        self.assertIn("# poke, inlined", text)
        self.assertLessEqual(max(map(len, text[text.index("Function") :].splitlines())), 60)

    def test_line_ends_and_strange_bytes(self):
        text = views.SOURCE.read_bytes().replace(b"    ", b"\t")
        text = text.replace(b"as asked", b"as asked \xe9 \x1b[2J")
        for end in (b"\r\n", b"\r"):
            self.build(text=b"\xef\xbb\xbf" + text.replace(b"\n", end))
            self.record()
            shown = self.annotate()
            self.assert_line(shown, "as many as asked", 5000)
            self.assertIn("\ufffd \\x1b[2J", shown)
            self.assertNotIn("\t", shown)

    def test_moved_and_edited_sources(self):
        self.build()
        self.record()
        (self.dir / "moved").mkdir()
        moved = self.source.rename(self.dir / "moved" / "faults.c")
        self.assertIn("faults.c is not found", self.annotate())
        for flags in (["--source-dir", "moved"], ["--source-map", f"{self.dir}/=moved"]):
            self.assert_line(self.annotate(*flags), "2000 faults", 2000)
            self.assertIn("2000 faults", self.hotline("report", "--by", "line", *flags).stdout)
        self.assertNotIn("newer than", self.annotate(*flags))
        os.utime(moved, (0, self.program.stat().st_mtime + 10))
        self.assertRegex(self.annotate(*flags), r"(?s)faults.c  # edited since.*c is newer than")
        self.assertIn("OLD=NEW", self.hotline("annotate", "--source-map", "x", status=2).stderr)
        self.assertIn("not a folder", self.hotline("annotate", "--source-dir=x", status=2).stderr)

    def test_unreadable_sources_are_explained(self):
        self.build()
        self.record()
        os.truncate(self.source, (64 << 20) + 1)
        self.assertIn("larger than 64 MiB", self.annotate())
        self.source.unlink()
        os.mkfifo(self.source)
        self.assertIn("not a regular file", self.annotate())

    def test_without_debug_information(self):
        self.build("-g0")
        self.record()
        text = self.annotate("--function", "varying")
        self.assertIn("no source", text)
        self.assertRegex(text, rf"{self.share(5000)} +[0-9a-f]+ ")
        self.assertRegex(self.annotate("--top=1"), r"in all\n.*no source.*\n.*--asm shows.*\n\n")

    def test_unknown_function(self):
        self.build()
        self.record()
        result = self.hotline("annotate", "--function", "stedy", status=1)
        self.assertIn("did you mean 'steady'", result.stderr)


if __name__ == "__main__":
    harness.main()
