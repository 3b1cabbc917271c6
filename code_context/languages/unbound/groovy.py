"""Read Groovy: types, methods, fields, a script's functions and closures, and Gradle's tasks."""

import re

from code_context import limits
from code_context.facts.declarations import FILE
from code_context.facts.kinds import Kind
from code_context.languages.unbound.lexing import WordScanner
from code_context.languages.unbound.words import vocabulary
from code_context.parsing.repairs import Span
from code_context.parsing.trees import TOO_DEEP, Unreadable

_WORDS = vocabulary()
_FLAGS = re.VERBOSE | re.DOTALL
_INERT = re.compile(
    rb"""(?P<comment> //[^\n]*+ | /\*.*?(?:\*/|\Z) | \A\#![^\n]*+ )
    | '''(?:\\.|[^\\])*?''' | '(?:[^'\\\n]|\\.)*+' | \$/.*?(?:/\$|\Z)
    | (?P<interpolating> \"\"\"(?:\\.|[^\\])*?\"\"\" | "(?:\$\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}|[^"\\\n]|\\.)*+" )
    | (?:(?<=[=~(,:\[])|(?<=[=~(,:\[][ ])|(?<=return[ ])) /(?:[^/\\\n]|\\.)++/""",
    _FLAGS,
)
_INTERPOLATED = re.compile(rb"(?<!\\)\$(?:\{((?:[^{}\n]|\{[^{}\n]*+\})*+)\}|(\w[\w.]*+))")

# A line break ends a statement, unless the one line cannot end or the next cannot start one.
_STATEMENT_END = re.compile(
    rb"[(\[{;] | (?:(?<=[^,=+&|?:.\s])|(?<=\+\+)) [ \t]*+\n\s*+ (?![{.?:]|(?:extends|implements|throws)\b)", _FLAGS
)
_COMMA = re.compile(rb"[(\[{,]")
_ANNOTATION = re.compile(rb"@(?!interface\b)[\w.]++\s*+")
_MODIFIERS = rb"(?:(?:public|protected|private|static|final|abstract|synchronized|transient|volatile|default)\s++)"
_NOT_TYPES = rb"(?!(?:return|new|throw|else|assert|import|package|in|case|println|print|if|for|while|switch)\b)"
_TYPE = _NOT_TYPES + rb"(?:[\w.]++(?:<[^=;(){}]*>)?(?:\[\])*+\s++)"
_NAME = rb"(?P<name>[A-Za-z_\x80-\xff][\w\x80-\xff]*+)"
_TYPE_HEAD = re.compile(
    rb"%s*+(?:sealed\s++)?(?P<what>class|@?interface|trait|enum|record)\s++%s" % (_MODIFIERS, _NAME)
)
_METHOD = re.compile(
    rb"(?P<typed>%s*+(?:<[^(){}]*?>\s*+)?%s?)(?:%s|(?P<title>'{3,}+))\s*+\(" % (_MODIFIERS, _TYPE, _NAME), _FLAGS
)
_BODY = re.compile(rb"\s*+(?:throws\s[\w\s.,]++)?\{")
_VARIABLE = re.compile(
    rb"(?P<typed>%s*+%s?)%s\s*+(?:(?P<value>=(?![=~]))\s*+(?P<closure>\{)?|\Z)" % (_MODIFIERS, _TYPE, _NAME)
)
_VARIANT = re.compile(rb"%s\s*+(?:[({,]|\Z)" % _NAME)
_TASK = re.compile(rb"""task[ ]++(?P<name>\w++)|tasks\.(?:register|create)\(["'](?P<quoted>\w++)["']""")
_KINDS: dict[bytes, Kind] = {
    b"class": "class", b"record": "class", b"interface": "interface", b"@interface": "interface", b"trait": "trait",
    b"enum": "enum",
}  # fmt: skip


class GroovyScanner(WordScanner):
    def scan(self) -> None:
        for token in _INERT.finditer(self.source):
            self.check_time()
            if token["comment"]:
                self.zones["comment"].append(token.span())
            else:
                self.quote(token.span(), _INTERPOLATED if token["interpolating"] else None)
        self._block(0, len(self.source), FILE, 0)
        self.record(_WORDS)

    def _block(self, start: int, end: int, parent: int, depth: int) -> None:
        """The top of a script, or the body of a type."""
        if depth > limits.SYNTAX_NESTING:
            raise Unreadable(TOO_DEEP)
        annotated_from = None
        for first, last in self.pieces(start, end, _STATEMENT_END):
            head = self._past_annotations(first, last)
            first = first if annotated_from is None else annotated_from
            annotated_from = first if head >= last else None
            if found := _TYPE_HEAD.match(self.code, head, last):
                self._type(found, (first, last), parent, depth)
            elif not (self._method(head, (first, last), parent) or self._variants(head, last, parent)):
                self._variable(head, (first, last), parent)

    def _past_annotations(self, offset: int, end: int) -> int:
        while found := _ANNOTATION.match(self.code, offset, end):
            offset = found.end()
            if self.code.startswith(b"(", offset):
                offset = self.past_space(self.past_brackets(offset))
        return offset

    def _type(self, head: re.Match[bytes], whole: Span, parent: int, depth: int) -> None:
        opening = self.code.find(b"{", head.end(), whole[1])
        signature = (head.start(), opening if opening >= 0 else whole[1])
        position = self.symbol(head.span("name"), _KINDS[head["what"]], whole, signature, parent)
        if opening >= 0:
            closing = whole[1] - 1 if self.code.endswith(b"}", 0, whole[1]) else whole[1]
            self._block(opening + 1, closing, position, depth + 1)

    def _variants(self, start: int, end: int, parent: int) -> bool:
        if parent == FILE or self.symbols[parent].kind != "enum" or not _VARIANT.match(self.code, start, end):
            return False
        for piece in self.pieces(start, end, _COMMA):
            if found := _VARIANT.match(self.code, self._past_annotations(*piece), piece[1]):
                self.symbol(found.span("name"), "variant", piece, piece, parent)
        return True

    def _method(self, start: int, whole: Span, parent: int) -> bool:
        if parent == FILE and (task := _TASK.match(self.source, start, whole[1])):
            self.symbol(task.span(task.lastgroup or 0), "function", whole, task.span())
            return True
        if not (found := _METHOD.match(self.code, start, whole[1])):
            return False
        head_end = min(self.past_brackets(found.end() - 1), whole[1])
        has_body = _BODY.match(self.code, head_end, whole[1]) is not None
        is_constructor = parent != FILE and found["name"] == self.symbols[parent].name.encode()
        # Without a type or a modifier, `name(...) { }` passes a closure to a call.
        if not (is_constructor or found["typed"]) or not (has_body or parent != FILE):
            return False
        if found["title"]:  # Spock names a test with a sentence.
            self.symbol((found.start("title") + 1, found.end("title") - 1), "test", whole, (start, head_end), parent)
        else:
            kind: Kind = "constructor" if is_constructor else "function" if parent == FILE else "method"
            self.symbol(found.span("name"), kind, whole, (start, head_end), parent)
        return True

    def _variable(self, start: int, whole: Span, parent: int) -> None:
        found = _VARIABLE.match(self.code, start, whole[1])
        if not found or not found["typed"] or (parent == FILE and not found["value"]):
            return
        kind: Kind = "variable" if parent == FILE else "field"
        if found["closure"] and parent == FILE:
            kind = "function"
        elif found["name"].isupper():
            kind = "constant"
        head_end = found.start("value") if found["closure"] else whole[1]
        self.symbol(found.span("name"), kind, whole, (start, head_end), parent)
