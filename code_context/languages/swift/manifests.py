"""Read `Package.swift`. It is a program, so only what it spells out as literals can be known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

MANIFEST = "Package.swift"

_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|(?P<text>"(?:\\.|[^"\\\n])*")|(?P<label>\w+)[ \t]*:|(?P<callee>\w+)[ \t]*\('
    r"|(?P<opens>[(\[{])|(?P<closes>[)\]}])|(?P<comma>,)|(?P<conflict>^<{7} )|(?P<other>\w+|\S)",
    re.MULTILINE,
)
_TARGETS = {"target": "Sources", "executableTarget": "Sources", "macro": "Sources", "testTarget": "Tests"}
_OTHER_SOURCE_FOLDERS = ("Source", "src", "srcs")


class SwiftTarget(NamedTuple):
    name: str
    folders: tuple[str, ...]  # Where it may be, from the manifest's folder.
    is_executable: bool

    @property
    def module(self) -> str:
        return re.sub(r"\W", "_", self.name)


class PackageDependency(NamedTuple):
    name: str
    path: str  # Empty unless it is taken from the disk.
    exact: str
    least: str  # It may be any later version of the same major.
    revision: str


@dataclass(slots=True)
class SwiftPackage:
    name: str = ""
    targets: list[SwiftTarget] = field(default_factory=list)
    dependencies: list[PackageDependency] = field(default_factory=list)


@dataclass(slots=True)
class _Call:
    callee: str  # Empty for other brackets.
    label: str = ""  # Of the argument being read.
    texts: dict[str, str | None] = field(default_factory=dict)  # By label. None where it is not one literal.


def read_package(text: str) -> SwiftPackage:
    package = SwiftPackage()
    for call in _calls(text):
        given = {label: value or "" for label, value in call.texts.items()}
        name = given.get("name", "")
        if call.callee == "Package":
            package.name = name
        elif call.callee == "package":
            name = (given.get("url") or given.get("path") or given.get("id", "")).rstrip("/").rpartition("/")[2]
            versions = (given.get(each, "") for each in ("path", "exact", "from", "revision"))
            package.dependencies.append(PackageDependency(name.removesuffix(".git"), *versions))
        elif call.callee in _TARGETS and name and call.texts.get("path", "") is not None:
            usual = tuple(f"{each}/{name}" for each in (_TARGETS[call.callee], *_OTHER_SOURCE_FOLDERS))
            folders = (given["path"],) if "path" in given else usual
            package.targets.append(SwiftTarget(name, folders, call.callee == "executableTarget"))
    return package


def _calls(text: str) -> Iterator[_Call]:
    around = [_Call("")]
    for token in _TOKEN.finditer(text):
        kind, call = token.lastgroup, around[-1]
        if kind == "conflict":
            raise ValueError("merge-conflict marks")
        if kind == "label":
            call.label = token["label"]
        elif kind == "comma":
            call.label = ""
        elif kind == "closes":
            if len(around) > 1:
                yield around.pop()
        elif kind:
            is_literal = kind == "text" and call.label not in call.texts and "\\" not in token[0]
            call.texts[call.label] = token[0][1:-1] if is_literal else None
            if kind in ("callee", "opens"):
                around.append(_Call(token["callee"] or ""))
    if any(each.callee == "Package" for each in around):
        raise ValueError("`Package(` is never closed")
