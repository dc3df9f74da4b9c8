"""Seeded properties that hold across formats and commands."""

import random
from collections import Counter
from xml.etree import ElementTree

import pytest

from reports import files, functions, lines

pytestmark = pytest.mark.parametrize("seed", range(3))

PATHS = ["/s/a.c", "/s/b c.c", "/s/é/<&>.c"]
SYMBOLS = ["main", "_Z1fIiEvv", "g<a, b>", 'operator""_x']


def random_tracefile(chance):
    """Every format can hold it: functions stay in place, and each branch is on a counted line."""
    text = ""
    for path in chance.sample(PATHS, chance.randint(1, 3)):
        records = []
        for number, symbol in enumerate(SYMBOLS):
            hits, start = chance.choice([0, 1, 5]), 10 * number + 1
            records += [f"FN:{start},{symbol}", f"FNDA:{hits},{symbol}", f"DA:{start},{hits}"]
            for line in chance.sample(range(start + 1, start + 9), 4):
                records.append(f"DA:{line},{hits * chance.choice([0, 1, 2**53 + 1])}")
                records += [
                    f"BRDA:{line},0,{arm},{chance.choice([0, hits]) if hits else '-'}"
                    for arm in range(chance.choice([0, 2, 3]))
                ]
        text += "\n".join([f"SF:{path}", *records, "end_of_record\n"])
    return text


def random_samples(chance):
    return [
        (chance.choices("abcdef", k=chance.randint(1, 7)), chance.randint(1, 999))
        for _ in range(80)
    ]


def folded(samples):
    return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in samples)


def perf_script(samples):
    return "".join(
        f"app {weight % 3 + 1} 1.{number:06}: {weight} cycles:\n"
        + "".join(f"\t{ord(name):x}00 {name}+0x0 (/bin/app)\n" for name in reversed(stack))
        + "\n"
        for number, (stack, weight) in enumerate(samples)
    )


def random_folded(chance):
    return folded(random_samples(chance))


def random_perf_script(chance):
    return perf_script(random_samples(chance))


def random_sample_profile(chance):
    text = ""
    for name in "abcdef":
        counts = {line: chance.randint(1, 999) for line in chance.sample(range(9), 4)}
        text += f"{name}:{sum(counts.values())}:1\n"
        text += "".join(f" {line}: {count}\n" for line, count in counts.items())
    return text


def random_instrumented_profile(chance):
    return ":ir\n" + "".join(
        f"{name}\n7\n3\n" + "".join(f"{chance.randint(1, 999)}\n" for _ in range(3)) + "\n"
        for name in "abcdef"
    )


def shards(covlap, seed, generate):
    chance = random.Random(seed)
    return [covlap.write(f"shard{number}", generate(chance)) for number in range(4)]


@pytest.mark.parametrize(
    "form, generate",
    [
        ("lcov", random_tracefile),
        ("lcov2", random_tracefile),
        ("json", random_tracefile),
        ("folded", random_folded),
    ],
)
def test_shards_read_back_and_merge_in_any_order_and_grouping(covlap, seed, form, generate):
    a, b, c, d = shards(covlap, seed, generate)
    merge = ("merge", "--format", form)
    whole = covlap(*merge, a, b, c, d).stdout
    covlap(*merge, d, b, "-o", "db")
    covlap(*merge, "db", a, "-o", "dba")
    assert covlap(*merge, c, "dba").stdout == whole != (covlap.folder / "dba").read_text()
    assert covlap(*merge, "-", input=whole).stdout == whole


def branch_ratios(file):
    found = Counter(arm["line"] for arm in file["branches"])
    taken = Counter(arm["line"] for arm in file["branches"] if arm["hits"])
    return {line: (taken[line], found[line]) for line in found}


def capped(value):
    return (
        tuple(map(capped, value)) if isinstance(value, tuple) else value and min(value, 2**31 - 1)
    )


def essentials(covlap, *inputs):
    return {
        name: (file["path"], lines(file), functions(file), branch_ratios(file))
        for name, file in files(covlap, *inputs).items()
    }


@pytest.mark.parametrize("form", ["lcov", "lcov2", "json", "cobertura"])
def test_every_coverage_format_reads_back(covlap, seed, form):
    inputs = shards(covlap, seed, random_tracefile)
    covlap("merge", *inputs, "--format", form, "-o", "out")
    expected = essentials(covlap, *inputs)
    if form == "cobertura":  # its readers take 32 bits
        for _, *tables in expected.values():
            for table in tables[:2]:
                table.update({key: capped(value) for key, value in table.items()})
    assert essentials(covlap, "out") == expected


def test_sonarqube_holds_each_line_and_ratio(covlap, seed):
    """covlap has no reader for it."""
    inputs = shards(covlap, seed, random_tracefile)
    root = ElementTree.fromstring(covlap("merge", *inputs, "--format", "sonarqube").stdout)
    written = {
        (file.get("path"), int(line.get("lineNumber"))): (
            line.get("covered") == "true",
            (int(line.get("coveredBranches", 0)), int(line.get("branchesToCover", 0))),
        )
        for file in root
        for line in file
    }
    assert written == {
        (path, line): (hits > 0, ratios.get(line, (0, 0)))
        for path, counts, _, ratios in essentials(covlap, *inputs).values()
        for line, hits in counts.items()
    }


@pytest.mark.parametrize("write", [folded, perf_script])
def test_self_weights_add_up_to_the_total(covlap, seed, write):
    samples = random_samples(random.Random(seed))
    path = covlap.write("profile", write(samples))
    for view in ["--view", "flat"], ["--view", "tree"], ["--view", "tree", "--threads"]:
        rows = next(iter(covlap.tables("profile", path, *view).values()))
        assert sum(row["self"] for row in rows) == sum(weight for _, weight in samples)
        assert sum(row["self_percent"] for row in rows) == pytest.approx(100)


@pytest.mark.parametrize(
    "generate, metrics",
    [
        (random_folded, ["similarity", "sample_overlap", "function_overlap"]),
        (random_perf_script, ["similarity", "sample_overlap", "function_overlap"]),
        (random_sample_profile, ["similarity", "sample_overlap", "hot_block_overlap"]),
        (random_tracefile, ["similarity", "sample_overlap", "hot_block_overlap"]),
        (random_instrumented_profile, ["edge_overlap"]),
    ],
)
def test_a_run_overlaps_itself_fully_and_another_less(covlap, seed, generate, metrics):
    def figures(base, test):
        rows = covlap.tables("overlap", base, test)["program"]
        return [row["value"] for row in rows if row["metric"] in metrics]

    one, other, *_ = shards(covlap, seed, generate)
    assert figures(one, one) == [100] * len(metrics)
    assert figures(one, other) == pytest.approx(figures(other, one))
    assert figures(one, other)[0] < 100
