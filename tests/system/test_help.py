"""Every command's help, man page and completion, held against what it parses."""

import os
import re
import shlex
from pathlib import Path

import harness

PAGES = harness.BUILD_DIR / "docs" / "man"
COMPLETION = harness.BUILD_DIR / "src" / "package" / "hotline.bash"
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

    def entries(self, command):
        """Each long option with the rest of its entry in the help."""
        pattern = r"(?m)^(?:  -\w, | {6})(--[\w-]+)(.*(?:\n {7}.*)*)"
        return re.findall(pattern, self.help(command))

    def choices(self, command):
        found = {
            option: re.findall(r"(?m)^ {26}([\w-]+)  ", text)
            for option, text in self.entries(command)
        }
        return {option: words for option, words in found.items() if words}

    def complaint(self, command, *words):
        """--help keeps the command from running, but not its options from being read."""
        return self.hotline(command, "--help", *words, status=None).stderr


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
            for option in self.options(command):
                self.assertNotIn("unknown option", self.complaint(command, option), command)
            self.assertIn("unknown option '--absent'", self.complaint(command, "--absent"))

    def test_listed_choices_are_those_that_are_taken(self):
        self.assertEqual(self.choices("report")["--sort"], ["self", "inclusive"])
        for command in self.commands():
            for option, words in self.choices(command).items():
                typed = [f"{option}= {word.upper()}\r" for word in words]
                self.assertEqual(self.complaint(command, *typed), "")
                listed = f"{option} takes {', '.join(words[:-1])} or {words[-1]}, not '?'"
                self.assertIn(listed, self.complaint(command, f"{option}=?"))

    def test_listed_limits_and_defaults_are_taken(self):
        pattern = r"(?:(?:From|At least) (\d\S*?)(?: to (\S+))?|The default is (\S+))\.(?: |$)"
        typed = set()
        for command in self.commands():
            for option, text in self.entries(command):
                values = sum(re.findall(pattern, " ".join(text.split())), ())
                words = [f"{option}={value}" for value in values if value]
                self.assertEqual(self.complaint(command, *words), "")
                typed.update(words)
        self.assertLessEqual({"--stack-size=64KiB", "--duration=1ms", "--by=function"}, typed)
        for word in "--stack-size=255", "--stack-size=65537", "--duration=999us", "--keep=0":
            self.assertIn(" takes ", self.complaint("record", word))

    def test_examples_parse(self):
        for command in self.commands():
            examples = self.help(command).split("\nExamples:\n")[1]
            for name, words in re.findall(r"hotline (\w+)((?:'[^'\n]*'|[^#|&\n])*)", examples):
                self.assertEqual(self.complaint(name, *shlex.split(words)), "", words)

    def test_lines_fit_a_terminal(self):
        for command in self.commands():
            self.assertEqual([line for line in self.help(command).split("\n") if line[80:]], [])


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
                for option, entry in self.entries(command):
                    self.assertIn("".join((option + entry).split()), "".join(text.split()))

    def test_each_page_is_listed(self):
        pages = {f"hotline-{command}" for command in self.commands()}
        self.assertEqual({page.stem for page in PAGES.glob("hotline-*.1")}, pages)
        self.assertEqual(set(re.findall(r"(hotline-[a-z-]+)\(1\)", self.render("hotline"))), pages)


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

    def test_choices(self):
        for command in self.commands():
            for option, words in self.choices(command).items():
                self.assertEqual(self.offers(f"{command} {option}="), set(words), command)

    def test_values(self):
        files = {"run one.data", "results"}
        for typed, expected in (
            ("report --by f", {"function", "file", "field"}),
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
