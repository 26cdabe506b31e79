"""what tracking allocations costs under --cache, by the program's own clock"""

from collections.abc import Iterator

from measure import Bench, Command, Figure, medians

ROUNDS = 9
STEP_NS = 1000
LIVE_BLOCKS = 10_000_000


def run(bench: Bench) -> Iterator[Figure]:
    program = bench.compile("gcc", "allocations.c")
    record: Command = [bench.hotline, "record", "-q", "--cache"]
    ways: dict[str, Command] = {
        "plain": [],
        "untracked": [*record, "--allocations=no", "--"],
        "tracked": [*record, "--"],
    }

    def outcome(way: Command, steps: int, work: int, live: int) -> list[float]:
        output = bench.run([*way, program, str(steps), str(work), str(live)])
        return [float(word) for word in output.split()]

    bare = medians(lambda way: outcome(way, 10_000_000, 0, 1000)[0], ways, ROUNDS)
    yield Figure("malloc and free, and nothing else", bare["plain"], "ns")
    yield Figure("tracking adds to that", bare["tracked"] - bare["untracked"], "ns")

    work = round(1000 * STEP_NS / outcome([], 200_000, 1000, 1000)[0])

    def rounds_per_step(way: Command) -> float:
        step_ns, _, _, round_ns = outcome(way, 1_000_000, work, 100_000)
        return step_ns / round_ns

    paced = medians(rounds_per_step, ways, ROUNDS)
    added = {name: 100 * (rounds / paced["plain"] - 1) for name, rounds in paced.items()}
    yield Figure("million allocations a second", 1e3 / outcome([], 1_000_000, work, 100_000)[0], "")
    yield Figure("--cache --allocations=no at that rate", added["untracked"], "%")
    yield Figure("--cache at that rate", added["tracked"], "%", at_most=3)

    _, plain_kib, _, _ = outcome([], LIVE_BLOCKS, 0, LIVE_BLOCKS)
    _, own_kib, recorder_kib, _ = outcome(ways["tracked"], LIVE_BLOCKS, 0, LIVE_BLOCKS)
    yield Figure("recorder, 10 million live blocks", recorder_kib * 1024 / 1e6, "MB", at_most=64)
    yield Figure("added to that program's memory", 100 * (own_kib / plain_kib - 1), "%")
