"""Respell Kotlin's names and expressions."""

import re
from collections.abc import Iterator

from code_context.languages.kotlin.respelling.words import (
    ACCESSOR,
    MODIFIER,
    NAME,
    WORD_START,
    end_before,
    start_after,
)
from code_context.parsing.respelling import Respelling

# The grammar's scanner also sees a keyword in the first letters of `in_use` and `get2`.
_SOFT_KEYWORD = re.compile(
    WORD_START + rb"(?<!@)(?:" + MODIFIER + rb"|(?:dynamic|[gs]et|where|by|init|out|reified|constructor|instanceof)\b"
    rb"|(?:in|as|[gs]et|by|else|where|constructor)(?=[\d_])|import(?=\w))"
)
_BEFORE_A_NAME = re.compile(rb"(?:\.|::|\b(?:va[lr]|return))[ \t]*\Z")
_AFTER_A_NAME = re.compile(rb"\s*+[^\w\s@\x80-\xff]|[ \t]++(?:as|is|in|else|to)\b|\w")
_AS_KEYWORD = re.compile(
    rb"by\s*[-+!({\"]|by\s*::|init\s*\{|constructor\s*\(|out\s+\(|suspend\s*\((?!\s*\)\s*[:={])"
    rb"|where\s+(?:@\w+\s+)?" + NAME + rb"\s*:(?!:)|" + ACCESSOR
)

_LONGEST_TYPE_ARGUMENTS = 400
_DEEPEST_TYPE_ARGUMENTS = 8
_GENERIC_NAME = re.compile(WORD_START + rb"(?<!\w\.)(?:" + NAME + rb"\.)*+(" + NAME + rb")(<)")
_IN_TYPE_ARGUMENTS = re.compile(rb"->|&&|[^\w\s.,?*@:&\x80-\xff]")
_BEFORE_A_TYPE = re.compile(rb"(?:(?<![?:]):|@|(?<!:)\b(?:class|interface|fun|is|as\??))\Z")
_ARGUMENTS_FOLLOW = re.compile(rb"[ \t]*(?:\w+@[ \t]*)?([({]|::)")

_WHEN = re.compile(rb"\bwhen\s*([({])")
_WHEN_TOKEN = re.compile(rb"->|&&|\|\||\w+|\S|\n")
_BRANCH_GOES_ON_AFTER = frozenset({b"&&", b"||", b",", b".", b"=", b"if"})
_BRANCH_GOES_ON_BEFORE = frozenset({b"&&", b"||", b".", b"?", b"->"})

_LOOP = re.compile(rb"(?:\)|\belse)\s*+(?=(?:for|while)\s*\(|do\b)")
_UNTYPED_PARAMETERS = re.compile(rb"\bfun\s*\(([\w\s,]++)\)")
_NEEDLESS_MARK = re.compile(rb",(?=\s*+[>)\]])|\?(?=::)")
_EMPTY_LIST = re.compile(rb"\[(?=\s*+\])")
_POSITIONAL_PATTERN = re.compile(rb"(?:\bva[lr]\s*|\bfor\s*\(\s*|\{\s*(?=\[[\w\s,]{1,200}\]\s*->))\[")
_OPERATOR_OPENS_LINE = re.compile(rb"\n[ \t]*+([-+](?![-+>=])|::)")
_CALLED_BRACKETS = re.compile(rb"\{\s*+(\()" + NAME + rb"(\))\(")


def disguise_names(text: Respelling) -> None:
    """A soft keyword that is only a name here, as in `private = true` or `get("/") {}`, gets a capital."""
    code = text.code
    for word in _SOFT_KEYWORD.finditer(code):
        start, end = word.span()
        is_name = word[0] == b"dynamic" or _BEFORE_A_NAME.search(code, max(start - 12, 0), start)
        may_be_name = word[0] in (b"get", b"set", b"where") or _AFTER_A_NAME.match(code, end)
        if is_name or (may_be_name and not _AS_KEYWORD.match(code, start)):
            text.overwrite(start, word[0][:1].upper())


def respell_generic_calls(text: Respelling, supertype_commas: set[int]) -> None:
    """`make<T>(x)` becomes `make[_ as _<T>](x)`, since the grammar prefers to see two comparisons."""
    code = text.code
    for name in _GENERIC_NAME.finditer(code):
        end = _after_type_arguments(code, name.start(2))
        if end is None or (arguments := _ARGUMENTS_FOLLOW.match(code, end)) is None:
            continue
        before = end_before(code, name.start())
        if name[0] in (b"fun<", b"super<") or _BEFORE_A_TYPE.search(code, max(before - 12, 0), before):
            continue
        ends_function_type = code.endswith((b") ->", b")->"), 0, before) and name[1][:1].isupper()
        is_returned_type = ends_function_type and arguments[1] == b"{"
        if not is_returned_type and before - 1 not in supertype_commas:
            text.insert(name.start(2), b"[_ as _")
            text.insert(end, b"]")


def _after_type_arguments(code: bytes, opening: int) -> int | None:
    """None if that `<` opens something else."""
    angles = brackets = 0
    for mark in _IN_TYPE_ARGUMENTS.finditer(code, opening, opening + _LONGEST_TYPE_ARGUMENTS):
        angles += {b"<": 1, b">": -1}.get(mark[0], 0)
        brackets += {b"(": 1, b")": -1}.get(mark[0], 0)
        if brackets < 0 or angles > _DEEPEST_TYPE_ARGUMENTS or mark[0] not in (b"<", b">", b"(", b")", b"->"):
            return None
        if angles == 0:
            return None if brackets else mark.end()
    return None


def respell_guards(text: Respelling) -> None:
    """The guard in `is Dog if hungry ->` becomes one more condition."""
    code = text.code
    for when in _WHEN.finditer(code):
        if when[1] != b"(":
            continue
        opening = start_after(code, text.partners.get(when.start(1), when.start(1)) + 1)
        for first, *others in _conditions(text, opening):
            guard = next((each for each in others if each[0] == b"if"), None)
            if guard and first[0] == b"else":
                text.blank(*first.span())
                text.blank(*guard.span())
            elif guard:
                text.overwrite(guard.start(), b", ")


def _conditions(text: Respelling, opening: int) -> Iterator[list[re.Match[bytes]]]:
    """For each branch of a `when`, the tokens before its arrow that are in no brackets."""
    line: list[re.Match[bytes]] = []
    position, end = opening + 1, text.partners.get(opening, opening)
    is_past_arrow = is_on_next_line = False
    while token := _WHEN_TOKEN.search(text.code, position, end):
        word, position = token[0], token.end()
        if word == b"\n":
            is_on_next_line = True
            continue
        if word in (b"(", b"[", b"{"):
            position = text.partners.get(token.start(), token.start()) + 1
        goes_on = word in _BRANCH_GOES_ON_BEFORE or (line and line[-1][0] in _BRANCH_GOES_ON_AFTER)
        if word == b";" or (is_on_next_line and not goes_on and (is_past_arrow or word != b"if")):
            line, is_past_arrow = [], False
        is_on_next_line = False
        if word == b"->" and line and not is_past_arrow:
            yield line
            line, is_past_arrow = [token], True
        elif word != b";":
            line.append(token)


def respell_loops(text: Respelling) -> None:
    """A loop cannot be the whole branch of an `if`, so it is made to follow an empty one."""
    code = text.code
    for before in _LOOP.finditer(code):
        keyword_end = end_before(code, text.partners.get(before.start(), 0))
        if before[0].startswith(b"else") or code.endswith(b"if", 0, keyword_end):
            text.insert(before.end(), b"_;")


def respell_punctuation(text: Respelling) -> None:
    code = text.code
    for mark in _NEEDLESS_MARK.finditer(code):
        text.overwrite(mark.start(), b" ")
    for untyped in _UNTYPED_PARAMETERS.finditer(code):
        for name in re.finditer(NAME, untyped[1]):
            text.insert(untyped.start(1) + name.end(), b":_")
    for empty in _EMPTY_LIST.finditer(code):
        text.insert(empty.end(), b"0")
    for pattern in _POSITIONAL_PATTERN.finditer(code):
        if closing := text.partners.get(pattern.end() - 1):
            text.overwrite(pattern.end() - 1, b"(")
            text.overwrite(closing, b")")
    # Outside round brackets these start a new statement, as the grammar knows that `!` does.
    for operator in _OPERATOR_OPENS_LINE.finditer(code):
        around = text.opening_around(operator.end())
        if around < 0 or code.startswith(b"{", around):
            text.insert(operator.start(1), b"!")
    # `{ (run)(x) }` would open a lambda's parameters.
    for called in _CALLED_BRACKETS.finditer(code):
        text.overwrite(called.start(1), b" ")
        text.overwrite(called.start(2), b" ")
