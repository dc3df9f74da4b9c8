"""A tree with several copies of one library."""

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
