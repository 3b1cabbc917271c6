"""A file's facts as text, for debugging. `scripts/facts.py FILE` prints it."""

from collections.abc import Iterator, Mapping

from msgspec import msgpack, structs

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import Expr, Space
from code_context.facts.listings import KEY_MARK
from code_context.facts.packed import ExpressionTable, Facts, decode_positions, decode_uses

_DEEPEST = 12
_POSITIONS = ("position", "scope", "listed", "is_awaited")  # The integers in an expression that are no expressions.


def dump(packed_facts: bytes, listed: Mapping[str, bytes]) -> str:
    return "\n".join(_Dump(packed_facts).lines(listed))


class _Dump:
    def __init__(self, packed_facts: bytes) -> None:
        self.facts = msgpack.decode(packed_facts, type=Facts[Declaration])
        self.table = ExpressionTable(self.facts.expressions)

    def lines(self, listed: Mapping[str, bytes]) -> Iterator[str]:
        yield "declarations"
        for position, declaration in enumerate(self.facts.declarations):
            yield f"  #{position} {self.declaration(declaration)}"
        yield "uses"
        uses = [(use, name) for name in listed if not name.startswith(KEY_MARK) for use in decode_uses(listed[name])]
        for use, name in sorted(uses, key=lambda each: (each[0].line, each[0].column)):
            alias = " (by an alias)" if use.is_alias else ""
            yield f"  {use.line}:{use.column} {use.kind} {name}{alias}: {self.expression(use.expression)}"
        for key in sorted(key for key in listed if key.startswith(KEY_MARK)):
            yield f"{key.strip()}: {' '.join(f'#{each}' for each in decode_positions(listed[key]))}"

    def declaration(self, it: Declaration) -> str:
        words = [*it.flags, it.kind, it.name or "(unnamed)"]
        if it.parent != FILE:
            words.append(f"in #{it.parent}")
        for label, expressions in (("takes", it.parameters), ("extends", it.bases)):
            if expressions:
                words.append(f"{label} {', '.join(map(self.expression, expressions))}")
        for label, expression in (("attached to", it.owner), ("=", it.value)):
            if expression:
                words.append(f"{label} {self.expression(expression)}")
        return " ".join(words)

    def expression(self, place: Expr, depth: int = 0) -> str:
        if depth > _DEEPEST:
            return "…"
        match row := self.table[place]:
            case e.NothingKnown():
                return "?"
            case e.Name(name):
                return name
            case e.Declared(position):
                return f"#{position}"
            case e.Member(receiver, name):
                return f"{self.expression(receiver, depth + 1)}.{name}"
            case e.CallOf(callee, int(number)) | e.New(callee, int(number)):
                return f"{type(row).__name__}({self.expression(callee, depth + 1)}, {number} arguments)"
        fields = [self.field(name, value, depth + 1) for name, value in structs.asdict(row).items()]
        return f"{type(row).__name__}({', '.join(filter(None, fields))})"

    def field(self, name: str, value: object, depth: int) -> str:
        if isinstance(value, tuple):
            return ", ".join(self.field(name, each, depth) for each in value)
        if isinstance(value, int) and not isinstance(value, Space) and name not in _POSITIONS:
            return self.expression(Expr(value), depth)
        return repr(value)
