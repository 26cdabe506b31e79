"""Checks look-ahead's paths against single-stepping on real programs, then measures its reach and
its cost on them. Fails if a burst was wrong; a missed target is only reported."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import print_figure
from fdo.compilers import SYSTEM_COMPILERS
from fdo.programs import PROGRAMS
from fdo.subject import Subject
from measure import Bench, CannotMeasure, Command, Figure, find_program

LEAST_BURSTS = 100_000
REACH_INSTRUCTIONS = 500
BURST_LENGTHS = (1, 2000, 10_000, 50_000)
PYTHON_SCRIPT = """
import decimal, json, re, zlib
for n in range(1500):
    text = json.dumps({str(i): [i / 7, "x" * (i % 40)] for i in range(n % 200)})
    zlib.compress(text.encode())
    sorted(re.findall(r"\\d+\\.\\d+", text), key=decimal.Decimal)
    json.loads(text)
"""


@dataclass(frozen=True)
class Burst:
    instructions: int
    time_ns: int
    stop: str


def run_preloaded(library: Path, command: Command, **settings: int) -> list[str]:
    """Returns the lines of standard error."""
    environment = {name: str(value) for name, value in settings.items()}
    result = subprocess.run(
        command, env=dict(os.environ, LD_PRELOAD=str(library), **environment),
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8", check=False,
    )  # fmt: skip
    if result.returncode != 0:
        raise CannotMeasure(f"{command[0]} failed:\n{result.stderr}")
    return result.stderr.splitlines()


def benchmark_programs(bench: Bench) -> Iterator[tuple[str, Path]]:
    for compiler in SYSTEM_COMPILERS:
        for program in (program for program in PROGRAMS if not program.package):
            subject = Subject(bench, compiler, program, afresh=False)
            yield f"{program.name}, {compiler.name}", subject.baseline()


def other_commands(bench: Bench) -> Iterator[tuple[str, Command]]:
    calls = bench.compile("g++", "../workloads/library_calls.cc")
    yield "library calls", [calls, "20000"]
    yield "python3", [find_program("python3"), "-c", PYTHON_SCRIPT]


def check_paths(stepper: Path, commands: dict[str, Command]) -> bool:
    print("\nBursts of 2000 instructions that were checked against single-stepping")
    totals: Counter[str] = Counter()
    for name, command in commands.items():
        own: Counter[str] = Counter()
        while own["bursts"] < LEAST_BURSTS / len(commands):
            *differences, last = run_preloaded(stepper, command, GAP_US=10_000, WINDOW_STEPS=5000)
            own.update(json.loads(last))
            for difference in differences:
                print(f"  {name}: {difference}")
        print_figure(Figure(name, own["bursts"], ""))
        totals.update(own)
    print_figure(Figure("in all", totals["bursts"], "", at_least=LEAST_BURSTS))
    print_figure(Figure("wrong paths", totals["wrong_paths"], "", at_most=0))
    print_figure(Figure("wrong registers at the end", totals["wrong_values"], "", at_most=0))
    return not totals["wrong_paths"] + totals["wrong_values"]


def measure_bursts(meter: Path, command: Command, length: int) -> list[Burst]:
    lines = run_preloaded(meter, command, GAP_US=10_000, BURST_INSTRUCTIONS=length)
    return [Burst(int(n), int(ns), stop) for n, ns, stop in (ln.split(" ", 2) for ln in lines)]


def ns_per_instruction(bursts: list[Burst]) -> float:
    return sum(burst.time_ns for burst in bursts) / sum(burst.instructions for burst in bursts)


def reach_percent(bursts: list[Burst]) -> float:
    return 100 * statistics.mean(burst.instructions >= REACH_INSTRUCTIONS for burst in bursts)


def measure_cost(meter: Path, commands: dict[str, Command]) -> None:
    shortest, *lengths = BURST_LENGTHS
    print("\n100 bursts a second, with the first translation and all fixed costs")
    pooled: dict[int, list[Burst]] = {length: [] for length in BURST_LENGTHS}
    for name, command in commands.items():
        own = {length: measure_bursts(meter, command, length) for length in BURST_LENGTHS}
        costs = ", ".join(f"{ns_per_instruction(own[n]):.1f} ns of {n}" for n in lengths)
        stops = Counter(b.stop for b in own[lengths[0]] if b.instructions < REACH_INSTRUCTIONS)
        print(f"  {name}: {reach_percent(own[lengths[0]]):.1f} % reach, {costs}", dict(stops))
        for length, bursts in own.items():
            pooled[length] += bursts
    reach = reach_percent(pooled[lengths[0]])
    print_figure(Figure(f"reach {REACH_INSTRUCTIONS} instructions", reach, "%", at_least=90))
    fixed_us = statistics.median(burst.time_ns for burst in pooled[shortest]) / 1000
    print_figure(Figure("a burst of one basic block, median", fixed_us, "µs"))
    for length in lengths:
        cost = ns_per_instruction(pooled[length])
        print_figure(Figure(f"an instruction in bursts of {length}", cost, "ns", at_most=15))


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench-lookahead", description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--only", choices=("paths", "cost"))
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    libraries = build / "tests" / "lookahead" / ".libs"
    bench = Bench(build / "hotline", build / "bench-fdo", build)
    try:
        programs = dict(benchmark_programs(bench))
        is_right = arguments.only == "cost" or check_paths(
            libraries / "stepper.so",
            {**{name: [p, "timed"] for name, p in programs.items()}, **dict(other_commands(bench))},
        )
        if arguments.only != "paths":
            measure_cost(libraries / "meter.so", {n: [p, "training"] for n, p in programs.items()})
    except CannotMeasure as reason:
        print(f"  not measured: {reason}")
        return 1
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
