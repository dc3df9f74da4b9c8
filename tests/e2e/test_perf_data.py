"""perf.data, read without perf: fresh recordings judged by perf report, and written ones."""

import gzip
import os
import random
import re
import shutil
from collections import Counter

import pytest

from fresh_recordings import SPIN, record_with_perf
from perf_data import (
    CONTEXT_KERNEL, CONTEXT_USER, FIELDS, KERNEL, USER_STACKS,
    comm, fork, lost, mmap, record, recording, recording_of_file, sample,
)
from support import Covlap, need, run

LIBRARY = SPIN + "SPIN(NAME) void tiny(void) {}"
PROGRAM = SPIN + r"""
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
enum { N = 20, ROUNDS = 4000000 };
void linked(long), tiny(void);
static SPIN(spin)
static void descend(int depth) { spin(N / 2); if (depth) descend(depth - 1); }
static void *worker(void *unused) { spin(N); prctl(PR_SET_NAME, "renamed"); spin(N); return 0; }
static void plug_in(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(long))dlsym(library, name))(N);
    dlclose(library);
}
static void compile_in_time(void) {
    char *code = mmap(0, 8192, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[64];
    sprintf(path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 6 jitted loop\n", (long)code);
    fclose(map);
    fprintf(stderr, "%s\n", path);
#ifdef __x86_64__
    memcpy(code, "\x48\xff\xcf\x75\xfb\xc3", 6);
    for (long end = used_ms() + N, calls = 0; used_ms() < end || calls < 20; calls++)
        ((void (*)(long))code)(ROUNDS / 4);
#endif
}
int main(int count, char **words) {
    if (count > 1)
        return descend(3), 0;
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    for (int i = 0; i < 2; i++)
        if (fork() == 0) {
            linked(N);
            _exit(i ? execl("./second", "second", "x", NULL) : 0);
        }
    plug_in("./liba.so", "in_a");
    plug_in("./libb.so", "in_b");
    compile_in_time();
    for (struct timespec now; count < ROUNDS / 40; count++)
        clock_gettime(CLOCK_MONOTONIC, &now), getppid();
    for (long i = 0; i < ROUNDS; i++)
        tiny();
    while (wait(0) > 0)
        continue;
    return pthread_join(thread, 0);
}
"""
NO_PERF = ("--perf", "/nonexistent")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    covlap = Covlap(tmp_path_factory.mktemp("programs"))
    compiler = (need("cc"), "-g", "-fcf-protection=none")
    covlap.write("library.c", LIBRARY)
    for name, function in (("a", "in_a"), ("b", "in_b"), ("linked", "linked")):
        shared = ("-shared", "-fPIC", f"-DNAME={function}", "-o", f"lib{name}.so")
        run(*compiler, *shared, "library.c", cwd=covlap.folder)
    covlap.write("program.c", PROGRAM)
    for options in (("-o", "first"), ("-o", "second", "-no-pie")):
        linked = ("-L.", "-llinked", "-Wl,-rpath,$ORIGIN", "-pthread")
        run(*compiler, "program.c", *options, *linked, cwd=covlap.folder)
    return covlap


@pytest.fixture
def recorder(built, tmp_path):
    """Records a command in the programs' folder."""
    maps = []

    def record_with(*arguments):
        result = record_with_perf(tmp_path, *arguments, cwd=built.folder)
        maps.extend(re.findall(r"/tmp/perf-\d+\.map", result.stderr))
        return tmp_path / "perf.data"

    yield record_with
    for path in maps:
        os.unlink(path)


def perf_periods(path, *options):
    """For each event: (thread, module, symbol) -> period."""
    command = "report --stdio -g none --no-inline --no-demangle --no-group -t | -i".split()
    text = run("perf", *command, path, *options, env={"HOME": str(path.parent)}).stdout
    events = {}
    for line in text.splitlines():
        if heading := re.match(r"# Samples: .* of events? '(.*)'", line):
            rows = events[heading[1]] = []
        elif line and line[0] != "#":
            rows.append([cell.strip() for cell in line.split("|")])
    return events


def plain_name(symbol):
    """Before 6.3, perf takes some stubs for the function before them."""
    symbol = re.sub(r"^\[.\] ", "", symbol)
    symbol = "[unknown]" if re.fullmatch("(0x)?[0-9a-f]{8,}", symbol) else symbol
    return "stub" if symbol.endswith("@plt") or symbol in ("_init", "[unknown]") else symbol


def functions(covlap, path, *options):
    env = {"HOME": str(path.parent)}
    return covlap.tables("profile", path, *NO_PERF, *options, env=env)["functions"]


def own_periods(rows):
    periods = Counter()
    for row in rows:
        periods[plain_name(row["symbol"])] += row["self"]
    return +periods


@pytest.mark.slow
@pytest.mark.parametrize("options", [
    "-e cpu-clock -g",
    "-e cpu-clock:u -c 200000 -e page-faults/period=1/ -g -d --sample-cpu",
    "-e {cpu-clock,page-faults,task-clock} -g --buildid-mmap",
    "-e {cpu-clock,page-faults}:S --no-inherit",
    "-e cpu-clock -g -z",
    "-e cpu-clock -g --threads",
    "-e cpu-clock --per-thread",
])
def test_periods_equal_perf_reports(covlap, recorder, options):
    path = recorder(*options.split(), "./first")
    events = perf_periods(path, "--no-children", "-s", "sym", "-F", "period,sym")
    assert any(events.values())
    for event, rows in events.items():
        theirs = Counter()
        for period, symbol in rows:
            theirs[plain_name(symbol)] += int(period)
        if theirs:
            assert own_periods(functions(covlap, path, "--event", event)) == theirs, event


@pytest.mark.slow
def test_threads_modules_and_inclusive_shares_equal_perf_reports(covlap, recorder):
    path = recorder("-e", "cpu-clock", "-c", 250000, "-g", "./first")
    rows = functions(covlap, path)
    ours = {(os.path.basename(row["module"] or ""), row["symbol"]): row for row in rows}
    assert {
        ("liba.so", "in_a"), ("libb.so", "in_b"), ("liblinked.so", "linked"),
        ("second", "descend"), ("first", "worker"),
    } <= ours.keys()
    assert os.uname().machine != "x86_64" or any(name == "jitted loop" for _, name in ours)
    (theirs,) = perf_periods(path, "--children", "-s", "dso,sym").values()
    # Only these are sure to have frame pointers. Elsewhere a chain holds whatever the stack did.
    shares = {
        (module, symbol[4:]): float(inclusive[:-1]) for inclusive, _, module, symbol in theirs
        if symbol[4:] in ("descend", "spin", "plug_in", "in_a", "in_b", "linked")
    }
    assert len(shares) >= 7
    for key, share in shares.items():
        assert ours[key]["inclusive_percent"] == pytest.approx(share, abs=0.0051), key

    (theirs,) = perf_periods(path, "--no-children", "-s", "comm", "-F", "sample,comm").values()
    threads = Counter()
    for line in covlap("merge", path, "--format", "folded", *NO_PERF).stdout.splitlines():
        threads[line.split(";")[0]] += int(line.rsplit(" ", 1)[1])
    assert threads == {name: int(count) for count, name in theirs} and "renamed" in threads


@pytest.mark.slow
def test_a_pipe_and_a_gzipped_file(built, covlap, recorder):
    path = recorder("-e", "cpu-clock:u", "-g", "./first", "x")
    packed = covlap.write("perf.data.gz", gzip.compress(path.read_bytes()))
    assert functions(covlap, packed) == functions(covlap, path)
    command = "perf record -N -e cpu-clock:u -g -o - ./first x".split()
    piped = run(*command, cwd=built.folder, env={"HOME": str(covlap.folder)}, text=False).stdout
    result = covlap("merge", "-", "--format", "folded", *NO_PERF, input=piped, text=False)
    assert b";main;descend;descend;spin " in result.stdout


@pytest.mark.slow
def test_only_stacks_to_unwind_need_perf(covlap, recorder):
    path = recorder("-e", "cpu-clock:u", "--call-graph", "dwarf,1024", "./first", "x")
    folded = covlap("merge", path, "--format", "folded", env={"HOME": str(path.parent)}).stdout
    assert ";main;descend;descend;spin " in folded
    message = covlap("profile", path, *NO_PERF, status=1).stderr
    assert "--call-graph dwarf" in message and "install perf" in message


@pytest.mark.slow
@pytest.mark.parametrize("flag, noticed", [("-fomit-frame-pointer", True), ("-O0", False)])
def test_a_program_without_frame_pointers_is_named(covlap, recorder, flag, noticed):
    source = SPIN + "SPIN(f) main() { f(60); exit(0); }"
    run("cc", "-w", flag, "-o", "lean", covlap.write("lean.c", source), cwd=covlap.folder)
    path = recorder("-e", "cpu-clock:u", "-g", covlap.folder / "lean")
    message = covlap("profile", path).stderr
    assert ("-fno-omit-frame-pointer" in message) == ("most of them in lean" in message) == noticed


@pytest.fixture
def jit(covlap):
    """Reads written records of process 7, whose functions a map lists at 0x1000, 0x2000, ..."""
    names = "a b c d".split()
    covlap.write("perf-7.map", "".join(f"{n}000 100 {name}\n" for n, name in enumerate(names, 1)))

    def read(*records, **options):
        start = (comm(0, 7, "app"), mmap(0, 7, 0x1000, 0x9000, "//anon"))
        covlap.write("perf.data", recording(*start, *records, **options))
        return covlap("merge", "perf.data", "--format", "folded", "--binary", ".", *NO_PERF)

    return read


def test_records_in_any_order_give_the_same_stacks(jit):
    chain = [CONTEXT_USER, 0x1008, 0x2008]
    records = [
        sample(10, 7, 0x1008, chain),
        fork(20, 8, 7),
        mmap(30, 7, 0x2000, 0x1000, "/nonexistent/library"),
        sample(40, 7, 0x1008, chain),
        sample(41, 8, 0x1008, chain),
        comm(50, 8, "child"),
        sample(60, 8, 0x1008, chain),
        fork(70, 8, 7),  # the id is used again
        sample(80, 8, 0x1008, chain),
        fork(90, 7, 7, tid=9),
        comm(91, 7, "thread", tid=9),
        sample(92, 7, 0x3000, tid=9),
    ]
    for seed in range(8):
        random.Random(seed).shuffle(records)
        assert sorted(jit(*records).stdout.splitlines()) == [
            "app;[unknown];a 2", "app;b;a 2", "child;b;a 1", "thread;c 1",
        ]


@pytest.mark.parametrize("chain, stack", [
    ([CONTEXT_USER, 0x1010, 0x2008], "b;a"),  # a precise event, a few instructions back
    ([CONTEXT_USER, 0x3010, 0x2008], "b;c;a"),  # a returned meanwhile
    ([], "a"),
    ([CONTEXT_USER, 0x1008, 0x2008, 2**64 - 1], "a"),  # read from a broken stack
])
def test_a_sample_counts_for_its_own_address_whatever_its_chain(jit, chain, stack):
    assert jit(sample(1, 7, 0x1008, chain)).stdout == f"app;{stack} 1\n"


def test_each_kind_of_core_adds_to_one_event(jit, covlap):
    events = ("cpu_atom/cycles/P", "cpu_core/cycles/P", "cpu_core/instructions/")
    samples = (sample(1, 7, 0x1000 * event, event=event) for event in (3, 2, 1))
    assert jit(*samples, events=events).stdout == "app;a 1\napp;b 1\n"
    shown = covlap.tables("profile", "perf.data", "--event", "cpu_core/cycles/")["events"]
    assert {row["name"]: row["samples"] for row in shown} == {"cycles:P": 2, "instructions": 1}


def test_records_may_span_compressed_parts(jit):
    """As when perf's buffer wraps around. The stream is one zstd frame of stored blocks."""
    plain = b"".join(sample(time, 7, 0x1000 * (1 + time % 2)) for time in range(1, 10))
    pieces = (plain[at : at + 50] for at in range(0, len(plain), 50))
    first, *rest = ((len(piece) << 3).to_bytes(3, "little") + piece for piece in pieces)
    parts = (record(81, 0, part) for part in (b"\x28\xb5\x2f\xfd\0\0" + first, *rest))
    assert jit(*parts).stdout == "app;a 4\napp;b 5\n"


def test_lost_samples_are_counted(jit):
    assert "12 lost, 1 kept" in jit(lost(5), sample(1, 7, 0x1000), lost(7)).stderr


def test_a_kernel_that_has_moved_since_its_symbols_were_cached(covlap):
    text, now = 0xFFFFFFFF81000000, 0xFFFFFFFF9A000000
    symbols = f"{text:x} T _text\n{text + 0x100:x} t schedule\n{text + 0x200:x} T do_syscall\n"
    chain = [CONTEXT_KERNEL, now + 0x110, now + 0x210]
    covlap.write("perf.data", recording(
        mmap(0, -1, now, 0x1000, "[kernel.kallsyms]_text", offset=now, mode=KERNEL),
        sample(1, 0, now + 0x110, chain, mode=KERNEL),
        build_ids={"[kernel.kallsyms]": "ab" * 20},
    ))
    command, home = ("merge", "perf.data", "--format", "folded"), {"HOME": str(covlap.folder)}
    assert "have no function names" in covlap(*command, env=home).stderr
    covlap.write(".perfconfig", f'[buildid]\n\tdir = "{covlap.folder}/cache" # shared\n')
    covlap.write(f"cache/.build-id/ab/{'ab' * 19}/kallsyms", symbols)
    assert re.fullmatch(
        r"swapper;do_syscall\S*;schedule\S* 1\n", covlap(*command, env=home).stdout
    )


def address_of(path, name):
    listing = run(need("objdump"), "-d", path).stdout
    return int(re.findall(rf"^(\w+) <{name}>:", listing, re.M)[-1], 16)


@pytest.mark.parametrize("flags", ["-Wl,-z,lazy", "-Wl,-z,now,-z,ibtplt", "-fuse-ld=gold"])
def test_stubs_have_the_names_that_objdump_gives(covlap, flags):
    source = covlap.write("p.c", "int main() { puts(getenv(strdup(0))); }")
    run(need("cc"), "-w", "-fno-builtin", "-pie", flags, source, "-o", covlap.folder / "p")
    for name in ("puts@plt", "getenv@plt"):
        at = address_of(covlap.folder / "p", name)
        path = covlap.write("perf.data", recording_of_file(covlap.folder / "p", {at: 1}))
        assert functions(covlap, path)[0]["symbol"] == name


def test_without_build_ids_a_file_that_changed_later_is_not_used(built, covlap):
    library = shutil.copy(built.folder / "liba.so", covlap.folder)
    periods = {address_of(library, "in_a"): 1}
    path = covlap.write("perf.data", recording_of_file(library, periods))
    assert functions(covlap, path)[0]["symbol"] == "in_a"
    os.utime(path, (1e9, 1e9))
    assert functions(covlap, path)[0]["symbol"] == "[unknown]"
    assert "newer than the recording" in covlap("profile", path).stderr
    assert functions(covlap, path, "--binary", library)[0]["symbol"] == "in_a"
    replacement = mmap(2, 8, 0, 1, library, inode=2)
    covlap.write("perf.data", recording_of_file(library, periods, replacement))
    assert "replaced during the recording" in covlap("profile", path).stderr


@pytest.mark.slow
def test_a_debug_file_alone_gives_functions_and_lines(built, covlap, recorder):
    program = shutil.copy(built.folder / "second", built.folder / "gone")
    path = recorder("-N", "-e", "cpu-clock:u", program, "x")
    whole = functions(covlap, path)
    run("objcopy", "--only-keep-debug", program, covlap.folder / "symbols")
    os.unlink(program)
    assert functions(covlap, path)[0]["symbol"] == "[unknown]"
    assert functions(covlap, path, "--binary", "symbols")[0] == whole[0]


@pytest.mark.slow
def test_diff_gives_the_same_rows_with_and_without_debug_information(built, covlap, recorder):
    program = shutil.copy(built.folder / "second", built.folder / "stripped")
    run("objcopy", "--only-keep-debug", program, f"{program}.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    recordings = [
        shutil.move(recorder("-N", "-g", "-e", "cpu-clock:u", program, "x"), covlap.folder / name)
        for name in ("before.data", "after.data")
    ]
    rows = covlap.tables("diff", *recordings)["diff"]
    assert rows == covlap.tables("diff", *recordings, "--html", "pages")["diff"]
    heaviest = max(rows, key=lambda row: row["baseline_period"])
    assert heaviest["dso"] == "stripped" and heaviest["symbol"] != "[unknown]"


def test_every_cut_is_an_error_that_gives_the_byte(covlap):
    whole = recording(comm(0, 7, "app"), sample(1, 7, 0x1000))
    for size in range(8, len(whole), 29):
        message = covlap("profile", covlap.write("cut", whole[:size]), *NO_PERF, status=1).stderr
        assert f"cut: byte {size}: the file is cut short" in message


@pytest.mark.parametrize("data, cause", [
    (recording(), "was never finished"),
    (recording(sample(1, 7, 1), bytes(64)), "byte 264: the file is damaged: no record starts here"),
    (recording(sample(1, 7, 1)[:-8]), "ends inside this record"),
    (recording(record(9, 2, bytes(24))), "a sample is shorter than its fields"),
    (recording(record(10, 2, bytes(40))), "a record is shorter than its fields"),
    (recording(sample(1, 7, 1, event=3), events="ab"), "belongs to no recorded event"),
    (recording(record(81, 0, b"not zstd")), "cannot be unpacked"),
    (recording(record(40, 0, b"")), "records of a type that covlap does not know"),
    (recording(record(70, 0, bytes(8))), "a processor trace"),
    (recording(lost(1), fields=FIELDS | 1 << 40), "fields that covlap does not know"),
    (gzip.compress(recording(lost(1), fields=FIELDS | USER_STACKS)), "give the plain file"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_read_is_named(covlap, data, cause):
    assert cause in covlap("profile", covlap.write("perf.data", data), *NO_PERF, status=1).stderr
