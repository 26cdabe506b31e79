"""Builds PAPI's own tests from the installed papi-examples, and runs them on our library.

As a program it runs the tests that it is given, or all of them, and prints each verdict.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import harness

EXAMPLES = Path("/usr/share/doc/papi-examples/examples")
LIBRARY = harness.BUILD_DIR / ".libs" / "libpapi.so.7.0"
INCLUDES = [
    f"-I{top}/src/include/hotline/papi" for top in (harness.SOURCE_DIR, harness.BUILD_DIR)
]
LINK = [str(LIBRARY), f"-Wl,-rpath,{LIBRARY.parent}"]
# The tests choose presets, and these two let them run without a PMU.
CLOCK_PRESETS = "PAPI_TOT_CYC=task-clock,PAPI_TOT_INS=cpu-clock"
OTHER_PRESETS = {
    # It expects CPUs to differ, but the kernel runs a CPU's clocks on while that is idle.
    "ctests/attach_cpu_validate": "PAPI_TOT_INS=page-faults",
    # It skips unless some preset has several terms.
    "ctests/derived": "PAPI_L1_DCM=task-clock+cpu-clock",
}

# These need no PMU. The rest need more events, other components or libcrypt's DES, or compare
# times more closely than a busy machine allows.
MUST_PASS = {
    "ctests": """
        all_events all_native_events attach2 attach3 attach_cpu attach_validate byte_profile case1
        case2 child_overflow clockres_pthreads cmpinfo code2name derived describe destroy
        disable_component dmem_info eventname exec exec2 exec_overflow exeinfo failed_events fork
        fork2 fork_overflow forkexec forkexec2 forkexec3 forkexec4 get_event_component hwinfo
        inherit johnmay2 krentel_pthreads kufrin locks_pthreads low-level max_multiplex memory
        mendes-alt multiattach multiattach2 multiplex1 multiplex2 omp_hl omptough overflow overflow2
        overflow3_pthreads overflow_force_software overflow_index overflow_one_and_read
        overflow_pthreads overflow_single_event overflow_twoevents profile profile_force_software
        profile_pthreads profile_twoevents pthread_hl pthrtough pthrtough2 realtime remove_events
        serial_hl sprofile system_child_overflow system_overflow thrspecific version virttime zero
        zero_attach zero_flip zero_fork zero_named zero_omp zero_pthreads zero_smp
    """,
    "ftests": """
        accum avail case1 case2 clockres cost description eventname fdmemtest first fmatrixlowpapi
        johnmay2 openmp serial_hl strtest zero zeronamed
    """,
}
# Other tests start these, and they give no verdict.
HELPERS = ["ctests/burn", "ctests/attach_target"]
# The package has the recipes of the tests, but not those of the code that they share.
SHARED_CODE = {
    "TESTLIB": ["testlib/test_utils.c"],
    "DOLOOPS": ["testlib/do_loops.c"],
    "CLOCKCORE": ["testlib/clockcore.c"],
    "TESTINS": ["validation_tests/instructions_testcode.c"],
    "TESTFLOPS": ["validation_tests/flops_testcode.c"],
    "TESTCYCLES": ["validation_tests/busy_work.c"],
}
FORTRAN_SHARED_CODE = "testlib/ftests_util.F"


class Suite:
    def __init__(self, folder):
        """Fills the folder with links to the installed sources."""
        self.dir = Path(folder)
        self.includes = [*INCLUDES, "-I.", "-I../testlib", "-I../validation_tests"]
        for source in EXAMPLES.glob("*/*.[chF]"):
            link = self.dir / source.relative_to(EXAMPLES)
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(source)
        self.objects = {
            name: [self.compile("cc", source) for source in sources]
            for name, sources in SHARED_CODE.items()
        }

    def compile(self, compiler, source, *flags):
        output = (self.dir / source).with_suffix(".o")
        command = [compiler, "-O1", "-w", *flags, *self.includes, "-c", output.stem + source[-2:]]
        subprocess.run(command, cwd=output.parent, check=True)
        return str(output)

    def make(self, folder, *arguments, **objects):
        settings = {**self.objects, **objects, "INCLUDE": self.includes, "PAPILIB": LINK[:1]}
        settings |= {"LDFLAGS": [*LINK, "-Wl,-z,now", "-lm"], "testlibdir": ["../testlib"]}
        words = [f"{name}={' '.join(values)}" for name, values in settings.items()]
        command = ["make", "-sk", "-j2", "-f", EXAMPLES / folder / "Makefile", *words, *arguments]
        outer_make = {"MAKEFLAGS": "", "MAKELEVEL": ""}
        return subprocess.run(
            command, cwd=self.dir / folder, env=os.environ | outer_make, capture_output=True,
            text=True, check=False,
        ).stdout  # fmt: skip

    def all_tests(self):
        return [
            test
            for folder in ("ctests", "ftests")
            for name in sorted(set(self.make(folder, "--eval=ls:;@echo $(ALL)", "ls").split()))
            if (test := f"{folder}/{name}") not in HELPERS
        ]

    def build(self, tests):
        def names_in(folder):
            return [Path(test).name for test in [*tests, *HELPERS] if test.startswith(folder)]

        self.make("ctests", *names_in("ctests"))
        if names_in("ftests"):
            shared = self.compile("gfortran", FORTRAN_SHARED_CODE, "-ffixed-line-length-132")
            self.make("ftests", *names_in("ftests"), TESTLIB=[*self.objects["TESTLIB"], shared])

    def run(self, test):
        """The verdict and the output. A skip exits with 0 too, so only the output tells."""
        program = self.dir / test
        if not program.exists():
            return "fail", "it does not build"
        presets = OTHER_PRESETS.get(test, CLOCK_PRESETS)
        environment = os.environ | {"HOTLINE_PRESETS": presets, "OMP_NUM_THREADS": "2"}
        environment["OMP_WAIT_POLICY"] = "passive"  # spinning takes minutes on a busy machine
        environment["PATH"] = f"{program.parent}:{environment['PATH']}"
        # Not a pipe, which the children that some tests leave behind would keep open.
        log = program.with_suffix(".log")
        with log.open("w") as stream, subprocess.Popen(
            [program, "TESTS_QUIET"], cwd=program.parent, env=environment, stdout=stream,
            stderr=stream, stdin=subprocess.DEVNULL, start_new_session=True,
        ) as process:  # fmt: skip
            with suppress(subprocess.TimeoutExpired):
                process.wait(harness.HANG_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        output = log.read_text(errors="replace")
        if process.returncode != 0 or "FAILED" in output:
            return "fail", f"{output}\nexit status {process.returncode}"
        return "pass" if "PASSED" in output and "SKIPPED" not in output else "skip", output


def main(chosen):
    if not EXAMPLES.is_dir():
        sys.exit(f"{EXAMPLES} is missing: ./bootstrap packages tests installs it")
    verdicts = {}
    with tempfile.TemporaryDirectory(prefix="hotline-papi-") as folder:
        suite = Suite(folder)
        tests = chosen or suite.all_tests()
        suite.build(tests)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for test, (verdict, output) in zip(tests, pool.map(suite.run, tests)):
                verdicts[test] = verdict
                print(f"{verdict}  {test}", flush=True)
                if verdict == "fail":
                    print(*(f"      {line}" for line in output.splitlines()[-8:] if line), sep="\n")
    counts = Counter(verdicts.values())
    print(f"{counts['pass']} pass, {counts['fail']} fail, {counts['skip']} skip")
    needed = [f"{folder}/{name}" for folder, names in MUST_PASS.items() for name in names.split()]
    missing = [test for test in chosen or needed if verdicts.get(test) != "pass"]
    if missing:
        print("These should have passed:", *missing)
    return not missing


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1:]) else 1)
