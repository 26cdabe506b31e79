"""What the tests of the page share: a browser, and profiles with known counts."""

import sys

import harness
import profile_file as pf

sys.path.append(str(harness.SOURCE_DIR / "tests" / "bench"))
import browser  # noqa: E402

TAB, ENTER, SHIFT, ESCAPE, END, UP, RIGHT, DOWN = "\ue004\ue007\ue008\ue00c\ue010\ue013\ue014\ue015"
MARKUP = "</script><!--<script>\"'&amp;<img src=x onerror=alert(1)>@PROFILE@"
ROW_HEIGHT = 19
MS = 10**6
MAIN, PARSE, DRAW, COPY = 16, 32, 48, 64


def jit_profile(names, command="./demo", thread="main"):
    profile = pf.Profile(command)
    profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
    profile.put(pf.THREAD, 1, 1, 10, 10, "demo", thread)
    profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
    for number, name in enumerate(names, 1):
        profile.put(pf.SYMBOL, 1, number * 16, 16, name)
    return profile


def two_phases():
    """The main thread parses, recursively, and then a worker draws."""
    profile = jit_profile(["main", "parse", "draw", "copy"])
    profile.put(pf.EVENT, 2, "page-faults", pf.COUNT, pf.SOFTWARE, pf.USER, 1, 0)
    profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "worker")
    early, late = (0, 100 * MS), (100 * MS, 200 * MS)
    profile.stack([MAIN, PARSE, PARSE], 35, MS, times=early)
    profile.stack([MAIN, PARSE, COPY], 25, MS, times=early)
    profile.stack([MAIN, DRAW, COPY], 30, MS, thread=2, times=late)
    profile.stack([DRAW], 10, MS, thread=2, times=late, cut=True)
    profile.stack([MAIN, DRAW], 7, event=2, times=late)
    profile.put(pf.TOTALS, 1, 100, 100 * MS, 0, 0, 100 * MS)
    profile.put(pf.TOTALS, 2, 7, 7, 0, 0, 7)
    return profile


class PageCase(harness.Case):
    @classmethod
    def setUpClass(cls):
        harness.require(*browser.PROGRAMS)
        cls.browser = browser.Browser().__enter__()
        cls.addClassCleanup(cls.browser.__exit__)

    def tearDown(self):
        self.assertEqual(self.browser.console(), [])
        requests = self.browser.evaluate("return performance.getEntriesByType('resource')")
        self.assertEqual(requests, [])

    def show(self, profile=None, *options):
        if profile:
            profile.save(self.dir / "hotline.data")
        self.hotline("html", *options)
        self.browser.open(self.dir / "hotline.html")

    def texts(self, selector):
        return self.browser.evaluate(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
        )

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def rows(self, *titles):
        headings, cells = self.texts("#table th"), self.texts("#table td")
        return list(zip(*(cells[headings.index(title) :: len(headings)] for title in titles)))

    def facts(self):
        return dict(zip(self.texts("#facts dt"), self.texts("#facts dd")))

    def click_box(self, depth, across):
        self.browser.drag(self.browser.point("#flame-canvas", across, (depth + 0.5) * ROW_HEIGHT))
        return self.text("#flame-status")
