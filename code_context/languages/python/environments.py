"""Find a project's Python environments, and read what the installers recorded in them."""

import base64
import hashlib
import os
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from code_context.languages.installs import folder_from, real
from code_context.sources import reasons
from code_context.sources.package_files import is_plain, names_in, read_record
from code_context.sources.text import stamp_of

_USUAL_NAMES = (".venv", "venv", "env")
_RECORDED_SOURCE = re.compile(r'^"?([^",\n]+\.(?:pyi?|pth))"?,', re.MULTILINE)
_FINDER_ENTRY = re.compile(r"""["']([\w.]+)["']\s*[:,]\s*["']((?:/|[A-Za-z]:)[^"'\n]*)["']""")
_POETRYS_NAME = re.compile(r"-([\w-]{8})-py[\d.]+t?$")
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
# How far above an editable package's import root its manifest may be.
_FOLDERS_TO_A_MANIFEST = 3


class Distribution(NamedTuple):
    name: str
    version: str
    folder: Path  # What it is imported from.
    parts: tuple[str, ...]  # Its packages and modules there.
    record: Path  # Its `.dist-info`.

    def as_it_is_now(self) -> "Distribution":
        """An edit inside its record leaves no trace on the environment's folder."""
        described = read_record(self.record / "METADATA", _identity)
        return self._replace(name=described[0], version=described[1]) if described else self


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def environment_in(folder: Path) -> Path | None:
    """Its `site-packages`. An environment may have any name, and may be a link."""
    stamp = stamp_of(folder)
    names = (_names_of_environments if stamp else _names_of_environments.__wrapped__)(folder, stamp)
    return next(filter(None, (_site_packages(real(folder / name)) for name in names)), None)


@lru_cache(4096)
def _names_of_environments(folder: Path, _stamp: int | None) -> list[str]:
    names = names_in(folder)
    markers = reasons.ENVIRONMENT_MARKERS
    marked = (name for name in names if any(os.path.exists(f"{folder}/{name}/{it}") for it in markers))
    return list(dict.fromkeys([*(name for name in _USUAL_NAMES if name in names), *marked]))


class StoredEnvironments:
    """Those that Poetry, Pipenv and virtualenvwrapper keep outside their projects. It lasts for one question."""

    def __init__(self) -> None:
        self.stores = _stores()
        self._by_digest: dict[str, Path] = {}
        self._by_project: dict[str, Path] = {}
        for store in self.stores:
            active = read_record(store / "envs.toml", tomllib.loads) or {}
            chosen = [f"{name}-py{it.get('minor')}" for name, it in active.items() if isinstance(it, dict)]
            # The last wins: the one that `poetry env use` chose, or else that of the newest Python.
            for name in sorted(names_in(store), key=lambda name: (name in chosen, len(name), name)):
                if match := _POETRYS_NAME.search(name):
                    self._by_digest[match[1]] = store / name
                elif project := read_record(store / name / ".project", str.strip):
                    self._by_project[project] = store / name

    def of(self, project: Path) -> Path | None:
        """Its `site-packages`."""
        digest = base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(os.path.normcase(project))).digest())
        found = self._by_digest.get(digest.decode()[:8]) or self._by_project.get(str(project))
        return _site_packages(real(found)) if found else None


def _stores() -> list[Path]:
    home = Path.home()
    configs = folder_from("POETRY_CONFIG_DIR", home / ".config/pypoetry", home / "Library/Application Support/pypoetry")
    configured = filter(None, (read_record(each / "config.toml", _configured_store) for each in configs))
    user_caches = folder_from("XDG_CACHE_HOME", home / ".cache", home / "Library/Caches")
    usual = [*(each / "pypoetry" for each in user_caches), home / "AppData/Local/pypoetry/Cache"]
    caches = folder_from("POETRY_CACHE_DIR", *usual)
    return [
        *folder_from("POETRY_VIRTUALENVS_PATH", *configured, *(each / "virtualenvs" for each in caches)),
        *folder_from("WORKON_HOME", home / ".local/share/virtualenvs", home / ".virtualenvs"),
    ]


def _configured_store(text: str) -> Path | None:
    section = tomllib.loads(text).get("virtualenvs")
    return Path(str(section["path"])).expanduser() if isinstance(section, dict) and "path" in section else None


def _site_packages(environment: Path) -> Path | None:
    versions = sorted(names_in(environment / "lib"), key=lambda name: (len(name), name), reverse=True)
    folders = [*(f"lib/{it}" for it in versions if it.startswith(("python", "pypy"))), "Lib"]
    return next((real(found) for it in folders if os.path.isdir(found := environment / it / "site-packages")), None)


class Environment:
    """One `site-packages`, as it stood when this was made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.by_name: dict[str, list[Distribution]] = {}
        self.by_first_name: dict[str, list[Distribution]] = {}  # By what an import of it starts with.
        self._editable: list[tuple[Distribution, list[str]]] = []
        for entry in names_in(folder):
            if entry.endswith((".dist-info", ".egg-info")):
                self._add(entry)

    def _add(self, entry: str) -> None:
        record = self.folder / entry
        described = read_record(record / "METADATA", _identity) or read_record(record / "PKG-INFO", _identity)
        name, _, version = entry.rpartition(".")[0].partition("-")
        name, version = described or (name, version.partition("-")[0])
        parts = read_record(record / "RECORD", _parts_in_record)
        if not parts:
            tops = read_record(record / "top_level.txt", str.split) or [canonical(name).replace("-", "_")]
            parts = [it for top in tops for it in (top, f"{top}.py") if is_plain(it) and (self.folder / it).exists()]
        pointers = [it for it in parts if it.endswith(".pth") or it.startswith(("__editable__", "_editable_impl"))]
        found = Distribution(name, version, self.folder, tuple(it for it in parts if it not in pointers), record)
        if pointers:
            self._editable.append((found, pointers))
        if found.parts:
            self.by_name.setdefault(canonical(name), []).append(found)
            for first in {first_name(it) for it in found.parts}:
                self.by_first_name.setdefault(first, []).append(found)

    def editable(self) -> Iterator[Distribution]:
        """Their folders change without a trace in the environment, so they are looked at for each question."""
        for found, pointers in self._editable:
            by_root: dict[Path, list[str]] = {}
            for root, part in (it for pointer in pointers for it in _pointed_to(self.folder / pointer)):
                by_root.setdefault(root, []).append(part)
            for root, parts in by_root.items():
                if _is_source_of(root, found.name):
                    yield found._replace(folder=root, parts=tuple(parts))


def environment_at(folder: Path) -> Environment:
    """Installing or removing anything adds or removes a folder there, which changes its stamp."""
    stamp = stamp_of(folder)
    return _kept_environment(folder, stamp) if stamp else Environment(folder)


@lru_cache(16)
def _kept_environment(folder: Path, _stamp: int) -> Environment:
    return Environment(folder)


def first_name(path: str) -> str:
    return path.partition("/")[0].partition(".")[0].removesuffix("-stubs")


def _identity(text: str) -> tuple[str, str] | None:
    name, version = (re.search(rf"^{key}: *(\S+)", text, re.MULTILINE) for key in ("Name", "Version"))
    return (name[1], version[1]) if name and version else None


def _parts_in_record(text: str) -> list[str]:
    """The outermost packages. Distributions share a namespace's folder, so there it is each one's own files."""
    paths = list(filter(is_plain, _RECORDED_SOURCE.findall(text.replace("\\", "/"))))
    packages = {folder for folder, _, name in (it.rpartition("/") for it in paths) if name.startswith("__init__.")}
    parts: dict[str, None] = {}
    for path in paths:
        names = path.split("/")
        folders = ("/".join(names[:length]) for length in range(1, len(names)))
        parts[next((it for it in folders if it in packages), path)] = None
    return list(parts)


def _pointed_to(pointer: Path) -> Iterator[tuple[Path, str]]:
    """Each folder to import from, with a package or module in it. A finder is read as text, and never run."""
    if pointer.suffix == ".py":
        for _, target in read_record(pointer, _FINDER_ENTRY.findall) or ():
            path = real(target.replace("\\\\", "\\"))
            yield path.parent, path.name if path.is_dir() or path.suffix else f"{path.name}.py"
        return
    for line in read_record(pointer, str.splitlines) or ():
        if line.strip() and "\0" not in line and not line.startswith(("#", "import ", "import\t")):
            root = real(pointer.parent / line.strip())
            yield from ((root, name) for name in names_in(root) if _is_importable(root, name))


def _is_importable(root: Path, name: str) -> bool:
    if name in ("setup.py", "conftest.py", "tests", "test", "docs", "examples"):
        return False
    is_package = os.path.exists(root / name / "__init__.py") or (root.name == "src" and name.isidentifier())
    return is_package or name.endswith(".py")


def _is_source_of(root: Path, name: str) -> bool:
    """A repository can commit an environment that points anywhere, so the folder must itself say what it is."""
    folders = [root, *root.parents][: _FOLDERS_TO_A_MANIFEST + 1]
    for folder in folders:
        declared = [read_record(folder / file, _declared_names) for file in _PROJECT_FILES]
        if any(each is not None for each in declared):
            return any(canonical(name) in each for each in declared if each)
    return False


def _declared_names(text: str) -> set[str]:
    return {canonical(it) for it in re.findall(r"""\bname\s*=\s*["']?([\w.-]+)""", text, re.IGNORECASE)}
