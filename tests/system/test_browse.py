"""hotline browse, in a real terminal."""

import os
import re
import signal

import harness
import profile_file as pf
from cache_profile import cache_profile
from terminal import Terminal
from wall_profile import wall_profile

MS = 10**6
MAIN, PARSE, SOLVE, GROW, OTHER_GROW = 16, 32, 48, 64, 80


def named_profile(names):
    profile = pf.Profile()
    profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
    profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
    profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "first")
    for number, name in enumerate(names, 1):
        profile.put(pf.SYMBOL, 1, 16 * number, 16, name)
    return profile


def stacked_profile():
    """1 s in two threads. A pattern for grow would match list::grow too."""
    profile = named_profile(["main", "parse", "solve", "grow", "list::grow"])
    profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "second")
    profile.put(pf.EVENT, 2, "page-faults", pf.COUNT, pf.SOFTWARE, pf.USER, 1, 0)
    profile.stack([MAIN, PARSE, GROW], 400, MS)
    profile.stack([MAIN, SOLVE, GROW], 50, MS, thread=2)
    profile.stack([MAIN, SOLVE], 300, MS, thread=2)
    profile.stack([MAIN, PARSE], 230, MS)
    profile.stack([MAIN, PARSE, OTHER_GROW], 20, MS)
    profile.stack([MAIN, PARSE], 77, event=2)
    return profile


def selected(text):
    return rf"^>.*{text}"


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        if "without ncurses" in self.hotline("browse", status=1).stderr:
            self.skipTest("Hotline was built without ncurses")

    def browse(self, profile, *arguments, **options):
        if profile:
            profile.save(self.dir / "hotline.data")
        terminal = Terminal(self, harness.HOTLINE, "browse", *arguments, **options)
        terminal.wait_for(r"\? keys")
        return terminal


class Exploring(Case):
    def test_callers_and_callees_are_of_the_very_function(self):
        terminal = self.browse(stacked_profile(), size=(80, 24))
        terminal.wait_for(selected(r" 45\.0%.* grow"), r"1\.00 s of CPU time")
        terminal.keys("c").wait_for(
            "callers of grow", r" 40\.0%.* parse", r" 5\.0%.* solve", absent="list::"
        )
        terminal.keys("j", "C").wait_for("callees of parse", r" 65\.0%.* parse", r" 2\.0%.* list::")
        terminal.keys("+").wait_for(r"^>\+", absent="list::")
        terminal.keys("/list", "Enter").wait_for(selected("list::grow"))
        terminal.keys("Left").wait_for(selected(r" 40\.0%.* parse"), absent="callees of")
        terminal.keys("Escape").wait_for(selected(r" 45\.0%.* grow"), absent="callers of")
        terminal.keys("I").wait_for(selected(r" 100(\.0)?%.* main"))

    def test_rows_come_and_go_with_the_columns_that_hold_their_values(self):
        profile = wall_profile(pool=0)
        profile.stack([MAIN], 1, MS, state=pf.IN_USER, times=(0, 10**9))
        terminal = self.browse(profile, size=(80, 24))
        terminal.wait_for(" fetch", " 1/3$", absent="Inclusive")
        terminal.resize(170, 24).wait_for("Inclusive", r" 69\.9%.* read", " 1/4$")

    def test_events_and_threads(self):
        terminal = self.browse(stacked_profile())
        terminal.keys("t").wait_for(r" 65\.0%.* first", r" 35\.0%.* second")
        terminal.keys("j", "Enter").wait_for(
            r"thread '11': 35\.0%", selected(r" 30\.0%.* solve"), r" 5\.0%.* grow", absent="parse"
        )
        terminal.keys("t").wait_for(selected(r" 45\.0%.* grow"), absent="thread '")
        terminal.keys("e", "j", "Enter").wait_for(selected(r" 77 .* parse"))
        terminal.keys("Tab", "g").wait_for(selected(r" 45\.0%.* grow"))

    def test_regions(self):
        profile = named_profile(["main", "parse", "solve"])
        profile.put(pf.LABEL, 1, "input")
        profile.samples({SOLVE: 70}, MS)
        profile.rows([dict(module=1, offset=PARSE, region=1, samples=30, value=30 * MS)])
        terminal = self.browse(profile)
        terminal.keys("r", "/input", "Enter", "Enter").wait_for(
            r"region 'input': 30\.0%", selected(r" 30\.0%.* parse"), absent="solve"
        )

    def test_threads_add_up_over_a_long_run_without_stacks(self):
        """Long enough for one thread's rows to be added up while they are read."""
        profile = named_profile(["spin", "poll"])
        profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "second")
        profile.put(pf.MODULE, 2, pf.ANONYMOUS, "[other]")
        for _ in range(1000):
            profile.samples({offset: 1 + offset % 2 for offset in range(16, 48)}, MS)
        for _ in range(2):
            profile.samples({16: 1000, 32: 2000}, MS, thread=2)
            profile.samples({16: 2000}, MS, thread=2, module=2)
            profile.unplaced(1000 * MS, pf.IN_KERNEL, thread=2)
        terminal = self.browse(profile)
        (self.dir / "hotline.data").unlink()
        terminal.keys("t").wait_for(r"48\.00 s +80\.0%.* first", r"12\.00 s +20\.0%.* second")
        terminal.keys("Enter").wait_for(r"24\.00 s .* spin", r"24\.00 s .* poll", absent="other")
        terminal.keys("t", "t", "j", "Enter").wait_for(
            r" 4\.00 s .* poll", r" 2\.00 s .* spin", r" 2\.00 s .*\[kernel", r" 4\.00 s .*other"
        )
        terminal.keys("/poll", "Enter", "m", "B", "/thread", "Enter", "Enter")
        terminal.wait_for(r" 6\.00 s .* second", absent="first")

    def test_states_and_every_grouping(self):
        terminal = self.browse(wall_profile(pool=0))
        terminal.keys("S", "/kernel", "Enter", "Enter").wait_for(
            r"state 'kernel': 10\.0%", selected(r" 10\.0%.* parse"), absent="fetch"
        )
        terminal.keys("Left")
        expected = dict(
            function="70.0%.* fetch", line="30.0%", file="%", module=r"\[jit\]", thread="demo",
            process="demo", address="0x30", data="no data addresses", rank="100", command="demo",
            state="20.0%.* user", wait=r"pipe:\[7\]", field="parse", allocation="no data addresses",
        )  # fmt: skip
        for grouping, text in expected.items():
            terminal.keys("B", "g", f"/{grouping}", "Enter", "Enter")
            terminal.wait_for(f"by {grouping}$", text, r"\? keys")
            terminal.keys("Left")

    def test_from_a_function_to_source_and_instructions(self):
        source = harness.WORKLOADS / "cache" / "patterns.c"
        program = self.compile(source)
        symbols = self.run_command("nm", program).stdout
        address = int(re.search(r"^(\w+) T main$", symbols, re.MULTILINE)[1], 16)
        where = self.run_command("addr2line", "-e", program, hex(address)).stdout
        line = int(re.search(r":(\d+)", where)[1])
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "demo")
        status = program.stat()
        notes = self.run_command("readelf", "-n", program).stdout
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        profile.put(pf.MODULE, 1, pf.FILE, str(program), build_id, status.st_size)
        profile.samples({address: 10}, MS)
        hot_line = selected(rf"100(\.0)?% +{line} ")
        terminal = self.browse(profile, "--skid", "off")
        terminal.wait_for(hot_line, r"int main\(")
        terminal.keys("Enter").wait_for("> source$", hot_line)
        terminal.keys("Enter").wait_for("> instructions$", selected(rf"% +{address:x} "))
        terminal.keys("G").wait_for(absent=selected(f" {address:x} "))
        terminal.keys("H", "s").wait_for("instructions > source$", hot_line)
        terminal.keys("Left", "Left", "Left").wait_for("by function$")

    def test_findings(self):
        chase = pf.pattern(pf.DEPENDENT, 15, 16)
        terminal = self.browse(cache_profile(("walk", 300, chase)))
        terminal.wait_for(selected("walk"), "time.lost: 300", "pointer-chase at .* in walk")
        terminal.keys("x").wait_for("> findings", "30% of the CPU time", "Advice")

    def test_a_long_table_is_searched_and_narrowed(self):
        profile = named_profile(f"step{n:04}" for n in range(1000))
        profile.samples({16 * (n + 1): 1000 - n for n in range(1000)}, MS)
        terminal = self.browse(profile)
        terminal.keys("G").wait_for(selected(r" 1\.0+ ms .*step0999"), "1000/1000")
        terminal.keys("/050", "Enter").wait_for(selected(r" 950\.0 ms .*step0050"))
        terminal.keys("n").wait_for(selected(r" 500\.0 ms .*step0500"))
        terminal.keys("N").wait_for(selected("step0050"))
        terminal.keys("/absent", "Enter").wait_for("Not found: absent", selected("step0050"))
        terminal.keys("&777", "Enter").wait_for(selected(r" 223\.0 ms .*step0777"), " 1/1$")


class Surviving(Case):
    def assert_restored(self, terminal, status):
        terminal.wait_for("BEFORE", f"ENDED {status}, modes kept", absent=r"\? keys")
        self.assertEqual(terminal.state("#{alternate_on} #{cursor_flag} #{keypad_flag}"), "0 1 0")

    def test_the_terminal_is_restored_however_it_ends(self):
        self.assert_restored(self.browse(stacked_profile()).keys("q"), 0)
        self.assert_restored(self.browse(None).keys("C-c"), 128 + signal.SIGINT)
        for number in signal.SIGTERM, signal.SIGHUP, signal.SIGABRT:
            terminal = self.browse(None)
            os.kill(terminal.pid(), number)
            self.assert_restored(terminal, 128 + number)

    def test_any_size(self):
        terminal = self.browse(stacked_profile(), size=(80, 24))
        terminal.keys("?").wait_for("^ +Move", "q  quit +. +these keys")
        terminal.keys("q", "j")
        for size in (1, 1), (12, 3), (40, 8):
            terminal.resize(*size).keys("c", "E", "Left", "?", "q", "Enter", "Left")
        terminal.resize(150, 50).wait_for(selected(r" 30\.0%.* solve"), r"^.{130,}2/5$")
        self.assert_restored(terminal.keys("q"), 0)

    def test_odd_names_stay_text(self):
        names = ["\033]0;title\a\033[31mred", "bad\udcff\udcfe", "漢字" * 60, "tab\tline\nend"]
        profile = named_profile(names)
        profile.samples({16: 4, 32: 3, 48: 2, 64: 1}, MS)
        terminal = self.browse(profile, NO_COLOR="1")
        terminal.wait_for(r"\\x1b\]0;title", "bad��", "漢字漢字", r"tab\\x09line\\x0aend")
        self.assertNotEqual(terminal.state("#{pane_title}"), "title")
        self.assertNotRegex(terminal.screen("-e"), r"\033\[(\d+;)*[34][0-7]m")
        plain = self.browse(None, LC_ALL="C", TERM="vt100").wait_for(r"bad\?\?", selected("red"))
        self.assertTrue(plain.isascii(), plain)

    def test_what_cannot_be_shown_is_said_plainly(self):
        self.assertIn("not a terminal", self.hotline("browse", status=1).stderr)
        Terminal(self, harness.HOTLINE, "browse").wait_for("hotline.data", "ENDED 1, modes kept")
        dumb = Terminal(self, harness.HOTLINE, "browse", TERM="dumb")
        dumb.wait_for("'dumb' cannot move the cursor", "ENDED 1")
        empty = self.browse(named_profile([]))
        empty.wait_for("no samples")
        empty.keys(*"jGcCsaHIE+mtqSqxeqBqiq", "Enter", "/a", "Enter", "&a", "Enter", "Q")
        self.assert_restored(empty, 0)


if __name__ == "__main__":
    harness.main()
