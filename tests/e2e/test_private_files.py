"""An input can name any file. Only sources may reach an output."""

import pytest

from support import need, run

SECRET = "made-up-4711"


@pytest.fixture
def project(covlap):
    covlap.home = covlap.folder / "home"
    covlap.home.mkdir()
    covlap.folder /= "project"
    covlap.folder.mkdir()
    run(need("git"), "init", "-q", cwd=covlap.folder)
    return covlap


def name_in_input(project, name):
    text = f"if (password == {SECRET})\n  two();\nthree(); // LCOV_EXCL_LINE\n"
    path = project.write(name, text)
    project.write("a.info", f"SF:{path}\nDA:1,1\nDA:2,0\nDA:3,0\nend_of_record\n")
    return path


def is_published(project, *command):
    result = project(*command, "a.info", "-o", "site")
    pages = [p.read_text() for p in (project.folder / "site").rglob("*") if p.is_file()]
    shown = any("4711" in page for page in pages)
    assert shown != ("--source-dir" in result.stderr), result.stderr
    return shown


@pytest.mark.parametrize("command", ["report", "genhtml"])
@pytest.mark.parametrize(("name", "shown"), [
    ("../home/.netrc", False), ("../home/key.pem", False), ("../home/settings.py", False),
    ("../home/sysroot/etc/shadow", False), ("../home/c++/notes", False), (".env", False),
    (".git/description", False), ("token.json", False),
    ("../home/lib.c", True), ("../home/lib.rs", True), ("../home/include/c++/12/vector", True),
    ("tool.py", True), ("build/parser.y", True),
])
def test_what_is_shown(project, command, name, shown):
    name_in_input(project, name)
    assert is_published(project, command) == shown


def test_a_withheld_file_keeps_its_counts_and_markers(project):
    name_in_input(project, "../home/.netrc")
    total = project.tables("summary", "a.info")["total"][0]
    assert (total["lines_hit"], total["lines_found"]) == (1, 2)
    for form in ["text", "json", "markdown", "sarif"]:
        assert SECRET not in project("gaps", "a.info", "--format", form).stdout


def test_a_tracked_file_and_a_source_folder_are_shown(project):
    name_in_input(project, "bin/tool")
    run("git", "add", "bin/tool", cwd=project.folder)
    assert is_published(project, "report")
    name_in_input(project, "../home/settings.py")
    assert is_published(project, "report", "--source-dir", project.home)
    name_in_input(project, "../home/.netrc")
    assert not is_published(project, "report", "--source-dir", project.home)


def test_a_tracked_link_shows_nothing_private(project):
    (project.folder / "a.c").symlink_to(name_in_input(project, "../home/.netrc"))
    run("git", "add", "a.c", cwd=project.folder)
    project.write("a.info", "SF:a.c\nDA:1,1\nDA:2,0\nend_of_record\n")
    assert not is_published(project, "report")


def test_a_template_cannot_be_a_link_to_a_private_file(project):
    (project.folder / "theme").mkdir()
    (project.folder / "theme" / "extra.css").symlink_to(name_in_input(project, "../home/.netrc"))
    assert "no template" in project("report", "a.info", "--templates", "theme", status=1).stderr
