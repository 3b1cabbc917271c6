"""Who calls a route over HTTP, and which routes a function calls."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from code_context import cancellation, limits
from code_context.analysis import routes
from code_context.analysis.constants import Constants, Pieces
from code_context.analysis.links import Certainty, Links
from code_context.analysis.route_names import named_uses
from code_context.analysis.routes import Route
from code_context.analysis.sketches import sketch_of
from code_context.analysis.url_matches import best, fitting, fitting_without_base, ignores_case
from code_context.facts.sketch import CallTerm, NameTerm, Sketch
from code_context.frameworks import urls
from code_context.frameworks.clients import Sending, base_url, sending
from code_context.frameworks.file_routes import pages_beside
from code_context.frameworks.framework import VERBS
from code_context.frameworks.markup_requests import markup_requests, posts_to_own_page
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.templates import is_template
from code_context.search.text import FileFilter, candidates
from code_context.store.index import FileRow, Index, SymbolRow

# Replies list a route of several methods as `GET|POST /path`, and the first is enough to find it.
_TYPED_ROUTE = re.compile(
    rf"(?:(?P<method>{'|'.join(VERBS)}|any|resource)(?:\|\w+)*\s+)?(?P<url>(?:https?://[^/\s]+)?/\S*)", re.IGNORECASE
)
_MAY_SEND = re.compile(
    rf"""(?:\b(?:{"|".join(VERBS)}|del|axios|ajax|url|visit|goto|open|useSWR|ky|got|exchange)|fetch|request|api|http|client)
    \w*\s*[(<:"'`] | \buse\w*(?:Query|Mutation)\b | <form\b | \bhx-""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_TYPED = 200
_MOST_CLOSE = 4


class HttpCall(NamedTuple):
    route: Route
    file_id: int
    line: int
    certainty: Certainty
    method: str = ""  # Empty if it is not known.


class HttpRequest(NamedTuple):
    line: int
    method: str
    path: str  # With a hole for each part that is not known. It is relative if it does not start with a slash.
    has_base: bool  # Something unknown stands before the path, which may hold the start of the route.
    is_foreign: bool
    has_origin: bool  # It starts with a host, or with something unknown that may hold one.
    writes: bool = False  # Its method is not known, but it is not GET.


def routes_named(snapshot: Snapshot, text: str) -> list[Route]:
    """Those that a typed route or URL means, such as `POST /carts/empty` or `/users/7`."""
    typed = _TYPED_ROUTE.fullmatch(text.strip())
    if not typed:
        return []
    method = (typed["method"] or "").upper().replace("ANY", "")
    allowed = [it for it in routes.routes(snapshot) if urls.allows(it.method, method)]
    for is_meant in (lambda it: it.path == typed["url"], lambda it: urls.is_same_shape(it.path, typed["url"])):
        if found := list(filter(is_meant, allowed)):
            return found
    path = urls.url_path(typed["url"])
    return fitting(allowed, path) or fitting_without_base(allowed, path)


def routes_close_to(snapshot: Snapshot, text: str) -> list[Route] | None:
    """For a typed route that is none: those whose paths are most like it. None if the text is no route or URL."""
    if not (typed := _TYPED_ROUTE.fullmatch(text.strip())):
        return None
    by_path: dict[str, list[Route]] = {}
    for each in routes.routes(snapshot):
        by_path.setdefault(each.path, []).append(each)
    close = get_close_matches(typed["url"][:_LONGEST_TYPED], by_path, _MOST_CLOSE)
    return [it for path in close for it in by_path[path]][:_MOST_CLOSE]


def answerer(index: Index, route: Route, method: str) -> SymbolRow | None:
    """A handler that is a class may have a method for each verb."""
    handler = route.handler
    members = (it for it in index.symbols_in(handler.file_id) if it.parent_id == handler.id) if handler else ()
    return next((it for it in members if it.name == method.lower() and handler and handler.kind == "class"), handler)


def urls_in_text(text: str) -> list[str]:
    """The routes and URLs that a question holds, each after its method if it has one."""
    typed = (it[0].rstrip(".,;:?)`'\"") for it in _TYPED_ROUTE.finditer(text) if not text[: it.start()][-1:].isalnum())
    return [it for it in typed if len(it) > 1]


def handler_in_text(snapshot: Snapshot, text: str) -> SymbolRow | None:
    """That of the first route or URL that a question holds."""
    for each in urls_in_text(text):
        if found := routes_named(snapshot, each):
            return next(filter(None, (answerer(snapshot.index, it, each.split()[0]) for it in found)), None)
    return None


class Requests:
    """Valid for as long as the snapshot is."""

    def __init__(self, snapshot: Snapshot, links: Links) -> None:
        self._snapshot, self._index, self.links = snapshot, snapshot.index, links
        self._constants = Constants(snapshot, links)
        self._by_file: dict[int, list[HttpCall]] = {}
        self.unexamined: set[int] = set()  # Files that may hold a caller, left out to stay within the limits.

    @cached_property
    def routes(self) -> list[Route]:
        return routes.routes(self._snapshot)

    def handled_by(self, symbol: SymbolRow) -> list[Route]:
        """Its own routes, or else those of its class."""
        own = [it for it in self.routes if it.handler and it.handler.id == symbol.id]
        return own or [it for it in self.routes if it.handler and it.handler.id == symbol.parent_id]

    def settled_lines(self) -> set[tuple[int, int]]:
        """By file: the lines that declare a route, and those read so far that are sure to call one."""
        calls = (it for found in self._by_file.values() for it in found if it.certainty == "resolved")
        return {(it.file_id, it.line) for it in calls} | {(it.file_id, it.lines[0]) for it in self.routes}

    def callers(self, route: Route, keeps: FileFilter = None) -> list[HttpCall]:
        """A caller is found if its file holds the last fixed word of the path, or if it gives the route's name."""
        found = [HttpCall(route, *it) for it in named_uses(self._index, route, self.routes, keeps)]
        found += self._forms_beside(route, keeps) if route.method == "POST" else ()
        found += self._by_url(route, keeps)
        sure = {(it.file_id, it.line) for it in found if it.certainty == "resolved"}
        return [it for it in dict.fromkeys(found) if it.certainty == "resolved" or (it.file_id, it.line) not in sure]

    def made_by(self, symbol: SymbolRow) -> list[HttpCall]:
        lines = range(symbol.line, symbol.end_line + 1)
        body = "\n".join(self._index.lines(symbol.file_id)[lines.start - 1 : lines.stop - 1])
        if not _MAY_SEND.search(body):
            return []
        file = self._index.files[symbol.file_id]
        found = list(self._in_file(file)) if "/" in body else []
        # Elsewhere a route's name makes a link or a redirect, which leads nowhere until a user follows it.
        for route in (it for it in self.routes if it.name and it.name in body) if file.role == "test" else ():
            uses = named_uses(self._index, route, self.routes, lambda each: each.id == file.id)
            found += (HttpCall(route, *each) for each in uses)
        return [it for it in dict.fromkeys(found) if it.line in lines]

    def _by_url(self, route: Route, keeps: FileFilter) -> Iterator[HttpCall]:
        for word in urls.telling_words(route.path, ignores_case(route)):
            for file in candidates(self._index, [[word]], keeps):
                if file.id in self._by_file or self._holds_as_path(file, word):
                    yield from (it for it in self._in_file(file) if it.route == route)

    def _forms_beside(self, route: Route, keeps: FileFilter) -> Iterator[HttpCall]:
        for file in filter(keeps, pages_beside(self._index, self._index.files[route.file_id].path)):
            # Another page may show a component too.
            certainty: Certainty = "resolved" if file.path.endswith("+page.svelte") else "possible"
            for line in posts_to_own_page(self._index.text(file.id)):
                yield HttpCall(route, file.id, line, certainty, "POST")

    def _holds_as_path(self, file: FileRow, word: str) -> bool:
        if file.language not in LANGUAGES and not is_template(file.path):
            return False
        text = self._index.text(file.id)
        return any(before + word in text for before in "/'\"`") and _MAY_SEND.search(text) is not None

    def _in_file(self, file: FileRow) -> list[HttpCall]:
        if file.id not in self._by_file:
            if len(self._by_file) >= limits.WALKED_FILES or self.links.deadline.is_past:
                self.unexamined.add(file.id)
                return []
            self._by_file[file.id] = [call for each in self._requests(file) for call in self._matched(file, each)]
        return self._by_file[file.id]

    def _requests(self, file: FileRow) -> list[HttpRequest]:
        declared = frozenset(line for it in self.routes if it.file_id == file.id for line in it.lines[:1])
        known, key = self._index.cached(_known_requests), (file.id, declared)
        if key in known:
            return known[key]
        found = [it for it in self._requests_in(file, declared) if it.line not in declared]
        if not self.links.deadline.is_past:
            known[key] = found
        return found

    def _requests_in(self, file: FileRow, declared: frozenset[int]) -> Iterator[HttpRequest]:
        sketch, lines = sketch_of(self._snapshot, file), set()
        for call in sketch.calls:
            cancellation.check()
            if (sent := sending(call)) and declared.isdisjoint((call.extent.first_line, sent.url.extent.first_line)):
                lines.add(sent.url.extent.first_line)
                yield from self._requests_of(file, sketch, call, sent)
        text = self._index.text(file.id)
        if file.role != "docs" and (is_template(file.path) or "</form>" in text):
            for each in markup_requests(text):
                if each.line not in lines and (request := _request(each.line, each.method, each.url)):
                    yield request

    def _requests_of(self, file: FileRow, sketch: Sketch, call: CallTerm, sent: Sending) -> Iterator[HttpRequest]:
        for url in map(_with_holes, self._constants.choices(file, sketch, sent.url)):
            if url.strip(urls.HOLE) and "//" not in url[:8] and (base := self._base_of(file, sketch, call)):
                url = f"{base.rstrip('/')}/{url.lstrip('/')}"
            if request := _request(sent.url.extent.first_line, sent.method, url):
                has_base = request.has_base or (sent.may_add_base and "//" not in url[:8])
                yield request._replace(has_base=has_base, writes=sent.writes)

    def _base_of(self, file: FileRow, sketch: Sketch, call: CallTerm) -> str:
        """The base URL of the client that makes a call, if it is known."""
        client = call.receiver or call.callee
        made = self._constants.assigned(file, sketch, client) if isinstance(client, NameTerm) else None
        base = base_url(made[2]) if made else None
        return _with_holes(self._constants.pieces(made[0], made[1], base)) if made and base else ""

    def _matched(self, file: FileRow, request: HttpRequest) -> list[HttpCall]:
        return calls_among(self.routes, file, request)


def _known_requests(_index: Index, _other: object) -> dict[tuple[int, frozenset[int]], list[HttpRequest]]:
    """By a file and its routes' lines. An edit anywhere may change a constant in a URL, so none outlasts one."""
    return {}


def calls_among(known: list[Route], file: FileRow, request: HttpRequest) -> list[HttpCall]:
    path = request.path.strip("/")
    allowed = [
        it for it in known if urls.allows(it.method, request.method) and not (request.writes and it.method == "GET")
    ]
    found, is_test = fitting(allowed, path), file.role == "test"
    # A test's client starts at the application's root.
    is_rooted = request.path.startswith("/") or (is_test and not request.path.startswith(urls.HOLE))
    is_sure = len({it.handler or it for it in found}) == 1 and is_rooted
    is_sure = is_sure and not request.is_foreign
    if not found:
        found = fitting_without_base(allowed, path)
        is_sure = is_test and len(found) == 1 and not request.is_foreign
    if not found and request.has_base:
        found = best(it for it in allowed if _ends_in(it.path, path.lstrip(f"/{urls.HOLE}")))
    return [HttpCall(it, file.id, request.line, "resolved" if is_sure else "possible", request.method) for it in found]


def _with_holes(pieces: Pieces) -> str:
    return "".join(piece if isinstance(piece, str) else urls.HOLE for piece in pieces)


def _request(line: int, method: str, url: str) -> HttpRequest | None:
    """None if it does not look like a URL."""
    path = urls.url_path(url)
    if "/" not in url or re.search(r"\s", path) or not (path.strip(f"/{urls.HOLE}") or url == "/"):
        return None
    has_host = "//" in url[:8]
    has_origin = has_host or url.startswith(urls.HOLE)
    return HttpRequest(line, method, path, url[0] != "/" and not has_host, urls.is_foreign(url), has_origin)


def _ends_in(route: str, path: str) -> bool:
    """Whether a base URL that we cannot see could make up the rest."""
    parts = route.strip("/").split("/")
    ending = "/".join(parts[-(path.count("/") + 1) :])
    return bool(urls.fixed_words(ending)) and urls.url_pattern(ending).fullmatch(path) is not None
