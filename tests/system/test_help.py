"""Every command's help, man page and completion, held against each other."""

import os
import re
import shlex
from pathlib import Path

import harness

PAGES = harness.SOURCE_DIR / "docs" / "man"
COMPLETION = harness.SOURCE_DIR / "src" / "package" / "hotline.bash"
FRAMEWORK = Path("/usr/share/bash-completion/bash_completion")


class Case(harness.Case):
    def commands(self):
        names = re.findall(r"(?m)^  ([a-z-]+)  ", self.hotline("--help").stdout)
        self.assertLessEqual({"record", "report"}, set(names))
        return names

    def help(self, command):
        return self.hotline(command, "--help").stdout

    def options(self, command):
        """The names that start the lines of its help."""
        heads = re.findall(r"(?m)^ {2,6}(-[\w-]+)(?:, (--[\w-]+))?", self.help(command))
        return {name for head in heads for name in head if name}


class Help(Case):
    def test_usage_and_examples(self):
        for command in self.commands():
            with self.subTest(command):
                text = self.help(command)
                self.assertRegex(text, rf"\AUsage: hotline {command}\b")
                self.assertRegex(text, rf"(?s)\nExamples?:\n.*hotline {command}\b")
                self.assertEqual(self.hotline("help", command).stdout, text)
                self.assertEqual(self.hotline(command, "-h").stdout, text)

    def test_listed_options_exist(self):
        for command in self.commands():
            for option in self.options(command) - {"-h", "--help"}:
                with self.subTest(command=command, option=option):
                    said = self.hotline(command, option, "--help", "--help", status=None).stderr
                    self.assertNotRegex(said, "(unknown|unrecognized|invalid) option")


class ManPages(Case):
    def render(self, name):
        harness.require("groff")
        command = "groff", "-man", "-Tascii", "-ww", "-rHY=0", "-P-cbou", PAGES / f"{name}.1"
        result = self.run_command(*command)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_each_command_has_a_page_with_its_options(self):
        for command in self.commands():
            with self.subTest(command):
                text = self.render(f"hotline-{command}")
                for heading in "NAME", "SYNOPSIS", "EXAMPLES?":
                    self.assertRegex(text, f"(?m)^{heading}$")
                named = set(re.findall(r"(?<![\w-])--?\w[\w-]*", text))
                self.assertEqual(self.options(command) - named, set())

    def test_each_page_is_listed_and_installed(self):
        pages = {f"hotline-{command}" for command in self.commands()}
        self.assertEqual({page.stem for page in PAGES.glob("hotline-*.1")}, pages)
        self.assertEqual(set(re.findall(r"(hotline-[a-z-]+)\(1\)", self.render("hotline"))), pages)
        makefile = (harness.BUILD_DIR / "Makefile").read_text()
        self.assertEqual(set(re.findall(r"docs/man/(hotline-[a-z-]+)\.1", makefile)), pages)


class Completion(Case):
    def setUp(self):
        super().setUp()
        if not FRAMEWORK.exists():
            self.skipTest("bash-completion is not installed")
        self.env["PATH"] = f"{harness.BUILD_DIR}:{self.env['PATH']}"
        self.env["BASH_COMPLETION_COMPAT_DIR"] = self.env["BASH_COMPLETION_USER_FILE"] = "absent"
        (self.dir / "run one.data").touch()
        (self.dir / "results").mkdir()

    def offers(self, typed):
        """What Tab offers after `hotline` and this text, split into words as readline does."""
        line = f"hotline {typed}"
        words = re.findall(r"[=:]|[^ =:]+|(?<= )$", line)
        script = f"""
            . {FRAMEWORK}; . {shlex.quote(str(COMPLETION))}
            compopt() {{ :; }}
            COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} COMP_CWORD={len(words) - 1}
            COMP_WORDS=({shlex.join(words)})
            _hotline
            printf '%s\\n' "${{COMPREPLY[@]}}"
        """
        result = self.run_command("bash", "-c", script)
        self.assertEqual(result.stderr, "")
        return set(filter(None, result.stdout.splitlines()))

    def test_commands_and_their_options(self):
        self.assertEqual(self.offers("help "), set(self.commands()))
        self.assertEqual(self.offers("rec"), {"record"})
        for command in self.commands():
            self.assertEqual(self.offers(f"{command} -"), self.options(command), command)

    def test_values(self):
        files = {"run one.data", "results"}
        for typed, expected in (
            ("report --by f", {"function", "file"}),
            ("report --by=li", {"line"}),
            ("report --sort ", {"self", "inclusive"}),
            ("export --format p", {"pprof"}),
            ("symbolize --format ", {"text", "json"}),
            ("record --source ", {"auto", "agent", "kernel"}),
            ("record -g --cache=", {"auto", "hardware", "probe", "sim"}),
            ("record -e task-clock,task-c", {"task-clock,task-clock"}),
            ("record -F ", set()),
            ("record -o r", files),
            ("report --source-dir r", {"results"}),
            ("report --by line r", files),
            ("absent -", set()),
        ):
            self.assertEqual(self.offers(typed), expected, typed)
        self.assertEqual(set(os.listdir(self.dir)), files)

    def test_the_measured_command_completes_as_itself(self):
        for typed in "record -- ", "record -F 99 --cache=sim -g ", "stat -e cycles:u ":
            self.assertEqual(self.offers(f"{typed}hotline-rep"), {"hotline-report"}, typed)
        self.assertEqual(self.offers("record -- hotline report --by li"), {"line"})


if __name__ == "__main__":
    harness.main()
