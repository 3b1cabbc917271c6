"""Which registered projects provide what another requires, and what its imports mean in them."""

import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from code_context.analysis.installed import Libraries
from code_context.analysis.project_sources import MountedSources, ProjectSources
from code_context.binding.interface import Evaluator
from code_context.binding.paths import folders_up
from code_context.binding.sources import Sources, mount_of
from code_context.binding.units import Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.listings import Register, key_of
from code_context.indexing.manifest_watch import indexed_dealings
from code_context.indexing.neighbours import Neighbours
from code_context.indexing.project import Project, Snapshot
from code_context.languages.dealings import PACKAGINGS
from code_context.languages.packaging import ProvidedPackage, RequiredPackage
from code_context.sources.git import in_main_work_tree
from code_context.sources.releases import Release

_SHOWN_CHARACTERS = 60


class Supply(NamedTuple):
    """One requirement, and the sibling's package that it names."""

    provider: Snapshot
    required: RequiredPackage
    provided: ProvidedPackage
    is_by_path: bool
    mismatch: str  # Empty, or how the requirement asks for other code than the provider has.


def supplies(consumer: Snapshot, provider: Snapshot, family: str) -> list[Supply]:
    required, provided = (
        indexed_dealings(consumer.index, family).required,
        indexed_dealings(provider.index, family).provided,
    )
    release, found = Release(provider.project.root), dict[tuple[RequiredPackage, ProvidedPackage], Supply]()
    for key in sorted(required.keys() & provided.keys()):
        package = provided[key]
        linked = required.get(str(provider.project.root / package.folder), ())
        for each in required[key]:
            mismatch = "" if each in linked else _mismatch(each, package, release, family)
            found[each, package] = Supply(provider, each, package, each in linked, mismatch)
    return list(found.values())


def _mismatch(required: RequiredPackage, provided: ProvidedPackage, release: Release, family: str) -> str:
    if required.path:
        return f"takes {provided.name} from another folder"
    if required.commit:
        is_other = release.commit and not release.commit.startswith(required.commit)
        return f"requires {provided.name} at commit {required.commit[:12]}" if is_other else ""
    if required.versions and not provided.version:
        provided = provided._replace(version=release.version(provided.folder))
    if PACKAGINGS[family].admits(required, provided):
        return ""
    wanted, version = (" ".join(it.split())[:_SHOWN_CHARACTERS] for it in (required.versions, provided.version))
    return f"requires {required.name} {wanted}{f', not {version}' if version else ''}"


def mismatch_at(found: Sequence[Supply], path: str) -> str:
    """Why a file of the consumer may get other code than the provider has. The nearest manifest above it decides."""
    folders = list(folders_up(path))
    above = [it for it in found if it.required.folder in folders]
    if any(it.is_by_path for it in above):
        return ""
    if not above:
        return found[0].mismatch if all(it.mismatch for it in found) else ""
    # One that names no version leaves that to a manifest further out.
    versioned = [it for it in above if it.required.versions or it.mismatch]
    nearest = max((it.required.folder for it in versioned), key=len, default="")
    return next((it.mismatch for it in versioned if it.required.folder == nearest and it.mismatch), "")


class Siblings:
    """The `Beyond` of one project, for one question. It opens no other project until an import needs it.

    A package that the project has installed, or requires in another version, is left to its libraries: that is the code
    which it runs. Nor is a first index started for it. This does not hold for the projects that are `wanted`,
    whose uses are being sought.
    """

    def __init__(self, home: Snapshot, neighbours: Neighbours, wanted: Collection[Project] = ()) -> None:
        self._home, self._neighbours, self._wanted = home, neighbours, wanted
        self._snapshots: dict[int, Snapshot] = {0: home}  # By mount.
        self._sources: dict[Project, Sources] = {home.project: ProjectSources(home.index)}
        self._libraries: dict[Project, Libraries] = {}  # Of the siblings.
        self._direct = functools.cache(self._find_direct)
        self._supplies = functools.cache(self._find_supplies)

    def mount(self, snapshot: Snapshot) -> Sources:
        if snapshot.project not in self._sources:
            sources = self._sources[snapshot.project] = MountedSources(snapshot.index)
            self._snapshots[sources.mount] = snapshot
            self._libraries[snapshot.project] = Libraries(snapshot, sources)
        return self._sources[snapshot.project]

    def snapshot_at(self, mount: int) -> Snapshot | None:
        return self._snapshots.get(mount)

    def providers(self, family: str) -> list[Snapshot]:
        return list({it.provider.project: it.provider for it in self._supplies(0, family)}.values())

    # As a `Beyond`

    def reaches(self, family: str) -> bool:
        return bool(self._supplies(0, family))

    def sources_at(self, mount: int) -> Sources | None:
        if snapshot := self._snapshots.get(mount):
            return self._sources[snapshot.project]
        return next(filter(None, (it.sources_at(mount) for it in self._libraries.values())), None)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value | None:
        family, mount = r.rules(unit).family, mount_of(unit.id)
        # An installed package finds beside it what the project has.
        for each in self._supplies(mount if mount in self._snapshots else 0, family):
            with r.within(self.mount(each.provider).mount):
                if (found := PACKAGINGS[family].module(r, unit, imported, each.required, each.provided)) is not None:
                    return found
        answers = (it.module(r, unit, imported) for it in list(self._libraries.values()))
        return next((it for it in answers if it is not None), None)

    def listed_under(self, r: Evaluator, here: int, register: Register, name: str, family: str) -> Mapping[int, bytes]:
        rows: dict[int, bytes] = {}
        for libraries in list(self._libraries.values()):
            rows |= libraries.listed_under(r, here, register, name, family)
        is_shared = family in PACKAGINGS and PACKAGINGS[family].shares_names and register != "everywhere"
        if is_shared and mount_of(here) in self._snapshots:
            for sources in dict.fromkeys(self.mount(it.provider) for it in self._supplies(mount_of(here), family)):
                # Its tests and examples are no part of what it publishes.
                listed = sources.listed_under(key_of(register, name)).items()
                rows |= {it: data for it, data in listed if sources.files[it].role not in ("test", "example")}
        return rows

    def _find_supplies(self, mount: int, family: str) -> list[Supply]:
        """Its own requirements, then theirs: what a package requires is installed with it."""
        mounts, found = [mount], dict[object, Supply]()
        for consumer in mounts:  # It grows.
            for each in self._direct(consumer, family):
                if (provider := self.mount(each.provider).mount) not in mounts:
                    mounts.append(provider)
                if provider != mount:
                    found.setdefault((each.provided.name, each.required.name, each.required.alias), each)
        return list(found.values())

    def _find_direct(self, mount: int, family: str) -> list[Supply]:
        consumer = self._snapshots[mount]
        if not indexed_dealings(consumer.index, family).required:
            return []
        opened = self._neighbours.open(list(self._candidates(consumer, family)))
        found = sorted((it for provider in opened for it in supplies(consumer, provider, family)), key=self._preference)
        # Of several checkouts that provide one package, the first is taken.
        chosen = {it.provided.name: it.provider for it in reversed(found)}
        found = [it for it in found if chosen[it.provided.name] is it.provider]
        return [it for it in found if it.provider.project in self._wanted or not it.mismatch]

    def _candidates(self, consumer: Snapshot, family: str) -> Iterator[Project]:
        own, neighbours = indexed_dealings(consumer.index, family), self._neighbours
        libraries = self._libraries.get(consumer.project) or Libraries(consumer)
        for project, dealings in neighbours.dealings(family).items():
            if not own.depends_on(dealings) or neighbours.are_copies(project, consumer.project):
                continue
            names = {dealings.provided[key].name for key in own.required.keys() & dealings.provided.keys()}
            if project in self._wanted or (project.started and not all(map(libraries.named, names))):
                yield project

    def _preference(self, supply: Supply) -> tuple[object, ...]:
        project = supply.provider.project
        is_linked_worktree = in_main_work_tree(project.root) is not None
        return project not in self._wanted, not supply.is_by_path, bool(supply.mismatch), is_linked_worktree, project.id
