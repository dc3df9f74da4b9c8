"""`covlap bazel`, given what Bazel gives its output generator and its report generator."""

import gzip
import json

import pytest

# What Bazel's collect_coverage.sh passes.
FILTERS = [f"--filter_sources={pattern}" for pattern in ("/usr/include.+", ".*external/.+")]


def section(path, *records):
    return "\n".join([f"SF:{path}", *(records or ["DA:1,1"]), "end_of_record\n"])


def merged(covlap, *flags):
    """Source -> its DA and BRDA records."""
    covlap("bazel", "--output_file=out.dat", *flags)
    sections = (covlap.folder / "out.dat").read_text().split("SF:")[1:]
    return {
        lines[0]: [line for line in lines if line.startswith(("DA:", "BRDA:"))]
        for lines in map(str.splitlines, sections)
    }


def gcov_json(folder, paths):
    line = {"line_number": 1, "count": 2, "unexecuted_block": False, "branches": []}
    report = {
        "gcc_version": "12.2.0",
        "format_version": "1",
        "current_working_directory": folder,
        "files": [{"file": path, "functions": [], "lines": [line]} for path in paths],
    }
    return gzip.compress(json.dumps(report).encode())


@pytest.mark.parametrize("compiled_in", ["/proc/self/cwd", "/sandbox/7/execroot/main"])
def test_a_tests_folder(covlap, compiled_in):
    sources = ["lib/a.cc", "/usr/include/c++/12/vector", "external/dep/d.cc"]
    covlap.write("cov/a.pic.gcov.json.gz", gcov_json(compiled_in, sources))
    covlap.write("cov/_cc_coverage.gcov", "file:lib/a.cc\nfunction:1,3,f\nlcount:1,3\n")
    covlap.write("cov/deep/jvcov.dat", section("java/A.java"))
    covlap.write("cov/unused.dat", "")
    covlap.write("cov/a.pic.gcno", "gcov has read this already")
    covlap.write("cov/stray.info", section("stray.c"))
    assert merged(covlap, "--coverage_dir", "cov", *FILTERS) == {
        "java/A.java": ["DA:1,1"],
        "lib/a.cc": ["DA:1,5"],
    }


def test_a_filter_matches_whole_paths(covlap):
    covlap.write("cov/a.dat", section("gen/a.c") + section("src/gen/b.c") + section("gen/a.cc"))
    kept = merged(covlap, "--coverage_dir=cov", r"--filter_sources=x|gen/.+\.c")
    assert list(kept) == ["gen/a.cc", "src/gen/b.c"]


def test_sources_are_renamed_before_the_manifest_is_applied(covlap):
    virtual = "bazel-out/k8-fastbuild/bin/lib/_virtual_includes/a/a.h"
    covlap.write("cov/a.dat", section(virtual) + section("lib/a.h") + section("lib/a_test.cc"))
    covlap.write("manifest", "bazel-out/a.pic.gcno\r\nlib/a.h\r\n\r\n")
    covlap.write("renames", f"{virtual}:lib/a.h\n")
    flags = ["--source_file_manifest=manifest", "--sources_to_replace_file=renames"]
    assert merged(covlap, "--coverage_dir=cov", *flags) == {"lib/a.h": ["DA:1,2"]}


def test_the_combined_report(covlap):
    covlap.write("one/coverage.dat", section("a.c", "DA:1,1", "BA:1,2", "BA:1,1"))
    covlap.write("two/coverage.dat", section("a.c", "DA:1,4", "BA:1,1", "BA:1,2"))
    covlap.write("failed/coverage.dat", "")
    covlap.write("baseline_coverage.dat", "SF:a.c\nend_of_record\n")
    reports = ["one/coverage", "two/coverage", "failed/coverage", "baseline_coverage"]
    covlap.write("reports", "".join(f"{report}.dat\n" for report in reports))
    assert merged(covlap, "--reports_file=reports", "--parse_parallelism=2") == {
        "a.c": ["BRDA:1,0,0,1", "BRDA:1,0,1,1", "DA:1,5"]
    }


def test_the_result_does_not_depend_on_what_the_sandbox_shows(covlap):
    covlap.write("cov/a.dat", section("lib/a.c"))
    hidden = merged(covlap, "--coverage_dir=cov")
    covlap.write("lib/a.c", "f(); // LCOV_EXCL_LINE\n")
    covlap.write("covlap.conf", "exclude = lib/*\n")
    assert merged(covlap, "--coverage_dir=cov") == hidden == {"lib/a.c": ["DA:1,1"]}


@pytest.mark.parametrize("content", ["", "SF:a.c\nend_of_record\n", section("external/x/d.c")])
def test_no_coverage_gives_an_empty_file(covlap, content):
    covlap.write("cov/a.dat", content)
    output = covlap.write("out.dat", "stale")
    covlap("bazel", "--coverage_dir=cov", "--output_file=out.dat", *FILTERS)
    assert output.read_text() == ""


def test_a_lone_llvm_profile_is_passed_on(covlap):
    profile = covlap.write("cov/_cc_coverage.profdata", b"\xfflprofi\x81\0\1")
    covlap("bazel", "--coverage_dir=cov", "--output_file=out.dat")
    assert (covlap.folder / "out.dat").read_bytes() == profile.read_bytes()
    covlap.write("cov/a.dat", section("a.c"))
    refusal = covlap("bazel", "--coverage_dir=cov", "--output_file=out.dat", status=1)
    assert "--experimental_generate_llvm_lcov" in refusal.stderr


@pytest.mark.parametrize("flag", [["--new_flag"], ["--new_flag=1"], ["--new_flag", "value"]])
def test_flags_of_a_later_bazel_are_named_and_ignored(covlap, flag):
    covlap.write("cov/a.dat", section("a.c"))
    assert merged(covlap, *flag, "--coverage_dir", "cov", *flag) == {"a.c": ["DA:1,1"]}
    flags = ["--coverage_dir=cov", "--output_file=strict.dat", "--strict", *flag]
    assert "--new_flag" in covlap("bazel", *flags, status=1).stderr


def test_a_baseline_adds_only_the_sources_that_it_has_records_for(covlap):
    covlap.write("coverage.dat", section("a.c"))
    covlap.write("baseline_coverage.dat", "SF:b.c\nend_of_record\n" + section("c.go", "DA:4,0"))
    covlap.write("reports", "coverage.dat\nbaseline_coverage.dat\n")
    assert merged(covlap, "--reports_file=reports") == {"a.c": ["DA:1,1"], "c.go": ["DA:4,0"]}


def test_options_of_merge(covlap):
    covlap.write("cov/a.dat", section("a.c") + section("gen_files/b.c"))
    assert list(merged(covlap, "--exclude", "gen_files/*", "--coverage_dir=cov")) == ["a.c"]


@pytest.mark.parametrize(
    "flags, status, cause",
    [
        (["--output_file=o"], 2, "--coverage_dir or --reports_file"),
        (["--coverage_dir=cov"], 2, "--output_file"),
        (["--output_file=o", "--coverage_dir"], 2, "needs a value"),
        (["--output_file=o", "--coverage_dir=cov", "--exlcude=x"], 2, "unknown option --exlcude"),
        (["--output_file=o", "--coverage_dir=cov", "--filter_sources=("], 2, "("),
        (["--output_file=o", "--coverage_dir=none"], 1, "none"),
        (["--output_file=o", "--reports_file=list"], 1, "gone.dat"),
        (["--output_file=o", "--coverage_dir=cov", "--source_file_manifest=none"], 1, "none"),
        (["--output_file=o", "--coverage_dir=cov", "--sources_to_replace_file=list"], 1, "ACTUAL"),
        (["--output_file=o", "--coverage_dir=cov"], 1, "a.dat:2"),
    ],
)
def test_refusals(covlap, flags, status, cause):
    covlap.write("cov/a.dat", section("a.c", "DA:1,x"))
    covlap.write("list", "gone.dat\n")
    assert cause in covlap("bazel", *flags, status=status).stderr
    assert not (covlap.folder / "o").exists()
