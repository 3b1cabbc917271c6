"""How a project is built, what it depends on, and where it starts."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from code_context.facts.listings import key_of
from code_context.facts.packed import decode_positions
from code_context.frameworks.dependencies import frameworks_among
from code_context.languages.build_files import BuildFile, BuildSummary, DeclaredStart
from code_context.languages.catalogue import ALL_CONVENTIONS, any_of, conventions_of
from code_context.records import item_id
from code_context.store.facts import listed_under
from code_context.store.index import FileRow, Index

_BUILDS = [each.builds for each in ALL_CONVENTIONS]
_BUILD_FILES = {file.name: file for each in _BUILDS for file in each.files}
_STARTING_PATH = any_of(each.starting_paths for each in _BUILDS)
_STARTING_NAMES = sorted({name for each in _BUILDS for name in each.main_functions + each.starting_variables})
_OWN_ROLES = ("source", "config", "docs")  # A plain list of requirements looks like a document.


class EntryPoint(NamedTuple):
    path: str
    line: int
    what: str


@dataclass(slots=True)
class Build:
    description: str = ""
    tools: dict[str, list[str]] = field(default_factory=dict)  # Each with its build files.
    frameworks: list[str] = field(default_factory=list)
    entry_points: list[EntryPoint] = field(default_factory=list)


def read_build(index: Index) -> Build:
    build = Build()
    own = _own_files(index)
    for file, kind in _build_files(own):
        build.tools.setdefault(kind.tool, []).append(file.path)
        summary = _summary(index, file, kind)
        build.description = build.description or summary.description
        build.frameworks += frameworks_among(summary.dependencies)
        build.entry_points += [_declared_start(index, file, start) for start in summary.starts]
    build.frameworks = list(dict.fromkeys(build.frameworks))
    declared = {(each.path, each.line) for each in build.entry_points}
    build.entry_points += sorted(it for it in _conventional_starts(index, own) if (it.path, it.line) not in declared)
    return build


def declared_dependencies(index: Index) -> dict[str, str]:
    """Each with the outermost build file that names it."""
    files = reversed(list(_build_files(_own_files(index))))
    return {name: file.path for file, kind in files for name in _summary(index, file, kind).dependencies}


def _own_files(index: Index) -> list[FileRow]:
    return sorted((it for it in index.files.values() if it.role in _OWN_ROLES), key=lambda it: it.path.count("/"))


def _build_files(files: list[FileRow]) -> Iterator[tuple[FileRow, BuildFile]]:
    for file in files:
        name = posixpath.basename(file.path)
        kind = _BUILD_FILES.get(name) or _BUILD_FILES.get(posixpath.splitext(name)[1])
        if kind and not file.path.startswith(("docs/", "doc/")):
            yield file, kind


def _summary(index: Index, file: FileRow, kind: BuildFile) -> BuildSummary:
    try:
        return kind.summarize(index.text(file.id)) if kind.summarize else BuildSummary()
    except (ValueError, TypeError, AttributeError, RecursionError):
        # A file that is half edited, or has another shape, still shows which tool builds the project.
        return BuildSummary()


def _declared_start(index: Index, build_file: FileRow, start: DeclaredStart) -> EntryPoint:
    """The place that a build file names, or else the build file itself."""
    folder = posixpath.dirname(build_file.path)
    for path in start.paths:
        if file := index.paths.get(posixpath.normpath(posixpath.join(folder, path))):
            lines = (it.line for it in index.symbols_in(file.id) if it.qualified_name == start.function)
            return EntryPoint(file.path, next(lines, 1), start.what)
    return EntryPoint(build_file.path, 1, f"{start.what}: {start.written}")


def _conventional_starts(index: Index, files: list[FileRow]) -> Iterator[EntryPoint]:
    mains, served = {}, set()
    for symbol in index.symbols_named_any(_STARTING_NAMES):
        builds = conventions_of(index.files[symbol.file_id].language).builds
        if symbol.name in builds.main_functions and (symbol.kind == "function" or "static" in symbol.signature):
            mains[symbol.file_id] = symbol
        elif symbol.name in builds.starting_variables and not symbol.parent_id:
            served.add(symbol.file_id)
    for file_id, positions in listed_under(index, key_of("start", "")).items():
        mains.setdefault(file_id, index.symbol(item_id(file_id, decode_positions(positions)[0])))
    for file in (it for it in files if it.role == "source"):
        if main := mains.get(file.id):
            yield EntryPoint(file.path, main.line, main.qualified_name)
        elif _STARTING_PATH.search(f"/{file.path}") or file.id in served:
            yield EntryPoint(file.path, 1, "by convention")
