"""Names that no link holds: those in strings, as mocks have them, and those whose definition is gone."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from code_context.analysis import statements
from code_context.analysis.calls import CERTAIN, COMPOUND_NAME, LIKELY, UNLIKELY, FileFilter, Walk
from code_context.languages.catalogue import LANGUAGES
from code_context.search import lookup
from code_context.store.index import FileRow, SymbolRow

_QUOTED_NAME = re.compile(r"""["']((?:[\w/\\-]+(?:\.|::?|#|@))*)([\w$]+)["']""")
_REFLECTION = re.compile(
    r"patch|mock|spy|stub|[gs]etattr|hasattr|delattr|attrgetter|methodcaller|receive|expects|\bsend\b"
    r"|method\w*\(|invoke",
    re.IGNORECASE,
)
_MOST_LINES = 2000
_IMPORT_LINES = 100
_SEARCH_COST = 5  # One text search, in files bound.
_EXPLICIT_RECEIVER = ("python", "javascript", "typescript", "tsx", "go", "rust", "php")


class TextFinder(Protocol):
    """Gives file ids and lines."""

    def ending_strings(self, names: Sequence[str], keeps: FileFilter) -> list[tuple[int, int]]:
        """Where one of the names is, or ends, a quoted name such as "shop.cart.total"."""

    def holding(self, name: str, keeps: FileFilter) -> list[tuple[int, int]]: ...


class Mention(NamedTuple):
    file_id: int
    line: int
    name: str
    doubt: int


class Gone(NamedTuple):
    """A definition that was removed, renamed or moved away."""

    path: str
    name: str
    holder: str | None


def in_strings(walk: Walk, finder: TextFinder, symbols: list[SymbolRow]) -> Iterator[Mention]:
    """A dotted name counts unless it names something else. A bare one must be unmistakable, or used for reflection."""
    index, ids, names = walk.index, {it.id for it in symbols}, {it.name for it in symbols}
    unmistakable = {it for it in names if COMPOUND_NAME.search(it) and {s.id for s in index.symbols_named(it)} <= ids}
    top_level = {it.name for it in symbols if not it.parent_id}
    holders = {owner for it in symbols for owner in it.qualified_name.split(".")[:-1]}
    places = finder.ending_strings(sorted(names), _may_name_code)
    walk.unexamined += len({file_id for file_id, _ in places[_MOST_LINES:]})
    for file_id, line in places[:_MOST_LINES]:
        lines = walk.lines(file_id)
        for qualifier, name in _QUOTED_NAME.findall(lines[line - 1][:2000]):
            if name not in names:
                continue
            named = (
                {it.id for it in lookup.definitions(index, qualifier.replace(":", ".") + name)} if qualifier else None
            )
            # A call's arguments often stand on the lines after its name.
            statement = statements.code_of(" ".join(lines[max(0, line - 3) : line])[-2000:])
            if named and named & ids:
                yield Mention(file_id, line, name, CERTAIN)
            elif not named and name in unmistakable:
                yield Mention(file_id, line, name, LIKELY)
            elif not named and _REFLECTION.search(statement) and (not qualifier or name in top_level):
                # `hasattr(thing, "close")` is worth a look, but is no ground to go on from.
                is_telling = qualifier or COMPOUND_NAME.search(name) or holders & statements.free_names(statement)
                yield Mention(file_id, line, name, LIKELY if is_telling else UNLIKELY)


def _may_name_code(file: FileRow) -> bool:
    return file.role in ("source", "test", "example", "config")


def left_over(walk: Walk, finder: TextFinder, gone: Gone) -> Iterator[Mention]:
    """Lines of code that still hold such a name, where it is bound to nothing that exists."""
    suspects: dict[int, list[int]] = {}
    for file_id, line in finder.holding(gone.name, lambda file: file.language in LANGUAGES):
        text = walk.lines(file_id)[line - 1][:2000]
        dotted = [name for qualifier, name in _QUOTED_NAME.findall(text) if qualifier or _REFLECTION.search(text)]
        is_written = gone.name in (*statements.NAME.findall(statements.code_of(text)), *dotted)
        if (
            is_written
            and not text.lstrip().startswith(statements.COMMENT_STARTS)
            and _may_mean(walk, file_id, text, gone)
        ):
            suspects.setdefault(file_id, []).append(line)
    most = max(0, walk.budget)
    walk.unexamined += max(0, len(suspects) - most)
    walk.budget -= min(most, len(suspects)) + _SEARCH_COST
    for file_id, lines in list(suspects.items())[:most]:
        links = walk.links.uses_in_file(file_id, set(lines))
        bound = {it.line for it in links if (it.name, it.certainty) == (gone.name, "resolved")}
        bound |= {it.line for it in walk.symbols_in(file_id) if it.name == gone.name}
        unbound = [line for line in lines if line not in bound]
        doubt = CERTAIN if _imports_from_its_home(walk, file_id, unbound, gone) else LIKELY
        yield from (Mention(file_id, line, gone.name, doubt) for line in unbound)


def _imports_from_its_home(walk: Walk, file_id: int, lines: list[int], gone: Gone) -> bool:
    home = None if gone.holder else walk.index.paths.get(gone.path)
    imports = [it.line for it in walk.links.imports(file_id) if home and home.id in it.file_ids]
    return any(line in statements.statement_at(walk.lines(file_id), first) for first in imports for line in lines)


def _may_mean(walk: Walk, file_id: int, line: str, gone: Gone) -> bool:
    """A plain word such as `get` is taken only in files that know where it was defined."""
    file = walk.index.files[file_id]
    is_bare = not re.search(rf"""(?:[.:"']|->){re.escape(gone.name)}\b""", line)
    if gone.holder and is_bare and (file.path != gone.path or file.language in _EXPLICIT_RECEIVER):
        return False
    if file.path == gone.path or COMPOUND_NAME.search(gone.name):
        return True
    folder, stem = posixpath.split(posixpath.splitext(gone.path)[0])
    homes = {gone.holder, stem, posixpath.basename(folder)} - {None, ""}
    is_near = posixpath.dirname(file.path) == folder and file.language in ("go", "java", "kotlin", "csharp", "php")
    return is_near or any(home in text for text in walk.lines(file.id)[:_IMPORT_LINES] for home in homes if home)
