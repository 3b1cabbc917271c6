"""Astro: a script between dashes, then markup whose expressions may hold markup in turn."""

import re

from code_context.languages.components.markup import CODE_TOKEN, ComponentMarkup
from code_context.parsing.repairs import Span

_FRONT_MATTER = re.compile(rb"\s*+---(.*?)(?:\n---|\Z)", re.DOTALL)
_BEFORE_MARKUP = re.compile(rb"(?:[(\[{,?:&|=>]|\breturn|\*/)\s*\Z|\A\s*\Z")
_SIBLING = re.compile(rb"\s*+(?=<[A-Za-z!>])")
_LOOK_BACK = 200


class AstroMarkup(ComponentMarkup):
    _depth = 0  # How many expressions are open.

    def preamble(self) -> int:
        script = _FRONT_MATTER.match(self.source)
        if script is None:
            return 0
        self.keep(*script.span(1))
        self.write(min(script.end(1) + 1, len(self.source) - 1), b";" if script[0].endswith(b"\n---") else b"")
        return script.end()

    def is_raw(self, tag: bytes, attributes: bytes) -> bool:
        return super().is_raw(tag, attributes) or b" is:raw" in attributes

    def raw(self, tag: bytes, attributes: bytes, start: int, end: int) -> None:
        if not self._depth:
            super().raw(tag, attributes, start, end)

    def value(self, start: int) -> tuple[Span, int]:
        if not self.source.startswith(b"`", start):
            return super().value(start)
        end = self.past_backticks(start + 1)
        self.keep(start, end, b"[")
        self._end_expression(start, end)
        return (start, end), end

    def expression(self, start: int) -> int:
        """Markup inside it becomes an array of its own expressions, which so stay in the scope of the outer one."""
        self.insert(start, b"[")
        depth, position, kept_to = 1, start, start
        while token := CODE_TOKEN.search(self.source, position):
            position = token.end()
            if token[0] == b"{":
                depth += 1
            elif token[0] == b"}" and (depth := depth - 1) == 0:
                break
            elif token[0] == b"`":
                position = self.past_backticks(position)
            elif token[0] == b"<" and self._starts_markup(kept_to, token.start()):
                self.keep(kept_to, token.start())
                kept_to = position = self._elements(token.start())
        end = token.start() if token else kept_to
        self.keep(kept_to, end)
        self._end_expression(start, end)
        if token is None:
            self.give_up(end, len(self.source))
        return end + 1 if token else len(self.source)

    def _starts_markup(self, code_start: int, offset: int) -> bool:
        """Not a comparison, and not a type's arguments."""
        before = self.source[max(code_start, offset - _LOOK_BACK) : offset]
        return _BEFORE_MARKUP.search(before) is not None or b"//" in before.rstrip().rpartition(b"\n")[2]

    def _elements(self, start: int) -> int:
        self.insert(start, b"[")
        self._depth += 1
        end = self.scan(start, len(self.open_tags))
        while sibling := _SIBLING.match(self.source, end):
            end = self.scan(sibling.end(), len(self.open_tags))
        self._depth -= 1
        self.insert(end, b"]")
        return end

    def _end_expression(self, start: int, end: int) -> None:
        self.insert(end, b"]," if self._depth else b"];")
        if not self._depth:
            self.step("read", (start, end))
