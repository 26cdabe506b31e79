"""a region's begin and end, in a loop of nothing else (median CPU time)"""

from collections.abc import Iterator

from measure import BENCH_DIR, Bench, CannotMeasure, Command, Figure, find_program, medians

ROUNDS = 5
MOST_UNRECORDED_NS, MOST_RECORDED_NS = 50, 200


def run(bench: Bench) -> Iterator[Figure]:
    def cost_ns(command: Command) -> float:
        return float(bench.run(command))

    places = (bench.hotline.parent / name / "libhotline.so.0" for name in (".libs", "../lib"))
    library = next((path for path in places if path.exists()), None)
    if not library:
        raise CannotMeasure(f"{bench.hotline} has no libhotline.so.0 near it")
    program = bench.scratch / "region_costs"
    flags = ["-O2", f"-I{BENCH_DIR.parents[1]}/src/include", f"-Wl,-rpath,{library.parent}"]
    bench.run([find_program("gcc"), BENCH_DIR / "region_costs.c", *flags, library, "-o", program])
    contenders: dict[str, Command] = {"nothing records": [program]}
    for source in "kernel", "agent":
        record: Command = [bench.hotline, "record", "-o", bench.scratch / "regions.data"]
        contenders[f"{source} source"] = [*record, "--source", source, "--", program]
    for name, value in medians(cost_ns, contenders, ROUNDS).items():
        limit = MOST_RECORDED_NS if name.endswith("source") else MOST_UNRECORDED_NS
        yield Figure(name, value, "ns", at_most=limit)
