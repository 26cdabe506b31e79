"""hotline fdo: merging, scaling, the verdict, comparisons, and what it refuses."""

import json

import harness
from fdo_formats import BRANCHES, FOR_PROFILING, FdoCase, GccFile, read_llvm


class CommandCase(FdoCase):
    def setUp(self):
        super().setUp()
        self.binary, self.exact = self.simulate(BRANCHES, "clang", FOR_PROFILING)


class Merging(CommandCase):
    def test_weights(self):
        self.convert(self.binary, self.exact, "llvm", f"--weighted-input=2.5,{self.exact}")
        self.assertEqual(read_llvm(self.written())["often"].entries, 900 * 3.5)

    def test_large_counts_fit_branch_weights(self):
        heavy = [f"--weighted-input=1e6,{self.exact}"] * 3
        self.convert(self.binary, self.exact, "llvm", *heavy)
        functions = read_llvm(self.written())
        self.assertEqual(max(functions["unrolled"].lines.values()), 2**30)
        self.assertAlmostEqual(functions["often"].entries / functions["seldom"].entries, 9, 5)

    def test_few_samples_are_not_cold(self):
        self.convert(self.binary, self.sample(self.binary, "few", often=1), "gcc")
        self.assertGreater(GccFile(self.dir / "out").functions["often"].entries, 1000)

    def test_a_recording_of_something_else_is_named_and_skipped(self):
        other = self.sample(self.compile(BRANCHES, output="other"), "other.data", often=1)
        result = self.convert(self.binary, self.exact, "llvm", other)
        self.assertRegex(result.stderr, "warning: .*other.data has no samples in")
        self.assertEqual(read_llvm(self.written())["often"].entries, 900)


class Verdicts(CommandCase):
    def test_density(self):
        self.assertIn("density: exact", self.convert(self.binary, self.exact, "llvm").stderr)
        for samples, verdict in (1, r"fair.*record at least \d times"), (10, "good"):
            recording = self.sample(self.binary, "some", often=samples)
            self.assertRegex(self.convert(self.binary, recording, "llvm").stderr, verdict)

    def test_comparison(self):
        def steps(recording, *options):
            arguments = recording, "--binary", self.binary, "--compare", self.exact, *options
            rows = json.loads(self.hotline("fdo", *arguments, "--format", "json").stdout)["steps"]
            text = [line.split() for line in self.hotline("fdo", *arguments).stdout.splitlines()]
            for row, (step, per_function, whole) in zip(rows, text[-len(rows):]):
                self.assertEqual(step, row["step"])
                self.assertAlmostEqual(float(per_function), row["per_function"], delta=0.001)
                self.assertAlmostEqual(float(whole), row["global"], delta=0.001)
            return rows

        self.assertEqual(steps(self.exact)[-1], {"step": "flow", "per_function": 1, "global": 1})
        rows = steps(self.sample(self.binary, "some", often=5), "--until", "blocks")
        self.assertEqual([row["step"] for row in rows], ["raw", "blocks"])
        self.assertTrue(0 < rows[-1]["global"] < 0.5, rows)

    def test_warnings_about_the_build(self):
        plain = self.compile(BRANCHES, "-gline-tables-only", compiler="clang")
        recording = self.sample(plain, "plain.data", walk=5)
        for form, warning in ("llvm", FOR_PROFILING), ("gcc", "Clang built"), ("bolt", "-Wl,-q"):
            self.assertRegex(self.convert(plain, recording, form).stderr, f"warning: .*{warning}")


class Refusals(CommandCase):
    def refuse(self, binary, recording, message, *options, form="llvm", status=1):
        (self.dir / "out").write_text("earlier")
        result = self.convert(binary, recording, form, *options, status=status)
        self.assertRegex(result.stderr, message)
        self.assertEqual(self.written(), "earlier")

    def test_another_build(self):
        rebuilt = self.compile(BRANCHES, "-O1", output="app")
        message = "another build of app.*build ID.*record again"
        self.refuse(rebuilt, self.exact, message, form="bolt")

    def test_no_samples(self):
        self.refuse(self.binary, self.sample(self.binary, "none"), "no samples.*record a longer")

    def test_no_line_tables(self):
        bare = self.compile(BRANCHES, "-g0")
        recording = self.sample(bare, "bare.data", walk=5)
        for form in "llvm", "gcc":
            self.refuse(bare, recording, "no line tables.*-g", form=form)
        self.convert(bare, recording, "ranges")
        self.run_command("strip", bare)
        self.refuse(bare, recording, "is stripped", form="bolt")

    def test_damaged_pseudo_probes(self):
        probed = self.compile(BRANCHES, "-fpseudo-probe-for-profiling", compiler="clang")
        recording = self.sample(probed, "probed.data", walk=5)
        self.run_command("objcopy", "--dump-section", ".pseudo_probe=whole", probed)
        (self.dir / "cut").write_bytes((self.dir / "whole").read_bytes()[:-1])
        self.run_command("objcopy", "--update-section", ".pseudo_probe=cut", probed)
        self.refuse(probed, recording, "pseudo-probes of .* are damaged")

    def test_comparing_with_samples(self):
        samples = self.sample(self.binary, "some", often=5)
        self.refuse(self.binary, samples, "--cache=sim", "--compare", samples)

    def test_not_gcc(self):
        for program, message in ("clang", "is not GCC"), ("./missing", "cannot run"):
            self.refuse(self.binary, self.exact, message, "--gcc", program, form="gcc")

    def test_usage(self):
        for option in (
            "--weighted-input=0,a", "--weighted-input=nan,a", "--weighted-input=2", "--until=end",
            "--gcc-version=4", "--gcc-version=12", "--format=json", "--event=cycles",
        ):  # fmt: skip
            with self.subTest(option):
                self.refuse(self.binary, self.exact, "^hotline: ", option, status=2)

    def test_the_binary_is_not_overwritten(self):
        result = self.convert(self.binary, self.exact, "llvm", output=self.binary, status=2)
        self.assertIn("is the binary", result.stderr)


if __name__ == "__main__":
    harness.main()
