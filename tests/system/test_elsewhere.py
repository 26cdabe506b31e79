"""Reading a profile away from its binaries: bundles, --sysroot and debuginfod."""

import http.server
import os
import random
import re
import shutil
import socket
import struct
import threading
import zlib

import harness
import profile_file as pf
from symbols import SOURCES, SymbolCase

LEAF = "leaf", harness.line_of(SOURCES / "inlined.h", "LEAF")
UNKNOWN = None, None
FILE_CHUNK, PIECE_CHUNK = 256, 257


class Case(SymbolCase):
    """Builds in `origin`, which stands for the machine that recorded."""

    def setUp(self):
        super().setUp()
        self.origin = self.dir / "origin machine"
        self.binary = self.origin / "app"

    def build(self, *flags, compiler="gcc"):
        shutil.rmtree(self.origin, ignore_errors=True)
        self.origin.mkdir()
        self.compile(SOURCES / "inlined.c", *flags, compiler=compiler, output=self.binary)
        self.probe = self.symbols(self.binary)["probe"]

    def there(self, *command):
        harness.require(command[0])
        self.run_command(*command, cwd=self.origin)

    def split_off(self):
        self.there("objcopy", "--only-keep-debug", "app", "app.debug")
        self.there("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")

    def share(self, *flags):
        shutil.copy(self.binary, self.origin / "twin")
        self.there("dwz", *flags, "-m", self.origin / "shared", "app", "twin")

    def build_id(self, path):
        match = re.search(r"Build ID: (\w+)", self.run_command("readelf", "-n", path).stdout)
        return match[1] if match else ""

    def record(self, *others, name="hotline.data"):
        """Samples at the probe, and in other modules that are given as path and build ID."""
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 1000)
        profile.put(pf.THREAD, 1, 1, 7, 7, "app", "app")
        status = self.binary.stat()
        identity = bytes.fromhex(self.build_id(self.binary)), status.st_size, status.st_mtime_ns
        profile.put(pf.MODULE, 1, pf.FILE, str(self.binary), *identity)
        address, offset, _ = self.section(self.binary, ".text")
        profile.samples({self.probe - address + offset: 500}, 1000)
        for module, other in enumerate(others, 2):
            profile.put(pf.MODULE, module, pf.FILE, *other)
            profile.samples({0: 100}, 1000, module=module)
        return profile.save(self.dir / name)

    def hot_line(self, *arguments):
        row = self.report("--by", "line", "--skid=off", *arguments)["rows"][0]
        return row["function"], row["line"]

    def said(self, *arguments):
        result = self.hotline("report", "--by=line", *arguments)
        return result.stdout + result.stderr

    def layouts(self):
        """Each way to keep debug information: its name, flags and steps after the build."""

        def package():
            self.there("llvm-dwp", "-e", "app", "-o", "app.dwp")
            for dwo in self.origin.glob("*.dwo"):
                dwo.unlink()

        no_id = "-Wl,--build-id=none"
        return (
            ("no build ID", [no_id], []),
            ("debuglink", [], [self.split_off]),
            ("debuglink with no build ID", [no_id], [self.split_off]),
            ("dwz", [], [self.share, self.split_off]),
            ("dwz -5", [], [lambda: self.share("--dwarf-5")]),
            ("dwo", ["-gsplit-dwarf", "-gdwarf-5"], []),
            ("dwp", ["-gsplit-dwarf", "-gdwarf-4"], [package]),
        )

    def check_each_layout(self, move):
        """`move` takes the files away, and returns the arguments that find them."""
        for name, flags, steps in self.layouts():
            with self.subTest(name):
                self.build(*flags)
                for step in steps:
                    step()
                self.record()
                arguments = move()
                self.assertFalse(self.origin.exists())
                self.assertEqual(self.hot_line(), UNKNOWN)
                self.assertEqual(self.hot_line(*arguments), LEAF)


class Bundle(Case):
    def pack(self):
        self.assertIn("1 of 1 modules", self.hotline("bundle").stderr)
        shutil.rmtree(self.origin)
        return ["hotline.bundle"]

    def test_each_layout(self):
        self.check_each_layout(self.pack)

    def test_every_command_gives_what_it_gave_at_the_origin(self):
        self.build()
        self.split_off()
        self.record()

        def outputs(profile):
            commands = (
                ["report", profile, "--by", "line", "--format", "csv", "--skid=off"],
                ["annotate", profile, "--function", "outer", "--asm"],
                ["diff", profile, profile, "--by", "line", "--format", "csv", "--skid=off"],
                ["export", profile, "--format", "callgrind", "-o", "-"],
                ["fdo", profile, "--binary", self.binary, "--format", "llvm", "-o", "-"],
            )
            return [self.hotline(*words).stdout.replace(profile, "") for words in commands]

        before = outputs("hotline.data")
        self.pack()
        for expected, output in zip(before, outputs("hotline.bundle")):
            self.assertRegex(output, "leaf|outer")
            self.assertEqual(output, expected)
        self.assertIn('"outer"', self.hotline("html", "hotline.bundle", "-o", "-").stdout)
        fdo = self.hotline("fdo", "hotline.bundle", "--binary", "app", "--format=llvm", "-o", "-")
        self.assertEqual(fdo.stdout, before[-1])
        frames = self.symbolize("app", "--sysroot", "hotline.bundle", input=f"{self.probe:x}")
        self.assertIn("leaf at", frames.stdout)

    def test_two_builds_at_one_path_stay_apart(self):
        for name, flags in ("old", []), ("new", ["-Douter=renamed"]):
            self.build("-Wl,--build-id=none", *flags)
            self.hotline("bundle", self.record(), "-o", name)
        shutil.rmtree(self.origin)
        rows = self.report("old", "new")["rows"]
        self.assertEqual(sorted(row["function"] for row in rows), ["outer", "renamed"])
        result = self.hotline("fdo", "old", "new", "--binary=app", "--format=llvm", "-o-", status=1)
        self.assertIn("matches 2 bundled binaries", result.stderr)

    def test_a_merge_keeps_each_binary_once(self):
        for name, flags in ("old", []), ("new", ["-Douter=renamed"]):
            self.build(*flags)
            self.hotline("bundle", self.record(), "-o", name)
        shutil.rmtree(self.origin)
        self.hotline("merge", "old", "new", "-o", "both")
        self.hotline("merge", "both", shutil.copy(self.dir / "old", self.dir / "copy"), "-o", "all")
        rows = [(row["function"], row["samples"]) for row in self.report("all")["rows"]]
        self.assertEqual(rows, [("outer", 1000), ("renamed", 500)])
        size = {name: (self.dir / name).stat().st_size for name in ("old", "both", "all")}
        self.assertLess(size["all"] - size["both"], size["old"] / 2)

    def test_says_what_is_left_out(self):
        harness.require_gcc(11, "a .dwo file beside the program")
        self.build("-gsplit-dwarf")
        (dwo,) = self.origin.glob("*.dwo")
        dwo.unlink()
        self.record((f"{self.dir}/gone.so", b"gone"), (str(self.binary), b"rebuilt"))
        said = self.hotline("bundle").stderr
        self.assertRegex(said, "not included: cannot open .*/gone.so")
        self.assertRegex(said, "not included: .*/app has changed")
        self.assertIn(f"restore {dwo}", said)
        self.assertIn("1 of 3 modules", said)

    def test_bundle_is_private_and_bundles_again_unchanged(self):
        self.build()
        with self.binary.open("ab") as binary:
            binary.write(bytes(9 << 20))  # several pieces, which compress past the limit
        self.record()
        self.assertEqual(self.hot_line(*self.pack()), LEAF)
        self.hotline("bundle", "hotline.bundle", "-o", "again")
        self.assertEqual((self.dir / "again").stat().st_mode & 0o077, 0)
        self.run_command("cmp", "again", "hotline.bundle")

    def test_damage_costs_names_and_never_gives_wrong_ones(self):
        self.build()
        recording_bytes = self.record().stat().st_size
        self.pack()
        whole = (self.dir / "hotline.bundle").read_bytes()
        places = random.Random(1).sample(range(16, len(whole) - recording_bytes), 10)
        for at in [20, 24, 28, 32, 40, *places]:
            damaged = bytearray(whole)
            damaged[at] ^= 0x55
            (self.dir / "damaged").write_bytes(damaged)
            self.assertEqual(self.hot_line("damaged"), UNKNOWN, at)
            self.assertIn("is damaged", self.said("damaged"))

    def test_names_write_nothing_and_sizes_are_checked(self):
        """The bundle is made here, from docs/file-format.md."""

        def chunk(kind, plain, stored=None):
            stored = stored or pf.zstd_frame(plain)
            header = b"\xffHLC" + struct.pack("<III", kind, len(stored), len(plain))
            return header + struct.pack("<I", zlib.crc32(header + stored)) + stored

        self.build()
        profile, image = self.record().read_bytes(), self.binary.read_bytes()
        key = f"binary {self.build_id(self.binary)}"
        shutil.rmtree(self.origin)
        (self.dir / "inner").mkdir()
        run = 1 << 17
        frame = struct.pack("<IBI", 0xFD2FB528, 0xA0, run) + struct.pack("<I", run << 3 | 3)
        zeros = chunk(PIECE_CHUNK, bytes(run), frame)
        for path, runs, false_bytes, expected in (
            ("../escaped", 0, 0, LEAF),
            (self.dir / "escaped", 1, 0, LEAF),
            ("false size", 0, 1 << 60, UNKNOWN),
            ("expands too far", 500, 0, UNKNOWN),
        ):
            size = len(image) + runs * run + false_bytes
            description = struct.pack("<QQ", size, 0) + f"{key}\0{path}\0".encode()
            pieces = [chunk(PIECE_CHUNK, image[i : i + 4096]) for i in range(0, len(image), 4096)]
            pieces += [zeros] * runs
            (self.dir / "inner/made").write_bytes(
                b"".join([profile[:16], chunk(FILE_CHUNK, description), *pieces, profile[16:]])
            )
            before = sorted(self.dir.rglob("*"))
            self.assertEqual(self.hot_line("inner/made"), expected)
            self.hotline("report", "made", cwd=self.dir / "inner")
            self.assertEqual(sorted(self.dir.rglob("*")), before)

    def test_bad_input(self):
        self.build()
        self.record()
        for arguments, status, cause in (
            (["a", "b"], 2, "hotline merge"),
            (["-e", "cycles"], 2, "unknown option '-e'"),
            (["absent"], 1, "No such file"),
            (["/dev/null"], 1, "not a regular file"),
            ([self.origin], 1, "holds no profile"),
            ([self.binary], 1, "not a Hotline profile"),
            (["-o", "hotline.data"], 1, "not overwritten"),
            (["-o", "/dev/full"], 1, "No space left"),
        ):
            self.assertIn(cause, self.hotline("bundle", *arguments, status=status).stderr)
        self.assertFalse((self.dir / "hotline.bundle").exists())


class Sysroot(Case):
    def setUp(self):
        super().setUp()
        self.root = self.dir / "sys root"
        self.inside = self.root / self.origin.relative_to("/")

    def move(self):
        shutil.rmtree(self.root, ignore_errors=True)
        os.renames(self.origin, self.inside)
        return ["--sysroot", self.root]

    def test_each_layout(self):
        self.check_each_layout(self.move)

    def test_absolute_links_stay_inside(self):
        self.build("-Wl,--build-id=0xabcdef01")
        self.split_off()
        self.record()
        option = self.move()
        os.renames(self.inside / "app.debug", self.root / "store/file")
        links = self.root / "usr/lib/debug/.build-id/ab"
        links.mkdir(parents=True)
        for target, expected in (
            ("/store/file", LEAF),
            ("../" * 20 + "store/file", LEAF),
            ("cdef01.debug", None),
        ):
            (links / "cdef01.debug").symlink_to(target)
            self.assertEqual(self.hot_line(*option)[1], expected and expected[1])
            (links / "cdef01.debug").unlink()

    def test_named_binary_is_the_one_inside(self):
        self.build()
        self.split_off()
        address = f"{self.probe:x}"
        option = self.move()
        self.build("-Dleaf=other")
        for name in self.binary, self.inside / "app":
            self.assertIn("leaf at", self.symbolize(name, *option, input=address).stdout)

    def test_another_build_inside_is_passed_over(self):
        self.build("-O1")
        option = self.move()
        self.build()
        self.record()
        self.assertEqual(self.hot_line(*option), LEAF)
        shutil.rmtree(self.origin)
        self.assertIn(f"{self.inside}/app has changed", self.said(*option))

    def test_what_is_no_folder(self):
        for command in "report", "symbolize":
            result = self.hotline(command, "x", "--sysroot", "absent", status=2)
            self.assertIn("a folder or a bundle, not 'absent'", result.stderr)


class Debuginfod(Case):
    def setUp(self):
        super().setUp()
        harness.require("/sbin/ldconfig")
        if "libdebuginfod.so.1" not in self.run_command("/sbin/ldconfig", "-p").stdout:
            self.skipTest("libdebuginfod is not installed")
        self.env = {k: v for k, v in self.env.items() if not re.search("(?i)proxy|debuginfod", k)}
        self.env["DEBUGINFOD_CACHE_PATH"] = str(self.dir / "downloads")
        self.build()
        self.share()
        self.split_off()
        self.record()

    def use(self, port):
        self.env["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{port}"

    def serve(self, **kinds):
        """Moves files of the origin to a server, and returns the list of its requests."""
        files, requests = {}, []
        for kind, names in kinds.items():
            for path in (self.origin / name for name in names):
                files[f"/buildid/{self.build_id(path)}/{kind}"] = path.read_bytes()
                path.unlink()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self.path)
                body = files.get(self.path, b"")
                self.send_response_only(200 if body else 404)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.use(server.server_port)
        self.files = files
        return requests

    def dead_server(self):
        server = socket.socket()
        self.addCleanup(server.close)
        server.bind(("127.0.0.1", 0))
        self.use(server.getsockname()[1])
        return server

    def test_binary_and_debug_files_are_fetched_once(self):
        requests = self.serve(executable=["app"], debuginfo=["app.debug", "shared"])
        self.assertEqual(self.hot_line(), LEAF)
        self.assertIn("nop", self.hotline("annotate", "--function", "outer", "--asm").stdout)
        self.hotline("bundle")
        self.assertEqual(sorted(requests), sorted(self.files))
        self.env["DEBUGINFOD_URLS"] = ""
        self.assertEqual(self.hot_line(), UNKNOWN)
        self.assertEqual(self.hot_line("hotline.bundle"), LEAF)

    def test_debug_file_alone_serves(self):
        self.serve(debuginfo=["app.debug", "shared"])
        self.binary.unlink()
        self.assertEqual(self.hot_line(), LEAF)
        self.assertIn("only the debug file", self.hotline("bundle").stderr)

    def test_wrong_file_is_refused(self):
        self.serve(debuginfo=["app.debug"])
        other = self.compile(SOURCES / "inlined.c", "-Dleaf=other").read_bytes()
        self.files.update(dict.fromkeys(self.files, other))
        self.assertIsNone(self.hot_line()[1])

    def test_library_is_loaded_only_when_needed(self):
        def loads():
            environment = dict(self.env, LD_DEBUG="files")
            return "libdebuginfod" in self.hotline("report", "--by=line", env=environment).stderr

        requests = self.serve()
        self.assertFalse(loads())
        self.assertEqual(requests, [])
        (self.origin / "app.debug").unlink()
        self.assertTrue(loads())
        for urls in "", " ":
            self.env["DEBUGINFOD_URLS"] = urls
            self.assertFalse(loads())
        del self.env["DEBUGINFOD_URLS"]
        self.assertFalse(loads())

    def test_server_that_is_down(self):
        self.dead_server()
        failure = r".*\(debuginfod failed: Connection refused\)"
        (self.origin / "app.debug").unlink()
        self.assertRegex(self.said(), "no debug information" + failure)
        self.binary.unlink()
        self.assertRegex(self.said(), "cannot open" + failure)

    def test_silent_server_is_waited_for_once(self):
        server = self.dead_server()
        server.listen(16)
        self.env.update(DEBUGINFOD_TIMEOUT="1", DEBUGINFOD_RETRY_LIMIT="0")
        self.record(*((f"{self.dir}/gone{n}.so", b"gone%d" % n) for n in range(3)))
        self.assertEqual(self.said().count("no answer within"), 3)
        server.setblocking(False)
        server.accept()[0].close()
        self.assertRaises(BlockingIOError, server.accept)


if __name__ == "__main__":
    harness.main()
