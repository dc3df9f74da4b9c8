"""The text of `gcov -i`, which Bazel collects from clang and from GCC before 9."""

import pytest

from support import need, run


def records(tracefile, *tags):
    return [line for line in tracefile.splitlines() if line.startswith(tags)]


def test_the_lines_and_functions_of_the_compiler_data(covlap):
    covlap.write("p.c", "int f(int x) {\n if (x > 1)\n  return 0;\n return x;\n}\n")
    covlap.write("main.c", "int f(int);\nint main(void) { return f(2) + f(3); }\n")
    run(need("clang"), "--coverage", "-c", "p.c", "main.c", cwd=covlap.folder)
    run(need("clang"), "--coverage", "p.o", "main.o", "-o", "p", cwd=covlap.folder)
    run("./p", cwd=covlap.folder)
    run(need("llvm-cov"), "gcov", "-i", "-b", "p.gcda", cwd=covlap.folder)
    merged = covlap("merge", *covlap.folder.glob("*.gcov")).stdout
    native = covlap("merge", "p.gcno").stdout
    assert records(merged, "DA:", "FN") == records(native, "DA:", "FN")
    assert records(merged, "BRDA:") == ["BRDA:2,0,0,1", "BRDA:2,0,1,0"]


def test_gcc_8_adds_end_lines_and_repeats_a_templates_lines(covlap):
    instance = "function:1,2,{0},{1}\r\nlcount:1,{0},0\r\nbranch:1,{2}\r\nbranch:1,notexec\r\n"
    text = instance.format(3, "f<int, int>", "taken") + instance.format(4, "g", "nottaken")
    covlap.write("a.gcov", "version:8.5.0\r\n\r\nfile:a.cc\r\n" + text)
    merged = covlap("merge", "a.gcov", "--format=lcov2").stdout
    assert records(merged, "DA:") == ["DA:1,7"]
    assert records(merged, "BRDA:1,0,0") == ["BRDA:1,0,0,1"]
    functions = covlap.tables("summary", "a.gcov", "--by=function")["functions"]
    assert [(row["symbol"], row["hits"]) for row in functions] == [("f<int, int>", 3), ("g", 4)]


@pytest.mark.parametrize("record", ["lcount:2", "lcount:2,x", "branch:1,often", "function:1,2,3"])
def test_a_malformed_record_names_its_line(covlap, record):
    covlap.write("a.gcov", f"file:a.c\nlcount:1,1\n{record}\n")
    assert "a.gcov:3: " in covlap("merge", "a.gcov", status=1).stderr


@pytest.mark.parametrize("start", ["", "version:8.5.0\r"])
def test_bare_carriage_returns_are_named(covlap, start):
    covlap.write("a.gcov", f"{start}file:a.c\rlcount:1,1\r")
    assert "carriage return" in covlap("merge", "a.gcov", status=1).stderr
