"""Whole bursts against single-stepping. make bench-lookahead does the same at length."""

import json

import harness

STEPPER = harness.BUILD_DIR / "tests" / "lookahead" / ".libs" / "stepper.so"
NO_AVX512 = "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW"


class Paths(harness.Case):
    def test_bursts_go_where_the_program_goes_with_each_kind_of_string_routine(self):
        program = self.compile("library_calls.cc", compiler="g++")
        for tunables in ("", NO_AVX512, f"{NO_AVX512},-AVX2,-AVX,-FMA,-AVX_Fast_Unaligned_Load"):
            with self.subTest(tunables):
                settings = {"LD_PRELOAD": str(STEPPER), "GLIBC_TUNABLES": tunables}
                settings["LD_BIND_NOW"] = "1"  # or most steps would be the loader's
                result = self.run_command(program, 1, env=dict(self.env, **settings))
                self.assertEqual(result.stdout, "done\n")
                *differences, last = result.stderr.splitlines()
                totals = json.loads(last)
                self.assertEqual(differences, [])
                self.assertGreater(totals["bursts"], 1000)
                self.assertGreater(totals["instructions"], 500 * totals["bursts"])


if __name__ == "__main__":
    harness.main()
