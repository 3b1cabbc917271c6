"""Find the macros and directives that keep a C or C++ file from parsing. We cannot expand them, so they must go."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.repairs import Repair, Span, blanked

_NAME = re.compile(rb'"[^"\n]*"|//.*|/\*(?s:.*?)(?:\*/|\Z)|#\s*\w+|\b([A-Za-z_]\w*)')
_MACRO = rb"_*[A-Z][A-Z0-9]*_[A-Z0-9_]+"
_INVOKED = _MACRO + rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))?"
_LINE_END = rb"[ \t]*(?://.*|/\*.*\*/)?\n"
_DECORATIONS = re.compile(
    # Alone on a line, as in LIBRARY_NAMESPACE_BEGIN; a body or a list that follows makes it something else.
    rb"^[ \t]*(%s)(?=%s(?![ \t]*[{}),]|(?!%s)\w+\())" % (_INVOKED, _LINE_END, _MACRO)
    # Before a declaration that has a type of its own, as in LIBRARY_EXPORT int f(void).
    + rb"|^[ \t]*(?:(?:static|inline|extern) )*(%s) (?=[\w:<>]+[ *&]+[\w*&])" % _INVOKED
    + rb"|\b(?:class|struct) (%s) (?=\w+\s*(?:final\s*)?[:{])" % _INVOKED
    # Between a function's parameters and its body, as in f() LIBRARY_NOEXCEPT {.
    + rb"|\) (?:const )?(%s)(?= ?\{|\n[ \t]*\{)" % _MACRO
    # In place of `private:`.
    + rb"|^[ \t]*(%s:)(?=%s)" % (_MACRO, _LINE_END),
    re.MULTILINE,
)
# Around a declaration, as in LIBRARY_UNUSED(static int f(void)).
_WRAPPER = re.compile(rb"^(%s\()(?:static|extern|inline) (?:[^(){};]|\([^(){};]*\))*(\))\s*[;{]" % _MACRO, re.MULTILINE)
# The last of a struct's fields, which follows no comma as an enum's last constant does.
_LAST_FIELDS = re.compile(
    rb"(?:;|\b(?:struct|class|union) \w* ?\{)(?:\s+|/\*[^*]*\*/|//.*\n){0,20}+((?:%s\s+)++)(?=\})" % _INVOKED
)
# The grammar ends a macro's body at a comment.
_LONG_MACRO = re.compile(rb"^[ \t]*#[ \t]*define\b(?:.*\\\n)+", re.MULTILINE)
_COMMENT = re.compile(rb"/\*[^\n]*?\*/|/\*[^\n\\]*|(?<=\n)[ \t]*\*[^\n\\;]*?\*/")
_ENUM_BODY = re.compile(rb"\benum\b[\w\s:]{0,200}\{[^{}]*\}")
_IN_ENUM = re.compile(rb"^[ \t]*(?:#[ \t]*(?:define|undef|include)\b(?:.*\\\n)*.*|%s\(.*\)$)" % _MACRO, re.MULTILINE)
# In place of a statement's keyword, as in LIBRARY_TRY { or LIST_FOREACH(item, list) {.
_STATEMENT_HEAD = re.compile(rb"^[ \t]+(?:\} )?(%s)\s*\{" % _INVOKED, re.MULTILINE)
_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*.*", re.MULTILINE)
_LONGEST_DROPPED_BRANCHES = 1500


def repair(root: Node, source: bytes) -> Repair | None:
    return blanked(source, _obstructions(root, source), _NAME) if root.has_error else None


def _obstructions(root: Node, source: bytes) -> list[Span]:
    """What is safe to drop comes first. What may hold code goes only if faults remain right there."""
    wrappers = [match.span(group) for match in _WRAPPER.finditer(source) for group in (1, 2)]
    if wrappers:
        return wrappers
    spans = [match.span(match.lastindex or 0) for match in _DECORATIONS.finditer(source)]
    spans = [span for span in spans if not _continues_a_line(source, span)]
    spans += [it.span() for body in _LONG_MACRO.finditer(source) for it in _COMMENT.finditer(source, *body.span())]
    spans += [match.span(1) for match in _LAST_FIELDS.finditer(source)]
    spans += [it.span() for body in _ENUM_BODY.finditer(source) for it in _IN_ENUM.finditer(source, *body.span())]
    return _disjoint(spans or list(_at_faults(root, source)))


def _continues_a_line(source: bytes, span: Span) -> bool:
    before = source[max(0, span[0] - 80) : span[0]].rstrip()
    return before.endswith((b"\\", b",", b"(", b"=", b"|", b"&", b"+", b"?"))


def _at_faults(root: Node, source: bytes) -> Iterator[Span]:
    faults = sorted(_faults(root))

    def is_faulty(start: int, end: int) -> bool:
        return bisect_left(faults, start - 2) < bisect_left(faults, end + 2)

    for match in _STATEMENT_HEAD.finditer(source):
        if is_faulty(*match.span()) or _is_in_a_body(root, match.start(1)):
            yield match.span(1)
    # A short conditional that cuts through a statement: its first branch is kept.
    groups: list[list[re.Match[bytes]]] = []
    for directive in _CONDITIONAL.finditer(source):
        if directive[1] == b"if":
            groups.append([directive])
        elif groups and directive[1] == b"el":
            groups[-1].append(directive)
        elif groups:
            opening, second, *_ = *groups.pop(), directive
            is_short = directive.end() - opening.start() < _LONGEST_DROPPED_BRANCHES
            if is_short and is_faulty(opening.start(), directive.end()):
                yield from (opening.span(), (second.start(), directive.end()))


def _is_in_a_body(root: Node, offset: int) -> bool:
    node: Node | None = root
    while node is not None and node.type != "compound_statement" and node.start_byte <= offset:
        node = node.first_child_for_byte(offset) if node.child_count else None
    return node is not None and node.start_byte <= offset


def _faults(node: Node) -> Iterator[int]:
    if node.is_error or node.is_missing:
        yield from (node.start_byte, node.end_byte)
    for child in node.children:
        if child.has_error:
            yield from _faults(child)


def _disjoint(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
