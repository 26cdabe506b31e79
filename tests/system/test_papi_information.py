"""The PAPI interface's timers, error texts, and information on the machine and the process."""

import re
from collections import defaultdict

import harness
import papi_calls


class Information(papi_calls.Case):
    def test_a_program_finds_itself_however_it_is_linked(self):
        for flag in ("-pie", "-no-pie"):
            result = self.run_command(self.build("information.c", flag))
            self.assertEqual(result.stderr, "100%s: No such event set\nNo such event set\n")

    def test_counters_are_promised_only_where_they_work(self):
        program = self.build("availability.c")
        del self.env["HOTLINE_PRESETS"]
        result = self.run_command(program)
        counters, hardware, status, text = result.stdout.split(" ", 3)
        self.assertEqual(counters, hardware)
        self.assertEqual(int(counters) > 0, status == "0", result.stdout)
        refusal = self.hotline("stat", "-e", "cycles", "true", status=None).stderr
        if "this machine has no hardware counter" not in refusal:
            return
        self.assertEqual(result.stderr, f"add: {text}")
        (self.env["HOTLINE_PRESETS"],) = re.findall(r"no hardware .*HOTLINE_PRESETS=(\S+)", text)
        self.assertEqual(self.run_command(program).stdout, "1 1 0 No error\n")

    def test_the_machine_is_as_lscpu_describes_it(self):
        harness.require("lscpu")
        self.env["LC_ALL"] = "C"
        lines = self.run_command(self.build("information.c")).stdout.splitlines()
        ours = dict(line.split(" ", 1) for line in lines)

        def table(kind, columns):
            rows = self.run_command("lscpu", "--bytes", f"--{kind}={columns}").stdout.splitlines()
            cells = [["" if cell == "-" else cell for cell in row.split()] for row in rows[1:]]
            return [defaultdict(str, zip(columns.split(","), row)) for row in cells]

        has_rate = " MHZ " in self.run_command("lscpu", "--help").stdout  # since util-linux 2.37
        cpus = table("extended", "online,core,socket,maxmhz" + ",mhz" * has_rate)
        cpus = [cpu for cpu in cpus if cpu["online"] == "yes"]
        first = cpus[0]
        self.assertEqual(int(ours["cpus"]), len(cpus))
        self.assertEqual(int(ours["sockets"]), len({cpu["socket"] for cpu in cpus}))
        self.assertEqual(int(ours["threads"]), sum(cpu["core"] == first["core"] for cpu in cpus))
        if first["maxmhz"]:
            self.assertEqual(int(ours["mhz"]), int(float(first["maxmhz"])))
        elif first["mhz"]:
            self.assertGreater(int(ours["mhz"]), 0)  # the present rate, which may have moved
        for cache in table("caches", "name,one-size,coherency-size,ways"):
            wanted = [int(cache[key] or 0) for key in ("one-size", "coherency-size", "ways")]
            self.assertEqual([int(word) for word in ours[cache["name"]].split()], wanted)
            if cache["name"] == "L1d":
                self.assertEqual(int(ours["l1d_ways"]), wanted[2])


if __name__ == "__main__":
    harness.main()
