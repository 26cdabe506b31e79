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

dnl HOTLINE_OPTIONAL(option, VARIABLE, library, what needs it, Debian package, test)
dnl The test sets found=yes. Without the library, HOTLINE_LACKS_VARIABLE is defined.
AC_DEFUN([HOTLINE_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [require $3, for $4])])
  found=no
  AS_IF([test "$AS_TR_SH([with_$1])" != no], [$6])
  AS_TR_SH([has_$1])=$found
  AS_IF([test $found = no], [
    AS_IF([test "$AS_TR_SH([with_$1])" = yes], [AC_MSG_ERROR([$3 is missing: install $5])])
    AC_DEFINE([HOTLINE_LACKS_$2])
    left_out="$left_out
  without $3 ($5): $4"
  ])
])
left_out=

# Before glibc 2.34 these are libraries of their own. The agent must find every function that it
# replaces, even if the program loads that function's library only later.
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([timer_create], [rt])
AC_CHECK_FUNC([getaddrinfo_a], [],
  [AC_SUBST([AGENT_LDFLAGS], ['-Wl,--push-state,--no-as-needed,-lanl,-ldl,-lpthread,-lrt,--pop-state'])])

dnl HOTLINE_UNLESS(condition for the preprocessor, action)
AC_DEFUN([HOTLINE_UNLESS], [AC_PREPROC_IFELSE([AC_LANG_SOURCE([[
#include <features.h>
#include <linux/version.h>
#if !($1)
#error
#endif]])], [], [$2])])
HOTLINE_UNLESS([__GLIBC_PREREQ(2, 28) && LINUX_VERSION_CODE >= KERNEL_VERSION(4, 18, 0)],
  [AC_MSG_ERROR([Hotline needs glibc 2.28 and the headers of Linux 4.18, or later ones])])
HOTLINE_UNLESS([__GLIBC_PREREQ(2, 35) && LINUX_VERSION_CODE >= KERNEL_VERSION(5, 15, 0)],
  [AC_SUBST([OLDER_LIBC_CPPFLAGS], ['-include compat/libc.h'])])

dnl Older releases warn of every small compound assignment, and of nested initializers.
HOTLINE_UNLESS([defined __clang__ || __GNUC__ >= 12],
  [AC_SUBST([OLDER_GCC_WARNINGS], ['-Wno-conversion -Wno-missing-field-initializers -Wno-cast-function-type'])])

# Recording
PKG_CHECK_MODULES([ZSTD], [libzstd])
dnl libdeflate has had a pkg-config file only since 1.9.
PKG_CHECK_MODULES([DEFLATE], [libdeflate], [],
  [HOTLINE_LIBRARY([DEFLATE], [deflate], [libdeflate_crc32], [libdeflate.h], [libdeflate-dev])])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([UNWIND], [libunwind-generic])
HOTLINE_LIBRARY([PFM], [pfm], [pfm_initialize], [perfmon/pfmlib.h], [libpfm4-dev])

# Reporting
AC_ARG_ENABLE([report], [AS_HELP_STRING([--disable-report],
  [leave out hotline-report, for a machine whose profiles are read elsewhere])])
AM_CONDITIONAL([REPORT], [test "$enable_report" != no])
AM_COND_IF([REPORT], [
  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.56])
  PKG_CHECK_EXISTS([glib-2.0 >= 2.68], [], [has_older_glib=yes])
  PKG_CHECK_MODULES([LZMA], [liblzma])
  dnl Debian and Arch have the header in a folder; Fedora, RHEL and SUSE do not.
  AC_CHECK_HEADER([libiberty/demangle.h], [], [AC_CHECK_HEADER([demangle.h], [],
    [AC_MSG_ERROR([libiberty's demangle.h is missing: install libiberty-dev or binutils-devel])],
    [#define HAVE_DECL_BASENAME 1])], [#define HAVE_DECL_BASENAME 1])
  AC_CHECK_LIB([iberty], [rust_demangle_callback], [AC_SUBST([IBERTY_LIBS], [-liberty])],
    [AC_MSG_ERROR([libiberty is missing, or older than that of binutils 2.35])])
  dnl libdwarf has had a pkg-config file since it took up version numbers; Debian's 20210528 has none.
  PKG_CHECK_MODULES([DWARF], [libdwarf], [], [
    HOTLINE_LIBRARY([DWARF], [dwarf], [dwarf_dealloc_attribute], [libdwarf/libdwarf.h],
      [libdwarf-dev 20201201 or later])
    DWARF_CFLAGS='-isystem /usr/include/libdwarf'
  ])
  HOTLINE_OPTIONAL([protobuf-c], [PROTOBUF_C], [protobuf-c], [export to pprof, and fdo for Go],
    [libprotobuf-c-dev and protobuf-c-compiler], [
    AC_CHECK_PROG([PROTOC_C], [protoc-c], [protoc-c])
    PKG_CHECK_MODULES([PROTOBUF], [libprotobuf-c], [test -z "$PROTOC_C" || found=yes], [:])
  ])
  HOTLINE_OPTIONAL([ncurses], [NCURSES], [ncurses], [browse and top], [libncurses-dev],
    [PKG_CHECK_MODULES([NCURSES], [ncursesw], [found=yes], [:])])
])
AM_CONDITIONAL([OLDER_GLIB], [test "$has_older_glib" = yes])
AM_CONDITIONAL([PPROF], [test "$has_protobuf_c" = yes])
AM_CONDITIONAL([BROWSER], [test "$has_ncurses" = yes])

# Look-ahead interprets x86-64, and reports decode it on every machine.
AS_IF([test "$host_cpu" = x86_64 || test "$enable_report" != no], [
  HOTLINE_OPTIONAL([zydis], [ZYDIS], [Zydis 4],
    [look-ahead for --cache and --fdo; for x86-64 code, annotate --asm, skid correction, fields and count inference],
    [libzydis-dev], [
    AC_CHECK_HEADER([Zydis/Zydis.h], [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeFull],
      [found=yes; AC_SUBST([ZYDIS_LIBS], [-lZydis])])])
  ])
])
AM_CONDITIONAL([ZYDIS], [test "$has_zydis" = yes])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([LOOKAHEAD], [test "$host_cpu" = x86_64 && test "$has_zydis" = yes])

HOTLINE_OPTIONAL([check], [CHECK], [Check], [the unit tests], [check],
  [PKG_CHECK_MODULES([CHECK], [check], [found=yes], [:])])
AM_CONDITIONAL([CHECK], [test "$has_check" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test -n "$left_out"], [AC_MSG_WARN([these features are left out:$left_out])])
