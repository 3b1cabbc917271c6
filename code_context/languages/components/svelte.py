"""Svelte: expressions and blocks in braces, stores that are read with `$`, and runes."""

import re

from tree_sitter import Node

from code_context.facts.declarations import Declaration
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.facts.pairs import PairForm
from code_context.languages.components.markup import ComponentMarkup, MarkupAttribute
from code_context.languages.components.walker import ComponentWalker
from code_context.parsing.repairs import Span
from code_context.parsing.walker import parts

_BLOCK = re.compile(rb"\s*([#:@/])(else\s+if|[a-z]+)\b")
_AS = re.compile(rb"\sas\s+(?!const\b)")
_KEY = re.compile(rb"[\w\]}]\s*(\()")
_SETTLED = re.compile(rb"\s(then|catch)(?:\s|$)")
_SNIPPET = re.compile(rb"\s*([\w$]+)\s*(?:<[^(]*>)?\((.*)\)", re.DOTALL)
_IN_QUOTES = {quote: re.compile(rb"[%b{]|\Z" % quote) for quote in (b'"', b"'")}
_NAMES_A_FUNCTION = re.compile(rb"(?:use|transition|in|out|animate):([\w.$]+)")
_SHORTHAND = re.compile(rb"(?:bind|class|style|let):([\w$]+)$")
_PASSING_RUNES = (b"$state", b"$state.raw", b"$derived", b"$bindable")


class SvelteMarkup(ComponentMarkup):
    SHORTHANDS = (
        *ComponentMarkup.SHORTHANDS,
        *(PairForm(f"{it}:%(key)s={{%(value)s}}", f"{it}:%(key)s") for it in ("bind", "class", "style")),
    )

    def value(self, start: int) -> tuple[Span, int]:
        """Quoted text may hold expressions, and those may hold the same quotes."""
        special = _IN_QUOTES.get(self.source[start : start + 1])
        if self.source.startswith(b"{", start) and self._follows_let(start):
            end = self.closing_brace(start + 1) or start + 1
            self.declare("unknown", start + 1, end)
            return (start, end), end + 1
        if special is None:
            return super().value(start)
        position = start + 1
        while (found := special.search(self.source, position)) and found[0] == b"{":
            position = self.expression(found.end())
        end = found.end() if found else position
        return (start, end), end

    def _follows_let(self, start: int) -> bool:
        return re.search(rb"\slet:[\w$]+=\Z", self.source[max(0, start - 60) : start]) is not None

    def directives(self, attributes: list[MarkupAttribute]) -> None:
        for each in attributes:
            if function := _NAMES_A_FUNCTION.match(self.source, *each.span):
                self.read(*function.span(1))
            elif each.value is None and (shorthand := _SHORTHAND.match(self.source, *each.span)):
                if each.name.startswith(b"let:"):
                    self.declare("unknown", *shorthand.span(1))
                else:
                    self.read(*shorthand.span(1))

    def expression(self, start: int) -> int:
        end = self.closing_brace(start)
        if end is None:
            self.give_up(start, self.line_end(start))
            return self.line_end(start)
        block = _BLOCK.match(self.source, start, end)
        if block is None:
            self.read(start, end)
            return end + 1
        sign, word, start = block[1], block[2], block.end()
        if sign in b":/":
            self.step("close")
        if word == b"snippet" and sign == b"#":
            self._snippet(start, end)
        elif sign != b"/":
            if sign != b"@":
                self.step("open")
            self._block(word, start, end)
        return end + 1

    def _block(self, word: bytes, start: int, end: int) -> None:
        source = self.source
        if word == b"each" and (separator := _AS.search(source, start, end)):
            key = _KEY.search(source, separator.end(), end)
            self.read(start, separator.start())
            self.declare("elements", separator.end(), key.start(1) if key else end)
            if key:
                self.read(key.start(1), end)
        elif word == b"await" and (settled := _SETTLED.search(source, start, end)):
            self.read(start, settled.start())
            self.declare("awaited" if settled[1] == b"then" else "unknown", settled.end(), end)
        elif word in (b"then", b"catch"):
            self.declare("unknown", start, end)
        elif word == b"const" and (equals := source.rfind(b"=", start, _end_of_pattern(source, start, end))) > 0:
            self.read(equals + 1, end)
            self.declare("itself", start, equals)
        else:
            self.read(start, end)

    def _snippet(self, start: int, end: int) -> None:
        header = _SNIPPET.match(self.source, start, end)
        if header:
            self.declare("unknown", *header.span(1))
        self.step("open")
        if header:
            self.declare("unknown", *header.span(2))


def _end_of_pattern(source: bytes, start: int, end: int) -> int:
    """Just past the first `=` that is in no brackets."""
    depth = 0
    for offset in range(start, end):
        if source[offset] in b"[{":
            depth += 1
        elif source[offset] in b"]}":
            depth -= 1
        elif source[offset] == ord("=") and not depth:
            return offset + 1
    return start


class SvelteWalker(ComponentWalker):
    def name(self, node: Node, space: Space = Space.VALUE) -> Expr:
        name = self.text(node)
        if not name.startswith(b"$") or self.is_declared(name):
            return super().name(node, space)
        store = name[1:]
        if self.variable_named(store):
            self.local_offsets[store].append(node.start_byte + 1)
        elif self.is_declared(store):
            self.use_inside(node, 1, store, self.lookup(store))
        self.last_use = None
        return UNKNOWN  # What a store holds, or a rune.

    def on_call_expression(self, node: Node) -> Expr:
        function = node.children[0]
        if function.end_byte - function.start_byte < 20 and self.text(function) in _PASSING_RUNES:
            self.take_expected()
            given = [self.typed(each) for each in parts(node.child_by_field_name("type_arguments"))]
            return next(iter(given + self.values(node.child_by_field_name("arguments"))), UNKNOWN)
        return super().on_call_expression(node)

    def after_scripts(self) -> None:
        """Before runes, a property was an exported variable."""
        super().after_scripts()
        for position, each in enumerate(self.declarations[: len(self.definitions)]):
            if "exported" in each.flags:
                self.add(Declaration(each.name, "import", self.instance, (), self.declared(position)))
