"""The real programs. programs/driver.h describes their inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

DRIVERS_DIR = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Program:
    """One translation unit: a driver, with the library's source included."""

    source: Path
    flags: tuple[str, ...] = ()
    flags_by_compiler: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def is_cxx(self) -> bool:
        return self.source.suffix == ".cc"


CXX17 = ("-std=c++17",)
DUKTAPE = Program(
    DRIVERS_DIR / "duktape.c", ("-I/usr/share/duktape", "-include", "/usr/share/duktape/duktape.c")
)
PROGRAMS = (
    DUKTAPE,
    Program(DRIVERS_DIR / "stb.c"),
    # Clang 19 finds an error in a template of RapidJSON 1.1 that nothing uses.
    Program(DRIVERS_DIR / "rapidjson.cc", CXX17, {"clang": ("-fdelayed-template-parsing",)}),
    Program(DRIVERS_DIR / "rapidxml.cc", CXX17),
    Program(DRIVERS_DIR / "tinyobj.cc", CXX17),
    Program(DRIVERS_DIR / "toml.cc", CXX17),
)
