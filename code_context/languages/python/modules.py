"""Where Python's imports are searched for: the folders that a project puts on its path."""

import configparser
import tomllib
from collections import defaultdict
from collections.abc import Iterator

from code_context.binding.paths import folders_up, joined
from code_context.binding.sources import Sources

MANIFESTS = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini")
# A folder that holds one of these is installed, or run, from there.
_MARKS_A_ROOT = (*MANIFESTS, "setup.py", "manage.py")
_USUAL_ROOTS = ("", "src", "lib")
MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")

# The settings that name folders to import from. A list on the way is searched through.
_TOML_ROOTS = (
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.setuptools.package-dir.",
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.from",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.maturin.python-source",
    "tool.mypy.mypy_path",
    "tool.pyright.extraPaths",
)
_INI_ROOTS = (("pytest", "pythonpath"), ("tool:pytest", "pythonpath"), ("options.packages.find", "where"))


def declared_roots(name: str, text: str) -> list[str]:
    """The folders that a manifest names, relative to it. Raises `ValueError` if it cannot be read."""
    if name.endswith(".toml"):
        document = tomllib.loads(text)
        return [root for setting in _TOML_ROOTS for root in _strings_at(document, setting.split("."))]
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message.partition("\n")[0]) from None
    return [root for section, key in _INI_ROOTS for root in settings.get(section, key, fallback="").split()]


def _strings_at(value: object, keys: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _strings_at(each, keys)
    elif keys and isinstance(value, dict):
        yield from _strings_at(value.get(keys[0]), keys[1:])
    elif not keys and isinstance(value, str):
        yield value


class ImportRoots:
    """Given to `Sources.cached`."""

    def __init__(self, sources: Sources, _earlier: object) -> None:
        files = [path.rpartition(".")[0] for path in sources.paths if path.endswith((".py", ".pyi"))]
        parents = {file.rpartition("/")[0] for file in files}
        self.folders = {each for parent in parents for each in folders_up(parent)}
        self.packages = {folder for folder, _, name in (file.rpartition("/") for file in files) if name == "__init__"}
        declared, marked = _roots_by_manifests(sources)
        # For each name that an import can start with, the folders that hold it and are on the path.
        self.by_first_name: dict[str, list[str]] = defaultdict(list)
        # Every module and folder, by its last name.
        self._by_last_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted({*self.folders, *files} - {""}):
            folder, _, name = path.rpartition("/")
            self._by_last_name[name].append(path)
            is_root = path in self.packages or folder in marked or folder.rpartition("/")[2] in _USUAL_ROOTS
            if folder in declared or (is_root and folder not in self.packages):
                self.by_first_name[name].append(folder)

    def has_path_ending(self, path: str) -> bool:
        """Whether this could be one of ours, had some folder been put on the path in a way that we cannot see."""
        return any(f"/{each}".endswith(f"/{path}") for each in self._by_last_name.get(path.rpartition("/")[2], ()))

    def portions(self, folder: str) -> Iterator[str]:
        """The other folders that make up the same namespace package."""
        for root in list(folders_up(folder))[1:]:
            package = folder[len(root) :].lstrip("/")
            roots = self.by_first_name.get(package.partition("/")[0], ())
            if root in roots:
                yield from (joined(other, package) for other in roots if other != root)


def _roots_by_manifests(sources: Sources) -> tuple[set[str], set[str]]:
    """The folders that manifests name, and those that hold one."""
    declared, marked = set[str](), set[str]()
    for path, file in sources.paths.items():
        folder, _, name = path.rpartition("/")
        if name in _MARKS_A_ROOT:
            marked.add(folder)
        if name in MANIFESTS:
            try:
                declared.update(joined(folder, root) for root in declared_roots(name, sources.text(file.id)))
            except (ValueError, RecursionError):
                continue  # Status names it. The imports that need it stay unresolved, and their uses possible.
    return declared, marked
