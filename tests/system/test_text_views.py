"""What holds for every text view of every kind of profile: the answer first, 100 columns, and one
next step that works."""

import json
import os
import re
import shlex
import shutil

import harness
import perf_file
import profile_file as pf
from cache_profile import cache_profile
from symbols import NO_ENTRY_MARK, SymbolCase
from wall_profile import wall_profile

MS = 10**6
MOST_HEAD_LINES, MOST_COLUMNS = 5, 100
FIXTURES = harness.SOURCE_DIR / "tests" / "fixtures"
COMMAND = "/opt/a/long/way/to/the/program " + "--and-an-option " * 12
FIRST_ROW = re.compile(r" *[-<~]?(\d[\d,.]*( ?[a-zA-Z]{1,2}|%)?)?(  | in all)|1\. ")
GROUPINGS = "function line file module thread process command state rank address".split()
COMMON_VIEWS = (
    *(f"report --by {by}" for by in GROUPINGS),
    *("report --thread * --by line", "annotate", "diff", "diff --by line"),
)
STACK_VIEWS = "report --tree", "report --tree --by line", "report --sort inclusive --own-code"


class Case(SymbolCase):
    def setUp(self):
        super().setUp()
        self.env["COLUMNS"] = ""
        self.steps_taken = set()

    def view(self, *words, **options):
        return self.run_command(harness.HOTLINE_REPORT, *words, **options).stdout

    def check(self, path, *views):
        for view in views:
            with self.subTest(path=path, view=view):
                command, *options = view.split()
                text = self.view(command, *[path] * (1 + (command == "diff")), *options)
                self.assert_limits(text)
                self.assert_next_step_works(text)

    def assert_limits(self, text):
        lines = text.splitlines()
        self.assertLessEqual(max(map(len, lines)), MOST_COLUMNS, text)
        head = lines[: MOST_HEAD_LINES + 1]
        if "Verdict" not in text:
            rows = [line for line in head if line.strip() and re.search(r"\d|^ +- ", line)]
            after_blank = head[head.index("") :]  # noqa: E203
            self.assertTrue(any(FIRST_ROW.match(row) for row in rows if row in after_blank), text)
        self.assertRegex("\n".join(head), r"\((\w+ (clock|counter)|timer|simulated|estimated)")

    def assert_next_step_works(self, text):
        (step,) = re.findall(r"^Next +(.*)", text.replace("\\\n", ""), re.M | re.S)
        self.assertEqual(step.count("\n"), 1, text)
        _, *words = shlex.split(step, comments=True)
        if words[0] != "record" and tuple(words) not in self.steps_taken:
            self.steps_taken.add(tuple(words))
            self.assertEqual(self.run_command(harness.HOTLINE_REPORT, *words).stderr, "", text)

    def next_step(self, *words):
        return re.search(r"^Next +hotline ([^#\n]*)", self.view(*words), re.M)[1].strip()


class Kinds(Case):
    def counters(self, method, path, rank=None):
        """With all that there can be to say: many events, lost samples, turns and notes."""
        profile = pf.Profile(COMMAND, rank=rank)
        names = ["llc", "l1", "all", "llc2", "l12", "all2"]
        titles = "LLC load misses,L1 load misses,loads,LLC store misses,L1 store misses,stores"
        profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        profile.put(pf.SYMBOL, 1, 16, 16, "walk")
        for at, title in enumerate(titles.split(",")):
            accesses = names[at + 1] if "misses" in title else ""
            how = pf.COUNT, method, pf.USER, 100, 0, pf.SKIDS, pf.LOAD
            profile.put(pf.EVENT, at + 1, names[at], *how, title, accesses)
            profile.samples({16: 10 ** (7 + at % 3), 999: 10**6}, weight=100, event=at + 1)
        for number in range(6):
            profile.put(pf.NOTE, f"note {number}" + " goes on" * 20)
        return profile.save(self.dir / path, exit_status=3).name

    def test_cpu_time_and_branches(self):
        for name in "stacks", "user", "fdo", "merged":
            shutil.copy(FIXTURES / "format-2" / f"{name}.data", self.dir)
        self.check("stacks.data", "report --by module", "report --tree", "diff")
        self.assert_limits(self.view("report", "merged.data"))
        for name in "user.data", "fdo.data":
            self.check(name, "report", "report --by line", "diff")
        self.check(shutil.copy(FIXTURES / "format-2" / "plain.bundle", self.dir), *COMMON_VIEWS)

    def test_wall_time(self):
        path = wall_profile().save(self.dir / "wall").name
        self.check(path, *COMMON_VIEWS, *STACK_VIEWS, "report --by wait", "report --callers read")

    def test_cache_misses_by_each_method(self):
        chase = pf.pattern(pf.DEPENDENT, chain=8)
        paths = [
            cache_profile(("walk", 300, chase)).save(self.dir / "probe").name,
            self.counters(pf.HARDWARE, "hardware"),
            self.counters(pf.SIMULATED, "simulated"),
        ]
        for path in paths:
            self.check(path, *COMMON_VIEWS, "explain")
            self.assertEqual(self.next_step("report", path), f"explain {path}")

    def test_ranks(self):
        (self.dir / "job").mkdir()
        for rank in range(8):
            profile = pf.Profile(COMMAND, rank=rank)
            profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE)
            profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
            for module, name in enumerate(("[jit]", "/usr/lib/libopen-pal.so.40"), 1):
                profile.put(pf.MODULE, module, pf.ANONYMOUS, name)
                profile.put(pf.SYMBOL, module, 16, 16, ("solve", "opal_progress")[module - 1])
                count = 400 if (rank == 5) == (module == 1) else 100
                profile.samples({16: count}, MS, module=module)
            profile.save(self.dir / "job" / f"rank{rank}")
        self.check("job", *COMMON_VIEWS)
        self.assertIn("7 ranks wait for rank 5", self.view("report", "job").split("\n\n")[0])
        self.assertEqual(self.next_step("report", "job"), "report job --rank 5")

    def test_perf_data_with_long_names(self):
        if harness.lacks("ZYDIS"):
            self.skipTest("fields need Zydis")
        binary = self.compile(
            "views/long_names.cc", "-O0", "-fpie", "-pie", "-Wl,--build-id", compiler="g++"
        )
        symbols = self.symbols(binary)
        file = perf_file.PerfFile()
        file.name("app")
        file.map(binary, offset=symbols["_start"] & ~0xFFF)
        file.list_binary(binary, perf_file.build_id_of(binary))
        for name, address in symbols.items():
            for offset in range(48 if "4find" in name else 0):
                file.sample(perf_file.BASE + address + offset)
        (self.dir / "perf.data").write_bytes(file.as_file())
        self.check("perf.data", *COMMON_VIEWS, "annotate --asm", "report --by field")
        rows = self.report("perf.data", "--by=field")["rows"]
        struct = next(row["type"] for row in rows if row["field"] == "first")
        self.assert_limits(self.view("annotate", "perf.data", "--type", struct))
        for view in ("report", "perf.data"), ("diff", "perf.data", "perf.data"):
            self.assertIn("__attribute__((noinline)) void", self.view(*view, "--by=line"))
            names = re.findall(r"  (\S*find\(.*?)(?:  |$)", self.view(*view), re.M)
            self.assertEqual(len(set(names)), 2, names)
        self.assertIn("a_library::AnIndexOf", self.view("report", "perf.data", "--verbose"))

    def test_a_caller_has_a_row_only_where_its_inclusive_value_has_a_column(self):
        profile = wall_profile(pool=0)
        profile.stack([16, 48], 1, MS, state=pf.IN_USER, times=(0, 10**9))
        path = profile.save(self.dir / "hotline.data")
        self.env["COLUMNS"] = "60"
        text = self.view("report", path)
        self.assertNotRegex(text, r" main\b")
        self.assertIn("2 rows with no wall time (self)", text)
        self.assertRegex(self.view("report", path, "--function=main"), r"1\.00 s +100\.0% +main")
        self.env["COLUMNS"] = "200"
        self.assertRegex(self.view("report", path), r"1\.00 s +100\.0% +main")

    def test_the_parts_of_one_recording_are_not_called_files(self):
        for later, words in (7, "(2 parts)"), (8, "(2 files)"):
            for number, recording in enumerate([7, later], 1):
                profile = pf.Profile(part=(recording, number, number * 10**9))
                profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
                profile.save(self.dir / f"{number}.data")
            self.assertIn(words, self.view("report", "1.data", "2.data"))

    def test_a_deep_tree(self):
        profile = pf.Profile(COMMAND)
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER_AND_KERNEL)
        profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        stack = range(16, 16 * 151, 16)
        for address in stack:
            name = f"app::parser::Grammar<std::vector<char>>::rule_{address // 16}(Tokens const&)"
            profile.put(pf.SYMBOL, 1, address, 16, name)
        profile.stack([address + 1 for address in stack], 900, MS)
        path = profile.save(self.dir / "deep").name
        self.check(path, *STACK_VIEWS, "report --callers rule_150", "report --callees rule_2")
        rules = re.findall(r"rule_(\d+)", self.view("report", path, "--tree"))
        self.assertEqual(rules[:150], [str(number) for number in range(1, 151)])

    def test_a_deep_tree_is_indented_only_where_it_forks(self):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER_AND_KERNEL)
        profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        for number in range(1, 40):
            profile.put(pf.SYMBOL, 1, 16 * number, 16, f"f{number}")
        for count, *end in (500, 21, 22, 23), (300, 21, 22, 24, 25), (200, 26, 27):
            profile.stack([16 * number + 1 for number in (*range(1, 21), *end)], count, MS)
        self.env["LC_ALL"] = "C.UTF-8"
        text = self.view("report", profile.save(self.dir / "deep").name, "--tree")
        margin = len(re.search(r"^(.*)Function", text, re.M)[1])
        names = [line[margin:].rstrip() for line in re.findall(r"^(.*)\[jit", text, re.M)]
        forks = ["├ f21", "│ f22", "│ ├ f23", "│ └ f24", "│   f25", "└ f26", "  f27"]
        self.assertEqual(names, [*(f"f{number}" for number in range(1, 21)), *forks])

    def test_deep_inlining(self):
        head = "static inline __attribute__((always_inline)) void"
        lines = ["volatile int sink;", f"{head} f0(void) {{ sink = 1; }}"]
        lines += [f"{head} f{n}(void) {{ f{n - 1}(); }}" for n in range(1, 50)]
        (self.dir / "deep.c").write_text("\n".join([*lines, "int main(void) { f49(); }"]))
        binary = self.compile(self.dir / "deep.c", NO_ENTRY_MARK, "-fpie", "-pie", "-Wl,--build-id")
        symbols = self.symbols(binary)
        file = perf_file.PerfFile()
        file.name("app")
        file.map(binary, offset=symbols["_start"] & ~0xFFF)
        file.list_binary(binary, perf_file.build_id_of(binary))
        file.sample(perf_file.BASE + symbols["main"])
        (self.dir / "perf.data").write_bytes(file.as_file())
        text = self.view("annotate", "perf.data")
        self.assert_limits(text)
        self.assertRegex(text, r"\+\d+ .*inlined f0\n")

    def test_data_and_allocations(self):
        profile = cache_profile(("walk", 300, pf.pattern(pf.DEPENDENT, chain=8)))
        profile.put(pf.SYMBOL, 1, 64, 16, "app::Pool<" + "std::vector<char>, " * 9 + "int>::grow()")
        profile.put(pf.MODULE, 2, pf.FILE, "/data" + "/a_long_way" * 12 + "/" + "table_" * 20)
        miss = dict(module=1, offset=32, samples=200, value=200 * MS, has_data=1)
        made = dict(allocation=profile.frame(pf.places([17, 65])), allocation_bytes=10**10)
        profile.rows([dict(miss, data_kind=pf.HEAP, **made), dict(miss, data_kind=pf.STACK)])
        profile.rows([dict(miss, data_kind=pf.MAPPED_FILE, data_module=2)])
        path = profile.save(self.dir / "data").name
        views = (f"report --by {by}" for by in ("data", "allocation", "line"))
        self.check(path, *views, "diff --by allocation")
        self.assertRegex(self.view("report", path, "--by=line"), r"  \(walk\)")
        self.assertIn("::grow()", self.view("report", path, "--by=allocation"))

    def test_caveats_go_below_and_details_to_verbose_and_json(self):
        path = self.counters(pf.HARDWARE, "hardware")
        head, _, rest = self.view("report", path).partition("\n\n")
        self.assertRegex(head, r"^program --and.* \(exit status 3\): ")
        self.assertIn("note 5", rest)
        remarks = json.loads(self.view("report", path, "--format=json"))["remarks"]
        verbose = self.view("report", path, "--verbose")
        self.assertEqual([remark for remark in remarks if remark["text"] not in verbose], [])
        self.assertIn("every 100", str(remarks))
        self.assertNotIn("every 100", head + rest)

    def test_csv_and_json_repeat_only_caveats_on_standard_error(self):
        profile = cache_profile(("walk", 300, 0))
        profile.put(pf.NOTE, "a caveat")
        profile.put(pf.NOTE, "a detail", 1)
        command = harness.HOTLINE_REPORT, "report", profile.save(self.dir / "notes").name
        for form in "--format=csv", "--format=json":
            self.assertEqual(self.run_command(*command, form).stderr, "hotline: note: a caveat\n")
            self.assertIn("a detail", self.run_command(*command, form, "--verbose").stderr)
        self.assertIn("a detail", self.run_command(*command, "--format=json").stdout)


class Advice(Case):
    def write(self, library_ms, own_ms=900, library=os.devnull + "/libgone.so", identity=()):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER_AND_KERNEL)
        profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        profile.put(pf.SYMBOL, 1, 16, 16, "it's hot")
        profile.put(pf.MODULE, 2, pf.FILE, library, *identity)
        profile.samples({16: own_ms}, MS)
        profile.samples({16: library_ms}, MS, module=2)
        profile.save(self.dir / "hotline.data")

    def test_a_module_with_almost_no_time_gets_no_line(self):
        self.write(library_ms=2)
        self.assertNotIn("Warning", self.view("report"))
        self.assertIn("Warning", self.view("report", "--verbose"))
        self.assertIn("Warning", self.view("report", "--module=libgone.so"))
        self.assertEqual(len(self.report()["warnings"]), 1)
        self.write(library_ms=90)
        self.assertIn("Warning", self.view("report"))

    def test_no_command_gives_advice_on_such_a_module(self):
        (self.dir / "bare.c").write_text("int main(void) { return 0; }")
        bare = self.compile(self.dir / "bare.c", "-g0", "-Wl,--build-id=none")
        identity = b"", bare.stat().st_size, bare.stat().st_mtime_ns
        for library_ms in 2, 90:
            self.write(library_ms, library=str(bare), identity=identity)
            for command in "html", "export --format=callgrind", "report --format=csv --by=line":
                said = self.hotline(*command.split()).stderr
                self.assertEqual("advice: " in said, library_ms == 90, (command, said))

    def test_no_step_leads_into_a_profile_without_samples(self):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        profile.put(pf.TOTALS, 1, 0, 0, 0, 0, 900 * MS)
        text = self.view("report", profile.save(self.dir / "hotline.data"))
        self.assertIn("[unsampled]", text)
        self.assertNotIn("Next", text)

    def test_the_step_suits_what_was_found(self):
        self.write(library_ms=2)
        step = shlex.split(self.next_step("report", "--skid=off", "-e", "task-clock"))
        self.assertEqual(step, ["annotate", "-e", "task-clock", "--function", "it's hot"])
        self.write(library_ms=2, own_ms=100)
        self.assertEqual(self.next_step("report"), "record --wall -- COMMAND")


if __name__ == "__main__":
    harness.main()
