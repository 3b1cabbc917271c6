"""Next.js, SvelteKit and Nuxt, where a file's place is its route."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from code_context.binding.paths import folders_up, joined
from code_context.frameworks.framework import ANY_METHOD, VERBS
from code_context.frameworks.prefixes import setting_above
from code_context.store.index import FileRow, Index, SymbolRow

_METHODS = frozenset(verb.upper() for verb in VERBS)
_SCRIPT = r"\.[cm]?[jt]sx?$"
# Groups and slots arrange files, and are no part of a URL.
_UNROUTED_FOLDER = re.compile(r"\(.*\)|@[\w-]+")


class FileRoute(NamedTuple):
    method: str
    path: str
    framework: str
    handler: SymbolRow | None
    base: str  # The start of the path that the application's settings give.


class _Place(NamedTuple):
    framework: str
    package: str  # It must be a dependency, unless the file's name is the framework's own.
    pattern: re.Pattern[str]  # Matches a path from the package's folder. The group `route` is the route.
    routes: Callable[[re.Match[str], list[SymbolRow]], list[tuple[str, SymbolRow | None]]]


def _page(_path: re.Match[str], symbols: list[SymbolRow]) -> list[tuple[str, SymbolRow | None]]:
    return [("GET", _main(symbols))]


def _by_export(_path: re.Match[str], symbols: list[SymbolRow]) -> list[tuple[str, SymbolRow | None]]:
    return [(each.name, each) for each in symbols if each.name in _METHODS]


def _server_page(_path: re.Match[str], symbols: list[SymbolRow]) -> list[tuple[str, SymbolRow | None]]:
    return [({"load": "GET", "actions": "POST"}[it.name], it) for it in symbols if it.name in ("load", "actions")]


def _endpoint(path: re.Match[str], symbols: list[SymbolRow]) -> list[tuple[str, SymbolRow | None]]:
    return [((path.groupdict().get("method") or ANY_METHOD).upper(), _main(symbols))]


def _main(symbols: list[SymbolRow]) -> SymbolRow | None:
    exported = (it for it in symbols if it.signature.startswith("export default"))
    component = (it for it in symbols if it.kind == "component")
    return (
        next(component, None)
        or next(exported, None)
        or next((it for it in reversed(symbols) if it.name[:1].isupper() and it.kind != "constant"), None)
    )


_PLACES = (
    _Place("Next.js", "next", re.compile(rf"(?:src/)?app(?P<route>(?:/[^_/][^/]*)*)/page(?:{_SCRIPT}|\.mdx$)"), _page),
    _Place("Next.js", "next", re.compile(rf"(?:src/)?app(?P<route>(?:/[^_/][^/]*)*)/route{_SCRIPT}"), _by_export),
    _Place("Next.js", "next", re.compile(rf"(?:src/)?pages(?P<route>/api/.*?){_SCRIPT}"), _endpoint),
    _Place("Next.js", "next", re.compile(rf"(?:src/)?pages(?P<route>/(?!_).*?){_SCRIPT}"), _page),
    _Place("SvelteKit", "", re.compile(r"src/routes(?P<route>.*)/\+page(?:@.*)?\.svelte$"), _page),
    _Place("SvelteKit", "", re.compile(rf"src/routes(?P<route>.*)/\+page(?:\.server)?{_SCRIPT}"), _server_page),
    _Place("SvelteKit", "", re.compile(rf"src/routes(?P<route>.*)/\+server{_SCRIPT}"), _by_export),
    _Place("Nuxt", "nuxt", re.compile(r"(?:app/|src/)?pages(?P<route>/.*)\.vue$"), _page),
    _Place(
        "Nuxt",
        "nuxt",
        re.compile(rf"server(?:/routes|(?=/api/))(?P<route>/.*?)(?:\.(?P<method>{'|'.join(VERBS)}))?{_SCRIPT}"),
        _endpoint,
    ),
)
_SETTINGS = {
    framework: tuple(f"{name}.config.{suffix}" for suffix in ("js", "mjs", "ts"))
    for framework, name in {"Next.js": "next", "SvelteKit": "svelte", "Nuxt": "nuxt"}.items()
}
_BASE_PATH = re.compile(
    r"""^[^/\n]*?\b(?:basePath|paths:\s*\{\s*base|app:\s*\{\s*baseURL):\s*["'](/[^"']*)""", re.MULTILINE
)
_EXPORTS = re.compile(r"^export \{([^{}]*)\}", re.MULTILINE)
_LIKELY = re.compile(r"(?:^|/)(?:app|pages|routes|server)/")


def file_routes(index: Index, path: str) -> Iterator[FileRoute]:
    if not _LIKELY.search(path):
        return
    home = next((it for it in folders_up(path) if joined(it, "package.json") in index.paths), None)
    if home is None:
        return
    for place in _PLACES:
        found = place.pattern.match(path.removeprefix(home).lstrip("/"))
        if found and (
            not place.package or f'"{place.package}"' in index.text(index.paths[joined(home, "package.json")].id)
        ):
            folders = [it for it in found["route"].split("/") if it and not _UNROUTED_FOLDER.fullmatch(it)]
            route = "/" + "/".join(folders[:-1] if folders[-1:] == ["index"] else folders)
            symbols = [it for it in index.symbols_in(index.paths[path].id) if it.parent_id is None]
            handled = place.routes(found, symbols)
            if place.routes is _by_export:
                handled += _aliased(index.text(index.paths[path].id), symbols)
            base = setting_above(index, path, _SETTINGS[place.framework], _BASE_PATH)
            whole = (base.rstrip("/") + route).rstrip("/") or "/"
            yield from (FileRoute(method, whole, place.framework, it, base) for method, it in handled)
            return


def pages_beside(index: Index, path: str) -> list[FileRow]:
    """The components whose forms a SvelteKit page's actions answer, unless they name another page."""
    folder, _, name = path.rpartition("/")
    paths = index.paths if name.startswith("+page.server.") else {}
    return [file for each, file in paths.items() if each.endswith(".svelte") and each.rpartition("/")[0] == folder]


def _aliased(text: str, symbols: list[SymbolRow]) -> list[tuple[str, SymbolRow | None]]:
    """As in `export { handler as GET, POST }`."""
    by_name = {each.name: each for each in symbols}
    exported = (each.split() for listed in _EXPORTS.findall(text) for each in listed.split(","))
    return [(it[-1], by_name.get(it[0])) for it in exported if it and it[-1] in _METHODS - by_name.keys()]
