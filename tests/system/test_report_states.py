"""States, waits, idle threads and commands in reports, diffs and exports, on written profiles."""

import gzip
import json

import harness
import profile_file as pf
import wall_profile as wp
from wall_profile import MS, wall_profile


class StateCase(harness.Case):
    def table(self, key, fields, *arguments):
        """In the order of the rows, with times in milliseconds."""
        return {
            row[key]: tuple(row[f] / MS if f.endswith("value") else row[f] for f in fields.split())
            for row in self.report(*arguments)["rows"]
        }

    def save(self, profile, name="hotline.data"):
        return profile.save(self.dir / name)

    def text(self, *arguments):
        return self.hotline("report", *arguments).stdout


class CpuTime(StateCase):
    def setUp(self):
        super().setUp()
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER_AND_KERNEL)
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        profile.put(pf.SYMBOL, 1, 16, 16, "save")
        for thread, name in enumerate(["make", "cc1", "cc1", "cc1"], 1):
            profile.put(pf.THREAD, thread, thread, 10 + thread, 10 + thread, name, name)
            profile.samples({16: 30}, MS, thread, state=pf.IN_USER)
            profile.samples({16: 10}, MS, thread, state=pf.IN_KERNEL)
        profile.unplaced(15 * MS, pf.IN_KERNEL)
        profile.put(pf.TOTALS, 1, 160, 160 * MS, 0, 0, 200 * MS)
        self.save(profile)

    def test_by_command(self):
        table = self.table("command", "value percent kernel_value", "--by=command")
        self.assertEqual(table, {"cc1": (120, 60, 30), "make": (55, 27.5, 25), None: (25, 12.5, 0)})
        self.assertRegex(self.text("--by=command"), r"120.0 ms +60.0% .* 3 +cc1\n")

    def test_user_and_kernel(self):
        table = self.table("state", "value function", "--by=state")
        placed = dict(user=(120, None), kernel=(55, None))
        self.assertEqual(table, {**placed, None: (25, "[unsampled]")})
        self.assertEqual(self.table("function", "user_value kernel_value")["save"], (120, 40))
        table = self.table("function", "percent", "--state=Kernel")
        self.assertEqual(table, {"save": (20,), "[kernel]": (7.5,)})
        self.assertRegex(self.text(), r"Kernel +Function.*\n.*160.0 ms .* 40.0 ms +save")
        self.assertIn("--wall", self.hotline("report", "--state=blocked").stderr)
        self.assertIn("blocked", self.hotline("report", "--state=asleep", status=2).stderr)

    def test_a_timer_cannot_tell_but_a_clock_of_user_mode_can(self):
        for method, state in ((pf.TIMER, None), (pf.SOFTWARE, "user")):
            profile = pf.Version1()
            profile.put(pf.EVENT, 1, "task-clock", pf.NS, method, pf.USER)
            profile.samples({16: 5}, MS)
            self.save(profile)
            self.assertEqual(self.table("state", "value", "--by=state"), {state: (5,)})


class WallTime(StateCase):
    def test_states_and_waits(self):
        path = self.save(wall_profile(pool=0))
        self.hotline("merge", path, "-o", "merged")
        for source in (path, "merged"):
            table = self.table("state", "percent", source, "--by=state")
            self.assertEqual(table, dict(blocked=(60,), user=(20,), kernel=(10,), runnable=(10,)))
            table = self.table("state", "value system_call wait_object", source, "--by=wait")
            self.assertEqual(table["blocked"], (600, "read", "pipe:[7]"))

    def test_a_wait_counts_in_the_programs_own_function(self):
        path = self.save(wall_profile(pool=0))
        table = self.table("function", "value blocked_value runnable_value inclusive_value")
        self.assertEqual(table.keys(), {"fetch", "parse", "main", "read"})
        self.assertEqual((table["fetch"], table["read"]), ((700, 600, 100, 700), (0, 0, 0, 700)))
        self.assertRegex(self.text(), r"fetch .* read pipe:\[7\]")
        table = self.table("thread", "value", "--by=thread", "--function=fetch")
        self.assertEqual(table, dict(demo=(700,)))
        script = 'cat "$0" | "$1" report -i - --by module'
        self.assertRegex(self.hotline("annotate", "--function=fetch").stdout, r"700.0 ms +700.0 ms")
        piped = self.run_command("sh", "-c", script, path, harness.HOTLINE)
        self.assertRegex(piped.stdout, r"1.00 s +100.0% .*\[jit\]")

    def test_trees_and_exports_end_in_the_state(self):
        self.save(wall_profile(pool=0))
        tree = self.table("function", "depth inclusive_value", "--tree")
        self.assertEqual(tree["[blocked in read]"], (3, 600))
        folded = self.hotline("export", "--format=folded").stdout.splitlines()
        blocked = f"main;fetch;read;[blocked in read];pipe:[7] {600 * MS}"
        runnable = f"main;fetch;read;[runnable after read];pipe:[7] {100 * MS}"
        self.assertEqual(folded, [blocked, runnable, f"main;parse {300 * MS}"])
        folded = self.hotline("export", "--format=folded", "--state=kernel", "--state=blocked")
        self.assertEqual(folded.stdout.splitlines(), [blocked, f"main;parse {100 * MS}"])
        for name in ("callgrind", "speedscope"):
            self.assertIn("[blocked in read]", self.hotline("export", "--format", name).stdout)
        self.hotline("export", "--format=pprof", "-o", "out")
        strings = gzip.decompress((self.dir / "out").read_bytes())
        for word in (b"state", b"blocked", b"runnable", b"system_call", b"pipe:[7]"):
            self.assertIn(b"\x32" + bytes([len(word)]) + word, strings)
        self.assertNotIn(b"[blocked", strings)

    def test_an_idle_pool_comes_last_and_shares_stay_true(self):
        self.save(wall_profile())
        rows = self.text().split("\n\n")[1].splitlines()[2:]
        self.assertRegex(rows[0], r"700.0 ms +0.3% +70.0% .* fetch")
        self.assertRegex(rows[-1], r"200.00 s +99.5% +- .* \[idle threads\] +futex")
        threads = self.text("--by=thread", "--top=1")
        self.assertRegex(threads, r"1.00 s +0.5% +100.0% .* demo.*\n.* 99.5% .*\[idle threads\]")
        self.assertRegex(self.text("--tree"), r"(?s)parse.*\[idle threads\]\n")
        self.assertIn("user 20.0%, kernel 10.0%, runnable 10.0%, blocked 60.0%", self.text("-v"))
        for arguments in (["--idle=show"], ["--function=pool"], ["--thread=worker-2"]):
            self.assertNotIn("idle threads", self.text(*arguments))
        self.assertEqual(self.table("function", "value")["pool"], (200_000,))
        folded = self.hotline("export", "--format=folded", "--idle=hide").stdout
        self.assertEqual(sum(int(line.split()[-1]) for line in folded.splitlines()), 1000 * MS)

    def test_threads_that_are_few_or_stuck_are_not_idle(self):
        for options in (dict(pool=3), dict(pool=20, pool_stack=(wp.POOL, wp.LOCK, wp.FUTEX))):
            self.save(wall_profile(**options))
            self.assertNotIn("idle", self.text())

    def test_a_thread_that_waits_elsewhere_is_not_in_the_pool(self):
        profile = wall_profile(pool=20)
        profile.put(pf.THREAD, 99, 1, 10, 99, "demo", "worker-99")
        wp.wait(profile, [wp.FETCH, wp.FUTEX], 1000, wp.IN_FUTEX, thread=99)
        self.save(profile)
        table = self.table("thread", "value", "--by=thread", "--idle=fold")
        self.assertEqual(table, {"demo": (1000,), "worker-99": (1000,), None: (20_000,)})

    def test_diff_by_state_trusts_time_that_has_a_state_but_no_place(self):
        later = wall_profile(pool=0)
        later.unplaced(900 * MS, pf.RUNNABLE)
        paths = [self.save(wall_profile(1100, pool=0), "before"), self.save(later)]
        text = self.hotline("diff", *paths, "--by=state").stdout
        self.assertRegex(text, r"\+900.0% +runnable\n.*-45.5% +blocked")

    def test_diff_sees_a_longer_wait_beside_an_idle_pool(self):
        paths = [self.save(wall_profile(ms), str(ms)) for ms in (600, 1100)]
        for by, name in (("function", "fetch"), ("state", None)):
            result = self.hotline("diff", *paths, "--format=json", "--by", by)
            rows = json.loads(result.stdout)["rows"]
            changes = [(r["function"], r["state"], r["change"]) for r in rows if r["significant"]]
            self.assertEqual(changes, [(name, "blocked", 500 * MS)])
        self.assertRegex(self.hotline("diff", *paths).stdout, r"\+71.4% +blocked +fetch")
        self.assertIn("no significant", self.hotline("diff", *paths, "--state=user").stdout)
        self.hotline("diff", *paths, "--fail-above=20", status=3)


if __name__ == "__main__":
    harness.main()
