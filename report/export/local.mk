PPROF_GENERATED = report/export/pprof.pb-c.c report/export/pprof.pb-c.h
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += report/export/pprof.proto

report/export/pprof.pb-c.c: $(srcdir)/report/export/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) report/export && \
		$(PROTOC_C) --proto_path=$(srcdir)/report/export --c_out=report/export pprof.proto
report/export/pprof.pb-c.h: report/export/pprof.pb-c.c

noinst_LTLIBRARIES += libexport.la
libexport_la_SOURCES = \
	report/export/binary.c report/export/binary.h \
	report/export/callgrind.c report/export/folded.c report/export/formats.h \
	report/export/caveats.c report/export/caveats.h \
	report/export/gmon.c report/export/gmon.h \
	report/export/pprof.c report/export/speedscope.c \
	report/export/stacks.c report/export/stacks.h
nodist_libexport_la_SOURCES = $(PPROF_GENERATED)
libexport_la_CPPFLAGS = $(REPORT_CPPFLAGS) -I$(builddir)/report $(ELF_CFLAGS) $(DEFLATE_CFLAGS) \
	$(PROTOBUF_CFLAGS)
libexport_la_LIBADD = $(DEFLATE_LIBS) $(PROTOBUF_LIBS)
