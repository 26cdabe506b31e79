EXTRA_DIST += tests/fixtures

UNIT_TESTS += tests/unit/test_fixtures
tests_unit_test_fixtures_CPPFLAGS = $(REPORT_CPPFLAGS) -DTESTS_DIR='"$(abs_srcdir)/tests"'
tests_unit_test_fixtures_LDADD = libreport.la $(UNIT_LIBS)
