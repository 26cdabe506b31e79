"""The section 3 man pages, held against what the libraries export and what the headers declare."""

import re

import harness
import papi_calls

PAGES = harness.BUILD_DIR / "docs" / "man"
LIBRARIES = {"hotline": harness.BUILD_DIR / ".libs" / "libhotline.so", "papi": papi_calls.LIBRARY}


def page_of(symbol):
    """Fortran compilers change the case of a name, and add underscores."""
    name = symbol.partition("@")[0].rstrip("_")
    return re.sub(r"(?i)^papif_(.*)", lambda found: f"PAPIF_{found[1].lower()}", name)


class Pages(harness.Case):
    def pages(self, library):
        return {page.stem: page for page in (PAGES / library / "man3").glob("*.3")}

    def render(self, *pages):
        harness.require("groff")
        result = self.run_command("groff", "-man", "-Tascii", "-ww", "-rcR=1", "-P-cbou", *pages)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_every_exported_function_has_a_page_that_shows_its_arguments(self):
        harness.require("nm")
        for library, file in LIBRARIES.items():
            listing = self.run_command("nm", "--dynamic", "--defined-only", "--portability", file)
            rows = map(str.split, listing.stdout.splitlines())
            exports = {page_of(row[0]) for row in rows if row[1] in "TW"}
            pages = self.pages(library)
            self.assertEqual(exports - pages.keys(), set())
            self.assertLessEqual(pages.keys() - exports, {"PAPI", "libhotline", "hotline_error"})
            for name in exports:
                text = pages[name].read_text()
                self.assertRegex(text, rf"\.SH NAME\n{name} \\- \w")
                self.assertRegex(text, rf"[ *]{name}\(")
                self.assertRegex(text, r"\.SH DESCRIPTION\n\.PP\n")

    def test_pages_fit_a_terminal_and_name_only_what_exists(self):
        headers = [harness.SOURCE_DIR / "src" / "include", harness.BUILD_DIR / "src" / "include"]
        known = "".join(file.read_text() for top in headers for file in top.rglob("*.h"))
        known = set(re.findall(r"\w+", re.sub(r"(?s)/\*.*?\*/", "", known)))
        # The pages of one topic differ only in their names.
        pages = self.pages("hotline") | self.pages("papi")
        topics = {page.read_text().partition("SYNOPSIS")[2]: page for page in pages.values()}
        text = self.render(*topics.values())
        self.assertEqual([line for line in text.splitlines() if line[80:]], [])
        named = set(re.findall(r"\b(?:PAPIF?|hotline|HOTLINE)_\w*[^\W_]\b", text))
        variables = {"HOTLINE_PRESETS", "HOTLINE_OUTPUT", "PAPI_EVENTS"}
        self.assertEqual(named - known - pages.keys() - variables, set())

    def test_a_page_has_the_contract_the_types_fortran_and_examples(self):
        text = " ".join(self.render(self.pages("papi")["PAPI_sprofil"]).split())
        for part in (
            "int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code,",
            "bucket = ((ip - offset) * scale) >> 17",
            "unsigned pr_scale; } PAPI_sprofil_t;",
            "call PAPIF_profil(buffer, size_bytes, offset, scale, set, code,",
            "INTEGER*8 offset",
            "papi_profil.c",
            "PAPI_overflow(3)",
        ):
            self.assertIn(part, text)
        text = " ".join(self.render(self.pages("papi")["PAPIF_hl_read"]).split())
        self.assertIn("call PAPIF_hl_read(region, status) CHARACTER*(*) region INTEGER", text)

    def test_every_example_is_installed(self):
        rules = (harness.SOURCE_DIR / "docs" / "local.mk").read_text()
        (installed,) = re.findall(r"dist_docexamples_DATA =((?:.*\\\n)*.*)", rules)
        examples = {f"docs/examples/{file.name}" for file in papi_calls.EXAMPLES.iterdir()}
        self.assertEqual(set(installed.split()) - {"\\"}, examples)


if __name__ == "__main__":
    harness.main()
