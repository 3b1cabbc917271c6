"""Find the uses of one symbol: every use of its name, and of each alias found on the way, is judged."""

from collections.abc import Callable, Iterable

from code_context import cancellation
from code_context.binding import outside, relatives, types
from code_context.binding.resolver import Resolver
from code_context.binding.results import Certainty, Meaning, Reference, References, RuledOut, owner_id
from code_context.binding.units import Unit
from code_context.binding.verdicts import Sought, Verdict
from code_context.facts.packed import decode_uses
from code_context.facts.uses import Use
from code_context.records import ROLE_ORDER
from code_context.store.index import FileRow, SymbolRow

_SETTLED = (Verdict.RESOLVED, Verdict.OVERRIDING)


class UseSearch:
    def __init__(
        self,
        resolver: Callable[[], Resolver],
        symbol: SymbolRow,
        keeps: Callable[[FileRow], bool] | None,
        most_files: int,
        wide: Callable[[], Resolver | None] = lambda: None,
        other_names: Iterable[str] = (),
    ) -> None:
        """`resolver` gives the current resolver, which is replaced when it is full.

        `wide` gives one to ask about the uses that are left in doubt, if there is anything beyond the project.
        """
        self._wide = wide
        self._wide_target: Sought | None = None
        self._resolver, self._symbol, self._most_files = resolver, symbol, most_files
        self._keeps = keeps or (lambda _: True)
        self.target = self._aim(resolver())
        self._sources = self.target.r.sources
        self._names = [symbol.name]
        self._sought = {symbol.name}
        self._scanned: set[int] = set()
        self._examined: set[int] = set()
        self._left_out: set[int] = set()
        self._judged: dict[Verdict, list[Reference]] = {verdict: [] for verdict in Verdict}
        self._elsewhere: list[RuledOut] = []
        self._seek(other_names)

    def _aim(self, r: Resolver) -> Sought:
        declaration = relatives.declaration_of(r, self._symbol.id)
        assert declaration
        return Sought(r, declaration)

    def run(self) -> References:
        target, home = self.target, self._symbol.file_id
        is_constructor = target.is_constructor and target.holder is not None
        if is_constructor and target.holder:
            self._seek([target.holder.name])
        elif target.is_constructor and (block := target.r.parent(target.declaration)).kind == "extension":
            self._seek(it for it in types.owners_of(target.r, block) if isinstance(it, str))  # A library's type.
        elif target.holder:
            self._seek(target.rules.accessor_names(target.r, self._symbol.name))
        self._seek(target.made_names)
        for name in self._names.copy():
            self._seek(self._new_aliases(target.r.unit(home), name))
            self._seek(target.rules.project_aliases(target.r, name))
        for name in self._names:  # It grows as aliases and heirs are found.
            self._search(name, {home} if "local" in target.declaration.flags else None)
        # Only a file that names the type can call its constructor as `super` or `this`.
        for word in target.rules.constructor_words if is_constructor else ():
            self._search(word, {home, *self._examined})
        found = [*self._judged[Verdict.RESOLVED], *self._judged[Verdict.POSSIBLE], *self._announcements()]
        found, inherited, overriding, misfits = (
            sorted(each, key=lambda it: (self._sources.files[it.file_id].path, it.line, it.column))
            for each in (found, *(self._judged[it] for it in (Verdict.INHERITED, Verdict.OVERRIDING, Verdict.MISFIT)))
        )
        counts = len(self._left_out), len(self._examined)
        return References(found, self._elsewhere, *counts, inherited, overriding, misfits, self._names)

    def _seek(self, names: Iterable[str]) -> None:
        new = [each for each in dict.fromkeys(names) if each not in self._sought]
        self._names += new
        self._sought.update(new)

    def _search(self, name: str, only: set[int] | None) -> None:
        rows, r = self._sources.listed_under(name), self.target.r
        wanted = [it for it in rows if r.sees(it, self.target.rules.family) and (only is None or it in only)]
        for file in sorted((self._sources.files[it] for it in wanted), key=lambda it: (ROLE_ORDER[it.role], it.path)):
            # A file that is not asked about may still give the symbol an alias that one of the others uses.
            if not self._keeps(file) and file.role != "source":
                continue
            is_full = len(self._examined) >= self._most_files and file.id not in self._examined
            if is_full or self._resolver().deadline.is_past:
                self._left_out.add(file.id)
            else:
                self._examine(file, name, rows[file.id])

    def _examine(self, file: FileRow, name: str, data: bytes) -> None:
        r = self._resolver()
        if r is not self.target.r:
            self.target = self._aim(r)
        target, symbol, unit, is_kept = self.target, self._symbol, r.unit(file.id), self._keeps(file)
        if file.id not in self._scanned:
            self._scanned.add(file.id)
            self._seek(target.heirs_in(unit))
        aliases = self._new_aliases(unit, name)
        if not is_kept and not aliases:
            return
        self._examined.add(file.id)
        for use in decode_uses(data):
            cancellation.check()
            if r.deadline.is_past:
                self._left_out.add(file.id)
                return
            verdict = target.judge(unit, use, name)
            if aliases and (target.is_named_by(unit, use) or (verdict is Verdict.POSSIBLE and use.kind == "import")):
                self._seek(aliases)
                aliases = []
            if not is_kept or self._is_its_own(unit, use):
                continue
            meaning = target.other_meaning(unit, use) if verdict is Verdict.NOT_LISTED else None
            if verdict not in _SETTLED and not meaning and (verdict is not Verdict.NOT_LISTED or name == symbol.name):
                verdict, meaning = self._looked_further(file.id, use, name) or (verdict, None)
            if verdict is Verdict.NOT_LISTED:
                if meaning and name == symbol.name:
                    self._elsewhere.append(RuledOut(file.id, use.line, use.column, meaning))
            else:
                certainty: Certainty = "resolved" if verdict is Verdict.RESOLVED else "possible"
                owner, is_alias = owner_id(file.id, use), use.is_alias or name != symbol.name
                found = Reference(file.id, use.line, use.column, use.kind, certainty, owner, use.length, is_alias)
                self._judged[verdict].append(found)

    def _looked_further(self, file_id: int, use: Use, name: str) -> tuple[Verdict, Meaning | None] | None:
        """What is proven by following a use through libraries. A library's mere name proves nothing new."""
        plain = self.target.r
        # One that is bound to something of ours is in doubt for a reason that no library settles.
        if not use.expression or plain.bind(plain.unit(file_id), use.expression).hits or (r := self._wide()) is None:
            return None
        if use.kind == "key" and outside.is_option(plain, plain.unit(file_id), use.expression):
            return None
        if self._wide_target is None or self._wide_target.r is not r:
            self._wide_target = self._aim(r)
        target, unit = self._wide_target, r.unit(file_id)
        verdict = target.judge(unit, use, name)
        if verdict in _SETTLED or verdict is Verdict.INHERITED:
            return verdict, None
        binding = r.bind(unit, use.expression)
        if verdict is Verdict.NOT_LISTED and binding.hits and not binding.open and not binding.values:
            return (verdict, meaning) if (meaning := target.other_meaning(unit, use)) else None
        return None

    def _is_its_own(self, unit: Unit, use: Use) -> bool:
        """An assignment or a key that defines the symbol is recorded as a use too."""
        if (unit.id, use.line) != (self._symbol.file_id, self._symbol.line) or use.kind not in ("write", "key"):
            return False
        span = unit.places.symbols[self.target.declaration.position]
        return use.column <= span.column + span.length and span.column <= use.column + use.length

    def _new_aliases(self, unit: Unit, name: str) -> list[str]:
        r = self.target.r
        spellings = (it for alias in unit.aliases.get(name, ()) for it in r.rules(unit).spellings(r, unit, alias))
        return [each for each in spellings if each not in self._sought]

    def _announcements(self) -> list[Reference]:
        """A prototype must change with its definition, so each counts as a use of the other."""
        own_flags, found = self.target.declaration.flags, []
        for other in self.target.counterparts:
            is_announcement = "bodiless" in own_flags + other.flags or "apart" in own_flags + other.flags
            if (
                is_announcement
                and other.file_id in self._sources.files
                and self._keeps(self._sources.files[other.file_id])
            ):
                line, column, length = self.target.r.unit(other.file_id).places.symbols[other.position]
                owner = self._sources.symbol(other.symbol_id).parent_id
                found.append(Reference(other.file_id, line, column, "declaration", "resolved", owner, length))
        return found
