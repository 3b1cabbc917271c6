"""Which routes a URL leads to, and whether a line of text holds a route's URL."""

import re
from collections.abc import Iterable, Sequence

from code_context.analysis.routes import Route
from code_context.frameworks import urls
from code_context.frameworks.catalogue import FRAMEWORKS

_FORMAT = re.compile(rf"\.(?:json|xml|ya?ml|atom|rss|csv|js|html|txt|pdf|{urls.HOLE})$")
_FILLED_IN = re.compile(r"\{\{.{0,200}?\}\}|<%.{0,200}?%>|(?:__)?[$#]\{[^{}]{0,200}\}(?:__)?")
_URL_START = re.compile(r"""[^\s"'`(=,\[]*\Z""")
_URL_END = re.compile(r"""[^\s"'`),;]*""")
_FILE_SUFFIX = re.compile(r"\.(?!json|xml|ya?ml|atom|rss|csv)[a-z]{1,6}\b")
_LONGEST_URL = 300


def fitting(routes: Iterable[Route], path: str) -> list[Route]:
    return best(it for it in routes if fits(it, path))


def fitting_without_base(routes: Iterable[Route], path: str) -> list[Route]:
    return best(it for it in routes if it.base and fits(it, path, without_base=True))


def fits(route: Route, path: str, *, without_base: bool = False) -> bool:
    framework = FRAMEWORKS.get(route.framework)
    own = route.path.removeprefix(f"/{route.base.strip('/')}") if without_base else route.path
    if not all(word in path.lower() for word in urls.required_words(own)):
        return False
    pattern, path = urls.url_pattern(own, ignores_case(route)), path.strip("/")
    return bool(
        pattern.fullmatch(path) or (framework and framework.takes_format and pattern.fullmatch(_FORMAT.sub("", path)))
    )


def ignores_case(route: Route) -> bool:
    return route.framework in FRAMEWORKS and FRAMEWORKS[route.framework].ignores_case


def best(found: Iterable[Route]) -> list[Route]:
    found = list(found)
    longest = max((urls.fixed_length(it.path) for it in found), default=0)
    return [it for it in found if urls.fixed_length(it.path) == longest]


def holds_url(line: str, route: Route, routes: Sequence[Route]) -> bool:
    """It has the end of the route's path, and that is not part of a file's path or of another route's URL."""
    line = _FILLED_IN.sub(urls.HOLE, line)
    for found in (it for each in urls.variants(route.path) for it in urls.endings_in(line, each, ignores_case(route))):
        is_quoted = found[0][0] != "/"
        start = _URL_START.search(line, max(0, found.start() - _LONGEST_URL), found.start())
        before = "" if is_quoted or not start else start[0]
        after = _URL_END.match(line, found.end())
        url = before + found[0].lstrip("\"'`") + (after[0] if after else "")
        if _may_lead_to(url, route, routes) and not (is_quoted and "/" not in url):
            return True
    return False


def _may_lead_to(url: str, route: Route, routes: Sequence[Route]) -> bool:
    path = urls.url_path(url.removeprefix("@{").removeprefix("redirect:").removeprefix("~")).rstrip("}.:")
    answering = fitting(routes, path)
    if any(it.path == route.path for it in answering):
        return True
    # A route of parameters alone fits much that it does not answer, such as ours under another base.
    if any(set(urls.fixed_words(it.path)) & set(urls.fixed_words(route.path)) for it in answering):
        return False
    if urls.is_foreign(url) or _FILE_SUFFIX.search(path.rpartition("/")[2]) or re.match(r"(?:\.\.?|[@$]\w*)/", url):
        return False
    # What is relative starts with a part of the route. What is rooted may have a base that the project does not show.
    first = path.partition("/")[0].lower()
    return not re.fullmatch(r"[\w.-]+", first) or first in route.path.lower().split("/")
