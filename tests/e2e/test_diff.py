"""covlap diff, against perf diff and against its own definitions."""

import gzip
import random
import re
import shlex

import pytest

from perf_data import recording_of_file
from support import DATA, need, run

DIFF = DATA / "diff"
A, B = (DATA / "profiles" / f"{name}.perf-script.txt.gz" for name in "ab")
RECORDINGS = {"a.data": A, "b.data": B, "c.data": DIFF / "c.perf-script.txt.gz"}
BRANCHES = [DIFF / "branches-base.txt.gz", DIFF / "branches-test.txt.gz"]
COMMANDS = dict(line.split(": perf diff ") for line in
                (DIFF / "commands.txt").read_text().splitlines())
KEYS = {"Shared Object": "dso", "Symbol": "symbol", "Command": "comm"}
VALUES = {"Baseline": "baseline_percent", "Base period": "baseline_period", "Period": "period_{}",
          "Formula": "formula_{}", "Delta": "value_{}", "Delta Abs": "value_{}",
          "Ratio": "value_{}", "Weighted diff": "value_{}"}


def perf_rows(text):
    """Each row of perf's table, as its title -> its cell."""
    lines = text.splitlines()
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    heading = next(line for line in lines if line.startswith("# Baseline"))
    if ";" in heading:
        cells = [line.split(";") for line in [heading[2:]] + rows]
    else:
        starts = [dots.start() for dots in re.finditer(r"\.+", lines[lines.index(heading) + 1])]
        cells = [[line[start:end] for start, end in zip(starts, starts[1:] + [None])]
                 for line in [heading] + rows]
    titles = [title.strip() for title in cells[0]]
    return [{title: re.sub(r"^\[.\] ", "", cell.strip()) for title, cell in zip(titles, row)}
            for row in cells[1:]]


def as_perf_prints(title, value):
    if title == "Baseline" or title.startswith("Delta"):
        return f"{value:{'+' * (title != 'Baseline')}.2f}"
    return f"{value:.6f}" if title == "Ratio" else str(value)


def check_against_perf(ours, theirs, ignored=()):
    """Every cell that perf prints, and the order of the rows that it orders by a value."""
    keys = [title for title in theirs[0] if title in KEYS]
    index = {tuple(row[KEYS[title]] for title in keys): row for row in ours}
    assert len(index) == len(ours) == len(theirs)
    places = []
    for row in theirs:
        mine = index[tuple(row[title] for title in keys)]
        for heading, cell in row.items():
            title, _, side = heading.partition("/")
            if title in KEYS or title in ignored:
                continue
            value = mine[VALUES[title].format(side or 1)]
            if cell not in ("", "N/A"):
                assert as_perf_prints(title, value) == cell.rstrip("%"), (row, heading)
            elif title.startswith("Delta") and mine["baseline_percent"] is not None:
                assert value == -mine["baseline_percent"]
            elif title not in ("Period", "Formula"):
                assert value is None
        if row.get("Delta", row.get("Delta Abs", row.get("Delta/1"))) != "":
            places.append(ours.index(mine))
    assert places == sorted(places)


def diff(covlap, *arguments):
    return covlap.tables("diff", *arguments)["diff"]


def values(covlap, *arguments):
    return {row["symbol"]: row["value_1"] for row in diff(covlap, *arguments)}


def script(covlap, name, *samples, event="cpu-clock", module="app"):
    """perf script text of (function, how many samples)."""
    lines = [f"app 1 1.000000: 10 {event}: 1 {function}+0x1 (/bin/{module})\n" * count
             for function, count in samples]
    return covlap.write(name, "".join(lines))


@pytest.mark.parametrize("name", COMMANDS)
def test_values_and_order_equal_those_of_perf(covlap, name):
    words = shlex.split(COMMANDS[name].replace("-o ", "--order "))
    words = [RECORDINGS.get(word, word) for word in words]
    ignored = ("Baseline", "Formula") if "-b" in words else ()
    check_against_perf(diff(covlap, *words), perf_rows((DIFF / name).read_text()), ignored)


def test_recordings_give_what_the_installed_perf_diff_does(covlap):
    perf, folder = need("perf"), covlap.folder
    source = "void first(void) {} void second(void) {} void third(void) {} int main(void) {}"
    run(need("gcc", "cc"), "-fPIE", "-pie", "-o", "app", covlap.write("app.c", source), cwd=folder)
    symbols = map(str.split, run("nm", "--defined-only", "app", cwd=folder).stdout.splitlines())
    starts = {name: int(address, 16) for address, _, name in symbols}
    for name, work in (("a.data", {"first": 2003, "second": 1009, "main": 53}),
                       ("b.data", {"first": 811, "second": 2027, "third": 997, "main": 41})):
        periods = {starts[function]: period for function, period in work.items()}
        covlap.write(name, recording_of_file(folder / "app", periods))
    for method in ("delta", "ratio", "wdiff:2,3"):
        words = ["-c", method, "-p", "-S", "first,second,third", "a.data", "b.data"]
        theirs = perf_rows(run(perf, "diff", *words, cwd=folder).stdout)
        check_against_perf(diff(covlap, *words), theirs)


def test_baseline_only_keeps_the_full_total(covlap):
    mix = diff(covlap, "-b", "-F", A, B)[0]
    assert mix["baseline_percent"] == pytest.approx(45.64, abs=0.005)
    assert mix["formula_1"] == "(115000000 * 100 / 315000000) - (136000000 * 100 / 298000000)"


def test_a_vanished_function_ranks_by_its_loss(covlap):
    rows = diff(covlap, A, B)
    assert rows[1]["symbol"] == "geo::Grid<int, 200>::sort"
    assert sum(row["value_1"] for row in rows) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("inclusive", [False, True])
def test_random_stacks_follow_the_definition(covlap, inclusive):
    chance = random.Random(3)
    paths, shares = [], []
    for name in "ab":
        stacks = [(chance.choices("fghijk", k=chance.randint(1, 6)), chance.randint(1, 99))
                  for _ in range(60)]
        paths.append(covlap.write(name, "".join(f"{';'.join(s)} {w}\n" for s, w in stacks)))
        total = sum(weight for _, weight in stacks)
        shares.append({f: 100 * sum(w for s, w in stacks if f in (s if inclusive else s[-1:]))
                       / total for f in "fghijk"})
    assert values(covlap, *paths, *["--inclusive"] * inclusive) == pytest.approx(
        {f: shares[1][f] - shares[0][f] for f in "fghijk"})


def test_noise_depends_on_the_number_of_samples(covlap):
    for scale, noise in ((1, True), (100, False)):
        base = script(covlap, "a", ("f", 10 * scale), ("g", 10 * scale))
        other = script(covlap, "b", ("f", 12 * scale), ("g", 8 * scale))
        for method in ("delta", "ratio"):
            assert {row["noise_1"] for row in diff(covlap, base, other, "-c", method)} == {noise}
    folded = covlap.write("c", "f 1\ng 2\n")
    assert {row["noise_1"] for row in diff(covlap, base, folded)} == {None}


def test_the_gate_fails_only_above_its_limit(covlap):
    paths = covlap.write("a", "f 1\ng 9\n"), covlap.write("b", "f 4\ng 6\n")
    covlap("diff", *paths, "--fail-above", 30)
    result = covlap("diff", *paths, "--fail-above", "29.9%", status=3)
    assert "+30.00" in result.stdout and "f grew by 30.00 points" in result.stderr
    covlap("diff", *paths, "--fail-above", 1, "-S", "g")


def test_mangled_names_stay_and_pair_with_demangled_ones(covlap):
    mangled = DATA / "profiles" / "a.mangled.perf-script.txt.gz"
    assert values(covlap, mangled, B) == values(covlap, A, B)
    rows = diff(covlap, mangled, mangled, "-S", "geo::fib")
    assert [(row["symbol"][:9], row["name"][:9]) for row in rows] == [("_ZN3geo3f", "geo::fib(")]


def test_people_see_parameters_only_for_overloads(covlap):
    path = covlap.write("a", "_Z1fi 3\n_Z1fd 2\n_Z1gi 1\n")
    lines = covlap("diff", path, path, "-t", ";").stdout.splitlines()
    assert [line.split(";")[-1] for line in lines[1:]] == ["f(int)", "f(double)", "g"]


def test_filters_take_lists_and_files(covlap):
    names = ["geo::Grid<int, 200>::sort", "mix"]
    listed = covlap.write("names", "\r\n".join(names))
    for argument in (",".join(names), f"file://{listed}"):
        assert list(values(covlap, A, B, "-S", argument, "--strict")) == names
    assert [row["period_1"] for row in diff(covlap, A, B, "-C", "pool 1: io 22")] == [34000000]
    assert "--symbols nobody" in covlap("diff", A, B, "-S", "nobody").stderr


def test_a_separator_gives_only_rows(covlap):
    lines = covlap("diff", A, B, "-t", ";", "-p").stdout.splitlines()
    assert len(lines) == 14 and len({line.count(";") for line in lines}) == 1
    assert lines[3].split(";")[:3] == ["136000000", "45.64%", "115000000"]


def test_events_pair_by_what_they_count(covlap):
    clock = script(covlap, "clock", ("f", 1))
    faults = script(covlap, "faults", ("f", 1), ("g", 1), event="page-faults/period=8/u")
    both = covlap.write("both", clock.read_text() + faults.read_text().replace("/period=8/u", ""))
    assert [(row["event"], row["value_1"]) for row in diff(covlap, both, faults)] == [
        ("cpu-clock", None), ("page-faults", 0), ("page-faults", 0)]
    assert "no event in common" in covlap("diff", clock, faults, status=1).stderr
    assert values(covlap, clock, faults, "--event", "cpu-clock", "--event", "page-faults") == {
        "f": -50, "g": 50}


def tracefile(covlap, name, source="a.c", **hits):
    records = "".join(f"FN:{line},{f}\nFNDA:{count},{f}\nDA:{line},{count}\n"
                      for line, (f, count) in enumerate(hits.items(), 1))
    return covlap.write(name, f"SF:{source}\n{records}end_of_record\n")


def test_coverage_compares_hits_by_function(covlap):
    base = tracefile(covlap, "a.info", f=1, g=3, h=0)
    other = tracefile(covlap, "b.info", f=6, g=2, h=2)
    assert values(covlap, base, other) == {"f": 35, "g": -55, "h": 20}
    assert values(covlap, base, other, "-c", "wdiff:1,1") == {"f": 5, "g": -1, "h": 2}
    assert values(covlap, base, other, "-c", "ratio") == {"f": 6, "g": 2 / 3, "h": None}
    moved = tracefile(covlap, "c.info", source="elsewhere/a.c", f=6, g=2, h=2)
    assert values(covlap, base, moved) == values(covlap, base, other)


def test_instrumented_profiles_compare_their_counters(covlap):
    paths = [covlap.write(name, f":ir\nf\n1\n2\n{n}\n1\n\ng\n2\n1\n6\n")
             for name, n in (("a.proftext", 1), ("b.proftext", 5))]
    assert values(covlap, *paths) == {"f": 25, "g": -25}


def test_counters_compare_totals_and_rates(covlap):
    base = covlap.write("a", "1.0,10,,cs,9,100.00\n1.0,<not supported>,,cycles,0,100.00\n")
    other = covlap.write("b", "2.0,10,,cs,9,100.00\n2.0,7,,cycles,9,100.00\n4.0,5,,cs,9,100.00\n")
    keys = "symbol", "baseline_period", "period_1", "value_1", "baseline_rate", "rate_1"
    assert [[row[key] for key in keys] for row in diff(covlap, base, other)] == [
        ["cs", 10, 15, 5, 10, 3.75], ["cycles", None, 7, None, None, 3.5]]
    assert values(covlap, base, other, "-c", "ratio", "-b") == {"cs": 1.5}
    assert "cs grew by 50.00%" in covlap("diff", base, other, "--fail-above", 49, status=3).stderr


def block_lines(covlap, *arguments):
    rows = covlap.tables("diff", "-c", "cycles", "--cycles-hist", *arguments)["blocks"]
    return sorted("\t".join([
        row["symbol"], hex(row["start"]), hex(row["end"]), str(row["baseline_cycles"] or ""),
        str(row["cycles"]), str(row["cycles_diff"]),
        f"±{row['spread_percent']:5.1f}% {row['hist']}" if row["hist"] else ""]) for row in rows)


def test_cycles_equal_the_separate_computation(covlap):
    expected = sorted((DIFF / "cycles.computed.tsv").read_text("utf-8").splitlines()[1:])
    assert block_lines(covlap, *BRANCHES) == expected
    assert block_lines(covlap, *BRANCHES, "-b") == [
        line for line in expected if line.split("\t")[3]]
    chained = [covlap.write(path.stem, re.sub(r"(?m)^ *(.*:HG: ) *(.*? \(.*?\))", r"\1\n\t\2\n",
                                              gzip.decompress(path.read_bytes()).decode()))
               for path in BRANCHES]
    assert block_lines(covlap, *chained) == expected


@pytest.mark.parametrize("method", ["delta", "ratio", "wdiff:-9223372036854775807,9"])
def test_zero_totals_and_strangers_give_finite_results(covlap, method):
    zero, some = tracefile(covlap, "zero", f=0), tracefile(covlap, "some", f=2**64 - 1)
    stranger = tracefile(covlap, "stranger", g=1)
    for pair, notice in (((zero, some), "total of zero"), ((some, zero), "total of zero"),
                         ((zero, zero), "total of zero"), ((some, stranger), "nothing in common")):
        result = covlap("diff", *pair, "-c", method, "-F", "--format", "csv")
        assert notice in result.stderr and not re.search(r"(?i)nan|inf", result.stdout)


@pytest.mark.parametrize("words, status, cause", [
    (["-c", "wdiff:0,1"], 2, "two whole weights"),
    (["-c", "ratio:2"], 2, "-c takes"),
    (["-s", "cpu"], 2, "--sort takes"),
    (["--order", 2], 2, "from 0 to 1"),
    (["--cycles-hist"], 2, "needs -c cycles"),
    (["-c", "cycles"], 1, "no branch stacks"),
    (["-s", "srcline"], 1, "no sampled source lines"),
    (["--event", "cycles"], 1, "cpu-clock"),
    ([DATA / "counters" / "stat.csv"], 1, "holds a sampled profile, and"),
])
def test_what_cannot_be_done_says_why(covlap, words, status, cause):
    assert cause in covlap("diff", A, B, *words, status=status).stderr
