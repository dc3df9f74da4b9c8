#!/bin/sh
# C corpus. Debian 12 packages: binutils-source gcc make xz-utils bison flex m4.  Usage: binutils.sh OUTDIR
set -eu
mkdir -p "$1"; cd "$1"; out=$(pwd)
mkdir -p src build; tar xf /usr/src/binutils/binutils-*.tar.xz -C src --strip-components=1
cd build
"$out/src/configure" CFLAGS='--coverage -O0 -g' LDFLAGS=--coverage MAKEINFO=true --enable-targets="${TARGETS:-all}" \
  --disable-gdb --disable-gdbserver --disable-sim --disable-gold --disable-gprofng --disable-gprof \
  --disable-nls --disable-werror --disable-shared --without-zstd --without-debuginfod >configure.log 2>&1
make -j"${JOBS:-2}" MAKEINFO=true all-binutils all-gas >make.log 2>&1
find . -name '*.gcda' -delete            # counts from build-time generators
find . -name '*conftest*.gcno' -delete   # left by configure
b=$PWD/binutils; w=$(mktemp -d)
for f in /bin/ls /bin/bash "$(gcc -print-file-name=libstdc++.so.6)" "$b/size.o"; do
  "$b/objdump" -dxC "$f"; "$b/nm-new" -DC "$f"; "$b/readelf" -aW "$f"; "$b/size" "$f"; "$b/strings" "$f"
  "$b/objcopy" "$f" "$w/copy"; "$b/strip-new" "$w/copy"
done >/dev/null 2>&1
"$b/readelf" -w "$b/objdump.o" >/dev/null; "$b/objdump" -S "$b/size.o" >/dev/null
gcc -O2 -g -S -o "$w/a.s" -I"$out/src/zlib" "$out/src/zlib/deflate.c"
gas/as-new -o "$w/a.o" "$w/a.s"; "$b/ar" rcs "$w/a.a" "$w/a.o"; "$b/addr2line" -fe "$w/a.o" 0x100 >/dev/null
rm -r "$w"
