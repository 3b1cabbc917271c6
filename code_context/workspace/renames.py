"""Fit a rename's plan to the bytes on disk, and write it so that it can be undone."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from code_context import cancellation
from code_context.analysis.renames.plan import Plan
from code_context.analysis.renames.records import Obstacle, Replacement, by_file
from code_context.errors import CodeContextError, Conflict
from code_context.languages.reading import kept_of, whole_offsets
from code_context.records import digest_of
from code_context.sources.splices import SavedText, Splice, spliced
from code_context.store.index import Index
from code_context.workspace import project_files
from code_context.workspace.checkpoints import head_of, refusing
from code_context.workspace.patches import Rewrite
from code_context.workspace.project_files import Found, Identity, Obstructed
from code_context.workspace.stores.checkpoints import CheckpointStore, SavedFile

_UNTOUCHED = "Nothing was changed."


class FileChanged(Conflict):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has changed since the rename was planned. {_UNTOUCHED} Plan it again.")


def rewrites_of(index: Index, plan: Plan) -> tuple[list[Rewrite], list[Obstacle]]:
    """In order of path."""
    moves = {it.file.path: it.new_path for it in plan.moves}
    rewrites, obstacles = [], list[Obstacle]()
    for file_id, edits in ({it.file.id: list[Replacement]() for it in plan.moves} | by_file(plan.edits)).items():
        cancellation.check()
        path, indexed = index.files[file_id].path, plan.texts.lines(file_id)
        line = edits[0].spot.line if edits else 1
        with refusing(path, "read", _UNTOUCHED):
            found = project_files.read(index.root, path)
        if found is None or digest_of(found.data) != index.digest(file_id):
            raise FileChanged(path)
        if path in moves and os.path.lexists(index.root / moves[path]):
            obstacles.append(Obstacle("clash", f"{moves[path]} exists already.", file_id, line))
        try:
            text = SavedText(kept_of(path, found.data), index.legacy_encoding(file_id))
            obstacles += _masked_lines(text, indexed, edits)
            splices = [] if obstacles else list(_splices(text, indexed, edits))
        except UnicodeError:
            message = "The new name cannot be written in this file's encoding. Choose another, or save it as UTF-8."
            obstacles.append(Obstacle("encoding", message, file_id, line))
            continue
        in_whole = whole_offsets(path, found.data)
        splices = [Splice(in_whole(start), in_whole(start) + end - start, data) for start, end, data in splices]
        after = spliced(found.data, splices)
        rewrites.append(Rewrite(path, moves.get(path, path), found.data, after, found.mode, splices, indexed))
    return sorted(rewrites), obstacles


def _masked_lines(text: SavedText, indexed: list[bytes], edits: list[Replacement]) -> Iterator[Obstacle]:
    for file_id, line in dict.fromkeys(it.spot[:2] for it in edits):
        if text.line(line) != indexed[line - 1].decode().removesuffix("\r"):
            message = "This line holds a secret, which is masked. Move that to a line of its own, or rename by hand."
            yield Obstacle("masked", message, file_id, line)


def _splices(text: SavedText, indexed: list[bytes], edits: list[Replacement]) -> Iterator[Splice]:
    for (_, number, column), length, new in edits:
        line = indexed[number - 1]
        yield text.splice(number, line[:column].decode(), line[column : column + length].decode(), new)


def saved_before(store: CheckpointStore, root: Path, path: str) -> bytes:
    """A file as the newest automatic checkpoint that holds it has it. Empty if none does."""
    for checkpoint in (it for it in store.all(root) if it.automatic):
        if (entry := store.entries(checkpoint).get(path)) and entry.digest:
            with store.contents() as content_of:
                return content_of(entry.digest)
    return b""


def write(store: CheckpointStore, root: Path, rewrites: Sequence[Rewrite]) -> str:
    """Return the name of the checkpoint that undoes it. That is on disk before the first file is touched."""
    identities = {}
    for each in rewrites:
        with refusing(each.path, "written", _UNTOUCHED):
            project_files.check_writable(root, each.path)
            found = project_files.read(root, each.path)
        if found is None or (found.data, found.mode) != (each.before, each.mode):
            raise FileChanged(each.path)
        identities[each.path] = found.identity
    saved = [SavedFile(it.path, it.before, it.mode) for it in rewrites]
    saved += [SavedFile(it.new_path, None, 0) for it in rewrites if it.new_path != it.path]
    with cancellation.shielded():
        undo = store.save(root, None, saved, head=head_of(root)).name
        for count, each in enumerate(rewrites, 1):
            try:
                _replace(root, each, identities[each.path])
            except (Obstructed, CodeContextError) as obstacle:
                left = [it.path for it in rewrites[:count] if not _take_back(root, it)]
                outcome = f"Restoring {undo} puts back {', '.join(left)}." if left else "The others were put back."
                raise Conflict(f"{each.path} cannot be written: {str(obstacle).rstrip('.')}. {outcome}") from None
        store.prune(root)
    return undo


def _replace(root: Path, rewrite: Rewrite, identity: Identity) -> None:
    is_moved = rewrite.new_path != rewrite.path
    project_files.write(root, rewrite.new_path, rewrite.after, rewrite.mode, None if is_moved else identity)
    if is_moved:
        project_files.delete(root, rewrite.path, identity)


def _take_back(root: Path, rewrite: Rewrite) -> bool:
    """Whether the file is free of the rename now. What something else has written meanwhile is left alone."""
    with contextlib.suppress(Obstructed):
        written: Found | None = project_files.read(root, rewrite.new_path)
        if written is None or written.data != rewrite.after:
            return True
        if rewrite.new_path == rewrite.path:
            project_files.write(root, rewrite.path, rewrite.before, rewrite.mode, written.identity)
            return True
        if project_files.read(root, rewrite.path) is None:
            project_files.write(root, rewrite.path, rewrite.before, rewrite.mode, None)
        project_files.delete(root, rewrite.new_path, written.identity)
        return True
    return False
