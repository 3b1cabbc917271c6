"""Collect the expressions, declarations and uses of one file, and pack them."""

import struct
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from msgspec import msgpack
from tree_sitter import Node

from code_context.facts import facts as f
from code_context.facts.facts import Declaration, Facts, Import, Use
from code_context.parsing.outline import Outline

_ENCODER = msgpack.Encoder()
Key = TypeVar("Key")


class _Numbering(dict[Key, int]):
    """Gives each new key the next number. A key that is known costs no Python call."""

    def __init__(self) -> None:
        self.keys_in_order: list[Key] = []

    def __missing__(self, key: Key) -> int:
        number = self[key] = len(self)
        self.keys_in_order.append(key)
        return number


class Recorder:
    def __init__(self, source: bytes, outline: Outline) -> None:
        self.source = source
        self.row_ids = _Numbering[tuple[int, int, int]]()
        self.rows = self.row_ids.keys_in_order
        self.expression(f.UNKNOWN)
        self.name_ids = _Numbering[bytes]()
        self.names = self.name_ids.keys_in_order
        self.name_id = self.name_ids.__getitem__
        self.uses: defaultdict[bytes, list[Use]] = defaultdict(list)
        self.listed: defaultdict[str, list[int]] = defaultdict(list)
        self.aliases: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.imports: list[Import] = []
        self.namespace = ""
        self.owner = f.FILE  # The symbol being walked.
        self.last_use: Use | None = None
        self.last_name = b""

        self.definitions = outline.definitions
        self.declarations: list[Declaration] = []
        self.symbol_at: dict[int, int] = {}  # By where its name starts.
        for each in self.definitions:
            parent = each.parent.position if each.parent else f.FILE
            flags = f.LOCAL * each.is_local | f.ASSIGNED * (each.flags == "hoist")
            self.declarations.append(
                Declaration(each.name, each.kind, parent, flags, decorators=tuple(each.decorators))
            )
            self.symbol_at[each.name_node.start_byte] = each.position

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def string(self, node: Node) -> str:
        return self.text(node).decode(errors="replace")

    def spelling(self, name_id: int) -> str:
        return self.names[name_id].decode(errors="replace")

    def expression(self, operation: int, a: int = 0, b: int = 0) -> int:
        return self.row_ids[operation, a, b]

    def derived(self, operation: int, operand: int, b: int = 0) -> int:
        """An expression that says nothing if its operand says nothing."""
        return operand and self.row_ids[operation, operand, b]

    def named(self, operation: int, name: str) -> int:
        return self.expression(operation, self.name_id(name.encode()))

    def sequence(self, items: Sequence[int]) -> int:
        rest = 0
        for item in reversed(items):
            rest = self.expression(f.LIST, item, rest)
        return rest

    def either(self, *options: int) -> int:
        result, *others = dict.fromkeys(options or (f.UNKNOWN,))
        for other in others:
            result = self.expression(f.EITHER, result, other)
        return result

    def generic(self, name: str, *arguments: int) -> int:
        """A built-in type with arguments, such as an array of something."""
        return self.expression(f.APPLY, self.named(f.BUILTIN, name), self.sequence(arguments))

    def container(self, name: str, *values: int) -> int:
        """A built-in container that holds these values."""
        return self.expression(f.INSTANCE, self.generic(name, *values))

    def member_of(self, receiver: int, name: bytes, space: int = f.VALUE) -> int:
        return self.expression(f.MEMBER + space, receiver, self.name_id(name))

    def use(self, node: Node, name: bytes, expression: int, kind: int = f.READ) -> int:
        row, column = node.start_point
        self.last_use = use = Use(row + 1, column, kind, expression, self.owner)
        self.last_name = name
        self.uses[name].append(use)
        return expression

    def use_inside(self, node: Node, offset: int, name: bytes, expression: int, kind: int = f.READ) -> int:
        """Record a name that stands `offset` bytes into a node that the grammar does not take apart."""
        self.use(node, name, expression, kind)
        use = self.uses[name][-1]
        start, at = node.start_byte, node.start_byte + offset
        if breaks := self.source.count(b"\n", start, at):
            use.line += breaks
            use.column = at - self.source.rfind(b"\n", start, at) - 1
        else:
            use.column += offset
        return expression

    def use_of(self, expression: int) -> Use | None:
        """The use just recorded, if it is that of `expression`."""
        use = self.last_use
        return use if use is not None and use.expression == expression else None

    def mark(self, expression: int, kind: int) -> int:
        """Say what the name just visited is used for, looking through type arguments and calls."""
        if use := self.use_of(expression):
            use.kind = kind
        return expression

    def alias(self, name: str, other: str) -> None:
        if name != other:
            self.aliases[name][other] = None

    def note_import(self, node: Node, text: str, expression: int) -> int:
        self.imports.append(Import(node.start_point[0] + 1, text, expression))
        return expression

    def add(self, declaration: Declaration) -> int:
        self.declarations.append(declaration)
        return len(self.declarations) - 1

    def pack(self) -> tuple[bytes, dict[str, bytes]]:
        facts = Facts(
            self.namespace,
            [name.decode(errors="replace") for name in self.names],
            struct.pack(f"<{3 * len(self.rows)}i", *chain.from_iterable(self.rows)),
            self.declarations,
            len(self.definitions),
            {name: list(others) for name, others in self.aliases.items()},
            self.imports,
        )
        encode = _ENCODER.encode
        uses = {name.decode(errors="replace"): encode(found) for name, found in self.uses.items() if name}
        return encode(facts), uses | {key: encode(positions) for key, positions in self.listed.items()}
