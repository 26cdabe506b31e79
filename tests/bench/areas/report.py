"""wall time of the line report for about 1000 samples of each of two C++ programs"""

import shutil
from collections.abc import Iterator

from measure import PERF_OUTPUT, Bench, CannotMeasure, Command, Figure, find_program, medians

ROUNDS = 9
OURS, PEER = "hotline report --by line", "perf report --sort srcline"
FIRST = "the same, with an empty cache"


def compare(bench: Bench, title: str, source: str, hot_file: str) -> Iterator[Figure]:
    perf = find_program("perf")
    program = bench.compile("g++", source)
    bench.run([perf, "record", *PERF_OUTPUT, "-e", "task-clock:u", "-F", "1000", "--", program])
    bench.run([bench.hotline, "record", "-F", "1000", "--", program])

    contenders: dict[str, Command] = {
        PEER: [perf, "report", "-i", "perf.data", "--stdio", "--sort", "srcline"],
        # perf prints every row, so Hotline must too.
        OURS: [bench.hotline, "report", "--by", "line", "--top", "1000000"],
    }
    if hot_file not in bench.run(contenders[OURS]):
        raise CannotMeasure(f"the report names no line of {hot_file}")
    sections = bench.scratch / "hotline" / "sections"
    first = contenders[FIRST] = list(contenders[OURS])

    def measure(command: Command) -> float:
        if command is first:
            shutil.rmtree(sections, ignore_errors=True)
        return bench.wall_ms(command)

    wall_ms = medians(measure, contenders, ROUNDS)
    yield from (Figure(f"{title}: {name}", value, "ms") for name, value in wall_ms.items())
    yield Figure(f"{title}: faster than perf", wall_ms[PEER] / wall_ms[OURS], "×", at_least=10)
    yield Figure(f"{title}: {FIRST}", wall_ms[PEER] / wall_ms[FIRST], "×")


def run(bench: Bench) -> Iterator[Figure]:
    yield from compare(bench, "RapidJSON", "json_round_trip.cc", "reader.h")
    yield from compare(bench, "iostreams", "word_count.cc", "basic_string.h")
