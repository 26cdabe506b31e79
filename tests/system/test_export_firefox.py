"""The export for the Firefox Profiler: its numbers are report's, also as the real reader sees."""

import json
import time
import unittest
from collections import Counter

import harness
import test_export
from wall_profile import MS, wall_profile

READER = test_export.NODE_MODULES / "@firefox-devtools/profiler-cli/dist/profiler-cli.js"
TABLES = ("samples", "markers", "stackTable", "frameTable", "funcTable", "resourceTable")


def rows_of(table):
    columns = {name: column for name, column in table.items() if isinstance(column, list)}
    assert {len(column) for column in columns.values()} == {table["length"]}
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


class Firefox(test_export.ExportCase):
    def samples(self, *arguments):
        """Those with a stack, each with its thread, its frames and its state."""
        self.export("firefox", *arguments)
        self.file = json.loads(self.out.read_text(encoding="utf-8"))
        strings, found = self.file["shared"]["stringArray"], []
        for thread in self.file["threads"]:
            samples, _, stacks, frames, functions, _ = (rows_of(thread[name]) for name in TABLES)
            self.assertEqual(thread["samples"]["time"], sorted(thread["samples"]["time"]))
            for frame in frames:
                function = functions[frame["func"]]
                frame["name"] = strings[function["name"]]
                frame["file"] = function["fileName"] is not None and strings[function["fileName"]]
            for sample in samples:
                path, at = [], sample["stack"]
                while at is not None:
                    path.insert(0, frames[stacks[at]["frame"]])
                    at = stacks[at]["prefix"]
                if path:
                    state = self.file["meta"]["categories"][path[-1]["category"]]["name"].lower()
                    names = ";".join(frame["name"] for frame in path)
                    found.append(dict(sample, tid=thread["tid"], path=path, state=state, of=names))
        return found

    def sums(self, samples, key, scale=MS):
        sums = Counter()
        for sample in samples:
            sums[sample[key]] += round(sample["weight"] * scale)
        return sums

    def reported(self, grouping, key):
        return {str(row[key]): row["value"] for row in self.report("--by", grouping)["rows"]}

    def test_stacks_threads_and_counts(self):
        self.save_stacks()
        samples = self.samples()
        self.assertEqual(self.sums(samples, "of"), test_export.CLOCK_STACKS)
        self.assertEqual(self.sums(samples, "tid"), self.reported("thread", "tid"))
        faults = self.samples("-e", "page-faults")
        self.assertEqual(self.sums(faults, "of", scale=1), {"main;visit": 21})
        self.assertNotIn("threadCPUDelta", faults[0])

    def test_names(self):
        expected = {name: count * MS for name, count in self.save_odd_names().items()}
        self.assertEqual(self.sums(self.samples(), "of"), expected)

    def test_lines_and_inlining(self):
        self.save_inlined()
        (row,) = self.report("--by", "line")["rows"]
        path = self.samples()[0]["path"]
        self.assertGreater(len(path), 1)
        self.assertEqual([frame["inlineDepth"] for frame in path], list(range(len(path))))
        self.assertEqual((path[-1]["file"], path[-1]["line"]), (row["file"], row["line"]))

    def test_samples_lie_in_their_slices(self):
        profile = self.start()
        early, late = self.name_functions(profile, ["early", "late"])
        profile.stack([late], 5, MS, times=(500 * MS, 520 * MS))
        profile.stack([early], 20, MS, times=(20 * MS, 40 * MS))
        self.save(profile)
        for sample in self.samples():
            start = {"early": 20, "late": 500}[sample["of"]]
            self.assertTrue(start <= sample["time"] < start + 20, sample)
        rows = rows_of(self.file["threads"][0]["samples"])
        self.assertEqual([row["time"] for row in rows if row["stack"] is None], [40, 520])
        self.assertEqual(sum(row["threadCPUDelta"] for row in rows[1:]), 25 * MS)

    def ask_reader(self, *words):
        """Its server may still be starting."""
        deadline = time.monotonic() + 60
        while (result := self.run_command("node", READER, *words, status=None)).returncode:
            self.assertLess(time.monotonic(), deadline, result.stderr)
        return result.stdout

    def test_states(self):
        self.save(wall_profile(pool=0))
        states = self.reported("state", "state")
        self.assertEqual(self.sums(self.samples(), "state"), states)
        harness.require("node")
        if not READER.exists():
            raise unittest.SkipTest("profiler-cli is not installed; ./bootstrap check installs it")
        self.env["PROFILER_CLI_SESSION_DIR"] = str(self.dir / "reader")
        self.run_command("node", READER, "load", self.out, "--session", "a", status=None)
        self.addCleanup(self.ask_reader, "stop", "a")
        seen = json.loads(self.ask_reader("thread", "samples", "--json", "--session", "a"))
        categories = seen["categoryBreakdown"]["categories"]
        self.assertEqual({c["name"].lower(): round(c["samples"] * MS) for c in categories}, states)
        totals = {each["name"]: round(each["totalSamples"]) for each in seen["topFunctionsByTotal"]}
        self.assertEqual((totals["[jit]!parse"], totals["[jit]!fetch"]), (300, 700))


if __name__ == "__main__":
    harness.main()
