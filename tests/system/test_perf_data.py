"""perf.data files that this machine cannot record: real counters, other machines, and damage."""

import json
import os
import shutil
import struct
from pathlib import Path

import harness
import perf_file as pf
from symbols import SymbolCase

SOURCE = harness.WORKLOADS / "commands" / "perf_target.c"
KERNEL_TEXT = 0xFFFFFFFF9A000000
IS_X86 = os.uname().machine == "x86_64"


class Case(SymbolCase):
    """In a position-independent program, a function's address is its offset in the file."""

    def setUp(self):
        super().setUp()
        self.env["HOME"] = str(self.dir)
        self.env.pop("PERF_BUILDID_DIR", None)
        self.binary = self.compile(SOURCE, "-O0", "-fpie", "-pie", "-Wl,--build-id")
        self.build_id = pf.build_id_of(self.binary)
        self.at = {name: pf.BASE + offset for name, offset in self.symbols(self.binary).items()}

    def begin(self, *events, **options):
        file = pf.PerfFile(*events, **options)
        file.name("app")
        file.map(self.binary, offset=(self.at["_start"] - pf.BASE) & ~0xFFF)
        file.list_binary(self.binary, self.build_id)
        return file

    def write(self, data):
        (self.dir / "perf.data").write_bytes(data if isinstance(data, bytes) else data.as_file())

    def values(self, data, *options, key="function"):
        self.write(data)
        rows = self.report("perf.data", "--top", "all", *options)["rows"]
        return {row[key]: row["value"] for row in rows if row["value"]}

    def text(self, *options):
        return " ".join(self.hotline("report", "perf.data", *options).stdout.split())

    def stacks(self, file):
        self.write(file)
        lines = self.hotline("export", "--format", "folded", "perf.data").stdout.splitlines()
        return [line.rsplit(" ", 1)[0] for line in lines]

    def put_in_cache(self, build_id, name):
        path = self.dir / ".debug" / ".build-id" / build_id[:1].hex() / build_id[1:].hex() / name
        path.parent.mkdir(parents=True)
        return path


class Layouts(Case):
    def test_every_container_and_every_field(self):
        fields = pf.BASIC | pf.ID | pf.STREAM_ID | pf.CPU | pf.RAW | pf.BRANCHES | pf.DATA_SRC
        kinds = pf.BRANCH_ANY | pf.BRANCH_HW_INDEX | pf.BRANCH_COUNTERS
        dummy = pf.Event("dummy:u", pf.SOFTWARE, pf.DUMMY, fields)
        cycles = pf.Event(fields=fields, branch_kinds=kinds)
        file = self.begin(dummy, cycles)
        file.sample(self.at["add"], cycles, count=300, period=7, branches=[(1, 2)])
        file.sample(self.at["mix"], cycles, period=11)
        for form in file.as_file, file.as_pipe:
            for compression in None, pf.COMPRESSED, pf.COMPRESSED2:
                with self.subTest(form=form.__name__, compression=compression):
                    self.assertEqual(self.values(form(compression)), {"add": 2100, "mix": 11})
                    self.assertNotIn("Warning", self.text())
        self.assertIn("./app 'an argument' (perf.data", self.text("--verbose"))
        self.assertIn("the perf.data that is here", self.hotline("report", status=1).stderr)

    def test_records_take_effect_in_order_of_time(self):
        file = self.begin()
        start = file.now
        file.sample(self.at["add"], count=1000, time=start + 10**9)
        file.sample(self.at["mix"], count=1000, time=start + 3 * 10**9)
        file.name("next", time=start + 2 * 10**9)
        file.sample(self.at["touch"], time=start + 5)
        values = self.values(file)
        self.assertEqual((values["add"], values["touch"]), (10**6, 1000))
        self.assertNotIn("mix", values)

    def test_a_whole_machine(self):
        file = self.begin()
        file.options = ["-ga"]
        made_up = struct.pack("<4IQ", 50, pf.PID, 50, pf.PID, 0)
        file.put(pf.FORK, made_up, pf.MADE_UP_FORK, pid=50)
        file.name("daemon", pid=50, misc=0)
        file.sample(self.at["add"], count=2)
        file.sample(self.at["mix"], pid=50)
        file.sample(KERNEL_TEXT, pid=0, mode=pf.KERNEL, count=7)
        self.assertNotIn("mix", self.values(file))
        by_process = self.values(file, "--by", "process", key="process")
        self.assertEqual(by_process, {"app": 2000, "daemon": 1000, "swapper": 7000})
        self.assertIn("70% of the samples are of idle processors", self.text())
        self.assertIn("perf record -ga --", self.text())


class Events(Case):
    def test_names_and_units(self):
        cases = [
            (pf.Event("cycles:ppp"), "cycles", "count", "hardware"),
            (pf.Event("cpu-clock:u", pf.SOFTWARE, pf.CPU_CLOCK), "cpu-clock", "ns", "software"),
            (pf.Event("", pf.CACHE, 0x10002), "LLC-load-misses", "count", "hardware"),
            (pf.Event("cpu/mem-loads,ldlat=30/P", pf.RAW_EVENT), "mem-loads", "count", "hardware"),
            (pf.Event("", pf.RAW_EVENT, 0x20D1), "r20d1", "count", "hardware"),
            (pf.Event("power:up", pf.TRACEPOINT), "power:up", "count", "software"),
        ]
        for event, *expected in cases:
            file = self.begin(event)
            file.sample(self.at["add"])
            self.write(file)
            found = self.report("perf.data")["event"]
            self.assertEqual([found["name"], found["unit"], found["method"]], expected)

    def test_two_kinds_of_core_add_up_but_an_event_given_twice_does_not(self):
        fields = pf.BASIC | pf.IDENTIFIER
        events = [pf.Event(config=pmu << 32, fields=fields) for pmu in (10, 4, 4)]
        events[2].config = events[0].config
        file = self.begin(*events)
        for event, period in zip(events, (1, 20, 300)):
            file.sample(self.at["add"], event, period=period)
        self.assertEqual(self.values(file), {"add": 21})
        self.assertEqual(self.values(file, "-e", "cycles#2"), {"add": 300})

    def test_a_leaders_samples_carry_its_group(self):
        shared = {"fields": pf.BASIC | pf.ID | pf.READ, "read_format": pf.READ_ID | pf.READ_GROUP}
        file = self.begin(pf.Event(**shared), pf.Event(config=pf.INSTRUCTIONS, period=0, **shared))
        file.sample(self.at["add"], read=[2, 1000, 100, 50, 101])
        file.sample(self.at["mix"], read=[2, 2100, 100, 450, 101])
        self.assertEqual(self.values(file), {"add": 1000, "mix": 1100})
        self.assertEqual(self.values(file, "-e", "instructions"), {"add": 50, "mix": 400})

    def test_losses_count_once(self):
        file = self.begin()
        file.sample(self.at["add"], count=5)
        file.put(pf.LOST, pf.words(100, 3))
        self.assertEqual(self.values(file), {"add": 5000, "[lost]": 3000})
        file.put(pf.LOST_SAMPLES, pf.words(3), time=0)
        self.assertEqual(self.values(file), {"add": 5000, "[lost]": 3000})
        file.put(pf.LOST_SAMPLES, pf.words(1))
        self.assertEqual(self.values(file), {"add": 5000, "[lost]": 4000})

    def test_data_addresses_and_latencies(self):
        fields = pf.BASIC | pf.ADDR | pf.WEIGHT_STRUCT | pf.DATA_SRC
        file = self.begin(pf.Event("cpu/mem-loads/P", pf.RAW_EVENT, fields=fields, precise=2))
        for cycles in 100, 300:
            file.sample(self.at["touch"], address=self.at["table"] + 9, weight=77 << 32 | cycles)
        self.write(file)
        (row,) = self.report("perf.data", "--by", "data")["rows"]
        self.assertEqual((row["data"], row["mean_latency_cycles"]), ("table", 200))


class Stacks(Case):
    def test_branch_records_give_counts(self):
        def has_counts(kinds):
            file = self.begin(pf.Event(fields=pf.BASIC | pf.BRANCHES, branch_kinds=kinds))
            branches = [(self.at["mix"], self.at["mix"])] * 5
            file.sample(self.at["add"], count=10, branches=branches)
            self.write(file)
            self.hotline("fdo", "perf.data", "--binary", self.binary, "--format", "llvm", "-o", "f")
            return "mix:" in (self.dir / "f").read_text()

        self.assertTrue(has_counts(pf.BRANCH_ANY))
        self.assertFalse(has_counts(pf.BRANCH_CALLS))

    def test_branch_records_of_calls_give_stacks(self):
        kinds = pf.BRANCH_CALL_STACK
        file = self.begin(pf.Event(fields=pf.BASIC | pf.BRANCHES, branch_kinds=kinds))
        calls = [(self.at["work"], self.at["add"]), (self.at["main"], self.at["work"])]
        file.sample(self.at["add"], branches=calls)
        self.assertEqual(self.stacks(file), ["main;work;add"])

    def kernel_samples(self):
        file = self.begin(pf.Event(fields=pf.BASIC | pf.CALLCHAIN))
        file.map_kernel(KERNEL_TEXT)
        file.list_binary("[kernel.kallsyms]", b"another kernel build")
        kernel = [pf.IN_KERNEL, KERNEL_TEXT + 0x210, KERNEL_TEXT + 0x110]
        user = [self.at["add"], self.at["work"] + 4]
        file.sample(kernel[1], mode=pf.KERNEL, chain=[*kernel, pf.IN_USER, *user])
        file.sample(kernel[1], mode=pf.KERNEL, chain=[*kernel, pf.USER_DEFERRED, 77])
        file.put(pf.DEFERRED_CHAIN, pf.words(77, 2, *user))
        return file

    def test_kernel_time_goes_to_the_user_function(self):
        self.assertEqual(self.values(self.kernel_samples()), {"add": 2000})
        self.assertIn("kernel functions have no names", self.text())

    def test_another_kernel_is_named_from_perfs_cache(self):
        offsets = {"_stext": 0, "_text": 0, "their_entry": 256, "their_read": 512, "_etext": 768}
        lines = (f"{0xFFFFFFFF81000000 + at:x} T {name}\n" for name, at in offsets.items())
        self.put_in_cache(b"another kernel build", "kallsyms").write_text("".join(lines))
        (stack,) = self.stacks(self.kernel_samples())
        self.assertRegex(stack, r"^work;add;their_entry\S*;their_read")

    def test_another_architecture_has_all_but_dwarf_stacks(self):
        machine, mask, ip = ("aarch64", pf.ARM64_REGISTERS, 32)
        if not IS_X86:
            machine, mask, ip = ("x86_64", pf.X86_REGISTERS, 8)
        event = pf.Event(fields=pf.BASIC | pf.REGS | pf.STACK, registers=mask)
        file = self.begin(event, machine=machine)
        registers = {8: self.at["main"], 32: self.at["main"], ip: self.at["mix"]}
        file.sample(KERNEL_TEXT, mode=pf.KERNEL, registers=registers)
        self.assertEqual(self.values(file), {"mix": 1000})
        self.assertIn(f"DWARF stacks from {machine}", self.text())


class Builds(Case):
    def is_named(self, file, *options):
        file.sample(self.at["add"])
        return "add" in self.values(file, *options)

    def test_a_path_alone_names_nothing(self):
        file = pf.PerfFile()
        file.map(self.binary, inode=self.binary.stat().st_ino)
        self.assertFalse(self.is_named(file))
        self.assertIn("--buildid-mmap", self.text())
        file.list_binary(self.binary, b"x" * 20)
        self.assertFalse(self.is_named(file))

    def test_a_mapping_without_an_inode_goes_by_the_time(self):
        file = pf.PerfFile()
        place = struct.pack("<II", pf.PID, pf.PID) + pf.words(pf.BASE, 1 << 16, 0)
        file.put(pf.MMAP, place + pf.padded(str(self.binary)), pf.USER)
        self.assertFalse(self.is_named(file))
        file.host = os.uname().nodename
        self.assertTrue(self.is_named(file))
        os.utime(self.dir / "perf.data", (1000, 1000))
        self.assertIn("100.0% has no known function", self.text())

    def test_a_perf_map_is_read_only_on_its_host(self):
        file, pid = pf.PerfFile(), os.getpid()
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_text("10000 20 compiled\n10100 20 old\n10100 20 new\n")
        self.addCleanup(path.unlink)
        file.map("//anon", 0x10000, pid=pid)
        file.sample(0x10008, pid=pid)
        file.sample(0x10108, pid=pid, count=500, time=file.now + 10**9)
        self.assertNotIn("compiled", self.values(file))
        file.host = os.uname().nodename
        self.assertEqual(self.values(file).keys() & {"compiled", "old", "new"}, {"compiled"})

    def test_a_jitdump_names_each_function_for_its_time(self):
        file = pf.PerfFile(pf.Event(is_monotonic=True))
        file.host, start, path = os.uname().nodename, file.now, self.dir / f"jit-{pf.PID}.dump"
        dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, pf.PID, start, 0)
        file.map(path, 0x50000)
        file.map("//anon", 0x10000)
        for index, name in enumerate(["old", "new"], 1):
            time = start + index * 10**9
            dump += struct.pack("<IIQII4Q", 0, 80, time, pf.PID, 0, 0x10000, 0x10000, 16, index)
            dump += pf.padded(name) + bytes(16)
            file.sample(0x10008, count=200 * index, time=time + 1000)
        path.write_bytes(dump)
        self.assertEqual(self.values(file), {"old": 200000, "new": 400000})
        file.events[0].is_monotonic = False
        self.assertNotIn("new", self.values(file))
        self.assertIn("-k mono", self.text())

    def test_one_listed_id_does_not_speak_for_two_files(self):
        file = self.begin()
        self.assertTrue(self.is_named(file))
        file.map(self.binary, inode=8, pid=9)
        self.assertFalse(self.is_named(file))

    def test_a_short_id_is_padded(self):
        self.binary = self.compile(SOURCE, "-O0", "-fpie", "-pie", "-Wl,--build-id=md5")
        self.build_id = pf.build_id_of(self.binary)
        self.at["add"] = pf.BASE + self.symbols(self.binary)["add"]
        self.assertTrue(self.is_named(self.begin()))

    def test_copies_are_found_by_id_and_in_a_sysroot(self):
        file = pf.PerfFile()
        file.map("/elsewhere/app", build_id=self.build_id)
        self.assertFalse(self.is_named(file))
        (self.dir / "root" / "elsewhere").mkdir(parents=True)
        shutil.copy(self.binary, self.dir / "root" / "elsewhere" / "app")
        self.assertTrue(self.is_named(file, "--sysroot", "root"))
        shutil.copy(self.binary, self.put_in_cache(self.build_id, "elf"))
        self.assertTrue(self.is_named(file))


class Damage(Case):
    SAMPLE_BYTES = 40

    def recording(self):
        file = pf.PerfFile()
        file.map(self.binary, build_id=self.build_id)
        file.sample(self.at["add"], count=100, period=1)
        return file

    def check(self, data, samples, warning="perf.data is damaged or cut short"):
        self.assertEqual(self.values(data), {"add": samples})
        self.assertIn(warning, self.text())

    def test_a_cut_file_gives_its_whole_records(self):
        file = self.recording()
        end = len(file.as_file(is_finished=False))
        for missing, samples in (-20, 100), (0, 100), (1, 99), (40, 99), (41, 98), (2035, 49):
            with self.subTest(missing):
                self.check(file.as_file()[: end - missing], samples)
        self.check(file.as_pipe()[:-1], 99)
        self.check(file.as_pipe(pf.COMPRESSED)[:-1], 99)
        self.check(file.as_file(is_finished=False), 100, "perf.data has no end record")

    def test_reading_goes_on_after_damage(self):
        whole = self.recording().records[50]
        wrong_size = whole[:6] + struct.pack("<H", 30 * len(whole)) + whole[8:]
        for damaged in bytes(len(whole)), b"\xff" * 13, wrong_size:
            file = self.recording()
            file.records[50] = damaged
            self.check(file.as_file(), 99)

    def test_a_merge_remembers_it(self):
        self.write(self.recording().as_pipe()[:-1])
        self.hotline("merge", "perf.data", "-o", "merged")
        report = json.loads(self.hotline("report", "merged", "--format", "json").stdout)
        self.assertIn("perf.data is damaged", " ".join(report["warnings"]))

    def test_what_cannot_be_read_is_refused_with_its_cause(self):
        whole = self.recording().as_file()
        trace, counts = self.begin(), self.begin(pf.Event(period=0))
        trace.records.append(pf.record(pf.AUX_TRACE, pf.words(8, 0, 0, 0, 0)) + bytes(8))
        cases = [
            (b"2ELIFREP" + whole[8:], "big-endian"),
            (b"PERFFILE" + whole[8:], "first format"),
            (whole[:150], "holds no recording"),
            (trace, "perf inject --itrace"),
            (counts, "no event that perf sampled"),
        ]
        for data, cause in cases:
            self.write(data)
            message = self.hotline("report", "perf.data", status=1).stderr
            self.assertRegex(message, f"^hotline: perf.data .*{cause}.*\n$")


if __name__ == "__main__":
    harness.main()
