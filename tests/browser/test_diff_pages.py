"""The counters page and the comparison pages, in a browser."""

import pytest

from browser_engines import visit
from support import DATA

PHONE = (380, 800)
COUNTERS = DATA / "counters"


def select(page, selector):
    return page.find_elements("css selector", selector)


def texts(page, selector):
    return [element.get_attribute("textContent") for element in select(page, selector)]


def fits(page):
    return page.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_charts_show_units_and_selections_without_scripts(covlap, browse):
    covlap("report", COUNTERS / "armnn-rich.bin", "-o", "site")
    page = browse(covlap.folder / "site", "counters.html", served=True, scripts=False, size=PHONE)
    charts = select(page, ".counter-chart")
    assert len(charts) == 5 and fits(page)
    assert "Temperature celsius" in charts[3].text
    assert texts(charts[3], ".counter-mark text") == ["1", "2-3"]
    assert texts(charts[3], "circle title")[-1] == "42.5 celsius at 0.09 s"
    assert "every 50 ms: Temperature" in texts(page, ".counter-selections li")[1]


def test_a_missing_value_breaks_the_line(covlap, browse):
    covlap("report", COUNTERS / "stat-summary-sleep.csv", "--counter", "page-faults", "-o", "site")
    page = browse(covlap.folder / "site", "counters.html")
    assert [len(select(page, f".counter-chart {part}"))
            for part in ("polyline", "circle", ".counter-gap")] == [2, 2, 1]


def test_a_long_series_stays_small_and_keeps_its_peak(covlap, browse):
    rows = (f"{i}.0,{1000 if i == 7777 else i % 3},,<b>cs,9,100.00\n" for i in range(1, 20000))
    covlap("report", covlap.write("stat.csv", "".join(rows)), "-o", "site")
    assert (covlap.folder / "site/counters.html").stat().st_size < 20000
    page = browse(covlap.folder / "site", "counters.html")
    points = select(page, ".counter-chart polyline")[0].get_attribute("points").split()
    assert "38.89,0.00" in points and texts(page, "figcaption b") == ["<b>cs"]


@pytest.fixture
def runs(covlap):
    covlap.write("a.c", "void main() {}\nvoid grew() {}\nvoid gone() {}\nvoid same() {}\n")
    names = enumerate(["main", "grew", "gone", "same"], 1)
    covlap.write("a.info", "SF:a.c\n" + "".join(
        f"FN:{line},{f}\nFNDA:1,{f}\nDA:{line},1\n" for line, f in names) + "end_of_record\n")
    covlap.write("old", "main;grew 2\nmain;gone 5\nmain;same 3\n")
    covlap.write("new", "main;grew 7\nmain;same 3\n")
    return covlap


def test_a_report_with_a_baseline_leads_from_differences_to_source(runs, browse):
    runs("report", "a.info", "new", "--baseline", "old", "-o", "site")
    page = browse(runs.folder / "site", "diff.html", served=True, scripts=False, size=PHONE)
    assert fits(page) and texts(page, ".figures dd") == ["50.0%", "1", "0", "0", "1"]
    assert all("grew" in text for text in texts(page, ".diff-hotter-3"))
    assert ["gone" in text for text in texts(page, "details .diff-colder-3")] == [True]
    assert len(select(page, ".diff-hotter-3")) == 2
    bars = [float(bar.get_attribute("value")) for bar in select(page, ".diff-table meter")]
    assert bars == [50, 20, 70, 30, 30]
    assert visit(page.find_element("link text", "gone")).endswith("#L3")


def test_three_inputs_get_a_matrix_and_two_graphs(runs, browse):
    runs("diff", "old", "new", "old", "--html", "site")
    page = browse(runs.folder / "site")
    assert len(select(page, ".overlap-matrix td")) == 9 and len(select(page, ".diff-flame")) == 2


def test_numbers_beside_bars_stay_in_their_cells(covlap, browse):
    covlap.write("a.folded", "main;f 1\nmain;g 99\n")
    covlap.write("b.folded", "main;f 100\n")
    covlap("diff", "a.folded", "b.folded", "--html", "site")
    cells = select(browse(covlap.folder / "site"), ".diff-table td:has(meter)")
    spilled = [c.text for c in cells if c.get_property("scrollWidth") > c.size["width"] + 1]
    assert len(cells) == 3 and spilled == []
