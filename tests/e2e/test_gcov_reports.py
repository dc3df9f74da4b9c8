"""gcov's JSON and text, and --gcov-tool."""

import json
import shutil

import pytest

from reports import PRODUCERS, arms, files, functions, lines, merged, outcomes, refusal, totals
from support import need, run

HEADER = "        -:    0:Source:/a.c\n"


def records(covlap, *arguments, **options):
    """All that gcov's text can say: it has no end lines, and no tags on arms never reached."""
    return {name: (lines(file), functions(file), file["conditions"],
                   [(arm["line"], arm["block"], arm["id"], arm["hits"],
                     "evaluated" in arm["flags"] and set(arm["flags"]) - {"from_graph"})
                    for arm in file["branches"]])
            for name, file in files(covlap, *arguments, **options).items()}


def test_text_and_json_agree_on_conditions(covlap):
    assert records(covlap, PRODUCERS / "gcc14.gcov") == records(covlap, PRODUCERS / "gcc14.json")
    terms = files(covlap, PRODUCERS / "gcc14.json")["terms.c"]
    assert outcomes(terms, 11) == {(0, 0, True): 0, (0, 0, False): 1,
                                   (0, 1, True): 0, (0, 1, False): 0}
    assert terms["totals"]["conditions"] == {"hit": 8, "found": 12}


@pytest.mark.parametrize("name", ["gcc7.gcov", "gcc14.gcov", "gcc14.json"])
def test_totals_are_those_that_gcov_printed(covlap, name):
    assert totals(covlap, PRODUCERS / name) == [(10, 11), (2, 2), (8, 12)]


def test_instances_add_once(covlap):
    for name in "gcc12.gcov", "gcc12.json":
        header = files(covlap, PRODUCERS / name)["util.h"]
        assert lines(header)[5] == 2 and arms(header, 5) == [1, 1]
        assert functions(header)["_Z6largerIdET_S0_S0_"] == (4, 1)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcov")
    need("gcov")
    shutil.copytree(PRODUCERS / "src", folder, dirs_exist_ok=True)
    run(need("g++"), "--coverage", "-c", "demo.cpp", cwd=folder)
    run("g++", "--coverage", "demo.o", "-o", "demo", cwd=folder)
    run("./demo", cwd=folder)
    return folder


@pytest.mark.parametrize("flags", ["-bj", "-bc", "-abcu"])
def test_records_equal_the_native_readers(covlap, built, flags):
    report = covlap.write("report", run("gcov", "-t", flags, "demo.gcda", cwd=built).stdout)
    assert records(covlap, report) == records(covlap, built / "demo.gcda")


def test_percentages_still_say_which_arms_were_taken(covlap, built):
    report = covlap.write("report", run("gcov", "-tb", "demo.gcda", cwd=built).stdout)
    assert totals(covlap, report) == totals(covlap, built / "demo.gcda")
    assert "-b -c" in covlap("merge", report).stderr


def test_a_folder_of_gzipped_json(covlap, built):
    run("gcov", "-bj", built / "demo.gcda", cwd=covlap.folder)
    assert records(covlap, ".") == records(covlap, built / "demo.gcda")


@pytest.mark.parametrize("name", ["gcc12.gcov", "gcc12.json"])
def test_system_headers(covlap, name):
    text = (PRODUCERS / name).read_text()
    report = covlap.write(name, text.replace(":util.h", ":/usr/include/util.h")
                          .replace('"util.h"', '"/usr/include/util.h"'))
    assert list(files(covlap, report)) == ["demo.cpp"]
    assert set(files(covlap, report, "--system-headers")) == {"demo.cpp", "util.h"}


def test_keys_may_come_in_any_order(covlap):
    def reverse(pairs):
        return dict(reversed(pairs))
    document = json.loads((PRODUCERS / "gcc14.json").read_text(), object_pairs_hook=reverse)
    assert (merged(covlap, covlap.write("a.json", json.dumps(document, indent=2)))
            == merged(covlap, PRODUCERS / "gcc14.json"))


def test_text_without_its_source_gets_a_notice(covlap):
    empty = covlap.write("a.gcov", HEADER)
    assert "did not find" in covlap("merge", empty, PRODUCERS / "gcc7.gcov").stderr


def test_negative_counts_become_zero(covlap):
    result = covlap("merge", covlap.write("a.gcov", HEADER + "       -5:    1:x\n"))
    assert "DA:1,0" in result.stdout and "negative" in result.stderr


@pytest.mark.parametrize("content, cause", [
    (HEADER + "     1.2k:    1:x\n", "bad:2: the count 1.2k is rounded"),
    (HEADER + "       1x:    1:x\n", "bad:2:"),
    (HEADER + "        1:    1:x\nbranch  0 tak", "bad:3:"),
    (HEADER.replace("\n", "\r") + "        1:    1:x\r", "carriage return"),
    (HEADER + "        1:  ", "bad:2:"),
    (HEADER + "condition  0 not covered (true)\n", "bad:2:"),
    (HEADER + "condition outcomes covered 0/4000\n", "limit of 64"),
    ('{"gcc_version": "30", "format_version": "3", "files": []}', "version 3 is newer"),
    ('{"gcc_version": "12", "files": [{"file": "a", "lines": [{"count": 1}]}]}', "line_number"),
])
def test_malformed(covlap, content, cause):
    assert cause in refusal(covlap, content)


@pytest.fixture
def unknown(covlap, built):
    """A pair that claims to be from GCC 29, a gcov for it, and one that knows no JSON."""
    for name in "demo.gcno", "demo.gcda":
        content = (built / name).read_bytes()
        covlap.write(f"objects/{name}", content[:4] + b"*19C" + content[8:])
    script = f"""for file in unit.gcno unit.gcda; do
            [ -e $file ] || continue
            {{ head -c 8 '{built}'/demo.${{file#*.}}; tail -c +9 $file; }} > restored
            mv restored $file
        done
        ln -sf '{built}/demo.cpp' '{built}/util.h' .
        exec gcov "$@"\n"""
    covlap.write("tools/new", "#!/bin/sh\n" + script).chmod(0o755)
    covlap.write("tools/old", '#!/bin/sh\n[ "$1" = --help ] && exit\n' + script).chmod(0o755)
    scratch = covlap.folder / "scratch"
    scratch.mkdir()
    yield {"TMPDIR": str(scratch)}
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("tool", ["tools/new", "tools/old"])
def test_gcov_tool(covlap, built, unknown, tool):
    assert (records(covlap, "objects", "--gcov-tool", tool, env=unknown)
            == records(covlap, built / "demo.gcda"))


def test_gcov_tool_on_stale_counters_and_on_none(covlap, built, unknown):
    counters = covlap.folder / "objects/demo.gcda"
    arguments = ("objects", "--gcov-tool", "tools/new")
    zeros = (0, totals(covlap, built / "demo.gcda")[0][1])
    content = counters.read_bytes()
    counters.write_bytes(content[:8] + b"else" + content[12:])
    assert totals(covlap, *arguments)[0] == zeros
    assert "another build" in covlap("merge", *arguments).stderr
    counters.unlink()
    assert totals(covlap, *arguments)[0] == zeros
    assert "never ran" in covlap("merge", *arguments, "--skip-unrun", status=1).stderr


def test_a_missing_gcov_tool(covlap, unknown):
    result = covlap("merge", "objects", "--gcov-tool", "absent-gcov", status=1, env=unknown)
    assert "absent-gcov" in result.stderr
