TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 -B
AM_TESTS_ENVIRONMENT = export DEBUGINFOD_URLS= HOTLINE_BUILD_DIR='$(abs_builddir)' \
	HOTLINE_SOURCE_DIR='$(abs_srcdir)' XDG_CACHE_HOME='$(abs_builddir)/tests/cache';

# Every unit test defines test_suite() and links with this runner.
if CHECK
check_LTLIBRARIES += tests/unit/librunner.la
endif
tests_unit_librunner_la_SOURCES = tests/unit/runner.c tests/unit/runner.h
tests_unit_librunner_la_LIBADD = $(CHECK_LIBS)
UNIT_LIBS = tests/unit/librunner.la libcommon.la
UNIT_TESTS = \
	tests/unit/test_address_space \
	tests/unit/test_base \
	tests/unit/test_binary_cache \
	tests/unit/test_callgrind \
	tests/unit/test_collector \
	tests/unit/test_contention \
	tests/unit/test_kallsyms \
	tests/unit/test_counters \
	tests/unit/test_diagnosis \
	tests/unit/test_event \
	tests/unit/test_event_names \
	tests/unit/test_event_table \
	tests/unit/test_fixtures \
	tests/unit/test_format \
	tests/unit/test_histogram \
	tests/unit/test_injection \
	tests/unit/test_jit_map \
	tests/unit/test_line_table \
	tests/unit/test_perf_records \
	tests/unit/test_older_glib \
	tests/unit/test_open \
	tests/unit/test_pmu \
	tests/unit/test_presets \
	tests/unit/test_ratios \
	tests/unit/test_ring \
	tests/unit/test_spe \
	tests/unit/test_speedup \
	tests/unit/test_stalls \
	tests/unit/test_symbolizer \
	tests/unit/test_text \
	tests/unit/test_wait_sums
if ZYDIS
UNIT_TESTS += tests/unit/test_code tests/unit/test_inference
endif
if CHECK
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)
endif
TESTS += $(SYSTEM_TESTS)

SYSTEM_TESTS = \
	tests/system/test_annotate.py \
	tests/system/test_browse.py \
	tests/system/test_damaged_binaries.py \
	tests/system/test_damaged_profiles.py \
	tests/system/test_fields.py \
	tests/system/test_format.py \
	tests/system/test_diff.py \
	tests/system/test_elsewhere.py \
	tests/system/test_explain.py \
	tests/system/test_export.py \
	tests/system/test_export_firefox.py \
	tests/system/test_fdo_command.py \
	tests/system/test_fdo_defaults.py \
	tests/system/test_fdo_formats.py \
	tests/system/test_fdo_gcda.py \
	tests/system/test_fdo_stale.py \
	tests/system/test_gate.py \
	tests/system/test_help.py \
	tests/system/test_html.py \
	tests/system/test_html_numbers.py \
	tests/system/test_html_views.py \
	tests/system/test_inference.py \
	tests/system/test_inquiries.py \
	tests/system/test_jobs.py \
	tests/system/test_layout.py \
	tests/system/test_library.py \
	tests/system/test_library_pages.py \
	tests/system/test_limits.py \
	tests/system/test_merge.py \
	tests/system/test_optimize.py \
	tests/system/test_output_files.py \
	tests/system/test_pager.py \
	tests/system/test_papi.py \
	tests/system/test_papi_fortran.py \
	tests/system/test_papi_headers.py \
	tests/system/test_papi_high_level.py \
	tests/system/test_papi_information.py \
	tests/system/test_papi_output.py \
	tests/system/test_papi_utilities.py \
	tests/system/test_papi_versions.py \
	tests/system/test_perf_data.py \
	tests/system/test_perf_recordings.py \
	tests/system/test_record_agent.py \
	tests/system/test_record_all_time.py \
	tests/system/test_record_allocations.py \
	tests/system/test_record_attach.py \
	tests/system/test_record_code.py \
	tests/system/test_record_endings.py \
	tests/system/test_record_errors.py \
	tests/system/test_record_events.py \
	tests/system/test_record_hardware.py \
	tests/system/test_record_job_control.py \
	tests/system/test_record_limits.py \
	tests/system/test_record_linkage.py \
	tests/system/test_record_long.py \
	tests/system/test_record_lookahead.py \
	tests/system/test_record_matrix.py \
	tests/system/test_record_mock_pmu.py \
	tests/system/test_record_naming.py \
	tests/system/test_record_regions.py \
	tests/system/test_record_runtimes.py \
	tests/system/test_record_older.py \
	tests/system/test_record_origins.py \
	tests/system/test_record_probe.py \
	tests/system/test_record_processes.py \
	tests/system/test_record_ranks.py \
	tests/system/test_record_self_test.py \
	tests/system/test_record_signals.py \
	tests/system/test_record_stacks.py \
	tests/system/test_record_summary.py \
	tests/system/test_record_wall.py \
	tests/system/test_record_whole_stacks.py \
	tests/system/test_report.py \
	tests/system/test_report_regions.py \
	tests/system/test_report_cache.py \
	tests/system/test_report_ranks.py \
	tests/system/test_report_spinning.py \
	tests/system/test_report_states.py \
	tests/system/test_report_skid.py \
	tests/system/test_report_stacks.py \
	tests/system/test_report_time.py \
	tests/system/test_text_views.py \
	tests/system/test_report_unplaced.py \
	tests/system/test_sharing.py \
	tests/system/test_simulation.py \
	tests/system/test_source_evidence.py \
	tests/system/test_stat.py \
	tests/system/test_symbol_agreement.py \
	tests/system/test_symbol_sources.py \
	tests/system/test_symbolize.py \
	tests/system/test_top.py \
	tests/system/test_typed_values.py
EXTRA_DIST += \
	$(SYSTEM_TESTS) \
	tests/fixtures \
	tests/installed.sh \
	tests/readers/package-lock.json \
	tests/readers/package.json \
	tests/system/cache_profile.py \
	tests/system/commands.py \
	tests/system/damage.py \
	tests/system/compiler_suite.py \
	tests/system/fdo_formats.py \
	tests/system/harness.py \
	tests/system/optimize_matrix.py \
	tests/system/optimizing.py \
	tests/system/papi_calls.py \
	tests/system/papi_consumers.py \
	tests/system/papi_suite.py \
	tests/system/perf_file.py \
	tests/system/pmu_families.py \
	tests/system/profile_file.py \
	tests/system/recording.py \
	tests/system/symbols.py \
	tests/system/terminal.py \
	tests/system/views.py \
	tests/system/html_page.py \
	tests/system/wall_profile.py \
	tests/tally.awk \
	tests/training/record.py \
	tests/unit/events.h \
	tests/workloads

include tests/fuzz/local.mk
include tests/emulated/local.mk
include tests/older/local.mk
include tests/bench/local.mk

.PHONY: check-unit
check-unit: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(UNIT_TESTS)' check_PROGRAMS='$(UNIT_TESTS)' \
		check_LTLIBRARIES=

# Each build system with each compiler, with and without LTO. It takes some minutes.
.PHONY: check-optimize
check-optimize: all
	$(AM_TESTS_ENVIRONMENT) python3 -B $(srcdir)/tests/system/optimize_matrix.py

# Builds only the report tool, so the recorder can come from another build.
ONLINE_TESTS = $(patsubst %,tests/system/test_%.py,help inquiries layout library% lookahead_paths \
	optimize papi papi_% record_% simulation stat)
OFFLINE_BINARIES = hotline-report tests/training/show_counts
.PHONY: check-offline
check-offline: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(filter-out $(ONLINE_TESTS),$(SYSTEM_TESTS))' \
		check_PROGRAMS='$(OFFLINE_BINARIES)' check_LTLIBRARIES=

# CI names check-deb here, to reuse the build that distcheck has made.
installcheck-local: $(INSTALLCHECK_FIRST)
	$(SHELL) $(srcdir)/tests/installed.sh '$(DESTDIR)$(bindir)/hotline' \
		'$(abs_srcdir)/docs/examples/primes.c' '$(DESTDIR)$(pkgconfigdir)'
	$(AM_TESTS_ENVIRONMENT) HOTLINE_BINDIR='$(DESTDIR)$(bindir)' HOTLINE_LIBDIR='$(DESTDIR)$(libdir)' \
		HOTLINE_DOCDIR='$(DESTDIR)$(docdir)' \
		python3 -B $(srcdir)/tests/system/walkthrough.py || test $$? = 77

clean-local:
	rm -rf binary-dist conda tests/cache fuzz/objects fuzz/bin fuzz/product.a fuzz/*.log

EVENT_UNIT_LIBS = libevent.la $(UNIT_LIBS)

tests_unit_test_event_names_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_open_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_presets_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_event_table_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_pmu_LDADD = libcounting.la liboverflow.la $(EVENT_UNIT_LIBS)

RECORD_UNIT_LIBS = librecord.la $(UNIT_LIBS)
COLLECTED = tests/unit/collected.c tests/unit/collected.h \
	tests/unit/scripted_system.c tests/unit/scripted_system.h

tests_unit_test_ring_LDADD = liboverflow.la $(UNIT_LIBS)
tests_unit_test_injection_LDADD = liboverflow.la $(UNIT_LIBS)
tests_unit_test_address_space_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_event_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_jit_map_LDADD = $(RECORD_UNIT_LIBS)

tests_unit_test_spe_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_stalls_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_kallsyms_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_collector_SOURCES = tests/unit/test_collector.c $(COLLECTED)
tests_unit_test_collector_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_perf_records_SOURCES = tests/unit/test_perf_records.c $(COLLECTED)
tests_unit_test_perf_records_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_contention_LDADD = $(RECORD_UNIT_LIBS)
tests_unit_test_wait_sums_LDADD = $(RECORD_UNIT_LIBS)

tests_unit_test_base_LDADD = $(UNIT_LIBS)
tests_unit_test_format_LDADD = $(UNIT_LIBS)
tests_unit_test_histogram_LDADD = $(UNIT_LIBS)

tests_unit_test_binary_cache_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_binary_cache_LDADD = $(UNIT_LIBS) $(GLIB_LIBS)

tests_unit_test_older_glib_SOURCES = tests/unit/test_older_glib.c $(OLDER_GLIB_FILES)
tests_unit_test_older_glib_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_older_glib_LDADD = tests/unit/librunner.la $(GLIB_LIBS)

tests_unit_test_text_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_text_LDADD = libreport.la $(UNIT_LIBS)

tests_unit_test_speedup_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_speedup_LDADD = liboptimize.la $(UNIT_LIBS) $(GLIB_LIBS) -lm

tests_unit_test_code_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_code_LDADD = libreport.la $(UNIT_LIBS)

tests_unit_test_line_table_CPPFLAGS = $(REPORT_CPPFLAGS) $(DWARF_CFLAGS)
tests_unit_test_line_table_LDADD = libsymbol.la $(UNIT_LIBS)
tests_unit_test_line_table_SOURCES = tests/unit/test_line_table.c
tests_unit_test_symbolizer_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_symbolizer_LDADD = libsymbol.la $(UNIT_LIBS)
tests_unit_test_symbolizer_SOURCES = tests/unit/test_symbolizer.c

tests_unit_test_diagnosis_SOURCES = tests/unit/test_diagnosis.c src/cli/diagnosis.c
tests_unit_test_diagnosis_LDADD = $(EVENT_UNIT_LIBS)
tests_unit_test_ratios_SOURCES = tests/unit/test_ratios.c \
	src/cli/counting.c src/cli/counting_print.c src/cli/json.c
tests_unit_test_ratios_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_unit_test_ratios_LDADD = librecord.la $(UNIT_LIBS) $(JANSSON_LIBS)

tests_unit_test_fixtures_CPPFLAGS = $(REPORT_CPPFLAGS) -DTESTS_DIR='"$(abs_srcdir)/tests"'
tests_unit_test_fixtures_LDADD = libreport.la $(UNIT_LIBS)

tests_unit_test_inference_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_unit_test_inference_LDADD = libreport.la $(UNIT_LIBS)

tests_unit_test_counters_LDADD = tests/unit/librunner.la libcounters.la

# All of PAPI's own tests, or those in PAPI_TESTS: make check-papi PAPI_TESTS=ctests/overflow
.PHONY: check-papi
check-papi: all
	$(AM_TESTS_ENVIRONMENT) python3 -B $(srcdir)/tests/system/papi_suite.py $(PAPI_TESTS)

# All compilers, or some: make check-compilers COMPILERS='Gcc16 Clang' TOOLCHAINS=/opt/toolchains
TOOLCHAINS ?= $(abs_builddir)/toolchains
.PHONY: check-compilers
check-compilers: all
	$(AM_TESTS_ENVIRONMENT) TOOLCHAINS='$(TOOLCHAINS)' \
		python3 -B $(srcdir)/tests/system/compiler_suite.py $(COMPILERS)

# Other projects' builds against an installation. It downloads PAPI 7.1, 7.2 and sources to TOOLCHAINS.
.PHONY: check-papi-consumers
check-papi-consumers: all
	$(AM_TESTS_ENVIRONMENT) TOOLCHAINS='$(TOOLCHAINS)' \
		python3 -B $(srcdir)/tests/system/papi_consumers.py $(CONSUMERS)

tests_unit_test_callgrind_LDADD = libsimulate.la $(UNIT_LIBS)

check_PROGRAMS += tests/training/fit_bias tests/training/show_counts

tests_training_fit_bias_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_training_fit_bias_LDADD = libreport.la libcommon.la
tests_training_show_counts_CPPFLAGS = $(REPORT_CPPFLAGS)
tests_training_show_counts_LDADD = libreport.la libcommon.la

.PHONY: train-bias
train-bias: all
	$(MAKE) $(AM_MAKEFLAGS) tests/training/fit_bias
	DEBUGINFOD_URLS= python3 -B $(srcdir)/tests/training/record.py hotline training >training.list
	xargs tests/training/fit_bias <training.list >bias_coefficients.new
	mv bias_coefficients.new $(srcdir)/report/fdo/bias_coefficients.c
	rm training.list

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
