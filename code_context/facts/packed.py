"""A file's facts as they are stored. Expressions and places stay packed until a question needs one."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

from msgspec import Struct, msgpack

from code_context.facts.declarations import Declaration
from code_context.facts.expressions import Expr, Expression
from code_context.facts.uses import Import, NameSpan, Use

AnyDeclaration = TypeVar("AnyDeclaration", bound=Declaration)

encode = msgpack.Encoder().encode
decode_uses = msgpack.Decoder(list[Use]).decode
decode_positions = msgpack.Decoder(list[int]).decode
_decode_expression = msgpack.Decoder(Expression).decode


class Places(Struct, array_like=True):
    """Where the names stand that are not uses."""

    symbols: list[NameSpan]  # In step with the file's symbols.
    locals: dict[bytes, list[int]]  # For the name of a local or a parameter, the offsets in the file's UTF-8.


class PackedTable(Struct, array_like=True):
    rows: bytes
    starts: bytes  # Where each row starts, and the last one ends, as 32-bit integers.


class Facts(Struct, Generic[AnyDeclaration], array_like=True):
    places: bytes
    namespace: str
    expressions: PackedTable
    declarations: list[AnyDeclaration]  # The file's symbols come first, in order.
    symbol_count: int
    aliases: dict[str, list[str]]  # The other names that a name goes by here.
    imports: list[Import]


class _OnlyPlaces(Struct, array_like=True):
    """`Facts`, read no further than its first field."""

    places: bytes


class ExpressionTable:
    def __init__(self, packed: PackedTable) -> None:
        self._rows, self._starts = packed.rows, array("I", packed.starts)

    def __iter__(self) -> Iterator[Expression]:
        return (self[Expr(place)] for place in range(len(self._starts) - 1))

    def __getitem__(self, place: Expr) -> Expression:
        row: Expression = _decode_expression(self._rows[self._starts[place] : self._starts[place + 1]])
        return row


def pack_expressions(expressions: Sequence[Expression]) -> PackedTable:
    rows = list(map(encode, expressions))
    return PackedTable(b"".join(rows), array("I", accumulate(map(len, rows), initial=0)).tobytes())


def pack_places(symbols: list[NameSpan], locals_by_name: Mapping[bytes, list[int]]) -> bytes:
    return encode(Places(symbols, dict(locals_by_name)))


def decode_places(packed: bytes) -> Places:
    return msgpack.decode(packed, type=Places) if packed else Places([], {})


def places_in(facts: bytes) -> Places:
    """Without unpacking the rest."""
    return decode_places(msgpack.decode(facts, type=_OnlyPlaces).places if facts else b"")
