"""hotline fdo: each optimizer reads its file, and the counts take effect."""

import itertools
import re
import shutil

import harness
from fdo_formats import (
    BRANCHES, CALLS, FOR_PROFILING, OBJECTS, PSEUDO_PROBES, FdoCase, GccFile, advised, offset,
    read_llvm,
)  # fmt: skip

TENTH = offset("/* a tenth */", "/* choose */")
NINE_TENTHS = offset("/* nine tenths */", "/* choose */")
GCC_FLAGS = ("-funswitch-loops", "-Wl,-q")
SHAPES = harness.WORKLOADS / "inference" / "shapes.cc"
LLVM_19 = "/usr/lib/llvm-19/bin/"


class Clang(FdoCase):
    def check_weights(self, compiler, marks=FOR_PROFILING):
        binary, recording = self.simulate(BRANCHES, compiler, marks)
        result = self.convert(binary, recording, "llvm", output="it's a $profile")
        self.assertNotIn("warning", result.stderr)
        code = self.run_command(
            compiler, "-O2", *advised(result), "-Werror", "-S", "-emit-llvm", "-o-", BRANCHES
        ).stdout
        pairs = re.findall(r'"branch_weights", i32 (\d+), i32 (\d+)', code)
        # The loader adds 1 to each weight, or scales them all.
        odds = [min(int(a), int(b)) / (int(a) + int(b)) for a, b in pairs if int(a) + int(b)]
        self.assertTrue(any(abs(share - 0.1) < 0.002 for share in odds), pairs)
        self.assertRegex(code, r'"function_entry_count", i64 90[01]\b')
        (self.dir / "empty.s").write_text("")
        self.run_command("as", "--noexecstack", "empty.s", "-o", "empty.o")
        self.run_command(compiler, *advised(result), "-Werror", "-shared", "empty.o")

    def test_clang_takes_the_weights(self):
        self.check_weights("clang")

    def test_clang_19_takes_the_weights(self):
        self.check_weights("clang-19")

    def test_both_take_the_weights_of_pseudo_probes(self):
        for compiler in "clang", "clang-19":
            with self.subTest(compiler):
                self.check_weights(compiler, PSEUDO_PROBES)

    def test_lines_calls_and_duplication_factors(self):
        self.convert(*self.simulate(BRANCHES, "clang", FOR_PROFILING), "llvm")
        functions = read_llvm(self.written())
        choose = functions["walk"].call("choose")
        self.assertEqual((choose.count(TENTH), choose.count(NINE_TENTHS)), (100, 900))
        calls = {name: count for (_, name), count in choose.targets.items()}
        self.assertEqual(calls, {"seldom": 100, "often": 900})
        self.assertEqual(functions["often"].entries, 900)
        self.assertEqual(functions["walk"].count(offset("/* never */", "/* walk */")), 0)
        line = offset("/* each round */", "unrolled: start")
        self.assertEqual(functions["unrolled"].count(line), 8000)

    def test_a_block_without_samples_in_a_busy_function_is_cold(self):
        binary = self.compile(BRANCHES, FOR_PROFILING, compiler="clang")
        code = dict(self.instructions(binary, "one_line"))
        places = self.run_command("addr2line", "-e", binary, *map(hex, code)).stdout.splitlines()
        arm = f":{harness.line_of(BRANCHES, '/* a rare arm */')}"
        profile = self.start_profile(binary)
        samples = {at: 100 for at, place in zip(code, places) if arm not in place}
        profile.samples(samples, weight=100_000)
        profile.save(self.dir / "data")
        self.convert(binary, "data", "llvm")
        body = read_llvm(self.written())["one_line"]
        self.assertEqual(body.count(offset("/* a rare arm */", "one_line: start")), 0)
        self.assertGreater(body.count(offset("/* before the line */", "one_line: start")), 0)

    def assert_same_lines(self, ours, theirs):
        self.assertEqual(
            {at: count for at, count in ours.lines.items() if count},
            {at: count for at, count in theirs.lines.items() if count},
        )
        self.assertEqual((ours.targets, ours.checksum), (theirs.targets, theirs.checksum))
        self.assertEqual(ours.inlined.keys(), theirs.inlined.keys())
        for key, body in ours.inlined.items():
            self.assert_same_lines(body, theirs.inlined[key])

    def test_llvm_profgen_makes_the_same_of_our_ranges(self):
        harness.require("llvm-profgen-19")
        builds = (BRANCHES, "clang-19"), (OBJECTS, "clang++-19")
        for build, marks in itertools.product(builds, [FOR_PROFILING, PSEUDO_PROBES]):
            binary, recording = self.simulate(*build, marks)
            _, *arguments = advised(self.convert(binary, recording, "ranges"))
            self.run_command("llvm-profgen-19", *arguments)
            theirs = read_llvm((self.dir / "llvm.prof").read_text())
            self.convert(binary, recording, "llvm")
            ours = read_llvm(self.written())
            self.assertGreaterEqual(len(ours), 3)
            for name, body in ours.items():
                with self.subTest(name):
                    self.assert_same_lines(body, theirs[name])
                    if name != "main":  # no branch in the binary leads there
                        self.assertEqual(body.entries, theirs[name].entries)

    def test_shared_library(self):
        library = self.compile(
            BRANCHES, FOR_PROFILING, "-shared", "-fPIC", compiler="clang", output="libwalk.so"
        )
        self.run_command("clang", library, "-o", "app")
        self.hotline("record", "--cache=sim", "--", "./app")
        self.convert(library, "hotline.data", "llvm")
        functions = read_llvm(self.written())
        calls = functions["walk"].call("choose").targets
        self.assertEqual({name: n for (_, name), n in calls.items()}, {"seldom": 100, "often": 900})
        self.assertEqual(functions["seldom"].entries, 100)


class Gcc(FdoCase):
    def profile(self, *options):
        self.convert(*self.simulate(BRANCHES, "gcc", *GCC_FLAGS), "gcc", *options)
        return GccFile(self.dir / "out")

    def counts_in_dump(self, source, compiler, flags, *more):
        """The counts of each function's blocks, before GCC transforms its loops."""
        result = self.convert(*self.simulate(source, compiler, *flags), "gcc", "--gcc", compiler)
        self.run_command(
            compiler, "-O2", *advised(result), *more, "-fdump-tree-ccp2=dump", "-c", source
        )
        dump = (self.dir / "dump").read_text()
        parts = re.split(r"(?m)^;; Function .*?\(([\w.]+), funcdef_no.*", dump)
        return {
            name: {int(count) for count in re.findall(r"\[count: (\d+)\]", text)}
            for name, text in zip(parts[1::2], parts[2::2])
        }

    def test_gcc_takes_the_counts(self):
        counts = self.counts_in_dump(BRANCHES, "gcc", GCC_FLAGS)
        self.assertLessEqual({0, 100, 900, 1000}, counts["walk"])
        self.assertIn(250, counts["guard_caller"])

    def test_constructors_and_local_functions(self):
        # With no allowance for small functions, only the profile can have the constructor inlined.
        counts = self.counts_in_dump(OBJECTS, "g++", ("-no-pie",), "--param=early-inlining-insns=0")
        self.assertLessEqual({5, 125}, counts["main"])
        self.assertIn(40, counts["_ZN8C4CalledC2Ei"])
        self.assertIn(50, counts["_ZN12_GLOBAL__N_15localEi"])

    def test_a_static_function_in_cxx_keeps_its_counts(self):
        self.assertLessEqual({10_000, 90_000}, self.counts_in_dump(CALLS, "g++", ())["walk"])

    def test_copies_of_a_line_add_up(self):
        line = offset("/* in both copies */", "unswitched: start")
        self.assertEqual(self.profile().functions["unswitched"].count(line), 2000)
        self.assertEqual(self.profile("--copies", "max").functions["unswitched"].count(line), 1000)

    def test_a_statement_without_code_is_counted(self):
        line = offset("/* only a marker */", "/* walk */")
        self.assertEqual(self.profile().functions["walk"].count(line), 1000)

    def test_a_line_with_a_rare_arm_is_hidden_from_gcc_12(self):
        line = offset("/* test and arm */", "one_line: start")
        body = self.profile("--gcc-version", "12").functions["one_line"]
        self.assertNotIn((line, 0), body.lines)
        self.assertEqual(body.count(offset("/* before the line */", "one_line: start")), 1000)
        body = self.profile("--gcc-version", "13").functions["one_line"]
        self.assertEqual(body.count(line), 1000)

    def test_gcc_survives_an_arm_that_never_ran(self):
        binary, recording = self.simulate(BRANCHES, "gcc", *GCC_FLAGS)
        result = self.convert(binary, recording, "gcc")
        self.run_command("gcc", "-O2", *advised(result), BRANCHES, "-o", "faster")
        self.run_command("./faster")

    def test_estimates_are_scaled_for_gcc_12_to_tell_hot_from_cold(self):
        binary = self.compile(BRANCHES, compiler="gcc")
        self.convert(binary, self.sample(binary, "data", unrolled=50), "gcc", "--gcc-version", "12")
        lines = GccFile(self.dir / "out").functions["unrolled"].lines
        self.assertEqual(max(lines.values()), 30000)

    def test_a_split_function_is_joined_where_it_was_inlined(self):
        binary, _ = self.simulate(BRANCHES, "gcc", *GCC_FLAGS)
        self.assertIn("guarded.part.0", self.run_command("nm", binary).stdout)
        profile = self.profile()
        guarded = profile.functions["guard_caller"].call("guarded")
        self.assertEqual(guarded.count(offset("/* in the part */", "guarded: start")), 250)
        self.assertFalse([name for name in profile.names if "." in name])

    def test_versions_hold_the_same_counts(self):
        files = {n: self.profile("--gcc-version", n) for n in ("1", "11.4.0", "2", "13", "3", "16")}
        self.assertEqual([file.version for file in files.values()], [1, 1, 2, 2, 3, 3])
        self.assertEqual(files["1"].functions, files["2"].functions)
        self.assertEqual(files["16"].functions, files["3"].functions)
        for name, has_discriminators in ("2", False), ("13", True):
            lines = [at for body in files[name].functions.values() for at in body.lines]
            self.assertEqual(any(discriminator for _, discriminator in lines), has_discriminators)
        total, largest, most_entries, _, functions = files["3"].summary
        self.assertEqual((largest, most_entries), (8000, 1000))
        self.assertEqual(functions, len(files["3"].functions))
        self.assertEqual(files["3"].cutoffs[0][:2], (10000, 8000))
        self.assertGreater(total, largest)

    def test_gcc_8_gets_working_sets(self):
        profile = self.profile("--gcc-version", "8")
        lines, least = zip(*profile.working_sets)
        self.assertEqual((list(lines), list(least)), (sorted(lines), sorted(least, reverse=True)))
        # The last says what is hot. No line ran ten thousand times as often as another.
        self.assertEqual((least[0], least[-1]), (8000, 2))

    def test_no_entry_count_is_zero(self):
        functions = self.profile("--until", "raw").functions
        self.assertGreater(min(body.entries for body in functions.values()), 0)

    def test_a_long_file_draws_no_warning(self):
        source = BRANCHES.with_name("long_file.c")
        result = self.convert(*self.simulate(source, "gcc"), "gcc")
        self.run_command("gcc", "-O2", *advised(result), "-Werror", "-c", source)


class Gcc16(FdoCase):
    """The rules of its reader. `make check-compilers` tries the reader itself."""

    def profile(self, source=CALLS, compiler="g++", flags=()):
        self.convert(*self.simulate(source, compiler, *flags), "gcc", "--gcc-version", "16")
        return GccFile(self.dir / "out")

    def test_a_location_has_one_inlined_call_or_else_targets(self):
        for name, function in self.profile().functions.items():
            for path, body in function.walk((name,)):
                places = [at for at, _ in body.inlined] + list({at for at, _ in body.targets})
                self.assertEqual(len(places), len(set(places)), path)
                self.assertEqual(len(path), len(set(path)), "recursion stays inlined")

    def test_only_indirect_calls_have_targets(self):
        binary, _ = self.simulate(CALLS, "g++")
        symbols = re.findall(r"(?m)^(\w+) \w (\S*areaEi)$", self.run_command("nm", binary).stdout)
        profile = self.start_profile(binary)
        for at, text in self.instructions(binary, "walk"):
            if call := re.match(r"(?:call|bl)\s+(\w+) <", text):
                profile.branches(at, at, {int(call[1], 16): 500}, weight=50)
            elif re.match(r"call|blr", text):
                profile.branches(at, at, {int(entry, 16): 500 for entry, _ in symbols}, weight=50)
        profile.save(self.dir / "data")
        self.convert(binary, "data", "gcc", "--gcc-version", "16")
        bodies = [body for _, body in GccFile(self.dir / "out").functions["walk"].walk()]
        targets = {name for body in bodies for _, name in body.targets}
        self.assertEqual(targets, {"_ZNK6Square4areaEi", "_ZNK5Point4areaEi"})

    def test_an_inlined_constructor_becomes_a_function(self):
        profile = self.profile()
        self.assertEqual(profile.functions["_ZN5GuardC2Ei"].entries, 100_000)
        self.assertEqual([name for name in profile.names if "5GuardC" in name], ["_ZN5GuardC2Ei"])

    def test_a_cold_inlined_call_joins_the_function_and_a_hot_one_stays(self):
        functions = self.profile().functions
        line = offset("// hot and cold", "// note: start", CALLS)
        self.assertEqual(functions["note"].count(line), 2)
        self.assertEqual(functions["walk"].call("note").count(line), 100_000)

    def test_a_line_that_never_ran_is_known_and_cold(self):
        profile = self.profile(BRANCHES, "gcc", GCC_FLAGS)
        self.assertEqual(profile.functions["walk"].count(offset("/* never */", "/* walk */")), 1)

    def test_hot_starts_at_a_ten_thousandth_of_the_largest_count(self):
        profile = self.profile()
        least = {cutoff: count for cutoff, count, _ in profile.cutoffs}
        self.assertEqual(least[990_000], profile.summary[1] // 10_000)


class Bolt(FdoCase):
    def optimize(self, *options):
        harness.require(LLVM_19 + "llvm-bolt")
        binary, recording = self.simulate(BRANCHES, "gcc", *GCC_FLAGS)
        shutil.copy(binary, self.dir / "app")
        _, *arguments = advised(self.convert("app", recording, "bolt", *options))
        log = self.run_command(
            LLVM_19 + "llvm-bolt", *arguments, "-print-cfg", "-print-only=walk,guarded.part.*"
        ).stdout
        self.run_command("./app.bolt")
        self.assertNotRegex(log, "invalid|stale")
        return log

    def test_bolt_takes_the_branches(self):
        log = self.optimize()
        self.assertRegex(log, r"count: 100\).*count: 900\)|count: 900\).*count: 100\)")
        self.assertRegex(log, r'(?s)"guarded.part.0/1[^}]*Exec Count +: 250\n')
        self.assertEqual(set(re.findall(r"Profile Acc : (\S+)", log)), {"100.0%"})

    def test_computed_gotos_exceptions_and_lines_survive(self):
        harness.require(LLVM_19 + "llvm-bolt")
        binary, recording = self.simulate(SHAPES, "g++", "-fPIE", "-pie", "-Wl,-q")
        shutil.copy(binary, self.dir / "app")
        _, *arguments = advised(self.convert("app", recording, "bolt"))
        self.assertRegex(arguments[-1], r"^-skip-funcs=\w*interprets\w*$")
        self.run_command(LLVM_19 + "llvm-bolt", *arguments)
        self.run_command("./app.bolt")
        symbols = self.run_command("nm", "app.bolt").stdout
        main = re.search(r"(?m)^(\w+) T main$", symbols)[1]
        self.assertIn("shapes.cc:", self.run_command("addr2line", "-e", "app.bolt", main).stdout)

    def test_only_what_can_be_bound_at_once_bypasses_the_plt(self):
        harness.require(LLVM_19 + "llvm-bolt")
        for flags, bypasses in (("-fPIE", "-pie"), True), (("-no-pie", "-Wl,-z,lazy"), False):
            with self.subTest(flags):
                binary, recording = self.simulate(SHAPES, "g++", *flags, "-Wl,-q")
                shutil.copy(binary, self.dir / "app")
                _, *arguments = advised(self.convert("app", recording, "bolt"))
                self.run_command(LLVM_19 + "llvm-bolt", *arguments)
                self.run_command("./app.bolt")
                dynamic = self.run_command("readelf", "-d", "app.bolt").stdout
                self.assertEqual("NOW" in dynamic, bypasses)

    def test_without_edges_bolt_takes_the_blocks(self):
        log = self.optimize("--until", "blocks")
        self.assertTrue(self.written().startswith("no_lbr"))
        counts = {int(count) for count in re.findall(r"Exec Count : (\d+)", log)}
        self.assertTrue(any(count and 9 * count in counts for count in counts), counts)


class BranchRecords(FdoCase):
    def calls_in_walk(self, binary, recording):
        result = self.convert(binary, recording, "llvm")
        self.assertIn("from branch records", result.stderr)
        targets = read_llvm(self.written())["walk"].call("choose").targets
        return {name: count for (_, name), count in targets.items()}

    def trace_walk(self, binary, taken):
        """The stretches of walk that lie between two taken branches of a simulated run."""
        code = dict(self.instructions(binary, "walk"))
        after = dict(zip(code, list(code)[1:]))
        arrivals, leaving = dict.fromkeys(code, 0), {}
        for source, target, count in taken:
            if target in code:
                arrivals[target] += count
            if source in code:
                leaving[source] = target, count
                if code[source].startswith("call"):
                    arrivals[after[source]] += count
        running = []
        for address in code:
            running += [address] * arrivals[address]
            target, count = leaving.get(address, (0, 0))
            for first in set(running[:count]):
                yield first, address, {target: running[:count].count(first)}
            del running[:count]

    def test_synthetic_records(self):
        binary, exact = self.simulate(BRANCHES, "clang", FOR_PROFILING)
        self.convert(binary, exact, "ranges")
        taken = [
            (int(source, 16), int(target, 16), int(count))
            for source, target, count in re.findall(r"(\w+)->(\w+):(\d+)", self.written())
        ]
        profile = self.start_profile(binary)
        for stretch in self.trace_walk(binary, taken):
            profile.branches(*stretch, weight=50)
        profile.save(self.dir / "branches.data")
        calls = self.calls_in_walk(binary, "branches.data")
        self.assertAlmostEqual(calls["often"] / calls["seldom"], 9, delta=0.1)

    def test_real_records(self):
        probe = self.hotline("record", "--fdo=hardware", "--", "true", status=None)
        if probe.returncode:
            self.skipTest(f"no branch records here: {probe.stderr.strip()}")
        binary = self.compile(BRANCHES, FOR_PROFILING, "-DROUNDS=30000000", compiler="clang")
        result = self.hotline("record", "--fdo=hardware", "--", binary)
        if "no sample brought branch records" in result.stderr:
            self.skipTest("this machine accepts branch records and then withholds them")
        calls = self.calls_in_walk(binary, "hotline.data")
        # Even 50 traces hold 200 calls, whose share then has a standard deviation of 0.021.
        self.assertAlmostEqual(calls["seldom"] / sum(calls.values()), 0.1, delta=0.095)


if __name__ == "__main__":
    harness.main()
