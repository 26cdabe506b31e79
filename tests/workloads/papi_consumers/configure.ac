# The tests for PAPI that configure scripts commonly have.
AC_INIT([consumer], [1])
AC_PROG_CC
AC_ARG_WITH([papi], [AS_HELP_STRING([--with-papi=DIR], [where PAPI is installed])])
AS_IF([test -f "$with_papi/include/papi.h" && test -f "$with_papi/lib/libpapi.so" &&
       "$with_papi/bin/papi_version" | grep 'PAPI Version: 7\.'],
      [], [AC_MSG_ERROR([$with_papi has no PAPI 7])])
CPPFLAGS="-I$with_papi/include"
LDFLAGS="-L$with_papi/lib -Wl,-rpath,$with_papi/lib"
AC_CHECK_HEADERS([papi.h papiStdEventDefs.h], [], [AC_MSG_ERROR([a header is missing])])
AC_CHECK_LIB([papi], [PAPI_library_init], [], [AC_MSG_ERROR([libpapi is missing])])
AC_CHECK_FUNCS([PAPI_overflow PAPI_hl_region_begin], [], [AC_MSG_ERROR([libpapi is too old])])
AC_CHECK_DECL([PAPI_VER_CURRENT], [], [AC_MSG_ERROR([no version])], [#include <papi.h>])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
