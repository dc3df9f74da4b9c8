/* The flags that give exact counts for C and C++. They go after all of a project's own, so that its
 * -O2, -flto or -Werror lose. */
#ifndef COVLAP_RUN_BUILD_COMPILERS_H
#define COVLAP_RUN_BUILD_COMPILERS_H

#include "run/build/build.h"

#define EXACT_FLAGS "-O0 -g -fno-lto"
#define GCC_FLAGS "--coverage -fprofile-update=prefer-atomic"
/* In the build's own folder; GCC is to read it before each source. */
#define GCC_HEADER "fork.h"
/* Where a project adds --coverage by itself, every line would count twice. */
#define CLANG_FLAGS                                                                                \
    "-fprofile-instr-generate -fcoverage-mapping -fprofile-update=atomic -Qunused-arguments "      \
    "-Xclang -fprofile-exclude-files=."
/* These link what instrumented objects need, wherever they stand on the command line. */
#define GCC_RUNTIME                                                                                \
    "-Wl,-u,__gcov_init,-u,__gcov_exit,-u,__gcov_merge_add,-u,__gcov_merge_ior,-lgcov"
#define CLANG_RUNTIME "-fprofile-instr-generate"
/* Some warnings arise only without optimisation. Tests of the compiler must still see theirs. */
#define NO_WARNINGS "-w"

/* Sets CC and CXX to what the user chose, there or in an argument. If only one was chosen, the
 * other becomes its sibling, since GCC's and clang's counters do not link together. It also
 * writes GCC_HEADER. */
bool compilers_prepare(Build *build);
/* The same, and then points both to scripts that add the flags. */
bool compilers_wrap(Build *build);

#endif
