"""Go through a component's markup. Each expression becomes a statement, and the steps say how to walk those."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from typing import ClassVar, Literal, NamedTuple

from code_context.facts.pairs import PairForm
from code_context.parsing.regions import Regions
from code_context.parsing.repairs import Span

# "read" evaluates an expression. The next four declare variables: for its elements, for what it awaits, for itself,
# or for values that are unknown. "open" and "close" bound their scope. An "attribute" belongs to the last "tag".
Action = Literal["read", "elements", "awaited", "itself", "unknown", "open", "close", "tag", "closing tag", "attribute"]

VOID_ELEMENTS = frozenset(b"area base br col embed hr img input link meta param source track wbr".split())
_NO_SPAN = (0, 0)
_MARKUP = rb"(?P<comment><!--.*?(?:-->|\Z))|<(?P<slash>/?)(?P<tag>[A-Za-z][\w.:-]*|(?=>))"
_ATTRIBUTE = re.compile(rb"""\s*+(?:(?P<end>/?>|(?=<)|\Z)|(?=\{)|(?P<name>[^\s"'<>/={]++)(?P<equals>\s*=\s*)?|.)""")
_VALUE = re.compile(rb""""([^"]*+)"|'([^']*+)'|((?:[^\s>/]|/(?!>))*+)""")
_DATA = re.compile(rb"""\btype=["'][^"']*(?:json|template|importmap)""")
_STRINGS = rb"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_REGEX = rb"(?<=[(,=:])\s?/(?![/*>])(?:[^/\\\n]|\\.){1,200}+/"
CODE_TOKEN = re.compile(rb"%b|%b|[{}`]|<(?=[A-Za-z>!])" % (_STRINGS, _REGEX), re.DOTALL)
_IN_BACKTICKS = re.compile(rb"(?:[^`\\$]++|\\.|\$(?!\{))*+(`|\$\{)?", re.DOTALL)
_NOT_BRACKETS = re.compile(rb"%b|%b|[^()\[\]{}\"'/]++|." % (_STRINGS, _REGEX), re.DOTALL)


class MarkupStep(NamedTuple):
    action: Action
    span: Span = _NO_SPAN


class MarkupAttribute(NamedTuple):
    name: bytes
    span: Span
    value: Span | None


def markup_or(opening: bytes) -> re.Pattern[bytes]:
    """Finds the next comment, tag or expression."""
    return re.compile(_MARKUP + b"|" + opening, re.DOTALL)


class ComponentMarkup(Regions, ABC):
    NEXT: ClassVar[re.Pattern[bytes]] = markup_or(rb"\{")
    SHORTHANDS: ClassVar[tuple[PairForm, ...]] = (PairForm("%(key)s={%(value)s}", "{%(key)s}"),)

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.steps: list[MarkupStep] = []
        self.attribute_spans: list[Span] = []  # With their values.
        self.has_setup = False
        self.open_tags: list[bytes] = []
        self._open_counts = Counter[bytes]()
        # The tree spans the file, since that is the component's definition.
        self.insert(0, b";")
        self.scan(self.preamble())
        self.insert(len(source.rstrip()), b";")

    def preamble(self) -> int:
        """Read what comes before the markup, and give its end."""
        return 0

    @abstractmethod
    def expression(self, start: int) -> int:
        """Read what follows an opening brace, and give the offset after the closing one."""

    def value(self, start: int) -> tuple[Span, int]:
        """An attribute's value without its quotes, and its end."""
        if self.source.startswith(b"{", start):
            end = self.expression(start + 1)
            return (start, end), end
        value = _VALUE.match(self.source, start)
        assert value
        return value.span(value.lastindex or 0), value.end()

    def directives(self, attributes: list[MarkupAttribute]) -> None:
        """Read those of an element that are more than attributes."""

    def is_component(self, tag: bytes) -> bool:
        return tag[:1].isupper() or b"." in tag

    def is_raw(self, tag: bytes, attributes: bytes) -> bool:
        """Whether an element holds no markup."""
        return tag in (b"script", b"style")

    def raw(self, tag: bytes, attributes: bytes, start: int, end: int) -> None:
        if tag == b"script" and not _DATA.search(attributes):
            self.keep(start, end, after=b";")
            self.has_setup = self.has_setup or re.search(rb"\ssetup\b", attributes) is not None

    # Markup

    def scan(self, position: int, depth: int | None = None) -> int:
        """To the end; or with `depth`, until no more than that many elements are open."""
        while found := self.NEXT.search(self.source, position):
            if found["comment"]:
                self.comments.append(found.span())
                position = found.end()
            elif found["tag"] is None:
                position = self.expression(found.end())
            else:
                position = self._closing_tag(found) if found["slash"] else self._opening_tag(found)
            if depth is not None and len(self.open_tags) <= depth:
                return position
        return len(self.source)

    def _opening_tag(self, found: re.Match[bytes]) -> int:
        tag, position, attributes = found["tag"], found.end(), list[MarkupAttribute]()
        self.open_tags.append(tag)
        self._open_counts[tag] += 1
        self.step("open")
        while (part := _ATTRIBUTE.match(self.source, position)) and part["end"] is None:
            position, value = part.end(), None
            if part["equals"] or (not part["name"] and self.source.startswith(b"{", position)):
                value, position = self.value(position)
            self.attribute_spans.append((part.start("name") if part["name"] else part.end(), position))
            if part["name"]:
                attributes.append(MarkupAttribute(part["name"], part.span("name"), value))
        position = part.end() if part else position
        if self.is_component(tag):
            self.step("tag", found.span("tag"))
            for each in attributes:
                self.step("attribute", each.span)
        self.directives(attributes)
        if tag in VOID_ELEMENTS or self.source.endswith(b"/>", 0, position):
            self._close(tag)
        elif self.is_raw(tag, written := self.source[found.end() : position]):
            end = self.source.find(b"</" + tag, position)
            self.raw(tag, written, position, len(self.source) if end < 0 else end)
            return len(self.source) if end < 0 else end
        return position

    def _closing_tag(self, found: re.Match[bytes]) -> int:
        if self._open_counts[found["tag"]]:
            if self.is_component(found["tag"]):
                self.step("closing tag", found.span("tag"))
            self._close(found["tag"])
        return self.source.find(b">", found.end(), found.end() + 200) + 1 or found.end()

    def _close(self, tag: bytes) -> None:
        """With any elements inside it that need no closing tag."""
        while self.open_tags:
            self._open_counts[closed := self.open_tags.pop()] -= 1
            self.step("close")
            if closed == tag:
                return

    # Code

    def step(self, action: Action, span: Span = _NO_SPAN) -> None:
        self.steps.append(MarkupStep(action, span))

    def read(self, start: int, end: int) -> None:
        """As the items of an array, which may be none, or be spread."""
        self.statement("read", start, end, b"[", b"];")

    def declare(self, action: Action, start: int, end: int) -> None:
        """Patterns, which are written as a function's parameters are."""
        self.statement(action, start, end, b"(", b")=>0;")

    def statement(self, action: Action, start: int, end: int, before: bytes, after: bytes) -> None:
        """An open bracket is kept out, since it would take the statements after it with it."""
        brackets = b"".join(it for it in _NOT_BRACKETS.findall(self.source, start, end) if it in b"()[]{}")
        if any(brackets.count(opening) != brackets.count(closing) for opening, closing in (b"()", b"[]", b"{}")):
            self.give_up(start, end)
        else:
            self.keep(start, end, before, after)
            self.step(action, (start, end))

    def closing_brace(self, position: int) -> int | None:
        """The offset of the brace that ends the code at `position`."""
        depth = 1
        while token := CODE_TOKEN.search(self.source, position):
            position = token.end()
            if token[0] == b"{":
                depth += 1
            elif token[0] == b"}" and (depth := depth - 1) == 0:
                return token.start()
            elif token[0] == b"`":
                position = self.past_backticks(position)
        return None

    def past_backticks(self, position: int) -> int:
        while (text := _IN_BACKTICKS.match(self.source, position)) and text[1] == b"${":
            closing = self.closing_brace(text.end())
            position = len(self.source) if closing is None else closing + 1
        return text.end() if text else position
