"""Account for every line that holds a name as a whole word.

The text comes first and the resolver second, so whatever the resolver misses is still shown. Each line is one of:

- a definition that was asked about, or a reference to it, which the caller lists;
- elsewhere, if each place where it has the name is proven to mean something else;
- a mention, which is all the rest.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context.analysis.calls import is_constructor
from code_context.analysis.likelihood import KIN, Judge, Likelihood
from code_context.analysis.links import Links, References
from code_context.analysis.mentions import Holder, Mention, holders
from code_context.analysis.proofs import Proofs, family_of
from code_context.binding.results import Meaning
from code_context.records import ROLE_ORDER
from code_context.search import lookup
from code_context.search.text import FileFilter
from code_context.store.index import Index, SymbolRow

LineKey = tuple[int, int]  # A file's id, and a line.

_JUDGED_PLACES = 8  # On one line.
# With no better sign, this many of the mentions that are written as code count as likely.
_FEW_MENTIONS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Inquiry:
    """A name, and what is known of it."""

    name: str
    definitions: Sequence[SymbolRow] = ()
    references: Sequence[References] = ()
    # Namesakes that go with it, such as overrides. Their definitions are mentions, and never counted elsewhere.
    kin: Collection[SymbolRow] = ()
    owners: Collection[str] = ()  # The types or modules that define it.
    near_files: Collection[int] = ()  # Besides those that define it or are known to use it.
    # False if it is not known what the name means, so that nothing can be said to mean something else.
    rules_out: bool = True

    @classmethod
    def of(
        cls,
        links: Links,
        definitions: Sequence[SymbolRow],
        references: Sequence[References],
        relatives: Iterable[SymbolRow] | None = None,
    ) -> "Inquiry":
        """The definitions share one name. Their overrides and the like are looked up unless `relatives` has them."""
        name, files = definitions[0].name, links.index.files
        namesakes = links.index.symbols_named(name)
        if relatives is None:
            relatives = [it for each in definitions for it in _relatives(links, each)] if len(namesakes) > 1 else []
        # A constructor may stand apart from its type, and bear its name.
        own = {f"{it.qualified_name}.{name}" for it in definitions}
        constructors = [it for it in namesakes if it.qualified_name in own and it.kind in ("constructor", "prototype")]
        return cls(
            name=name,
            definitions=definitions,
            references=references,
            kin={*relatives, *constructors},
            owners={owner_name(files[it.file_id].path, it.qualified_name) for it in definitions},
        )

    @classmethod
    def undefined(cls, index: Index, text: str) -> "Inquiry":
        """A name as it was typed, which has no known definition."""
        query = lookup.parse_symbol(text)
        owners = query.qualifiers[-1:]
        homes = {it.file_id for it in index.symbols_named_any(list(owners))}
        return cls(name=query.name, owners=owners, near_files=homes, rules_out=False)


class RankedMention(NamedTuple):
    mention: Mention
    likelihood: Likelihood


@dataclass(slots=True)
class Account:
    """The lines that the caller does not list."""

    mentions: dict[LineKey, RankedMention] = field(default_factory=dict)
    elsewhere: dict[LineKey, Meaning] = field(default_factory=dict)
    bound_files: int = 0  # Those that were bound for its sake alone.

    def add(self, other: "Account") -> None:
        """Take in another name's. A line that mentions either is a mention."""
        for key, new in other.mentions.items():
            self.mentions[key] = max(self.mentions.get(key, new), new, key=lambda it: it.likelihood)
            self.elsewhere.pop(key, None)
        self.elsewhere |= {key: it for key, it in other.elsewhere.items() if key not in self.mentions}

    def drop(self, listed: Iterable[LineKey]) -> None:
        for key in listed:
            self.mentions.pop(key, None)
            self.elsewhere.pop(key, None)

    def meanings(self) -> Counter[Meaning]:
        return Counter(self.elsewhere.values())

    def ranked(self, index: Index) -> list[RankedMention]:
        """The likeliest edits first."""
        files = index.files

        def order(it: RankedMention) -> tuple[object, ...]:
            file = files[it.mention.file_id]
            is_likely, points = it.likelihood
            is_lesser = is_likely and file.role == "test"
            return not is_likely, is_lesser, -points, ROLE_ORDER[file.role], file.path, it.mention.line

        ranked = sorted(self.mentions.values(), key=order)
        for position, each in enumerate(ranked[:_FEW_MENTIONS]):
            if each.likelihood.points > 0:
                ranked[position] = each._replace(likelihood=each.likelihood._replace(is_likely=True))
        return ranked


def account_for(links: Links, inquiry: Inquiry, listed: Collection[LineKey], keeps: FileFilter = None) -> Account:
    """Sort the lines that hold the name, apart from its definitions and those that the caller has `listed`."""
    ledger = _Ledger(links, inquiry, listed)
    for holder in holders(links.index, inquiry.name, keeps):
        ledger.enter(holder)
    return ledger.account


def owner_name(path: str, qualified_name: str) -> str:
    """The type that holds a definition, or else its file's name."""
    return qualified_name.rpartition(".")[0].rpartition(".")[2] or PurePosixPath(path).stem


def _relatives(links: Links, symbol: SymbolRow) -> list[SymbolRow]:
    if is_constructor(symbol):
        return links.counterparts(symbol)  # A subclass's need not agree with it.
    return [*links.counterparts(symbol), *links.overridden(symbol), *links.overrides(symbol)]


class _Ledger:
    def __init__(self, links: Links, inquiry: Inquiry, listed: Collection[LineKey]) -> None:
        self.account = Account()
        self._inquiry, self._listed = inquiry, listed
        self._own_lines = {(it.file_id, it.line) for it in inquiry.definitions}
        self._kin_lines = {(it.file_id, it.line) for it in inquiry.kin}
        self._proofs = Proofs(links, inquiry.name, inquiry.definitions, inquiry.kin, inquiry.references)
        self._families = {family_of(links.index.files[it.file_id]) for it in inquiry.definitions}
        near = {it.file_id for it in inquiry.definitions}.union(inquiry.near_files)
        near.update(it.file_id for found in inquiry.references for it in found.found if it.certainty == "resolved")
        self._judge = Judge(inquiry.name, inquiry.owners, near)

    def enter(self, holder: Holder) -> None:
        for line, start, offsets in holder.lines():
            key = holder.file.id, line
            if key in self._listed or key in self._own_lines:
                continue
            if key in self._kin_lines:
                mention = Mention(*key, offsets[0] - start, holder.kind_at(offsets[0]))
                self.account.mentions[key] = RankedMention(mention, KIN)
                continue
            meanings = self._proofs.on_line(holder, line, start, offsets) if self._inquiry.rules_out else {}
            if unexplained := [it for it in offsets if it not in meanings]:
                self.account.mentions[key] = self._likeliest(holder, line, start, unexplained)
            else:
                # Of `self.name = name`, the field says more than the parameter.
                self.account.elsewhere[key] = min(meanings.values(), key=lambda it: it.kind == "local")
        self.account.bound_files = self._proofs.bound_files

    def _likeliest(self, holder: Holder, line: int, start: int, offsets: list[int]) -> RankedMention:
        """The likeliest place on a line speaks for it."""
        is_foreign = bool(self._families) and family_of(holder.file) not in (None, *self._families)
        places = [
            RankedMention(
                Mention(holder.file.id, line, offset - start, kind := holder.kind_at(offset)),
                self._judge.of(holder, start, offset, kind, is_foreign),
            )
            for offset in offsets[:_JUDGED_PLACES]
        ]
        return max(places, key=lambda it: it.likelihood)
