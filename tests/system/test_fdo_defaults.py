"""hotline fdo with no options: the binaries, the format and the verdict, and Go and Rust."""

import os
import re

import harness
import profile_file as pf
from fdo_formats import BRANCHES, FdoCase, GccFile, read_llvm

LIBRARY = "int in_library(int n) { int s = 0; while (n--) s += s * n + 3; return s; }\n"


class Modules(FdoCase):
    def record(self, compiler="gcc", in_program=1):
        (self.dir / "library.c").write_text(LIBRARY)
        self.app = self.compile(BRANCHES, compiler=compiler, output="app")
        self.library = self.dir / "libhot.so"
        self.run_command("gcc", "-O2", "-g", "-shared", "library.c", "-o", self.library)
        profile = self.start_profile(self.app)
        notes = self.run_command("readelf", "-n", self.library).stdout
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        profile.put(pf.MODULE, 2, pf.FILE, str(self.library), build_id)
        for module, binary, function, samples in (
            (1, self.app, "often", in_program), (2, self.library, "in_library", 9),
        ):  # fmt: skip
            addresses = [at for at, _ in self.instructions(binary, function)]
            if samples:
                profile.samples(dict.fromkeys(addresses, samples), weight=100_000, module=module)
        profile.save(self.dir / "hotline.data")

    def test_one_file_for_the_compiler_and_one_each_for_bolt(self):
        self.record()
        (self.dir / "app.afdo").write_text("earlier")
        self.assertIn("-fauto-profile=", self.hotline("fdo").stderr)
        self.assertLessEqual({"often", "in_library"}, set(GccFile(self.dir / "app.afdo").functions))
        self.assertEqual((self.dir / "app.afdo.old").read_text(), "earlier")
        self.hotline("fdo", "--binary", self.app, "--binary", self.library, "-o", "out")
        self.assertEqual((self.dir / "out").read_bytes(), (self.dir / "app.afdo").read_bytes())
        self.hotline("fdo", "--format", "bolt")
        self.assertIn("often", (self.dir / "app.fdata").read_text())
        self.assertIn("in_library", (self.dir / "libhot.so.fdata").read_text())

    def test_each_compiler_gets_a_file(self):
        self.record(compiler="clang", in_program=5)
        self.hotline("fdo")
        self.assertIn("often", read_llvm((self.dir / "app.prof").read_text()))
        self.assertIn("in_library", GccFile(self.dir / "libhot.so.afdo").functions)
        self.assertRegex(self.hotline("fdo", "-o", "out").stderr, "warning: .*app is left out")

    def test_time_that_was_left_out_is_not_blamed_on_the_length(self):
        for samples, status in (1, 0), (0, 1):
            self.record(in_program=samples)
            said = self.hotline("fdo", "--binary", self.app, status=status).stderr
            self.assertRegex(said, r"% of the time is in \S*libhot.so, which is left out")
            self.assertNotRegex(said, "record (a longer|at least)")


class SeveralPrograms(FdoCase):
    def convert_two(self, second_name, second_text):
        """Each program has a busy function `work`. Returns what was said, and the functions."""
        source = LIBRARY.replace("in_library", "work") + "int own%d(void) { return 1; }\n"
        recordings = []
        for number, name, text in (1, "one.c", source), (2, second_name, second_text + source):
            path = self.dir / str(number) / name
            path.parent.mkdir(exist_ok=True)
            path.write_text(text % number + "int main(void) { return 0; }\n")
            binary = path.with_name("app")
            self.run_command("gcc", "-O2", "-g", "-fPIE", "-pie", path, "-o", binary)
            recordings.append(self.sample(binary, f"{number}.data", work=9, **{f"own{number}": 9}))
        said = self.hotline("fdo", *recordings, "-o", "out").stderr
        return said, set(GccFile(self.dir / "out").functions)

    def test_different_functions_of_one_name_do_not_add_up(self):
        for name, text in ("two.c", ""), ("one.c", "\n\n"):
            said, functions = self.convert_two(name, text)
            self.assertRegex(said, "both have a function work, .* both are left out")
            self.assertEqual(functions, {"own1", "own2"})

    def test_one_function_from_two_checkouts_does(self):
        said, functions = self.convert_two("one.c", "")
        self.assertNotIn("warning", said)
        self.assertEqual(functions, {"work", "own1", "own2"})

    def test_a_run_in_which_one_got_a_sample_and_no_branch_record(self):
        binary = self.compile(BRANCHES, compiler="gcc")
        start = self.instructions(binary, "often")[0][0]
        for name, module in ("traced", 1), ("sampled", 2):
            profile = self.start_profile(binary)
            profile.put(pf.MODULE, 2, pf.FILE, "/usr/lib/libc.so.6", b"\1")
            profile.samples({start: 1})
            profile.branches(start, start, {0: 50}, module=module, target_module=0)
            profile.save(self.dir / name)
        self.assertIn("from branch records", self.hotline("fdo", "traced", "sampled").stderr)
        clock = self.sample(binary, "clock", often=5)
        self.assertIn("cannot be added up", self.hotline("fdo", "traced", clock, status=1).stderr)

    def test_a_top_folder_that_only_begins_with_lib_is_the_users(self):
        binary = self.compile(BRANCHES, compiler="gcc")
        for folder, is_system in ("/libfoo", False), ("/lib64", True):
            profile = self.start_profile(binary, f"{folder}/no-such-program")
            profile.samples({self.instructions(binary, "often")[0][0]: 9})
            profile.save(self.dir / "hotline.data")
            self.assertEqual("as the system's" in self.hotline("fdo", status=1).stderr, is_system)


class Halves(FdoCase):
    def verdict(self, bursts, first_odds, second_odds):
        """Of two stretches, whose shares in each half are given in percent."""
        binary = self.compile(BRANCHES)
        starts = [self.instructions(binary, name)[0][0] for name in ("often", "seldom")]
        profile = self.start_profile(binary)
        profile.samples({starts[0]: bursts})
        for half, odds in (1, first_odds), (2, second_odds):
            for at, runs in zip(starts, (odds, 100 - odds)):
                profile.put(pf.BRANCHES, 1, 1, 1, at, at, 0, 0, 0, *pf.buckets({0: runs}, 99), half)
        profile.save(self.dir / "hotline.data")
        return self.hotline("fdo").stderr

    def test_agreement_and_bursts_are_both_needed(self):
        self.assertRegex(self.verdict(1000, 80, 75), "good; .* agree on 95% of the counts\n")
        self.assertRegex(self.verdict(1000, 80, 40), "fair; .* on 60%.* at least 8 times")
        self.assertRegex(self.verdict(1000, 90, 10), "thin; .* on 20%")
        self.assertRegex(self.verdict(86, 80, 80), "fair; .* 86 bursts .* at least 4 times")


class Languages(FdoCase):
    def test_go_finds_the_hot_call(self):
        go = os.environ.get("HOTLINE_TEST_GO", "go")
        harness.require(go)
        if "preprofile" not in self.run_command(go, "tool").stdout.split():
            self.skipTest("this Go cannot show what it reads for -pgo; set HOTLINE_TEST_GO")
        source = BRANCHES.with_name("calls.go")
        offset = harness.line_of(source, "the hot call") - harness.line_of(source, "func batch")
        for flags in "", "-s -w":
            self.run_command(go, "build", f"-ldflags={flags}", "-o", "app", source)
            self.hotline("record", "--fdo", "--", "./app")
            self.assertIn("go build -pgo=", self.hotline("fdo").stderr)
            self.hotline("export", "--format", "pprof", "-o", "exported")
            for name in "default.pgo", "exported":
                lines = self.run_command(go, "tool", "preprofile", "-i", name).stdout.splitlines()
                hottest = [*lines[1:3], lines[3].split()[0]]
                self.assertEqual(hottest, ["main.batch", "main.mix", str(offset)])

    def test_rustc_uses_the_profile(self):
        harness.require("rustc")
        (self.dir / "app.rs").write_text(
            "#[no_mangle] #[inline(never)]\npub fn often(n: usize) -> usize {\n"
            "    (0..n).fold(1, |s: usize, i| s.wrapping_mul(i | 3) ^ i)\n}\n"
            "fn main() { std::process::exit(often(std::env::args().count()) as i32) }\n"
        )
        rustc = "env", "RUSTC_BOOTSTRAP=1", "rustc", "-O", "app.rs"
        self.run_command(*rustc, "-Cdebuginfo=1")
        binary = self.dir / "app"
        addresses = [at for at, _ in self.instructions(binary, "often")]
        segments = self.run_command("readelf", "-lW", binary).stdout
        offset, start = re.search(r"LOAD +(\w+) (\w+) .* R E ", segments).groups()
        profile = self.start_profile(binary)
        shift = int(start, 16) - int(offset, 16)
        profile.samples({at - shift: 50 for at in addresses}, weight=100_000)
        profile.save(self.dir / "hotline.data")
        flags = re.search("rebuild with: (.*)", self.hotline("fdo").stderr)[1].split()
        self.run_command(*rustc, *flags, "--emit=llvm-ir")
        self.assertRegex((self.dir / "app.ll").read_text(), r'"function_entry_count", i64 [1-9]')


if __name__ == "__main__":
    harness.main()
