"""Django's templates, Jinja and Twig: `{{ expression }}`, `{% tag %}` and `{# comment #}`."""

import re
from collections import Counter
from itertools import takewhile

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Space
from code_context.languages.templates import TEMPLATE_NAME
from code_context.languages.templating.expressions import NO_TOKEN, TemplateScanner, TemplateToken, in_context

# What files of these kinds are rendered from keeps their suffix. Source code and Markdown are better read as such.
_RENDERED = re.compile(r"\.(?:html?(?:-\w+)?|xhtml|txt|json|xml|ya?ml|csv|svg|ics|eml|mjml|tex|tpl|tmpl|conf|kml)$")
_IN_TEMPLATES = re.compile(r"(?<![^/])(?:[\w-]*templates?|views|jinja2?)/")
_IN_DOCS = re.compile(r"(?<![^/])docs?/")
_TAG_SIGN = re.compile(r"\{%[-+~]?\s*[a-z]\w*\s")
_VARIABLE_SIGN = re.compile(r"\{\{-?\s*[A-Za-z_]")
_GO_OR_MUSTACHE = re.compile(r"\{\{[-~]?\s*(?:[.$/>^]|#\w|(?:end|else)\s*-?\}\}|(?:define|template|include) )")

# No piece runs past the start of the next, so one that is left open costs only itself.
_PIECE = re.compile(
    rb"""\{(?: (?P<comment>\#(?:(?!\{\#|\#\}).)*+\#\})
             | (?P<opening>%|\{(?![{%\#]))[-+~]?
               (?P<code>(?: [^{}%"']++ | "[^"\n]*+" | '[^'\n]*+' | \{(?![{%])(?:[^{}]++|\{[^{}]*+\})*+\}
                          | (?!%\}|\}\}|\{[{%]). )*+)
               (?P<closing>[%}]\})? )""",
    re.VERBOSE | re.DOTALL,
)
_END_OF = {tag: re.compile(rb"\{%[-+~]?\s*end" + tag + rb"\b[^{}]*\}|\Z") for tag in (b"comment", b"verbatim", b"raw")}
_KEYWORDS = frozenset(
    b"""and or not in is if else as with without only true false none null True False None reversed recursive by
    ignore missing context import matches starts ends silent""".split()
)
# The template's own objects.
_PROVIDED = frozenset(b"forloop loop block self _self csrf_token".split())
_WITHOUT_EXPRESSIONS = frozenset(b"block autoescape templatetag else empty plural spaceless lorem debug".split())
_STANDARD_TAGS = frozenset(
    b"""if elif elseif for set with include extends import from embed use macro call do print url static trans
    translate blocktrans blocktranslate firstof cycle now regroup ifchanged widthratio csrf_token""".split()
)
_NAME_A_TEMPLATE = (b"include", b"extends", b"import", b"from", b"embed", b"use")
_FIELD_NAME = re.compile(rb"""name=(?<=\sname=)["'](\w+)["']""")
_CONTROLS = (b"<input", b"<select", b"<textarea")
_LONGEST_TAG = 500
_COMPOUND = re.compile(rb"[A-Za-z\d]_[A-Za-z\d]|[a-z][A-Z]")


def is_jinja(path: str, text: str) -> bool:
    """A tag is sign enough in a page. Many languages write `{{ a }}`, so that counts only among templates."""
    if not _RENDERED.search(path) or "{" not in text:
        return False
    folder = _IN_TEMPLATES.search(path)
    if folder is None or _IN_DOCS.search(path, 0, folder.start()):
        return path.endswith((".html", ".htm")) and _TAG_SIGN.search(text) is not None
    return bool(_TAG_SIGN.search(text) or (_VARIABLE_SIGN.search(text) and not _GO_OR_MUSTACHE.search(text)))


class JinjaScanner(TemplateScanner):
    def scan(self) -> None:
        self._scopes: list[list[bytes]] = []  # The variables of each open loop and macro.
        self._locals = Counter[bytes]()
        self._assigned: set[bytes] = set()  # These stay mentions, since they often feed an included template.
        position = 0
        while piece := _PIECE.search(self.source, position):
            self._form_fields(position, piece.start())
            position = piece.end()
            if piece["comment"]:
                self.zones["comment"].append(piece.span())
            elif piece["closing"] != (b"%}" if piece["opening"] == b"%" else b"}}"):
                self.zones["unparsed"].append(piece.span())
            elif piece["opening"] == b"{":
                self._expression(self.tokens(*piece.span("code")))
            elif tokens := self.tokens(*piece.span("code")):
                position = self._tag(tokens[0], tokens[1:], position)
        self._form_fields(position, len(self.source))
        self.end_scan()

    def _form_fields(self, start: int, end: int) -> None:
        """A control that is written by hand is named after the form's field that reads it."""
        for field in _FIELD_NAME.finditer(self.source, start, end):
            tag = self.source.rfind(b"<", max(0, field.start() - _LONGEST_TAG), field.start())
            if tag >= 0 and self.source.startswith(_CONTROLS, tag) and _COMPOUND.search(field[1]):
                self.use_at(field.span(1), self.member_of(UNKNOWN, field[1]))

    def _tag(self, tag: TemplateToken, rest: list[TemplateToken], end: int) -> int:
        """Gives the offset to go on from."""
        name = tag.text
        if name in _END_OF and (closing := _END_OF[name].search(self.source, end)):
            if name == b"comment":
                self.zones["comment"].append((end, closing.start()))
            return closing.end()
        if name == b"for":
            variables = list(takewhile(lambda it: it.text != b"in", rest))
            self._expression(rest[len(variables) :])
            self._open_scope(variables)
        elif name == b"macro":
            self._assigned.update(each.text for each in rest[:1])
            self._open_scope([it for before, it, _ in in_context(rest) if before in (b"(", b",")])
        elif name in (b"endfor", b"endmacro"):
            self._locals.subtract(self._scopes.pop() if self._scopes else ())
        elif name == b"load":
            self._load(rest)
        elif name in (b"filter", b"apply"):
            self._expression([NO_TOKEN._replace(text=b"|"), *rest])
        elif name not in _WITHOUT_EXPRESSIONS and not name.startswith(b"end"):
            if name not in _STANDARD_TAGS and tag.kind == "name":
                self._helper(tag, Space.TAG)
            if name in _NAME_A_TEMPLATE and rest and rest[0].kind == "string":
                self._link(rest.pop(0))
            if name in (b"set", b"from"):
                self._assigned.update(each.text for each in takewhile(lambda it: it.text != b"=", rest))
            self._expression(rest)
        return end

    def _open_scope(self, variables: list[TemplateToken]) -> None:
        names = [each for each in variables if each.kind == "name"]
        for each in names:
            self.local_at(each.span)
        self._scopes.append([each.text for each in names])
        self._locals.update(self._scopes[-1])

    def _load(self, words: list[TemplateToken]) -> None:
        """`{% load library other %}` or `{% load helper other from library %}`."""
        names = [each for each in words if each.kind == "name"]
        if len(names) > 2 and names[-2].text == b"from":
            for each in names[:-2]:
                self._helper(each, Space.TAG)
            names = names[-1:]
        for each in names:
            library = self.spelling(each.text)
            self.import_at(each.span[0], library, self.expression(e.Imported(library)))

    def _link(self, string: TemplateToken) -> None:
        written = self.spelling(string.text[1:-1])
        self.note_template(self.line_at(string.span[0]), written, written)

    def _helper(self, name: TemplateToken, space: Space) -> None:
        """A tag or a filter is in the space of tags, and a function in that of values."""
        self.use_at(name.span, self.expression(e.Name(self.spelling(name.text), FILE, space)), "call")

    def _expression(self, tokens: list[TemplateToken]) -> None:
        is_provided = is_test = False
        for before, token, after in in_context(tokens):
            name = token.text
            if token.kind == "string" and TEMPLATE_NAME.fullmatch(name[1:-1]):
                self._link(token)
            elif token.kind != "name":
                continue
            elif before == b".":
                if not is_provided:
                    self.member(UNKNOWN, token, after == b"(")
            elif name not in _KEYWORDS and (before == b"|" or is_test):
                self._helper(token, Space.TAG)
            elif name not in _KEYWORDS and name not in _PROVIDED:
                self._variable(before, token, after)
            if before != b".":
                is_provided = name in _PROVIDED and not self._locals[name]
            is_test = name == b"is" or (is_test and name == b"not")

    def _variable(self, before: bytes, token: TemplateToken, after: bytes) -> None:
        name = token.text
        if after == b"=" or before == b"as":
            self._assigned.add(name)
        elif after == b":" and before in (b"{", b",", b"("):
            return  # A key or a label.
        elif self._locals[name]:
            self.local_at(token.span)
        elif name in self._assigned:
            return
        elif after == b"(":
            self._helper(token, Space.VALUE)
        elif _COMPOUND.search(name):
            # The view may have passed it under the name that it has in the code. Of a plain word that says too little.
            self.anything_named(token)


class TwigScanner(JinjaScanner):
    GETTERS = (b"get", b"is", b"has")
