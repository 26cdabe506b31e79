"""The PAPI interface's headers and symbols, against PAPI 7.0's and the constants of 5.6."""

import re

import harness
import papi_calls
from papi_calls import INCLUDES, LIBRARY, PROGRAMS, SYSTEM_HEADERS

NEWER_THAN_5_6 = {"PAPI_VERSION": 0x07000000, "PAPI_VER_CURRENT": 0x07000000, "PAPI_NUM_ERRORS": 28}
FORTRAN_INCLUDES = {
    "fpapi.h": '#include "fpapi.h"',
    "f77papi.h": "      include 'f77papi.h'",
    "f90papi.h": "      include 'f90papi.h'",
}


def constants_of_5_6():
    rows = (PROGRAMS / "constants-5.6.tsv").read_text().splitlines()[1:]
    return {name: int(value) for name, value in map(str.split, rows)} | NEWER_THAN_5_6


class Headers(papi_calls.Case):
    def output_of(self, name, text, *flags, compiler="gcc"):
        source = self.dir / name
        source.write_text(text)
        program = self.compile(source, "-O0", *flags, compiler=compiler)
        return self.run_command(program).stdout

    def paired(self, names, output):
        self.assertEqual(len(output.split()), len(names))
        return dict(zip(names, map(int, output.split())))

    def c_values(self, expressions, includes):
        lines = "".join(f'printf("%lld\\n", (long long)({text}));\n' for text in expressions)
        heading = "#include <papi.h>\n#include <stddef.h>\n#include <stdio.h>\n"
        output = self.output_of("values.c", f"{heading}int main(void) {{\n{lines}}}\n", *includes)
        return self.paired(expressions, output)

    def fortran_values(self, names, header, suffix):
        lines = "".join(f"      print *, {name}\n" for name in names)
        text = f"      implicit none\n{FORTRAN_INCLUDES[header]}\n{lines}      end\n"
        output = self.output_of(f"values.{suffix}", text, *INCLUDES, compiler="gfortran")
        return self.paired(names, output)

    def system_header(self, *flags):
        papi_calls.require_system_papi()
        return self.run_command("gcc", "-E", *flags, SYSTEM_HEADERS / "papi.h").stdout

    def test_c_has_the_constants_of_5_6(self):
        wanted = constants_of_5_6()
        values = self.c_values([f"(int){name}" for name in wanted], INCLUDES)
        self.assertEqual(list(values.values()), list(wanted.values()))

    def test_fortran_has_the_constants_of_5_6_in_both_forms(self):
        wanted = constants_of_5_6()
        for header in FORTRAN_INCLUDES:
            for suffix in ("F", "F90"):
                with self.subTest(header=header, suffix=suffix):
                    self.assertEqual(self.fortran_values(list(wanted), header, suffix), wanted)

    def test_fortran_has_the_constants_of_7_0(self):
        papi_calls.require_system_papi()
        pairs = re.findall(r"#define (\w+) +(.*)", (SYSTEM_HEADERS / "fpapi.h").read_text())
        wanted = {name: -(2**31) if "(" in text else int(text) for name, text in pairs}
        self.assertGreater(len(wanted), 300)
        self.assertEqual(self.fortran_values(list(wanted), "f90papi.h", "F"), wanted)

    def test_c_has_the_constants_of_7_0(self):
        macros = self.system_header("-dM")
        names = re.findall(r"#define ((?:PAPI|USER_EVENT)\w+) ", macros)
        for body in re.findall(r"enum\s*{([^}]*)}", self.system_header("-P")):
            names += re.findall(r"PAPI_\w+", body)
        for macro in re.findall(r"#define ((?:PAPI_(?:VERSION|MH)|IS)_\w+)\(\w+\)", macros):
            names += [f"{macro}((int){code})" for code in (0x80012345, 0x47654321, 0xC0000001)]
        names = sorted(set(names))
        self.assertGreater(len(names), 500)
        self.assertEqual(self.c_values(names, INCLUDES), self.c_values(names, []))

    def test_layouts_are_those_of_7_0(self):
        pattern = r"typedef (?:struct|union)\s*\w*\s*{([^}]*)}\s*(PAPI_\w+);"
        questions = []
        for body, kind in re.findall(pattern, self.system_header("-P")):
            questions += [f"sizeof({kind})", f"_Alignof({kind})"]
            for field in re.findall(r"(\w+)\s*(?:\[[^;]*)?(?<!:\d)(?<!:\d\d);", body):
                questions += [f"offsetof({kind}, {field})", f"sizeof((({kind} *)0)->{field})"]
            for field in re.findall(r"(\w+):\d+;", body):
                last_word = f"((unsigned *)(&({kind}){{.{field} = 1}} + 1))[-2]"
                questions += [last_word, last_word.replace("[-2]", "[-1]")]
        self.assertGreater(len(questions), 350)
        self.assertEqual(self.c_values(questions, INCLUDES), self.c_values(questions, []))

    def test_prototypes_agree_with_7_0(self):
        prototypes = re.findall(r"^[\w *]+\bPAPI_\w+ ?\([^;]*\);", self.system_header("-P"), re.M)
        self.assertGreater(len(prototypes), 85)
        text = "\n".join(["#include <papi.h>", *prototypes])
        self.run_command("gcc", *INCLUDES, "-fsyntax-only", "-Werror", "-xc", "-", input=text)

    def test_papi_h_suits_c89_and_cxx(self):
        text = "#include <papi.h>\nint main(void) { return PAPI_strerror(PAPI_OK) == 0; }\n"
        for compiler, name, standard in (("gcc", "old.c", "c89"), ("g++", "old.cc", "c++98")):
            strict = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror"]
            self.output_of(name, text, *INCLUDES, *strict, LIBRARY, compiler=compiler)

    def exports(self, library):
        listing = self.run_command("nm", "-D", "--defined-only", "--format=just-symbols", library)
        return set(listing.stdout.split())

    def test_every_routine_of_7_0_is_exported(self):
        papi_calls.require_system_papi()
        self.env.pop("LD_LIBRARY_PATH")
        system = self.run_command("gcc", "-print-file-name=libpapi.so").stdout.strip()
        wanted = {name for name in self.exports(system) if not name.startswith("papi_sde_")}
        self.assertGreater(len(wanted), 380)
        self.assertEqual(wanted - self.exports(LIBRARY), set())


if __name__ == "__main__":
    harness.main()
