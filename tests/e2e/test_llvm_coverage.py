"""llvm-cov's JSON."""

import json

import pytest

import llvm_oracle
from reports import PRODUCERS, arms, files, functions, lines, outcomes, refusal, totals


def export(segments, function=None, **top):
    return json.dumps({"data": [{"files": [{"filename": "/a.c", "segments": segments}],
                                 "functions": [function] if function else []}],
                       "type": "llvm.coverage.json.export", "version": "2.0.1", **top})


@pytest.mark.parametrize("name", ["llvm14", "llvm19", "llvm22", "rustc"])
def test_lines_and_functions_equal_the_tools_own_tracefile(covlap, name):
    tracefile = (PRODUCERS / f"{name}.info").read_text()
    ours = files(covlap, PRODUCERS / f"{name}.json").values()
    assert llvm_oracle.tracefile_lines(tracefile) == {
        (file["path"], line): hits for file in ours for line, hits in lines(file).items()}
    assert {row[5:] for row in tracefile.splitlines() if row.startswith("FNDA:")} == {
        f"{hits},{symbol}" for file in ours for symbol, (_, hits) in functions(file).items()}


@pytest.mark.parametrize("name", ["llvm14", "llvm19", "llvm22"])
def test_branches(covlap, name):
    ours = files(covlap, PRODUCERS / f"{name}.json")
    section = (PRODUCERS / "llvm19.info").read_text().split("end_of_record")[0]
    assert [f"BRDA:{arm['line']},{arm['block']},{arm['id']},"
            f"{arm['hits'] if 'evaluated' in arm['flags'] else '-'}"
            for arm in ours["demo.cpp"]["branches"]] == [
        row for row in section.splitlines() if row.startswith("BRDA:")]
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
