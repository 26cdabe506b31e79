"""Skid correction: planted samples in known code, and a real recording."""

import platform
import re

import harness
import profile_file as pf
import recording

# For each culprit: where a sample lands, and where it belongs.
CREDITS = {
    pf.PREVIOUS: dict(
        _start="_start", head="head", store="load", after="branch", lone="leap", back="back"
    ),
    pf.LOAD: dict(late="load", after="load", lone="load", load="load", edge="copy", far="far"),
    pf.MEMORY: dict(late="store", store="load", back="back"),
    pf.BRANCH: dict(after="branch", leap="branch", lone="leap", late="late"),
}


class Planted(harness.Case):
    def build(self, source="skid.s", target="x86_64-linux-gnu"):
        harness.require("clang", "ld.lld", "llvm-nm")
        self.binary = self.dir / "skid"
        self.run_command(
            "clang", f"--target={target}", "-fuse-ld=lld", "-nostdlib", "-static",
            *(["-march=armv8.1-a"] if "aarch64" in target else []),
            "-Wl,--image-base=0,-z,separate-code,--build-id=none",
            harness.WORKLOADS / source, "-o", self.binary,
        )  # fmt: skip
        symbols = map(str.split, self.run_command("llvm-nm", self.binary).stdout.splitlines())
        self.labels = {name: int(address, 16) for address, _, name in symbols}

    def save(self, labels, culprit, precision=pf.SKIDS, name="hotline.data", unit=pf.COUNT):
        """The Nth label gets 2^N samples, so that every sum tells its parts."""
        status = self.binary.stat()
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "e", unit, pf.HARDWARE, pf.USER, 1, 0, precision, culprit)
        identity = (b"", status.st_size, status.st_mtime_ns)
        profile.put(pf.MODULE, 1, pf.FILE, str(self.binary), *identity)
        profile.samples({self.labels[label]: 2**n for n, label in enumerate(labels)})
        return profile.save(self.dir / name)

    def credited(self, labels, *flags):
        rows = self.report("--by", "address", *flags)["rows"]
        names = {hex(address): name for name, address in self.labels.items()}
        return {
            label: names.get(row["address"])
            for n, label in enumerate(labels)
            for row in rows
            if row["samples"] >> n & 1
        }

    def check_credits(self):
        for culprit, expected in CREDITS.items():
            self.save(expected, culprit)
            self.assertEqual(self.credited(expected), expected)

    def test_x86_64(self):
        self.build()
        self.check_credits()
        self.save(["copy"], pf.PREVIOUS)
        self.assertEqual(self.credited(["copy"]), {"copy": "copy"})

    def test_arm64(self):
        self.build("skid_arm64.s", "aarch64-linux-gnu")
        self.check_credits()

    def test_time_goes_to_the_instruction_that_stalled(self):
        self.build()
        expected = {
            "store": "load",
            "middle": "step",  # the way into the loop is not the way that stalled
            "probe": "match",  # behind a comparison that was fused with its branch
            "found": "match",
            "skipped": "skipped",  # the load before it may never have run
            "step": "step",
            "after": "after",
            "back": "back",
            "copy": "copy",
        }
        self.save(expected, pf.NO_CULPRIT, unit=pf.NS)
        self.assertEqual(self.credited(expected), expected)

    def test_time_in_the_kernel_stays_on_what_entered_it(self):
        self.build()
        status = self.binary.stat()
        for with_stacks in False, True:
            profile = pf.Profile()
            profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER_AND_KERNEL)
            profile.put(pf.MODULE, 1, pf.FILE, str(self.binary), b"", status.st_size,
                        status.st_mtime_ns)  # fmt: skip
            planted = ("resumed", pf.IN_KERNEL), ("faults", pf.IN_KERNEL), ("faults", pf.IN_USER)
            for n, (label, state) in enumerate(planted):
                if with_stacks:
                    profile.stack([self.labels[label]], 2**n, state=state)
                else:
                    profile.samples({self.labels[label]: 2**n}, state=state)
            profile.save(self.dir / "hotline.data")
            expected = {"call": "skipped", "fault": "faults", "stall": "resumed"}
            self.assertEqual(self.credited(expected), expected)
            listing = self.hotline("annotate", "--asm").stdout
            for share, label in ("14.3", "skipped"), ("28.6", "faults"), ("57.1", "resumed"):
                self.assertRegex(listing, rf"{share}%.* (0x)?{self.labels[label]:x} ")

    def test_arm64_time_stays_on_a_load(self):
        self.build("skid_arm64.s", "aarch64-linux-gnu")
        expected = dict(store="load", load="load")
        self.save(expected, pf.NO_CULPRIT, unit=pf.NS)
        self.assertEqual(self.credited(expected), expected)

    def test_modes(self):
        self.build()
        for precision, culprit, mode, expected in (
            (pf.SKIDS, pf.LOAD, "off", "late"),
            (pf.SKIDS, pf.LOAD, "on", "load"),
            (pf.CONSTANT_SKID, pf.LOAD, "auto", "load"),
            (pf.SKIDS, pf.NO_CULPRIT, "auto", "late"),
            (pf.SKIDS, pf.NO_CULPRIT, "ON", "nop"),
            (pf.GUARANTEED, pf.LOAD, "on", "late"),
            (pf.SKIDS, 99, "auto", "late"),
        ):
            self.save(["late"], culprit, precision)
            self.assertEqual(self.credited(["late"], "--skid", mode), {"late": expected})
        self.assertIn("auto, on or off", self.hotline("report", "--skid=x", status=2).stderr)

    def test_correction_is_labelled(self):
        self.build()
        self.save(["head", "late"], pf.LOAD)
        text = self.hotline("report", "--by", "line", "--verbose").stdout
        self.assertIn("so 66.7% is credited to the nearest earlier load", text)
        self.assertNotIn("corrected", self.hotline("report", "-v", "--skid=off").stdout)

    def test_precise_samples_are_not_moved_with_others(self):
        self.build()
        files = self.save(["late"], pf.LOAD), self.save(["late"], pf.LOAD, pf.GUARANTEED, "other")
        event = self.report(*files, "--by", "address")["event"]
        self.assertEqual((event["precision"], event["skid_correction"]), ("mixed precision", None))


class Recorded(recording.Case):
    def setUp(self):
        super().setUp()
        if platform.machine() != "x86_64":
            self.skipTest("only x86-64 is known to interrupt just after the slow instruction")

    def test_time_goes_to_the_line_that_stalls(self):
        """Each stall takes over ten times as long as the rest of its loop."""
        source = harness.WORKLOADS / "stalls.c"
        for compiler, level in (("gcc", "-O2"), ("gcc", "-O0"), ("clang", "-O2")):
            self.record(self.compile(source, level, compiler=compiler), stdout="")
            for function in ("chase", "search", "exchange"):
                with self.subTest(compiler=compiler, level=level, function=function):
                    rows = self.report("--by", "line", "--function", function)["rows"]
                    self.assertEqual(rows[0]["line"], harness.line_of(source, function.upper()))

    def test_no_line_is_credited_that_never_ran(self):
        harness.require("valgrind")
        source = harness.WORKLOADS / "stalls.c"
        program = self.compile(source)
        self.run_command(
            "valgrind", "--tool=callgrind", "--callgrind-out-file=exact", "--compress-pos=no",
            "--toggle-collect=skip", program, "skip",
        )  # fmt: skip
        counts = (self.dir / "exact").read_text()
        ran = {int(line) for line in re.findall(r"^(\d+) [1-9]", counts, re.MULTILINE)}
        self.assertNotIn(harness.line_of(source, "NEVER"), ran)
        self.record(program, stdout="")
        rows = self.report("--by", "line", "--function", "skip", "--top", "all")["rows"]
        self.assertTrue(rows)
        self.assertLessEqual({row["line"] for row in rows}, ran)


if __name__ == "__main__":
    harness.main()
