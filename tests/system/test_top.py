"""hotline top in a real terminal: the view is live, and the program comes to no harm."""

import os
import signal
import subprocess
import time
import unittest

import harness
from terminal import WAIT_SECONDS, Terminal

# Tells that it is alive and what it has read, on both streams.
TALKER = """echo $$ >program; echo early; echo EARLY >&2; read word; echo "late $word"; exit 7"""
AWAIT_FILE = "echo $$ >program; echo early; until [ -e go ]; do sleep 0.1; done; echo late; : >done"


def descendants(pid):
    with open(f"/proc/{pid}/task/{pid}/children", encoding="ascii") as children:
        return [each for child in children.read().split() for each in (child, *descendants(child))]


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat", encoding="ascii") as stat:
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Top(harness.Case):
    def setUp(self):
        super().setUp()
        if "ncurses" in self.hotline("top", "true", status=125, start_new_session=True).stderr:
            raise unittest.SkipTest("built without ncurses")

    def top(self, *arguments):
        return Terminal(self, harness.HOTLINE, "top", *arguments)

    def wait_until(self, condition):
        deadline = time.monotonic() + WAIT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_quitting_leaves_the_command_its_streams_and_status(self):
        terminal = self.top("sh", "-c", TALKER)
        self.assertNotRegex(terminal.wait_for(r"\blive\b"), "(?m)^(early|EARLY)")
        terminal.keys("q").wait_for("^early\nEARLY\n.*sh runs on")
        terminal.keys("typed", "Enter").wait_for("^late typed\nENDED 7, modes kept")
        self.assertEqual(list(self.dir.glob("*.data")), [])

    def test_redirected_streams_and_the_environment_are_untouched(self):
        script = 'env >without; echo fed | "$0" top sh -c "cat; env >with; exit 3" >out'
        terminal = Terminal(self, "sh", "-c", script, harness.HOTLINE)
        terminal.wait_for("ended with status 3")
        terminal.keys("q").wait_for("ENDED 3, modes kept")
        self.assertEqual((self.dir / "out").read_text(), "fed\n")
        without, within = (
            {line for line in (self.dir / name).read_text().splitlines() if line[:2] != "_="}
            for name in ("without", "with")
        )
        self.assertEqual(within, without)

    def test_ctrl_c_is_the_commands(self):
        terminal = self.top("sh", "-c", "trap 'echo caught; exit 5' INT; " + TALKER)
        terminal.wait_for(r"\blive\b")
        terminal.keys("C-c").wait_for("^caught\nENDED 5, modes kept")

    def test_the_command_outlives_a_killed_top(self):
        terminal = self.top("sh", "-c", AWAIT_FILE)
        terminal.wait_for(r"\blive\b")
        helpers = descendants(terminal.pid())
        os.kill(terminal.pid(), signal.SIGKILL)
        terminal.wait_for("ENDED 137")
        (self.dir / "go").touch()
        self.wait_until((self.dir / "done").exists)
        terminal.wait_for("late$")
        self.wait_until(lambda: not any(map(is_running, helpers)))

    def test_a_command_that_cannot_run(self):
        self.top("./missing").wait_for("cannot run ./missing", "ENDED 127, modes kept")

    def test_a_process_is_watched_and_saved(self):
        (self.dir / "hotline.data").write_text("earlier")
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
            terminal = self.top("--wall", "--last", "2s", "-p", process.pid)
            terminal.wait_for("live, last 2 s", "read")
            terminal.keys("w").wait_for("saved as hotline.2.data")
            terminal.keys("q").wait_for("ENDED 0, modes kept")
            self.assertIsNone(process.poll())
        self.assertEqual((self.dir / "hotline.data").read_text(), "earlier")
        (row,) = self.report("hotline.2.data", "--by", "thread")["rows"]
        self.assertEqual(row["tid"], process.pid)
        self.assertGreater(row["value"], 0)


if __name__ == "__main__":
    harness.main()
