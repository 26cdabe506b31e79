noinst_LTLIBRARIES += libinterpreter.la
libinterpreter_la_SOURCES = \
	src/lookahead/blocks_sigsafe.c src/lookahead/blocks.h src/lookahead/burst.h \
	src/lookahead/family/arithmetic_sigsafe.c \
	src/lookahead/family/bits_sigsafe.c \
	src/lookahead/family/branch_sigsafe.c \
	src/lookahead/family/kernels_sigsafe.c src/lookahead/family/kernels.h \
	src/lookahead/family/lanes_sigsafe.c src/lookahead/family/lanes.def \
	src/lookahead/family/mask_sigsafe.c \
	src/lookahead/family/move_sigsafe.c \
	src/lookahead/family/multiply_sigsafe.c \
	src/lookahead/family/native.h \
	src/lookahead/family/shift_sigsafe.c \
	src/lookahead/family/string_sigsafe.c \
	src/lookahead/family/vector_move_sigsafe.c \
	src/lookahead/family/vector_scalar_sigsafe.c \
	src/lookahead/guard_sigsafe.c src/lookahead/guard.h \
	src/lookahead/interpreter_sigsafe.c src/lookahead/interpreter.h \
	src/lookahead/library_sigsafe.c \
	src/lookahead/machine_sigsafe.c src/lookahead/machine.h \
	src/lookahead/memory_sigsafe.c src/lookahead/memory.h \
	src/lookahead/operands_sigsafe.c \
	src/lookahead/pages_sigsafe.c src/lookahead/pages.h \
	src/lookahead/tally.h src/lookahead/ticks.h src/lookahead/timing.h \
	src/lookahead/translate_sigsafe.c src/lookahead/translate.h \
	src/lookahead/unmodelled_sigsafe.c \
	src/lookahead/vector_sigsafe.c src/lookahead/vector.h
libinterpreter_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libinterpreter_la_LIBADD = $(ZYDIS_LIBS)

pkglib_LTLIBRARIES += libhotline-lookahead.la
libhotline_lookahead_la_SOURCES =
libhotline_lookahead_la_LIBADD = libinterpreter.la
libhotline_lookahead_la_LDFLAGS = -module -avoid-version -Wl,-z,now
