"""Regions in the views, on a profile with known counts."""

import json

import harness
import profile_file as pf
from html_page import MARKUP, MS, PageCase, jit_profile

MAIN, PARSE, SOLVE = 16, 32, 48


def region_profile(path, last="step/solve", solve_ms=50, unknown_ms=2):
    """100 ms by default. The region step has nothing but those nested in it."""
    profile = jit_profile(["main", "parse", "solve"])
    for label in enumerate(["read", "step/read", last, "[unknown region]"], 1):
        profile.put(pf.LABEL, *label)

    def row(offset, region, count):
        return dict(module=1, offset=offset, region=region, samples=count, value=count * MS)

    profile.rows([row(MAIN, 0, 4), row(PARSE, 1, 20)], times=(0, 40 * MS))
    kernel = [dict(region=region, state=pf.IN_KERNEL, value=5 * MS) for region in (3, 4)]
    late = [row(PARSE, 2, 10), row(SOLVE, 3, solve_ms), row(SOLVE, 4, unknown_ms), *kernel]
    profile.rows(late, times=(40 * MS, 100 * MS))
    samples = 34 + solve_ms + unknown_ms
    profile.put(pf.TOTALS, 1, samples, samples * MS, 0, 0, (samples + 14) * MS)
    profile.put(pf.END, 1000 * MS, 0, 1)  # paused for the rest, which is no waiting
    path.write_bytes(b"".join(profile.chunks))


class Tables(harness.Case):
    def setUp(self):
        super().setUp()
        region_profile(self.dir / "hotline.data")

    def values_ms(self, *arguments, field="value"):
        rows = self.report(*arguments)["rows"]
        return {row.get("region") or row["function"]: row[field] // MS for row in rows}

    def test_rows_hold_everything(self):
        expected = {"step/solve": 55, "read": 20, "step/read": 10, "step": 0, "[no region]": 4}
        expected |= {"[unknown region]": 2, "[kernel]": 5, "[unsampled]": 4}
        self.assertEqual(self.values_ms("--by", "region"), expected)
        nested = self.values_ms("--by", "region", field="value_with_nested")
        self.assertEqual(nested, expected | {"step": 65})
        text = self.hotline("report", "--by", "region").stdout
        self.assertRegex(text, r"65.0 ms +step\n")
        self.assertIn("--by line --region step/solve", text)

    def test_filter(self):
        for name, expected in {
            "step": {"solve": 50, "parse": 10, "[kernel]": 5},
            "read": {"parse": 30},
            "step/read": {"parse": 10},
            "*": {"solve": 50, "parse": 30, "[kernel]": 5},
            "[no region]": {"main": 4},
            "ste": {},
        }.items():
            with self.subTest(name):
                self.assertEqual(self.values_ms("--region", name), expected)
        text = self.hotline("report", "--region", "step").stdout
        self.assertIn("11.0% has no known region", text)
        folded = self.hotline("export", "--format", "folded", "--region", "read", "-o", "-").stdout
        self.assertIn("parse", folded)
        self.assertNotIn("solve", folded)

    def test_the_next_step_narrows_a_filter(self):
        text = self.hotline("report", "--by", "region", "--region", "step").stdout
        self.assertRegex(text, "Next +hotline report --by line --region step/solve")

    def test_a_lost_or_absurd_label_is_unknown(self):
        for label in "", "a/" * 1000:
            region_profile(self.dir / "hotline.data", last=label)
            self.assertEqual(self.values_ms("--by", "region")["[unknown region]"], 52)

    def test_files_add_up_by_name(self):
        region_profile(self.dir / "other.data", last="other")
        self.hotline("merge", "hotline.data", "other.data", "-o", "both.data")
        for files in ["hotline.data", "other.data"], ["both.data"]:
            values = self.values_ms(*files, "--by", "region")
            self.assertEqual((values["read"], values["step/solve"], values["other"]), (40, 55, 55))


class Diff(harness.Case):
    def diff(self, before, after, *flags):
        region_profile(self.dir / "old.data", **before)
        region_profile(self.dir / "new.data", **after)
        result = self.hotline("diff", "old.data", "new.data", "--format=json", *flags)
        return json.loads(result.stdout)

    def changes(self, diff):
        return {
            row.get("region") or row["function"]: (row["change"] // MS, row["verdict"])
            for row in diff["rows"]
            if row["change"]
        }

    def test_the_region_that_grew(self):
        diff = self.diff({}, {"solve_ms": 500}, "--by", "region")
        self.assertEqual(self.changes(diff), {"step/solve": (450, "more")})
        self.assertEqual(sum(row["after"] for row in diff["rows"]), 550 * MS)
        text = self.hotline("diff", "old.data", "new.data", "--by", "region").stdout
        self.assertRegex(text, r"\+450.0 ms .* step/solve\n")
        self.assertIn("new.data --region step/solve", text)
        for region, expected in ("step", {"solve": (450, "more")}), ("read", {}):
            diff = self.diff({}, {"solve_ms": 500}, "--region", region)
            self.assertEqual(self.changes(diff), expected)

    def test_time_whose_region_became_known_is_no_growth(self):
        sides = {"unknown_ms": 452}, {"solve_ms": 500}
        expected = {"step/solve": (450, "noise"), "[unknown region]": (-450, "unplaced")}
        self.assertEqual(self.changes(self.diff(*sides, "--by", "region")), expected)
        diff = self.diff(*sides, "--region", "solve")
        self.assertEqual(self.changes(diff), {"solve": (450, "noise")})
        self.assertFalse(diff["total"]["significant"])


class Page(PageCase):
    def test_bands_and_selection(self):
        region_profile(self.dir / "hotline.data", last=f"step/{MARKUP}")
        self.show()
        bands = self.browser.evaluate(
            "const data = JSON.parse(document.getElementById('profile').textContent);"
            "return regionBands(data, 0)[0].map(band => [data.regions[band.region], band.first])"
        )
        self.assertEqual(bands, [["read", 0], [f"step/{MARKUP}", 1]])
        step = self.texts("#regions button").index("step")
        self.browser.evaluate(f"document.querySelectorAll('#regions button')[{step}].click()")
        self.assertIn("region step: 65", self.text("#selection"))
        self.assertEqual([name for name, in self.rows("Function")][:2], ["solve", "parse"])
        self.assertIn("By region", self.texts("#grouping-tabs button"))

    def test_a_diff_names_what_has_no_place_among_its_regions(self):
        region_profile(self.dir / "hotline.data")
        self.hotline("diff", *["hotline.data"] * 2, "--by=region", "--format=html", "-o", "d.html")
        self.browser.open(self.dir / "d.html")
        self.assertEqual(self.texts("#diff-table th")[-1], "Region")
        self.assertIn("[unsampled]", self.texts("#diff-table td:last-child"))

    def test_among_many_regions_the_one_that_holds_them_has_a_button(self):
        profile = jit_profile(["main"])
        for number in range(1, 21):
            profile.put(pf.LABEL, number, f"step/part{number}")
            row = dict(module=1, offset=MAIN, region=number, samples=1, value=MS)
            profile.rows([row], times=(0, 20 * MS))
        self.show(profile)
        self.assertIn("step", self.texts("#regions button"))


if __name__ == "__main__":
    harness.main()
