"""wall time of the line report for about 1000 samples of a C++ program (RapidJSON)"""

from collections.abc import Iterator

from measure import PERF_OUTPUT, Bench, CannotMeasure, Command, Figure, find_program, medians

ROUNDS = 3
OURS, PEER = "hotline report --by line", "perf report --sort srcline"


def run(bench: Bench) -> Iterator[Figure]:
    perf = find_program("perf")
    program = bench.compile("g++", "json_round_trip.cc")
    bench.run([perf, "record", *PERF_OUTPUT, "-e", "task-clock:u", "-F", "1000", "--", program])
    bench.run([bench.hotline, "record", "-F", "1000", "--", program])

    contenders: dict[str, Command] = {
        PEER: [perf, "report", "-i", "perf.data", "--stdio", "--sort", "srcline"],
        # perf prints every row, so Hotline must too.
        OURS: [bench.hotline, "report", "--by", "line", "--top", "1000000"],
    }
    if "reader.h" not in bench.run(contenders[OURS]):
        raise CannotMeasure("the report names no line of RapidJSON's parser")
    wall_ms = medians(bench.wall_ms, contenders, ROUNDS)
    yield from (Figure(name, value, "ms") for name, value in wall_ms.items())
    yield Figure("faster than perf", wall_ms[PEER] / wall_ms[OURS], "×", at_least=10)
