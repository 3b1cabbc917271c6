"""All that one project provides to others and requires of them, in one family of languages."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from code_context import cancellation
from code_context.languages.catalogue import LANGUAGES
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage
from code_context.languages.roles import role_of

PACKAGINGS: dict[str, Packaging] = {it.packaging.family: it.packaging for it in LANGUAGES.values() if it.packaging}
_ENDINGS = tuple(ending for each in PACKAGINGS.values() for ending in each.endings)
_UNREADABLE = (ValueError, SyntaxError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True, slots=True)
class Dealings:
    """A package is listed under the key of its name, and under its real folder."""

    provided: dict[str, ProvidedPackage] = field(default_factory=dict)
    required: dict[str, list[RequiredPackage]] = field(default_factory=dict)  # Without those that are its own.
    unreadable: dict[str, set[str]] = field(default_factory=dict)  # By path, the words of each manifest that is broken.

    def depends_on(self, other: "Dealings") -> bool:
        return not self.required.keys().isdisjoint(other.provided.keys())

    def may_depend_on(self, others: "list[Dealings]") -> bool:
        return any(map(self.depends_on, others)) or bool(self.unreadable and self.broken_manifest_naming(others))

    def broken_manifest_naming(self, others: "list[Dealings]") -> str | None:
        names = [_words(it.name) for other in others for it in other.provided.values()]
        return next((path for path, words in self.unreadable.items() if any(it <= words for it in names)), None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+(?:-[a-z0-9]+)*", text.lower().replace("_", "-")))


def manifests_among(paths: Iterable[str]) -> dict[str, list[str]]:
    """By family, the outermost first."""
    found: dict[str, list[str]] = {}
    for path in sorted({it for it in paths if it.endswith(_ENDINGS)}, key=lambda it: (it.count("/"), it)):
        for each in PACKAGINGS.values():
            if path.endswith(each.endings) and each.is_manifest(path) and role_of(path) != "vendored":
                found.setdefault(each.family, []).append(path)
    return found


def read_dealings(root: Path, family: str, texts: Mapping[str, str]) -> Dealings:
    packaging, dealings = PACKAGINGS[family], Dealings()
    required: list[RequiredPackage] = []
    for path, text in texts.items():
        cancellation.check()
        try:
            packages = list(packaging.read(path, texts))
        except _UNREADABLE:
            if role_of(path) != "test":  # Fixtures are broken on purpose.
                dealings.unreadable[path] = _words(text)
            continue
        for each in packages:
            if isinstance(each, RequiredPackage):
                required.append(each)
            elif role_of(path) in ("source", "config"):  # Examples and fixtures have names, but nobody installs them.
                dealings.provided.setdefault(packaging.key(each.name), each)
                dealings.provided.setdefault(str(root / each.folder), each)
    for each in dict.fromkeys(required):
        keys = list(_keys(root, packaging, each))
        for key in keys if dealings.provided.keys().isdisjoint(keys) else ():
            dealings.required.setdefault(key, []).append(each)
    return dealings


def _keys(root: Path, packaging: Packaging, required: RequiredPackage) -> Iterator[str]:
    if required.name:
        yield packaging.key(required.name)
    if required.path and "\0" not in required.path:
        yield os.path.realpath(root / required.folder / required.path)
