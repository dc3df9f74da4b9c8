"""A tree with several copies of one library."""

import pytest

from support import need, run


def test_a_call_means_the_copy_closest_to_it(covlap):
    for copy in "one", "two":
        covlap.write(f"{copy}/lib/rare.c", "int rare(int n) {\n    return n + 1;\n}\n")
        main = "int rare(int);\nint main(int n) {\n    if (n > 5)\n        return rare(n);\n}\n"
        covlap.write(f"{copy}/app/main.c", main)
        run(need("gcc"), "-w", "--coverage", "app/main.c", "lib/rare.c", cwd=covlap.folder / copy)
        run(covlap.folder / copy / "a.out")
    gaps = covlap.tables("gaps", "one", "two")["gaps"]
    assert {(gap["file"], gap["caller_file"]) for gap in gaps if gap["function"] == "rare"} == {
        ("one/lib/rare.c", "one/app/main.c"),
        ("two/lib/rare.c", "two/app/main.c"),
    }


@pytest.mark.parametrize("other_callee, caller", [("rare", "one/main.c"), ("other", None)])
def test_copies_of_a_header_are_one_definition_of_its_macro(covlap, other_callee, caller):
    for copy, callee in ("one", "rare"), ("two", other_callee):
        covlap.write(f"{copy}/lib.h", f"int {callee}(int);\n#define CALL(n) {callee}(n)\n")
        covlap.write(f"{copy}/rare.c", f"int {callee}(int n) {{\n    return n + 1;\n}}\n")
        main = '#include "lib.h"\nint main(int n) {\n    if (n > 5)\n        return CALL(n);\n}\n'
        covlap.write(f"{copy}/main.c", main)
        run(need("gcc"), "-w", "--coverage", "main.c", "rare.c", cwd=covlap.folder / copy)
        run(covlap.folder / copy / "a.out")
    gaps = covlap.tables("gaps", "one", "two")["gaps"]
    files = {gap["id"]: gap["file"] for gap in gaps}
    (rare,) = (gap for gap in gaps if gap["file"] == "one/rare.c")
    assert files[rare["cause"]] == (caller or "one/rare.c")
