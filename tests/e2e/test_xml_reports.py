"""Cobertura and JaCoCo."""

import pytest

from reports import PRODUCERS, arms, files, functions, lines, merged, refusal, totals
from support import DATA

LINE = '<line number="1" hits="2"/>'


def cobertura(body=f"<lines>{LINE}</lines>", prolog="", file="a.c", name="a_c", sources=()):
    sources = "".join(f"<source>{source}</source>" for source in sources)
    return (f'{prolog}<coverage line-rate="1"><sources>{sources}</sources><packages><package>'
            f'<classes><class name="{name}" filename="{file}">{body}</class></classes>'
            '</package></packages></coverage>')


def ratio(text):
    return cobertura(f'<lines><line number="1" hits="1" branch="True" condition-coverage="{text}"/>'
                     '</lines>')


@pytest.mark.parametrize("path", sorted((DATA / "tracefiles").glob("*.xml")), ids=lambda p: p.stem)
def test_expected_totals(covlap, path):
    rows = [row.split() for row in path.with_suffix(".expect").read_text().splitlines()]
    assert totals(covlap, path) == [(int(hit), int(found)) for _, hit, found in rows]


@pytest.mark.parametrize("name, expected", [
    ("gcovr.xml", [(25, 33), (0, 0), (18, 33)]),
    ("coveragepy.xml", [(8, 10), (0, 0), (5, 6)]),
    # nyc counts one more branch, a default argument on a line that its XML leaves out.
    ("nyc.xml", [(6, 8), (2, 3), (2, 4)]),
    ("jacoco.xml", [(7, 9), (4, 5), (2, 4)]),
])
def test_totals_are_the_producers_own(covlap, name, expected):
    assert totals(covlap, PRODUCERS / name) == expected


def test_function_names(covlap):
    assert functions(files(covlap, PRODUCERS / "nyc.xml")["cart.js"]) == {
        "total": (1, 1), "(anonymous_1)": (3, 3), "unused": (12, 0)}
    java = functions(files(covlap, PRODUCERS / "jacoco.xml")["Account.java"])
    assert java["com/acme/Account.add(I)I"] == (9, 1)
    assert java["com/acme/Account.add(Ljava/lang/String;)I"] == (16, 0)
    assert java["com/acme/Account$Entry.<init>()V"] == (4, 1)


def test_a_real_class_qualifies_its_methods_which_may_hold_the_only_lines(covlap):
    method = f'<method name="Run" signature="(int)"><lines>{LINE}</lines></method>'
    report = cobertura(f"<methods>{method}</methods>", file="A.cs", name="App.A")
    file = files(covlap, covlap.write("a.xml", report))["A.cs"]
    assert functions(file) == {"App.A.Run(int)": (1, 2)} and lines(file) == {1: 2}


def test_jacoco_finds_sources_below_the_root(covlap):
    source = covlap.write("app/src/main/java/com/acme/Account.java", "\n" * 30)
    assert merged(covlap, PRODUCERS / "jacoco.xml")["files"][0]["path"] == str(source)


def test_the_source_folder_that_holds_the_file_is_chosen(covlap):
    covlap.write("one/b.c", "\n"), covlap.write("three/a.c", "\n")
    source = covlap.write("two/a.c", "\n")
    report = cobertura(sources=[covlap.folder / "one", covlap.folder / "two"])
    assert merged(covlap, covlap.write("a.xml", report))["files"][0]["path"] == str(source)


def test_merged_ratios_are_a_lower_bound(covlap):
    one = covlap.write("a.xml", ratio("25% (1/4)"))
    other = covlap.write("b.xml", ratio("50% (2/4)"))
    assert arms(files(covlap, one, other)["a.c"], 1) == [2, 1, 0, 0]
    assert "lower bound" in covlap("merge", one, other).stderr
    assert "lower bound" not in covlap("merge", one).stderr


@pytest.mark.parametrize("declared, codec", [
    ("UTF-8", "utf-8-sig"), ("ISO-8859-1", "latin-1"), ("windows-1252", "cp1252"),
    ("UTF-16", "utf-16"), ("UTF-16BE", "utf-16-be"), ("UTF-16LE", "utf-16-le"),
    ("UTF-8", "utf-16"),  # as PowerShell redirects it
])
def test_encodings(covlap, declared, codec):
    prolog = f'<?xml version="1.0" encoding="{declared}"?>\r\n'
    text = cobertura(prolog=prolog, file="é &amp;#38; &#252;.c")
    report = covlap.write("a.xml", text.encode(codec))
    assert list(files(covlap, report)) == ["é &#38; ü.c"]


@pytest.mark.parametrize("prolog", [
    '\r\n\r\n<?xml version="1.0"?>',
    '<!DOCTYPE coverage SYSTEM "broken.dtd">',
    '<!DOCTYPE coverage [<!ENTITY unused "x"><!ATTLIST line branch CDATA "false">]><!-- a note -->',
])
def test_prologs_are_accepted_and_load_nothing(covlap, prolog):
    covlap.write("broken.dtd", "<<< reading this would be an error")
    assert lines(files(covlap, covlap.write("a.xml", cobertura(prolog=prolog)))["a.c"]) == {1: 2}


def test_an_external_entity_is_not_read(covlap):
    covlap.write("private.txt", "private-words")
    prolog = '<!DOCTYPE coverage [<!ENTITY file SYSTEM "private.txt">]>'
    message = refusal(covlap, cobertura(prolog=prolog, sources=["&file;"]))
    assert "'file' is used" in message and "private-words" not in message


LAUGHS = ('<!DOCTYPE coverage [<!ENTITY a0 "ha">'
          + "".join(f'<!ENTITY a{i + 1} "{f"&a{i};" * 10}">' for i in range(20)) + "]>")
MALFORMED = {
    "limit on expanded entities": cobertura(prolog=LAUGHS, file="&a20;"),
    "'a20' is used": cobertura(prolog=LAUGHS).replace('line-rate="1"', 'line-rate="&a20;"'),
    "'x' is used": cobertura(prolog='<!DOCTYPE coverage [<!ENTITY % x SYSTEM "a.dtd"> %x;]>'),
    "limit of 256": cobertura("<a>" * 100000),
    "limit of 4096 quoted": cobertura("<a " + " ".join(f'a{i}=""' for i in range(100000)) + "/>"),
    "more records than the limit": ratio("0% (0/2000000000)"),
    "not like": ratio("50% (1 of 2)"),
    'bad:2: hits is "many"': cobertura('\n<line number="1" hits="many"/>'),
    'hits is "1.234"': cobertura('<line number="1" hits="1.234"/>'),
    '"number" is missing': cobertura('<line hits="1"/>'),
    "bad:1: malformed XML": cobertura()[:-20],
    "Unsupported encoding": cobertura(prolog='<?xml version="1.0" encoding="runes"?>'),
    "encoding": cobertura(file="é.c").encode("latin-1"),  # in each version of libxml2's words
    "inside another": cobertura('<class filename="b.c"/>'),
    '"nr" is missing': '<report><package name=""><sourcefile name="A"><line ci="1"/>',
}


@pytest.mark.parametrize("cause", MALFORMED)
def test_malformed(covlap, cause):
    assert cause in refusal(covlap, MALFORMED[cause])


def test_other_reports_with_the_same_root_are_not_taken_for_cobertura(covlap):
    clover = '<coverage generated="1"><project><file><line num="1" count="1"/></file></project>'
    assert "malformed" not in refusal(covlap, clover + "</coverage>")


def test_many_reports_on_many_threads(covlap):
    reports = [covlap.write(f"{i}.xml", cobertura()) for i in range(40)]
    assert lines(files(covlap, *reports, "--jobs", 8)["a.c"]) == {1: 80}
