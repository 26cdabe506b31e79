"""Programs of many runtimes, in every way to record: each behaves as it does without Hotline, or is
refused before it starts where nothing could measure it."""

import dataclasses
import functools
import os
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import harness
import recording

SOURCES = harness.WORKLOADS / "matrix"
OWN_STATUS = 3
# Enough for several bursts in a run of some milliseconds.
BURSTS = ("--overhead", "30")
HAS_LOOKAHEAD = platform.machine() == "x86_64"

# The flags, and whether perf events are denied.
WAYS = {
    "default": ((), False),
    "stacks": (("-g",), False),
    "agent": (("--source", "agent", "-g"), False),
    "kernel time": (("-e", "task-clock:uk"), False),
    "fdo": (("--fdo", *BURSTS), False),
    "cache": (("--cache", *BURSTS), False),
    "denied": ((), True),
    "denied fdo": (("--fdo", *BURSTS), True),
}


@dataclasses.dataclass(frozen=True)
class Takes:
    """What can go into a program."""

    agent: bool = True
    lookahead: bool = True
    valgrind: bool = True


EVERYTHING = Takes()
NO_VALGRIND = Takes(valgrind=False)
ONLY_AGENT = Takes(lookahead=False, valgrind=False)
ONLY_VALGRIND = Takes(agent=False, lookahead=False)
NOTHING = Takes(agent=False, lookahead=False, valgrind=False)


@functools.cache
def go_cache():
    return tempfile.TemporaryDirectory(prefix="hotline-go-")


@functools.cache
def counts_misses():
    command = [harness.HOTLINE, "record", "--cache=hardware", "-o", os.devnull, "true"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Matrix(recording.Case):
    def setUp(self):
        super().setUp()
        self.launcher = []

    def outcome(self, *words, denied=False):
        """An ordinary user runs it, as most do."""
        deny = [recording.tools() / "deny_perf_events"] if denied else []
        user = recording.as_ordinary_user()
        return self.run_command(*self.launcher, *deny, *words, status=None, **user)

    def recorded(self, flags, command, denied=False):
        self.profile.unlink(missing_ok=True)
        hotline = recording.tools() / "hotline"
        return self.outcome(
            hotline, "record", "-v", "-o", self.profile, *flags, "--", *command, denied=denied
        )

    def assert_undisturbed(self, result, plain):
        self.assertEqual(
            (result.returncode, result.stdout), (plain.returncode, plain.stdout), result.stderr
        )
        said = [line for line in result.stderr.splitlines() if not line.startswith("hotline: ")]
        self.assertEqual(said, plain.stderr.splitlines())

    def assert_refused(self, result):
        self.assertEqual((result.returncode, result.stdout), (recording.OWN_FAILURE, ""))
        self.assertRegex(result.stderr, r"cannot (enter|simulate) \S+: it ")
        self.assertFalse(self.profile.exists())

    def check_way(self, way, command, takes, plain):
        flags, denied = WAYS[way]
        if not denied and not recording.perf_events_allowed():
            self.skipTest("perf_event_open is denied to this user")
        probes = takes.lookahead and HAS_LOOKAHEAD
        if way == "cache" and not counts_misses():
            if probes:
                flags = ("--cache=probe", *BURSTS)
            elif takes.valgrind:
                self.skipTest("it would be simulated, which is slow")
            else:
                return self.assert_refused(self.recorded(flags, command))
        result = self.calibrated(lambda: self.recorded(flags, command, denied))
        if denied and not takes.agent:
            return self.assert_refused(result)
        self.assert_undisturbed(result, plain)
        if "--source" in flags or denied:
            self.assertIn("agent source" if takes.agent else "kernel source", result.stderr)
        if "--fdo" in flags and not probes and not counts_misses():
            self.assert_trained_without_lookahead(result)
        return self.assertTrue(self.profile.exists())

    def assert_trained_without_lookahead(self, result):
        self.assertIn("no look-ahead", result.stderr)

    def plain(self, command):
        result = self.outcome(*command)
        self.assertEqual(result.returncode, OWN_STATUS, result.stderr)
        return result

    def check(self, *command, takes=EVERYTHING, ways=tuple(WAYS)):
        plain = self.plain(command)
        for way in ways:
            with self.subTest(way):
                self.check_way(way, command, takes, plain)
        if not takes.valgrind:
            with self.subTest("simulated"):
                self.assert_refused(self.recorded(["--cache=sim"], command))

    def check_as_child(self, program, takes):
        """The command can take everything, so the decision falls to the exec."""
        command = ["sh", "-c", f"{program}; exit"]
        plain = self.plain(command)
        for flags, is_taken in (["--fdo", *BURSTS], takes.agent), (["--cache=sim"], takes.valgrind):
            with self.subTest(child=flags[0]):
                if "--cache=sim" in flags:
                    harness.require("valgrind")
                result = self.recorded(flags, command, denied=True)
                self.assert_undisturbed(result, plain)
                self.assertEqual(f"the first being {program}" in result.stderr, not is_taken)

    def busy(self, *flags, compiler="gcc"):
        return self.compile(SOURCES / "busy.c", *flags, compiler=compiler)

    def script(self, name):
        """A copy that any user can read."""
        return shutil.copy(SOURCES / name, self.dir)


class Compiled(Matrix):
    def test_c(self):
        self.check(self.busy())

    def test_static_c(self):
        self.check(self.busy("-static"), takes=ONLY_VALGRIND)

    @recording.in_modes(recording.AGENT)
    def test_a_child_that_cannot_take_the_agent_is_sampled_from_outside(self):
        program = self.compile(SOURCES / "static_child.c", "-static")
        for script in f"{program}; exit", f"exec {program}":
            said = self.record("sh", "-c", script).stderr
            self.assertIn(f"the first being {program}", said)
            values = self.values("function")
            # Each is found at the recorder's next look, which a busy machine puts off.
            for name in "in_parent", "in_child":
                self.assertGreater(values[name], 0, values)
                self.assertLess(values[name] / recording.NS_PER_MS, self.bounds_ms(200)[1], values)

    def test_cxx(self):
        self.check(self.busy(compiler="g++"))

    def test_simulated_cxx(self):
        harness.require("valgrind")
        command = [self.busy(compiler="g++")]
        self.assert_undisturbed(self.recorded(["--cache=sim"], command), self.plain(command))

    def test_rust(self):
        harness.require("rustc")
        self.run_command("rustc", "-O", "--edition=2021", SOURCES / "busy.rs")
        self.check(self.dir / "busy")

    def test_preloaded_allocators(self):
        program = self.busy()
        for name in "libjemalloc.so.2", "libtcmalloc_minimal.so.4":
            with self.subTest(name):
                path = self.run_command("gcc", f"-print-file-name={name}").stdout.strip()
                if not Path(path).is_absolute():
                    self.skipTest(f"{name} is not installed")
                self.check("env", f"LD_PRELOAD={path}", program)


class KernelTime(Matrix):
    def scope(self, *flags):
        self.hotline("record", "-o", self.profile, *flags, "true")
        return self.report(self.profile)["event"]["scope"]

    @recording.in_modes(recording.KERNEL)
    def test_it_is_sampled_where_allowed_but_not_for_fdo(self):
        asked = "record", "--source", "kernel", "-e", "task-clock:uk", "true"
        expected = "user" if self.hotline(*asked, status=None).returncode else "user+kernel"
        for flags in [], ["-g"], ["-e", "cpu-clock"]:
            self.assertEqual(self.scope(*flags), expected, flags)
        for flags in ["-e", "task-clock:u"], ["--fdo=samples"]:
            self.assertEqual(self.scope(*flags), "user", flags)

    def test_anyone_can_ask_for_it(self):
        self.assertEqual(self.recorded(["-e", "task-clock:uk"], ["true"]).returncode, 0)
        self.assertEqual(self.report(self.profile)["event"]["scope"], "user+kernel")


class ThroughLoader(Matrix):
    def loader_of(self, program):
        harness.require("readelf")
        segments = self.run_command("readelf", "-l", program).stdout
        return re.findall(r"interpreter: (.*)]", segments)[0]

    def test_program_is_recorded_under_its_own_name(self):
        program = self.busy()
        loader = self.loader_of(program)
        program.chmod(0o644)
        direct = [loader, "--inhibit-cache", "--library-path", "/nonexistent", "./busy"]
        self.check(*direct)
        for command in direct, ["sh", "-c", f"{' '.join(direct)}; exit"]:
            self.assertEqual(self.recorded([], command, denied=True).returncode, OWN_STATUS)
            self.assertEqual(self.values("module").most_common(1)[0][0], str(program))

    def test_a_bundle_with_an_older_c_library_is_refused(self):
        loader = Path(self.loader_of(self.busy()))
        # Before glibc 2.34 it is refused for having no libpthread of its own.
        older = self.dir / loader.name
        older.write_bytes(loader.read_bytes().replace(b"GLIBC_2.34\0", b"GLIBC_2.31\0"))
        older.chmod(0o755)
        program = self.busy(f"-Wl,--dynamic-linker={older}")
        for command in [program], [older, program]:
            self.assert_refused(self.recorded([], command, denied=True))

    def test_a_list_of_libraries_lacks_the_agent(self):
        program = self.busy()
        lists = f"{self.loader_of(program)} --list ./busy; LD_TRACE_LOADED_OBJECTS=1 ./busy"
        listed = self.recorded([], ["sh", "-c", lists], denied=True).stdout
        self.assertEqual((listed.count("libc.so.6 =>"), listed.count("agent")), (2, 0), listed)


class Sanitized(Matrix):
    def setUp(self):
        super().setUp()
        # Older runtimes cannot cope with the wide address randomisation of newer kernels.
        harness.require("setarch")
        self.launcher = ["setarch", "-R"]

    def check_build(self, compiler, *flags, takes):
        try:
            program = self.busy(*flags, compiler=compiler)
            self.plain([program])
        except self.failureException:
            self.skipTest("this sanitizer does not work here")
        self.check(program, takes=takes, ways=("default", "agent", "fdo", "cache", "denied"))
        return program

    def test_address_with_options_of_its_own(self):
        self.env["ASAN_OPTIONS"] = "exitcode=9"
        self.check_build("gcc", "-fsanitize=address", "-DOWN_OPTIONS", takes=NO_VALGRIND)

    def test_address_by_clang(self):
        self.check_build("clang", "-fsanitize=address", takes=NO_VALGRIND)

    def test_thread(self):
        program = self.check_build("gcc", "-fsanitize=thread", takes=ONLY_AGENT)
        self.check_as_child(program, ONLY_AGENT)

    def test_thread_with_a_static_runtime(self):
        self.check_build("gcc", "-fsanitize=thread", "-static-libtsan", takes=ONLY_AGENT)

    def test_thread_by_clang(self):
        self.check_build("clang", "-fsanitize=thread", takes=ONLY_AGENT)

    def test_memory(self):
        self.check_build("clang", "-fsanitize=memory", takes=ONLY_AGENT)


class Go(Matrix):
    def build(self, *flags, cgo=False, output="busy"):
        """Stripped, and without the note that would give it away."""
        harness.require("go")
        sources = [SOURCES / "busy.go", *([SOURCES / "export.go"] if cgo else [])]
        cache = os.environ.get("GOCACHE", go_cache().name)
        env = dict(self.env, GOCACHE=cache, CGO_ENABLED=str(int(cgo)))
        self.run_command(
            "go", "build", "-ldflags=-s -w -buildid=", *flags, "-o", output, *sources, env=env
        )
        return self.dir / output

    def assert_trained_without_lookahead(self, result):
        """Go's compiler reads call stacks, so nothing is missing."""
        self.assertNotIn("no look-ahead", result.stderr)
        self.hotline("report", "--tree", self.profile)

    def test_static(self):
        self.check(self.build(), takes=NOTHING)

    def test_position_independent(self):
        program = self.build("-buildmode=pie")
        self.check(program, takes=NOTHING)
        self.check_as_child(program, NOTHING)

    def test_cgo(self):
        self.check(self.build(cgo=True), takes=NO_VALGRIND)

    def test_library(self):
        library = self.build("-buildmode=c-shared", cgo=True, output="libbusy.so")
        linked = self.compile(SOURCES / "host.c", "-Wl,--no-as-needed", library, output="linked")
        self.check(linked, takes=NO_VALGRIND, ways=("agent", "denied fdo"))
        self.check(self.compile(SOURCES / "host.c"), library, ways=("agent", "cache", "denied"))


class Interpreted(Matrix):
    def test_java(self):
        harness.require("javac", "java")
        self.run_command("javac", "-d", self.dir, SOURCES / "Busy.java")
        self.check("java", "-XX:-UsePerfData", "-cp", self.dir, "Busy")

    def test_node(self):
        harness.require("node")
        self.check("node", self.script("busy.js"))

    def test_python(self):
        self.check("python3", self.script("busy.py"))


if __name__ == "__main__":
    harness.main()
