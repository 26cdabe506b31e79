"""record --cache=probe: its cost, planted misses, and a real program beside the simulator"""

import json
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measure import BENCH_DIR, Bench, CannotMeasure, Command, Figure, find_program

PLANTED = "../workloads/cache/known_counts.c"
DATA_MIB = 512
TUNED = "chase", "gather", "hash", "tree", "stride", "two_lines", "store"
HELD_OUT = "chains", "histogram", "column", "calls", "two_chases", "copy"
NO_COUNTER = "../workloads/cache/no_counter.cc"
NO_COUNTER_TUNED = "list", "lists", "tree", "balanced", "batches", "marks", "bisection"
NO_COUNTER_HELD_OUT = "map", "hash_map", "items", "search", "merged", "height"
ROUNDS = 2
TOP = 10
PYTHON_SCRIPT = """
count = 1_000_003
keys = [f"key {n}" for n in range(count)]
table = dict.fromkeys(keys, 1)
keys = [keys[n * 618_031 % count] for n in range(count)]
for _ in range(3):
    sum(map(table.__getitem__, keys))
"""

Line = tuple[str, int]


def record(bench: Bench, how: str, command: Command) -> str:
    """Returns what the recorder said."""
    return bench.said([bench.hotline, "record", "-v", f"--cache={how}", "--", *command])


def events_by_line(bench: Bench) -> dict[Line, Any]:
    report = bench.run([bench.hotline, "report", "--by", "line", "--format", "json"])
    return {
        (Path(row["file"] or row["function"] or "?").name, row["line"] or 0): row["events"]
        for row in json.loads(report)["rows"]
    }


def misses_by_line(bench: Bench) -> Counter[Line]:
    misses: Counter[Line] = Counter()
    for line, events in events_by_line(bench).items():
        misses[line] = sum(e["value"] for name, e in events.items() if name.startswith("llc-"))
    return misses


def overhead_percent(said: str) -> float:
    if not (found := re.search(r"overhead ([\d.]+)%", said)):
        raise CannotMeasure(f"no burst ran:\n{said}")
    return float(found[1])


def planted_line(marker: str) -> Line:
    source = BENCH_DIR / PLANTED
    lines = source.read_text().splitlines()
    return source.name, next(n for n, text in enumerate(lines, 1) if f"PLANTED {marker} " in text)


def seen_at_line(bench: Bench, marker: str, event: str) -> tuple[float, float]:
    """Returns the count and its error in percent."""
    seen = events_by_line(bench).get(planted_line(marker), {}).get(event, {"value": 0})
    return seen["value"], seen.get("error_percent") or 0


def seen_in_functions(bench: Bench, pattern: str, event: str) -> tuple[float, float]:
    """Likewise. The error is that of the function with the most."""
    report = json.loads(bench.run([bench.hotline, "report", "--format", "json"]))
    seen = [r["events"][event] for r in report["rows"] if re.search(pattern, r["function"] or "")]
    most: dict[str, Any] = max(seen, key=lambda one: int(one["value"]), default={})
    return sum(one["value"] for one in seen), most.get("error_percent") or 0


def measure_counts(
    bench: Bench,
    program: Path,
    kinds: tuple[str, ...],
    label: str,
    find: Callable[[Bench, str, str], tuple[float, float]],
) -> Iterator[Figure]:
    ratios, errors, covered, overheads = [], [], [], []
    for kind in kinds * ROUNDS:
        said = record(bench, "probe", [program, kind, str(DATA_MIB), "100"])
        overheads.append(overhead_percent(said))
        for marker, event, count in re.findall(r"(?m)^(\S+) (llc-\S+) (\d+)$", said):
            value, error_percent = find(bench, marker, event)
            ratios.append(value / int(count))
            errors.append(error_percent)
            covered.append(100 * abs(value - int(count)) <= error_percent * value)
            print(f"    {marker:<28}{ratios[-1]:6.2f} of the truth, ±{error_percent:.0f}% shown")
    near = sum(abs(ratio - 1) <= 0.3 for ratio in ratios) / len(ratios)
    yield Figure(f"{label}: lines within 30 % of their true misses", 100 * near, "%", at_least=90)
    yield Figure("  the lowest", min(ratios), "×")
    yield Figure("  the highest", max(ratios), "×")
    yield Figure("  the error shown, median", statistics.median(errors), "%")
    yield Figure("  within the error shown", 100 * sum(covered) / len(ratios), "%", at_least=90)
    yield Figure("  overhead as reported, the most", max(overheads), "%", at_most=3)


def measure_planted(bench: Bench) -> Iterator[Figure]:
    program = bench.compile("gcc", PLANTED)
    yield from measure_counts(bench, program, TUNED, "tuned on", seen_at_line)
    yield from measure_counts(bench, program, HELD_OUT, "held out", seen_at_line)
    no_counter = bench.compile("g++", NO_COUNTER)
    for kinds, label in (NO_COUNTER_TUNED, "tuned on"), (NO_COUNTER_HELD_OUT, "held out"):
        yield from measure_counts(
            bench, no_counter, kinds, f"no counter, {label}", seen_in_functions
        )
    record(bench, "probe", [program, "scan", str(DATA_MIB), "100"])
    scan = events_by_line(bench)[planted_line("scan")]
    lost = scan["time-lost"]["value"] / scan["task-clock"]["value"]
    yield Figure("a prefetched scan's time lost, of its CPU time", 100 * lost, "%", at_most=5)


def compare(bench: Bench, name: str, command: Command) -> Iterator[Figure]:
    overhead = overhead_percent(record(bench, "probe", command))
    probed = misses_by_line(bench)
    record(bench, "sim", command)
    simulated = misses_by_line(bench)
    tops = [[line for line, _ in misses.most_common(TOP)] for misses in (probed, simulated)]
    print(f"  {name + ', millions of misses':<48}{'probe':>10}{'simulator':>12}")
    for line in dict.fromkeys(tops[0] + tops[1]):
        place = f"{line[0]}:{line[1]}"
        print(f"    {place:<46}{probed[line] / 1e6:>10.2f}{simulated[line] / 1e6:>12.2f}")
    print(f"    {'all lines':<46}{probed.total() / 1e6:>10.2f}{simulated.total() / 1e6:>12.2f}")
    yield Figure(f"{name}: lines in both top tens", len(set(tops[0]) & set(tops[1])), "")
    yield Figure(f"{name}: overhead as reported", overhead, "%")


def run(bench: Bench) -> Iterator[Figure]:
    yield from measure_planted(bench)
    yield from compare(bench, "Python", [find_program("/usr/bin/python3"), "-c", PYTHON_SCRIPT])
