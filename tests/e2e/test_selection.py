"""Finding source files, and leaving coverage out by path, name, text and marker."""

import os

import pytest


def section(path, *records):
    return f"SF:{path}\n" + "\n".join(records or ["DA:1,1"]) + "\nend_of_record\n"


def names(covlap, text, *options):
    covlap.write("in.info", text)
    return [row["name"] for row in covlap.tables("summary", "in.info", *options)["files"]]


@pytest.mark.parametrize(
    "spelled, options",
    [
        ("src/lib/a.c", []),
        ("./src//x/../lib/a.c", []),
        ("src\\lib\\a.c", []),
        ("/ci/job/src/lib/a.c", []),
        ("c:\\job\\src\\lib\\a.c", []),
        ("lib/a.c", []),
        ("/ci/lib/a.c", []),
        ("/gone/a.c", ["--source-dir", "src"]),
        ("a.c", ["--source-dir", "src/lib"]),
        ("/x/y/a.c", ["--path-map", "/x=nowhere", "--path-map", "/x/y/=src/lib"]),
    ],
)
def test_paths_resolve(covlap, spelled, options):
    covlap.write("src/lib/a.c", "")
    assert names(covlap, section(spelled), *options) == ["src/lib/a.c"]
    assert f"SF:{covlap.folder}/src/lib/a.c\n" in covlap("merge", "in.info", *options).stdout
    assert "SF:src/lib/a.c\n" in covlap("merge", "in.info", "--relative", *options).stdout


def test_a_path_map_takes_whole_folders(covlap):
    assert names(covlap, section("/src2/a.c"), "--path-map", "/src=/new") == ["/src2/a.c"]
    covlap("summary", "in.info", "--path-map", "/src", status=2)


def test_doubtful_matches_are_not_made(covlap):
    for path in ("one/lib/a.c", "two/lib/a.c", "u.c", "src/m.c", "deep/only.c"):
        covlap.write(path, "")
    spelled = ["/ci/app/u.c", "/ci/lib/a.c", "/ci/lib/u.c", "/ci/vendor/src/m.c", "/else/only.c"]
    text = "".join(map(section, spelled + ["/ci/src/m.c"]))
    assert names(covlap, text) == spelled + ["src/m.c"]
    assert "[ambiguous-source]" in covlap("summary", "in.info").stderr


def test_two_machines_merge_into_one_file(covlap):
    covlap.write("a.c", "")
    covlap.write("1.info", section("/ci/1/a.c"))
    covlap.write("2.info", section("/build/2/a.c"))
    assert "DA:1,2\n" in covlap("merge", "1.info", "2.info").stdout


def test_paths_through_links(covlap):
    covlap.write("real/src/a.c", "")
    covlap.write("real/b.c", "")
    os.symlink("real", covlap.folder / "link")
    os.symlink("real/src", covlap.folder / "inner")
    text = section(covlap.folder / "link/src/a.c") + section(f"{covlap.folder}/inner/../b.c")
    assert names(covlap, text, "--root", "real") == ["b.c", "src/a.c"]


def test_the_root_is_the_git_work_tree(covlap):
    covlap.write(".git/HEAD", "")
    covlap.write("build/in.info", section(covlap.write("src/a.c", "")))
    tables = covlap.tables("summary", "in.info", cwd=covlap.folder / "build")
    assert tables["files"][0]["name"] == "src/a.c"


@pytest.mark.parametrize(
    "options, kept",
    [
        (["--exclude", "tests"], ["/usr/x.h", "src/a.c", "src/contests.c"]),
        (["--exclude", "./tests/"], ["/usr/x.h", "src/a.c", "src/contests.c"]),
        (["--exclude", "*/tests/*", "--exclude", "/usr/*"], ["src/a.c", "src/contests.c"]),
        (["--include", "src/*", "--exclude", "*test*"], ["src/a.c"]),
        (["--include", "*.h"], ["/usr/x.h"]),
    ],
)
def test_globs(covlap, options, kept):
    # The folder that pytest gives holds "test" itself, and that must not matter.
    files = [covlap.write(name, "") for name in ("src/a.c", "src/contests.c", "tests/t.c")]
    assert sorted(names(covlap, "".join(map(section, files + ["/usr/x.h"])), *options)) == kept


def test_unused_patterns_and_nothing_left(covlap):
    covlap.write("in.info", section("a.c"))
    for option in ("--exclude", "--exclude-functions", "--all-sources"):
        assert f"{option} 'zzz'" in covlap("summary", "in.info", option, "zzz").stderr
    assert "--exclude" in covlap("summary", "in.info", "--exclude", "*", status=1).stderr


def test_all_sources_lists_what_no_input_mentions(covlap):
    for name in ("a.c", "src/b.c", "src/c.h", "vendor/d.c"):
        covlap.write(name, "")
    options = ("--all-sources", "*.c", "--exclude", "vendor")
    assert names(covlap, section("a.c"), *options) == ["a.c", "src/b.c"]


def surviving(covlap, source, *options):
    """Every line has a line record, a function, and a plain and an exception arm."""
    covlap.write("a.c", "\r\n".join(source))
    records = [f"DA:{n},1\nFN:{n},{n},f{n}\nBRDA:{n},0,0,1\nBRDA:{n},0,1,0\nBRDA:{n},e1,0,0"
               for n in range(1, len(source) + 1)]
    covlap.write("in.info", section("a.c", *records))
    result = covlap("merge", "in.info", *options)
    kept = {"DA": "", "FN": "", "BRDA": ""}
    for tag, _, payload in (record.partition(":") for record in result.stdout.split()):
        if tag in kept:
            kept[tag] += payload.split(",")[0]
    return kept["DA"], kept["FN"], kept["BRDA"], result.stderr


@pytest.mark.parametrize("tool", ["LCOV", "GCOVR"])
@pytest.mark.parametrize(
    "marks, lines, branches",
    [
        (["", "EXCL_LINE", ""], "13", "111333"),
        (["EXCL_START", "", "EXCL_STOP"], "3", "333"),
        (["", "EXCL_BR_LINE", ""], "123", "111333"),
        (["EXCL_BR_START", "", "EXCL_BR_STOP"], "123", "333"),
        (["EXCL_EXCEPTION_BR_LINE", "", ""], "123", "11222333"),
        (["EXCL_EXCEPTION_BR_START", "", "EXCL_EXCEPTION_BR_STOP"], "123", "1122333"),
        (["", "EXCL_FUNCTION", ""], "13", "111333"),
        (["EXCL_BR_WITHOUT_HIT: 2/3", "", ""], "123", "1222333"),
    ],
)
def test_markers(covlap, tool, marks, lines, branches):
    source = [f"x(); // {tool}_{mark}" for mark in marks]
    assert surviving(covlap, source) == (lines, lines, branches, "")
    assert surviving(covlap, source, "--no-markers")[:3] == ("123", "123", "111222333")


@pytest.mark.parametrize(
    "marker, lines, notice",
    [
        ("LCOV_EXCL_START", "1", "open-exclusion"),
        ("LCOV_UNREACHABLE_LINE", "13", "unreachable-hit"),
        ("GCOVR_EXCL_BR_WITHOUT_HIT: 1/3", "123", "marker-mismatch"),
    ],
)
def test_doubtful_markers_get_a_notice(covlap, marker, lines, notice):
    kept, _, _, message = surviving(covlap, ["a", marker, "c"])
    assert kept == lines and notice in message and "a.c:2" in message


def test_patterns_on_source_text(covlap):
    source = ["assert(x);", "LOG(y);", "z();"]
    options = ("--exclude-lines", r"^LOG\(.*;$", "--exclude-branches", "(?i)ASSERT")
    assert surviving(covlap, source, *options)[:3] == ("13", "13", "333")
    assert "offset" in covlap("merge", "in.info", "--exclude-lines", "(", status=2).stderr


def test_excluding_functions_takes_their_lines_unless_an_instance_stays(covlap):
    covlap.write("in.info", section("a.h", "FN:1,2,_Z1fIiEvv", "FN:1,2,_Z1fIlEvv", "FN:4,_Z4dumpv",
                                    "FN:7,last", *(f"DA:{n},1" for n in (1, 2, 4, 5, 7))))
    text = covlap("merge", "in.info", "--exclude-functions", r"<long>|^dump\(").stdout
    kept = [record for record in text.split() if record.startswith(("FN:", "DA:"))]
    assert kept == ["FN:1,_Z1fIiEvv", "FN:7,last", "DA:1,1", "DA:2,1", "DA:7,1"]
    folded = covlap.tables("summary", "in.info", "--fold-instances", "--by", "function")
    assert folded["total"][0]["functions_found"] == len(folded["functions"]) == 3


def test_confine_reads_nothing_outside(covlap):
    outside = covlap.write("outside/a.c", "x // LCOV_EXCL_LINE\n")
    covlap.write("project/in.info", section(outside) + section("b.c"))
    os.symlink(outside, covlap.folder / "project/b.c")
    merge = ("merge", "project/in.info", "--root", "project")
    assert "DA:" not in covlap(*merge).stdout
    assert covlap(*merge, "--confine").stdout.count("DA:1,1") == 2
    assert "DA:" not in covlap(*merge, "--confine", "--source-dir", "outside").stdout


def test_an_empty_folder_among_other_inputs_is_named(covlap):
    covlap.write("in.info", section(covlap.write("a.c", "")))
    covlap.write("shards/log.txt", "")
    covlap("summary", "in.info", "--strict")
    assert "shards" in covlap("summary", "in.info", "shards", "--strict", status=1).stderr


def test_a_root_that_is_not_there_must_fit_a_file(covlap):
    covlap.write("in.info", section("/ci/job/a.c"))
    assert "--root" not in covlap("summary", "in.info", "--root", "/ci/job").stderr
    assert "--root '/ci/jbo'" in covlap("summary", "in.info", "--root", "/ci/jbo").stderr


def test_a_pattern_that_the_library_gives_up_on_is_named(covlap):
    covlap.write("in.info", section(covlap.write("a.c", "a" * 60 + "!b\n")))
    result = covlap("summary", "in.info", "--exclude-lines", r"^(a+)+\1b", "--strict", status=1)
    assert "[pattern-limit]" in result.stderr
