"""Each function's complexity, and its CRAP score."""

import pytest

from support import need, run

SOURCE = """#include <string>
int straight() { return std::string("may throw").size(); }
int unrun(int a, int b) {
    if (a && b)
        return 1;
    while (a < b)
        a++;
    return a;
}
int half(int a) {
    switch (a) {
    case 1:
        return 5;
    case 2:
        return 7;
    default:
        return 0;
    }
}
int main(int count, char **) { return half(count) != 5; }
"""
COMPLEXITY = {"straight()": 1, "unrun(int, int)": 4, "half(int)": 3, "main": 1}


@pytest.fixture
def built(covlap):
    covlap.write("a.cpp", SOURCE)
    run(need("g++"), "--coverage", "a.cpp", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    return covlap


def functions(covlap, data):
    rows = covlap.tables("summary", data, "--by", "function")["functions"]
    return {row["name"]: (row["complexity"], row["risk"]) for row in rows}


@pytest.mark.parametrize("stored", [None, "json", "lcov2"])
def test_exception_arms_are_no_decisions(built, stored):
    if stored:
        built("merge", ".", "--format", stored, "-o", "stored")
    found = functions(built, "stored" if stored else ".")
    assert {name: pair[0] for name, pair in found.items()} == COMPLEXITY
    assert found["unrun(int, int)"][1] == 4 * 4 + 4 and found["main"][1] == 1
    assert found["half(int)"][1] == pytest.approx(9 * (4 / 8) ** 3 + 3)


def test_the_riskiest_comes_first(built):
    built("report", ".", "-o", "site")
    page = (built.folder / "site" / "risk.html").read_text()
    assert page.index("unrun") < page.index("half")


def test_without_branches_there_is_no_figure(covlap):
    covlap.write("a.info", "SF:a.c\nFN:1,f\nFNDA:0,f\nDA:1,0\nend_of_record\n")
    assert functions(covlap, "a.info") == {"f": (None, None)}


def test_instances_that_alternate_on_a_macros_line_have_one_row(covlap):
    covlap.write(
        "a.cpp",
        "#define PAIR(N) template <class T> struct N { \\\n"
        "    int often(T a) { return a ? 1 : 2; } int never(T a) { return a ? 3 : 4; } };\n"
        "PAIR(Box)\n"
        "template struct Box<char>;\ntemplate struct Box<int>;\ntemplate struct Box<long>;\n"
        "int main() { return Box<int>().often(0) != 2; }\n",
    )
    run(need("g++"), "--coverage", "a.cpp", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    covlap("report", ".", "-o", "site")
    page = (covlap.folder / "site" / "risk.html").read_text()
    assert (page.count("::never("), page.count("::often(")) == (1, 0)
