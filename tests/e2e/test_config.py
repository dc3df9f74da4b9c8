"""The configuration file."""

import json

import pytest

from reports import files

NAMES = {"a.c", "b.c", "c.c"}


@pytest.fixture(autouse=True)
def project(covlap):
    covlap.write(".git/HEAD", "ref: refs/heads/main\n")
    covlap.write("sub/x.info", "".join(f"SF:{covlap.folder}/{name}\nDA:1,1\nend_of_record\n"
                                       for name in sorted(NAMES)))
    for name in NAMES:
        covlap.write(name, "x\n")


def kept(covlap, *arguments):
    return set(files(covlap, "x.info", *arguments, cwd=covlap.folder / "sub"))


def complaint(covlap, content, *arguments):
    covlap.write("covlap.conf", content)
    return covlap("merge", "sub/x.info", *arguments, status=2).stderr


def test_each_option_comes_from_one_place(covlap):
    covlap.write("covlap.conf", "exclude = a.c\nexclude = b.c\n[summary]\nexclude = c.c\n")
    assert kept(covlap) == {"c.c"}
    assert kept(covlap, "--exclude", "c.c") == {"a.c", "b.c"}
    assert kept(covlap, "--unset", "exclude") == kept(covlap, "--no-config") == NAMES
    rows = covlap.tables("summary", "sub/x.info")["files"]
    assert [row["name"] for row in rows] == ["a.c", "b.c"]
    covlap.write("covlap.conf", "exclude = a.c\n[merge]\nexclude =\n")
    assert kept(covlap) == NAMES


@pytest.mark.parametrize("content, arguments, relative", [
    ("relative", (), True),
    ("Relative = YES", (), True),
    ("relative = false", (), False),
    ("relative\n[merge]\nrelative = off", (), False),
    ("relative = no", ("--relative",), True),
    ("relative", ("--unset", "relative"), False),
])
def test_flags(covlap, content, arguments, relative):
    covlap.write("covlap.conf", content)
    assert ("SF:a.c" in covlap("merge", "sub/x.info", *arguments).stdout) == relative


@pytest.mark.parametrize("content", [
    "\ufeff# ours\r\n\r\n[ Merge ]  # here\r\n\texclude=a.c  \r\n",
    'exclude = "a.c"  # quoted',
    "; a remark\n--exclude = 'a.c'",
    "exclude = a.c # generated\nkeep_going = true\ntitle = Build #5",
])
def test_as_people_write_it(covlap, content):
    covlap.write("covlap.conf", content)
    assert kept(covlap) == {"b.c", "c.c"}


def test_paths_start_at_the_files_folder(covlap):
    covlap.write("covlap.conf", "[merge]\noutput = out/found.json\nformat = json\n")
    covlap("merge", "x.info", cwd=covlap.folder / "sub")
    assert json.loads((covlap.folder / "out/found.json").read_text())["version"] == 1
    covlap.write("ci/other.conf", "[merge]\noutput = named.info\n")
    covlap("merge", "x.info", "--config", "../ci/other.conf", cwd=covlap.folder / "sub")
    assert "SF:" in (covlap.folder / "ci/named.info").read_text()


@pytest.mark.parametrize("content, cause", [
    ("\n\nexlude = a.c", "covlap.conf:3: unknown option 'exlude'; did you mean 'exclude'?"),
    ("[report]\ntitel = x", "covlap.conf:2: unknown option 'titel'; did you mean 'title'?"),
    ("[reprot]", "covlap.conf:1: unknown section 'reprot'; did you mean 'report'?"),
    ("[merge]\ntitle = x", "covlap.conf:2: 'title' is not an option of merge"),
    ("jobs = many", "covlap.conf:1: "),
    ("jobs", "needs a value"),
    ("strict = maybe", "true or false"),
    ("config = other.conf", "only on the command line"),
    ("exclude: a.c", "OPTION = VALUE"),
    ("# ours\rstrict\r", "carriage return"),
    ("exclude =\xa0a.c", "no-break space"),
    ("[merge", "[COMMAND]"),
    ('exclude = "a.c', "closing quote"),
    ('exclude = "a.c" "b.c"', "one value on each line"),
    ("strict".encode("utf-16"), "UTF-16"),
])
def test_mistakes(covlap, content, cause):
    assert cause in complaint(covlap, content)


def test_mistakes_on_the_command_line(covlap):
    assert "absent.conf" in complaint(covlap, "", "--config", "absent.conf")
    assert "did you mean 'strict'" in complaint(covlap, "", "--unset", "strikt")


@pytest.mark.parametrize("content", [
    "gcov-tool = ./gcov", "llvm-cov = tools/llvm-cov", "perf = sh", "llvm-profdata = python3",
    "output = ../escaped", "output = .git/hooks/pre-commit", "output = link/escaped",
    "output = broken", "root = /", "source-dir = /",
])
def test_a_found_file_is_not_trusted(covlap, content):
    (covlap.folder / "link").symlink_to("..")
    (covlap.folder / "broken").symlink_to("../escaped")
    assert "name it with --config" in complaint(covlap, content, "--confine")
    assert not (covlap.folder.parent / "escaped").exists()


def test_usual_tools_and_named_files_are_trusted(covlap):
    covlap.write("covlap.conf", "gcov-tool = arm-none-eabi-gcov\nllvm-cov = llvm-cov-19\n")
    assert kept(covlap) == NAMES
    covlap.write("covlap.conf", "gcov-tool = tools/gcov\n")
    assert kept(covlap, "--config", "../covlap.conf") == NAMES
