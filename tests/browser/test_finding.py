"""Whatever a page names can be found, and every list leads on."""

import re

import pytest

from browser_engines import go_back, until, visit
from change_support import commit
from support import Covlap

CSS = "css selector"
CAUSES = 230
LONG = "a_very_long_class_name_that_never_breaks_" * 4
# Each has its own line, from 1 on.
SYMBOLS = [
    "_ZN3geo5scaleEi",
    "_ZN3geo5scaleEd",
    "_ZN3BoxIiE3putERKi",
    "_ZN3BoxIiEC2Ev",
    "_ZN3BoxIiED2Ev",
    "_ZN3BoxIiEixEm",
    "_ZN3BoxIiEltERKS0_",
    "_ZN3BoxIiEclEi",
    "_ZNK3BoxIiEcv7MatcherIT_EImEEv",
    "_ZZN3geo5scaleEiENKUliE_clEi",
    "_ZN12_GLOBAL__N_17put_allEv",
    "_ZlsIiEvR1ST_",
    f"_ZN{len(LONG)}{LONG}3runEv",
]
SCROLL_TO = "arguments[0].scrollIntoView({ block: 'center' }); return scrollY"
FIRST_RESULTS = """
const [queries, done] = arguments;
const input = [...document.querySelectorAll(".search input")].find((box) => box.offsetParent);
const list = input.nextElementSibling;
const first = (query) => new Promise((resolve) => {
  new MutationObserver(() => resolve(list.querySelector("a")?.href ?? ""))
    .observe(list, { childList: true });
  input.value = query;
  input.dispatchEvent(new Event("input", { bubbles: true }));
});
(async () => {
  const found = [];
  for (const query of queries) found.push(await first(query));
  done(found);
})();
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`site` and `one.html`. Each guard of f.c hides a line, and the last also a call of `far`."""
    covlap = Covlap(tmp_path_factory.mktemp("finding"))
    records = ["SF:names.cpp", "DA:14,1"]
    for line, symbol in enumerate(SYMBOLS, 1):
        records += [f"FN:{line},{symbol}", f"FNDA:0,{symbol}", f"DA:{line},0"]
        records += [f"BRDA:{line},0,0,-", f"BRDA:{line},0,1,-"]
    covlap.write("names.cpp", "{}\n" * 14)
    records += ["FN:3,_ZN3BoxIcE3putERKc", "end_of_record"]
    records += ["SF:f.c", "FN:1,f", "FNDA:9,f", "DA:1,9"]
    source = ["void f(int x) {"]
    for number in range(CAUSES):
        source += [f"    if (x == {number})", "        far();" if number == 229 else "        x++;"]
        line = len(source) - 1
        records += [f"DA:{line},9", f"BRDA:{line},0,0,0", f"BRDA:{line},0,1,9", f"DA:{line + 1},0"]
    covlap.write("f.c", "\n".join(source) + "\n}\n")
    covlap.write("lib/far.c", "\nvoid far(void) {}\n")
    records += ["end_of_record", "SF:lib/far.c"]
    records += ["FN:2,far", "FNDA:0,far", "DA:2,0", "end_of_record"]
    covlap.write("a.info", "\n".join(records) + "\n")
    commit(covlap.folder)
    covlap("report", "a.info", "--blame", "-o", "site")
    covlap("report", "a.info", "--single-file", "-o", "one.html")
    return covlap.folder


def shown(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
    return page.execute_script(script, selector)


def functions_page(folder):
    return str(next(folder.glob("site/files/names*.functions.html")).relative_to(folder))


def test_search_finds_every_spelling_first(browse, folder):
    page = browse(folder, functions_page(folder))
    wanted = {symbol: line for line, symbol in enumerate(SYMBOLS, 1)}
    printed = page.execute_script("""return [...document.querySelectorAll("tbody td a")]
        .filter(link => link.parentElement.cellIndex === 0).map(link => [link.text, link.hash])""")
    assert len(printed) == len(SYMBOLS) - 1
    wanted.update({name: int(anchor[2:]) for name, anchor in printed})
    wanted.update({
        "Box<…>::put(…)": 3,
        "Box::put": 3,
        "void Box<char>::put(char const&)": 3,
        "_ZN3BoxIcE3putERKc.cold": 3,
        "_ZN3BoxIiEC1Ev": 4,
        "Box::Box": 4,
        "Box::~Box": 5,
        "Box::operator[]": 6,
        "Box<int>::operator<": 7,
        "Box::operator()": 8,
        "bool Box<int>::operator()<long>(long) const": 8,
        "scale(double)": 2,
        "geo::scale(int)::{lambda(int)#1}::operator()(int) const": 10,
        "(anonymous namespace)::put_all()": 11,
        "names.cpp:12": 12,
    })
    found = page.execute_async_script(FIRST_RESULTS, list(wanted))
    assert dict(zip(wanted, (url.partition("#L")[2] for url in found))) == {
        query: str(line) for query, line in wanted.items()
    }


def test_the_functions_table_fits_and_knows_class_and_method(browse, folder):
    page = browse(folder, functions_page(folder))
    assert page.find_elements(CSS, ".functions th")[-1].text == "Cause"
    assert page.execute_script("""const box = document.querySelector(".scroll");
        return box.scrollWidth <= box.clientWidth""")
    page.find_element(CSS, ".filter").send_keys("Box::put")
    assert [row.text.split()[0] for row in shown(page, ".functions tbody tr")] == ["Box<…>::put(…)"]


def count_of_matches(page, field, text):
    box = shown(page, f"[name={field}]")[0]
    page.execute_script("""arguments[0].value = arguments[1];
        document.querySelectorAll(".cause-matches").forEach(list => list.replaceChildren());
        arguments[0].dispatchEvent(new Event("input", { bubbles: true }))""", box, text)
    said = until(page, lambda: shown(page, ".cause-matches p"))[0].text
    return int(re.match(r"\d*", said)[0] or 0)


def test_the_gaps_filter_matches_only_what_is_asked(browse, folder):
    page = browse(folder, "site/gaps.html")
    cause = page.find_element(CSS, ".gap-id").text
    counts = [count_of_matches(page, "text", t) for t in ("gap", "html", cause, '"x == 22"')]
    assert counts == [0, 0, 1, 1]
    assert count_of_matches(page, "text", "never") > CAUSES
    page.find_element(CSS, "[name=text]").clear()
    assert count_of_matches(page, "function", "put") == 2
    page.find_element(CSS, "[name=exact]").click()
    assert count_of_matches(page, "function", "put") == 1
    assert count_of_matches(page, "function", "far") == 1
    assert re.search(r"far\.c-\w+\.html#L2$", visit(page.find_element("link text", "far")))


@pytest.mark.parametrize("start", ["site/gaps.html", "one.html#gaps"])
def test_the_gaps_filter_goes_on_and_survives_back(browse, folder, start):
    page = browse(folder, start)
    assert count_of_matches(page, "file", "f.c") == CAUSES
    shown(page, ".more-matches button")[-1].click()
    until(page, lambda: len(shown(page, ".cause-matches li")) == CAUSES)
    for index in 40, -1:  # a card on this page, and one on another
        link = shown(page, ".cause-matches li > a")[index]
        top = page.execute_script(SCROLL_TO, link)
        visit(link)
        until(page, lambda: shown(page, ".gap:target"))
        go_back(page)
        until(page, lambda: len(shown(page, ".cause-matches li")) == CAUSES)
        until(page, lambda: abs(page.execute_script("return scrollY") - top) < 2)
        assert shown(page, "[name=file]")[0].get_property("value") == "f.c"


def test_back_in_a_single_file_keeps_a_table_as_it_was(browse, folder):
    anchor = functions_page(folder).removeprefix("site/").removesuffix(".html")
    page = browse(folder, f"one.html#{anchor}", size=(1280, 400))
    shown(page, ".filter")[0].send_keys("Box")
    link = shown(page, ".functions td:first-child > a")[-1]
    top = page.execute_script(SCROLL_TO, link)
    visit(link)
    go_back(page)
    until(page, lambda: abs(page.execute_script("return scrollY") - top) < 2)
    assert top > 0 and len(shown(page, ".functions tbody tr")) == 7
    assert shown(page, ".filter")[0].get_property("value") == "Box"


def test_an_author_leads_to_their_uncovered_lines(browse, folder):
    page = browse(folder / "site", "owners.html", served=True, scripts=False)
    visit(page.find_element("link text", "test"))
    rows = [row.text.split()[:3] for row in page.find_elements(CSS, ".owned tbody tr")]
    assert rows == [["f.c", "230", "3"], ["names.cpp", "13", "1–13"], ["lib/far.c", "1", "2"]]
    visit(page.find_element("link text", "5"))
    assert "miss" in page.find_element(CSS, "li:target").get_attribute("class")


def test_on_a_phone_the_untaken_side_is_named_below_its_code(browse, folder):
    page = browse(folder, "site/gaps.html", size=(375, 700))
    assert page.execute_script("""return getComputedStyle(
        document.querySelector("li.side"), "::after").position""") == "static"
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375
