"""hotline report, on written profiles whose every count is known."""

import csv
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import harness
import profile_file as pf

HOSTILE = '=a,"b\x1b[31m\n\x9b\u202e\udcff'


def width_of(line):
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)


class ReportCase(harness.Case):
    def setUp(self):
        super().setUp()
        for name in ("COLUMNS", "NO_COLOR"):
            self.env.pop(name, None)
        self.env.update(LC_ALL="C.UTF-8", TERM="xterm")
        self.path = self.dir / "hotline.data"

    def start(self, method=pf.SOFTWARE):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, method, pf.USER, 0, 1000)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "main")
        return profile

    def jit(self, counts, **options):
        """A profile of generated functions; `counts` maps their names to their samples."""
        profile = self.start(**options)
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        for number, (name, count) in enumerate(counts.items(), 1):
            profile.put(pf.SYMBOL, 1, number * 16, 16, name)
            profile.samples({number * 16: count}, weight=1000)
        return profile

    def run_report(self, *arguments, **options):
        return self.run_command(harness.HOTLINE_REPORT, "report", *arguments, **options)

    def rows(self, fields, *arguments):
        return [tuple(row[f] for f in fields.split()) for row in self.report(*arguments)["rows"]]

    def on_terminal(self, columns, *arguments):
        reader, writer = pty.openpty()
        fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        command = [harness.HOTLINE_REPORT, "report", *arguments]
        output = b""
        with subprocess.Popen(command, stdout=writer, cwd=self.dir, env=self.env):
            os.close(writer)
            try:
                while part := os.read(reader, 4096):
                    output += part
            except OSError:  # how a terminal says that its other end is closed
                pass
        os.close(reader)
        return output.decode()


class Numbers(ReportCase):
    def test_contract_fields_and_order(self):
        profile = self.jit({"cold": 100, "hot": 300})
        profile.put(pf.TOTALS, 1, 400, 400_000, 100, 2, 1_000_000)
        profile.save(self.path)
        report = self.report()
        event = dict(name="task-clock", unit="ns", method="software", samples=400, lost=100)
        event.update(lost_percent=20, throttles=2, unsampled_percent=50, unattributed=0)
        self.assertEqual({name: report["event"][name] for name in event}, event)
        self.assertEqual(
            self.rows("function file line module samples value percent cumulative_percent"),
            [
                ("[unsampled]", None, None, "[unsampled]", 0, 500_000, 50, 50),
                ("hot", None, None, "[jit]", 300, 300_000, 30, 80),
                ("cold", None, None, "[jit]", 100, 100_000, 10, 90),
                ("[lost]", None, None, "[lost]", 0, 100_000, 10, 100),
            ],
        )
        text = self.run_report("--verbose").stdout
        for words in ("./demo", "throttled 2 times", "user mode"):
            self.assertIn(words, text)

    def test_limits_say_what_they_hide(self):
        self.jit({f"f{n}": 1 for n in range(50)} | {"big": 50}).save(self.path)
        self.assertEqual(len(self.report()["rows"]), 51)
        self.assertEqual(self.report("--top", "2")["hidden_rows"], 49)
        self.assertEqual(self.rows("function", "--min-percent", "1.5 %"), [("big",)])
        self.assertIn("26 rows with 26.0%", self.run_report().stdout)
        self.assertNotIn("Hidden", self.run_report("--top", "ALL").stdout)

    def test_events_side_by_side(self):
        profile = self.jit({"a": 3, "b": 1})
        profile.put(pf.EVENT, 2, "page-faults", pf.COUNT, pf.SOFTWARE, pf.USER, 1, 0)
        profile.samples({16: 1, 32: 9}, event=2)
        profile.save(self.path)
        self.assertEqual(self.rows("function value"), [("a", 3000), ("b", 1000)])
        first = self.report("-e", "Page-Faults")["rows"][0]
        self.assertEqual((first["function"], first["value"]), ("b", 9))
        self.assertEqual(first["events"]["task-clock"]["percent"], 25)
        self.assertEqual(self.report("-e", "page-faults, task-clock")["event"]["unit"], "count")
        table = list(csv.DictReader(self.run_report("--format", "csv").stdout.splitlines()))
        self.assertEqual([row["page-faults value"] for row in table], ["1", "9"])
        self.assertIn("task-clock, page-faults", self.run_report("-e", "cycles", status=1).stderr)

    def test_main_event_has_the_lowest_id(self):
        profile = self.jit({"a": 1})
        profile.put(pf.EVENT, 0, "misses", pf.COUNT, pf.SOFTWARE, pf.USER, 1, 0)
        profile.save(self.path)
        self.assertEqual(self.report()["event"]["name"], "misses")

    def test_only_like_events_are_added(self):
        one = self.jit({"a": 3}).save(self.dir / "one")
        two = self.jit({"b": 1, "a": 2}).save(self.dir / "two")
        probed = self.jit({"a": 50}, method=pf.PROBE).save(self.dir / "probed")
        self.assertEqual(self.rows("function samples", one, two), [("a", 5), ("b", 1)])
        mixed = self.report(one, probed)
        self.assertEqual([event["samples"] for event in mixed["events"]], [3, 50])
        self.assertIn("not added up", mixed["warnings"][0])
        self.assertEqual(self.rows("samples", one, probed, "-e", "task-clock/probe/user"), [(50,)])

    def test_threads_processes_and_filters(self):
        profile = self.jit({"void ns::work<int>(int) const": 1, "idle": 2})
        profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "before")
        profile.put(pf.THREAD, 3, 2, 10, 10, "execed", "execed")
        profile.samples({16: 4}, weight=1000, thread=2)
        profile.samples({32: 13}, weight=1000, thread=3)
        profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "worker")
        profile.save(self.path)
        self.assertEqual(
            self.rows("thread tid samples function", "--by", "thread"),
            [("execed", 10, 13, None), ("worker", 11, 4, None), ("main", 10, 3, None)],
        )
        self.assertEqual(
            self.rows("process samples tid", "--by", "process"),
            [("execed", 13, None), ("demo", 7, None)],
        )
        for name in ("worker", "11", "w*"):
            self.assertEqual(self.rows("samples percent", "--thread", name), [(4, 20)])
        for name in ("work", "ns::work", "*<int>*"):
            self.assertEqual(self.rows("samples", "--by=thread", "--function", name), [(4,), (1,)])
        self.assertEqual(self.rows("samples", "--process=demo", "--function=idle"), [(2,)])
        self.assertIn("whole profile", self.run_report("--thread", "11").stdout)
        self.assertIn("no sample matches function 'wor'", self.run_report("--function=wor").stderr)

    def test_jit_symbols_that_disagree_name_nothing_and_the_rest_is_one_row(self):
        profile = self.jit({})
        profile.put(pf.SYMBOL, 1, 100, 100, "old")
        profile.put(pf.SYMBOL, 1, 120, 10, "new")
        profile.put(pf.SYMBOL, 1, 190, 11, "newer")
        profile.put(pf.SYMBOL, 1, 100, 50, "old")
        profile.samples({99: 1, 100: 2, 119: 4, 120: 8, 129: 16, 130: 32, 199: 64, 200: 128})
        profile.save(self.path)
        self.assertEqual(self.rows("function samples"), [("newer", 128), (None, 89), ("old", 38)])
        self.assertEqual(self.report()["event"]["unattributed"], 89)


class Binaries(ReportCase):
    def build(self, *flags):
        self.source = self.dir / "namesakes.c"
        if not self.source.exists():
            self.source.write_bytes((harness.WORKLOADS / "namesakes.c").read_bytes())
        second = self.compile(self.source, "-c", "-DSECOND", *flags, output="second.o")
        self.binary = self.compile(self.source, second, "-Wl,--build-id", *flags)
        words = self.run_command(self.binary).stdout.split()
        self.offsets = dict(zip(words[::2], map(int, words[1::2])))

    def save(self, path=None, binary=None):
        notes = self.run_command("readelf", "-n", self.binary).stdout
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        status = self.binary.stat()
        profile = self.start()
        identity = (build_id, status.st_size, status.st_mtime_ns)
        profile.put(pf.MODULE, 1, pf.FILE, str(binary or self.binary), *identity)
        at = self.offsets
        profile.samples({at["twin"]: 4, at["second_twin"]: 3, at["single"]: 5, at["single"] + 1: 1})
        return profile.save(path or self.path)

    def test_each_grouping(self):
        self.build()
        self.save()
        twin, single = (harness.line_of(self.source, f"{n} line") for n in ("twin", "single"))
        self.assertEqual(
            self.rows("function line samples"),
            [("single", None, 6), ("twin", None, 4), ("twin", None, 3)],
        )
        self.assertEqual(self.run_report().stdout.count("twin @0x"), 2)
        self.assertEqual(
            self.rows("function file line samples", "--by", "line"),
            [("twin", str(self.source), twin, 7), ("single", str(self.source), single, 6)],
        )
        self.assertEqual(self.rows("file line", "--by", "file"), [(str(self.source), None)])
        self.assertEqual(self.rows("module file", "--by", "module"), [(str(self.binary), None)])
        self.assertEqual(self.rows("samples", "--by", "address"), [(5,), (4,), (3,), (1,)])
        self.assertEqual(len(self.report("--file=namesakes.c", "--module=./namesakes")["rows"]), 3)
        self.assertEqual(self.report("--file", "sakes.c")["rows"], [])

    def test_one_build_at_two_paths_is_one_module(self):
        self.build()
        gone = self.save(self.dir / "gone.data", self.dir / "gone")
        self.assertEqual(self.rows("samples", gone, self.save()), [(12,), (8,), (6,)])

    def test_no_lines_means_rows_by_function_and_advice(self):
        self.build("-g0")
        self.save()
        report = self.report("--by", "line")
        self.assertEqual([row["samples"] for row in report["rows"]], [6, 4, 3])
        self.assertEqual((len(report["advice"]), report["event"]["unattributed"]), (1, 13))

    def test_rebuilt_binary_is_one_unsymbolised_row(self):
        self.build()
        self.save()
        self.build("-O0")
        for by in ("function", "line", "address"):
            self.assertEqual(self.rows("function samples", "--by", by), [(None, 13)])
        self.assertIn(str(self.binary), self.run_report("--format", "csv").stderr)

    def test_source_text(self):
        plain = (harness.WORKLOADS / "namesakes.c").read_bytes()
        odd = plain.replace(b"\n", b"\r\n").replace(b"n + 7;", b"n\t+ 7; /* \xe9\x1b */")
        (self.dir / "namesakes.c").write_bytes(b"\xef\xbb\xbf" + odd)
        self.build()
        self.save()
        text = self.run_report("--by", "line").stdout
        self.assertIn("return n + 7; /* \ufffd\\x1b */ } /* single line */\n", text)
        self.assertNotIn("Warning", text)
        self.assertIn("return n * 3", self.on_terminal(80, "--by", "line"))
        later = self.binary.stat().st_mtime + 60
        os.utime(self.source, (later, later))
        self.assertIn("is newer than", self.run_report("--by", "line").stdout)


class Output(ReportCase):
    def test_foreign_text_stays_text(self):
        profile = self.jit({HOSTILE: 1})
        profile.put(pf.THREAD, 1, 1, 10, 10, HOSTILE, HOSTILE)
        profile.put(pf.RUN, HOSTILE)
        profile.put(pf.NOTE, HOSTILE)
        profile.save(self.path)
        for by in ("function", "thread"):
            for form in ("text", "csv", "json"):
                result = self.run_report("--by", by, "--format", form)
                self.assertNotRegex(result.stdout + result.stderr, "[\x1b\x9b\u202e]")
        self.assertEqual(self.rows("function"), [(HOSTILE.replace("\udcff", "\ufffd"),)])
        (row,) = csv.DictReader(self.run_report("--format", "csv").stdout.splitlines())
        self.assertEqual(row["function"], "'=a,\"b\\x1b[31m\\x0a\\u009b\\u202e\ufffd")

    def test_fits_the_terminal(self):
        vector = "std::vector<std::pair<int, long>, std::allocator<std::pair<int, long> > >"
        self.jit({f"{vector}::push_back({vector} const&)": 2, "関数" * 60: 1}).save(self.path)
        self.assertNotRegex(self.run_report().stdout, "[\x1b█]")
        self.assertRegex(self.on_terminal(140), "\x1b.*█")
        self.env["NO_COLOR"] = "1"
        for columns in (50, 80, 140):
            text = self.on_terminal(columns)
            self.assertNotIn("\x1b", text)
            self.assertIn("push_back", text)
            self.assertLessEqual(max(map(width_of, text.splitlines())), columns)

    def test_write_error_is_a_failure(self):
        self.jit({"a": 1}).save(self.path)
        for form in ("text", "csv", "json"):
            script = f'"$0" report --format {form} >/dev/full'
            result = self.run_command("sh", "-c", script, harness.HOTLINE_REPORT, status=1)
            self.assertIn("No space left", result.stderr)


class BadInput(ReportCase):
    def test_unusable_files_get_one_message(self):
        (self.dir / "empty").touch()
        (self.dir / "void").mkdir()
        (self.dir / "prose").write_text("These are words and not samples.\n")
        (self.dir / "cut").write_bytes(b"".join(self.start().chunks)[:30])
        causes = dict(gone="No such file", empty="is empty", prose="not a Hotline", cut="cut short")
        for name, cause in (causes | {"void": "holds no profile"}).items():
            result = self.run_report(name, status=1)
            self.assertRegex(result.stderr, f"\\Ahotline: .*{cause}.*\n\\Z")
            self.assertEqual(result.stdout, "")
        self.assertIn("hotline record", self.run_report(status=1).stderr)

    def test_usage_errors(self):
        for words in ("--by x", "--top -1", "--format xml", "--min-percent nan", "-x"):
            self.assertIn(words.split()[-1], self.run_report(*words.split(), status=2).stderr)
        self.assertIn("missing after '--by'", self.run_report("--by", status=2).stderr)

    def test_no_samples(self):
        self.start().save(self.path)
        self.assertEqual(self.report()["rows"], [])
        self.assertRegex(self.run_report().stderr, r"\Ahotline: the profile has no samples.*\n\Z")

    def test_damage_is_counted_as_lost(self):
        profile = self.jit({"kept": 3, "damaged": 1})
        profile.chunks[-1] = profile.chunks[-1][:-1]
        profile.put(pf.TOTALS, 1, 4, 4000)
        profile.put(99, "from a later release")
        profile.save(self.path)
        report = self.report()
        self.assertEqual((report["event"]["samples"], report["event"]["lost"]), (3, 1))
        self.assertIn("damaged", report["warnings"][0])

    def test_missing_definitions_and_end(self):
        profile = self.start()
        profile.samples({1: 5}, thread=7, module=7)
        profile.save(self.path, ended=False)
        for by in ("function", "module", "thread", "process"):
            self.assertEqual(self.report("--by", by)["event"]["unattributed"], 5)
        self.assertIn("no end record", self.run_report("--format", "csv").stderr)

    def test_sums_never_wrap(self):
        profile = self.jit({})
        profile.samples({1: 2**62, 2: 2**62})
        profile.save(self.path)
        self.assertIn("2^63", self.run_report(status=1).stderr)


if __name__ == "__main__":
    harness.main()
