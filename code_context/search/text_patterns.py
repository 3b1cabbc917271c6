"""What `search_text` looks for: a way to find it in UTF-8 bytes, and the strings that a file must hold to have it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import re2

from code_context.errors import InvalidArgument

Span = tuple[int, int]

_TOKEN = re.compile(
    r"""\\Q.*?(?:\\E|$) | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]+ | \\.
      | \[\^?+\]?+(?:\[:\^?[a-z]+:\]|\\.|[^\]])*+\] | \{[0-9]+,?[0-9]*\} | .""",
    re.VERBOSE | re.DOTALL,
)
# RE2's \w is ASCII; ripgrep's, which agents expect, is not.
_WORD_CHARACTERS = r"\pL\pM\pN_"


@dataclass(frozen=True, slots=True)
class Pattern:
    find: Callable[[bytes, int], Span | None]  # The first match at or after an offset.
    required: list[list[str]]  # A file must hold all the strings of one of these lists, in any case.


def literal(text: str, *, ignore_case: bool) -> Pattern:
    if ignore_case:
        return Pattern(_compile(text, literal=True, case_sensitive=False), [[text]])
    needle = text.encode()

    def find(data: bytes, offset: int) -> Span | None:
        start = data.find(needle, offset)
        return None if start < 0 else (start, start + len(needle))

    return Pattern(find, [[text]])


def regex(source: str, *, ignore_case: bool) -> Pattern:
    """RE2 matches in linear time, whatever the expression."""
    tokens = _TOKEN.findall(source)
    expression = "(?m)" + "".join(map(_with_unicode_words, tokens))
    try:
        return Pattern(_compile(expression, never_nl=True, case_sensitive=not ignore_case), _required(tokens))
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "", 1)[:200]
        raise InvalidArgument(
            f"Bad regular expression: {cause}. The syntax is RE2's, without look-around or back-references; "
            "for exact text, use mode=literal."
        ) from None


def _compile(expression: str, **choices: bool) -> Callable[[bytes, int], Span | None]:
    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, 32 << 20
    for name, value in choices.items():
        setattr(options, name, value)
    search = re2.compile(expression.encode(), options).search
    # The library would keep 128 compiled expressions, each with its automaton.
    re2.purge()
    return lambda data, offset: (match := search(data, offset)) and match.span()


def _with_unicode_words(token: str) -> str:
    if token.startswith("["):
        return re.sub(r"\\.", lambda escape: _WORD_CHARACTERS if escape[0] == r"\w" else escape[0], token)
    return {r"\w": f"[{_WORD_CHARACTERS}]", r"\W": f"[^{_WORD_CHARACTERS}]"}.get(token, token)


def _required(tokens: list[str]) -> list[list[str]]:
    """For each top-level alternative, its runs of plain characters. Groups are passed over, which is always safe."""
    alternatives, depth = [[""]], 0
    for token in tokens:
        runs = alternatives[-1]
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            alternatives.append([""])
        elif not depth and (token in "?*" or (token[0] == "{" and len(token) > 1)):
            runs[-1:] = [runs[-1][:-1], ""]
        elif depth or token in ".^$+)" or len(token) > 2 or (len(token) == 2 and token[1].isalnum()):
            # A group of flags alone, `(?i)`, lets a quantifier reach back past it.
            runs[-1:] = [runs[-1][:-1] if token in "(+" else runs[-1], ""]
        else:
            runs[-1] += token[-1]
    return [[run for run in runs if run] for runs in alternatives]
