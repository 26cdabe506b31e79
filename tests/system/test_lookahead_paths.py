"""Whole bursts against single-stepping. make bench-lookahead does the same at length."""

import json

import harness

STEPPER = harness.BUILD_DIR / "tests" / "lookahead" / ".libs" / "stepper.so"
NO_AVX512 = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW"


class Paths(harness.Case):
    def test_bursts_go_where_the_program_goes_with_each_kind_of_string_routine(self):
        program = self.compile("library_calls.cc", "-Wl,-z,now", compiler="g++")
        for tunables in ("", NO_AVX512, f"{NO_AVX512},-AVX2,-AVX,-FMA,-AVX_Fast_Unaligned_Load"):
            with self.subTest(tunables):
                settings = {"LD_PRELOAD": str(STEPPER), "LD_BIND_NOW": "1", "WINDOW_STEPS": "25000"}
                environment = dict(self.env, GLIBC_TUNABLES=tunables, **settings)
                result = self.run_command(program, 20, env=environment)
                self.assertEqual(result.stdout, "done\n")
                *differences, last = result.stderr.splitlines()
                totals = json.loads(last)
                self.assertEqual(differences, [])
                self.assertGreater(totals["bursts"], 1000)
                self.assertGreater(totals["instructions"], 500 * totals["bursts"])


if __name__ == "__main__":
    harness.main()
