#!/bin/sh
# The same C programs and the same work twice: build/ by GCC, llvm/ with clang's source-based counts.
# Debian 12 packages: those of binutils.sh, clang and libclang-rt-dev.  Usage: binutils-twins.sh OUTDIR
set -eu
mkdir -p "$1"; cd "$1"; out=$(pwd)
mkdir -p src; tar xf /usr/src/binutils/binutils-*.tar.xz -C src --strip-components=1
twin() {
  mkdir -p "$out/$1"; cd "$out/$1"
  export LLVM_PROFILE_FILE="$out/$1/%m.profraw"
  "$out/src/configure" CC="$2" CFLAGS="$3 -O0" LDFLAGS="$3" MAKEINFO=true --disable-gdb --disable-gdbserver \
    --disable-sim --disable-gold --disable-gprofng --disable-gprof --disable-nls --disable-werror \
    --disable-shared --without-zstd --without-debuginfod >configure.log 2>&1
  make -j"${JOBS:-2}" MAKEINFO=true all-binutils >make.log 2>&1
  find . \( -name '*.gcda' -o -name '*.profraw' -o -name '*conftest*.gcno' \) -delete
  for f in /bin/ls /bin/bash; do
    binutils/objdump -dxC "$f"; binutils/readelf -aW "$f"
  done >/dev/null 2>&1
}
twin build gcc --coverage
twin llvm clang '-fprofile-instr-generate -fcoverage-mapping'
