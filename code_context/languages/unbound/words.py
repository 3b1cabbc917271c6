"""Where nothing is bound, each word of the code may mean any definition of that name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Space
from code_context.facts.uses import Use
from code_context.parsing import zones
from code_context.parsing.recorder import Recorder
from code_context.parsing.repairs import Span
from code_context.parsing.walker import Walker

NAME = r"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
HYPHENATED = rf"{NAME}(?:-\w++)*"
VARIABLE = rf"(?:(?<=\$)|(?<=\$\{{)){NAME}"  # After `$`, a hyphen ends the name.


class Vocabulary(NamedTuple):
    """How a language writes names."""

    word: re.Pattern[bytes]  # Its one group takes part if the word is written as a call.
    ignores_case: bool


def vocabulary(word: str = NAME, call: str = r"(?=\()", *, ignores_case: bool = False) -> Vocabulary:
    """`call` is tried at the end of each word."""
    return Vocabulary(re.compile(rf"(?<![\w\x80-\xff])(?:{word})({call})?".encode()), ignores_case)


def record_words(recorder: Recorder, words: Vocabulary, inert: Iterable[Span], extents: Sequence[Span]) -> None:
    """Record each word that is neither `inert` nor a definition's name. `extents` are the symbols', in order."""
    source, uses = recorder.source, recorder.uses
    defining = {span[:2] for span in recorder.name_spans()}
    # The name is in the listing already, so one expression serves every use.
    anything = recorder.expression(e.Loose(recorder.member_of(UNKNOWN, b"", Space.ANY)))
    owners, owner, owned_until = _owners(extents, len(source)), FILE, 0
    line, line_start, line_end = 0, 0, -1
    for start, end in zones.around(inert, len(source)):
        for word in words.word.finditer(source, start, end):
            offset, name = word.start(), word[0]
            while offset > line_end:
                line, line_start = line + 1, line_end + 1
                line_end = source.find(b"\n", line_start) % (len(source) + 1)  # The last line ends with the source.
            while offset >= owned_until:
                owner, owned_until = next(owners)
            if (line, column := offset - line_start) not in defining:
                uses[name].append(Use(line, column, len(name), "call" if word.lastindex else "value", anything, owner))
    if words.ignores_case:
        _list_spellings(recorder)


def _owners(extents: Sequence[Span], length: int) -> Iterator[tuple[int, int]]:
    """For each stretch of the source in turn: the innermost symbol around it, and where the stretch ends."""
    around = [(FILE, length)]
    for position, (start, end) in enumerate(extents):
        while len(around) > 1 and around[-1][1] <= start:
            yield around.pop()
        yield around[-1][0], start
        around.append((position, end))
    yield from reversed(around)


def _list_spellings(recorder: Recorder) -> None:
    for name in map(recorder.spelling, recorder.uses):
        if name != (folded := name.lower()):
            recorder.alias(folded, name)
            recorder.register("respelt", folded)


class WordWalker(Walker):
    """It reads the text and not the tree, so a syntax error hides no use."""

    WORDS: ClassVar[Vocabulary]

    def walk(self, root: Node) -> None:
        record_words(self, self.WORDS, self.inert, [each.node.byte_range for each in self.definitions])

    def salvage(self, root: Node) -> None:
        """Nothing was passed over."""
