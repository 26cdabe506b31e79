"""Names in binaries that lack the usual tables, and names that need care."""

import lzma
import os
import random
import re
import struct

import harness
from symbols import NO_ENTRY_MARK, SOURCES, SymbolCase


def remove_section_headers(binary):
    """Of a 64-bit file, as sstrip does."""
    image = bytearray(binary.read_bytes())
    struct.pack_into("<Q", image, 0x28, 0)
    struct.pack_into("<HH", image, 0x3C, 0, 0)
    binary.write_bytes(image)


class Stripped(SymbolCase):
    def with_mini_debug_info(self, change):
        """Returns a stripped binary, and the address of a static function."""
        binary = self.compile(SOURCES / "rewritten.c")
        address = self.symbols(binary)["usual"]
        self.run_command("objcopy", "--only-keep-debug", binary, "mini")
        (self.dir / "mini").write_bytes(change(lzma.compress((self.dir / "mini").read_bytes())))
        self.run_command("objcopy", "-S", "--add-section", ".gnu_debugdata=mini", binary)
        return binary, address

    def test_mini_debug_info(self):
        binary, address = self.with_mini_debug_info(lambda packed: packed)
        self.assertEqual(self.functions(binary, [address]), ["usual"])

    def test_mini_debug_info_that_is_cut_or_too_large(self):
        bomb = lzma.compress(bytes(20 << 20), preset=0)
        for change in lambda packed: packed[:-40], lambda _: bomb:
            binary, address = self.with_mini_debug_info(change)
            result = self.symbolize(binary, input=f"{address:x}")
            self.assertIn(f"fn_{address:#x}", result.stdout)
            self.assertIn("damaged", result.stderr)

    def test_no_section_headers(self):
        exported = ["never", "sometimes", "work", "padded", "main"]
        for style in "gnu", "sysv":
            binary = self.compile(SOURCES / "rewritten.c", "-rdynamic", f"-Wl,--hash-style={style}")
            symbols = self.symbols(binary)
            remove_section_headers(binary)
            self.assertEqual(
                self.functions(binary, [symbols[name] + 1 for name in [*exported, "usual"]]),
                [*exported, f"fn_{symbols['usual']:#x}"],
            )


class Go(SymbolCase):
    """GO names another release of Go to test."""

    def build(self, *flags):
        go = os.environ.get("GO", "go")
        harness.require(go)
        self.env.setdefault("GOCACHE", str(self.dir / "go-cache"))
        self.run_command(go, "build", *flags, "-o", "program", SOURCES / "inlined.go")
        return self.dir / "program"

    def assert_agrees_with_runtime(self, binary, start):
        said = [line.split() for line in self.run_command(binary).stderr.splitlines()]
        self.run_command("strip", binary)
        callers = {"main.leaf": ["main.middle"], "main.middle": ["main.(*counter).outer"]}
        calls = {"main.middle": "leaf(n+3)", "main.(*counter).outer": "middle(n)"}
        expected = []
        for _, function, file, line in said:
            expected.append([(function, file, int(line))])
            while function in callers:
                (function,) = callers[function]
                expected[-1].append((function, file, harness.line_of(file, calls[function])))
        self.assertEqual(max(map(len, expected)), 3)
        addresses = [start + int(words[0]) for words in said]
        self.assertEqual(self.chains(binary, addresses), expected)
        self.assertEqual(self.symbolize(binary, input=f"{start:x}").stderr, "")
        remove_section_headers(binary)
        self.assertEqual(self.chains(binary, addresses), expected)

    def test_each_way_to_link(self):
        for flags in ["-ldflags=-w"], ["-ldflags=-w", "-buildmode=pie"]:
            with self.subTest(flags):
                binary = self.build(*flags)
                start = self.symbols(binary)["main.(*counter).outer"]
                self.assert_agrees_with_runtime(binary, start)


class Names(SymbolCase):
    def test_folded_functions(self):
        harness.require("ld.gold")
        flags = "-ffunction-sections", "-fno-ipa-icf", "-fuse-ld=gold", "-Wl,--icf=all"
        binary = self.compile(SOURCES / "folded.cc", *flags, compiler="g++")
        symbols = self.symbols(binary)
        wanted = "second", "__own_read", "_ZN5ThingC2Ev", "_Z4manyILi9EEvv"
        pair, alias, constructor, many = self.functions(binary, [symbols[s] for s in wanted])
        self.assertEqual(pair, "first | second [same code]")
        self.assertEqual((alias, constructor), ("own_read", "Thing::Thing()"))
        self.assertRegex(many, r"^(void many<\d>\(\) \| ){8}2 more \[same code\]$")

    def name_of(self, symbol):
        source = self.dir / "long.c"
        source.write_text(f'void f(void) __asm__("{symbol}"); void f(void) {{}}\n')
        binary = self.compile(source, "-shared", "-g0")
        return self.functions(binary, [self.symbols(binary)[symbol]])[0]

    def test_long_cxx_symbols(self):
        tags = range(900)
        symbol = "_Z5solveIJ" + "".join(f"3TagILi{n}EE" for n in tags) + "EEvv"
        arguments = ", ".join(f"Tag<{n}>" for n in tags)
        self.assertEqual(self.name_of(symbol), f"void solve<{arguments} >()")

    def test_name_that_doubles_at_each_step(self):
        """Each argument is a pair of the one before it."""

        def symbol(steps):
            digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
            return "_Z1f1PIiiE" + "".join(f"S_IS{d}_S{d}_E" for d in digits[:steps])

        name = self.name_of(symbol(14))
        self.assertRegex(name, re.escape("f(P<int, int>, P<P<int, int>, ") + r".*<\.\.\.>")
        self.assertLessEqual(len(name), 65536)
        self.assertEqual(self.name_of(symbol(36)), symbol(36))

    def test_nesting_too_deep_for_any_stack(self):
        symbol = "_Z1f" + "P" * 200_000 + "i"
        self.assertEqual(self.name_of(symbol), symbol)


class LargeSection(SymbolCase):
    def test_units_on_both_sides_of_a_large_one(self):
        """The section is too large for the cache, and its units are found in any order."""
        (self.dir / "noise").write_bytes(random.Random(0).randbytes(300_000))
        filler = self.dir / "filler.s"
        filler.write_text(
            '.section .note.GNU-stack,""\n.section .debug_info\n'
            '.long 2f - 1f\n1: .incbin "noise"\n.skip 65 << 20\n2:\n'
        )
        last = self.dir / "last.c"
        last.write_text("static inline int one(int n) { return n * 77; }\n"
                        "int last(int n) { return one(n); }\n")  # fmt: skip
        first = SOURCES / "inlined.c"
        plain = self.compile(first, last, NO_ENTRY_MARK, output="plain")
        compressed = "-Wl,--compress-debug-sections=zlib"
        large = self.compile(first, filler, last, NO_ENTRY_MARK, compressed)
        symbols = self.symbols(plain)
        addresses = [symbols[name] for name in ("last", "probe", "main")]
        expected = self.chains(plain, addresses)
        self.assertEqual([len(chain) for chain in expected[:2]], [2, 3])
        self.assertEqual(self.chains(large, addresses), expected)
        self.assertEqual(self.chains(large, addresses[::-1]), expected[::-1])


if __name__ == "__main__":
    harness.main()
