UNIT_TESTS += tests/unit/test_line_table tests/unit/test_symbolizer
tests_unit_test_line_table_CPPFLAGS = $(REPORT_CPPFLAGS) $(DWARF_CFLAGS)
tests_unit_test_line_table_LDADD = libsymbol.la $(UNIT_LIBS)
tests_unit_test_line_table_SOURCES = tests/unit/test_line_table.c
tests_unit_test_symbolizer_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_symbolizer_LDADD = libsymbol.la $(UNIT_LIBS)
tests_unit_test_symbolizer_SOURCES = tests/unit/test_symbolizer.c
