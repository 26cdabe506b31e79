noinst_LTLIBRARIES += libevent.la
libevent_la_SOURCES = \
	src/event/cache.c src/event/cache.h \
	src/event/catalog.c src/event/catalog.h \
	src/event/count.c src/event/count.h \
	src/event/event.c src/event/event.h \
	src/event/formula.c src/event/formula.h \
	src/event/generic.c src/event/generic.h \
	src/event/hybrid.c src/event/hybrid.h \
	src/event/list.h \
	src/event/native.c src/event/native.h \
	src/event/open.c src/event/open.h \
	src/event/overrides.c src/event/overrides.h \
	src/event/pfm.c src/event/pfm.h \
	src/event/pmu.c src/event/pmu.h \
	src/event/presets.c src/event/presets.def src/event/presets.h \
	src/event/ratio.c src/event/ratio.h \
	src/event/reading.h \
	src/event/request.c src/event/request.h \
	src/event/software.c src/event/software.h \
	src/event/suggest.c src/event/suggest.h \
	src/event/sum.c src/event/sum.h \
	src/event/table.c src/event/table.h \
	src/event/table_amd.c \
	src/event/table_arm.c \
	src/event/table_generic.c \
	src/event/table_intel.c \
	src/event/text.c src/event/text.h
libevent_la_LIBADD = $(PFM_LIBS)
