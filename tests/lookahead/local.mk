if LOOKAHEAD
UNIT_TESTS += tests/unit/test_instructions tests/unit/test_bursts tests/unit/test_timing
SYSTEM_TESTS += tests/system/test_lookahead_paths.py

tests_unit_test_instructions_SOURCES = tests/unit/test_instructions.c \
	tests/lookahead/random.c tests/lookahead/random.h \
	tests/lookahead/trial.c tests/lookahead/trial.h
tests_unit_test_instructions_LDADD = tests/lookahead/libregisters.la $(UNIT_LIBS)
tests_unit_test_bursts_LDADD = tests/lookahead/libregisters.la $(UNIT_LIBS)
tests_unit_test_timing_LDADD = $(UNIT_LIBS)

check_LTLIBRARIES += tests/lookahead/libregisters.la
tests_lookahead_libregisters_la_SOURCES = tests/lookahead/registers.c tests/lookahead/registers.h
tests_lookahead_libregisters_la_LIBADD = libinterpreter.la

# Without -rpath, libtool would make no shared library of these.
check_LTLIBRARIES += tests/lookahead/stepper.la tests/lookahead/meter.la
TICKER = tests/lookahead/ticker.c tests/lookahead/ticker.h
TICKER_FLAGS = -module -avoid-version -rpath /nowhere -Wl,-z,now
tests_lookahead_stepper_la_SOURCES = tests/lookahead/stepper.c $(TICKER)
tests_lookahead_stepper_la_LIBADD = tests/lookahead/libregisters.la
tests_lookahead_stepper_la_LDFLAGS = $(TICKER_FLAGS)
tests_lookahead_meter_la_SOURCES = tests/lookahead/meter.c $(TICKER)
tests_lookahead_meter_la_LIBADD = tests/lookahead/libregisters.la
tests_lookahead_meter_la_LDFLAGS = $(TICKER_FLAGS)

# LOOKAHEAD=--only=paths or LOOKAHEAD=--only=cost runs one half.
bench-lookahead: tests/lookahead/stepper.la tests/lookahead/meter.la
	python3 -B $(srcdir)/tests/bench/lookahead.py '$(abs_builddir)' $(LOOKAHEAD)
endif
.PHONY: bench-lookahead
EXTRA_DIST += tests/bench/lookahead.py tests/workloads/library_calls.cc
