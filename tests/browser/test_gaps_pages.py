"""The Gaps pages, their card, and the links from guards."""

import pytest

from browser_engines import until, visit

CSS = "css selector"
GAP_COUNT = 320


@pytest.fixture
def report(covlap):
    """One function with more gaps than the pages with excerpts hold. The first is the largest."""
    source, records = ["void f(int x) {"], ["SF:f.c", "FN:1,f", "FNDA:41000,f", "DA:1,41000"]
    for number in range(GAP_COUNT):
        source.append(f"    if (x == {number} && x <b> 0) {{")
        guard = len(source)
        records += [f"DA:{guard},41000", f"BRDA:{guard},0,0,0", f"BRDA:{guard},0,1,41000"]
        for _ in range(3 if number == 0 else 1):
            source.append(f"        secret({number});")
            records.append(f"DA:{len(source)},0")
        source.append("    }")
    covlap.write("f.c", "\n".join(source) + "\n}\n")
    covlap.write("f.info", "\n".join(records) + "\nend_of_record\n")
    covlap("report", "f.info", "-o", "site")
    return covlap.folder / "site"


def test_from_the_front_page_to_the_source_and_back(browse, report):
    page = browse(report, served=True, scripts=False)
    top = page.find_elements(CSS, ".gap-top li")
    assert len(top) == 5 and "x == 0 && x <b> 0 was never true" in top[0].text
    visit(top[0].find_element(CSS, "a"))

    gap = page.find_element(CSS, ".gap:target")
    assert "was never true (41,000 evaluations)" in gap.text and "secret(0);" in gap.text
    assert visit(gap.find_element(CSS, "h2 a")).endswith("#L2")
    assert f"Causes of its gaps: {GAP_COUNT}" in page.find_element(CSS, ".file-causes").text

    links = page.find_elements(CSS, ".gap-link a, a.gap-link")
    assert len(links) == GAP_COUNT
    visit(links[-1])
    assert f"x == {GAP_COUNT - 1}" in page.find_element(CSS, ".gap-list tr:target").text


def test_a_phone_needs_no_sideways_scrolling(browse, report):
    for name in "gaps.html", "gaps-4.html":
        page = browse(report, name, size=(375, 700))
        assert page.execute_script("return document.documentElement.scrollWidth") <= 375


def test_no_source_keeps_guards_out(covlap, report):
    covlap("report", "f.info", "-o", "site", "--no-source")
    pages = [path.read_text() for path in report.rglob("*.html")]
    assert any("41,000 times" in text for text in pages)
    assert not any("secret" in text or "x == " in text for text in pages)


@pytest.mark.parametrize("options", [(), ("--single-file",)])
def test_the_filter_searches_every_page(browse, covlap, report, options):
    covlap("report", "f.info", "-o", "other", *options)
    page = browse(covlap.folder / "other")
    visit(page.find_element(CSS, ".gap-top a"))
    field = next(f for f in page.find_elements(CSS, "[name=text]") if f.is_displayed())
    field.send_keys(f"== {GAP_COUNT - 1} &&")
    match = "//p[contains(., ' of 320')]/..//li[contains(., '== 319')]/a"
    visit(until(page, lambda: page.find_element("xpath", match)))
    assert until(page, lambda: "x == 319" in page.find_element(CSS, "tr:target").text)
