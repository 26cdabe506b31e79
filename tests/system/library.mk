UNIT_TESTS += tests/unit/test_counters
tests_unit_test_counters_LDADD = tests/unit/librunner.la libcounters.la
SYSTEM_TESTS += tests/system/test_library.py
EXTRA_DIST += tests/workloads/library
