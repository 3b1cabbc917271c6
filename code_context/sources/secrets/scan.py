"""Find where in a text to look closer, in linear time and at the speed of a DFA. Patterns are in RE2's syntax."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import re2

from code_context.sources.secrets.kinds import TextKind, kind_of
from code_context.sources.secrets.values import Span


class ScannedText:
    def __init__(self, path: str, characters: str) -> None:
        self.characters = characters
        # One byte for each character, so that positions in both are the same.
        self.ascii = characters.encode("ascii", "replace")
        self._path = path

    @cached_property
    def kind(self) -> TextKind:
        return kind_of(self._path)


class SignScanner:
    """One pattern, compiled on first use."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def spans(self, text: ScannedText) -> Iterator[Span]:
        return (found.span() for found in self._compiled.finditer(text.ascii))

    @cached_property
    def _compiled(self) -> "re2._Regexp":
        return re2.compile(self._pattern.encode(), _options())


class Signs:
    """Several patterns, all tried in one pass."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns

    def found_in(self, text: ScannedText) -> list[str]:
        return [self._patterns[position] for position in sorted(self._compiled.Match(text.ascii) or ())]

    @cached_property
    def _compiled(self) -> re2.Set:
        compiled = re2.Set.SearchSet(_options())
        for pattern in self._patterns:
            compiled.Add(pattern.encode())
        compiled.Compile()
        return compiled


def _options() -> re2.Options:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.never_capture = True
    return options
