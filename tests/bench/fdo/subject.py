"""One program under one compiler: its builds, recordings and profiles, made on demand."""

import shlex
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fdo.compilers import Compiler
from fdo.programs import Program
from fdo.store import Store, digest
from measure import Bench, CannotMeasure, Command, find_program

KEEP_RELOCATIONS = "-Wl,-q"  # for BOLT; the code is the same
BOLT_OPTIONS = (
    "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions", "-split-all-cold",
)  # fmt: skip
PROFILE_PATH = "{profile}"


class CompilerProfile(NamedTuple):
    content: bytes
    advised_flags: tuple[str, ...]  # with PROFILE_PATH where they name the file


class Subject:
    def __init__(self, bench: Bench, compiler: Compiler, program: Program, afresh: bool) -> None:
        self.bench = bench
        self.compiler = compiler
        self.program = program
        self.afresh = afresh
        self.store = Store(bench.scratch / compiler.name / program.name)

    @cached_property
    def _compile(self) -> Command:
        driver = self.compiler.driver(self.program.is_cxx)
        flags = (*self.program.flags, *self.program.flags_by_compiler.get(self.compiler.name, ()))
        return [driver, *self.compiler.flags, *flags, KEEP_RELOCATIONS, self.program.source]

    @cached_property
    def _source_digest(self) -> str:
        """Changes with the compiler, the common flags, the driver and the library."""
        outputs = [self.bench.run([*self._compile, option]) for option in ("--version", "-E")]
        return digest([*map(str, self._compile), *outputs])

    def build(self, name: str, flags: Sequence[str] = (), profiles: Sequence[Path] = ()) -> Path:
        """`profiles` are the files that the flags name."""
        return self.store.get(
            name,
            [self._source_digest, *flags, *profiles],
            lambda output: self.bench.run([*self._compile, *flags, "-lm", "-o", output]),
        )

    def baseline(self) -> Path:
        return self.build("O2")

    def record(self, name: str, binary: Path, option: str, input_name: str) -> Path:
        """Outlives changes to Hotline, so that tuning compares like with like."""

        def make(output: Path) -> None:
            command: Command = [self.bench.hotline, "record", option, "-o", output]
            self.summary_path(name).write_text(self.bench.said([*command, binary, input_name]))

        return self.store.get(f"{name}.data", [binary, option, input_name], make, self.afresh)

    def summary_path(self, name: str) -> Path:
        """Holds what the recorder said when it last made the recording of that name."""
        return self.store.directory / f"{name}.summary"

    def training(self, how: str) -> Path:
        input_name = "long" if how == "lookahead" else "training"
        return self.record(how, self.baseline(), f"--fdo={how}", input_name)

    def simulation(self) -> Path:
        return self.record("exact", self.baseline(), "--cache=sim", "short")

    def fdo_command(self, recording: Path, *options: str | Path) -> Command:
        return [self.bench.hotline, "fdo", recording, "--binary", self.baseline(), *options]

    def convert(self, recording: Path, binary: Path, *options: str) -> CompilerProfile:
        """Is never kept: that is quick, and it is what changes."""
        with tempfile.TemporaryDirectory(dir=self.store.directory) as folder:
            output = Path(folder).resolve() / "profile"
            command: Command = [self.bench.hotline, "fdo", recording, "--binary", binary, *options]
            target: Command = ["--format", self.compiler.profile_format, "-o", output]
            said = self.bench.said([*command, *target])
            advice = shlex.split(said.partition("rebuild with:")[2].partition("\n")[0])
            if not advice:
                raise CannotMeasure(f"hotline fdo advised no options:\n{said}")
            flags = tuple(word.replace(str(output), PROFILE_PATH) for word in advice)
            return CompilerProfile(output.read_bytes(), flags)

    def build_from_profile(
        self, name: str, profile: CompilerProfile, flags: Sequence[str] = ()
    ) -> Path:
        """The same content gives the same path, and so finds the build that was made from it."""
        content = profile.content
        path = self.store.get(
            f"{name}.profile", [content.hex()], lambda output: output.write_bytes(content)
        )
        advised = [word.replace(PROFILE_PATH, str(path)) for word in profile.advised_flags]
        return self.build(name, [*advised, *flags], [path])

    def build_from_recording(self, name: str, recording: Path, *options: str) -> Path:
        return self.build_from_profile(name, self.convert(recording, self.baseline(), *options))

    def build_from_probes(self, name: str) -> Path:
        """By look-ahead. A compiler that has no pseudo-probes counts by line."""
        compiler = self.compiler
        if not compiler.probe_flags:
            return self.build_from_recording("lines", self.training("lookahead"))
        probed = self.build("probed", compiler.probe_flags)
        recording = self.record("probed", probed, "--fdo=lookahead", "long")
        return self.build_from_profile(name, self.convert(recording, probed), compiler.probe_flags)

    def build_from_instrumented_run(self, name: str) -> Path:
        counts = self.store.directory / f"{self.program.name}{self.compiler.counts_suffix}"
        counting = self.build("counting", self.compiler.counting_flags(counts))
        self.store.get(
            counts.name,
            [counting],
            lambda output: self.compiler.collect_counts(self.bench, [counting, "training"], output),
        )
        return self.build(name, self.compiler.counts_flags(counts), [counts])

    def rearrange(self, name: str, binary: Path, recording: Path) -> Path:
        """With BOLT, from a recording of that binary."""
        bolt = find_program("/usr/lib/llvm-19/bin/llvm-bolt", "llvm-bolt")
        counts = self.store.directory / f"{name}.fdata"
        options: Command = ["--binary", binary, "--format", "bolt", "-o", counts]
        self.bench.run([self.bench.hotline, "fdo", recording, *options])
        command: Command = [bolt, binary, f"-data={counts}", *BOLT_OPTIONS]
        return self.store.get(
            name, [binary, counts], lambda output: self.bench.run([*command, "-o", output])
        )
