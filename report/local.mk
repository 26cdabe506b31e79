REPORT_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/report $(GLIB_CFLAGS) $(JANSSON_CFLAGS)

include report/symbol/local.mk
