"""LLVM's profiles, and `covlap overlap --format llvm` against llvm-profdata."""

import gzip
import random
import re

import pytest

from support import DATA, need, run

SAMPLE = DATA / "overlap" / "sample"
INSTR = DATA / "overlap" / "instr"
RECORDED = [
    pytest.param(folder, *line.split(": llvm-profdata "), id=f"{folder.name}-{line.split(':')[0]}")
    for folder in (SAMPLE, INSTR)
    for line in (folder / "commands.txt").read_text().splitlines()
]


@pytest.fixture(scope="module")
def profdata():
    """LLVM 14 lacks value kinds and attributes that the random profiles hold."""
    return need("llvm-profdata-19")


def without_ties(report):
    """LLVM orders rows of equal base weight by its hash table."""
    head, _, table = report.partition("Function name\n")
    rows = table.splitlines()
    return head, [row.split()[6] for row in rows], sorted(rows)


def llvm_report(covlap, *arguments, **options):
    return covlap("overlap", "--format=llvm", *arguments, **options).stdout


@pytest.mark.parametrize("folder, expected, command", RECORDED)
def test_recorded_reports(covlap, folder, expected, command):
    report = covlap(*command.split(), "--format", "llvm", cwd=folder).stdout
    assert without_ties(report) == without_ties((folder / expected).read_text())


def random_count(rng):
    return rng.choice([0, 1, rng.randrange(10), rng.randrange(1000), rng.randrange(10**9)])


def random_record(rng, depth, probes, attributes):
    indent, lines = " " * depth, []
    for _ in range(rng.randrange(6)):
        place = rng.choice(["0", "1", "1.0", "1.1", "2", "2.3", "3", "65526"])
        if depth < 4 and rng.random() < 0.3:
            lines.append(f"{indent}{place}: {rng.choice(['in', 'ns::in(int)'])}:7")
            lines += random_record(rng, depth + 1, probes, attributes)
        else:
            targets = rng.choice(["", "", " f:3", " a b::c:1 g:2"])
            lines.append(f"{indent}{place}: {random_count(rng)}{targets}")
    if probes:
        lines.append(f"{indent}!CFGChecksum: 77")
    if depth > 1 and attributes(depth):
        lines.append(f"{indent}!Attributes: 4")
    return lines


def random_samples(rng, contexts, probes):
    names = ["main", "f", "g", "_ZN1a1bEv", "a.c:h", "k"]
    if contexts:
        names = ["[main]", "[f]", "[main:1 @ f]", "[main:2.1 @ f]", "[main:1 @ f:3.0 @ g]", "[g]"]

    def attributes(depth):
        # Where the contexts of a function disagree, LLVM's hash order decides.
        return depth == 3 if contexts else rng.random() < 0.2

    lines = []
    for name in rng.choices(names, k=rng.randrange(1, 7)):
        lines += [f"{name}:100:1", f" 9: {1 + random_count(rng)}"]
        lines += random_record(rng, 1, probes, attributes)
    return "\n".join(lines) + "\n"


def random_instrumented(rng, flag):
    lines = [flag]
    for name in rng.choices(["main", "f", "g", "a.c:h", "k"], k=rng.randrange(1, 9)):
        variant = rng.choice([0, 0, 0, 0, 1, 2])
        counts = [random_count(rng) for _ in range(2 + variant)]
        lines += [name, "# Func Hash:", [24, 25, 2**60 + 5][variant], len(counts), *counts]
        if name in ("f", "g"):
            kinds = [0, 1, 2]
            lines.append(len(kinds))
            for kind in kinds:
                lines += [kind, 2]
                for _ in range(2):
                    values = [1, 8, 64] if kind == 1 else ["f", "a.c:h", "** External Symbol **"]
                    values = rng.sample(values, k=rng.randrange(4))
                    lines += [len(values), *(f"{value}:{random_count(rng)}" for value in values)]
        lines.append("")
    return "\n".join(map(str, lines))


def random_options(rng):
    cutoff = f"--value-cutoff={rng.choice([0, 500])}"
    return rng.sample(["--function=f", cutoff, "--similarity-cutoff=600000"], k=rng.randrange(4))


@pytest.mark.parametrize("seed", range(8))
def test_random_sample_profiles_agree_with_llvm(covlap, profdata, seed):
    rng = random.Random(seed)
    for _ in range(15):
        for name in ("base", "test"):
            covlap.write(name, random_samples(rng, seed & 1, seed & 2))
        arguments = ["--sample", *random_options(rng), "base", "test"]
        expected = run(profdata, "overlap", *arguments, cwd=covlap.folder).stdout
        expected = re.sub(r"-?nan%", "0.000%", expected)
        assert without_ties(llvm_report(covlap, *arguments)) == without_ties(expected)


@pytest.mark.parametrize("seed", range(3))
def test_random_instrumented_profiles_agree_with_llvm(covlap, profdata, seed):
    rng = random.Random(seed)
    for _ in range(20):
        for name in ("base", "test"):
            covlap.write(name, random_instrumented(rng, [":fe", ":ir", ":csir"][seed % 3]))
        arguments = [*random_options(rng), *["--cs"] * (seed % 3 == 2), "base", "test"]
        expected = run(profdata, "overlap", *arguments, cwd=covlap.folder).stdout
        report = llvm_report(covlap, *arguments)
        # LLVM loses its message about a zero total unless it prints to a terminal.
        assert report == expected if expected else report.startswith("Sum of edge counts")


@pytest.mark.parametrize(
    "folder, suffix, layout",
    [
        (SAMPLE, "prof", "--binary"),
        (SAMPLE, "prof", "--extbinary"),
        (INSTR, "proftext", "--binary"),
    ],
)
def test_binary_profiles_give_the_report_of_their_text(covlap, profdata, folder, suffix, layout):
    names = [f"base.{suffix}", f"test.{suffix}"]
    for name in names:
        kind = "--sample" if folder == SAMPLE else "--instr"
        run(profdata, "merge", kind, layout, folder / name, "-o", covlap.folder / name)
    report = llvm_report(covlap, "--llvm-profdata", profdata, *names)
    assert report == (folder / "default.txt").read_text()


BINARY_LAYOUTS = [("--binary",), ("--extbinary",), ("--extbinary", "--compress-all-sections")]


@pytest.mark.parametrize("layout", BINARY_LAYOUTS)
@pytest.mark.parametrize("tool", ["llvm-profdata", "llvm-profdata-19", "llvm-profdata-22"])
def test_binary_sample_profiles_are_read_without_llvm(covlap, tool, layout):
    rng = random.Random(0)
    for _ in range(8):
        for name in ("base", "test"):
            covlap.write("text", re.sub(r" *!.*\n", "", random_samples(rng, False, False)))
            merge = (need(tool), "merge", "--sample")
            run(*merge, *layout, "text", "-o", name, cwd=covlap.folder)
            run(*merge, "--text", name, "-o", f"{name}.txt", cwd=covlap.folder)
        expected = llvm_report(covlap, "--value-cutoff=0", "base.txt", "test.txt")
        report = llvm_report(covlap, "--value-cutoff=0", "base", "test", env={"PATH": ""})
        assert report == expected.replace(".txt", "")


@pytest.mark.parametrize("seed", range(4))
def test_what_is_not_read_directly_goes_through_llvm(covlap, profdata, seed):
    rng = random.Random(seed)
    layout = ("--extbinary", *["--use-md5"] * (seed == 0))
    for name in ("base", "test"):
        covlap.write("text", random_samples(rng, seed & 1, seed & 2))
        run(profdata, "merge", "--sample", *layout, "text", "-o", name, cwd=covlap.folder)
    assert "llvm-profdata" in covlap("overlap", "base", "test", env={"PATH": ""}, status=1).stderr


@pytest.mark.parametrize("layout", BINARY_LAYOUTS)
def test_every_cut_of_a_binary_sample_profile_is_an_error(covlap, profdata, layout):
    covlap.write("text", "main:9:1\n 1: 4 f:2\n 2: g:5\n  1: 5\nf:2:2\n 0: 2\n")
    run(profdata, "merge", "--sample", *layout, "text", "-o", "whole", cwd=covlap.folder)
    whole = (covlap.folder / "whole").read_bytes()
    for size in range(10, len(whole)):
        covlap.write("cut", whole[:size])
        assert "cut short or damaged" in covlap("profile", "cut", status=1).stderr


def test_raw_profiles_of_a_real_program(covlap):
    clang, profdata = need("clang"), need("llvm-profdata")
    covlap.write("p.c", "int n; int main(int c, char **v) { while (c--) n += c % 3 ? 1 : *v[0]; }")
    run(clang, "-fprofile-generate", "p.c", "-o", "p", cwd=covlap.folder)
    for name, words in [("a.profraw", 1), ("many/b.profraw", 9), ("many/c.profraw", 4)]:
        run("./p", *["x"] * words, env={"LLVM_PROFILE_FILE": name}, cwd=covlap.folder)
    run(profdata, "merge", "many", "-o", "merged", cwd=covlap.folder)
    expected = run(profdata, "overlap", "a.profraw", "merged", cwd=covlap.folder).stdout
    assert llvm_report(covlap, "a.profraw", "many") == expected.replace("merged", "many")


CALLS = """#include <stdlib.h>
#include <string.h>
static int twice(int n) { return 2 * n; }
static int half(int n) { return n / 2; }
int (*volatile steps[])(int) = {twice, half, abs, (int (*)(int))srand};
char from[64], to[64];
int main(int c, char **v) {
    for (int i = 0; i < 7 * c; i++)
        memcpy(to, from, steps[i * i % 7 % 4](c) * 0 + i % (c + 2));
}
"""


@pytest.mark.parametrize("version", ["", "-22"])
def test_values_are_read_from_raw_and_indexed_profiles_without_llvm(covlap, version):
    clang, profdata = need("clang" + version), need("llvm-profdata" + version)
    covlap.write("p.c", CALLS)
    run(clang, "-w", "-O1", "-fprofile-generate", "p.c", "-o", "p", cwd=covlap.folder)
    for name, words in ("a", 1), ("b", 9):
        run("./p", *["x"] * words, env={"LLVM_PROFILE_FILE": f"{name}.profraw"}, cwd=covlap.folder)
        run(profdata, "merge", f"{name}.profraw", "-o", f"{name}.profdata", cwd=covlap.folder)
    run(profdata, "merge", "--text", "b.profraw", "-o", "b.proftext", cwd=covlap.folder)
    for pair in "a.profraw b.profraw", "b.profraw a.profdata", "a.profdata b.proftext":
        arguments = ("--value-cutoff=0", *pair.split())
        expected = run(profdata, "overlap", *arguments, cwd=covlap.folder).stdout
        report = llvm_report(covlap, *arguments, env={"PATH": ""})
        assert report == expected.replace("information", "infomation")
        assert "IndirectCall profile overlap" in report and "MemOP profile overlap" in report


def test_random_indexed_profiles_agree_with_llvm(covlap, profdata):
    rng = random.Random(0)
    for _ in range(20):
        for name in ("base", "test"):
            covlap.write("text", random_instrumented(rng, ":ir"))
            run(profdata, "merge", "text", "-o", name, cwd=covlap.folder)
        arguments = [*random_options(rng), "base", "test"]
        expected = run(profdata, "overlap", *arguments, cwd=covlap.folder).stdout
        report = llvm_report(covlap, *arguments, env={"PATH": ""})
        assert report == expected if expected else report.startswith("Sum of edge counts")


def test_damaged_values_are_an_error(covlap, profdata):
    covlap.write("text", ":ir\nf\n1\n1\n5\n1\n1\n1\n1\n8:77\n")
    run(profdata, "merge", "text", "-o", "good", cwd=covlap.folder)
    one_site = bytes([1, 0, 0, 0, 1, 0, 0, 0, 1]) + bytes(7) + bytes([8])
    good = (covlap.folder / "good").read_bytes()
    assert good.count(one_site) == 1
    covlap.write("bad", good.replace(one_site, one_site[:8] + b"\x02" + one_site[9:]))
    said = covlap("overlap", "good", "bad", status=1).stderr
    assert "bad: a function's value data is damaged" in said


def test_a_binary_profile_says_what_it_needs(covlap):
    magic = b"\xfflprofi\x81" + bytes(40)
    covlap.write("a.profdata", magic)
    covlap.write("a.profdata.gz", gzip.compress(magic))
    missing = covlap("overlap", "a.profdata", "a.profdata", "--llvm-profdata=./none", status=1)
    assert "--llvm-profdata" in missing.stderr
    assert "plain file" in covlap("overlap", "a.profdata.gz", "a.profdata", status=1).stderr


@pytest.mark.parametrize("folder, suffix", [(SAMPLE, "prof"), (INSTR, "proftext")])
def test_files_as_editors_save_them(covlap, folder, suffix):
    names = [f"base.{suffix}", f"test.{suffix}"]
    for name in names:
        text = (folder / name).read_text().replace("\n", " \r\n  \r\n")
        covlap.write(name, "\ufeff# nightly\r\n" + text.rstrip())
    assert llvm_report(covlap, *names) == (folder / "default.txt").read_text()


def test_lines_of_newer_releases_are_passed_over(covlap):
    covlap.write("old.prof", "f:9:0\n 1: 9\n")
    covlap.write("new.prof", "f:9:0\n 1: 9\n 1: vtables _ZTV1A:4\n !Flat\n")
    assert "similarity: 100.000%" in llvm_report(covlap, "--strict", "old.prof", "new.prof")
    covlap.write("old.proftext", ":ir\nf\n8\n1\n5\n$s1a\n1\n1\n5\n")
    covlap.write(
        "new.proftext",
        ":IR\n:temporal_prof_traces\n1\n1\n1\nf,\nf\n010\n1\n5\n$2\n0x1\n0x0\n$s1a\n0x1\n1\n5\n",
    )
    assert "overlap: 100.000%" in llvm_report(covlap, "old.proftext", "new.proftext")


@pytest.mark.parametrize(
    "text, line, cause",
    [
        ("f:1:1\n 1: x\n", 2, "COUNT"),
        ("f:1:1\n 1:  5\n", 2, "one space"),
        ("f:1:1\n 1: 5x\n", 2, "a count"),
        ("f:1:1\n 1: 5 g\n", 2, "TARGET:COUNT"),
        ("f:1:1\n 65536: 5\n", 2, "65535"),
        ("f:1:1\n\t1: 5\n", 2, "indented with spaces"),
        ("f:1:1\n 1: 5\ng:1\n", 3, "NAME:TOTAL:HEAD"),
        ("f:1:1\n !CFGChecksum: 1\n 1: 5\n", 3, "metadata"),
        ("f:1:1\r 1: 5 g:2\rg:1:1\r", 1, "CR alone"),
        ("f:1:1\n[g]:1:1\n", 2, "mixes"),
        ("[f @ g]:1:1\n", 1, "CALLER:OFFSET"),
        (f"f:1:1\n 1: {2**63}\n 2: {2**63}\n", 3, "64 bits"),
        ("f:1:1\n" + "".join(" " * n + "1: g:1\n" for n in range(1, 300)), 257, "limit of 256"),
        (":ir\n:new\n", 2, "flag"),
        (":ir\nf\nx\n", 3, "hash"),
        (":ir\nf\n1\n0\n", 4, "number of counters"),
        (":ir\nf\n1\n4000000000\n5\n", 5, "ends where a count"),
        (":ir\nf\n1\n1\n5\n7\n", 6, "kinds of value"),
        (":ir\nf\n1\n1\n5\n1\n1\n1\n1\nbig:3\n", 10, "SIZE:COUNT"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed_profiles_name_the_line(covlap, text, line, cause):
    covlap.write("bad", text)
    message = covlap("overlap", "bad", "bad", status=1).stderr
    assert f"bad:{line}: " in message and cause in message


def test_sample_profiles_have_stacks(covlap):
    covlap.write("cs.prof", "[main:1 @ f]:0:0\n 1: 30\n 2: g:0\n  1: 50\n[main]:0:0\n 1: 20\n")
    rows = covlap.tables("profile", "cs.prof")["functions"]
    assert {row["name"]: (row["self"], row["inclusive"]) for row in rows} == {
        "main": (20, 100),
        "f": (30, 80),
        "g": (50, 50),
    }
