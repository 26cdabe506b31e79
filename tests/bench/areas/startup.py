"""wall time to record `true`"""

from collections.abc import Iterator

from measure import PERF_OUTPUT, Bench, Command, Figure, find_program, medians

ROUNDS = 7
SOURCES = ("kernel", "agent")


def run(bench: Bench) -> Iterator[Figure]:
    perf = find_program("perf")
    contenders: dict[str, Command] = {"perf record": [perf, "record", *PERF_OUTPUT, "true"]}
    for source in SOURCES:
        contenders[source] = [bench.hotline, "record", "--source", source, "--", "true"]
    wall_ms = medians(bench.wall_ms, contenders, ROUNDS)

    yield Figure("perf record", wall_ms["perf record"], "ms")
    for source in SOURCES:
        yield Figure(f"hotline record --source {source}", wall_ms[source], "ms")
        speed_up = wall_ms["perf record"] / wall_ms[source]
        yield Figure("  faster than perf", speed_up, "×", at_least=20)
