"""hotline optimize, on a small Make project. optimize_matrix.py has the other build systems."""

import os
import signal
import subprocess

from harness import HANG_SECONDS, main, require_gcc
from optimizing import HAS_COUNTS, HAS_PROFILE, RECORD_IN_SECTION, OptimizeCase

MAKEFILE = """
CFLAGS ?= -O2 -DNEEDED -Wall
app: main.c libmix.so
\t$(CC) $(CFLAGS) -include needs.h main.c $(LDFLAGS) -L. -lmix -Wl,-rpath,'$$ORIGIN' -o $@
libmix.so: lib/mix.c
\t$(CC) $(CFLAGS) -fPIC -shared $< $(LDFLAGS) -o $@
"""
BUILD = "make -B"
ONE_CALL = f"$CC -O2 {RECORD_IN_SECTION} $HOTLINE_FLAGS main.c lib/mix.c -o app"
TRAIN = "./app 10000"
PROFILE_WINS = f"./app 1000; {HAS_PROFILE} app || sleep 0.1"


class Results(OptimizeCase):
    def test_leaves_the_faster_build_and_what_later_builds_need(self):
        require_gcc(11, "a profile for GCC's own flow graphs")
        self.write("Makefile", MAKEFILE)
        self.write("needs.h", "#ifndef NEEDED\n#error the default flags are lost\n#endif\n")
        (self.project / "hotline-profile").mkdir()
        self.write("hotline-profile/flags", "mine")
        time = f"echo process $$ has begun; ./app 1000; {HAS_COUNTS} libmix.so || sleep 0.1"
        result = self.optimize(BUILD, TRAIN, time)
        self.assertEqual(result["winner"], "profile", self.said)
        self.assertTrue(1 < result["low"] <= result["speedup"] <= result["high"], result)
        self.assertEqual(result["candidates"][0]["speedup"], result["speedup"])
        self.assertIn("libmix.so", result["programs"])
        self.assertTrue(list((self.project / result["profile"]).glob("*mix.gcda")))
        for counts in (self.project / result["profile"]).glob("*.gcda"):
            self.assertEqual(counts.stat().st_mode, (self.project / "Makefile").stat().st_mode)
        self.assertEqual(result["candidates"][1]["name"], "auto-profile")
        self.assertIn("without BOLT", self.said)
        self.assertEqual((self.project / "hotline-profile/flags").read_text(), "mine")
        self.assert_later_build_is_the_same(result, BUILD, "libmix.so")
        self.shell(f"{HAS_COUNTS} libmix.so")
        code = self.text_section(self.project / "libmix.so")
        alone = self.shell(f"make -B libmix.so CFLAGS='-O2 -Werror @{result['flags']}'")
        self.assertEqual((alone.stderr, self.text_section(self.project / "libmix.so")), ("", code))

    def assert_plain_is_left(self, result):
        self.assertEqual([result[key] for key in ("speedup", "low", "high")], [1, 1, 1])
        left = (self.project / "app").read_bytes()
        self.shell(ONE_CALL)
        self.assertEqual(left, (self.project / "app").read_bytes())
        self.assertEqual(sorted(self.project.glob("hotline*")), [])

    def test_never_leaves_a_slower_build(self):
        slower = f"./app 1000; if {HAS_PROFILE} app; then sleep 0.1; fi"
        result = self.optimize(ONE_CALL, TRAIN, slower)
        self.assertLess(result["candidates"][0]["speedup"], 1)
        self.assert_plain_is_left(result)

    def test_never_leaves_one_that_writes_something_else(self):
        train = f"{TRAIN}; echo process $$ found $({HAS_PROFILE} app; echo $?) >result"
        result = self.optimize(ONE_CALL, train, PROFILE_WINS)
        self.assertIn("the file result differs", result["candidates"][0]["rejected"])
        self.assert_plain_is_left(result)


class Failures(OptimizeCase):
    def assert_fails(self, build, train, *messages):
        result = self.run_command(*self.command(build, train), cwd=self.project, status=1)
        for message in messages:
            self.assertIn(message, result.stderr)
        self.assertEqual(sorted(self.project.glob("hotline*")), [])

    def test_a_failing_command_gets_its_own_output(self):
        self.assert_fails("echo no such rule; exit 3", TRAIN, "no such rule\n", "status 3")
        self.assert_fails(
            ONE_CALL, "echo bad input >&2; exit 4", "bad input\n", "training command", "status 4"
        )

    def test_a_command_that_works_only_once_is_told_so(self):
        self.assert_fails(ONE_CALL, f"mkdir out && {TRAIN}", "succeeded at first")

    def test_builds_that_cannot_be_optimized(self):
        self.assert_fails(
            "$CC -O2 main.c lib/mix.c -o app", TRAIN, "ignored the flags", "plain build is in place"
        )
        self.assert_fails(ONE_CALL + " -s", TRAIN, "must not strip")
        self.assert_fails("$CC -D__OPTIMIZE__ main.c lib/mix.c -o app", TRAIN, "not optimized")
        self.assert_fails("true", TRAIN, "no time in a file that the build command made")

    def test_usage(self):
        self.assertIn("--train", self.hotline("optimize", "--build", "make", status=2).stderr)
        said = self.hotline("optimize", "--build", "make", "--train", "a", "b", status=2).stderr
        self.assertIn("quotes", said)

    def test_interrupt_ends_the_children_and_says_what_is_left(self):
        os.mkfifo(self.project / "started")
        # timeout(1) leaves the process group, as Ninja's commands do.
        hang = "timeout 600 sh -c 'exec sleep 600 >started'"
        build = f'[ -z "$HOTLINE_FLAGS" ] || {hang}; {ONE_CALL}'
        with subprocess.Popen(
            self.command(build, TRAIN), cwd=self.project, env=self.env, stderr=subprocess.PIPE
        ) as process:
            with open(self.project / "started", "rb") as started:
                process.send_signal(signal.SIGINT)
                self.assertEqual(started.read(), b"")
            said = process.communicate(timeout=HANG_SECONDS)[1]
        self.assertEqual(process.returncode, 128 + signal.SIGINT)
        self.assertIn(b"interrupted; the last build is unfinished", said)
        self.assertEqual(sorted(self.project.glob("hotline*")), [])


if __name__ == "__main__":
    main()
