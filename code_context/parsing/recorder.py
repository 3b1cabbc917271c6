"""Collect the expressions, declarations and uses of one file, and pack them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import ClassVar

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import UNKNOWN, Arguments, Expr, Expression, Space
from code_context.facts.listings import Register, key_of, template_stem
from code_context.facts.packed import Facts, encode, pack_expressions, pack_places
from code_context.facts.uses import Import, ImportTiming, NameSpan, Use, UseKind
from code_context.parsing.outline import Definition, Outline


class _Table(dict[Expression, Expr]):
    """Gives each new expression the next place. One that is known costs no Python call."""

    def __init__(self) -> None:
        self.rows: list[Expression] = []

    def __missing__(self, row: Expression) -> Expr:
        place = self[row] = Expr(len(self.rows))
        self.rows.append(row)
        return place


class _Spellings(dict[bytes, str]):
    def __missing__(self, name: bytes) -> str:
        spelling = self[name] = name.decode(errors="replace")
        return spelling


class Recorder:
    SIGIL: ClassVar[bytes] = b""  # What a variable is written with that is no part of its name.

    def __init__(self, source: bytes, outline: Outline) -> None:
        self.source = source
        table = _Table()
        self.rows = table.rows  # `rows[expression]` says what an expression is.
        self.expression: Callable[[Expression], Expr] = table.__getitem__
        self.expression(e.NothingKnown())
        self.null = self.expression(e.Null())
        self.spelling: Callable[[bytes], str] = _Spellings().__getitem__
        self.uses: defaultdict[bytes, list[Use]] = defaultdict(list)
        self.local_offsets: defaultdict[bytes, list[int]] = defaultdict(list)
        self.listed: defaultdict[str, list[int]] = defaultdict(list)
        self.aliases: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.imports: list[Import] = []
        self.namespace = ""
        self.owner = FILE  # The symbol being walked.
        self.last_use: Use | None = None
        self.last_name = b""

        self.definitions = outline.definitions
        self.declarations = [_declaration_of(each) for each in self.definitions]
        self.symbol_at = {each.name_node.start_byte: each.position for each in self.definitions}

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def string(self, node: Node) -> str:
        return self.text(node).decode(errors="replace")

    # Expressions. Those that derive from another say nothing if it says nothing.

    def derived(self, step: Callable[[Expr], Expression], operand: Expr) -> Expr:
        return operand and self.expression(step(operand))

    def part_of(self, whole: Expr, position: int) -> Expr:
        return whole and self.expression(e.PartOf(whole, position))

    def result_of(self, callee: Expr, arguments: Arguments = ()) -> Expr:
        return callee and self.expression(e.CallOf(callee, arguments))

    def applied(self, generic: Expr, arguments: Sequence[Expr]) -> Expr:
        return generic and self.expression(e.Applied(generic, tuple(arguments)))

    def member_of(self, receiver: Expr, name: bytes, space: Space = Space.VALUE) -> Expr:
        return self.expression(e.Member(receiver, self.spelling(name), space))

    def declared(self, position: int) -> Expr:
        return self.expression(e.Declared(position))

    def literal(self, type_name: str) -> Expr:
        return self.expression(e.LiteralOf(type_name))

    def either(self, *options: Expr) -> Expr:
        distinct = tuple(dict.fromkeys(options or (UNKNOWN,)))
        return distinct[0] if len(distinct) == 1 else self.expression(e.Either(distinct))

    def inferred(self, value: Expr) -> Expr:
        """`value`, or anything else."""
        return value if isinstance(self.rows[value], e.Inferred) else self.derived(e.Inferred, value)

    def generic(self, name: str, *arguments: Expr) -> Expr:
        """A built-in type with arguments, such as an array of something."""
        return self.expression(e.Applied(self.expression(e.Builtin(name)), arguments))

    def container(self, name: str, *values: Expr) -> Expr:
        """A built-in container that holds these values."""
        return self.expression(e.InstanceOf(self.generic(name, *values)))

    # Uses

    def use_spelt(self, node: Node, name: bytes, expression: Expr, kind: UseKind = "value") -> Expr:
        """Record a use whose name is the whole of the node's text."""
        row, column = node.start_point
        self.last_use = use = Use(row + 1, column, len(name), kind, expression, self.owner)
        self.last_name = name
        self.uses[name].append(use)
        return expression

    def use(self, node: Node, name: bytes, expression: Expr, kind: UseKind = "value") -> Expr:
        """Record a use of `name`, which is a word of the node's text, or else is what that text stands for."""
        text = self.text(node)
        if text == name:
            return self.use_spelt(node, name, expression, kind)
        if (offset := _last_word_at(text, name)) is not None:
            return self.use_inside(node, offset, name, expression, kind)
        self.use_spelt(node, name, expression, kind)
        use = self.uses[name][-1]
        use.length, use.is_alias = len(text.partition(b"\n")[0]), True
        return expression

    def use_inside(self, node: Node, offset: int, name: bytes, expression: Expr, kind: UseKind = "value") -> Expr:
        """Record a name that stands `offset` bytes into a node that the grammar does not take apart."""
        self.use_spelt(node, name, expression, kind)
        use = self.uses[name][-1]
        use.line, use.column = self._point_inside(node, offset)
        return expression

    def _point_inside(self, node: Node, offset: int) -> tuple[int, int]:
        (row, column), start = node.start_point, node.start_byte
        if breaks := self.source.count(b"\n", start, start + offset):
            return row + 1 + breaks, start + offset - self.source.rfind(b"\n", start, start + offset) - 1
        return row + 1, column + offset

    def note_local(self, node: Node) -> bytes:
        """Record that the name here is a local's or a parameter's, which proves that it is no use of a symbol."""
        name = self.source[(start := node.start_byte) : node.end_byte]
        word = name.lstrip(self.SIGIL)
        self.local_offsets[word].append(start + len(name) - len(word))
        return name

    def use_of(self, expression: Expr) -> Use | None:
        """The use just recorded, if it is that of `expression`."""
        use = self.last_use
        return use if use is not None and use.expression == expression else None

    def mark(self, expression: Expr, kind: UseKind) -> Expr:
        """Say what the name just visited is used for, looking through type arguments and calls."""
        if use := self.use_of(expression):
            use.kind = kind
        return expression

    def alias(self, name: str, other: str) -> None:
        if name != other:
            self.aliases[name][other] = None

    def note_import(self, node: Node, text: str, expression: Expr) -> Expr:
        self.imports.append(Import(node.start_point[0] + 1, text, expression, self.import_timing(node)))
        return expression

    def note_template(self, line: int, written: str, *names: str) -> None:
        """Say that a template is rendered or included: the first of `names` that exists.

        Each is the end of a path, or starts with "./" for this file's folder. One may end in ".*" for any suffixes.
        """
        self.imports.append(Import(line, written, self.expression(e.Imported("|".join(names), "template")), "later"))
        for name in names:
            self.register("template", template_stem(name))

    def import_timing(self, node: Node) -> ImportTiming:
        """For the node that `note_import` is given."""
        return "load"

    # Declarations

    def add(self, declaration: Declaration) -> int:
        self.declarations.append(declaration)
        return len(self.declarations) - 1

    def register(self, register: Register, name: str, *positions: int) -> None:
        self.listed[key_of(register, name)] += positions

    def pack(self) -> tuple[bytes, dict[str, bytes]]:
        """The file's facts; and its uses by name, together with the declarations that it lists by key."""
        spans = self.name_spans()
        facts = Facts(
            pack_places(spans, self.local_offsets),
            self.namespace,
            pack_expressions(self.rows),
            self.declarations,
            len(spans),
            {name: list(others) for name, others in self.aliases.items()},
            self.imports,
        )
        uses = {self.spelling(name): encode(found) for name, found in self.uses.items() if name}
        return encode(facts), uses | {key: encode(positions) for key, positions in self.listed.items()}

    def name_spans(self) -> list[NameSpan]:
        return [self._span_of(each) for each in self.definitions]

    def _span_of(self, definition: Definition) -> NameSpan:
        """Where its name is spelt. One that is made up, as a test's is, has no length."""
        node, name = definition.name_node, definition.name.encode()
        text = self.text(node)
        offset = 0 if text == name else _last_word_at(text, name)
        return NameSpan(*self._point_inside(node, offset or 0), 0 if offset is None else len(name))


def _declaration_of(definition: Definition) -> Declaration:
    parent = definition.parent.position if definition.parent else FILE
    declaration = Declaration(definition.name, definition.kind, parent, decorators=tuple(definition.decorators))
    if definition.is_local:
        declaration.flag("local")
    if definition.placement == "hoist":
        declaration.flag("assigned")
    return declaration


def _last_word_at(text: bytes, word: bytes) -> int | None:
    """Where `word` stands in a short text, such as a quoted or a qualified name, unless more of a name touches it."""
    offset = text.rfind(word)
    if offset < 0 or b"\n" in word:
        return None
    neighbours = text[max(offset - 1, 0) : offset] + text[offset + len(word) : offset + len(word) + 1]
    return None if any(chr(each).isalnum() or each == ord("_") for each in neighbours) else offset
