"""The rules of a language without binding: a use is never resolved, and never ruled out."""

from collections.abc import Sequence
from typing import ClassVar

from code_context import limits
from code_context.binding import relatives
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.units import Decl
from code_context.facts.kinds import TYPE_KINDS
from code_context.store.index import SymbolRow


class UnboundRules(Rules):
    binds = False

    ALSO_SEES: ClassVar[Sequence[str]] = ()  # Other families, whose definitions it can use.
    IGNORES_CASE: ClassVar[bool] = False
    SPREADS_TYPES: ClassVar[bool] = False  # Several files declare one type, as a header and an implementation do.

    def sees(self, family: str) -> bool:
        return family == self.family or family in self.ALSO_SEES

    def other_cases(self, r: Evaluator, name: str) -> Sequence[str]:
        if not self.IGNORES_CASE:
            return ()
        folded = name.lower()
        units = map(r.unit, r.files_listing("respelt", folded, self.family))
        return sorted({folded, *(each for unit in units for each in unit.aliases[folded])} - {name})

    def counterparts(self, r: Evaluator, declaration: Decl) -> list[Decl]:
        """The clauses and overloads of a function, its prototypes, and the parts of a type."""
        namesakes = r.sources.symbols_named(declaration.name)
        if len(namesakes) > limits.NAMESAKES:
            return []
        own = r.sources.symbol(declaration.symbol_id)
        found = (relatives.declaration_of(r, each.id) for each in namesakes if self._is_same(r, own, each))
        return [each for each in found if each]

    def _is_same(self, r: Evaluator, own: SymbolRow, other: SymbolRow) -> bool:
        if other.id == own.id or other.qualified_name != own.qualified_name:
            return False
        if {own.kind, other.kind} == {"prototype", "function"}:
            return self.sees(r.family(other.file_id))
        is_spread = self.SPREADS_TYPES and (own.kind in TYPE_KINDS or own.parent_id is not None)
        return other.file_id == own.file_id or (is_spread and r.family(other.file_id) == self.family)
