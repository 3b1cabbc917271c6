"""ERB: Ruby between `<%` and `%>`."""

import re
from dataclasses import replace

from code_context.languages.ruby import RUBY
from code_context.parsing.regions import Regions

_TAG = re.compile(rb"<%(?!%)(?:==?|-)?(?P<code>(?:(?!-?%>|<%).)*+)(?P<closing>-?%>)?", re.DOTALL)
# On a tag's last line, a comment would hide the tags that follow it.
_LAST_COMMENT = re.compile(rb"""(?:[^\n"'#]++|"[^"\n]*+"|'[^'\n]*+')*+(#(?!\{))""")


def _tags(source: bytes) -> Regions:
    regions = Regions(source)
    for tag in _TAG.finditer(source):
        start, end = tag.span("code")
        if not tag["closing"]:
            regions.give_up(*tag.span())
        elif source.startswith(b"<%#", tag.start()):
            regions.comments.append(tag.span())
        else:
            comment = _LAST_COMMENT.match(source, max(start, source.rfind(b"\n", start, end) + 1), end)
            regions.keep(start, comment.start(1) if comment else end)
            regions.write(end, b";")
            if comment:
                regions.comments.append((comment.start(1), end))
    return regions


ERB = replace(
    RUBY,
    name="erb",
    file_names=(".erb", ".rhtml"),
    interpreters=(),
    syntax=replace(RUBY.syntax, regions=_tags),
    conventions=replace(RUBY.conventions, nicknames=()),
)
