noinst_LTLIBRARIES += libunwinder.la
libunwinder_la_SOURCES = \
	src/unwind/frames.c src/unwind/frames.h \
	src/unwind/machine.h \
	src/unwind/remote.c src/unwind/remote.h \
	src/unwind/rule.c src/unwind/rule.h \
	src/unwind/tables.c src/unwind/tables.h \
	src/unwind/walker.c src/unwind/walker.h
libunwinder_la_CPPFLAGS = $(AM_CPPFLAGS) $(UNWIND_CFLAGS) $(ELF_CFLAGS)
libunwinder_la_LIBADD = $(UNWIND_LIBS)
