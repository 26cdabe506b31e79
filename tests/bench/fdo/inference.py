"""How close each step of count inference comes to exact counts, and how long converting takes."""

import json
import statistics
from collections.abc import Iterator, Mapping, Sequence

from fdo.gain import print_row
from fdo.subject import Subject
from measure import Figure

STEPS = ("raw", "blocks", "bias", "flow")


def overlap_by_step(subject: Subject, how: str) -> dict[str, float]:
    command = subject.fdo_command(
        subject.training(how), "--compare", subject.simulation(), "--format", "json"
    )
    steps = json.loads(subject.bench.run(command))["steps"]
    return {step["step"]: float(step["per_function"]) for step in steps}


def measure_overlap(subject: Subject) -> dict[str, float]:
    """Prints the subject's row."""
    overlaps = overlap_by_step(subject, "samples")
    print_row(subject.program.name, [f"{overlaps[step]:.3f}" for step in STEPS])
    return overlaps


def summarize_overlaps(rows: Sequence[Mapping[str, float]]) -> Iterator[Figure]:
    means = [statistics.mean(row[step] for row in rows) for step in STEPS]
    print_row("mean", [f"{mean:.3f}" for mean in means])
    yield Figure("per-function overlap", means[-1], "", at_least=0.78)


def measure_conversion(subject: Subject) -> Figure:
    target = "--format", subject.compiler.profile_format, "-o", subject.store.directory / "timed"
    command = subject.fdo_command(subject.training("samples"), *target)
    seconds = statistics.median(subject.bench.wall_ms(command) for _ in range(3)) / 1e3
    return Figure(f"converting the profile of {subject.program.name}", seconds, "s", at_most=2)
