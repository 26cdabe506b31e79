"""Files, lines and inline chains of real code, against llvm-symbolizer."""

import json
import os
import random
import re
import unittest
from pathlib import Path

import harness
from symbols import SOURCES, SymbolCase

ADDRESSES = 10_000
ALLOWED_DIFFERENCES = 10
DUKTAPE = Path("/usr/share/duktape/duktape.c")
RAPIDJSON = Path("/usr/include/rapidjson/document.h")
# RapidJSON 1.1 has an unused, ill-formed member that clang 19 would refuse.
LENIENT = "-fdelayed-template-parsing"
# Most of their time is the compiler's, and the other cases take the same paths through Hotline.
unsanitized = unittest.skipIf(harness.IS_SANITIZED, "the ordinary build runs this one")


def newest(program):
    found = {
        int(match[1] or 0): path
        for folder in os.get_exec_path()
        for path in Path(folder).glob(program + "*")
        if (match := re.fullmatch(re.escape(program) + r"(?:-(\d+))?", path.name))
    }
    if not found:
        raise unittest.SkipTest(f"{program} is not installed")
    return found[max(found)]


def installed(path):
    if not path.exists():
        raise unittest.SkipTest(f"{path} is not installed")
    return path


def same_file(ours, theirs):
    """llvm-symbolizer keeps the dots in a path, and may repeat a relative folder."""
    if not ours or not theirs:
        return not ours and not theirs
    if os.path.isabs(theirs):
        return os.path.realpath(ours) == os.path.realpath(theirs)
    return ("/" + os.path.normpath(theirs)).endswith("/" + ours)


def same_chain(ours, theirs):
    """Mangled names and the aliases of the outermost function may be spelled differently."""
    names = [(a[0], b["FunctionName"]) for a, b in zip(ours[:-1], theirs)]
    return (
        len(ours) == len(theirs)
        and all(a and (a == b or b.startswith("_Z")) for a, b in names)
        and all(
            # Without a line, llvm-symbolizer may take a file name from the symbol table.
            (line or 0) == frame["Line"] and (not line or same_file(file, frame["FileName"]))
            for (_, file, line), frame in zip(ours, theirs)
        )
    )


class Agreement(SymbolCase):
    def check(self, binary):
        start, _, size = self.section(binary, ".text")
        addresses = random.Random(1).choices(range(start, start + size), k=ADDRESSES)
        peer = self.run_command(
            newest("llvm-symbolizer"), f"--obj={binary}", "--output-style=JSON", "--no-demangle",
            input="".join(f"{address:#x}\n" for address in addresses),
            env=dict(self.env, DEBUGINFOD_URLS=""),
        )  # fmt: skip
        expected = [json.loads(line)["Symbol"] for line in peer.stdout.splitlines()]
        self.assertEqual(len(expected), ADDRESSES)
        self.assertGreater(sum(len(chain) > 1 for chain in expected), ADDRESSES / 20)
        pairs = zip(addresses, self.chains(binary, addresses), expected)
        different = [(hex(at), a, b) for at, a, b in pairs if not same_chain(a, b)]
        print(f"{self.id()}: {len(different)} of {ADDRESSES} differ")
        self.assertLessEqual(len(different), ALLOWED_DIFFERENCES, different[:2])

    def check_duktape(self, compiler):
        self.check(self.compile(installed(DUKTAPE), "-O1", "-shared", "-fPIC", compiler=compiler))

    def check_rapidjson(self, compiler, *flags):
        installed(RAPIDJSON)
        self.check(self.compile(SOURCES / "json.cpp", "-w", *flags, compiler=compiler))

    def test_glibc(self):
        """Its inlined files and call sites are where libdwarf 20210528 goes wrong."""
        libc = self.run_command("gcc", "-print-file-name=libc.so.6").stdout.strip()
        build_id = re.search(r"Build ID: (..)(\w+)", self.run_command("readelf", "-n", libc).stdout)
        installed(Path(f"/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug"))
        self.check(libc)

    @unsanitized
    def test_c_from_gcc(self):
        self.check_duktape("gcc")

    @unsanitized
    def test_c_from_clang(self):
        self.check_duktape(newest("clang"))

    @unsanitized
    def test_cxx_from_gcc(self):
        self.check_rapidjson("g++")

    def test_cxx_from_gcc_with_lto_and_dwarf4(self):
        self.check_rapidjson("g++", "-flto", "-gdwarf-4")

    @unsanitized
    def test_cxx_from_clang(self):
        self.check_rapidjson(newest("clang++"), LENIENT)

    def test_cxx_from_clang_with_split_dwarf(self):
        self.check_rapidjson(newest("clang++"), LENIENT, "-gsplit-dwarf")


if __name__ == "__main__":
    harness.main()
