"""Read what `Cargo.toml` says of a package's crates, and of the names that their code gives to others."""

import msgspec
import tomli  # Cargo accepts TOML 1.1, which tomllib reads only from Python 3.15.
from msgspec import Struct, field


class CargoDependency(Struct, frozen=True):
    package: str | None = None  # Its own name, if the key is another.
    path: str | None = None
    workspace: bool = False  # The workspace's entry of this key says the rest.
    version: str = ""
    tag: str = ""
    rev: str = ""


# A string is a version.
Dependencies = dict[str, str | CargoDependency]


class CargoTarget(Struct, frozen=True):
    name: str | None = None
    path: str | None = None


class CargoPackage(Struct, frozen=True):
    name: str
    version: str | dict[str, bool] = ""  # A table leaves it to the workspace.
    description: str | dict[str, bool] = ""
    workspace: str | None = None  # The workspace's folder, if that is not above this one.
    build: str | bool | list[str] = "build.rs"


class CargoRequirements(Struct, frozen=True, kw_only=True):
    dependencies: Dependencies = {}
    for_tests: Dependencies = field(name="dev-dependencies", default={})
    for_building: Dependencies = field(name="build-dependencies", default={})
    # Editions before 2024 allow these spellings.
    dev_dependencies: Dependencies = {}
    build_dependencies: Dependencies = {}

    def listed(self) -> dict[str, CargoDependency]:
        tables = (
            self.build_dependencies | self.dev_dependencies | self.for_building | self.for_tests | self.dependencies
        )
        return {
            key: CargoDependency(version=entry) if isinstance(entry, str) else entry for key, entry in tables.items()
        }


class CargoDefaults(Struct, frozen=True):
    version: str = ""


class CargoWorkspace(CargoRequirements, frozen=True, kw_only=True):
    package: CargoDefaults = CargoDefaults()


class CargoManifest(CargoRequirements, frozen=True, kw_only=True):
    package: CargoPackage | None = None
    workspace: CargoWorkspace | None = None
    target: dict[str, CargoRequirements] = {}  # By platform.
    patch: dict[str, Dependencies] = {}  # By registry.
    lib: CargoTarget = CargoTarget()
    bin: list[CargoTarget] = []
    test: list[CargoTarget] = []
    example: list[CargoTarget] = []
    bench: list[CargoTarget] = []

    def required(self) -> dict[str, CargoDependency]:
        """The dependencies of every kind and platform, by their keys."""
        return {key: entry for table in (*self.target.values(), self) for key, entry in table.listed().items()}

    def target_paths(self) -> list[str]:
        """The root files of the crates that it places itself."""
        build = self.package.build if self.package else False
        scripts = [build] if isinstance(build, str) else build if isinstance(build, list) else []
        targets = (self.lib, *self.bin, *self.test, *self.example, *self.bench)
        return [*scripts, *(each.path for each in targets if each.path)]

    def patched_folders(self) -> dict[str, str]:
        """By the name of a published package, the folder that is used in its place."""
        entries = (each for table in self.patch.values() for each in table.items())
        return {it.package or key: it.path for key, it in entries if isinstance(it, CargoDependency) and it.path}


def read_cargo_manifest(text: str) -> CargoManifest:
    try:
        return msgspec.convert(tomli.loads(text), CargoManifest)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
