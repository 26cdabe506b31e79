pkginclude_HEADERS = src/include/hotline/error.h src/include/hotline/hotline.h

noinst_LTLIBRARIES += libcounting.la
libcounting_la_SOURCES = \
	src/api/bins_sigsafe.c \
	src/api/control_sigsafe.c \
	src/api/counters.c src/api/counters.h \
	src/api/delivery_sigsafe.c \
	src/api/listener.c src/api/listener_sigsafe.c src/api/listener.h \
	src/api/wiring.c \
	src/event/list.h

# Counting and sampling without recording, which needs more libraries.
noinst_LTLIBRARIES += libcounters.la
libcounters_la_SOURCES =
libcounters_la_LIBADD = libcounting.la liboverflow.la libevent.la libbase.la
