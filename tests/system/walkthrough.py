"""make installcheck: the manual's way from the tarball to an MPI job's hot lines, as it is written.

Here an installation stands in for the unpacked tarball. tarball_suite.py uses the real one.
"""

import json
import os
import re
import shutil
from pathlib import Path

import harness

GUIDE = (harness.SOURCE_DIR / "docs" / "guides" / "clusters.md").read_text()
SECTION = re.search(r"(?s)\n## From the tarball to hot lines\n(.*?)\n## ", GUIDE)[1]
UNPACK, *COMMANDS = re.findall(r"(?m)^\$ (.*)", SECTION)
FORTRAN = harness.SOURCE_DIR / "docs" / "examples" / "heat.f90"
C = harness.WORKLOADS / "package" / "heat.c"
# Four ranks on one host, however few its cores are.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


class Checks:
    """A subclass has provide(), which gives the commands that fill ~/opt/hotline."""

    def follow(self, commands, source):
        harness.require("mpirun.openmpi", "mpif90", "gfortran")
        self.env = {"PATH": os.defpath, "HOME": str(self.dir), **OPEN_MPI}
        script = "\n".join([*self.provide(), *commands])
        shown = self.run_command("bash", "-ec", script).stdout
        self.assertRegex(shown, r"(?m)^The first cell is at \d")
        self.assertIn("opt/hotline/lib/hotline/papi/lib/", self.run_command("ldd", "heat").stdout)
        hot_line = harness.line_of(source, ") / 3")
        self.assertIn(f"{source.name}:{hot_line}", shown)

        regions = {row["region"] for row in self.rows("--by", "region")}
        self.assertLessEqual({"exchange", "relax"}, regions)

        lines = self.rows("--region", "relax", "--by", "line")
        self.assertEqual(Path(lines[0]["file"]).name, source.name)
        self.assertEqual((lines[0]["line"], lines[0]["slowest_rank"]), (hot_line, 3))
        elsewhere = self.rows("--region", "exchange", "--by", "line")
        self.assertNotIn((lines[0]["file"], hot_line), [(r["file"], r["line"]) for r in elsewhere])

        # The ranks have 1, 2, 3 and 4 tenths of the cells. Half a step apart, no two can swap.
        ranks = self.rows("--region", "relax", "--by", "rank")
        values = {row["rank"]: row["value"] for row in ranks}
        self.assertEqual(sorted(values), [0, 1, 2, 3])
        for rank, value in values.items():
            self.assertAlmostEqual(value / sum(values.values()), (rank + 1) / 10, delta=0.05)

    def rows(self, *arguments):
        command = self.dir / "opt/hotline/bin/hotline", "report", "job", "--format", "json"
        return json.loads(self.run_command(*command, *arguments).stdout)["rows"]

    def test_fortran(self):
        self.follow(COMMANDS, FORTRAN)

    def test_c(self):
        shutil.copy(C, self.dir)
        commands = [command for command in COMMANDS if not command.startswith("cp ")]
        self.follow([c.replace("mpif90", "mpicc").replace(".f90", ".c") for c in commands], C)


class Installed(Checks, harness.Case):
    def provide(self):
        for name, variable in ("bin", "BINDIR"), ("lib", "LIBDIR"), ("share/doc/hotline", "DOCDIR"):
            link = self.dir / "opt" / "hotline" / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(Path(os.environ[f"HOTLINE_{variable}"]).resolve())
        return []


if __name__ == "__main__":
    harness.main()
