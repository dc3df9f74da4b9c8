"""llvm-cov's JSON, and binary profiles through the LLVM tools."""

import gzip
import json
import shutil

import pytest

from reports import PRODUCERS, arms, files, functions, lines, merged, outcomes, refusal, totals
from support import need, run


def export(segments, function=None, **top):
    return json.dumps({"data": [{"files": [{"filename": "/a.c", "segments": segments}],
                                 "functions": [function] if function else []}],
                       "type": "llvm.coverage.json.export", "version": "2.0.1", **top})


@pytest.mark.parametrize("name", ["llvm14", "llvm19", "llvm22", "rustc"])
def test_lines_and_functions_equal_the_tools_own_tracefile(covlap, name):
    ours, theirs = (files(covlap, PRODUCERS / f"{name}.{kind}") for kind in ("json", "info"))
    assert ours.keys() == theirs.keys()
    for file in ours:
        assert lines(ours[file]) == lines(theirs[file])
        assert functions(ours[file]) == functions(theirs[file])


@pytest.mark.parametrize("name", ["llvm14", "llvm19", "llvm22"])
def test_branches(covlap, name):
    ours = files(covlap, PRODUCERS / f"{name}.json")
    theirs = files(covlap, PRODUCERS / "llvm19.info")
    assert ours["demo.cpp"]["branches"] == theirs["demo.cpp"]["branches"]
    assert [arm["hits"] for arm in ours["util.h"]["branches"]] == [1, 1]  # two instances, summed
    assert arms(ours["demo.cpp"], 20) == [1, 4]  # two macros deep
    assert len(arms(ours["demo.cpp"], 41)) == 4  # a lambda beside its caller


@pytest.mark.parametrize("name", ["llvm19", "llvm22"])
def test_mcdc(covlap, name):
    demo = files(covlap, PRODUCERS / f"{name}.json")["demo.cpp"]
    assert outcomes(demo, 14) == {(0, term, sense): hits for term, hits in enumerate([1, 1, 0])
                                  for sense in (False, True)}
    assert {key[0] for key in outcomes(demo, 42)} == {0, 1}  # one macro, used twice
    assert demo["totals"]["conditions"] == {"hit": 4, "found": 18}


@pytest.mark.parametrize("since_18, expected", [(False, {1: 3, 3: 3}), (True, {1: 3, 2: 5, 3: 3})])
def test_code_after_skipped_text_follows_the_version(covlap, since_18, expected):
    text = export([[1, 1, 3, True, True, False], [2, 1, 0, False, True, False],
                   [2, 9, 5, True, True, False], [2, 12, 3, True, False, False],
                   [3, 2, 0, False, False, False]])
    if since_18:
        text = text.replace('"segments"', '"mcdc_records": [], "segments"')
    assert lines(files(covlap, covlap.write("a.json", text))["a.c"]) == expected


def test_functions_of_filtered_files_stay_out(covlap):
    document = json.loads((PRODUCERS / "llvm14.json").read_text())
    del document["data"][0]["files"][1]
    assert list(files(covlap, covlap.write("a.json", json.dumps(document)))) == ["demo.cpp"]


def test_skipped_functions_get_a_notice(covlap):
    document = json.loads((PRODUCERS / "llvm14.json").read_text())
    del document["data"][0]["functions"]
    result = covlap("merge", covlap.write("a.json", json.dumps(document)))
    assert "-skip-functions" in result.stderr and "DA:14,5" in result.stdout


def test_a_macro_that_expands_to_itself_ends(covlap):
    function = {"name": "f", "count": 1, "filenames": ["/a.c", "/a.c"],
                "regions": [[1, 1, 2, 1, 1, 0, 0, 0], [1, 1, 1, 5, 1, 1, 1, 1]],
                "branches": [[1, 1, 1, 2, 1, 1, 1, 0, 4]]}
    assert totals(covlap, covlap.write("a.json", export([], function)))[1:] == [(1, 1), (0, 0)]


@pytest.mark.parametrize("content, cause", [
    (export([[1, 1, 1, True, True], [2000000000, 1, 0, False, False]]), "limit"),
    (export([[5, 1, 1, True, True], [4, 1, 0, False, False]]), "out of order"),
    (export([[5, 1]]), "fewer than 5"),
    (export([], version="4.0.0"), "4.0.0 is newer"),
    (export([]).replace('"segments"', '"summary"'), "-summary-only"),
    (export([])[:50], "byte"),
])
def test_malformed(covlap, content, cause):
    assert cause in refusal(covlap, content)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A program and the raw profiles of two runs that take different paths."""
    folder = tmp_path_factory.mktemp("llvm")
    need("llvm-cov"), need("llvm-profdata")
    shutil.copy(PRODUCERS / "src/terms.c", folder)
    run(need("clang"), "-fprofile-instr-generate", "-fcoverage-mapping", "terms.c", "-o", "terms",
        cwd=folder)
    for name, arguments in ("a", []), ("b,2", ["x", "y", "z"]):
        run("./terms", *arguments, cwd=folder, status=None,
            env={"LLVM_PROFILE_FILE": f"raw/{name}.profraw"})
    run("llvm-profdata", "merge", "raw", "-o", "all.profdata", cwd=folder)
    (folder / "all.info").write_text(run("llvm-cov", "export", "-format=lcov", "terms",
                                         "-instr-profile", "all.profdata", cwd=folder).stdout)
    return folder


@pytest.mark.parametrize("inputs", [["all.profdata"], ["raw"],
                                    ["raw/a.profraw", "raw/b,2.profraw"]])
def test_binary_profiles_add_up(covlap, built, inputs):
    scratch = covlap.folder / "scratch"
    scratch.mkdir()
    ours = files(covlap, *(built / name for name in inputs), "--binary", built / "terms",
                 env={"TMPDIR": str(scratch)})["terms.c"]
    theirs = files(covlap, built / "all.info")["terms.c"]
    assert lines(ours) == lines(theirs) and ours["branches"] == theirs["branches"]
    assert functions(ours)["main"] == (7, 2)
    assert not list(scratch.iterdir())


def test_a_gzipped_profile(covlap, built):
    packed = covlap.write("a.profraw.gz", gzip.compress((built / "raw/a.profraw").read_bytes()))
    binary = ("--binary", built / "terms")
    assert merged(covlap, packed, *binary) == merged(covlap, built / "raw/a.profraw", *binary)


def test_a_profile_of_another_build_gets_a_notice(covlap, built):
    source = (built / "terms.c").read_text().replace("sum = 0;\n    return", "while (sum--);return")
    covlap.write("terms.c", source)
    run("clang", "-fprofile-instr-generate", "-fcoverage-mapping", "terms.c", cwd=covlap.folder)
    assert "another build" in covlap("merge", built / "raw", "--binary", "a.out").stderr


def test_failures_name_the_tool_and_leave_nothing(covlap, built):
    scratch = covlap.folder / "scratch"
    scratch.mkdir()
    cut = covlap.write("cut.profraw", (built / "raw/a.profraw").read_bytes()[:100])
    for arguments, cause in [
        ((built / "raw", "--llvm-cov", "absent-cov"), "--llvm-cov"),
        ((built / "raw", "--llvm-profdata", "absent-profdata"), "--llvm-profdata"),
        ((built / "raw", "--binary", built / "terms.c"), "terms.c"),
        ((cut,), "cut.profraw"),
    ]:
        result = covlap("merge", *arguments, "--binary", built / "terms", status=1,
                        env={"TMPDIR": str(scratch)})
        assert cause in result.stderr
    assert not list(scratch.iterdir())
