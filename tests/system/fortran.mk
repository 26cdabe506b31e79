SYSTEM_TESTS += \
	tests/system/test_papi_fortran.py \
	tests/system/test_papi_headers.py \
	tests/system/test_papi_high_level.py \
	tests/system/test_papi_information.py
EXTRA_DIST += tests/system/papi_calls.py tests/workloads/papi_calls
