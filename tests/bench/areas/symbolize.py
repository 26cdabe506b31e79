"""10,000 random addresses, with inline chains, in Python's debug build"""

import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import Bench, CannotMeasure, Command, Figure, find_program, medians

ADDRESSES = 10_000
ROUNDS = 5
OURS = "hotline symbolize"


def sections(bench: Bench, binary: Path) -> dict[str, range]:
    """The addresses of each section."""
    table = bench.run([find_program("size"), "-A", binary])
    rows = re.findall(r"^(\.\S+) +(\d+) +(\d+)$", table, re.MULTILINE)
    return {name: range(int(start), int(start) + int(size)) for name, size, start in rows}


def run(bench: Bench) -> Iterator[Figure]:
    binary = find_program("python3-dbg").resolve()
    peer = find_program("llvm-symbolizer-19", "llvm-symbolizer")
    layout = sections(bench, binary)
    debug_bytes = sum(len(span) for name, span in layout.items() if name.startswith(".debug_"))
    yield Figure(f"debug information in {binary.name}", debug_bytes / 1e6, "MB", at_least=15)

    chosen = random.Random(0).sample(layout[".text"], ADDRESSES)
    addresses = "".join(f"{address:#x}\n" for address in chosen)
    contenders: dict[str, Command] = {
        peer.name: [peer, f"--obj={binary}"],
        OURS: [bench.hotline, "symbolize", binary],
    }
    for name, command in contenders.items():
        if len(re.findall(r"\.[ch]:[1-9]", bench.run(command, addresses))) < ADDRESSES * 0.9:
            raise CannotMeasure(f"{name} finds no source line for too many addresses")

    quantities = ("wall time", "ms", bench.wall_ms), ("peak memory", "MiB", bench.peak_mib)
    for what, unit, measure in quantities:
        result = medians(partial(measure, stdin=addresses), contenders, ROUNDS)
        yield from (Figure(f"{name}, {what}", value, unit) for name, value in result.items())
        ratio = result[OURS] / result[peer.name]
        yield Figure(f"{what} against {peer.name}", ratio, "×", at_most=1)
