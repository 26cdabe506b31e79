"""On a terminal, long output goes through the pager and long work shows progress."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

import harness
import profile_file as pf

ROWS, COLUMNS = 24, 70
LONG = ("report", "--top", "all")
SAVE = 'cat >paged; echo "$LESS" >less'


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        for name in "HOTLINE_PAGER", "LESS", "NO_COLOR", "COLUMNS":
            self.env.pop(name, None)
        self.env.update(TERM="xterm", LC_ALL="C.UTF-8", PAGER=SAVE)
        self.paged = self.dir / "paged"
        self.write("hotline.data", 3000)

    def write(self, name, functions, samples=100):
        profile = pf.Profile()
        profile.put(pf.EVENT, 1, "task-clock", pf.NS, pf.SOFTWARE, pf.USER, 0, 1000)
        profile.put(pf.THREAD, 1, 1, 10, 10, "demo", "main")
        profile.put(pf.MODULE, 1, pf.ANONYMOUS, "[jit]")
        for number in range(1, functions + 1):
            profile.put(pf.SYMBOL, 1, number * 16, 16, f"function_{number}_{'x' * 90}")
        profile.samples({n * 16: samples for n in range(1, functions + 1)}, weight=1000000)
        profile.save(self.dir / name)

    def on_terminal(self, *arguments, status=0, once_shown=(b"", None), **options):
        """What the terminal was sent. `once_shown` is some text, and what to call after it."""
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(its, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        shown, (awaited, act) = b"", once_shown
        with subprocess.Popen(
            [harness.HOTLINE, *arguments], cwd=self.dir, env=self.env,
            **{"stdin": its, "stdout": its, "stderr": its, **options},
        ) as process:  # fmt: skip
            os.close(its)
            self.addCleanup(process.kill)
            with contextlib.suppress(OSError):  # how a terminal tells of its end
                while select.select([ours], [], [], 60)[0] or process.kill():
                    shown += os.read(ours, 65536)
                    if act and awaited in shown:
                        act, _ = None, act()
        self.assertEqual(process.returncode, status, shown[-500:])
        # A loaded machine can make any command slow enough for progress.
        text = shown.decode().replace("\r\n", "\n")
        return text if awaited else text.rpartition("\r\x1b[K")[2]


class Pager(Case):
    def test_the_pager_gets_what_the_terminal_would(self):
        direct = self.on_terminal(*LONG, "--no-pager")
        self.assertFalse(self.paged.exists())
        self.assertIn("\x1b[", direct)
        self.assertNotIn("x" * COLUMNS, direct)
        self.assertEqual(self.on_terminal(*LONG), "")
        self.assertEqual(self.paged.read_text(encoding="utf-8"), direct)
        self.assertEqual((self.dir / "less").read_text(), "FRX\n")

    def test_the_users_choices(self):
        self.env.update(LESS="-S")
        self.on_terminal(*LONG)
        self.assertEqual((self.dir / "less").read_text(), "-S\n")
        self.assertIn("function_", self.on_terminal("--no-pager", *LONG))
        for pager, expected in ("", "function_"), ("cat", "function_"), ("echo mine", "mine\n"):
            self.env["HOTLINE_PAGER"] = pager
            self.assertIn(expected, self.on_terminal(*LONG))

    def test_short_output_errors_and_pipes_are_not_paged(self):
        self.assertIn("function_", self.on_terminal("report", "--top", "1"))
        self.assertIn("absent", self.on_terminal("report", "absent", status=1))
        self.assertIn("function_", self.hotline(*LONG).stdout)
        self.assertFalse(self.paged.exists())

    def test_a_missing_pager_loses_nothing(self):
        self.env["PAGER"] = "./absent"
        self.assertIn("function_3000_", self.on_terminal(*LONG))
        del self.env["PAGER"]
        self.env["PATH"] = str(self.dir)
        self.assertIn("function_3000_", self.on_terminal(*LONG))

    def test_leaving_early_keeps_the_exit_status(self):
        self.write("slower.data", 3000, samples=900)
        diff = "diff", "hotline.data", "slower.data", "--top", "all", "--fail-above", "5"
        failed = self.hotline(*diff, status=None).returncode
        self.assertNotEqual(failed, 0)
        for self.env["PAGER"] in "true", "exit 7", "kill -INT $PPID":
            self.assertEqual(self.on_terminal(*LONG), "")
            self.assertEqual(self.on_terminal(*diff, status=failed), "")

    def test_redirected_messages_stay_out_of_the_pager(self):
        with open(self.dir / "said", "w", encoding="utf-8") as said:
            self.on_terminal("report", "absent", status=1, stderr=said)
        self.assertIn("absent", (self.dir / "said").read_text())


class Progress(Case):
    def test_a_slow_input_is_named_and_the_line_is_gone_before_the_output(self):
        self.write("small.data", 1)
        reader, writer = os.pipe()

        def feed():
            os.write(writer, (self.dir / "small.data").read_bytes())
            os.close(writer)

        self.addCleanup(os.close, reader)
        shown = self.on_terminal(
            "report", "--no-pager", "-i", "-", stdin=reader, once_shown=(b" s: ", feed)
        )
        progress, _, output = shown.rpartition("\r\x1b[K")
        self.assertRegex(progress, r"^(\rhotline: \d+ s: [^\n]*)+$")
        self.assertIn("function_1_", output)
        self.assertNotIn("\r", output)


if __name__ == "__main__":
    harness.main()
