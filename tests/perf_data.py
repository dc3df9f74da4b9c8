"""Writes perf.data files that this machine cannot record, or not on demand."""

import struct

KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
# Address, thread, time, call chain, period, and the event's id first.
FIELDS = 1 | 2 | 4 | 32 | 256 | 1 << 16
USER_STACKS = 1 << 12 | 1 << 13


def padded(text):
    return text.encode().ljust((len(text) // 8 + 1) * 8, b"\0")


def record(kind, flags, body):
    return struct.pack("<IHH", kind, flags, 8 + len(body)) + body


def side_band(kind, flags, body, time):
    return record(kind, flags, body + struct.pack("<QQQ", 0, time, 1))


def comm(time, pid, name, tid=None):
    return side_band(3, 0, struct.pack("<ii", pid, tid or pid) + padded(name), time)


def fork(time, pid, parent, tid=None):
    return side_band(7, 0, struct.pack("<iiiiQ", pid, parent, tid or pid, parent, time), time)


def mmap(time, pid, start, size, path, offset=0, mode=USER, inode=1):
    fields = struct.pack("<iiQQQQQQII", pid, pid, start, size, offset, 0, inode, 0, 5, 2)
    return side_band(10, mode, fields + padded(str(path)), time)


def lost(count):
    return side_band(2, 0, struct.pack("<QQ", 1, count), 0)


def sample(time, pid, address, chain=None, period=1, event=1, mode=USER, tid=None):
    chain = [CONTEXT_USER, address] if chain is None else chain
    fields = struct.pack("<QQiiQQQ", event, address, pid, tid or pid, time, period, len(chain))
    return record(9, mode, fields + struct.pack(f"<{len(chain)}Q", *chain))


def recording(*records, events=("cycles",), fields=FIELDS, build_ids=None):
    """Event number N, from 1, has the id N. `build_ids` maps a path to its id in hexadecimal."""
    attributes = struct.pack("<IIQQQQQ", 0, 64, 0, 1, fields, 0, 1 << 18).ljust(64, b"\0")
    numbers = range(1, len(events) + 1)
    ids = b"".join(struct.pack("<Q", number) for number in numbers)
    table = b"".join(attributes + struct.pack("<QQ", 96 + 8 * number, 8) for number in numbers)
    data = b"".join(records)
    names = struct.pack("<II", len(events), 64) + b"".join(
        attributes + struct.pack("<II", 1, len(padded(name))) + padded(name) + struct.pack("<Q", n)
        for n, name in zip(numbers, events)
    )
    builds = b"".join(
        record(0, USER, bytes(4) + bytes.fromhex(id).ljust(24, b"\0") + padded(str(path)))
        for path, id in (build_ids or {}).items()
    )
    data_at = 104 + len(ids) + len(table)
    features_at = data_at + len(data) + 32
    header = b"PERFILE2" + struct.pack(
        "<12Q", 104, 80, 104 + len(ids), len(table), data_at, len(data), 0, 0, 4 | 4096, 0, 0, 0
    )
    sections = struct.pack("<4Q", features_at, len(builds), features_at + len(builds), len(names))
    return header + ids + table + data + sections + builds + names


def recording_of_file(path, periods, *more, **options):
    """A sample at each address in `periods`. The file is mapped from its start, as a program's
    addresses are if it is position-independent."""
    pid = 1 << 23  # of no process, or perf would look for the file among that one's mounts
    samples = (sample(1, pid, (1 << 32) + at, period=period) for at, period in periods.items())
    return recording(mmap(0, pid, 1 << 32, 1 << 24, path), *samples, *more, **options)
