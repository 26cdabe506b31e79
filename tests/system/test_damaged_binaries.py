"""A damaged ELF or DWARF file costs only its own module's symbols. HOTLINE_DAMAGE_ROUNDS asks for
a longer run."""

import os
import random
import re

import profile_file as pf
from damage import DEMO_BUILD_ID, Capped
from harness import main, require

ROUNDS = int(os.environ.get("HOTLINE_DAMAGE_ROUNDS", 12))
BUILD_ID = "5eed" * 10
CHASE_OFFSET = 0x1250
# Each of these shows the sound module's function.
NAMING = (
    "report --by line --top all --skid on",
    "annotate --asm --top all",
    "html -o -",
    "export --format callgrind",
)


class Binaries(Capped):
    def build(self, *flags):
        require("readelf", "objcopy")
        self.binary = self.compile(
            "inference/shapes.cc", f"-Wl,--build-id=0x{BUILD_ID}", *flags, compiler="g++",
            output="victim",
        )  # fmt: skip
        start, size = self.sections(self.binary)[".text"]
        offsets = range(start, start + size, 5)
        self.addresses = "\n".join(f"{offset:x}" for offset in offsets)
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 100000)
        profile.put(pf.MODULE, 1, pf.FILE, str(self.binary), bytes.fromhex(BUILD_ID))
        profile.put(pf.MODULE, 2, pf.FILE, str(self.dir / "demo"), bytes.fromhex(DEMO_BUILD_ID))
        profile.samples(dict.fromkeys(offsets, 10), weight=100000)
        profile.samples({CHASE_OFFSET: 10 * len(offsets)}, weight=100000, module=2)
        profile.save(self.dir / "hotline.data")
        self.assertEqual(self.report("--by", "line")["warnings"], [])

    def separate(self):
        self.run_command("objcopy", "--only-keep-debug", "victim", "victim.debug")
        self.run_command("objcopy", "--strip-all", "--add-gnu-debuglink=victim.debug", "victim")
        return self.dir / "victim.debug"

    def sections(self, path):
        table = self.run_command("readelf", "-SW", path).stdout
        found = re.findall(r"\] (\.\S+) +(?!NOBITS)\w+ +\w+ (\w+) (\w+)", table)
        return {name: (int(offset, 16), int(size, 16)) for name, offset, size in found}

    def run_all(self):
        """What each command said, by command."""
        said = {}
        for command in NAMING:
            result = self.capped(command)
            self.assertTrue("chase" in result.stdout, command)
            said[command] = result.stdout + result.stderr
        for command in "symbolize victim", "fdo --binary victim --format gcc -o -":
            result = self.capped(command, input=self.addresses, status=None)
            self.assertIn(result.returncode, (0, 1), f"{command}\n{result.stderr}")
            said[command] = result.stderr
        return said

    def expect_warning(self, path, contents):
        path.write_bytes(contents)
        for command, said in self.run_all().items():
            self.assertTrue(f"{path} is damaged" in said, f"{command}\n{said[-400:]}")

    def scramble(self, path):
        whole = path.read_bytes()
        areas = [area for area in self.sections(path).values() if area[1]]
        areas += [area for name, area in self.sections(path).items() if "debug" in name] * 3
        areas += [(0, 800), (len(whole) - 2400, 2400)] * 4
        for seed in range(ROUNDS):
            generator = random.Random(f"{self.id()} {seed}")
            damaged = bytearray(whole)
            for offset, size in generator.sample(areas, 3):
                for at in generator.choices(range(offset, offset + size), k=4):
                    damaged[at] = generator.choice([0, 0xFF, generator.randrange(256)])
            path.write_bytes(damaged if seed % 6 else damaged[: generator.randrange(len(whole))])
            with self.subTest(seed=seed):
                self.run_all()

    def test_a_cut_file_is_named(self):
        self.build()
        whole = self.binary.read_bytes()
        self.expect_warning(self.binary, whole[: len(whole) // 2])
        self.binary.write_bytes(whole)
        debug_file = self.separate()
        self.expect_warning(debug_file, debug_file.read_bytes()[:-100])

    def test_a_file_with_a_ruined_section_is_named(self):
        for flags in (), ("-gz",):
            self.build(*flags)
            whole = self.binary.read_bytes()
            for name in ".debug_info", ".debug_abbrev", ".debug_line":
                offset, size = self.sections(self.binary)[name]
                with self.subTest(flags=flags, section=name):
                    start, end = offset + size // 8, offset + size
                    self.expect_warning(
                        self.binary, whole[:start] + b"\xff" * (end - start) + whole[end:]
                    )

    def test_random_damage_to_a_binary(self):
        self.build()
        self.scramble(self.binary)

    def test_random_damage_to_a_debug_file(self):
        self.build("-gdwarf-4")
        self.scramble(self.separate())

    def test_random_damage_to_a_split_unit(self):
        self.build("-gsplit-dwarf")
        self.scramble(*self.dir.glob("*.dwo"))


if __name__ == "__main__":
    main()
