"""The mentions that are as good as uses: names in strings, as mocks have them, and those whose definition is gone."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from code_context.analysis.accounts import Account, Inquiry, owner_name
from code_context.analysis.calls import CERTAIN, COMPOUND_NAME, LIKELY, UNLIKELY, Walk
from code_context.analysis.inherited import ancestors
from code_context.analysis.likelihood import KIN
from code_context.analysis.mentions import Mention, is_unproven
from code_context.languages.catalogue import LANGUAGES, conventions_of
from code_context.search import lookup
from code_context.store.index import SymbolRow

_QUOTED_NAME = re.compile(r"""["']((?:[\w/\\-]+(?:\.|::?|#|@))*)([\w$]+)["']""")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_REFLECTION = re.compile(
    r"patch|mock|spy|stub|[gs]etattr|hasattr|delattr|attrgetter|methodcaller|receive|expects|\bsend\b"
    r"|method\w*\(|invoke",
    re.IGNORECASE,
)
_READ_CHARACTERS = 2000
_MOST_LINES = 2000  # Further ones remain mentions.
_IMPORT_LINES = 100


class LooseUse(NamedTuple):
    file_id: int
    line: int
    doubt: int


class Gone(NamedTuple):
    """A definition that was removed, renamed or moved away."""

    path: str
    name: str
    holder: str | None


def in_strings(walk: Walk, account: Account, symbols: Sequence[SymbolRow]) -> Iterator[LooseUse]:
    """A dotted name counts unless it names something else. A bare one must be unmistakable, or used for reflection.

    The symbols share one name.
    """
    index, ids, name = walk.index, {it.id for it in symbols}, symbols[0].name
    is_unmistakable = COMPOUND_NAME.search(name) and {it.id for it in index.symbols_named(name)} <= ids
    is_top_level = any(not it.parent_id for it in symbols)
    holders = {owner for it in symbols for owner in it.qualified_name.split(".")[:-1]}
    quoted = [
        it.mention
        for it in account.mentions.values()
        if is_unproven(index, it.mention) and it.mention.kind != "template" and it.likelihood.points > 0
    ]
    for file_id, line, _, _ in quoted[:_MOST_LINES]:
        lines = walk.lines(file_id)
        for qualifier in _qualifiers(lines[line - 1], name):
            dotted = lookup.definitions(index, qualifier.replace(":", ".") + name) if qualifier else []
            # A call's arguments often stand on the lines after its name.
            call = _QUOTED.sub("", " ".join(lines[max(0, line - 3) : line])[-_READ_CHARACTERS:])
            if any(it.id in ids for it in dotted):
                yield LooseUse(file_id, line, CERTAIN)
            elif not dotted and is_unmistakable:
                yield LooseUse(file_id, line, LIKELY)
            elif not dotted and _REFLECTION.search(call) and (not qualifier or is_top_level):
                # `hasattr(thing, "close")` is worth a look, but is no ground to go on from.
                is_telling = qualifier or COMPOUND_NAME.search(name) or holders & set(re.findall(r"[\w$]+", call))
                yield LooseUse(file_id, line, LIKELY if is_telling else UNLIKELY)


def _qualifiers(line: str, name: str) -> list[str]:
    """What stands before the name, in each string that ends with it."""
    return [qualifier for qualifier, last in _QUOTED_NAME.findall(line[:_READ_CHARACTERS]) if last == name]


def inquiry_into(walk: Walk, gone: Sequence[Gone]) -> Inquiry:
    """They share one name."""
    homes = [file for it in gone if (file := walk.index.paths.get(it.path))]
    names = {it.holder for it in gone}
    holders = [it for file in homes for it in walk.symbols_in(file.id) if it.name in names]
    return Inquiry(
        name=gone[0].name,
        kin=_left_in_relatives(walk, gone[0].name, holders),
        owners={it.holder or owner_name(it.path, it.name) for it in gone},
        near_files={file.id for file in homes},
    )


def _left_in_relatives(walk: Walk, name: str, holders: list[SymbolRow]) -> list[SymbolRow]:
    """An override that keeps the old name is no longer called, and a base's member is no longer overridden."""
    if not holders:
        return []
    above = {each for holder in holders for each in ancestors(walk.links, holder)}
    members = [(it, holder) for it in walk.index.symbols_named(name) if (holder := walk.holder(it))]
    return [
        it for it, holder in members if holder in above or not set(holders).isdisjoint(ancestors(walk.links, holder))
    ]


def left_over(walk: Walk, account: Account, gone: Gone) -> Iterator[LooseUse]:
    """Lines of code that still hold such a name, where it is bound to nothing that exists."""
    files = walk.index.files
    in_code = [it for it in account.mentions.values() if files[it.mention.file_id].language in LANGUAGES]
    for mention, likelihood in in_code[:_MOST_LINES]:
        text = walk.lines(mention.file_id)[mention.line - 1][:_READ_CHARACTERS]
        is_written = mention.kind in ("code", "unparsed") or (
            mention.kind == "string" and any(it or _REFLECTION.search(text) for it in _qualifiers(text, gone.name))
        )
        is_bare = not re.search(rf"""(?:[.:"']|->){re.escape(gone.name)}\b""", text)
        if likelihood == KIN or (is_written and _may_mean(walk, mention, gone, is_bare)):
            is_certain = is_bare and mention.kind == "code" and _imports_its_home(walk, mention.file_id, gone)
            yield LooseUse(mention.file_id, mention.line, CERTAIN if is_certain else LIKELY)


def _imports_its_home(walk: Walk, file_id: int, gone: Gone) -> bool:
    home = None if gone.holder else walk.index.paths.get(gone.path)
    return home is not None and any(home.id in it.file_ids for it in walk.links.imports(file_id))


def _may_mean(walk: Walk, mention: Mention, gone: Gone, is_bare: bool) -> bool:
    """A plain word such as `get` is taken only in files that know where it was defined."""
    file = walk.index.files[mention.file_id]
    conventions = conventions_of(file.language)
    if gone.holder and is_bare and (file.path != gone.path or conventions.code.needs_receiver):
        return False
    if file.path == gone.path or COMPOUND_NAME.search(gone.name):
        return True
    folder, stem = posixpath.split(posixpath.splitext(gone.path)[0])
    if posixpath.dirname(file.path) == folder and conventions.imports.shares_package_scope:
        return True
    opening = "\n".join(walk.lines(file.id)[:_IMPORT_LINES])
    return any(home in opening for home in (gone.holder, stem, posixpath.basename(folder)) if home)
