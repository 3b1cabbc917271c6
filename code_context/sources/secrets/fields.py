"""Values that are secret because of the name that they are given: `password: ...`, in any of its spellings."""

import re
from collections.abc import Iterator

from code_context.sources.secrets.field_names import CUES, suspicion_of
from code_context.sources.secrets.kinds import TextKind
from code_context.sources.secrets.scan import ScannedText, SignScanner
from code_context.sources.secrets.values import Span, Suspicion, secrets_in

_QUOTE = r"""\\?["'`]"""
# What can stand between a name and its value, in the syntax that RE2 and `re` share.
_LINKS = {
    # `name: DB_PASSWORD` with `value:` after it, in YAML, JSON or XML; and a Terraform variable's default.
    "entry": rf"""(?:{_QUOTE})?(?:,?\s+["']?(?i:value)["']?| \{{\s+(?:\w+ *= .*\s+)*default) *[:=] *""",
    "typed": r" ?: ?&?[A-Za-z][\w.?|\[\] ]{0,24} = | string = ",
    "assigned": rf"(?:{_QUOTE})?\]?[ \t]*(?::=|=>|\?=|=|:)[ \t]*",
    "fallback": rf"(?:{_QUOTE}[\])])? (?:\|\||\?\?|or) ",
    "element": r"""["']?>|</key>\s*<string>""",
    "argument": r"""["'],\s*|\(""",
    "spaced": r"[ \t]+",
}
_LINK = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _LINKS.items()))
_NAME_CHARACTERS = r"[A-Za-z0-9_.-]"
_STRING_START = rf"(?:[bru@]|\[\]byte\()?{_QUOTE}"
_CUED_NAME = rf"(?i:{CUES}){_NAME_CHARACTERS}*"
_QUOTED_VALUE = rf"(?:{'|'.join(_LINKS.values())})\[?{_STRING_START}"
_UNQUOTED_VALUE = rf"{_LINKS['entry']}|{_LINKS['element']}|{_LINKS['assigned']}|[ \t]+(?:\S*[0-9]|[A-Za-z]{{20}})"
SIGN = rf"{_CUED_NAME}(?:{_QUOTED_VALUE}|{_UNQUOTED_VALUE})"
_FIELD = SignScanner(SIGN)

_LOOK_BACK = 200
_LONG_VALUE = 16
_NAME_END = re.compile(rf"{_NAME_CHARACTERS}*")
_QUOTED = re.compile(
    r"""(?:[bru@]|\[\]byte\()?(?:\\"((?:[^"\\\n]|\\[^"\n])*)|"(?:"")?((?:[^"\\\n]|\\.)*)|'(?:'')?((?:[^'\\\n]|\\.|'')*)"""
    r"|`([^`\n]*))"
)
_LIST_STEP = re.compile(r"""\[\s*|["']\s*,\s*""")
REST_OF_LINE = re.compile(r"(?:[^\s]|[ \t]+(?![#;\s]|\\?$))*", re.MULTILINE)
_UP_TO_DELIMITER = re.compile(r"""(?:[$#]?\{\{?[^{}\n]{0,200}\}\}?|[^\s"'`;&,<>{}\\])*(?<![)\]:.])""")
_DEFAULT_OF_VARIABLE = re.compile(r"(?![?+])[-=]?([^{}\n]{1,200})\}")
_UP_TO_SEMICOLON = re.compile(r"""[^\s"'`;\\]*""")
_UP_TO_SPACE = re.compile(r"(?:\{\{[^{}\n]{0,200}\}\}|\S)*(?<![,;\\])")
_ELEMENT_TEXT = re.compile(r"(?:<!\[CDATA\[)?([^<\n]*?)(?:\]\]>)?(?:(</)|<|\n|\Z)")
_STARTS_LINE = re.compile(r"[ \t]*(?:[#;][ \t]*)?(?:- +|export +|ENV +|ARG +|set +)?")
_BLOCK_OPENER = re.compile(r"(?:[|>][+-]?)?[ \t]*\n")
_BLOCK_LINE = re.compile(r"""([ \t]*)(- +)?["']?([^\s"']*)["']?[ \t]*(?:\n|\Z)""")
_TAKES_A_DEFAULT = re.compile(r"""(?i:env|get|fetch|define|put|set|setdefault|property|config|str)\(\s*["']$""")
_CONNECTION_STRING = re.compile(
    r"(?i:server|host|source|user|user id|uid|username|database|dbname|name|port)=[^,]*[; ]$"
)
_CLOSED_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""")
_OPEN_STRING = re.compile(r"""(?:["`]|(?<![<&])').*""")  # In Rust, `<'a` and `&'a` open none.
_OPERATORS = tuple("+,.;)%&|<")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|\*|--) ")


def fields_in(text: ScannedText) -> Iterator[Span]:
    resume_at = 0
    for cue, _ in _FIELD.spans(text):
        if cue >= resume_at:
            field = _Field(text.characters, cue, text.kind)
            yield from field.secrets()
            # A short value may hold fields of its own. Reading a long one again for each would take quadratic time.
            if field.read_to - cue > _LOOK_BACK:
                resume_at = field.read_to


class _Field:
    """One name with a cue in it, and what follows."""

    def __init__(self, text: str, cue: int, text_kind: TextKind) -> None:
        self._text, self._text_kind = text, text_kind
        line = text[max(0, cue - _LOOK_BACK) : cue].rpartition("\n")[2]
        start = cue - end_of(_NAME_END, line[::-1], 0)
        self.read_to = self._name_end = end_of(_NAME_END, text, cue)
        self._name = text[max(start, self._name_end - _LOOK_BACK) : self._name_end]
        self._before = line[: len(line) - (cue - start)]
        self._is_far_into_line = len(line) == _LOOK_BACK  # Its quotes cannot be counted then.

    def secrets(self) -> Iterator[Span]:
        named = suspicion_of(self._name)
        if not named or not (link := _LINK.match(self._text, self._name_end)):
            return
        kind, start = link.lastgroup or "", link.end()
        if kind == "argument" and not self._takes_argument(link[0]):
            return
        suspicion = Suspicion(max(Suspicion.IF_RANDOM, named - self._text_kind.discount))
        if kind == "spaced":
            suspicion = min(suspicion, Suspicion.IF_MIXED)
        if value := quoted(self._text, start):
            if not self._is_quoted_code(link[0], value[0]):
                yield from self._judge(value, suspicion)
        elif kind == "element":
            # In a property list, `<key>` holds a name.
            if self._name != "key" and (inner := _ELEMENT_TEXT.match(self._text, start)) and inner[2]:
                yield from self._judge(inner.span(1), suspicion)
        elif self._text.startswith("[", start):
            yield from self._in_list(start, min(suspicion, Suspicion.IF_MIXED))
        elif kind in ("assigned", "entry") or (kind == "spaced" and self._is_directive()):
            yield from self._unquoted(link, named, suspicion)

    def _judge(self, value: Span, suspicion: Suspicion) -> Iterator[Span]:
        self.read_to = value[1]
        # In configuration, `auth: basic` is a choice, but nothing this long is.
        if suspicion is Suspicion.IF_MIXED and not self._text_kind.discount and value[1] - value[0] >= _LONG_VALUE:
            suspicion = Suspicion.ALWAYS
        return secrets_in(self._text, value, suspicion)

    def _is_quoted_code(self, link: str, start: int) -> bool:
        """As in `"password="+typed+"&"`, where the quote ends a string; or in a template's `:password="typed"`."""
        if not self._text_kind.is_code or any(quote in link for quote in "\"'`"):
            return False
        if link == "=" and self._before.endswith(" :"):
            return True
        is_in_string = self._is_far_into_line or bool(_OPEN_STRING.search(_CLOSED_STRING.sub("", self._before)))
        return is_in_string and self._text.startswith(_OPERATORS, start)

    def _takes_argument(self, link: str) -> bool:
        """`setPassword("...")`, `env("PASSWORD", "...")` and `"--password", "..."`, but no list of names."""
        if link == "(":
            return self._name.rpartition(".")[2].startswith(("set", "with"))
        return self._name.startswith("--") or bool(_TAKES_A_DEFAULT.search(self._before))

    def _is_directive(self) -> bool:
        """`requirepass ...` or `--password ...`, not a sentence."""
        return self._name.startswith("--") or (not self._text_kind.discount and self._starts_line())

    def _starts_line(self) -> bool:
        return bool(_STARTS_LINE.fullmatch(self._before))

    def _in_list(self, at: int, suspicion: Suspicion) -> Iterator[Span]:
        while (step := _LIST_STEP.match(self._text, at)) and (value := quoted(self._text, step.end())):
            yield from secrets_in(self._text, value, suspicion)
            at = self.read_to = value[1]

    def _unquoted(self, link: re.Match[str], named: Suspicion, suspicion: Suspicion) -> Iterator[Span]:
        text, start, before = self._text, link.end(), self._before
        if self._text_kind.is_code and not self._is_in_string_or_comment(link[0]):
            # In a string of several lines, unless it is an expression after all.
            end = self.read_to = end_of(_UP_TO_DELIMITER, text, start)
            value = text[start:end]
            if value.rstrip("=").isalnum() and len(value) >= 20 and sum(map(str.isdigit, value)) >= 3:
                yield from self._judge((start, end), Suspicion.IF_RANDOM)
        elif link[0] == "=" and _CONNECTION_STRING.search(before):
            yield from self._judge((start, end_of(_UP_TO_SEMICOLON, text, start)), named)
        elif before.endswith("${"):
            if default := _DEFAULT_OF_VARIABLE.match(text, start):
                yield from self._judge(default.span(1), suspicion)
        elif self._text_kind.is_code or not (self._starts_line() or link.lastgroup == "entry"):
            yield from self._judge((start, end_of(_UP_TO_DELIMITER, text, start)), suspicion)
        elif opener := _BLOCK_OPENER.match(text, start):
            yield from self._in_block(opener.end(), suspicion)
        elif link[0] == "=" and self._name.isupper():
            # An environment's variable, which a command may follow.
            end = end_of(_UP_TO_SPACE, text, start)
            yield from self._judge((start, end), named if self._text_kind.discount < 2 else suspicion)
        else:
            yield from self._judge((start, end_of(REST_OF_LINE, text, start)), suspicion)

    def _is_in_string_or_comment(self, link: str) -> bool:
        """Judged from this line alone, so in doubt it is code."""
        outside = _CLOSED_STRING.sub("", self._before + self._name + link)
        if not (opened := _OPEN_STRING.search(outside)):
            return bool(_COMMENT.search(outside))
        if self._is_far_into_line:
            return bool(_CONNECTION_STRING.search(self._before))
        # A string can hold code: a template's expression, or an attribute's handler.
        return all(opened[0].count(opening) <= opened[0].count(closing) for opening, closing in ("{}", "()"))

    def _in_block(self, at: int, suspicion: Suspicion) -> Iterator[Span]:
        """A YAML value on the lines below its name: one word on each, perhaps as a list."""
        while (line := _BLOCK_LINE.match(self._text, at)) and line[3] and not line[3].endswith(":"):
            if len(line[1]) <= len(self._before) and not line[2]:
                return
            self.read_to = line.end(3)
            of_line = min(suspicion, Suspicion.IF_MIXED) if line[2] else suspicion
            yield from secrets_in(self._text, line.span(3), of_line)
            at = line.end()


def quoted(text: str, start: int) -> Span | None:
    found = _QUOTED.match(text, start)
    return found.span(found.lastindex or 0) if found else None


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start
