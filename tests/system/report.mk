SYSTEM_TESTS += tests/system/test_report.py tests/system/test_report_cache.py \
	tests/system/test_report_skid.py tests/system/test_report_stacks.py
EXTRA_DIST += tests/system/profile_file.py tests/workloads/namesakes.c tests/workloads/skid.s \
	tests/workloads/skid_arm64.s tests/workloads/own_code.cc
