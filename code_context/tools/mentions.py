"""How replies show the lines that hold a name without being references to it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, cast

from pydantic import PrivateAttr

from code_context.analysis.accounts import Account, LineKey, RankedMention
from code_context.analysis.links import Reference
from code_context.analysis.mentions import MentionKind
from code_context.analysis.proofs import family_of
from code_context.binding.results import Meaning
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.manifests import unreadable_manifests
from code_context.parsing.trees import INSTALL_EXTRA, NEEDS_EXTRA
from code_context.search import lookup
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.store.lines import LineReader
from code_context.tools.joined import JoinedFiles
from code_context.tools.replies import (
    AnyRow,
    FromProject,
    Item,
    Page,
    Record,
    Row,
    clip_line,
    counted,
    listing,
    paginate,
)
from code_context.tools.unsearched import not_searched

_CLOSING_CHARACTERS = 400  # Room for what is counted elsewhere, and what was not searched.
_LINE_CHARACTERS = 120
_LISTED_MEANINGS = 20
_SHOWN_MEANINGS = 4
_LISTED_FILES = 3
_FORETASTE = 8
_TOKENS_FOR_EACH_FORETASTE = 400
_LABELS: dict[MentionKind, str] = {
    "code": "code", "template": "templates", "string": "strings", "config": "config", "unparsed": "unparsed",
    "comment": "comments", "docs": "docs",
}  # fmt: skip


class ShownMention(FromProject):
    path: str
    line: int
    text: str
    kind: MentionKind
    _has_text: bool = PrivateAttr(True)  # In the text form. The others are only a path and a line there.

    def render(self) -> str:
        path = self.qualified(self.path)
        return f"  {path}\n    {self.line} {self.text}" if self._has_text else f" · {path} {self.line}"


class Elsewhere(Record):
    meaning: str
    lines: int


class Accounted(Record):
    """What a reply says of the lines that it does not list as uses."""

    mentions: list[ShownMention]
    mention_counts: dict[MentionKind, int]  # On all pages.
    omitted_mentions: int  # On later pages.
    likeliest_mentions: list[ShownMention]  # Ahead of their turn, if uses fill the first page.
    elsewhere: list[Elsewhere]
    unsearched: list[str]
    _unparsed: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def total_mentions(self) -> int:
        return sum(self.mention_counts.values())

    def mention_lines(self, *, has_heading: bool = True) -> list[str]:
        lines = mention_lines(self.mentions, "mentions" if has_heading else "")
        return lines + mention_lines(self.likeliest_mentions, "likeliest mentions")

    def later_mentions(self) -> str:
        """How many are still to come, with their kinds if none has been shown."""
        later = counted(self.omitted_mentions, "mention")
        if self.omitted_mentions < self.total_mentions:
            return later
        return f"{later} ({', '.join(f'{count} {_LABELS[kind]}' for kind, count in self.mention_counts.items())})"

    def last_words(self, nothing_more: str) -> list[str]:
        """`nothing_more` is the claim that the reply is whole, or "" while there are further pages."""
        lines = [elsewhere_line(self.elsewhere)] if self.elsewhere else []
        if self._unparsed:
            lines.append(unparsed_line(self._unparsed))
        ending = " ".join(filter(None, (nothing_more, not_searched(self.unsearched))))
        return [*lines, ending] if ending else lines


@dataclass(frozen=True, slots=True)
class MixedPage(Generic[AnyRow]):
    rows: list[AnyRow]
    omitted_rows: int
    mentions: list[ShownMention]
    omitted_mentions: int
    likeliest_mentions: list[ShownMention]
    span: range  # Its positions, counting the uses and then the mentions.
    next_cursor: str | None


def page_with_mentions(
    files: JoinedFiles,
    uses: Sequence[Item],
    mentions: Sequence[RankedMention],
    build: Callable[[Item], AnyRow],
    *,
    line_of: Callable[[Item], LineKey],
    limit: int,
    token_budget: int,
    cursor: str | None,
    reserved: int = 0,
    all_with_text: bool = False,
) -> MixedPage[AnyRow]:
    """One cursor goes through the uses and then the mentions."""
    rows_of = [mention_rows(it.index, all_with_text=all_with_text) for it in files.snapshots]
    early = [] if cursor else _likeliest(mentions, token_budget)

    def mention_row(ranked: RankedMention) -> ShownMention:
        project, file_id = files.split(ranked.mention.file_id)
        own = ranked._replace(mention=ranked.mention._replace(file_id=file_id))
        return files.labelled(rows_of[project](own), project)

    def identity(position: int) -> object:
        file_id, line = line_of(uses[position]) if position < len(uses) else mentions[position - len(uses)].mention[:2]
        return files.file(file_id).path, line

    page: Page[Row] = paginate(
        range(len(uses) + len(mentions)),
        lambda position: build(uses[position]) if position < len(uses) else mention_row(mentions[position - len(uses)]),
        identity=identity,
        limit=limit,
        token_budget=token_budget,
        cursor=cursor,
        reserved=reserved + min(_CLOSING_CHARACTERS, token_budget) + len(early) * 2 * _LINE_CHARACTERS,
    )
    end = len(uses) + len(mentions) - page.omitted
    shown = [it for it in page.rows if isinstance(it, ShownMention)]
    return MixedPage(
        rows=cast("list[AnyRow]", page.rows[: len(page.rows) - len(shown)]),
        omitted_rows=max(0, len(uses) - end),
        mentions=shown,
        omitted_mentions=min(page.omitted, len(mentions)),
        likeliest_mentions=[] if shown else list(map(mention_row, early)),
        span=range(end - len(page.rows), end),
        next_cursor=page.next_cursor,
    )


def mention_rows(index: Index, *, all_with_text: bool = False) -> Callable[[RankedMention], ShownMention]:
    lines = LineReader(index)

    def row(ranked: RankedMention) -> ShownMention:
        file_id, line, column, kind = ranked.mention
        text = clip_line(lines.line(file_id, line), _LINE_CHARACTERS, column)
        shown = ShownMention(path=index.files[file_id].path, line=line, text=text, kind=kind)
        shown._has_text = all_with_text or ranked.likelihood.is_likely
        return shown

    return row


def foretaste(index: Index, mentions: Sequence[RankedMention], token_budget: int) -> list[ShownMention]:
    return list(map(mention_rows(index), _likeliest(mentions, token_budget)))


def _likeliest(mentions: Sequence[RankedMention], token_budget: int) -> list[RankedMention]:
    """A template that uses a name matters more than its hundredth use in a test, so a few need not wait for a page."""
    most = min(_FORETASTE, token_budget // _TOKENS_FOR_EACH_FORETASTE)
    return [it for it in mentions[:most] if it.likelihood.is_likely]


def mention_lines(mentions: Sequence[ShownMention], heading: str) -> list[str]:
    """The likely ones under their files, then a line for each kind of the rest."""
    lines = [heading] if mentions and heading else []
    for path, rows in _grouped((it for it in mentions if it._has_text), _shown_path).items():
        alike = _grouped(sorted(rows, key=lambda it: it.line), lambda it: it.text)
        lines += [f"  {path}", *(f"    {_numbers(same)} {text}" for text, same in alike.items())]
    for label, rows in _grouped((it for it in mentions if not it._has_text), lambda it: _LABELS[it.kind]).items():
        places = (f"{path} {_numbers(in_file)}" for path, in_file in _grouped(rows, _shown_path).items())
        lines.append(f"  {label}: {' · '.join(places)}")
    return lines


def kind_counts(mentions: Iterable[RankedMention]) -> dict[MentionKind, int]:
    return dict(Counter(it.mention.kind for it in mentions).most_common())


def meanings(index: Index, account: Account, asked: Sequence[SymbolRow]) -> list[Elsewhere]:
    """The commonest first. A last row sums up a long tail, so that the counts always add up."""
    counts = account.meanings().most_common()
    symbols = {it.symbol_id: index.symbol(it.symbol_id) for it, _ in counts if it.symbol_id}
    names = Counter(it.qualified_name for it in (*asked, *symbols.values()))

    def described(meaning: Meaning) -> str:
        if symbol := symbols.get(meaning.symbol_id):
            is_clear = names[symbol.qualified_name] == 1 and symbol.parent_id
            return symbol.qualified_name if is_clear else lookup.address(index, symbol)
        if meaning.kind == "local":
            return "a local"
        return f"the module {meaning.name}" if meaning.kind == "module" else f"a library's {meaning.name or 'name'}"

    rows = sorted(((described(meaning), lines) for meaning, lines in counts), key=lambda it: (-it[1], it[0]))
    found = [Elsewhere(meaning=meaning, lines=lines) for meaning, lines in rows[:_LISTED_MEANINGS]]
    if tail := rows[_LISTED_MEANINGS:]:
        found.append(Elsewhere(meaning=counted(len(tail), "other thing"), lines=sum(lines for _, lines in tail)))
    return found


def meanings_in_other(snapshot: Snapshot, account: Account, asked: Sequence[SymbolRow] = ()) -> list[Elsewhere]:
    found = meanings(snapshot.index, account, asked)
    return [Elsewhere(meaning=f"{it.meaning} (in {snapshot.project.id})", lines=it.lines) for it in found]


def broken_manifests(index: Index, symbols: Iterable[SymbolRow]) -> list[str]:
    """For `unsearched`: the lines are still shown, but fewer of them are resolved."""
    families = {family_of(index.files[it.file_id]) for it in symbols}
    languages = [name for name, language in LANGUAGES.items() if language.rules.family in families]
    broken = {it.path: it for it in index.cached(with_problems)}
    found = {file for language in languages for file in unreadable_manifests(broken, language)}
    return [f"{file.path}: {file.problem}" for file in broken.values() if file in found][:_LISTED_FILES]


def with_problems(index: Index, _other: object) -> list[FileRow]:
    return [file for file in index.files.values() if file.problem]


def doubtful_files(mentions: Iterable[RankedMention], uses: Iterable[Reference] = ()) -> set[int]:
    """Those with lines that a better parse might have resolved."""
    file_ids = {it.mention.file_id for it in mentions if it.mention.kind in ("unparsed", "code")}
    return file_ids | {it.file_id for it in uses if it.certainty == "possible"}


def unparsed_files(index: Index, file_ids: Iterable[int]) -> dict[str, str]:
    """Those that are in a language that is read, but where that failed; for each, what went wrong."""
    errors = index.error_lines
    files = sorted((index.files[it] for it in file_ids), key=lambda it: it.path)
    return {
        file.path: file.problem or f"line {errors[file.id]}"
        for file in files
        if file.language in LANGUAGES and (file.problem or file.id in errors)
    }


def unparsed_line(causes: Mapping[str, str]) -> str:
    notes = [f"{path} ({'no grammar' if why == NEEDS_EXTRA else why})" for path, why in causes.items()]
    remedy = f"; for the missing grammars, {INSTALL_EXTRA}" if NEEDS_EXTRA in causes.values() else ""
    return f"not wholly parsed, so definitions and uses there may be missed: {listing(notes, _LISTED_FILES)}{remedy}"


def elsewhere_line(rows: list[Elsewhere]) -> str:
    first, *others = rows[:_SHOWN_MEANINGS]
    parts = [f"{counted(first.lines, 'line')} {'means' if first.lines == 1 else 'mean'} {first.meaning}"]
    parts += [f"{it.lines} {it.meaning}" for it in others]
    if rest := sum(it.lines for it in rows[_SHOWN_MEANINGS:]):
        parts.append(f"{rest} something else")
    return f"elsewhere: {', '.join(parts)}"


def _shown_path(row: ShownMention) -> str:
    return row.qualified(row.path)


def _numbers(rows: Iterable[ShownMention]) -> str:
    return ", ".join(map(str, sorted(it.line for it in rows)))


def _grouped(rows: Iterable[ShownMention], key: Callable[[ShownMention], str]) -> dict[str, list[ShownMention]]:
    groups: dict[str, list[ShownMention]] = {}
    for each in rows:
        groups.setdefault(key(each), []).append(each)
    return groups
