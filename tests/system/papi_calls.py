"""Builds programs on the PAPI interface of the build folder."""

import unittest
from pathlib import Path

import harness

HEADERS = "src/include/hotline/papi"
INCLUDES = [f"-I{harness.SOURCE_DIR / HEADERS}", f"-I{harness.BUILD_DIR / HEADERS}"]
LIBRARY = harness.BUILD_DIR / ".libs" / "libpapi.so.7.0"
PROGRAMS = harness.WORKLOADS / "papi_calls"
EXAMPLES = harness.SOURCE_DIR / "docs" / "examples"
SYSTEM_HEADERS = Path("/usr/include")

# Presets whose counts are known exactly.
FAULT_PRESETS = (
    "PAPI_FP_OPS=page-faults,PAPI_FP_INS=page-faults,PAPI_TOT_CYC=minor-faults,"
    "PAPI_TOT_INS=page-faults+minor-faults"
)


def require_system_papi():
    header = SYSTEM_HEADERS / "papi.h"
    if not header.exists() or "PAPI_VERSION_NUMBER(7,0,0,0)" not in header.read_text():
        raise unittest.SkipTest("PAPI 7.0 (libpapi-dev) is not installed")


class Case(harness.Case):
    def setUp(self):
        super().setUp()
        self.env = {
            name: value
            for name, value in self.env.items()
            if not name.startswith(("PAPI_", "OMPI_", "PMI", "SLURM_", "ALPS_"))
        }
        self.env.update(LD_LIBRARY_PATH=str(LIBRARY.parent), HOTLINE_PRESETS=FAULT_PRESETS)

    def build(self, source, *flags, compiler="gcc"):
        return self.compile(PROGRAMS / source, *INCLUDES, *flags, LIBRARY, compiler=compiler)

    def build_with_faults(self, source, *flags, compiler="gcc"):
        if self.run_command(self.compile(PROGRAMS / "probe.c"), status=None).returncode:
            self.skipTest("perf_event_open is denied, so page faults cannot be counted")
        faults = self.compile(PROGRAMS / "faults.c", "-c", output="faults.o")
        return self.build(source, faults, "-Wl,-z,now", *flags, compiler=compiler)
