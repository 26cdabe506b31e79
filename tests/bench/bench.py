"""Measures Hotline beside its peers, and prints each figure with its target.

Each module in areas/ is one area: its docstring is the heading, and its run() yields figures.
Fails if something could not be measured. A missed target is only reported, since a busy
machine can cause one.
"""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from measure import BENCH_DIR, Bench, CannotMeasure, Figure

AREAS = sorted(path.stem for path in (BENCH_DIR / "areas").glob("*.py"))


def print_figure(figure: Figure) -> None:
    line = f"  {figure.label:<48}{figure.value:>10.2f} {figure.unit:<4}"
    if figure.at_most is not None:
        line += f"target <= {figure.at_most:<6g}"
    if figure.at_least is not None:
        line += f"target >= {figure.at_least:<6g}"
    if figure.has_target():
        line += "met" if figure.meets_target() else "MISSED"
    print(line.rstrip(), flush=True)


def run_area(name: str, hotline: Path) -> bool:
    area = importlib.import_module(f"areas.{name}")
    print(f"\n{name}: {area.__doc__}", flush=True)
    with tempfile.TemporaryDirectory(prefix="hotline-bench-") as scratch:
        try:
            for figure in area.run(Bench(hotline, Path(scratch))):
                print_figure(figure)
        except CannotMeasure as reason:
            print(f"  not measured: {reason}")
            return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hotline", type=Path, help="the program to measure")
    parser.add_argument("areas", nargs="*", metavar="area", help=", ".join(AREAS))
    arguments = parser.parse_args()
    for name in arguments.areas:
        if name not in AREAS:
            parser.error(f"no area '{name}': choose from {', '.join(AREAS)}")

    print(f"Linux {os.uname().release}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.2f}")
    measured = [run_area(name, arguments.hotline.resolve()) for name in arguments.areas or AREAS]
    return 0 if all(measured) else 1


if __name__ == "__main__":
    sys.exit(main())
