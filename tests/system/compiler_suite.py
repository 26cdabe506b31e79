"""make check-compilers: today's releases of GCC and Clang read our profiles and use the counts.

The compilers come from conda-forge, and take about 1 GB each. They are installed once, into the
folder that TOOLCHAINS names.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import harness
from fdo_formats import BRANCHES, CALLS, NOTES, PSEUDO_PROBES, FdoCase, advised
from optimizing import HAS_PROFILE, RECORD_IN_SECTION, OptimizeCase, require_bolt

TOOLCHAINS = Path(os.environ.get("TOOLCHAINS", "toolchains")).resolve()
ROUNDS = "-DROUNDS=15000000"
# One call in ten is to seldom(). A compiler that has no counts guesses a third or more.
SELDOM_SHARE, TOLERANCE = 0.1, 0.05


def conda_program(folder, packages, name):
    """Its path in that folder of TOOLCHAINS, where the packages are installed if it is missing."""
    prefix = TOOLCHAINS / folder
    if not (prefix / "bin" / name).exists():
        if not shutil.which("micromamba"):
            raise AssertionError(f"{prefix} has no {name}, and no micromamba to install it")
        # Not run_command: a download may take longer than a test may.
        command = ["create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge"]
        subprocess.run(["micromamba", *command, *packages], check=True)
    return prefix / "bin" / name


class Checks:
    """A subclass names a folder, its packages and its two drivers."""

    def driver(self, name):
        return conda_program(self.folder, self.packages, name)

    def check(self, source, name):
        compiler = self.driver(name)
        binary = self.compile(source, ROUNDS, *self.recorded_flags, compiler=compiler)
        self.hotline("record", "--fdo", "--", binary)
        flags = ["-O2", ROUNDS, *advised(self.hotline("fdo")), *self.warnings, "-Werror", source]
        self.assertEqual(self.run_command(compiler, *flags, "-o", "faster").stderr, "")
        self.run_command("./faster")
        self.assertAlmostEqual(self.seldom_share(compiler, flags), SELDOM_SHARE, delta=TOLERANCE)

    def test_c(self):
        self.check(BRANCHES, self.c_driver)

    def test_cxx(self):
        self.check(CALLS, self.cxx_driver)


class GccChecks(Checks):
    c_driver, cxx_driver = "x86_64-conda-linux-gnu-gcc", "x86_64-conda-linux-gnu-g++"
    recorded_flags = ()
    warnings = ("-Wall",)

    def __init_subclass__(cls, release):
        super().__init_subclass__()
        cls.folder = f"gcc-{release}"
        cls.packages = f"gxx_impl_linux-64={release}", "sysroot_linux-64=2.28"

    def seldom_share(self, compiler, flags):
        return self.share_in_dump(compiler, *flags, "-S")

    def share_in_dump(self, *command):
        self.run_command(*command, "-fdump-tree-ccp2=dump")
        dump = (self.dir / "dump").read_text()
        blocks = re.findall(r"(?s)\[count: (\d+)[^\n]*:\n(.*?)\n\n", dump)
        seldom, often = (
            sum(int(count) for count, code in blocks if f"{callee} ();" in code)
            for callee in ("seldom", "often")
        )
        self.assertGreater(often, 0)
        return seldom / (seldom + often)


class NotesChecks:
    """For the releases of GCC whose notes Hotline reads."""

    def test_counts_for_its_own_flow_graphs(self):
        for source, name in (BRANCHES, self.c_driver), (CALLS, self.cxx_driver):
            compiler = self.driver(name)
            build = ["-O2", ROUNDS, source, "-o", "app"]
            self.run_command(compiler, "-g", *NOTES, *build)
            self.hotline("record", "--fdo", "--", "./app")
            flags = [*advised(self.hotline("fdo", "--format", "gcda", "-o", name)), *build]
            self.assertEqual(self.run_command(compiler, *flags, "-Werror").stderr, "")
            self.run_command("./app")
            share = self.share_in_dump(compiler, *flags)
            self.assertAlmostEqual(share, SELDOM_SHARE, delta=TOLERANCE)


class Gcc8(GccChecks, FdoCase, release=8):
    pass


class Gcc8Optimize(OptimizeCase):
    def test_a_build_with_its_own_debug_flag(self):
        require_bolt(self)
        compiler = conda_program(Gcc8.folder, Gcc8.packages, Gcc8.cxx_driver)
        build = f"{compiler} -O2 $HOTLINE_FLAGS -g {RECORD_IN_SECTION} {ROUNDS} {CALLS} -o app"
        time = f"{HAS_PROFILE} app || sleep 0.1; grep -q bolt_info app || sleep 0.1"
        result = self.optimize(build, "./app", f"{time}; ./app")
        self.assertEqual(result["winner"], "profile+bolt", self.said)
        self.assert_later_build_is_the_same(result, build, "app")


class Gcc9(GccChecks, FdoCase, release=9):
    pass


class Gcc10(GccChecks, FdoCase, release=10):
    pass


class Gcc11(NotesChecks, GccChecks, FdoCase, release=11):
    pass


class Gcc12(NotesChecks, GccChecks, FdoCase, release=12):
    pass


class Gcc13(NotesChecks, GccChecks, FdoCase, release=13):
    pass


class Gcc14(NotesChecks, GccChecks, FdoCase, release=14):
    pass


class Gcc15(NotesChecks, GccChecks, FdoCase, release=15):
    pass


class Gcc16(NotesChecks, GccChecks, FdoCase, release=16):
    warnings = ("-Wall", "-Wauto-profile")


class Clang(Checks, FdoCase):
    folder, packages = "clang", ("clangxx",)
    c_driver, cxx_driver = "clang", "clang++"
    recorded_flags = (PSEUDO_PROBES, "-fno-unique-internal-linkage-names")
    warnings = ("-Wall",)

    def seldom_share(self, compiler, flags):
        code = self.run_command(compiler, *flags, "-S", "-emit-llvm", "-o-").stdout
        weights = dict(re.findall(r'(?m)^(!\d+) = !\{!"branch_weights", i32 (\d+)\}', code))
        seldom, often = (
            sum(int(weights[at]) for at in re.findall(rf"call .*@{callee}\(.*!prof (!\d+)", code))
            for callee in ("seldom", "often")
        )
        self.assertGreater(often, 0)
        return seldom / (seldom + often)


if __name__ == "__main__":
    harness.main()
