"""hotline export: each format is read back by the tool that it is for."""

import json
import os
import pty
import re
import subprocess
import unittest
from collections import Counter

import harness
import profile_file as pf
import recording

NODE_MODULES = harness.BUILD_DIR / "readers" / "node_modules"
VALIDATE = """
const [Ajv, schema] = process.argv.slice(1).map(require);
const validate = new Ajv({strict: false}).compile(schema);
if (!validate(JSON.parse(require("fs").readFileSync(0)))) throw validate.errors;
"""
CLOCK, FAULTS = 1, 2
MS = 10**6
# Each name, and how the formats spell it.
ODD_NAMES = {
    "a;b": "a;b",
    "two\nfn=lines": "two\\x0afn=lines",
    "(1) x": "(1) x",
    "(anonymous namespace)::f(int, char)": "(anonymous namespace)::f(int, char)",
    " ": "\\x20",
    "# lambda 12": "# lambda 12",
    'bad\udcff"\\': 'bad\ufffd"\\',
}


class ExportCase(harness.Case):
    def start(self, method=pf.SOFTWARE, command="./demo"):
        profile = pf.Profile(command)
        profile.put(pf.EVENT, CLOCK, "task-clock", pf.NS, method, pf.USER, 0, 1000)
        profile.put(pf.EVENT, FAULTS, "page-faults", pf.COUNT, method, pf.USER, 1)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "first")
        profile.put(pf.THREAD, 2, 1, 10, 11, "demo", "second\n\udcff")
        return profile

    def save(self, profile):
        return profile.save(self.dir / "hotline.data")

    def name_functions(self, profile, names):
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        addresses = [16 * n for n, _ in enumerate(names, 1)]
        for address, name in zip(addresses, names):
            profile.put(pf.SYMBOL, 1, address, 16, name)
        return addresses

    def save_stacks(self):
        """With recursion, two threads, a cut stack and two events."""
        profile = self.start()
        main, walk, visit, leaf = self.name_functions(profile, ["main", "walk", "visit", "leaf"])
        profile.stack([main], 1, MS)
        profile.stack([main, walk, leaf], 20, MS)
        profile.stack([main, walk, leaf + 1], 10, MS, thread=2)
        profile.stack([main, walk, visit, walk, walk], 400, MS)
        profile.stack([visit, leaf], 5000, MS, cut=True)
        profile.stack([main, visit], 7, 3, event=FAULTS)
        self.save(profile)

    def save_odd_names(self):
        profile = self.start(command="./demo\nevents: x \udcff")
        for count, address in enumerate(self.name_functions(profile, ODD_NAMES), 1):
            profile.samples({address: count}, MS)
        self.save(profile)
        return {name: count for count, name in enumerate(ODD_NAMES.values(), 1)}

    def add_binary(self, profile, binary, module=1):
        """Returns the file offset of each symbol in the text section."""
        harness.require("nm", "objdump")
        status = binary.stat()
        profile.put(pf.MODULE, module, pf.FILE, str(binary), b"", status.st_size,
                    status.st_mtime_ns)  # fmt: skip
        sections = self.run_command("objdump", "-h", binary).stdout
        _, address, _, offset = re.search(r" \.text (.*)", sections)[1].split()[:4]
        lines = self.run_command("nm", "--defined-only", binary).stdout.splitlines()
        shift = int(offset, 16) - int(address, 16)
        return {name: int(value, 16) + shift for value, _, name in map(str.split, lines)}

    def build(self, source, *flags, **options):
        return self.compile(source, "-Wl,--build-id=none", *flags, **options)

    def save_inlined(self, method=pf.SOFTWARE):
        """Without stacks."""
        profile = self.start(method)
        symbols = self.add_binary(profile, self.build("symbols/inlined.c"))
        profile.samples({symbols["probe"]: 9}, MS)
        self.save(profile)

    def export(self, form, *arguments, **options):
        self.out = self.dir / f"out.{form}"
        return self.hotline("export", "--format", form, "-o", self.out, *arguments, **options)

    def folded(self, *arguments):
        lines = self.hotline("export", "--format", "folded", *arguments).stdout.splitlines()
        stacks = {stack: int(value) for stack, value in (s.rsplit(" ", 1) for s in lines)}
        self.assertEqual(len(stacks), len(lines))
        return stacks

    def read(self, *command):
        result = self.run_command(*command)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def pprof(self, *flags):
        harness.require("go")
        return self.read("go", "tool", "pprof", *flags, self.out)

    def pprof_top(self, *flags, unit="ms"):
        """Self and inclusive values by name."""
        text = self.pprof("-top", "-nodefraction=0", f"-unit={unit}", *flags)
        rows = re.findall(r"^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+%  (.*)$", text, re.M)
        return {name: (int(own), int(total)) for own, total, name in rows}

    def annotate(self, *flags, event="task_clock_ns"):
        harness.require("callgrind_annotate")
        text = self.read(
            "callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
            f"--show={event}", f"--sort={event}", *flags, self.out,
        )  # fmt: skip
        rows = re.findall(r"^ *([\d,]+) +[^:\n]+:(.*?)(?: \[\S+\])?$", text, re.M)
        return {name: int(value.replace(",", "")) for value, name in rows if value != "0"}

    def gprof(self, binary):
        """The unit of the columns, and self values by function."""
        harness.require("gprof")
        text = self.read("gprof", "-b", binary, self.out)
        rows = re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) +(\w+)$", text, re.M)
        unit = re.search(r"counts as \S+ (.*)\.", text)[1]
        return unit, {name: float(value) for value, name in rows}

    def speedscope(self):
        """The unit and the stacks of each profile, by name."""
        harness.require("node")
        schema = NODE_MODULES / "speedscope/dist/release/file-format-schema.json"
        if not schema.exists():
            raise unittest.SkipTest("speedscope is not installed; ./bootstrap check installs it")
        text = self.out.read_text(encoding="utf-8")
        self.run_command("node", "-e", VALIDATE, NODE_MODULES / "ajv", schema, input=text)
        file = json.loads(text)
        names = [frame["name"] for frame in file["shared"]["frames"]]
        profiles = {}
        for profile in file["profiles"]:
            stacks = Counter()
            for frames, weight in zip(profile["samples"], profile["weights"]):
                stacks[";".join(names[frame] for frame in frames)] += weight
            self.assertEqual(profile["endValue"] - profile["startValue"], sum(stacks.values()))
            profiles[profile["name"]] = (profile["unit"], stacks)
        return profiles


CLOCK_STACKS = {
    "main": MS,
    "main;walk;leaf": 30 * MS,
    "main;walk;visit;walk;walk": 400 * MS,
    "[cut];visit;leaf": 5000 * MS,
}
SELF_AND_INCLUSIVE_MS = {
    "main": (1, 431),
    "walk": (400, 430),
    "visit": (0, 5400),
    "leaf": (5030, 5030),
    "[cut]": (0, 5000),
}


class Folded(ExportCase):
    def test_stacks(self):
        self.save_stacks()
        self.assertEqual(self.folded(), CLOCK_STACKS)
        self.assertEqual(self.folded("-e", "page-faults"), {"main;visit": 21})
        self.assertEqual(self.folded("hotline.data", "hotline.data"), CLOCK_STACKS)
        (self.dir / "hotline.data").rename(self.dir / "earlier.data")
        self.save_stacks()
        self.assertEqual(self.folded("hotline.data", "earlier.data")["main"], 2 * MS)
        said = self.export("folded").stderr
        self.assertIn("task-clock: 92.1% of the stacks are cut short", said)
        self.assertRegex(said, r"exported task-clock \(5.43\d* s, in ns\)\n")

    def test_inlined(self):
        self.save_inlined()
        self.assertEqual(self.folded("--skid=off"), {"outer;middle;leaf": 9 * MS})

    def test_names(self):
        expected = {name: count * MS for name, count in self.save_odd_names().items()}
        expected["a\\x3bb"] = expected.pop("a;b")
        expected["\\x23 lambda\\x2012"] = expected.pop("# lambda 12")
        self.assertEqual(self.folded(), expected)


class Pprof(ExportCase):
    def test_stacks(self):
        self.save_stacks()
        self.export("pprof")
        self.assertEqual(self.pprof_top(), SELF_AND_INCLUSIVE_MS)
        for index, value in ("page-faults", 21), ("page-faults_samples", 7):
            self.assertEqual(
                self.pprof_top(f"-sample_index={index}", unit="count"),
                {"visit": (value, value), "main": (0, value)},
            )
        self.assertEqual(self.pprof_top("-tagfocus=thread=second")["leaf"], (10, 10))
        self.assertIn("start with [cut]", self.pprof("-comments"))

    def test_inlined_and_simulated(self):
        self.save_inlined(pf.SIMULATED)
        self.export("pprof")
        self.assertEqual(
            self.pprof_top(), {"leaf (inline)": (9, 9), "middle (inline)": (0, 9), "outer": (0, 9)}
        )
        line = harness.line_of(harness.WORKLOADS / "symbols/inlined.h", "MIDDLE")
        text = self.pprof("-top", "-lines")
        self.assertRegex(text, rf"middle \S+/inlined.h:{line} ")
        self.assertIn("File: inlined\n", text)
        self.assertIn("Type: task-clock:simulated\n", text)

    def test_names(self):
        expected = {name: (count, count) for name, count in self.save_odd_names().items()}
        self.export("pprof")
        self.assertEqual(self.pprof_top(), expected)


class Callgrind(ExportCase):
    def test_stacks(self):
        self.save_stacks()
        self.export("callgrind")
        expected = SELF_AND_INCLUSIVE_MS.items()
        self.assertEqual(self.annotate(), {name: own * MS for name, (own, _) in expected if own})
        self.assertEqual(
            self.annotate("--inclusive=yes"),
            {"[all]": 5431 * MS, **{name: total * MS for name, (_, total) in expected}},
        )
        self.assertEqual(self.annotate(event="page_faults"), {"visit": 21})
        self.assertEqual(set(re.findall(r"calls=(\d+)", self.out.read_text())), {"1"})

    def test_inlined_and_simulated(self):
        self.save_inlined(pf.SIMULATED)
        self.export("callgrind")
        self.assertEqual(
            self.annotate("--inclusive=yes", event="task_clock_simulated_ns"),
            dict.fromkeys(["[all]", "outer", "middle", "leaf"], 9 * MS),
        )
        text = self.run_command("callgrind_annotate", "--auto=yes", self.out).stdout
        self.assertRegex(text, r"\n *9,000,000 .*LEAF")

    def test_names(self):
        expected = {name: count * MS for name, count in self.save_odd_names().items()}
        self.export("callgrind")
        self.assertEqual(self.annotate(), expected)


class Speedscope(ExportCase):
    def test_stacks(self):
        self.save_stacks()
        self.export("speedscope")
        first = {**CLOCK_STACKS, "main;walk;leaf": 20 * MS}
        second = {"main;walk;leaf": 10 * MS}
        self.assertEqual(
            self.speedscope(),
            {
                "task-clock, all threads": ("nanoseconds", CLOCK_STACKS),
                "task-clock, thread first (10)": ("nanoseconds", first),
                "task-clock, thread second\\x0a\ufffd (11)": ("nanoseconds", second),
                "page-faults, all threads": ("none", {"main;visit": 21}),
            },
        )

    def test_names(self):
        expected = {name: count * MS for name, count in self.save_odd_names().items()}
        self.export("speedscope")
        self.assertEqual(self.speedscope()["task-clock, all threads"][1], expected)


class Unplaced(ExportCase):
    MILLISECONDS = {"heavy": 200, "[kernel]": 400, "[unsampled]": 300, "[lost]": 100}

    def save_second(self, *flags):
        binary = self.build("export/callers.c", "-O0", *flags)
        profile = self.start()
        profile.samples({self.add_binary(profile, binary)["heavy"]: 200}, MS)
        profile.unplaced(400 * MS, pf.IN_KERNEL)
        profile.put(pf.TOTALS, CLOCK, 200, 200 * MS, 100, 0, 1000 * MS)
        self.save(profile)
        self.nanoseconds = {name: value * MS for name, value in self.MILLISECONDS.items()}
        return binary

    def test_folded_and_callgrind(self):
        self.save_second()
        self.assertEqual(self.folded(), self.nanoseconds)
        self.export("callgrind")
        self.assertEqual(self.annotate(), self.nanoseconds)

    def test_pprof(self):
        self.save_second()
        self.export("pprof")
        self.assertEqual(self.pprof_top(), {k: (v, v) for k, v in self.MILLISECONDS.items()})
        self.assertEqual(set(self.pprof_top("-tagfocus=thread=first")), {"heavy", "[kernel]"})

    def test_speedscope(self):
        self.save_second()
        self.export("speedscope", "-e", "task-clock,")
        self.assertEqual(
            self.speedscope(), {"task-clock, all threads": ("nanoseconds", self.nanoseconds)}
        )

    def test_gprof_has_no_such_rows_but_the_same_shares(self):
        harness.require("gprof")
        for flags in ("-fPIE", "-pie", "-Wl,-z,noseparate-code"), ("-fno-PIE", "-no-pie"):
            binary = self.save_second(*flags)
            self.export("gmon")
            for by_line in [], ["-l"]:
                text = self.read("gprof", "-b", "-p", *by_line, binary, self.out)
                rows = re.findall(r"^ *([\d.]+) +[\d.]+ +[\d.]+ +(\S+)", text, re.M)
                self.assertEqual(rows, [("20.00", "heavy")])

    def test_annotate(self):
        self.save_second()
        text = self.hotline("annotate").stdout
        self.assertEqual(re.findall(r"^Function +(\S+)", text, re.M), ["heavy"])
        self.assertEqual(
            re.findall(r"([\d.]+)%.* (in all|\[\w+\])$", text, re.M),
            [("20.0", "in all"), ("40.0", "[kernel]"), ("30.0", "[unsampled]"), ("10.0", "[lost]")],
        )


class Gmon(ExportCase):
    def test_seconds_and_counts_past_16_bits(self):
        for flags in ("-fPIE", "-pie"), ("-fno-PIE", "-no-pie"):
            binary = self.build("export/callers.c", "-O0", *flags)
            profile = self.start()
            at = self.add_binary(profile, binary)
            profile.samples({at["heavy"]: 90000, at["light"]: 1250}, MS)
            # Each function's last byte, which at -O0 may share a bin with the next one's first.
            ends = {at["heavy"] - 1: 70001, at["light"] - 1: 5, at["main"] - 1: 3}
            profile.samples(ends, event=FAULTS)
            self.save(profile)
            self.export("gmon")
            self.assertEqual(self.gprof(binary), ("seconds", {"heavy": 90, "light": 1.25}))
            self.export("gmon", "-e", "page-faults")
            self.assertEqual(
                self.gprof(binary), ("page-faults", {"touch": 70001, "heavy": 5, "light": 3})
            )

    def test_counts_past_32_bits(self):
        binary = self.build("export/callers.c", "-O0")
        profile = self.start()
        at = self.add_binary(profile, binary)
        profile.samples({at["heavy"]: 12 * 10**9, at["light"]: 4000}, event=FAULTS)
        self.save(profile)
        self.export("gmon", "-e", "page-faults")
        self.assertEqual(self.gprof(binary), ("1e3 events", {"heavy": 12 * 10**6, "light": 4}))

    def test_choice_of_binary(self):
        program = self.build("export/callers.c", "-O0")
        library = self.build("export/callers.c", "-O0", "-shared", "-fPIC", output="libx.so")
        profile = self.start()
        profile.samples({self.add_binary(profile, program)["heavy"]: 1000}, MS)
        profile.samples({self.add_binary(profile, library, 2)["light"]: 3000}, MS, module=2)
        self.save(profile)
        self.assertIn(f"{program}; 75.0% lay outside", self.export("gmon").stderr)
        self.assertEqual(self.gprof(program)[1], {"heavy": 1})
        said = self.export("gmon", "--region", "[no region]").stderr
        self.assertIn("lay outside it or the chosen regions", said)
        for name in "./libx.so", "libx.*":
            self.assertIn("25.0% lay outside", self.export("gmon", "--binary", name).stderr)
            self.assertEqual(self.gprof(library)[1], {"light": 3})
        self.assertIn("matches 2", self.export("gmon", "--binary", "*", status=1).stderr)
        self.build("export/callers.c", "-O1")
        self.assertIn("this build", self.export("gmon", "--binary", program, status=1).stderr)
        self.assertIn(str(program), self.export("gmon", status=1).stderr)
        self.assertEqual(self.gprof(library)[1], {"light": 3})


class Recorded(ExportCase):
    def test_page_faults_with_stacks(self):
        if not recording.perf_events_allowed():
            self.skipTest("perf_event_open is denied to this user")
        binary = self.compile("export/callers.c", "-O1", "-fomit-frame-pointer")
        flags = "-g", "-e", "page-faults", "-c", "1"
        self.hotline("record", *flags, "--", binary, **recording.on_one_core())
        stacks = self.folded()
        in_touch = {s.split(";main;")[1]: n for s, n in stacks.items() if s.endswith(";touch")}
        (event,) = self.report()["events"]
        heavy, light = in_touch.pop("heavy;touch"), in_touch.pop("light;touch")
        self.assertEqual(in_touch, {})
        self.assertEqual(sum(stacks.values()), event["samples"])
        self.assertTrue(30 - event["lost"] <= heavy <= 30, stacks)
        self.assertTrue(10 - event["lost"] <= light <= 10, stacks)
        self.export("gmon", "--binary", binary)
        self.assertEqual(self.gprof(binary)[1]["touch"], heavy + light)
        self.export("callgrind")
        self.assertEqual(self.annotate("--inclusive=yes", event="page_faults")["heavy"], heavy)
        self.export("pprof")
        self.assertEqual(self.pprof_top(unit="count")["light"], (0, light))
        self.export("speedscope")
        self.assertEqual(self.speedscope(), {"page-faults, all threads": ("none", stacks)})


class Command(ExportCase):
    def test_usage(self):
        self.save_stacks()
        for arguments, cause in (
            ([], "choose a --format"),
            (["--format", "svg"], "'svg'"),
            (["--format", "pprof", "--binary", "x"], "only for gmon"),
            (["--format", "folded", "-e", "task-clock,page-faults"], "holds one event"),
        ):
            result = self.hotline("export", *arguments, status=2)
            self.assertIn(cause, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_no_binary_output_on_a_terminal(self):
        if harness.lacks("PROTOBUF_C"):
            self.skipTest("pprof is left out")
        self.save_stacks()
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        result = subprocess.run(
            [harness.HOTLINE, "export", "--format", "pprof"], cwd=self.dir, stdout=ends[1],
            stderr=subprocess.PIPE, timeout=harness.HANG_SECONDS, check=False,
        )  # fmt: skip
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"name a file with -o", result.stderr)

    def test_no_samples(self):
        self.save(self.start())
        self.assertEqual(self.folded(), {})
        self.assertIn("no program has", self.export("gmon", status=1).stderr)
        self.export("callgrind")
        self.assertEqual(self.annotate(), {})
        self.export("pprof")
        self.assertIn("task-clock/nanoseconds", self.pprof("-raw"))
        self.export("speedscope")
        self.assertEqual(self.speedscope()["task-clock, all threads"], ("nanoseconds", {}))


if __name__ == "__main__":
    harness.main()
