SYSTEM_TESTS += tests/system/test_annotate.py tests/system/test_diff.py
EXTRA_DIST += tests/system/views.py tests/workloads/views/faults.c
