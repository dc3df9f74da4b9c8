"""What the formats allow, but the usual tools seldom write."""

import itertools
import json
import struct

import pytest

from support import DATA

TAG_ARCS, TAG_LINES = 0x01430000, 0x01450000


def split_notes(notes):
    """The header of a .gcno from GCC 12 on, and its records as (tag, bytes)."""
    (folder_size,) = struct.unpack_from("<I", notes, 16)
    start = at = 24 + folder_size
    records = []
    while at + 8 <= len(notes):
        tag, size = struct.unpack_from("<II", notes, at)
        records.append((tag, notes[at:at + 8 + size]))
        at += 8 + size
    return notes[:start], records


@pytest.mark.parametrize("reversed_tag", [TAG_ARCS, TAG_LINES])
def test_notes_may_give_blocks_in_any_order(covlap, reversed_tag):
    original = DATA / "compilers/gcc-13.4.0/O0/control.gcno"
    notes, records = split_notes(original.read_bytes())
    for tag, group in itertools.groupby(records, key=lambda record: record[0]):
        bodies = [body for _, body in group]
        notes += b"".join(bodies[::-1] if tag == reversed_tag else bodies)
    assert notes != original.read_bytes()
    covlap.write("control.gcda", original.with_suffix(".gcda").read_bytes())
    assert (covlap("merge", covlap.write("control.gcno", notes)).stdout
            == covlap("merge", original).stdout)


@pytest.mark.parametrize("form", ["lcov", "lcov2"])
def test_a_line_break_in_a_name_starts_no_record(covlap, form):
    file = {"path": "/a\nDA:7,7", "lines": [{"line": 1, "hits": 1}],
            "functions": [{"symbol": "f\r\nDA:8,8", "line": 1, "hits": 1}]}
    document = {"format": "covlap-coverage", "version": 1, "files": [file]}
    covlap.write("in.json", json.dumps(document))
    records = covlap("merge", "in.json", "--format", form).stdout.splitlines()
    assert [record for record in records if record.startswith(("SF:", "DA:"))] == [
        "SF:/a?DA:7,7", "DA:1,1"]


def test_a_recording_with_more_addresses_than_are_remembered(covlap):
    count, depth = 1500, 100

    def frame(number):
        return f"\t{(number % 3 << 20) + number:x} f{number % 3}+{number:#x} (/app)\n"

    samples = ("app 1 1.000001: 2 cycles:\n"
               + "".join(map(frame, range(first, first + depth))) + "\n"
               for first in range(0, count * depth, depth))
    rows = covlap.tables("profile", covlap.write("script", "".join(samples)))["functions"]
    assert {row["name"]: (row["self"], row["inclusive"]) for row in rows} == {
        f"f{number}": (2 * count // 3, 2 * count) for number in range(3)}


def test_a_pprof_message_that_breaks_off_inside_is_named(covlap):
    # A sample with a packed list of locations, and then a field that has no value.
    path = covlap.write("in.pprof", b"\x0a\x04\x08\x01\x10\x02" + b"\x12\x04\x0a\x01\x01\x10"
                        + b"\x32\x00\x32\x01a\x32\x01b")
    assert "malformed" in covlap("profile", path, "--input-format", "pprof", status=1).stderr
