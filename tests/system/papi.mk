SYSTEM_TESTS += tests/system/test_papi.py
EXTRA_DIST += tests/system/papi_suite.py tests/workloads/papi

# All of PAPI's own tests, or those in PAPI_TESTS: make check-papi PAPI_TESTS=ctests/overflow
.PHONY: check-papi
check-papi: all
	$(AM_TESTS_ENVIRONMENT) python3 -B $(srcdir)/tests/system/papi_suite.py $(PAPI_TESTS)
