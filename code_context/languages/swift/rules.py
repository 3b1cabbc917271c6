"""Swift: modules that share one space of names, extensions, and labels."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import scopes, types
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules
from code_context.binding.sources import mount_of
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.facts.kinds import TYPE_KINDS
from code_context.languages.swift import arguments, members, modules, overloads
from code_context.languages.swift.labels import placed
from code_context.languages.swift.library import STANDARD, STANDARD_NAMES
from code_context.languages.swift.manifests import MANIFEST
from code_context.languages.swift.modules import Sight


class SwiftRules(Rules):
    family = modules.FAMILY
    library = STANDARD
    builtins = STANDARD_NAMES
    manifests = (MANIFEST,)
    constructor = "init"
    constructor_words = ("Self",)
    publishes = implicit_this = overloads = inherits_overloads = has_labels = statics_apart = True
    attaches = extends_libraries = True
    also_types = frozenset({"macro"})

    # Modules

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        name = imported.specifier
        is_ours = name in modules.modules_of(r, unit).manifests or name in r.sources.cached(modules.folder_names)
        return v.FolderValue(name) if is_ours else v.library_module(name, ".")

    def submodule(self, r: Evaluator, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        """What `Module.name` means."""
        published = [each for each in r.listed("published", name, self.family) if "private" not in each.flags]
        wanted = module.path if isinstance(module, v.FolderValue) else ""
        return b.to_declarations(it for it in published if modules.is_in_module(r, r.unit(it.file_id), wanted))

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """The module may pass on another's declaration, or be a library that is named as a folder of ours."""
        is_standard = name in self.builtins
        return Binding(values=(v.LibraryName(name),), open=b.CLOSED if is_standard else b.TOP_LEVEL)

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        sight, found = modules.nearest_in_sight(r, unit, declarations)
        if sight < Sight.DOUBTFUL:
            return found, []
        return [], [each for each in found if each.name not in self.builtins]

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        if name == "Swift" or name in modules.imports_of(r, unit) or name in modules.modules_of(r, unit).manifests:
            return b.to_value(self.module(r, unit, e.Imported(name)))
        # It may be inherited from a library's type, to whose ancestors an extension of ours has added it.
        return Binding(values=(v.LibraryName(name),), open=b.CLOSED if name[:1].isupper() else b.EXTENSIONS)

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        """The module's files that declare what the importing file names, or else the manifest that declares it."""
        module = unit.specifier(expression)
        if not isinstance(r.evaluate(unit, expression), v.FolderValue):
            return []
        names = r.once((unit, "names"), set[str](), _bare_names, unit)
        files = {file_id for name in names for file_id in r.files_listing("published", name, self.family)}
        named = [each for each in files if modules.is_in_module(r, r.unit(each), module)]
        # An import that leads nowhere would be taken for a library's.
        return named or [modules.modules_of(r, unit).manifests.get(module, unit.id)]

    # Members

    def attached_under(self, r: Evaluator, key: str) -> Sequence[Decl]:
        """An extension may name its type by an alias, as code for two platforms does."""
        names = dict.fromkeys([key, *(each.name for each in r.listed("aliasing", key, self.family))])
        return [each for name in names for each in r.listed("attached", name, self.family)]

    def usable(self, r: Evaluator, unit: Unit, found: Sequence[Decl], space: Space) -> Sequence[Decl]:
        return members.usable(r, unit, found, space)

    def library_member(
        self, r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space
    ) -> Binding:
        if isinstance(receiver, v.LibraryName) and receiver.is_module:
            # No manifest may say what our own module is called.
            published = scopes.select(r, unit, r.listed("published", name, self.family), space)
            beyond = [each for each in published if mount_of(each.file_id) and "exported" in each.flags]
            reach = b.CLOSED if name in self.builtins or receiver.name in modules.PLATFORM else b.TOP_LEVEL
            return b.to_declarations(beyond) if beyond else Binding(values=(v.LibraryName(name),), open=reach)
        return members.of_library(r, unit, receiver, name, space)

    def added_member(self, r: Evaluator, unit: Unit, this: Value, name: str, space: Space) -> Binding:
        return members.added_to_this(r, unit, this, name, space)

    def would_replace(self, r: Evaluator, member: Decl, other: Decl) -> bool:
        return overloads.would_replace(r, member, other)

    def implements(self, r: Evaluator, member: Decl, called: v.LibraryName) -> bool:
        """A library's type may have been made to conform to a protocol of ours."""
        holder, receiver = types.holder_of(r, member), called.source
        if holder is None or not isinstance(receiver, v.LibraryName | v.LibraryObject):
            return False
        if holder.kind == "interface":
            adopters = (
                it for block in r.listed("adopting", holder.name, self.family) for it in types.owners_of(r, block)
            )
            is_known = isinstance(receiver, v.LibraryObject) and self.library.is_known(receiver.name)
            return not is_known and any(isinstance(each, str) for each in adopters)
        return False

    def inferred_from(self, r: Evaluator, declaration: Decl) -> str | None:
        if not members.is_its_own_coding_key(r, declaration):
            return None
        return (
            f'Codable takes its key from its name, so the JSON key "{declaration.name}" changes too. '
            "To keep that, give the type CodingKeys."
        )

    # Calls

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        labelled = unit.rows[call.callee]
        if not isinstance(labelled, e.WithLabels) or not named.hits:
            return named
        first = named.hits[0].declarations[0]
        is_rivalled = first.kind in TYPE_KINDS and first.name in self.builtins and first.path
        if is_rivalled and modules.sight(r, unit, first) != Sight.OWN and not arguments.callees(r, unit, labelled):
            return b.to_value(v.LibraryName(first.name))  # An imported type does not hide another module's namesake.
        return overloads.choose(r, unit, named, labelled, e.passed(call.arguments))

    def constructors(self, r: Evaluator, unit: Unit, call: e.CallOf | e.New) -> Binding:
        labelled = unit.rows[call.callee]
        if not isinstance(labelled, e.WithLabels):
            return b.UNBOUND
        return arguments.constructors(r, unit, labelled, e.passed(call.arguments))

    def keyword(self, r: Evaluator, unit: Unit, row: e.Keyword) -> Binding | None:
        call = unit.rows[row.callee]
        return arguments.label_meaning(r, unit, call, row.name) if isinstance(call, e.WithLabels) else None

    def argument(self, r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value | None:
        call = unit.rows[row.callee]
        return arguments.expected_argument(r, unit, row, call) if isinstance(call, e.WithLabels) else None

    def fits(self, r: Evaluator, unit: Unit, row: e.Expression, declaration: Decl) -> bool:
        if isinstance(row, e.Keyword):
            return "promoted" in declaration.flags
        if isinstance(row, e.CallOf) and isinstance(call := unit.rows[row.callee], e.WithLabels):
            if overloads.takes_labels(declaration) and placed(r, declaration, call) is None:
                return False
            if not overloads.takes_labels(declaration) and not overloads.is_callable(r, declaration):
                return False
            row = unit.rows[call.callee]
        receivers = r.evaluate(unit, row.receiver).options if isinstance(row, e.Member) else ()
        if receivers and not any(members.may_extend(r, each, declaration) for each in receivers):
            return False
        if isinstance(row, e.Member) and isinstance(unit.rows[row.receiver], e.TypeOf):
            return "static" in declaration.flags or declaration.kind in (*TYPE_KINDS, "constructor")
        # A case is reached only through its type. A value that we do not know is seldom one.
        return declaration.kind != "variant" or not isinstance(row, e.Member) or _may_be_type(unit, row.receiver)


def _may_be_type(unit: Unit, receiver: Expr) -> bool:
    row = unit.rows[receiver]
    return isinstance(row, e.Applied) or (isinstance(row, e.Name | e.Member) and row.name[:1].isupper())


def _bare_names(unit: Unit) -> set[str]:
    return {row.name for row in unit.rows if isinstance(row, e.Name)}
