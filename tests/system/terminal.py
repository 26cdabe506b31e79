"""A command in a real terminal: a tmux server of its own, with the socket in the test's folder."""

import re
import shlex
import time

import harness

WAIT_SECONDS = 60
# The shell stays, to tell how the command ended and in what state it left the terminal.
SCRIPT = """trap : INT QUIT; ulimit -c 0; before=$(stty -g); echo BEFORE
sh -c 'echo $$ >{pid}; exec "$@"' sh {command}
status=$?; [ "$before" = "$(stty -g)" ] && modes=kept || modes=changed
echo "ENDED $status, modes $modes"; exec cat"""


class Terminal:
    count = 0

    def __init__(self, case, *command, size=(100, 30), **variables):
        harness.require("tmux")
        Terminal.count += 1
        self.case = case
        self.socket = case.dir / f"tmux{Terminal.count}"
        self.pid_file = case.dir / f"pid{Terminal.count}"
        settings = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **variables}
        words = ["env", *(f"{name}={value}" for name, value in settings.items()), *command]
        script = SCRIPT.format(pid=self.pid_file.name, command=shlex.join(map(str, words)))
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)
        case.addCleanup(self.tmux, "kill-server")

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *words]
        return self.case.run_command(*command).stdout

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def state(self, names):
        """tmux's formats, such as #{alternate_on}."""
        return self.tmux("display-message", "-p", names).strip()

    def keys(self, *names):
        """As tmux names them: Enter, Left, C-c, or any text."""
        self.tmux("send-keys", *names)
        return self

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)
        return self

    def pid(self):
        return int(self.pid_file.read_text())

    def wait_for(self, *patterns, absent=None):
        """Returns the screen once every regular expression matches it, and `absent` does not."""
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            screen = self.screen()
            missing = [each for each in patterns if not re.search(each, screen, re.MULTILINE)]
            if not missing and not (absent and re.search(absent, screen, re.MULTILINE)):
                return screen
            if time.monotonic() > deadline:
                self.case.fail(f"waited for {missing}, without {absent}:\n{screen}")
            time.sleep(0.02)
