"""What the three stores have in common: each row belongs to a folder, which is known by what it is, not by its path.

Each store keeps its own list of owners, so that none depends on another. Rows never change hands. A folder that takes
the place of another lists it as a forebear, and sees its rows for as long as that one is away, so a wrong guess about a
move or an unplugged disk is undone as soon as the folder is seen again.
"""

import contextlib
import json
import secrets
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

import apsw

from code_context.errors import CodeContextError, NotFound
from code_context.store.database import DamagedDatabase, Database, Schema
from code_context.workspace.identity.fingerprint import Fingerprint, FolderSite
from code_context.workspace.identity.kinship import Kinship, is_the_same, kinship_of

# A part of each store's format 2, so it is never edited.
OWNERS = """
CREATE TABLE owners (
    key TEXT PRIMARY KEY,
    -- Where it was last seen, and when.
    path TEXT NOT NULL,
    seen_at REAL NOT NULL DEFAULT (unixepoch('subsec')),
    -- A JSON object with the fields of `Fingerprint`. NULL for an owner of format 1 that was not seen since.
    fingerprint TEXT,
    -- A JSON list of keys, the nearest first.
    forebears TEXT NOT NULL DEFAULT '[]',
    missing_since REAL
) WITHOUT ROWID;
-- Tells this store and its backups from one that was started afresh.
CREATE TABLE serial (value TEXT NOT NULL);
INSERT INTO serial VALUES (lower(hex(randomblob(8))));
"""
# For a condition on a list of keys, which is given as JSON.
LISTED = "(SELECT value FROM json_each(?))"


class Owner(NamedTuple):
    key: str
    path: Path
    seen_at: float
    fingerprint: Fingerprint | None
    forebears: list[str]
    missing_since: float | None = None

    def is_at(self, site: FolderSite) -> bool:
        return self.fingerprint is not None and is_the_same(self.fingerprint, site)

    def is_present(self) -> bool:
        return self.is_at(FolderSite(self.path))

    def is_elsewhere(self, site: FolderSite) -> bool:
        return self.path != site.path and self.is_present()


class OwnedStore(Database):
    holds: ClassVar[str]  # What it holds, in the words of a reply.
    # True for what must not pass to a new clone, or to a copy that was seen beside its original.
    is_strict: ClassVar[bool] = False

    def __init__(self, path: Path, steps: tuple[str, ...]) -> None:
        super().__init__(path, Schema(steps, durable=True))
        self._serial_file = serial_file_of(path)

    def keys(self, folder: Path) -> list[str]:
        """The owners whose rows this folder sees, itself first."""
        return self._keys(FolderSite(folder), claiming=False)

    @contextlib.contextmanager
    def write_as(self, folder: Path) -> Iterator[tuple[apsw.Connection, list[str]]]:
        """As `write`, with the folder's `keys`. The folder becomes an owner, and its fingerprint is taken anew."""
        # The file is held open, so that its deletion between the two writes cannot pass unseen.
        with self._connection():
            if not (keys := self._keys(FolderSite(folder), claiming=True)):
                raise NotFound(f"The folder {folder} is gone or unplugged. Bring it back.")
            self._remember_serial()
            with self.write() as connection:
                yield connection, keys

    def owners(self) -> list[Owner]:
        """The last seen first."""
        select = "SELECT key, path, seen_at, fingerprint, forebears, missing_since FROM owners ORDER BY seen_at DESC"
        with self.read() as connection:
            try:
                return [_owner(*row) for row in connection.execute(select)]
            except TypeError as error:
                raise DamagedDatabase(self.path, error) from error

    def revisit(self, roots: Iterable[Path]) -> None:
        """Look for the missing owners among the projects' folders, and take each owner's fingerprint anew."""
        if not all(owner.is_present() for owner in self.owners()):
            for root in roots:
                self.keys(root)
        owners = self.owners()
        for path in {it.path for it in owners if it.fingerprint is None or it.is_present()}:
            # An empty folder may be the mount point of a disk that is not there.
            if not FolderSite(path).is_empty and self.keys(path):
                self._keys(FolderSite(path), claiming=True)
        if owners:
            self._remember_serial()

    def loss(self) -> str | None:
        """What to tell the user if this is not the store that was last written to."""
        if not self._serial_file.exists() or self._serial_file.read_bytes() == self._serial():
            return None
        return (
            f"{self.path} was deleted or replaced, and the {self.holds} that it held went with it. "
            "Copy it back from a backup, or accept the loss with repair=true."
        )

    def accept_loss(self) -> None:
        draft = self._serial_file.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_bytes(self._serial())
        draft.replace(self._serial_file)

    def problems(self) -> list[str]:
        """Each names the file and the remedy."""
        try:
            if found := super().problems():
                raise DamagedDatabase(self.path, " ".join(found[0].split()))
            self.owners()
            self._check_rows()
        except CodeContextError as error:
            return [str(error)]
        return []

    @contextlib.contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        """Damage can leave a file that SQLite accepts, with a table missing or with text that cannot be read."""
        try:
            with super()._connection() as connection:
                yield connection
        except (apsw.SQLError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise DamagedDatabase(self.path, error) from error

    def _check_rows(self) -> None:
        """Raise if something that SQLite's own check passes over cannot be read."""
        raise NotImplementedError

    def _remember_serial(self) -> None:
        if not self._serial_file.exists():
            self.accept_loss()

    def _serial(self) -> bytes:
        with self.read() as connection:
            return serial_of(connection)

    def _keys(self, site: FolderSite, *, claiming: bool) -> list[str]:
        owners = self.owners()
        owner = self._owner_at(site, owners)
        if claiming or (site.folder_mark and not _is_settled(owner, site, owners)):
            owner = self._settle(site, owners, claiming=claiming)
            owners = self.owners() if owner else owners
        if not owner:
            return []
        by_key = {each.key: each for each in owners}
        return [owner.key, *(key for key in owner.forebears if key in by_key and not by_key[key].is_elsewhere(site))]

    def _owner_at(self, site: FolderSite, owners: list[Owner]) -> Owner | None:
        if not site.folder_mark:
            return _last_at(site.path, owners)
        # A snapshot of a whole file system has the marks of its original.
        return next((it for it in owners if it.is_at(site) and not it.is_elsewhere(site)), None)

    def _settle(self, site: FolderSite, owners: list[Owner], *, claiming: bool) -> Owner | None:
        owner = self._owner_at(site, owners)
        if not site.folder_mark:
            return owner
        others = [] if _is_settled(owner, site, owners) else [it for it in owners if it is not owner]
        kin = [(it, kinship) for it in others if (kinship := _kinship(it, site)) is not Kinship.UNRELATED]
        forebears = [each for each, kinship in kin if self._inherits(each, kinship, site)]
        # A folder that was deleted and made again is for restoring into, and what it will be is not known yet.
        if not (owner or self.is_strict) and site.is_empty and (last := _last_at(site.path, owners)):
            if not claiming:
                return last
            forebears.append(last)
        # A refusal is recorded too, so that it is not worked out again.
        return self._record(site, forebears) if owner or kin or claiming else None

    def _inherits(self, other: Owner, kinship: Kinship, site: FolderSite) -> bool:
        if self.is_strict:
            return kinship is Kinship.COPY and not other.is_elsewhere(site)
        return kinship in (Kinship.COPY, Kinship.SUCCESSOR)

    def _record(self, site: FolderSite, forebears: list[Owner]) -> Owner:
        fingerprint = site.fingerprint()
        known = json.dumps(fingerprint._asdict())
        # Looked up again under the lock, lest two calls each make an owner of one folder.
        with self._writing:
            old = self._owner_at(site, self.owners())
            key, inherited = (old.key, old.forebears) if old else (secrets.token_hex(8), [])
            keys = inherited + [each for it in forebears for each in (it.key, *it.forebears) if each != key]
            owner = Owner(key, site.path, time.time(), fingerprint, list(dict.fromkeys(keys)))
            with self.write() as connection:
                row = (key, str(site.path), owner.seen_at, known, json.dumps(owner.forebears))
                connection.execute("INSERT OR REPLACE INTO owners VALUES (?, ?, ?, ?, ?, NULL)", row)
                if not site.is_empty:
                    update = f"UPDATE owners SET fingerprint = ? WHERE fingerprint IS NULL AND key IN {LISTED}"
                    connection.execute(update, (known, json.dumps(owner.forebears)))
        return owner


def serial_file_of(store: Path) -> Path:
    """It outlives the store, and so shows that there was one."""
    return store.with_suffix(".serial")


def serial_of(store: apsw.Connection) -> bytes:
    return str(store.execute("SELECT value FROM serial").get).encode()


def _owner(
    key: str, path: str, seen_at: float, known: str | None, forebears: str, missing_since: float | None
) -> Owner:
    fingerprint = Fingerprint(**json.loads(known)) if known else None
    return Owner(key, Path(path), seen_at, fingerprint, json.loads(forebears), missing_since)


def _last_at(path: Path, owners: list[Owner]) -> Owner | None:
    return next((each for each in owners if each.path == path), None)


def _is_settled(owner: Owner | None, site: FolderSite, owners: list[Owner]) -> bool:
    """Whether it is where it was, and nothing else has been there since."""
    return owner is not None and owner is _last_at(site.path, owners)


def _kinship(other: Owner, site: FolderSite) -> Kinship:
    if other.fingerprint:
        return kinship_of(other.fingerprint, other.path, site)
    # Format 1 kept the path alone. It stands for what was there before the upgrade.
    if other.path != site.path:
        return Kinship.UNRELATED
    return Kinship.COPY if site.existed_at(other.seen_at) else Kinship.STRANGER
