"""Where the evaluator reads from: a body of files with their facts, such as one project or one installed package.

Several can serve one question. Each then has a *mount*, which is added to the ids of its files, so that an id says
whose file it is. The project that is asked about has the mount 0.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol, TypeVar

from code_context.store.index import FileRow, SymbolRow

T = TypeVar("T")

_MOUNT_SIZE = 1 << 36
_MOUNTS = itertools.count(_MOUNT_SIZE, _MOUNT_SIZE)


def new_mount() -> int:
    return next(_MOUNTS)


def mount_of(file_id: int) -> int:
    return file_id - file_id % _MOUNT_SIZE


class Sources(Protocol):
    """Nothing in it changes while a question is answered, and a file's id never stands for other content."""

    @property
    def name(self) -> str:
        """The name of the folder that its paths start from."""

    @property
    def mount(self) -> int: ...

    @property
    def is_installed(self) -> bool:
        """Whether it is a library that is read only in part: its `paths` can be asked, but not gone through."""

    @property
    def files(self) -> Mapping[int, FileRow]: ...

    @property
    def paths(self) -> Mapping[str, FileRow]:
        """Every file, in order of path."""

    def text(self, file_id: int) -> str: ...

    def facts(self, file_id: int) -> bytes:
        """A file's packed facts; empty if it has none."""

    def listed_under(self, key: str) -> Mapping[int, bytes]:
        """What each file lists under a name or another key, packed."""

    def files_listing(self, key: str) -> Iterable[int]: ...

    def first_listing(self, key: str) -> int | None:
        """Any one file that lists something under a key."""

    def uses_in(self, file_id: int) -> Iterable[tuple[str, bytes]]:
        """A file's packed uses, by the name that they are listed under."""

    def keys_listed_after(self, file_id: int) -> set[str]:
        """The keys of declarations in files that are newer than this one."""

    def symbol(self, symbol_id: int) -> SymbolRow: ...

    def symbols_named(self, name: str) -> list[SymbolRow]: ...

    def cached(self, build: "Callable[[Sources, T | None], T]") -> T:
        """`build(sources, earlier)`, computed once for these files. `earlier` is its value for other ones, if any."""
