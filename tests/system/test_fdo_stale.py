"""A profile meets another build: other paths, functions of one name, and edited sources."""

import json
import re

import harness
from fdo_formats import PSEUDO_PROBES, FdoCase, GccFile, read_llvm

PLAIN_NAMES = "-fno-unique-internal-linkage-names"

WORK = """\
volatile int sink;

static inline void note(int value)
{
    if (value % 3)
        sink = value;
    sink += 2;
}

__attribute__((noinline)) static void work(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        if (i % 10 == 0) {
            sink = sink * 7;
            continue;
        }

        note(i);
        sink ^= i;
    }
}

void run(int rounds)
{
    work(rounds);
    sink = 0;
}
"""
MAIN = """\
extern volatile int sink;
void run(int rounds);

__attribute__((noinline)) static void OTHER(int rounds)
{
    while (rounds--)
        sink++;
}

int main(int count, char **words)
{
    run(count * 1000);
    OTHER(count * ROUNDS);
}
"""
COMMENTED = WORK.replace("        note(i);", "        /* a\n * b\n */\n        note(i);").replace(
    "    if (value", "    /* a\n * b\n */\n    if (value"
)


class StaleCase(FdoCase):
    def build(self, compiler, *flags, work=WORK, path="a/work.c", other="rest", rounds=20):
        harness.require(compiler)
        (self.dir / path).parent.mkdir(exist_ok=True)
        (self.dir / path).write_text(work)
        (self.dir / "main.c").write_text(MAIN)
        self.run_command(
            compiler, "-O2", "-g", f"-DOTHER={other}", f"-DROUNDS={rounds}", path, "main.c", *flags,
            "-o", "app",
        )  # fmt: skip

    def record(self, form):
        harness.require("valgrind")
        self.hotline("record", "--cache=sim", "-o", "old.data", "--", "./app")
        return self.convert("app", "old.data", form).stderr


class Names(StaleCase):
    def entries_seen_by(self, compiler, advice, path):
        """The entry count that the compiler gives the static function of work.c."""
        flags = re.search("rebuild with: (.*)", advice)[1].split()
        code = self.run_command(compiler, "-O2", *flags, "-S", "-emit-llvm", path, "-o-").stdout
        node = re.search(r"define internal .*work.* !prof (!\d+)", code)[1]
        return int(re.search(rf'{node} = .*"function_entry_count", i64 (-?\d+)', code)[1])

    def test_the_advised_flags_survive_another_path(self):
        for compiler in ("clang", "clang-19"):
            with self.subTest(compiler):
                self.build(compiler, PSEUDO_PROBES, PLAIN_NAMES)
                advice = self.record("llvm")
                self.assertNotIn("static functions", advice)
                self.assertGreater(self.entries_seen_by(compiler, advice, "./a/work.c"), 0)

    def test_unique_names_keep_working_with_a_note(self):
        self.build("clang", PSEUDO_PROBES)
        advice = self.record("llvm")
        self.assertRegex(advice, f"note: static functions .* {PLAIN_NAMES}")
        self.assertGreater(self.entries_seen_by("clang", advice, "a/work.c"), 0)

    def test_the_busier_of_two_namesakes_keeps_its_own_counts(self):
        flags = ("clang-19", PSEUDO_PROBES, PLAIN_NAMES)
        for rounds, name in (20, "work"), (100_000, "rest"):
            with self.subTest(name):
                self.build(*flags, rounds=rounds)
                self.record("llvm")
                alone = read_llvm(self.written())[name]
                self.build(*flags, other="work", rounds=rounds)
                self.record("llvm")
                self.assertEqual(read_llvm(self.written())["work"], alone)

    def test_two_busy_namesakes_are_left_out_aloud(self):
        self.build("clang", "-fdebug-info-for-profiling", other="work", rounds=4000)
        self.assertRegex(self.record("llvm"), "both have a function work, .* both are left out")
        self.assertNotIn("work", read_llvm(self.written()))


class Edits(StaleCase):
    def check(self, name, status):
        result = self.hotline(
            "fdo", name, "--check", "--binary", "app", "--format", "json", status=status
        )
        return {row["function"]: row["cause"] for row in json.loads(result.stdout)["functions"]}

    def counts(self, form):
        return GccFile(self.dir / "out").functions if form == "gcc" else read_llvm(self.written())

    def check_comments(self, form, *flags):
        self.build(*flags)
        use = re.search("rebuild with: (.*)", self.record(form))[1].split()
        for more, work in ((), "\n\n" + WORK), (use, WORK):
            self.build(*flags, *more, work=work)
            self.assertEqual((self.check("out", 0), self.check("old.data", 0)), ({}, {}))

        self.build(*flags, work=COMMENTED)
        for name in "out", "old.data":
            self.assertEqual(self.check(name, 3), {"work": "moved", "note": "moved"})
        self.hotline("fdo", "out", "--check", "--binary", "app", "--fail-above", "100")
        said = self.convert("app", "old.data", form).stderr
        self.assertRegex(said, r"carried the counts over .* 0\.0% no longer fit")
        carried = self.counts(form)
        self.assertEqual(self.check("out", 0), {})
        self.record(form)
        self.assertEqual(carried, self.counts(form))

    def test_comments_with_gcc(self):
        self.check_comments("gcc", "gcc")

    def test_comments_with_clang(self):
        self.check_comments("llvm", "clang", "-fdebug-info-for-profiling")

    def test_pseudo_probes(self):
        self.build("clang-19", PSEUDO_PROBES)
        self.record("llvm")
        self.build("clang-19", PSEUDO_PROBES, work=COMMENTED)
        self.assertEqual(self.check("out", 0), {})
        self.build("clang-19", PSEUDO_PROBES, work=WORK.replace("sink ^= i", "if (sink) sink ^= i"))
        self.assertEqual(list(self.check("out", 3).values()), ["branches"])
        for more in (), (PLAIN_NAMES,):
            self.build("clang-19", PSEUDO_PROBES, *more, path="./a/work.c")
            self.assertIn("renamed", self.check("out", 3).values())
            self.convert("app", "old.data", "llvm")
            self.assertEqual(self.check("out", 0), {})
        self.assertEqual(self.counts("llvm")["work"].call("note").count(1), 900)

    def test_a_renamed_binary_and_what_cannot_be_checked(self):
        self.build("gcc")
        self.record("gcc")
        self.build("gcc", work=COMMENTED)
        (self.dir / "app").rename(self.dir / "new")
        self.assertIn("carried", self.convert("new", "old.data", "gcc").stderr)
        self.build("gcc", "-g0")
        result = self.hotline("fdo", "out", "--check", "--binary", "app", status=4)
        self.assertIn("no line tables", result.stderr)
        (self.dir / "cut").write_bytes((self.dir / "out").read_bytes()[:-40])
        result = self.hotline("fdo", "cut", "--check", "--binary", "new", status=1)
        self.assertIn("cut is damaged", result.stderr)


if __name__ == "__main__":
    harness.main()
