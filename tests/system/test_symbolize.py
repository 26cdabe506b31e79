"""`hotline symbolize` on each kind of binary, and on bad input."""

import json
import os
import random
import re
import shutil
import subprocess

import harness
from symbols import NO_ENTRY_MARK, SOURCES, SymbolCase

C, H = SOURCES / "inlined.c", SOURCES / "inlined.h"
CHAIN = [
    ("leaf", str(H), harness.line_of(H, "LEAF")),
    ("middle", str(H), harness.line_of(H, "MIDDLE")),
    ("outer", str(C), harness.line_of(C, "OUTER")),
]


class Probed(SymbolCase):
    def build(self, *flags, **options):
        self.binary = self.compile(C, *flags, **options)
        self.probe = self.symbols(self.binary)["probe"]

    def chain(self):
        return self.chains(self.binary, [self.probe])[0]

    def advice(self):
        return self.symbolize(self.binary, input=f"{self.probe:x}").stderr


class DebugInformation(Probed):
    def test_each_way_to_build(self):
        common = ["-gdwarf-4", "-gdwarf-5", "-no-pie", "-static", "-shared -fPIC", "-gz=zlib",
                  "-gsplit-dwarf -gdwarf-4", "-gsplit-dwarf -gdwarf-5", "-gdwarf-5 -gdwarf64",
                  "-ffunction-sections -Wl,--gc-sections"]  # fmt: skip
        for compiler, more in ("gcc", ["-flto", "-gz=zlib-gnu", "-gdwarf-2"]), ("clang", []):
            for flags in common + more:
                with self.subTest(compiler=compiler, flags=flags):
                    trial = [compiler, "-gdwarf64", "-E", "-xc", "/dev/null"]
                    harness.require(compiler)
                    if "-gdwarf64" in flags and self.run_command(*trial, status=None).returncode:
                        self.skipTest("GCC has -gdwarf64 from 11 on")
                    self.build(*flags.split(), compiler=compiler)
                    self.assertEqual(self.chain(), CHAIN)

    def test_zstd(self):
        self.build()
        command = "objcopy", "--compress-debug-sections=zstd", self.binary
        if self.run_command(*command, status=None).returncode:
            self.skipTest("objcopy has no zstd")
        self.assertEqual(self.chain(), CHAIN)

    def test_units_that_the_address_table_lacks(self):
        """gcc lists its units in .debug_aranges, and clang does not."""
        source = self.dir / "other.c"
        source.write_text("int other(int n) { return n + 1; }\n")
        for first, second in ("gcc", "clang"), ("clang", "gcc"):
            self.build(self.compile(source, "-c", compiler=first, output="o.o"), compiler=second)
            self.assertEqual(self.chain(), CHAIN)
            other = self.symbols(self.binary)["other"]
            self.assertEqual(self.chains(self.binary, [other]), [[("other", str(source), 1)]])

    def test_unsound_address_table_is_passed_over(self):
        self.build()
        whole = self.binary.read_bytes()
        _, offset, size = self.section(self.binary, ".debug_aranges")
        # The length, version, unit offset, address size, segment size and closing pair.
        for at in 0, 4, 6, 10, 11, size - 1:
            with self.subTest(at=at):
                damaged = bytearray(whole)
                damaged[offset + at] ^= 0x11
                self.binary.write_bytes(damaged)
                self.assertEqual(self.chain(), CHAIN)

    def test_package_of_split_dwarf(self):
        harness.require("llvm-dwp")
        for version in "-gdwarf-4", "-gdwarf-5":
            flags = "-c", "-ffunction-sections", "-gsplit-dwarf", version
            objects = [
                self.compile(SOURCES / f"{name}.c", *flags, compiler="clang", output=f"{name}.o")
                for name in ("stubs", "inlined")
            ]
            self.binary = self.dir / "program"
            self.run_command("clang", *objects, "-Wl,--gc-sections", "-o", self.binary)
            self.probe = self.symbols(self.binary)["probe"]
            self.run_command("llvm-dwp", "stubs.dwo", "inlined.dwo", "-o", "aside.dwp")
            (self.dir / "inlined.dwo").unlink()
            self.assertIn("inlined.dwo", self.advice())
            (self.dir / "aside.dwp").rename(self.dir / "program.dwp")
            self.assertEqual(self.chain(), CHAIN)
            (self.dir / "program.dwp").unlink()

    def test_dwz(self):
        harness.require("dwz")
        for flags in [], ["--dwarf-5"]:
            with self.subTest(flags=flags):
                self.build()
                shutil.copy(self.binary, self.dir / "twin")
                self.run_command("dwz", *flags, "-m", "shared", self.binary, "twin")
                self.assertEqual(self.chain(), CHAIN)
                (self.dir / "shared").unlink()
                self.assertIn("restore shared", self.advice())

    def split_off(self, *flags):
        self.build(*flags)
        self.run_command("objcopy", "--only-keep-debug", self.binary, "x.debug")
        self.run_command("objcopy", "--strip-all", "--add-gnu-debuglink=x.debug", self.binary)
        return self.dir / "x.debug"

    def test_debuglink_is_followed_unless_stale(self):
        for flag in "-Wl,--build-id", "-Wl,--build-id=none":
            debug_file = self.split_off(flag)
            self.assertEqual(self.chain(), CHAIN)
            self.compile(C, "-O1", flag, output=debug_file)
            self.assertEqual([frame[1] for frame in self.chain()], [None])

    def test_debug_file_by_build_id(self):
        debug_file = self.split_off("-Wl,--build-id=0xabcdef0123456789")
        os.renames(debug_file, self.dir / "debug/.build-id/ab/cdef0123456789.debug")
        self.assertIn("rebuild it with -g", self.advice())
        self.env["HOTLINE_DEBUG_PATH"] = str(self.dir / "debug")
        self.assertEqual(self.chain(), CHAIN)
        self.assertEqual(self.advice(), "")

    def test_call_sites_in_implicit_constants(self):
        """gcc moves a file that all call sites share into their abbreviation."""
        calls = "".join(f"    bump({n});\n" for n in range(20))
        source = self.dir / "calls.c"
        source.write_text(
            "volatile int x; static inline void bump(int n) { x = n; }\n"
            f"int main(void) {{\n{calls}}}\n"
        )
        binary = self.compile(source, "-gdwarf-5", NO_ENTRY_MARK)
        abbreviations = self.run_command("readelf", "--debug-dump=abbrev", binary).stdout
        self.assertRegex(abbreviations, r"DW_AT_call_file +DW_FORM_implicit_const")
        chain = self.chains(binary, [self.symbols(binary)["main"]])[0]
        self.assertEqual(chain, [("bump", str(source), 1), ("main", str(source), 3)])

    def test_damage_never_crashes(self):
        self.build("-gdwarf-5")
        whole = self.binary.read_bytes()
        start, _, size = self.section(self.binary, ".text")
        addresses = "\n".join(f"{at:x}" for at in range(start - 64, start + size, 4))
        names = "debug_info debug_abbrev debug_line debug_rnglists symtab eh_frame rela.plt".split()
        names.append("debug_aranges")
        areas = [self.section(self.binary, f".{name}")[1:] for name in names]
        areas += [(0, 800), (len(whole) - 2400, 2400)]
        generator = random.Random(1)
        for offset, size in areas * 20:
            damaged = bytearray(whole)
            for at in generator.choices(range(offset, offset + size), k=4):
                damaged[at] = generator.choice([0, 0xFF, generator.randrange(256)])
            self.binary.write_bytes(damaged)
            result = self.symbolize(self.binary, input=addresses, status=None)
            self.assertIn(result.returncode, (0, 1), result.stderr)


class SectionCache(Probed):
    def setUp(self):
        super().setUp()
        self.env["XDG_CACHE_HOME"] = str(self.dir / "cache")
        self.folder = self.dir / "cache/hotline/sections"
        self.build_large("filler")

    def build_large(self, prefix):
        """Only .debug_str is large enough to be cached, and the build ID never changes."""
        source = self.dir / "large.c"
        source.write_text("".join(f"int {prefix}{n:0>300}(void) {{}}\n" for n in range(1000)))
        self.build(source, "-gz=zlib", "-Wl,--build-id=0xabcdef0123456789")

    def test_copy_is_private_reused_and_repaired(self):
        self.assertEqual(self.chain(), CHAIN)
        (copy,) = self.folder.iterdir()
        whole, status = copy.read_bytes(), copy.stat()
        self.assertEqual(status.st_mode & 0o077, 0)
        self.assertEqual(self.chain(), CHAIN)
        self.assertEqual(copy.stat().st_ino, status.st_ino)
        for damaged in b"", whole[:-1], whole.replace(b"middle", b"muddle"):
            copy.write_bytes(damaged)
            self.assertEqual(self.chain(), CHAIN)
            self.assertEqual(copy.read_bytes(), whole)

    def test_other_contents_under_one_build_id(self):
        self.assertEqual(self.chain(), CHAIN)
        self.build_large("longer_filler")
        self.assertEqual(self.chain(), CHAIN)
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_full_cache_is_emptied(self):
        self.folder.mkdir(parents=True)
        with open(self.folder / "old", "wb") as old:
            old.truncate(256 << 20)
        self.assertEqual(self.chain(), CHAIN)
        (copy,) = self.folder.iterdir()
        self.assertNotEqual(copy.name, "old")

    def test_cache_that_cannot_be_written(self):
        limited = "sh", "-c", 'ulimit -f 1; exec "$@"', "sh", harness.HOTLINE_REPORT, "symbolize"
        result = self.run_command(*limited, self.binary, input=f"{self.probe:x}")
        self.assertIn("middle", result.stdout)
        self.env["XDG_CACHE_HOME"] = str(self.binary)
        self.assertEqual(self.chain(), CHAIN)


class Names(Probed):
    def test_stripped_code_is_grouped_by_function(self):
        self.build()
        symbols = self.symbols(self.binary)
        addresses = [symbols["outer"], self.probe, symbols["main"] + 1]
        expected = [f"fn_{symbols[name]:#x}" for name in ("outer", "outer", "main")]
        self.run_command("strip", self.binary)
        self.assertEqual(self.functions(self.binary, addresses), expected)
        image = bytearray(self.binary.read_bytes())
        image[0x28:0x30], image[0x3C:0x40] = bytes(8), bytes(4)  # no section headers
        self.binary.write_bytes(image)
        self.assertEqual(self.functions(self.binary, addresses), expected)

    def check_stubs(self, binary, disassembler):
        listing = self.run_command(disassembler, "-d", binary).stdout
        stubs = re.findall(r"^([0-9a-f]+) <(\w+@plt)>:", listing, re.MULTILINE)
        self.assertGreaterEqual(len(stubs), 2)
        for step in 0, 5:
            addresses = [int(address, 16) + step for address, _ in stubs]
            self.assertEqual(self.functions(binary, addresses), [name for _, name in stubs])

    def test_native_stubs(self):
        self.check_stubs(self.compile(C), "objdump")
        if os.uname().machine == "x86_64":
            self.check_stubs(self.compile(C, "-fcf-protection", "-Wl,-z,ibtplt"), "objdump")

    def test_stubs_of_either_machine(self):
        harness.require("ld.lld", "llvm-objdump")
        flags = "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld"
        for machine in "x86_64", "aarch64":
            target = f"--target={machine}-linux-gnu"
            binary = self.compile(SOURCES / "stubs.c", target, *flags, compiler="clang")
            self.check_stubs(binary, "llvm-objdump")

    def test_static_stubs_and_aliases(self):
        self.build("-static")
        start, _, size = self.section(self.binary, ".plt")
        self.assertIn("strlen@plt", self.functions(self.binary, range(start, start + size, 8)))
        self.assertEqual(self.functions(self.binary, [self.symbols(self.binary)["puts"]]), ["puts"])

    def test_fortran(self):
        binary = self.compile(SOURCES / "names.f90", "-O0", compiler="gfortran")
        symbols = self.symbols(binary)
        addresses = [symbols[name] for name in ("__physics_MOD_step", "relax_", "MAIN__")]
        self.assertEqual(self.functions(binary, addresses), ["physics::step", "relax", "weather"])

    def test_rust(self):
        harness.require("rustc")
        source = SOURCES / "names.rs"
        self.run_command("rustc", "-g", source)
        (step,) = [at for name, at in self.symbols("names").items() if "physics4step" in name]
        self.assertEqual(self.chains("names", [step]), [[("names::physics::step", str(source), 3)]])


class CommandLine(Probed):
    def test_addresses_as_people_type_them(self):
        self.build()
        at = self.probe
        clean = self.symbolize(self.binary, input=f"{at:#x}\n").stdout
        self.assertTrue(clean.startswith(f"{at:#x}: leaf at {H}:{CHAIN[0][2]}\n    inlined into m"))
        typed = f"\ufeff{at:x}\r\n\n  0X{at:X}\t{at:016x}, {at:x}:"
        self.assertEqual(self.symbolize(self.binary, input=typed).stdout, clean * 4)

    def test_bad_addresses_keep_the_answers_in_step(self):
        self.build()
        text = f"main\n-1\n0x\n{1 << 64:x}\n1\x002\n{self.probe:x}\n"
        result = self.symbolize(self.binary, "--format=json", input=text, status=1)
        names = [json.loads(line)[0]["function"] for line in result.stdout.splitlines()]
        self.assertEqual(names, [None] * 5 + ["leaf"])
        self.assertIn("line 1: 'main' is not", result.stderr)

    def test_coprocess(self):
        self.build()
        command = [harness.HOTLINE_REPORT, "symbolize", "--format=json", self.binary]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(["timeout", "60", *command], text=True, **pipes) as child:
            for _ in range(2):
                print(hex(self.probe), file=child.stdin, flush=True)
                self.assertEqual(json.loads(child.stdout.readline())[0]["function"], "leaf")

    def test_names_stay_text(self):
        self.build(f'-fdebug-prefix-map={SOURCES}=/a"\x1b[2J\udcff')
        self.assertEqual(self.chain()[0][1], '/a"\x1b[2J\ufffd/inlined.h')
        self.assertNotIn("\x1b", self.symbolize(self.binary, input=hex(self.probe)).stdout)

    def test_what_is_not_a_binary(self):
        os.mkfifo(self.dir / "fifo")
        self.compile(C, "-c", output="object")
        for path, cause in [
            ("fifo", "not a regular file"),
            ("absent", "No such file"),
            ("object", "not a linked program"),
            (C, "not an ELF file"),
        ]:
            self.assertIn(cause, self.symbolize(path, status=1).stderr)

    def test_usage(self):
        self.assertIn("Example", self.symbolize("--help").stdout)
        for words in ["--format=json"], ["a", "0x10"], ["--bogus"]:
            self.assertIn("--help", self.symbolize(*words, status=2).stderr)
        self.assertIn("text or json", self.symbolize("a", "--format=xml", status=2).stderr)


if __name__ == "__main__":
    harness.main()
