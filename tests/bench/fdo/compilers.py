"""How each compiler is called and instrumented."""

import os
import struct
from abc import ABC, abstractmethod
from pathlib import Path

from measure import Bench, CannotMeasure, Command, find_program

GCC16_PREFIX = Path(os.environ.get("TOOLCHAINS", "toolchains")).resolve() / "gcc-16"


class Compiler(ABC):
    name: str
    profile_format: str  # for hotline fdo --format
    flags: tuple[str, ...]  # for every build
    include_flags: tuple[str, ...] = ()
    probe_flags: tuple[str, ...] = ()  # for both builds, to count by pseudo-probes and not by line
    bolt_flags: tuple[str, ...] = ()  # for a build that BOLT will rewrite
    empty_profile: bytes

    @abstractmethod
    def driver(self, is_cxx: bool) -> Path:
        """The program to call."""

    @abstractmethod
    def counting_flags(self, counts: Path) -> list[str]:
        """Those that instrument. `counts` is the folder where they will be."""

    @abstractmethod
    def collect_counts(self, bench: Bench, instrumented: Command, counts: Path) -> None:
        """Runs an instrumented build. The folder `counts` is empty and temporary."""

    @abstractmethod
    def counts_flags(self, counts: Path) -> list[str]:
        """Those that build from the counts, and fail if these do not fit the source."""


class Gcc(Compiler):
    name = "gcc"
    profile_format = "gcc"
    flags = ("-O2", "-g")
    bolt_flags = ("-fno-reorder-blocks-and-partition",)
    # The header of version 2, then no names, no functions and no modules.
    empty_profile = struct.pack(
        "=12I", 0x67636461, 2, 0, 0xAA000000, 0, 0, 0xAC000000, 0, 0, 0xAE000000, 0, 0
    )

    def driver(self, is_cxx: bool) -> Path:
        name = "g++" if is_cxx else "gcc"
        return find_program(f"{name}-12", name)

    def counting_flags(self, counts: Path) -> list[str]:
        # The path of the counts is part of a static function's identity, so both builds need it.
        return ["-fprofile-generate", "-dumpdir", f"{counts}/"]

    def collect_counts(self, bench: Bench, instrumented: Command, counts: Path) -> None:
        bench.run(["env", f"GCOV_PREFIX={counts.parent}", *instrumented])
        for written in list(counts.parent.rglob("*.gcda")):
            written.rename(counts / written.name)

    def counts_flags(self, counts: Path) -> list[str]:
        return ["-fprofile-use", "-dumpdir", f"{counts}/", "-Werror=missing-profile"]


class Gcc16(Gcc):
    name = "gcc16"
    include_flags = ("-idirafter", "/usr/include")  # it has a system root of its own
    # The header of version 3, a summary of zeros, then no files, names, functions or modules.
    empty_profile = (
        struct.pack("=4I6Q", 0x67636461, 3, 0, 0xA8000000, 0, 0, 0, 0, 0, 16)
        + bytes(16 * struct.calcsize("=I2Q"))
        + struct.pack("=10I", 0xAA000000, 0, 0, 0, 0xAC000000, 0, 0, 0xAE000000, 0, 0)
    )

    def driver(self, is_cxx: bool) -> Path:
        name = "g++" if is_cxx else "gcc"
        if driver := next(GCC16_PREFIX.glob(f"bin/*-gnu-{name}"), None):
            return driver
        raise CannotMeasure(
            f"GCC 16 is missing: micromamba create -p {GCC16_PREFIX} -c conda-forge "
            "gxx_impl_linux-64=16 sysroot_linux-64=2.28"
        )


class Clang(Compiler):
    name = "clang"
    profile_format = "llvm"
    flags = ("-O2", "-g", "-fdebug-info-for-profiling")
    probe_flags = (
        "-fpseudo-probe-for-profiling", "-fno-unique-internal-linkage-names",
        "-fno-debug-info-for-profiling",
    )  # fmt: skip
    empty_profile = b"no_such_function:0:0\n"  # Clang refuses a file with no function in it

    def driver(self, is_cxx: bool) -> Path:
        name = "clang++" if is_cxx else "clang"
        return find_program(f"{name}-19", name)

    def counting_flags(self, counts: Path) -> list[str]:
        return ["-fprofile-generate"]

    def collect_counts(self, bench: Bench, instrumented: Command, counts: Path) -> None:
        raw = counts.parent / "raw"
        bench.run(["env", f"LLVM_PROFILE_FILE={raw}/%m.profraw", *instrumented])
        merger = bench.run([self.driver(is_cxx=False), "-print-prog-name=llvm-profdata"]).strip()
        bench.run([find_program(merger), "merge", "-o", counts / "default.profdata", raw])

    def counts_flags(self, counts: Path) -> list[str]:
        return [f"-fprofile-use={counts}", "-Werror=backend-plugin"]


SYSTEM_COMPILERS = (Clang(), Gcc())
COMPILERS = (*SYSTEM_COMPILERS, Gcc16())
