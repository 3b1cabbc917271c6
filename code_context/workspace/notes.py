"""Notes as one project sees them: anchored to its code, and flagged where that code has changed or gone."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from code_context.analysis.modules import Cluster, clusters
from code_context.errors import NotFound
from code_context.indexing.project import Snapshot
from code_context.records import digest_of
from code_context.search.words import terms
from code_context.sources.secrets.masking import masked
from code_context.store.index import FileRow, Index, SymbolRow
from code_context.workspace.identity.fingerprint import FolderSite
from code_context.workspace.stores.notes import Anchor, Evidence, NoteKind, StoredNote
from code_context.workspace.symbol_diff import essence
from code_context.workspace.workspace import Workspace

AnchorState = Literal["current", "moved", "changed", "gone"]


class CheckedAnchor(NamedTuple):
    path: str  # Where it is now, if it has moved.
    symbol: str | None
    state: AnchorState


@dataclass(frozen=True, slots=True)
class Note:
    id: int
    kind: NoteKind
    text: str
    created_at: float
    anchors: list[CheckedAnchor]
    evidence: Evidence | None


class Notebook:
    """Paths in and out are the project's. They are stored as the repository's, which all its projects share."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._store, self._index = workspace.notes, snapshot.index
        site = FolderSite(snapshot.project.root)
        self._root, self._repository, self._folder = site.path, site.repository, site.subfolder

    def add(self, kind: NoteKind, text: str, anchors: Iterable[Anchor], evidence: Evidence | None) -> StoredNote:
        """Recording a note again keeps one, and confirms it for the code as it is now."""
        anchors = list(dict.fromkeys(anchors))
        same = (self._folder, kind, text, {anchor[:2] for anchor in anchors})
        twins = (it.id for it in self.all() if (it.folder, it.kind, it.text, {at[:2] for at in it.anchors}) == same)
        note = StoredNote(next(twins, 0), self._folder, kind, text, time.time(), evidence, anchors)
        stored = [anchor._replace(path=self._folder + anchor.path) for anchor in anchors]
        return note._replace(id=self._store.save(self._repository, note._replace(anchors=stored)))

    def delete(self, note_id: int) -> StoredNote:
        note = next((each for each in self.all() if each.id == note_id), None)
        if not note:
            raise NotFound(f"This project has no note {note_id}. recall_notes lists them.")
        self._store.delete(note_id)
        return note

    def all(self) -> list[StoredNote]:
        """The newest first. A subfolder's project has the notes on its own code, and the general ones around it."""
        found = []
        for note in self._stored():
            anchors = [
                anchor._replace(path=anchor.path.removeprefix(self._folder))
                for anchor in note.anchors
                if anchor.path.startswith(self._folder) and anchor.path != self._folder
            ]
            is_near = note.folder.startswith(self._folder) or self._folder.startswith(note.folder)
            is_around = any(it.is_folder and self._folder.startswith(it.path) for it in note.anchors)
            if anchors or is_around or (is_near and not note.anchors):
                found.append(note._replace(anchors=anchors))
        return found

    def search(self, query: str) -> list[StoredNote]:
        """The notes that share words with the query, in their text or anchors. Rare words count most."""
        wanted, notes = set(terms(query)), self.all()
        texts = [
            " ".join((it.kind, masked("", it.text), *(f"{at.path} {at.symbol or ''}" for at in it.anchors)))
            for it in notes
        ]
        shared = [wanted.intersection(terms(text)) for text in texts]
        holders = Counter(term for each in shared for term in each)
        phrase = query.strip().casefold()
        scores = [
            sum(math.log(1 + len(notes) / holders[term]) for term in sorted(each))
            + (1 if phrase in text.casefold() else 0)
            for each, text in zip(shared, texts, strict=True)
        ]
        return [note for score, note in sorted(zip(scores, notes, strict=True), key=lambda it: -it[0]) if score]

    def checked(self, note: StoredNote) -> Note:
        anchors = [_check(self._index, anchor) for anchor in note.anchors]
        return Note(note.id, note.kind, masked("", note.text), note.created_at, anchors, note.evidence)

    def _stored(self) -> list[StoredNote]:
        """With those that the project's folder had on its own, before it became part of a repository."""
        notes = {note.id: note for note in self._store.all(self._repository)}
        for note in self._store.all(self._root) if self._root != self._repository else ():
            anchors = [anchor._replace(path=self._folder + anchor.path) for anchor in note.anchors]
            notes.setdefault(note.id, note._replace(folder=self._folder + note.folder, anchors=anchors))
        return sorted(notes.values(), key=lambda note: (note.created_at, note.id), reverse=True)


def notes_bearing_on(
    workspace: Workspace, snapshot: Snapshot, paths: Collection[str], symbols: Collection[SymbolRow], limit: int = 5
) -> list[Note]:
    """Notes on these symbols, on what holds them or on their members; then on these files; then on their folders."""
    notebook, index = Notebook(workspace, snapshot), snapshot.index
    names: dict[str, list[str]] = {path: [] for path in paths}
    for symbol in symbols:
        names.setdefault(index.files[symbol.file_id].path, []).append(f"{symbol.qualified_name}.")

    def closeness(anchor: Anchor) -> int:
        if anchor.is_folder:
            return 1 if any(path.startswith(anchor.path) for path in names) else 0
        place = anchor if anchor.path in index.paths and not anchor.symbol else _whereabouts(index, anchor, names)
        if place.path not in names:
            return 0
        if not place.symbol:
            return 2
        own = f"{place.symbol}."
        return 3 if any(own.startswith(it) or it.startswith(own) for it in names[place.path]) else 0

    ranked = [(max(map(closeness, note.anchors), default=0), note) for note in notebook.all()]
    return [notebook.checked(note) for rank, note in sorted(ranked, key=lambda it: -it[0])[:limit] if rank]


def clusters_without_hub(index: Index, notes: Iterable[StoredNote]) -> list[Cluster]:
    """The groups of modules, the largest first, in which no feature note names any code."""
    named = {anchor.path for note in notes if note.kind == "feature" for anchor in note.anchors}
    folders = tuple(path for path in named if path.endswith("/"))

    def has_hub(cluster: Cluster) -> bool:
        paths = (index.files[file_id].path for file_id in cluster.file_ids)
        return any(path in named or path.startswith(folders) for path in paths)

    return [cluster for cluster in clusters(index) if len(cluster.file_ids) > 1 and not has_hub(cluster)]


def folder_anchor(index: Index, folder: str) -> Anchor | None:
    """It is gone with its last file, and never counts as changed."""
    return Anchor(f"{folder}/", None, b"") if any(path.startswith(f"{folder}/") for path in index.paths) else None


def file_anchor(index: Index, file: FileRow) -> Anchor:
    return Anchor(file.path, None, digest_of(index.text(file.id).encode()))


def symbol_anchor(index: Index, symbol: SymbolRow) -> Anchor:
    """It stands for all of that name in the file, so overloads count as one."""
    lines = index.lines(symbol.file_id)
    namesakes = (it for it in index.symbols_in(symbol.file_id) if it.qualified_name == symbol.qualified_name)
    text = essence(line for it in namesakes for line in lines[it.start_line - 1 : it.end_line])
    return Anchor(index.files[symbol.file_id].path, symbol.qualified_name, digest_of(text.encode()))


def _whereabouts(index: Index, anchor: Anchor, paths: Collection[str]) -> Anchor | CheckedAnchor:
    """Checking costs a read, so it is spared where the anchor cannot have moved into `paths`."""
    if anchor.symbol and not any(index.files[it.file_id].path in paths for it in _named(index, anchor.symbol)):
        return anchor
    return _check(index, anchor)


def _check(index: Index, anchor: Anchor) -> CheckedAnchor:
    path, name, digest = anchor
    if anchor.is_folder:
        return CheckedAnchor(path, None, "current" if folder_anchor(index, path[:-1]) else "gone")
    if name:
        places = {index.files[it.file_id].path: it for it in _named(index, name)}
        now = (symbol_anchor(index, places[each]) for each in ([path] if path in places else places))
    else:
        file_name = f"/{path.rpartition('/')[2]}"
        paths = [path] if path in index.paths else [each for each in index.paths if f"/{each}".endswith(file_name)]
        now = (file_anchor(index, index.paths[each]) for each in paths)
    same = []
    for candidate in now:
        if candidate.path == path:
            return CheckedAnchor(path, name, "current" if candidate.digest == digest else "changed")
        if candidate.digest == digest:
            same.append(candidate.path)
    return CheckedAnchor(same[0], name, "moved") if len(same) == 1 else CheckedAnchor(path, name, "gone")


def _named(index: Index, qualified_name: str) -> list[SymbolRow]:
    # A name can hold dots itself, as a test's title does.
    parts = qualified_name.split(".")
    endings = [".".join(parts[start:]) for start in range(len(parts))]
    return [symbol for symbol in index.symbols_named_any(endings) if symbol.qualified_name == qualified_name]
