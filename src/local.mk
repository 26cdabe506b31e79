# What the recorder and the offline tool share.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
	src/base/array.c src/base/array.h \
	src/base/binary_cache.c src/base/binary_cache.h \
	src/base/build_id.c src/base/build_id.h \
	src/base/error.c src/base/error.h \
	src/base/map.c src/base/map.h \
	src/base/quantity.c src/base/quantity.h \
	src/format/layout.c src/format/layout.h \
	src/format/reader.c src/format/reader.h \
	src/format/records.c src/format/records.h \
	src/format/writer.c src/format/writer.h \
	src/histogram/histogram.c src/histogram/histogram.h
libcommon_la_CPPFLAGS = $(AM_CPPFLAGS) $(ZSTD_CFLAGS) $(ZLIB_CFLAGS) $(ELF_CFLAGS)
libcommon_la_LIBADD = $(ZSTD_LIBS) $(ZLIB_LIBS) $(ELF_LIBS)
