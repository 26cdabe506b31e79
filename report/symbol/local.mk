noinst_LTLIBRARIES += libsymbol.la
libsymbol_la_SOURCES = \
	report/symbol/cursor.h \
	report/symbol/demangle.c report/symbol/demangle.h \
	report/symbol/eh_frame.c report/symbol/eh_frame.h \
	report/symbol/elf_file.c report/symbol/elf_file.h \
	report/symbol/locate.c report/symbol/locate.h \
	report/symbol/plt.c report/symbol/plt.h \
	report/symbol/spans.c report/symbol/spans.h \
	report/symbol/symbolizer.c report/symbol/symbolizer.h \
	report/symbol/symbols.c report/symbol/symbols.h
libsymbol_la_CPPFLAGS = $(REPORT_CPPFLAGS) $(DWARF_CFLAGS) $(ELF_CFLAGS) $(ZSTD_CFLAGS) \
	$(ZLIB_CFLAGS)
libsymbol_la_LIBADD = $(DWARF_LIBS) $(IBERTY_LIBS) $(ELF_LIBS) $(ZSTD_LIBS) $(ZLIB_LIBS) \
	$(GLIB_LIBS)
