"""record --cache, and its simulation."""

import collections
import os
import platform
import signal
import subprocess
import time

import harness

CACHE = harness.WORKLOADS / "cache"
DATA_KIB = 512
OWN_FAILURE = 125


class Simulation(harness.Case):
    def setUp(self):
        harness.require("valgrind")
        super().setUp()
        self.tmp = self.dir / "tmp"
        self.tmp.mkdir()
        self.env.update(TMPDIR=str(self.tmp), HOTLINE_SIM_L1="16K,4", HOTLINE_SIM_LLC="64K,8")

    def simulate(self, *command, flags=(), **options):
        result = self.hotline("record", "--cache=sim", *flags, "--", *command, **options)
        self.assertEqual(list(self.tmp.iterdir()), [])
        return result

    def rows(self, by, *flags):
        return self.report("--by", by, "--top", "100000", *flags)["rows"]

    def values(self, by, event):
        totals = collections.Counter()
        for row in self.rows(by, "-e", event):
            totals[row[by]] += row["value"]
        return totals

    def assert_planted_first(self, source):
        first, *others = self.rows("line")
        self.assertEqual(first["line"], harness.line_of(source, "PLANTED"))
        self.assertTrue(first["file"].endswith(source.name))
        decoys = [harness.line_of(CACHE / "planted.h", f"DECOY {n}") for n in ("divide", "chase")]
        for row in others:
            if str(row["file"]).endswith("planted.h") and row["line"] in decoys:
                self.assertLess(row["value"], first["value"] / 1000)

    def test_planted_lines_rank_first_and_agree_with_cachegrind(self):
        for name in "pointer_chase.c", "column_walk.c", "random_gather.c":
            with self.subTest(name):
                program = self.compile(CACHE / name)
                self.simulate(program, DATA_KIB)
                self.assert_planted_first(CACHE / name)
                self.assert_agrees_with_cachegrind(CACHE / name, program)
        event = self.report()["event"]
        self.assertEqual((event["name"], event["method"]), ("llc-data-misses", "simulated"))

    def test_clang_dwarf_5(self):
        (self.dir / "unit.c").write_text("int second_unit(int x) { return x + 1; }\n")
        source = CACHE / "pointer_chase.c"
        self.simulate(self.compile(source, "-gdwarf-5", "unit.c", compiler="clang"), DATA_KIB)
        self.assert_planted_first(source)

    def cachegrind_lines(self, source, *command):
        self.run_command(
            "valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes",
            "--I1=32768,8,64", "--D1=16384,4,64", "--LL=65536,8,64", "--cachegrind-out-file=peer",
            *command,
        )  # fmt: skip
        lines = collections.defaultdict(collections.Counter)
        for text in (self.dir / "peer").read_text().splitlines():
            if text.startswith("events:"):
                names = text.split()[1:]
            elif text.startswith("fl="):
                is_ours = text.endswith(source.name)
            elif text[:1].isdigit() and is_ours:
                line, *counts = map(int, text.split())
                lines[line].update(dict(zip(names, counts)))
        return lines

    def assert_agrees_with_cachegrind(self, source, program):
        peer = self.cachegrind_lines(source, program, DATA_KIB)
        self.assertIn(harness.line_of(source, "PLANTED"), peer)
        for event, columns in {
            "instructions": ["Ir"],
            "loads": ["Dr"],
            "stores": ["Dw"],
            "l1-data-misses": ["D1mr", "D1mw"],
            "llc-data-misses": ["DLmr", "DLmw"],
            "branches": ["Bc", "Bi"],
        }.items():
            ours = collections.Counter()
            for row in self.rows("line", "-e", event):
                if str(row["file"]).endswith(source.name):
                    ours[row["line"]] += row["value"]
            for line in {*peer, *ours}:
                expected = sum(peer[line][column] for column in columns)
                # The two stacks start at different addresses, which can move a cold miss.
                delta = max(expected / 100, 1) if "misses" in event else 0
                self.assertAlmostEqual(ours[line], expected, delta=delta, msg=f"{event} {line}")

    def test_threads_forks_and_execs_count_once(self):
        result = self.simulate(self.compile(CACHE / "family.c"), "twice", "over")
        self.assertIn("some threads' counts are missing", result.stderr)
        stores = self.values("function", "stores")
        once = {"before_fork": 1000, "in_thread": 1000, "in_child": 1000, "before_exec": 1000}
        self.assertEqual({name: stores[name] for name in once}, once)
        self.assertEqual(stores["after_exec"], 2000)
        self.assertEqual(len(self.rows("process", "-e", "stores")), 4)
        self.assertEqual(len(self.rows("thread", "-e", "stores")), 5)

    def test_threads_of_a_parent_are_not_counted_in_its_child(self):
        self.assertNotIn("missing", self.simulate(self.compile(CACHE / "family.c")).stderr)
        self.assertEqual(self.values("function", "stores")["in_thread"], 1000)

    def test_stubs_keep_their_instructions(self):
        self.simulate(self.compile(CACHE / "stubs.c", "-Wl,-z,now"))
        self.assertEqual(self.values("function", "loads")["getppid@plt"], 1000)
        self.assertNotIn("[unknown]", self.values("module", "instructions"))

    def test_output_and_status_are_the_programs(self):
        script = "echo out\n1 2>/dev/null; echo err >&2; exit 7"
        result = self.simulate("sh", "-c", script, flags=["-q"], status=7)
        self.assertEqual((result.stdout, result.stderr), ("out\n", "err\n"))

    def test_a_privileged_child_runs_unsimulated(self):
        self.compile(CACHE / "stubs.c").chmod(0o4700)
        self.env["PATH"] += f":{self.dir}"
        self.assertEqual(self.simulate("sh", "-c", "stubs && echo ran").stdout, "ran\n")
        self.assertIn("gains privileges", self.simulate("stubs", status=OWN_FAILURE).stderr)

    def start(self, script):
        words = [harness.HOTLINE, "record", "--cache=sim", "sh", "-c", script]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        recorder = subprocess.Popen(words, cwd=self.dir, env=self.env, text=True, **pipes)
        self.addCleanup(recorder.__exit__, None, None, None)
        self.assertEqual(recorder.stdout.readline(), "ready\n")
        return recorder

    def test_a_signal_keeps_the_counts(self):
        recorder = self.start("echo ready; read line")
        recorder.terminate()
        self.assertEqual(recorder.wait(harness.HANG_SECONDS), 128 + signal.SIGTERM)
        self.assertGreater(sum(self.values("module", "instructions").values()), 10000)

    def test_a_process_that_outlives_the_recording_runs_on(self):
        recorder = self.start("exec 3<&0; (read line <&3; /bin/echo alive) & echo ready")
        self.assertEqual(recorder.wait(harness.HANG_SECONDS), 0)
        self.assertEqual(recorder.communicate("\n", harness.HANG_SECONDS)[0], "alive\n")
        deadline = time.monotonic() + harness.HANG_SECONDS
        while os.listdir(self.tmp) and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(os.listdir(self.tmp), [])

    def test_an_unknown_instruction_is_named_as_the_cause(self):
        if platform.machine() != "x86_64":
            self.skipTest("the instruction is x86-64's")
        result = self.simulate(self.compile(CACHE / "stubs.c"), "avx512", status=OWN_FAILURE)
        self.assertIn("instruction that Valgrind does not know", result.stderr)

    def test_refusals_write_nothing(self):
        self.assertIn("cannot run ./absent", self.simulate("./absent", status=127).stderr)
        for flags, variables, message in [
            (["--cache=guess"], {}, "or sim, not 'guess'"),
            (["-F", "99"], {}, "leave out -e, -F"),
            ([], {"HOTLINE_SIM_LLC": "big"}, "HOTLINE_SIM_LLC needs SIZE"),
            ([], {"PATH": str(self.tmp)}, "install the package valgrind"),
        ]:
            env = {**self.env, **variables}
            result = self.simulate("/bin/true", flags=flags, env=env, status=OWN_FAILURE)
            self.assertIn(message, result.stderr)
        self.assertEqual(list(self.dir.glob("hotline.data*")), [])

    def test_auto_simulates_what_neither_hardware_nor_the_probe_can_see(self):
        program = self.compile("record/brief.c", "-static")
        hardware = self.hotline("record", "--cache=hardware", program, status=None)
        said = self.hotline("record", "--cache", program).stderr
        method = self.report()["event"]["method"]
        if hardware.returncode == 0:
            self.assertEqual((method, "hardware counter" in said), ("hardware", True))
        else:
            self.assertIn("--cache=sim", hardware.stderr)
            self.assertIn("cannot probe for misses: ", said)
            self.assertIn("cannot take it: it is statically linked", said)
            self.assertEqual((method, "times slower" in said), ("simulated", True))


if __name__ == "__main__":
    harness.main()
