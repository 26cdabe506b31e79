"""Measures how much faster real programs get when they are built from Hotline's profiles.

Fails if something could not be measured, or if a build prints another checksum than -O2.
A missed target is only reported. gcc16 is measured if it is in the folder that TOOLCHAINS names,
as for `make check-compilers`.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from bench import print_figure
from fdo import bursts, gain, inference
from fdo.compilers import COMPILERS, GCC16_PREFIX, SYSTEM_COMPILERS
from fdo.programs import DUKTAPE, PROGRAMS
from fdo.subject import Subject
from fdo.variants import BASELINE, INSTRUMENTED, MAIN_VARIANTS, VARIANTS, Variant
from measure import Bench, CannotMeasure, Figure

OVERLAP = "overlap"
BURSTS = "bursts"
CHOICES = {
    "compilers": [compiler.name for compiler in COMPILERS],
    "programs": [program.name for program in PROGRAMS],
    "measures": [*(variant.name for variant in VARIANTS), OVERLAP, BURSTS],
}
GROUPS = {
    "tuned": [program.name for program in PROGRAMS if not program.is_held_out],
    "held-out": [program.name for program in PROGRAMS if program.is_held_out],
    "main": [variant.name for variant in MAIN_VARIANTS],
}


def parse_arguments() -> argparse.Namespace:
    """`chosen` holds the names given, and all those of each kind that was not mentioned."""
    listing = "\n".join(f"{kind}: {' '.join(names)}" for kind, names in (CHOICES | GROUPS).items())
    parser = argparse.ArgumentParser(
        prog="bench-fdo", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("hotline", type=Path, help="the program to measure")
    parser.add_argument("directory", type=Path, help="where builds and recordings are kept")
    parser.add_argument("names", nargs="*", metavar="name", help=f"only these of\n{listing}")
    parser.add_argument("--rounds", type=int, default=9, help="timed runs (default %(default)s)")
    parser.add_argument("--jobs", type=int, default=2, help="builds at once (default %(default)s)")
    parser.add_argument("--afresh", action="store_true", help="record and optimize again")
    parser.add_argument("--verbose", action="store_true", help="tell what was made, in what time")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 3:
        parser.error("a spread needs at least 3 rounds")
    words = " ".join(arguments.names).replace(",", " ").split()
    given = {name for word in words for name in GROUPS.get(word, [word])}
    if not given.intersection(CHOICES["compilers"]) and not GCC16_PREFIX.exists():
        given.update(compiler.name for compiler in SYSTEM_COMPILERS)
    if unknown := given.difference(*CHOICES.values()):
        parser.error(f"nothing is called '{min(unknown)}'. Choose from\n{listing}")
    arguments.chosen = {name for all_ in CHOICES.values() for name in given & set(all_) or all_}
    return arguments


def gains(
    subjects: Sequence[Subject], variants: Sequence[Variant], rounds: int, jobs: int
) -> Iterator[Figure]:
    compiler = subjects[0].compiler
    variants = [each for each in variants if each.only_format in (None, compiler.profile_format)]
    print(
        f"\n{compiler.name}, {'held out' if subjects[0].program.is_held_out else 'tuned on'}: "
        f"speed-up over -O2 in %, as the median of {rounds} paired CPU times "
        "± half their interquartile range"
    )
    gain.print_row("", [variant.label for variant in variants])
    rows = [gain.measure_gain(subject, variants, rounds, jobs) for subject in subjects]
    yield from gain.summarize_gains(compiler.profile_format, rows)


def overlaps(subjects: Sequence[Subject]) -> Iterator[Figure]:
    print(f"\n{subjects[0].compiler.name}: per-function overlap with exact counts after each step")
    gain.print_row("", inference.STEPS)
    yield from inference.summarize_overlaps([inference.measure_overlap(s) for s in subjects])
    yield from (inference.measure_conversion(s) for s in subjects if s.program == DUKTAPE)


def print_section(figures: Iterator[Figure]) -> bool:
    try:
        for figure in figures:
            print_figure(figure)
    except CannotMeasure as reason:
        print(f"  not measured: {reason}")
        return False
    return True


def print_work(subjects: Sequence[Subject]) -> None:
    print("\nMade in this run, with the seconds that each took")
    for subject in subjects:
        made = ", ".join(f"{name} {s:.1f}" for name, s in subject.store.seconds_spent.items())
        print(f"  {subject.program.name}: {made or 'nothing'}")


def main() -> int:
    arguments = parse_arguments()
    chosen: set[str] = arguments.chosen
    hotline = arguments.hotline.resolve()
    bench = Bench(hotline, arguments.directory.resolve(), hotline.parent)
    programs = [program for program in PROGRAMS if program.name in chosen]
    # Every speed-up needs the first of these two, and every share the second.
    variants = [v for v in VARIANTS if v.name in chosen or v in (BASELINE, INSTRUMENTED)]

    print(f"Linux {os.uname().release}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.2f}")
    measured = []
    for compiler in (compiler for compiler in COMPILERS if compiler.name in chosen):
        subjects = [Subject(bench, compiler, program, arguments.afresh) for program in programs]
        if any(variant.name in chosen for variant in VARIANTS):
            for _, half in groupby(subjects, lambda subject: subject.program.is_held_out):
                figures = gains(list(half), variants, arguments.rounds, arguments.jobs)
                measured.append(print_section(figures))
        if OVERLAP in chosen:
            measured.append(print_section(overlaps(subjects)))
        if BURSTS in chosen:
            measured.append(print_section(bursts.measure_bursts(subjects)))
        if arguments.verbose:
            print_work(subjects)
    return 0 if all(measured) else 1


if __name__ == "__main__":
    sys.exit(main())
