SYSTEM_TESTS += tests/system/test_stat.py tests/system/test_inquiries.py tests/system/test_help.py
EXTRA_DIST += tests/system/commands.py tests/workloads/commands

UNIT_TESTS += tests/unit/test_diagnosis tests/unit/test_ratios
tests_unit_test_diagnosis_SOURCES = tests/unit/test_diagnosis.c src/cli/diagnosis.c
tests_unit_test_diagnosis_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_ratios_SOURCES = tests/unit/test_ratios.c \
	src/cli/counting.c src/cli/counting_print.c src/cli/options.c src/cli/say.c
tests_unit_test_ratios_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_unit_test_ratios_LDADD = librecord.la $(UNIT_LIBS) $(JANSSON_LIBS)
