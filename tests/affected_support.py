"""Projects in git whose tests are run with --affected, and compared with a full run."""

import json
import random
import shutil

from support import Covlap, need, run

COMPILERS = {
    "gcc": ["g++", "--coverage"],
    "gcc-O2": ["g++", "--coverage", "-O2"],
    "clang-gcov": ["clang++", "--coverage"],
    "llvm": ["clang++", "-fprofile-instr-generate", "-fcoverage-mapping"],
}


class Project:
    """Its sources are compiled into build/t, and each word of `tests` is one run of that."""

    def __init__(self, folder, compiler="gcc", depends=False):
        folder.mkdir(exist_ok=True)
        self.folder, self.covlap = folder, Covlap(folder)
        name, *flags = COMPILERS[compiler]
        self.compiler = [need(name), *flags]
        self.depends = ["-MMD"] if depends else []
        self.tests, self.libraries = [], []
        run(need("git"), "init", "-q", cwd=folder)
        self.write({".gitignore": "/build\n/data\n/full\n"})

    def write(self, files):
        for name, text in files.items():
            path = self.folder / name
            if not path.exists() or path.read_bytes() != text.encode():
                self.covlap.write(name, text)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new, 1)})

    def build(self, *flags, program="t", sources="*.c*"):
        """As make would, except that any header rebuilds all."""
        build = self.folder / "build"
        build.mkdir(exist_ok=True)
        headers = [path.stat().st_mtime_ns for path in self.folder.glob("*.h")]
        objects = []
        for source in sorted(self.folder.glob(sources)):
            objects.append(target := build / f"{source.stem}.o")
            newest = max([source.stat().st_mtime_ns, *headers])
            if flags or not target.exists() or target.stat().st_mtime_ns <= newest:
                language = ["-x", "c"] if source.suffix == ".c" else []
                words = [*self.depends, *flags, *language, "-Ibuild", "-w", "-c", source]
                run(*self.compiler, *words, "-o", target, cwd=self.folder)
        run(*self.compiler, *objects, *self.libraries, "-o", build / program)

    def command(self, test):
        return ["--name", test, "--", *(test.split() if "/" in test else ["build/t", test])]

    def run(self, *options, output="data"):
        """Each test's exit status."""
        words = ("run", "-q", "-o", output, *options)
        runs = {test: self.covlap(*words, *self.command(test), status=None) for test in self.tests}
        return {test: result.returncode for test, result in runs.items()}

    def planned(self, *options):
        """Why each test would run."""
        words = ("run", "-o", "data", "--affected", "--dry-run", "--format", "json", *options)
        tables = [json.loads(self.covlap(*words, *self.command(t)).stdout) for t in self.tests]
        return {row["name"]: row["reason"] for t in tables for row in t["affected"] if row["runs"]}

    def counts(self, output, files="*"):
        options = ("--tests", "--format", "lcov2", "--strict", "--allow", "unknown-objects")
        return self.covlap("merge", output, "--include", files, *options).stdout

    def check(self, *options):
        """Runs what is affected, insists on the results of a full run, and says what ran."""
        planned = self.planned(*options)
        verdicts = self.run("--affected", *options)
        shutil.rmtree(self.folder / "full", ignore_errors=True)
        assert verdicts == self.run(output="full"), planned
        assert self.counts("data") == self.counts("full"), planned
        return planned


class RandomProgram:
    """C++ whose every number reaches the verdicts or the counts of the tests that depend on it."""

    FILES, FUNCTIONS, TESTS = 3, 14, 6
    EDITS = """body body body flow flow call inline comment space macro table type overload data
    move delete add constexpr default template""".split()

    def __init__(self, seed):
        self.random = random.Random(seed)
        names = "macro inline constexpr default template data table".split()
        self.numbers = {name: self.number() for name in names}
        self.narrow, self.overloaded, self.comments, self.space = False, False, {}, " "
        self.functions = {}
        for index in reversed(range(self.FUNCTIONS)):
            self.add(index)
        self.order = sorted(self.functions)

    def number(self):
        return self.random.randrange(1, 1000)

    def term(self, index):
        calls = [f"f{other}(x + 1)" for other in self.functions if other > index]
        others = "SCALE(x) twice(x) table[x%3] pick(1) LIMIT offset() Box(x*97).v grow(x) load()"
        return self.random.choice(calls if calls and self.random.random() < 0.5 else others.split())

    def add(self, index):
        self.functions[index] = {
            "file": self.random.randrange(self.FILES),
            "number": self.number(),
            "terms": [self.term(index), self.term(index)],
            "flow": self.random.randrange(3),
        }

    def edit(self):
        kind, index = self.random.choice(self.EDITS), self.random.choice(self.order)
        function = self.functions[index]
        if kind in self.numbers:
            self.numbers[kind] += self.number()
        elif kind == "body":
            function["number"] += self.number()
        elif kind == "flow":
            function["flow"] = (function["flow"] + 1) % 3
        elif kind == "call":
            function["terms"][self.random.randrange(2)] = self.term(index)
        elif kind == "comment":
            self.comments[index] = self.comments.get(index, "") + '/* a "note" {\n */\n'
        elif kind == "space":
            self.space = " " if self.space != " " else "  "
        elif kind == "type":
            self.narrow = not self.narrow
        elif kind == "overload":
            self.overloaded = not self.overloaded
        elif kind == "move":
            function["file"] = self.random.randrange(self.FILES)
            self.random.shuffle(self.order)
        elif kind == "add":
            self.add(new := max(self.functions) + 1)
            self.order.insert(self.random.randrange(len(self.order)), new)
            function["terms"][0] = f"f{new}(x + 1)"
        elif index >= self.TESTS:
            del self.functions[index]
            self.order.remove(index)
            for other in self.functions.values():
                other["terms"] = [t.replace(f"f{index}(", "(") for t in other["terms"]]
        return kind

    def definition(self, index):
        function = self.functions[index]
        first, second = function["terms"]
        flow = [
            f"  unsigned y = {first} + {second};",
            f"  unsigned y = x % 2 ? {first} : {second};",
            f"  unsigned y = {first};\n  if (y % 3 == 0)\n    y += {second};",
        ][function["flow"]]
        result = f"  return y{self.space}*{self.space}3 + {function['number']};"
        comment = self.comments.get(index, "")
        return f"{comment}unsigned f{index}(unsigned x) {{\n{flow}\n{result}\n}}\n"

    def files(self):
        n = self.numbers
        overload = "inline unsigned pick(int) { return 77; }\n" if self.overloaded else ""
        header = f"""#include <stdio.h>
#define SCALE(x) ((x) * {n["macro"]})
struct Box {{
  {"unsigned char" if self.narrow else "unsigned"} v;
  explicit Box(unsigned x) : v(x) {{}}
}};
inline unsigned twice(unsigned x) {{
  return 2 * x + {n["inline"]};
}}
constexpr unsigned limit() {{ return {n["constexpr"]}; }}
enum {{ LIMIT = limit() }};
inline unsigned offset(unsigned by = {n["default"]}) {{ return by; }}
template <class T> T grow(T x) {{
  return x + {n["template"]};
}}
inline unsigned pick(long) {{ return 5; }}
{overload}extern const unsigned table[3];
unsigned load();
"""
        header += "".join(f"unsigned f{index}(unsigned x);\n" for index in sorted(self.functions))
        files = {"lib.h": header, "input.txt": f"{n['data']}\n"}
        rows = f"1, 2,\n{n['table']}"
        files["table.cc"] = f'#include "lib.h"\nconst unsigned table[3] = {{\n{rows}\n}};\n'
        for file in range(self.FILES):
            own = [self.definition(i) for i in self.order if self.functions[i]["file"] == file]
            files[f"part{file}.cc"] = f'#include "lib.h"\nvoid keep{file}() {{}}\n' + "".join(own)
        entries = ", ".join(f"f{index}" for index in range(self.TESTS))
        files["main.cc"] = f"""#include "lib.h"
unsigned load() {{
  unsigned value = 0;
  fscanf(fopen("input.txt", "r"), "%u", &value);
  return value;
}}
static unsigned (*const entries[])(unsigned) = {{{entries}}};
volatile unsigned sink;
int main(int, char **words) {{
  unsigned result = entries[words[1][0] - '0'](words[1][0]);
  for (unsigned i = 0; i < result % 1009; i++)
    sink = i;
  return result % 11 == 0;
}}
"""
        return files
