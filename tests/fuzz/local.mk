# libFuzzer targets. They are built apart, with Clang and without libtool, from the product's lists.
FUZZ_CC = $(firstword $(shell command -v clang-19) clang)
FUZZ_CFLAGS = -O0 -gline-tables-only
FUZZ_SANITIZERS = address,undefined
FUZZ_SECONDS = 60
FUZZ_TARGETS = bundle callgrind elf event_names jitdump perf_data perf_map profile \
	pseudo_probes tables

EXTRA_DIST += tests/fuzz/run.sh tests/fuzz/seeds tests/fuzz/target.c tests/fuzz/target.h \
	tests/fuzz/go_seed.s \
	tests/fuzz/bundle.c tests/fuzz/callgrind.c tests/fuzz/elf.c tests/fuzz/event_names.c \
	tests/fuzz/jitdump.c tests/fuzz/perf_data.c tests/fuzz/perf_data_seeds.py \
	tests/fuzz/perf_map.c tests/fuzz/profile.c tests/fuzz/profile_mutator.c \
	tests/fuzz/pseudo_probes.c tests/fuzz/tables.c

FUZZ_CPPFLAGS = $(libsymbol_la_CPPFLAGS) $(libexport_la_CPPFLAGS) \
	-DFIXTURES='"$(abs_srcdir)/tests/fixtures/format-1"'
FUZZ_PRODUCT = $(libbase_la_SOURCES) $(libcommon_la_SOURCES) $(libevent_la_SOURCES) \
	$(libsymbol_la_SOURCES) $(libreport_la_SOURCES) $(libexport_la_SOURCES) $(PPROF_GENERATED) \
	$(libcmdline_la_SOURCES) $(filter-out %/main.c,$(hotline_report_SOURCES)) \
	report/view/browser/unavailable.c $(liboptimize_la_SOURCES) \
	$(liboverflow_la_SOURCES) $(librecord_la_SOURCES) $(libperfdata_la_SOURCES) \
	$(libunwinder_la_SOURCES) src/source/simulator/callgrind.c
FUZZ_OBJECTS = $(patsubst %.c,fuzz/objects/%.o,$(sort $(filter %.c,$(FUZZ_PRODUCT))))
FUZZ_LIBS = $(filter-out %.la,$(libcommon_la_LIBADD) $(libevent_la_LIBADD) $(libsymbol_la_LIBADD) \
	$(libreport_la_LIBADD) $(libexport_la_LIBADD) $(libunwinder_la_LIBADD) $(hotline_report_LDADD))

fuzz/objects/%.o: %.c | $(BUILT_SOURCES)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(FUZZ_CC) $(DEFS) -I. $(FUZZ_CPPFLAGS) -std=gnu11 $(FUZZ_CFLAGS) \
		-fsanitize=fuzzer-no-link,$(FUZZ_SANITIZERS) -fno-sanitize-recover=all -MMD -MP -c $< -o $@

fuzz/product.a: $(FUZZ_OBJECTS)
	$(AM_V_AR)rm -f $@ && $(AR) crsT $@ $^

fuzz/bin/%: fuzz/objects/tests/fuzz/%.o fuzz/objects/tests/fuzz/target.o fuzz/product.a
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(FUZZ_CC) -fsanitize=fuzzer,$(FUZZ_SANITIZERS) \
		$(FUZZ_LINK_FLAGS) $(filter %.o,$^) fuzz/product.a $(FUZZ_LIBS) -o $@

fuzz/bin/profile: fuzz/objects/tests/fuzz/profile_mutator.o
fuzz/bin/profile: FUZZ_LINK_FLAGS = -Wl,--wrap=hotline_elf_create
.PRECIOUS: fuzz/objects/%.o fuzz/bin/%
-include $(wildcard $(FUZZ_OBJECTS:.o=.d) fuzz/objects/tests/fuzz/*.d)

.PHONY: check-fuzz fuzz
check-fuzz: $(FUZZ_TARGETS:%=check-fuzz-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

check-fuzz-%: fuzz/bin/%
	$(AM_V_at)$(srcdir)/tests/fuzz/run.sh $*
fuzz-%: fuzz/bin/%
	$(AM_V_at)$(srcdir)/tests/fuzz/run.sh $* $(FUZZ_SECONDS)
