UNIT_TESTS += tests/unit/test_event_names tests/unit/test_presets tests/unit/test_event_table \
	tests/unit/test_pmu

EVENT_UNIT_LIBS = libevent.la $(UNIT_LIBS)
EXTRA_DIST += tests/unit/events.h

tests_unit_test_event_names_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_presets_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_event_table_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_pmu_LDADD = libcounting.la liboverflow.la $(EVENT_UNIT_LIBS)
