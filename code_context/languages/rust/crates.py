"""What Cargo's manifests say of a project's crates: where each starts, and what its code calls the others."""

from contextlib import suppress

from code_context.binding.paths import folders_up, joined, nearest_path
from code_context.binding.sources import Sources
from code_context.languages.rust.manifests import CargoDependency, CargoManifest, read_cargo_manifest

ROOT_NAMES = ("lib.rs", "main.rs")
# Each file directly in one of these is a crate of its own.
_TARGET_FOLDERS = ("tests", "examples", "benches")


def _in_code(name: str) -> str:
    return name.replace("-", "_")


class CargoCrates:
    """A package is known by its folder, and a crate by its root file."""

    def __init__(self, sources: Sources, _other: object) -> None:
        self._packages: set[str] = set()  # With those whose manifest cannot be read.
        self._manifests: dict[str, CargoManifest] = {}
        self._file_names: set[str] = set()  # Of Rust's files and their folders.
        for path, file in sources.paths.items():
            folder, _, name = path.rpartition("/")
            if name == "Cargo.toml":
                self._packages.add(folder)
                with suppress(ValueError):  # Status says why.
                    self._manifests[folder] = read_cargo_manifest(sources.text(file.id))
            elif file.language == "rust":
                self._file_names.update(_in_code(path).removesuffix(".rs").split("/"))
        self._libraries: dict[str, str] = {}  # By package.
        self._by_name: dict[str, list[str]] = {}  # The packages that have a library, by its name and by their own.
        self._listed_roots: set[str] = set()
        for folder in sorted(self._packages):
            self._add_package(folder, sources)
        self._required: dict[str, dict[str, str | None]] = {}

    def _add_package(self, folder: str, sources: Sources) -> None:
        manifest = self._manifests.get(folder, CargoManifest())
        places = (joined(folder, each) for each in (manifest.lib.path, "src/lib.rs", "lib.rs") if each)
        if library := next((each for each in places if each in sources.paths), None):
            self._libraries[folder] = library
            for name in {manifest.lib.name, manifest.package.name if manifest.package else None}:
                if name:
                    self._by_name.setdefault(_in_code(name), []).append(folder)
        self._listed_roots.update(joined(folder, each) for each in manifest.target_paths())

    def is_root(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        outer, _, folder_name = folder.rpartition("/")
        is_target = folder_name in _TARGET_FOLDERS and outer in self._packages
        return is_target or folder_name == "bin" or name in ROOT_NAMES or path in self._listed_roots

    def library_around(self, path: str) -> str | None:
        package = self._package_of(path)
        return None if package is None else self._libraries.get(package)

    def library_named(self, importer: str, name: str) -> str | None:
        """The project's crate that code in `importer` means by a name."""
        required = self._required_by(importer)
        if name in required:
            package = required[name]
        else:
            package = nearest_path(self._by_name[name], importer) if name in self._by_name else None
        return None if package is None else self._libraries.get(package)

    def is_foreign(self, importer: str, name: str) -> bool:
        """Whether a name that is no crate of ours is certainly a library's."""
        required, package = self._required_by(importer), self._package_of(importer)
        if name in required:
            # Settings that we do not see can put the project's own copy in place of a published crate.
            return required[name] is None and name not in self._by_name
        return package is None and name not in self._file_names

    def _package_of(self, path: str) -> str | None:
        return next((each for each in folders_up(path) if each in self._packages), None)

    def _required_by(self, importer: str) -> dict[str, str | None]:
        """By the name that code gives it, the folder of each dependency, or None if it comes from outside."""
        package = self._package_of(importer)
        if package is None or package not in self._manifests:
            return {}
        if package not in self._required:
            listed = self._manifests[package].required().items()
            found = (self._dependency(package, key, entry) for key, entry in listed)
            self._required[package] = dict(filter(None, found))
        return self._required[package]

    def _dependency(self, package: str, key: str, entry: CargoDependency) -> tuple[str, str | None] | None:
        """Its name in code and its folder. None if the workspace that describes it cannot be read."""
        home, workspace = package, self._workspace_of(package)
        top = self._manifests.get(workspace, CargoManifest())
        if entry.workspace:
            shared = top.workspace.listed() if top.workspace else {}
            if key not in shared:
                return None
            home, entry = workspace, shared[key]
        path = entry.path
        if path is None:
            home, path = workspace, top.patched_folders().get(entry.package or key)
        folder = None if path is None else joined(home, path.replace("\\", "/"))
        if folder is None or folder.startswith("../"):
            return _in_code(key), None
        own_name = self._manifests[folder].lib.name if folder in self._manifests and not entry.package else None
        return _in_code(own_name or key), folder

    def _workspace_of(self, package: str) -> str:
        described = self._manifests[package].package
        if described and described.workspace:
            return joined(package, described.workspace)
        above = (each for each in folders_up(package) if each in self._manifests)
        return next((each for each in above if self._manifests[each].workspace), package)
