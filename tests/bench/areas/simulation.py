"""wall time to simulate a pointer chase over 16 MiB"""

from collections.abc import Iterator

from measure import Bench, Command, Figure, find_program, medians

ROUNDS = 5
DATA_KIB = "16384"


def run(bench: Bench) -> Iterator[Figure]:
    workload: Command = [bench.compile("gcc", "../workloads/cache/pointer_chase.c"), DATA_KIB]
    contenders: dict[str, Command] = {
        "callgrind": [
            find_program("valgrind"), "--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes",
            "--dump-instr=yes", "--D1=32768,8,64", "--LL=8388608,16,64", *workload,
        ],
        "hotline": [
            "env", "HOTLINE_SIM_L1=32K,8", "HOTLINE_SIM_LLC=8M,16",
            bench.hotline, "record", "--cache=sim", *workload,
        ],
    }  # fmt: skip
    wall_ms = medians(bench.wall_ms, contenders, ROUNDS)
    yield Figure("Callgrind", wall_ms["callgrind"], "ms")
    yield Figure("hotline record --cache=sim", wall_ms["hotline"], "ms")
    yield Figure("  of Callgrind's", wall_ms["hotline"] / wall_ms["callgrind"], "×", at_most=1.2)
