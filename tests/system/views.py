"""What the tests of annotate and diff share: copies of a workload that faults a known amount."""

import harness

SOURCE = harness.WORKLOADS / "views" / "faults.c"


class Case(harness.Case):
    def build(self, *flags, text=None, name="faults"):
        self.source = self.dir / "faults.c"
        self.source.write_bytes(text or SOURCE.read_bytes())
        self.program = self.compile(self.source, *flags, output=name)

    def record(self, count=5000, *flags, period=1, name="hotline.data"):
        result = self.hotline(
            "record", "-e", "page-faults", "-c", period, "-o", name, *flags, "--",
            self.program, count, status=None,
        )  # fmt: skip
        if result.returncode and "perf_event" in result.stderr:
            self.skipTest("page faults cannot be sampled here")
        self.assertEqual(result.returncode, 0, result.stderr)
        return name
