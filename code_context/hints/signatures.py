"""Whether a call fits a list of parameters, judged from the text of both, alike in every language.

The reading is rough, so it is only ever compared with itself: a call is broken if it fitted before and no longer does.
"""

import re
from typing import NamedTuple

_LONGEST_LIST = 4000
_TOKEN = re.compile(
    r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|`[^`]*`|(?<![&<])'(?:\\.|[^'\\\n])*'|'''
    r"(?P<comment>(?<=\s)(?://|\#\s)[^\n]*|/\*[\s\S]*?\*/)|[-=]>|\w+|[\s\S]"
)
# Between a name and its list: type parameters, or the opening of a function that is assigned to the name.
_BEFORE_LIST = re.compile(r"[?!]?\s*(?:[:=]\s*(?:async\s*)?(?:function\s*)?)?(?:(?:::)?<[^()]*>|\[[^()]*\])?\s*\(")
_NO_LIST = re.compile(r"[?!]?[ \t]*(?:[\r\n.,)]|$)")
_LABEL = re.compile(r"(\w+)\s*(?:=(?![=>])|:(?![:=]))")
_RECEIVER = re.compile(r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?(?:self|cls)\b|this\b|void$")
_GATHERS = re.compile(r"^\*|\.\.\.|^(?:params|vararg)\s")
_OPTIONAL = re.compile(r"=(?!>)|^\w+\?(?:\s*:|$)|^&\w+$")
_DEFAULT = re.compile(r"\s*=(?!>)[\s\S]*")


class Parameter(NamedTuple):
    words: tuple[str, ...]  # Its name and its type, in whichever order the language has them.
    is_optional: bool


class Parameters(NamedTuple):
    positional: list[Parameter]
    by_label: list[Parameter]  # After a star, which ends the positions.
    gathers_positions: bool
    gathers_labels: bool


class GivenArguments(NamedTuple):
    positions: int
    labels: list[str]


def parameters_after(text: str, *, colon_gives_default: bool) -> Parameters | None:
    """`text` starts where a function's name ends."""
    if (items := _list_in(text, openers="([{<", closers=")]}>")) is None:
        return None
    if items and _RECEIVER.match(items[0]):
        del items[0]
    positional, by_label = list[Parameter](), list[Parameter]()
    stars = [item for item in items if _GATHERS.search(item.partition("[")[0]) or item.endswith("...")]
    filling = positional
    for item in items:
        if item in stars:
            filling = by_label
        elif colon_gives_default and (labelled := re.match(r"(\w+):(.*)", item, re.DOTALL)):
            by_label.append(Parameter((labelled[1],), is_optional=bool(labelled[2])))
        elif item != "/":
            words = tuple(re.findall(r"\w+", _DEFAULT.sub("", item)))
            filling.append(Parameter(words, is_optional=bool(_OPTIONAL.search(item))))
    gathers_labels = any(item.startswith("**") for item in stars)
    return Parameters(positional, by_label, any(it != "*" and not it.startswith("**") for it in stars), gathers_labels)


def arguments_after(text: str) -> GivenArguments | None:
    """`text` starts where the called name ends. None if their number cannot be told."""
    items = _list_in(text, openers="([{", closers=")]}")
    if items is None or any(item.startswith(("*", "...")) or item.endswith("...") for item in items):
        return None
    labels = [found[1] for item in items if (found := _LABEL.match(item))]
    return GivenArguments(len(items) - len(labels), labels)


def fits(arguments: GivenArguments, parameters: Parameters) -> bool:
    if arguments.positions > len(parameters.positional) and not parameters.gathers_positions:
        return False
    unfilled = [*parameters.positional[arguments.positions :], *parameters.by_label]
    for label in arguments.labels:
        if named := next((each for each in unfilled if label in each.words), None):
            unfilled.remove(named)
        elif not parameters.gathers_labels:
            return False
    return all(each.is_optional for each in unfilled)


def is_displaced(arguments: GivenArguments, old: Parameters, new: Parameters) -> bool:
    """Whether an argument now lands on another parameter, since its own has moved or another has taken its place."""
    before, after = ([each.words for each in it.positional] for it in (old, new))
    pairs = zip(before[: arguments.positions], after, strict=False)
    return any(was != now and (was in after or now in before) for was, now in pairs)


def lost_words(arguments: GivenArguments, old: Parameters, new: Parameters) -> set[str]:
    """The names and types that the parameters which this call fills have ceased to have."""
    pairs = zip(old.positional[: arguments.positions], new.positional, strict=False)
    return {word for was, now in pairs for word in was.words if word not in now.words} - {"final", "const", "mut"}


def _list_in(text: str, openers: str, closers: str) -> list[str] | None:
    text = text[:_LONGEST_LIST]
    if not (opening := _BEFORE_LIST.match(text)):
        return [] if _NO_LIST.match(text) else None
    items, depth = [""], 0
    for token in _TOKEN.finditer(text, opening.end()):
        if token[0] == ")" and not depth:
            return [item.strip() for item in items if item.strip()]
        if token[0] == "," and not depth:
            items.append("")
        elif not token["comment"]:
            depth += (token[0] in openers) - (token[0] in closers)
            items[-1] += token[0]
    return None
