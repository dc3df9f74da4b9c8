"""`covlap profile` and the folded export, against perf's and pprof's own results."""

import gzip
import random
import re
from collections import Counter

import pytest

from fresh_recordings import SPIN, record_with_perf
from support import DATA, need, run

PROFILES = DATA / "profiles"
REPORT_ROW = re.compile(r"\s*([\d.]+)%\s+([\d.]+)%.*\[[.k]\] (.*?)\s*$")


def text_of(name):
    data = (PROFILES / name).read_bytes()
    return (gzip.decompress(data) if name.endswith(".gz") else data).decode()


def flat(covlap, *arguments, **options):
    return covlap.tables("profile", *arguments, **options)["functions"]


def weights(rows):
    return {row["name"]: (row["self"], row["inclusive"]) for row in rows}


def perf_shares(report):
    """perf gives each unresolved address a row, and covlap each module, so those are left out."""
    rows = (REPORT_ROW.match(line) for line in report.splitlines())
    return sorted((row[3], row[1], row[2]) for row in rows if row and not row[3].startswith("0"))


def our_shares(rows, key="name"):
    return sorted(
        (
            row[key] + (" (inlined)" if row["inlined"] else ""),
            f"{row['inclusive_percent']:.2f}",
            f"{row['self_percent']:.2f}",
        )
        for row in rows
        if row["name"] != "[unknown]"
    )


@pytest.mark.parametrize("name", ["a", "b"])
def test_shares_equal_perf_report(covlap, name):
    rows = flat(covlap, PROFILES / f"{name}.perf-script.txt.gz")
    assert our_shares(rows) == perf_shares(text_of(f"{name}.report-children.txt"))


@pytest.mark.parametrize("name", ["inlined", "inlined-srcline"])
def test_inlined_frames_have_no_self_weight(covlap, name):
    rows = flat(covlap, PROFILES / f"{name}.perf-script.txt")
    # perf's text has no real frame at this address, so the inlined one stands for it.
    report = text_of("inlined.report-children.txt").replace("_impl (inlined)", "_impl")
    assert our_shares(rows) == perf_shares(report)


@pytest.mark.parametrize("name", ["a", "b"])
def test_folded_export_equals_stackcollapse(covlap, name):
    result = covlap("merge", PROFILES / f"{name}.perf-script.txt.gz", "--format", "folded")
    assert sorted(result.stdout.splitlines()) == sorted(text_of(f"{name}.folded").splitlines())


def test_folded_export_weighs_unequal_periods(covlap):
    path = PROFILES / "irregular.constructed.perf-script.txt"
    assert covlap("merge", path, "--format", "folded").stdout.splitlines() == [
        ":-1;do_exit 30",
        "C2_Compiler_7;std::function<void (int)>::operator();ns::operator/;"
        "Ljava/lang/String:::hashCode 10",
        "app;[unknown] 20",
        "app;parse.cold;memcpy@plt 40",
    ]


@pytest.mark.parametrize(
    "name, samples",
    [("no-callchain", 57), ("no-callchain-srcline", 57), ("stripped", 27), ("side-band", 39)],
)
def test_every_sample_counts(covlap, name, samples):
    rows = flat(covlap, PROFILES / f"{name}.perf-script.txt", "--event", "cpu-clock")
    assert sum(row["self_samples"] for row in rows) == samples


def test_irregular_lines(covlap):
    rows = flat(covlap, PROFILES / "irregular.constructed.perf-script.txt", "--threads")
    assert {(r["thread"], r["name"], r["module"], r["self"]) for r in rows} == {
        ("C2 Compiler 7 (322)", "Ljava/lang/String;::hashCode", "perf-310.map", 10),
        ("C2 Compiler 7 (322)", "ns::operator/", "libx.so (deleted)", 0),
        ("C2 Compiler 7 (322)", "std::function<void (int)>::operator()", "app", 0),
        ("app (310)", "[unknown]", None, 20),
        (":-1 (-1)", "do_exit", "[kernel.kallsyms]", 30),
        ("app (310)", "memcpy@plt", "app", 40),
        ("app (310)", "parse.cold", "app", 0),
    }


def test_events_stay_apart(covlap):
    path = PROFILES / "two-events-header.perf-script.txt"
    events = covlap.tables("profile", path)["events"]
    assert [(event["name"], event["samples"], event["weight"]) for event in events] == [
        ("page-faults/period=8/u", 6, 48),
        ("cpu-clock/period=3000000/", 39, 117000000),
    ]
    assert "--event" in covlap("profile", path).stderr
    rows = flat(covlap, path, "--event", "cpu-clock")
    assert sum(row["self_ms"] for row in rows) == pytest.approx(117)
    assert "page-faults" in covlap("profile", path, "--event", "cycles", status=1).stderr


def test_tracepoints_have_free_text(covlap):
    text = (
        "app 7 [000] 1.000001: sched:sched_switch: prev_comm=app ==> next_comm=x (y)\n"
        "\tffffffff81000010 schedule+0x10 ([kernel.kallsyms])\n\n"
        "app 7 [000] 1.000002: sched:sched_switch: 12 of them\n"
    )
    assert weights(flat(covlap, "-", input=text)) == {"schedule": (1, 1), "[unknown]": (1, 1)}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.expandtabs(),
        lambda text: re.sub(" +\n", "\n", text),
        lambda text: text.replace("\n", " \n"),
        lambda text: text.rstrip(),
    ],
)
@pytest.mark.parametrize("name", ["inlined.perf-script.txt", "inlined-srcline.perf-script.txt",
                                  "no-callchain-srcline.perf-script.txt", "a.folded"])
def test_as_editors_save_it(covlap, name, change):
    changed = covlap.write("changed", change(text_of(name)))
    assert flat(covlap, changed) == flat(covlap, PROFILES / name)


def test_remembered_stacks_count_like_new_ones(covlap):
    """The text is long enough for samples to straddle the reader's blocks."""
    once = weights(flat(covlap, PROFILES / "b.perf-script.txt.gz"))
    many = weights(flat(covlap, "-", input=text_of("b.perf-script.txt.gz") * 40))
    assert many == {name: (40 * own, 40 * inclusive) for name, (own, inclusive) in once.items()}


SAMPLE = "app 1 1.000001: 5 cycles:\n\t10 f+0x1 (/app)\n\t20 main+0x1 (/app)\n\n"


@pytest.mark.parametrize(
    "text, line",
    [
        (SAMPLE * 3 + "app 1 1.000001: 5 cycles:\n\t10 f+0x1 (/ap", 14),
        (SAMPLE * 3 + "app 1 1.000001: 5 cyc", 13),
        (SAMPLE + "\t10 f+0x1 (/app)\n", 5),
        (SAMPLE + "app 1 1.000001: 5 cycles:\n\tzz f (/app)\n", 6),
        (SAMPLE + "app 1 1.000001: 99999999999999999999999 cycles:\n", 5),
        (SAMPLE + "app 1 1.0: 5 cycles: 7f10 [unknown] (//anon) 10 f+0x1 (/app)\n", 5),
        (SAMPLE + "worker 2   738 cycles: 10 f+0x1 (/app)\n", 5),
        ("My profile\n" + SAMPLE, 1),
        ("main;f 2\rmain;g 3\r", 1),
        ("main;f 2\nmain;g\n", 2),
        ("main;f 2\nmain;g -1\n", 2),
        ("main;f 2\nmain;g 1,5\n", 2),
    ],
)
def test_malformed_text_names_its_line(covlap, text, line):
    assert f"bad:{line}: " in covlap("profile", covlap.write("bad", text), status=1).stderr


def test_recursion_and_duration(covlap):
    rows = flat(covlap, PROFILES / "example.constructed.folded", "--duration", "100ms")
    assert [(r["name"], r["self"], r["inclusive"], r["inclusive_ms"]) for r in rows] == [
        ("main", 0, 10, 100), ("f", 6, 6, 60), ("g", 4, 5, 50),
    ]
    assert flat(covlap, PROFILES / "example.constructed.folded")[0]["inclusive_ms"] is None


@pytest.mark.parametrize("command", ["profile", "report"])
@pytest.mark.parametrize("duration", ["soon", "0", "-1s", "1e300h"])
def test_a_bad_duration_is_bad_usage_whatever_the_input(covlap, command, duration):
    for given in PROFILES / "a.folded", "missing.folded":
        assert "--duration" in covlap(command, given, "--duration", duration, status=2).stderr


def test_tree_and_filters(covlap):
    def tree(*options):
        path = PROFILES / "example.constructed.folded"
        rows = covlap.tables("profile", path, "--view", "tree", *options)["tree"]
        return [(row["depth"], row["name"], row["self"], row["inclusive"]) for row in rows]

    assert tree() == [
        (0, "main", 0, 10), (1, "f", 2, 6), (2, "f", 3, 3), (2, "g", 0, 1), (3, "f", 1, 1),
        (1, "g", 4, 4),
    ]
    assert tree("--ignore", "^g$") == [(0, "main", 0, 5), (1, "f", 2, 5), (2, "f", 3, 3)]
    assert tree("--focus", "^g$", "--ignore", "^f$") == [(0, "main", 0, 4), (1, "g", 4, 4)]


def test_long_names_are_shortened_for_people(covlap):
    text = "_ZN5sched17redefined_betweenERKSt6vectorINS_11InstructionESaIS1_EEiii 1\n"
    shown = "\nsched::redefined_between(vector<Instruction> const&, int, int, int) "
    assert shown in covlap("profile", "-", input=text).stdout
    assert "std::allocator<sched::Instruction>" in flat(covlap, "-", input=text)[0]["name"]


def test_folded_conventions(covlap):
    text = "# note\nmain;libc`write;sys_write_[k] 1.5\n\nmain;step 2\t3\nmain;hot_[j] .5\n"
    rows = flat(covlap, "-", input=text)
    assert {row["name"]: (row["self_percent"], row["module"]) for row in rows} == {
        "main": (0, None), "write": (0, "libc"), "sys_write": (30, None), "step 2": (60, None),
        "hot": (10, None),
    }


@pytest.mark.parametrize("text, noticed", [
    ("main;parse 10 12\nmain;emit 0 3\n", True),
    ("# before after\r\nmain;parse\t1.5\t2\r\n", True),
    ("main;step 2 12\nmain;emit 3\n", False),
    ("main;sha256 12\n", False),
])
def test_folded_stacks_with_the_weights_of_two_runs(covlap, text, noticed):
    assert ("[two-weights]" in covlap("profile", "-", input=text).stderr) == noticed


@pytest.mark.parametrize("seed", range(5))
def test_random_stacks_follow_the_definitions(covlap, seed):
    chance = random.Random(seed)
    samples = [
        (chance.choices("abcdef", k=chance.randint(1, 9)), chance.randint(1, 99))
        for _ in range(200)
    ]
    own, inclusive, calls = Counter(), Counter(), Counter()
    for stack, weight in samples:
        own[stack[-1]] += weight
        inclusive.update(dict.fromkeys(stack, weight))
        calls.update(dict.fromkeys(zip(stack, stack[1:]), weight))
    lines = [f"{';'.join(stack)} {weight}\n" for stack, weight in samples]
    parts = [covlap.write(f"{i}.folded", "".join(lines[i::3])) for i in range(3)]

    assert weights(flat(covlap, *parts)) == {f: (own[f], inclusive[f]) for f in inclusive}
    rows = covlap.tables("profile", *parts, "--view", "callers")["callers"]
    related = {(r["relation"], r["function"], r["name"]): r["inclusive"] for r in rows}
    for (caller, callee), weight in calls.items():
        assert related["callee", caller, callee] == related["caller", callee, caller] == weight
    assert len(rows) == len(inclusive) + 2 * len(calls)
    tree = ("--view", "tree", "--format", "csv")
    assert (covlap("profile", *parts, "-j1", *tree).stdout
            == covlap("profile", *reversed(parts), "-j3", *tree).stdout)


def test_deep_stack(covlap):
    depth = 100_000
    frames = "".join(f"\t{i % 7:x}0 f{i % 7}+0x0 (/app)\n" for i in range(depth))
    path = covlap.write("deep", "app 1 1.000001: 5 cycles:\n" + frames)
    assert weights(flat(covlap, path))["f3"] == (0, 5)
    assert "--top 0" in covlap("profile", path, "--view", "tree").stdout
    assert covlap("merge", path, "--format", "folded").stdout.count(";") == depth
    covlap("report", path, "-o", "site")
    for page in ("flame-graph.html", "call-tree.html"):
        text = (covlap.folder / "site" / page).read_text()
        assert "Pruned" in text and len(text) < 200_000


def test_overloads_stay_apart_but_a_rebuilt_function_is_one(covlap):
    def recording(name, *frames):
        return covlap.write(name, "".join(f"app 1 1.0: 1 cycles: {f} (/app)\n" for f in frames))

    old = recording("old", "1010 f+0x0", "1104 g+0x4", "1204 g+0x4")
    new = recording("new", "1050 f+0x0")
    rows = flat(covlap, old, new)
    assert [(row["name"], row["self"]) for row in rows] == [("f", 2), ("g", 1), ("g", 1)]


@pytest.mark.parametrize(
    "name, event, options",
    [("cpu", "cpu", []), ("heap", "alloc_space", []),
     ("heap", "inuse_objects", ["--event", "inuse_objects"])],
)
def test_pprof_equals_go_tool(covlap, name, event, options):
    row = re.compile(r"\s*(\d+)\D*\s+\S+%\s+\S+%\s+(\d+)\D*\s+\S+%\s+(\S+)")
    found = filter(None, map(row.match, text_of(f"{event}.top.txt").splitlines()))
    expected = {match[3]: (int(match[1]), int(match[2])) for match in found if int(match[2])}
    assert expected and weights(flat(covlap, PROFILES / f"{name}.pprof", *options)) == expected


def test_cut_pprof_names_the_offset(covlap):
    whole = gzip.decompress((PROFILES / "cpu.pprof").read_bytes())
    assert flat(covlap, covlap.write("plain", whole)) == flat(covlap, PROFILES / "cpu.pprof")
    assert "cut: byte " in covlap("profile", covlap.write("cut", whole[:-3]), status=1).stderr


@pytest.mark.parametrize("options", [["-g"], ["--per-thread"], ["-g", "-d", "--sample-cpu"]])
def test_fresh_recording(covlap, options):
    covlap.write("spin.h", SPIN)
    source = covlap.write("spin.c", """#include "spin.h"
        SPIN(spin)
        void descend(int depth) { spin(5); if (depth) descend(depth - 1); }
        int main(void) { descend(5); spin(9); }
    """)
    folder = covlap.folder
    run(need("cc"), "-g", "-o", "spin", source, cwd=folder)
    record_with_perf(folder, "-N", "-e", "cpu-clock:u", *options, "./spin")
    rows = flat(covlap, "perf.data")
    if "-g" in options:
        report = run(*"perf report -i perf.data --children --stdio -g none -s sym".split(),
                     cwd=folder)
        theirs = {name: shares for name, *shares in perf_shares(report.stdout)}
        for name in "descend", "spin":
            (row,) = (row for row in rows if row["name"] == name)
            assert [row["inclusive_percent"], row["self_percent"]] == pytest.approx(
                [float(share) for share in theirs[name]], abs=0.0051)
    by_self = flat(covlap, "perf.data", "--by-self")
    assert (by_self[0]["name"], by_self[0]["file"], by_self[0]["line"]) == ("spin", "spin.c", 2)
    assert sorted(map(str, by_self)) == sorted(map(str, rows))
