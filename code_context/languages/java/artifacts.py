"""The artifacts that a Maven, Gradle or sbt build uses, from its files and the POMs that it has downloaded."""

import re
import tomllib
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from code_context import cancellation
from code_context.languages.installs import folder_from, real
from code_context.languages.java import sbt
from code_context.sources.package_files import names_in, read_record
from code_context.sources.text import UNSETTLED, stamp_of

_PART = r"\w[\w.+-]*"
_COORDINATES = re.compile(rf"""(?:^|["'])({_PART}):({_PART})(?::([\w.+${{}}-]+))?(?=["'=:@])""", re.MULTILINE)
_ASSIGNED = re.compile(rf"""\b([\w.]{{1,100}}) *= *["']?({_PART})["']? *$""", re.MULTILINE)
_PROPERTY = re.compile(r"\$\{([^}]+)\}|\$(\w+)")
_MOST_ARTIFACTS = 600
_MOST_ANCESTORS = 12
_PROPERTIES, _CATALOGUE = "gradle.properties", "gradle/libs.versions.toml"
GRADLE_FILES = ("gradle.lockfile", "build.gradle", "build.gradle.kts")


class Artifact(NamedTuple):
    group: str
    name: str
    version: str = ""
    scope: str = ""


class _Pom(NamedTuple):
    itself: Artifact
    parent: Artifact | None
    properties: dict[str, str]
    managed: list[Artifact]
    required: list[Artifact]


def _xml(text: str) -> ElementTree.Element:
    return ElementTree.fromstring(text.encode(), ElementTree.XMLParser(encoding="utf-8"))


def _read_pom(text: str) -> _Pom:
    root = _xml(text)

    def artifact(node: ElementTree.Element) -> Artifact:
        found = [(node.findtext(f"{{*}}{it}") or "").strip() for it in ("groupId", "artifactId", "version", "scope")]
        is_optional = node.findtext("{*}optional") == "true"
        return Artifact(*found)._replace(scope="optional") if is_optional else Artifact(*found)

    parent = root.find("{*}parent")
    return _Pom(
        artifact(root),
        None if parent is None else artifact(parent),
        {it.tag.rpartition("}")[2]: (it.text or "").strip() for it in root.iterfind("{*}properties/*")},
        list(map(artifact, root.iterfind("{*}dependencyManagement/{*}dependencies/*"))),
        list(map(artifact, root.iterfind("{*}dependencies/*"))),
    )


def _filled(artifact: Artifact, properties: dict[str, str]) -> Artifact:
    def fill(text: str) -> str:
        for _ in range(4):  # A property may name another.
            text = _PROPERTY.sub(lambda it: properties.get(it[1] or it[2], it[0]), text)[:200] if "$" in text else text
        return text

    return Artifact(*map(fill, artifact))


class _Effective(NamedTuple):
    """A POM with all that it inherits."""

    versions: dict[tuple[str, str], str]
    required: list[Artifact]


class _Build(NamedTuple):
    """A project's files, and where Maven and Gradle keep what they download."""

    poms: tuple[Path, ...]
    gradle_folders: tuple[Path, ...]
    sbt_files: tuple[Path, ...]
    maven: tuple[Path, ...]  # Coursier's have the same layout.
    gradle: tuple[Path, ...]


def source_jars(poms: Iterable[Path], gradle_folders: Iterable[Path], sbt_files: list[Path]) -> dict[Artifact, Path]:
    """Of what a build depends on, those whose sources are there."""
    home = Path.home()
    configured = read_record(real(home / ".m2/settings.xml"), _local_repository)
    maven = [it for it in [configured or home / ".m2/repository"] if it.is_dir()]
    maven += sbt.coursier_repositories(home) if sbt_files else []
    gradle = [it / "caches/modules-2/files-2.1" for it in folder_from("GRADLE_USER_HOME", home / ".gradle")]
    if not (maven or gradle):
        return {}
    build = _Build(tuple(poms), tuple(gradle_folders), tuple(sbt_files), tuple(maven), tuple(gradle))
    kept = _kept_for(build)
    found = kept[0] if kept else None
    if found is None or not found.is_current():
        kept[:] = [found := _Resolution(build)]
    return found.jars


def _local_repository(settings: str) -> Path | None:
    named = (_xml(settings).findtext("{*}localRepository") or "").strip()
    return Path(named.replace("${user.home}", str(Path.home()))) if named else None


@lru_cache(16)
def _kept_for(_build: _Build) -> "list[_Resolution]":
    """A place for the latest."""
    return []


class _Resolution:
    """It reads hundreds of POMs, so it is kept until any file or folder that it looked at changes."""

    def __init__(self, build: _Build) -> None:
        self._maven, self._gradle = build.maven, build.gradle
        self._stamps: dict[str, int | None] = {}
        self._own: dict[tuple[str, str], _Pom] = {}
        self._effective: dict[Artifact, _Effective] = {}
        for folder in build.gradle_folders:
            for name in (*GRADLE_FILES, _PROPERTIES, _CATALOGUE):
                self._seen(folder / name)
        written = [*_in_gradle_files(list(build.gradle_folders)), *self._in_sbt_files(build.sbt_files)]
        artifacts = self._used_by(map(self._seen, build.poms), written)
        self.jars = {it: real(jar) for it in artifacts if (jar := self._file(it, "-sources.jar"))}
        self._effective.clear()

    def is_current(self) -> bool:
        return all(stamp != UNSETTLED and stamp == stamp_of(path) for path, stamp in self._stamps.items())

    def _seen(self, path: Path) -> Path:
        self._stamps.setdefault(str(path), stamp_of(path))
        return path

    def _file(self, artifact: Artifact, ending: str) -> Path | None:
        if not all(re.fullmatch(_PART, it) and ".." not in it for it in artifact[:3]):
            return None
        group, name, version, _ = artifact
        folders = [it / group.replace(".", "/") / name / version for it in self._maven]
        for cached in (self._seen(it / group / name / version) for it in self._gradle):
            folders += (cached / it for it in names_in(cached))
        return next(filter(Path.is_file, (self._seen(it / f"{name}-{version}{ending}") for it in folders)), None)

    def _in_sbt_files(self, files: Iterable[Path]) -> Iterator[Artifact]:
        for each in sbt.requirements([read_record(self._seen(it), str) or "" for it in files]):
            options = (Artifact(each.group, name, each.version) for name in each.names)
            if downloaded := next((it for it in options if self._file(it, ".pom")), None):
                yield downloaded

    def _used_by(self, poms: Iterable[Path], written: Iterable[Artifact]) -> list[Artifact]:
        """With what they bring along. As in Maven, the nearest mention of an artifact settles its version."""
        own = list(filter(None, (read_record(it, _read_pom) for it in poms)))
        self._own = {(it.itself.group or (it.parent.group if it.parent else ""), it.itself.name): it for it in own}
        builds = [self._inherited(it) for it in own]
        versions = {key: version for each in builds for key, version in each.versions.items()}
        waiting = deque([*(it for each in builds for it in each.required), *written])
        chosen: dict[tuple[str, str], Artifact] = {}
        while waiting and len(chosen) < _MOST_ARTIFACTS:
            cancellation.check()
            each = waiting.popleft()
            if (key := each[:2]) not in chosen and key not in self._own:
                chosen[key] = each = Artifact(*key, each.version or versions.get(key) or self._only_version(each))
                brought = (it for it in self._of(each).required if it.scope in ("", "compile", "runtime"))
                waiting += (it._replace(version=versions.get(it[:2], it.version)) for it in brought)
        return list(chosen.values())

    def _only_version(self, artifact: Artifact) -> str:
        """A Gradle plug-in may choose it, and that is code."""
        caches = self._gradle if all(re.fullmatch(_PART, it) for it in artifact[:2]) else ()
        versions = [it for cache in caches for it in names_in(self._seen(cache / artifact.group / artifact.name))]
        return versions[0] if len(versions) == 1 else ""

    def _pom(self, artifact: Artifact) -> _Pom | None:
        path = None if artifact[:2] in self._own else self._file(artifact, ".pom")
        return read_record(path, _read_pom) if path else self._own.get(artifact[:2])

    def _of(self, artifact: Artifact) -> _Effective:
        if artifact not in self._effective:
            self._effective[artifact] = _Effective({}, [])  # Ends a circle of imports.
            if pom := self._pom(artifact):
                self._effective[artifact] = self._inherited(pom)
        return self._effective[artifact]

    def _inherited(self, pom: _Pom) -> _Effective:
        line = [pom]
        while len(line) < _MOST_ANCESTORS and (above := line[-1].parent) and (parent := self._pom(above)):
            line.append(parent)
        properties = {name: value for each in reversed(line) for name, value in each.properties.items()}
        properties["project.version"] = pom.itself.version or (pom.parent.version if pom.parent else "")
        properties["project.groupId"] = pom.itself.group or (pom.parent.group if pom.parent else "")
        managed = [_filled(it, properties) for each in line for it in each.managed]
        versions = {it[:2]: it.version for it in reversed(managed)}
        for each in (it for it in managed if it.scope == "import"):
            versions = self._of(each).versions | versions
        required = (_filled(it, properties) for each in line for it in each.required)
        return _Effective(versions, [it._replace(version=it.version or versions.get(it[:2], "")) for it in required])


def _in_gradle_files(folders: list[Path]) -> Iterator[Artifact]:
    """A lock file has the last word. A build file is a program, so only what it spells out is seen."""
    texts = [read_record(it / name, str) or "" for name in (*GRADLE_FILES, _PROPERTIES) for it in folders]
    properties = dict(it for text in texts for it in _ASSIGNED.findall(text))
    yield from (_filled(Artifact(*it), properties) for text in texts for it in _COORDINATES.findall(text))
    for folder in folders:
        yield from read_record(folder / _CATALOGUE, _read_catalogue) or ()


def _read_catalogue(text: str) -> list[Artifact]:
    document, found = tomllib.loads(text), []
    libraries, versions = (it if isinstance(it := document.get(key), dict) else {} for key in ("libraries", "versions"))
    for entry in libraries.values():
        if isinstance(entry, dict):
            version = entry.get("version", "")
            version = versions.get(str(version.get("ref")), "") if isinstance(version, dict) else version
            entry = f"{entry.get('module') or '{}:{}'.format(entry.get('group'), entry.get('name'))}:{version}"
        if str(entry).count(":") in (1, 2):
            found.append(Artifact(*str(entry).split(":")))
    return found
