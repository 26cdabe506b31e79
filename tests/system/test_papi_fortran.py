"""The PAPI interface from Fortran."""

import harness
import papi_calls


class Fortran(papi_calls.Case):
    def run_fortran(self, source, *flags):
        self.run_command(self.build_with_faults(source, *flags, compiler="gfortran"))

    def test_fixed_form_counts_exactly_with_fpapi(self):
        self.run_fortran("fixed_form.F")

    def test_fixed_form_counts_exactly_with_f77papi(self):
        self.run_fortran("fixed_form.F", "-DUSE_F77PAPI")

    def test_other_compilers_spellings(self):
        for flag in ("-fno-underscoring", "-fsecond-underscore"):
            with self.subTest(flag):
                self.run_fortran("fixed_form.F", flag)

    def test_free_form_samples_exactly_in_each_thread(self):
        self.run_fortran("free_form.f90", "-fopenmp")

    def test_the_example(self):
        example = self.build(papi_calls.EXAMPLES / "papi_overflow.f90", compiler="gfortran")
        words = self.run_command(example).stdout.split()
        calls, milliseconds = int(words[0]), int(words[3])
        self.assertTrue(0 < calls <= milliseconds + 1, words)


if __name__ == "__main__":
    harness.main()
