"""Building small test programs, and looking into what `covlap run` stored of them."""

import gzip

from reports import files, lines
from support import need, run

COMPILERS = {
    "gcc": ("gcc", "--coverage"),
    "clang-gcov": ("clang", "--coverage"),
    "clang": ("clang", "-fprofile-instr-generate", "-fcoverage-mapping"),
}
TEXTS = {"n": "name", "c": "command", "v": "environment", "s": "source", "h": "host", "l": "loss"}
NUMBERS = {"t": "line", "d": "verdict"}
PASSED, FAILED, KILLED = 1, 2, 3

MAIN = r"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "fail"))
        return 7;
    if (!strcmp(mode, "crash"))
        abort();
    if (!strcmp(mode, "wait")) {
        puts("waiting");
        fflush(stdout);
        pause();
    }
    for (int i = 1; i < argc; i++)
        printf("[%s]", argv[i]);
    return 0;
}
"""
FAIL_LINE, PRINT_LINE = 9, 18


def build(folder, compiler="gcc", source=MAIN, *more_flags):
    folder.mkdir(exist_ok=True)
    (folder / "main.c").write_text(source)
    name, *flags = COMPILERS[compiler]
    run(need(name), *flags, folder / "main.c", *more_flags, "-o", "main", cwd=folder)


def names(covlap, *inputs):
    return [test["name"] for test in covlap.tables("summary", "--by", "test", *inputs)["tests"]]


def hits_by_test(covlap, line, *inputs):
    tests = files(covlap, *inputs, "--tests")["main.c"]["tests"]
    return {test["name"]: lines(test)[line] for test in tests}


def take_number(content):
    size = next(i for i, byte in enumerate(content) if byte < 0x80) + 1
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(content[:size])), content[size:]


def read_fields(path):
    test = {**dict.fromkeys(TEXTS.values(), ""), **dict.fromkeys(NUMBERS.values(), 0)}
    rest = gzip.decompress(path.read_bytes()).split(b"\n", 1)[1]
    while rest:
        tag = chr(rest[0])
        size, rest = take_number(rest[1:])
        if tag in TEXTS:
            test[TEXTS[tag]] = rest[:size].decode()
        elif tag in NUMBERS:
            test[NUMBERS[tag]] = take_number(rest)[0]
        rest = rest[size:]
    return test


def stored(folder):
    """The folder's tests in order of name, read as docs/test-data.md describes them."""
    tests = [read_fields(path) for path in folder.glob("*.covtest")]
    return sorted((test for test in tests if test["name"]), key=lambda test: test["name"])
