"""Holds all that covlap says about gaps, tests and runs against programs whose answers are known.

    python3 tests/gap_oracle.py 0 2000     # those seeds, with $COVLAP

Each seed is one program, built by one toolchain and run by several tests.
"""

import re
import sys
import tempfile
from collections import Counter, defaultdict

from gap_programs import Program, squeeze
from support import Covlap, need, run

GCOV, SOURCE_BASED = ["--coverage"], ["-fprofile-instr-generate", "-fcoverage-mapping"]
TOOLCHAINS = {
    "gcc": ("gcc", GCOV),
    "g++": ("g++", GCOV),
    "clang-gcov": ("clang", GCOV),
    "clang++-gcov": ("clang++", GCOV),
    "clang": ("clang", SOURCE_BASED),
    "clang++": ("clang++", SOURCE_BASED),
}
TESTS = 4
# A line with one statement or head, and with no constant, which would have no code.
ONE_STATEMENT = re.compile(
    r"(?!.*ON >) *((s\+\+|s = [^;]+|get\(0\)|throw 1);|(else )?if \([^;{}]*{?)"
)
FUNCTION = re.compile(r"template|void|int")
TIMES = r"(once|[\d,]+ times)"


def times(words):
    return 1 if words == "once" else int(re.sub(r"\D", "", words))


def bare(text):
    """Without parentheses around all of it."""
    while text.startswith("(") and text.endswith(")"):
        depth = 0
        for byte in text[:-1]:
            depth += (byte == "(") - (byte == ")")
            if depth == 0:
                return text
        text = text[1:-1]
    return text


def lines_by_test(tracefile):
    """Test -> how often it hit each line, of those that it did."""
    hit, test = defaultdict(Counter), None
    for record in tracefile.splitlines():
        if record.startswith("TN:"):
            test = int(record[len("TN:t") :])
        elif record.startswith("DA:") and not record.endswith(",0"):
            line, count = map(int, record[3:].split(","))
            hit[test][line] = count
    return hit


def arm_pairs(tracefile):
    """Line -> each test on it -> how often all tests evaluated that."""
    pairs = defaultdict(Counter)
    for line, block, taken in re.findall(r"^BRDA:(\d+),(\d+),.*,([\d-]+)$", tracefile, re.M):
        pairs[int(line)][block] += 0 if taken == "-" else int(taken)
    return pairs


def lost_an_arc(notes):
    """clang's notes can lack an arc, which makes counts wrong. A tracefile does not show it."""
    words, at, sources, targets = memoryview(notes).cast("I"), 3, set(), set()
    while at + 1 < len(words) and (words[at] or words[at + 1]):
        if words[at] == 0x01000000:  # a function
            function = at
        elif words[at] == 0x01430000:  # a block's arcs
            sources.add((function, words[at + 2]))
            targets |= {(function, to) for to in words[at + 3 : at + 2 + words[at + 1] : 2]}
        at += 2 + words[at + 1]
    return any(block > 0 for _, block in sources - targets)


class Trial:
    """`false` gets each false statement, or `misled` if the compiler miscounted its function.

    `tally` counts statements, and chances for them outside such functions.
    """

    def __init__(self, seed, toolchain, folder):
        self.false, self.misled, self.missing, self.tally = [], [], [], Counter()
        compiler, flags = TOOLCHAINS[toolchain]
        cxx, self.by_clang = "++" in compiler, "clang" in compiler
        self.has_regions = flags == SOURCE_BASED
        # clang's counts assume that calls return.
        throws = compiler == "g++"
        self.program = Program(seed, cxx, throws, macros=seed % 4 > 0, tests=TESTS)
        self.covlap = Covlap(folder)
        source = self.covlap.write("p.cpp" if cxx else "p.c", self.program.text)
        run(need(compiler), *flags, "-w", source.name, "-o", "p", cwd=folder)
        notes = next(self.covlap.folder.glob("*.gcno"), None) if self.by_clang else None
        self.lost_an_arc = notes and lost_an_arc(notes.read_bytes())
        self.runs = [f"runs/{test}" for test in range(TESTS)]
        for test, place in enumerate(self.runs):
            arguments = self.program.arguments(test)
            self.covlap("run", "-o", place, "--name", f"t{test}", "./p", *arguments)
        self.counts = [self.program.run(test) for test in range(TESTS)]
        self.total = sum(self.counts, Counter())
        self.terms = defaultdict(list)
        for term in self.program.terms:
            self.terms[bare(term.text)].append(term)
        self.live = self.reached(self.program.entries)
        self.nodes = self.live | self.reached([term.start for term in self.program.terms])
        self.tracefile = tracefile = self.covlap("merge", *self.runs, "--tests").stdout
        self.covlap.write("all.info", tracefile)
        self.hit = lines_by_test(tracefile)
        self.lines = self.program.text.split("\n")
        self.miscounted = set(self.miscounted_functions() if self.by_clang else ())

    def function_at(self, line):
        """The line at which the outermost one starts."""
        return max(n for n in range(1, line + 1) if n == 1 or FUNCTION.match(self.lines[n - 1]))

    def miscounted_functions(self):
        """clang can count a statement that did not run, or miss one that did."""
        on_line = defaultdict(list)
        for node in self.nodes:
            for line in node.lines:
                on_line[line].append(node)
        for node in self.nodes:
            for line in node.lines:
                text, runs = self.lines[line - 1], self.runs_of(node)
                ran = set().union(*map(self.runs_of, on_line[line]))
                counted = {test for test in self.hit if line in self.hit[test]}
                if ONE_STATEMENT.fullmatch(text) and ran != counted:
                    yield self.function_at(line)
                missed = any(self.hit[test][line] < self.counts[test][node] for test in runs)
                if self.has_regions and missed and not re.search("[A-Z]{2}|for|while", text):
                    yield self.function_at(line)
        pairs = arm_pairs(self.tracefile) if self.has_regions else {}
        for term in self.program.terms:
            if term.line in pairs and term.start.lines and True in term.ends:
                is_plain = not re.search("[A-Z]{2}|likely|upto", term.text)
                if is_plain and self.total[term.start] not in pairs[term.line].values():
                    yield self.function_at(term.line)

    def check(self):
        self.tally["functions"] += len(self.program.functions)
        self.tally["miscounted functions"] += len(self.miscounted)
        for self.source, inputs in ("data", self.runs), ("tracefile", ["all.info"]):
            if self.lost_an_arc and self.source == "tracefile":
                continue
            tables = self.covlap.tables("gaps", *inputs, "--tests", "--all")
            gaps = {gap["id"]: gap for gap in tables["gaps"]}
            for gap in filter(self.is_generated, gaps.values()):
                self.check_gap(gap)
            for cause in filter(self.is_generated, tables["causes"]):
                self.check_cause(cause, gaps[cause["id"]])
        self.source = "runs"
        self.check_unsteady(self.covlap.tables("summary", "--runs", *self.runs))
        return self

    def is_generated(self, row):
        return self.program.first_line < row["line"]

    def expect(self, truth, what, row):
        self.tally["statements"] += 1
        if not truth:
            found = self.misled if self.is_miscounted(row) else self.false
            found.append(f"{self.source}: {what}: {row}")

    def is_miscounted(self, row):
        return self.function_at(row.get("guard_line") or row["line"]) in self.miscounted

    def has_condition(self, what, row):
        if self.is_miscounted(row):
            return
        self.tally[f"{what} ({self.source})"] += 1
        self.tally[f"{what} ({self.source}) with a condition"] += row["condition"] is not None
        if row["condition"] is None:
            self.missing.append(f"{self.source}: {what}: {row}")

    def reached(self, nodes, passes=lambda node: True):
        seen = set(nodes)
        while nodes:
            nodes = {to for node in nodes for to in node.to if to not in seen and passes(to)}
            seen |= nodes
        return seen

    def outcome(self, row):
        """The term that a row names, and the nodes of the values of which it needs one."""
        terms = self.terms.get(bare(squeeze(row["condition"])), [])
        term = min(terms, key=lambda term: abs(term.line - row["guard_line"]), default=None)
        values = [{"true": True, "false": False}.get(it, it) for it in row["needs"].split(" or ")]
        known = term and all(value in term.ends for value in values)
        self.expect(known, "no such operand or value", row)
        return (term, [term.ends[value] for value in values]) if known else (None, [])

    def nodes_on(self, lines):
        return {node for node in self.nodes if node.lines & set(lines)}

    def unrun_nodes(self, gap):
        """Those that some input could reach."""
        nodes = self.nodes_on(range(gap["line"], gap["last_line"] + 1))
        return {node for node in nodes & self.live if not self.total[node]}

    def check_gap(self, gap):
        name = re.fullmatch(r"(?:void )?(\w+)(?:<.*>)?(?:\(.*\))?", gap["function"] or "")
        if gap["kind"] == "function" and name and name[1] in self.program.functions:
            self.expect(not self.total[self.program.functions[name[1]]], "it was called", gap)
        term, ends = self.outcome(gap) if gap["condition"] else (None, [])
        if not term:
            return
        self.expect(not any(map(self.total.get, ends)), "it had that value", gap)
        self.expect(gap["guard_hits"] in (None, 0, self.total[term.start]), "evaluations", gap)
        self.expect(not term.start.lines or gap["guard_line"] in term.lines, "its line", gap)
        if gap["kind"] != "branch":
            return
        # Meeting the condition must lead to the gap, through nothing that ran.
        own = self.unrun_nodes(gap)
        way = self.reached(ends, lambda node: not self.total[node])
        at_brace = self.lines[gap["line"] - 1].lstrip().startswith("}")  # which has no node
        self.expect(not own or own & way or at_brace, "it does not lead there", gap)
        self.expect(self.total[term.start] > 0 or gap["inferred"], "it was never evaluated", gap)

    def check_cause(self, cause, head):
        is_dead = cause["kind"] == "branch" and not self.unrun_nodes(head)
        if cause["kind"] in ("branch", "arm") and cause["lines"] > 0 and not is_dead:
            self.has_condition("causes", cause)
        reason = cause["reason"]
        if cause["condition"]:
            term = self.outcome(cause)[0]
            if said := re.search(r"\(([\d,]+) evaluations?\)", reason):
                self.expect(term and times(said[1]) == self.total[term.start], "evaluations", cause)
            if term and cause["nearest_test"]:
                tests = [test for test in range(TESTS) if self.counts[test][term.start]]
                nearest = int(cause["nearest_test"][1:])
                least = min((len(self.hit[test]) for test in tests), default=0)
                self.expect(nearest in tests and len(self.hit[nearest]) == least, "nearest", cause)
        elif said := re.search(f"the call on line (\\d+) was made {TIMES} and never", reason):
            made = [self.total[call] for call in self.program.calls if int(said[1]) in call.lines]
            self.expect(times(said[2]) in made, "no such call", cause)
        elif said := re.search(f"the test on line (\\d+) was evaluated {TIMES} and never", reason):
            self.expect(self.may_be_test(int(said[1]), times(said[2])), "no such test", cause)

    def may_be_test(self, line, count):
        """A compiler may put a test on a line next to its operand, and add tests of its own."""
        near = [t for t in self.program.terms if t.lines.start - 2 <= line <= t.lines.stop + 1]
        counts = {self.total[node] for node in [*(t.start for t in near), *self.nodes_on([line])]}
        is_hidden = re.search(r"[A-Z]{4}|}", "".join(self.lines[line - 2 : line + 1]))
        return count in counts or is_hidden

    def runs_of(self, node):
        return {test for test in range(TESTS) if self.counts[test][node]}

    def has_one_decider(self, line, runs):
        """Where runs come to a line by different ways, no operand has a value in just those."""
        nodes = self.nodes_on(range(line, line + 2))
        ends = [end for term in self.program.terms for end in term.ends.values()]
        starts = [node for node in [*ends, *self.program.entries] if self.runs_of(node) == runs]
        return not nodes or nodes & self.reached(starts, lambda node: self.runs_of(node) <= runs)

    def check_unsteady(self, tables):
        for row in filter(self.is_generated, tables["unsteady"]):
            runs = {test for test in range(TESTS) if row["line"] in self.hit[test]}
            self.has_condition("unsteady lines", row)
            if row["condition"] or self.has_one_decider(row["line"], runs):
                self.has_condition("unsteady lines that one outcome decides", row)
            self.expect((row["runs_hit"], row["runs"]) == (len(runs), TESTS), "runs", row)
            if ends := self.outcome(row)[1] if row["condition"] else None:
                self.expect(set().union(*map(self.runs_of, ends)) == runs, "other runs met it", row)
        for row in tables.get("unsteady_causes", []):
            if row["condition"] and self.is_generated(row):
                ends = self.outcome({**row, "guard_line": row["line"]})[1]
                said = int(re.search(r"in only (\d+) of", row["reason"])[1])
                self.expect(said == len(set().union(*map(self.runs_of, ends))), "runs", row)


def toolchain_of(seed):
    return list(TOOLCHAINS)[seed // 4 % len(TOOLCHAINS)]


def shares(tally):
    """What had a condition, in percent."""
    return {
        name: 100 * tally[name + " with a condition"] / count
        for name, count in sorted(tally.items())
        if name.endswith(")")
    }


def main(first, end):
    tallies, false = defaultdict(Counter), 0
    for seed in range(first, end):
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(seed, toolchain_of(seed), folder).check()
        tallies[toolchain_of(seed)] += trial.tally
        tallies[toolchain_of(seed)].update(false=len(trial.false), misled=len(trial.misled))
        false += len(trial.false)
        for statement in trial.false:
            print(f"seed {seed}, {toolchain_of(seed)}, {statement}", flush=True)
    for toolchain, tally in tallies.items():
        print(f"{toolchain}: {tally['false']} false of {tally['statements']:,} statements")
        print(
            f"  {tally['misled']} more in the {tally['miscounted functions']}"
            f" of {tally['functions']:,} functions that the compiler miscounted"
        )
        for name, share in shares(tally).items():
            print(f"  {share:5.1f}% of {tally[name]:,} {name} have a condition")
    return 1 if false else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
