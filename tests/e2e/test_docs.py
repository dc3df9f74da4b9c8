"""The manual's commands, links and lists, against the program."""

import os
import re
import shutil
import sys

from support import PROGRAM, TOP, need, run

PAGES = [TOP / "README.md", *sorted((TOP / "docs").rglob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), flags=re.S | re.M)


def test_the_walkthrough_with_cmake(covlap):
    need("cmake")
    project = shutil.copytree(
        TOP / "samples/scheduler",
        covlap.folder / "scheduler",
        ignore=shutil.ignore_patterns("build"),
    )
    (covlap.folder / "covlap").symlink_to(PROGRAM)
    env = {"PATH": f"{covlap.folder}{os.pathsep}{os.environ['PATH']}", "MAKEFLAGS": ""}
    tests, printed, conditions = project / "tests/scheduler_test.cpp", "", []
    for language, text in blocks(TOP / "docs/walkthrough.md"):
        if language == "sh":
            printed = run("sh", "-ec", text, cwd=project, env=env).stdout
        elif language == "text":
            assert all(line in printed for line in text.splitlines())
            conditions += re.findall("`(.*)`", text)
        elif language == "cpp":
            entry = f"    TEST({re.search(r'bool (.*)[(]', text)[1]}),\n"
            source = tests.read_text().replace("#define TEST", text + "#define TEST")
            tests.write_text(source.replace("    TEST(", entry + "    TEST(", 1))
    causes = covlap.tables("gaps", "coverage-data", cwd=project)["causes"]
    assert causes and conditions[0] not in [cause["condition"] for cause in causes]
    assert (project / "coverage-report/index.html").exists()


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), flags=re.M)
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in anchors, (page.name, name, anchor)


def test_the_page_of_notices_is_what_the_sources_give():
    """After a change to a notice, run build-aux/describe-notices >docs/notices.md."""
    page = run(sys.executable, TOP / "build-aux/describe-notices").stdout
    assert page == (TOP / "docs/notices.md").read_text()
