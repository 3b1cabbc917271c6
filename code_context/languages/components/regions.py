"""Find the code in a component."""

import re

from code_context.parsing.regions import Regions

_COMMENT_OR_SCRIPT = re.compile(
    rb"""<!--.*?(?:-->|\Z) | <script\b(?P<attributes>(?:[^>"']|"[^"]*"|'[^']*')*+)>(?P<code>.*?)(?:</script\s*>|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_DATA = re.compile(rb"""\btype=["'][^"']*(?:json|template|importmap)""")


def scripts(source: bytes) -> Regions:
    regions = Regions(source)
    for script in _COMMENT_OR_SCRIPT.finditer(source):
        if script["code"] is not None and not _DATA.search(script["attributes"]):
            regions.write(script.start(), b";")
            regions.keep(*script.span("code"))
    return regions
