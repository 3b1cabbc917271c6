"""A file's facts, unpacked. A file id never changes its content, so a unit never goes stale."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property

from msgspec import msgpack

from code_context.binding.sources import Sources
from code_context.facts.declarations import FILE, Declaration
from code_context.facts.expressions import Expr, Imported, NothingKnown
from code_context.facts.packed import ExpressionTable, Facts, Places, decode_places, pack_expressions
from code_context.records import item_id
from code_context.store.index import FileRow

# Counted as stored. Unpacked, facts take about three times as much.
_SHELF_BYTES = 12 * 1024 * 1024


class Decl(Declaration, gc=False):
    """A declaration that knows where it is."""

    file_id: int = 0
    position: int = FILE
    symbol_id: int = 0  # 0 if it is no symbol.


_FACTS = msgpack.Decoder(Facts[Decl])
_NO_EXPRESSIONS = pack_expressions([NothingKnown()])


class Unit:
    def __init__(self, file: FileRow, data: bytes) -> None:
        self.file, self.id, self.path, self.size = file, file.id, file.path, len(data)
        self.folder = file.path.rpartition("/")[0]
        facts = _FACTS.decode(data) if data else Facts[Decl](b"", "", _NO_EXPRESSIONS, [], 0, {}, [])
        self.aliases, self.imports = facts.aliases, facts.imports
        self._packed_places = facts.places
        self.rows = ExpressionTable(facts.expressions)
        self.root = Decl("", "file", path=facts.namespace, file_id=file.id)
        self.declarations = facts.declarations
        first = item_id(file.id, 0)
        for position, declaration in enumerate(self.declarations):
            declaration.file_id, declaration.position = file.id, position
            if position < facts.symbol_count:
                declaration.symbol_id = first + position
        self.declarations.append(self.root)  # FILE is -1, so it finds this.
        self._children: dict[tuple[int, str], list[Decl]] | None = None

    @cached_property
    def places(self) -> Places:
        return decode_places(self._packed_places)

    def specifier(self, expression: Expr) -> str:
        """What an import's expression names, as it is written."""
        row = self.rows[expression]
        return row.specifier if isinstance(row, Imported) else ""

    def children(self, holder: Decl, name: str) -> Sequence[Decl]:
        if self._children is None:
            children: dict[tuple[int, str], list[Decl]] = {}
            for each in self.declarations[:-1]:
                if "local" not in each.flags and not each.owner:
                    children.setdefault((each.parent, each.name), []).append(each)
            self._children = children
        return self._children.get((holder.position, name), ())

    def all_children(self, holder: Decl) -> list[Decl]:
        following = self.declarations[:-1]
        return [each for each in following if each.parent == holder.position and "local" not in each.flags]


class Shelf:
    """The units that were used last, shared by threads and by generations."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._units: OrderedDict[int, Unit] = OrderedDict()
        self._size = 0

    def unit(self, sources: Sources, file_id: int) -> Unit:
        with self._lock:
            unit = self._units.get(file_id)
            if unit is None:
                unit = self._units[file_id] = Unit(sources.files[file_id], sources.facts(file_id))
                self._size += unit.size
            self._units.move_to_end(file_id)
            while self._size > _SHELF_BYTES:
                self._size -= self._units.popitem(last=False)[1].size
            return unit


def shelf_of(_sources: Sources, other: Shelf | None) -> Shelf:
    return other or Shelf()
