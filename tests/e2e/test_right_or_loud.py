"""Ordinary situations in which a figure could be wrong, or a gate pass, without a word."""

import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import PROGRAM, need, run

MAIN = "int main(int c, char **v) {\n  if (c > 5)\n    return 1;\n  return 0;\n}\n"


def trace(name, *records):
    return "\n".join([f"SF:{name}", *records, "end_of_record", ""])


def rates(covlap, *arguments, **options):
    rows = covlap.tables("summary", *arguments, **options)["files"]
    return {row["name"]: (row["lines_hit"], row["lines_found"]) for row in rows}


def build(covlap, source=MAIN, name="m.c", *flags):
    covlap.write(name, source)
    compiler = need("g++" if name.endswith(".cpp") else "gcc")
    run(compiler, "--coverage", *flags, name, "-o", "m", cwd=covlap.folder)
    run("./m", cwd=covlap.folder)


def git(covlap, *arguments):
    identity = "-c", "user.name=t", "-c", "user.email=t@example.invalid"
    run(need("git"), *identity, "-c", "protocol.file.allow=always", *arguments, cwd=covlap.folder)


@pytest.mark.parametrize(
    "name, report",
    [
        ("lcov.info", trace("src/a.js", "DA:1,%d")),
        (
            "c.xml",
            '<coverage><packages><package><classes><class filename="src/a.js"><lines>'
            '<line number="1" hits="%d"/></lines></class></classes></package></packages>'
            "</coverage>",
        ),
    ],
)
def test_a_relative_path_starts_at_its_report(covlap, name, report):
    for hits, package in enumerate(["api", "web"]):
        covlap.write(f"{package}/src/a.js", "a();\n")
        covlap.write(f"{package}/coverage/{name}", report % hits)
    covlap.write("src/a.js", "a();\n")
    assert rates(covlap, "api", "web") == {"api/src/a.js": (0, 1), "web/src/a.js": (1, 1)}
    assert rates(covlap, "api", "--source-dir", "web") == {"web/src/a.js": (0, 1)}


def test_an_exact_match_is_not_also_guessed(covlap):
    covlap.write("src/lib.c", "a();\n")
    covlap.write("a.info", trace("src/lib.c", "DA:1,1") + trace("/dep/src/lib.c", "DA:7,0"))
    assert rates(covlap, "a.info") == {"src/lib.c": (1, 1), "/dep/src/lib.c": (0, 1)}


@pytest.mark.parametrize("glob", ["vendor/*", "link/*"])
def test_globs_see_through_links(covlap, glob):
    covlap.write("vendor/a.c", "a();\n")
    covlap.write("b.c", "b();\n")
    os.symlink("vendor", covlap.folder / "link")
    covlap.write("a.info", trace("link/a.c", "DA:1,0") + trace("b.c", "DA:1,1"))
    assert rates(covlap, "a.info", "--exclude", glob, "--strict") == {"b.c": (1, 1)}


def test_from_a_build_folder_the_root_option_is_named(covlap):
    covlap.write("build/a.info", trace(covlap.write("src/a.c", "a();\n"), "DA:1,1"))
    assert "--root" in covlap("summary", "a.info", cwd=covlap.folder / "build").stderr


def test_an_input_counts_once_and_an_output_never(covlap):
    covlap.write("shards/1.info", trace("a.c", "DA:1,1"))
    os.symlink("1.info", covlap.folder / "shards/2.info")
    for _ in range(2):
        covlap("merge", "shards", "shards/1.info", "-o", "shards/all.info")
        assert "DA:1,1\n" in (covlap.folder / "shards/all.info").read_text()
    covlap("report", "shards/1.info", "--also", "markdown=shards/1.info", status=1)


def test_notes_give_no_counts_and_no_branches_to_a_report_without_them(covlap):
    build(covlap)
    covlap.write("a.trace", re.sub(r"(?m)^BR.*\n", "", covlap("merge", ".").stdout))
    merged = covlap("merge", "a.trace", "--notes", ".").stdout
    assert "DA:1,1\n" in merged and "BRDA" not in merged
    assert "--notes" in covlap("merge", "a.trace", ".").stderr


@pytest.mark.parametrize("before", ["\n", "// a note\n"])
def test_a_changed_source_is_told_by_its_text_and_on_its_pages(covlap, before):
    build(covlap)
    covlap.write("m.c", MAIN)
    covlap("summary", ".", "--strict")
    covlap.write("m.c", before + MAIN)
    covlap("summary", ".", "--strict", status=1)
    covlap("summary", ".", "--strict", "--allow", "changed-source")
    covlap("report", ".", "-o", "site", "--also", "markdown=s.md")
    assert "do not fit their counts" in (covlap.folder / "s.md").read_text()
    assert "do not fit their counts" in (covlap.folder / "site/index.html").read_text()
    page = next(covlap.folder.glob("site/files/m.c-????????.html"))
    assert "The source has changed" in page.read_text()


def test_a_function_that_moved_into_another(covlap):
    build(covlap, "int f(void) {\n  return 0;\n}\n" + MAIN)
    covlap.write("m.c", "int f(void) {\n  int a;\n  a = 1;\n  a = 2;\n  return 0;\n}\n" + MAIN)
    assert "m.c:4" in covlap("summary", ".").stderr


@pytest.mark.parametrize(
    "odd",
    [trace("", "DA:1,0"), trace("x" * 5000, "DA:1,0"), trace("a.c", "BRDA:1,None,0,1", "FN:1,")],
)
def test_one_odd_record_costs_only_itself(covlap, odd):
    covlap.write("a.info", odd + trace("a.c", "DA:1,1"))
    assert rates(covlap, "a.info") == {"a.c": (1, 1)}
    assert "[unusable-name]" in covlap("summary", "a.info").stderr


def test_a_lambda_without_end_lines(covlap):
    records = ["FN:1,_Z1fv", "FN:2,_ZZ1fvENKUlvE_clEv", "FNDA:1,_Z1fv", "FNDA:0,_ZZ1fvENKUlvE_clEv"]
    covlap.write("a.info", trace("a.cpp", *records, "DA:1,1", "DA:2,0", "DA:3,0", "DA:5,1"))
    covlap("report", "a.info", "-o", "site")
    page = next(covlap.folder.glob("site/files/*.functions.html")).read_text()
    assert re.findall(r">(\d+/\d+)<", page) == ["0/2", "2/4"]


def test_the_body_of_a_coroutine_counts(covlap):
    source = """#include <coroutine>
struct Task { struct promise_type {
  Task get_return_object() { return {}; }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {}
  void unhandled_exception() {}
}; };
volatile int sink;
Task work(int n) {
  if (n > 5)
    sink = 1;
  sink = 2;
  co_return;
}
int main() { work(1); }
"""
    build(covlap, source, "m.cpp", "-std=c++20")
    assert {"DA:12,0", "DA:13,1"} <= set(covlap("merge", ".").stdout.split())


def test_decisions_of_clean_up_go_with_the_exception_arms(covlap):
    source = (
        "#include <string>\n#include <vector>\nint main() {\n"
        '  std::vector<std::string> v{"a", "b"};\n}\n'
    )
    build(covlap, source, "m.cpp")
    assert not re.search(
        r"(?m)^BRDA:.*,[0-]$", covlap("merge", ".", "--no-exception-branches").stdout
    )


def test_a_gcov_tool_of_two_words(covlap):
    covlap.write("m.c", MAIN)
    folder = covlap.write("build/empty", "").parent
    old = "-Xclang", "-coverage-version=402*"
    run(need("clang"), "--coverage", *old, "../m.c", "-o", "m", cwd=folder)
    run("./m", cwd=folder)
    assert rates(covlap, "build", "--gcov-tool", f"{need('llvm-cov')} gcov") == {"m.c": (4, 5)}


def test_jacoco_that_lacks_attributes(covlap):
    report = '<report><package name="p"><class name="p/A$1"><method name="f" desc="()V" line="1"/>'
    report += '</class><sourcefile name="A.kt"><line nr="1" %s/></sourcefile></package></report>'
    covlap.write("a.xml", report % 'ci="1"')
    assert "SF:p/A.kt\nFN:1,p/A$1.f()V" in covlap("merge", "a.xml").stdout
    covlap.write("a.xml", report % "")
    assert "neither ci nor mi" in covlap("merge", "a.xml", status=1).stderr


@pytest.mark.parametrize("option", ["--exclude-lines", "--exclude-branches", "--exclude-functions"])
def test_each_unused_pattern_is_named(covlap, option):
    build(covlap)
    message = covlap("summary", ".", option, "main", option, "mai", option, "typo").stderr
    assert f"{option} 'typo'" in message and "'mai" not in message


@pytest.mark.parametrize(
    "setting",
    [("diff.external", "true"), ("diff.ignoreSubmodules", "all"), ("diff.noprefix", "true")],
)
def test_no_git_setting_hides_a_change_in_a_submodule(covlap, setting):
    covlap.write("lib/a.c", "a();\n")
    covlap.write("lib/.gitattributes", "*.c -diff\n")
    for folder in "lib", ".":
        git(covlap, "-C", folder, "init", "-q")
        git(covlap, "-C", folder, "add", ".")
        git(covlap, "-C", folder, "commit", "-qm", "1")
        git(covlap, "-C", folder, "config", *setting)
    covlap.write("lib/a.c", "a();\nb();\n")
    covlap.write("a.info", trace("lib/a.c", "DA:1,1", "DA:2,0"))
    covlap("summary", "a.info", "--since", "HEAD", "--fail-under-patch", "1", status=3)


def test_sources_without_data_are_named_and_fail_their_gate(covlap):
    body = "int f(void) { return 0; }\n"
    for name in "a.c", "only.h":
        covlap.write(name, body)
    git(covlap, "init", "-q")
    git(covlap, "add", ".")
    git(covlap, "commit", "-qm", "1")
    covlap.write("now.info", trace("a.c", "DA:1,1"))
    covlap.write("old.info", trace("a.c", "DA:1,1") + trace("only.h", "DA:1,1"))
    covlap("summary", "now.info", "--since", "HEAD", "--fail-on-unmeasured")
    for name, text in ("new.c", body), ("loose.c", body), ("new.h", "int f(void);\n"):
        covlap.write(name, text)
    git(covlap, "add", "new.c", "new.h")
    change = "now.info", "--since", "HEAD", "--baseline", "old.info"
    names = [row["name"] for row in covlap.tables("summary", *change)["unmeasured"]]
    assert names == ["loose.c", "new.c", "only.h"]
    covlap(
        "report", *change, "-o", "s", "--also", "markdown=s.md", "--fail-on-unmeasured", status=3
    )
    for output in "s.md", "s/change.html":
        assert all(name in (covlap.folder / output).read_text() for name in names)


@pytest.mark.parametrize("options", [(), ("--single-file",)])
def test_a_report_replaces_only_its_own_files(covlap, options):
    covlap.write("a.info", trace("a.c", "DA:1,1"))
    mine = covlap.write("docs/index.html", "mine")
    covlap("report", "a.info", "-o", "docs", *options, status=1)
    assert mine.read_text() == "mine" and os.listdir(mine.parent) == ["index.html"]
    covlap("genhtml", "a.info", "-o", "docs")
    (covlap.folder / "docs/.covlap-files").unlink()
    covlap("report", "a.info", "-o", "docs", *options)


def test_a_split_export_is_all_or_nothing(covlap):
    lines = [f"DA:{line},1" for line in range(1, 200)]
    covlap.write("a.info", "".join(trace(f"{n}.c", *lines) for n in range(40)))
    first = covlap.write("out/c.xml", "before")
    (covlap.folder / "out/c-3.xml").mkdir()
    covlap("merge", "a.info", "--format=cobertura", "--split-size=50K", "-o", first, status=1)
    assert first.read_text() == "before" and sorted(os.listdir(first.parent)) == [
        "c-3.xml",
        "c.xml",
    ]


def test_concurrent_runs_lose_no_history(covlap):
    covlap.write("a.info", trace("a.c", "DA:1,1"))
    with ThreadPoolExecutor(12) as pool:
        list(
            pool.map(
                lambda n: covlap("report", "a.info", "-o", f"s{n}", "--history", "h"), range(12)
            )
        )
    assert len((covlap.folder / "h").read_text().splitlines()) == 2 + 12


def test_a_signal_leaves_no_scratch_folder(covlap):
    covlap.write("m.c", MAIN)
    old = "-Xclang", "-coverage-version=402*"
    run(need("clang"), "--coverage", *old, "-c", "m.c", cwd=covlap.folder)
    outlast = "while kill -0 $PPID; do sleep .05; done"
    tool = covlap.write("slow", f"#!/bin/sh\ntouch {covlap.folder}/started\n{outlast}\n")
    tool.chmod(0o755)
    scratch = covlap.folder / "tmp"
    scratch.mkdir()
    command = [PROGRAM, "merge", covlap.folder, "--gcov-tool", tool]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not (covlap.folder / "started").exists():
            time.sleep(0.01)
        assert os.listdir(scratch)
        process.terminate()
    assert process.returncode == -signal.SIGTERM and not os.listdir(scratch)


def test_outputs_stay_within_what_consumers_take(covlap):
    covlap.write("@team.c", "a();\n")
    covlap.write("a.info", trace("@team.c", "DA:1,3000000000", "DA:5,0"))
    assert 'hits="2147483647"' in covlap("merge", "a.info", "--format", "cobertura").stdout
    sonar = covlap("merge", "a.info", "--format", "sonarqube")
    assert 'lineNumber="5"' not in sonar.stdout and "[lines-not-exported]" in sonar.stderr
    assert "@team" not in covlap("summary", "a.info", "--format", "markdown").stdout


def test_a_badge_never_contradicts_its_colour(covlap):
    covlap.write("a.info", trace("a.c", *[f"DA:{n},{int(n > 251)}" for n in range(1, 2501)]))
    covlap("report", "a.info", "-o", "site", "--also", "badge=b.svg")
    for output in "b.svg", "site/index.html":
        text = (covlap.folder / output).read_text()
        assert "89.9%" in text and "90.0%" not in text


def test_what_scripts_for_lcov_2_ask(covlap):
    source = (
        "#include <string>\nint main(int c, char **) {\n"
        '  std::string s("x");\n  return c > 5 ? 1 : s.size() - 1;\n}\n'
    )
    build(covlap, source, "m.cpp")
    covlap.write("rc", "branch_coverage = $ENV{BRANCHES}\n")
    capture = "lcov", "-c", "-d", ".", "--no-external", "--config-file", "rc"

    def branch_lines(*flags):
        text = covlap(*capture, *flags, env={"BRANCHES": "1"}).stdout
        return set(re.findall(r"BRDA:(\d+)", text))

    assert branch_lines() == {"3", "4"} and branch_lines("--filter", "branch") == {"4"}
    covlap.write("a.info", trace("/x/src/a.c", "DA:1,0"))
    renamed = covlap("lcov", "-a", "a.info", "--substitute", r"s#/(SRC)/(\w)#/\2/$1/b#i").stdout
    assert "SF:/x/a/src/b.c" in renamed
    assert "[partial-pattern]" in covlap("lcov", "-r", "a.info", "/src/").stderr
    for operation in ("-a", "a.info"), ("-l", "a.info"), ("-e", "a.info", "*"):
        covlap("lcov", *operation, "--fail-under-lines", "1", status=1)
    covlap(*capture, "--fail-under-branches", "100", env={"BRANCHES": "1"}, status=1)
