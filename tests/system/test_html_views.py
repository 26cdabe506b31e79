"""How the page behaves: callers, search, the URL, names, small screens and the keyboard."""

from urllib.parse import quote

import harness
import profile_file as pf
from html_page import (
    DOWN,
    END,
    ENTER,
    MARKUP,
    MS,
    ROW_HEIGHT,
    TAB,
    PageCase,
    jit_profile,
    two_phases,
)
from wall_profile import wall_profile

ALLOCATOR = """
static volatile char pages[64 << 12];
static int used;
#define TOUCH(count) for (int i = 0; i < count; i++) pages[++used << 12] = 1
void my_malloc_inner(void) { TOUCH(3); }
void my_malloc(void) { TOUCH(1); my_malloc_inner(); }
void release(void) { TOUCH(20); my_malloc_inner(); }
void parse(void) { my_malloc(); my_malloc(); }
int main(void) { parse(); my_malloc(); release(); }
"""
# All that shows the view: the controls, and the panels that must agree with them.
VIEW = """const all = selector => [...document.querySelectorAll(selector)];
    return [all("select, input").map(control => control.value),
        all("[aria-pressed], [aria-sort], [aria-current]").map(e =>
            [e.ariaPressed, e.ariaSort, e.ariaCurrent]),
        all("button:disabled").length, document.body.innerText]"""
CUT = """return [...document.querySelectorAll("html, .bar, .note, #table td")]
    .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.id || e.className)"""


class Views(PageCase):
    def neighbours(self, table):
        cells = self.texts(f"#{table} td")
        return dict(zip(cells[3::4], cells[1::4]))

    def view(self):
        return self.browser.evaluate(VIEW)

    def go(self, steps):
        self.browser.evaluate(
            "return new Promise(done => {"
            "addEventListener('popstate', () => setTimeout(done)); history.go(arguments[0]) })",
            steps,
        )

    def open_link(self, fragment):
        self.browser.call("/url", url=f"{(self.dir / 'hotline.html').as_uri()}#{fragment}")

    def test_search_for_a_function_leaves_out_its_file_and_longer_names(self):
        source = self.dir / "my_malloc.c"
        source.write_text(ALLOCATOR)
        program = self.compile(source, "-O0", output="demo")
        self.hotline("record", "-g", "-e", "page-faults", "-c", "1", "--", program)
        root, *callers = self.report("--callers", "my_malloc", "--depth", "1")["rows"]
        self.show()
        self.browser.press(*"/my_malloc", ENTER)
        self.assertIn(root["inclusive_value"], range(12, 20))
        share = f"{root['inclusive_value']}, {root['inclusive_percent']:.1f}%"
        self.assertEqual(self.text("#flame-note"), f"page-faults in and under my_malloc: {share}")
        self.assertIn(share, self.text("#calls-note"))
        reported = {row["function"]: str(row["inclusive_value"]) for row in callers}
        self.assertEqual(self.neighbours("callers"), reported)
        self.assertIn(("my_malloc_inner",), self.rows("Function"))
        self.open_link("search=my_malloc.c")
        self.assertIn("files and modules", self.text("#flame-note"))
        self.assertIn(("release",), self.rows("Function"))
        self.open_link("search=my_*r")
        inner = self.report("--callers", "my_*r")["rows"][0]
        self.assertIn(f"my_*r: {inner['inclusive_value']},", self.text("#flame-note"))

    def test_callers_and_callees_count_recursion_once_as_the_report_does(self):
        names = ["main", "walk", "visit", "leaf"]
        profile = jit_profile(names)
        for count, stack in enumerate(["01", "0111", "01113", "0121", "012123", "01213", "023"]):
            profile.stack([16 * (1 + int(frame)) for frame in stack], 2**count, MS)
        self.show(profile)
        for name in names:
            self.open_link(f"function={name}&detail=callers")
            for table in "callers", "callees":
                rows = self.report(f"--{table}", name, "--depth", "1", "--min-percent", "0")["rows"]
                values = {row["function"]: f"{row['inclusive_value'] / MS} ms" for row in rows}
                self.assertIn(values.pop(name), self.text("#calls-note"))
                self.assertEqual(self.neighbours(table), values, (name, table))

    def test_callers_are_reached_from_the_table_the_flame_graph_and_each_other(self):
        self.show(two_phases())
        self.click_box(3, 0.5)
        self.browser.click("#flame-callers")
        self.assertEqual(self.neighbours("callers"), {"draw": "30.0 ms", "parse": "25.0 ms"})
        self.browser.click("#callers button")
        self.assertEqual(self.neighbours("callees"), {"copy": "30.0 ms"})
        self.browser.press("s")
        self.browser.click("#table tbody tr:nth-child(2)")
        self.browser.press("c")
        self.assertEqual(self.neighbours("callers"), {"main": "60.0 ms"})

    def test_every_view_survives_back_forward_and_a_reload(self):
        click, press, point = self.browser.click, self.browser.press, self.browser.point
        self.show(two_phases())
        views = [self.view()]
        for action in (
            lambda: click(".thread button"),
            lambda: self.browser.drag(point("#axis", 0.1), point("#axis", 0.3)),
            lambda: press("i"),
            lambda: self.click_box(1, 0.9),
            lambda: press("l"),
            lambda: click("#table th:last-child button"),
            lambda: press("c"),
            lambda: press("e"),
            lambda: press(*"/dra"),
        ):
            action()
            self.assertNotIn(self.view(), views)
            views.append(self.view())
        for view in views[-2::-1]:
            self.go(-1)
            self.assertEqual(self.view(), view)
        for steps, view in (7, views[7]), (2, views[9]):
            self.go(steps)
            self.assertEqual(self.view(), view)
            self.browser.evaluate("location.reload()")
            self.assertEqual(self.view(), view)

    def test_a_link_holds_the_state_and_idle_threads(self):
        self.show(wall_profile(pool=20))
        self.browser.click("#hide-idle")
        self.browser.click("#states button:nth-child(4)")
        view, fragment = self.view(), self.browser.evaluate("return location.hash.slice(1)")
        self.assertEqual(fragment, "state=blocked&idle=shown")
        self.browser.call("/url", url="about:blank")
        self.open_link(fragment)
        self.assertEqual(self.view(), view)

    def test_a_bad_fragment_is_ignored_and_stays_text(self):
        self.show(two_phases())
        plain = self.view()
        fields = "event thread state range idle function line invert zoom tab sort detail".split()
        for value in quote(MARKUP), "99-9.9.9", "%ff%", "999", "__proto__":
            self.open_link("&".join(f"{field}={value}" for field in fields))
            self.assertEqual(self.view(), plain, value)
        self.open_link(f"search={quote(MARKUP)}")
        self.assertIn(MARKUP, self.text("#flame-note"))
        self.assertEqual(self.texts("img"), [])

    def test_names_keep_their_letters_and_overloads_stay_apart(self):
        whole = ["géo::größe(int)", "数学::計算(int)", "ns::add(int)", "ns::add(double)"]
        vector = "ns::sum(std::vector<{0}, std::allocator<{0}> > const&, unsigned long)"
        names = whole + [vector.format(kind) for kind in ("int", "double")]
        profile = jit_profile(names)
        profile.samples({16 * n: 10 - n for n in range(1, len(names) + 1)})
        self.show(profile)
        *shown, of_int, of_double = self.texts("#table td.code")
        self.assertEqual(shown, whole)
        self.assertEqual(self.browser.evaluate(CUT), [])
        self.assertRegex(of_int, "sum.*int.*…")
        self.assertRegex(of_double, "sum.*double.*…")
        self.open_link(f"search={quote(of_double)}")
        self.assertEqual(self.texts("#table td.code"), [of_double])

    def test_a_phone_shows_whole_names_and_tooltips(self):
        size = {"width": 390, "height": 520, "deviceScaleFactor": 1, "mobile": False}
        self.browser.devtools("Emulation.setDeviceMetricsOverride", **size)
        self.addCleanup(self.browser.devtools, "Emulation.clearDeviceMetricsOverride")
        profile = jit_profile(["ns::run<" + "Argument, " * 50 + "int>()"])
        profile.stack([16], 5, MS)
        self.show(profile)
        self.assertEqual(self.browser.evaluate(CUT), [])
        x, y = self.browser.point("#flame-canvas", 0.95, 1.5 * ROW_HEIGHT)
        self.browser.devtools("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        tip = self.browser.evaluate("return tip.getBoundingClientRect().toJSON()")
        self.assertGreater(tip["height"], 520 - y)
        self.assertTrue(0 <= tip["left"] and tip["right"] <= 390, tip)
        self.assertTrue(0 <= tip["top"] and tip["bottom"] <= 520, tip)

    def test_tab_stops_once_among_200_threads(self):
        profile = jit_profile(["main"])
        for thread in range(2, 202):
            profile.put(pf.THREAD, thread, 1, 10, 1000 + thread, "demo", "worker")
            profile.stack([16], 300 - thread, MS, thread=thread, times=(0, 300 * MS))
        self.show(profile)
        self.browser.evaluate("document.querySelector('.thread button').focus()")
        self.browser.press(DOWN, ENTER)
        self.assertIn("thread 1003:", self.text("#selection"))
        self.browser.press(END, ENTER)
        self.assertIn("thread 1201:", self.text("#selection"))
        self.browser.evaluate("document.getElementById('select-all').focus()")
        self.browser.press(TAB, TAB)
        self.assertEqual(self.browser.evaluate("return document.activeElement.id"), "axis")

    def test_an_empty_profile_says_so(self):
        brief = jit_profile([])
        brief.put(pf.TOTALS, 1, 0, 0, 0, 0, MS // 2)
        for profile in jit_profile([]), brief:
            self.show(profile)
            self.browser.press(*"ceil")
            self.assertIn("This profile has no samples", self.view()[-1])
            self.assertNotIn("Flame graph", self.view()[-1])
        self.show(two_phases())
        self.assertNotIn("has no samples", self.view()[-1])


if __name__ == "__main__":
    harness.main()
