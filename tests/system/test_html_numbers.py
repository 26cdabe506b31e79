"""The page says what report and diff say of the same file, however that was recorded."""

import json
import re
import shutil

import harness
import profile_file as pf
from cache_profile import cache_profile
from damage import DEMO_BUILD_ID, FIXTURES
from html_page import DOWN, ENTER, ESCAPE, MARKUP, MS, PageCase, jit_profile
from wall_profile import wall_profile

CELLS = """return [...document.querySelectorAll(arguments[0])].map(
    row => [...row.cells].map(cell => cell.textContent))"""
CHOOSE_EVENT = """const events = document.getElementById("event");
    events.selectedIndex = arguments[0];
    events.dispatchEvent(new Event("change"))"""
NODES = """
#include <stdlib.h>
struct node { long key; char rest[4088]; };
__attribute__((noinline)) struct node *make_nodes(void)
{
    struct node *nodes = malloc(300 * sizeof *nodes); /* MADE */
    if (!nodes)
        abort();
    return nodes;
}
__attribute__((noinline)) void fill(volatile struct node *nodes)
{
    for (long i = 0; i < 300; i++)
        nodes[i].key = i;
}
int main(void) { fill(make_nodes()); return 0; }
"""


def misses(method):
    """One function misses often and one seldom. 1/16 is a share that rounds to the even digit."""
    profile = jit_profile(["often", "seldom", MARKUP])
    how = (pf.COUNT, method, pf.USER, 100, 0, pf.GUARANTEED, pf.LOAD)
    profile.put(pf.EVENT, 2, "llc", *how, "LLC load misses", "all")
    profile.put(pf.EVENT, 3, "all", *how, "loads", "")
    profile.samples({16: 700, 32: 100}, MS)
    profile.samples({16: 1480, 32: 100, 48: 20}, 137, event=2)
    profile.samples({16: 5920, 32: 8000, 48: 80}, 137, event=3)
    profile.data(16, pf.HEAP, {0: 1000}, 137, latency=(150_000, 500), event=2)
    profile.data(16, pf.STACK, {0: 480}, 137, event=2)
    return profile


def version(**milliseconds):
    """main calls each of the functions, and they all call `copy` for 100 ms."""
    profile = jit_profile(["main", "copy", *milliseconds])
    for number, count in enumerate(milliseconds.values(), 3):
        profile.stack([16, 16 * number], count, MS)
        profile.stack([16, 16 * number, 32], 100, MS)
    return profile


class Numbers(PageCase):
    def setUp(self):
        super().setUp()
        self.env.update(COLUMNS="1000", LC_ALL="C.UTF-8")

    def table(self, selector):
        titles, *rows = self.browser.evaluate(CELLS, f"{selector} tr")
        return [dict(reversed(list(zip(titles, row)))) for row in rows]

    def choose(self, by):
        self.browser.click(f"#grouping-tabs :nth-child({self.groupings().index(by) + 1})")
        return self.table("#grouping")

    def groupings(self):
        return [tab.removeprefix("By ") for tab in self.texts("#grouping-tabs button")]

    def printed(self, *command):
        return self.hotline(*command, "--top", "all").stdout

    def assert_printed(self, rows, *command):
        """Each row's words are in a line of the command's output."""
        self.assertTrue(rows)
        text = self.printed(*command)
        lines = [set(line.split()) for line in text.splitlines()]
        for row in rows:
            words = set(" ".join(row).split())
            self.assertTrue(any(words <= line for line in lines), f"{row} is not in\n{text}")

    def assert_agrees(self, *arguments):
        """In the tables that come finished, and in those that the page adds up for each event."""
        self.show(None, *arguments)
        for by in self.groupings():
            self.choose(by)
            rows = self.browser.evaluate(CELLS, "#grouping tbody tr")
            whole = [[cell for cell in row if "…" not in cell] for row in rows]
            self.assert_printed(whole, "report", *arguments, "--by", by)
        events = self.report(*arguments)["events"]
        files = arguments[: arguments.index("-e")] if "-e" in arguments else arguments
        for index, event in enumerate(events[: len(self.texts("#event option"))]):
            self.browser.evaluate(CHOOSE_EVENT, index)
            value = "Self time" if event["unit"] == "ns" else "Self count"
            reported = self.report(*files, "-e", event["name"])["rows"]
            rows = [row for row in self.rows("Function", value, "Self") if row[1]]
            self.assertEqual(len(rows), sum(row["value"] > 0 for row in reported))
            text = self.printed("report", *files, "-e", event["name"])
            for name, amount, share in rows[:3]:
                # Of a rough estimate, the report keeps one digit.
                start = rf"(?m)^ *({re.escape(amount)}|.*(?=.*±\d{{3}})) +{re.escape(share)} .*"
                self.assertRegex(text, start + re.escape(name.split("…")[0]))

    def test_hardware_and_simulated_misses(self):
        for method in pf.HARDWARE, pf.SIMULATED:
            with self.subTest(method=method):
                self.assert_agrees(misses(method).save(self.dir / "hotline.data"), "-e", "llc")
                often = self.choose("function")[0]
                self.assertEqual((often["Function"], often["Miss rate"]), ("often", "25.0%"))
                data = [(row["Data"], row["Share"]) for row in self.choose("data")]
                self.assertEqual(data[:2], [("[heap]", "62.5%"), ("[stack]", "30.0%")])

    def test_estimates_have_two_digits_and_their_error(self):
        chase = pf.pattern(pf.DEPENDENT)
        profile = cache_profile(("walk", 347, chase), ("find", 53, chase))
        self.assert_agrees(profile.save(self.dir / "hotline.data"))
        self.show()
        self.assertEqual(self.rows("Function", "Self time", "Self")[0], ("walk", "350 ms", "87%"))
        self.assertRegex(self.choose("function")[0]["Error"], r"±\d+%")
        self.assertIn("estimate", self.facts()["Method"])
        self.assertNotIn("exact", self.text("#summary"))

    def test_stored_recordings(self):
        cache = self.dir / "cache/hotline/binaries"
        cache.mkdir(parents=True)
        shutil.copy(FIXTURES / "demo", cache / DEMO_BUILD_ID)
        for name in "probe", "stacks":
            with self.subTest(name):
                self.assert_agrees(FIXTURES.parent / "format-2" / f"{name}.data")

    def test_states_and_waits(self):
        self.assert_agrees(wall_profile(pool=0).save(self.dir / "hotline.data"))
        self.show(wall_profile(pool=20))
        self.assertIn("blocked 60.0%", self.facts()["States"])
        self.assertEqual(self.groupings(), ["wait", "state"])
        self.assertIn("pipe:[7]", " ".join(self.choose("wait")[0].values()))
        self.assertEqual(self.choose("state")[0]["Of active"], "60.0%")

    def test_fields_and_allocations_lead_to_their_source_and_are_in_the_url(self):
        source = self.dir / "nodes.c"
        source.write_text(NODES)
        program = self.compile(source, "-O1")
        self.hotline("record", "-e", "page-faults", "-c", "1", "--allocations", "--", program)
        self.assert_agrees()
        field = self.choose("field")[0]
        self.assertEqual((field["Type"], field["Field"]), ("node", "key"))
        self.browser.click("#grouping tbody tr")
        self.assertIn("nodes[i].key = i", self.text("#source [aria-current] .code"))
        made = self.choose("allocation")
        self.assertIn(f"nodes.c:{harness.line_of(source, '/* MADE */')}", made[0].values())
        self.browser.call("/refresh", unused=None)
        self.assertEqual(self.table("#grouping"), made)
        self.browser.click("#threads button")
        self.assertIn("not the selection", self.text("#groupings .whole-run"))
        self.show(None, "--no-source")
        self.assertNotIn("nodes[i].key = i", (self.dir / "hotline.html").read_text())

    def show_diff(self, *arguments, status=0):
        self.hotline("diff", *arguments, "--format=html", "-o", "diff.html", status=status)
        self.browser.open(self.dir / "diff.html")

    def test_diff(self):
        same = {MARKUP: 500}
        version(parse=1000, draw=2000, old=400, **same).save(self.dir / "a")
        version(parse=2000, draw=1000, new=400, **same).save(self.dir / "b")
        self.show_diff("a", "b", "--fail-above=10", status=3)
        rows = json.loads(self.hotline("diff", "a", "b", "--format=json").stdout)["rows"]
        shown = self.table("#diff-table")
        self.assertEqual(len(shown), len(rows))
        for row, cells in zip(rows, shown):
            self.assertEqual(cells["Function"][:9], row["function"][:9])
            self.assertEqual(cells["Relative"][0] in "▲▼", row["significant"])
        titles = ("Before", "After", "Change")
        largest = [[row[title] for title in titles] for row in shown[:2]]
        self.assert_printed(largest, "diff", "a", "b")
        self.assertIn("regression", self.text("#gate"))
        self.assertCountEqual(self.texts("#changes .more"), ["▲ parse", "▲ new", "▲ copy"])
        self.assertCountEqual(self.texts("#changes .less"), ["▼ draw", "▼ old", "▼ copy"])
        self.browser.click("#changes .more:not(.only)")
        self.browser.call("/refresh", unused=None)
        self.assertEqual(self.texts("#changes button"), ["all", "main", "▲ parse", "copy"])
        self.assertRegex(self.text("#change-status"), r"parse: 1.10 s to 2.10 s, \+1.00 s ±")
        self.browser.click("#changes .more")
        self.browser.press(DOWN, ENTER)
        self.assertIn("copy: 100.0 ms to 100.0 ms", self.text("#change-status"))
        self.browser.press(ESCAPE)
        self.assertEqual(len(self.texts("#changes button")), 12)

    def test_diff_colours_nothing_that_varies_as_much_between_runs(self):
        for name, count in dict(a1=1000, a2=3000, b1=2000, b2=4000).items():
            version(parse=count).save(self.dir / name)
        self.show_diff("a1", "a2", "--vs", "b1", "b2")
        self.assertEqual(self.texts("#changes button"), ["all", "main", "parse", "copy"])
        self.assertIn("2.10 s to 3.10 s", self.text("#verdict"))
        page = self.hotline("diff", "a1", "b1", "--format=html").stdout
        self.assertTrue(page.startswith("<!DOCTYPE html>"))
        self.hotline("diff", "a1", "b1", "--format=html", "-o", "a1", status=1)
        self.hotline("diff", "a1", "b1", "-o", "diff.txt", status=2)


if __name__ == "__main__":
    harness.main()
