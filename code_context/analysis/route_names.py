"""Code that asks for a route by its name, as `reverse("checks")`, `url_for(".user")` and `edit_post_path` do."""

import re
from collections.abc import Iterator, Sequence

from code_context.analysis.links import Certainty
from code_context.analysis.mentions import holders
from code_context.analysis.routes import Route
from code_context.frameworks import urls
from code_context.frameworks.catalogue import FRAMEWORKS
from code_context.frameworks.framework import VERBS, Named, Spelling
from code_context.search.text import FileFilter
from code_context.store.index import Index

_AROUND = 160  # The bytes on each side of a name that may tell what is asked for.
_VERB = "|".join(VERBS)
_SENT = re.compile(rf"\b({_VERB})(?:Json)?(?: +|\(\s*)(?:[\w.]+\(\s*)?[\"']?(?:[\w-]+:)*\Z")
_OPTION = re.compile(rf"\bmethod\W{{1,6}}({_VERB})\b", re.IGNORECASE)
_MAY_SUBMIT = re.compile(r"form|button_to|action=|url:")
_NAMESPACE = re.compile(r"([\w-]+):\Z")


def named_uses(
    index: Index, route: Route, routes: Sequence[Route], keeps: FileFilter
) -> Iterator[tuple[int, int, Certainty, str]]:
    """By file and line, with the method if one is sent there. A line may come more than once."""
    spell = FRAMEWORKS[route.framework].spellings if route.framework in FRAMEWORKS else None
    rivals = [it for it in routes if it.name == route.name and _answerer(it) != _answerer(route)] if route.name else []
    for spelling in spell(_named(index, route)) if spell else ():
        for file_id, line, before, after in _places(index, spelling, keeps):
            certainty = _among(index, route, rivals, before, after) if spelling.is_shared else "resolved"
            if certainty:
                sent = _SENT.search(before)
                yield file_id, line, certainty if spelling.is_sure else "possible", sent[1].upper() if sent else ""


def _answerer(route: Route) -> object:
    return route.method, route.handler or (route.file_id, route.lines, route.handler_text)


def _named(index: Index, route: Route) -> Named:
    handler = route.handler
    path = index.files[handler.file_id if handler else route.file_id].path
    return Named(route.name, path, handler.name if handler else "")


def _places(index: Index, spelling: Spelling, keeps: FileFilter) -> Iterator[tuple[int, int, str, str]]:
    leading, length = re.compile(rf"(?:{spelling.before})\Z"), len(spelling.word.encode())
    for holder in holders(index, spelling.word, keeps):
        if not re.search(spelling.files, holder.file.path):
            continue
        for line, _, offsets in holder.lines():
            for offset in (it for it in offsets if holder.kind_at(it) not in ("comment", "docs")):
                before = holder.data[max(0, offset - _AROUND) : offset].decode(errors="replace")
                after = holder.data[offset + length : offset + length + _AROUND].decode(errors="replace")
                if leading.search(before) and re.match(spelling.after, after) and spelling.near in before + after:
                    yield holder.file.id, line, before, after


def _among(index: Index, route: Route, rivals: list[Route], before: str, after: str) -> Certainty | None:
    """Routes share a name in different namespaces, or for different methods. None if another is meant."""
    if rivals and (namespace := _NAMESPACE.search(before)):
        inside = [it for it in (route, *rivals) if _is_in(index, it, namespace[1])]
        if inside and route not in inside:
            return None
        rivals = inside[1:] if inside else rivals
    if not rivals:
        return "resolved"
    rest_of_line = after.partition("\n")[0]
    given = _SENT.search(before) or _OPTION.search(rest_of_line)
    if not given and (_MAY_SUBMIT.search(before.rpartition("\n")[2]) or rest_of_line.endswith(",")):
        return "possible"
    # A URL that is neither sent nor linked to here may be sent in any way further on.
    method = given[1].upper() if given else "GET"
    fitting = [it for it in (route, *rivals) if urls.allows(it.method, method)]
    if route in fitting:
        return "resolved" if len(fitting) == 1 else "possible"
    is_link = re.search(r"link_to|href|redirect|visit", before.rpartition("\n")[2])
    return None if fitting and (given or is_link) else "possible"


def _is_in(index: Index, route: Route, namespace: str) -> bool:
    return re.search(rf"""\bapp_name\s*=\s*["']{re.escape(namespace)}["']""", index.text(route.file_id)) is not None
