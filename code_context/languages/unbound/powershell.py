"""Read PowerShell: functions at any depth, classes, enums, a script's variables, and Pester's tests."""

import re

from code_context import limits
from code_context.facts.declarations import FILE
from code_context.facts.kinds import Kind
from code_context.languages.unbound.lexing import WordScanner
from code_context.languages.unbound.words import HYPHENATED, VARIABLE, vocabulary
from code_context.parsing.repairs import Span
from code_context.parsing.trees import TOO_DEEP, Unreadable

WORDS = vocabulary(f"{VARIABLE}|{HYPHENATED}", r"(?=[\s;()])", ignores_case=True)

_FLAGS = re.IGNORECASE | re.VERBOSE | re.DOTALL
_SUBEXPRESSION = rb"\$\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_INERT = re.compile(
    rb"""`. | (?P<comment> <\#.*?(?:\#>|\Z) | (?<![\w/\\$-])\#[^\n]*+ )
    | (?P<verbatim> @'[ \t]*\n.*?(?:(?<=\n)'@|\Z) | '(?:[^']|'')*+' )
    | (?P<expanding> @"[ \t]*\n.*?(?:(?<=\n)"@|\Z) | "(?:`.|""|%s|[^"])*+" )"""
    % _SUBEXPRESSION,
    _FLAGS,
)
_EXPANDED = re.compile(rb"(?<!`)(%s|\$[\w:]++)" % _SUBEXPRESSION)

_NAME = rb"(?:(?:global|script|local|private):)?(?P<name>[\w\x80-\xff][\w\x80-\xff.-]*+)"
_HEAD = re.compile(
    rb"""(?:^|(?<=[;{}\]]))[ \t]*+ (?P<head>
      (?P<what>function|filter|workflow|configuration|class|enum) [ \t]++ %s (?:\s*+:[^{}\n]++)?
    | (?:Describe|Context|It) [ \t]++ (?:-Name[ ]++)? (?P<title>'{3,}+) [^{}()\n]*+ )\s*+(?=[({])
    | ^(?P<assigned>\$(?:(?:global|script):)?(?P<variable>\w++))[ \t]*+="""
    % _NAME,
    _FLAGS | re.MULTILINE,
)
_STATEMENT_END = re.compile(rb"[(\[{;]|(?<=[^,|`=+\s])[ \t]*+\n\s*+(?!\{)")
_MEMBER = re.compile(rb"(?:(?:static|hidden)\s++)*+(?:\$(?P<field>\w++)|(?P<name>\w++)\s*+(?P<call>\()?)", _FLAGS)
_BEFORE_TYPE = re.compile(rb"(?:(?:static|hidden)\s++)*+(?=\[)", _FLAGS)
_KINDS: dict[bytes, Kind] = {b"class": "class", b"enum": "enum"}


class PowerShellScanner(WordScanner):
    def scan(self) -> None:
        for token in _INERT.finditer(self.source):
            self.check_time()
            if token["comment"]:
                self.zones["comment"].append(token.span())
            elif token.lastgroup:
                self.quote(token.span(), _EXPANDED if token["expanding"] else None)
        self._assigned: set[bytes] = set()
        self._block(0, len(self.source), FILE, 0)
        self.record(WORDS)

    def _block(self, offset: int, end: int, parent: int, depth: int) -> None:
        if depth > limits.SYNTAX_NESTING:
            raise Unreadable(TOO_DEEP)
        while head := _HEAD.search(self.code, offset, end):
            self.check_time()
            if head["variable"]:
                self._variable(head, end, parent)
                offset = head.end()
                continue
            opening = self._body_after(head.end(), end)
            if opening < 0:
                offset = head.end()
                continue
            offset = min(self.past_brackets(opening), end)
            whole, signature = (head.start("head"), offset), (head.start("head"), opening)
            kind: Kind = "test" if head["title"] else _KINDS.get(head["what"].lower(), "function")
            name = (head.start("title") + 1, head.end("title") - 1) if head["title"] else head.span("name")
            position = self.symbol(name, kind, whole, signature, parent)
            if kind in _KINDS.values():
                self._members(opening + 1, offset - 1, position)
            else:
                self._block(opening + 1, offset, position, depth + 1)

    def _body_after(self, offset: int, end: int) -> int:
        """The brace that follows any parameters, or -1."""
        if self.code.startswith(b"(", offset):
            offset = self.past_space(self.past_brackets(offset))
        return offset if offset < end and self.code.startswith(b"{", offset) else -1

    def _variable(self, head: re.Match[bytes], end: int, parent: int) -> None:
        """Only the first assignment defines it."""
        if parent == FILE and (folded := head["variable"].lower()) not in self._assigned:
            self._assigned.add(folded)
            whole = next(self.pieces(head.start(), end, _STATEMENT_END))
            self.symbol(head.span("variable"), "variable", whole, whole)

    def _members(self, start: int, end: int, holder: int) -> None:
        for piece in self.pieces(start, end, _STATEMENT_END):
            if member := _MEMBER.match(self.code, self._past_types(piece), piece[1]):
                brace = self.code.find(b"{", member.end(), piece[1])
                head = (piece[0], brace) if member["call"] and brace >= 0 else piece
                self.symbol(
                    member.span("field" if member["field"] else "name"), self._kind(member, holder), piece, head, holder
                )

    def _past_types(self, piece: Span) -> int:
        offset = piece[0]
        while before := _BEFORE_TYPE.match(self.code, offset, piece[1]):
            offset = self.past_space(self.past_brackets(before.end()))
        return offset

    def _kind(self, member: re.Match[bytes], holder: int) -> Kind:
        if member["call"]:
            return "constructor" if member["name"] == self.symbols[holder].name.encode() else "method"
        return "field" if member["field"] else "variant"
