"""A set of files as a tree of folders."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS, VARIABLE_KINDS
from code_context.languages.catalogue import LANGUAGES
from code_context.records import ROLE_ORDER
from code_context.store.index import FileRow, Index

_FILES_READ_FOR_NAMES = 6


@dataclass(slots=True, eq=False)
class Folder:
    path: str  # The root's is "".
    folders: "list[Folder]" = field(default_factory=list)
    files: list[FileRow] = field(default_factory=list)  # Those directly in it.
    all_files: list[FileRow] = field(default_factory=list)


def folder_tree(files: Iterable[FileRow], under: str = "") -> Folder:
    """The files under a path. Below it, a folder that holds only one other folder gives way to that one."""
    root = Folder(under)
    known = {under: root}
    for file in files:
        if under and not file.path.startswith(f"{under}/"):
            continue
        folder, end = root, len(under)
        folder.all_files.append(file)
        while (end := file.path.find("/", end + 1)) > 0:
            path = file.path[:end]
            if path not in known:
                known[path] = Folder(path)
                folder.folders.append(known[path])
            folder = known[path]
            folder.all_files.append(file)
        folder.files.append(file)
    for folder in reversed(known.values()):
        folder.folders = [it.folders[0] if len(it.folders) == 1 and not it.files else it for it in folder.folders]
    return root


def parts_of(folder: Folder) -> list[Folder | FileRow]:
    """Folders, then files; in each group code comes before what supports it."""
    folders = sorted(folder.folders, key=lambda it: (not code_lines(it.all_files), it.path))
    return [*folders, *sorted(folder.files, key=lambda it: (not code_lines([it]), it.path))]


def code_lines(files: Iterable[FileRow]) -> int:
    return sum(file.line_count for file in files if is_production(file))


def is_production(file: FileRow) -> bool:
    return file.role == "source" and file.language in LANGUAGES


def opened_folders(root: Folder, most_rows: int) -> set[Folder]:
    """The folders to show the parts of, those with the most production code first, for a tree of this size."""
    opened: set[Folder] = set()
    room = most_rows - len(root.folders) - len(root.files)
    weigh = code_lines if code_lines(root.all_files) else len
    waiting = [(-weigh(it.all_files), it.path, it) for it in root.folders]
    heapq.heapify(waiting)
    while waiting:
        weight, _, folder = heapq.heappop(waiting)
        if weight and (size := len(folder.folders) + len(folder.files)) <= room:
            opened.add(folder)
            room -= size
            for inner in folder.folders:
                heapq.heappush(waiting, (-weigh(inner.all_files), inner.path, inner))
    return opened


def main_symbols(index: Index, files: list[FileRow], most: int) -> list[str]:
    """The names that most of these files' code stands under; of several files, only production code counts.

    Variables are named only where there is nothing else.
    """
    code = files if len(files) == 1 else list(filter(is_production, files))
    sizes: Counter[str] = Counter()
    for file in heapq.nsmallest(_FILES_READ_FOR_NAMES, code, key=lambda it: (ROLE_ORDER[it.role], -it.line_count)):
        symbols = index.symbols_in(file.id)
        # A namespace, or a Ruby module, only wraps what matters.
        holders = {it.parent_id for it in symbols if it.kind in TYPE_KINDS}
        wrappers = {it.id for it in symbols if it.kind == "namespace" or (it.kind == "module" and it.id in holders)}
        for symbol in symbols:
            is_top = symbol.id not in wrappers and (not symbol.parent_id or symbol.parent_id in wrappers)
            if is_top and not symbol.name.startswith("_"):
                # A method that is declared outside its type, as in Go, adds to that type.
                is_attached = symbol.kind in CALLABLE_KINDS - {"function"} and "." in symbol.qualified_name
                name = symbol.qualified_name.split(".")[-2] if is_attached else symbol.name
                sizes[name] += 0 if symbol.kind in VARIABLE_KINDS else symbol.end_line - symbol.start_line + 1
    return [name for name, _ in (+sizes or sizes).most_common(most)]
