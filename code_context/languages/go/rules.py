"""Go: import paths under each `go.mod`, and interfaces that are implemented without saying so."""

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules
from code_context.binding.library import words
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.go.library import BUILTINS, INTERFACES, GoLibrary
from code_context.languages.go.packages import GoPackages, is_standard, package_namespace


def _package_name(unit: Unit) -> str:
    return next((each.name for each in unit.declarations if each.kind == "package"), "")


def _library_bases(r: Evaluator, instance: v.InstanceValue) -> list[v.LibraryObject]:
    return [each for each in types.lineage(r, instance).others if isinstance(each, v.LibraryObject)]


class GoRules(Rules):
    family = "go"
    builtins = BUILTINS
    manifests = ("go.mod", "go.work")
    publishes = names_by_folder = attaches = is_structural = True
    library = GoLibrary(any_types=words("any"), is_typed=True, content_comes_first=False)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        packages, path = r.sources.cached(GoPackages), imported.specifier
        if (folder := packages.folder(unit.path, path)) is not None:
            return v.NamespaceValue(package_namespace(folder))
        # Any definition at the top of a file may be in a package that we could not find.
        return v.library_module(path, "/") if packages.is_library(unit.path, path) else v.FolderValue(path)

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """What a package of ours lacks is generated or unread. It is no other package's, but may hold anything."""
        return b.to_value(UNKNOWN) if isinstance(holder, v.NamespaceValue) else b.ANY_TOP_LEVEL

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        if name in self.builtins:
            return b.to_value(v.LibraryName(name))
        # A package's name need not be the one that its path suggests.
        modules = [r.evaluate(unit, each.expression) for each in unit.imports]
        for each, module in zip(unit.imports, modules, strict=True):
            files = self.imported_files(r, unit, each.expression)
            own_name = r.once((files[0], "package"), "", _package_name, r.unit(files[0])) if files else None
            if name == (own_name or each.text.rpartition("/")[2]):
                return b.to_value(module)
        if unresolved := [each for each in modules if isinstance(each, v.FolderValue)]:
            return Binding(values=(unresolved[0], UNKNOWN), open=b.TOP_LEVEL)
        return b.to_value(UNKNOWN)

    def implements(self, r: Evaluator, member: Decl, called: v.LibraryName) -> bool:
        holder, receiver = types.holder_of(r, member), called.source
        if holder is None or member.kind != "method" or not isinstance(receiver, v.LibraryObject):
            return False
        if receiver.qualifier and not is_standard(receiver.qualifier.removesuffix(".")):
            return not r.files_listing("concrete", receiver.full_name, self.family)
        unit, instance = r.unit(holder.file_id), v.InstanceValue(holder)
        wanted = INTERFACES.get(receiver.full_name, "").split()
        embeds_library = any(each.name[:1].isupper() for each in _library_bases(r, instance))
        return member.name in wanted and (
            embeds_library or all(r.declared(unit, instance, name, Space.CALLED).hits for name in wanted)
        )

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        return declaration.name[:1].isupper() or r.unit(declaration.file_id).folder == unit.folder

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        return declaration.name[:1].isupper() and "local" not in declaration.flags

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        packages = r.sources.cached(GoPackages)
        folder = packages.folder(unit.path, unit.specifier(expression))
        return [] if folder is None else packages.files[folder]
