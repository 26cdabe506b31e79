"""What hotline events and hotline doctor say agrees with what the other commands can do."""

import json
import os
import resource
import shutil

import commands
import harness
from commands import as_every_user

FAILED, USAGE = 1, 2


class Events(commands.Case):
    def events(self, *words):
        listing = json.loads(self.hotline("events", "--format", "json", *words).stdout)
        return {event["name"]: event for event in listing["events"]}

    @as_every_user
    def test_stat_and_record_agree_with_the_list(self):
        events = self.events()
        self.assertTrue(all(event["description"] for event in events.values()))
        for name in "task-clock", "page-faults", "context-switches", "cpu-migrations", "cycles":
            listed = events.get(name, {})
            result = self.hotline("stat", "--format=json", "-e", name, "true", status=None)
            method = None if result.returncode else json.loads(result.stderr)["events"][0]["method"]
            self.assertEqual(method, listed.get("count_method"), name)
            profile = self.dir / f"{self.user}-{name}.data"
            result = self.hotline("record", "-o", profile, "-e", name, "true", status=None)
            method = None if result.returncode else self.report(profile)["event"]["method"]
            self.assertEqual(method, listed.get("sample_method"), name)

    def test_words_select_by_name_and_description(self):
        self.assertEqual(list(self.events("MAJOR-faults", "disk")), ["major-faults"])
        self.assertIn("No event", self.hotline("events", "no such thing").stdout)

    def test_a_redefined_preset_shows_what_is_counted(self):
        self.env["HOTLINE_PRESETS"] = "PAPI_L2_DCM=minor-faults+major-faults"
        preset = self.events("l2_dcm")["PAPI_L2_DCM"]
        self.assertEqual(preset["definition"], "minor-faults + major-faults")
        self.assertIsNone(preset["sample_method"])
        self.env["HOTLINE_PRESETS"] = "PAPI_L2_DCM=nonsense"
        self.assertIn("nonsense", self.hotline("events", status=FAILED).stderr)


class Doctor(commands.Case):
    def checks(self, *files, **options):
        result = json.loads(self.hotline("doctor", "--format", "json", *files, **options).stdout)
        for check in result["checks"]:
            self.assertTrue(check["remedy"] or check["verdict"] != "limited", check)
        return {check["file"] or check["topic"]: check for check in result["checks"]}

    @as_every_user
    def test_it_foretells_how_time_is_recorded(self):
        advice = self.hotline("doctor").stdout
        self.assertEqual("kernel source" in advice, self.may_open_events())
        self.assertEqual("on timers" in advice, not self.may_open_events())
        self.assertEqual("There is no PMU" in advice, not commands.HAS_PMU)

    def test_it_names_the_libraries_that_the_build_lacks(self):
        topics = {"zydis": "ZYDIS", "protobuf-c": "PROTOBUF_C", "ncurses": "NCURSES"}
        lacking = {topic for topic, library in topics.items() if harness.lacks(library)}
        self.assertEqual(self.checks().keys() & topics.keys(), lacking)

    def test_a_filter_is_blamed_and_the_level_is_not(self):
        self.user = commands.FILTERED
        checks = self.checks()
        self.assertIn("--cap-add PERFMON", checks["seccomp"]["remedy"])
        self.assertEqual(checks["paranoid"]["verdict"], "unknown")

    def test_the_remedy_for_locked_memory_works(self):
        def check_with(kib):
            limit = (kib * 1024, kib * 1024)
            checks = self.checks(
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, limit)
            )
            return checks["locked-memory"]

        self.user = commands.ORDINARY
        check = check_with(0)
        if check["verdict"] == "ok":
            self.skipTest("this machine does not count the rings against ulimit -l")
        needed_kib = int(check["remedy"].split("'")[1].removeprefix("ulimit -l "))
        if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < needed_kib * 1024:
            self.skipTest("the hard limit on locked memory is too low")
        self.assertEqual(check_with(needed_kib)["verdict"], "ok")

    def test_valgrind(self):
        verdict = "ok" if shutil.which("valgrind") else "limited"
        self.assertEqual(self.checks()["valgrind"]["verdict"], verdict)
        self.env["PATH"] = str(self.dir)
        self.assertIn("install valgrind", self.checks()["valgrind"]["remedy"])

    def test_debug_information(self):
        def finding(name):
            return self.checks(name)[name]["finding"]

        self.compile("commands/touch_pages.c", "-Wl,--build-id", output="app")
        self.assertEqual(finding("app"), "Has source lines.")
        self.run_command("objcopy", "--only-keep-debug", "app", "app.debug")
        self.run_command("objcopy", "--strip-debug", "app")
        self.assertIn("function names, but no source lines", finding("app"))
        self.run_command("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.assertIn("separate", finding("app"))
        self.compile("commands/touch_pages.c", "-O0", "-Wl,--build-id", output="app.debug")
        self.assertIn("only for exported", finding("app"))

    def test_files_that_are_no_binaries(self):
        (self.dir / "notes").write_text("text\n")
        os.mkfifo(self.dir / "pipe")
        for name in "notes", "pipe", "absent", ".":
            self.assertIn(name, self.hotline("doctor", name, status=FAILED).stderr)

    def test_a_name_stays_text(self):
        name = os.fsdecode(b"a\x1b[2J\xff")
        shutil.copy(harness.HOTLINE, self.dir / name)
        self.assertIn("a\\x1b[2J\\xff", self.hotline("doctor", name, errors="replace").stdout)
        self.assertIn("a\x1b[2J?", self.checks(name))


class Usage(commands.Case):
    def test_help_mistakes_and_a_full_disk(self):
        for command in "events", "doctor":
            self.assertIn("Examples:", self.hotline("help", command).stdout)
            self.assertIn("'--all'", self.hotline(command, "--all", status=USAGE).stderr)
            self.assertIn("missing", self.hotline(command, "--format", status=USAGE).stderr)
            script = f'"$0" {command} > /dev/full'
            self.run_command("sh", "-c", script, harness.HOTLINE, status=FAILED)


if __name__ == "__main__":
    harness.main()
