"""make check-papi-consumers: other builds find an installation that has been moved.

A system PAPI may be there too, so each program must say that it runs on Hotline's.
"""

import getpass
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


def debian_13():
    """The folder where its PAPI and StarPU are unpacked, once."""
    root = TOOLCHAINS / "papi-7.1"
    if root.exists():
        return root
    TOOLCHAINS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TOOLCHAINS) as scratch:
        work = Path(scratch)
        (work / "lists" / "partial").mkdir(parents=True)
        listing = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirror = subprocess.check_output(listing, text=True).split()[0]
        (work / "sources.list").write_text(f"deb {mirror} trixie main\n")
        settings = [f"Dir::Etc::SourceList={work}/sources.list", "Dir::Etc::SourceParts=-"]
        settings += [f"Dir::State::Lists={work}/lists", "Dir::State::status=/dev/null"]
        settings += [f"Dir::Cache={work}", f"APT::Sandbox::User={getpass.getuser()}"]
        for arguments in (
            "update",
            "install --download-only --no-install-recommends libstarpu-1.4-6 libsde1t64",
            "download libpapi-dev papi-tools starpu-examples starpu-tools",
        ):
            command = ["apt-get", "-qq", *(f"-o{text}" for text in settings), *arguments.split()]
            subprocess.run(command, cwd=work, check=True)
        for package in list(work.rglob("*.deb")):
            subprocess.run(["dpkg-deb", "-x", package, work / "root"], check=True)
        return (work / "root").rename(root)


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


class LaterPapi:
    """Its utilities as they were compiled. A subclass has their_files(): headers and library."""

    def test_its_headers_give_what_ours_give(self):
        self.env["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        outputs = []
        ours = self.prefix / "include", self.prefix / "lib" / "libpapi.so"
        for headers, library in ours, self.their_files():
            flags = f"-I{headers}", library, "-Wl,--allow-shlib-undefined"
            outputs.append(self.run_command(self.compile(PROJECT / "describe.c", *flags)).stdout)
        self.assertGreater(len(re.findall("last byte 0, next x", outputs[0])), 20)
        self.assertEqual(outputs[1], outputs[0])


class Papi71(LaterPapi, test_papi_utilities.Debian, Case):
    """Debian 13's programs, which need its C library too."""

    def setUp(self):
        super().setUp()
        self.usr = debian_13() / "usr"
        (self.loader,) = self.usr.glob("lib/*/ld-linux*")
        self.libraries = self.loader.parent

    def their_files(self):
        return self.usr / "include", self.libraries / "libpapi.so.7.1"

    def launcher(self, program):
        script = self.dir / program.name
        search = f"{self.prefix}/lib:{self.libraries}"
        script.write_text(f'#!/bin/sh\nexec {self.loader} --library-path {search} {program} "$@"\n')
        script.chmod(0o755)
        return script

    def utility(self, name):
        return self.launcher(self.usr / "bin" / name)

    def records(self, name):
        paragraphs = (self.dir / name).read_text().split("\n\n")
        return [dict(re.findall(r"(?m)^(\w+): (.*)", text)) for text in paragraphs if text.strip()]

    def test_starpu_counts_each_task(self):
        self.env.update(
            STARPU_HOME=str(self.dir), STARPU_NCPU="2", STARPU_NOPENCL="0", STARPU_PROFILING="1",
            STARPU_FXT_TRACE="1", STARPU_FXT_PREFIX=str(self.dir),
            STARPU_PROF_PAPI_EVENTS="PAPI_TOT_CYC",
        )  # fmt: skip
        result = self.run_command(self.launcher(self.libraries / "starpu/examples/mult"))
        self.assertNotIn("PAPI", result.stderr.upper())
        self.run_command(self.utility("starpu_fxt_tool"), "-i", *self.dir.glob("prof_file*"))
        counts = {record["JobId"]: record for record in self.records("papi.rec")}
        tasks = [record for record in self.records("tasks.rec") if "Model" in record]
        self.assertEqual(len(tasks), 16)
        for task in tasks:
            count = counts[task["JobId"]]
            self.assertEqual(count["Event"], "PAPI_TOT_CYC")
            # The preset counts CPU time here, which cannot exceed StarPU's time for the task.
            elapsed_ns = (float(task["EndTime"]) - float(task["StartTime"])) * 1e6
            self.assertTrue(0 < int(count["Value"]) <= elapsed_ns, (count, task))


class Papi72(LaterPapi, test_papi_utilities.Debian, Case):
    """From conda-forge."""

    def their_files(self):
        top = conda_program("papi-7.2", ["papi=7.2.0"], "papi_avail").parents[1]
        return top / "include", top / "lib" / "libpapi.so"

    def utility(self, name):
        # In their own folder they would take the library beside them.
        self.env["LD_LIBRARY_PATH"] = str(self.prefix / "lib")
        return shutil.copy(conda_program("papi-7.2", ["papi=7.2.0"], name), self.dir)


if __name__ == "__main__":
    harness.main()
