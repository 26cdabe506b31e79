"""The builds that are timed against one another."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fdo.subject import Subject


@dataclass(frozen=True)
class Variant:
    name: str
    label: str
    build: Callable[[Subject, str], Path]  # is given the name, for the files that it makes
    least_share_percent: float | None = None  # of the instrumented gain
    target_compiler: str | None = None  # the only one that this holds for


def baseline(subject: Subject, _name: str) -> Path:
    return subject.baseline()


def empty_profile(subject: Subject, name: str) -> Path:
    """Shows what the options that come with a profile do by themselves."""
    real = subject.convert(subject.training("samples"), subject.baseline())
    return subject.build_from_profile(name, real._replace(content=subject.compiler.empty_profile))


def recorded(how: str, *options: str) -> Callable[[Subject, str], Path]:
    """From `hotline record --fdo=HOW`, through `hotline fdo OPTIONS`."""
    return lambda subject, name: subject.build_from_recording(name, subject.training(how), *options)


def bolted(subject: Subject, name: str) -> Path:
    return subject.rearrange(name, subject.baseline(), subject.training("lookahead"))


def rebuilt_and_bolted(subject: Subject, name: str) -> Path:
    rebuilt = LOOKAHEAD.build(subject, LOOKAHEAD.name)
    return subject.rearrange(
        name, rebuilt, subject.record("rebuilt", rebuilt, "--fdo=lookahead", "long")
    )


LOOKAHEAD = Variant("lookahead", "look-ahead", Subject.build_from_probes, 90, "clang")
BASELINE = Variant("O2", "-O2", baseline)
INSTRUMENTED = Variant("instrumented", "instrumented PGO", Subject.build_from_instrumented_run)
VARIANTS = (
    BASELINE,
    Variant("noise", "-O2 again", baseline),
    Variant("control", "empty profile", empty_profile),
    Variant("raw", "raw samples", recorded("samples", "--until", "raw")),
    Variant("hotline", "inferred", recorded("samples"), least_share_percent=60),
    Variant("lines", "look-ahead, lines", recorded("lookahead")),
    LOOKAHEAD,
    Variant("bolt", "BOLT on -O2", bolted),
    Variant("both", "look-ahead, BOLT", rebuilt_and_bolted),
    INSTRUMENTED,
)
