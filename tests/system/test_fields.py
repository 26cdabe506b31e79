"""report --by field and annotate --type."""

import json
import re

import harness
import profile_file as pf

SOURCES = harness.WORKLOADS / "fields"
LAYOUT = "-z,separate-loadable-segments,--build-id=none"
BARE = ("-nostdlib", "-Wl,-e,in_variable")


def listed_accesses(source):
    found = re.findall(r"^(?:/\*|//) (\w+) accesses([^*\n]*)", source.read_text(), re.MULTILINE)
    return {function: set(fields.split()) for function, fields in found}


def spelled(row):
    if row["field"]:
        return f"{row['type']}.{row['field']}@{row['offset']}"
    return row["type"].removesuffix(" int")


class Planted(harness.Case):
    """Every instruction gets a sample, so a wrong answer anywhere shows."""

    maxDiff = None

    def plant(self, compiler, name, *flags):
        harness.require(compiler, "llvm-nm", "ld.lld")
        binary, self.expected = self.dir / "program", listed_accesses(SOURCES / name)
        # With this layout, offsets in the file are addresses less the base.
        base = 0x400000 if "-no-pie" in flags else 0
        layout = f"-Wl,--image-base={base},{LAYOUT}"
        self.run_command(
            compiler, "-g", "-O2", *flags, "-fuse-ld=lld", layout, SOURCES / name, "-o", binary
        )
        self.sample(binary, lambda symbol: symbol in self.expected, base)

    def sample(self, binary, is_wanted, base=0):
        profile, status = pf.Profile(), binary.stat()
        profile.put(pf.EVENT, 1, "e", pf.COUNT, pf.HARDWARE, pf.USER, 1, 0, pf.EXACT, 0)
        profile.put(pf.MODULE, 1, pf.FILE, str(binary), b"", status.st_size, status.st_mtime_ns)
        for line in self.run_command("llvm-nm", "-S", binary).stdout.splitlines():
            if len(line.split()) == 4 and is_wanted(line.split()[-1]):
                start, size = (int(word, 16) for word in line.split()[:2])
                profile.samples(dict.fromkeys(range(start - base, start - base + size), 1))
        profile.save(self.dir / "hotline.data")

    def rows_of(self, function):
        rows = self.report("--by", "field", "--function", function)["rows"]
        return [row for row in rows if row["type"]]

    def check(self, *build):
        with self.subTest(build):
            self.plant(*build)
            found = {
                function: {
                    spelled(row)
                    for row in self.rows_of(function)
                    if not row["type"].startswith("std::") and not row["type"].endswith("*")
                }
                for function in self.expected
            }
            self.assertEqual(found, self.expected)

    def test_c(self):
        for compiler in ("gcc", "clang"):
            self.check(compiler, "shapes.c", *BARE, "-gdwarf-5")
            self.check(compiler, "shapes.c", *BARE, "-gdwarf-4", "-O3", "-fno-pie", "-no-pie")
        self.check("gcc", "shapes.c", *BARE, "-gdwarf-4", "-gsplit-dwarf")
        self.check("gcc", "shapes.c", *BARE, "-gdwarf-5", "-gsplit-dwarf")

    def test_arm64(self):
        self.check("clang", "shapes.c", *BARE, "--target=aarch64-linux-gnu")

    def test_cxx(self):
        harness.require("ld.lld")
        for compiler in ("g++", "clang++"):
            self.check(compiler, "classes.cc")
            self.assertIn("shop->orders[i].cost", self.expressions("in_members"))
        members = self.layout("Order")["fields"]
        self.assertEqual(
            [(member["field"], member["offset"]) for member in members[1:]],
            [("id", 8), ("cost", 16), ("price", 24), ("views", 32), ("note", 40)],
        )

    def expressions(self, function):
        return {row["expression"] for row in self.rows_of(function)}

    def layout(self, name):
        return json.loads(self.hotline("annotate", "--type", name, "--format", "json").stdout)

    def test_expressions_and_layouts(self):
        self.plant("gcc", "shapes.c", *BARE)
        self.assertEqual(self.expressions("by_index"), {"orders[i].price"})
        self.assertIn("b->orders[i].price", self.expressions("in_loop"))
        self.assertIn("b->orders->next->next->where.y", self.expressions("through_members"))
        book = self.layout("book")
        self.assertEqual(
            [(member["field"], member["offset"], member["bytes"]) for member in book["fields"][3:]],
            [("u", 24, 8), ("low|high", 32, 1), ("corners", 36, 32), ("tail", 72, 0)],
        )
        self.assertEqual([(h["offset"], h["bytes"]) for h in book["holes"]], [(33, 3), (68, 4)])
        # A point counts wherever it lies: in an order, in a book's corners, or by itself.
        self.assertEqual([member["samples"] for member in self.layout("point")["fields"]], [1, 3])

    def test_closures_use_the_names_in_the_source(self):
        link = "-fuse-ld=lld", f"-Wl,{LAYOUT}"
        for compiler, source, *flags in (
            ("g++", "closures.cc", "-O2", "-fno-ipa-sra", *link),
            ("clang++", "closures.cc", "-O1", *link),
            ("rustc", "closures.rs", "-O", "-Clink-args=" + " ".join(link)),
        ):
            with self.subTest(compiler):
                harness.require(compiler, "llvm-nm", "ld.lld")
                self.run_command(compiler, "-g", *flags, SOURCES / source, "-o", "program")
                self.sample(self.dir / "program", re.compile("closures.*4call|^_Z4call").search)
                rows = self.report("--by", "field")["rows"]
                (price,) = (row["expression"] for row in rows if row["field"] == "price")
                # rustc may give a captured variable no location, and then its type stands in.
                self.assertIn(price, ["orders[i].price", "closures::Order[i].price"])

    def test_without_debug_information(self):
        self.plant("gcc", "shapes.c", *BARE, "-g0")
        self.assertEqual(self.rows_of("in_variable"), [])
        self.assertIn("built with -g", self.hotline("annotate", "--type", "order", status=1).stderr)


class Recorded(harness.Case):
    PAGES = 32768 * 128 // 4096

    def test_page_faults(self):
        program = self.compile(SOURCES / "orders.c")
        self.hotline("record", "-e", "page-faults", "-c", "1", "--", program)
        price, quantity = self.report("--by", "field")["rows"][:2]
        self.assertEqual(spelled(price), "order.price@8")
        self.assertEqual(spelled(quantity), "order.quantity@116")
        # An array may share its first and last page with other data.
        self.assertAlmostEqual(price["value"], 3 * self.PAGES, delta=2)
        self.assertAlmostEqual(quantity["value"], self.PAGES, delta=2)
        self.assertEqual(price["main_line"], harness.line_of(SOURCES / "orders.c", "/* price */"))
        self.assertRegex(self.hotline("report", "--by", "field").stdout, r"Resolved +9\d\.\d%")

        text = self.hotline("annotate", "--type", "struct order").stdout
        self.assertRegex(text, r"128 bytes, 7 of them unused, in 2\s+cache\s+lines")
        self.assertRegex(text, r"\n +1 +7 +\(hole\)\n +8 +8 +price +long( int)? +7\d\.\d%")
        self.assertRegex(text, r"\n +0-1 +16 +100 +note +char\[100\]\n")
        error = self.hotline("annotate", "--type", "ordr", status=1).stderr
        self.assertIn("did you mean 'order'", error)
        self.hotline("annotate", "--format", "json", status=2)


if __name__ == "__main__":
    harness.main()
