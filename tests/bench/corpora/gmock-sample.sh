#!/bin/sh
# C++ that is mostly untested, with debug information: googletest and googlemock under one sample.
# Debian 12 packages: googletest g++.  Usage: gmock-sample.sh OUTDIR
set -eu
mkdir -p "$1"; cd "$1"; out=$(pwd)
cp -r /usr/src/googletest src
mkdir -p build; cd build
g=$out/src/googletest m=$out/src/googlemock
g++ --coverage -O0 -g -std=c++17 -pthread -w -I"$g" -I"$g/include" -I"$m" -I"$m/include" -o sample \
  "$g/src/gtest-all.cc" "$m/src/gmock-all.cc" "$m/src/gmock_main.cc" \
  "$g/samples/sample1.cc" "$g/samples/sample1_unittest.cc"
./sample >sample.log
