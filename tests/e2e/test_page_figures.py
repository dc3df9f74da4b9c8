"""Figures on the pages add up, and say what they leave out."""

import html
import re

from change_support import commit, git, tracefile
from support import need, run


def text_of(covlap, pattern):
    (page,) = (covlap.folder / "coverage-report").glob(pattern)
    markup = re.sub(r"</?(code|strong|b|a)\b[^>]*>", "", page.read_text())
    return html.unescape(re.sub(r"(\s*<[^>]*>\s*)+", "|", markup))


def test_the_parts_of_the_branches_add_up(covlap):
    arms = "BRDA:1,0,0,1\nBRDA:1,0,1,0\nBRDA:2,0,0,1\nBRDA:2,e0,1,0\nBRDA:3,0,0,1\nBRDA:3,e0,1,1\n"
    covlap("report", "-", input=f"SF:a.cpp\nDA:1,1\nDA:2,1\nDA:3,1\n{arms}end_of_record\n")
    rows = "|Branches|4|6|66.7%|decisions in the code|1|2|50.0%|exception handling|3|4|75.0%|"
    assert rows in text_of(covlap, "index.html")


def test_clang_arms_name_their_condition_side_and_macro(covlap):
    covlap.write("m.cpp", """\
#define BETWEEN(v, a, b) ((v) >= (a) && (v) <= (b))
int main(int n, char **) {
    if (BETWEEN(n, 1, 5) && !(n == 7))
        n++;
    int all[] = {0};
    for (int one : all) n += one;
    switch (n) { case 9: return 1; default: return 0; }
}
""")
    flags = "-fprofile-instr-generate", "-fcoverage-mapping"
    run(need("clang++"), *flags, "m.cpp", "-o", "m", cwd=covlap.folder)
    run("./m", cwd=covlap.folder, env={"LLVM_PROFILE_FILE": "m.profraw"})
    covlap("report", "m.profraw", "--binary", "m")
    page = text_of(covlap, "files/m.cpp-????????.html")
    for arm in (
        "In the macro BETWEEN, condition 2 false: never taken",
        "!(n == 7) true: 1×",
        "for has another element: 1×",
        "case 9 chosen: never taken",
    ):
        assert f"|{arm}|" in page


def test_risk_lists_complex_covered_functions_and_counts_the_rest(covlap):
    records = "SF:a.c\nFN:1,tangled\nFNDA:1,tangled\nFN:50,simple\nFNDA:1,simple\nDA:50,1\n"
    records += "".join(f"DA:{n},1\nBRDA:{n},0,0,1\nBRDA:{n},0,1,1\n" for n in range(1, 41))
    covlap("report", "-", input=records + "end_of_record\n")
    page = text_of(covlap, "risk.html")
    assert "|tangled|a.c|1|41|41|" in page and "|simple|" not in page
    assert "Left out: 1 fully covered function with a complexity of 30 or less." in page


def test_a_shallow_clone_does_not_say_that_nothing_is_new(covlap):
    for text in "one();\n", "one();\ntwo();\n":
        covlap.write("origin/a.c", text)
        commit(covlap.folder / "origin")
    git(covlap.folder, "clone", "-q", "--depth=1", (covlap.folder / "origin").as_uri(), "clone")
    covlap("report", "-", "--blame", "--root", "clone", input=tracefile({"a.c": {1: 1, 2: 0}}))
    front = text_of(covlap, "index.html")
    assert "Uncovered lines of unknown age: 1." in front and "last month" not in front


def test_accepted_gaps_show_their_condition(covlap):
    covlap.write("a.c", "void f(int n) {\n    if (n > 99)\n        g();\n}\n")
    records = "FN:1,f\nFNDA:1,f\nDA:1,1\nDA:2,1\nDA:3,0\nBRDA:2,0,0,0\nBRDA:2,0,1,1\n"
    covlap.write("a.info", f"SF:a.c\n{records}end_of_record\n")
    covlap("gaps", "a.info", "--write-accepted", "gaps.txt")
    covlap("report", "a.info", "--accepted", "gaps.txt")
    assert "|n > 99 was never true" in text_of(covlap, "accepted.html")


def test_a_long_overlap_list_keeps_the_least_similar(covlap):
    shared = "".join(f"same{n} 100\n" for n in range(2100))
    covlap.write("a.folded", shared + "".join(f"gone{n} 1\n" for n in range(300)))
    covlap.write("b.folded", shared)
    covlap("overlap", "a.folded", "b.folded", "--html", "coverage-report")
    page = text_of(covlap, "index.html")
    assert len(set(re.findall(r"\|gone\d+\|", page.partition("|Functions|")[2]))) == 300
    assert "Of 2400 functions, these are the 500 heaviest and the 1500 least similar" in page
