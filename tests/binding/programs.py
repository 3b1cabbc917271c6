"""Generate programs that pass objects around in every way, and print each method call that really happens.

Each call site has a method name of its own, which every class defines. A program prints `Class.method` from the method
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


class Program:
    def __init__(self, dialect, seed, functions=12):
        self.dialect, self.random, self.methods, self.count = dialect, random.Random(seed), [], 0
        names = [f"scene{number}" for number in range(functions)]
        bodies = [self._function(name) for name in names]
        types = [dialect.type.format(name=name, methods=self._methods_of(name)) for name in CLASSES]
        self.text = "\n".join([*types, dialect.prelude, *bodies, *(dialect.run.format(name=it) for it in names), ""])

    def line_of_call(self, method):
        lines = enumerate(self.text.split("\n"), 1)
        return next(number for number, line in lines if method in line and f".{method}'" not in line.replace('"', "'"))

    def _methods_of(self, holder):
        methods = (self.dialect.method.format(name=name, label=f"{holder}.{name}") for name in self.methods)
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
