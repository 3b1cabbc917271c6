"""The grammar reads a directive only between whole statements or declarations. Take out those that stand elsewhere.

Where branches are alternatives for one part of a statement, the first is kept, and the names in the others remain uses.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from code_context.languages.c.draft import Draft, Holds

Conditional = list[re.Match[bytes]]  # Its directives, from `#if` to `#endif`.

_BRACKET = re.compile(rb"[({})]")
_NEVER = re.compile(rb"\s*#\s*if\s+0\s*")
_CONTINUATION = re.compile(rb"\s*+(?:else\b|catch\b)")
_SECOND_HALF = re.compile(rb"\s*+(?:else\b|while\b[^{};]*+;)")
_FARTHEST = 1000  # That such a word is looked for.
_ADDITION = re.compile(rb'\s*+(?:else\b|[,|&+"]|<<)')
_HEADER_TEST = re.compile(rb'\w\s*+\(\s*+(<[^()>]*+>|"++|\w++::\w++)\s*+\)')  # As __has_include takes.
_COMMENT = re.compile(rb"/\*|//")
_NESTED_COMMENT = re.compile(rb"\s*+//.*/\*")
_STRING = re.compile(rb'"++')
_GAP = re.compile(rb" {2,}")
_LINE_BREAK = re.compile(rb"\n")


def balance_conditionals(draft: Draft) -> list[Conditional]:
    """Take out those whose branches open or close a bracket for each other, and return the rest."""
    whole: list[Conditional] = []
    dropped: list[tuple[int, int]] = []
    for conditional, is_balanced in _with_balance(draft):
        if is_balanced:
            whole.append(conditional)
        else:
            dropped += _dissolve(draft, conditional)
    _drop_outermost(draft, dropped)
    return whole


def _with_balance(draft: Draft) -> Iterator[tuple[Conditional, bool]]:
    # For each open conditional: its directives, the depth at its start, and each branch's last and lowest depth.
    opened: list[tuple[Conditional, int, int, list[tuple[int, int]]]] = []
    depth = lowest = read_to = 0
    for directive in draft.directives:
        steps = (1 if each in b"({" else -1 for each in _BRACKET.findall(draft.code, read_to, directive.start()))
        depths = list(accumulate(steps, initial=depth))
        depth, lowest, read_to = depths[-1], min(lowest, *depths), directive.end()
        if directive["verb"].startswith(b"if"):
            opened.append(([directive], depth, lowest, []))
            lowest = depth
        elif opened and directive["verb"].startswith((b"el", b"endif")):
            conditional, start, outer_lowest, branches = opened[-1]
            conditional.append(directive)
            branches.append((depth, lowest))
            depth = lowest = start
            if directive["verb"] == b"endif":
                opened.pop()
                yield conditional, all(branch == (start, start) for branch in branches)
                depth, lowest = [*branches, (start, start)][_kept_branch(conditional)]
                lowest = min(lowest, outer_lowest)


def _kept_branch(conditional: Conditional) -> int:
    return 1 if _NEVER.fullmatch(conditional[0][0]) else 0


def _branches(conditional: Conditional) -> list[tuple[int, int]]:
    return [(first.end(), second.start()) for first, second in pairwise(conditional)]


def _dissolve(draft: Draft, conditional: Conditional) -> list[tuple[int, int]]:
    """Drop its directives, and return the branches that give way to the one that is kept."""
    for directive in conditional:
        draft.drop_directive(directive)
    return [branch for number, branch in enumerate(_branches(conditional)) if number != _kept_branch(conditional)]


def _drop_outermost(draft: Draft, spans: list[tuple[int, int]]) -> None:
    dropped_to = 0
    for start, end in sorted(spans):
        if start >= dropped_to:
            draft.drop(start, end)
            dropped_to = end
    draft.settle()


def mend_conditionals(draft: Draft, conditionals: list[Conditional]) -> None:
    """Take out those that cut through a statement, a declaration or a list."""
    draft.settle()
    dropped: list[tuple[int, int]] = []
    for conditional in conditionals:
        filled = [(start, end) for start, end in _branches(conditional) if draft.end_before(end) > start]
        if _stands_between(draft, conditional[0].start()) and not _is_cut(draft, conditional, filled):
            for directive in conditional:
                _mend_condition(draft, directive)
            continue
        others = _dissolve(draft, conditional)
        can_follow = (draft.byte_before(end) in b",;}" or _ADDITION.match(draft.code, start) for start, end in filled)
        has_room = all(can_follow) and not _is_sole_statement(draft, conditional)
        if (len(filled) > 1 and not has_room) or _kept_branch(conditional):
            dropped += others
    _drop_outermost(draft, dropped)


def _is_sole_statement(draft: Draft, conditional: Conditional) -> bool:
    """Whether it stands between `do` and `while`, or `if` and `else`, without braces."""
    start, end = conditional[0].start(), conditional[-1].end()
    return draft.byte_before(start) not in b";{}" and _SECOND_HALF.match(draft.code, end, end + _FARTHEST) is not None


def _stands_between(draft: Draft, offset: int) -> bool:
    return draft.place_of(offset) not in (Holds.ENUMERATORS, Holds.VALUES) and draft.byte_before(offset) in b";{}:"


def _is_cut(draft: Draft, conditional: Conditional, filled: list[tuple[int, int]]) -> bool:
    if any(draft.byte_before(end) not in b";}:" or _CONTINUATION.match(draft.code, start) for start, end in filled):
        return True
    return _CONTINUATION.match(draft.code, conditional[-1].end(), conditional[-1].end() + _FARTHEST) is not None


def _mend_condition(draft: Draft, directive: re.Match[bytes]) -> None:
    if directive["verb"] in (b"elifdef", b"elifndef"):
        draft.blank(directive.start("verb") + len(b"elif"), directive.end("verb"))
    for test in _HEADER_TEST.finditer(draft.uncommented, *directive.span()):
        draft.blank(*test.span(1))


def mend_other_directives(draft: Draft) -> None:
    draft.settle()
    for directive in draft.directives:
        verb = directive["verb"]
        if verb.startswith((b"if", b"el", b"endif")):
            continue
        if verb == b"embed":
            draft.blank(*directive.span())
            draft.insert(directive.start(), b"0")
        elif (
            not verb
            or not _stands_between(draft, directive.start())
            or (verb == b"include" and draft.place_of(directive.start()) is Holds.MEMBERS)
        ):
            draft.drop_directive(directive)
        elif verb != b"include":
            _hide_comments(draft, directive)
    if draft.directives and draft.directives[-1].end() == len(draft.source):
        draft.insert(len(draft.source), b"\n")


def _hide_comments(draft: Draft, directive: re.Match[bytes]) -> None:
    """The grammar ends a macro's body at a comment, and sees one inside a string too."""
    last = directive.start() + len(directive[0].rstrip())
    if _NESTED_COMMENT.match(draft.source, last, directive.end()):
        draft.blank(last, directive.end())
    for string in _STRING.finditer(draft.uncommented, *directive.span()):
        draft.overwrite(string.start(), draft.source[string.start() : string.end()].replace(b"/*", b"  "))
    for gap in _GAP.finditer(draft.uncommented, directive.start(), last):
        if _COMMENT.search(draft.source, *gap.span()):
            draft.blank(*gap.span())
            for line_break in _LINE_BREAK.finditer(draft.source, *gap.span()):
                draft.insert(line_break.start(), b"\\")
