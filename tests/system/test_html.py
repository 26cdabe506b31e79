"""hotline html, read in a browser with real clicks and keys, on profiles with known counts."""

import os

import harness
import profile_file as pf
from cache_profile import cache_profile
from damage import FIXTURES
from html_page import (
    DOWN,
    DRAW,
    ENTER,
    ESCAPE,
    MAIN,
    MARKUP,
    MS,
    PARSE,
    RIGHT,
    ROW_HEIGHT,
    SHIFT,
    TAB,
    UP,
    PageCase,
    jit_profile,
    two_phases,
)
from wall_profile import wall_profile


class Command(harness.Case):
    def test_a_profile_is_never_overwritten(self):
        path = two_phases().save(self.dir / "hotline.data")
        before = path.read_bytes()
        self.hotline("html", "-o", path, status=1)
        self.assertEqual(path.read_bytes(), before)

    def test_a_missing_profile_leaves_no_page(self):
        self.assertIn("absent.data", self.hotline("html", "absent.data", status=1).stderr)
        self.assertFalse((self.dir / "hotline.html").exists())


class Page(PageCase):
    def test_states_and_idle_threads(self):
        self.show(wall_profile(pool=20))
        own = [("fetch", "700.0 ms", "70.0%"), ("parse", "300.0 ms", "30.0%")]
        self.assertEqual(self.rows("Function", "Self time", "Self")[:2], own)
        self.assertIn("all but idle threads: 1.00 s, 4.8%", self.text("#selection"))
        self.assertEqual(self.texts("#threads .name"), ["demo"])
        self.assertEqual(self.click_box(4, 0.1).split(":")[0], "[blocked in read]")
        self.assertIn("a thread's wait", self.text("#source"))
        self.assertIn("of the active time", self.facts()["States"])
        self.browser.drag(self.browser.point("#states button:nth-child(3)", 0.5, 5))
        self.assertEqual(self.rows("Function", "Self time")[0], ("fetch", "100.0 ms"))
        self.browser.drag(self.browser.point("#select-all", 0.5, 5))
        self.browser.drag(self.browser.point("#hide-idle", 0.5, 5))
        self.assertEqual(self.rows("Function", "Self time")[0], ("pool", "20.00 s"))
        self.assertEqual(len(self.texts("#threads .name")), 21)

    def test_findings(self):
        chase, scattered = pf.pattern(pf.DEPENDENT), pf.pattern(pf.SCATTERED)
        self.show(cache_profile((MARKUP, 300, chase), ("find", 100, scattered)))
        self.assertEqual(self.texts("#findings b"), ["pointer-chase", "random-access"])
        self.assertIn(MARKUP, self.texts("#findings button")[0])
        self.browser.click("#findings li:nth-child(2) button")
        self.assertEqual(self.text("#source-title"), "find")
        self.show(cache_profile(("find", 10, scattered)))
        self.assertIn("nothing to fix here", self.text("#explanation-note"))

    def test_a_program_that_lost_no_time_opens_on_its_cpu_time(self):
        self.show(cache_profile())
        self.assertEqual(self.rows("Function", "Self time"), [("main", "1.00 s")])
        self.assertEqual(self.texts("#grouping th").count("Error"), 0)
        self.show(None, "-e", "time-lost")
        self.assertEqual(self.rows("Function"), [])

    def test_summary_and_event_switch(self):
        self.show(two_phases())
        facts = self.facts()
        self.assertEqual(
            [facts[name] for name in ("CPU time", "Samples", "Cut stacks")],
            ["100.0 ms", "100", "10.0%"],
        )
        self.assertIn("software clock, 1,000 Hz, user mode", facts["Method"])
        self.browser.press("e")
        self.assertEqual(self.facts()["page-faults"], "7")
        self.assertEqual(self.rows("Function", "Self count"), [("draw", "7"), ("main", "")])
        self.browser.press(TAB, UP)
        self.assertIn("CPU time", self.facts())

    def test_what_has_no_place_is_in_the_table_and_as_far_as_known_in_selections(self):
        profile = two_phases()
        profile.unplaced(60 * MS, pf.IN_KERNEL, thread=2, times=(100 * MS, 200 * MS))
        profile.put(pf.TOTALS, 1, 100, 100 * MS, 10, 0, 200 * MS)
        self.show(profile)
        shares = dict(self.rows("Function", "Self"))
        self.assertEqual(
            [shares[name] for name in ("copy", "[kernel]", "[unsampled]", "[lost]")],
            ["27.5%", "30.0%", "15.0%", "5.0%"],
        )
        facts = self.facts()
        self.assertEqual((facts["Not in timeline"], facts["Cut stacks"]), ("20.0%", "10.0%"))
        self.assertIn("task-clock:uk", self.text("#source"))
        self.assertEqual(self.texts(".thread .share"), ["50.0%", "30.0%"])
        for first, last, total in (0.6, 0.9, "100.0 ms"), (0.1, 0.4, "60.0 ms"):
            self.browser.drag(*(self.browser.point(".thread canvas", x) for x in (first, last)))
            self.assertEqual(self.text("#flame-status"), f"all: {total}, 100.0%")

    def test_table_counts_recursion_once_and_sorts(self):
        self.show(two_phases())
        self.assertEqual(
            self.rows("Function", "Self", "Inclusive"),
            [("copy", "55.0%", "55.0%"), ("parse", "35.0%", "60.0%"), ("draw", "10.0%", "40.0%"),
             ("main", "", "90.0%"), ("[cut]", "", "10.0%")],
        )  # fmt: skip
        self.browser.click("#table th:nth-child(4) button")
        self.assertEqual(self.rows("Function")[:2], [("main",), ("parse",)])
        self.browser.press(ENTER)
        self.assertEqual(self.rows("Function")[:2], [("[cut]",), ("draw",)])
        self.browser.press(TAB, TAB, TAB, UP)
        self.assertEqual(self.text("#source-title"), "draw")

    def test_tables_have_the_reports_rows_where_code_is_inlined(self):
        """In the fixtures' program, scramble is inlined into fill."""
        files = FIXTURES / "stacks.data", FIXTURES / "plain.bundle"
        self.show(None, *files)

        def reported(by, name):
            rows = self.report(*files, "--by", by)["rows"]
            return {name(row): str(row["samples"]) for row in rows if row["samples"] and row[by]}

        def shown(title):
            rows = self.rows(title, "Samples")
            return {name: samples for name, samples in rows if samples and name[0] != "["}

        self.assertEqual(shown("Function"), reported("function", lambda row: row["function"]))
        self.assertIn("fill", shown("Function"))
        self.assertNotIn("scramble", shown("Function"))
        self.browser.press("l")
        self.assertEqual(shown("Line"), reported("line", lambda row: f"demo.c:{row['line']}"))
        self.assertIn("scramble", shown("Function"))

    def test_flame_graph_zooms_and_inverts(self):
        self.show(two_phases())
        self.assertEqual(self.click_box(2, 0.75), "draw: 30.0 ms, 30.0%")
        self.assertEqual(self.text("#source-title"), "draw")
        self.assertIn("draw", self.text("#table [aria-current=true]"))
        self.assertEqual(self.click_box(3, 0.05), "copy: 30.0 ms, 30.0%")
        self.browser.click("#zoom-out")
        self.assertEqual(self.click_box(3, 0.05), "parse: 35.0 ms, 35.0%")
        self.browser.click("#invert")
        self.assertEqual(self.click_box(1, 0.05), "copy: 55.0 ms, 55.0%")
        self.assertEqual(self.click_box(2, 0.95), "parse: 25.0 ms, 25.0%")

    def test_flame_graph_opens_where_it_branches(self):
        profile = jit_profile(["main", "parse", "draw", "copy"])
        profile.stack([MAIN] * 50 + [PARSE], 3, MS)
        profile.stack([MAIN] * 50 + [DRAW], 1, MS)
        self.show(profile)
        height = self.browser.evaluate("return document.getElementById('flame').clientHeight")
        self.browser.drag(self.browser.point("#flame", 0.9, height - ROW_HEIGHT / 2))
        self.assertEqual(self.text("#flame-status"), "draw: 1.0 ms, 25.0%")

    def test_flame_graph_by_keyboard(self):
        self.show(two_phases())
        self.browser.click("#invert")
        self.browser.press("i", TAB, DOWN, DOWN, RIGHT, ENTER, DOWN)
        status = self.text("#flame-status")
        self.assertEqual(status, "copy: 30.0 ms, 30.0%, 100.0% of the zoomed box")
        self.browser.press(ESCAPE)
        self.assertEqual(self.text("#flame-status"), "all: 100.0 ms, 100.0%")

    def test_search_counts_each_stack_once(self):
        self.show(two_phases())
        self.browser.press(*"/PARse")
        found = "functions with “PARse” in their name"
        self.assertEqual(
            self.text("#flame-note"), f"CPU time in and under {found}: 60.0 ms, 60.0%"
        )
        self.assertEqual(self.rows("Function"), [("parse",)])
        self.assertIn("CPU time", self.facts(), "the e was taken for a shortcut")

    def test_timeline_selects_a_range_or_a_thread(self):
        self.show(two_phases())
        self.browser.drag(*(self.browser.point(".thread canvas", part) for part in (0.9, 0.6)))
        self.assertIn("0.1 s to 0.2 s: 40.0 ms, 40.0%", self.text("#selection"))
        self.assertEqual(self.rows("Function", "Self")[:2], [("copy", "75.0%"), ("draw", "25.0%")])
        self.browser.click("#select-all")
        self.browser.click(".thread button")
        self.assertEqual(self.text("#flame-status"), "all: 60.0 ms, 100.0%")
        self.browser.press(ENTER, TAB, RIGHT)
        self.assertIn("Selected 0 s to 0.1 s: 60.0 ms", self.text("#selection"))
        self.browser.press(SHIFT + RIGHT)
        self.assertIn("Selected 0 s to 0.2 s: 100.0 ms", self.text("#selection"))

    def test_theme_follows_the_system_and_the_button(self):
        def brightness():
            colour = self.browser.evaluate("return getComputedStyle(document.body).backgroundColor")
            return int(colour[len("rgb(") :].split(",")[0])

        dark = {"name": "prefers-color-scheme", "value": "dark"}
        self.browser.devtools("Emulation.setEmulatedMedia", features=[dark])
        self.show(two_phases())
        self.assertLess(brightness(), 64)
        self.browser.click("#theme")
        self.assertGreater(brightness(), 192)

    def test_no_samples_and_very_deep_stacks(self):
        self.show(jit_profile([]))
        self.assertEqual(self.text("#table-note"), "0 functions")
        profile = jit_profile(["main", "parse"])
        profile.stack([MAIN] + [PARSE] * 8000, 3, MS)
        self.show(profile)
        rows = self.rows("Function", "Inclusive")
        self.assertEqual(rows, [("parse", "100.0%"), ("main", "100.0%")])

    def test_long_names_are_shortened_but_found_by_any_part(self):
        whole = ["ns::Node<int>::~Node()", "LazyCompile:*run app.js:3"]
        names = ["char* json::detail::Stack<json::Heap>::push<char>(unsigned long)", *whole]
        profile = jit_profile(names)
        profile.samples({16 * n: 10 - n for n in range(1, len(names) + 1)})
        self.show(profile)
        short, *others = self.texts("#table td.code")
        self.assertEqual(others, whole)
        self.assertIn("::push", short)
        self.assertNotIn("Heap", short)
        self.browser.press(*"/heap")
        self.assertEqual(self.texts("#table td.code"), [short])

    def test_an_unfinished_profile_has_a_warning(self):
        two_phases().save(self.dir / "hotline.data", ended=False)
        self.show()
        self.assertIn("hotline.data", self.text("#warnings li"))

    def test_names_stay_text(self):
        unshortened = "</script><img src=x>"
        profile = jit_profile([unshortened + "\udcff"], MARKUP + "\udcff", MARKUP + "\udcff")
        profile.put(pf.NOTE, MARKUP + "\udcff")
        profile.samples({16: 5})
        self.show(profile)
        self.click_box(1, 0.5)
        for selector in ("h1", ".thread .name"):
            self.assertEqual(self.text(selector), MARKUP + "\ufffd")
        for selector in ("#table td.code", "#source-title"):
            self.assertEqual(self.text(selector), unshortened + "\ufffd")
        self.assertIn(MARKUP + "\ufffd", self.texts("#about li"))
        self.assertEqual(self.texts("img"), [])

    def test_source_is_on_its_lines_and_stays_text(self):
        source = self.dir / os.fsdecode(b"<!--<b>'\xff.c")
        hot = "    for (volatile int i = 0; i < 100000000; i++) {}"
        lines = [f"// {MARKUP}\udcff", *[""] * 10, "int main(void) {", hot, "}", ""]
        source.write_bytes(os.fsencode("\r\n".join(lines)))
        self.hotline("record", "--", self.compile(source, output="demo"))
        self.show()
        self.browser.press("l")
        self.assertEqual(self.rows("Line", "Function")[0], ("<!--<b>'\ufffd.c:13", "main"))
        self.assertEqual(self.texts("#source [aria-current] td")[-2:], ["13", hot])
        self.browser.evaluate("document.querySelector('#source .gap button').focus()")
        self.browser.press(ENTER)
        self.assertEqual(self.texts("#source .code")[0], f"// {MARKUP}\ufffd")
        self.show(None, "--no-source")
        self.assertIn("left out", self.text("#source .gap"))
        self.assertIn("left out", self.text("#source-note"))
        self.assertNotIn("volatile", (self.dir / "hotline.html").read_text())


if __name__ == "__main__":
    harness.main()
