"""hotline merge, and folders as input."""

import os
import random
import shutil
import stat
import struct

import harness
import profile_file as pf

MS = 10**6
SEEDS = 6
VIEWS = [
    ["report", "--format=json", "-e", "time", *options.split()]
    for options in (
        "",
        "--by address",
        "--by thread",
        "--by process --function f1",
        "--by rank",
        "--sort inclusive",
        "--tree",
        "--time 20ms-130ms",
    )
] + [
    ["report"],
    ["report", "--format=csv", "--by", "data", "-e", "faults"],
    ["export", "--format=folded", "-e", "time"],
    ["html", "-o", "-"],
]


def add_slice(profile, dice, ids, times):
    """`ids` are the file's own for time, faults, the shared module and the generated one."""
    time, faults, shared, generated = ids
    thread = dice.randint(1, 4)  # the last has no record
    places = [(dice.choice([shared, generated]), 16 * dice.randint(1, 4)) for _ in range(3)]
    count, weight = dice.randint(1, 9), dice.choice([MS, 999_983])
    module, offset = dice.choice([places[0], (77, 5)])  # 77 has no record
    profile.stack(places, count, weight, thread, time, cut=dice.random() < 0.2, times=times)
    profile.samples({offset: count}, 1, thread, faults, module, times)
    kind = dice.choice([pf.HEAP, pf.MAPPED_FILE])
    profile.data(offset, kind, {0: count}, 1, (50 * count, count), shared, faults)
    return count


def write_random(path, dice, number, start_ns):
    """Every kind of record, under IDs that clash with those of other files, and some damage."""
    profile = pf.Profile("./app", dice.choice([None, None, 0, 1, 2]), start_ns, "node")
    ids = (*dice.sample(range(4), 2), *dice.sample(range(1, 5), 2))
    time, faults, shared, generated = ids
    profile.put(pf.EVENT, time, "time", pf.NS, pf.SOFTWARE, pf.USER, 0, dice.choice([1000, 99]))
    profile.put(pf.EVENT, faults, "faults", pf.COUNT, pf.SOFTWARE, pf.USER, 1)
    profile.put(pf.MODULE, shared, pf.FILE, f"/gone/lib{dice.randint(0, 1)}.so", b"build")
    profile.put(pf.MODULE, generated, pf.ANONYMOUS, "[jit]")
    for place, name in enumerate(dice.sample(["f1", "f2", "f3", "f4"], 3), 1):
        profile.put(pf.SYMBOL, generated, 16 * place, 16, name)
    for thread in (1, 2, 3):
        profile.put(pf.THREAD, thread, thread // 2, 10 + thread // 2, thread, "app", f"t{thread}")
    slices = [(20 * MS * n, 20 * MS * (n + 1)) for n in range(5) for _ in range(3)]
    samples = sum(add_slice(profile, dice, ids, times) for times in slices)
    counted = dice.choice([0, samples * MS // 2, samples * MS * 2, samples * MS * 3])
    lost, running = dice.randint(0, 5), dice.randint(5, 10)
    profile.put(pf.TOTALS, time, samples, samples * MS, lost, number, counted, 10, running)
    profile.put(pf.NOTE, dice.choice(["shared note", f"note {number}"]))
    if dice.random() < 0.5:
        victim = dice.randrange(4, len(profile.chunks))
        profile.chunks[victim] = profile.chunks[victim][:-1]
    ended = dice.random() < 0.8
    if ended:
        profile.put(pf.END, 100 * MS, dice.choice([0, 0, 3]))
    return profile.save(path, ended=False)


def chunks_of(path):
    content, at = path.read_bytes(), 16
    yield None, content[:at]
    while at < len(content):
        kind, size = struct.unpack_from("<II", content, at + 4)
        yield kind, content[at:][: 20 + size]
        at += 20 + size


class MergeCase(harness.Case):
    def random_files(self, dice, count):
        """Some start when the one before ends, as rotated files do."""
        files, start_ns = [], 10**18
        for number in range(count):
            files.append(write_random(self.dir / f"{number}.data", dice, number, start_ns))
            start_ns += dice.choice([100 * MS, 10**10])
        return files

    def simple(self, name, samples, start_ns=None):
        profile = pf.Profile(start_ns=start_ns or 10**18 + samples * 10**10)
        profile.put(pf.EVENT, 1, "time", pf.NS, pf.SOFTWARE)
        profile.samples({16: samples})
        (self.dir / name).parent.mkdir(exist_ok=True)
        return profile.save(self.dir / name)

    def samples(self, *files):
        return self.report(*files)["event"]["samples"]


def without_next_step(text):
    """That names the files."""
    return text.partition("\nNext ")[0]


class Properties(MergeCase):
    def merge_tree(self, dice, files):
        if len(files) == 1 and dice.random() < 0.7:
            return files[0]
        cuts = sorted(dice.sample(range(1, len(files)), min(len(files) - 1, dice.randint(1, 2))))
        parts = [files[a:b] for a, b in zip([0, *cuts], [*cuts, len(files)])]
        inputs = [self.merge_tree(dice, part) for part in parts] if cuts else files
        output = self.dir / f"{dice.getrandbits(64)}.merged"
        self.hotline("merge", *inputs, "-o", output)
        return output

    def views(self, *files):
        results = [self.hotline(*view, *files) for view in VIEWS]
        return [(without_next_step(result.stdout), result.stderr) for result in results]

    def test_every_tree_reports_as_the_files_together(self):
        for seed in range(SEEDS):
            dice = random.Random(seed)
            files = self.random_files(dice, dice.randint(2, 7))
            self.hotline("merge", *files, "-o", "flat")
            expected = self.views(*files)
            for merged in ("flat", self.merge_tree(dice, files)):
                for view, got, wanted in zip(VIEWS, self.views(merged), expected):
                    self.assertEqual(got, wanted, f"seed {seed}, {merged}, {view}")

    def test_order_changes_no_number(self):
        dice = random.Random(SEEDS)
        files = self.random_files(dice, 6)
        merged = self.merge_tree(dice, dice.sample(files, len(files)))
        fields = "function module value inclusive_value rank_min rank_max".split()
        tables = [
            sorted(str([row[f] for f in fields]) for row in self.report(*each, "-etime")["rows"])
            for each in (files, [merged])
        ]
        self.assertEqual(*tables)

    def test_a_reader_that_skips_inputs_gets_the_same_sums(self):
        files = self.random_files(random.Random(0), 5)
        self.hotline("merge", *files, "-o", "merged")
        kept = [chunk for kind, chunk in chunks_of(self.dir / "merged") if kind != pf.INPUT]
        (self.dir / "stripped").write_bytes(b"".join(kept))
        got, wanted = (self.report(*each, "--tree", "-etime") for each in (["stripped"], files))
        self.assertEqual([run["rank"] for run in got["runs"]], [None] * 5)
        self.assertEqual((got["events"], got["rows"]), (wanted["events"], wanted["rows"]))

    def test_recorded_stacks_and_branches(self):
        program = self.compile("uneven_ranks.c")
        (self.dir / "runs").mkdir()
        for name in "ab":
            self.hotline("record", "-g", "--fdo", "-o", f"runs/{name}", "--", program, "50")
        self.hotline("merge", "runs", "-o", "merged")
        for view in (["annotate", "--asm"], ["report", "--by=line"], ["report", "--tree"]):
            got, wanted = self.hotline(*view, "merged").stdout, self.hotline(*view, "runs").stdout
            self.assertIn("uneven", got)
            self.assertEqual(without_next_step(got), without_next_step(wanted))


class Output(MergeCase):
    def test_private_and_replaced_only_when_whole(self):
        self.simple("a", 1), self.simple("b", 2)
        output = self.dir / "out"
        output.write_text("before")
        output.chmod(0o666)
        os.link(output, self.dir / "held")
        self.assertIn("gone", self.hotline("merge", "a", "gone", "-o", output, status=1).stderr)
        self.assertEqual(output.read_text(), "before")
        self.hotline("merge", "a", "b", "-o", output, umask=0)
        self.assertEqual((self.samples(output), stat.S_IMODE(output.stat().st_mode)), (3, 0o600))
        self.assertEqual((self.dir / "held").read_text(), "before")
        self.assertEqual(sorted(os.listdir(self.dir)), ["a", "b", "held", "out"])

    def test_a_recording_is_never_lost(self):
        self.simple("a", 1), self.simple("b", 2)
        self.assertIn("both an input", self.hotline("merge", "a", "b", "-o./a", status=2).stderr)
        self.assertIn("kept as a.old", self.hotline("merge", "b", "-o", "a").stderr)
        self.hotline("merge", "b", "-o", "a")
        self.assertEqual((self.samples("a"), self.samples("a.old")), (2, 1))

    def test_pipes(self):
        self.simple("a", 1), self.simple("b", 2)
        script = '"$0" merge a -o - | "$0" merge /dev/stdin b -o out'
        self.run_command("sh", "-c", script, harness.HOTLINE)
        self.assertEqual(self.samples("out"), 3)
        self.assertIn("No space", self.hotline("merge", "a", "-o", "/dev/full", status=1).stderr)

    def test_damage_to_a_merged_file_outlasts_the_next_merge(self):
        self.hotline("merge", self.simple("a", 1), "-o", "cut")
        os.truncate(self.dir / "cut", (self.dir / "cut").stat().st_size - 3)
        self.assertIn("cut is damaged", self.report("cut")["warnings"][0])
        self.assertIn("cut is damaged", self.hotline("merge", "cut", "-o", "out").stderr)
        self.assertIn("cut is damaged", self.report("out")["notes"][0])

    def test_refusals(self):
        self.simple("a", 1)
        pf.Profile().save(self.dir / "bare")
        profile = pf.Profile()
        profile.put(pf.EVENT, 2**32 - 1, "time")
        profile.save(self.dir / "high")
        for words, status, cause in (
            ("a", 2, "with -o"),
            ("-o out", 2, "name the profiles"),
            ("a -e time -o out", 2, "unknown option '-e'"),
            ("bare -o out", 1, "no recording"),
            ("a high -o out", 1, "2^32"),
        ):
            self.assertIn(cause, self.hotline("merge", *words.split(), status=status).stderr)
        self.assertFalse((self.dir / "out").exists())


class Folders(MergeCase):
    def setUp(self):
        super().setUp()
        self.simple("job/10", 1), self.simple("job/9", 2)

    def test_what_is_left_out_is_named(self):
        self.simple("job/9.old", 4), self.simple("job/.draft", 8)
        (self.dir / "job/log").write_text("words")
        os.mkfifo(self.dir / "job/pipe")
        for _ in range(2):
            said = self.hotline("merge", "job", "-o", "job/all").stderr
            self.assertEqual(self.samples("job/all"), 3)
        for words in ("job/all: it is the output", "9.old: from", "job/log, job/pipe: not a"):
            self.assertIn(words, said)
        self.assertIn("job/all: merged from", self.hotline("report", "job").stderr)
        self.assertEqual([run["path"] for run in self.report("job")["runs"]], ["job/9", "job/10"])

    def test_a_merged_file_with_other_inputs_counts(self):
        self.hotline("merge", self.simple("other", 4), "-o", "job/more")
        self.assertEqual(self.samples("job"), 7)

    def test_a_newer_format_is_not_passed_over(self):
        (self.dir / "job/new").write_bytes(b"HOTLINE\0" + struct.pack("<II", 99, 0))
        self.assertIn("version 99", self.hotline("report", "job", status=1).stderr)

    def test_other_commands(self):
        self.assertTrue(self.hotline("export", "job", "--format=folded").stdout.endswith(" 3\n"))
        self.simple("later/1", 30)
        self.assertRegex(self.hotline("diff", "job", "later", "--format=csv").stdout, ",2,30,3,30,")

    def test_repeats_are_counted_once(self):
        shutil.copy(self.dir / "job/9", self.dir / "copy")
        self.hotline("merge", "job", "-o", "all")
        self.assertEqual(self.report("all")["warnings"], [])
        for files in "job job/9", "job/9 copy job/10", "all copy", "copy all", "all all":
            self.assertIn("counted once", self.report(*files.split())["warnings"][0])
            self.assertEqual(self.samples(*files.split()), 3)
            self.assertIn("counted once", self.hotline("merge", *files.split(), "-o", "one").stderr)
            self.assertEqual((self.samples("one"), self.report("one")["warnings"]), (3, []))


if __name__ == "__main__":
    harness.main()
