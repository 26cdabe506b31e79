"""the CPU time that look-ahead adds at its default budgets, by the program's own clock"""

from collections.abc import Iterator

from measure import Bench, Command, Figure, medians

DURATION_MS = "2000"
ROUNDS = 5
BUDGET_PERCENT = {
    "--fdo=lookahead --overhead=0.74": 0.74,
    "--fdo=lookahead": 25,
    "--cache=probe": 3,
}


def run(bench: Bench) -> Iterator[Figure]:
    def interrupted_percent(command: Command) -> float:
        cpu_us, own_us = map(int, bench.run(command).split())
        return 100 * (cpu_us - own_us) / own_us

    program: Command = [bench.compile("gcc", "../workloads/record/own_time.c"), DURATION_MS]
    contenders = {"alone": program}
    for flag in BUDGET_PERCENT:
        contenders[flag] = [bench.hotline, "record", *flag.split(), "--", *program]
    percent = medians(interrupted_percent, contenders, ROUNDS)
    yield Figure("interruptions with no profiler", percent["alone"], "%")
    for flag, budget in BUDGET_PERCENT.items():
        yield Figure(f"{flag} adds", percent[flag] - percent["alone"], "%", at_most=budget)
