"""PAPI's own utilities on our library, and those of our PAPI prefix."""

import os
import re
from pathlib import Path

import harness
import papi_calls

NODES = Path("/sys/devices/system/node")


def members(text):
    ranges = [[int(end) for end in part.split("-")] for part in text.strip().split(",")]
    return [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]


def total_mib(meminfo):
    return int(re.search(r"MemTotal: +(\d+)", meminfo.read_text())[1]) // 1024


def numa_nodes():
    """The processors and MiB of each."""
    if not NODES.is_dir():
        return [(list(range(os.cpu_count())), total_mib(Path("/proc/meminfo")))]
    nodes = [NODES / f"node{number}" for number in members((NODES / "has_cpu").read_text())]
    return [(members((x / "cpulist").read_text()), total_mib(x / "meminfo")) for x in nodes]


class Checks:
    """What scripts read from either set of utilities."""

    def setUp(self):
        super().setUp()
        self.env["HOTLINE_PRESETS"] = "PAPI_TOT_CYC=task-clock,PAPI_TOT_INS=task-clock+cpu-clock"

    def output(self, name, *arguments):
        result = self.run_command(self.utility(name), *arguments)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_presets(self):
        text = self.output("papi_avail")
        rows = re.findall(r"^(PAPI_\w+) +0x8\w+ +(Yes|No) +(Yes|No) ", text, re.M)
        self.assertEqual(len(rows), 108)
        self.assertIn(("PAPI_TOT_CYC", "Yes", "No"), rows)
        available = [name for name, opens, _ in rows if opens == "Yes"]
        self.assertIn(f"Of 108 possible events, {len(available)} are available", text)
        self.assertEqual(re.findall(r"^PAPI_\w+", self.output("papi_avail", "-a"), re.M), available)
        self.assertRegex(self.output("papi_avail", "-e", "PAPI_TOT_CYC"), "task-clock")

    def test_native_events(self):
        text = self.output("papi_native_avail", "-i", "CACHE_L1D")
        self.assertIn("perf::PERF_COUNT_HW_CACHE_L1D", text)
        self.assertIn(":MISS", text)
        self.assertNotIn("TASK-CLOCK", text)

    def test_the_probes_events_are_listed(self):
        text = self.output("papi_native_avail", "-i", "probe")
        expected = ["probe::LLC-LOAD-MISSES", "probe::LLC-STORE-MISSES"]
        self.assertEqual(re.findall(r"probe::[\w-]+", text), expected)
        self.assertIn("estimated by timing", text)

    def test_components(self):
        active = self.output("papi_component_avail").split("Active components:")[1]
        self.assertEqual(re.findall(r"Name: +(\w+)", active), ["perf_event", "sysdetect"])
        self.assertIn("through Hotline", active)


class Debian(Checks, papi_calls.Case):
    def utility(self, name):
        papi_calls.require_system_papi()
        harness.require(f"/usr/bin/{name}")
        return f"/usr/bin/{name}"

    def test_hardware(self):
        text = self.output("papi_hardware_avail")
        for index, (cpus, mib) in enumerate(numa_nodes()):
            self.assertRegex(text, rf"Node {index} Memory +: {mib}MB")
            self.assertRegex(text, rf"Node {index} Threads +: {' '.join(map(str, cpus))} \n")


class Ours(Checks, papi_calls.Case):
    def utility(self, name):
        link = self.dir / name
        if not link.exists():
            link.symlink_to(harness.BUILD_DIR / "papi_avail")
        return link

    def test_hardware(self):
        text = self.output("papi_hardware_avail")
        for index, (cpus, mib) in enumerate(numa_nodes()):
            self.assertRegex(text, rf"node {index} +: {len(cpus)} logical processors, {mib} MiB")

    def test_version(self):
        self.assertEqual(self.output("papi_version"), "PAPI Version: 7.0.0.0\n")

    def test_bad_arguments_are_named(self):
        for status, *arguments in ((1, "-e", "PAPI_NONE"), (2, "--unknown"), (2, "stray")):
            result = self.run_command(self.utility("papi_avail"), *arguments, status=status)
            self.assertIn(arguments[-1], result.stderr)


if __name__ == "__main__":
    harness.main()
