"""A damaged report is read or refused, and never crashes covlap."""

import random
import re

import pytest

from reports import PRODUCERS
from support import DATA

COPIES = 100
SAMPLES = {
    "llvm-json": PRODUCERS / "llvm19.json",
    "gcov-json": PRODUCERS / "gcc14.json",
    "gcov-text": PRODUCERS / "gcc14.gcov",
    "cobertura": PRODUCERS / "nyc.xml",
    "jacoco": PRODUCERS / "jacoco.xml",
    "go": PRODUCERS / "go.out",
    "covlap-json": DATA / "exports/version-1.json",
}
ODD = [b"0", b"1", b"64", b"-1", b"2147483647", b"4294967296", b"1e99", b"", b"[]", b"\xff"]


def damage(content, chance):
    for _ in range(chance.randint(1, 3)):
        if chance.random() < 0.6:
            spans, new = list(re.finditer(rb"\d+", content)), chance.choice(ODD)
        else:
            spans = list(re.finditer(rb'<[^>]*>|"\w+": ?[\w"]+,|(?m:^.{,80}\n)', content))
            new = chance.choice([b""] + [span.group() for span in spans])
        if spans:
            span = chance.choice(spans)
            content = content[:span.start()] + new + content[span.end():]
    return content[:chance.randint(0, len(content))] if chance.random() < 0.1 else content


@pytest.mark.parametrize("form", SAMPLES)
def test_damage(covlap, form):
    chance, whole = random.Random(form), SAMPLES[form].read_bytes()
    copies = [covlap.write(f"{i}.txt", damage(whole, chance)) for i in range(COPIES)]
    for export in "json", "cobertura":
        result = covlap("merge", SAMPLES[form], *copies, "--input-format", form, "--keep-going",
                        "--format", export)
        assert "malformed inputs were skipped" in result.stderr
