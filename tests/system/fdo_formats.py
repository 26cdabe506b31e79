"""What the tests of hotline fdo share: recorded workloads, and readers of what it writes."""

import atexit
import io
import re
import shlex
import shutil
import struct
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import harness
import profile_file as pf

BRANCHES = harness.WORKLOADS / "fdo_formats" / "branches.c"
OBJECTS = harness.WORKLOADS / "fdo_formats" / "objects.cc"
CALLS = harness.WORKLOADS / "fdo_formats" / "calls.cc"
FOR_PROFILING = "-fdebug-info-for-profiling"
PSEUDO_PROBES = "-fpseudo-probe-for-profiling"
NOTES = ("-ftest-coverage", "-fno-partial-inlining", "--param=profile-func-internal-id=1")


def advised(result):
    """The words of the last line's advice, as a shell would split them."""
    return shlex.split(result.stderr.splitlines()[-1].split(" with: ", 1)[1])


def offset(marker, start, source=BRANCHES):
    return harness.line_of(source, marker) - harness.line_of(source, start)


@dataclass
class Body:
    """Locations are (offset, discriminator), and inlined calls are keyed by (location, name)."""

    entries: int = 0
    lines: dict = field(default_factory=dict)
    targets: dict = field(default_factory=dict)
    inlined: dict = field(default_factory=dict)
    checksum: int = 0

    def count(self, line):
        return max(count for (at, _), count in self.lines.items() if at == line)

    def call(self, name):
        (body,) = [body for (_, callee), body in self.inlined.items() if callee == name]
        return body

    def walk(self, callers=()):
        """It and each inlined body, with the names of the inlined calls that lead there."""
        yield callers, self
        for (_, name), body in self.inlined.items():
            yield from body.walk((*callers, name))


def read_llvm(text):
    functions, path = {}, []
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip(" "))
        del path[depth:]
        if depth == 0:
            name, _, entries = line.rsplit(":", 2)
            path.append(functions.setdefault(name, Body(int(entries))))
            continue
        if "!CFGChecksum:" in line:
            path[-1].checksum = int(line.split()[-1])
            continue
        at, discriminator, rest = re.fullmatch(r" +(\d+)(?:\.(\d+))?: (.*)", line).groups("0")
        location = (int(at), int(discriminator))
        count, *calls = rest.split(" ")
        if count.isdigit():
            path[-1].lines[location] = int(count)
            for name, times in (call.rsplit(":", 1) for call in calls):
                path[-1].targets[location, name] = int(times)
        else:
            path.append(path[-1].inlined.setdefault((location, rest.rsplit(":", 1)[0]), Body()))
    return functions


class GccFile:
    def __init__(self, path):
        self.stream = io.BytesIO(path.read_bytes())
        magic, self.version, _ = self.take("III")
        assert magic == 0x67636461
        if self.version == 3:
            tag, *self.summary, cutoffs = self.take("I6Q")
            assert tag == 0xA8000000
            self.cutoffs = [self.take("IQQ") for _ in range(cutoffs)]
        assert self.take("II")[0] == 0xAA000000
        assert self.version < 3 or self.take("I") == (0,)
        self.names = [self.name() for _ in range(*self.take("I"))]
        tag, _, count = self.take("III")
        assert tag == 0xAC000000 and self.names[0] == ""
        self.functions = {}
        for _ in range(count):
            name, body = self.body(self.take("QQ" if self.version == 3 else "Q")[0])
            assert name not in self.functions
            self.functions[name] = body
        assert self.take("III") == (0xAE000000, 0, 0)
        if self.version == 1:
            assert self.take("II")[0] == 0xAF000000
            self.working_sets = [self.take("IQ") for _ in range(128)]
        assert not self.stream.read()

    def take(self, layout):
        return struct.unpack("=" + layout, self.stream.read(struct.calcsize("=" + layout)))

    def name(self):
        text = self.stream.read(self.take("I")[0] * (4 if self.version == 1 else 1))
        assert text.endswith(b"\0") and (self.version < 3 or self.take("i") == (-1,))
        return text.rstrip(b"\0").decode()

    def body(self, entries=0):
        body = Body(entries)
        index, lines, calls = self.take("III")
        for _ in range(lines):
            packed, targets, count = self.take("IIQ")
            location = divmod(packed, 1 << 16)
            body.lines[location] = count
            for _, target, times in [self.take("IQQ") for _ in range(targets)]:
                body.targets[location, self.names[target]] = times
        for _ in range(calls):
            location = divmod(self.take("I")[0], 1 << 16)
            name, inlined = self.body()
            body.inlined[location, name] = inlined
        return self.names[index], body


class FdoCase(harness.Case):
    simulations = {}

    def simulate(self, source, compiler, *flags):
        """A binary and its exact recording, which the tests share and must not change."""
        key = (source, compiler, flags)
        if key not in self.simulations:
            harness.require("valgrind")
            folder = Path(tempfile.mkdtemp(prefix="hotline-fdo-"))
            atexit.register(shutil.rmtree, folder)
            binary = self.compile(source, *flags, compiler=compiler, output=folder / "app")
            self.hotline("record", "--cache=sim", "-o", folder / "exact.data", "--", binary)
            self.simulations[key] = binary, folder / "exact.data"
        return self.simulations[key]

    def convert(self, binary, recording, form, *options, output="out", **more):
        return self.hotline(
            "fdo", recording, "--binary", binary, "--format", form, "-o", output, *options, **more
        )

    def written(self):
        return (self.dir / "out").read_text()

    def instructions(self, binary, function):
        """Each as (address, text)."""
        listing = self.run_command(
            "objdump", "--no-show-raw-insn", f"--disassemble={function}", binary
        ).stdout
        return [(int(at, 16), text) for at, text in re.findall(r"(?m)^ +(\w+):\t(.*)", listing)]

    def start_profile(self, binary, module_path=None):
        """For a position-independent binary from GNU ld, whose offsets are its addresses."""
        notes = self.run_command("readelf", "-n", binary).stdout
        build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 100_000)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "demo")
        profile.put(pf.MODULE, 1, pf.FILE, str(module_path or binary), build_id)
        return profile

    def sample(self, binary, name, **samples_by_function):
        """A recording with so many samples on each instruction of the named functions."""
        profile = self.start_profile(binary)
        for function, samples in samples_by_function.items():
            addresses = [at for at, _ in self.instructions(binary, function)]
            profile.samples(dict.fromkeys(addresses, samples), weight=100_000)
        profile.save(self.dir / name)
        return self.dir / name
