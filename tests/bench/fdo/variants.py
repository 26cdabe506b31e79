"""The builds that are timed against one another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fdo.subject import PRODUCTION, Subject


@dataclass(frozen=True)
class Variant:
    name: str
    label: str
    build: Callable[[Subject, str], Path]  # is given the name, for the files that it makes
    # Of the instrumented gain, by the compiler's profile format.
    least_share_percent: Mapping[str, float] = field(default_factory=dict, hash=False)
    only_format: str | None = None  # if other compilers have no such build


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


def at_production_cost(subject: Subject, name: str) -> Path:
    return subject.build_as_advised(name, PRODUCTION, "long")


def profile_alone(subject: Subject, name: str) -> Path:
    """With no options, from the run that trains the instrumented build."""
    return subject.build_as_advised(name, ("--fdo",), "training")


def rebuilt_and_bolted(subject: Subject, name: str) -> Path:
    rebuilt = LOOKAHEAD.build(subject, LOOKAHEAD.name)
    return subject.rearrange(name, rebuilt, subject.record("rebuilt", rebuilt, PRODUCTION, "long"))


def instrumented_and_bolted(subject: Subject, name: str) -> Path:
    flags = subject.compiler.bolt_flags
    built = subject.build_from_instrumented_run(f"{name}-input" if flags else "instrumented", flags)
    return subject.rearrange_by_instrumenting(name, built)


BASELINE = Variant("O2", "-O2", baseline)
INSTRUMENTED = Variant("instrumented", "instrumented PGO", Subject.build_from_instrumented_run)
LOOKAHEAD = Variant("lookahead", "production", at_production_cost, {"llvm": 90})
# What a user chooses between.
MAIN_VARIANTS = (
    LOOKAHEAD,
    Variant("profile", "profile alone", profile_alone, {"llvm": 100, "gcc": 80}),
    Variant("notes", "profile, .gcno", Subject.build_from_notes, {"gcc": 80}, only_format="gcc"),
    Variant("optimize", "optimize", Subject.optimize, {"llvm": 110, "gcc": 100}),
    INSTRUMENTED,
    Variant("instrumented-bolt", "PGO, then BOLT", instrumented_and_bolted),
)
VARIANTS = (
    BASELINE,
    Variant("noise", "-O2 again", baseline),
    Variant("control", "empty profile", empty_profile),
    Variant("raw", "raw samples", recorded("samples", "--until", "raw")),
    Variant("hotline", "inferred", recorded("samples"), {"llvm": 60, "gcc": 60}),
    Variant("lines", "production, lines", recorded("lookahead")),
    Variant("bolt", "BOLT on -O2", bolted),
    Variant("both", "production, BOLT", rebuilt_and_bolted),
    *MAIN_VARIANTS,
)
