"""Pairs recorded from other compilers, against what each compiler's own gcov said of them."""

import gzip
import json

import pytest

import gcov_oracle
from support import DATA

RECORDINGS = DATA / "compilers"
FOLDERS = sorted(str(path.relative_to(RECORDINGS)) for path in RECORDINGS.glob("*/O[02]"))


def texts(folder, pattern):
    return [gzip.decompress(path.read_bytes()).decode() for path in sorted(folder.glob(pattern))]


def intermediate_as_json(text):
    """GCC 8 has no JSON, and its `gcov -i` says only whether a branch was taken."""
    files = []
    for record in text.splitlines():
        tag, _, payload = record.partition(":")
        fields = payload.split(",")
        if tag == "file":
            files.append({"file": payload, "functions": [], "lines": []})
        elif tag == "function":
            files[-1]["functions"].append({"name": fields[3], "execution_count": int(fields[2])})
        elif tag == "lcount":
            row = {"line_number": int(fields[0]), "count": int(fields[1]), "branches": []}
            files[-1]["lines"].append(row)
        elif tag == "branch":
            files[-1]["lines"][-1]["branches"].append({"count": int(fields[1] == "taken")})
    return {"files": files}


def reference_counts(folder):
    if results := texts(folder, "*.llvm.txt.gz"):
        return gcov_oracle.from_llvm_text(results)
    documents = [json.loads(text) for text in texts(folder, "*.json.gz")]
    documents += map(intermediate_as_json, texts(folder, "*.intermediate.txt.gz"))
    return gcov_oracle.from_gcov_json(documents, base_names=True)


def test_every_supported_gcc_is_recorded():
    majors = {int(name.split("-")[1].split(".")[0]) for name in FOLDERS if name.startswith("gcc")}
    assert majors == set(range(8, 17))


def test_the_s390x_counters_are_big_endian():
    assert (RECORDINGS / "gcc-12-s390x/O0/control.gcda").read_bytes().startswith(b"gcda")


@pytest.mark.parametrize("name", FOLDERS)
def test_counts_equal_the_compilers_own(covlap, name):
    folder = RECORDINGS / name
    expected = reference_counts(folder)
    merged = covlap("merge", *sorted(folder.glob("*.gcno")), "--format", "lcov2", "--no-markers")
    actual = gcov_oracle.from_tracefile(merged.stdout, base_names=True)
    if name.startswith("gcc-8."):
        for counts in expected, actual:
            for arm in counts.branches:
                counts.branches[arm] = min(counts.branches[arm], 1)
    if name.startswith("clang"):
        # It starts on line 0, and llvm-cov's text shows a function only above its first line.
        actual.functions.pop(("objects.cpp", "__cxx_global_var_init"), None)

    assert expected.functions["control.c", "main"] > 0 and any(expected.branches.values())
    assert bool(expected.conditions) == name.startswith(("gcc-14", "gcc-15", "gcc-16"))
    assert actual.differences(expected) == []
