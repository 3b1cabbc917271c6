"""What templates' expressions share: dotted names, on values of which nothing is known."""

import re
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.parsing import zones
from code_context.parsing.repairs import Span
from code_context.parsing.scanning import Scanner

_TOKEN = re.compile(
    rb"""(?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+') | (?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*) | \d\w*
       | \|\| | [=!<>]= | \.\. | \S""",
    re.VERBOSE | re.DOTALL,
)


class TemplateToken(NamedTuple):
    kind: str  # "name", "string", or "" for a sign or a number.
    text: bytes
    span: Span


NO_TOKEN = TemplateToken("", b"", (0, 0))


class TemplateScanner(Scanner):
    GETTERS: ClassVar[tuple[bytes, ...]] = ()  # The prefixes of the methods that `a.b` calls.

    def tokens(self, start: int, end: int) -> list[TemplateToken]:
        self.check_time()
        return [TemplateToken(it.lastgroup or "", it[0], it.span()) for it in _TOKEN.finditer(self.source, start, end)]

    def member(self, receiver: Expr, name: TemplateToken, is_called: bool) -> None:
        self.use_at(name.span, self.member_of(receiver, name.text, Space.ANY), "call" if is_called else "value")
        for prefix in self.GETTERS:
            getter = prefix + name.text[:1].upper() + name.text[1:]
            self.use_at(name.span, self.member_of(receiver, getter, Space.ANY), "call", stands_for=getter)

    def anything_named(self, name: TemplateToken) -> None:
        self.use_at(name.span, self.expression(e.Loose(self.member_of(UNKNOWN, name.text, Space.ANY))))

    def end_scan(self) -> None:
        """All is template but the locals, whose places are proof, and what could not be read."""
        places = [(offset, offset + len(name)) for name, offsets in self.local_offsets.items() for offset in offsets]
        self.zones["template"] = zones.around([*places, *self.zones["unparsed"]], len(self.source))


def in_context(tokens: list[TemplateToken]) -> Iterator[tuple[bytes, TemplateToken, bytes]]:
    """Each token, between the text of its neighbours."""
    texts = [b"", *(each.text for each in tokens), b""]
    return zip(texts, tokens, texts[2:], strict=False)
