"""The `package` argument: open an installed dependency as tools open a project, and show what was found in one."""

import contextlib
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field
from rapidfuzz import fuzz, process

from code_context import limits
from code_context.analysis.builds import declared_dependencies
from code_context.analysis.installed import Libraries
from code_context.analysis.library_symbols import LibrarySymbol, parse_package_place
from code_context.analysis.package_sources import PackageSources
from code_context.errors import CodeContextError, Forbidden, NotFound
from code_context.indexing.project import Snapshot
from code_context.languages.installs import InstalledPackage
from code_context.tools.arguments import Name, is_glob, path_filter, relative_path
from code_context.tools.call import Call, Snapshots
from code_context.tools.chunk_ids import chunk_id, parse_lines
from code_context.tools.replies import Record, listing

Package = Annotated[Name | None, Field(description="An installed dependency")]
_LEADING_PATH = re.compile(r"(?:[A-Za-z]:)?[^:#/\\]*[/\\][^:#]*")
# Given the paths that `path` keeps, those that have to be parsed for this question.
Needed = Callable[[InstalledPackage, list[str]], Iterable[str]]


class ShownPackage(Record):
    package: str
    version: str
    folder: str  # Where its paths start: within the project, or absolute.

    @classmethod
    def of(cls, root: Path, package: InstalledPackage) -> Self:
        folder = package.folder.relative_to(root) if package.folder.is_relative_to(root) else package.folder
        return cls(package=package.name, version=package.version, folder=folder.as_posix())

    def render(self) -> str:
        return f"{self.package} {self.version} is installed in {self.folder}"


def origin(package: InstalledPackage | None) -> dict[str, Any]:
    """The fields of `FromPackage`."""
    return {"package": package.name, "version": package.version} if package else {}


def shown_packages(snapshots: Iterable[Snapshot]) -> list[ShownPackage]:
    return [ShownPackage.of(it.project.root, it.package) for it in snapshots if it.package]


def library_chunk_id(project_id: str, found: LibrarySymbol) -> str:
    scope = f"{project_id}:{found.sources.package.label}"
    symbol = found.symbol
    return chunk_id(scope, symbol.key) if symbol.key else f"{scope}:{found.file.path}:{symbol.line}-{symbol.end_line}"


def packages_named(snapshot: Snapshot, libraries: Libraries, typed: str) -> list[PackageSources]:
    """`typed` is a name, or `name@version`. It raises if there is none."""
    name, at, version = typed.strip().rpartition("@")
    name, version = (name, version) if name and at else (typed.strip(), "")
    if found := libraries.named(name, version or None):
        return found
    if libraries.refused:
        raise Forbidden("; ".join(f"{label} is not read: {why}" for label, why in libraries.refused.items()) + ".")
    if version and (others := libraries.named(name)):
        installed = listing([it.package.label for it in others], 5)
        raise NotFound(f"{typed[:200]} is no longer installed, but {installed} is. Search again.")
    raise NotFound(not_installed(snapshot, name))


def place_in_package(snapshot: Snapshot, libraries: Libraries, place: str) -> tuple[PackageSources, str] | None:
    """The package and the place in it, if a place starts with `name@version:` or with a path that leads into one."""
    if (lines := parse_lines(place)) and lines.path in snapshot.index.paths:
        return None
    if named := parse_package_place(place):
        return packages_named(snapshot, libraries, f"{named.name}@{named.version}")[0], named.rest
    path = _LEADING_PATH.match(place)
    found = libraries.at_path(path[0]) if path and path[0] not in snapshot.index.paths else None
    return (found[0], found[1] + place[path.end() :]) if path and found else None


def not_installed(snapshot: Snapshot, name: str) -> str:
    declared = declared_dependencies(snapshot.index)
    by_spelling = {_folded(each): each for each in declared}
    wanted = _folded(name.partition(":")[0])  # Builds for the JVM are known by their groups.
    endings = (each for each in declared if re.split(r"/|\.(?!.*/)", each)[-1].casefold() == name.casefold())
    if known := by_spelling.get(wanted) or next(endings, None):
        return (
            f"{known} is declared in {declared[known]} but not installed, or has no source. Install it, and ask again."
        )
    close = process.extract(_folded(name), list(by_spelling), scorer=fuzz.WRatio, limit=3, score_cutoff=85)
    hint = f" Declared: {', '.join(by_spelling[each] for each, _, _ in close)}." if close else ""
    return f"No package called {name[:200]!r} is installed for {snapshot.project.id}.{hint}"


def _folded(name: str) -> str:
    return name.casefold().replace("_", "-").replace(".", "-")


@contextlib.contextmanager
def open_searched(
    call: Call,
    project_id: str,
    package: str | None,
    path: str | None,
    needed: Needed = lambda _, paths: paths,
    *,
    first_only: bool = False,
    needs_uses: bool = True,
) -> Iterator[tuple[Snapshots, str | None]]:
    """The projects, or their copies of a package; and `path`, as their indexes spell it."""
    with call.open_many(project_id, needs_uses=needs_uses) as projects, contextlib.ExitStack() as stack:
        if package is None:
            yield projects, path
            return
        packages = packages_in_each(projects, package)
        found = [(snapshot, sources, *_kept(snapshot, sources, path)) for snapshot, sources in packages]
        found = [each for each in found if each[3]] or found[:1]
        found = found[:1] if first_only else found
        opened = Snapshots(unavailable=projects.unavailable)
        for snapshot, sources, _, paths in found:
            if not paths:
                raise NotFound(nothing_in(sources, path))
            opened.each.append(stack.enter_context(open_package(snapshot, sources, needed(sources.package, paths))))
        yield opened, found[0][2] if found else path


def packages_in_each(projects: Snapshots, package: str) -> list[tuple[Snapshot, PackageSources]]:
    """Each version once, with the first project that holds it."""
    found: dict[str, tuple[Snapshot, PackageSources]] = {}
    errors: list[CodeContextError] = []
    for snapshot in projects.each:
        try:
            for sources in packages_named(snapshot, Libraries(snapshot), package):
                found.setdefault(sources.package.label, (snapshot, sources))
        except (NotFound, Forbidden) as error:
            errors.append(error)
    if errors and not found:
        raise errors[0] if len(errors) == 1 else NotFound(f"No project has {package[:200]!r} installed.")
    return list(found.values())


@contextlib.contextmanager
def open_package(snapshot: Snapshot, sources: PackageSources, paths: Iterable[str]) -> Iterator[Snapshot]:
    """An index of the package that has at least these files, and none that is stale."""
    package, deadline = sources.package, time.monotonic() + limits.LIBRARY_WAIT_SECONDS
    with sources.index.snapshot(package, paths, sources.is_allowed, deadline) as (index, loaded):
        yield Snapshot(snapshot.project, index, loaded.late, loaded.skipped, package)


def path_in_package(snapshot: Snapshot, package: InstalledPackage, typed: str) -> str:
    """It may start with the folder that the package is installed in, or lack the folder that it is imported as."""
    start = f"{ShownPackage.of(snapshot.project.root, package).folder}/"
    path = relative_path(package.folder, typed.strip().removeprefix("./").removeprefix(start))
    if not path or is_glob(path) or package.files.is_file(path) or package.files.is_folder(path):
        return path
    inner = (f"{part}/{path}" for part in package.parts if part)
    return next((it for it in inner if package.files.is_file(it) or package.files.is_folder(it)), path)


def _kept(snapshot: Snapshot, sources: PackageSources, typed: str | None) -> tuple[str, list[str]]:
    package = sources.package
    path = path_in_package(snapshot, package, typed or "")
    paths = [path] if package.holds(path) else filter(path_filter(path), package.paths())
    return path, list(filter(sources.is_allowed, paths))


def nothing_in(sources: PackageSources, path: str | None) -> str:
    known: Sequence[str] = list(filter(sources.is_allowed, sources.package.paths()))
    if not known or not path:
        return f"{sources.package.label} is installed without source that can be read."
    close = [it for it in known if it.endswith(f"/{path}")] or [
        it for it, _, _ in process.extract(path, known, scorer=fuzz.ratio, limit=3, score_cutoff=70)
    ]
    hint = f" Close: {listing(close, 5)}." if close else " get_outline with package lists its files."
    return f"{sources.package.label} has no source at {path[:200]}.{hint}"
