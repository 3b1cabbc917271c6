"""Make the uses of macros look like syntax, where they stand for statements or take what no function could."""

import re
from collections.abc import Iterator

from code_context.languages.c.draft import ARGUMENTS, MACRO, Draft, Holds

_WORDS_BEFORE_EXPRESSIONS = rb"if|else|for|while|do|switch|case|return|sizeof|catch|throw|new|delete|goto|co_\w+"
_LONG_MACRO = rb"_*[A-Z][A-Z0-9]*_[A-Z0-9_]+\b"
# Such as LIBRARY_NAMESPACE_BEGIN. Above a body or a function's name, it is part of a definition.
_ALONE_ON_ITS_LINE = re.compile(
    rb"^[ \t]*+((?:%s|[A-Z])[ \t]*+%s|%s)" % (MACRO, ARGUMENTS, _LONG_MACRO)
    + rb"(?=[ \t]*+\n\s*+(?![{,;:=*&(]|const\b(?!\s+\w)|(?!%s|[A-Z]\b|static_assert)[\w:]++\s*+\())" % MACRO,
    re.MULTILINE,
)
_UNIT = re.compile(rb"(?<![\w.])\d++[ \t]++(%s)(?=\s*+[-+*/%%|&<>=,;:?)}\]])" % MACRO)  # As in `64 KB`.
_STATEMENT_START = re.compile(
    rb"(?:(?<=[;{}:)])(?<!::)|(?P<below>(?<=[A-Z0-9])(?=\n))|(?<=\belse)|(?<=\bdo)\b)\s*+(?!(?:%s|decltype|constexpr|\w*typeof\w*|_BitInt)\b)"
    rb"(?P<name>[A-Za-z_]\w*+)(?P<call>[ \t]*+\()?" % _WORDS_BEFORE_EXPRESSIONS
)
_ANOTHER_STATEMENT = re.compile(
    rb"\s*+(?:[{}]|(?:%s|break|continue)\b)|[ \t]*+\n\s*+(?!(?:and|or|const|mutable|noexcept)\b)[A-Za-z_]"
    % _WORDS_BEFORE_EXPRESSIONS
)
_BEFORE_CONDITION = re.compile(rb"\b(?:if|while)\s++(%s)\s*+\(" % MACRO)
_CALL = re.compile(
    rb"\b(?!(?:%s|_*(?i:alignof|offsetof|typeof)\w*|decltype|_Generic)\b)([A-Za-z_]\w*+)\s*+\("
    % _WORDS_BEFORE_EXPRESSIONS
)
_ALIAS = re.compile(rb"\busing\s++\w++\s*+=")
_SEPARATOR = re.compile(rb"[,(\[{]|\w<[\w\s:,*&<>()]{1,200}>(?=[:({])")  # Or the arguments of a template.
_TYPE_WORD = rb"(?:struct|union|enum|const|volatile|unsigned|signed|void|char|short|int|long|float|double)\b"
_STARS = rb"(?:[*&\s]|const\b)*+"
_TYPE = re.compile(
    rb"(?=%s)(?:(?:(?:struct|union|enum|const|volatile)\s++)++[\w:]++\s*+)?+(?:%s\s*+)*+%s(?:\[\w*+\])?+"
    rb"|[\w:]++\s*+(?:const\s*+)?+[*&]%s" % (_TYPE_WORD, _TYPE_WORD, _STARS, _STARS)
)
_STATEMENT = re.compile(
    rb"(?:%s|(?:return|throw|break|continue|goto|auto|if|for)\b)(?!\s*+\(\w*+\)$)" % _TYPE_WORD
    # A declaration, or anything with a semicolon of its own.
    + rb"|(?!new\b|not\b|sizeof\b|co_|delete\b)[\w:]++\s++[*&]*+[A-Za-z_]\w*+\s*+(?:=(?!=)|$)|[^{(;]*+;"
)
# Around a declaration, as in LIBRARY_UNUSED(static int f(void)).
_WRAPPER = re.compile(rb"\b%s\s*+\((?=\s*+(?:static|extern|inline)\s++\w++[\s*]++\w)" % MACRO)
_NO_EXPRESSION = re.compile(rb"[-+*/%<>=!&|^~.]*+|\d++\.\d++\.[\d.]++|\d++[G-Z_]\w++")
_BESIDE_STRING = re.compile(rb'"(?=\s++\w++\s*+\()|\b%s%s(?=\s*+(?:"|%s))' % (MACRO, ARGUMENTS, rb'\w++\s*+"'))
_IN_ENUM = re.compile(rb"\b%s(?:%s|(?=\s++\w)|(?<=\w)(?=\s*+[=,}]))" % (MACRO, ARGUMENTS))
_NOT_SPACE = re.compile(rb"\S")
_COMMA = re.compile(rb"\s*+,")


def unwrap_declarations(draft: Draft) -> None:
    for wrapper in draft.find(_WRAPPER):
        closing = draft.partners.get(wrapper.end() - 1)
        if closing and draft.place_of(wrapper.start()) is Holds.DECLARATIONS:
            draft.drop(*wrapper.span())
            draft.drop(closing, closing + 1)


def drop_lone_macros(draft: Draft) -> None:
    """Those that stand for whole declarations, or for nothing."""
    dropped_to = 0
    for macro in draft.find(_ALONE_ON_ITS_LINE):
        follows_another = dropped_to and draft.end_before(macro.start()) == dropped_to
        is_apart = follows_another or draft.byte_before(macro.start()) in b";{}:"
        is_constructor = macro[1].partition(b"(")[0].strip() == draft.class_around(macro.start())
        if is_apart and not is_constructor and draft.place_of(macro.start()) in (Holds.DECLARATIONS, Holds.MEMBERS):
            draft.drop(*macro.span(1))
            dropped_to = macro.end(1)


def drop_units(draft: Draft) -> None:
    for unit in draft.find(_UNIT):
        draft.drop(*unit.span(1))


def end_statements(draft: Draft) -> None:
    """One that brings its own semicolon, or stands for a loop's head, becomes a statement of its own."""
    for macro in draft.find(_BEFORE_CONDITION):
        draft.drop(*macro.span(1))
    for start in draft.find(_STATEMENT_START):
        if start["call"]:
            end = draft.partners.get(start.end() - 1, -1) + 1
        else:
            end = start.end() if re.fullmatch(_LONG_MACRO, start["name"]) else 0
        if not end or draft.place_of(start.start("name")) is not Holds.STATEMENTS:
            continue
        if start["below"] is not None and start.start() not in draft.terminated:
            continue
        if _ANOTHER_STATEMENT.match(draft.code, end):
            draft.terminate(end)


def mend_arguments(draft: Draft) -> None:
    """A type becomes a cast and a statement becomes a block, so that the names in them are still bound."""
    for call in draft.find(_CALL):
        if _takes_expressions(draft, call):
            for start, end in _arguments(draft, call.end() - 1):
                _mend_argument(draft, start, end)
    for string in draft.find(_BESIDE_STRING):
        if draft.place_of(string.start()) is not Holds.DECLARATIONS or draft.byte_before(string.end()) == b")":
            draft.insert(string.end(), b"+")


def _takes_expressions(draft: Draft, call: re.Match[bytes]) -> bool:
    """Whether it is surely no declaration, whose brackets would hold parameters."""
    is_macro = re.fullmatch(MACRO, call[1]) is not None
    before = draft.byte_before(call.start())
    if before == b"=" and _ALIAS.search(draft.head(call.start())):
        return False
    if draft.place_of(call.start()) in (Holds.DECLARATIONS, Holds.MEMBERS):
        return before == b"="
    if before.isalnum() or before == b"_":
        return draft.code.endswith((b"return", b"else"), 0, draft.end_before(call.start()))
    return is_macro or call[1].endswith(b"va_arg") or (before not in b"<*&:>" and _names_a_tag(draft, call))


def _names_a_tag(draft: Draft, call: re.Match[bytes]) -> bool:
    arguments = _arguments(draft, call.end() - 1)
    return any(draft.code.startswith((b"struct ", b"union ", b"enum "), start) for start, _ in arguments)


def _arguments(draft: Draft, opening: int) -> Iterator[tuple[int, int]]:
    """The span of each, without the space around it."""
    closing = draft.partners.get(opening, opening)
    start = offset = opening + 1
    while offset <= closing:
        found = _SEPARATOR.search(draft.code, offset, closing)
        if found and found[0] != b",":
            offset = draft.partners.get(found.start(), found.end() - 1) + 1
            continue
        end = found.start() if found else closing
        last = max(start, draft.end_before(end))
        if found or last > opening + 1:
            first = _NOT_SPACE.search(draft.code, start, last)
            yield first.start() if first else last, last
        start = offset = end + 1


def _mend_argument(draft: Draft, start: int, end: int) -> None:
    if _NO_EXPRESSION.fullmatch(draft.code, start, end):
        draft.blank(start, end)
        draft.insert(start, b"0")
    elif _TYPE.fullmatch(draft.code, start, end):
        draft.insert(start, b"(")
        draft.insert(end, b")0")
    elif _STATEMENT.match(draft.code, start, end):
        draft.insert(start, b"({")
        draft.insert(end, b";})")


def drop_from_enumerators(draft: Draft) -> None:
    """Those that make enumerators, or mark them."""
    for macro in draft.find(_IN_ENUM):
        if draft.place_of(macro.start()) is not Holds.ENUMERATORS:
            continue
        before = draft.byte_before(macro.start())
        if macro[0].endswith(b")") and before in b"{,)":
            comma = _COMMA.match(draft.code, macro.end())
            draft.drop(macro.start(), comma.end() if comma else macro.end())
        elif before.isalnum() or before == b"_":
            draft.drop(*macro.span())
