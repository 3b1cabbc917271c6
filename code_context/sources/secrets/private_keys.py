"""The bodies of private keys: as PEM files hold them, or quoted, escaped, indented or encoded once more."""

import base64
import re
from collections.abc import Iterator
from itertools import zip_longest

from code_context.sources.secrets.scan import ScannedText
from code_context.sources.secrets.values import Span, looks_random

SIGN = r"""PRIVATE KEY|OpenVPN Static key|LS0tLS1CRUdJTi|["']kty["']"""
HEADER = re.compile(r"BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)? ?-{4}|BEGIN OpenVPN Static key V1-{5}")
FOOTER = re.compile(r"-{4} ?END ")
# Without a footer, a key ends where this much text has passed since its last line.
_LONGEST_GAP = 300
_SHORTEST_FULL_LINE = 32

# An escape is matched so that the `n` of `\n` is not taken into the line after it.
_PIECE = re.compile(
    rf"(?P<edge>{FOOTER.pattern}|-{{4}} ?BEGIN )|(?P<line>(?:[A-Za-z0-9+/=]|\\/|\\u00[23][bdBD])+)|\\+[nrt]|&#\w+;"
)
_SHORT_BODY = re.compile(r"-?(?:\s|\\[nr]){1,80}([A-Za-z0-9+/=]{4,})(?:\s|\\[nr]){1,80}-{5}END ")
_ENCODED_PEM = re.compile(r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{50,}=*")
_JWK_PART = re.compile(r"""["'](?:d|p|q|dp|dq|qi|k)["']\s{0,9}:\s{0,9}["']([\w-]{20,})""")


def private_keys_in(scanned: ScannedText) -> Iterator[Span]:
    text = scanned.characters
    headers = list(HEADER.finditer(text))
    for header, following in zip_longest(headers, headers[1:]):
        yield from _body(text, header.end(), following.start() if following else len(text))
    for encoded in _ENCODED_PEM.finditer(text):
        if b"PRIVATE KEY" in base64.b64decode(encoded[0][:64]):
            yield encoded.span()
    if '"kty"' in text or "'kty'" in text:
        yield from (part.span(1) for part in _JWK_PART.finditer(text))


def _body(text: str, start: int, end: int) -> Iterator[Span]:
    """Code that only mentions the header has no full line after it, and loses nothing."""
    if short := _SHORT_BODY.match(text, start, end):
        yield short.span(1)
    short_lines: list[Span] = []
    last_end, has_body, is_closed = start, False, True
    for piece in _PIECE.finditer(text, start, end):
        if piece["edge"]:
            is_closed = "END" in piece["edge"]
            break
        if piece.start() - last_end > _LONGEST_GAP:
            is_closed = False
            break
        line = piece["line"] or ""
        if len(line) >= _SHORTEST_FULL_LINE and (has_body or looks_random(line) or "AAAA" in line):
            yield piece.span()
            short_lines, last_end, has_body = [], piece.end(), True
        elif line.strip("+/"):
            short_lines.append(piece.span())
    # The last line is short, and PGP adds a checksum. More than that is code, after a key that was cut off.
    if has_body and is_closed and len(short_lines) <= 2:
        yield from short_lines
