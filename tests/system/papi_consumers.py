"""make check-papi-consumers: other builds find an installation that has been moved.

A system PAPI may be there too, so each program must say that it runs on Hotline's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import harness
import papi_calls
import test_papi_utilities
from compiler_suite import TOOLCHAINS, conda_program

PROJECT = harness.WORKLOADS / "papi_consumers"
SCRATCH = Path(tempfile.mkdtemp(prefix="hotline-consumers-"))
INSTALLED = SCRATCH / "moved"


def make(*arguments):
    command = ["make", "-s", "-C", harness.BUILD_DIR, *arguments]
    environment = os.environ | {"MAKEFLAGS": ""}
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, SCRATCH)
    make("install", f"DESTDIR={SCRATCH}/staged")
    (SCRATCH / "staged").rename(INSTALLED)


def debian_source(name):
    sys.path.append(str(harness.SOURCE_DIR / "tests" / "bench"))
    from fdo.sources import Package, fetch
    from measure import Bench

    TOOLCHAINS.mkdir(exist_ok=True)
    return fetch(Bench(harness.HOTLINE, TOOLCHAINS, harness.BUILD_DIR), Package(name, (), ()))


class Case(papi_calls.Case):
    def setUp(self):
        super().setUp()
        del self.env["LD_LIBRARY_PATH"]
        self.env["MAKEFLAGS"] = ""
        (description,) = INSTALLED.rglob("hotline-papi.pc")
        self.libdir = description.parents[1]
        answer = self.run_command("pkg-config", "--variable=papi_prefix", description)
        self.prefix = Path(answer.stdout.strip())

    def expect_ours(self, program):
        self.assertIn("through Hotline", self.run_command(program).stdout)

    def needs_libpapi(self, program):
        return "libpapi.so" in self.run_command("readelf", "-d", program).stdout

    def cmake(self, *settings, source=PROJECT):
        harness.require("cmake")
        self.run_command("cmake", "-S", source, "-B", "build", *settings)
        self.run_command("cmake", "--build", "build")
        self.expect_ours("build/consumer")


class Builds(Case):
    def test_no_link_is_absolute_or_dangling(self):
        links = [path for path in INSTALLED.rglob("*") if path.is_symlink()]
        self.assertGreater(len(links), 15)
        self.assertEqual([x for x in links if x.readlink().is_absolute() or not x.exists()], [])

    def test_findpapi_with_a_prefix(self):
        self.cmake(f"-DPAPI_PREFIX={self.prefix}")
        self.assertTrue(self.needs_libpapi("build/consumer"))

    def test_findpapi_that_prefers_the_static_library(self):
        if "-lpfm" in (self.prefix / "lib" / "pkgconfig" / "papi.pc").read_text():
            self.skipTest("there was no static libpfm4 to put into libpapi.a")
        self.env["PAPI_DIR"] = str(self.prefix)
        self.cmake("-DPAPI_FIRST_CHOICE=libpapi.a")
        self.assertFalse(self.needs_libpapi("build/consumer"))

    def test_cmake_with_pkg_config(self):
        self.cmake("-DWAY=pkg-config", f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_cmake_package(self):
        settings = ["-DWAY=package", f"-DCMAKE_PREFIX_PATH={self.libdir.parent}"]
        self.cmake(*settings, "-DWANTED=0.1", f"-DEXAMPLES={papi_calls.EXAMPLES}")
        self.run_command("build/regions")
        self.assertEqual(self.report("regions.data")["rows"][0]["function"], "solve")
        refusal = self.run_command("cmake", "-DWANTED=99", "build", status=1)
        self.assertIn('"99"', refusal.stderr)

    def test_autoconf(self):
        harness.require("autoconf")
        shutil.copytree(PROJECT, self.dir, dirs_exist_ok=True, copy_function=shutil.copyfile)
        self.run_command("autoconf")
        self.run_command("./configure", f"--with-papi={self.prefix}")
        self.run_command("make")
        self.expect_ours("./consumer")

    def test_wholly_static_program(self):
        self.env["PKG_CONFIG_PATH"] = str(self.prefix / "lib" / "pkgconfig")
        flags = self.run_command("pkg-config", "--static", "--cflags", "--libs", "papi").stdout
        self.expect_ours(self.compile(PROJECT / "consumer.c", "-static", *flags.split()))

    def test_a_static_program_leaves_a_profile(self):
        self.env.update(HOTLINE_OUTPUT="run.data", PATH=f"{self.prefix}/bin:{self.env['PATH']}")
        flags = f"-I{self.prefix}/include", self.prefix / "lib/libpapi.a", "-lpfm", "-ldl", "-lrt"
        self.run_command(self.compile(papi_calls.EXAMPLES / "papi_profil.c", "-O0", *flags))
        self.assertEqual(self.report("run.data")["rows"][0]["function"], "work")

    def test_module_file(self):
        harness.require("modulecmd", "gfortran", "man")
        script = """
            eval "$(modulecmd sh use "$1/share/modulefiles")"
            eval "$(modulecmd sh load papi/hotline)"
            cc "$2/consumer.c" -lpapi -o from_c; ./from_c
            gfortran "$2/consumer.F90" -lpapi -o from_fortran; ./from_fortran
            pkg-config --modversion papi; papi_version; hotline --version
            echo "root $PAPI_ROOT" && manpath -q
        """
        output = self.run_command("sh", "-ec", script, "sh", self.prefix, PROJECT).stdout
        self.assertEqual(output.count("through Hotline"), 2)
        self.assertIn(f"root {self.prefix.resolve()}\n", output)
        self.assertIn("/usr/share/man", output.splitlines()[-1].split(":"))

    def test_uninstall_leaves_nothing(self):
        shutil.copytree(INSTALLED, self.dir / "copy", symlinks=True)
        make("uninstall", f"DESTDIR={self.dir}/copy")
        left = [path for path in (self.dir / "copy").rglob("*") if not path.is_dir()]
        self.assertEqual(left, [])
        libdir = self.dir / "copy" / self.libdir.relative_to(INSTALLED)
        self.assertFalse((libdir / "hotline").exists())


class DebianSources(Case):
    def test_findpapi_of_simgrid(self):
        project = shutil.copytree(PROJECT, self.dir / "project", copy_function=shutil.copyfile)
        shutil.copy(debian_source("simgrid") / "tools/cmake/Modules/FindPAPI.cmake", project)
        self.cmake(f"-DPAPI_PREFIX={self.prefix}", source=project)
        cache = (self.dir / "build" / "CMakeCache.txt").read_text()
        self.assertRegex(cache, r"PAPI_INCLUDE_DIRS:PATH=.*/hotline/papi/include\n")

    def test_timers_of_elpa(self):
        timers = debian_source("elpa") / "src" / "ftimings"
        modules = [timers / f"ftimings{part}.F90" for part in ("_type", "_value", "")]
        program = self.compile(
            modules[0], *modules[1:], *timers.glob("*.c"), PROJECT / "elpa_timer.f90",
            "-DHAVE_LIBPAPI", "-w", "-O0", "-ffree-line-length-none", f"-I{self.prefix}/include",
            f"-L{self.prefix}/lib", f"-Wl,-rpath,{self.prefix}/lib", "-lpapi", compiler="gfortran",
        )  # fmt: skip
        self.env["HOTLINE_PRESETS"] = "PAPI_DP_OPS=task-clock"
        result = self.run_command(program)
        self.assertEqual(result.stderr, "")
        self.assertGreater(float(re.search(r"work .* (\S+)\n", result.stdout)[1]), 0)


class Papi72(test_papi_utilities.Debian, Case):
    """conda-forge's PAPI 7.2: its headers, and its utilities as they were compiled."""

    def utility(self, name):
        # In their own folder they would take the library beside them.
        self.env["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        return shutil.copy(conda_program("papi-7.2", ["papi=7.2.0"], name), self.dir)

    def test_its_headers_give_what_ours_give(self):
        theirs = conda_program("papi-7.2", ["papi=7.2.0"], "papi_avail").parents[1]
        self.env["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        outputs = []
        for top in (self.prefix, theirs):
            flags = f"-I{top}/include", top / "lib" / "libpapi.so"
            program = self.compile(PROJECT / "describe.c", *flags)
            outputs.append(self.run_command(program).stdout)
        self.assertGreater(len(re.findall("last byte 0, next x", outputs[0])), 20)
        self.assertEqual(outputs[1], outputs[0])


if __name__ == "__main__":
    harness.main()
