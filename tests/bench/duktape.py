"""Builds run_script.c, which runs JavaScript in Duktape."""

from pathlib import Path

from measure import BENCH_DIR, INSTALL_HINT, Bench, CannotMeasure, find_program

DUKTAPE = Path("/usr/share/duktape")


def build_script_runner(bench: Bench) -> Path:
    if not DUKTAPE.is_dir():
        raise CannotMeasure(f"duktape-dev is missing: {INSTALL_HINT}")
    program = bench.scratch / "run_script"
    sources = [BENCH_DIR / "run_script.c", DUKTAPE / "duktape.c"]
    flags = ["-O2", "-g", "-fomit-frame-pointer", f"-I{DUKTAPE}"]
    bench.run([find_program("gcc"), *flags, *sources, "-lm", "-o", program])
    return program
