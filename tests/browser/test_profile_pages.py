"""The flame graph, the call tree and the marks that samples leave on coverage pages."""

import pytest

from support import DATA, Covlap

PROFILES = DATA / "profiles"
SOURCES = ("--root", PROFILES, "--path-map", f"/src={PROFILES}")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    covlap = Covlap(tmp_path_factory.mktemp("profile"))
    profile = PROFILES / "inlined-srcline.perf-script.txt"
    covlap("report", PROFILES / "shapes.info", profile, *SOURCES, "--high-rate", "100", "-o", "out")
    return covlap.folder / "out"


def find(page, selector):
    return page.find_elements("css selector", selector)


def frame(page, name):
    """The first frame of that function."""
    return page.execute_script(
        """return [...document.querySelectorAll(".flame-frame")].find(
            frame => frame.querySelector("title").textContent.split(/\\(|: /)[0] === arguments[0])""",
        name,
    )


def box(page, name):
    return frame(page, name).find_element("css selector", "rect")


def test_flame_graph_leads_to_source_without_scripts(browse, site):
    page = browse(site, "flame-graph.html", served=True)
    assert box(page, "geo::fib").rect["width"] == pytest.approx(
        0.28 * box(page, "all").rect["width"], abs=2)
    assert "flame-high" in frame(page, "geo::fib").get_attribute("class")
    box(page, "geo::fib").click()
    assert page.current_url.endswith("#L25") and "shapes.cpp" in page.title


def test_zoom_and_search(browse, site):
    page = browse(site, "flame-graph.html")
    box(page, "geo::fib").click()
    assert frame(page, "geo::fib").get_attribute("width") == "100%"
    assert not frame(page, "walk").is_displayed() and frame(page, "main").is_displayed()
    find(page, ".flame-reset")[0].click()
    assert frame(page, "walk").is_displayed()
    find(page, ".flame-search")[0].send_keys("fib|walk")
    assert find(page, ".flame-found")[0].text.endswith("frames, 56.00%")
    box(page, "walk").click()
    box(page, "walk").click()
    assert page.current_url.endswith("#L84")


def test_zoom_and_search_are_in_the_address(browse, site):
    page = browse(site, "flame-graph.html")
    box(page, "geo::fib").click()
    find(page, ".flame-search")[0].send_keys("fib")
    address = page.current_url.rpartition("/")[2]
    page.back()
    assert frame(page, "walk").is_displayed()
    page = browse(site, address)
    assert frame(page, "geo::fib").get_attribute("width") == "100%"
    assert find(page, ".flame-search")[0].get_property("value") == "fib"


def test_keys_lead_to_a_frame_and_its_callers(browse, site):
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.ui import WebDriverWait

    page = browse(site, "flame-graph.html")
    page.execute_script("document.querySelector('.flame-frame[tabindex]').focus()")
    ActionChains(page).send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER).perform()
    name = page.execute_script("return document.activeElement.textContent").split(": ")[0].strip()
    links = WebDriverWait(page, 30).until(lambda _: find(page, ".flame-zoomed a[href*=calls]"))
    assert name != "all" and find(page, ".flame-zoomed b")[0].text.startswith(name)
    links[0].click()
    assert name in find(page, ":target")[0].text


def test_call_tree_closes_without_scripts(browse, site):
    page = browse(site, "call-tree.html", served=True, size=(390, 800))
    link = page.find_element("partial link text", "walk(")
    visible = "return arguments[0].checkVisibility()"
    assert page.execute_script(visible, link)
    find(page, ".call-tree summary")[0].click()
    assert not page.execute_script(visible, link)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 390


def test_heat_is_on_the_sampled_line(browse, site):
    page = browse(site, "profile.html")
    page.find_element("link text", "geo::fib(int)").click()
    assert "%" in page.find_element("id", "L11").text
    assert "%" not in page.find_element("id", "L25").text


def test_names_stay_text(browse, covlap):
    name = '<img src=x onerror="document.title=1">&amp'
    covlap("report", covlap.write("p.folded", f"main;{name} 1\n"), "-o", "out")
    for file in ("index.html", "profile.html", "call-tree.html", "flame-graph.html"):
        page = browse(covlap.folder / "out", file)
        assert name in page.execute_script("return document.body.textContent")
        assert not find(page, "img")


def test_a_profile_alone_links_to_its_sources(browse, covlap):
    covlap("report", PROFILES / "inlined-srcline.perf-script.txt", *SOURCES, "-o", "out")
    page = browse(covlap.folder / "out")
    page.find_element("link text", "mix").click()
    assert "shapes.cpp" in page.title and page.current_url.endswith("#L11")
