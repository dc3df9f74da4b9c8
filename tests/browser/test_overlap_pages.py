"""The pages of `covlap overlap --html` and `covlap report --baseline`."""

import pytest

from browser_engines import visit

PHONE = (380, 800)
TRACEFILE = "SF:a.c\nFN:1,f\nFN:3,g\nFNDA:1,f\nFNDA:0,g\nDA:1,1\nDA:3,0\nend_of_record\n"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def runs(covlap):
    covlap.write("a.c", "void f(void) {}\n\nvoid g(void) {}\n")
    covlap.write("a.info", TRACEFILE)
    covlap.write("old.folded", "main;f 75\nmain;g 25\n")
    covlap.write("new.folded", f"main;f 10\nmain;g 60\nmain;{MARKUP} 30\n")
    return covlap.folder / "site"


def texts(page, selector):
    return [element.text for element in page.find_elements("css selector", selector)]


def test_two_profiles_without_scripts(covlap, runs, browse):
    covlap("overlap", "old.folded", "new.folded", "--html", runs)
    page = browse(runs, served=True, scripts=False, size=PHONE)
    assert texts(page, ".figures dd")[0] == "42.5%"
    bars = page.find_elements("css selector", ".overlap-list meter")
    assert [float(bar.get_attribute("value")) for bar in bars] == [75, 10, 25, 60, 0, 30]
    assert MARKUP in texts(page, ".overlap-list td")
    assert page.find_elements("css selector", "svg rect")
    width = page.find_element("tag name", "html").get_property("scrollWidth")
    assert width <= PHONE[0]


def test_untested_functions_lead_to_their_source(covlap, runs, browse):
    covlap("overlap", "a.info", "new.folded", "--html", runs)
    page = browse(runs)
    assert visit(page.find_element("link text", "g")).endswith("#L3")
    assert "void g(void)" in page.find_element("tag name", "body").text


def test_the_heat_map_leads_to_each_comparison(covlap, runs, browse):
    covlap("overlap", "old.folded", "new.folded", "old.folded", "--html", runs)
    page = browse(runs)
    cells = page.find_elements("css selector", ".overlap-matrix td")[:3]
    assert [cell.text for cell in cells] == ["100.0%", "42.5%", "100.0%"]
    colours = [cell.value_of_css_property("background-color") for cell in cells]
    assert colours[0] == colours[2] != colours[1]
    visit(cells[1].find_element("tag name", "a"))
    assert texts(page, ".overlap-inputs b") == ["old.folded", "new.folded"]


def test_a_report_compares_with_its_baseline(covlap, runs, browse):
    covlap.write("now.folded", "main;g 25\nmain;h 75\n")
    covlap("report", "a.info", "now.folded", "--baseline", "old.folded", "-o", runs)
    page = browse(runs)
    visit(page.find_element("css selector", ".card [href='overlap.html']"))
    assert texts(page, ".figures dd")[0] == "25.0%"
    assert texts(page, ".overlap-list td a") == ["f", "g"]
