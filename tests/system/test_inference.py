"""Count inference: graphs of real compilers' code against simulated runs, and made-up evidence."""

import collections
import platform
import re
import struct
import unittest

import harness
import profile_file as pf

SHOW_COUNTS = harness.BUILD_DIR / "tests" / "training" / "show_counts"
EM_RISCV = 243
PERIOD = 100_000


class Counts:
    """The output of show_counts, by address."""

    def __init__(self, text):
        self.entries, self.blocks, self.owner = {}, {}, {}
        self.edges = {"fall": {}, "jump": {}, "call": {}}
        for kind, *numbers in map(str.split, text.splitlines()):
            first, second, third = map(int, numbers)
            if kind == "function":
                function, self.entries[first] = first, second
            elif kind == "block":
                self.blocks[range(first, second)], self.owner[first] = third, function
            else:
                self.edges[kind][first, second] = third

    def at(self, address):
        (count,) = [count for block, count in self.blocks.items() if address in block]
        return count

    def unexplained(self, function):
        """For each block where they differ: its count less what flows into it."""
        entering = collections.Counter({function: self.entries[function]})
        for (_, target), count in [*self.edges["fall"].items(), *self.edges["jump"].items()]:
            entering[target] += count
        return [
            count - entering[block.start]
            for block, count in self.blocks.items()
            if self.owner[block.start] == function and count != entering[block.start]
        ]


@unittest.skipUnless(platform.machine() == "x86_64", "needs an x86-64 processor")
class Case(harness.Case):
    def build(self, source, *flags, compiler="gcc"):
        self.binary = self.compile(f"inference/{source}", *flags, compiler=compiler)
        symbols = self.run_command("nm", "--defined-only", self.binary).stdout
        rows = map(str.split, symbols.splitlines())
        self.address = {name: int(address, 16) for address, _, name in rows}

    def infer(self, path, status=0):
        self.result = self.run_command(SHOW_COUNTS, self.binary, path, status=status)
        return Counts(self.result.stdout)


class Compiled(Case):
    def check(self, compiler, *flags):
        harness.require("valgrind")
        self.build("shapes.cc", "-g0", *flags, compiler=compiler)
        self.hotline("record", "--cache=sim", "-o", "exact", "--", self.binary)
        counts = self.infer("exact")
        self.assertEqual(self.result.stderr, "")
        entries = {"switches": 1, "interprets": 100, "tail_caller": 100, "throws": 100}
        for name, expected in {**entries, "indirect_tail_caller": 100}.items():
            self.assertEqual(counts.entries[self.address[name]], expected, name)
            # Each of the interpreter's four jumps has its share of a target rounded.
            worst = max(map(abs, counts.unexplained(self.address[name])), default=0)
            self.assertLessEqual(worst, 2 if name == "interprets" else 0, name)
        # Only the landing pad is entered in a way that no edge shows.
        self.assertEqual(max(counts.unexplained(self.address["catches"])), 10)
        leaf = self.address["leaf"]
        calls = [count for (_, to), count in counts.edges["call"].items() if to == leaf]
        self.assertGreaterEqual(len(calls), 2)
        self.assertEqual(sum(calls), counts.entries[leaf])
        return counts

    def test_gcc_with_a_cold_case(self):
        counts = self.check("g++")
        self.assertEqual(counts.owner[self.address["switches.cold"]], self.address["switches"])
        self.assertEqual(counts.at(self.address["switches.cold"]), 100)

    def test_gcc_without_pie(self):
        self.check("g++", "-fno-pie", "-no-pie", "-fcf-protection")

    def test_clang(self):
        self.check("clang++")

    def test_clang_without_pie(self):
        self.check("clang++", "-fno-pie", "-no-pie")


class MadeUp(Case):
    """In this PIE, the code's addresses are its file offsets."""

    def setUp(self):
        super().setUp()
        self.build("paths.s", "-pie")
        listing = self.run_command("objdump", "-d", "--no-show-raw-insn", self.binary).stdout
        self.instructions = [int(at, 16) for at in re.findall(r"^ +(\w+):\t", listing, re.M)]

    def profile(self, event="instructions", unit=pf.COUNT):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, event, unit, pf.HARDWARE, pf.USER, PERIOD, 0)
        profile.put(pf.THREAD, 1, 1, 10, 10, "paths", "paths")
        profile.put(pf.MODULE, 1, pf.FILE, str(self.binary))
        return profile

    def evenly(self, **stretches):
        """`loop=("long", 5)` gives 5 samples to each instruction from loop up to long."""
        return {
            at: samples
            for start, (end, samples) in stretches.items()
            for at in self.instructions
            if self.address[start] <= at < self.address[end]
        }

    def sampled(self, samples, **event):
        profile = self.profile(**event)
        profile.samples(samples, PERIOD)
        return self.infer(profile.save(self.dir / "samples"))

    def count(self, counts, label):
        return counts.at(self.address[label]) / PERIOD

    def edge(self, counts, kind, source, target):
        return counts.edges[kind].get((self.address[source], self.address[target]), 0)

    def loop(self, **others):
        return self.evenly(loop=("long", 10), join=("done", 10), callee=("dies", 10), **others)

    def test_a_short_block_without_samples_gets_what_a_long_one_leaves(self):
        counts = self.sampled(self.loop(long=("skip", 4)))
        # Its one instruction pulls against eighty others.
        self.assertAlmostEqual(self.count(counts, "long"), 4, delta=0.6)
        self.assertAlmostEqual(self.count(counts, "short"), 6, delta=0.9)

    def test_time_in_the_kernel_changes_no_count(self):
        samples = self.loop(long=("skip", 4))
        profile = self.profile("cycles")
        profile.samples(samples, PERIOD, state=pf.IN_USER)
        profile.samples({self.address["short"]: 5000}, PERIOD, state=pf.IN_KERNEL)
        profile.unplaced(5000 * PERIOD, pf.IN_KERNEL)
        counts = self.infer(profile.save(self.dir / "both"))
        self.assertEqual(counts.blocks, self.sampled(samples, event="cycles").blocks)

    def test_a_long_block_without_samples_is_rare_but_not_dead(self):
        counts = self.sampled(self.loop())
        self.assertTrue(0 < self.count(counts, "long") < 0.05)
        self.assertLess(self.count(counts, "fails"), self.count(counts, "long") / 10)
        self.assertGreater(counts.entries[self.address["main"]], 0)

    def test_flow_is_conserved_whatever_the_samples(self):
        samples = {at: at * at % 23 + 1 for at in self.loop() if at % 5}
        for event in {}, {"event": "task-clock", "unit": pf.NS}, {"event": "cycles:u"}:
            counts = self.sampled(samples, **event)
            differences = counts.unexplained(self.address["main"])
            # Rounding, and the trace of flow into the unreachable `after`.
            self.assertLess(max(map(abs, differences), default=0), PERIOD / 1000)

    def test_a_callee_without_samples_gets_its_entries_from_its_caller(self):
        counts = self.sampled({self.address["direct"]: 1, self.address["loop"]: 1})
        calls = self.edge(counts, "call", "direct", "callee")
        self.assertGreater(calls, 0)
        self.assertEqual(counts.entries[self.address["callee"]], calls)

    def test_a_pile_counts_for_less_where_branches_were_mispredicted(self):
        samples = {**self.loop(long=("skip", 9)), self.address["short"]: 100}
        profile = self.profile()
        profile.put(pf.EVENT, 2, "branch-misses", pf.COUNT, pf.HARDWARE, pf.USER, PERIOD, 0)
        profile.samples(samples, PERIOD)
        profile.samples({self.address["short"]: 500}, PERIOD, event=2)
        informed = self.count(self.infer(profile.save(self.dir / "both")), "short")
        self.assertTrue(1 <= informed < self.count(self.sampled(samples), "short") * 0.8)

    def traced(self, *stretches):
        profile = self.profile("branches")
        for first, last, target, times in stretches:
            first, last, target = (self.address[label] for label in (first, last, target))
            profile.branches(first, last, {target: times}, PERIOD)
        return self.infer(profile.save(self.dir / "branches"))

    def test_branch_records_give_edges_and_impossible_ones_are_dropped(self):
        counts = self.traced(
            ("loop", "branch", "short", 30), ("loop", "skip", "join", 70),
            ("short", "direct", "callee", 30), ("join", "direct", "callee", 70),
            ("callee", "return", "back", 100), ("back", "again", "loop", 100),
            ("long", "direct", "callee", 999), ("again", "loop", "done", 999),
        )  # fmt: skip
        for kind, source, target, times in (
            ("jump", "branch", "short", 30), ("fall", "branch", "long", 70),
            ("jump", "again", "loop", 100), ("call", "direct", "callee", 100),
        ):  # fmt: skip
            self.assertAlmostEqual(self.edge(counts, kind, source, target) / PERIOD, times, 1)
        self.assertEqual(self.count(counts, "fails"), 0)

    def test_an_arm_that_ends_in_a_call_keeps_its_share_of_branch_records(self):
        counts = self.traced(
            ("optional", "choice", "merged", 70), ("optional", "arm", "callee", 30),
            ("merged", "merged", "main", 100),
        )  # fmt: skip
        self.assertAlmostEqual(self.count(counts, "arm"), 30, 1)
        self.assertAlmostEqual(self.edge(counts, "jump", "choice", "merged") / PERIOD, 70, 1)

    def test_branch_records_show_where_indirect_jumps_and_calls_go(self):
        counts = self.traced(
            ("computed", "leap", "first", 10), ("first", "through", "callee", 10),
            ("computed", "leap", "second", 5), ("second", "through", "main", 5),
            ("end", "end", "main", 15),
        )  # fmt: skip
        self.assertAlmostEqual(self.edge(counts, "jump", "leap", "second") / PERIOD, 5, 1)
        self.assertAlmostEqual(self.count(counts, "first"), 10, 1)
        self.assertEqual(self.edge(counts, "call", "through", "callee"), 10 * PERIOD)
        self.assertEqual(self.edge(counts, "call", "through", "main"), 5 * PERIOD)

    def test_an_unresolved_jump_reaches_the_code_that_nothing_else_does(self):
        samples = self.evenly(computed=("end", 50))
        counts = self.sampled({**samples, self.address["end"]: 50})
        self.assertAlmostEqual(self.edge(counts, "jump", "leap", "first") / PERIOD, 50, delta=3)

    def test_a_table_does_not_lead_into_the_cold_part_of_another_function(self):
        counts = self.sampled(self.evenly(dispatch=("dispatch.cold", 50)))
        self.assertEqual(counts.owner[self.address["dispatch.cold"]], self.address["dispatch"])
        self.assertNotIn(self.address["other.cold"], counts.owner)

    def test_without_a_decoder_samples_stay_as_they_are(self):
        with open(self.binary, "r+b") as file:
            file.seek(18)
            file.write(struct.pack("<H", EM_RISCV))
        counts = self.sampled({self.address["loop"]: 3, self.address["join"]: 5})
        self.assertIn("no decoder", self.result.stderr)
        self.assertEqual(list(counts.blocks.values()), [3 * PERIOD, 5 * PERIOD])

    def test_other_events_are_refused_with_a_remedy(self):
        profile = self.profile("page-faults")
        profile.samples(self.loop())
        self.infer(profile.save(self.dir / "faults"), status=1)
        self.assertIn("hotline record --fdo", self.result.stderr)


if __name__ == "__main__":
    harness.main()
