"""Many shards: flat memory, few open files, and the same bytes from any tree of merges."""

import os
import random
import resource
import shlex

import pytest

from support import PROGRAM, need, run

SHARDS = 10_000
SOURCES = 20
LINES = 40


def shard(rng):
    records = []
    for source in rng.sample(range(SOURCES), 2):
        records += [f"SF:src/file{source}.c", "FN:1,40,f", f"FNDA:{rng.randrange(3)},f"]
        records += [f"BRDA:2,0,0,{rng.choice('-01')}", f"BRDA:2,e0,1,{rng.choice('-01')}"]
        records += [f"BRDA:3,0,x > 0,{rng.randrange(2)}", f"MCDC:3,1,t,{rng.randrange(2)},0,x"]
        records += [f"DA:{line},{line % 3}" for line in range(1, LINES + 1)]
        records.append("end_of_record\n")
    return "\n".join(records)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """A list of all the shards, and one of the first 500."""
    folder, rng = tmp_path_factory.mktemp("shards"), random.Random(1)
    paths = [folder / f"{number}.info" for number in range(SHARDS)]
    for path in paths:
        path.write_text(shard(rng))
    for name, listed in {"all": paths, "few": paths[:500]}.items():
        (folder / name).write_text("".join(f"{path}\n" for path in listed))
    return folder


def test_few_files_are_open_at_a_time(covlap, shards):
    def limit_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

    merged = covlap("merge", f"@{shards}/all", "-j4", preexec_fn=limit_open_files).stdout
    lines = [record.split(",") for record in merged.splitlines() if record.startswith("DA:")]
    assert len(lines) == SOURCES * LINES
    assert sum(int(count) for line, count in lines if line == "DA:1") == 2 * SHARDS


def test_memory_does_not_follow_the_records_read(covlap, shards):
    def peak_kibibytes(listed):
        # A sanitizer would otherwise hold on to freed memory.
        environment = {"ASAN_OPTIONS": "quarantine_size_mb=0:detect_stack_use_after_return=0"}
        command = [PROGRAM, "merge", f"@{shards}/{listed}", "-j2", "-o", os.devnull]
        result = run(need("time"), "-f%M", *command, env=environment, cwd=covlap.folder)
        return int(result.stderr.split()[-1])

    # A shard has 1.5 KiB of records; only its path may stay.
    assert peak_kibibytes("all") - peak_kibibytes("few") < SHARDS * 0.6


@pytest.mark.parametrize("format", ["lcov", "lcov2"])
def test_two_levels_give_the_bytes_of_one_merge(covlap, shards, format):
    run(
        need("parallel"),
        *["--will-cite", "-j2", "-N500", "-a", shards / "all"],
        f"{shlex.quote(PROGRAM)} merge --format lcov2 -j1 -o parts/{{#}}.info {{}}",
        env={"HOME": str(covlap.folder)},
        cwd=covlap.folder,
    )
    assert len(list((covlap.folder / "parts").iterdir())) == SHARDS // 500
    whole = covlap("merge", f"@{shards}/all", "--format", format).stdout
    assert whole.count("SF:") == SOURCES
    assert covlap("merge", "parts", "--format", format).stdout == whole
