"""hotline optimize by build system and compiler, with and without LTO: make check-optimize."""

import re

from fdo_formats import CALLS
from harness import main, require
from optimizing import HAS_COUNTS, HAS_PROFILE, RECORD_FLAGS, OptimizeCase, require_bolt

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
        time = f"{program} 1000; {HAS_COUNTS} {hot} || sleep 0.1"
        result = self.optimize(build, f"{program} 20000", time)
        self.assertEqual(result["winner"], "profile", self.said)
        self.assertEqual(result["compiler"].lower(), self.compiler.split("-")[0])
        if self.compiler != "gcc":
            self.assertIn(b"rare", (self.project / result["profile"]).read_bytes())
        later = self.assert_later_build_is_the_same(result, build, hot)
        # CMake names sources by absolute paths, so GCC says that they moved. It keeps the counts.
        if "cmake" in build:
            later = re.sub(r"source locations for .*", "", later)
        self.assertNotRegex(later, r"(mix|main)[.\w]*\.gcda. profile count|-Wcoverage-mismatch")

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


class GccCounts(OptimizeCase):
    build = "$CC -O2 -Werror $HOTLINE_FLAGS main.c lib/mix.c -o app"
    any_profile_wins = f"./app 1000; {HAS_PROFILE} app || sleep 0.1"
    counts_win = f"./app 1000; {HAS_COUNTS} app || sleep 0.1"

    def test_absolute_objects_and_a_later_folder_with_a_space(self):
        build = (
            '$CC -O2 -Werror $HOTLINE_FLAGS -c lib/mix.c -o "$PWD/lib/mix.o" && '
            "$CC -O2 -Werror $HOTLINE_FLAGS main.c lib/mix.o -o app"
        )
        result = self.optimize(build, "./app 20000", self.counts_win)
        said = self.assert_later_build_is_the_same(result, build, "app", later="a space")
        self.assertNotIn("warning", said)

    def test_changed_and_new_sources_build_under_werror(self):
        result = self.optimize(self.build, "./app 20000", self.counts_win)
        source = (self.project / "lib/mix.c").read_text()
        self.write("lib/mix.c", "int first(int x) { return x ? first(x / 2) : 1; }\n" + source)
        self.write("new.c", "int added(void) { return 1; }\n")
        said = self.run_command("sh", result["script"], f"{self.build} new.c", cwd=self.project)
        self.assertIn("-Wmissing-profile", said.stderr)
        self.assertIn("-Wcoverage-mismatch", said.stderr)

    def test_cxx(self):
        require("g++")
        build = f"g++ -O2 -Werror $HOTLINE_FLAGS -DROUNDS=1000000 {CALLS} -o app"
        result = self.optimize(build, "./app", f"./app; {HAS_COUNTS} app || sleep 0.1")
        self.assertEqual(result["winner"], "profile", self.said)
        self.assertNotIn("warning", self.assert_later_build_is_the_same(result, build, "app"))

    def test_the_advice_for_ignored_flags_can_be_followed(self):
        require("g++")
        rules = f"app:\n\t$(CXX) $(CXXFLAGS) {CALLS} -o app\nclean:\n\trm -f app\n"
        self.write("Makefile", f"CXXFLAGS = -O2 -DROUNDS=1000000\n{rules}")
        self.env.pop("CXX", None)
        command = self.command("make -B", "./app")
        said = self.run_command(*command, cwd=self.project, status=1).stderr
        build = re.search("as in --build '(make .*)'", said)[1]
        result = self.optimize(build, "./app", f"./app; {HAS_COUNTS} app || sleep 0.1")
        self.assertEqual(result["winner"], "profile", self.said)

    def test_ccache_sees_other_counts(self):
        require("ccache")
        self.env.update(CC="ccache gcc", CCACHE_DIR=str(self.dir / "ccache"))
        build = (
            "$CC -O2 -Werror $HOTLINE_FLAGS -c lib/mix.c -o lib/mix.o && "
            "$CC -O2 -Werror $HOTLINE_FLAGS main.c lib/mix.o -o app"
        )
        result = self.optimize(build, "./app 20000", self.counts_win)
        self.assertEqual(result["winner"], "profile", self.said)
        self.assert_later_build_is_the_same(result, build, "app")
        code = self.text_section(self.project / "app")
        for counts in (self.project / result["profile"]).glob("*mix.gcda"):
            counts.unlink()
        self.run_command("sh", result["script"], build, cwd=self.project)
        self.assertNotEqual(self.text_section(self.project / "app"), code)

    def test_bolt_goes_on_the_faster_profile(self):
        require_bolt(self)
        time = "./app 1000; grep -q fauto-profile= app || sleep 0.1"
        time += "; grep -q bolt_info app || sleep 0.1"
        result = self.optimize(self.build, "./app 20000", time)
        self.assertEqual(result["winner"], "auto-profile+bolt", self.said)
        self.assertFalse((self.project / "hotline-profile/gcda").exists())
        self.assert_later_build_is_the_same(result, self.build, "app")

    def test_the_notes_of_another_build_are_left_alone(self):
        self.shell("mkdir coverage && cd coverage && $CC --coverage -c ../lib/mix.c")
        notes = self.project / "coverage/mix.gcno"
        before = notes.read_bytes()
        result = self.optimize(self.build, "./app 20000", self.counts_win)
        self.assertEqual(notes.read_bytes(), before)
        self.assertEqual(list((self.project / result["profile"]).glob("coverage*")), [])

    def test_a_build_that_deletes_counts_gets_none(self):
        build = f"find . -name '*.gcda' -delete; {self.build}"
        result = self.optimize(build, "./app 20000", self.any_profile_wins)
        self.assertEqual(result["profile"], "hotline-profile/gcc.afdo", self.said)
        self.assertIn("deletes the .gcda files", self.said)
        self.assert_later_build_is_the_same(result, build, "app")

    def test_git_neither_cleans_away_nor_ignores_what_is_kept(self):
        require("git")
        self.write(".gitignore", "*.gcda\n.#*\nbuild*\n*.specs\napp\n")
        self.shell("git init -q && git add .")
        build = f"git clean -fdxq && {self.build}"
        result = self.optimize(build, "./app 20000", self.counts_win)
        self.assertEqual(result["profile"], "hotline-profile/gcda", self.said)
        self.shell("git add .")
        self.assertNotIn("warning", self.assert_later_build_is_the_same(result, build, "app"))

    def test_falls_back_without_notes(self):
        build = f"{self.build} && rm -f *.gcno"
        result = self.optimize(build, "./app 20000", self.any_profile_wins)
        self.assertEqual(result["profile"], "hotline-profile/gcc.afdo", self.said)


class Circumstances(OptimizeCase):
    folder = "with a space"
    build = "$CC -O2 $HOTLINE_FLAGS main.c lib/mix.c -o app"
    profile_wins = f"./app 1000; {HAS_COUNTS} app || sleep 0.1"

    def test_bolt_on_top(self):
        require_bolt(self)
        time = f"{self.profile_wins}; grep -q bolt_info app || sleep 0.1"
        result = self.optimize(self.build, "./app 20000", time)
        self.assertEqual(result["winner"], "profile+bolt", self.said)
        self.assert_later_build_is_the_same(result, self.build, "app")
        self.shell("grep -q bolt_info app && ./app")

    def test_flags_that_stay_in_the_configuration_keep_working(self):
        require("cmake")
        self.write("CMakeLists.txt", CMAKE_LISTS)
        build = "rm -rf out && cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out"
        time = f"out/app 1000; {HAS_COUNTS} out/libmix.so || sleep 0.1"
        result = self.optimize(build, "out/app 20000", time)
        self.assertEqual(result["winner"], "profile", self.said)
        again = "cmake --build out --clean-first"
        self.assertNotIn("warning", self.shell(again).stderr)
        self.assert_later_build_is_the_same(result, build, "out/libmix.so")
        self.assertNotIn("-Wmissing-profile", self.shell(again).stderr)

    def test_cached_configuration(self):
        require("cmake")
        self.write("CMakeLists.txt", CMAKE_LISTS)
        build = "cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out --clean-first"
        command = self.command(build, "out/app 20000")
        said = self.run_command(*command, cwd=self.project, status=1).stderr
        self.assertIn("configure anew", said)

    def test_a_new_warning_under_werror(self):
        warning = "case $HOTLINE_FLAGS in *profile-use=*) echo 'static int unused;';; esac >more.h"
        build = f"{warning}; {self.build} -Wall -Werror -include more.h"
        result = self.optimize(build, "./app 20000", self.profile_wins)
        self.assertEqual(result["winner"], "profile")

    def test_a_candidate_that_fails(self):
        result = self.optimize(self.build, f"./app 20000; ! {HAS_PROFILE} app", self.profile_wins)
        self.assertEqual(result["winner"], "plain")
        self.assertIn("status 1", result["candidates"][0]["rejected"])

    def test_a_candidate_that_leaves_out_a_file(self):
        train = f"./app 20000; {HAS_PROFILE} app || echo done >result"
        result = self.optimize(self.build, train, self.profile_wins)
        self.assertIn("the file result is not written", result["candidates"][0]["rejected"])

    def test_a_date_and_a_file_that_is_written_once_are_no_difference(self):
        train = "date; ./app 20000; [ -e cache ] || date >cache"
        result = self.optimize(self.build, train, self.profile_wins)
        self.assertEqual(result["winner"], "profile", self.said)

    def test_another_order_of_lines_is_a_difference_only_if_it_stays(self):
        once = f"{HAS_COUNTS} app && mkdir .mixed 2>/dev/null"
        for mixes, winner in (HAS_PROFILE + " app", "plain"), (once, "profile"):
            train = f"./app 20000; if {mixes}; then echo b; echo a; else echo a; echo b; fi"
            result = self.optimize(self.build, train, self.profile_wins)
            self.assertEqual(result["winner"], winner, self.said)

    def test_printed_times_and_mixed_lines_are_no_difference(self):
        time = f"{HAS_PROFILE} app; echo took 1.$? s; ./app 1000 & ./app 1001; wait"
        result = self.optimize(self.build, "./app 20000", f"{time}; {self.profile_wins}")
        self.assertEqual(result["winner"], "profile", self.said)


if __name__ == "__main__":
    main()
