"""the page for 100,000 distinct stacks, each 21 calls deep, in headless Chromium with no GPU"""

import statistics
import time
from collections.abc import Iterator

from browser import PROGRAMS, Browser
from measure import Bench, CannotMeasure, Figure, find_program

ROUNDS = 5
PAINTED = "return new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
COUNT_STACKS = """return new Set(
    JSON.parse(document.getElementById("profile").textContent).entries.node).size"""
# From the browser's receipt of a click to the end of the frame that shows its result.
TIME_NEXT_CLICK = """window.clickMs = new Promise(done => addEventListener("click", click =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - click.timeStamp))),
    {once: true}))"""
ROW_PIXELS = 19


def open_ms(browser: Browser, bench: Bench) -> float:
    browser.call("/url", url="about:blank")
    started = time.perf_counter()
    browser.open(bench.scratch / "hotline.html")
    browser.evaluate(PAINTED)
    return (time.perf_counter() - started) * 1e3


def click_ms(browser: Browser, selector: str, across: float = 0.5, down: int = 0) -> float:
    point = browser.point(selector, across, down)
    browser.evaluate(TIME_NEXT_CLICK)
    browser.drag(point)
    return float(browser.evaluate("return clickMs"))


def zoom_ms(browser: Browser, row: int) -> Iterator[float]:
    """Into boxes across a row, and out again."""
    for turn in range(ROUNDS):
        across = (turn + 0.3) / ROUNDS
        yield click_ms(browser, "#flame-canvas", across, int((row + 0.5) * ROW_PIXELS))
        if browser.evaluate("return document.getElementById('zoom-out').disabled"):
            raise CannotMeasure(f"a click in row {row} of the flame graph did not zoom")
        yield click_ms(browser, "#zoom-out")


def run(bench: Bench) -> Iterator[Figure]:
    for program in PROGRAMS:
        find_program(program)
    workload = bench.compile("gcc", "many_stacks.c")
    bench.run([bench.hotline, "record", "-g", "-e", "page-faults", "-c", "1", "--", workload])
    yield Figure("write the page", bench.wall_ms([bench.hotline, "html"]), "ms")
    yield Figure("its size", (bench.scratch / "hotline.html").stat().st_size / 2**20, "MiB")
    with Browser() as browser:
        opening = statistics.median(open_ms(browser, bench) for _ in range(ROUNDS))
        yield Figure("open it", opening, "ms", at_most=2000)
        yield Figure("zoom", statistics.median(zoom_ms(browser, 7)), "ms", at_most=100)
        yield Figure("invert", click_ms(browser, "#invert"), "ms")
        yield Figure("zoom, inverted", statistics.median(zoom_ms(browser, 1)), "ms", at_most=100)
        yield Figure("select a thread", click_ms(browser, ".thread button"), "ms")
        yield Figure("distinct stacks", browser.evaluate(COUNT_STACKS), "", at_least=100_000)
