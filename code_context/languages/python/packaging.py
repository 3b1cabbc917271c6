"""The distributions that a Python project provides and requires."""

import configparser
import posixpath
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from code_context.binding import values as v
from code_context.binding.interface import Evaluator, module_at
from code_context.binding.paths import folders_up, joined
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.languages.packaging import Packaging, ProvidedPackage, RequiredPackage
from code_context.languages.python.environments import canonical
from code_context.languages.python.modules import MODULE_ENDINGS, ImportRoots

_Found = Iterator[ProvidedPackage | RequiredPackage]

_LIST_OF_REQUIREMENTS = re.compile(r"(?:^|/)(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)$")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|\(?([<>=!~][^;)\\]*?))?\)?\s*")
_AFTER_A_REQUIREMENT = re.compile(r"(?:^|\s)#|;|\s--|\\$")
_EDITABLE = re.compile(r"^(?:-e|--editable)[ =]+")
_EGG = re.compile(r"#egg=([\w.-]+)")
_REVISION = re.compile(r"/[^/@]+@([^/@#]+)(?:#|$)")
# Lists that try the oldest versions allowed say nothing of the one in use.
_OLDEST = re.compile(r"(?:^|[^a-z])(?:min(?:imum|imal)?|lowest|oldest)(?:[^a-z]|$)")
_SETUP_NAME = re.compile(r"""\b(?:name|NAME)\s*=\s*["']([\w.-]+)["']""")
_SETUP_VERSION = re.compile(r"""\b(?:version|VERSION)\s*=\s*["'](\d[^"']*)["']""")
_SETUP_LIST = re.compile(r"""(?:require\w{0,20}\s*=|["']\s*:)\s*\[((?:[^\[\]]|\[[^\[\]]*\])*+)\]""", re.IGNORECASE)
_STRING = re.compile(r""""([^"\n]*)"|'([^'\n]*)'""")
_LONGEST_REQUIREMENT = 1000


class PythonPackaging(Packaging):
    family = "python"
    endings = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", ".txt", ".in")
    shares_names = False

    def is_manifest(self, path: str) -> bool:
        return posixpath.basename(path) in self.endings or bool(_LIST_OF_REQUIREMENTS.search(path))

    def key(self, name: str) -> str:
        return canonical(name)

    def read(self, path: str, texts: Mapping[str, str]) -> _Found:
        (folder, name), text = posixpath.split(path), texts[path]
        if name == "pyproject.toml":
            yield from _pyproject(folder, tomllib.loads(text))
        elif name == "setup.cfg":
            yield from _setup_cfg(folder, text)
        elif name == "setup.py":
            yield from _setup_py(folder, text)
        elif name == "Pipfile":
            document = tomllib.loads(text)
            yield from _tabled(folder, document.get("dev-packages", {}) | document.get("packages", {}))
        elif not _OLDEST.search(name):
            outer, inner = posixpath.split(folder)
            yield from _listed(outer if inner == "requirements" else folder, text.split("\n"))

    def module(
        self, r: Evaluator, unit: Unit, imported: e.Imported, required: RequiredPackage, provided: ProvidedPackage
    ) -> Value | None:
        first = imported.specifier.partition(".")[0]
        if imported.form != "written" or not first or first in sys.stdlib_module_names:
            return None
        layout = r.sources.cached(ImportRoots)
        roots = [it for it in layout.by_first_name.get(first, ()) if provided.folder in folders_up(it)]
        places = [joined(it, imported.specifier.replace(".", "/")) for it in sorted(roots, key=len)]
        if files := [it for place in places for end in MODULE_ENDINGS if (it := r.sources.paths.get(place + end))]:
            # Every project has its own `tests` and `examples`, which are not installed with it.
            is_installed = files[0].role in ("source", "generated") or first not in ("tests", "test", "examples")
            return module_at(r, files[0].path) if is_installed else None
        return next((v.FolderValue(it, r.sources.mount) for it in places if it in layout.folders), None)


def _pyproject(folder: str, document: dict[str, Any]) -> _Found:
    project, tools = document.get("project", {}), document.get("tool", {})
    poetry, uv = tools.get("poetry", {}), tools.get("uv", {})
    if name := project.get("name") or poetry.get("name"):
        yield ProvidedPackage(str(name), folder, str(project.get("version") or poetry.get("version", "")))
    groups = project.get("optional-dependencies", {}) | document.get("dependency-groups", {})
    optional = (each for group, listed in groups.items() if not _OLDEST.search(group) for each in listed)
    yield from _listed(folder, [*project.get("dependencies", ()), *uv.get("dev-dependencies", ()), *optional])
    for section in (poetry, *poetry.get("group", {}).values()):
        yield from _tabled(folder, section.get("dev-dependencies", {}) | section.get("dependencies", {}))
    yield from _tabled(folder, uv.get("sources", {}))


def _setup_cfg(folder: str, text: str) -> _Found:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message) from None
    if name := settings.get("metadata", "name", fallback=""):
        version = settings.get("metadata", "version", fallback="")
        yield ProvidedPackage(name, folder, version if version[:1].isdigit() else "")
    extras = settings["options.extras_require"].values() if "options.extras_require" in settings else ()
    yield from _listed(
        folder, "\n".join([settings.get("options", "install_requires", fallback=""), *extras]).split("\n")
    )


def _setup_py(folder: str, text: str) -> _Found:
    """It is a program, of which only the literals can be read."""
    call = text[text.rfind("setup(") :]
    if name := _SETUP_NAME.search(call) or _SETUP_NAME.search(text):
        version = _SETUP_VERSION.search(text)
        yield ProvidedPackage(name[1], folder, version[1] if version else "")
    yield from _listed(folder, ("".join(it) for listed in _SETUP_LIST.findall(text) for it in _STRING.findall(listed)))


def _listed(folder: str, lines: Iterable[object]) -> Iterator[RequiredPackage]:
    """As pip reads them."""
    for line in (it for it in lines if isinstance(it, str) and len(it) <= _LONGEST_REQUIREMENT):
        text = _EDITABLE.sub("", " ".join(_AFTER_A_REQUIREMENT.split(line)[0].split()))
        if text.startswith((".", "/", "file:")) or "://" in text.partition("@")[0]:
            egg = _EGG.search(text)
            yield _from_address(RequiredPackage(egg[1] if egg else "", folder), text)
        elif match := _REQUIREMENT.fullmatch(text):
            required = RequiredPackage(match[1], folder, match[3] or "")
            yield _from_address(required, match[2]) if match[2] else required


def _from_address(required: RequiredPackage, address: str) -> RequiredPackage:
    if address.startswith((".", "/", "file:")):
        return required._replace(path=re.split(r"[#\[]", re.sub(r"^file:(?://)?", "", address))[0])
    revision = _REVISION.search(address.partition("://")[2])
    return required.at_revision(revision[1]) if revision else required


def _tabled(folder: str, table: Mapping[str, object]) -> Iterator[RequiredPackage]:
    """As Poetry, Pipenv and uv write them."""
    for name, entry in table.items():
        details = entry if isinstance(entry, dict) else {"version": entry if isinstance(entry, str) else ""}
        required = RequiredPackage(name, folder, str(details.get("version", "")), str(details.get("path", "")))
        revision = details.get("tag") or details.get("rev") or details.get("ref")
        yield required.at_revision(str(revision)) if revision else required
