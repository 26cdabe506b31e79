SYSTEM_TESTS += tests/system/test_simulation.py
EXTRA_DIST += tests/workloads/cache

UNIT_TESTS += tests/unit/test_callgrind
tests_unit_test_callgrind_LDADD = libsimulate.la $(UNIT_LIBS)
