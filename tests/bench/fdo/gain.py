"""Builds a subject's variants, times them, and prints their speed-ups over -O2."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from fdo.paired import run_in_turns
from fdo.subject import Subject
from fdo.variants import INSTRUMENTED, Variant
from measure import CannotMeasure, Command, Figure

LABEL_WIDTH = 14
CELL_WIDTH = 18


@dataclass(frozen=True)
class Speedup:
    ratio: float
    spread: float

    def __str__(self) -> str:
        return f"{(self.ratio - 1) * 100:+.1f} ±{self.spread * 100:4.1f}"


Speedups = Mapping[Variant, Speedup]


def speedup(baseline_seconds: Sequence[float], seconds: Sequence[float]) -> Speedup:
    ratios = [baseline / own for baseline, own in zip(baseline_seconds, seconds)]
    low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return Speedup(median, (high - low) / 2)


def geometric_mean(speedups: Sequence[Speedup]) -> Speedup:
    """The programs are timed apart, so their relative spreads add as squares."""
    ratio = statistics.geometric_mean(each.ratio for each in speedups)
    spread = math.hypot(*(each.spread / each.ratio for each in speedups)) / len(speedups)
    return Speedup(ratio, ratio * spread)


def build_all(subject: Subject, variants: Sequence[Variant], jobs: int) -> list[Path]:
    pool = ThreadPoolExecutor(jobs)
    try:
        # The instrumented variant compiles twice, so it starts first.
        ordered = sorted(variants, key=lambda variant: variant != INSTRUMENTED)
        builds = {each: pool.submit(each.build, subject, each.name) for each in ordered}
        return [builds[variant].result() for variant in variants]
    finally:
        pool.shutdown(cancel_futures=True)


def time_builds(builds: Sequence[Path], rounds: int) -> list[list[float]]:
    """The CPU seconds of each build in each round. All must print what the first does."""
    commands: dict[str, Command] = {
        str(index): [build.absolute(), "timed"] for index, build in enumerate(builds)
    }
    seconds: list[list[float]] = [[] for _ in builds]
    for index in range(rounds):
        runs = run_in_turns(commands, index)
        expected = runs["0"].output.strip()
        for name, build, own in zip(commands, builds, seconds):
            if (checksum := runs[name].output.strip()) != expected:
                raise CannotMeasure(f"{build} printed '{checksum}', and {builds[0]} '{expected}'")
            own.append(runs[name].cpu_seconds)
    return seconds


def print_row(label: str, cells: Sequence[object]) -> None:
    line = f"  {label:<{LABEL_WIDTH}}" + "".join(f"{cell!s:>{CELL_WIDTH}}" for cell in cells)
    print(line, flush=True)


def measure_gain(subject: Subject, variants: Sequence[Variant], rounds: int, jobs: int) -> Speedups:
    """Prints the subject's row. `variants` start with the baseline."""
    baseline, *others = time_builds(build_all(subject, variants, jobs), rounds)
    speedups = {each: speedup(baseline, seconds) for each, seconds in zip(variants[1:], others)}
    print_row(subject.program.name, [f"{statistics.median(baseline):.3f} s", *speedups.values()])
    return speedups


def share_of(gain: Speedup, whole: Speedup) -> tuple[float, float]:
    """In %, with the spread that those of both gains give it."""
    share = (gain.ratio - 1) / (whole.ratio - 1)
    spread = 0 if gain is whole else math.hypot(gain.spread, share * whole.spread)
    return share * 100, spread / (whole.ratio - 1) * 100


def summarize_gains(profile_format: str, rows: Sequence[Speedups]) -> Iterator[Figure]:
    """Prints the table's last rows, and yields the shares that have a target."""
    means = {variant: geometric_mean([row[variant] for row in rows]) for variant in rows[0]}
    print_row("geometric mean", ["", *means.values()])
    whole = means[INSTRUMENTED]
    if whole.ratio - 1 <= whole.spread:
        raise CannotMeasure("the instrumented build shows no gain to take a share of")
    shares = {variant: share_of(mean, whole) for variant, mean in means.items()}
    print_row("share of gain", ["", *("%.0f ±%4.0f" % share for share in shares.values())])
    for variant, (share, _) in shares.items():
        if target := variant.least_share_percent.get(profile_format):
            label = f"{variant.label}: share of the instrumented gain"
            yield Figure(label, share, "%", at_least=target)
