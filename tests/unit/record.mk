UNIT_TESTS += tests/unit/test_ring tests/unit/test_address_space tests/unit/test_event \
	tests/unit/test_perf_records tests/unit/test_collector tests/unit/test_jit_map \
	tests/unit/test_injection

RECORD_UNIT_LIBS = librecord.la $(UNIT_LIBS)
COLLECTED = tests/unit/collected.c tests/unit/collected.h

tests_unit_test_ring_LDADD = liboverflow.la $(UNIT_LIBS)
tests_unit_test_injection_LDADD = liboverflow.la $(UNIT_LIBS)
tests_unit_test_address_space_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_event_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_jit_map_LDADD = $(RECORD_UNIT_LIBS)

tests_unit_test_collector_SOURCES = tests/unit/test_collector.c $(COLLECTED)
tests_unit_test_collector_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_perf_records_SOURCES = tests/unit/test_perf_records.c $(COLLECTED)
tests_unit_test_perf_records_LDADD = $(RECORD_UNIT_LIBS)
