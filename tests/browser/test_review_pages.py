"""The Change and Tests pages and the trend, as a reader meets them."""

import pytest

from browser_engines import visit
from change_support import adds_lines, numbered, tracefile
from support import Covlap

ODD_TEST = "<b>odd</b>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    covlap = Covlap(tmp_path_factory.mktemp("review"))
    covlap.write("a.c", numbered(30))
    covlap.write("same.c", numbered(1))
    covlap.write("old.info", tracefile({"a.c": {1: 1, 12: 1, 20: 1}, "same.c": {1: 1}}))
    covlap.write(
        "new.info",
        tracefile({"a.c": {1: 1, 5: 1, 6: 0, 14: 1, 22: 0}, "same.c": {1: 1}}, test=ODD_TEST)
        + tracefile({"a.c": {1: 1}}, test="spare"),
    )
    covlap.write("p", adds_lines("a.c", 5, 2))
    covlap("report", "old.info", "--history", "h")
    covlap("report", *"new.info --tests --patch p --baseline old.info --history h".split())
    return covlap.folder / "coverage-report"


def texts(page, selector):
    return [element.text for element in page.find_elements("css selector", selector)]


@pytest.mark.parametrize("served", [False, True])
def test_from_the_front_page_to_a_new_uncovered_line(browse, site, served):
    page = browse(site, served=served, scripts=not served)
    visit(page.find_element("css selector", ".card-change h2 a"))
    assert {"1 new and uncovered", "1 lost"} <= set(texts(page, ".change-categories li"))
    assert texts(page, "table.data td:first-child") == ["a.c"]
    excerpts = texts(page, ".change-file")[0]
    assert "line 6" in excerpts and "line 22" in excerpts and "line 14" not in excerpts
    assert visit(page.find_element("css selector", "table.data a")).endswith("#L6")
    assert "new and uncovered" in page.find_element("id", "L6").text


def test_a_test_leads_to_its_own_lines(browse, site):
    page = browse(site, "tests.html", served=True, scripts=False)
    assert texts(page, "table.data td:first-child") == [ODD_TEST, "spare"]
    assert texts(page, ".figures dd") == ["2", "1", "1"]
    page.find_element("css selector", ".tests-owner summary").click()
    visit(page.find_element("link text", "5"))
    assert ODD_TEST in page.find_element("id", "L5").text


def test_the_trend_falls(browse, site):
    page = browse(site, served=True, scripts=False)
    first, second = (dot.rect for dot in page.find_elements("css selector", ".trend-lines circle"))
    assert first["x"] < second["x"] and first["y"] < second["y"]
    assert [text.lower() for text in texts(page, "figcaption")] == ["lines 66.7% -33.33"]
    assert texts(page, ".trend-values") == ["100.0 66.7"]


def test_the_trend_shows_a_small_move(browse, covlap):
    for hit in 900, 903:
        covlap.write("a.info", tracefile({"a.c": {n: int(n <= hit) for n in range(1, 1001)}}))
        covlap("report", "a.info", "--history", "h", "-o", "site")
    page = browse(covlap.folder / "site", size=(1366, 768))
    first, second = (dot.rect for dot in page.find_elements("css selector", ".trend-lines circle"))
    assert first["y"] - second["y"] > 15 and texts(page, ".trend-values") == ["90.0 90.3"]


def test_the_first_screen_of_a_laptop_has_the_three_answers(browse, site):
    page = browse(site, size=(1366, 680))
    for selector in ".totals", ".trend-lines", ".gap-top li", ".card-files tbody tr":
        box = page.find_element("css selector", selector).rect
        assert box["y"] + box["height"] <= 680, selector


@pytest.mark.parametrize("name", ["index.html", "change.html", "tests.html"])
def test_pages_fit_a_phone(browse, site, name):
    page = browse(site, name, size=(375, 700))
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375
