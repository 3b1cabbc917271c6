"""The two sides of binding: what the evaluator offers, and what it asks of a language or a framework.

Evaluation is recursive. Its steps, and each language's rules, get back to the whole through `Evaluator` alone, which
is called `r`, for resolver. The three classes name each other, and so they share a module.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from typing import ClassVar, Protocol, TypeVar, TypeVarTuple

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding, Namesakes, Reach
from code_context.binding.semantics import Semantics
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.facts.listings import Register

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
AnyModule = v.ModuleValue | v.NamespaceValue | v.FolderValue

# With more files than this defining one name, a file's own definition is taken without a look at theirs.
_MOST_SHARERS = 50


class Evaluator(Protocol):
    """What rules and steps may ask for. A `Unit` holds one file's facts, and a `Decl` is a declaration in one."""

    sources: Sources  # Of the code that is being evaluated.
    is_wide: bool  # Whether it follows imports out of the project.

    @property
    def viewpoint(self) -> int:
        """What `listed` depends on besides its arguments, for the key of a step that calls it."""

    def sources_of(self, file_id: int) -> Sources:
        """The project, package or sibling that a file is in."""

    def within(self, file_id: int) -> AbstractContextManager[None]:
        """Inside, `sources` are those of this file or mount."""

    def imported(self, unit: Unit, imported: e.Imported) -> Value:
        """What an import names. A wide evaluator also looks outside the project."""

    def submodule(self, unit: Unit, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        """As `Rules.submodule`, and likewise wider."""

    def settled(self, unit: Unit, value: Value) -> Value:
        """See `computed.settled`."""

    def unit(self, file_id: int) -> Unit: ...

    def rules(self, place: Unit | Decl) -> "Rules": ...

    def family(self, file_id: int) -> str: ...

    def sees(self, file_id: int, family: str) -> bool:
        """`Rules.sees`, for the language of a file."""

    def customs(self, unit: Unit) -> Sequence["Customs"]:
        """Those of the frameworks that the project is seen to use, for the language of `unit`."""

    def parent(self, declaration: Decl) -> Decl: ...

    def listed(self, register: Register, name: str, family: str) -> list[Decl]:
        """The declarations that files of one family of languages list under a name, in order of path."""

    def files_listing(self, register: Register, name: str, family: str) -> list[int]:
        """The files that `listed` would read."""

    def once(self, key: Hashable, fallback: T, compute: Callable[[*Ts], T], *arguments: *Ts) -> T:
        """Compute and remember. A step that needs itself, or goes too deep, gets `fallback`."""

    def evaluate(self, unit: Unit, expression: Expr) -> Value:
        """What an expression holds."""

    def evaluate_at(self, declaration: Decl, expression: Expr) -> Value:
        """Evaluate an expression of the file that `declaration` is in."""

    def bind(self, unit: Unit, expression: Expr, is_called: bool = False) -> Binding:
        """What the last name in an expression means."""

    def inside(self, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """A member of a module, a folder or a namespace, as `unit` sees it."""

    def declared(self, unit: Unit, receiver: v.OfType, name: str, space: Space) -> Binding:
        """A member that the receiver's type, or one of its ancestors in the project, declares."""

    def call_member(self, unit: Unit, receiver: v.OfType, name: str) -> Value | None:
        """What a method of the project returns, or None if there is no such method."""


class Customs:
    """What a framework adds to its language's rules. A method that gives None leaves the question to those."""

    name: ClassVar[str]  # They hold once any file has registered this, under "framework".
    family: ClassVar[str]

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        """What a name means that this framework has recorded."""
        return UNBOUND

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str) -> Binding | None:
        """A member of a library's value, or one that a type of the project does not declare."""
        return None

    def attribute(self, r: Evaluator, hit: Namesakes, value: Value) -> Value:
        """What reading a field gives, if that differs from what it holds."""
        return value

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        """What a function of the framework returns."""
        return None

    def keyword(self, r: Evaluator, unit: Unit, callee: Value, row: e.Keyword) -> Binding | None:
        """What the label of an argument means, such as a model's field in a query."""
        return None

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        """The names that the framework makes from a declaration's. On an unknown receiver they are `possible` uses."""
        return ()

    def echoes(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        """Names that the framework ties to a declaration's, but that nothing binds. A rename has them reviewed."""
        return ()

    def inferred_from(self, r: Evaluator, declaration: Decl) -> str | None:
        """For one who renames a declaration: what the framework infers from its name, and how to say that outright."""
        return None

    def is_stored(self, r: Evaluator, declaration: Decl) -> bool:
        """Whether a table or a column takes its name from a declaration."""
        return False


class Rules(Semantics):
    """The questions that the evaluator asks of a language, with the answers that most languages give.

    A new language sets its `Semantics`, answers `module` and `global_name`, and overrides the rest only where a fixture
    shows the need. A method that gives None leaves the question to the evaluator.

    An instance lasts for one generation of an index, so it may keep what it learns from paths and manifests.
    """

    def __init__(self, customs: Sequence[Customs] = ()) -> None:
        self.customs = customs  # Of all the frameworks for this family, in use or not.

    # Modules and imports

    def sees(self, family: str) -> bool:
        """Whether this language can use the definitions of a family, as a template can those of any back end."""
        return family == self.family

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        """What an import names: a `library_module` only if it certainly is one, and UNKNOWN if it may be ours."""
        return UNKNOWN

    def submodule(self, r: Evaluator, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        """A member of a module that its file does not declare."""
        return UNBOUND

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """What a name means that a module or a namespace lacks. Libraries share namespaces with the project."""
        if not isinstance(holder, v.NamespaceValue):
            return b.ANY_TOP_LEVEL
        qualifier = f"{holder.path}." if holder.path else ""
        is_standard = not self.library.is_dynamic or qualifier + name in self.builtins
        return b.to_value(v.LibraryName(name, qualifier=qualifier, is_standard=is_standard))

    def offered(self, declarations: Sequence[Decl]) -> Sequence[Decl]:
        """Those of a module's declarations that other files can reach."""
        return declarations

    def wildcard_passes(self, r: Evaluator, source: v.ModuleValue | v.NamespaceValue, name: str) -> bool:
        """Whether importing everything from `source` brings this name."""
        return True

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        """The files that an import brings in."""
        binding = r.bind(unit, expression)
        found = [each.file_id for each in binding.declarations]
        for value in (option for each in binding.values for option in each.options):
            if isinstance(value, v.ModuleValue):
                found.append(value.scope.file_id)
            elif isinstance(value, v.NamespaceValue) and r.files_listing("opened", value.path, self.family):
                paths = (f"{value.path}.{name}" for name in r.once((unit, "types"), list[str](), _capitalised, unit))
                found += [file_id for path in paths for file_id in r.files_listing("published", path, self.family)]
        return found

    # Bare names

    def look_up(self, r: Evaluator, unit: Unit, scope: Decl, name: str, space: Space) -> Binding | None:
        """What a bare name means, in a language whose scopes do not simply hide those around them."""
        return None

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        """What a name means that no scope declares."""
        if self.publishes and (found := r.inside(unit, v.NamespaceValue(""), name, space)) is not UNBOUND:
            return found
        doubt = self.doubt_about(r, unit, name)
        # Of a variable that we have not seen declared, we know nothing. A type is a library's, unless
        # C's preprocessor made it.
        is_variable = doubt and (self.has_tags or (space in (Space.VALUE, Space.CALLED) and not name[:1].isupper()))
        named = v.LibraryName(name, is_standard=not self.library.is_dynamic or name in self.builtins)
        return Binding(values=() if is_variable else (named,), open=doubt)

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[Reach]:
        """Which of the project's definitions an undeclared name may still mean."""
        return b.CLOSED if name in self.builtins else b.TOP_LEVEL

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        """Of published declarations, those that `unit` surely sees, and those that it may."""
        return [each for each in declarations if "private" not in each.flags or each.file_id == unit.id], []

    def is_spread(self, r: Evaluator, unit: Unit, own: Sequence[Decl]) -> bool:
        """Whether other files may add to what this one declares under a name."""
        if any(each.kind == "import" for each in own):
            return False
        first = own[0]
        if first.kind == "namespace" or all("bodiless" in each.flags for each in own):
            return True
        is_open = self.overloads if first.kind in ("function", "prototype") else self.merges_types
        return is_open and len(r.files_listing("published", first.path, self.family)) <= _MOST_SHARERS

    def read(self, r: Evaluator, unit: Unit, named: Value) -> Value:
        """What a name gives that stands without arguments, in a language where that may call it."""
        return named

    # Members

    def member(self, r: Evaluator, unit: Unit, receiver: Value, name: str, space: Space) -> Binding | None:
        """What a member's name means, in a language that looks further than the receiver and its extensions."""
        return None

    def usable(self, r: Evaluator, unit: Unit, members: Sequence[Decl], space: Space) -> Sequence[Decl]:
        """Those of one type's members of one name that `unit` can mean."""
        return members

    def added_member(self, r: Evaluator, unit: Unit, this: Value, name: str, space: Space) -> Binding:
        """A member that its type does not declare: one that the compiler adds, or the project to a library's type."""
        return UNBOUND

    def library_member(
        self, r: Evaluator, unit: Unit, receiver: v.LibraryName | v.LibraryObject, name: str, space: Space
    ) -> Binding | None:
        """A member of a library's value."""
        return None

    def extensions(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """The extensions of this name that are in scope, whatever they extend."""
        return UNBOUND

    def attribute(self, r: Evaluator, hit: Namesakes, value: Value) -> Value:
        """What reading a field gives, if that differs from what it holds."""
        return value

    # Calls

    def through_arguments(self, r: Evaluator, unit: Unit, call: e.CallOf, named: Binding) -> Binding:
        """What a call's name means, given its arguments: they may bring more functions into scope, or choose one."""
        return named

    def constructors(self, r: Evaluator, unit: Unit, call: e.CallOf | e.New) -> Binding | None:
        """The constructors that a call runs."""
        return None

    def keyword(self, r: Evaluator, unit: Unit, row: e.Keyword) -> Binding | None:
        """What the label of an argument means."""
        return None

    def argument(self, r: Evaluator, unit: Unit, row: e.ArgumentOf) -> Value | None:
        """What a call expects at one position. A closure that is passed there takes its parameters' types from that."""
        return None

    def library_result(
        self, r: Evaluator, unit: Unit, function: v.LibraryName, arguments: Sequence[Expr]
    ) -> Value | None:
        """What a library's function returns, where the tables of `library` cannot say it."""
        return None

    # The parts of a type, and a declaration's relatives

    def is_open(self, declaration: Decl) -> bool:
        """Whether a type's namesakes in the same place are further parts of it."""
        return self.merges_types

    def attached_under(self, r: Evaluator, key: str) -> Sequence[Decl]:
        """The declarations that may add members to the types that the walker has passed to `attach` by this key."""
        return r.listed("attached", key, self.family)

    def counterparts(self, r: Evaluator, declaration: Decl) -> list[Decl] | None:
        """Its other declarations, if scopes and published names do not tell them."""
        return None

    def would_replace(self, r: Evaluator, member: Decl, other: Decl) -> bool | None:
        """Whether a member would override another, if its type were derived from the other's."""
        return None

    # Further names under which the uses of a declaration are sought

    def other_names(self, r: Evaluator, declaration: Decl) -> Sequence[str]:
        """The names that the language makes from a declaration's, as a framework's `Customs` may."""
        return ()

    def accessor_names(self, r: Evaluator, name: str) -> Sequence[str]:
        """What another language of the family calls a member of this name, the likeliest first."""
        return ()

    def project_aliases(self, r: Evaluator, name: str) -> Sequence[str]:
        """The other names that manifests give to something of this name."""
        return ()

    def other_cases(self, r: Evaluator, name: str) -> Sequence[str]:
        """How else the project writes a name, where case does not matter. Those uses are `possible`."""
        return ()

    def spellings(self, r: Evaluator, unit: Unit, alias: str) -> list[str]:
        """The names that uses are listed under, of what `unit` gives another name."""
        return [alias]

    # Whether a use that is not bound to a declaration may still mean it

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        """Whether code in `unit` could use a declaration at all."""
        return declaration.file_id == unit.id or "private" not in declaration.flags or self.merges_types

    def fits(self, r: Evaluator, unit: Unit, row: e.Expression, declaration: Decl) -> bool:
        """Whether a use that is not bound is written as one of this declaration could be."""
        return True

    def keeps_its_signature(self, function: Decl) -> bool:
        """Whether a call that gives it the wrong number of arguments is worth telling apart, as nothing checks that."""
        return False

    def implements(self, r: Evaluator, member: Decl, called: v.LibraryName) -> bool:
        """Whether a use of a library's interface may run this member, though no base of its type says so."""
        return False

    def is_patch(self, r: Evaluator, declaration: Decl) -> bool:
        """Whether it adds a member to a standard type, so that what seems to be the library's may be this."""
        return False

    # For renames, and analyses of the whole project

    def inferred_from(self, r: Evaluator, declaration: Decl) -> str | None:
        """For one who renames a declaration: what the compiler infers from its name, and how to say that outright."""
        return None

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        """Whether it is marked for use by code outside the project."""
        return "exported" in declaration.flags or "shared" in declaration.flags

    def is_for_tests(self, r: Evaluator, unit: Unit) -> bool:
        """Whether other files make this one a part of the tests alone, whatever its path says."""
        return False


def _capitalised(unit: Unit) -> list[str]:
    return list({row.name for row in unit.rows if isinstance(row, e.Name | e.Member) and row.name[:1].isupper()})


def module_at(r: Evaluator, path: str) -> v.ModuleValue | None:
    file = r.sources.paths.get(path)
    return v.ModuleValue(r.unit(file.id).root) if file else None
