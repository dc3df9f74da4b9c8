"""`covlap templates`, --templates, and the manual's list of variables."""

import re

import pytest

from support import DATA, TOP

SCHEDULER = DATA / "tracefiles" / "si-scheduler.info"
BUILT_IN = sorted(path for path in (TOP / "templates").iterdir() if path.name[-1] != "~")


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_written_templates_give_the_same_site(covlap):
    covlap("templates", "theme")
    assert contents(covlap.folder / "theme") == contents(TOP / "templates")
    covlap("report", SCHEDULER, "-o", "plain")
    covlap("report", SCHEDULER, "-o", "themed", "--templates", "theme")
    assert contents(covlap.folder / "plain") == contents(covlap.folder / "themed")


def test_a_search_script_of_ones_own_gets_whole_names(covlap):
    covlap.write("a.info", "SF:a.cc\nFN:1,_ZN1a1fEv\nFN:2,_ZN1a1gEv\nDA:1,1\nend_of_record\n")
    covlap.write("theme/search.js", "/* mine */")
    covlap("report", "a.info", "-o", "site", "--templates", "theme")
    assert r"\t2\ta::g()" in (covlap.folder / "site" / "search.js").read_text()


def test_writing_again_keeps_edits(covlap):
    edited = covlap.write("theme/layout.html", "mine")
    assert "theme/layout.html" in covlap("templates", "theme").stderr
    assert edited.read_text() == "mine"


def test_replacements_and_additions(covlap):
    covlap.write("theme/layout.html", "\ufeff{{#site}}\r\n{{>mine.html}}\r\n{{/site}}\r\n")
    covlap.write("theme/mine.html", "<p>Ours: {{title}}</p>")
    covlap.write("theme/a.css", ":root { --accent: pink; }")
    covlap.write("theme/layout.html~", "{{#broken")
    covlap("report", SCHEDULER, "-o", "site", "--templates", "theme", "--title", "A & B")
    front = (covlap.folder / "site/index.html").read_text()
    assert ">\n<p>Ours: A &amp; B</p></div>" in front
    assert (covlap.folder / "site/style.css").read_text().endswith("--accent: pink; }\n")


@pytest.mark.parametrize(
    "text, message",
    [
        ("\n\n{{#lines}}", 'theme/source.html:3: section "lines" is never closed'),
        ("\n{{>lime.html}}", 'theme/source.html:2: there is no template called "lime.html"'),
        ("{{>source.html}}", "theme/source.html:1: partials and sections nest deeper"),
    ],
)
def test_an_error_names_its_place_and_keeps_the_earlier_site(covlap, text, message):
    covlap("report", SCHEDULER, "-o", "site")
    before = contents(covlap.folder / "site")
    covlap.write("theme/source.html", text)
    result = covlap("report", SCHEDULER, "-o", "site", "--templates", "theme", status=1)
    assert message in result.stderr
    assert contents(covlap.folder / "site") == before


def test_a_missing_folder_is_an_error(covlap):
    assert "nowhere" in covlap("report", SCHEDULER, "--templates", "nowhere", status=1).stderr


def parts(names):
    return {part for name in names for part in name.split(".") if part}


def variables_in(template):
    text = re.sub(r"\{\{!.*?\}\}", "", template.read_text(), flags=re.S)
    return re.findall(r"\{\{[#^&{]?\s*([\w.]+)\s*\}\}", text)


def documented_sections():
    """For each heading that names templates: those, and the variables in the tables below it."""
    for manual in [TOP / "docs/templates.md", *sorted((TOP / "docs/templates").glob("*.md"))]:
        for section in re.split(r"^#+ ", manual.read_text(), flags=re.M):
            heading, _, body = section.partition("\n")
            if templates := re.findall(r"`([\w-]+\.\w+)`", heading):
                cells = " ".join(re.findall(r"^\|([^|]*)\|", body, flags=re.M))
                yield templates, parts(re.findall(r"`([\w.]+)`", cells))


def test_the_manual_lists_the_variables_in_use():
    used = {p.name: variables_in(p) for p in BUILT_IN if p.suffix not in (".css", ".js")}
    sections = list(documented_sections())
    everywhere = next(listed for templates, listed in sections if "layout.html" in templates)
    faults = []
    for name, variables in used.items():
        listed = set().union(*(listed for templates, listed in sections if name in templates))
        own = parts(v for v in variables if not v.startswith(("site.", "page.")))
        shared = parts(v for v in variables if v.startswith(("site.", "page.")))
        faults += [f"{name} uses {v}" for v in own - listed | shared - everywhere]
    for templates, _ in sections:
        faults += [f"there is no {name}" for name in templates if name not in used]
    assert not faults, "\n".join(faults)


def test_the_program_knows_every_listed_variable():
    code = "".join(path.read_text() for path in (TOP / "src/emit").rglob("*.c"))
    known = {*re.findall(r'"(\w+)"', code), *re.findall(r"FIELD\(\w+,\s+(\w+),", code)}
    assert set().union(*(listed for _, listed in documented_sections())) - known == set()


def test_a_template_may_go_through_the_blocks_again_and_inside_themselves(covlap):
    covlap.write("a.c", "/*\n" * 1500 + "*/ if\n" * 600)
    covlap.write("a.info", "SF:a.c\nDA:1501,0\nDA:2200,7\nend_of_record\n")
    lines = "{{#lines}}{{#counted}}[{{number}} {{count}} {{{code}}}]{{/counted}}{{/lines}}"
    starts = "{{#blocks}}({{start}}){{/blocks}}"
    nested = "{{#blocks}}" + starts + lines + "{{/blocks}}"
    covlap.write("theme/source.html", f"BEGIN{starts}{nested}END")
    covlap("report", "a.info", "-o", "site", "--templates", "theme")
    (page,) = (covlap.folder / "site/files").glob("a.c-*.html")
    three = "(1)(1001)(2001)"
    expected = f"BEGIN{three * 3}[1501 0 <i>*/</i> <b>if</b>]{three}[2200 7 ]END"
    assert expected in page.read_text()
