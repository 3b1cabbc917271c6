"""What a compiler says of a project, in a form that knows no language.

Each module in `languages/` has `PROJECTS`, a tuple of `Project`, and `answers(project, root)`, which gives `Answers`.
Paths are from `root`, with forward slashes, and lines count from 1. A key is any text that tells one definition from
all others, overloads included.
"""

import json
from pathlib import Path
from typing import NamedTuple, Self

from scripts.benchmarks.harness import CACHE, checkout

KEPT = CACHE / "labels"


class Project(NamedTuple):
    repository: str  # On GitHub, as `owner/name`.
    commit: str
    held_out: bool  # False if the product was developed against it.
    folder: str = "."  # The part that is indexed.

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2].lower()

    def root(self) -> Path:
        """The daemon indexes this folder, so a compiler's output belongs elsewhere."""
        return (checkout(self.repository, self.commit) / self.folder).resolve()


class Definition(NamedTuple):
    """One that may be asked about: no local, no parameter, and nothing that the compiler made up."""

    key: str
    name: str
    kind: str  # "method" has half of a sample. Others, such as "type", "function" and "field", share the rest.
    path: str
    line: int  # That of its name.
    overrides: tuple[str, ...] = ()  # The keys of the members that it overrides or implements, a library's too.


class Use(NamedTuple):
    """A name in code, an import's included, as it is written there."""

    path: str
    line: int
    name: str
    keys: tuple[str, ...]  # What it is bound to. Empty if the compiler could not bind it, or left that code out.
    judged: bool = True  # False if it counts neither way for these keys, as another part of a definition does.


class Answers(NamedTuple):
    oracle: str  # The compiler and its version.
    files: list[str]  # Those that it read. No other file is judged.
    definitions: list[Definition]
    uses: list[Use]

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read what `json.dumps` makes of this record. A program in the compiler's own language can print the same."""
        oracle, files, definitions, uses = json.loads(text)
        return cls(
            oracle,
            files,
            [Definition(*row[:5], tuple(row[5])) for row in definitions],
            [Use(*row[:3], tuple(row[3]), *row[4:]) for row in uses],
        )
