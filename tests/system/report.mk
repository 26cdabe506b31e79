SYSTEM_TESTS += tests/system/test_report.py
EXTRA_DIST += tests/system/profile_file.py tests/workloads/namesakes.c
