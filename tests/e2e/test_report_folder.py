"""What `covlap report` does to its output folder, also when things go wrong."""

import fcntl
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import PROGRAM, need, run


def tracefile(covlap, name, *sources, lines=1):
    counts = "".join(f"DA:{line + 1},1\n" for line in range(lines))
    return covlap.write(name, "".join(f"SF:{s}\n{counts}end_of_record\n" for s in sources))


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def site(covlap):
    """A folder that holds an earlier report, of old.c."""
    covlap("report", tracefile(covlap, "old.info", "old.c"), "-o", "site")
    return covlap.folder / "site"


def test_awkward_paths_stay_inside_and_apart(covlap):
    names = ["../../x", "index.html", "style.css", "files", "A.c", "a.c", "d/a.c", "D/a.c", ".c",
             "é", "è", "n" * 300, "/abs/../../y"]
    covlap("report", tracefile(covlap, "run.info", *names), "-o", "deep/er/site")
    written = contents(covlap.folder)
    del written["run.info"]
    assert all(name.startswith("deep/er/site/") for name in written)
    assert len({name.lower() for name in written}) == len(written)
    assert sum(b'<li id="L1"' in page for page in written.values()) == len(names)


@pytest.mark.parametrize("mine", ["notes.txt", "files/mine.html", "files/sub/mine.html"])
def test_a_new_run_deletes_only_its_own_stale_pages(covlap, site, mine):
    covlap.write(f"site/{mine}", "mine")
    new = tracefile(covlap, "new.info", "new.c")
    covlap("report", new, "-o", "site")
    covlap("report", new, "-o", "fresh")
    assert contents(site) == {**contents(covlap.folder / "fresh"), mine: b"mine"}


def test_the_manifest_cannot_name_files_elsewhere(covlap, site):
    outside = covlap.write("outside", "mine")
    with open(site / ".covlap-files", "a") as manifest:
        manifest.write(f"../outside\nfiles/../../outside\n{outside}\n")
    covlap("report", "old.info", "-o", "site")
    assert outside.exists()


def test_a_newer_manifest_is_refused(covlap, site):
    covlap.write("site/.covlap-files", "covlap site files, version 2\n")
    assert "version 2" in covlap("report", "old.info", "-o", "site", status=1).stderr


@pytest.mark.parametrize("obstacle", ["site", "site/files", "site/inputs.html/mine"])
def test_something_in_the_way_is_named_and_kept(covlap, obstacle):
    tracefile(covlap, "run.info", "a.c")
    covlap.write(obstacle, "mine")
    before = contents(covlap.folder)
    result = covlap("report", "run.info", "-o", "site", status=1)
    assert obstacle.removesuffix("/mine") in result.stderr
    assert contents(covlap.folder) == before


def test_a_failed_write_leaves_the_earlier_report(covlap, site):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = contents(site)
    big = tracefile(covlap, "big.info", "big.c", lines=5000)
    for folder in "site", "fresh":
        result = covlap("report", big, "-o", folder, status=1, preexec_fn=limit_file_size)
        assert f"{folder}/files/big.c" in result.stderr and "cannot write" in result.stderr
    assert contents(site) == before
    assert not (covlap.folder / "fresh").exists()


@pytest.mark.parametrize(
    "text, options", [("SF:a.c\nDA:x\n", []), ("SF:a.c\nDA:1,1\n", ["--strict"])]
)
def test_bad_input_leaves_the_earlier_report(covlap, site, text, options):
    before = contents(site)
    covlap("report", covlap.write("bad.info", text), "-o", "site", *options, status=1)
    assert contents(site) == before


@pytest.mark.parametrize("call, count", [("write", 20), ("/^rename", 1), ("/^rename", 4)])
def test_a_kill_leaves_whole_pages_and_the_next_run_clears_up(covlap, site, call, count):
    """strace kills it at a given system call: among the pages, before their move, and within it."""
    before = contents(site)
    big = tracefile(covlap, "big.info", *(f"f{n}.c" for n in range(40)))
    covlap("report", big, "-o", "whole")
    whole = contents(covlap.folder / "whole")
    kill = [need("strace"), "-fo", "/dev/null", "-e", f"inject={call}:signal=KILL:when={count}"]
    run(*kill, PROGRAM, "report", big, "-o", site, "-j", "1", cwd=covlap.folder,
        env={"SOURCE_DATE_EPOCH": "1700000000"}, status=-signal.SIGKILL)
    after = {name: data for name, data in contents(site).items() if "staging" not in name}
    assert after != contents(site)
    if count == 4:
        del after[".covlap-files"]
        assert all(data in (before.get(name), whole.get(name)) for name, data in after.items())
        assert sum(name.startswith("files/f") for name in after) == 40
    else:
        assert after == before
    covlap("report", "old.info", "-o", "site")
    assert contents(site) == before


def test_runs_into_one_folder_take_turns(covlap, site):
    inputs = [tracefile(covlap, f"{t}.info", *(f"{t}{n}.c" for n in range(50))) for t in "abc"]
    alone = []
    for path in inputs:
        covlap("report", path, "-o", path.stem)
        alone.append(contents(covlap.folder / path.stem))
    before = contents(site)
    lock = os.open(site, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(covlap, "report", path, "-o", "site") for path in inputs]
        while_locked = contents(site)
        os.close(lock)
    assert [run.result().returncode for run in runs] == [0, 0, 0]
    assert while_locked == before and contents(site) in alone
