"""Account for every line that holds a name as a whole word.

The text comes first and the resolver second, so whatever the resolver misses is still shown. Each line is one of:

- a definition that was asked about, or a reference to it, which the caller lists;
- elsewhere, if each place where it has the name is proven to mean something else;
- a mention, which is all the rest.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context.analysis.calls import is_constructor
from code_context.analysis.likelihood import KIN, Judge, Likelihood
from code_context.analysis.links import Links, Reference, References
from code_context.analysis.mentions import Holder, Mention, holders
from code_context.binding.results import Meaning
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.languages.catalogue import LANGUAGES
from code_context.search import lookup
from code_context.search.text import FileFilter
from code_context.sources.roles import ROLE_ORDER
from code_context.store.index import FileRow, Index, SymbolRow

LineKey = tuple[int, int]  # A file's id, and a line.
_Proofs = dict[tuple[int, int], Meaning]  # In one file, by line and column.

# Files that are bound only to shorten the mentions. Past this many, their lines stay mentions.
_MOST_EXTRA_FILES = 200
# With no better sign, this many of the mentions that are written as code count as likely.
_FEW_MENTIONS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class Sought:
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
    ) -> "Sought":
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
    def undefined(cls, index: Index, text: str) -> "Sought":
        """A name as it was typed, which has no known definition."""
        query = lookup.parse_symbol(text)
        owners = query.qualifiers[-1:]
        homes = {it.file_id for it in index.symbols_named_any(list(owners))}
        return cls(name=query.name, owners=owners, near_files=homes, rules_out=False)


class RankedMention(NamedTuple):
    mention: Mention
    name: str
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


def account_for(links: Links, sought: Sought, listed: Collection[LineKey], keeps: FileFilter = None) -> Account:
    """Sort the lines that hold the name, apart from its definitions and those that the caller has `listed`."""
    ledger = _Ledger(links, sought, listed)
    for holder in holders(links.index, sought.name, keeps):
        ledger.enter(holder)
    return ledger.account


def references_in(found: References) -> Iterator[Reference]:
    for each in (found.found, found.inherited, found.overriding, found.misfits):
        yield from each


def owner_name(path: str, qualified_name: str) -> str:
    """The type that holds a definition, or else its file's name."""
    return qualified_name.rpartition(".")[0].rpartition(".")[2] or PurePosixPath(path).stem


def family_of(file: FileRow) -> str | None:
    """Files of one family can use each other's definitions."""
    return LANGUAGES[file.language].rules.family if file.language in LANGUAGES else None


def _relatives(links: Links, symbol: SymbolRow) -> list[SymbolRow]:
    if is_constructor(symbol):
        return links.counterparts(symbol)  # A subclass's need not agree with it.
    return [*links.counterparts(symbol), *links.overridden(symbol), *links.overrides(symbol)]


class _Ledger:
    def __init__(self, links: Links, sought: Sought, listed: Collection[LineKey]) -> None:
        self.account = Account()
        self._links, self._sought, self._listed = links, sought, listed
        index = links.index
        self._own_lines = {(it.file_id, it.line) for it in sought.definitions}
        self._kin_lines = {(it.file_id, it.line) for it in sought.kin}
        self._ours = {it.id for it in (*sought.definitions, *sought.kin)}
        self._namesakes: dict[LineKey, list[SymbolRow]] = {}
        for each in index.symbols_named(sought.name):
            if each.id not in self._ours:
                self._namesakes.setdefault((each.file_id, each.line), []).append(each)
        uses = [it for found in sought.references for it in references_in(found)]
        self._proofs = self._resolvers_proofs(uses)
        self._families = {family_of(index.files[it.file_id]) for it in sought.definitions}
        self._namesake_families = {family_of(index.files[file_id]) for file_id, _ in self._namesakes}
        self._is_local = bool(sought.definitions) and all(
            it.parent_id and index.symbol(it.parent_id).kind in CALLABLE_KINDS and it.kind in CALLABLE_KINDS
            for it in sought.definitions
        )
        near = {it.file_id for it in sought.definitions} | {it.file_id for it in uses if it.certainty == "resolved"}
        self._judge = Judge(sought.name, sought.owners, near.union(sought.near_files))

    def _resolvers_proofs(self, uses: list[Reference]) -> dict[int, _Proofs]:
        """A use that one definition's search ruled out may still be another's."""
        doubtful = {(it.file_id, it.line, it.column) for it in uses}
        asked = {it.id for it in self._sought.definitions}
        proofs: dict[int, _Proofs] = {}
        for each in (it for found in self._sought.references for it in found.elsewhere):
            if (each.file_id, each.line, each.column) not in doubtful and each.meaning.symbol_id not in asked:
                proofs.setdefault(each.file_id, {})[each.line, each.column] = each.meaning
        return proofs

    def enter(self, holder: Holder) -> None:
        file = holder.file
        lines = [
            (line, start, offsets)
            for line, start, offsets in holder.lines()
            if (file.id, line) not in self._listed and (file.id, line) not in self._own_lines
        ]
        proofs = self._proofs.get(file.id, {})
        sorted_lines = [(line, start, *self._sort(holder, line, start, it, proofs)) for line, start, it in lines]
        in_code = {line for line, _, _, left in sorted_lines if any(holder.kind_at(it) == "code" for it in left)}
        if in_code and (more := self._further_proofs(holder, in_code)):
            proofs = more | proofs
            sorted_lines = [(line, start, *self._sort(holder, line, start, it, proofs)) for line, start, it in lines]
        for line, start, meaning, left in sorted_lines:
            if meaning and not left:
                self.account.elsewhere[file.id, line] = meaning
            else:
                self.account.mentions[file.id, line] = self._mention(holder, line, start, left)

    def _sort(
        self, holder: Holder, line: int, start: int, offsets: list[int], proofs: _Proofs
    ) -> tuple[Meaning | None, list[int]]:
        """What the name means on a line, and the places there that nothing explains."""
        key = holder.file.id, line
        if key in self._kin_lines or not self._sought.rules_out:
            return None, offsets
        meaning, left = None, []
        for offset in offsets:
            if proof := proofs.get((line, offset - start)):
                meaning = meaning or proof
            else:
                left.append(offset)
        for namesake in self._namesakes.get(key, ()):
            meaning = Meaning("definition", symbol_id=namesake.id)
            if left:
                left.remove(next((it for it in left if holder.kind_at(it) == "code"), left[0]))
        return meaning, left

    def _further_proofs(self, holder: Holder, lines: set[int]) -> _Proofs:
        """For code that the search for references does not look at, since it cannot use the definition."""
        family, name = family_of(holder.file), self._sought.name
        is_unseen = self._is_local or family not in self._families
        if not (self._sought.rules_out and is_unseen and family in self._namesake_families):
            return {}
        if self.account.bound_files >= _MOST_EXTRA_FILES:
            return {}
        self.account.bound_files += 1
        return {
            (it.line, it.column): Meaning("definition", symbol_id=it.target_ids[0])
            for it in self._links.uses_in_file(holder.file.id, lines)
            if it.name == name and it.certainty == "resolved" and self._ours.isdisjoint(it.target_ids)
        }

    def _mention(self, holder: Holder, line: int, start: int, offsets: list[int]) -> RankedMention:
        """The likeliest place on a line speaks for it."""
        file, best = holder.file, None
        is_foreign = bool(self._families) and family_of(file) not in (None, *self._families)
        for offset in offsets[:_FEW_MENTIONS]:
            kind = holder.kind_at(offset)
            is_kin = (file.id, line) in self._kin_lines
            likelihood = KIN if is_kin else self._judge.of(holder, start, offset, kind, is_foreign)
            if best is None or likelihood > best.likelihood:
                best = RankedMention(Mention(file.id, line, offset - start, kind), self._sought.name, likelihood)
        assert best
        return best
