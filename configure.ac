AC_PREREQ([2.69])
AC_INIT([Hotline], [0.1.0], [], [hotline])
AC_CONFIG_SRCDIR([src/format/records.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE(["$prefix"], [*' '*],
  [AC_MSG_ERROR([the prefix '$prefix' has a space, which libtool cannot install to.
Install elsewhere and move the files: they work from any folder.])])

AC_PROG_CC
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

dnl HOTLINE_LIBRARY(VARIABLE, library, function, header, Debian package)
dnl For libraries that ship no pkg-config file.
AC_DEFUN([HOTLINE_LIBRARY], [
  AC_CHECK_HEADER([$4], [], [AC_MSG_ERROR([$4 is missing: install $5])])
  AC_CHECK_LIB([$2], [$3], [AC_SUBST([$1_LIBS], [-l$2])],
               [AC_MSG_ERROR([lib$2 is missing: install $5])])
])

# Recording
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([DEFLATE], [libdeflate])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([UNWIND], [libunwind-generic])
HOTLINE_LIBRARY([PFM], [pfm], [pfm_initialize], [perfmon/pfmlib.h], [libpfm4-dev])

# Reporting
AC_ARG_ENABLE([report], [AS_HELP_STRING([--disable-report],
  [leave out hotline-report, for a machine whose profiles are read elsewhere])])
AM_CONDITIONAL([REPORT], [test "$enable_report" != no])
AM_COND_IF([REPORT], [
  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.68])
  PKG_CHECK_MODULES([LZMA], [liblzma])
  PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c])
  AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
  AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing: install protobuf-c-compiler])])
  HOTLINE_LIBRARY([IBERTY], [iberty], [cplus_demangle], [libiberty/demangle.h], [libiberty-dev])
  dnl libdwarf has had a pkg-config file since it took up version numbers; Debian's 20210528 has none.
  PKG_CHECK_MODULES([DWARF], [libdwarf], [], [
    HOTLINE_LIBRARY([DWARF], [dwarf], [dwarf_offdie_b], [libdwarf/libdwarf.h], [libdwarf-dev])
    DWARF_CFLAGS='-isystem /usr/include/libdwarf'
  ])
  PKG_CHECK_MODULES([NCURSES], [ncursesw], [has_ncurses=yes],
    [AC_MSG_WARN([browse and top are left out: they need libncurses-dev])])
])
AM_CONDITIONAL([BROWSER], [test "$has_ncurses" = yes])

# Look-ahead interprets x86-64, and reports decode it on every machine.
AM_CONDITIONAL([LOOKAHEAD], [test "$host_cpu" = x86_64])
AS_IF([test "$host_cpu" = x86_64 || test "$enable_report" != no], [
  HOTLINE_LIBRARY([ZYDIS], [Zydis], [ZydisDecoderDecodeFull], [Zydis/Zydis.h], [libzydis-dev])
])

# Tests
PKG_CHECK_MODULES([CHECK], [check])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
