"""Generate programs that pass objects around in every way, and print each method call that really happens.

Each call site has a method name of its own, which every class defines. A program prints `Class_method` from the method
that runs, so what it prints says which definition each line really called.
"""

import random
import sys
import textwrap
from dataclasses import dataclass

CLASSES = ("Disk", "Cloud", "Tape")
VARIABLES = ("first", "second", "third")
_DEEPEST = 3


@dataclass(frozen=True)
class Dialect:
    """How one language spells each piece. `{a}` and `{b}` are values, `{x}` a variable, `{p}` and `{q}` blocks."""

    suffix: str
    command: tuple[str, ...]
    prelude: str  # Defines `flip()`, which is sometimes true, and whatever the pieces below use.
    type: str  # Of `{name}`, around its `{methods}`.
    method: str  # Called `{name}`, and printing `{label}`.
    function: str  # Called `{name}`; it declares the variables from `{a}`, `{b}` and `{c}`, and runs `{p}`.
    run: str  # Calls the function `{name}` a few times.
    new: str
    call: str
    values: tuple[str, ...]
    statements: tuple[str, ...]
    blocks: tuple[str, ...]  # `{n}` is a number that no other block has.
    indent: str = "    "


PYTHON = Dialect(
    suffix=".py",
    command=(sys.executable,),
    prelude=textwrap.dedent("""\
        import random
        chance = random.Random(1)
        def flip(): return chance.random() < 0.5
        def risk():
            if flip(): raise OSError
        def pick(one, other): return one if flip() else other
        def fill(box, value): box.held = value
        def make():
            if flip(): return Disk()
            return Tape()
        class Box:
            def __init__(self): self.held = Cloud()
            def fresh(self): return Disk()
        class Crate(Box):
            def fresh(self): return Tape()
        def fresh_from(box: Box): return box.fresh()
        def share(value):
            global shared
            shared = value
        shared = Disk()
        """),
    type="class {name}:\n{methods}",
    method="def {name}(self): print('{label}')",
    function="def {name}():\n    first, second = {a}, {b}\n    third = {c}\n    items = [{a}]\n"
    "    table = {{'k': {b}}}\n    box = Box()\n    later = []\n{p}\n    for each in later: each()",
    run="for _ in range(8): {name}()",
    new="{name}()",
    call="{a}.{name}()",
    values=(
        "items[-1]", "table['k']", "table.get('none', {a})", "box.held", "shared", "make()", "pick({a}, {b})",
        "({a} if flip() else {b})", "(None or {a})", "[{a}, {b}][1]", "({a}, {b})[flip()]", "next(iter([]), {a})",
        "fresh_from(Crate())", "(lambda: {a})()", "[each for each in items][-1]", "list(table.values())[-1]",
        "(items + [{a}])[-1]", "[*items, {a}][-1]", "{{'k': {a}}}['k']",
    ),
    statements=(
        "{x} = {a}", "{x} = {a}", "{x}, _ = {a}, 0", "({x} := {a})", "items.append({a})", "items[-1] = {a}",
        "items.extend([{a}])", "table['k'] = {a}", "table.update(k={a})", "box.held = {a}", "fill(box, {a})",
        "share({a})", "alias = items; alias.append({a})",
    ),
    blocks=(
        "if flip():\n{p}",
        "if flip():\n{p}\nelif flip():\n{q}\nelse:\n    {x} = {a}",
        "for _ in range(3):\n{p}",
        "for {x} in [{a}, {b}]:\n{p}\nelse:\n{q}",
        "while flip():\n{p}\n    if flip(): continue\n    if flip(): break\n{q}",
        "try:\n{p}\n    risk()\n    {x} = {a}\nexcept OSError:\n{q}",
        "try:\n{p}\nfinally:\n{q}",
        "match flip():\n    case True:\n        {x} = {a}\n    case _:\n        {x} = {b}",
        "match {a}:\n    case {x}:\n        pass",
        "def inner{n}():\n    nonlocal first, second, third\n{p}\nlater.append(inner{n})\nif flip(): inner{n}()",
    ),
)  # fmt: skip

JAVASCRIPT = Dialect(
    suffix=".mjs",
    command=("node",),
    prelude=textwrap.dedent("""\
        let chance = 1;
        function flip() { chance = (chance * 48271) % 2147483647; return chance % 64 < 32; }
        function risk() { if (flip()) throw new Error(); }
        function pick(one, other = new Disk()) { return flip() ? one : other; }
        function fill(box, value) { box.held = value; }
        function make() { if (flip()) return new Disk(); return new Tape(); }
        class Box { held = new Cloud(); fresh() { return new Disk(); } }
        class Crate extends Box { fresh() { return new Tape(); } }
        function freshFrom(box = new Box()) { return box.fresh(); }
        let shared = new Disk(), LATEST = new Cloud();
        const kept = [new Disk()];
        globalThis.common = new Tape();
        function share(value) { shared = LATEST = kept[0] = globalThis.common = value; }
        """),
    type="class {name} {{\n{methods}\n}}",
    method="{name}() {{ console.log('{label}'); }}",
    function="function {name}() {{\n    let [first, second] = [{a}, {b}];\n    var third = {c};\n"
    "    const items = [{a}], map = new Map([['k', {c}]]), box = new Box(), later = [];\n"
    "    let table = {{ k: {b} }};\n{p}\n    for (const each of later) each();\n}}",
    run="for (let round = 0; round < 8; round++) {name}();",
    new="new {name}()",
    call="{a}?.{name}();",
    values=(
        "items.at(-1)", "items[0]", "table.k", "table['k']", "map.get('k')", "box.held", "shared", "LATEST", "kept[0]",
        "globalThis.common", "make()", "pick({a}, {b})", "(flip() ? {a} : {b})", "(null ?? {a})", "({a} && {b})",
        "[{a}, {b}][1]", "freshFrom(new Crate())", "(() => {a})()", "items.map((each) => each).pop()",
        "Object.values(table)[0]", "[{a}].concat([{b}])[1]", "[...items, {a}].pop()", "({{ k: {a}, ...table }}).k",
        "Object.assign({{ k: {a} }}, table).k", "Array.from([{a}], () => {b})[0]", "(first ||= {a})",
        "[{a}].fill({b})[0]", "(({{ k = {a} }}) => k)(table)", "[{a}].reduce((_, each) => each, {b})",
    ),
    statements=(
        "{x} = {a};", "{x} = {a};", "[{x}] = [{a}];", "[, {x} = {b}] = [{a}];", "({{ k: {x} }} = table);",
        "{x} &&= {a};", "({x}) = {a};", "var third = {a};", "items.push({a});", "items[0] = {a};", "table.k = {a};",
        "table = {{ k: {a} }};", "map.set('k', {a});", "box.held = {a};", "fill(box, {a});", "share({a});",
        "{{ const alias = items; alias.unshift({a}); }}",
    ),
    blocks=(
        "if (flip()) {{\n{p}\n}}",
        "if (flip()) {{\n{p}\n}} else if (flip()) {{\n{q}\n}} else {x} = {a};",
        "for (let turn = 0; turn < 3; turn++) {{\n{p}\n}}",
        "for ({x} of [{a}, {b}]) {{\n{p}\n}}",
        "for (var third of [{a}]) {{\n{p}\n}}",
        "for (let second of [new Disk(), new Tape()]) {{\n{p}\n}}",
        "{{\n    let first = new Cloud();\n{p}\n}}",
        "{{\n    let {{ k: second = new Disk() }} = {{ k: flip() ? undefined : new Tape() }};\n{p}\n}}",
        "do {{\n{p}\n    if (flip()) continue;\n    if (flip()) break;\n{q}\n}} while (flip());",
        "try {{\n{p}\n    risk();\n    {x} = {a};\n}} catch {{\n{q}\n}}",
        "try {{\n{p}\n}} finally {{\n{q}\n}}",
        "switch (flip()) {{\n    case true: {x} = {a};\n    default:\n{p}\n}}",
        "const inner{n} = () => {{\n{p}\n}};\nlater.push(inner{n});\nif (flip()) inner{n}();",
        "if (flip()) inner{n}();\nfunction inner{n}() {{\n{p}\n}}",
    ),
)  # fmt: skip

RUBY = Dialect(
    suffix=".rb",
    command=("ruby", "-W0"),
    prelude=textwrap.dedent("""\
        srand 1
        def flip = rand < 0.5
        def risk = (raise IOError if flip)
        def pick(one, other) = flip ? one : other
        def fill(box, value) = (box.held = value)
        def make
          return Disk.new if flip
          Tape.new
        end
        class Box
          attr_accessor :held
          def initialize = (@held = Cloud.new)
          def fresh = Disk.new
          def again = fresh
        end
        class Crate < Box
          def fresh = Tape.new
        end
        Pair = Struct.new(:left)
        KEPT = [Disk.new]
        $shared = Disk.new
        def share(value) = ($shared = KEPT[0] = value)
        """),
    type="class {name}\n{methods}\nend",
    method="def {name} = puts '{label}'",
    function="def {name}\n  first, second = {a}, {b}\n  third = {c}\n  items = [{a}]\n  table = {{ k: {b} }}\n"
    "  box = Box.new\n  later = []\n{p}\n  later.each(&:call)\nend",
    run="8.times {{ {name} }}",
    new="{name}.new",
    call="{a}.{name}",
    values=(
        "items.last", "items[0]", "table[:k]", "table.fetch(:none, {a})", "box.held", "$shared", "KEPT[0]", "make",
        "pick({a}, {b})", "(flip ? {a} : {b})", "(nil || {a})", "({a} && {b})", "[{a}, {b}][1]", "Crate.new.again",
        "-> {{ {a} }}.call", "items.map {{ |each| each }}.last", "(items + [{a}]).last", "[*items, {a}].last",
        "(begin; risk; {a}; rescue IOError; {b}; end)", "(if flip then {a} else {b} end)", "(first ||= {a})",
        "(box.held ||= {a})", "Pair.new({a}).left", "{a}.then {{ {b} }}", "[{a}].push({b}).last", "{a}.dup",
    ),
    statements=(
        "{x} = {a}", "{x} = {a}", "{x}, _ = {a}, 0", "{x} &&= {a}", "{x} = {a} if flip", "{a} => {x}",
        "{{ third: {a} }} => {{ third: }}", "items << {a}", "items[0] = {a}", "table[:k] = {a}", "box.held = {a}",
        "fill(box, {a})", "share({a})", "other = items; other.unshift({a})",
    ),
    blocks=(
        "if flip\n{p}\nend",
        "unless flip\n{p}\nelse\n{q}\nend",
        "3.times do\n{p}\nend",
        "for {x} in [{a}, {b}]\n{p}\nend",
        "[{a}, {b}].each do |{x}|\n{p}\nend",
        "while flip\n{p}\n  next if flip\n  break if flip\n{q}\nend",
        "begin\n{p}\n  risk\n  {x} = {a}\nrescue IOError\n{q}\nend",
        "begin\n{p}\nensure\n{q}\nend",
        "case flip\nwhen true then {x} = {a}\nelse\n{p}\nend",
        "case [{a}]\nin [{x}]\n{p}\nend",
        "inner{n} = lambda do\n{p}\nend\nlater << inner{n}\ninner{n}.call if flip",
    ),
    indent="  ",
)  # fmt: skip


class Program:
    def __init__(self, dialect, seed, functions=12):
        self.dialect, self.random, self.methods, self.count = dialect, random.Random(seed), [], 0
        names = [f"scene{number}" for number in range(functions)]
        bodies = [self._function(name) for name in names]
        types = [dialect.type.format(name=name, methods=self._methods_of(name)) for name in CLASSES]
        self.text = "\n".join([*types, dialect.prelude, *bodies, *(dialect.run.format(name=it) for it in names), ""])

    def line_of_call(self, method):
        lines = enumerate(self.text.split("\n"), 1)
        return next(number for number, line in lines if f".{method}" in line)

    def _methods_of(self, holder):
        # A label is one word, since a string that spells a method's name keeps it from being listed as dead.
        methods = (self.dialect.method.format(name=name, label=f"{holder}_{name}") for name in self.methods)
        return textwrap.indent("\n".join(methods), self.dialect.indent)

    def _function(self, name):
        a, b, c = (self._new() for _ in range(3))
        return self.dialect.function.format(name=name, a=a, b=b, c=c, p=self._block(0, self.random.randint(2, 6)))

    def _new(self):
        return self.dialect.new.format(name=self.random.choice(CLASSES))

    def _value(self, depth=0):
        roll = self.random.random()
        if roll < 0.25:
            return self._new()
        if roll < 0.65 or depth > 1:
            return self.random.choice(VARIABLES)
        return self.random.choice(self.dialect.values).format(a=self._value(depth + 1), b=self._value(depth + 1))

    def _block(self, depth, length):
        return textwrap.indent("\n".join(self._statement(depth) for _ in range(length)), self.dialect.indent)

    def _statement(self, depth):
        roll, self.count = self.random.random(), self.count + 1
        if roll < 0.35:
            self.methods.append(f"step_{len(self.methods)}_x")
            return self.dialect.call.format(a=self._value(), name=self.methods[-1])
        parts = {"x": self.random.choice(VARIABLES), "a": self._value(), "b": self._value(), "n": self.count}
        if roll < 0.7 or depth >= _DEEPEST:
            return self.random.choice(self.dialect.statements).format(**parts)
        shape = self.random.choice(self.dialect.blocks)
        blocks = {name: self._block(depth + 1, self.random.randint(1, 3)) for name in "pq" if f"{{{name}}}" in shape}
        return shape.format(**parts, **blocks)
