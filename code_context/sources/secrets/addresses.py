"""Credentials in URLs, in drivers' addresses, and in HTTP's Authorization header."""

import re
from collections.abc import Iterator

from code_context.sources.secrets.scan import ScannedText
from code_context.sources.secrets.values import Span, Suspicion, secrets_in

SIGN = r"""/[^\s"'`<>]+@|@(?:tcp|unix)\(|curl .*(?:-u|--user) |(?:Bearer|Basic) \S{12}|IDENTIFIED """

_PART = r"""[^\s"'`<>\\/]"""
_USER = r"""[^\s"'`<>\\/:]{0,200}"""
# Each starts with fixed text, which `re` finds quickly.
_FORMS = (
    # An unescaped `@` belongs to the password, so the last one counts.
    (re.compile(rf"://{_USER}:({_PART}{{1,500}})@"), Suspicion.ALWAYS),
    (re.compile(rf":\\/\\/{_USER}:({_PART}{{1,500}})@"), Suspicion.ALWAYS),
    # With a slash it may be a port and a path, and alone it may be a user's name.
    (re.compile(rf"://{_USER}:(?!\d{{1,5}}/)([A-Za-z0-9+/=]{{1,500}})@"), Suspicion.IF_RANDOM),
    (re.compile(r"://([\w-]{20,500})(?::[\w-]{0,20})?@"), Suspicion.IF_RANDOM),
    (re.compile(rf"jdbc:oracle:\w+:\w+/({_PART}{{1,500}})@"), Suspicion.ALWAYS),
    (re.compile(rf"curl [^\n]{{0,200}}?(?:-u|--user) [\"']?{_USER}:({_PART}{{1,500}})"), Suspicion.IF_MIXED),
    (re.compile(r"Bearer ([\w.~+/=|-]{12,})"), Suspicion.IF_RANDOM),
    (re.compile(r"Basic ([A-Za-z0-9+/]{12,}=*)"), Suspicion.IF_RANDOM),
    (re.compile(r"IDENTIFIED (?:WITH \w{1,40} )?BY '([^'\n]{1,500})'"), Suspicion.ALWAYS),
)
_GO_DRIVER = re.compile(rf"\w:({_PART}{{1,200}})@(?:tcp|unix)\(")


def credentials_in_addresses(scanned: ScannedText) -> Iterator[Span]:
    text = scanned.characters
    for form, suspicion in _FORMS:
        for found in form.finditer(text):
            yield from secrets_in(text, found.span(1), suspicion)
    if "@tcp(" in text or "@unix(" in text:
        for found in _GO_DRIVER.finditer(text):
            yield from secrets_in(text, found.span(1), Suspicion.ALWAYS)
