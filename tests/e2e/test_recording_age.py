"""Samples of another build than the tested one: an older source, a release build, packed DWARF."""

import random
import re

import pytest

from perf_data import recording_of_file
from support import DATA, need, run

SOURCE = """\
volatile long sum;
static inline long twice(long n) {
    sum += n;
    return 2 * n;
}

long work(long n) {
    long total = 0;
    for (long i = 0; i < n; i++) {
        if (i % 3 == 0)
            total += twice(i);
        else
            total -= sum;
    }
    return total;
}

long rest(long n) {
    while (n > 100)
        n = n / 2 + sum;
    sum = n;
    return twice(n) + 1;
}

int main(int count, char **words) {
    return work(count) + rest(count) > 1000;
}
"""
NEW_FUNCTION = "void fresh{}(long n) {{\n    if (n < 0) {{\n        sum = -1;\n    }}\n}}\n"


def sample_everything(covlap, program):
    """A recording with one sample at each byte of the program's code."""
    sections = run(need("readelf"), "-SW", program, cwd=covlap.folder).stdout
    start, size = (int(n, 16) for n in re.findall(r"\.text +\w+ +\w+ (\w+) (\w+)", sections)[0])
    periods = dict.fromkeys(range(start, start + size), 1)
    return covlap.write("perf.data", recording_of_file(covlap.folder / program, periods))


def hot_lines(covlap, *inputs):
    """(function, text of the line) -> inclusive weight."""
    text = (covlap.folder / "m.c").read_text().splitlines()
    rows = covlap.tables("profile", "perf.data", "--view", "lines", *inputs)["lines"]
    return {(row["name"], text[row["line"] - 1]): row["inclusive"] for row in rows}


def build_for_tests(covlap, source):
    covlap.write("m.c", source)
    run("gcc", "--coverage", "-c", "m.c", "-o", "tested.o", cwd=covlap.folder)


@pytest.fixture(params=["gcc -O0", "gcc -O2", "clang -O2"])
def recorded(covlap, request):
    compiler, level = request.param.split()
    build_for_tests(covlap, SOURCE)
    run(need(compiler), level, "-g", "m.c", "-o", "m", cwd=covlap.folder)
    sample_everything(covlap, "m")
    assert "since-recording" not in covlap("profile", "perf.data", "tested.gcno").stderr
    return hot_lines(covlap, "tested.gcno")


def test_samples_move_with_their_functions(covlap, recorded):
    build_for_tests(covlap, SOURCE.replace("static", f"{NEW_FUNCTION.format(1)}static"))
    assert hot_lines(covlap, "tested.gcno") == recorded
    assert "their samples moved with them" in covlap("profile", "perf.data", "tested.gcno").stderr
    causes = covlap.tables("gaps", "perf.data", "tested.gcno", "--match", "fresh")["causes"]
    assert [cause["sampled_percent"] for cause in causes] == [0]
    assert hot_lines(covlap) == {}  # without coverage to go by


def test_an_edited_function_keeps_its_share_and_loses_its_lines(covlap, recorded):
    def shares():
        rows = covlap.tables("summary", "--by", "function", "perf.data", "tested.gcno")["functions"]
        return {row["name"]: row["self_percent"] for row in rows}

    before = shares()
    check = "    if (n < 0)\n        n = 0;\n"
    build_for_tests(covlap, SOURCE.replace("    sum = n;", f"{check}    sum = n;"))
    assert hot_lines(covlap, "tested.gcno").keys() == {key for key in recorded if key[0] != "rest"}
    assert shares() == before
    assert "rest in m.c" in covlap("profile", "perf.data", "tested.gcno").stderr


def test_no_added_line_ever_gets_samples(covlap, recorded):
    chance = random.Random(1)
    for _ in range(8):
        lines = SOURCE.splitlines(keepends=True)
        for number in range(chance.randint(1, 3)):
            at = chance.choice([n for n, line in enumerate(lines) if line.endswith(("{\n", "}\n"))])
            between = lines[at] == "}\n"
            added = NEW_FUNCTION.format(number) if between else "    sum ^= 55;\n"
            lines[at + 1 : at + 1] = added.splitlines(keepends=True)
        build_for_tests(covlap, "".join(lines))
        assert hot_lines(covlap, "tested.gcno").keys() <= recorded.keys()


def test_printed_lines_in_a_function_that_the_sampled_one_never_names(covlap):
    build_for_tests(covlap, SOURCE)
    for line, kept in ((10, True), (3, True), (20, False), (6, False)):
        covlap.write("perf.data", f"m 1 1.0: 1 cycles:\n\t10 work+0x0 (/srv/m)\n  m.c:{line}\n\n")
        assert bool(hot_lines(covlap, "tested.gcno")) == kept


def test_zstd_debug_sections_and_split_debug_information(covlap):
    source = SOURCE + "".join(f"struct s{n} {{ int a; }} v{n};\n" for n in range(200))
    run(need("gcc"), "-O2", "-g", covlap.write("m.c", source), "-o", "m", cwd=covlap.folder)
    sample_everything(covlap, "m")
    plain = hot_lines(covlap)
    run("objcopy", "--compress-debug-sections=zstd", "m", cwd=covlap.folder)
    assert "ZSTD" in run("readelf", "-t", "m", cwd=covlap.folder).stdout
    sample_everything(covlap, "m")
    assert hot_lines(covlap) == plain != {}

    run("gcc", "-O2", "-g", "-gsplit-dwarf", "m.c", "-o", "m", cwd=covlap.folder)
    sample_everything(covlap, "m")
    assert hot_lines(covlap) == plain
    (covlap.folder / "m.dwo").unlink()
    assert "a .dwp file is not read" in covlap("profile", "perf.data").stderr
    assert hot_lines(covlap)


RUST = """\
use std::hint::black_box as keep;
trait Work {
    fn grind_once(&self) -> usize;
    #[inline(never)]
    fn grind_default(&self) -> usize { self.grind_once() * 2 }
}
trait Any { fn grind_any(&self) -> usize; }
impl<T: Work> Any for T { #[inline(never)] fn grind_any(&self) -> usize { self.grind_once() + 5 } }
struct Mill<T>(T);
impl<T: Copy + Into<usize>> Work for Mill<T> {
    #[inline(never)]
    fn grind_once(&self) -> usize { self.0.into() * 7 }
}
impl<T> Mill<T> { #[inline(never)] fn grind_own(&self) -> usize { keep(self); 11 } }
mod other {
    impl<T> super::Mill<T> { #[inline(never)] pub fn grind_far(&self) -> usize { super::keep(13) } }
}
#[inline(never)]
fn grind_free<F: Fn(usize) -> usize>(f: F) -> usize { f(keep(17)) }
fn main() {
    let (a, b) = (keep(Mill(1u8)), keep(Mill(2u16)));
    keep(a.grind_default() + b.grind_any() + a.grind_own() + b.grind_far() + grind_free(|n| n));
}
"""


@pytest.mark.slow
def test_every_kind_of_rust_function_matches_in_both_manglings(covlap):
    rustc = (need("rustc"), "--edition=2021", covlap.write("m.rs", RUST))
    run(*rustc, "-Cinstrument-coverage", "-o", "tested", cwd=covlap.folder)
    run(covlap.folder / "tested", cwd=covlap.folder, env={"LLVM_PROFILE_FILE": "m.profraw"})
    for mangling in ([], ["-Csymbol-mangling-version=v0"]):
        run(*rustc, "-O", "-Cmetadata=release", *mangling, "-o", "fast", cwd=covlap.folder)
        symbols = re.findall(r"\S*grind\S*", run("nm", "fast", cwd=covlap.folder).stdout)
        covlap.write("samples", "".join(
            f"m 1 1.0: 1 cycles: 10 {symbol}+0x1 (/srv/m)\n" for symbol in symbols
        ))
        inputs = ("m.profraw", "--binary", "tested", "samples")
        rows = covlap.tables("summary", "--by", "function", *inputs)["functions"]
        assert sum(row["self_percent"] or 0 for row in rows) == pytest.approx(100)
        assert {row["line"] for row in rows if row["self_percent"]} == {5, 8, 12, 14, 16, 19}


def test_the_standard_librarys_methods_are_not_a_projects(covlap):
    ours = "_RNvXCs1_1mNtB2_4MillNtNtCs2_4core3fmt7Display3fmt"
    covlap.write("a.info", f"SF:m.rs\nFN:1,{ours}\nFNDA:1,{ours}\nDA:1,1\nend_of_record\n")
    for name, matched in (("<m::Mill as", 100), ("<alloc::string::String as", 0), ("<&T as", 0)):
        covlap.write("a.folded", f"{name} core::fmt::Display>::fmt 1\n")
        (event,) = covlap.tables("profile", "a.folded", "a.info")["events"]
        assert event["matched_percent"] == matched


def test_a_baseline_says_what_it_leaves_unused(covlap):
    covlap.write("a.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    covlap.write("a.folded", "main 1\n")
    baseline = ("--baseline", "a.info", "--baseline")
    message = covlap("report", "a.info", *baseline, DATA / "counters/stat.csv").stderr
    assert "[unused-baseline]" in message and "covlap diff" in message
    assert "[unused-baseline]" in covlap("report", "a.info", *baseline, "a.folded").stderr
    assert "unused" not in covlap("report", "a.info", "a.folded", *baseline, "a.folded").stderr
