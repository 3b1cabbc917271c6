"""Where a name is written as a whole word, as `git grep -w` sees it, and in what kind of text."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from code_context import cancellation
from code_context.languages.catalogue import is_unbound
from code_context.languages.templates import is_template
from code_context.parsing.zones import Zones
from code_context.search.text import FileFilter, candidates
from code_context.search.trigrams import WORD_BYTES
from code_context.store.index import FileRow, Index

# "unparsed" is a file or a stretch that no grammar read; "code" was read, but says nothing of what the name means.
MentionKind = Literal["code", "template", "string", "config", "unparsed", "comment", "docs"]

_PROSE_FILE = re.compile(r"(^|/)(LICEN[CS]E|COPYING|NOTICE|PKG-INFO)(-[A-Z\d.-]+)?$")
_DOCS_FOLDER = re.compile(r"(^|/)docs/")


class Mention(NamedTuple):
    file_id: int
    line: int
    column: int  # In bytes, from 0.
    kind: MentionKind


class Holder:
    """A file that holds a name."""

    def __init__(self, index: Index, file: FileRow, data: bytes, offsets: list[int]) -> None:
        self._index, self.file, self.data, self._offsets = index, file, data, offsets

    def lines(self) -> Iterator[tuple[int, int, list[int]]]:
        """For each line with the name: its number, its offset in the file, and the offsets of the name."""
        data, line, start, end = self.data, 1, 0, -1
        found: list[int] = []
        for offset in self._offsets:
            if offset > end:
                if found:
                    yield line, start, found
                line += data.count(b"\n", start, offset)
                start, end, found = data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset), []
                end = len(data) if end < 0 else end
            found.append(offset)
        yield line, start, found

    @cached_property
    def zones(self) -> Zones | None:
        """None unless its syntax was read."""
        packed = self._index.zones(self.file.id)
        return Zones(packed) if packed else None

    def kind_at(self, offset: int) -> MentionKind:
        if self.zones:
            return self.zones.at(offset) or "code"
        return self._kind_of_file

    @cached_property
    def _kind_of_file(self) -> MentionKind:
        file = self.file
        if file.role == "translation":
            return "string"
        if file.language in ("markdown", "rst"):
            return "docs"
        if is_template(file.path):
            return "docs" if _DOCS_FOLDER.search(file.path) else "template"
        if file.role == "docs" or file.path.endswith(".txt") or _PROSE_FILE.search(file.path):
            return "docs"
        is_data = file.role == "config" or file.language in ("json", "yaml", "toml", "ini", "xml")
        return "config" if is_data else "unparsed"


def holders(index: Index, name: str, keeps: FileFilter = None) -> Iterator[Holder]:
    """Production code first."""
    word = name.encode(errors="replace")
    for file in candidates(index, [[name]], keeps, whole_words=True) if word else ():
        cancellation.check()
        data = index.utf8(file.id)
        if offsets := whole_words(data, word):
            yield Holder(index, file, data, offsets)


def written(index: Index, name: str, keeps: FileFilter = None) -> Iterator[Mention]:
    """Every place, whatever the name means there."""
    for holder in holders(index, name, keeps):
        for line, start, offsets in holder.lines():
            yield from (Mention(holder.file.id, line, offset - start, holder.kind_at(offset)) for offset in offsets)


def is_unproven(index: Index, mention: Mention) -> bool:
    """Whether it stands where no name is bound, so that it may reach any definition."""
    if mention.kind == "code":
        return is_unbound(index.files[mention.file_id].language)
    return mention.kind in ("string", "config", "template", "unparsed")


def whole_words(data: bytes, word: bytes) -> list[int]:
    offsets = []
    start = data.find(word)
    while start >= 0:
        end = start + len(word)
        is_joined = (start and data[start - 1] in WORD_BYTES) or (end < len(data) and data[end] in WORD_BYTES)
        if not is_joined:
            offsets.append(start)
        start = data.find(word, start + 1)
    return offsets
