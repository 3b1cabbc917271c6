"""The Maven artifacts that a project provides and requires, as `group:name`. Gradle's builds are read by patterns."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from code_context.binding.paths import folders_up, joined
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage

_Found = Iterator[ProvidedPackage | RequiredPackage]

_BUILDS = ("build.gradle", "build.gradle.kts")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_PROPERTY = re.compile(r"\$\{([\w.-]+)\}|\$(\w+)")
_COORDINATES = re.compile(r"""["']([\w.-]+:[\w.-]+)(?::([^"':@\n]+))?[^"'\n]{0,100}["']""")
_AS_A_MAP = re.compile(
    r"""group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'](?:,\s*version\s*[:=]\s*["']([^"']+))?"""
)
_ASSIGNED = re.compile(
    r"""^[ \t]*(?:val |def |ext\.)?([\w.]+)(?:[ \t]*=[ \t]*["']?|[ \t]+["'])([^"'\s]+)""", re.MULTILINE
)


class JvmPackaging(Packaging):
    family = "jvm"
    endings = ("pom.xml", *_BUILDS, *_SETTINGS, "gradle.properties", ".versions.toml")

    def read(self, path: str, texts: Mapping[str, str]) -> _Found:
        folder, name = posixpath.split(path)
        if name == "pom.xml":
            yield from _pom(folder, texts)
        elif name in _BUILDS:
            yield from _gradle_build(folder, texts[path], texts)
        elif name.endswith(".versions.toml"):
            yield from _version_catalog(posixpath.dirname(folder), texts[path])


def _filled(text: str, properties: Mapping[str, str]) -> str:
    return _PROPERTY.sub(lambda it: properties.get(it[1] or it[2], it[0]), text)


def _pom(folder: str, texts: Mapping[str, str]) -> _Found:
    paths = (joined(each, "pom.xml") for each in folders_up(folder))
    poms = [ElementTree.fromstring(texts[it].lstrip()) for it in paths if it in texts]
    own = poms[0]
    properties = {
        it.tag.rpartition("}")[2]: (it.text or "").strip()
        for pom in poms[::-1]
        for it in pom.iterfind("{*}properties/*")
    }

    def field(element: ElementTree.Element, name: str) -> str:
        text = element.findtext(f"{{*}}{name}") or element.findtext(f"{{*}}parent/{{*}}{name}") or ""
        return _filled(text.strip(), properties)

    def coordinates(element: ElementTree.Element) -> str:
        return f"{field(element, 'groupId')}:{field(element, 'artifactId')}"

    properties |= {f"project.{name}": field(own, name) for name in ("groupId", "version")}
    yield ProvidedPackage(coordinates(own), folder, field(own, "version"))
    managed = (it for pom in poms[::-1] for it in pom.iterfind("{*}dependencyManagement//{*}dependency"))
    versions = {coordinates(it): field(it, "version") for it in managed}
    for each in own.iterfind("{*}dependencies/{*}dependency"):
        yield RequiredPackage(coordinates(each), folder, field(each, "version") or versions.get(coordinates(each), ""))


def _gradle_build(folder: str, text: str, texts: Mapping[str, str]) -> _Found:
    """A subproject has its folder's name, and what the builds above it set."""
    properties: dict[str, str] = {}
    for each in reversed(list(folders_up(folder))):
        for name in ("gradle.properties", *_SETTINGS, *_BUILDS):
            properties |= reversed(_ASSIGNED.findall(texts.get(joined(each, name), "")))
    is_root = not folder or any(joined(folder, it) in texts for it in _SETTINGS)
    name = properties.get("rootProject.name", "") if is_root else posixpath.basename(folder)
    name = dict(_ASSIGNED.findall(text)).get("artifactId", name)
    if name and (group := properties.get("groupId") or properties.get("group") or properties.get("GROUP")):
        version = properties.get("version") or properties.get("VERSION_NAME", "")
        yield ProvidedPackage(_filled(f"{group}:{name}", properties), folder, _filled(version, properties))
    as_maps = ((f"{group}:{name}", version) for group, name, version in _AS_A_MAP.findall(text))
    for coordinates, wanted in (*_COORDINATES.findall(text), *as_maps):
        yield RequiredPackage(coordinates, folder, _filled(wanted, properties))


def _version_catalog(folder: str, text: str) -> Iterator[RequiredPackage]:
    catalog = tomllib.loads(text)
    for entry in catalog.get("libraries", {}).values():
        if isinstance(entry, str):
            group, name, *version = entry.split(":")
            yield RequiredPackage(f"{group}:{name}", folder, "".join(version))
            continue
        wanted = entry.get("version", "")
        if isinstance(wanted, dict):
            wanted = catalog.get("versions", {}).get(wanted.get("ref"), "")
        coordinates = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
        yield RequiredPackage(str(coordinates), folder, wanted if isinstance(wanted, str) else "")
