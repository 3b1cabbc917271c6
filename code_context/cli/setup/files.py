"""A client's file: read it, change a part of it, and write it back whole or not at all."""

import contextlib
import copy
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tomlkit.exceptions import TOMLKitError

from code_context import limits
from code_context.cli.api import Json
from code_context.cli.setup import jsonc, toml
from code_context.errors import InvalidArgument
from code_context.platform.private_files import copy_access, make_private

_BOM = "\ufeff"


class TextFile:
    """`text` has plain line ends and no byte order mark, whichever the file has."""

    def __init__(self, path: Path, saved: bytes | None = None) -> None:
        self.path = path
        self.saved = self._read() if saved is None else saved
        # Clients read these files as UTF-8. Any other byte, in a comment say, is carried through.
        text = self.saved.decode(errors="surrogateescape")
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._line_end = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self.text = text.removeprefix(_BOM).replace(self._line_end, "\n")

    @property
    def content(self) -> bytes:
        return (self._bom + self.text.replace("\n", self._line_end)).encode(errors="surrogateescape")

    @property
    def changed(self) -> bool:
        return self.content != self.saved

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()

    def check_writable(self) -> None:
        target = Path(os.path.realpath(self.path))
        if os.path.exists(target) and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o200):
            raise self.unusable("is read-only")

    def save(self, *, private: bool, secret: bool = False) -> None:
        """`private` is for a new file: one that exists keeps its owner, and its mode unless it now holds a secret."""
        # A link, into a dotfiles repository say, stays a link.
        target = Path(os.path.realpath(self.path))
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            self.check_writable()
            _replace(target, self.content, secret or (private and not target.exists()))
        except OSError as error:
            raise self.unusable(f"cannot be written ({error.strerror})") from None

    def unusable(self, reason: str) -> InvalidArgument:
        return InvalidArgument(f"{self.path} {reason}, so it was left as it is.")

    def _read(self) -> bytes:
        try:
            if self.path.exists() and not self.path.is_file():
                raise self.unusable("is not a file")
            if self.path.stat().st_size > limits.CLIENT_FILE_BYTES:
                raise self.unusable(f"is larger than {limits.CLIENT_FILE_BYTES >> 20} MB")
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self.unusable(f"cannot be read ({error.strerror})") from None


class ConfigFile(TextFile):
    """`data` and `text` change together, and an edit of the text that would not read back as `data` is refused."""

    def __init__(self, path: Path, saved: bytes | None = None) -> None:
        super().__init__(path, saved)
        self._syntax = toml if path.suffix == ".toml" else jsonc
        try:
            data = self._syntax.parse(self.text)
        except (ValueError, RecursionError) as error:
            raise self.unusable(f"is not valid {'TOML' if self._syntax is toml else 'JSON'} ({error})") from None
        if not isinstance(data, dict):
            raise self.unusable("does not hold an object")
        self.data: Json = data

    @property
    def is_empty(self) -> bool:
        return "".join(self.text.split()) in ("", "{}")

    def get(self, *keys: str | int) -> Any:
        """None if it is not there."""
        value: Any = self.data
        with contextlib.suppress(LookupError, TypeError):
            for key in keys:
                value = value[key]
            return value
        return None

    def has_comments(self, *keys: str) -> bool:
        """Of an empty container. A TOML table that is written out and empty is left alone in any case."""
        return self._syntax is toml or jsonc.has_comments(self.text, keys)

    def put(self, *keys: str | int, value: Any) -> None:
        """A missing parent is made too."""
        *parents, key = keys
        if self.get(*keys) == value:
            return
        parent = self.get(*parents)
        if parent is None:
            self.put(*parents, value={key: value} if isinstance(key, str) else [value])
            return
        if not isinstance(parent, dict if isinstance(key, str) else list):
            raise self.unusable(f"has an unexpected kind of value at {'.'.join(map(str, parents))}")
        if isinstance(parent, list):
            parent.append(copy.deepcopy(value))
        else:
            parent[key] = copy.deepcopy(value)
        self._edit(lambda: self._syntax.put(self.text, keys, value))

    def drop(self, *keys: str | int) -> None:
        *parents, key = keys
        parent = self.get(*parents)
        del parent[key]
        # In TOML, a table that only its members' headers implied goes with the last of them.
        implied = self._syntax is toml and parents and not parent
        self._edit(lambda: self._syntax.drop(self.text, keys), emptied=tuple(parents) if implied else ())

    def drop_if_empty(self, *keys: str) -> None:
        if self.get(*keys) in ({}, []) and not self.has_comments(*keys):
            self.drop(*keys)

    def _edit(self, edited: Callable[[], str], emptied: tuple[str | int, ...] = ()) -> None:
        with contextlib.suppress(ValueError, TOMLKitError):
            text = edited()
            result = ConfigFile(self.path, text.encode(errors="surrogateescape"))
            while emptied and result.get(*emptied) is None and self.get(*emptied) == {}:
                del self.get(*emptied[:-1])[emptied[-1]]
                emptied = emptied[:-1]
            if result.data == self.data:
                self.text = text
                return
        raise self.unusable("is laid out in a way that cannot be edited safely")


def _replace(target: Path, content: bytes, private: bool) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".code-context-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            copy_access(target, draft)
        if private:
            make_private(draft)
        draft.replace(target)
