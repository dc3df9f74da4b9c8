"""Another program that fails, even after it has printed good data, fails the run."""

import pytest

from perf_data import FIELDS, USER_STACKS, lost, recording

SAMPLE = "app 1 1.000001: 5 cycles:\n\t1000 f+0x0 (/bin/app)\n\n"
ENDINGS = {
    "echo 'out of luck' >&2; exit 7": "exit status 7: out of luck",
    "kill -KILL $$": "killed by signal 9",
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("tool, command, printed", [
    ("perf", "profile perf.data", SAMPLE),
    ("llvm-profdata", "profile in.profdata", "f:5:1\n 1: 5\n"),
    ("git", "summary in.info --since HEAD", ""),
])
def test_the_tool_and_its_ending_are_named_and_the_output_kept(covlap, tool, command, printed,
                                                               ending):
    covlap.write("perf.data", recording(lost(0), fields=FIELDS | USER_STACKS))
    covlap.write("in.profdata", b"\xfflprofi\x81" + bytes(200))
    covlap.write("in.info", "SF:a.c\nDA:1,1\nend_of_record\n")
    covlap.write(f"bin/{tool}", f"#!/bin/sh\nprintf '{printed}'\n{ending}\n").chmod(0o755)
    out = covlap.write("out", "earlier")
    result = covlap(*command.split(), "-o", out, status=1, env={"PATH": str(covlap.folder / "bin")})
    assert tool in result.stderr and ENDINGS[ending] in result.stderr
    assert out.read_text() == "earlier"
