SYSTEM_TESTS += tests/system/test_fdo_command.py tests/system/test_fdo_formats.py
EXTRA_DIST += tests/system/fdo_formats.py \
	tests/workloads/fdo_formats/branches.c tests/workloads/fdo_formats/objects.cc
