"""A resolver that follows imports out of the project, into whatever `Beyond` offers.

It is the same evaluator. `sources` is always those of the code that is being evaluated, so a language's rules need not
know whose files they read. A plain `Resolver` knows a library by name alone, which is cheaper and is what frameworks'
customs are written for, so this one is asked only where that leaves a doubt.
"""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import structs

from code_context.binding import computed
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.deadline import Deadline
from code_context.binding.interface import Customs, Evaluator, Rules
from code_context.binding.resolver import Resolver
from code_context.binding.sources import Sources, mount_of
from code_context.binding.units import Decl, Unit, shelf_of
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr
from code_context.facts.listings import Register, key_of
from code_context.facts.packed import decode_positions


class Beyond(Protocol):
    """Further `Sources`, each at a mount of its own. It lasts for one question."""

    def reaches(self, family: str) -> bool:
        """Whether it has anything for a family of languages. This is asked first, and must be cheap."""

    def sources_at(self, mount: int) -> Sources | None:
        """Any that it has given a file of."""

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        """What an import means that its own `Sources` lack. `unit` may be of any of them."""

    def listed_under(self, r: Evaluator, here: int, register: Register, name: str, family: str) -> Mapping[int, bytes]:
        """What its files list that the file, or the mount, `here` can see without an import."""


class WideResolver(Resolver):
    is_wide = True

    def __init__(self, home: Sources, book: Mapping[str, Rules], deadline: Deadline, beyond: Sequence[Beyond]) -> None:
        """The first of `beyond` that knows an import answers for it."""
        super().__init__(home, book, deadline)
        self._beyond = beyond
        self._home, self._here = home, home.mount
        self._listed_at_home = functools.cache(home.listed_under)
        self._mounted = {home.mount: home}
        self._customs_at: dict[tuple[int, str], Sequence[Customs]] = {}

    def sources_of(self, file_id: int) -> Sources:
        mount = mount_of(file_id)
        if mount not in self._mounted:
            self._mounted[mount] = next(found for each in self._beyond if (found := each.sources_at(mount)))
        return self._mounted[mount]

    @contextlib.contextmanager
    def within(self, file_id: int) -> Iterator[None]:
        outer = self._here, self.sources
        self._here, self.sources = file_id, self.sources_of(file_id)
        try:
            yield
        finally:
            self._here, self.sources = outer

    def unit(self, file_id: int) -> Unit:
        unit = self.units.get(file_id)
        if unit is None:
            sources = self.sources_of(file_id)
            unit = self.units[file_id] = sources.cached(shelf_of).unit(sources, file_id)
            self._size += unit.size
        return unit

    def evaluate(self, unit: Unit, expression: Expr) -> Value:
        if unit.id == self._here or not expression:
            return super().evaluate(unit, expression)
        with self.within(unit.id):
            return super().evaluate(unit, expression)

    def settled(self, unit: Unit, value: Value) -> Value:
        return computed.settled(self, unit, value)

    def bind(self, unit: Unit, expression: Expr, is_called: bool = False) -> Binding:
        if unit.id == self._here:
            return super().bind(unit, expression, is_called)
        with self.within(unit.id):
            return super().bind(unit, expression, is_called)

    def imported(self, unit: Unit, imported: e.Imported) -> Value:
        sources = self.sources_of(unit.id)
        with self.within(unit.id):
            own = UNKNOWN if sources.is_installed else self.rules(unit).module(self, unit, imported)
            if own is not UNKNOWN and not isinstance(own, v.LibraryName):
                return _at_home(own, sources.mount)
            for each in self._beyond:
                if (found := each.module(self, unit, imported)) is not None:
                    may_be_its_own = own is UNKNOWN and not sources.is_installed
                    return v.or_anything(found) if may_be_its_own else found
        return own

    def submodule(self, unit: Unit, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        place = module.home if isinstance(module, v.FolderValue) else module.scope.file_id
        with self.within(place):
            found = self.rules(unit).submodule(self, module, name)
        if not found.values:
            return found
        return found._replace(values=tuple(_at_home(each, mount_of(place)) for each in found.values))

    def customs(self, unit: Unit) -> Sequence[Customs]:
        """An installed package follows those of the project that is asked about."""
        rules, sources = self.rules(unit), self.sources_of(unit.id)
        sources = self._home if sources.is_installed else sources
        key = sources.mount, rules.family
        if key not in self._customs_at:
            in_use = (it for it in rules.customs if sources.first_listing(key_of("framework", it.name)) is not None)
            self._customs_at[key] = list(in_use)
        return self._customs_at[key]

    def listed(self, register: Register, name: str, family: str) -> list[Decl]:
        rows = self._rows(register, name, family)
        units = sorted(map(self.unit, rows), key=lambda unit: unit.path)
        return [unit.declarations[position] for unit in units for position in decode_positions(rows[unit.id])]

    def files_listing(self, register: Register, name: str, family: str) -> list[int]:
        return list(self._rows(register, name, family))

    @property
    def viewpoint(self) -> int:
        """An installed package is read only around the file at hand."""
        return self._here if self.sources.is_installed else self.sources.mount

    def _rows(self, register: Register, name: str, family: str) -> dict[int, bytes]:
        key = register, name, family, self.viewpoint
        return self.once(key, dict[int, bytes](), self._find_rows, register, name, family)

    def _find_rows(self, register: Register, name: str, family: str) -> dict[int, bytes]:
        key = key_of(register, name)
        rows = dict(self.sources.listed_under(key))
        if self.sources is not self._home and not self._names_by_folder(family):
            rows |= self._listed_at_home(key)
        for each in self._beyond:
            rows |= each.listed_under(self, self._here, register, name, family)
        return {file_id: data for file_id, data in rows.items() if self.family(file_id) == family}

    def _names_by_folder(self, family: str) -> bool:
        return any(each.names_by_folder for each in list(self._book.values()) if each.family == family)


def _at_home(value: Value, mount: int) -> Value:
    """Rules name a folder or a namespace without saying whose it is."""
    if mount and isinstance(value, v.FolderValue | v.NamespaceValue) and not value.home:
        return structs.replace(value, home=mount)
    return value
