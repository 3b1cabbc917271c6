"""A versioned SQLite file in WAL mode, with one writer and snapshot readers, usable from any thread."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import apsw

from code_context import cancellation
from code_context.errors import Conflict, IndexFailed

WAL_BYTES = 32 * 1024 * 1024
IDLE_CONNECTIONS = 4
# Rows hold whole files and vectors. With pages this large, storing them takes a quarter less time.
PAGE_BYTES = 16 * 1024
# About a millisecond of a statement. Each look at whether it is still wanted takes the interpreter's lock.
STEPS_BETWEEN_CHECKS = 50_000


@dataclass(frozen=True, slots=True)
class Schema:
    """Step N takes a file from format N-1 to format N. A released step is never edited: append another."""

    steps: tuple[str, ...]
    # True for what cannot be rebuilt. Each commit then reaches the main file, on the disk, before it returns.
    # The file is open only while it is used, so that one which was deleted or replaced is not written to in vain.
    durable: bool = False


class DamagedDatabase(IndexFailed):
    def __init__(self, path: Path, cause: Exception | str) -> None:
        super().__init__(f"{path} is damaged ({cause}). Restore it from a backup, or move it away to start afresh.")
        self.path, self._cause = path, str(cause)

    def __reduce__(self) -> tuple[type, tuple[Path, str]]:
        """A child process that meets the damage sends this to the daemon."""
        return DamagedDatabase, (self.path, self._cause)


class Database:
    """Opens on first use. Rows are tuples; run `connection.execute(sql, parameters)` inside `read` or `write`."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self.path = path
        self._schema = schema
        self._closed = False
        self._idle: list[apsw.Connection] = []
        self._lent = 0
        self._outlasting_readers = 0
        self._inode: int | None = None  # Of the file that was last opened.
        self._pool = threading.Condition()
        self._writing = threading.RLock()

    @contextlib.contextmanager
    def read(self) -> Iterator[apsw.Connection]:
        """Every statement inside sees the same committed state. A cancelled call's statements raise."""
        with self._connection() as connection, _cancellable(connection):
            connection.execute("BEGIN")
            yield connection

    @contextlib.contextmanager
    def write(self, *, sorts_on_disk: bool = False) -> Iterator[apsw.Connection]:
        """All of the statements inside take effect, or none."""
        with self._writing, self._connection() as connection:
            # This cannot be changed inside a transaction.
            if sorts_on_disk:
                connection.pragma("temp_store", "FILE")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")
            if sorts_on_disk:
                connection.pragma("temp_store", "MEMORY")
            if self._schema.durable:
                connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_PASSIVE)
                self._refuse_if_replaced()
            # Overlapping readers starve the automatic checkpoint, and the log would grow for ever.
            elif self._file("-wal").stat().st_size > WAL_BYTES and not self._outlasting_readers:
                _truncate_log(connection)

    @contextlib.contextmanager
    def reading_past_writes(self) -> Iterator[None]:
        """Around a reader that waits for a write, which must then not wait for that reader to shorten the log."""
        with self._pool:
            self._outlasting_readers += 1
        try:
            yield
        finally:
            with self._pool:
                self._outlasting_readers -= 1
        with contextlib.suppress(FileNotFoundError):
            if self._file("-wal").stat().st_size > WAL_BYTES and not self._outlasting_readers:
                self.checkpoint()

    def checkpoint(self) -> None:
        with self._writing, self._connection() as connection:
            _truncate_log(connection)

    def wipe_deleted(self) -> None:
        """Rewrite the file, so that nothing deleted lingers in its free pages or its log."""
        with self._writing, self._connection() as connection:
            # The rewrite goes through a temporary copy, which could outgrow memory.
            connection.pragma("temp_store", "FILE")
            connection.execute("VACUUM")
            connection.pragma("temp_store", "MEMORY")
            _truncate_log(connection)

    def copy_from(self, other: "Database") -> None:
        with other.read() as source, self._writing, self._connection() as target:
            with target.backup("main", source, "main") as backup:
                backup.step()
            _truncate_log(target)

    def problems(self) -> list[str]:
        """What SQLite's own check finds, in FTS5 tables too."""
        try:
            with self.read() as connection:
                return [line for (line,) in connection.execute("PRAGMA integrity_check(10)") if line != "ok"]
        except DamagedDatabase as error:
            return [str(error.__cause__)]

    def release(self) -> None:
        """Give back idle file handles and page caches. The next use opens the file again."""
        with self._pool:
            while self._idle:
                self._idle.pop().close()

    def shrink(self) -> None:
        """Give back the page caches, and all file handles but one."""
        with self._pool:
            while len(self._idle) > 1:
                self._idle.pop().close()
            for connection in self._idle:
                connection.release_memory()

    def erase(self) -> None:
        """Delete the file, once nobody is using it. The next use starts an empty one."""
        with self._pool:
            self._pool.wait_for(lambda: not self._lent)
            self.release()
            # The log goes first: left behind by a crash, it would be replayed into the next file.
            for suffix in ("-wal", "-shm", ""):
                self._file(suffix).unlink(missing_ok=True)

    def close(self) -> None:
        with self._pool:
            self._closed = True
            self.release()

    def _file(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    @contextlib.contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        try:
            with self._pool:
                if self._closed:
                    raise Conflict("The project was removed, or the daemon is stopping. Call list_projects.")
                if self._schema.durable and self._lent:
                    self._refuse_if_replaced()
                connection = self._idle.pop() if self._idle else self._connect()
                self._lent += 1
            try:
                yield connection
            finally:
                self._take_back(connection)
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise DamagedDatabase(self.path, error) from error
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError) as error:
            raise IndexFailed(f"Cannot use {self.path}: {error}. Free disk space or mend its permissions.") from error
        except apsw.BusyError as error:
            raise IndexFailed(f"Another program holds a lock on {self.path}. End it, or ask again.") from error

    def _inode_now(self) -> int | None:
        with contextlib.suppress(FileNotFoundError):
            return self.path.stat().st_ino
        return None

    def _refuse_if_replaced(self) -> None:
        if self._inode is None or self._inode_now() != self._inode:
            raise IndexFailed(f"{self.path} was deleted or replaced just now, so nothing was stored. Ask again.")

    def _take_back(self, connection: apsw.Connection) -> None:
        reusable = False
        try:
            # An unfinished statement would pin this snapshot for the next borrower.
            if connection.in_transaction:
                connection.execute("ROLLBACK")
            reusable = connection.txn_state() == apsw.SQLITE_TXN_NONE
        finally:
            with self._pool:
                if reusable and not (self._closed or self._schema.durable) and len(self._idle) < IDLE_CONNECTIONS:
                    self._idle.append(connection)
                else:
                    connection.close(force=True)
                self._lent -= 1
                if self._schema.durable and not self._lent and self._inode_now() != self._inode:
                    # SQLite leaves the log of a file that has gone, and would replay it into the next.
                    for suffix in ("-wal", "-shm"):
                        self._file(suffix).unlink(missing_ok=True)
                self._pool.notify_all()

    def _connect(self) -> apsw.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = apsw.Connection(str(self.path))
        try:
            connection.set_busy_timeout(5000)
            connection.pragma("synchronous", "FULL" if self._schema.durable else "NORMAL")
            connection.pragma("temp_store", "MEMORY")
            # Every time, as the file may have been deleted or replaced since the last.
            self._migrate(connection)
            self._inode = self._inode_now()
        except BaseException:
            connection.close(force=True)
            raise
        return connection

    def _migrate(self, connection: apsw.Connection) -> None:
        found, newest = connection.pragma("user_version"), len(self._schema.steps)
        if found > newest:
            raise Conflict(
                f"{self.path} has format {found}, and this release reads up to {newest}. It was left as it is. "
                "Upgrade code-context-mcp, or set CODE_CONTEXT_HOME to another folder."
            )
        if not found:
            connection.pragma("page_size", PAGE_BYTES)
        connection.pragma("journal_mode", "WAL")
        for version, step in enumerate(self._schema.steps[found:], found + 1):
            connection.execute("BEGIN IMMEDIATE")
            # A command may have taken this step while the daemon waited for the lock.
            if connection.pragma("user_version") < version:
                connection.execute(step).fetchall()
                connection.pragma("user_version", version)
            connection.execute("COMMIT")


@contextlib.contextmanager
def _cancellable(connection: apsw.Connection) -> Iterator[None]:
    def before_statement(*_: object) -> bool:
        cancellation.check()
        return True

    def during_statement() -> bool:
        cancellation.check()
        return False

    connection.exec_trace = before_statement
    connection.set_progress_handler(during_statement, STEPS_BETWEEN_CHECKS)
    try:
        yield
    finally:
        connection.exec_trace = None
        connection.set_progress_handler(None)


def _truncate_log(connection: apsw.Connection) -> None:
    # A reader that outlasts the busy timeout only postpones this to the next write.
    with contextlib.suppress(apsw.BusyError):
        connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
