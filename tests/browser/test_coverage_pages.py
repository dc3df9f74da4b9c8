"""The coverage pages, as a reader meets them."""

import pytest

from browser_engines import address, go_back, until, visit
from support import Covlap

CSS = "css selector"
ENTER, CONTROL, ESCAPE = "\ue007", "\ue009", "\ue00c"
MISSED = (10, 11, 13, 200, 2500)


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """A folder with the same report in `site` and in `one.html`."""
    covlap = Covlap(tmp_path_factory.mktemp("coverage"))
    covlap.write("src/long.cpp", "".join(f"if (x < {n}) f(); // note\n" for n in range(1, 3201)))
    covlap.write("src/a_tiny.c", "int tiny;\n")
    covlap.write("lib/other.c", "int other;\n")
    lines = [f"DA:{n},{0 if n in MISSED else 1500}" for n in range(1, 3201) if n != 12]
    functions = [
        ("_Z4pickIiEvT_", 1, 2),
        ("_Z4pickIcEvT_", 1, 0),
        ("_Z6unusedv", 200, 0),
        ("_Z4busyv", 300, 1000),
        ("_Z4idlev", 400, 30),
    ]
    records = [f"FN:{line},{name}\nFNDA:{hits},{name}" for name, line, hits in functions]
    text = "\n".join(["SF:src/long.cpp", *records, "BRDA:9,0,0,0\nBRDA:9,0,1,1500", *lines])
    text += "\nend_of_record\nSF:src/a_tiny.c\nDA:1,1\nend_of_record\n"
    covlap.write("run.info", text + "SF:lib/other.c\nDA:1,0\nend_of_record\n")
    covlap("report", "run.info", "-o", "site", "--title", "Planner")
    covlap("report", "run.info", "-o", "one.html", "--title", "Planner", "--single-file")
    return covlap.folder


def shown(page, selector):
    return [element for element in page.find_elements(CSS, selector) if element.is_displayed()]


def texts(page, selector):
    return [element.text for element in shown(page, selector)]


def follow(page, text):
    links = page.find_elements("xpath", f"//a[contains(., '{text}')]")
    return visit(next(link for link in links if link.text.endswith(text)))


def wait_for(page, selector):
    return until(page, lambda: shown(page, selector))


def long_page(sites, role=""):
    (path,) = sites.glob(f"site/files/long.cpp-????????{role}.html")
    return str(path.relative_to(sites))


@pytest.mark.parametrize(
    "start, served, scripts",
    [
        ("site/index.html", False, True),
        ("site/index.html", False, False),
        ("site/index.html", True, True),
        ("site/index.html", True, False),
        ("one.html", False, False),
    ],
)
def test_a_walk_through_the_site(browse, sites, start, served, scripts):
    page = browse(sites, start, served=served, scripts=scripts)
    assert texts(page, "h1") == ["Planner"]
    assert texts(page, ".totals tbody tr")[0] == "Lines 3,195 3,201 99.8%"
    assert len(shown(page, ".search")) == (scripts and not served)

    follow(page, "long.cpp")
    assert texts(page, ".crumbs") == ["Top src"] and texts(page, "time") == ["2023-11-14 22:13 UTC"]
    missed, hit = (page.find_element(CSS, f"[id$='L{n}']") for n in (10, 8))
    assert missed.text == "0\nif (x < 10) f(); // note"
    assert len({line.value_of_css_property("background-color") for line in (missed, hit)}) == 2
    shown(page, ".part summary")[0].click()
    assert texts(page, ".part details p") == ["Branch 0: never taken", "Branch 1: 1,500×"]

    follow(page, "Functions")
    assert texts(page, ".functions td:first-child") == [
        "unused()",
        "pick<…>(T) 2 instances, 1 never called",
        "idle()",
        "busy()",
    ]
    shown(page, ".functions summary")[0].click()
    assert texts(page, ".instances li") == ["0\npick<char>(char)", "2\npick<int>(int)"]
    assert texts(page, ".functions code") == []
    shown(page, ".mangled")[0].click()
    assert texts(page, ".functions code")[0] == "_Z6unusedv"
    follow(page, "unused()")
    assert "x < 200" in page.find_element(CSS, ":target").text


def test_columns_sort_by_value(browse, sites):
    page = browse(sites, long_page(sites, ".functions"))
    calls = page.find_element(CSS, ".data th:nth-child(2)")
    calls.click()
    assert texts(page, ".data td:nth-child(2)") == ["1,000", "30", "2", "0"]
    calls.send_keys(ENTER)
    assert texts(page, ".data td:nth-child(2)") == ["0", "2", "30", "1,000"]
    page.find_element(CSS, ".filter").send_keys("IDLE")
    assert texts(page, ".data td:first-child") == ["idle()"]


@pytest.mark.parametrize("start", ["site/inputs.html", "one.html"])
def test_search_and_keys(browse, sites, start):
    page = browse(sites, start)
    page.switch_to.active_element.send_keys("/")
    page.switch_to.active_element.send_keys("unus")
    assert [link.text for link in wait_for(page, ".search a")] == ["unused()\nsrc/long.cpp:200"]
    page.switch_to.active_element.send_keys(ENTER)
    until(page, lambda: address(page).endswith("L200"))
    assert "x < 200" in wait_for(page, "li:target")[0].text

    visited = []
    for key in "nnnpp":
        page.find_element(CSS, "body").send_keys(key)
        visited.append(int(address(page).rpartition("L")[2]))
    assert visited == [2500, 10, 200, 10, 2500]


def test_a_link_to_a_late_line_brings_it_into_view(browse, sites):
    page = browse(sites, long_page(sites) + "#L2500")
    top = "return document.querySelector('#L2500').getBoundingClientRect().top"
    assert until(page, lambda: 40 < page.execute_script(top) < 400)


def test_dark_and_narrow(browse, sites):
    for name in "site/index.html", "site/inputs.html", long_page(sites), long_page(sites, ".f*"):
        page = browse(sites, name, dark=True, size=(360, 700))
        assert page.execute_script("return document.documentElement.scrollWidth") <= 360, name
        assert "16, 19, 24" in page.find_element(CSS, "body").value_of_css_property("background")


MIDDLE_COLUMN = """
const [png, done] = arguments, image = new Image();
image.onload = () => {
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.drawImage(image, 0, 0);
  done(Array.from(canvas.getImageData(image.width >> 1, 0, 1, image.height).data));
};
image.src = "data:image/png;base64," + png;
"""


def test_a_bar_fills_the_height_of_its_track(sites, browse):
    page = browse(sites / "site")
    bar = page.find_element(CSS, ".totals .high meter")
    column = page.execute_async_script(MIDDLE_COLUMN, bar.screenshot_as_base64)
    green_rows = sum(green > red + 50 for red, green in zip(column[::4], column[1::4]))
    assert green_rows >= bar.size["height"] - 1


@pytest.mark.parametrize("query", ["Stack::pop", "Stack<int>::pop", "_ZN4util5StackIiE3popEv"])
def test_search_takes_a_name_as_users_know_it(browse, covlap, query):
    symbols = ["_ZN4util5StackIiE3popEv", "_ZN4util5StackIcE3popEv", "_Z5clampIfET_S0_", "_Z3popv"]
    records = [f"FN:{max(line, 1)},{name}\nFNDA:1,{name}" for line, name in enumerate(symbols)]
    covlap.write("run.info", "\n".join(["SF:a.h", *records, "DA:1,1", "end_of_record\n"]))
    covlap("report", "run.info", "-o", "site")
    for text, line in (query, 1), ("clamp<float>", 2):
        page = browse(covlap.folder / "site")
        page.find_element(CSS, ".search input").send_keys(text)
        assert [link.text[-5:] for link in wait_for(page, ".search a")] == [f"a.h:{line}"]


def test_back_restores_filter_and_order(browse, sites):
    page = browse(sites, long_page(sites, ".functions"))
    page.find_element(CSS, ".data th:nth-child(2)").click()
    page.find_element(CSS, ".filter").send_keys("us")
    assert texts(page, ".data td:first-child") == ["busy()", "unused()"]
    follow(page, "busy()")
    go_back(page)
    assert until(page, lambda: texts(page, ".data td:first-child") == ["busy()", "unused()"])


def test_the_worst_files_come_first(browse, sites):
    worst_first = ["src/long.cpp", "lib/other.c", "src/a_tiny.c"]
    page = browse(sites, "site/files.html", scripts=False)
    assert texts(page, ".data td:first-child") == ["src/ (2)", "lib/ (1)", *worst_first]
    page = browse(sites, "site/files.html")
    for heading in "Name", "Uncovered":
        page.find_elements("xpath", f"//th[.='{heading}']")[-1].click()
    assert texts(page, ".data td:first-child")[-3:] == worst_first


def test_a_filter_opens_instances_and_says_when_nothing_matches(browse, sites):
    page = browse(sites, long_page(sites, ".functions"))
    field = page.find_element(CSS, ".filter")
    field.send_keys("pick<char>")
    assert "0\npick<char>(char)" in texts(page, ".instances li")
    field.send_keys("x")
    assert texts(page, ".nothing") == ["Nothing matches."]


def test_escape_closes_a_pop_up(browse, sites):
    page = browse(sites, long_page(sites))
    shown(page, ".part summary")[0].click()
    assert page.find_elements(CSS, ".source details[open]")
    page.switch_to.active_element.send_keys(ESCAPE)
    assert not page.find_elements(CSS, ".source details[open]")


def test_lines_have_plain_links(browse, sites):
    page = browse(sites, long_page(sites), served=True, scripts=False)
    assert follow(page, "First uncovered line").endswith("#L10")
    assert page.find_element(CSS, "#L8 > a").get_attribute("href").endswith("#L8")


def test_copied_source_is_the_source(browse, sites):
    from selenium.webdriver import ActionChains

    page = browse(sites, long_page(sites))
    page.execute_script(
        "const [first, last] = arguments;"
        "getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length)",
        *page.find_elements(CSS, "#L8, #L11"),
    )
    ActionChains(page).key_down(CONTROL).send_keys("c").key_up(CONTROL).perform()
    field = page.execute_script(
        "return document.body.appendChild(document.createElement('textarea'))"
    )
    field.send_keys(CONTROL, "v")
    lines = (sites / "src/long.cpp").read_text().splitlines()
    assert until(page, lambda: field.get_property("value")).splitlines() == lines[7:11]


def test_a_single_file_follows_its_pages(browse, sites):
    page = browse(sites, "one.html")
    follow(page, "long.cpp")
    wait_for(page, ".source")
    assert until(page, lambda: page.title == "long.cpp · Planner")
    line = page.find_element(CSS, "[id$='L3200']").get_attribute("id")
    page = browse(sites, f"one.html#{line}9")
    assert wait_for(page, ".source") and texts(page, "h1") == ["long.cpp"]
