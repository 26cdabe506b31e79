"""The PAPI interface's high-level calls: counters, rates and regions."""

import json
import os
import subprocess
import time

import harness
import papi_calls

EINVAL, ESYS, ENOEVNT, ECNFLCT, EMISC = -1, -3, -7, -8, -14
# Brings the code and the heap into memory, so that later regions have no faults but their own.
WARM_UP = ["+warm", "1", "?warm", "-warm"]


class CountersAndRates(papi_calls.Case):
    def test_each_part(self):
        program = self.build_with_faults("counters.c")
        for part in ("counters", "rates", "old_rates", "misuse", "restart", "child", "thread_end"):
            with self.subTest(part):
                self.run_command(program, part)


class Regions(papi_calls.Case):
    def setUp(self):
        super().setUp()
        self.program = self.build_with_faults("regions.c")
        self.env["PAPI_EVENTS"] = "page-faults"
        self.output = self.dir / "papi_hl_output"

    def script(self, *words):
        """What each call returned. Keeps standard error."""
        result = self.run_command(self.program, *words)
        self.messages = result.stderr
        return [int(line) for line in result.stdout.split()]

    def reports(self):
        return [json.loads(path.read_bytes()) for path in sorted(self.output.iterdir())]

    def regions(self):
        (report,) = self.reports()
        return list(report["threads"]["0"]["regions"].values())

    def test_nested_regions_and_reads_count_exactly(self):
        self.script(*WARM_UP, *"+outer 100 +inner 20 ?inner 3 -inner 400 -outer".split())
        _, outer, inner = self.regions()
        self.assertEqual(inner["page-faults"], {"region_value": "23", "read_1": "20"})
        self.assertEqual((outer["parent_region_id"], inner["parent_region_id"]), ("-1", "1"))
        # Noting the inner region may take a new page of the heap.
        self.assertIn(outer["page-faults"], ("523", "524"))
        self.assertLess(int(inner["real_time_nsec"]["region_value"]), int(outer["real_time_nsec"]))
        self.assertEqual(self.messages, "")

    def test_each_thread_has_its_own_regions(self):
        self.script("threads", *WARM_UP, "+work", "300", "-work")
        (report,) = self.reports()
        counts = [thread["regions"]["1"]["page-faults"] for thread in report["threads"].values()]
        self.assertEqual(counts, ["300"] * 3)

    def test_names_stay_text(self):
        name = 'a"b\\c\n%s\t<é€😀>'
        broken = os.fsdecode(b"\xff\xed\xa0\x80x\xc3")
        self.script(f"+{name}", f"-{name}", f"+{broken}", f"-{broken}")
        names = [region["name"] for region in self.regions()]
        self.assertEqual(names, [name, "\ufffd" * 4 + "x\ufffd"])

    def test_events_as_people_type_them(self):
        self.env["PAPI_EVENTS"] = " page-faults , nonsense,,minor-faults = Instant\r\n"
        self.script(*WARM_UP, *"+a 50 -a +b 7 -b".split())
        self.assertIn("leaving out nonsense", self.messages)
        _, first, second = self.regions()
        self.assertEqual(second["page-faults"], "7")
        self.assertGreaterEqual(int(second["minor-faults"]), int(first["minor-faults"]) + 7)
        definitions = self.reports()[0]["event_definitions"]
        kinds = {name: definition["type"] for name, definition in definitions.items()}
        self.assertEqual(kinds, {"page-faults": "delta", "minor-faults": "instant"})

    def test_multiplexing(self):
        self.env.update(PAPI_MULTIPLEX="1", PAPI_EVENTS="page-faults,minor-faults")
        self.script(*WARM_UP, "+a", "50", "-a")
        self.assertEqual(self.regions()[1]["minor-faults"], "50")

    def test_without_events_every_call_fails(self):
        for events, first in (("nonsense", EINVAL), ("NONE", EMISC)):
            self.env["PAPI_EVENTS"] = events
            self.assertEqual(self.script("+a", "?a", "-a", "+a"), [first] + [EMISC] * 3)
            self.assertFalse(self.output.exists())

    def test_calls_out_of_order_fail_and_lose_nothing(self):
        steps = [
            ("-a", EINVAL), ("stop", ENOEVNT), ("+", EINVAL), ("+a", 0), ("+b", 0), ("-a", EINVAL),
            ("?c", EINVAL), ("-", EINVAL), ("stop", EINVAL), ("ipc", EINVAL), ("-b", 0),
        ]  # fmt: skip
        words, results = zip(*steps)
        self.assertEqual(self.script(*words), list(results))
        (region,) = self.regions()
        self.assertEqual((region["name"], region["parent_region_id"]), ("b", "-1"))
        self.assertIn("never ended", self.messages)

    def test_exiting_on_errors_spares_missing_events_and_does_not_hang(self):
        self.env["PAPI_EVENTS"] = "nonsense,page-faults"
        self.assertEqual(self.script("strict", "+a", "-a"), [0, 0])
        self.env["PAPI_EVENTS"] = "page-faults,page-faults"
        self.run_command(self.program, "strict", "+a", status=-ECNFLCT)

    def test_regions_resume_after_stop_rates_and_shutdown(self):
        results = self.script(*"+a -a stop +b -b ipc +c -c shutdown +d -d".split())
        self.assertEqual(set(results), {0})
        self.assertEqual([region["name"] for region in self.regions()], list("abcd"))

    def test_a_child_reports_only_its_own_regions(self):
        self.env["PMI_RANK"] = "2"
        self.script(*"+before -before fork +after -after".split())
        names = [
            [region["name"] for region in report["threads"]["0"]["regions"].values()]
            for report in self.reports()
        ]
        self.assertCountEqual(names, [["after"], ["before", "after"]])

    def gated_program(self):
        """As under MPI, it has started and says so, but goes on only when its input ends."""
        gate = self.dir / "gate.c"
        gate.write_text(
            "#include <unistd.h>\n__attribute__((constructor)) static void gate(void)\n"
            '{ char byte; if (write(1, "!", 1) + read(0, &byte, 1) != 1) _exit(1); }\n'
        )
        return self.build_with_faults("regions.c", gate)

    def start_rank(self, program, number):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": self.dir}
        environment = dict(self.env, OMPI_COMM_WORLD_RANK=str(number))
        rank = subprocess.Popen([program, "+a", "-a"], env=environment, **pipes)
        rank.stdout.read(1)
        return rank

    def test_the_directory_never_looks_older_than_a_rank_that_had_started(self):
        """File times lag by up to a tick, so each round meets another part of one."""
        program = self.gated_program()
        for parent in (self.dir / str(number) for number in range(30)):
            self.env["PAPI_OUTPUT_DIRECTORY"] = str(parent)
            rank = self.start_rank(program, 0)
            other_rank_started_ns = time.time_ns()
            rank.communicate()
            self.assertGreaterEqual(parent.stat().st_mtime_ns, other_rank_started_ns)

    def test_ranks_share_a_directory_and_an_earlier_run_is_kept(self):
        self.script("+earlier", "-earlier")
        program = self.gated_program()
        for rank in [self.start_rank(program, number) for number in range(3)]:
            self.assertEqual(rank.communicate()[0], b"0\n0\n")
        names = sorted(path.name for path in self.output.iterdir())
        self.assertEqual(names, [f"rank_00000{rank}.json" for rank in range(3)])
        (earlier,) = self.dir.glob("papi_hl_output-*/*.json")
        self.assertIn('"earlier"', earlier.read_text())

    def test_output_directory_is_made_and_survives_chdir(self):
        self.env.update(PAPI_OUTPUT_DIRECTORY="some/where", PAPI_REPORT="1", PAPI_HL_VERBOSE="1")
        result = self.run_command(self.program, "+a", "chdir", "-a")
        (path,) = (self.dir / "some/where/papi_hl_output").iterdir()
        self.assertEqual(result.stdout, "0\n0\n" + path.read_text())
        self.assertIn(str(path), result.stderr)

    def test_an_impossible_directory_fails_at_once(self):
        self.env["PAPI_OUTPUT_DIRECTORY"] = str(self.program)
        self.assertEqual(self.script("+a"), [ESYS])
        self.assertIn("Not a directory", self.messages)

    def test_the_example_with_the_default_events(self):
        del self.env["PAPI_EVENTS"], self.env["HOTLINE_PRESETS"]
        self.run_command(self.build(papi_calls.EXAMPLES / "papi_regions.c"))
        self.assertEqual([region["name"] for region in self.regions()], ["fill", "sum"])
        self.assertGreater(int(self.regions()[0]["perf::TASK-CLOCK"]), 0)

    def test_a_program_built_for_papi_gives_a_report_of_the_same_shape(self):
        papi_calls.require_system_papi()
        faults = papi_calls.PROGRAMS / "faults.c"
        self.program = self.compile(papi_calls.PROGRAMS / "regions.c", faults, "-lpapi")

        def shape():
            self.script(*"+a +b ?b -b -a".split())
            (path,) = self.output.iterdir()
            return json.loads(path.read_text(), object_pairs_hook=lambda pairs: [
                (key, value if isinstance(value, list) else type(value)) for key, value in pairs
            ])  # fmt: skip

        ours = shape()
        del self.env["LD_LIBRARY_PATH"]
        self.output.rename(self.dir / "ours")
        if self.script("+a", "-a") != [0, 0]:
            self.skipTest("the system's PAPI cannot count on this processor")
        self.output.rename(self.dir / "trial")
        self.assertEqual(ours, shape())


if __name__ == "__main__":
    harness.main()
