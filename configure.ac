AC_PREREQ([2.69])
AC_INIT([covlap], [1.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])

dnl Makefile.am includes files.am, which must exist before automake runs.
m4_syscmd([build-aux/list-files])
m4_if(m4_sysval, [0], [], [m4_fatal([build-aux/list-files failed])])

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_LN_S
AC_SYS_LARGEFILE

dnl Everything that is missing is collected, so that one command installs it all.
missing_packages=
AC_DEFUN([COVLAP_MISSING], [missing_packages="$missing_packages $1"])

dnl COVLAP_MODULE(VARIABLE, MODULE, DEBIAN-PACKAGE)
dnl The library's headers become system headers, to which our warnings do not apply.
AC_DEFUN([COVLAP_MODULE], [
  PKG_CHECK_MODULES([$1], [$2], [], [COVLAP_MISSING([$3])])
  LIBRARY_CPPFLAGS="$LIBRARY_CPPFLAGS `echo " $$1_CFLAGS" | sed 's/ -I/ -isystem /g'`"
  LIBRARY_LIBS="$LIBRARY_LIBS $$1_LIBS"])

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 is missing (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [COVLAP_MISSING([pkg-config])])
COVLAP_MODULE([LIBXML2], [libxml-2.0], [libxml2-dev])
COVLAP_MODULE([ZLIB], [zlib], [zlib1g-dev])
COVLAP_MODULE([ZSTD], [libzstd], [libzstd-dev])
COVLAP_MODULE([YAJL], [yajl >= 2], [libyajl-dev])
COVLAP_MODULE([PCRE2], [libpcre2-8], [libpcre2-dev])
COVLAP_MODULE([PROTOBUF_C], [libprotobuf-c], [libprotobuf-c-dev])
COVLAP_MODULE([LIBELF], [libelf], [libelf-dev])
COVLAP_MODULE([LIBDW], [libdw], [libdw-dev])
COVLAP_MODULE([LIBMD], [libmd], [libmd-dev])
AC_CHECK_HEADER([xxhash.h], [], [COVLAP_MISSING([libxxhash-dev])])
dnl Fedora's binutils-devel has the header right in the include folder.
have_demangler=no
AC_CHECK_HEADERS([libiberty/demangle.h demangle.h], [have_demangler=yes; break], [],
  [#define HAVE_DECL_BASENAME 1
#include <stdio.h>])
AS_IF([test "$have_demangler" = yes],
  [AC_CHECK_LIB([iberty], [cplus_demangle_v3_callback], [LIBRARY_LIBS="$LIBRARY_LIBS -liberty"],
    [COVLAP_MISSING([libiberty-dev])])],
  [COVLAP_MISSING([libiberty-dev])])
AC_SEARCH_LIBS([log], [m])
AC_SUBST([LIBRARY_CPPFLAGS])
AC_SUBST([LIBRARY_LIBS])

AC_ARG_VAR([PROTOC_C], [the protobuf-c compiler])
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [COVLAP_MISSING([protobuf-c-compiler])])

AS_IF([test -n "$missing_packages"], [AC_MSG_ERROR([some packages are missing. On Debian:
  sudo apt-get install$missing_packages])])

dnl Only `make check` needs these two. The system's Python is the one that sees packaged modules.
PKG_CHECK_MODULES([CRITERION], [criterion], [], [
  CRITERION_LIBS=-lcriterion
  AC_MSG_NOTICE([make check will need Criterion (Debian: libcriterion-dev)])])
AC_ARG_VAR([PYTHON], [the Python 3 that runs the tests and benchmarks])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])
AS_IF(["$PYTHON" -c 'import pytest' 2>/dev/null], [],
  [AC_MSG_NOTICE([make check will need Debian's python3-pytest])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([lto], [AS_HELP_STRING([--disable-lto], [do without link-time optimisation])])
AS_IF([test "$enable_lto" != no], [
  AC_MSG_CHECKING([whether link-time optimisation works])
  saved_CFLAGS=$CFLAGS
  CFLAGS="$CFLAGS -flto=auto"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([], [])],
    [LTO_CFLAGS=-flto=auto; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  CFLAGS=$saved_CFLAGS])
AC_SUBST([LTO_CFLAGS])

dnl The man page and the completions are printed by the program just built.
AM_CONDITIONAL([NATIVE], [test "$cross_compiling" != yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
