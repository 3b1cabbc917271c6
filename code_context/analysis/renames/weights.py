"""How likely each line of a rename's review is to need the change. This orders the text form, and hides nothing."""

from collections.abc import Iterator
from functools import cache

from code_context.analysis.accounts import owner_name
from code_context.analysis.likelihood import Judge, is_history
from code_context.analysis.mentions import Holder
from code_context.analysis.proofs import family_of
from code_context.analysis.renames.plan import Plan
from code_context.analysis.renames.records import Doubt
from code_context.store.index import Index, SymbolRow

_POSSIBLE_POINTS = 8
# `OrderAdmin` and `order_detail.html` are about an `Order`.
_ABOUT_OWNER_POINTS = 6
# Of a common word's lines, only so many are looked up among the definitions.
_MOST_PLACED = 2000


def weights(index: Index, plan: Plan, symbol: SymbolRow, doubts: list[Doubt]) -> Iterator[int]:
    """Above zero for what is written as code, in a file that is edited by hand."""
    home = index.files[symbol.file_id]
    owner = owner_name(home.path, symbol.qualified_name)
    judge = Judge(symbol.name, [owner], {home.id, *(it.spot.file_id for it in plan.edits)})
    holder = cache(lambda file_id: Holder(index, index.files[file_id], index.utf8(file_id), []))
    for position, doubt in enumerate(doubts):
        file, start = index.files[doubt.file_id], plan.texts.starts(doubt.file_id)[doubt.line - 1]
        if doubt.kind == "possible":
            points = 1 if is_history(file.path) else _POSSIBLE_POINTS
        else:
            is_foreign = family_of(file) not in (None, family_of(home))
            points = judge.of(holder(file.id), start, start + doubt.column, doubt.kind, is_foreign).points
        around = index.symbol_at(file.id, doubt.line) if points > 0 and position < _MOST_PLACED else None
        place = f"{file.path.rpartition('/')[2]} {around.qualified_name if around else ''}"
        yield points + _ABOUT_OWNER_POINTS if _folded(owner) in _folded(place) else points


def _folded(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")
