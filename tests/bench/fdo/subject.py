"""One program under one compiler: its builds, recordings and profiles, made on demand."""

import shlex
import shutil
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fdo import bolt
from fdo.compilers import Compiler
from fdo.programs import DRIVERS_DIR, Program
from fdo.sources import Sources, package_sources
from fdo.store import Ingredient, Store, digest
from measure import Bench, CannotMeasure, Command

PROFILE_PATH = "{profile}"
PRODUCTION = ("--fdo=lookahead", "--overhead", "0.74")
NOTES_FLAGS = ("-ftest-coverage", "-fno-partial-inlining", "--param=profile-func-internal-id=1")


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
    def _driver(self) -> Path:
        """A copy, so that builds from several checkouts are the same."""
        files = self.program.source, DRIVERS_DIR / "driver.h"

        def copy(folder: Path) -> None:
            folder.mkdir()
            for file in files:
                shutil.copy(file, folder)

        return self.store.get("driver", files, copy) / self.program.source.name

    @cached_property
    def _sources(self) -> Sources:
        return package_sources(self.bench, self.program.package)

    @cached_property
    def _compile(self) -> Command:
        own_flags = self.program.flags_by_compiler.get(self.compiler.name, ())
        driver = self.compiler.driver(self.program.is_cxx)
        include_flags = *self._sources.include_flags, *self.compiler.include_flags
        return [driver, *self.program.flags, *own_flags, *include_flags]

    @cached_property
    def _build_script(self) -> Path:
        """Builds from scratch in the current folder, with $CFLAGS, as a user's build would."""
        compile_ = f"{shlex.join(map(str, self._compile))} $CFLAGS"
        inputs = shlex.join(map(str, self._sources.files))
        lines = ["set -e"]
        if library := self.program.library:
            lines.append(f"{compile_} -fPIC -shared {inputs} -lm -o {library}")
            inputs = f"-L. -l:{library} '-Wl,-rpath,$ORIGIN'"
        driver = shlex.quote(str(self._driver))
        lines.append(f"{compile_} {driver} {inputs} -lm -o {self.program.name}\n")
        text = "\n".join(lines)
        return self.store.get("build.sh", [text], lambda output: output.write_text(text))

    @cached_property
    def _source_digest(self) -> str:
        """Changes with the compiler, the program's flags, the driver and the library."""
        command = [*self._compile, self._driver]
        outputs = [self.bench.run([*command, option]) for option in ("--version", "-E")]
        return digest([self._build_script, *outputs])

    def hot_module(self, executable: Path) -> Path:
        return executable.with_name(self.program.library or executable.name)

    def _all_flags(self, flags: Sequence[str]) -> list[str]:
        return [*self.compiler.flags, bolt.KEEP_RELOCATIONS, *flags]

    def _build_in(self, folder: Path, flags: Sequence[str]) -> None:
        folder.mkdir(exist_ok=True)
        variable = f"CFLAGS={' '.join(self._all_flags(flags))}"
        self.bench.run(["env", "-C", folder, variable, "sh", self._build_script])

    def build(self, name: str, flags: Sequence[str] = (), profiles: Sequence[Path] = ()) -> Path:
        """The executable. `profiles` are the files that the flags name."""
        ingredients: list[Ingredient] = [self._source_digest, *self._all_flags(flags), *profiles]
        folder = self.store.get(name, ingredients, lambda folder: self._build_in(folder, flags))
        return folder / self.program.name

    def baseline(self) -> Path:
        return self.build("O2")

    def record(self, name: str, binary: Path, options: Sequence[str], input_name: str) -> Path:
        """Outlives changes to Hotline, so that tuning compares like with like."""

        def make(output: Path) -> None:
            command: Command = [self.bench.hotline, "record", "-v", *options, "-o", output]
            self.summary_path(name).write_text(self.bench.said([*command, binary, input_name]))

        ingredients: list[Ingredient] = [binary.parent, *options, input_name]
        return self.store.get(f"{name}.data", ingredients, make, self.afresh)

    def summary_path(self, name: str) -> Path:
        """Holds what the recorder said when it last made the recording of that name."""
        return self.store.directory / f"{name}.summary"

    def training(self, how: str) -> Path:
        if how == "lookahead":
            return self.record(how, self.baseline(), PRODUCTION, "long")
        return self.record(how, self.baseline(), [f"--fdo={how}"], "training")

    def simulation(self) -> Path:
        return self.record("exact", self.baseline(), ["--cache=sim"], "short")

    def fdo_command(self, recording: Path, *options: str | Path) -> Command:
        module = self.hot_module(self.baseline())
        return [self.bench.hotline, "fdo", recording, "--binary", module, *options]

    def _advice(self, recording: Path, binary: Path, *options: str | Path) -> list[str]:
        """Runs `hotline fdo`, and returns the flags that it says to rebuild with."""
        module = self.hot_module(binary)
        said = self.bench.said([self.bench.hotline, "fdo", recording, "--binary", module, *options])
        if advice := shlex.split(said.partition("rebuild with:")[2].partition("\n")[0]):
            return advice
        raise CannotMeasure(f"hotline fdo advised no options:\n{said}")

    def convert(self, recording: Path, binary: Path, *options: str) -> CompilerProfile:
        """Is never kept: that is quick, and it is what changes."""
        with tempfile.TemporaryDirectory(dir=self.store.directory) as folder:
            output = Path(folder).resolve() / "profile"
            target: Command = ["--format", self.compiler.profile_format, "-o", output]
            advice = self._advice(recording, binary, *options, *target)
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

    def build_as_advised(self, name: str, record_options: Sequence[str], input_name: str) -> Path:
        """A compiler that has no pseudo-probes counts by line."""
        flags = self.compiler.probe_flags
        binary = self.build("probed", flags) if flags else self.baseline()
        recording = self.record(f"{name}-training", binary, record_options, input_name)
        return self.build_from_profile(name, self.convert(recording, binary), flags)

    def build_from_notes(self, name: str) -> Path:
        """By GCC's flow graphs, which tie the counts to the folder of the recorded build."""

        def make(folder: Path) -> None:
            binary, recording = folder / self.program.name, folder / "training.data"
            self._build_in(folder, NOTES_FLAGS)
            command: Command = [self.bench.hotline, "record", "--fdo", "-o", recording]
            self.summary_path(name).write_text(self.bench.said([*command, binary, "training"]))
            advice = self._advice(recording, binary, "--format", "gcda", "-o", folder / "counts")
            self._build_in(folder, advice)

        ingredients = self._source_digest, *NOTES_FLAGS
        return self.store.get(name, ingredients, make, self.afresh) / self.program.name

    def build_from_instrumented_run(self, name: str, flags: Sequence[str] = ()) -> Path:
        counts = self.store.directory / "counts"
        counting = self.build("counting", self.compiler.counting_flags(counts))

        def collect(folder: Path) -> None:
            folder.mkdir()
            self.compiler.collect_counts(self.bench, [counting, "training"], folder)

        self.store.get(counts.name, [counting.parent], collect)
        return self.build(name, [*self.compiler.counts_flags(counts), *flags], [counts])

    def _rewrite(self, name: str, binary: Path, options: Command) -> Path:
        """A copy of the build, whose hot module has been through BOLT."""

        def make(folder: Path) -> None:
            shutil.copytree(binary.parent, folder)
            output = self.hot_module(folder / binary.name)
            bolt.rewrite(self.bench, self.hot_module(binary), options, output)

        return self.store.get(name, [binary.parent, *options], make) / binary.name

    def _lay_out(self, name: str, binary: Path, counts: Path) -> Path:
        # To bypass the PLT, BOLT needs a dynamic flag that only executables have by default.
        plt = () if self.program.library else ("-plt=hot",)
        return self._rewrite(name, binary, ["-data", counts, *bolt.LAYOUT_OPTIONS, *plt])

    def rearrange(self, name: str, binary: Path, recording: Path) -> Path:
        """With BOLT, from a recording of that binary."""
        counts = self.store.directory / f"{name}.fdata"
        options: Command = ["--binary", self.hot_module(binary), "--format", "bolt", "-o", counts]
        self.bench.run([self.bench.hotline, "fdo", recording, *options])
        return self._lay_out(name, binary, counts)

    def rearrange_by_instrumenting(self, name: str, binary: Path) -> Path:
        """With BOLT, from the exact counts of its own instrumentation."""

        def count(output: Path) -> None:
            options = "-instrument", f"-instrumentation-file={output.name}"
            counting = self._rewrite(f"{name}-counting", binary, options)
            self.bench.run(["env", "-C", output.parent, counting, "training"])

        counts = self.store.get(f"{name}.fdata", [binary.parent], count)
        return self._lay_out(name, binary, counts)

    def optimize(self, name: str) -> Path:
        """What `hotline optimize` leaves in place. Outlives changes to Hotline, as a recording."""
        commands = (
            "--build", f'CFLAGS="-O2 $HOTLINE_FLAGS" sh {shlex.quote(str(self._build_script))}',
            # It repeats this as often as it needs to, both to train and to time.
            "--train", f"./{self.program.name} short",
        )  # fmt: skip

        def make(folder: Path) -> None:
            folder.mkdir()
            said = self.bench.said(["env", "-C", folder, self.bench.hotline, "optimize", *commands])
            self.summary_path(name).write_text(said)

        ingredients = self._source_digest, *commands
        return self.store.get(name, ingredients, make, self.afresh) / self.program.name
