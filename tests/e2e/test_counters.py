"""covlap counters on Arm NN streams and perf stat intervals."""

import csv
import json
import random
import struct

import pytest

from support import DATA, missing, need, run

COUNTERS = DATA / "counters"
RICH = COUNTERS / "armnn-rich.bin"


class Stream:
    """Writes Arm NN packets in either byte order."""

    def __init__(self, order="<", pid=7):
        self.order, self.bytes = order, b""
        self.packet(0, self.pack("10I", 0x45495434, 1 << 22, 4096, pid, *[40] * 4, 44, 0)
                    + b"app\0" + bytes(4))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def packet(self, header, body):
        self.bytes += self.pack("II", header, len(body)) + body
        return self

    def string(self, text):
        raw = text.encode() + b"\0"
        return self.pack("I", len(raw)) + raw + bytes(-len(raw) % 4)

    def directory(self, *counters):
        """Each counter is (first id, last id, name, absolute, multiplier)."""
        records, pointers = b"", b""
        for first, last, name, absolute, multiplier in counters:
            pointers += self.pack("I", 4 * len(counters) + len(records))
            records += self.pack("3Id3I", last << 16 | first, 0, absolute << 16, multiplier,
                                 32, 32, 0) + self.string(name)
        name = self.string("all")
        category = self.pack("3I", len(counters) << 16, 12 + len(name), 12) + name
        return self.packet(0x20000, self.pack("7I", 0, 24, 0, 24, 1 << 16, 24, 4)
                           + category + pointers + records)

    def select(self, period_us, *ids):
        return self.packet(0x40000, self.pack(f"I{len(ids)}H", period_us, *ids))

    def capture(self, time, values):
        pairs = b"".join(self.pack("HI", *pair) for pair in values.items())
        return self.packet(0xC000000, self.pack("Q", time) + pairs)


def by_name(covlap, *arguments):
    return {row["name"]: row for row in covlap.tables("counters", *arguments)["counters"]}


def series(covlap, *arguments):
    rows = covlap.tables("counters", "--series", *arguments)["series"]
    return [(row["time_ns"], row["id"], row["name"], row["value"]) for row in rows]


def decoded(name):
    with open(COUNTERS / name, newline="") as file:
        return [(int(row["timestamp_ns"]), int(row["uid"]), row["name"], float(row["value"]))
                for row in csv.DictReader(file)]


@pytest.mark.parametrize("name", ["armnn-rich", "armnn-run"])
def test_every_value_equals_the_separate_decoding(covlap, name):
    assert series(covlap, COUNTERS / f"{name}.bin") == decoded(f"{name}.csv")


def test_timeline_packets_are_skipped(covlap):
    rows = by_name(covlap, COUNTERS / "armnn-timeline.bin.gz", "--strict")
    assert [row["total"] for row in rows.values()] == [2, 2, 1, 1, 60]


def test_deltas_have_totals_and_levels_do_not(covlap):
    tables = covlap.tables("counters", RICH)
    rows = {row["id"]: row for row in tables["counters"]}
    assert (rows[12]["total"], rows[12]["scope"], rows[12]["device"]) == (
        17179869174, "core 2", "npu 0")
    assert rows[10]["rate"] == pytest.approx((101 + 102 + 103) / 0.03)
    assert [rows[20][key] for key in ("total", "rate", "min", "max", "mean", "last", "unit")] == [
        None, None, 40.25, 42.5, 41, 42.5, "celsius"]
    assert [(row["time_ns"], row["period_us"], row["ids"]) for row in tables["selections"]] == [
        (5000000000, 10000, "10 11 12 20 21"), (5090000000, 50000, "20"),
        (5090000000, None, "none")]


@pytest.mark.parametrize("order", "<>")
def test_random_streams_in_both_byte_orders(covlap, order):
    chance = random.Random(5)
    stream = Stream(order).directory((3, 4, "cores", 0, 2.0), (9, 9, "level", 1, 0.5))
    stream.select(10000, 3, 4, 9)
    expected = []
    for time in chance.sample(range(1 << 60), 200):
        values = {i: chance.getrandbits(32) for i in chance.sample([3, 4, 9], 2)}
        stream.capture(time, values).packet(0x7FF0000, bytes(chance.randrange(9)))
        expected += [(time, i, *(("level", raw / 2) if i == 9 else ("cores", raw * 2)))
                     for i, raw in values.items()]
    assert series(covlap, covlap.write("s.bin", stream.bytes), "--strict") == sorted(expected)


def test_a_later_directory_replaces_the_earlier(covlap):
    stream = Stream().directory((1, 1, "kept", 0, 1), (2, 2, "old", 0, 1), (3, 3, "gone", 0, 1))
    stream.capture(1, {1: 5, 2: 6}).directory((1, 1, "kept", 0, 10), (2, 2, "new", 0, 1))
    path = covlap.write("s.bin", stream.capture(2, {1: 5, 2: 7, 8: 9}).bytes)
    assert {name: row["total"] for name, row in by_name(covlap, path).items()} == {
        "kept": 55, "old": 6, "new": 7, "counter 8": 9}
    assert "not in the stream's directory" in covlap("counters", path).stderr


def test_a_cut_capture_keeps_its_complete_packets(covlap):
    whole = (COUNTERS / "armnn-run.bin").read_bytes()
    for lost in (1, 38, 45):
        path = covlap.write("cut.bin", whole[:-lost])
        assert series(covlap, path) == decoded("armnn-run.csv")[:-5]
        assert "cut off" in covlap("counters", path).stderr
    covlap("counters", path, "--strict", status=1)
    assert "cut off" in covlap("counters", covlap.write("cut.bin", whole[:40]), status=1).stderr


def test_no_selection_is_said_plainly_and_gives_no_zeros(covlap):
    path = COUNTERS / "armnn-unselected.bin"
    result = covlap("counters", path)
    assert "no selection" in result.stdout and "no counters were selected" in result.stderr
    assert {(row["total"], row["mean"]) for row in by_name(covlap, path).values()} == {(None, None)}


@pytest.mark.parametrize("stream, cause", [
    (Stream().packet(0xC000000, bytes(9)), "6 for each value"),
    (Stream().packet(0x20000, bytes(10)), "past the end"),
    (Stream().directory((1, 1, "a", 0, 0.0)), "multiplier"),
    (Stream().directory((1, 1, "a", 0, float("nan"))), "multiplier"),
    (Stream().directory((1, 3, "a", 0, 1), (3, 3, "b", 0, 1)), "same id"),
    (Stream().directory((2, 1, "a", 0, 1)), "below its first"),
])
def test_a_bad_packet_is_named_by_its_offset(covlap, stream, cause):
    message = covlap("counters", covlap.write("s.bin", stream.bytes), status=1).stderr
    assert "byte 56" in message and cause in message


def test_a_small_value_does_not_read_as_zero(covlap):
    stream = Stream().directory((1, 1, "tiny", 1, 1e-6)).capture(1, {1: 25})
    assert "0.000025" in covlap("counters", covlap.write("s.bin", stream.bytes)).stdout


def test_recordings_stay_apart_in_any_order(covlap):
    paths = [RICH, COUNTERS / "stat.csv", COUNTERS / "stat.json"]
    forward = covlap.tables("counters", *paths, "-j", 1)
    assert forward == covlap.tables("counters", *paths[::-1], "-j", 3)
    assert len(forward["counters"]) == 5 + 4 + 4


@pytest.mark.parametrize("pattern, ids", [
    ("20", [20]), ("temperature", [20]), ("Read, total", [21]), ("10,21", [10, 21]),
    ("Busy*", [10, 11, 12]), ("Busy cycles [core 1]", [11]),
])
def test_counters_are_picked_by_id_or_name(covlap, pattern, ids):
    rows = covlap.tables("counters", RICH, "--counter", pattern)["counters"]
    assert [row["id"] for row in rows] == ids


def test_bad_requests_say_what_is_possible(covlap):
    assert "20 'Temperature'" in covlap("counters", RICH, "--counter", "x", status=1).stderr
    for period in ("0", "-1s", "fast", "1e30s"):
        assert "--resample" in covlap("counters", RICH, "--resample", period, status=2).stderr
    assert "changes nothing" in covlap("counters", RICH, "--resample", "1ms").stderr
    tracefile = covlap.write("a.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    assert "no periodic counters" in covlap("counters", tracefile, status=1).stderr


def test_resampling_adds_deltas_and_averages_levels(covlap):
    rows = series(covlap, RICH, "--resample", "20ms", "--counter", "10,20")
    assert [(time - 5000000000, value) for time, _, _, value in rows] == [
        (10000000, 201), (10000000, 40.375), (30000000, 205), (30000000, 40.875), (90000000, 42.5)]
    plain = by_name(covlap, COUNTERS / "stat.csv")
    for name, row in by_name(covlap, COUNTERS / "stat.csv", "--resample", "0.2s").items():
        assert (row["total"], row["rate"]) == pytest.approx((plain[name]["total"],
                                                             plain[name]["rate"]))


def test_totals_equal_the_summary_rows_of_perf(covlap):
    path = COUNTERS / "stat-summary-sleep.csv"
    rows = by_name(covlap, path, "--strict")
    assert {name: row["total"] for name, row in rows.items()} == {
        "task-clock": pytest.approx(1.44), "page-faults": 75, "duration_time": 354450861,
        "software/config=3,period=1000/": 1}
    assert series(covlap, path, "--counter", "page-faults") == [
        (time, 1, "page-faults", value) for time, value in
        [(100167643, 75), (200488493, None), (300745348, None), (354450861, 0)]]


@pytest.mark.parametrize("name", ["stat.csv", "stat.json"])
def test_an_unsupported_counter_is_missing(covlap, name):
    row = by_name(covlap, COUNTERS / name)["cycles"]
    assert [row[key] for key in ("total", "min", "max", "mean", "missing")] == [
        None, None, None, None, "not supported"]


@pytest.mark.parametrize("line, scope", [
    ("1.5,2.25,msec,task-clock,9,100.00,,", None),
    ("1.5;2,25;msec;task-clock;9;100,00;;", None),
    ("1.5\t2.25\tmsec\ttask-clock\t9\t100.00", None),
    ("1.5 2.25 msec task-clock 9 100.00 0.1 CPUs utilized", None),
    ('"  1.5","2.25","msec","task-clock","9E+07","100"', None),
    ("1.5,2.25,msec,task-clock,0.50%,9,100.00,,", None),
    ("1.5,2.25,msec,task-clock,/web,9,100.00,,", "cgroup /web"),
    ("1.5,CPU3,2.25,msec,task-clock,9,100.00,,", "CPU3"),
    ("1.5,S0-D0-C1,2,2.25,msec,task-clock,9,100.00,,", "S0-D0-C1"),
    ("1.5,pool, io 2-77,2.25,msec,task-clock,9,100.00,,", "pool, io 2-77"),
    ('{"interval":1.5,"cpu":"3","counter-value":2.25,"unit":"msec","event":"task-clock"}', "CPU3"),
])
def test_forms_of_one_row(covlap, line, scope):
    path = covlap.write("stat", f"\ufeff{line}\r\n\r\n")
    [row] = covlap.tables("counters", path, "--series", "--strict")["series"]
    assert [row[key] for key in ("time_ns", "name", "value", "unit", "scope")] == [
        1500000000, "task-clock", 2.25, "msec", scope]


ROW = "1.0,5,,cs,9,100.00,,\n"


@pytest.mark.parametrize("text, cause", [
    (ROW + "2.0,34,91,msec,task-clock,9,100,00,,\n", ":2: a number in place of the unit"),
    (ROW + "2.0,5x,,cs,9,100.00,,\n", ":2: not a count"),
    (ROW + "2.0,x,msec,task-clock,9,100.00,,\n", ":2: not a count"),
    (ROW + "2.0,5,,c\n" + ROW, ":2: no run time"),
    ((ROW * 2).replace("\n", "\r"), "CR alone"),
    ("5,,cs,9,100.00,,\n", "perf stat -I"),
    ("#           time             counts unit events\n", "-x,"),
    ('{"interval":1,"counter-value":"1","event":"a"}\n{"interval":\n', ":2:"),
])
def test_bad_rows_are_refused_with_their_cause(covlap, text, cause):
    assert cause in covlap("counters", covlap.write("stat", text), status=1).stderr


@pytest.mark.parametrize("text, totals, notice", [
    (ROW + "2.0,5,,c", [5], "cut off"),
    (ROW + "hello from the program\n2.0,6,,cs,9,100.00,,\n", [11], "skipped"),
    (ROW + "0.5,6,,cs,9,100.00,,\n", [5, 6], "time goes back"),
    (ROW + "# started on Monday\n" + ROW, [5, 5], ""),
    (ROW + ROW + "1.0,,,,,,0.5,stalled cycles per insn\n", [5, 5], ""),
])
def test_odd_rows_are_never_added_to_the_wrong_counter(covlap, text, totals, notice):
    path = covlap.write("stat", text)
    assert [row["total"] for row in covlap.tables("counters", path)["counters"]] == totals
    assert notice in covlap("counters", path, *([] if notice else ["--strict"])).stderr


def test_a_fresh_recording_adds_up_to_its_own_summary(covlap):
    path = covlap.folder / "stat.csv"
    result = run(need("perf"), "stat", "-I", 20, "-x,", "--summary", "-e", "page-faults",
                 "-o", path, "sleep", "0.1", status=None, env={"LC_ALL": "C"})
    if result.returncode != 0 or "<not supported>" in path.read_text():
        missing("perf cannot count here")
    [row] = by_name(covlap, path).values()
    assert row["total"] == int(path.read_text().split("summary,")[1].split(",")[0])


@pytest.mark.parametrize("name", ["armnn-rich.bin", "stat-per-cpu.csv", "stat.json"])
def test_damaged_files_are_read_or_refused(covlap, name):
    chance, whole = random.Random(11), (COUNTERS / name).read_bytes()[:1200]
    paths = []
    for number in range(200):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(12, len(whole))] = chance.choice(b'\0\1\x7f\xff9,"/\n')
        paths.append(covlap.write(f"{number}", bytes(damaged)))
    result = covlap("counters", *paths, "--keep-going", "--series", "--resample", "30ms",
                    "--format", "json")
    tables = json.loads(result.stdout, parse_constant=pytest.fail)
    assert 0 < len({row["input"] for row in tables["series"]}) < len(paths)
