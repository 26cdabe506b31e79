"""The real programs. programs/driver.h describes their inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fdo.sources import Package

DRIVERS_DIR = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Program:
    """A driver. It includes its library's source, unless that comes as a package of many files."""

    source: Path
    flags: tuple[str, ...] = ()
    flags_by_compiler: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    package: Package | None = None
    is_held_out: bool = False  # no rule or option may be chosen by its results

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def is_cxx(self) -> bool:
        return self.source.suffix == ".cc"

    @property
    def library(self) -> str | None:
        """The file name of its shared library."""
        return f"lib{self.name}.so" if self.package and self.package.is_shared else None


CXX17 = ("-std=c++17",)
DUKTAPE = Program(
    DRIVERS_DIR / "duktape.c", ("-I/usr/share/duktape", "-include", "/usr/share/duktape/duktape.c")
)
LUA = Package("lua5.4", ("src/*.c",), ("src",), "rm src/lua.c src/luac.c")
LIBXML2 = Package(
    "libxml2",
    ("*.c",),
    (".", "include"),
    r"""
    rm test*.c run*.c trio*.c xmllint.c xmlcatalog.c
    for header in CTYPE ERRNO FCNTL FLOAT LIMITS MATH STDARG STDINT STDLIB SYS_STAT UNISTD; do
        echo "#define HAVE_${header}_H 1"
    done >config.h
    echo '#define VA_COPY va_copy' >>config.h
    sed -E -e 's/@WITH_(TREE|OUTPUT|PUSH|READER|PATTERN|SAX1|VALID|HTML|XPATH|REGEXPS)@/1/' \
        -e 's/@[A-Z0-9_]+@/0/' include/libxml/xmlversion.h.in >include/libxml/xmlversion.h
    """,
)
JSONCPP = Package("libjsoncpp", ("src/lib_json/*.cpp",), ("include",))
FREETYPE_MODULES = """
    autofit/autofit base/ftbase base/ftbitmap base/ftdebug base/ftglyph base/ftinit base/ftmm
    base/ftsystem bdf/bdf cff/cff cid/type1cid gzip/ftgzip lzw/ftlzw pcf/pcf pfr/pfr psaux/psaux
    pshinter/pshinter psnames/psnames raster/raster sdf/sdf sfnt/sfnt smooth/smooth svg/svg
    truetype/truetype type1/type1 type42/type42 winfonts/winfnt
"""
FREETYPE = Package(
    "freetype",
    tuple(f"src/{module}.c" for module in FREETYPE_MODULES.split()),
    ("include",),
    is_shared=True,
)
FREETYPE_FLAGS = ("-DFT2_BUILD_LIBRARY", "-fvisibility=hidden")
LIBYAML = Package("libyaml", ("src/*.c",), ("include",))
LIBYAML_FLAGS = (
    '-DYAML_VERSION_STRING=""',
    *(f"-DYAML_VERSION_{part}=0" for part in ("MAJOR", "MINOR", "PATCH")),
)
BOX2D = Package("box2d", ("src/*/*.cpp",), ("include", "src"))
PROGRAMS = (
    DUKTAPE,
    Program(DRIVERS_DIR / "stb.c"),
    # Clang 19 finds an error in a template of RapidJSON 1.1 that nothing uses.
    Program(DRIVERS_DIR / "rapidjson.cc", CXX17, {"clang": ("-fdelayed-template-parsing",)}),
    Program(DRIVERS_DIR / "rapidxml.cc", CXX17),
    Program(DRIVERS_DIR / "tinyobj.cc", CXX17),
    Program(DRIVERS_DIR / "toml.cc", CXX17),
    # Lua would seed its hashes with the time.
    Program(DRIVERS_DIR / "lua.c", ("-DLUA_USE_POSIX", "-Dluai_makeseed(L)=0"), package=LUA),
    Program(DRIVERS_DIR / "libxml2.c", package=LIBXML2),
    Program(DRIVERS_DIR / "jsoncpp.cc", CXX17, package=JSONCPP),
    Program(DRIVERS_DIR / "freetype.c", FREETYPE_FLAGS, package=FREETYPE, is_held_out=True),
    Program(DRIVERS_DIR / "libyaml.c", LIBYAML_FLAGS, package=LIBYAML, is_held_out=True),
    Program(DRIVERS_DIR / "box2d.cc", CXX17, package=BOX2D, is_held_out=True),
)
