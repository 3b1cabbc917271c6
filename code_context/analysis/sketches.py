"""Have the parser processes sketch files when a question needs that."""

import threading
from collections.abc import Iterator, Sequence

from code_context.facts.sketch import Sketch
from code_context.indexing.parsers import SketchOrder
from code_context.indexing.project import Snapshot
from code_context.store.index import FileRow, Index

# A sketch takes some 30 times the memory of its text.
_BATCH_CHARACTERS = 500_000
_KEPT_CALLS = 20_000


class _Recent:
    """By file id, the oldest first. What an id stands for never changes, so every generation shares one."""

    def __init__(self) -> None:
        self.sketches: dict[int, Sketch] = {}
        self.lock = threading.Lock()


def sketch_of(snapshot: Snapshot, file: FileRow) -> Sketch:
    """The latest few are kept, since a question is often followed by one like it."""
    recent = snapshot.index.cached(_recent)
    sketch = recent.sketches.get(file.id) or next(sketches_of(snapshot, [file]))
    with recent.lock:
        recent.sketches[file.id] = sketch
        while sum(len(each.calls) + len(each.assignments) + 1 for each in recent.sketches.values()) > _KEPT_CALLS:
            del recent.sketches[next(iter(recent.sketches))]
    return sketch


def sketches_of(snapshot: Snapshot, files: Sequence[FileRow]) -> Iterator[Sketch]:
    """In the same order. That of a file whose syntax could not be read is empty."""
    batch: list[SketchOrder] = []
    size = 0
    for position, file in enumerate(files, 1):
        batch.append(SketchOrder(file.path, file.language, snapshot.index.text(file.id), file.problem))
        size += len(batch[-1].text)
        if size >= _BATCH_CHARACTERS or position == len(files):
            yield from snapshot.project.parsers.sketch(batch)
            batch, size = [], 0


def _recent(_index: Index, other: _Recent | None) -> _Recent:
    return other or _Recent()
