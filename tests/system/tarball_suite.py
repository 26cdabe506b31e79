"""make check-binary-dist: an ordinary user unpacks the tarball and uses it."""

import json
import os
import pwd
import re
import shutil
from pathlib import Path

import harness
import walkthrough
from terminal import Terminal

TARBALL = Path(os.environ["HOTLINE_TARBALL"]).resolve()
TOOLCHAIN = Path(os.environ["HOTLINE_TOOLCHAIN"]).resolve() / "current"
OLD_COMPILER = TOOLCHAIN / "bin" / "x86_64-conda-linux-gnu-gcc"
OLD_GLIBC = TOOLCHAIN / "x86_64-conda-linux-gnu" / "sysroot" / "lib64"
GLIBC = ["ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6"]
GLIBC += ["libanl.so.1", "libdl.so.2", "libpthread.so.0", "librt.so.1"]
EXAMPLES = harness.SOURCE_DIR / "docs" / "examples"
# Names that show a library in a file, and the licence that must then be there.
LINKED_IN = {
    "pfm_initialize": "libpfm4",
    "ZydisDecoderInit": "zydis",
    "cplus_demangle_v3": "libiberty",
    "libdeflate_crc32": "libdeflate",
    "elf_begin": "elfutils",
    "_Ux86_64_step": "libunwind",
    "inflate": "zlib",
    "ZSTD_decompress": "zstd",
    "newterm": "ncurses",
    "dwarf_errmsg": "dwarfutils",
    "g_free": "glib2.0",
}


class AsUser(harness.Case):
    """Root's commands are run by nobody."""

    def setUp(self):
        super().setUp()
        self.env = {"PATH": os.defpath, "HOME": str(self.dir)}
        self.user = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.dir, nobody.pw_uid, nobody.pw_gid)
        shutil.copy(TARBALL, self.dir)

    def run_command(self, *command, as_user=True, **options):
        return super().run_command(*command, **(self.user if as_user else {}), **options)


class Unpacked(AsUser):
    def setUp(self):
        super().setUp()
        self.run_command("tar", "-xf", TARBALL.name)
        self.prefix = self.dir / "moved"
        self.run_command("mv", TARBALL.name.removesuffix(".tar.gz"), self.prefix)
        self.papi = self.prefix / "lib" / "hotline" / "papi"
        self.carried = self.prefix / "lib" / "hotline" / "carried"
        self.with_papi = [f"-I{self.papi}/include", f"-L{self.papi}/lib", "-lpapi"]
        self.with_papi += [f"-Wl,-rpath,{self.papi}/lib"]

    def build(self, source, *flags, compiler="gcc"):
        shutil.copy(source, self.dir)
        command = compiler, "-O2", "-g", "-D_GNU_SOURCE", source.name, *flags, "-o", source.stem
        self.run_command(*command, as_user=False)
        return self.dir / source.stem

    def hotline(self, *arguments, **options):
        return self.run_command(self.prefix / "bin" / "hotline", *arguments, **options)

    def report(self, *arguments):
        return json.loads(self.hotline("report", "--format", "json", *arguments).stdout)


class Contents(Unpacked):
    def binaries(self):
        files = (p for p in self.prefix.rglob("*") if p.is_file() and not p.is_symlink())
        return [path for path in files if path.read_bytes()[:4] == b"\x7fELF"]

    def test_nothing_leads_out_of_the_folder(self):
        for path in self.prefix.rglob("*"):
            self.assertTrue(path.resolve(strict=True).is_relative_to(self.prefix), path)
        for path in self.binaries():
            dynamic = self.run_command("objdump", "-p", path).stdout
            for search in re.findall(r"R(?:UN)?PATH +(.*)", dynamic):
                self.assertNotRegex(search, r"(^|:)(?![$]ORIGIN)", path)
            newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", dynamic)), default=0)
            self.assertLessEqual(newest, 28, path)

    def test_the_readme_names_what_is_there(self):
        paths = re.findall(r"(?m)^(\w+/\S+)  ", (self.prefix / "README").read_text())
        self.assertTrue(paths)
        self.assertEqual([path for path in paths if not (self.prefix / path).exists()], [])

    def test_what_enters_programs_shares_only_glibc_with_them(self):
        libraries = [p for p in self.binaries() if ".so" in p.name and p.parent != self.carried]
        self.assertGreaterEqual(len(libraries), 4)
        for path in libraries:
            needed = re.findall(r"NEEDED +(.*)", self.run_command("objdump", "-p", path).stdout)
            self.assertLessEqual(set(needed), set(GLIBC), path)
            # Weak hooks stay: zstd's for tracing, and one of libunwind's unused local unwinder.
            self.assertNotRegex(
                re.sub(" w (ZSTD_trace|_U_dyn)", "", self.run_command("nm", "-D", path).stdout),
                r" (_?pfm|Zy|ZSTD|libdeflate|g?elf|_U|unw_|inflate|deflate|crc32|backtrace)",
                path,
            )

    def test_each_library_has_its_licence(self):
        folder = self.prefix / "share" / "doc" / "hotline" / "licenses"
        readme = (folder / "README").read_text()
        listed = re.findall(r"(?m)^(\S+) +\S+ +(?:Debian|conda-forge)$", readme)
        for name in listed:
            texts = (path.read_bytes() for path in (folder / name).rglob("*") if path.is_file())
            self.assertRegex(b"".join(texts), b"(?i)copyright", name)
        symbols = self.run_command("nm", *(self.prefix / "bin").iterdir()).stdout.split()
        self.assertLessEqual(set(LINKED_IN), set(symbols))
        stems = [re.match(r"lib([a-z]+)", path.name)[1] for path in self.carried.iterdir()]
        for name in *LINKED_IN.values(), *stems:
            self.assertIn(name, " ".join(listed))

    def test_each_library_under_the_lgpl_has_its_source(self):
        documents = self.prefix / "share" / "doc" / "hotline"
        texts = (path for path in (documents / "licenses").glob("*/**/*") if path.is_file())
        copyleft = {
            path.relative_to(documents).parts[1]
            for path in texts
            if re.match(rb"\s*GNU (LESSER |LIBRARY )?GENERAL PUBLIC LICENSE", path.read_bytes())
        }
        self.assertIn("elfutils", copyleft)
        readme = (documents / "licenses" / "README").read_text()
        for name in copyleft:
            version = re.search(rf"(?m)^{name} +(\S+) +Debian$", readme)[1]
            self.assertTrue(list(documents.glob(f"sources/{name}/*_{version}.orig.tar.*")), name)
        (ours,) = documents.glob("sources/hotline-*.tar.gz")
        self.assertRegex(self.run_command("tar", "-tf", ours).stdout, r"(?m)^[^/]+/configure$")


class BareRoot(Unpacked):
    """Has glibc 2.28, the kernel's file systems and the user's folder. It has not even a shell."""

    def inside(self, *command, **options):
        self.run_command("mkdir", "-p", "lib64")
        for name in GLIBC:
            shutil.copy(OLD_GLIBC / name, self.dir / "lib64")
        root = ["--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys", "--tmpfs", "/tmp"]
        root += ["--ro-bind", self.dir / "lib64", "/lib64", "--bind", self.dir, self.dir]
        return self.run_command("bwrap", "--unshare-pid", *root, *command, **options)

    def hotline(self, *arguments, **options):
        return self.inside(self.prefix / "bin" / "hotline", *arguments, **options)

    def build(self, source, *flags):
        return super().build(source, *flags, compiler=OLD_COMPILER)

    def hottest_line(self, *arguments):
        row = harness.placed_rows(self.report("--by", "line", *arguments))[0]
        return (self.dir / row["file"]).read_text().splitlines()[row["line"] - 1]

    def test_it_is_bare_and_old_and_not_roots(self):
        self.assertIn("version 2.28", self.inside("/lib64/libc.so.6").stdout)
        self.assertIn("No such file", self.inside("/bin/sh", status=1).stderr)
        self.hotline("record", "--", "/lib64/libc.so.6")
        self.assertNotEqual((self.dir / "hotline.data").stat().st_uid, 0)

    def test_record_and_report(self):
        program = self.build(EXAMPLES / "primes.c")
        for source in "auto", "agent":
            with self.subTest(source):
                self.hotline("record", "-g", "--source", source, "--", program)
                self.assertIn("number % divisor", self.hottest_line())
                self.assertRegex(self.hotline("export", "--format", "folded").stdout, ";main[; ]")
        self.assertRegex(self.hotline("annotate", "--asm").stdout, r"\bi?div")
        self.hotline("export", "--format", "pprof", "-o", "profile.pb.gz")

    def test_cache(self):
        self.hotline("record", "--cache", "--", self.build(EXAMPLES / "markov.c"))
        self.assertIn("chance[from][to]", self.hottest_line("--event", "llc-load-misses"))
        self.assertIn("markov.c", self.hotline("explain").stdout)

    def test_a_papi_program(self):
        program = self.build(EXAMPLES / "papi_profil.c", *self.with_papi)
        addresses = self.inside("--setenv", "HOTLINE_OUTPUT", "papi.data", program).stdout
        self.assertIn("work at", self.hotline("symbolize", program, input=addresses).stdout)
        self.assertIn("the hot line", self.hottest_line("papi.data"))
        self.assertIn("TASK-CLOCK", self.inside(self.papi / "bin" / "papi_native_avail").stdout)


class ThisSystem(Unpacked):
    def test_as_any_installation(self):
        shutil.copy(harness.SOURCE_DIR / "tests" / "installed.sh", self.dir)
        example = self.prefix / "share/doc/hotline/examples/primes.c"
        arguments = self.prefix / "bin/hotline", example, self.prefix / "lib/pkgconfig"
        self.run_command("sh", "installed.sh", *arguments)

    def test_browse_and_top_find_this_systems_terminals(self):
        program = self.build(EXAMPLES / "primes.c")
        self.hotline("record", "--", program)
        for arguments in ["browse"], ["top", "--", program]:
            terminal = Terminal(self, self.prefix / "bin" / "hotline", *arguments)
            terminal.wait_for(r"^>.* main +primes")
            terminal.keys("q").wait_for("ENDED 0, modes kept")

    def test_the_static_papi_needs_no_other_library(self):
        self.env["PKG_CONFIG_LIBDIR"] = str(self.papi / "lib" / "pkgconfig")
        flags = self.run_command("pkg-config", "--static", "--cflags", "--libs", "papi").stdout
        self.assertNotIn("pfm", flags)
        flags = flags.replace("-lpapi", "-l:libpapi.a").split()
        program = self.build(EXAMPLES / "papi_profil.c", *flags)
        self.assertIn("0x", self.run_command(program).stdout)

    def test_a_programs_own_libraries_stay_its_own(self):
        library = [f"-I{self.prefix}/include", f"-L{self.prefix}/lib", "-lhotline"]
        flags = "-rdynamic", *self.with_papi, *library, f"-Wl,-rpath,{self.prefix}/lib", "-ldl"
        program = self.build(harness.WORKLOADS / "package" / "own_libraries.c", *flags)
        self.assertEqual(self.run_command(program).stdout, "")
        self.assertEqual(harness.placed_rows(self.report("own.data"))[0]["function"], "main")
        self.assertEqual(self.hotline("record", "--cache", "--", program).stdout, "")

    def test_the_library_path_is_neither_heeded_nor_changed(self):
        others = self.dir / "others"
        others.mkdir()
        for library in self.carried.iterdir():
            (others / library.name).write_text("another version")
        self.env["LD_LIBRARY_PATH"] = str(others)
        seen = self.hotline("record", "--", "printenv", "LD_LIBRARY_PATH").stdout
        self.assertEqual(seen, f"{others}\n")
        self.hotline("report")


class Walkthrough(walkthrough.Checks, AsUser):
    def provide(self):
        return [walkthrough.UNPACK]


if __name__ == "__main__":
    harness.main()
