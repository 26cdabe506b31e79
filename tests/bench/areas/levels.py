"""record --cache=probe: the level that it names, for data of each cache's size"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import Bench, Figure

PLANTED = "../workloads/cache/levels.c"
KINDS = "chase", "gather"
MILLISECONDS = 1000
# No cache is so slow. Other guests can leave a program next to none of L3.
MEMORY_NS = 60


def planted_kib(bench: Bench) -> dict[str, int]:
    """Well inside each level, as other programs take their part of it."""
    l1, l2, l3 = (
        int(bench.run(["getconf", f"LEVEL{name}CACHE_SIZE"])) >> 10 for name in ("1_D", "2_", "3_")
    )
    return {"L1": l1 // 3, "L2": l2 * 2 // 5, "L3": min(6 * l2, l3 // 2), "memory": 512 << 10}


def probed_row(bench: Bench, program: Path, kind: str, kib: int) -> Any:
    command = [str(program), kind, str(kib), str(MILLISECONDS)]
    pace = bench.run([bench.hotline, "record", "--cache=probe", "--", *command]).strip()
    report = bench.run([bench.hotline, "report", "--by", "function", "--format", "json"])
    row = next(row for row in json.loads(report)["rows"] if row["function"].startswith(kind))
    cycles = row["mean_latency_cycles"] or 0
    print(f"    {kind:<8}{kib:>8} KiB  {row['level'] or '-':<10}{cycles:>5.0f} cycles {pace:>18}")
    return {**row, "load_ns": float(pace.split()[0])}


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.compile("gcc", PLANTED)
    rows = [
        (level, probed_row(bench, program, kind, kib))
        for kind in KINDS
        for level, kib in planted_kib(bench).items()
    ]
    named = [
        row["level"] == ("memory" if row["load_ns"] > MEMORY_NS else level)
        for level, row in rows
        if level != "L1"
    ]
    yield Figure("lines with their own level", 100 * sum(named) / len(named), "%", at_least=100)
    lost = max(r["value"] / r["events"]["task-clock"]["value"] for at, r in rows if at == "L1")
    yield Figure("time lost within L1, of the CPU time", 100 * lost, "%", at_most=3)
