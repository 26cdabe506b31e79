UNIT_TESTS += tests/unit/test_base tests/unit/test_binary_cache tests/unit/test_format \
	tests/unit/test_histogram tests/unit/test_text tests/unit/test_code

tests_unit_test_base_LDADD = $(UNIT_LIBS)
tests_unit_test_format_LDADD = $(UNIT_LIBS)
tests_unit_test_histogram_LDADD = $(UNIT_LIBS)

tests_unit_test_binary_cache_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_binary_cache_LDADD = $(UNIT_LIBS) $(GLIB_LIBS)

tests_unit_test_text_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_text_LDADD = libreport.la $(UNIT_LIBS)

tests_unit_test_code_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_code_LDADD = libreport.la $(UNIT_LIBS)
