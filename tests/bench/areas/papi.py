"""one program on the system's PAPI and on ours (median gaps on task-clock)"""

from collections.abc import Iterator
from pathlib import Path

from measure import BENCH_DIR, Bench, CannotMeasure, Command, Figure, find_program, medians

ROUNDS = 7
# The program's argument, the label, and the highest ratio that is allowed.
OPERATIONS = [
    ("overflow", "overflow", 0.8),
    ("profil", "profil sample with draining", 0.6),
    ("read", "read", 1.0),
    ("fault", "overflow on each page fault", None),
]


def library_folder(bench: Bench) -> Path:
    """In a build or an installation. With a wrong one, the system's PAPI would pass for ours."""
    for name in ".libs", "../lib/hotline":
        if ((folder := bench.hotline.parent / name) / "libpapi.so.7.0").exists():
            return folder
    raise CannotMeasure(f"{bench.hotline} has no libpapi.so.7.0 near it")


def run(bench: Bench) -> Iterator[Figure]:
    def cost_us(command: Command) -> float:
        return float(bench.run(command)) / 1e3

    program = bench.scratch / "papi_costs"
    source = BENCH_DIR / "papi_costs.c"
    bench.run([find_program("gcc"), "-O2", "-D_GNU_SOURCE", source, "-lpapi", "-o", program])
    folders = {"PAPI": "", "Hotline": library_folder(bench)}
    try:
        bench.run([program, "read"])
    except CannotMeasure as reason:
        print(f"  without the system's PAPI: {str(reason).splitlines()[-1]}")
        del folders["PAPI"]
    for argument, label, limit in OPERATIONS:
        contenders: dict[str, Command] = {
            name: ["env", f"LD_LIBRARY_PATH={folder}", program, argument]
            for name, folder in folders.items()
        }
        if argument != "read":
            output = f"HOTLINE_OUTPUT={bench.scratch / 'papi.data'}"
            contenders["with HOTLINE_OUTPUT"] = ["env", output, *contenders["Hotline"]]
        cost = medians(cost_us, contenders, ROUNDS)
        yield from (Figure(f"{label}, {name}", value, "µs") for name, value in cost.items())
        if "PAPI" in cost:
            ratio = cost["Hotline"] / cost["PAPI"]
            yield Figure(f"{label} against PAPI", ratio, "×", at_most=limit)
