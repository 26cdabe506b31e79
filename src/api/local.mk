pkginclude_HEADERS = src/include/hotline/error.h src/include/hotline/hotline.h

noinst_LTLIBRARIES += libcounting.la
libcounting_la_SOURCES = \
	src/api/bins_sigsafe.c \
	src/api/counters.c src/api/counters_sigsafe.c \
	src/api/delivery_sigsafe.c src/api/delivery.h \
	src/api/descriptors.c src/api/descriptors_sigsafe.c src/api/descriptors.h \
	src/api/helper.c src/api/helper.h \
	src/api/listener.c src/api/listener_sigsafe.c src/api/listener.h \
	src/api/prober.c src/api/prober_sigsafe.c src/api/prober.h \
	src/api/mark_writer.c src/api/mark_writer.h \
	src/api/marks.c src/api/marks.h \
	src/api/marks_offer.c src/api/marks_offer.h \
	src/api/set_sigsafe.c src/api/set.h \
	src/api/simulated_marks.c src/api/simulated_marks.h
libcounting_la_CPPFLAGS = $(hotline_CPPFLAGS) \
	-DHOTLINE_LIB_TO_BIN='"$(shell realpath -ms --relative-to='$(libdir)' '$(bindir)')"'

# Counting and sampling without recording, which needs more libraries.
noinst_LTLIBRARIES += libcounters.la
libcounters_la_SOURCES =
libcounters_la_LIBADD = libcounting.la liboverflow.la libevent.la libbase.la

lib_LTLIBRARIES += libhotline.la
libhotline_la_SOURCES = \
	src/api/recorder.c \
	src/api/regions.c \
	src/api/timer_source.c src/api/timer_source_sigsafe.c src/api/timer_source.h
libhotline_la_LIBADD = libcounting.la librecord.la libcommon.la
# Binding at load time keeps the loader out of the handler, which must never be unloaded.
libhotline_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,now -Wl,-z,nodelete -Wl,--gc-sections \
	-Wl,--version-script=$(srcdir)/src/api/hotline.map
EXTRA_libhotline_la_DEPENDENCIES = src/api/hotline.map

# The paths in these files are relative to the file, so an installation can be moved.
FILL_PKGCONFIG = sed -e 's|@VERSION[@]|$(VERSION)|' \
	-e "s|@INCLUDE[@]|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(includedir)')|" \
	-e "s|@LIB_TO_INCLUDE[@]|$$(realpath -ms --relative-to='$(libdir)' '$(includedir)')|"
pkgconfig_DATA += hotline.pc
hotline.pc: src/api/hotline.pc.in Makefile
	$(AM_V_GEN)$(FILL_PKGCONFIG) $(srcdir)/src/api/hotline.pc.in >$@

cmakedir = $(libdir)/cmake/Hotline
cmake_DATA = HotlineConfig.cmake HotlineConfigVersion.cmake
$(cmake_DATA): %: src/api/%.in Makefile
	$(AM_V_GEN)$(FILL_PKGCONFIG) $< >$@

CLEANFILES += hotline.pc $(cmake_DATA)
EXTRA_DIST += \
	src/api/HotlineConfig.cmake.in \
	src/api/HotlineConfigVersion.cmake.in \
	src/api/hotline.map \
	src/api/hotline.pc.in
