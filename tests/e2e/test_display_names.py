"""A function has one name for people, and its own columns for programs."""

import html
import re

import pytest

CONVERSION = "_ZNK7testing8internal10NotMatcherIiEcvNS_7MatcherIT_EEImEEv"
UNREADABLE = "_ZN5shape4areaI$$$"
SOURCE = """\
static int scale(int n) { return n; }
static int scale(double n) { return n; }
virtual ~Shape() {}
template <class Value> operator Matcher<Value>() const { return {}; }
[[nodiscard]] decltype(auto) Shape<int>::area(
    int unit) { return 0; }
"""
FUNCTIONS = {
    "_ZN12_GLOBAL__N_15scaleEi": (1, 0),
    "_ZN12_GLOBAL__N_15scaleEd": (2, 0),
    "_ZN5ShapeD0Ev": (3, 2),
    "_ZN5ShapeD2Ev": (3, 5),
    CONVERSION: (4, 0),
    UNREADABLE: (5, 0),
}
UNCALLED = [
    "scale(int)",
    "scale(double)",
    "testing::internal::NotMatcher<…>::operator Matcher<Value>() const",
    "Shape<int>::area",
]


@pytest.fixture
def project(covlap):
    covlap.write("a.cpp", SOURCE)
    records = [f"FN:{line},{name}\nFNDA:{n},{name}\n" for name, (line, n) in FUNCTIONS.items()]
    records += [f"DA:{n},{7 * (n == 3)}\nBRDA:{n},0,0,0\nBRDA:{n},0,1,0\n" for n in range(1, 6)]
    covlap.write("a.info", f"SF:a.cpp\n{''.join(records)}end_of_record\n")
    return covlap


def text_of(site, pattern):
    (page,) = site.glob(pattern)
    shown = re.sub(r"<samp>.*?</samp>|<code>_Z.*?</code>", "", page.read_text())
    return html.unescape(re.sub(r"<[^>]*>", "\n", shown))


def test_one_name_on_every_page_and_in_the_terminal(project):
    project("report", "a.info", "-o", "site")
    pages = "files/*.functions.html", "gaps.html", "risk.html"
    texts = [text_of(project.folder / "site", page) for page in pages]
    texts += [project("gaps", "a.info", "--format", f).stdout for f in ("text", "gnu")]
    texts += [project("summary", "a.info", "--by", "function").stdout]
    for text in texts:
        assert [name for name in UNCALLED if name not in text] == []
        assert "anonymous" not in text and "_Z" not in text


def test_programs_get_the_names_that_they_always_did(project):
    rows = project.tables("summary", "a.info", "--by", "function")["functions"]
    names = {row["symbol"]: row["name"] for row in rows}
    assert names["_ZN12_GLOBAL__N_15scaleEi"] == "(anonymous namespace)::scale(int)"
    assert names[CONVERSION] == CONVERSION and len(names) == len(FUNCTIONS)
    short = {row["short_name"] for row in project.tables("gaps", "a.info")["gaps"]}
    assert {"(anonymous namespace)::scale", UNREADABLE} <= short


def test_a_virtual_destructor_is_one_function(project):
    project("report", "a.info", "-o", "site")
    table = text_of(project.folder / "site", "files/*.functions.html")
    assert re.findall(r"Shape::~Shape\(\)\s+(\d+)", table) == ["5"] and "instances" not in table
    summary = project("summary", "a.info", "--by", "function").stdout
    assert re.findall(r"~Shape\(\) +a.cpp +3 +(\d+)", summary) == ["5"]


def test_a_name_that_stays_mangled_gets_a_notice(project):
    assert "mangled-name" not in project("report", "a.info").stderr
    (project.folder / "a.cpp").unlink()
    notice = project("report", "a.info").stderr.partition("[mangled-name]")[2]
    assert UNREADABLE in notice and CONVERSION not in notice


def test_instances_in_a_profile_are_told_apart(covlap):
    long = "Argument" * 20
    stacks = ["_Z3maxIiET_S0_", "_Z3maxIcET_S0_", "_Z3minIiET_S0_", f"f<{long}>", f"f<{long}2>"]
    stacks += ["one.so`init", "two.so`init"]
    text = covlap("profile", "-", input="".join(f"{stack} 1\n" for stack in stacks)).stdout
    names = {line.split("  ")[0] for line in text.splitlines()[1:-1]}
    hashed = {name for name in names if re.fullmatch(r"f<…> #\w{5}", name)}
    assert len(hashed) == 2
    assert names - hashed == {
        "max<int>(int)", "max<char>(char)", "min<…>(T)", "init (one.so)", "init (two.so)"
    }
