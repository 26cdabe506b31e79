"""What look-ahead costs in production, how far it gets, and how exact its counts are."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fdo.gain import print_row
from fdo.inference import overlap_by_step
from fdo.subject import Subject
from measure import CannotMeasure, Figure

SUMMARY = re.compile(
    r"([\d,]+) instructions at ([\d.]+) ns in ([\d,]+) bursts, ([\d.]+)% .* overhead ([\d.]+)%"
)


@dataclass(frozen=True)
class Run:
    instructions: float
    instruction_ns: float
    bursts: float
    reach_percent: float
    overhead_percent: float
    overlap: float


def measure_run(subject: Subject) -> Run:
    """Prints the subject's row."""
    overlap = overlap_by_step(subject, "lookahead")["flow"]
    said = subject.summary_path("lookahead").read_text()
    if not (found := SUMMARY.search(said)):
        raise CannotMeasure(f"no burst ran:\n{said}")
    instructions, ns, bursts, reach, overhead = (float(n.replace(",", "")) for n in found.groups())
    cells = f"{bursts:.0f}", f"{instructions / bursts:.0f}", ns, reach, overhead, f"{overlap:.3f}"
    print_row(subject.program.name, cells)
    return Run(instructions, ns, bursts, reach, overhead, overlap)


def measure_bursts(subjects: Sequence[Subject]) -> Iterator[Figure]:
    print(f"\n{subjects[0].compiler.name}: look-ahead at the setting for production")
    print_row("", ["bursts", "mean length", "ns each", "% reach 500", "% overhead", "overlap"])
    runs = [measure_run(subject) for subject in subjects]
    cost_ns = sum(r.instruction_ns * r.instructions for r in runs)
    cost_ns /= sum(run.instructions for run in runs)
    reach = sum(r.reach_percent * r.bursts for r in runs) / sum(run.bursts for run in runs)
    yield Figure("an interpreted instruction", cost_ns, "ns", at_most=10)
    yield Figure("bursts that reach 500 instructions", reach, "%", at_least=90)
    overhead = max(run.overhead_percent for run in runs)
    yield Figure("overhead as reported, the most", overhead, "%", at_most=0.74)
    overlap = statistics.mean(run.overlap for run in runs)
    yield Figure("per-function overlap", overlap, "", at_least=0.95)
