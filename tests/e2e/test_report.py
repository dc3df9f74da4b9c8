"""What `covlap report` writes."""

import html
import re
from urllib.parse import urlsplit

import pytest

from support import DATA, need, run

SCHEDULER = DATA / "tracefiles" / "si-scheduler.info"


def section(path, *records):
    return "\n".join([f"SF:{path}", *records, "end_of_record\n"])


def report(covlap, tracefile, *options):
    covlap.write("run.info", tracefile)
    covlap("report", "run.info", "-o", "site", *options)
    return covlap.folder / "site"


def page_of(site, stem, role=""):
    (path,) = site.glob(f"files/{stem}-{'?' * 8}{role}.html")
    return path.read_text()


def listed_lines(page):
    """Line number -> class, for each line of a source page."""
    found = re.findall(r'<li id="L(\d+)"(?: value="\d+")?(?: class="(\w+)")?>', page)
    return {int(number): state for number, state in found}


def broken_links(site):
    pages = {path.resolve(): path.read_text() for path in site.rglob("*.html")}
    ids = {path: set(re.findall(r'\sid="([^"]*)"', text)) for path, text in pages.items()}
    broken = []
    for path, text in pages.items():
        for link in re.findall(r'<[^<>]*\s(?:href|src)="([^"]*)"', text):
            url = urlsplit(html.unescape(link))
            target = (path.parent / url.path).resolve() if url.path else path
            if not url.scheme and (
                not target.is_file() or url.fragment and url.fragment not in ids[target]
            ):
                broken.append((path.name, link))
    return broken


def test_totals_and_function_order(covlap):
    result = covlap("report", SCHEDULER)
    site = covlap.folder / "coverage-report"
    assert "77.6" in result.stdout and "coverage-report/index.html" in result.stdout
    assert "77.6%" in (site / "index.html").read_text()
    table = page_of(site, "SIMachineScheduler.cpp", ".functions")
    rows = re.findall(r'<code>(\w+)</code><td>([\d,]+)', table)
    expected = (DATA / "tracefiles" / "si-scheduler.functions.tsv").read_text().splitlines()
    assert [f"{symbol}\t{hits.replace(',', '')}" for symbol, hits in rows] == expected
    assert "llvm::SIScheduleBlockCreator::cutHugeBlocks()" in table
    assert broken_links(site) == []


def test_line_states(covlap):
    covlap.write("a.c", "hit\npart\nmiss\nplain\nskip // LCOV_EXCL_LINE\nthrows\nmcdc\n")
    counts = [f"DA:{line},{count}" for line, count in {1: 1234, 2: 1, 3: 0, 5: 0, 6: 1}.items()]
    arms = ["BRDA:2,0,0,1", "BRDA:2,0,1,0", "BRDA:6,0,0,1", "BRDA:6,e0,1,0"]
    outcomes = ["DA:7,1", "MCDC:7,1,t,1,0,a<b", "MCDC:7,1,f,0,0,a<b"]
    page = page_of(report(covlap, section("a.c", *counts, *arms, *outcomes)), "a.c")
    states = ["hit", "part", "miss", "", "excluded", "hit", "part"]
    assert listed_lines(page) == dict(enumerate(states, 1))
    assert "Exception arm" not in page and "exception handling</" in page
    for words in "<var>1,234</var>", "Branch 1: never taken", "conditions 1/2", "(a&lt;b)":
        assert words in page
    assert "<th>Conditions</th><td>1</td><td>2</td>" in page


def test_a_guard_says_what_it_never_was(covlap):
    source = "int main(int n, char **v) {\n  if (n > 5)\n    return 1;\n  return 0;\n}\n"
    covlap.write("a.c", source)
    run(need("gcc"), "--coverage", "a.c", "-o", "a", cwd=covlap.folder)
    run("./a", cwd=covlap.folder)
    covlap("report", ".", "-o", "site")
    page = page_of(covlap.folder / "site", "a.c")
    assert re.search(r'href="../gaps.html#g\w+"><code>n &gt; 5</code> was never true', page)
    assert broken_links(covlap.folder / "site") == []


def test_counts_without_source_text(covlap):
    covlap.write("short.c", "one\n")
    site = report(
        covlap,
        section("gone.c", "DA:5,1", "DA:2000000000,0") + section("short.c", "DA:1,1", "DA:9,0"),
    )
    assert listed_lines(page_of(site, "gone.c")) == {5: "hit", 2000000000: "miss"}
    assert "was not found" in page_of(site, "gone.c")
    assert listed_lines(page_of(site, "short.c")) == {1: "hit", 9: "miss"}
    assert "past the end" in page_of(site, "short.c")
    assert "gone.c" in (site / "inputs.html").read_text()


def test_many_instances_leave_the_table_small(covlap):
    symbols = [f"_Z1fILi{n}EEvv" for n in range(8000)]
    records = [f"FN:3,{s}\nFNDA:{n % 2},{s}" for n, s in enumerate(symbols)]
    site = report(covlap, section("t.h", *records, "DA:3,4000"))
    table = page_of(site, "t.h", ".functions")
    assert len(table) < 10000 and "8,000 instances, 4000 never called" in table
    pages = [page_of(site, "t.h", f".instances-{n}") for n in range(1, 9)]
    listed = re.findall(r"<var>(\d)</var>.*?<code>(\w+)</code>", "".join(pages))
    assert listed == sorted((str(n % 2), symbol) for n, symbol in enumerate(symbols))
    assert "f&lt;0&gt;<code>" in pages[0]
    assert broken_links(site) == []


def project(covlap):
    """40 files in nested folders; only lib/deep/er/f1.c has an uncovered line."""
    names = [f"{top}/f{n}.c" for top in ("app", "lib/deep/er") for n in range(20)]
    for name in names:
        covlap.write(name, "int secret_text;\n")
    return "".join(section(n, "FN:1,f", "FNDA:1,f", f"DA:1,{int(n != names[21])}") for n in names)


def test_folders_add_up_and_lone_ones_join(covlap):
    site = report(covlap, project(covlap))
    assert ">lib/deep/er/</a>" in (site / "index.html").read_text()
    assert "<th>Lines</th><td>19</td><td>20</td>" in page_of(site, "er")
    assert (site / "files.html").read_text().count("<tr><td><a") == 40
    assert broken_links(site) == []


def test_the_site_does_not_depend_on_jobs(covlap):
    tracefile = project(covlap)
    for options in [], ["--single-file"]:
        sites = [
            {p: p.read_bytes() for p in report(covlap, tracefile, "-j", n, *options).rglob("*.*")}
            for n in (1, 7)
        ]
        assert sites[0] == sites[1]


def test_no_source(covlap):
    site = report(covlap, project(covlap), "--no-source")
    assert not any("secret_text" in path.read_text() for path in site.rglob("*.*"))
    assert broken_links(site) == []


def test_only_gaps_links_the_rest_to_the_forge(covlap):
    site = report(covlap, project(covlap), "--only", "gaps", "--source-url", "https://f.test/x/")
    assert {p.name.split("-")[0] for p in site.glob("files/*")} == {"f1.c", "er"}
    assert 'href="https://f.test/x/app/f3.c"' in (site / "files.html").read_text()
    assert "<th>Lines</th><td>39</td><td>40</td>" in (site / "index.html").read_text()
    assert broken_links(site) == []


def test_only_changed(covlap):
    tracefile = project(covlap)
    covlap.write("p.diff", "--- a/app/f3.c\n+++ b/app/f3.c\n@@ -1 +1 @@\n-x\n+int secret_text;\n")
    site = report(covlap, tracefile, "--only", "changed", "--patch", "p.diff")
    assert {p.name.split("-")[0] for p in site.glob("files/*")} == {"f3.c", "app"}
    assert 'class="chip changed"' in page_of(site, "f3.c")
    assert broken_links(site) == []
    assert "--patch" in covlap("report", "run.info", "--only", "changed", status=2).stderr


def test_a_source_url_pattern(covlap):
    tracefile = section("a b#.c", "DA:1,1") + section("/elsewhere/o.c", "DA:1,1")
    site = report(covlap, tracefile, "--source-url", "https://f.test/?p={path}&v=1#lines-{line}")
    assert 'href="https://f.test/?p=a%20b%23.c&amp;v=1"' in page_of(site, "ab.c")
    assert "f.test" not in page_of(site, "o.c")


def test_tests_that_reach_a_line(covlap):
    tracefile = "TN:alpha\n" + section("a.c", "DA:1,1", "DA:2,1")
    tracefile += "TN:beta\n" + section("a.c", "DA:1,1", "DA:2,0")
    site = report(covlap, tracefile, "--tests")
    chips = re.findall(r'class="chip reach"[^>]*>([^<]*)', page_of(site, "a.c"))
    assert chips == ["2 tests", "alpha"]
    assert broken_links(site) == []


@pytest.mark.parametrize("output, file", [("out/all.html", "all.html"), ("out", "index.html")])
def test_single_file(covlap, output, file):
    covlap.write("run.info", project(covlap))
    covlap.write("app/f0.c", 'char *a = " id=", *b = "<a href="x.html">";\n')
    covlap("report", "run.info", "--single-file", "-o", output)
    assert [p.name for p in (covlap.folder / "out").glob("[!.]*")] == [file]
    text = (covlap.folder / "out" / file).read_text()
    ids = re.findall(r'<[^<>]*\sid="([^"]*)"', text)
    assert len(ids) == len(set(ids)) > 120
    assert '<q>" id="</q>, *b = <q>"&lt;a href="</q>x.html<q>">"</q>' in text
    assert broken_links(covlap.folder / "out") == []


def test_markup_stays_text(covlap):
    odd = '<img src=x onerror="alert(1)">&'
    covlap.write(f"{odd}/{odd}.c", f"</ol>{odd}\n")
    records = f"FN:1,{odd}</script>", f"FNDA:0,{odd}</script>", "DA:1,1", f"BRDA:1,0,{odd},0"
    tracefile = f"TN:{odd}\n" + section(f"{odd}/{odd}.c", *records) + section(odd + "2", "DA:1,0")
    for options in [], ["--single-file"]:
        site = report(covlap, tracefile, "--title", odd, "--tests", *options)
        assert not any("<img" in path.read_text() for path in site.rglob("*.html"))
        assert "&lt;img" in (site / "index.html").read_text()


def test_rate_limits(covlap):
    tracefile = section("a.c", "DA:1,1", "DA:2,0")
    for options, level in [((), "low"), (("--medium-rate", 50), "medium"),
                           (("--high-rate", 50), "high")]:
        front = (report(covlap, tracefile, *options) / "index.html").read_text()
        assert f'<tr class="{level}"><th>Lines' in front
    covlap("report", "run.info", "--medium-rate", 60, "--high-rate", 50, status=2)


def test_functions_of_one_macro_keep_their_own_rows(covlap):
    records = ["FN:3,_ZN1A3getEv", "FNDA:4,_ZN1A3getEv", "FN:3,_ZN1A3setEi", "FNDA:0,_ZN1A3setEi"]
    table = page_of(report(covlap, section("a.h", *records, "DA:3,4")), "a.h", ".functions")
    assert "instances" not in table
    assert re.search(r'class="never">.*A::set\(int\).*<b>0.0%', table)


def test_many_functions_are_split_over_pages(covlap):
    records = [f"FN:{n},f{n}\nFNDA:{n},f{n}\nDA:{n},{n}" for n in range(1, 9001)]
    site = report(covlap, section("a.c", *records))
    pages = [path.read_text() for path in site.glob("files/a.c-*.functions*.html")]
    assert max(map(len, pages)) < 300_000
    assert sum(len(re.findall(r">f\d+</a>", page)) for page in pages) == 9000
    assert broken_links(site) == []


def test_many_tests_do_not_swell_a_source_page(covlap):
    covlap.write("a.c", "f();\n" * 2000)
    sizes = []
    for count in 110, 440:
        tracefile = "".join(
            f"TN:test_{test:03}\n"
            + section("a.c", *(f"DA:{line},1" for line in range(1, 2001) if line >> test % 11 & 1))
            for test in range(count)
        )
        site = report(covlap, tracefile, "--tests")
        sizes.append(len(page_of(site, "a.c")))
    assert sizes[1] < sizes[0] * 1.01 < 1_000_000
    assert broken_links(site) == []
