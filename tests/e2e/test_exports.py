"""Cobertura, SonarQube and covlap's own JSON."""

import json
from xml.etree import ElementTree

import pytest

from reports import PRODUCERS, files, functions, lines, merged, refusal, totals
from support import DATA, need, run

EXPORTS = DATA / "exports"
TRACEFILES = sorted((DATA / "tracefiles").glob("*.info"))


def validate(*paths):
    run(need("xmllint"), "--nonet", "--noout", "--dtdvalid", EXPORTS / "cobertura.dtd", *paths)


@pytest.fixture
def project(covlap):
    for name in "src/a.c", "src/deep/b.c", "src/z <&>.c":
        covlap.write(name, "\n" * 9)
    return covlap.write("a.info", "".join(
        f"SF:{name}\nFN:1,f<int>\nFNDA:4,f<int>\nDA:1,4\nDA:2,0\n"
        "BRDA:1,0,0,4\nBRDA:1,0,1,0\nBRDA:1,0,2,0\nBRDA:1,U0,3,0\nend_of_record\n"
        for name in ("src/a.c", "src/deep/b.c", "src/z <&>.c", "/elsewhere/c\x01.c")))


def test_cobertura_suits_gitlab(covlap, project):
    covlap("merge", project, "--format", "cobertura", "-o", "out.xml")
    validate(covlap.folder / "out.xml")
    root = ElementTree.parse(covlap.folder / "out.xml").getroot()
    assert [source.text for source in root.iter("source")] == [str(covlap.folder)]
    assert [(package.get("name"), [item.get("filename") for item in package.iter("class")])
            for package in root.iter("package")] == [
        ("/elsewhere", ["/elsewhere/c\u2401.c"]), ("src", ["src/a.c", "src/z <&>.c"]),
        ("src/deep", ["src/deep/b.c"])]
    assert [root.get(key) for key in ("lines-covered", "lines-valid", "branches-covered",
                                      "branches-valid", "line-rate", "timestamp")] == \
        ["4", "8", "4", "12", "0.5000", "1700000000"]
    assert root.find(".//class/lines/line").attrib == {
        "number": "1", "hits": "4", "branch": "true", "condition-coverage": "33% (1/3)"}


def test_cobertura_reads_back(covlap):
    covlap("merge", PRODUCERS / "gcc12.json", "--format", "cobertura", "-o", "out.xml")
    before, after = files(covlap, PRODUCERS / "gcc12.json"), files(covlap, "out.xml")
    assert before.keys() == after.keys()
    for name, file in before.items():
        assert (lines(file), functions(file), file["totals"]) == \
            (lines(after[name]), functions(after[name]), after[name]["totals"])


def test_split_size(covlap):
    def section(name, size):
        return (f"SF:/p/{name}\nFN:{size},f\nFNDA:1,f\n"
                + "".join(f"DA:{line},{line % 3}\n" for line in range(1, size + 1))
                + "end_of_record\n")
    info = covlap.write("a.info", section("big.c", 900)
                        + "".join(section(f"{i % 3}/{i}.c", 9) for i in range(40)))
    export = ("merge", info, "--format", "cobertura")
    covlap(*export, "-o", "out/c.xml", "--split-size", "8K")
    parts = list((covlap.folder / "out").iterdir())
    assert len(parts) > 8 and max(part.stat().st_size for part in parts) <= 8192
    validate(*parts)
    assert totals(covlap, *parts) == totals(covlap, info)

    foreign = covlap.write(f"out/c-{len(parts) + 1}.xml", "<coverage/>")
    covlap(*export, "-o", "out/c.xml", "--split-size", "10M")
    assert {part.name for part in foreign.parent.iterdir()} == {"c.xml", foreign.name}
    assert "-o" in covlap(*export, "--split-size", "8K", status=1).stderr
    assert "too small" in covlap(*export, "-o", "c.xml", "--split-size", "500", status=1).stderr


def test_sonarqube(covlap, project):
    root = ElementTree.fromstring(covlap("merge", project, "--format", "sonarqube").stdout)
    assert (root.tag, root.attrib) == ("coverage", {"version": "1"})
    assert [line.attrib for line in root.find("file[@path='src/z <&>.c']")] == [
        {"lineNumber": "1", "covered": "true", "branchesToCover": "3", "coveredBranches": "1"},
        {"lineNumber": "2", "covered": "false"}]


@pytest.mark.parametrize("form", ["cobertura", "sonarqube"])
def test_branches_without_a_line_get_a_notice(covlap, form):
    result = covlap("merge", DATA / "tracefiles/branch-without-line.info", "--format", form)
    assert "not in the XML export" in result.stderr


@pytest.mark.parametrize("form", ["cobertura", "sonarqube", "json"])
def test_output_does_not_depend_on_jobs_or_order(covlap, form):
    assert (covlap("merge", *TRACEFILES, "--format", form, "-j", 1).stdout
            == covlap("merge", *reversed(TRACEFILES), "--format", form, "-j", 4).stdout)


@pytest.mark.parametrize("flags", [(), ("--tests",)])
def test_json_loses_nothing(covlap, flags):
    reports = [PRODUCERS / name for name in ("llvm22.json", "gcc14.json", "jacoco.xml")]
    latin = covlap.write("latin.info", b"SF:/caf\xe9.c\nFN:1,\xff\nDA:1,1\nend_of_record\n")
    inputs = (*TRACEFILES, *reports, latin)
    covlap("merge", *inputs, *flags, "--format", "json", "-o", "all.json")
    for form in "json", "lcov2":
        assert (covlap("merge", "all.json", *flags, "--format", form, text=False).stdout
                == covlap("merge", *inputs, *flags, "--format", form, text=False).stdout)


def test_version_1_still_reads(covlap):
    """The fixture uses every key and flag of version 1, and must never change."""
    stored = json.loads((EXPORTS / "version-1.json").read_text())
    read = merged(covlap, EXPORTS / "version-1.json", "--tests")["files"]
    for file in read:
        assert file["totals"].pop("regions") == {"hit": 0, "found": 0}
    assert read == stored["files"]


def test_json_keys_may_be_sorted_or_unknown(covlap):
    stored = json.loads((EXPORTS / "version-1.json").read_text())
    stored["files"][0]["lines"][0]["added_later"] = stored["added_later"] = [{"a": None}]
    changed = covlap.write("a.json", json.dumps(stored, sort_keys=True))
    assert merged(covlap, changed, "--tests") == \
        merged(covlap, EXPORTS / "version-1.json", "--tests")


@pytest.mark.parametrize("rest, cause", [
    ('"version": 2, "files": 7}', "version 2 is newer"),
    ('"version": 1, "files": [{"path": "a", "lines": [{"line": 1}]}]}', "hits"),
    ('"files": []}', "version"),
    ('"version": 1, "files": [{"lines": []}]}', "path"),
    ('"version": 1, "files": [{"path": "a", "functions": [{"hits": 1}]}]}', "symbol"),
    ('"version": 1, "files": [{"path": "a", "lines": [{"line": 4294967297}]}]}', "limit"),
])
def test_malformed_json(covlap, rest, cause):
    assert cause in refusal(covlap, '{"format": "covlap-coverage", ' + rest)
