"""Programs that BOLT rewrote, libraries that have no path while they run, and whose code it is."""

import itertools
import os
import shutil
from pathlib import Path

import harness
import recording
from recording import AGENT, KERNEL, in_modes

SOURCE = harness.WORKLOADS / "symbols" / "rewritten.c"
LINES = {name: harness.line_of(SOURCE, name.upper()) for name in ("usual", "sometimes")}
ROUNDS = 40_000_000
LAYOUTS = [], ["-use-old-text", "-no-huge-pages"], ["-use-gnu-stack"], ["-hugify"]
KEEP_LINES = "-update-debug-sections"


class Bolt(recording.Case):
    def rewrite(self, program, *flags, hot=("usual/1", "sometimes", "work", "main")):
        """Their entries count as hot, and all of `sometimes`. So the loop of `usual` is cold."""
        bolt = shutil.which("llvm-bolt", path=f"/usr/lib/llvm-19/bin:{os.environ['PATH']}")
        if not bolt:
            self.skipTest("llvm-bolt is not installed")
        counts = "".join(f"1 {name} 0 {1000 >> n}\n" for n, name in enumerate(hot))
        counts += "".join(f"1 sometimes {offset:x} 1000\n" for offset in range(1, 40))
        (self.dir / "counts").write_text(f"no_lbr\n{counts}")
        split = "-reorder-blocks=ext-tsp", "-split-functions", "-split-all-cold"
        self.run_command(bolt, program, "-data=counts", *split, *flags, "-o", "bolted")
        return self.dir / "bolted"

    def assert_attributed(self, has_lines):
        rows = harness.placed_rows(self.report(self.profile, "--by", "line"))
        for name, line in LINES.items():
            own = [row for row in rows if str(row["function"]).split(".cold")[0] == name]
            self.assertTrue(own, rows)
            hottest = max(own, key=lambda row: row["value"])
            self.assertEqual(hottest["line"], line if has_lines else None, rows)
        for row in rows:
            self.assertFalse(row["function"] == "never" or row["module"] == "[anonymous]", rows)

    def test_each_layout(self):
        programs = [
            self.compile(SOURCE, *flags, output=f"program{n}")
            for n, flags in enumerate([["-Wl,-q"], ["-Wl,-q", "-no-pie"]])
        ]
        # Without relocations, BOLT rewrites each function where it is.
        cases = [*itertools.product(programs, LAYOUTS), (self.compile(SOURCE), [])]
        for (program, layout), lines in itertools.product(cases, [[], [KEEP_LINES]]):
            with self.subTest(program=program.name, flags=layout + lines):
                rewritten = self.rewrite(program, *layout, *lines)
                self.record(rewritten, ROUNDS, flags=["-g"], stdout="")
                self.assert_attributed(has_lines=bool(lines))
                stacks = self.hotline("export", "--format", "folded", self.profile).stdout
                for name in "usual.cold.0", "sometimes":
                    self.assertRegex(stacks, f"__libc_start.*;main[^;]*;work;{name}[ ;]")

    def test_layouts_share_a_build_id(self):
        program = self.compile(SOURCE, "-Wl,-q", "-Wl,--build-id")
        flags = "-reorder-functions=exec-count", KEEP_LINES
        self.record(self.rewrite(program, *flags), ROUNDS, stdout="")
        self.rewrite(program, *flags, hot=("never", "main", "work", "sometimes"))
        self.assert_attributed(has_lines=True)
        shutil.rmtree(self.env["XDG_CACHE_HOME"])
        result = self.hotline("report")
        self.assertIn("has changed", result.stdout + result.stderr)

    def test_debug_file_of_the_original_is_stale(self):
        program = self.compile(SOURCE, "-Wl,-q", "-Wl,--build-id=none")
        self.run_command("objcopy", "--only-keep-debug", program, "old.debug")
        self.run_command("objcopy", "-g", "--add-gnu-debuglink=old.debug", program)
        self.record(self.rewrite(program, *LAYOUTS[1]), ROUNDS, stdout="")
        self.assert_attributed(has_lines=False)
        result = self.hotline("report", "--by", "line")
        self.assertIn(KEEP_LINES, result.stdout + result.stderr)


class OwnCode(recording.Case):
    def test_libraries_of_rust_and_go_are_not_own(self):
        """Each spins under the path of a library, for the line of main that calls it."""
        paths = [
            "/rustc/0123abcd/library/core/src/iter/range.rs",
            "/rust/deps/hashbrown-0.15.2/src/raw/mod.rs",
            "/opt/cargo/registry/src/index.crates.io-1949cf8c6b5b557f/rand-0.8.5/src/rng.rs",
            "/opt/cargo/git/checkouts/serde-1b10f8d7b61b7b51/0123abc/src/de.rs",
            "/home/ann/go/pkg/mod/golang.org/x/text@v0.3.0/width.go",
        ]
        own = "/home/ann/registry/src/main.rs"
        spin = "for (volatile int i = 0; i < 20000000; i++);"
        source = self.dir / "paths.c"
        source.write_text(
            "".join(f'#line 1 "{p}"\nvoid f{n}(void) {{ {spin} }}\n' for n, p in enumerate(paths))
            + f'#line 1 "{own}"\nint main(void) {{ f0(); f1(); f2(); f3(); f4(); }}\n'
        )
        self.record(self.compile(source, "-O0"), flags=["-g"], stdout="")
        self.assertLessEqual(set(paths), set(self.values("file")))
        rows = self.report(self.profile, "--by", "line", "--own-code")["rows"]
        self.assertEqual({row["file"] for row in rows if row["samples"]} & {*paths, own}, {own})


class Folded(recording.Case):
    def test_either_name_finds_the_row(self):
        harness.require("ld.gold")
        body = "(void) { for (volatile int i = 0; i < 30000000; i++); }"
        source = self.dir / "twins.c"
        source.write_text(f"void first{body}\nvoid second{body}\nint main(void) {{ second(); }}\n")
        flags = "-O0", "-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all"
        self.record(self.compile(source, *flags), stdout="")
        for name in "first", "second":
            rows = harness.placed_rows(self.report(self.profile, "--function", name))
            self.assertEqual({row["function"] for row in rows}, {"first | second [same code]"})


class Unlinked(recording.Case):
    def recorder(self):
        """Without the capability to open a process's mappings, as any user is."""
        words, options = super().recorder()
        if os.geteuid() == 0:
            harness.require("setpriv")
            # Older ones know CAP_CHECKPOINT_RESTORE only by its number, and older kernels lack it.
            restore = ",-cap_40" * (int(Path("/proc/sys/kernel/cap_last_cap").read_text()) >= 40)
            words = ["setpriv", f"--bounding-set=-sys_admin{restore}", *words]
        return words, options

    @in_modes(KERNEL, AGENT)
    def test_deleted_or_in_memory(self):
        arguments, names = [], []
        for kind, how in itertools.product(("none", "sha1"), ("memfd", "closed", "deleted")):
            names.append(f"{how}_{kind}")
            # The last one's copy tells the program that the recorder has seen them all.
            build_id = "0x12345678" if names[-1] == "deleted_sha1" else kind
            library = self.library(names[-1], f"-Wl,--build-id={build_id}")
            arguments += [how, library, f"hot_{names[-1]}"]
        shutil.rmtree(self.dir / "cache", ignore_errors=True)
        last_copy = self.dir / "cache" / "hotline" / "binaries" / "12345678"
        # Often enough to meet a library first as a caller, while it is being loaded.
        flags = ["-g", "-F", "5000"]
        self.record(self.workload("unlinked.c"), last_copy, *arguments, flags=flags)
        stacks = self.hotline("export", "--format", "folded", self.profile).stdout
        for name in names:
            self.assertRegex(stacks, f";main;hot_{name}[ ;]")
        rows = self.report(self.profile, "--by", "line")["rows"]
        with_lines = {row["module"] for row in rows if row["line"]}
        self.assertIn("/memfd:plugin", with_lines)


if __name__ == "__main__":
    harness.main()
