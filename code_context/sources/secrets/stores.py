"""Texts in which every field is a credential: a Kubernetes Secret's data, and files such as `secrets.yaml`."""

import re
from collections.abc import Iterator

from code_context.sources.secrets.field_names import is_descriptive
from code_context.sources.secrets.fields import REST_OF_LINE, end_of, quoted
from code_context.sources.secrets.kinds import TextKind, is_store
from code_context.sources.secrets.scan import ScannedText
from code_context.sources.secrets.values import Span, Suspicion, looks_random, secrets_in

SIGN = r"""kind"?: ?["']?Secret\b"""

_FIELD = re.compile(r"""(?:^|[{,])[ \t]{0,80}(?:- +)?["']?([\w.@/-]{1,200})["']?[ \t]{0,80}[:=][ \t]*""", re.MULTILINE)
_WORD = re.compile(r"[\w+/-]{16,}=*")
# A file that is named for credentials may only describe or use them.
_MANIFEST = re.compile(r"""^[ \t]*"?(?:apiVersion|jobs|\$schema|openapi|tasks)"?:""", re.MULTILINE)
_DATA = re.compile(
    r"""^([ \t]*)"?(?:data|stringData)"?:(.*\n?(?:\1[ \t].*\n?|(?:#.*|\{\{.*)?\n)*)|"(?:data|stringData)":(\{[^{}]*)""",
    re.MULTILINE,
)


def kubernetes_secrets_in(scanned: ScannedText) -> Iterator[Span]:
    text, start = scanned.characters, 0
    for document in text.split("\n---"):
        end = start + len(document)
        if re.search(SIGN, document):
            for data in _DATA.finditer(text, start, end):
                yield from _every_field(text, data.span(data.lastindex or 0), scanned.kind)
        start = end + len("\n---")


def stored_credentials_in(path: str, scanned: ScannedText) -> Iterator[Span]:
    text = scanned.characters
    if is_store(path) and not _MANIFEST.search(text):
        yield from _every_field(text, (0, len(text)), scanned.kind)


def _every_field(text: str, region: Span, text_kind: TextKind) -> Iterator[Span]:
    at, end = region
    yield from (word.span() for word in _WORD.finditer(text, at, end) if looks_random(word[0]))
    while field := _FIELD.search(text, at, end):
        at = field.end()
        value = quoted(text, at)
        if not value and not text_kind.is_code and not text.startswith(("{", "["), at):
            value = at, end_of(REST_OF_LINE, text, at)
        if value:
            at = value[1]
            if not is_descriptive(field[1]):
                yield from secrets_in(text, value, Suspicion.ALWAYS)
