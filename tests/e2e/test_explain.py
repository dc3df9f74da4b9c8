"""covlap explain: the chain, where values come from, the nearest test, and what gdb sees."""

import html
import re
import shutil

import pytest

from cause_support import build
from support import TOP, need, run

PLANNER = {
    "src/machine.h": """struct spec { int registers; };
typedef struct machine { int registers; unsigned flags; } machine;
enum { FAST = 1, SAFE = 2 };
#define RESET(m) ((m)->registers = 64)
void machine_init(machine *m, const struct spec *spec);
int plan(machine *m, int blocks);
""",
    "src/machine.c": """#include "machine.h"
void machine_init(machine *m, const struct spec *spec) {
    m->registers = spec->registers;
    m->flags = 0;
    if (spec->registers < 0)
        m->registers = 1;
}
void shrink(struct spec *spec, machine *m) {
    spec->registers = 2;
    m->flags |= FAST;
    m->flags |= SAFE;
    RESET(m);
}
""",
    "src/plan.c": """#include "machine.h"
static int store(int n) {
    return n + 1;
}
static int evict(int n) {
    return store(n);
}
static int step(machine *m, int live) {
    if (live >= m->registers)
        return evict(live);
    if (m->flags & SAFE)
        return 2;
    return 0;
}
int plan(machine *m, int blocks) {
    int spills = 0;
    for (int i = 0; i < blocks; i++)
        spills += step(m, i);
    return spills;
}
""",
    "tests/main.c": """#include "../src/machine.h"
static int four_blocks(void) {
    struct spec spec = {.registers = 16};
    machine m;
    machine_init(&m, &spec);
    return plan(&m, 4);
}
static int nothing(void) {
    return 0;
}
static int (*const tests[])(void) = {four_blocks, nothing};
int main(int c, char **v) {
    return tests[v[1][0] - '0']();
}
""",
}


@pytest.fixture
def planner(covlap):
    for name, text in PLANNER.items():
        covlap.write(name, text)
    sources = [name for name in PLANNER if name.endswith(".c")]
    run(need("gcc"), "--coverage", "-g", *sources, "-o", "program", cwd=covlap.folder)
    covlap("run", "--name", "four", "--", "./program", "0", "it's")
    covlap("run", "--name", "none", "--", "./program", "1")
    return covlap


def rows(table, *columns):
    return [tuple(row[column] for column in columns) for row in table]


def test_from_a_line_to_its_test(planner):
    tables = planner.tables("explain", "src/plan.c:3", "coverage-data")
    (cause,) = tables["causes"]
    assert cause in planner.tables("gaps", "coverage-data")["causes"]
    assert cause["condition"] == "live >= m->registers"
    assert rows(tables["chain"], "line", "function", "callee") == [
        (10, "step", "evict"),
        (6, "evict", "store"),
    ]
    assert rows(tables["assignments"], "name", "file", "line", "hits") == [
        ("live", "src/plan.c", 18, 4),
        ("i", "src/plan.c", 17, None),
        ("m->registers", "src/machine.c", 3, 1),
        ("m->registers", "src/machine.c", 6, 0),
        ("m->registers", "src/machine.c", 12, 0),
        ("m->registers", "src/machine.h", 4, None),
    ]
    route = rows(tables["route"], "function", "callee")
    assert route == [("four_blocks", "plan"), ("plan", "step")]
    (test,) = tables["tests"]
    assert (test["name"], test["file"], test["line"]) == ("four", "tests/main.c", 2)
    assert test["command"].endswith("./program 0 'it'\\''s'")
    run("sh", "-c", test["command"], cwd=planner.folder)
    assert [row["of"] for row in tables["excerpts"]] == ["cause", "test"]
    assert "return evict(live);" in tables["excerpts"][0]["text"]
    assert len(planner("explain", "src/plan.c:3", "--format", "json").stdout) < 6000

    text = planner("explain", "src/plan.c:3").stdout
    assert text.startswith("src/plan.c:3 never ran: evict calls it, from behind src/plan.c:9\n")
    assert re.search(r"m->registers = 1; +in machine_init, never ran: `spec->registers < 0`", text)
    markdown = planner("explain", "src/plan.c:3", "--format", "markdown").stdout
    assert "| four |" in markdown and re.search(r"(?m)^    .*\| +return evict\(live\);", markdown)


def test_a_test_of_bits_shows_what_sets_that_bit(planner):
    tables = planner.tables("explain", "plan.c:12")
    assert rows(tables["assignments"], "text") == [("m->flags |= SAFE;",)]


def test_every_way_to_name_a_place(planner):
    causes = planner.tables("gaps")["causes"]
    rank, cause = next((n, c) for n, c in enumerate(causes, 1) if c["guard_line"] == 9)
    absolute = f"{planner.folder}/src/plan.c:10"
    places = cause["id"], cause["id"].upper(), rank, "store", "./src/plan.c:6:5:", "plan.c:2-3"
    for where in *places, absolute:
        assert planner.tables("explain", where)["causes"] == [cause]
    for where, said in [
        ("0", "there is no cause 0"),
        ("gone", "nothing is called gone"),
        ("gone.c:1", "no file gone.c"),
        ("plan.c:1", "line 2 is the nearest"),
        ("plan.c:99999999999", "line 19 is the nearest"),
    ]:
        assert said in planner("explain", where, status=1).stderr


def test_a_place_that_ran(planner):
    tables = planner.tables("explain", "main")
    assert tables["causes"] == [] and rows(tables["tests"], "name") == [("four",), ("none",)]
    text = planner("explain", "src/plan.c:9").stdout
    assert text.startswith("src/plan.c:9 ran 4 times\n    by four, tests/main.c:2\n")
    assert "but src/plan.c:10 did not: `live >= m->registers`" in text


def test_an_accepted_place_is_still_explained(planner):
    cause = planner.tables("explain", "store")["causes"][0]["id"]
    planner.write("ok.txt", f"covlap accepted gaps, version 2\n{cause} # never spills\n")
    tables = planner.tables("explain", "store", "--accepted", "ok.txt")
    assert tables["causes"][0]["id"] == cause and "never spills" in tables["notes"][0]["text"]


def test_the_card_has_the_same_facts(planner):
    planner("report")
    page = html.unescape((planner.folder / "coverage-report" / "gaps.html").read_text())
    cause = planner.tables("explain", "store")["causes"][0]["id"]
    card = page.split(f'id="g{cause}"')[1].split("</section>")[0]
    assert re.search(r'machine.c-\w+.html#L6">src/machine.c:6</a> m->registers = 1;', card)
    assert re.search(r'main.c-\w+.html#L2">tests/main.c:2</a>', card)
    assert "./program 0" in card and f"covlap explain {cause}<" in card
    planner("report", "--no-source")
    assert "registers" not in (planner.folder / "coverage-report" / "gaps.html").read_text()


@pytest.mark.slow
def test_observing(planner):
    need("gdb")
    stored = {path: path.read_bytes() for path in planner.folder.rglob("*") if path.is_file()}
    result = planner("explain", "store", "--observe")
    assert "./program 0" in result.stderr
    assert "it gets there by   main > four_blocks > plan > step\n" in result.stdout
    assert "and there          live was 0 to 3, m->registers was 16\n" in result.stdout
    tables = planner.tables("explain", "store", "--observe")
    assert tables["stack"][0] == {"function": "step", "file": "src/plan.c", "line": 9}
    assert tables["values"][-1] == {"expression": "m->registers", "value": "16", "times": 4}
    other = planner("explain", "store", "--", "./program", "1").stdout
    assert "not observed: " in other and "m->registers is set at" in other
    assert stored == {p: p.read_bytes() for p in planner.folder.rglob("*") if p.is_file()}


def test_what_cannot_be_observed_says_what_to_do(planner):
    text = planner("explain", "store", "--observe", env={"PATH": "/nowhere"}).stdout
    assert re.search("not observed: .*gdb", text) and "m->registers is set at" in text
    planner("run", "--name", "four", "--", "./program", "0", "--password=hunter2hunter2")
    result = planner("explain", "store", "--observe")
    assert "give the command after --" in result.stdout and "hunter2" not in result.stdout


# The comment on each guard lists the lines of its rows, and "fails" if a library call must.
LOCALS = """#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
volatile int s;
int level = 3;
static int parse(int n) {
    if (n > 9)
        return -1;
    return 0;
}
int main(int c, char **v) {
    int rc = parse(c), fd;
    if (rc < 0) // 14 10 11
        s++;
    rc = write(1, "", 0);
    if (rc < 0) // 17 17 fails
        s++;
    if (c == 1)
        rc = 4;
    if (rc == 7) // 17 21 17
        s++;
    {
        int rc = 9, level = 0;
        if (level) // 25
            s += rc;
    }
    if (level > 5) // 7
        s++;
    char *p = malloc(1);
    if (!p) // 31 31 fails
        s++;
    if (strlen(v[0]) == 0) //
        s++;
    struct stat st;
    if (stat(".", &st)) // 37 fails
        s++;
    if (st.st_size < -1) // 37 37
        s++;
    fd = dup(-1);
    if (errno == EINTR) // 41 fails
        s++;
    if (fd >= 0) // 41 41
        s++;
    for (int i = 0, seen = 0; i < 2; i++) {
        if (seen > 5) // 46 49
            s++;
        seen++;
    }
    free(p);
    return 0;
}
"""

MEMBERS = """#include <atomic>
#include <vector>
volatile int s;
struct Other { bool late; void set() { late = true; } };
class Job {
  public:
    Job() : late(false) {}
    void set_late(bool is) {
        late = is; }
    bool is_late() const { return late; }
    void add() {
        parts.push_back(1);
        done.store(1); }
    void run() {
        if (late) // 9 7
            s++;
        if (!parts.empty()) // 12
            s++;
        if (done.load() > 0) // 13 25
            s++;
    }
  private:
    bool late;
    std::vector<int> parts;
    std::atomic<int> done{0};
};
int main() {
    Job *job = new Job;
    job->run();
    if (job->is_late()) // 9 7
        s++;
    delete job;
}
"""

FIELDS = """struct Other { limit: u32 }
struct Queue { limit: u32 }
impl Other {
    fn grow(&mut self) { self.limit += 1; }
}
impl Queue {
    fn new() -> Self {
        Self { limit: 4 }
    }
    fn fits(&self, size: u32) -> bool {
        if self.limit > 9 { // 8
            return false;
        }
        let twice = size * 2;
        if twice > 90 { // 14 24
            return false;
        }
        true
    }
}
fn main() {
    Other { limit: 1 }.grow();
    let queue = Queue::new();
    queue.fits(3);
}
"""


def assert_rows_are_as_marked(covlap, name, source, *inputs):
    for number, line in enumerate(source.splitlines(), 1):
        if "//" in line:
            found = covlap.tables("explain", f"{name}:{number + 1}", *inputs)["assignments"]
            words = [str(row["line"]) for row in found]
            words += ["fails"] * any("must fail" in row["how"] for row in found)
            assert words == line.split("//")[1].split(), line


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_locals_and_library_calls(covlap, compiler):
    build(covlap, {"main.c": LOCALS}, compiler=compiler)
    assert_rows_are_as_marked(covlap, "main.c", LOCALS, ".")
    text = covlap("explain", "main.c:19", ".").stdout
    assert "write() is a system or library call, and must be made to fail at" in text


def test_members_setters_and_getters(covlap):
    build(covlap, {"main.cpp": MEMBERS})
    assert_rows_are_as_marked(covlap, "main.cpp", MEMBERS, ".")


@pytest.mark.slow
def test_fields_in_rust(covlap):
    covlap.write("main.rs", FIELDS)
    run(need("rustc"), "-Cinstrument-coverage", "-Awarnings", "main.rs", cwd=covlap.folder)
    covlap("run", "--", "./main")
    assert_rows_are_as_marked(covlap, "main.rs", FIELDS)


def test_namesakes_must_be_told_apart(covlap):
    helper = "static int helper(void) {\n  return 1;\n}\n"
    files = {"a/x.c": helper + "int main(void) { return 0; }\n", "b/y.c": helper}
    build(covlap, files)
    assert "a/x.c:1, b/y.c:1" in covlap("explain", "helper", ".", status=1).stderr
    assert "nothing in this file ran" in covlap("explain", "b/y.c", ".").stdout


DECLARED = {
    "text.h": """struct Text {
    void set(const char *value, bool copy = false);
    void trim(int *length);
    void clear();
    int mode = 0;
  protected:
    void grow(int by);
    void grow(long by);
};
""",
    "main.cpp": """#include <unistd.h>
#include "text.h"
volatile int s;
void Text::set(const char *value, bool copy) {
    if (copy) // 30 2
        s++;
    if (mode == 2) // 21 20 19 5
        s++;
}
void Text::trim(int *length) {
    *length = 0;
    if (s > 3)
        *length = 3;
    if (*length > 0) // 11 13
        s++;
}

void Text::clear() {
    mode = 1;
    mode = s;
    mode = 2;
}
void Text::grow(int by) {
}
void Text::grow(long by) {
}
int main() {
    Text text;
    int length;
    text.set("a");
    text.trim(&length);
    if (fork() == 0) { // 32
        s++;
        _exit(0);
    }
}
""",
}


def test_defaults_targets_declarations_and_forks(covlap):
    build(covlap, DECLARED)
    assert_rows_are_as_marked(covlap, "main.cpp", DECLARED["main.cpp"], ".")
    for where, row in ("clear", (4, "declared")), ("grow(long)", (8, "declared protected")):
        assert rows(covlap.tables("explain", where, ".")["assignments"], "line", "how") == [row]
    assert "writes no counts" in covlap("explain", "main.cpp:33", ".").stdout


@pytest.mark.slow
def test_the_manual_s_examples(covlap):
    need("cmake")
    need("gdb")
    sample = shutil.copytree(TOP / "samples/scheduler", covlap.folder / "scheduler")
    covlap("test", cwd=sample, env={"MAKEFLAGS": ""})
    pages = (TOP / "docs/gaps.md").read_text() + (TOP / "docs/explain.md").read_text()
    examples = re.findall(r"```sh\ncovlap (.*)\n```\n\n```text\n((?:.*\n)*?)```\n", pages)
    assert len(examples) == 3
    for command, shown in examples:
        printed = covlap(*command.split(), cwd=sample).stdout
        assert [line for line in shown.splitlines() if line not in printed] == []


def test_a_crowded_line_s_count_is_not_given_as_the_assignment_s(covlap):
    source = """int mode;

int twice(int x) { return 2 * x; }
void set(int x) {
    mode = twice(x);
    if (x > 9) mode = 1;
    x > 9 && (mode = 2);
    mode = twice(x) +
        twice(x);
}
int main(void) {
    for (int i = 0; i < 3; i++)
        set(i);
    if (mode == 77)
        return 1;
    return 0;
}
"""
    build(covlap, {"main.c": source})
    assignments = covlap.tables("explain", "main.c:15", ".")["assignments"]
    hits = {row["line"]: row["hits"] for row in assignments if row["line"] > 1}
    assert hits == {5: 3, 6: None, 7: None, 8: None}
    text = covlap("explain", "main.c:15", ".").stdout
    assert re.search(r"mode = 1; +in set, its line ran 3 times", text)
