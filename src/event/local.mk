noinst_LTLIBRARIES += libevent.la
libevent_la_SOURCES = \
	src/event/event.c src/event/event.h \
	src/event/formula.c src/event/formula.h \
	src/event/open.c src/event/open.h \
	src/event/pfm.h \
	src/event/software.c src/event/software.h \
	src/event/suggest.c src/event/suggest.h
libevent_la_LIBADD = $(PFM_LIBS)
