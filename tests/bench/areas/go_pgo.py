"""go build -pgo from our profile, beside runtime/pprof's. HOTLINE_TEST_GO names Go 1.21 or later"""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from fdo.paired import run_in_turns
from measure import BENCH_DIR, Bench, CannotMeasure, Command, Figure, find_program

TRAINING_PASSES, TIMED_PASSES = "40", "4"
ROUNDS = 9
ONE_CORE = "env", "GOMAXPROCS=1"


def build(bench: Bench, go: Path, name: str, profile: str) -> Path:
    program = bench.scratch / name
    bench.run([go, "build", f"-pgo={profile}", "-o", program, BENCH_DIR / "format_source.go"])
    return program


def run(bench: Bench) -> Iterator[Figure]:
    go = find_program(os.environ.get("HOTLINE_TEST_GO", "go"))
    if "-pgo" not in bench.run([go, "help", "build"]):
        raise CannotMeasure(f"{go} has no -pgo: set HOTLINE_TEST_GO")
    library = Path(bench.run([go, "env", "GOROOT"]).strip()) / "src"
    plain = build(bench, go, "plain", "off")
    training: Command = [plain, TRAINING_PASSES, *sorted(library.glob("go/types/*.go"))]
    bench.run([*ONE_CORE, bench.hotline, "record", "--fdo", "--", *training])
    bench.run([bench.hotline, "fdo"])
    bench.run([*ONE_CORE, "CPU_PROFILE=own.pgo", *training])
    programs = {
        "our profile": build(bench, go, "ours", "default.pgo"),
        "runtime/pprof's profile": build(bench, go, "own", "own.pgo"),
        "no profile, as a control": plain,
    }
    other_input: Command = [TIMED_PASSES, *sorted(library.glob("net/http/*.go"))]
    commands: dict[str, Command] = {
        name: [*ONE_CORE, program, *other_input]
        for name, program in {"plain": plain, **programs}.items()
    }
    rounds = [run_in_turns(commands, index) for index in range(ROUNDS)]
    if len({one.output for runs in rounds for one in runs.values()}) != 1:
        raise CannotMeasure("the builds print different checksums")
    for name in programs:
        gains = [100 * (runs["plain"].cpu_seconds / runs[name].cpu_seconds - 1) for runs in rounds]
        low, median, high = statistics.quantiles(gains)
        yield Figure(f"speed-up with {name}", median, "%")
        yield Figure("  half its interquartile range", (high - low) / 2, "%")
