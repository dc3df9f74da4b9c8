"""The flame graph, the call tree and the marks that samples leave on coverage pages."""

import pytest

from browser_engines import address, go_back, until, visit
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
            f => f.querySelector("title").textContent.split(/\\(|: /)[0] === arguments[0])""",
        name,
    )


def title(page):
    return page.execute_script("return document.title")


def found(page):
    """What the search says, once it has the stacks."""
    return until(page, lambda: find(page, ".flame-found")[0].text)


def box(page, name):
    return frame(page, name).find_element("css selector", "rect")


def test_flame_graph_leads_to_source_without_scripts(browse, site):
    page = browse(site, "flame-graph.html", served=True)
    assert box(page, "geo::fib").rect["width"] == pytest.approx(
        0.28 * box(page, "all").rect["width"], abs=2)
    assert "flame-high" in frame(page, "geo::fib").get_attribute("class")
    assert visit(box(page, "geo::fib")).endswith("#L25") and "shapes.cpp" in title(page)


def test_zoom_and_search(browse, site):
    page = browse(site, "flame-graph.html")
    box(page, "geo::fib").click()
    assert frame(page, "geo::fib").get_attribute("width") == "100%"
    assert not frame(page, "walk").is_displayed() and frame(page, "main").is_displayed()
    find(page, ".flame-reset")[0].click()
    assert frame(page, "walk").is_displayed()
    find(page, ".flame-search")[0].send_keys("fib|walk")
    assert found(page).endswith("frames, 56.00%")
    box(page, "walk").click()
    assert visit(box(page, "walk")).endswith("#L84")


def test_zoom_and_search_are_in_the_address(browse, site):
    page = browse(site, "flame-graph.html")
    box(page, "geo::fib").click()
    find(page, ".flame-search")[0].send_keys("fib")
    link = address(page).rpartition("/")[2]
    go_back(page)
    assert until(page, lambda: frame(page, "walk").is_displayed())
    page = browse(site, link)
    assert frame(page, "geo::fib").get_attribute("width") == "100%"
    assert find(page, ".flame-search")[0].get_property("value") == "fib"


def test_keys_lead_to_a_frame_and_its_callers(browse, site):
    from selenium.webdriver import ActionChains, Keys

    page = browse(site, "flame-graph.html")
    page.execute_script("document.querySelector('.flame-frame[tabindex]').focus()")
    ActionChains(page).send_keys(Keys.DOWN, Keys.DOWN, Keys.ENTER).perform()
    name = page.execute_script("return document.activeElement.textContent").split(": ")[0].strip()
    links = until(page, lambda: find(page, ".flame-zoomed a[href*=calls]"))
    assert name != "all" and find(page, ".flame-zoomed b")[0].text.startswith(name)
    visit(links[0])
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
    visit(page.find_element("link text", "geo::fib(int)"))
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
    assert visit(page.find_element("link text", "mix")).endswith("#L11")
    assert "shapes.cpp" in title(page)


def zoomed(page):
    panel = find(page, ".flame-zoomed")[0]
    until(page, lambda: "Call" in panel.text)
    return panel.text


def test_a_second_click_in_the_same_place_opens_the_source(browse, site):
    from selenium.webdriver import ActionChains

    page = browse(site, "flame-graph.html")
    ActionChains(page, duration=0).click(box(page, "geo::fib")).perform()
    assert "Called by" in zoomed(page)
    ActionChains(page, duration=0).click().perform()
    assert until(page, lambda: address(page).partition("#")[2]) == "L25"


def test_a_zoom_link_names_its_function_among_overloads(browse, covlap):
    stacks = "main;a;_Z1fi 30\nmain;b;_Z1fd 20\n"
    covlap("report", covlap.write("p.folded", stacks), "-o", "out")
    page = browse(covlap.folder / "out", "flame-graph.html")
    find(page, ".flame-frame rect")[-1].click()
    assert zoomed(page).startswith("f(double)") and zoomed(page).endswith("Called by: b 40.0%")
    link = address(page).rpartition("/")[2]

    covlap("report", covlap.write("p.folded", f"{stacks}main;c;_Z1fd 50\n"), "-o", "moved")
    assert zoomed(browse(covlap.folder / "moved", link)).startswith("f(double): 20.00%")
    covlap("report", covlap.write("p.folded", "main;a;_Z1fi 3\nmain;b;g 2\n"), "-o", "gone")
    page = browse(covlap.folder / "gone", link)
    assert "no frame for f(double)" in find(page, ".flame-zoomed")[0].text


def test_with_a_focus_every_share_is_of_all_samples(browse, covlap):
    covlap.write("p.folded", "main;a;f 20\nmain;b 80\n")
    covlap("report", "p.folded", "--focus", "^a$", "-o", "out")
    page = browse(covlap.folder / "out", "flame-graph.html?search=f")
    box(page, "a").click()
    assert zoomed(page).startswith("a: 20.00%") and zoomed(page).endswith("Calls: f 20.0%")
    assert found(page) == "1 frame, 20.00%"


def test_the_differential_graph_has_keys_and_source_links(browse, covlap):
    from selenium.webdriver import ActionChains, Keys

    profile = PROFILES / "inlined-srcline.perf-script.txt"
    covlap("diff", profile, profile, *SOURCES, "--html", "out")
    page = browse(covlap.folder / "out")
    page.execute_script("arguments[0].setAttribute('tabindex', 0); arguments[0].focus()",
                        frame(page, "geo::fib"))
    ActionChains(page).send_keys(Keys.UP, Keys.ENTER, Keys.DOWN).perform()
    below = page.execute_script("return document.activeElement.textContent").split(": ")[0]
    assert below in zoomed(page).partition("Calls: ")[2]
    visit(find(page, ".flame-zoomed a")[0])
    assert "shapes.cpp" in title(page)


def test_a_zoom_that_was_left_while_its_stacks_loaded_stays_left(browse, site):
    page = browse(site, "flame-graph.html")
    panel = page.execute_async_script("""const [box, done] = arguments;
        box.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
        document.querySelector(".flame-reset").click();
        const shown = () => done(document.querySelector(".flame-zoomed").textContent);
        window.covlap.stacks.load().then(() => setTimeout(shown));""", box(page, "geo::fib"))
    assert "Zoom to a frame" in panel
