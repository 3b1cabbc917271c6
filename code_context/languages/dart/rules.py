"""Dart: libraries and their parts, imports by URI, privacy, and which extensions are in scope."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import extensions, scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules, module_at
from code_context.binding.paths import joined
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.dart import labels, libraries, sdk
from code_context.languages.dart.library import SDK, STANDARD_NAMES
from code_context.languages.dart.packages import PUBSPEC, PubPackages, package_uri


class DartRules(Rules):
    family = "dart"
    library = SDK
    builtins = STANDARD_NAMES
    manifests = (PUBSPEC,)
    constructor_words = ("this", "super", "new")
    statics_apart = has_extensions = mixes_in = True

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        if imported.form == "module":
            heads = map(r.unit, r.files_listing("module", imported.specifier, self.family))
            return next((v.ModuleValue(it.root) for it in heads if libraries.has_part(r, it, unit)), UNKNOWN)
        uri = imported.specifier.partition(libraries.WANTED)[0]
        if in_package := package_uri(uri):
            path = r.sources.cached(PubPackages).path_of(in_package, unit.folder)
        else:
            path = None if uri.startswith("dart:") else joined(unit.folder, uri)
        if path is None:
            return v.library_module(uri.removeprefix("package:").removesuffix(".dart"), "/")
        # Any definition at the top of a file may be exported by one that we could not find.
        return module_at(r, path) or v.FolderValue(path)

    def offered(self, declarations: Sequence[Decl]) -> Sequence[Decl]:
        return [each for each in declarations if each.kind not in ("import", "impl") and "private" not in each.flags]

    def submodule(self, r: Evaluator, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        if isinstance(module, v.FolderValue):
            return UNBOUND
        return libraries.exported(r, r.unit(module.scope.file_id), name)

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """Several imports may share a prefix, and then the name is another one's."""
        return b.to_value(v.NULL) if isinstance(holder, v.ModuleValue) else b.ANY_TOP_LEVEL

    def look_up(self, r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding | None:
        """A type's own members come first, then the library's names and its imports, and only then inherited ones."""
        if scope.kind == "file" or space == Space.TYPE:
            return None
        # Only an extension has a value, which is what it extends.
        this = r.evaluate(unit, scope.value) if scope.value else types.own_instance(unit, scope, v.This)
        if own := [each for each in unit.children(scope, name) if each.kind != "constructor"]:
            return r.declared(unit, this, name, space) if isinstance(this, v.This) else b.to_declarations(own)
        outer = scopes.look_up(r, unit, unit.root, name, space)
        is_prefix = any(not isinstance(it, v.LibraryName) or it.is_module for it in outer.values)
        if outer.hits or is_prefix or name in self.builtins:
            return outer
        inherited = extensions.member(r, unit, this, name, space)
        if inherited.hits:
            return inherited
        # It is a library's: a member of one of its bases if there is any, unless it is named as a type is.
        members = tuple(it for it in inherited.values if isinstance(it, v.LibraryName) and name[:1].islower())
        doubt = inherited.open if UNKNOWN in this.options else inherited.open - b.MEMBERS
        return Binding(values=members or outer.values, doubtful=inherited.doubtful, open=outer.open | doubt)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        head = libraries.head_of(r, unit)
        return r.once((head, name, "global"), UNBOUND, self._in_library, r, head, name)

    def _in_library(self, r: Evaluator, head: Unit, name: str) -> Binding:
        prefixes = [it for it in head.children(head.root, name) if it.kind == "import" and "unscoped" not in it.flags]
        if prefixes:
            return scopes.among(r, head, prefixes, Space.ANY)
        own = libraries.declared(r, head, name)
        found = own if own.hits else libraries.likeliest((own, libraries.imported(r, head, name)))
        if found.hits:
            return found
        if name in self.builtins:
            return b.to_value(v.LibraryName(name))
        if libraries.is_orphan(r, head) or not found.is_found:  # No import could have brought it, yet it is used.
            return Binding(values=(v.LibraryName(name, is_standard=False),), open=b.TOP_LEVEL)
        return found

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """One is in scope if it is the library's own, or if an import brings it, even under a prefix."""
        head, sure, doubtful = libraries.head_of(r, unit), [], []
        for each in r.listed("extension", name, self.family):
            extension = r.parent(each)
            if libraries.head_of(r, r.unit(each.file_id)) is head:
                sure.append(each)
            elif libraries.is_orphan(r, head):
                doubtful.append(each)
            elif extension.kind != "impl" and "private" not in each.flags:
                found = libraries.imported(r, head, extension.name, with_prefixes=True)
                if extension in found.declarations:
                    sure.append(each)
                elif found.open:
                    doubtful.append(each)
        return Binding(b.grouped(sure), doubtful=b.grouped(doubtful))

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        """There are no overloads, so a type's own method hides the extensions of its name."""
        if len(named.hits) < 2:
            return named
        owners = {hit.receiver for hit in named.hits if "receiver" not in hit.declarations[0].flags}
        kept = (hit for hit in named.hits if "receiver" not in hit.declarations[0].flags or hit.receiver not in owners)
        return named._replace(hits=tuple(kept))

    def keyword(self, r: Evaluator, unit: Unit, row: e.Keyword) -> Binding:
        return labels.label(r, unit, row)

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        written = r.unit(declaration.file_id).declarations[declaration.position]  # A rename asks about a copy.
        return [declaration.name.removeprefix("_")] if labels.has_public_label(r, written) else ()

    def read(self, r: Evaluator, unit: Unit, named: Value) -> Value:
        return sdk.read(r, unit, named)

    def argument(self, r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value | None:
        return sdk.callback(r, unit, row)

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        return sdk.result(r, unit, function, arguments)

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        path = r.unit(declaration.file_id).path
        return "exported" in declaration.flags and r.sources.cached(PubPackages).can_be_imported(path)

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        if "private" not in declaration.flags or declaration.file_id == unit.id:
            return True
        home = r.unit(declaration.file_id)
        is_undecided = libraries.is_orphan(r, unit) or libraries.is_orphan(r, home)
        return is_undecided or libraries.head_of(r, unit) is libraries.head_of(r, home)
