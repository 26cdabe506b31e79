"""Count inference on one function of 10,000 basic blocks"""

import random
import statistics
from collections.abc import Iterator

from measure import Bench, Command, Figure, find_program

BLOCKS = 10_000
RUNS = 30_000
ROUNDS = 3


def assembly() -> str:
    """Each block branches on a bit of a counter: mostly a little way on, and at times to a shared
    handler, which stands for the error paths and switches that tie real functions together."""
    chance = random.Random(0)
    lines = [".globl main", ".type main, @function", f"main: mov ${RUNS}, %ecx"]
    for block in range(BLOCKS):
        near = min(block + chance.randint(2, 12), BLOCKS)
        rare = chance.random() < 0.05
        target = BLOCKS - chance.randrange(20) if rare and block < BLOCKS - 20 else near
        mask = 0xFFF if rare else 1 << chance.randrange(12)
        lines += [f".L{block}:", *["imul %eax, %eax"] * chance.randint(1, 5)]
        lines += [f"test ${mask}, %ecx", f"jz .L{target}"]
    lines += [f".L{BLOCKS}: dec %ecx", "jnz .L0", "xor %eax, %eax", "ret", ".size main, . - main"]
    return "\n".join([*lines, '.section .note.GNU-stack, "", @progbits', ""])


def run(bench: Bench) -> Iterator[Figure]:
    (bench.scratch / "blocks.s").write_text(assembly())
    bench.run([find_program("gcc"), "-g", "blocks.s", "-o", "blocks"])
    bench.run([bench.hotline, "record", "--fdo=samples", "-o", "blocks.data", "--", "./blocks"])
    options = ["--binary", "blocks", "--format", "ranges", "-o", "blocks.ranges"]
    command: Command = [bench.hotline, "fdo", "blocks.data", *options]
    milliseconds = statistics.median(bench.wall_ms(command) for _ in range(ROUNDS))
    yield Figure("hotline fdo, wall time", milliseconds, "ms", at_most=1000)
    yield Figure("hotline fdo, peak memory", bench.peak_mib(command), "MiB")
