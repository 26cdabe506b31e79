"""Calls BOLT."""

import re
from pathlib import Path

from measure import Bench, CannotMeasure, Command, find_program

KEEP_RELOCATIONS = "-Wl,-q"  # the code is the same
LAYOUT_OPTIONS = (
    "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions", "-split-all-cold",
    "-split-eh",
)  # fmt: skip
UNMOVABLE = re.compile(r"in function ([^/(\s]+)\S*\. Consider adding this function to --skip-funcs")


def rewrite(bench: Bench, module: Path, options: Command, output: Path) -> None:
    """Leaves out each function that BOLT asks to, as it does for a computed goto."""
    command: Command = [find_program("/usr/lib/llvm-19/bin/llvm-bolt", "llvm-bolt"), module]
    skipped: list[str] = []
    while True:
        try:
            bench.run([*command, *options, *skipped, "-o", output])
            return
        except CannotMeasure as failure:
            found = UNMOVABLE.search(str(failure))
            if not found or (option := f"-skip-funcs={re.escape(found[1])}.*") in skipped:
                raise
            skipped.append(option)
