"""The files that are named after a definition, and the imports that spell their paths."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context.analysis.links import Links
from code_context.analysis.renames.kindred import Kindred, declaration_of
from code_context.analysis.renames.records import NameSite, Texts, renaming_of
from code_context.analysis.renames.spellings import restyled, words_of
from code_context.facts.kinds import TYPE_KINDS
from code_context.search.text import candidates
from code_context.store.index import FileRow, SymbolRow


class Move(NamedTuple):
    symbol: SymbolRow
    file: FileRow
    new_path: str
    is_safe: bool  # All that names its path can be mended.


def moves_of(links: Links, kindred: Kindred, new: str) -> list[Move]:
    moves = (_move_of(links, member, new) for member in kindred.members)
    return list({it.file.id: it for it in moves if it and it.new_path != it.file.path}.values())


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _move_of(links: Links, symbol: SymbolRow, new: str) -> Move | None:
    file = links.index.files[symbol.file_id]
    renaming, stem = renaming_of(file), stem_of(file.path)
    around = links.index.symbol(symbol.parent_id).kind if symbol.parent_id else None
    if renaming.imports_by_path:
        is_named_after = around is None and words_of(stem) == words_of(symbol.name)
        is_usual = stem == renaming.file_stem(symbol.name)
        new_stem = renaming.file_stem(new) if is_usual else restyled(stem, symbol.name, new)
        is_safe = True
    else:
        is_outermost = around in (None, "namespace", "module")
        is_named_after = symbol.kind in TYPE_KINDS and is_outermost and stem == renaming.file_stem(symbol.name)
        new_stem = renaming.file_stem(new)
        rules = links.plain().rules(declaration) if (declaration := declaration_of(links, symbol)) else None
        # A header has a source file beside it, and a build that names both.
        is_safe = rules is not None and rules.publishes and not rules.has_tags
    if not is_named_after or not new_stem:
        return None
    path = PurePosixPath(file.path)
    return Move(symbol, file, str(path.with_name(new_stem + path.name.removeprefix(stem))), is_safe)


def path_sites(links: Links, texts: Texts, move: Move) -> Iterator[NameSite]:
    """A path that a file imports means the same wherever that file quotes it, as in a test's mock."""
    stem = stem_of(move.file.path)
    for file in candidates(links.index, [[stem]], None):
        paths = {it.text for it in links.imports(file.id) if move.file.id in it.file_ids and stem_of(it.text) == stem}
        for path in paths:
            to_stem = 1 + len(path.encode()) - len(path.rpartition("/")[2].encode())
            for quoted in re.finditer(rb"""(["'`])%b\1""" % re.escape(path.encode()), links.index.utf8(file.id)):
                spot = texts.place(file.id, quoted.start() + to_stem)
                yield NameSite(spot, len(stem.encode()), stem_of(move.new_path), "import")
