SYSTEM_TESTS += tests/system/test_damaged_binaries.py tests/system/test_damaged_profiles.py \
	tests/system/test_limits.py tests/system/test_typed_values.py
EXTRA_DIST += tests/fixtures tests/system/damage.py

UNIT_TESTS += tests/unit/test_fixtures
tests_unit_test_fixtures_CPPFLAGS = $(REPORT_CPPFLAGS) -DTESTS_DIR='"$(abs_srcdir)/tests"'
tests_unit_test_fixtures_LDADD = libreport.la $(UNIT_LIBS)
