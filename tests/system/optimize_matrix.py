"""hotline optimize by build system and compiler, with and without LTO: make check-optimize."""

import glob
import shutil

from harness import main, require
from optimizing import HAS_PROFILE, RECORD_FLAGS, OptimizeCase

MAKEFILE = """
CFLAGS ?= -O2 -Werror
app: main.o
\t$(MAKE) -C lib CFLAGS='$(CFLAGS) $(MORE)' mix.o
\t$(CC) $(MORE) main.o lib/mix.o $(LDFLAGS) -o $@
main.o: main.c
\t$(CC) $(CFLAGS) $(MORE) -c $<
"""
CMAKE_LISTS = f"""
cmake_minimum_required(VERSION 3.13)
project(app C)
add_compile_options(-Werror {RECORD_FLAGS})
add_library(mix SHARED lib/mix.c)
add_executable(app main.c)
target_link_libraries(app mix)
"""
MESON_BUILD = f"""
project('app', 'c', default_options: ['werror=true'])
add_project_arguments('{RECORD_FLAGS}', language: 'c')
executable('app', 'main.c', link_with: shared_library('mix', 'lib/mix.c'))
"""
CONFIGURE_AC = """
AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
LT_INIT([disable-static])
AC_CHECK_FUNC([strtoul], [], [AC_MSG_ERROR([the flags break a test program])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
"""
MAKEFILE_AM = f"""
AM_CFLAGS = {RECORD_FLAGS} $(MORE)
lib_LTLIBRARIES = libmix.la
libmix_la_SOURCES = lib/mix.c
bin_PROGRAMS = app
app_SOURCES = main.c
app_LDADD = libmix.la
"""


class BuildSystems:
    compiler = "gcc"
    lto = False

    def check(self, build, program, hot):
        require(self.compiler)
        self.env["CC"] = self.compiler
        time = f"{program} 1000; {HAS_PROFILE} {hot} || sleep 0.1"
        result = self.optimize(build, f"{program} 20000", time)
        self.assertEqual(result["winner"], "profile", self.said)
        self.assertEqual(result["compiler"].lower(), self.compiler.split("-")[0])
        self.assertIn(b"rare", (self.project / result["profile"]).read_bytes())
        self.assert_later_build_is_the_same(result, build, hot)

    def test_make(self):
        self.write("Makefile", MAKEFILE)
        self.check(f"make -B MORE='{RECORD_FLAGS} {'-flto' * self.lto}'", "./app", "app")

    def test_cmake(self):
        require("cmake")
        self.write("CMakeLists.txt", CMAKE_LISTS)
        options = f"-DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION={self.lto}"
        build = f"rm -rf out && cmake -B out {options} && cmake --build out"
        self.check(build, "out/app", "out/libmix.so")

    def test_meson(self):
        require("meson", "ninja")
        self.write("meson.build", MESON_BUILD)
        options = f"--buildtype=release -Db_lto={str(self.lto).lower()}"
        build = f"rm -rf out && meson setup out {options} && ninja -C out"
        self.check(build, "out/app", "out/libmix.so")

    def test_autotools(self):
        require("autoreconf", "libtoolize")
        self.write("configure.ac", CONFIGURE_AC)
        self.write("Makefile.am", MAKEFILE_AM)
        self.shell("autoreconf -i")
        build = f"./configure && make clean && make MORE={'-flto' * self.lto}"
        self.check(build, "./app", ".libs/libmix.so.0.0.0")


class Gcc(BuildSystems, OptimizeCase):
    pass


class GccLto(BuildSystems, OptimizeCase):
    lto = True


class Clang(BuildSystems, OptimizeCase):
    compiler = "clang"


class ClangLto(BuildSystems, OptimizeCase):
    compiler = "clang"
    lto = True


class Clang19(BuildSystems, OptimizeCase):
    compiler = "clang-19"


class Clang19Lto(BuildSystems, OptimizeCase):
    compiler = "clang-19"
    lto = True


class Circumstances(OptimizeCase):
    folder = "with a space"
    build = "$CC -O2 $HOTLINE_FLAGS main.c lib/mix.c -o app"
    profile_wins = f"./app 1000; {HAS_PROFILE} app || sleep 0.1"

    def test_bolt_on_top(self):
        if not shutil.which("llvm-bolt") and not glob.glob("/usr/lib/llvm-*/bin/llvm-bolt"):
            self.skipTest("llvm-bolt is not installed")
        del self.env["LLVM_BOLT"]
        time = f"{self.profile_wins}; grep -q bolt_info app || sleep 0.1"
        result = self.optimize(self.build, "./app 20000", time)
        self.assertEqual(result["winner"], "profile+bolt", self.said)
        self.assert_later_build_is_the_same(result, self.build, "app")
        self.shell("grep -q bolt_info app && ./app")

    def test_cached_configuration(self):
        require("cmake")
        self.write("CMakeLists.txt", CMAKE_LISTS)
        build = "cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out --clean-first"
        command = self.command(build, "out/app 20000")
        said = self.run_command(*command, cwd=self.project, status=1).stderr
        self.assertIn("configure anew", said)

    def test_a_new_warning_under_werror(self):
        warning = "case $HOTLINE_FLAGS in *profile=*) echo 'static int unused;';; esac >more.h"
        build = f"{warning}; {self.build} -Wall -Werror -include more.h"
        result = self.optimize(build, "./app 20000", self.profile_wins)
        self.assertEqual(result["winner"], "profile")

    def test_a_candidate_that_fails(self):
        result = self.optimize(self.build, f"./app 20000; ! {HAS_PROFILE} app", self.profile_wins)
        self.assertEqual(result["winner"], "plain")
        self.assertIn("status 1", result["candidates"][0]["rejected"])

    def test_printed_times_and_mixed_lines_are_no_difference(self):
        time = f"{HAS_PROFILE} app; echo took 1.$? s; ./app 1000 & ./app 1001; wait"
        result = self.optimize(self.build, "./app 20000", f"{time}; {self.profile_wins}")
        self.assertEqual(result["winner"], "profile", self.said)


if __name__ == "__main__":
    main()
