"""How sampled functions meet those of the coverage."""

import pytest

from support import DATA, TOP, need, run

PROFILES = DATA / "profiles"


def tracefile(covlap, files):
    """`files` maps a name to its functions. Function k has lines 10k+1 and 10k+2; one ran."""
    text = ""
    for name, symbols in files.items():
        text += f"SF:{covlap.folder / name}\n"
        for index, symbol in enumerate(symbols):
            line = 10 * index + 1
            text += f"FN:{line},{symbol}\nFNDA:1,{symbol}\nDA:{line},1\nDA:{line + 1},0\n"
        text += "end_of_record\n"
    return covlap.write("coverage.info", text)


def shares(covlap, *inputs):
    rows = covlap.tables("summary", "--by", "function", *inputs)["functions"]
    return {(r["file"], r["symbol"]): r["self_percent"] for r in rows if r["self_percent"]}


def samples(covlap, *stacks):
    """Each stack is frames, innermost first; a frame is a symbol, or one with its source line."""
    text = ""
    for stack in stacks:
        text += "app 1 1.0: 1 cycles:\n"
        for frame in stack:
            symbol, _, place = frame.partition(" at ")
            module = "[kernel.kallsyms]" if symbol.startswith("k:") else "/app"
            text += f"\t10 {symbol.removeprefix('k:')}+0x0 ({module})\n"
            text += f"  {place}\n" if place else ""
        text += "\n"
    return covlap.write("samples", text)


@pytest.mark.parametrize(
    "sampled, covered",
    [
        ("parse.part.0", "parse.part.0"),
        ("parse.constprop.0.isra.1.cold", "parse"),
        ("_ZL3mixmi.__uniq.123.llvm.45", "_ZL3mixmi"),
        ("a.c:init", "init"),
        ("init", "a.c:init"),
        ("copy@@V_2.1", "copy"),
        ("_ZN2C1C1Ev", "_ZN2C1C2Ev"),
        ("_ZN3BoxI2D1ED1Ev", "_ZN3BoxI2D1ED2Ev"),
        ("geo::fib", "_ZN3geo3fibEi"),
        ("geo::fib(int) [clone .cold]", "_ZN3geo3fibEi"),
        ("void f<int>(int)", "_Z1fIiEvT_"),
        ("_ZN3geo3fibEi", "geo::fib(int)"),
    ],
)
def test_spellings_that_match(covlap, sampled, covered):
    coverage = tracefile(covlap, {"a.c": ["other", covered]})
    assert shares(covlap, coverage, samples(covlap, [sampled])) == {("a.c", covered): 100}


@pytest.mark.parametrize(
    "sampled, covered",
    [
        ("_ZN3BoxD0Ev", "_ZN3BoxD2Ev"),
        ("_ZN2C13runEv", "_ZN2C23runEv"),
        ("_ZN3geo5scaleEd", "_ZN3geo5scaleEi"),
        ("geo::scale(double)", "_ZN3geo5scaleEi"),
        ("parse.1", "parse"),
        ("k:schedule", "schedule"),
    ],
)
def test_spellings_that_do_not(covlap, sampled, covered):
    coverage = tracefile(covlap, {"a.c": ["main", covered]})
    profile = samples(covlap, [sampled, "main"], ["main"])
    assert shares(covlap, coverage, profile) == {("a.c", "main"): 50}


def test_namesakes_need_a_file_or_a_line(covlap):
    coverage = tracefile(covlap, {"a.c": ["init"], "b.c": ["init"]})
    tables = covlap.tables("profile", coverage, samples(covlap, ["init"]))
    assert [(row["name"], row["candidates"]) for row in tables["unmatched"]] == [("init", 2)]
    assert tables["events"][0]["matched_percent"] == 0
    assert "several functions" in covlap("summary", coverage, "samples", "--by", "function").stderr
    for frame in ("b.c:init", "init at b.c:2"):
        assert shares(covlap, coverage, samples(covlap, [frame])) == {("b.c", "init"): 100}


def test_callers_and_callees_tell_namesakes_apart(covlap):
    coverage = tracefile(covlap, {"a.c": ["init", "run_a"], "b.c": ["init", "run_b", "step_b"]})
    assert shares(covlap, coverage, samples(covlap, ["init", "run_b"])) == {}
    in_b = (["init", "run_b"], ["step_b", "init", "run_b"])
    assert shares(covlap, coverage, samples(covlap, *in_b))["b.c", "init"] == 50
    assert "init in b.c" in covlap("profile", coverage, "samples").stderr
    in_both = samples(covlap, *in_b, ["init", "run_a"])
    assert ("b.c", "init") not in shares(covlap, coverage, in_both)


def test_real_names(covlap):
    coverage = PROFILES / "shapes.info"
    mangled = covlap.tables("profile", coverage, PROFILES / "a.mangled.perf-script.txt.gz")
    assert {row["module"] for row in mangled["unmatched"]} == {"[kernel.kallsyms]"}
    assert mangled["events"][0]["matched_percent"] == pytest.approx(100 * 293 / 298)
    plain = covlap.tables("profile", coverage, PROFILES / "a.perf-script.txt.gz")
    assert (plain["unmatched"][0]["name"], plain["unmatched"][0]["candidates"]) == ("geo::scale", 3)
    assert plain["events"][0]["matched_percent"] == pytest.approx(100 * 264 / 298)


def test_samples_change_no_coverage(covlap):
    coverage, profile = PROFILES / "shapes.info", PROFILES / "inlined-srcline.perf-script.txt"
    assert covlap("merge", coverage, profile).stdout == covlap("merge", coverage).stdout


def test_libraries_and_inlined_lines_count_for_their_owner(covlap):
    coverage = tracefile(covlap, {"a.c": ["main", "copy", "tiny"]})
    profile = samples(covlap, *[["memcpy", "copy", "main"]] * 3, ["main at a.c:22"])
    rows = covlap.tables("profile", coverage, profile)["poorly_tested"]
    assert [(r["name"], r["own_percent"], r["self_percent"], r["lines_percent"]) for r in rows] == [
        ("copy", 75, 0, 50), ("tiny", 25, 0, 50),
    ]


def test_recorded_profiles_fit_the_sample(covlap):
    sample = TOP / "samples" / "scheduler"
    need("g++")
    build = covlap.folder / "build"
    run(need("make"), "-C", sample, f"BUILD={build}", "CXX=g++", "CXXFLAGS=--coverage", "check")
    profiles = sorted((sample / "profiles").glob("*.gz"))
    tables = covlap.tables("profile", build, *profiles)
    assert tables["events"][0]["matched_percent"] > 70
    riskiest = " ".join(row["name"] for row in tables["poorly_tested"][:3])
    assert "relief" in riskiest and "redefined_between" in riskiest


@pytest.mark.parametrize("place, joins", [("a.c:2", True), ("x.h:9", True), ("bench.c:2", False)])
def test_another_programs_main_does_not_join(covlap, place, joins):
    coverage = tracefile(covlap, {"a.c": ["main"]})
    assert bool(shares(covlap, coverage, samples(covlap, [f"main at {place}"]))) == joins


def test_a_librarys_bare_file_name_is_not_the_projects(covlap):
    coverage = tracefile(covlap, {"malloc.c": ["pool"]})
    text = samples(covlap, ["pool at malloc.c:1"], ["malloc at malloc.c:2"]).read_text()
    covlap.write("samples", text.replace("malloc+0x0 (/app)", "malloc+0x0 (/lib/libc.so.6)"))
    covlap("report", coverage, "samples", "-o", "site")
    page = next((covlap.folder / "site").glob("*/malloc.c*[0-9a-f].html")).read_text()
    assert page.count("Share of all samples") == 1
