"""axe-core on each kind of page, light and dark."""

import pytest

from browser_engines import Chromium
from change_support import commit, tracefile
from support import TOOLS, Covlap, missing

PAGES = """index files change gaps risk owners tests unsteady inputs profile calls
call-tree flame-graph diff overlap files/a.cpp-???????? files/a.cpp-*.functions
files/lib-* counters/counters
one""".split()
SOURCE = (
    'int f(int x) {\n  if (x > 1) // note\n    return g("a");\n  if (x)\n    h();\n  return 0;\n}\n'
)
FUNCTIONS = "FN:1,f\nFNDA:3,f\nFN:7,_Z1gIiEvv\nFN:7,_Z1gIcEvv\nBRDA:2,0,0,0\nBRDA:2,0,1,3\n"
CHECK = """
const done = arguments[0];
const describe = ({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`;
axe.run({ preload: false }).then(({ violations }) => done(violations.map(describe)));
"""


@pytest.fixture
def engine(started):
    """The rules are the same in every browser."""
    if Chromium not in started:
        started[Chromium] = Chromium()
    return started[Chromium]


@pytest.fixture(scope="module")
def axe():
    script = TOOLS / "node_modules" / "axe-core" / "axe.min.js"
    return script.read_text() if script.exists() else missing("needs axe-core")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    covlap = Covlap(tmp_path_factory.mktemp("accessibility"))
    covlap.write("lib/a.cpp", SOURCE)
    covlap.write("app/b.c", "int b;\n")
    commit(covlap.folder)
    for name, lucky in ("first", 1), ("second", 0):
        counts = {"lib/a.cpp": {1: 3, 2: 3, 3: 0, 4: 3, 5: lucky, 6: 3}, "app/b.c": {1: 1}}
        covlap.write(name, tracefile(counts, test=name).replace("DA:1,3", FUNCTIONS + "DA:1,3"))
    covlap.write("old.info", tracefile({"lib/a.cpp": {1: 1, 2: 1, 3: 1}}))
    covlap.write("now.folded", "main;f 75\nmain;h 25\n")
    covlap.write("old.folded", "main;f 25\nmain;g 75\n")
    covlap.write("stat.csv", "".join(f"{n}.0,{n * n},,cs,9,100.00,,\n" for n in range(1, 9)))
    inputs = "--runs first second --tests --blame --history h now.folded"
    baselines = "--baseline old.info --baseline old.folded"
    covlap("report", "old.info", "--history", "h", "-o", "site")
    covlap("report", *inputs.split(), *baselines.split(), "-o", "site")
    covlap("report", "first", "--single-file", "-o", "site/one.html")
    covlap("report", "stat.csv", "-o", "site/counters")
    return covlap.folder / "site"


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
@pytest.mark.parametrize("name", PAGES)
def test_no_rule_is_broken(browse, site, axe, name, dark):
    (path,) = site.glob(name + ".html")
    page = browse(site, path.relative_to(site), dark=dark)
    page.execute_script(axe)
    assert page.execute_async_script(CHECK) == []
