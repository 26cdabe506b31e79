"""Programs that were compiled against other versions of PAPI."""

import ctypes
import os
import sys
import traceback

import harness
import papi_calls

EINVAL = -1
PRESET_MASK, FP_OPS = -(2**31), -(2**31) + 0x66
LIB_VERSION, MAX_MPX_CTRS = 21, 11
# Offsets, sizes and constants, as gcc gives them for PAPI's own headers on 64-bit machines.
OF_7_0 = {"CmpIdx": 1544, "num_mpx_cntrs": 1552, "event_info": 6680, "AVAIL": 2, "BIT_FP": 1 << 14}
OF_7_2 = {"CmpIdx": 2572, "num_mpx_cntrs": 2580, "event_info": 23068, "AVAIL": 3, "BIT_FP": 1 << 15}
EVENT_TYPE_OFFSET = 2212


def number(major, minor):
    return major << 24 | minor << 16


def int_at(address):
    return ctypes.c_int.from_address(address).value


class Versions(papi_calls.Case):
    def in_new_process(self, check, *arguments, soname="7.0"):
        """Calls check with the library, loaded by that soname. Returns the standard error."""
        link, log = self.dir / f"libpapi.so.{soname}", self.dir / "log"
        if not link.exists():
            link.symlink_to(papi_calls.LIBRARY)
        with log.open("w") as stream:
            if (child := os.fork()) == 0:
                os.dup2(stream.fileno(), sys.stderr.fileno())
                os.chdir(self.dir)
                os.environ.update(HOTLINE_PRESETS="PAPI_FP_OPS=task-clock")
                try:
                    check(ctypes.CDLL(link), *arguments)
                    os._exit(0)
                except Exception:
                    traceback.print_exc()
                    os._exit(1)
        status = os.waitpid(child, 0)[1]
        self.assertEqual(status, 0, log.read_text())
        return log.read_text()

    def check_layouts(self, papi, layout):
        papi.PAPI_get_component_info.restype = ctypes.c_void_p
        self.assertEqual(int_at(papi.PAPI_get_component_info(1) + layout["CmpIdx"]), 1)
        most = papi.PAPI_get_opt(MAX_MPX_CTRS, None)
        self.assertGreater(most, 1)
        self.assertEqual(int_at(papi.PAPI_get_component_info(0) + layout["num_mpx_cntrs"]), most)

        size = layout["event_info"]
        info = ctypes.create_string_buffer(b"x" * (size + 1))
        self.assertEqual(papi.PAPI_get_event_info(FP_OPS, info), 0)
        self.assertEqual(info[size - 1:size + 1], b"\0x")
        kinds = int_at(ctypes.addressof(info) + EVENT_TYPE_OFFSET)
        self.assertEqual(kinds & -layout["BIT_FP"], layout["BIT_FP"])

        code, available = ctypes.c_int(PRESET_MASK), []
        while papi.PAPI_enum_event(ctypes.byref(code), layout["AVAIL"]) == 0:
            available.append(code.value)
        presets = range(PRESET_MASK + 1, PRESET_MASK + 108)
        self.assertEqual(available, [code for code in presets if papi.PAPI_query_event(code) == 0])
        self.assertIn(FP_OPS, available)

    def test_each_version_of_7_gets_its_own_layouts(self):
        def check(papi, version, layout):
            self.assertEqual(papi.PAPI_library_init(version), version)
            self.assertGreater(papi.PAPI_num_counters(), 0)  # which initialises the library too
            self.assertEqual(papi.PAPI_get_opt(LIB_VERSION, None), version)
            self.check_layouts(papi, layout)

        for minor, layout in enumerate((OF_7_0, OF_7_0, OF_7_2)):
            with self.subTest(minor=minor):
                self.assertEqual(self.in_new_process(check, number(7, minor), layout), "")

    def test_the_soname_tells_the_version_of_a_program_that_does_not(self):
        def check(papi):
            self.assertGreater(papi.PAPI_num_counters(), 0)
            self.check_layouts(papi, OF_7_2)

        self.in_new_process(check, soname="7.2")

    def test_other_versions_are_refused_with_a_reason(self):
        def check(papi, version):
            self.assertEqual(papi.PAPI_library_init(version), EINVAL)
            self.assertEqual(papi.PAPI_is_initialized(), 0)

        for major, minor in ((0, 0), (5, 6), (6, 0), (7, 3), (8, 0)):
            said = self.in_new_process(check, number(major, minor))
            self.assertRegex(said, rf"version {major}\.{minor} .*Compile the program")
        self.in_new_process(check, number(7, 0) + 0x100)

    def test_versions_with_different_layouts_do_not_mix(self):
        def check(papi):
            self.assertEqual(papi.PAPI_library_init(number(7, 0)), number(7, 0))
            self.assertEqual(papi.PAPI_library_init(number(7, 1)), number(7, 1))
            self.assertEqual(papi.PAPI_library_init(number(7, 2)), EINVAL)
            self.check_layouts(papi, OF_7_0)
            papi.PAPI_shutdown()
            self.assertEqual(papi.PAPI_library_init(number(7, 2)), number(7, 2))
            self.check_layouts(papi, OF_7_2)

        self.assertIn("another part of the program", self.in_new_process(check))

    def test_fortran_may_be_older_than_the_rest_of_the_program(self):
        def check(papi, version, wanted):
            self.assertEqual(papi.PAPI_library_init(number(7, 2)), number(7, 2))
            result = ctypes.c_int(version)
            papi.papif_library_init_(ctypes.byref(result))
            self.assertEqual(result.value, wanted)
            self.check_layouts(papi, OF_7_2)

        for version in (number(5, 6), number(6, 0), number(7, 2)):
            self.in_new_process(check, version, version)
        for version in (number(4, 4), number(7, 3)):
            self.in_new_process(check, version, EINVAL)


if __name__ == "__main__":
    harness.main()
