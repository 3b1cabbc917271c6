"""C#: global usings, partial types, and which extensions are in scope."""

from collections.abc import Sequence
from typing import NamedTuple

from code_context.binding import bindings as b
from code_context.binding import members, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts.expressions import Space
from code_context.languages.csharp.library import DOTNET, STANDARD_NAMES
from code_context.languages.csharp.msbuild import MSBUILD_FILES, MsBuildProjects, ProjectUsings
from code_context.languages.csharp.names import with_arity, without_arity


class _GlobalUsings(NamedTuple):
    sure: list[Decl]
    doubtful: list[Decl]  # They stand in another project's file, which this one's may include.


class CSharpRules(Rules):
    family = "csharp"
    constructor_words = ("this", "base", "new")
    publishes = sees_outer_namespaces = implicit_this = overloads = inherits_overloads = counts_arguments = True
    merges_types = has_extensions = True
    library = DOTNET
    builtins = STANDARD_NAMES
    manifests = MSBUILD_FILES

    def is_open(self, declaration: Decl) -> bool:
        return "partial" in declaration.flags

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        """Two assemblies in one repository may each have a type of this name."""
        declarations, _ = super().visible(r, unit, declarations)
        if all(map(self.is_open, declarations)):
            return declarations, []
        return scopes.nearest(r, unit, declarations)

    def usable(self, r: Evaluator, unit: Unit, members: Sequence[Decl], space: Space) -> Sequence[Decl]:
        """A member that names the interface it implements is reached only through that."""
        return [each for each in members if "unscoped" not in each.flags]

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        usings, project = self._global_usings(r, unit), _msbuild_usings(r, unit)
        aliased = (_written_in_full(r, unit, each.target) for each in project.usings if each.alias == name)
        found = b.merged([scopes.among(r, unit, _named(usings.sure, name), space), *aliased])
        if found is UNBOUND:
            found = scopes.inside_any(r, unit, self._wildcards(r, unit), name, space)
        if found is not UNBOUND:
            return found
        found = scopes.among(r, unit, _named(usings.doubtful, name), space)
        if found is UNBOUND:
            found = scopes.through_wildcards(r, unit, _named(usings.doubtful, "*"), name, space)
        may_be_member = space != Space.TYPE and name not in self.builtins and _has_unseen_members(r, unit)
        found = b.merged(
            (found.doubted(), b.to_value(UNKNOWN if may_be_member else v.LibraryName(without_arity(name))))
        )
        return found if project.is_complete else found.opened(b.TOP_LEVEL)

    def _global_usings(self, r: Evaluator, unit: Unit) -> _GlobalUsings:
        return r.once((unit.folder, "global usings"), _GlobalUsings([], []), self._sort_usings, r, unit.folder)

    def _sort_usings(self, r: Evaluator, folder: str) -> _GlobalUsings:
        projects, usings = _projects(r), _GlobalUsings([], [])
        own = projects.folder_around(folder)
        for each in r.listed("everywhere", "", self.family):
            other = projects.folder_around(r.unit(each.file_id).folder)
            (usings.sure if None in (own, other) or own == other else usings.doubtful).append(each)
        return usings

    def _wildcards(self, r: Evaluator, unit: Unit) -> list[Value]:
        """The namespaces and types whose members every file of the project sees."""
        return r.once((unit.folder, "wildcards"), list[Value](), self._find_wildcards, r, unit)

    def _find_wildcards(self, r: Evaluator, unit: Unit) -> list[Value]:
        written = [r.evaluate_at(each, each.value) for each in _named(self._global_usings(r, unit).sure, "*")]
        usings = _msbuild_usings(r, unit).usings
        built = [members.value_of(r, _written_in_full(r, unit, each.target)) for each in usings if not each.alias]
        return [option for value in (*written, *built) for option in value.options]

    def project_aliases(self, r: Evaluator, name: str) -> Sequence[str]:
        return _projects(r).aliases_of(r.sources, name)

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """What a namespace of our own lacks is generated, or in a file that is not read."""
        path = holder.path if isinstance(holder, v.NamespaceValue) else ""
        is_own = path.partition(".")[0] not in self.builtins and bool(r.files_listing("filled", path, self.family))
        qualifier = f"{path}." if path else ""
        return b.to_value(v.LibraryName(without_arity(name), qualifier=qualifier, is_standard=not is_own))

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """One is in scope if its namespace is, or if its class has been imported with `using static`."""
        listed = r.listed("extension", name, self.family)
        if not listed:
            return UNBOUND
        scopes_around = [each for each in unit.declarations if each.kind in ("file", "namespace")]
        stars = [star for each in scopes_around for star in unit.children(each, "*")]
        paths = _paths_of([*(r.evaluate(unit, each.value) for each in stars), *self._wildcards(r, unit)])
        for each in scopes_around:
            parts = each.path.split(".")
            paths.update(".".join(parts[:length]) for length in range(len(parts) + 1))
        others = _paths_of([r.evaluate_at(it, it.value) for it in _named(self._global_usings(r, unit).doubtful, "*")])
        is_complete = _msbuild_usings(r, unit).is_complete
        sure, doubtful = [], []
        for each in listed:
            holder = r.parent(each)
            homes = (holder.path, r.parent(holder).path)
            if not paths.isdisjoint(homes):
                sure.append(each)
            elif not is_complete or not others.isdisjoint(homes):
                doubtful.append(each)
        return Binding(b.grouped(sure), doubtful=b.grouped(doubtful))


def _projects(r: Evaluator) -> MsBuildProjects:
    return r.sources.cached(MsBuildProjects)


def _msbuild_usings(r: Evaluator, unit: Unit) -> ProjectUsings:
    return _projects(r).usings_in(r.sources, unit.folder)


def _named(imports: list[Decl], name: str) -> list[Decl]:
    return [each for each in imports if each.name == name]


def _paths_of(values: list[Value]) -> set[str]:
    options = [option for value in values for option in value.options]
    namespaces = {each.path for each in options if isinstance(each, v.NamespaceValue)}
    return namespaces | {each.declaration.path for each in options if isinstance(each, v.TypeValue)}


def _written_in_full(r: Evaluator, unit: Unit, written: str) -> Binding:
    """The namespace or type that a manifest names. Its type arguments are only counted."""
    path, bracket, arguments = written.partition("<")
    found = b.to_value(v.NamespaceValue(""))
    for name in with_arity(path, arguments.count(",") + 1 if bracket else 0).split("."):
        found = members.member(r, unit, members.value_of(r, found), name, Space.TYPE)
    return found


def _has_unseen_members(r: Evaluator, unit: Unit) -> bool:
    """Whether a class here may have members that hold our types: generated ones, or those of a generic base."""
    return r.once((unit, "unseen members"), True, _any_class_is_open, r, unit)


def _any_class_is_open(r: Evaluator, unit: Unit) -> bool:
    classes = [each for each in unit.declarations if each.kind in ("class", "struct")]
    bases = (base for each in classes for base in types.general_lineage(r, each).others)
    return any("partial" in each.flags for each in classes) or not all(map(v.is_foreign, bases))
