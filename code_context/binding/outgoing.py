"""What one file uses and imports."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, takewhile

from code_context import limits
from code_context.binding import calls, relatives
from code_context.binding.bindings import Binding
from code_context.binding.deadline import Deadline
from code_context.binding.paths import shared_length
from code_context.binding.resolver import Resolver
from code_context.binding.results import Certainty, ImportLink, Link, owner_id
from code_context.binding.sources import Sources, mount_of
from code_context.binding.units import Unit
from code_context.binding.verdicts import Sought, Verdict
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Imported
from code_context.facts.packed import decode_uses
from code_context.facts.uses import ImportTiming, Use
from code_context.records import POSITION_BITS, item_id
from code_context.store.index import SymbolRow

_LISTED_CANDIDATES = 8
_KEPT_FILES = 8


class _FileUses:
    """One file's uses, arranged so that those of one definition are found without going through the rest."""

    def __init__(self, r: Resolver, file_id: int) -> None:
        rows, self._declarations = r.sources.uses_in(file_id), r.unit(file_id).declarations
        found = [(key.partition(":")[0], use) for key, data in rows for use in decode_uses(data)]
        self.ordered = sorted(found, key=lambda each: (each[1].line, each[1].column))

    def on_lines(self, first: int, last: int) -> range:
        """Their positions in `ordered`."""
        start = bisect_left(self.ordered, first, key=lambda each: each[1].line)
        return range(start, bisect_right(self.ordered, last, start, key=lambda each: each[1].line))

    def of_definition(self, position: int, first: int, last: int) -> Sequence[int]:
        """Those on its lines, since a decorator's belong to its holder. If it shares a line, only its own."""
        kin = set(self._around(position))
        for each in chain(self.on_lines(first, first), self.on_lines(last, last)):
            owner = self.ordered[each][1].owner
            if owner not in kin and position not in self._around(owner):
                return self._within.get(position, [])
        return self.on_lines(first, last)

    def _around(self, position: int) -> Iterator[int]:
        """A declaration, and those that hold it."""
        for _ in range(limits.SYNTAX_NESTING):
            yield position
            if position == FILE:
                return
            position = self._declarations[position].parent

    @cached_property
    def _within(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for each, (_, use) in enumerate(self.ordered):
            for holder in self._around(use.owner):
                found.setdefault(holder, []).append(each)
        return found


class Outgoing:
    """Keeps the uses of the last few files, which are asked about in turn."""

    def __init__(self, resolver: Callable[[], Resolver], wide: Callable[[int], Resolver | None]) -> None:
        """`wide` gives the resolver that follows a file's doubtful uses through libraries, if it has any."""
        self._resolver, self._wide = resolver, wide
        self._uses = lru_cache(_KEPT_FILES)(lambda file_id: _FileUses(resolver(), file_id))

    def in_file(self, file_id: int, lines: Container[int] | None) -> list[Link]:
        uses = self._uses(file_id).ordered
        return self._links(file_id, (each for each in uses if lines is None or each[1].line in lines))

    def meant_by(self, file_id: int, line: int, name: str) -> int | None:
        """The symbol that a name on a line is bound to. Its neighbours are not bound, and nothing is guessed."""
        r, uses = self._resolver(), self._uses(file_id)
        for position in uses.on_lines(line, line):
            spelt, use = uses.ordered[position]
            if spelt == name and not r.deadline.is_past and (found := _bound_ids(r, r.unit(file_id), use)):
                return found[0]
        return None

    def in_definition(self, symbol: SymbolRow) -> list[Link]:
        uses, position = self._uses(symbol.file_id), symbol.id - item_id(symbol.file_id, 0)
        positions = uses.of_definition(position, symbol.start_line, symbol.end_line)
        return self._links(symbol.file_id, (uses.ordered[each] for each in positions))

    def _links(self, file_id: int, uses: Iterable[tuple[str, Use]]) -> list[Link]:
        r = self._resolver()
        unit, timely = r.unit(file_id), takewhile(lambda _: not r.deadline.is_past, uses)
        links = (
            self._looked_further(link, file_id, use) for name, use in timely if (link := _link(r, unit, name, use))
        )
        return list(filter(None, links))

    def _looked_further(self, link: Link, file_id: int, use: Use) -> Link | None:
        """None if the use is proven to mean something in a library."""
        if link.certainty == "resolved" or (r := self._wide(file_id)) is None:
            return link
        unit = r.unit(file_id)
        ids = _bound_ids(r, unit, use)
        if own := tuple(it for it in ids if not mount_of(it >> POSITION_BITS)):
            return link._replace(certainty="resolved", target_ids=own, candidates=len(own))
        binding = r.bind(unit, use.expression)
        if not ids or binding.open or binding.values:
            return link
        # A definition of ours may override the library's.
        found = (relatives.declaration_of(r, each) for each in link.target_ids)
        verdicts = (Sought(r, each).judge(unit, use, link.name) for each in found if each)
        return link if any(each is not Verdict.NOT_LISTED for each in verdicts) else None


def _link(r: Resolver, unit: Unit, name: str, use: Use) -> Link | None:
    binding = r.bind(unit, use.expression)
    certainty: Certainty = "resolved"
    targets = _bound_ids(r, unit, use)
    count = len(targets)
    if not targets:
        certainty = "possible"
        targets = [it.symbol_id for hit in binding.doubtful for it in hit.declarations if it.symbol_id]
        count = len(targets)
    if not targets and not binding.hits and (binding.open or binding.receivers) and use.kind != "key":
        targets, count = _candidates(r, unit, name, use, binding)
    owner = owner_id(unit.id, use)
    shown = tuple(targets[:_LISTED_CANDIDATES] if certainty == "possible" else targets)
    return Link(use.line, use.column, name, use.kind, certainty, owner, shown, count) if shown else None


def _candidates(r: Resolver, unit: Unit, name: str, use: Use, binding: Binding) -> tuple[list[int], int]:
    """The nearest namesakes that fit, and how many there may be. Those far down the list are not judged."""
    symbols = r.once((unit, name, "namesakes"), list[SymbolRow](), _namesakes, r, unit, name)
    nearest = [relatives.declaration_of(r, each.id) for each in symbols[: 2 * _LISTED_CANDIDATES]]
    targets = [Sought(r, each) for each in nearest if each]
    # An unknown receiver can be a module, but so seldom that a walk should not follow it there.
    targets = [
        each
        for each in targets
        if each.holder or each.declaration.parent != FILE or "top level" in binding.open or not binding.open
    ]
    fitting = [
        each.declaration.symbol_id
        for each in targets
        if each.may_be_meant(unit, use, binding) and not each.is_misfit(unit, use)
    ]
    return fitting, len(fitting) + len(symbols) - len(nearest)


def _namesakes(r: Resolver, unit: Unit, name: str) -> list[SymbolRow]:
    files, here, is_test = r.sources.files, unit.path.split("/"), unit.file.role == "test"
    symbols = [it for it in r.sources.symbols_named(name) if r.sees(unit.id, r.family(it.file_id))]
    return sorted(
        (it for it in symbols if is_test or files[it.file_id].role != "test"),
        key=lambda it: (-shared_length(here, (path := files[it.file_id].path).split("/")), path, it.line),
    )


def _bound_ids(r: Resolver, unit: Unit, use: Use) -> list[int]:
    """A definition is named rather than its prototype. `super(...)` names nothing but a constructor."""
    found = r.bind(unit, use.expression).declarations or calls.constructors(r, unit, use.expression).declarations
    if found and all("bodiless" in each.flags for each in found):
        found = [it for it in relatives.counterparts(r, found[0]) if "bodiless" not in it.flags] or found
    if len(found) == 2 and found[0].kind == found[1].kind == "property" and found[0].parent == found[1].parent:
        getter, setter = found
        found = [setter if use.kind == "write" else getter]
    defined = [each for each in found if "bodiless" not in each.flags] or found
    return list(dict.fromkeys(each.symbol_id for each in defined if each.symbol_id))


def edges(r: Resolver, file_id: int) -> dict[int, dict[int, int]]:
    unit, deadline = r.unit(file_id), Deadline(limits.FILE_GRAPH_SECONDS)
    found: dict[int, dict[int, int]] = {}
    # Half of a file's uses repeat the expression of another.
    bound: dict[tuple[Expr, bool], list[int]] = {}
    for _, use in _FileUses(r, file_id).ordered:
        if not (owner := owner_id(file_id, use)):
            continue
        key = use.expression, use.kind == "write"
        if key not in bound:
            if deadline.is_past:
                break
            bound[key] = _bound_ids(r, unit, use)
        for target in bound[key]:
            if target != owner:
                counts = found.setdefault(owner, {})
                counts[target] = counts.get(target, 0) + 1
    return found


def imports(r: Resolver, file_id: int, templates: Callable[[Sources, str, str], list[int]]) -> list[ImportLink]:
    """`templates` finds those that a path means by a specifier. A name that it cannot find is no import."""
    unit, files = r.unit(file_id), r.sources.files
    found: dict[tuple[int, str, ImportTiming], set[int]] = {}
    for each in unit.imports:
        row = unit.rows[each.expression]
        if not (isinstance(row, Imported) and row.form == "template"):
            imported = r.rules(unit).imported_files(r, unit, each.expression)
        elif not (imported := templates(r.sources, unit.path, row.specifier)):
            continue
        found.setdefault((each.line, each.text, each.timing), set()).update(imported)
    r.glimpsed.update(*found.values())
    return [
        ImportLink(line, text, tuple(sorted(file_ids - {file_id}, key=lambda it: files[it].path)), timing)
        for (line, text, timing), file_ids in sorted(found.items())
        if file_ids != {file_id}
    ]
