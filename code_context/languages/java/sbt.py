"""What the builds of sbt, Mill and Scala CLI spell out, and where Coursier keeps what they download."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from code_context.languages.installs import folder_from
from code_context.sources.package_files import names_in

SBT_FILES = ("build.sbt", "build.mill", "build.sc", "project.scala")

# `"group" %% "name" % version`, and `group::name:version`. A doubled sign has the version of Scala added to the name.
_OF_SBT = re.compile(r'"([\w.-]+)"\s*(%{1,3})\s*"([\w.-]+)"\s*%\s*(?:"([^"\n]+)"|([\w.]+))')
_OF_MILL = re.compile(
    r'(?:\b(?:ivy|mvn)"|//> using .*?deps? +"?)([\w.-]+)(::?)([\w.-]+)::?(?:([\w.+-]+)|\$\{?([\w.]+))'
)
_CONSTANT = re.compile(r'\b(?:val|def) +(\w+)(?: *: *String)? *= *"([^"\n]+)"')
_SCALA_VERSION = re.compile(r'(?:[sS]calaVersion *:?=|//> using scala) *(?:"?(\d[\d.]*)|([\w.]+))')
_ENDINGS = ("_3", "_2.13", "_2.12")
_FIRST_PARTS = frozenset({"org", "com", "io", "net", "dev"})
_DEEPEST_REPOSITORY = 4


class Requirement(NamedTuple):
    group: str
    names: tuple[str, ...]  # What its artifact may be called, the likeliest first.
    version: str


def requirements(texts: Sequence[str]) -> Iterator[Requirement]:
    """A build is a program, so a version is seen only if it is written in place or in a constant."""
    whole = "\n".join(texts)
    constants = dict(_CONSTANT.findall(whole))

    def version(written: str, constant: str) -> str:
        return written or constants.get(constant.rpartition(".")[2], "")

    scala = next((version(*each) for each in _SCALA_VERSION.findall(whole)), "")
    endings = sorted(_ENDINGS, key=lambda it: not scala.startswith(it[1:]))
    for group, sign, name, written, constant in (*_OF_SBT.findall(whole), *_OF_MILL.findall(whole)):
        names = tuple(name + each for each in endings) if len(sign) > 1 else (name,)
        yield Requirement(group, names, version(written, constant))


def coursier_repositories(home: Path) -> list[Path]:
    """Its cache mirrors addresses, so each repository lies some folders below its host."""
    usual = (".cache/coursier/v1", "Library/Caches/Coursier/v1", "AppData/Local/Coursier/Cache/v1")
    level = [each / "https" for each in folder_from("COURSIER_CACHE", *(home / it for it in usual))]
    found: list[Path] = []
    for _ in range(_DEEPEST_REPOSITORY + 1):
        inside = {folder: names_in(folder) for folder in level}
        found += [folder for folder, names in inside.items() if not _FIRST_PARTS.isdisjoint(names)]
        level = [folder / name for folder, names in inside.items() if folder not in found for name in names]
    return found
