"""Which test files are a module's own, told by their names and places.

No link need show it: a module's tests often reach it through a client, a fixture or a registry.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

from code_context.analysis.proofs import family_of
from code_context.languages.catalogue import FOLDER_STEMS
from code_context.store.index import FileRow, Index

# These folders part tests from code, and say nothing of what either is about.
_LAYOUT = re.compile(r"_*(tests?|specs?|testing|unit|src|main)_*", re.IGNORECASE)
_TEST_AFFIX = re.compile(r"^tests?(_|$)|^Test(?=[A-Z])|[._-](tests?|spec)$|(Tests?|Spec)$")
_SMALL_PACKAGE = 10  # Test files. In a larger package, most are about its other modules.


class Closeness(IntEnum):
    NAMED_AFTER = 0
    IN_SMALL_PACKAGE = 1
    IN_LARGE_PACKAGE = 2


class OwnTest(NamedTuple):
    closeness: Closeness
    module: str  # Its path.


def own_tests(index: Index, modules: Iterable[FileRow]) -> dict[int, OwnTest]:
    """By the id of each test file."""
    tests, found = index.cached(_Tests), dict[int, OwnTest]()
    for module in modules:
        for test, closeness in tests.of(module) if module.role != "test" else ():
            if family_of(test) == family_of(module):
                new = OwnTest(closeness, module.path)
                found[test.id] = min(new, found.get(test.id, new))
    return found


class _Tests:
    def __init__(self, index: Index, _other: object) -> None:
        self._by_subject: dict[str, list[FileRow]] = {}
        self._by_folders: dict[tuple[str, ...], list[FileRow]] = {}
        self._modules_by_subject: dict[str, int] = {}
        for file in filter(family_of, index.files.values()):
            stem = _stem(file.path)
            if file.role != "test":
                subject = _subject(file.path, stem)
                self._modules_by_subject[subject] = self._modules_by_subject.get(subject, 0) + 1
            elif (bare := _TEST_AFFIX.sub("", stem)) != stem or "__tests__/" in file.path:
                self._by_subject.setdefault(_subject(file.path, bare), []).append(file)
                self._by_folders.setdefault(_folders(file.path), []).append(file)

    def of(self, module: FileRow) -> Iterable[tuple[FileRow, Closeness]]:
        subject, folders = _subject(module.path, _stem(module.path)), _folders(module.path)
        for test in self._by_subject.get(subject, ()):
            # Every application has its `test_models`.
            if self._modules_by_subject.get(subject) == 1 or set(_folders(test.path)) <= set(folders):
                yield test, Closeness.NAMED_AFTER
        # `app/billing/tests` and `spec/billing` both test `app/billing`.
        for start in range(min(2, len(folders))):
            package = self._by_folders.get(folders[start:], [])
            closeness = Closeness.IN_SMALL_PACKAGE if len(package) <= _SMALL_PACKAGE else Closeness.IN_LARGE_PACKAGE
            yield from ((test, closeness) for test in package)


def _stem(path: str) -> str:
    return PurePosixPath(path).stem


def _subject(path: str, stem: str) -> str:
    """What a file is about: its name, or its folder's if it stands for the folder."""
    if not stem or stem in FOLDER_STEMS:
        stem = "".join(_folders(path)[-1:])
    return re.sub(r"[-_.]", "", stem).lower()


def _folders(path: str) -> tuple[str, ...]:
    return tuple(each for each in path.split("/")[:-1] if not _LAYOUT.fullmatch(each))
