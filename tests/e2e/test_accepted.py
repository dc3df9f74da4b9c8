"""An acceptance stays with the code that was reviewed, and reasons are never lost unseen."""

import re

import pytest

from cause_support import build, remaining

SIDES = """volatile int sink, admin = 1;
int check(int n) {
    if (admin) {
        sink = 1;
        sink = 2;
    } else {
        sink = 3;
    }
    return 0;
}
int first(int n) {
    if (n > 9)
        sink = 4;
    return 0;
}
int main(int c, char **v) {
    return check(c) + first(c);
}
"""


@pytest.mark.parametrize(
    "old, new, lines",
    [
        ("if (admin)", "if (n < 3)", [7]),
        ("n > 9", "n > 8", [13]),
        ("sink = 2;", "sink = 20;", []),
        ("first(int n)", "first(long n)", []),
    ],
)
def test_a_changed_guard_is_reviewed_again(covlap, old, new, lines):
    build(covlap, {"main.c": SIDES})
    covlap("gaps", ".", "--write-accepted", "ok.txt")
    build(covlap, {"main.c": SIDES.replace(old, new)})
    assert [gap["line"] for gap in remaining(covlap)] == lines


UNUSED = "volatile int s;\nvoid a(void) {\n  s = 1;\n}\nvoid b(void) {\n  s = 2;\n}\n"
MAIN = "int main(void) { return 0; }\n"


def test_a_new_function_is_not_accepted_with_its_file(covlap):
    build(covlap, {"main.c": MAIN, "unused.c": UNUSED})
    (cause,) = covlap.tables("gaps", ".")["causes"]
    covlap.write("ok.txt", f"covlap accepted gaps, version 2\n{cause['id']} # all of it\n")
    assert remaining(covlap) == []
    covlap("gaps", ".", "--write-accepted", "ok.txt", "--match", "^$")
    build(covlap, {"main.c": MAIN, "unused.c": UNUSED + "void added(void) {\n  s = 3;\n}\n"})
    assert [gap["function"] for gap in remaining(covlap)] == ["added"]


def test_a_rewritten_function_is_not_accepted_with_its_caller(covlap):
    caller = "int main(int c, char **v) {\n  if (c > 5)\n    a();\n  return 0;\n}\n"
    build(covlap, {"main.c": "int s;\nvoid a(void) {\n  s = 1;\n}\n" + caller})
    covlap("gaps", ".", "--write-accepted", "ok.txt")
    build(covlap, {"main.c": "int s;\nstatic int a(void) {\n  return s--;\n}\n" + caller})
    assert [gap["function"] for gap in remaining(covlap)] == ["a"]


def test_every_dropped_reason_is_printed_whole(covlap):
    many = "int s;\n" + "".join(f"void f{n}(void) {{\n  s = {n};\n}}\n" for n in range(25))
    build(covlap, {"main.c": MAIN, "many.c": many})
    covlap("gaps", ".", "--write-accepted", "ok.txt")
    path = covlap.folder / "ok.txt"
    explained = rf"# about \1\n\g<0> {'long ' * 60}reason of \1."
    path.write_text(re.sub(r"(?m)^.* (f\d+): .* #$", explained, path.read_text()))
    build(covlap, {"main.c": MAIN})
    said = covlap("gaps", ".", "--quiet", "--write-accepted", path).stderr
    assert all(f"reason of f{n}." in said and f"about f{n}\n" in said for n in range(25))


def test_reasons_from_a_merge_or_without_their_mark_are_kept(covlap):
    build(covlap, {"main.c": SIDES})
    one, other = (gap["id"] for gap in covlap.tables("gaps", ".")["gaps"])
    lines = ["covlap accepted gaps, version 2", f"{one} # ours", f"{one} # theirs", f"{other} rare"]
    covlap.write("ok.txt", "\n".join(lines))
    covlap("gaps", ".", "--write-accepted", "ok.txt")
    text = (covlap.folder / "ok.txt").read_text()
    assert re.search(f"{one} .* # ours; theirs\n", text) and re.search(f"{other} .* # rare\n", text)


def checks(*steps):
    body = "".join(f"  rc = step({n});\n  if (rc < 0)\n    return rc;\n" for n in steps)
    return f"int step(int n) {{ return n; }}\nint main(void) {{\n  int rc;\n{body}  return 0;\n}}\n"


@pytest.mark.parametrize("before", [(1,), (1, 2)])
def test_a_typed_id_does_not_slide_to_a_new_check_in_silence(covlap, before):
    build(covlap, {"main.c": checks(*before)})
    first = min(covlap.tables("gaps", ".")["gaps"], key=lambda gap: gap["line"])
    covlap.write("ok.txt", f"covlap accepted gaps, version 2\n{first['id']} # cannot fail\n")
    assert len(remaining(covlap, "--strict")) == len(before) - 1
    build(covlap, {"main.c": checks(0, *before)})
    said = covlap("gaps", ".", "--accepted", "ok.txt", "--strict", status=1).stderr
    assert "-accepted-gap]" in said
