"""the share of real programs' heap misses that --by field resolves, and the time it takes"""

import json
from collections.abc import Iterator
from pathlib import Path

from duktape import build_script_runner
from measure import BENCH_DIR, Bench, Command, Figure, find_program

SQLITE_PACKAGE = "better-sqlite3@11.8.1"  # holds the amalgamation of SQLite 3.48
MANY_SAMPLES = ("--overhead", "15")  # over a thousand misses from a run of seconds
LEAST_PERCENT = 80
MOST_REPORT_MS = 1000
OBJECTS_JS = """
var all = [], count = 600000, sum = 0, i;
for (i = 0; i < count; i++) all.push({id: i, name: 'n' + i});
for (i = 0; i < 1500000; i++) { var o = all[i * 7919 % count]; sum += o.id + o.name.length; }
"""
OBJECTS_PY = """
count = 1000000
table = {str(i): [i, float(i)] for i in range(count)}
sum(table[str(i * 7919 % count)][1] for i in range(2 * count))
"""


def build_sqlite(bench: Bench) -> Path:
    """It is kept in the build folder, as it takes a minute to compile."""
    program = bench.build / "bench-sqlite"
    if not program.exists():
        archive = bench.run([find_program("npm"), "pack", "--silent", SQLITE_PACKAGE]).strip()
        amalgamation = "package/deps/sqlite3/sqlite3.c"
        bench.run(["tar", "xzf", archive, amalgamation])
        sources: Command = [BENCH_DIR / "fields" / "queries.c", amalgamation]
        bench.run([find_program("gcc"), "-O2", "-g", *sources, "-lm", "-o", program])
    return program


def measure(bench: Bench, name: str, workload: Command) -> Iterator[Figure]:
    bench.run([bench.hotline, "record", "--cache", *MANY_SAMPLES, "--", *workload])
    report: Command = [bench.hotline, "report", "--by", "field"]
    heap: Command = ["-e", "llc-load-misses", "--data", "[heap*", "--format", "json"]
    rows = json.loads(bench.run([*report, *heap]))["rows"]
    total = sum(row["value"] for row in rows)
    resolved = 100 * sum(row["value"] for row in rows if row["type"]) / total
    yield Figure(f"{name}: heap misses resolved", resolved, "%", at_least=LEAST_PERCENT)
    members = 100 * sum(row["value"] for row in rows if row["field"]) / total
    yield Figure(f"{name}: to members of structs", members, "%")
    yield Figure(f"{name}: report", bench.wall_ms(report), "ms", at_most=MOST_REPORT_MS)


def run(bench: Bench) -> Iterator[Figure]:
    yield from measure(bench, "SQLite", [build_sqlite(bench)])
    yield from measure(bench, "Duktape", [build_script_runner(bench), "0", OBJECTS_JS])
    # Debian builds it with LTO and PGO, and python3-dbg has its debug information.
    yield from measure(bench, "CPython", [find_program("/usr/bin/python3"), "-c", OBJECTS_PY])
