"""Runs the commands of all tests in one boot of an arm64 guest, and hands each test its outcome."""

import base64
import dataclasses
import functools
import itertools
import json
import platform
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import harness

HERE = Path(__file__).parent
WORK = harness.BUILD_DIR / "tests" / "emulated"
ROOT, RESULTS, DEBUG_ROOT = WORK / "root", WORK / "results", WORK / "debug"
CONSOLE = WORK / "console.log"
ROOT_USER, ORDINARY_USER = USERS = ("root", "user")

# -icount makes an instruction one cycle and one nanosecond, however busy the host is.
QEMU = """qemu-system-aarch64 -accel tcg -icount shift=0,sleep=off -M virt -cpu cortex-a53 -m 512
    -smp 2 -nic none -display none -monitor none -no-reboot""".split()

jobs = {}


@dataclasses.dataclass
class Outcome:
    folder: Path  # with all the files that the command wrote

    def text(self, name="stdout"):
        return (self.folder / name).read_text(errors="replace")

    def json(self, name="stdout"):
        return json.loads(self.text(name))


def in_guest(command, status=0, **variants):
    """Has the guest run a shell command, checks its status, and calls the test with the Outcome.

    Each keyword lists values for a {field} of the command, and every combination is a subtest.
    The field `user` says who runs it: the ordinary user, unless it is given.
    """
    variants = {"user": [ORDINARY_USER], **variants}

    def decorate(test):
        runs = {}
        for values in itertools.product(*variants.values()):
            fields = dict(zip(variants, values))
            name = f"{test.__qualname__}.{len(runs)}"
            runs[name] = fields
            jobs[Path(fields["user"], name)] = command.format(**fields)

        @functools.wraps(test)
        def run(self):
            for name, fields in runs.items():
                with self.subTest(**fields):
                    outcome = Outcome(RESULTS / name)
                    output = outcome.text() + outcome.text("stderr")
                    self.assertEqual(int(outcome.text("status")), status, output)
                    test(self, outcome)

        return run

    return decorate


def recreate(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def pack_files():
    for name, command in jobs.items():
        path = ROOT / "jobs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(command + "\n")
    script = "chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >../initrd"
    subprocess.run(script, shell=True, cwd=ROOT, check=True)


def boot():
    """Returns the archive of results. QEMU's exit status says nothing about the guest."""
    CONSOLE.write_text("")
    command = [*QEMU, "-serial", f"file:{CONSOLE}", "-kernel", WORK / "sysroot" / "kernel"]
    command += ["-initrd", WORK / "initrd", "-append", "console=ttyAMA0 quiet panic=-1 oops=panic"]
    fate = "died"
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, timeout=harness.HANG_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        fate = f"did not finish in {harness.HANG_SECONDS} s"
    console = CONSOLE.read_text(errors="replace")
    archive = re.search(r"^BEGIN RESULTS$(.*)^END RESULTS$", console, re.M | re.S)
    if not archive:
        raise AssertionError(f"The guest {fate}. The end of {CONSOLE}:\n{console[-3000:]}")
    return base64.b64decode(archive[1])


def index_by_build_id():
    """The guest's paths mean nothing on the host, which finds its programs as debug files."""
    recreate(DEBUG_ROOT)
    for program in (ROOT / "usr" / "bin").iterdir():
        notes = subprocess.check_output(["readelf", "-n", program], text=True)
        for first, rest in re.findall(r"Build ID: (..)(\w+)", notes):
            link = DEBUG_ROOT / ".build-id" / first / f"{rest}.debug"
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(program)


def run_jobs():
    harness.require("aarch64-linux-gnu-gcc", QEMU[0], "cpio")
    if platform.freedesktop_os_release()["ID"] != "debian":
        raise unittest.SkipTest("the guest is made of Debian's packages, and this is not Debian")
    recreate(RESULTS)
    subprocess.run(["sh", HERE / "build.sh", WORK], check=True)
    index_by_build_id()
    pack_files()
    subprocess.run(["tar", "-xz", "--no-same-owner", "-C", RESULTS], input=boot(), check=True)


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.env["HOTLINE_DEBUG_PATH"] = str(DEBUG_ROOT)

    def profile(self, outcome, *arguments):
        """The host's report on the profile that the guest wrote."""
        return self.report(outcome.folder / "hotline.data", *arguments)

    def assert_within_one_percent(self, actual, expected, context=None):
        self.assertAlmostEqual(actual, expected, delta=expected / 100, msg=context)
