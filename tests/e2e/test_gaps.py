"""`covlap gaps` on programs built by the real compilers, and on tracefiles."""

import csv
import io
import json
import random
import re
import shutil
from collections import Counter, defaultdict

import pytest

from support import DATA, Covlap, need, run

SOURCES = ("paths.c", "objects.cpp")
COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}


def build(folder, source, compiler="gcc", level="-O0"):
    program = need(COMPILERS[compiler][source.endswith(".cpp")])
    standard = ["-std=c++17"] if source.endswith(".cpp") else []
    run(program, "--coverage", level, *standard, source, "-o", "program", cwd=folder)
    for stale in folder.glob("*.gcda"):
        stale.unlink()
    run(folder / "program", cwd=folder)
    return Covlap(folder)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Builds and runs a sample program once, and gives covlap in its folder."""
    known = {}

    def get(source, *how):
        if (source, how) not in known:
            folder = tmp_path_factory.mktemp("gaps")
            shutil.copyfile(DATA / "gaps" / source, folder / source)
            known[source, how] = build(folder, source, *how)
        return known[source, how]

    return get


@pytest.fixture
def paths(tmp_path):
    """The C sample, built in a folder that the test may change."""
    shutil.copyfile(DATA / "gaps" / "paths.c", tmp_path / "paths.c")
    return build(tmp_path, "paths.c")


def gaps(covlap, *arguments, **options):
    return covlap.tables("gaps", *arguments, **options)["gaps"]


def marked(source):
    """Each mark's name -> (first line, last line, lines, guard line)."""
    lines, guards = defaultdict(list), {}
    for number, text in enumerate((DATA / "gaps" / source).read_text().splitlines()[1:], 2):
        for mark, name in re.findall(r" ([@?])([a-z]\w*)", text):
            if mark == "@":
                lines[name].append(number)
            else:
                guards[name] = number
    return {name: (at[0], at[-1], len(at), guards.get(name)) for name, at in lines.items()}


def by_mark(source, rows):
    names = {place: name for name, place in marked(source).items()}
    places = [(row["line"], row["last_line"], row["lines"], row["guard_line"]) for row in rows]
    return {names.get(place, place): row for place, row in zip(places, rows)}


def kinds_and_hits(source, rows):
    return {name: (row["kind"], row["guard_hits"]) for name, row in by_mark(source, rows).items()}


def test_each_guard_in_c(built):
    rows = gaps(built("paths.c"), ".")
    tested_ten_times = "nested else either first second fail minus1 minus2 loop rest".split()
    assert kinds_and_hits("paths.c", rows) == {
        **{name: ("branch", 10) for name in tested_ten_times},
        "both": ("branch", 5),
        "unused": ("function", None),
        "jumped": ("call", 1),
        "landed": ("branch", 1),
        "back": ("branch", 1),
        "exit": ("call", 1),
    }
    found = by_mark("paths.c", rows)
    assert {name for name, row in found.items() if row["shared"]} == {"fail"}
    assert found["both"]["guard"] == "if (x % 2 == 0 && x > 1000)"
    assert found["nested"]["function"] == "nested"
    assert not any(row["inferred"] for row in rows)
    assert [row["lines"] for row in rows] == sorted((row["lines"] for row in rows), reverse=True)


def test_templates_and_handlers(built):
    assert kinds_and_hits("objects.cpp", gaps(built("objects.cpp"), ".")) == {
        "template": ("branch", 2),
        "twice": ("function", None),
        "handler": ("catch", 1),
        "after": ("call", 1),
        "inside": ("branch", 1),
        "many": ("branch", 1),
        "instance": ("branch", 2),
        "rare": ("branch", 1),
        "scope": ("branch", 1),
        "conversion": ("function", None),
    }


def test_clang_graphs(built):
    rows = gaps(built("objects.cpp", "clang"), ".")
    marks = marked("objects.cpp")

    def holding(line):
        return next(row for row in rows if row["line"] <= line <= row["last_line"])

    for name in "template", "inside", "many":
        row = holding(marks[name][0])
        assert (row["kind"], row["guard_line"]) == ("branch", marks[name][3])
    assert holding(marks["handler"][0] + 1)["kind"] == "catch"
    assert holding(marks["twice"][0])["kind"] == "function"


def assert_every_line_is_in_one_gap(covlap, *inputs):
    rows = gaps(covlap, "--all", *inputs)
    hidden = Counter()
    for row in rows:
        hidden[row["file"]] += row["lines"]
    files = covlap.tables("summary", *inputs)["files"]
    assert +hidden == +Counter({f["name"]: f["lines_found"] - f["lines_hit"] for f in files})
    assert len({row["id"] for row in rows}) == len(rows)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("how", [(), ("gcc", "-O2"), ("clang",)])
def test_lines_add_up(built, source, how):
    assert_every_line_is_in_one_gap(built(source, *how), ".", "--system-headers")


@pytest.mark.parametrize("tracefile", sorted((DATA / "tracefiles").glob("real-*.info*")))
def test_lines_add_up_in_tracefiles(covlap, tracefile):
    assert_every_line_is_in_one_gap(covlap, tracefile)


def random_block(choose, depth, lines, guards, guard=None):
    """Nested ifs whose tests are always true, never true, or mixed. Each statement that cannot run
    is noted with the outermost test that keeps it from running."""
    for _ in range(choose.randint(1, 3)):
        lines.append("sink++;")
        guards[len(lines)] = guard
        if depth == 0:
            continue
        test = choose.choice(["x >= 0", "x < 0", "++turn[%d] %% 2" % len(lines)])
        lines.append(f"if ({test}) {{")
        line = len(lines)
        random_block(choose, depth - 1, lines, guards, guard or (line if test == "x < 0" else None))
        if choose.random() < 0.5:
            lines.append("} else {")
            never = line if test == "x >= 0" else None
            random_block(choose, depth - 1, lines, guards, guard or never)
        lines.append("}")


def test_random_nesting_names_the_outermost_guard(covlap):
    choose, guards = random.Random(5), {}
    lines = ["volatile int sink; int turn[100000];"]
    for number in range(20):
        lines.append(f"void f{number}(int x) {{")
        random_block(choose, 3, lines, guards)
        lines.append("}")
    calls = "".join(f"f{number}(x);" for number in range(20))
    lines.append(f"int main(void) {{ for (int x = 0; x < 64; x++) {{ {calls} }} }}")
    covlap.write("random.c", "\n".join(lines) + "\n")
    rows = gaps(build(covlap.folder, "random.c"), ".")
    found = {
        line: row["guard_line"]
        for row in rows
        for line in range(row["line"], row["last_line"] + 1)
        if line in guards
    }
    assert found == {line: guard for line, guard in guards.items() if guard}
    assert len(rows) == len(set(found.values())) > 20


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("how", [(), ("gcc", "-O2")])
def test_shards_beside_notes_give_the_same_gaps(built, tmp_path, source, how):
    covlap = built(source, *how)
    for notes in covlap.folder.glob("*.gcno"):
        shutil.copy(notes, tmp_path)
    covlap("merge", ".", "-o", tmp_path / "shard.trace")

    def structural(*inputs):
        return [row for row in gaps(covlap, *inputs) if row["kind"] in ("function", "branch")]

    assert structural(tmp_path / "shard.trace", tmp_path) == structural(".")


def test_shards_without_branch_records(paths, tmp_path):
    trace = paths("merge", ".").stdout
    paths.write("lines.trace", re.sub(r"(?m)^BR.*\n", "", trace))
    next(tmp_path.glob("*.gcda")).unlink()
    found = by_mark("paths.c", gaps(paths, ".", "lines.trace"))
    assert {"nested", "else", "either", "loop", "rest", "unused", "minus1"} <= set(found)


def test_a_line_that_another_input_ran_is_in_no_gap(paths):
    line = marked("paths.c")["else"][0]
    paths.write("more.trace", f"SF:{paths.folder}/paths.c\nDA:{line},1\nend_of_record\n")
    assert "else" not in by_mark("paths.c", gaps(paths, ".", "more.trace"))


def test_excluded_lines_are_in_no_gap(built):
    arguments = (".", "--exclude-lines", r"sink = [26];")
    rows = gaps(built("paths.c"), *arguments)
    assert [row["lines"] for row in rows if row["function"] in ("nested", "otherwise")] == [5]
    assert_every_line_is_in_one_gap(built("paths.c"), *arguments)


def test_guards_inferred_from_a_tracefile(built, tmp_path):
    covlap = built("paths.c")
    covlap("merge", ".", "-o", tmp_path / "only.info")
    found = by_mark("paths.c", gaps(covlap, tmp_path / "only.info"))
    assert {"nested", "else", "either", "both", "first", "minus1", "minus2", "loop"} <= set(found)
    assert found["else"]["inferred"] and found["unused"]["kind"] == "function"
    assert "inferred" in covlap("gaps", tmp_path / "only.info").stdout
    assert "inferred" in covlap("gaps", tmp_path / "only.info", "--format", "csv").stderr


def test_an_uncalled_function_whose_definition_ran(covlap):
    covlap.write("m.py", "def used():\n  return 1\ndef unused():\n  a = 1\n  return a\nx = 1\n")
    covlap.write(
        "m.info",
        "SF:m.py\nFN:1,used\nFN:3,unused\nFNDA:1,used\nFNDA:0,unused\n"
        "DA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,0\nDA:6,1\nend_of_record\n",
    )
    rows = gaps(covlap, "m.info")
    assert [(r["kind"], r["function"], r["line"], r["lines"]) for r in rows] == [
        ("function", "unused", 4, 2)
    ]


def test_all_adds_arms(built):
    covlap = built("paths.c")
    usual = gaps(covlap, ".")
    extra = [row for row in gaps(covlap, ".", "--all") if row not in usual]
    assert [(row["kind"], row["lines"], row["guard"]) for row in extra] == [
        ("arm", 0, "if (x < 500)")
    ]


def test_samples_rank_first_and_match_narrows(built, tmp_path):
    covlap = built("paths.c")
    (tmp_path / "run.folded").write_text("main;both 30\nmain;loop 70\n")
    rows = gaps(covlap, ".", tmp_path / "run.folded")
    assert [(row["function"], row["self_percent"]) for row in rows[:3]] == [
        ("loop", 70),
        ("both", 30),
        ("nested", 0),
    ]
    matching = gaps(covlap, ".", "--match", "^(lo|ea)")
    assert {row["function"] for row in matching} == {"loop", "early"}
    assert len(gaps(built("objects.cpp"), ".", "--match", "order<int>")) == 1


def test_report_counts_unmatched_samples_as_gaps_does(paths):
    paths.write("run.folded", "main;loop 70\nmain;stranger 30\n")
    for command in "gaps", "report":
        assert "(1) [unmatched-samples]" in paths(command, ".", "run.folded").stderr


def test_a_patch_narrows_gaps(paths):
    line = marked("paths.c")["loop"][0]
    text = (paths.folder / "paths.c").read_text().splitlines()[line - 1]
    paths.write("x.diff", f"--- a/paths.c\n+++ b/paths.c\n@@ -{line - 1},0 +{line} @@\n+{text}\n")
    assert list(by_mark("paths.c", gaps(paths, ".", "--patch", "x.diff"))) == ["loop"]


def test_output_does_not_depend_on_jobs(covlap):
    tracefile = DATA / "tracefiles" / "real-lcov25-googletest.info.gz"
    assert gaps(covlap, tracefile, "-j", 1) == gaps(covlap, tracefile, "-j", 5) != []


def test_text_says_why(built):
    text = built("paths.c")("gaps", ".", "--top", 1).stdout
    assert "paths.c:8 in nested   hides 6 lines" in text
    assert "`x > 1000` was never true (10 evaluations)" in text and "Showing the first 1" in text
    assert "Not listed: 1 untaken arm that hides no line." in text and "covlap gaps --all" in text


@pytest.fixture
def awkward(covlap):
    """One gap whose names and source would break any output that did not escape them."""
    covlap.write("a, b%.c", "void f() {\n  if (a[0] % 2 == '\x1b') {\n    g();\n  }\n}\n")
    covlap.write(
        "x.info",
        "SF:a, b%.c\nFN:1,=f #1\nFNDA:1,=f #1\nDA:1,1\nDA:2,1\nDA:3,0\n"
        "BRDA:2,0,0,0\nBRDA:2,0,1,1\nend_of_record\n",
    )
    return covlap


def test_formats_for_tools(awkward):
    def output(name):
        text = awkward("gaps", "x.info", "--format", name).stdout
        assert "\x1b" not in text
        return text

    assert re.fullmatch(r"a, b%\.c:3: warning: 1 line never ran in .*\]\n", output("gnu"))
    assert re.fullmatch(
        r"::warning file=a%2C b%25\.c,line=2,endLine=2,title=[^:,]*::.*a\[0\] %25 2.*\n",
        output("github"),
    )
    assert next(csv.DictReader(io.StringIO(output("csv"))))["function"] == "'=f #1"
    assert "| branch" in output("markdown") and "inferred" in output("text")

    sarif = json.loads(output("sarif"))
    (sarif_run,) = sarif["runs"]
    (result,) = sarif_run["results"]
    place = result["locations"][0]["physicalLocation"]
    assert sarif["version"] == "2.1.0"
    assert sarif_run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert place["artifactLocation"]["uri"] == "a%2C%20b%25.c"
    assert place["artifactLocation"]["uriBaseId"] in sarif_run["originalUriBaseIds"]
    assert place["region"] == {"startLine": 2, "endLine": 2}
    assert result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3
    assert list(result["partialFingerprints"].values()) == [gaps(awkward, "x.info")[0]["id"]]


def edit(covlap, old, new):
    source = covlap.folder / "paths.c"
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new, 1))
    build(covlap.folder, "paths.c")


def test_review_memory(paths):
    accepted = paths.folder / "accepted.txt"
    ids = {name: row["id"] for name, row in by_mark("paths.c", gaps(paths, ".")).items()}
    paths("gaps", ".", "--fail-on-gaps", status=3)
    paths("gaps", ".", "--write-accepted", accepted)
    explained = r"# See the design.\n\g<0> too rare #7"
    accepted.write_text(re.sub(f"(?m)^{ids['loop']}.*", explained, accepted.read_text()))

    # Moved, re-indented and given neighbours, every gap is still the same one.
    edit(paths, "static int nested(int x) {", "\n\nstatic int nested(int x) {\n    sink = 0;")
    edit(paths, "    if (x >= 0)", "\tif (x>=0)")
    result = paths("gaps", ".", "--accepted", accepted, "--fail-on-gaps", "--strict")
    assert f"No gaps. {len(ids)} accepted gaps" in result.stdout

    # One is covered now, and one is new.
    edit(paths, "    jump();", "    jump(); either(-1);\n    if (sink == -5)\n        sink = 19;")
    result = paths("gaps", ".", "--accepted", accepted, "--fail-on-gaps", status=3)
    assert "`sink == -5`" in result.stdout and "1 gap hides 1 line" in result.stdout
    assert ids["either"] in result.stderr and ids["loop"] not in result.stderr

    paths("gaps", ".", "--write-accepted", accepted)
    text = accepted.read_text()
    assert re.search(f"# See the design.\n{ids['loop']} .* # too rare #7\n", text)
    assert ids["either"] not in text and "sink == -5" in text


@pytest.mark.parametrize("narrowing", [("--match", "loop"), ("--exclude", "paths.c")])
def test_narrowing_loses_no_entry(paths, narrowing):
    paths.write("other.trace", "SF:other.c\nDA:1,1\nend_of_record\n")
    paths.write("other.c", "int x;\n")
    paths("gaps", ".", "--all", "--write-accepted", "a.txt")
    before = (paths.folder / "a.txt").read_text()
    arguments = ("--accepted", "a.txt", "--write-accepted", "a.txt", "--strict")
    paths("gaps", ".", "other.trace", *arguments, *narrowing)
    assert (paths.folder / "a.txt").read_text() == before


def test_accepted_files_as_editors_save_them(awkward):
    awkward("gaps", "x.info", "--write-accepted", "a.txt")
    clean = (awkward.folder / "a.txt").read_text()
    for text in "\ufeff" + clean.replace("\n", "\r\n\r\n"), clean.upper(), "# Ours\n" + clean * 2:
        awkward.write("b.txt", text)
        assert gaps(awkward, "x.info", "--accepted", "b.txt", "--strict") == []
    awkward("gaps", "x.info", "--write-accepted", "a.txt")
    assert (awkward.folder / "a.txt").read_text() == clean


@pytest.mark.parametrize(
    "text, cause",
    [
        ("covlap accepted gaps, version 3\n", "a.txt:1: accepted gaps of version 3"),
        (
            "covlap accepted gaps, version 2\n= 0123456789ab x\n",
            "a.txt:2: a line that starts with =",
        ),
        ("int main() {}\n", "a.txt:1: not a file of accepted gaps"),
        ("covlap accepted gaps, version 1\n\n0123456789a x\n", "a.txt:3: expected a gap's id"),
    ],
)
@pytest.mark.parametrize("option", ["--accepted", "--write-accepted"])
def test_bad_accepted_files_are_refused_and_kept(awkward, option, text, cause):
    path = awkward.write("a.txt", text)
    assert cause in awkward("gaps", "x.info", option, "a.txt", status=1).stderr
    assert path.read_text() == text
