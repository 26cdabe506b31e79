"""What the tests of `hotline optimize` share.

Which build is the fastest is scripted: the timed command sleeps unless the program shows, in the
flags that the compiler records in it, that it was built with a profile.
"""

import glob
import json
import shutil

from harness import HOTLINE, WORKLOADS, Case, require

HAS_PROFILE = "grep -q -e -fprofile-partial-training -e -fauto-profile= -e -fprofile-sample-use="
HAS_COUNTS = "grep -q -e -fprofile-partial-training -e -fprofile-sample-use="
RECORD_FLAGS = "-grecord-gcc-switches"
# GCC 8 builds with a profile only without debug information.
RECORD_IN_SECTION = "-frecord-gcc-switches"


def require_bolt(case):
    if not shutil.which("llvm-bolt") and not glob.glob("/usr/lib/llvm-*/bin/llvm-bolt"):
        case.skipTest("llvm-bolt is not installed")
    del case.env["LLVM_BOLT"]


class OptimizeCase(Case):
    folder = "project"

    def setUp(self):
        super().setUp()
        require("make")
        self.project = self.dir / self.folder
        shutil.copytree(WORKLOADS / "optimize", self.project, copy_function=shutil.copyfile)
        for path in (self.project, self.project / "lib"):
            path.chmod(0o755)
        for name in ("CFLAGS", "CXXFLAGS", "LDFLAGS", "MAKEFLAGS"):
            self.env.pop(name, None)
        self.env.update(LLVM_BOLT="", CC="gcc")

    def write(self, name, text):
        (self.project / name).write_text(text)

    def shell(self, command, **options):
        return self.run_command("sh", "-c", command, **{"cwd": self.project, **options})

    def command(self, build, train, *more):
        return [HOTLINE, "optimize", "--build", build, "--train", train, *more]

    def optimize(self, build, train, time, status=0):
        """The parsed result. Keeps what was said."""
        command = self.command(build, train, "--time", time, "--format", "json")
        result = self.run_command(*command, cwd=self.project, status=status)
        self.said = result.stderr
        return json.loads(result.stdout)

    def text_section(self, path):
        self.run_command("objcopy", "-O", "binary", "-j", ".text", path, self.dir / "text")
        return (self.dir / "text").read_bytes()

    def assert_later_build_is_the_same(self, result, build, hot, later="later"):
        """In another checkout, with the first one gone. Returns what that build printed."""
        kept = (self.project / result["script"]).parent
        self.assertEqual(list(self.project.rglob("*.gcno")), [])
        for ignored_by_git in kept.glob("gcda/*/"):
            if ignored_by_git.is_dir():
                shutil.rmtree(ignored_by_git)
        for path in kept.rglob("*"):
            if not path.is_dir():
                self.assertNotIn(bytes(self.dir), path.read_bytes(), path.name)
        code = self.text_section(self.project / hot)
        self.project = self.project.rename(self.dir / f"{later}-{self.folder}")
        shutil.rmtree(self.dir / "cache", ignore_errors=True)
        (self.project / hot).unlink()
        built = self.run_command("sh", result["script"], build, cwd=self.project)
        self.assertEqual(self.text_section(self.project / hot), code)
        return built.stdout + built.stderr
