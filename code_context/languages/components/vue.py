"""Vue's markup: interpolations, and directives whose values are code."""

import re

from code_context.facts.pairs import PairForm
from code_context.languages.components.markup import ComponentMarkup, MarkupAttribute, markup_or

_INTERPOLATION = re.compile(rb"((?:(?!\}\}(?!\})|\{\{).)*+)(\}\})?", re.DOTALL)
_LOOP = re.compile(rb"\s*+(?:\((?P<several>.*?)\)|(?P<one>.*?))\s(?:in|of)\s", re.DOTALL)
_DYNAMIC_ARGUMENT = re.compile(rb"\[([\w.$]+)\]")
_SAME_NAME = re.compile(rb"(?:v-bind)?:([A-Za-z_]\w*)")
_STATEMENTS = re.compile(rb";|^\s*if\b")
_OTHER_MARKUP = re.compile(rb"""\slang=["'](?!html)""")
_IN_STYLE = re.compile(rb"""v-bind\(\s*["']?([\w.$]+)""")
_SLOTS = (b"v-slot", b"#", b"slot-scope")
_HTML = frozenset(
    b"""a abbr address article aside audio b blockquote body button canvas caption circle cite code component dd del
    details dialog div dl dt em fieldset figcaption figure footer form g h1 h2 h3 h4 h5 h6 head header html i iframe
    image img input label legend li line link main map mark menu meta nav ol option output p path picture pre progress
    rect script search section select slot small source span strong style sub summary sup svg table tbody td template
    text textarea tfoot th thead time title tr transition u ul video br hr""".split()
)


class VueMarkup(ComponentMarkup):
    NEXT = markup_or(rb"\{\{")
    SHORTHANDS = tuple(PairForm(f'{it}%(key)s="%(value)s"', f"{it}%(key)s", is_recent=True) for it in (":", "v-bind:"))

    def is_component(self, tag: bytes) -> bool:
        return bool(tag) and tag not in _HTML and len(self.open_tags) > 1

    def is_raw(self, tag: bytes, attributes: bytes) -> bool:
        """At the top there is one template. The other blocks are scripts, styles, or a tool's own."""
        if len(self.open_tags) > 1:
            return super().is_raw(tag, attributes) or b" v-pre" in attributes
        return tag != b"template" or _OTHER_MARKUP.search(attributes) is not None

    def raw(self, tag: bytes, attributes: bytes, start: int, end: int) -> None:
        super().raw(tag, attributes, start, end)
        for bound in _IN_STYLE.finditer(self.source, start, end) if tag == b"style" else ():
            self.read(*bound.span(1))

    def expression(self, start: int) -> int:
        found = _INTERPOLATION.match(self.source, start)
        assert found
        if found[2]:
            self.read(*found.span(1))
            return found.end()
        self.give_up(start, min(found.end(), self.line_end(start)))
        return start

    def directives(self, attributes: list[MarkupAttribute]) -> None:
        """A loop's variables are seen by the element's other attributes, and a slot's only by its content."""
        for each in sorted(attributes, key=lambda it: (it.name != b"v-for", it.name.startswith(_SLOTS))):
            if each.name.startswith((b"v-", b":", b"@", *_SLOTS)):
                self._directive(each)

    def _directive(self, attribute: MarkupAttribute) -> None:
        name, source = attribute.name, self.source
        if argument := _DYNAMIC_ARGUMENT.search(source, *attribute.span):
            self.read(*argument.span(1))
        if attribute.value is None:
            if shorthand := _SAME_NAME.fullmatch(source, *attribute.span):
                self.read(*shorthand.span(1))
            return
        start, end = attribute.value
        if name == b"v-for" and (loop := _LOOP.match(source, start, min(end, start + 500))):
            self.read(loop.end(), end)
            self.declare("elements", *loop.span(loop.lastgroup or 0))
        elif name.startswith(_SLOTS):
            self.declare("unknown", start, end)
        elif name.startswith((b"@", b"v-on:")) and _STATEMENTS.search(source[start:end]):
            self.statement("read", start, end, b"{", b"};")
        else:
            self.read(start, end)
