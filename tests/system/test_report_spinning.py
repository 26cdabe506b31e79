"""Who waits for whom in MPI and OpenMP programs, with an imbalance planted in each."""

import os

import harness
import profile_file as pf

MS = 10**6
WORK_MS = 100


class Written(harness.Case):
    def write_job(self, *ranks):
        """Each rank is the milliseconds in solve, in MPI's polling, and in its copying."""
        for rank, times in enumerate(ranks):
            profile = pf.Profile(rank=rank)
            profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE)
            profile.put(pf.THREAD, 1, 1, 10, 10, "app", "app")
            profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
            profile.put(pf.SYMBOL, 1, 16, 16, "solve")
            profile.samples({16: times[0]}, MS)
            profile.put(pf.MODULE, 2, pf.ANONYMOUS, "/usr/lib/libopen-pal.so.40")
            profile.put(pf.SYMBOL, 2, 16, 16, "opal_progress")
            profile.put(pf.SYMBOL, 2, 32, 16, "opal_convertor_pack")
            profile.samples({16: times[1], 32: times[2]}, MS, module=2)
            profile.save(self.dir / f"rank{rank}")
        return [f"rank{rank}" for rank in range(len(ranks))]

    def test_the_rank_that_waits_longest_is_not_called_slowest(self):
        job = self.write_job((100, 305, 10), (400, 0, 10), (100, 300, 10))
        rows = self.report(*job, "--by=rank")["rows"]
        efforts = {row["rank"]: (row["work_value"] / MS, row["wait_value"] / MS) for row in rows}
        self.assertEqual(efforts, {0: (110, 305), 1: (410, 0), 2: (110, 300)})
        text = self.hotline("report", *job, "--verbose").stdout
        self.assertIn("2 ranks wait for rank 1", text)
        self.assertIn("rank 0: work 110.0 ms, wait 305.0 ms", text)
        self.assertRegex(text, r" - +opal_progress \(waiting\)")
        self.assertIn("work of each: min 110.0 ms, mean 210.0 ms, max 410.0 ms (rank 1)", text)
        self.assertEqual(self.report(*job)["rows"][0]["slowest_rank"], 0)

    def test_a_rank_that_sleeps_is_awaited_although_it_works_least(self):
        job = self.write_job((100, 300, 0), (100, 300, 0), (50, 0, 0))
        self.assertEqual(self.report(*job)["rank_balance"]["awaited"], 2)

    def test_equal_ranks_blame_nobody(self):
        job = self.write_job((200, 100, 0), (210, 90, 0), (195, 105, 0))
        self.assertIsNone(self.report(*job)["rank_balance"]["awaited"])
        self.assertIn("wait for one another", self.hotline("report", *job).stdout)


class Recorded(harness.Case):
    def check(self, balance, key, awaited, calls, line):
        """`line` is None without stacks."""
        self.assertEqual(balance["awaited"], awaited, balance)
        slow, other = balance["members"]
        self.assertEqual(slow[key], awaited)
        # It works 2 * WORK_MS longer. Starting a runtime takes uneven time too.
        self.assertGreater(slow["work_value"] - other["work_value"], WORK_MS * MS, balance)
        self.assertGreater(other["wait_value"], slow["wait_value"], balance)
        if line:
            self.assertIn(balance["call"], calls, balance)
            self.assertEqual(balance["line"], line)
        else:
            self.assertIn(balance["likely_calls"], [[call] for call in calls])

    def check_openmp(self, compiler):
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("threads that share a processor sleep, and do not spin")
        source = harness.WORKLOADS / "uneven_threads.c"
        harness.require(compiler)
        if self.run_command(compiler, "-fopenmp", "-E", source, status=None).returncode:
            self.skipTest(f"{compiler} has no OpenMP")
        program = self.compile(source, "-fopenmp", compiler=compiler)
        # On a busy machine, a thread that yields would hardly spin.
        self.env.update(OMP_NUM_THREADS="2", OMP_WAIT_POLICY="active", KMP_USE_YIELD="0")
        for options, line in (([], None), (["-g"], harness.line_of(source, "omp barrier"))):
            slow = int(self.hotline("record", *options, "--", program, WORK_MS).stdout)
            calls = ("GOMP_barrier", "__kmpc_barrier")
            self.check(self.report()["thread_balance"], "tid", slow, calls, line)
            self.assertRegex(self.hotline("report", "--by=thread").stdout, r"Work +Wait +TID")

    def test_threads_that_sleep_in_the_barrier(self):
        source = harness.WORKLOADS / "uneven_threads.c"
        program = self.compile(source, "-fopenmp")
        self.env.update(OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")
        slow = int(self.hotline("record", "--wall", "--", program, WORK_MS).stdout)
        line = harness.line_of(source, "omp barrier")
        self.check(self.report()["thread_balance"], "tid", slow, ["GOMP_barrier"], line)
        slow = int(self.hotline("record", "--", program, WORK_MS).stdout)
        self.assertEqual(self.report()["thread_balance"]["awaited"], slow)

    def test_libgomp(self):
        self.check_openmp("gcc")

    def test_libomp(self):
        self.check_openmp("clang-19")

    def test_open_mpi(self):
        harness.require("mpirun.openmpi")
        source = harness.WORKLOADS / "uneven_ranks.c"
        program = self.compile(source, "-DWITH_MPI", compiler="mpicc.openmpi")
        launcher = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none -n 2"
        launcher += " --mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 0"
        for options, line in (([], None), (["-g"], harness.line_of(source, "MPI_Barrier"))):
            job = self.dir / f"job{line}"
            job.mkdir()
            record = [harness.HOTLINE, "record", *options, "-o", job / "run"]
            self.run_command(*launcher.split(), *record, "--", program, WORK_MS)
            self.check(self.report(job)["rank_balance"], "rank", 1, ["MPI_Barrier"], line)


if __name__ == "__main__":
    harness.main()
