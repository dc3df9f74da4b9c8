"""What lcov 2, editors, git and Windows tools need of covlap's input and output."""

import json
import re

import pytest

from change_support import Project, commit, git

LAMBDA = "int main(int c, char **) { auto f = [&] { return c > 3; };\n  return f() ? 1 : 0;\n}\n"


def test_lcov2_has_nothing_that_stops_lcov_and_loses_nothing(covlap):
    Project(covlap, {"m.cpp": LAMBDA}).test()
    shard = covlap("merge", "build", "--format=lcov2").stdout
    assert re.findall("FNL:.*", shard) == ["FNL:0,1,3"] and not re.search(r"BRDA:\d+,f", shard)

    def facts(*inputs, **options):
        [file] = json.loads(covlap("merge", *inputs, "--format=json", **options).stdout)["files"]
        return file["functions"], ["fallthrough" in arm["flags"] for arm in file["branches"]]

    assert facts("-", input=shard) == facts("build") and any(facts("build")[1])
    without_an_arm = re.sub("BRDA:.*\n", "", shard, count=1)
    assert not any(facts("-", input=without_an_arm)[1])


def test_lcov2_numbers_the_conditions_of_one_size_through(covlap):
    conditions = [
        {"line": 1, "terms": 2, "decision": decision, "term": term, "sense": sense, "hits": term}
        for decision in range(3) for term in range(2) for sense in (True, False)
    ]
    folded = [{**c, "unreachable": True} for c in conditions[:2]]
    file = {"path": "/a.c", "conditions": folded + conditions[2:]}
    covlap.write("a.json", json.dumps({"format": "covlap-coverage", "version": 1, "files": [file]}))
    shard = covlap("merge", "a.json", "--format=lcov2").stdout
    assert re.findall(r"MCDC:1,(\w+),t,\d+,(\d+)", shard) == [("2", str(n)) for n in range(5)]
    [back] = json.loads(covlap("merge", "-", "--format=json", input=shard).stdout)["files"]
    assert [{key: c[key] for key in conditions[0]} for c in back["conditions"]] == conditions[2:]


@pytest.mark.parametrize("command", [["lcov", "--summary"], ["genhtml"]])
def test_the_branch_gate_of_lcov_needs_branches_switched_on(covlap, command):
    covlap.write("a.info", "SF:a.c\nBRDA:1,0,0,0\nBRDA:1,0,1,1\nDA:1,1\nend_of_record\n")
    words = [*command, "a.info", "--config-file", covlap.write("rc", ""), "--fail-under-branches"]
    assert "--branch-coverage" in covlap(*words, "60").stderr
    covlap(*words, "60", "--branch-coverage", status=1)
    covlap(*words, "50", "--branch-coverage")


@pytest.mark.parametrize(("spelled", "name"), [
    ("c:\\work\\app\\source\\net\\httpport.cpp", "Source/Net/HttpPort.cpp"),
    ("source\\net\\util.cpp", "Source/Net/util.cpp"),
    ("c:\\work\\app\\main.cpp", "Main.cpp"),
    ("c:\\work\\app\\Two\\A.c", "Two/A.c"),
    ("c:\\work\\app\\two\\a.c", "C:/work/app/two/a.c"),
])
def test_windows_paths_in_lower_case(covlap, spelled, name):
    for path in ["Source/Net/HttpPort.cpp", "Source/Net/util.cpp", "lib/util.cpp", "Main.cpp",
                 "Two/A.c", "Two/a.c"]:
        covlap.write(path, "int a;\n")
    covlap.write("a.info", f"SF:{spelled}\nDA:1,1\nend_of_record\n")
    assert [row["name"] for row in covlap.tables("summary", "a.info")["files"]] == [name]


@pytest.mark.parametrize("path", ["port/m.c", "linked/m.c"])
def test_a_linked_source_belongs_to_its_author(covlap, path):
    covlap.write("src/m.c", "int a;\n")
    commit(covlap.folder)
    (covlap.folder / "port").mkdir()
    (covlap.folder / "port/m.c").symlink_to("../src/m.c")
    (covlap.folder / "linked").symlink_to("src")
    git(covlap.folder, "add", "-A")
    git(covlap.folder, "commit", "-m", "link", "--author", "linker <linker@example.invalid>")
    covlap.write("a.info", f"SF:{path}\nDA:1,1\nend_of_record\n")
    authors = covlap.tables("summary", "a.info", "--by=author")["authors"]
    assert [row["name"] for row in authors] == ["test"]


@pytest.mark.parametrize(("folder", "name"), [
    ("top", "src/m.c"), ("top/src", "m.c"), ("top/build/deep", "../../src/m.c"),
    (".", "top/src/m.c"), ("beside", None),
])
def test_gnu_paths_open_from_the_current_folder(covlap, folder, name):
    source = covlap.write("top/src/m.c", "int a;\nint b;\n")
    trace = covlap.write("a.info", f"SF:{source}\nDA:1,1\nDA:2,0\nend_of_record\n")
    (covlap.folder / folder).mkdir(parents=True, exist_ok=True)
    options = ["--root", covlap.folder / "top", "--format=gnu"]
    printed = covlap("gaps", trace, *options, cwd=covlap.folder / folder).stdout
    assert printed.startswith(f"{name or source}:2: ")


@pytest.mark.parametrize(("hit", "rate"), [(2249, "74.9"), (2000, "66.7"), (2250, "75.0")])
def test_one_rate_reads_the_same_everywhere(covlap, hit, rate):
    covlap.write("m.c", "s++;\n" * 3000)
    lines = "".join(f"DA:{n + 1},{int(n < hit)}\n" for n in range(3000))
    covlap.write("a.info", f"SF:m.c\n{lines}end_of_record\n")
    report = covlap("report", "a.info", "-o", "site", "--history=h", "--also=badge=b.svg",
                    "--also=markdown=s.md", "--fail-under-lines=80", status=3)
    files = [(covlap.folder / name).read_text() for name in ("site/index.html", "b.svg", "s.md")]
    for text in [report.stdout, report.stderr, covlap("summary", "a.info").stdout, *files]:
        rates = re.findall(r"(\d+\.\d+) ?%", re.sub("<[^>]*>", " ", text))
        assert {r for r in rates if abs(float(r) - float(rate)) < 0.15} == {rate}
