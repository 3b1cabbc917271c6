"""Thymeleaf: Spring's expressions in `th:` attributes, and inlined in text."""

import re

from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Space
from code_context.languages.templating.expressions import TemplateScanner, TemplateToken, in_context

_SIGN = re.compile(r"th[:-](?<=[\s-]th[:-])[a-z-]+\s*=\s*[\"']|xmlns:th\b|\[[\[(]\$\{")
_PIECE = re.compile(
    rb"""(?P<comment><!--(?!/\*/).*?(?:-->|\Z))
       | (?<=\s)(?:(?:th|layout):|data-th-)(?P<attribute>[\w:-]{1,60})\s*=\s*(?P<quoted>"[^"]*+"|'[^']*+')
       | \[[\[(](?P<inlined>[$*\#@|][^\[\n]*?(?:\[[^\[\]\n]*+\][^\[\n]*?)*?)[\])]\]""",
    re.VERBOSE | re.DOTALL,
)
_EXPRESSION = re.compile(rb"([$*])\{\{?((?:[^{}']++|'[^']*+'|\{[^{}]*+\})*+)(\})?")
_FRAGMENT = re.compile(rb"(?:^|~\{)\s*+([\w/-]++)(?:\.html)?\s*+(?:::|\}|$)")
_INSERTS = (b"insert", b"replace", b"include", b"decorate", b"decorator")
_TYPE = re.compile(rb"\s*+\(\s*+([\w.]+)\.(\w+)\s*+\)(?:\.(\w+))?")
_KEYWORDS = frozenset(b"and or not eq ne lt gt le ge div mod true false null new instanceof matches".split())


def is_thymeleaf(path: str, text: str) -> bool:
    return path.endswith((".html", ".htm", ".xhtml")) and _SIGN.search(text) is not None


class ThymeleafScanner(TemplateScanner):
    GETTERS = (b"get", b"is")

    def scan(self) -> None:
        for piece in _PIECE.finditer(self.source):
            if piece["comment"]:
                self.zones["comment"].append(piece.span())
                continue
            start, end = piece.span("inlined") if piece["inlined"] else (piece.start("quoted") + 1, piece.end() - 1)
            if piece["attribute"] in _INSERTS:
                for fragment in _FRAGMENT.finditer(self.source[start:end]):
                    name = self.spelling(fragment[1])
                    self.note_template(self.line_at(start + fragment.start(1)), name, f"{name}.html")
            for each in _EXPRESSION.finditer(self.source, start, end):
                if each[3]:
                    self._expression(self.tokens(*each.span(2)), is_selection=each[1] == b"*")
                else:
                    self.zones["unparsed"].append((each.start(), end))
        self.end_scan()

    def _expression(self, tokens: list[TemplateToken], is_selection: bool) -> None:
        """In a selection, `*{name}`, a bare name is a property of the form's object. Otherwise it is the model's."""
        read_to, is_utility = 0, False
        for before, token, after in in_context(tokens):
            if token.kind != "name" or token.span[0] < read_to:
                continue
            if token.text == b"T" and (named := _TYPE.match(self.source, token.span[1])):
                self._static(named)
                read_to = named.end()
            elif before == b".":
                if not is_utility:
                    self.member(UNKNOWN, token, after == b"(")
            elif before not in (b"#", b"@") and token.text not in _KEYWORDS and (is_selection or before == b"["):
                self.member(UNKNOWN, token, after == b"(")
            is_utility = before == b"#" and token.text not in (b"this", b"object", b"root")

    def _static(self, named: re.Match[bytes]) -> None:
        """`T(shop.Money).format`."""
        package = self.expression(e.Namespace(self.spelling(named[1])))
        holder = self.use_at(named.span(2), self.member_of(package, named[2], Space.TYPE), "type")
        if named[3]:
            is_called = self.source.startswith(b"(", named.end())
            self.use_at(named.span(3), self.member_of(holder, named[3], Space.ANY), "call" if is_called else "value")
