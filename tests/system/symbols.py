"""What the tests of `hotline symbolize` share."""

import json

import harness

SOURCES = harness.WORKLOADS / "symbols"
# So that a function begins with its own code, and not with Ubuntu's endbr64.
NO_ENTRY_MARK = "-fcf-protection=none"


class SymbolCase(harness.Case):
    def symbolize(self, binary, *options, **run_options):
        command = harness.HOTLINE_REPORT, "symbolize", binary
        return self.run_command(*command, *options, **run_options)

    def chains(self, binary, addresses):
        """For each address, its frames as (function, file, line)."""
        text = "".join(f"{address:#x}\n" for address in addresses)
        lines = self.symbolize(binary, "--format", "json", input=text).stdout.splitlines()
        self.assertEqual(len(lines), len(addresses))
        return [[(f["function"], f["file"], f["line"]) for f in json.loads(x)] for x in lines]

    def functions(self, binary, addresses):
        return [chain[-1][0] for chain in self.chains(binary, addresses)]

    def symbols(self, binary):
        lines = self.run_command("nm", "--defined-only", binary).stdout.splitlines()
        return {words[2]: int(words[0], 16) for words in map(str.split, lines) if words[2:]}

    def section(self, binary, name):
        """Its address, file offset and size."""
        words = self.run_command("readelf", "-SW", binary).stdout.split()
        at = words.index(name) + 2
        return [int(word, 16) for word in words[at:][:3]]
