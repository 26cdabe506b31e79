"""What the system tests share: paths, a scratch folder per test, and running commands."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE_DIR = Path(os.environ.get("HOTLINE_SOURCE_DIR", Path(__file__).parents[2])).resolve()
BUILD_DIR = Path(os.environ.get("HOTLINE_BUILD_DIR", SOURCE_DIR / "build"))
WORKLOADS = SOURCE_DIR / "tests" / "workloads"
HOTLINE = BUILD_DIR / "hotline"
HOTLINE_REPORT = BUILD_DIR / "hotline-report"
IS_SANITIZED = "HOTLINE_TESTS_SANITIZED" in os.environ

# No test may reach the servers that its user has chosen.
os.environ["DEBUGINFOD_URLS"] = ""
# Nobody would be there to leave a pager.
os.environ["HOTLINE_PAGER"] = ""

HANG_SECONDS = 300
AUTOMAKE_SKIP = 77
STEAL_COLUMN = 8  # of /proc/stat
# Of the time that a test expects, so that a value that is halved or doubled always fails.
MOST_STOLEN_SHARE = 1 / 4
MOST_ATTEMPTS = int(os.environ.get("HOTLINE_TEST_ATTEMPTS", 3))
TEXT_VIEWS = ("report", "annotate", "diff", "explain")
UNPLACED = ("[kernel]", "[unsampled]", "[lost]")
# What these files test rests on decoded instructions. Other tests skip when Hotline says so.
NEED_ZYDIS = re.compile(
    r"test_(explain|fdo_\w+|fields|inference|optimize|record_lookahead|record_probe|report_skid"
    r"|report_spinning|sharing)"
)
MISSING_LIBRARY = re.compile(r"this Hotline was built without [\w-]+".replace(" ", r"\s+"))
GLIBC = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")[:2]))
SEPARATE_LIBRARIES = ("-ldl", "-lrt", "-lanl") if GLIBC < (2, 34) else ()


def lacks(library):
    """Whether configure has left out ZYDIS, PROTOBUF_C or NCURSES."""
    makefile = BUILD_DIR / "Makefile"
    return makefile.exists() and f"-DHOTLINE_LACKS_{library}=" in makefile.read_text()


def require(*programs):
    """Skips the test unless all these programs are installed."""
    for program in programs:
        if not shutil.which(program):
            raise unittest.SkipTest(f"{program} is not installed")


def require_gcc(least_release, need, compiler="gcc"):
    """Skips the test if the compiler is older than the first release that has what it needs."""
    require(compiler)
    version = subprocess.run([compiler, "-dumpversion"], capture_output=True, text=True, check=True)
    if int(version.stdout.split(".")[0]) < least_release:
        raise unittest.SkipTest(f"{need} needs {compiler} {least_release}")


def line_of(source, marker):
    """The number of the only line of a source file that holds the marker."""
    lines = Path(source).read_text().splitlines()
    (number,) = [n for n, text in enumerate(lines, 1) if marker in text]
    return number


def placed_rows(report):
    """Without the rows for what was counted but has no place."""
    return [row for row in report["rows"] if row["function"] not in UNPLACED]


def stolen_ms():
    """For how long a hypervisor has withheld this machine's cores since it started."""
    with open("/proc/stat", encoding="ascii") as stat:
        steal_ticks = int(stat.readline().split()[STEAL_COLUMN])
    return steal_ticks * 1000 / os.sysconf("SC_CLK_TCK")


class Case(unittest.TestCase):
    """Runs each test in a scratch folder, with a binary cache of its own."""

    has_judged_time = False

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="hotline-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()
        self.env = dict(os.environ, XDG_CACHE_HOME=str(self.dir / "cache"))
        self.stolen_before_ms = stolen_ms()

    def stolen_allowance_ms(self, expected_ms):
        """What a hypervisor has taken since stolen_before_ms, up to a cap. A guest may charge any
        of it to the CPU clock of the thread that was running, although that thread stood still."""
        self.has_judged_time = True
        return min(stolen_ms() - self.stolen_before_ms, MOST_STOLEN_SHARE * expected_ms)

    def run_command(self, *command, status=0, **options):
        """Runs a command and checks its exit status, unless that is None."""
        options = {"cwd": self.dir, "env": self.env, "encoding": "utf-8", **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        words = [str(word) for word in command]
        if any(word in TEXT_VIEWS for word in words[1:2]):
            # So that a sentence stays on one line, however long the scratch folder's path is.
            options["env"] = {"COLUMNS": "10000", **(options["env"] or os.environ)}
        result = subprocess.run(
            words, capture_output=True, timeout=HANG_SECONDS, check=False, **options
        )
        if missing := MISSING_LIBRARY.search(f"{result.stdout}{result.stderr}"):
            self.skipTest(missing[0])
        if status is not None:
            self.assertEqual(result.returncode, status, f"{words}\n{result.stderr}")
        return result

    def compile(self, source, *flags, compiler="gcc", output=None):
        """Builds a workload with -O2 -g, which later flags override, and returns its path."""
        require(compiler)
        if "-lduktape" in flags and not Path("/usr/include/duktape.h").exists():
            self.skipTest("Duktape is not installed")
        output = self.dir / (output or Path(source).stem)
        self.run_command(
            compiler, "-O2", "-g", "-D_GNU_SOURCE", "-pthread", WORKLOADS / source, *flags,
            *SEPARATE_LIBRARIES, "-o", output,
        )  # fmt: skip
        return output

    def hotline(self, *arguments, **options):
        return self.run_command(HOTLINE, *arguments, **options)

    def report(self, *arguments):
        """The JSON report, parsed."""
        result = self.run_command(HOTLINE_REPORT, "report", "--format", "json", *arguments)
        return json.loads(result.stdout)


def tests_of(outcomes):
    """By name. A test counts once, however many of its subtests have the outcome."""
    return {test.id(): test for test in (getattr(part, "test_case", part) for part, _ in outcomes)}


def repeat_timed(failed):
    """Runs those again that judge by a clock. /proc/stat misses a pause of under 10 ms, and under
    some hypervisors all of them. Returns the tests that have not passed."""
    for _ in range(MOST_ATTEMPTS - 1):
        for name, test in list(failed.items()):
            if getattr(test, "has_judged_time", False):
                print(f"Repeating {name}, as the machine may have paused", file=sys.stderr)
                failed[name] = type(test)(name.rpartition(".")[2])
                again = unittest.TestSuite([failed[name]])
                if unittest.TextTestRunner().run(again).wasSuccessful():
                    del failed[name]
    return failed


def main():
    if NEED_ZYDIS.fullmatch(Path(sys.argv[0]).stem) and lacks("ZYDIS"):
        print("Skipped: this Hotline was built without Zydis")
        sys.exit(AUTOMAKE_SKIP)
    result = unittest.main(exit=False, verbosity=2).result
    failed = repeat_timed(tests_of(result.failures + result.errors))
    skipped = tests_of(result.skipped).keys() - failed.keys()
    checks = max(result.testsRun, len(failed) + len(skipped))
    print(f"CPU time: {sum(os.times()[:4]):.1f} s")
    # In Check's form, for tests/tally.awk.
    print(f"Checks: {checks}, Failures: {len(failed)}, Errors: 0, Skipped: {len(skipped)}")
    if failed:
        sys.exit(1)
    sys.exit(AUTOMAKE_SKIP if len(result.skipped) >= result.testsRun else 0)
