"""Times builds of one program that were made by hand: python3 -m fdo.compare BASELINE BUILD..."""

import argparse
from pathlib import Path

from fdo.gain import speedup, time_builds
from measure import CannotMeasure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", type=Path, nargs="+", help="executables, the baseline first")
    parser.add_argument("--rounds", type=int, default=9, help="timed runs (default %(default)s)")
    arguments = parser.parse_args()
    try:
        baseline, *others = time_builds(arguments.builds, arguments.rounds)
    except CannotMeasure as reason:
        parser.exit(1, f"{reason}\n")
    for build, seconds in zip(arguments.builds[1:], others):
        print(f"{speedup(baseline, seconds)} %  {build}")


if __name__ == "__main__":
    main()
