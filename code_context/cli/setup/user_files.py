"""Put our parts into one of the user's files, or take them out, and keep the journal in step.

A file is read afresh for each, since a running client may write to it while `setup` waits for an answer.
"""

import contextlib
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from code_context.cli.api import Json
from code_context.cli.setup.clients import CLIENTS, ClientName, first_existing
from code_context.cli.setup.files import ConfigFile, TextFile
from code_context.cli.setup.journal import ChangedUserFile, Journal
from code_context.cli.setup.parts import EntryPart, HooksPart, InstructionsPart, PartName, TrustPart
from code_context.errors import InvalidArgument

# The parts of one file all take the same kind of file, which `_opened` chooses.
_Part = Any


@dataclass(frozen=True, slots=True)
class FileEdit:
    client: ClientName
    path: Path
    parts: dict[PartName, _Part]

    def missing(self) -> list[PartName]:
        """Raises InvalidArgument if the file cannot take them."""
        file, missing = _opened(self.path, [*self.parts]), list[PartName]()
        for name, part in self.parts.items():
            text = file.text
            part.put_in(file)
            if file.text != text:
                missing.append(name)
        if missing:
            file.check_writable()
        return missing

    def make(self, journal: Journal, home: Path) -> None:
        file, earlier = _opened(self.path, [*self.parts]), journal.files.get(str(self.path))
        for part in self.parts.values():
            part.put_in(file)
        if not file.changed:
            return
        before = file.saved if os.path.exists(self.path) else None
        journal.note_folders_of(self.path)
        journal.files[str(self.path)] = ChangedUserFile(
            client=self.client,
            parts=list(dict.fromkeys([*(earlier.parts if earlier else ()), *self.parts])),
            before=undone(self.path, earlier) if earlier else before,
            written=_digest(file.content),
            target=os.path.realpath(self.path),
        )
        # First, so that no change can go unrecorded.
        journal.save(home)
        try:
            file.save(private=isinstance(file, ConfigFile))
        except InvalidArgument:
            del journal.files[str(self.path)]
            journal.files |= {str(self.path): earlier} if earlier else {}
            journal.save(home)
            raise


def edits_for(name: ClientName, connection: Json, hook_command: str) -> list[FileEdit]:
    client = CLIENTS[name]
    edits = [FileEdit(name, first_existing(client.user_files()), {"entry": EntryPart(client, connection)})]
    if files := client.instruction_files():
        edits.append(FileEdit(name, first_existing(files), {"instructions": InstructionsPart(client)}))
    if client.hooks_file:
        hooks = HooksPart(client, hook_command)
        edits.append(FileEdit(name, client.hooks_file(), {"hooks": hooks}))
        # A fault in that file is reported by its own edit.
        with contextlib.suppress(InvalidArgument):
            if client.trusts_hooks_by_digest:
                hooks.put_in(file := ConfigFile(client.hooks_file()))
                if file.changed:
                    file.check_writable()
                edits[0].parts["trust in the hook"] = TrustPart(file)
    return edits


def unrecorded() -> dict[str, ChangedUserFile]:
    """What to undo if the journal has gone with the data folder. An entry cannot be told from one by `install`."""
    return {
        str(edit.path): ChangedUserFile(client=name, parts=[*parts], before=b"", written="", target="")
        for name in CLIENTS
        for edit in edits_for(name, {}, "")
        if os.path.isfile(edit.path) and (parts := [each for each in edit.parts if each != "entry"])
    }


def undone(path: Path, change: ChangedUserFile) -> bytes | None:
    """The file without our parts, and with whatever else has changed since. None if it is to be deleted."""
    if not os.path.exists(path):
        return None
    file = _opened(path, change.parts)
    # A file that has been moved, into a dotfiles repository say, is no longer ours to delete.
    may_delete = change.before is None and os.path.realpath(path) == change.target
    if _digest(file.saved) == change.written and (may_delete or change.before is not None):
        return change.before
    client, before = CLIENTS[change.client], _opened(path, change.parts, change.before or b"")
    for name in change.parts:
        part: _Part = InstructionsPart(client)
        if name == "trust in the hook" and client.hooks_file:
            part = TrustPart(ConfigFile(client.hooks_file()))
        elif name != "instructions":
            part = EntryPart(client, {}) if name == "entry" else HooksPart(client, "")
        part.take_out(file, before)
    return None if may_delete and file.is_empty else file.content


def undo(path: Path, change: ChangedUserFile) -> None:
    content = undone(path, change)
    if content is not None and content != path.read_bytes():
        TextFile(path, saved=content).save(private=False)
    elif content is None and os.path.exists(path):
        try:
            Path(change.target).unlink()
        except OSError as error:
            raise TextFile(path).unusable(f"cannot be deleted ({error.strerror})") from None


def _opened(path: Path, parts: list[PartName], saved: bytes | None = None) -> TextFile:
    return TextFile(path, saved) if "instructions" in parts else ConfigFile(path, saved)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
