"""`covlap lcov`, `geninfo` and `genhtml`, side by side with lcov 1.16 where it is installed."""

import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from support import DATA, PROGRAM, Covlap, missing, need, run

BRANCHES = ("--rc", "lcov_branch_coverage=1")
TRACEFILES = DATA / "tracefiles"


@pytest.fixture(autouse=True)
def no_personal_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture(scope="module")
def real():
    """Runs a program of lcov 1.16."""
    if "version 1.16" not in run(need("lcov"), "--version").stdout:
        missing("needs lcov 1.16")
    return lambda tool, *arguments, **options: run(need(tool), *arguments, **options)


def copy_sources(folder):
    shutil.copytree(DATA / "lcov-mode", folder, copy_function=shutil.copyfile)
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A small build with a template, markers, a system header and an object that never ran."""
    folder = copy_sources(tmp_path_factory.mktemp("lcov") / "project")
    (folder / "build" / "deep").mkdir(parents=True)
    objects = {"main.cpp": "main.o", "shape.cpp": "deep/shape.o", "unrun.cpp": "unrun.o"}
    for source, target in objects.items():
        run(need("g++"), "--coverage", "-c", f"../{source}", "-o", target, cwd=folder / "build")
    run("g++", "--coverage", "main.o", "deep/shape.o", "-o", "main", cwd=folder / "build")
    run(folder / "build" / "main")
    covlap = Covlap(folder)
    covlap("lcov", "-c", "-d", "build", "-t", "one", "-o", "one.info", *BRANCHES)
    covlap("lcov", "-c", "-i", "-d", "build", "-o", "zero.info", *BRANCHES)
    return covlap


def records(text):
    """(test, file, kind, key) -> count, with repeated records added up. "-" is None."""
    found, test, file = {}, "", None
    for line in text.splitlines():
        tag, _, rest = line.partition(":")
        if tag == "TN":
            test = rest
        elif tag == "SF":
            file = rest
        elif tag == "FN":
            found[test, file, tag, rest] = 0
        elif tag in ("DA", "BRDA", "FNDA"):
            key, count = rest.split(",", 1)[::-1] if tag == "FNDA" else rest.rsplit(",", 1)
            before = found.get((test, file, tag, key))
            found[test, file, tag, key] = before if count == "-" else int(count) + (before or 0)
    return found


def files(text):
    return {name.rsplit("/", 1)[-1] for name in re.findall(r"(?m)^SF:(.*)", text)}


def rates(text):
    return re.findall(r"(?m)^(?:\w+ coverage rate:|  \w+\.+: .*)$", text)


@pytest.mark.parametrize(
    "flags",
    [
        "-c -d build",
        "-c -i -d build --rc lcov_branch_coverage=1",
        "--capture --directory build --rc lcov_branch_coverage=1 -t my-test",
        "-c -d . --no-external --no-markers --rc lcov_function_coverage=0",
        "-c -d build --no-recursion --exclude /usr/* -b build --rc lcov_excl_line=return.2|KEEP",
        "-c -d build --include *.cpp --rc lcov_branch_coverage=1",
        "-a zero.info -a one.info -a one.info --rc lcov_branch_coverage=1",
        "-a one.info",
        "-r one.info /usr/* --rc lcov_branch_coverage=1 */sh?pe.h main.cpp */[m]ain.cpp",
        "-extract=one.info */shape.* --IGNORE gcov,source",
    ],
)
def test_same_records_as_lcov(project, real, flags):
    theirs = real("lcov", *flags.split(), cwd=project.folder)
    ours = project("lcov", *flags.split())
    assert records(ours.stdout) == records(theirs.stdout) != {}
    assert rates(ours.stderr) == rates(theirs.stderr)


@pytest.mark.parametrize(
    "flags",
    [
        "--list one.info --rc lcov_branch_coverage=1",
        "--list one.info --list-full-path",
        "--list one.info --rc lcov_list_width=50 --rc lcov_list_truncate_max=0",
        f"--list {TRACEFILES}/real-c8.info",
        f"--list {TRACEFILES}/si-scheduler.info --rc lcov_list_width=45",
        "--summary one.info --summary zero.info --rc lcov_branch_coverage=1",
        "--summary one.info --fail-under-lines 99.9",
        "--summary one.info --fail-under-lines 1 -q",
        "-r one.info /usr/* -o out.info",
        "-e one.info -o out.info",
        "--version",
        "--bogus",
        "--ex",
        "-z -c -d build",
    ],
)
def test_same_output_and_status_as_lcov(project, real, flags):
    theirs = real("lcov", *flags.split(), cwd=project.folder, status=None)
    assert project("lcov", *flags.split(), status=theirs.returncode).stdout == theirs.stdout


@pytest.mark.parametrize(
    "flags",
    [
        "--legend --highlight -t Title --num-spaces 2",
        "--demangle-cpp --branch --precision 2",
        "--no-function-coverage --rc genhtml_branch_coverage=1",
        "-b one.info",
    ],
)
def test_genhtml_prints_the_same_rates(project, real, tmp_path, flags):
    project("lcov", "-r", "one.info", "/usr/*", "-o", tmp_path / "own.info", *BRANCHES)
    arguments = (tmp_path / "own.info", *flags.split())
    theirs = real("genhtml", *arguments, "-o", tmp_path / "theirs", cwd=project.folder)
    ours = project("genhtml", *arguments, "-o", tmp_path / "ours")
    assert rates(ours.stdout) == rates(theirs.stdout) != []
    assert (tmp_path / "ours" / "index.html").exists()


def test_genhtml_writes_into_the_current_folder(project, covlap):
    kept = covlap.write("notes.txt", "mine")
    shutil.copy(project.folder / "one.info", covlap.folder)
    for _ in range(2):
        covlap("genhtml", "one.info", "--title", "A <title>")
    assert "A &lt;title&gt;" in (covlap.folder / "index.html").read_text()
    assert kept.exists() and (covlap.folder / "one.info").exists()


def test_lcov_defaults_hold(project):
    text = project("lcov", "-c", "-d", "build").stdout
    assert "SF:/usr/include/" in text and "BRDA" not in text
    assert "unrun.cpp" not in files(text)
    assert "unrun.cpp" in files((project.folder / "zero.info").read_text())


def test_no_exception_branch_keeps_the_arm_beside_it(project):
    """Debian's lcov 1.16 ignores this key, so there is nothing to compare with."""

    def arms_of_a_call(*flags):
        text = project("lcov", "-c", "-d", "build", "--include", "*/main.cpp", *BRANCHES, *flags)
        return re.findall(r"BRDA:10,.*", text.stdout)

    assert arms_of_a_call() == ["BRDA:10,0,0,1", "BRDA:10,0,1,0"]
    assert arms_of_a_call("--rc", "geninfo_no_exception_branch=1") == ["BRDA:10,0,0,1"]
    assert arms_of_a_call("--filter", "exception") == []


def test_spellings_of_lcov_2(project, tmp_path):
    expected = project("lcov", "-c", "-d", "build", *BRANCHES, "--exclude", "/usr/*").stdout
    flags = "--parallel 2 --ignore-errors mismatch,unused --rc geninfo_unexecuted_blocks=1".split()
    flags += ["-c", "-d", "build", "--exclude=/usr/*"]
    assert project("lcov", *flags, "--branch-coverage").stdout == expected
    assert project("lcov", *flags, "--rc", "branch_coverage=1").stdout == expected

    rc = "\ufeff# ours\r\nbranch_coverage = 1 # on\r\n\r\nexclude = /usr/*\r\ninvented_key = 3\r\n"
    (tmp_path / ".lcovrc").write_bytes(rc.encode())
    assert project("lcov", "-c", "-d", "build").stdout == expected
    assert "BRDA" not in project("lcov", "-c", "-d", "build", "--rc", "branch_coverage=0").stdout

    moved = project("lcov", "-a", "one.inf?", "--substitute", f"s#^{project.folder}#/src#").stdout
    assert "SF:/src/main.cpp" in moved
    omitted = records(project("lcov", "-a", "one.info", "--omit-lines", "return 2").stdout)
    assert len(omitted) == len(records(project("lcov", "-a", "one.info").stdout)) - 1


@pytest.mark.parametrize(
    "flags, named",
    [
        ("-a one.info --filter region,brace", "--filter brace"),
        ("one.info --subtract zero.info", "--subtract"),
        ("--diff one.info x.diff", "--diff"),
        ("-a one.info --substitute s#(a)#$1#e", "--substitute"),
        ("-a one.info --rc resolve_script=x", "resolve_script"),
        ("-c", "kernel"),
        ("-a missing.info", "missing.info"),
    ],
)
def test_refusals_name_the_cause(project, flags, named):
    result = project("lcov", *flags.split(), status=255)
    assert named in result.stderr and result.stdout == ""


def test_output_over_input_and_empty_data(project, covlap):
    shutil.copy(project.folder / "one.info", covlap.folder)
    covlap("lcov", "-r", "one.info", "/usr/*", "-o", "one.info", "*.h")
    assert files((covlap.folder / "one.info").read_text()) == {"main.cpp", "shape.cpp"}

    assert covlap("lcov", "-r", "one.info", "/usr/*", "-o", "one.info").stderr == ""

    assert "no .gcda files" in covlap("lcov", "-c", "-d", ".", "-o", "none.info").stderr
    assert (covlap.folder / "none.info").read_text() == ""
    adding = ("lcov", "-a", "none.info", "-a", "one.info")
    assert "no valid records" in covlap(*adding, status=255).stderr
    assert files(covlap(*adding, "--ignore-errors", "empty").stdout) == {"main.cpp", "shape.cpp"}


def test_geninfo_and_zerocounters(project, covlap):
    build = shutil.copytree(project.folder / "build", covlap.folder / "build")

    def suffixes():
        return Counter(path.suffix for path in build.rglob("*.*"))

    covlap("geninfo", "build")
    assert "shape.cpp" in files((build / "deep" / "shape.gcda.info").read_text())
    covlap("lcov", "-z", "-d", "build", "--no-recursion")
    assert suffixes()[".gcda"] == 1
    covlap("lcov", "-zero", "-directory", "build")
    assert suffixes() == {".o": 3, ".gcno": 3, ".info": 2}


@pytest.fixture
def linked(tmp_path, monkeypatch):
    """A copy of the project's sources, with covlap's links first on PATH."""
    links = tmp_path / "links"
    links.mkdir()
    for name in "lcov", "geninfo", "genhtml":
        (links / name).symlink_to(PROGRAM)
    monkeypatch.setenv("PATH", str(links), prepend=":")
    # AX_CODE_COVERAGE removes everything under /tmp from the data.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as top:
        yield copy_sources(Path(top) / "src")


def assert_report(folder):
    assert "covlap" in (folder / "index.html").read_text()
    assert any("shape.cpp" in page.name for page in folder.rglob("*.html"))


def test_meson(linked):
    need("ninja")
    run(need("meson"), "setup", "-Db_coverage=true", "build", cwd=linked)
    run("ninja", "-C", "build", "test", cwd=linked)
    run("ninja", "-C", "build", "coverage-html", cwd=linked)
    logs = linked / "build" / "meson-logs"
    assert_report(logs / "coveragereport")
    assert files((logs / "coverage.info").read_text()) == {"main.cpp", "shape.cpp", "shape.h"}


def test_cmake(linked):
    run(need("cmake"), "-S", ".", "-B", "build", cwd=linked)
    run("cmake", "--build", "build", "--target", "coverage", cwd=linked)
    assert_report(linked / "build" / "coverage")
    assert files((linked / "build" / "coverage.info").read_text()) == {"shape.cpp", "shape.h"}


def test_autoconf_archive(linked):
    macros = run(need("aclocal"), "--print-ac-dir").stdout.strip()
    if not Path(macros, "ax_code_coverage.m4").exists():
        need("autoconf-archive")
    run(need("autoreconf"), "-i", cwd=linked)
    run("./configure", "--enable-code-coverage", cwd=linked)
    run("make", "check-code-coverage", "CODE_COVERAGE_BRANCH_COVERAGE=1", cwd=linked)
    assert_report(linked / "shapes-1-coverage")
    assert "TN:shapes_1" in (linked / "shapes-1-coverage.info").read_text()
