"""What `setup` has changed, kept in the data folder so that `--undo` can put it back."""

import contextlib
import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from code_context.cli.setup.clients import ClientName
from code_context.cli.setup.parts import PartName
from code_context.errors import InvalidArgument
from code_context.platform.private_files import make_private_folder, write_private_file

JOURNAL_NAME = "setup.json"


class ChangedUserFile(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    client: ClientName
    parts: list[PartName]
    before: bytes | None  # The file without our parts. None if there was no file.
    written: str  # The digest of the file as we left it.
    target: str  # Where its path led, through any links.


class Journal(BaseModel):
    files: dict[str, ChangedUserFile] = {}
    service: str | None = None  # The definition that we installed.
    made_folders: list[str] = []

    @classmethod
    def of(cls, home: Path) -> "Journal":
        if not os.path.lexists(path := home / JOURNAL_NAME):
            return cls()
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValueError:
            raise InvalidArgument(f"{path} is damaged. Delete it, and run this again.") from None

    def save(self, home: Path) -> None:
        """It is private, as the copies of clients' files may hold their keys."""
        if self == Journal():
            (home / JOURNAL_NAME).unlink(missing_ok=True)
        else:
            make_private_folder(home)
            write_private_file(home / JOURNAL_NAME, self.model_dump_json(ensure_ascii=True))

    def note_folders_of(self, file: Path) -> None:
        missing = [str(each) for each in file.parents if file.is_absolute() and not os.path.lexists(each)]
        self.made_folders = sorted({*self.made_folders, *missing})

    def remove_empty_folders(self) -> None:
        for folder in reversed(self.made_folders):
            with contextlib.suppress(OSError):
                Path(folder).rmdir()
        if not self.files and not self.service:
            self.made_folders = []
