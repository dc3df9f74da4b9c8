"""`covlap overlap` on every kind of input, in covlap's own tables."""

import csv
import io
import re

import pytest

from support import DATA

SAMPLE = DATA / "overlap" / "sample"
INSTR = DATA / "overlap" / "instr"


def figures(tables):
    return {row["metric"]: row["value"] for row in tables["program"]}


def tracefile(functions, path="a.c", shift=0):
    """From symbol -> the counts of its lines. Function N starts at line 10 N."""
    records = [f"SF:{path}"]
    for number, (symbol, counts) in enumerate(functions.items(), 1):
        start = 10 * number + shift
        records += [f"FN:{start},{symbol}", f"FNDA:{counts[0]},{symbol}"]
        records += [f"DA:{start + offset},{count}" for offset, count in enumerate(counts)]
    return "\n".join([*records, "end_of_record\n"])


def perf_script(samples, event="cpu-clock"):
    """From (symbol, line or None, period)."""
    return "".join(
        f"app 7 1.{number:06}: {period} {event}: \n\t1000 {symbol}+0x0 (/bin/app)\n"
        + (f"  a.c:{line}\n\n" if line else "\n")
        for number, (symbol, line, period) in enumerate(samples)
    )


def test_the_tables_hold_the_figures_of_the_reference(covlap):
    tables = covlap.tables("overlap", SAMPLE / "base.prof", SAMPLE / "test.prof")
    reference = re.findall(r": ([\d.]+)%?$", (SAMPLE / "default.txt").read_text(), re.M)
    assert [round(row["value"], 3) for row in tables["program"]] == list(map(float, reference))
    rows = {row["symbol"]: row for row in tables["functions"]}
    assert len(rows) == 9 and tables["functions"][0]["name"] == "mix(unsigned long, int)"
    assert round(rows["_ZN3geo3fibEi"]["similarity"], 2) == 93.36
    assert rows["_ZN3geo4GridIiLi200EE4sortEv"]["in"] == "base"


def test_instrumented_tables(covlap):
    tables = covlap.tables("overlap", INSTR / "base.proftext", INSTR / "changed.proftext")
    program = figures(tables)
    assert round(program["edge_overlap"], 3) == 13.080
    assert round(program["edge_mismatched"], 3) == 61.677
    assert program["memop_test_only"] == 100
    assert "vtable_overlap" not in program
    assert [program[f"{kind}_functions"] for kind in ("shared", "mismatched", "base_only")] == [
        16,
        1,
        1,
    ]
    assert [row["name"] for row in tables["functions"] if row["in"] == "mismatch"] == [
        "mix(unsigned long, int)"
    ]


def test_options_choose_rows_and_top_cuts_only_text(covlap):
    pair = ["overlap", SAMPLE / "base.prof", SAMPLE / "test.prof"]
    rows = covlap.tables(*pair, "--function=geo::scale")["functions"]
    assert [row["name"] for row in rows] == ["geo::scale(double)", "geo::scale(long)"]
    assert len(covlap.tables(*pair, "--top=1")["functions"]) == 9
    text = covlap(*pair, "--top=1").stdout
    assert "test_only_hot_blocks" in text and "1 of 9" in text and "geo::fib" not in text


def test_coverage_is_measured_as_the_same_sample_profile_would_be(covlap):
    runs = {
        "base": {"f": [5, 900, 0], "g": [1, 40], "h": [0, 0]},
        "test": {"f": [2, 100, 70], "g": [0, 0], "h": [3, 3]},
    }
    for shift, (name, functions) in enumerate(runs.items()):
        covlap.write(f"{name}.info", tracefile(functions, shift=shift))
        covlap.write(
            f"{name}.prof",
            "".join(
                f"{symbol}:0:0\n" + "".join(f" {i}: {n}\n" for i, n in enumerate(counts) if n)
                for symbol, counts in functions.items()
                if any(counts)
            ),
        )
    tables = covlap.tables("overlap", "base.info", "test.info")
    assert figures(tables) == figures(covlap.tables("overlap", "base.prof", "test.prof"))
    assert [(row["name"], row["in"], row["file"]) for row in tables["functions"]] == [
        ("f", "both", "a.c"),
        ("g", "base", "a.c"),
        ("h", "test", "a.c"),
    ]


def test_every_line_of_coverage_counts_once(covlap):
    lines = "DA:1,1\nDA:5,10\nDA:7,100\nDA:9,1000\nDA:20,10000\nend_of_record\n"
    covlap.write("base.info", "SF:a.c\nFN:5,9,t_long\nFN:7,7,lambda\n" + lines)
    covlap.write("test.info", "SF:a.c\nFN:5,9,t_int\nFN:5,9,t_long\nFN:7,7,lambda\n" + lines)
    tables = covlap.tables("overlap", "base.info", "test.info")
    assert figures(tables)["similarity"] == 100
    assert {row["name"]: row["test_total"] for row in tables["functions"]} == {
        "[outside functions]": 10001,
        "t_long": 1010,
        "lambda": 100,
    }


def test_a_headers_static_function_pairs_whichever_units_include_it(covlap):
    base = tracefile({"a.c:f": [4, 2]}, "h.h") + tracefile({"b.c:f": [4, 2]}, "h.h")
    covlap.write("base.info", base + tracefile({"b.c:f": [6]}, "other.h"))
    test = tracefile({"b.c:f": [8, 4]}, "h.h")
    covlap.write("test.info", test + tracefile({"c.c:f": [6]}, "other.h"))
    tables = covlap.tables("overlap", "base.info", "test.info")
    assert figures(tables)["similarity"] == 100
    assert [row["in"] for row in tables["functions"]] == ["both", "both"]


def test_a_headers_variants_of_a_static_function_stay_apart(covlap):
    covlap.write("first.info", tracefile({"a.c:f": [4], "b.c:f": [0]}, "h.h"))
    covlap.write("second.info", tracefile({"a.c:f": [0], "b.c:f": [4]}, "h.h"))
    covlap.write("alone.info", tracefile({"b.c:f": [4]}, "h.h", shift=10))
    for base, test, similarity in (
        ("first", "second", 0),
        ("first", "alone", 0),
        ("alone", "first", 0),
        ("second", "alone", 100),
    ):
        tables = covlap.tables("overlap", f"{base}.info", f"{test}.info")
        assert figures(tables)["similarity"] == similarity, (base, test)


def test_stacks_compare_self_weight_by_function(covlap):
    covlap.write("a.folded", "main;f 60\nmain;k;f 15\nmain;g.isra.0 25\n")
    covlap.write("b.folded", "main;f 100\nmain;g 50\nmain;h 50\n")
    program = figures(covlap.tables("overlap", "a.folded", "b.folded"))
    assert program["similarity"] == pytest.approx(100 * (0.75 * 0.625 + 0.25))
    assert program["sample_overlap"] == 50
    assert (program["shared_functions"], program["test_unique"]) == (2, 25)
    assert "hot_block_overlap" not in program


def test_lines_are_the_blocks_when_both_profiles_have_them(covlap):
    covlap.write("a.txt", perf_script([("f", 3, 50), ("f", 4, 50)]))
    covlap.write("b.txt", perf_script([("f", 3, 100)]))
    covlap.write("plain.txt", perf_script([("f", None, 100)]))
    assert figures(covlap.tables("overlap", "a.txt", "b.txt"))["similarity"] == 50
    assert figures(covlap.tables("overlap", "a.txt", "plain.txt"))["similarity"] == 100


def test_mangled_names_meet_demangled_ones_and_units_are_not_mixed(covlap):
    covlap.write("a.prof", "_ZN3geo5scaleEi:0:0\n 1: 30\n_ZN3geo5scaleEl:0:0\n 1: 30\n")
    covlap.write("b.txt", perf_script([("geo::scale", None, 1000)]))
    program = figures(covlap.tables("overlap", "a.prof", "b.txt"))
    assert program["similarity"] == 100 and "sample_overlap" not in program


def test_events_are_paired_by_name(covlap):
    clock, faults = perf_script([("f", None, 9)]), perf_script([("g", None, 1)], "page-faults")
    covlap.write("a.txt", clock + faults)
    covlap.write("b.txt", faults + clock)
    for options, name in [([], "f"), (["--event=page-faults"], "g")]:
        rows = covlap.tables("overlap", "a.txt", "b.txt", *options)["functions"]
        assert [(row["name"], row["in"]) for row in rows] == [(name, "both")]
    assert "cpu-clock" in covlap("overlap", "a.txt", "b.txt", "--event=x", status=1).stderr


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("profile", ["perf.txt", "llvm.prof"])
def test_coverage_against_a_profile(covlap, profile, swap):
    covlap.write("a.c", "\n" * 30)
    covlap.write("tests.info", tracefile({"f": [1, 1, 0], "g": [0, 0]}))
    covlap.write(
        "perf.txt", perf_script([("f", 11, 40), ("f", 12, 20), ("g", 21, 30), ("libc", None, 10)])
    )
    covlap.write("llvm.prof", "f:0:0\n 1: 40\n 2: 20\ng:0:0\n 1: 30\nlibc:0:0\n 1: 10\n")
    tables = covlap.tables("overlap", *["tests.info", profile][:: -1 if swap else 1])
    assert figures(tables) == {
        "in_tested_functions": 60,
        "in_untested_functions": 30,
        "in_unmatched_functions": 10,
        "tested_of_matched_functions": pytest.approx(100 * 60 / 90),
        "in_tested_lines": 40,
        "in_untested_lines": 50,
        "in_unmatched_lines": 10,
        "tested_of_matched_lines": pytest.approx(100 * 40 / 90),
        "profile_total": 100,
    }
    assert [(row["name"], row["line"]) for row in tables["untested_functions"]] == [("g", 20)]
    assert [(row["line"], row["self"]) for row in tables["untested_lines"]] == [(21, 30), (12, 20)]


def test_three_inputs_give_a_matrix(covlap):
    for name, text in {"a": "f 1\ng 1\n", "b": "f 5\ng 5\n", "c": "f 1\nh 1\n"}.items():
        covlap.write(name, text)
    tables = covlap.tables("overlap", "a", "b", "c")
    assert [[row[f"similarity_{k}"] for k in range(3)] for row in tables["matrix"]] == [
        [100, 100, 50],
        [100, 100, 50],
        [50, 50, 100],
    ]
    similar = [row for row in tables["program"] if row["metric"] == "similarity"]
    assert [(row["test"], row["value"]) for row in similar] == [("b", 100), ("c", 50)]
    assert [row["test"] for row in tables["functions"]] == ["b", "b", "c", "c", "c"]
    rows = csv.DictReader(io.StringIO(covlap("overlap", "a", "b", "c", "--format=csv").stdout))
    assert [row["input"] for row in rows] == ["a", "b", "c"]


def test_a_list_of_profiles_is_their_sum_in_any_order(covlap):
    again = covlap.write("again.prof", (SAMPLE / "base.prof").read_text())
    parts = [SAMPLE / "base.prof", SAMPLE / "test.prof", again]
    covlap.write("sum.prof", "".join(part.read_text() for part in parts))
    for order in (parts, sorted(parts)):
        covlap.write("list", "".join(f"{part}\n" for part in order))
        assert figures(covlap.tables("overlap", "@list", "sum.prof"))["sample_overlap"] == 100


@pytest.mark.parametrize("format", ["text", "csv", "json", "markdown", "llvm"])
@pytest.mark.parametrize(
    "zero, other",
    [
        ("f:0:0\n 1: 0\n", "f:0:0\n 1: 4\n"),
        ("f:0:0\n", "f:0:0\n"),
        (":ir\n", ":ir\nf\n1\n1\n4\n"),
        (tracefile({"f": [0]}), tracefile({"f": [2]})),
    ],
    ids=["samples", "both", "instrumented", "coverage"],
)
def test_zero_totals_have_no_similarity(covlap, zero, other, format):
    covlap.write("zero", zero)
    covlap.write("other", other)
    result = covlap("overlap", "zero", "other", "other", "--format", format)
    assert "no counts" in result.stderr
    assert not re.search(r"\b(nan|inf)\b", result.stdout, re.I)
    if format == "llvm":
        assert re.match(r"Sum of (sample|edge) counts for profile zero is 0\.\n", result.stdout)
    if format == "json":
        assert covlap.tables("overlap", "zero", "other")["program"][0]["value"] is None


def test_nothing_in_common(covlap):
    covlap.write("a", "f:0:0\n 1: 4\n")
    covlap.write("b", "g:0:0\n 1: 4\n")
    assert "no function in common" in covlap("overlap", "a", "b", "--strict").stderr
    program = figures(covlap.tables("overlap", "a", "b"))
    assert (program["similarity"], program["base_unique"], program["test_unique"]) == (0, 100, 100)


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ([SAMPLE / "base.prof", SAMPLE / "cs-test.prof"], 1, "probe-based"),
        ([SAMPLE / "base.prof", "cs.prof"], 1, "context-sensitive"),
        ([INSTR / "base.proftext", INSTR / "fe-test.proftext"], 1, "front-end"),
        ([INSTR / "base.proftext", SAMPLE / "base.prof"], 1, "cannot compare an LLVM instr"),
        ([INSTR / "base.proftext", "a.info"], 1, "--binary"),
        (["--sample", INSTR / "base.proftext", INSTR / "base.proftext"], 1, "--sample"),
        (["--instr", "cs.prof", "cs.prof"], 1, "--instr"),
        (["--format=llvm", "a.info", "cs.prof"], 1, "no report"),
        (["empty", "cs.prof"], 1, "empty"),
        (["--sample", "--instr", "cs.prof", "cs.prof"], 2, "exclude each other"),
        (["cs.prof"], 2, "TEST"),
    ],
)
def test_refusals_say_why_and_keep_the_output(covlap, arguments, status, cause):
    covlap.write("cs.prof", "[f]:0:0\n 1: 4\n")
    covlap.write("a.info", tracefile({"f": [1]}))
    covlap.write("empty", "")
    output = covlap.write("out", "earlier")
    assert cause in covlap("overlap", *arguments, "-o", "out", status=status).stderr
    assert output.read_text() == "earlier"


def test_names_cannot_drive_a_terminal(covlap):
    covlap.write("a", "f\x1b[2J:0:0\n 1: 4\n")
    for format in ("text", "llvm"):
        text = covlap("overlap", "a", "a", "--value-cutoff=0", "--format", format).stdout
        assert "[2J" in text and "\x1b" not in text


def test_inlined_lines_of_another_file_are_other_blocks(covlap):
    own, inlined = perf_script([("f", 9, 10)]), perf_script([("f", 9, 10)]).replace("a.c", "a.h")
    covlap.write("own.txt", own)
    covlap.write("inlined.txt", inlined + inlined.replace(":9", ":2"))
    tables = covlap.tables("overlap", "own.txt", "inlined.txt")
    assert figures(tables)["similarity"] == 0
    assert [(row["file"], row["line"]) for row in tables["functions"]] == [("a.c", 9)]


def test_people_see_contexts_demangled(covlap):
    covlap.write("a", "[_ZN1a1bEv:3.1 @ _Z1fi]:0:0\n 1: 4\n")
    assert re.search(r"f\(int\) +a::b\(\):3\.1$", covlap("overlap", "a", "a").stdout, re.M)
    assert covlap.tables("overlap", "a", "a")["functions"][0]["context"] == "_ZN1a1bEv:3.1 @ _Z1fi"


@pytest.mark.parametrize("command", [["overlap"], ["diff"], ["diff", "--sort", "srcline"]])
def test_a_bare_file_name_links_only_to_a_file_that_has_the_function(covlap, command):
    """A library's a.c, in which `copy` was sampled, is not the project's."""
    covlap.write("src/a.c", "int Queue::pick() {\n  copy_all();\n  return 1;\n}\n")
    for name, period in ("base", 10), ("test", 30):
        covlap.write(name, perf_script([("_ZN5Queue4pickEv", 2, period), ("copy", 3, 50)]))
    covlap(*command, "base", "test", "--html", "site")
    page = (covlap.folder / "site" / "index.html").read_text()
    assert set(re.findall(r'href="[^"]*a\.c[^"#]*#L(\d+)"', page)) == {"2"}


@pytest.mark.parametrize("command", ["overlap", "diff"])
def test_people_get_very_long_names_shortened(covlap, command):
    name = "take<" + ", ".join(["Argument"] * 20) + ">"
    covlap.write("a.folded", f"main;{name} 3\n")
    assert "take<…>" in covlap(command, "a.folded", "a.folded", "--html", "site").stdout
    page = (covlap.folder / "site" / "index.html").read_text()
    assert re.search(r"<td[^>]*>take&lt;…&gt;\s*<", page)
    assert name in covlap(command, "a.folded", "a.folded", "--format", "json").stdout


def test_report_says_that_llvm_counters_need_their_program(covlap):
    counters = INSTR / "base.proftext"
    assert "--binary" in covlap("report", counters, status=1).stderr
    covlap.write("a.info", tracefile({"f": [1]}))
    assert "[unused-llvm-counters]" in covlap("report", "a.info", counters).stderr
    assert "--binary" not in covlap("report", counters, "--baseline", counters).stderr
