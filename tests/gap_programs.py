"""Seeded C and C++ programs, and an interpreter that knows what each of their operands does.

A program is built as text and as a graph of nodes at once. Every term of every condition has a node
at which it starts and one for each of its values, so counting nodes answers all that covlap says.
The program reads one argument for each round, with a digit for each of its inputs.
"""

import random
from collections import Counter

PRELUDE = """volatile int s;
const char *v;
#define BOTH(a, b) (v[a] & 1 && v[b] & 1)
#define EITHER(a, b) ((v[a] & 1) || (v[b] & 1))
#define ODD(a) (v[a] & 1)
#define likely(c) __builtin_expect(!!(c), 1)
#define NOTHING(a) ((void)0)
#define COUNT_IF(a) do { if (v[a] & 1) s++; } while (0)
#define RETURN_IF(a) do { if (v[a] & 1) return; } while (0)
#define TIMES(i, a) for (i = '0'; i < v[a]; i++)
#define ON 1
int get(int k) { return v[k] & 1; }
"""
CXX_PRELUDE = """struct Held { int k; Held(int n) : k(n) {} ~Held() { s = k; } };
bool holds(const Held &held) { return v[held.k] & 1; }
struct Digits { const char *a, *b; auto begin() { return a; } auto end() { return b; } };
Digits upto(int k) { return Digits{v, v + (v[k] - '0')}; }
void fail() { throw 1; }
"""


class Node:
    """`act` does its work, and may return the next node in place of the first of `to`."""

    def __init__(self, act=None):
        self.act, self.to, self.lines = act, [], set()

    def link(self, *others):
        self.to += others
        return others[0]


class Term:
    """`ends` has a node for each value: True and False, or a switch's labels."""

    def __init__(self, values=(True, False)):
        self.start, self.ends = Node(), {value: Node() for value in values}
        self.text, self.line, self.lines = "", 0, range(0)


class Scope:
    def __init__(self, **places):
        self.__dict__.update(places)

    def but(self, **places):
        return Scope(**{**self.__dict__, **places})


def squeeze(text):
    return "".join(text.split())


class Writer:
    """Text with line numbers, in one of several layouts."""

    def __init__(self, choose, first_line):
        self.choose, self.first_line = choose, first_line
        self.lines, self.depth, self.words = [""], 0, []
        self.braces = choose.choice(["same line", "same line", "own line"])
        self.one_liners = choose.choice([0, 0.2, 0.6])
        self.dense = choose.choice([0] * 9 + [0.3])
        self.wraps = choose.choice([0, 0.3, 0.7])
        self.leading = choose.choice([0, 0.5, 1])

    @property
    def line(self):
        return self.first_line + len(self.lines) - 1

    def put(self, text, node=None):
        self.lines[-1] += (" " if self.lines[-1] else "  " * self.depth) + text
        self.words.append(text)
        if node:
            node.lines.add(self.line)

    def new_line(self):
        if self.lines[-1]:
            self.lines.append("")

    def gap(self):
        """Between statements."""
        if self.choose.random() >= self.dense:
            self.new_line()
            if self.choose.random() < 0.04:
                self.lines[-1:] = [self.choose.choice(["", "/* if (a && b) */"]), ""]

    def operator(self, text):
        wraps, leads = self.choose.random() < self.wraps, self.choose.random() < self.leading
        if wraps and leads:
            self.new_line()
        self.put(text)
        if wraps and not leads:
            self.new_line()


class Program:
    def __init__(self, seed, cxx, throws=False, macros=True, tests=4):
        self.choose = choose = random.Random(seed)
        self.cxx, self.throws, self.macros = cxx, throws and cxx, macros
        self.rounds = [choose.randint(1, 3) for _ in range(tests)]
        self.inputs = []  # for each, its digit in each round of each test
        self.terms, self.functions, self.calls, self.names = [], {}, [], 0
        self.entries = []  # of functions and lambdas
        self.row, self.counters, self.counts = [], {}, Counter()
        prelude = PRELUDE + (CXX_PRELUDE if cxx else "")
        self.first_line = prelude.count("\n") + 1
        self.leaves, self.out = [], Writer(choose, self.first_line)
        self.out.put("/* leaves */")
        self.callable, self.roots = [], []
        for _ in range(choose.randint(4, 6)):
            self.function()
        self.last_line = self.out.line
        self.out.new_line()
        self.out.lines[0] = " ".join(f"int {name}(void);" for name, _ in self.leaves)
        for name, k in self.leaves:
            self.out.lines += [f"int {name}(void) {{", f"  return v[{k}] & 1;", "}"]
        calls = " ".join(text for text, _ in self.roots)
        self.out.lines.append(f"int main(int c, char **a) {{ while ((v = *++a)) {{ {calls} }} }}")
        self.text = prelude + "\n".join(self.out.lines) + "\n"

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def input(self, digits=(0, 1)):
        """It never changes, or changes from test to test, or from round to round."""
        pick, how = self.choose.choice, self.choose.random()
        fixed = pick(digits)
        table = []
        for count in self.rounds:
            own = fixed if how < 0.4 else pick(digits)
            table.append([own if how < 0.7 else pick(digits) for _ in range(count)])
        self.inputs.append(table)
        return len(self.inputs) - 1

    def arguments(self, test):
        return [
            "".join(str(table[test][turn]) for table in self.inputs) or "0"
            for turn in range(self.rounds[test])
        ]

    def run(self, test):
        """How often each node ran."""
        self.counts = Counter()
        for argument in self.arguments(test):
            self.row = [int(digit) for digit in argument]
            for _, entries in self.roots:
                for entry in entries:
                    self.call(entry)
        return self.counts

    def call(self, node):
        while node:
            self.counts[node] += 1
            node = (node.act and node.act()) or (node.to[0] if node.to else None)

    # Conditions

    def term(self, write, values=(True, False)):
        term, first = Term(values), len(self.out.words)
        self.terms.append(term)
        mark = len(self.out.lines), self.out.lines[-1]
        write(term)
        term.text = squeeze("".join(self.out.words[first:]))
        term.line = term.line or self.first_line + mark[0] - 1
        term.lines = range(term.line, self.out.line + 1)
        return term

    def test(self, text, truth, written=True):
        def write(term):
            if written:
                self.out.put(text, term.start)
            term.start.act = lambda: term.ends[bool(truth())]
            term.start.link(*term.ends.values())

        term = self.term(write)
        term.text = squeeze(text)
        return term

    def leaf(self, k):
        name = self.name("leaf")
        self.leaves.append((name, k))
        self.functions[name] = entry = Node()
        self.entries.append(entry)
        return name + "()", entry

    def operand(self, scope):
        k, row = self.input(), lambda at: self.row[at]
        kinds = ["odd", "odd", "even", "compare", "compare", "call", "not call", "leaf", "flag"]
        kinds += ["both", "either", "macro", "likely"] if self.macros else []
        kinds += ["temporary", "temporary"] if self.cxx else []
        kind = self.choose.choice(kinds * 3 + ["inner ternary", "constant"])
        if kind == "leaf":
            text, entry = self.leaf(k)
            return self.test(text, lambda: self.call(entry) or row(k))
        if kind == "flag" and scope.flags:
            name, k = scope.flags.pop()
            negated = self.choose.random() < 0.5
            return self.test("!" * negated + name, lambda: row(k) != negated)
        if kind in ("both", "either", "inner ternary"):
            j = self.input()
            if kind == "inner ternary":
                inner = self.test(f"v[{k}] == '1'", lambda: row(k), written=False)
                text = f"get(v[{k}] == '1' ? {j} : {k})"
                return self.test(text, lambda: self.call(inner.start) or (row(k) and row(j)))
            combine = (lambda: row(k) and row(j)) if kind == "both" else (lambda: row(k) or row(j))
            return self.test(f"{kind.upper()}({k}, {j})", combine)
        if kind == "constant":
            return self.test(f"ON > -{k}", lambda: True)
        text, value = {
            "even": (f"!(v[{k}] & 1)", 0),
            "compare": self.choose.choice([(f"v[{k}] > '0'", 1), (f"v[{k}] != '1'", 0)]),
            "call": (f"get({k})", 1),
            "not call": self.choose.choice([(f"!get({k})", 0), (f"get({k}) == 0", 0)]),
            "macro": (f"ODD({k})", 1),
            "likely": (f"likely(v[{k}] == '1')", 1),
            "temporary": (f"holds({k})", 1),
        }.get(kind, (f"v[{k}] & 1", 1))
        return self.test(text, lambda: row(k) == value)

    def chain(self, operator, parts):
        """`parts` write the operands."""

        def write(term):
            onward, at = operator == "&&", term.start
            for index, part in enumerate(parts):
                if index:
                    self.out.operator(operator)
                child = part()
                term.line = term.line or child.line
                at.link(child.start)
                child.ends[not onward].link(term.ends[not onward])
                at = child.ends[onward]
            at.link(term.ends[onward])

        return self.term(write)

    def grouped(self, write):
        self.out.put("(")
        term = write()
        self.out.put(")")
        return term

    def negation(self, write_inner):
        def write(term):
            self.out.put("!")
            inner = self.grouped(write_inner)
            term.start.link(inner.start)
            for value in True, False:
                inner.ends[value].link(term.ends[not value])

        return self.term(write)

    def compound(self, scope, depth):
        if self.choose.random() < 0.06:
            k = self.input((0, 1, 2, 3))
            return self.chain(
                "&&",
                [
                    lambda: self.test(f"v[{k}] >= '1'", lambda: self.row[k] >= 1),
                    lambda: self.test(f"v[{k}] <= '2'", lambda: self.row[k] <= 2),
                ],
            )

        def part():
            if depth == 0 or self.choose.random() < 0.75:
                return self.operand(scope)
            if self.choose.random() < 0.3:
                return self.negation(lambda: self.compound(scope, depth - 1))
            return self.grouped(lambda: self.compound(scope, depth - 1))

        operator = self.choose.choice(["&&", "&&", "||"])
        return self.chain(operator, [part] * self.choose.choice([2, 2, 3]))

    def condition(self, scope):
        how = self.choose.random()
        if how < 0.5:
            return self.operand(scope)
        if how < 0.56:
            return self.negation(lambda: self.compound(scope, 1))
        return self.compound(scope, 1)

    # Statements. Each takes the node before it, and returns the node after it, or None.

    def simple(self, text, at, act=None):
        node = Node(act)
        self.out.put(text, node)
        return at.link(node)

    def body(self, scope, at, braces=None):
        """What a head governs."""
        out = self.out
        if not (braces or self.choose.random() < 0.55):
            out.depth += 1
            if self.choose.random() >= out.one_liners:
                out.gap()
            at = self.choose.choice([self.work, self.work, self.jump])(scope, at)
            out.depth -= 1
            return at
        if out.braces == "own line":
            out.gap()
        out.put("{")
        out.depth += 1
        at = self.statements(scope.but(depth=scope.depth + 1), at)
        out.depth -= 1
        out.gap()
        out.put("}")
        return at

    def statements(self, scope, at, count=None):
        if self.cxx and self.choose.random() < 0.12 and not scope.labels:
            self.out.gap()
            at = self.simple(f"Held {self.name('held')}(0);", at)
        for _ in range(count or self.choose.randint(1, 3 if scope.depth < 3 else 1)):
            self.out.gap()
            kinds = [self.work] * 4
            if scope.depth < 3:
                kinds += [self.branch] * 7 + [self.loop] * 2
                kinds += [self.switch, self.ternary, self.logic]
                kinds += [self.closure, self.handler] if self.cxx and scope.depth < 2 else []
            at = self.choose.choice(kinds)(scope, at) or Node()
        if scope.depth > 0 and self.choose.random() < 0.25:
            self.out.gap()
            return self.jump(scope, at)
        return at

    def work(self, scope, at):
        how = self.choose.random()
        if how < 0.12 and self.callable and not scope.catch:
            text, entries = self.callable.pop()
            self.roots.remove((text, entries))
            text = text.replace(";", ",").rstrip(",")
            return self.simple(f"(void)({text});", at, lambda: [*map(self.call, entries)] and None)
        if how < 0.24 and self.macros:
            k, name = self.input(), self.choose.choice(["COUNT_IF", "RETURN_IF", "NOTHING"])
            if name == "NOTHING":
                return self.simple(f"NOTHING({k});", at)
            term = self.test(f"{name}({k})", lambda: self.row[k])
            self.out.put(";")
            at.link(term.start)
            return self.join(term.ends[False], term.ends[True] if name == "COUNT_IF" else None)
        return self.simple(self.choose.choice(["s++;", f"s = {self.names};", "get(0);"]), at)

    def jump(self, scope, at):
        targets = [("return;", None)]
        targets += [("break;", scope.out)] * 2 if scope.out else []
        targets += [("continue;", scope.again)] if scope.again else []
        targets += [(f"goto {name};", node) for name, node in scope.labels]
        targets += [("throw 1;", scope.catch)] * 2 if scope.catch else []
        if scope.catch and self.throws and self.choose.random() < 0.4:
            self.calls.append(self.simple("fail();", at))
            self.calls[-1].link(scope.catch, Node())
            return self.calls[-1].to[1]
        text, target = self.choose.choice(targets)
        node = self.simple(text, at)
        node.to = [target] if target else []
        return None

    @staticmethod
    def join(*nodes):
        joined = Node()
        for node in filter(None, nodes):
            node.link(joined)
        return joined

    def head(self, word, at, write):
        self.out.put(word + " (")
        term = write()
        self.out.put(")")
        at.link(term.start)
        return term

    def branch(self, scope, at):
        term = self.head("if", at, lambda: self.condition(scope))
        yes, no, how = self.body(scope, term.ends[True]), term.ends[False], self.choose.random()
        if how < 0.4:
            if self.out.braces == "own line" or self.out.words[-1] != "}":
                self.out.gap()
            self.out.put("else")
            no = self.branch(scope, no) if how < 0.15 else self.body(scope, no)
        return self.join(yes, no)

    def counting(self, text, name, k):
        def truth():
            self.counters[name] += 1
            return self.counters[name] <= self.row[k]

        return self.test(text, truth)

    def loop(self, scope, at):
        name, k, kinds = self.name("i"), self.input((0, 1, 2)), ["for", "while", "do", "forever"]
        kind = self.choose.choice(kinds + ["macro"] * self.macros + ["range"] * self.cxx)
        scope.variables.append(name)
        inner = scope.but(out=Node(), again=Node())

        def reset():
            self.counters[name] = 0

        if kind in ("while", "do", "forever"):
            at = self.simple(f"{name} = '0';", at, reset)
            self.out.gap()
        else:
            at = at.link(Node(reset))

        def condition():
            step = "" if kind == "for" else "++"
            parts = [lambda: self.counting(f"{name}{step} < v[{k}]", name, k)]
            if self.choose.random() < 0.6:
                return parts[0]()
            parts.append(lambda: self.grouped(lambda: self.condition(scope)))
            return self.chain("&&", parts if kind == "for" else self.choose.sample(parts, 2))

        if kind == "do":
            self.out.put("do")
            top = at.link(Node())
            self.join(self.body(inner, top, braces=True)).link(inner.again)
            term = self.head("while", inner.again, condition)
            self.out.put(";")
            term.ends[True].link(top)
            return self.join(term.ends[False], inner.out)
        at.link(inner.again)
        if kind == "forever":
            self.out.put(self.choose.choice(["for (;;) {", "while (1) {"]))
            self.out.gap()
            term = self.head("if", inner.again, lambda: self.negation(condition))
            self.out.gap()
            self.simple("break;", term.ends[True]).link(inner.out)
            end = self.statements(inner.but(depth=scope.depth + 1), term.ends[False])
            self.join(end).link(inner.again)
            self.out.gap()
            self.out.put("}")
            return inner.out
        if kind == "for":
            self.out.put(f"for ({name} = '0';")
            term = condition()
            self.out.put(f"; {name}++)")
            inner.again.link(term.start)
        elif kind == "macro":
            term = self.counting(f"TIMES({name}, {k})", name, k)
            inner.again.link(term.start)
        elif kind == "range":
            text = f"char c{name} : upto({k})"
            term = self.head("for", inner.again, lambda: self.counting(text, name, k))
        else:
            term = self.head("while", inner.again, condition)
        self.join(self.body(inner, term.ends[True])).link(inner.again)
        return self.join(term.ends[False], inner.out)

    def switch(self, scope, at):
        k = self.input(self.choose.sample(range(5), 3))
        digits = self.choose.sample(range(5), self.choose.randint(2, 4))
        labels = [f"case '{digit}'" for digit in digits]
        if self.choose.random() < 0.5:
            labels.insert(self.choose.choice([0, 1, 9, 9, 9]), "default")

        def write(term):
            self.out.put(f"v[{k}]", term.start)
            term.start.act = lambda: term.ends.get(f"case '{self.row[k]}'", term.ends["default"])
            term.start.link(*term.ends.values())

        term = self.head("switch", at, lambda: self.term(write, {*labels, "default"}))
        inner, at = scope.but(out=Node(), depth=scope.depth + 1), None
        self.out.put("{")
        for label in labels:
            self.out.gap()
            at = self.join(at, term.ends[label])
            self.out.put(label + ":", at)
            how = self.choose.random()
            if how < 0.15 and label != labels[-1]:
                continue
            self.out.depth += 1
            if how > 0.25:
                if self.choose.random() >= self.out.one_liners:
                    self.out.gap()
                at = self.body(inner, at, braces=True) if how > 0.8 else self.work(inner, at)
            if at and (how <= 0.25 or self.choose.random() < 0.8):
                self.out.gap()
                self.simple("break;", at).link(inner.out)
                at = None
            self.out.depth -= 1
        self.out.gap()
        self.out.put("}")
        return self.join(at, inner.out, None if "default" in labels else term.ends["default"])

    def value(self, scope, at, depth):
        how = self.choose.random()
        if how < 0.2 and depth > 0:
            return self.choice_of_values(scope, at, depth - 1)
        if how < 0.6:
            text, entry = self.leaf(0)
            return self.simple(text, at, lambda: self.call(entry))
        return self.simple(self.choose.choice(["7", "s", "s + 1", "get(0)"]), at)

    def choice_of_values(self, scope, at, depth):
        term = self.condition(scope)
        at.link(term.start)
        self.out.operator("?")
        yes = self.value(scope, term.ends[True], 0)
        self.out.operator(":")
        return self.join(yes, self.value(scope, term.ends[False], depth))

    def ternary(self, scope, at):
        at = self.choice_of_values(scope, self.simple("s =", at), 1)
        self.out.put(";")
        return at

    def logic(self, scope, at):
        at = self.simple("s =", at)
        term = self.compound(scope, 1)
        at.link(term.start)
        self.out.put(";")
        return self.join(*term.ends.values())

    def closure(self, scope, at):
        name, entry = self.name("lambda"), Node()
        self.entries.append(entry)
        self.out.new_line()
        at = self.simple(f"{{ auto {name} = [&]()", at)
        self.body(scope.but(out=None, again=None, labels=[], catch=None), entry, braces=True)
        self.out.put(";")
        self.out.new_line()
        return self.simple(f"{name}(); }}", at, lambda: self.call(entry))

    def handler(self, scope, at):
        catch = Node()
        self.out.put("try {")
        self.out.gap()
        at = self.simple("get(0);", at)  # Where nothing can throw, clang 14 miscounts what follows.
        at = self.statements(scope.but(catch=catch, depth=scope.depth + 1), at)
        self.out.gap()
        self.out.put("}")
        self.out.put("catch (int)", catch)
        return self.join(at, self.body(scope, catch, braces=True))

    def function(self):
        out, choose, name = self.out, self.choose, self.name("f")
        is_template = self.cxx and choose.random() < 0.3
        flags = [(self.name("flag"), self.input()) for _ in range(3)]
        labels = [(self.name("out"), Node()) for _ in range(choose.choice([0, 0, 1, 2]))]
        scope = Scope(depth=0, out=None, again=None, catch=None, labels=labels, variables=[])
        scope.flags = flags[:]
        self.functions[name] = at = Node()
        entry = at
        self.entries.append(entry)
        out.new_line()
        out.put(f"template <class T> void {name}(T given)" if is_template else f"void {name}(void)")
        if out.braces == "own line":
            out.new_line()
        out.put("{")
        out.depth += 1
        out.new_line()
        kind = "bool" if self.cxx else "int"
        out.put(f"{kind} " + ", ".join(f"{flag} = v[{k}] & 1" for flag, k in flags) + ";")
        declarations = len(out.lines) - 1
        out.new_line()
        if is_template:
            out.put("T copy = given;")
            out.new_line()
        at = self.statements(scope, at, choose.randint(2, 4))
        for label, node in labels:
            out.new_line()
            out.put(label + ":")
            out.gap()
            at = self.simple("s--;", self.join(at, node))
        out.lines[declarations] += "".join(f" int {variable};" for variable in scope.variables)
        out.depth -= 1
        out.new_line()
        out.put("}")
        calls = (f"{name}();", [entry])
        if is_template:
            calls = (f"{name}(1); {name}(Held(1));", [entry] * 2)
        self.roots.append(calls)
        if len(self.roots) > 1 and choose.random() < 0.6:
            self.callable.append(calls)
