SYSTEM_TESTS += tests/system/test_export.py
EXTRA_DIST += tests/readers/package.json tests/readers/package-lock.json \
	tests/workloads/export/callers.c
