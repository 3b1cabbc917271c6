"""Tell a secret value from the names, labels and placeholders that stand in the same places."""

import re
from collections.abc import Iterator
from enum import IntEnum

Span = tuple[int, int]


class Suspicion(IntEnum):
    """How little it takes for a value to count as a secret, given what stands around it."""

    NONE = 0
    IF_RANDOM = 1
    IF_MIXED = 2  # Letters with digits, as people make passwords.
    ALWAYS = 3


_SHORTEST = {Suspicion.IF_RANDOM: 12, Suspicion.IF_MIXED: 7, Suspicion.ALWAYS: 4}
_MOST_WORDS_IN_A_NAME = 4
_FEWEST_WORDS_IN_A_PASSPHRASE = 4
# Its start says all there is to know about a longer value.
_JUDGED_CHARACTERS = 200
_LONGEST_WORD = 14
_LONG_RUN = 16
# Of `_oddness`. About one long identifier in a hundred is above the first, and almost none above the second.
_RANDOM_FROM = 0.47
_UNREADABLE_FROM = 0.8

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_RARE_IN_WORDS = re.compile(r"(?=[jqxz]|[^aeiouy]{4}|[bcdfghkmpvwy][^aeiouyrlhts]|[aiuy][aiuy])")
_CREDENTIAL_WORD = re.compile(r"pass(word|wd|phrase)?s?|pwd?|secrets?|tokens?|keys?|credentials?", re.IGNORECASE)

# How shells, templates and format strings put another value in.
_INTERPOLATION = re.compile(
    r"""[$#]?\{\{.{0,200}?\}\} | \{%.{0,200}?%\} | <[%?].{0,200}?[%?]> | [$#%]\{[^{}]{0,200}\}?
      | \{[\w.$\[\]'"():!>-]{0,80}\}
      | [$\\]\([A-Za-z_][\w ./|"'$<-]{0,200}\) | %\([A-Za-z_]\w{0,80}\)s | %[A-Z_]{3,80}% | %env\(.{0,200}?\)%
      | \$[A-Z][A-Z0-9]{0,40}_[A-Z0-9_]{1,80}""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""true | false | yes | no | on | off | null | none | nil | undefined | empty | default | auto | (en|dis)abled
      | required | optional | string | text | boolean | number | object | hidden | hashed | read | write | inherit
      | latest | todo | test | example | dummy | sample | placeholder | redacted | masked_*
      | change[-_ ]?(me|this|it)\w*
      | (your|my)?(password|passwd|pass|secret|token|apikey) | (your|insert|replace|enter)[-_ ].* | .*[-_ ]here
      | .*(xxxx|\*\*\*|\.\.\.).* | [\W_]+ | (?P<same>.)(?P=same){5,} | ([^,]*,){4}.*
      | <.*> | \[[a-z _-]+\] | %[sdv] | __\w+__ | @[\w.]+@
      | ([~^>=<]+\ ?v?|v)\d+(\.[\dx*]+)*(-[\w.]+)? | \d+\.\d+\.[\dx]+(-[\w.]+)? | \d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?
      | (workspace|catalog|npm|file|env|vault|arn|classpath|ref\+\w+):.* | [a-z][\w+.-]*://.*
      | [a-z_]+(:[\w,.]+)?(\|[a-z_]+(:[\w,.]+)?)+ | (min|max|size):\d+""",
    re.VERBOSE | re.IGNORECASE,
)
_CODE_NAME = re.compile(
    r"""[$@*&!:#]\$?(env:|\()?[A-Za-z_][A-Za-z_./-]*\d?
      | [A-Za-z_$][\w$]*((\.|::|->|\\+|\#|:)[A-Za-z_$][\w$-]*)+
      | [A-Za-z_$][\w$.:]*(\(.*\)|\[.*\]|[(\[]$)[\w.]*
      | (~|\.{1,2}|[A-Za-z]:)?([/\\]+[\w.@-]+)+[/\\]? | [\w.-]+(/[\w.-]+)+\.[a-z]+""",
    re.VERBOSE,
)
_SNAKE_CASE = re.compile(r"_*([a-z]+\d{0,3}_+)+[a-z]+\d?|_*([A-Z]+\d{0,3}_+)+[A-Z]+\d?")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+([A-Z][a-z]+)*")


def secrets_in(text: str, value: Span, suspicion: Suspicion) -> Iterator[Span]:
    """The whole value, nothing, or the random parts of one that has other values put into it."""
    start, end = value
    inserted = [found.span() for found in _INTERPOLATION.finditer(text, start, end)]
    if not inserted:
        if is_secret(text[start:end], suspicion):
            yield value
        return
    for part_end, next_start in (*inserted, (end, end)):
        part = text[start:part_end].rstrip("\\")
        # A cache's key is put together from versions and hashes, so under a weak name it takes a long run.
        is_long = suspicion > Suspicion.IF_RANDOM or any(len(run) >= _LONG_RUN for run in _RUN.findall(part))
        if is_long and is_secret(part, Suspicion.IF_RANDOM):
            yield start, start + len(part)
        start = next_start


def is_secret(value: str, suspicion: Suspicion) -> bool:
    if not suspicion or len(value) < _SHORTEST[suspicion]:
        return False
    value = value[:_JUDGED_CHARACTERS]
    if _PLACEHOLDER.fullmatch(value):
        return False
    if " " in value:
        return suspicion is Suspicion.ALWAYS and _is_passphrase(value)
    if _is_name(value):
        return False
    if suspicion is Suspicion.ALWAYS:
        # Letters of another script are most often a label's translation.
        return value.isascii() or _is_mixed(value)
    return looks_random(value) or (suspicion is Suspicion.IF_MIXED and _is_mixed(value))


def looks_random(value: str) -> bool:
    """Whether a generator made it, or a long part of it."""
    value = value[:_JUDGED_CHARACTERS]
    runs = _RUN.findall(value)
    length = sum(map(len, runs))
    if len(value) < _SHORTEST[Suspicion.IF_RANDOM] or length < len(value) / 2 or not any(map(str.isalpha, value)):
        return False
    return any(_oddness(part) > _RANDOM_FROM for part in (value, *(run for run in runs if len(run) >= _LONG_RUN)))


def words_of(name: str) -> list[str]:
    return _WORD.findall(name)


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _oddness(value: str) -> float:
    """How often, for each character, it does what names seldom do."""
    words = words_of(value)
    spelt = [word.lower() for word in words if not word.isdigit()]
    seams = len(words) - len(_RUN.findall(value))
    digits = sum(len(word) + 1 for word in words if word.isdigit())
    scraps = sum(len(word) <= 2 for word in spelt)
    rare = sum(len(_RARE_IN_WORDS.findall(word)) for word in spelt)
    excess = max(0, max(map(len, spelt), default=0) - _LONGEST_WORD)
    return (seams + digits + scraps + rare + 2 * excess) / max(1, sum(map(len, words)))


def _is_name(value: str) -> bool:
    """Whether it could be how code refers to a variable, a class or a file."""
    words = words_of(value)
    if _CODE_NAME.fullmatch(value):
        if any(word.isdigit() and len(word) > 3 for word in words):
            return False
        starts_with_a_word = value.partition(".")[0].isalpha() and words[0].islower()
        return not looks_random(value) or (starts_with_a_word and _oddness(value) < _UNREADABLE_FROM)
    is_short = len(words) <= _MOST_WORDS_IN_A_NAME or value.isupper()
    if _SNAKE_CASE.fullmatch(value):
        return is_short and _oddness(value) < _UNREADABLE_FROM
    # One word in lower case is as likely a password. With a capital it is a label or a class.
    if _CAMEL_CASE.fullmatch(value):
        return value.istitle() or (is_short and not value.islower() and not looks_random(value))
    # `password2` is a form's field.
    return len(words) == 2 and len(words[1]) == 1 and bool(_CREDENTIAL_WORD.fullmatch(words[0]))


def _is_passphrase(value: str) -> bool:
    words = value.split()
    if not all(word.isascii() and word.isalnum() for word in words) or value[0].isupper():
        return False
    is_long = len(words) >= _FEWEST_WORDS_IN_A_PASSPHRASE or _is_mixed(value)
    return is_long and not any(map(_CREDENTIAL_WORD.fullmatch, words))
