ACLOCAL_AMFLAGS = -I build-aux/m4

WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wundef $(OLDER_GCC_WARNINGS) $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/src/include $(OLDER_LIBC_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARNINGS)

# Each folder's local.mk adds to these.
bin_PROGRAMS =
lib_LTLIBRARIES =
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA =
BUILT_SOURCES =
noinst_LTLIBRARIES =
pkglib_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
TESTS =
CLEANFILES =
EXTRA_DIST = LICENSE README.md bootstrap

include src/local.mk
if REPORT
include report/local.mk
endif
include src/package/local.mk
include tests/local.mk
include docs/local.mk
