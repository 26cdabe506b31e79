"""Builds a subject's variants, times them, and prints their speed-ups over -O2."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from fdo.paired import run_in_turns
from fdo.subject import Subject
from fdo.variants import BASELINE, INSTRUMENTED, Variant
from measure import CannotMeasure, Figure

COMPILE_JOBS = 2
LABEL_WIDTH = 14
CELL_WIDTH = 18


@dataclass(frozen=True)
class Speedup:
    ratio: float
    spread: float

    def __str__(self) -> str:
        return f"{(self.ratio - 1) * 100:+.1f} ±{self.spread * 100:4.1f}"


Speedups = Mapping[Variant, Speedup]


def summarize(ratios: Sequence[float]) -> Speedup:
    low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return Speedup(median, (high - low) / 2)


def geometric_mean(speedups: Sequence[Speedup]) -> Speedup:
    """The programs are timed apart, so their relative spreads add as squares."""
    ratio = statistics.geometric_mean(each.ratio for each in speedups)
    spread = math.hypot(*(each.spread / each.ratio for each in speedups)) / len(speedups)
    return Speedup(ratio, ratio * spread)


def build_all(subject: Subject, variants: Sequence[Variant]) -> dict[Variant, Path]:
    pool = ThreadPoolExecutor(COMPILE_JOBS)
    try:
        # The instrumented variant compiles twice, so it starts first.
        ordered = sorted(variants, key=lambda variant: variant != INSTRUMENTED)
        builds = {each: pool.submit(each.build, subject, each.name) for each in ordered}
        return {variant: builds[variant].result() for variant in variants}
    finally:
        pool.shutdown(cancel_futures=True)


def time_builds(builds: Mapping[Variant, Path], rounds: int) -> dict[Variant, list[float]]:
    seconds: dict[Variant, list[float]] = {variant: [] for variant in builds}
    for index in range(rounds):
        runs = run_in_turns({each.name: [builds[each], "timed"] for each in builds}, index)
        expected = runs[BASELINE.name].output.strip()
        for variant, binary in builds.items():
            if (checksum := runs[variant.name].output.strip()) != expected:
                raise CannotMeasure(f"{binary} printed '{checksum}', and -O2 '{expected}'")
            seconds[variant].append(runs[variant.name].cpu_seconds)
    return seconds


def print_row(label: str, cells: Sequence[object]) -> None:
    line = f"  {label:<{LABEL_WIDTH}}" + "".join(f"{cell!s:>{CELL_WIDTH}}" for cell in cells)
    print(line, flush=True)


def measure_gain(subject: Subject, variants: Sequence[Variant], rounds: int) -> Speedups:
    """Prints the subject's row. `variants` start with the baseline."""
    seconds = time_builds(build_all(subject, variants), rounds)
    speedups = {
        variant: summarize([base / own for base, own in zip(seconds[BASELINE], seconds[variant])])
        for variant in variants[1:]
    }
    baseline = f"{statistics.median(seconds[BASELINE]):.3f} s"
    print_row(subject.program.name, [baseline, *speedups.values()])
    return speedups


def summarize_gains(compiler: str, rows: Sequence[Speedups]) -> Iterator[Figure]:
    """Prints the table's last rows, and yields the shares that have a target."""
    means = {variant: geometric_mean([row[variant] for row in rows]) for variant in rows[0]}
    print_row("geometric mean", ["", *means.values()])
    whole = means[INSTRUMENTED]
    if whole.ratio - 1 <= whole.spread:
        raise CannotMeasure("the instrumented build shows no gain to take a share of")
    shares = {each: (mean.ratio - 1) / (whole.ratio - 1) * 100 for each, mean in means.items()}
    print_row("share of gain", ["", *(f"{share:.0f} %" for share in shares.values())])
    for variant, share in shares.items():
        if variant.least_share_percent and variant.target_compiler in (None, compiler):
            label = f"{variant.label}: share of the instrumented gain"
            yield Figure(label, share, "%", at_least=variant.least_share_percent)
