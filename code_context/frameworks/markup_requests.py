"""The requests that a page sends from its markup: forms, htmx attributes, and calls in its inline scripts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from code_context.frameworks.framework import VERBS
from code_context.frameworks.urls import HOLE

_VERB = "|".join(VERBS)
_FILLED_IN = r"\{\{.{0,200}?\}\}|<%.{0,200}?%>|[$#]?\{[^{}\n]{0,200}\}"
_URL = rf"""(?P<quote>["'`])(?P<url>(?>{_FILLED_IN}|[^"'`\s]){{1,300}})(?P=quote)"""
_ATTRIBUTES = r"(?:[^<>]|<%.{0,200}?%>){0,600}?"
_OPTIONS = r"(?:(?!\bfetch\()[^;]){0,300}?"

# Each finds a URL. Then comes what finds its method in the text from the start of that match, if GET is not meant.
_SENDINGS = (
    (
        re.compile(rf"<form\b{_ATTRIBUTES}\saction=\{{?{_URL}", re.IGNORECASE),
        re.compile(rf"""<form\b{_ATTRIBUTES}\smethod=["']?(\w*)""", re.IGNORECASE),
    ),
    (re.compile(rf"\bhx-(?:{_VERB})={_URL}"), re.compile(r"hx-(\w+)")),
    (re.compile(rf"(?:\$|\baxios)\.(?:{_VERB})(?:JSON)?\(\s*{_URL}"), re.compile(r"[$\w]+\.([a-z]+)")),
    (re.compile(rf"\bfetch\(\s*{_URL}"), re.compile(rf"""fetch\({_OPTIONS}\bmethod["']?:\s*["']?(\w*)""")),
)
_FORM = re.compile(r"<form\b(?:\{[^{}]{0,200}\}|=>|[^<>]){0,600}+")
_OTHER_PAGE = re.compile(r"""\saction=(?!["']\?)""")
_OVERRIDDEN = re.compile(r"""name=["']_method|@method\(""")
_LONGEST_FORM = 2000


class MarkupRequest(NamedTuple):
    line: int
    method: str  # Empty if it is not known.
    url: str


def posts_to_own_page(text: str) -> Iterator[int]:
    """The lines of the forms that post with no action, or with only a query."""
    line, counted = 1, 0
    for form in _FORM.finditer(text):
        line, counted = line + text.count("\n", counted, form.start()), form.start()
        if re.search(r"""\smethod=["']?post""", form[0], re.IGNORECASE) and not _OTHER_PAGE.search(form[0]):
            yield line


def markup_requests(text: str) -> Iterator[MarkupRequest]:
    for sending, method_in in _SENDINGS:
        line, counted = 1, 0
        for found in sending.finditer(text):
            line, counted = line + text.count("\n", counted, found.start("url")), found.start("url")
            given = method_in.match(text, found.start())
            method = given[1].lower() if given else "get"
            # A hidden field lets a form stand in for the methods that browsers do not send.
            form = text[found.end() : found.end() + _LONGEST_FORM].partition("</form")[0]
            is_known = method in VERBS and not (found[0].startswith("<") and _OVERRIDDEN.search(form))
            url = re.sub(_FILLED_IN, HOLE, found["url"])
            if text[found.end() : found.end() + 3].lstrip().startswith("+"):
                url += HOLE
            yield MarkupRequest(line, method.upper() if is_known else "", url)
