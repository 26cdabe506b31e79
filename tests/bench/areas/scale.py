"""generated profiles of 10 million samples, in 1,000 threads or ranks, and of ten times as many"""

import json
import shutil
import statistics
from collections.abc import Iterator, Sequence

from large_profile import SLICES, TASKS, Generator
from measure import Bench, CannotMeasure, Command, Figure

GROWTH = 10
ROUNDS = 3
QUERIES: dict[str, list[str]] = {
    "by function": [],
    "by line": ["--by", "line"],
    "by thread": ["--by", "thread"],
    "by address": ["--by", "address"],
    "by thread, one function": ["--by", "thread", "--function", "main"],
}


def seconds(bench: Bench, command: Command, rounds: int = ROUNDS) -> float:
    return statistics.median(bench.wall_ms(command) for _ in range(rounds)) / 1e3


def report(bench: Bench, label: str, path: str, options: Sequence[str]) -> Iterator[Figure]:
    command: Command = [bench.hotline, "report", path, *options]
    small = seconds(bench, command)
    large = seconds(bench, [bench.hotline, "report", f"large-{path}", *options], 1)
    yield Figure(label, small, "s", at_most=2)
    yield Figure("  memory", bench.peak_mib(command) * 2**20 / 1e6, "MB", at_most=256)
    yield Figure("  time for ten times as much", large / small, "x", at_most=GROWTH)


def merge_seconds(bench: Bench, generator: Generator, ranks: int, output: str) -> float:
    folder = bench.scratch / "job"
    folder.mkdir()
    for rank in range(ranks):
        generator.write(f"job/{rank}", 1, SLICES, rank + 1)
    taken = seconds(bench, [bench.hotline, "merge", folder, "-o", output])
    shutil.rmtree(folder)
    return taken


def run(bench: Bench) -> Iterator[Figure]:
    generator = Generator(bench)
    for name, slices in (("threads", SLICES), ("large-threads", GROWTH * SLICES)):
        generator.write(name, TASKS, slices)
    lines = bench.run([bench.hotline, "report", "threads", "--by=line", "--format=json"])
    if json.loads(lines)["event"]["unattributed_percent"] > 50:
        raise CannotMeasure("the samples found no lines; build Hotline with -g")
    for label, options in QUERIES.items():
        yield from report(bench, f"1,000 threads, {label}", "threads", options)
    small = merge_seconds(bench, generator, TASKS, "ranks")
    large = merge_seconds(bench, generator, GROWTH * TASKS, "large-ranks")
    yield Figure("merge 1,000 ranks", small, "s", at_most=5)
    yield Figure("  time for ten times as many", large / small, "x", at_most=GROWTH)
    for label in ("by function", "by line"):
        yield from report(bench, f"1,000 ranks, {label}", "ranks", QUERIES[label])
