"""The elements of an XML file, with the places of their attributes and text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from code_context import limits
from code_context.parsing.repairs import Span
from code_context.parsing.trees import Unreadable

_MARKUP = re.compile(
    rb"""(?P<comment><!--.*?-->) | <!\[CDATA\[(?P<data>.*?)\]\]> | <\?[^<>]*+>
    | <!DOCTYPE[^<>\[]*+(?:\[[^\]]*+\]\s*+)?> | (?P<text>[^<]++)
    | <(?P<closes>/?)(?P<tag>[\w:.-]++)
      (?P<attributes>(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+(?P<empty>/?)>
    """,
    re.VERBOSE | re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"""([\w:.-]++)\s*+=\s*+(["'])\s*+(.*?)\2""", re.DOTALL)


@dataclass(slots=True)
class XmlElement:
    tag: str
    opening: Span
    end: int
    attributes: dict[str, Span] = field(default_factory=dict)
    content: "list[XmlElement | Span]" = field(default_factory=list)  # Its children, and the text between them.


def read_elements(source: bytes, check_time: Callable[[], None]) -> tuple[list[XmlElement], list[Span]]:
    """The top-level elements, and all the comments."""
    document = XmlElement("", (0, 0), len(source))
    around, comments, offset = [document], [], 0
    while offset < len(source):
        check_time()
        token = _MARKUP.match(source, offset)
        if not token or (token["closes"] and token["tag"].decode() != around[-1].tag):
            raise _broken(source, offset)
        offset = token.end()
        if token.lastgroup == "comment":
            comments.append(token.span())
        elif token.lastgroup in ("text", "data"):
            around[-1].content.append(token.span(token.lastgroup))
        elif token["closes"]:
            around.pop().end = offset
        elif token["tag"]:
            attributes = {it[1].decode(): it.span(3) for it in _ATTRIBUTE.finditer(source, *token.span("attributes"))}
            element = XmlElement(token["tag"].decode(), token.span(), offset, attributes)
            around[-1].content.append(element)
            if not token["empty"]:
                around.append(element)
            if len(around) > limits.SYNTAX_NESTING:
                raise Unreadable(f"its elements are nested more than {limits.SYNTAX_NESTING} deep")
    if around[-1] is not document:
        raise _broken(source, around[-1].opening[0])
    return children_of(document), comments


def children_of(element: XmlElement) -> list[XmlElement]:
    return [each for each in element.content if isinstance(each, XmlElement)]


def _broken(source: bytes, offset: int) -> Unreadable:
    line = source.count(b"\n", 0, offset) + 1
    return Unreadable(f"the XML is not well formed at line {line}")
