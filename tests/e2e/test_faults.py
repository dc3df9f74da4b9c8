"""Limits, failing surroundings and hostile names: each ends clearly and loses nothing."""

import csv
import gzip
import io
import json
import os
import pty
import resource
import subprocess

import pytest
from support import PROGRAM, run

SMALL = "SF:a.c\nDA:1,1\nend_of_record\n"
LARGE = "SF:a.c\n" + "".join(f"DA:{n},1\n" for n in range(1, 60000)) + "end_of_record\n"


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.fixture(scope="module")
def capped():
    """Options that run covlap in 2 GiB. A sanitized build cannot start there, and runs without."""
    starts = run(PROGRAM, "--version", status=None, preexec_fn=cap_memory).returncode == 0
    return {"preexec_fn": cap_memory} if starts else {}


def members(head, body, count):
    return gzip.compress(head) + gzip.compress(body) * count


BOMBS = {
    "gzip of zeros": lambda: members(b"SF:a.c\n", b"\0" * (8 << 20), 500),
    "gzip of records": lambda: members(b"SF:a.c\n", b"DA:1,1\n" * (1 << 20), 500),
    "long line": lambda: b"SF:a.c\nFN:1," + b"x" * (65 << 20) + b"\n",
    "long name": lambda: b"SF:a.c\nFN:1," + b"x" * (2 << 20) + b"\n",
    "long path": lambda: b"SF:" + b"x/" * 600000 + b"\nDA:1,1\n",
    "open brackets": lambda: b'{"type":"llvm.coverage.json.export","data":' + b"[" * 1000000,
    "open elements": lambda: b'<coverage line-rate="1"><packages>' + b"<a>" * 1000000,
    "deep stack": lambda: b"a 1\n" + b"a;" * 1100000 + b"b 1\n",
}


@pytest.mark.parametrize("name", BOMBS)
def test_input_past_a_limit_is_refused_by_name(covlap, capped, name):
    covlap.write("bomb", BOMBS[name]())
    message = covlap("report", "bomb", status=1, **capped).stderr
    assert "bomb" in message and "limit" in message


def test_a_huge_line_number_costs_no_memory(covlap, capped):
    covlap.write("a.c", "x\n")
    covlap.write("in.info", "SF:a.c\nFN:1,2147483647,f\nFNDA:1,f\nDA:1,1\nDA:2147483647,0\n"
                            "BRDA:2147483647,0,0,0\nend_of_record\n")
    assert covlap.tables("gaps", "in.info", **capped)["gaps"][0]["line"] == 2147483647
    covlap("report", "in.info", **capped)
    assert sum(path.stat().st_size for path in covlap.folder.rglob("*")) < 1 << 20


def doubling_name(levels):
    """f(A<int, int>, A<A<..>, A<..>>, ...): each parameter holds the one before it twice."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    return "_Z1f1AIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in digits[:levels])


@pytest.mark.parametrize(
    "symbol",
    [
        doubling_name(35),
        "_Z1f" + "P" * 100000 + "i",
        # In a pack expansion the demangler searches the whole tree before it prints anything.
        "_Z1fDp1AI1AIiiE"
        + "".join(f"S_IS{n}_S{n}_E" for n in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        + "E",
    ],
    ids=["doubling", "long", "pack"],
)
def test_a_name_that_would_stall_the_demangler_is_shown_mangled(covlap, capped, symbol):
    covlap.write("in.info", f"SF:a.c\nFN:1,{symbol}\nFN:2,{doubling_name(2)}\nend_of_record\n")
    result = covlap("summary", "in.info", "--by", "function", "--format", "json",
                    timeout=60, **capped)
    names = {row["line"]: row["name"] for row in json.loads(result.stdout)["functions"]}
    assert names[1] == symbol and names[2].startswith("f(A<int, int>, A<A<int, int>")
    assert "[large-name]" in result.stderr


def test_deep_names_within_the_limit_do_not_overflow_the_stack(covlap):
    shapes = ["_Z1f" + "P" * 16000 + "i", "_Z1f" + "1AI" * 4000 + "i" + "E" * 4000,
              "_Z1f" + "F" * 16000, "_R" + "Nv" * 8000]
    covlap.write("in.info", "SF:a.c\n" + "".join(f"FN:1,{s}\n" for s in shapes) + "end_of_record\n")
    assert len(covlap.tables("summary", "in.info", "--by", "function")["functions"]) == 4


@pytest.mark.parametrize("command", ["merge", "summary"])
def test_a_full_disk(covlap, command):
    covlap.write("in.info", LARGE)
    assert "No space left" in covlap(command, "in.info", "-o", "/dev/full", status=1).stderr

    def allow_little():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    covlap.write("out", "earlier")
    assert "out: cannot write" in covlap(command, "in.info", "-o", "out", status=1,
                                         preexec_fn=allow_little).stderr
    assert sorted(os.listdir(covlap.folder)) == ["in.info", "out"]
    assert (covlap.folder / "out").read_text() == "earlier"


def test_a_closed_pipe(covlap):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([PROGRAM, "merge", covlap.write("in.info", LARGE)], stdout=writer,
                            stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.returncode == 1 and "Broken pipe" in result.stderr


def test_output_keeps_links_and_permissions_and_may_replace_its_input(covlap):
    covlap.write("real.info", SMALL).chmod(0o640)
    os.symlink("real.info", covlap.folder / "link.info")
    covlap.write("more.info", SMALL)
    covlap("merge", "link.info", "more.info", "-o", "link.info")
    assert (covlap.folder / "link.info").is_symlink()
    assert "DA:1,2" in (covlap.folder / "real.info").read_text()
    assert (covlap.folder / "real.info").stat().st_mode & 0o777 == 0o640
    covlap("merge", "real.info", "-o", "new/folder/out.info")
    assert "real.info" in covlap("merge", "real.info", "-o", "real.info/x", status=1).stderr


def test_unreadable_inputs_link_loops_and_fifos(covlap):
    assert "missing: cannot open" in covlap("merge", "missing", status=1).stderr
    os.symlink("loop", covlap.folder / "loop")
    assert "loop: cannot open" in covlap("merge", "loop", status=1).stderr
    covlap.write("tree/in.info", SMALL + "SF:loop\nDA:1,1\nend_of_record\nSF:/dev/zero\nDA:1,1\n")
    os.symlink("..", covlap.folder / "tree/up")
    for name in ("a.c", "tree/pipe.info", "tree/pipe.gcno"):
        os.mkfifo(covlap.folder / name)
    assert "[missing-source]" in covlap("report", "tree", timeout=60).stderr
    assert covlap("merge", "tree", timeout=60).stdout.count("DA:1,1") == 3


HOSTILE = '=cmd|"<b>*x*\x1b[31m'


def test_names_stay_text_in_every_table_format(covlap):
    covlap.write("in.info", f"SF:{HOSTILE}\nFN:1,{HOSTILE}\n".encode() + b"FN:2,caf\xe9\nXX:1\n")
    summary = ("summary", "in.info", "--by", "function", "--exclude", HOSTILE + "x", "--format")
    for form in ("text", "csv", "json", "markdown"):
        result = covlap(*summary, form, text=False)
        assert "\x1b" not in result.stdout.decode() + result.stderr.decode()
    rows = json.loads(covlap(*summary, "json").stdout)["functions"]
    assert [row["name"] for row in rows] == [HOSTILE, "caf\ufffd"]
    rows = list(csv.DictReader(io.StringIO(covlap(*summary, "csv").stdout)))
    assert rows[0]["name"] == "'" + HOSTILE.replace("\x1b", "\u241b")
    assert r'| =cmd\|"&lt;b&gt;\*x\*' in covlap(*summary, "markdown").stdout


def test_a_terminal_gets_colour_and_a_progress_bar(covlap):
    covlap.write("a.info", SMALL)
    os.mkfifo(covlap.folder / "slow")
    terminal, inside = pty.openpty()
    with subprocess.Popen([PROGRAM, "summary", "a.info", "slow"], cwd=covlap.folder, stdout=inside,
                          stderr=inside, env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}):
        run("sh", "-c", "(sleep 0.3; cat a.info) > slow", cwd=covlap.folder)
    os.write(inside, b"THE END")
    shown = b""
    while not shown.endswith(b"THE END"):
        shown += os.read(terminal, 65536)
    os.close(terminal)
    os.close(inside)
    assert b"reading [####" in shown and b"\x1b[32m100.0%" in shown


def test_a_huge_xml_attribute_names_the_limit(covlap):
    name = "a" * 11_000_000
    covlap.write("in.xml", f'<coverage line-rate="1"><packages><package name="{name}"/>')
    assert "limit of 10000000 bytes" in covlap("summary", "in.xml", status=1).stderr
