"""The questions that the resolver asks of a language, with the answers that most languages give."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from code_context.binding import scopes
from code_context.binding import values as v
from code_context.binding.library import Library
from code_context.binding.values import UNBOUND, Binding, Hit, Value
from code_context.facts import facts as f

if TYPE_CHECKING:
    from code_context.binding.resolver import Resolver
    from code_context.binding.units import Decl, Unit

# With more files than this defining one name, a file's own definition is taken without a look at theirs.
_MOST_SHARERS = 50


class Rules:
    """An instance lasts for one generation of an index, so it may keep what it learns from paths and manifests."""

    family: ClassVar[str] = ""  # Languages of one family can use each other's definitions.
    library: ClassVar[Library] = Library()
    builtins: ClassVar[frozenset[str]] = frozenset()  # Names that are never the project's unless it is seen to be so.
    manifests: ClassVar[tuple[str, ...]] = ()  # The endings of the paths whose text these rules read.
    constructor: ClassVar[str] = ""  # Its name, unless that is its type's.
    constructor_words: ClassVar[tuple[str, ...]] = ()  # Other words that can call it, such as `super`.

    publishes: ClassVar[bool] = False  # Top-level declarations are reached by dotted name, not through their file.
    publishes_nested: ClassVar[bool] = False  # So are the types and constants inside a type.
    sees_outer_namespaces: ClassVar[bool] = False  # Inside `a.b`, the members of `a` are in scope.
    nests_modules: ClassVar[bool] = True  # A module sees the names of the one around it.
    implicit_this: ClassVar[bool] = False
    overloads: ClassVar[bool] = False
    inherits_overloads: ClassVar[bool] = False  # A method does not hide its bases' other overloads.
    counts_arguments: ClassVar[bool] = False  # The walker records arguments, and a call must give the right number.
    methods_apart: ClassVar[bool] = False  # A field and a method can share a name.
    statics_apart: ClassVar[bool] = False  # So can a member of the type and one of its instances.
    attaches: ClassVar[bool] = False  # Members can be declared outside their type,
    extends_libraries: ClassVar[bool] = False  # even outside a library's.
    has_extensions: ClassVar[bool] = False  # A function in scope can be called as a member of its first argument.
    merges_types: ClassVar[bool] = False  # One type can have several declarations.
    mixes_in: ClassVar[bool] = False  # One base of a class can override another's members.
    is_structural: ClassVar[bool] = False  # A type implements an interface by having its methods.
    has_protocols: ClassVar[bool] = False  # That holds beside inheritance, and the walker lists those methods.
    hints_arguments: ClassVar[bool] = False  # Calls record their number of arguments, which nothing has checked.
    modules_are_values: ClassVar[bool] = False  # So an unknown receiver may be one.
    has_tags: ClassVar[bool] = False  # `struct a` and `a` are different names.
    also_types: ClassVar[frozenset[str]] = frozenset()  # Other kinds that can stand where a type does.

    def module(self, r: Resolver, unit: Unit, specifier: str) -> Value:
        """What an import's specifier names: FOREIGN for a library, unknown if it should be here and is not."""
        return Value(v.FOREIGN, specifier)

    def submodule(self, r: Resolver, module: Value, name: str) -> Binding:
        """A member of a module that its file does not declare."""
        return UNBOUND

    def missing_from(self, r: Resolver, unit: Unit, holder: Value, name: str, space: int) -> Binding:
        """What a name means that a module or a namespace lacks. Libraries share namespaces with the project."""
        return v.to_value(Value(v.FOREIGN, name)) if holder.tag == v.NAMESPACE else v.ANY_TOP_LEVEL

    def offered(self, declarations: Sequence[Decl]) -> Sequence[Decl]:
        """Those of a module's declarations that other files can reach."""
        return declarations

    def wildcard_passes(self, r: Resolver, source: Value, name: str) -> bool:
        return True

    def global_name(self, r: Resolver, unit: Unit, name: str, space: int) -> Binding:
        """What a name means that no scope declares."""
        if self.publishes and (found := scopes.inside(r, unit, Value(v.NAMESPACE, ""), name, space)) is not UNBOUND:
            return found
        doubt = self.doubt_about(r, unit, name)
        # Of a variable that we have not seen declared, we know nothing. A type is a library's, unless
        # C's preprocessor made it.
        is_variable = doubt and (self.has_tags or (space in (f.VALUE, f.CALLED) and not name[:1].isupper()))
        return Binding(values=() if is_variable else (Value(v.FOREIGN, name),), open=doubt)

    def doubt_about(self, r: Resolver, unit: Unit, name: str) -> int:
        """Which of the project's definitions an undeclared name may still mean."""
        return 0 if name in self.builtins else v.TOP_LEVEL

    def visible(self, r: Resolver, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        """Of published declarations, those that `unit` surely sees, and those that it may."""
        return [each for each in declarations if not each.flags & f.PRIVATE or each.file_id == unit.id], []

    def is_spread(self, r: Resolver, unit: Unit, own: Sequence[Decl]) -> bool:
        """Whether other files may add to what this one declares under a name."""
        if any(each.kind == "import" for each in own):
            return False
        first = own[0]
        if first.kind == "namespace" or all(each.flags & f.BODILESS for each in own):
            return True
        is_open = self.overloads if first.kind in ("function", "prototype") else self.merges_types
        return is_open and len(r.files_listing(f.PUBLISHED + first.path, self.family)) <= _MOST_SHARERS

    def is_open(self, declaration: Decl) -> bool:
        """Whether a type's namesakes in the same place are further parts of it."""
        return self.merges_types

    def extensions(self, r: Resolver, unit: Unit, name: str) -> Binding:
        """The extensions of this name that are in scope, whatever they extend."""
        return UNBOUND

    def accessor_names(self, r: Resolver, name: str) -> Sequence[str]:
        """What another language of the family calls a member of this name, the likeliest first."""
        return ()

    def spellings(self, r: Resolver, unit: Unit, alias: str) -> list[str]:
        """The names that uses are listed under, of what `unit` gives another name."""
        return [alias]

    def attachment_key(self, r: Resolver, owner: Decl) -> str:
        """What the walker passes to `attach` for this type."""
        return owner.name

    def attribute(self, r: Resolver, hit: Hit, value: Value) -> Value:
        """What reading a field gives, if that differs from what it holds."""
        return value

    def may_reach(self, r: Resolver, unit: Unit, declaration: Decl) -> bool:
        """Whether code in `unit` could use a declaration at all."""
        return declaration.file_id == unit.id or not declaration.flags & f.PRIVATE or self.merges_types

    def is_exported(self, r: Resolver, declaration: Decl) -> bool:
        return bool(declaration.flags & (f.EXPORTED | f.SHARED))

    def imported_files(self, r: Resolver, unit: Unit, expression: int) -> list[int]:
        """The files that an import brings in."""
        binding = r.bind(unit, expression)
        found = [each.file_id for each in binding.declarations]
        for value in (option for each in binding.values for option in each.options):
            if value.tag == v.MODULE:
                found.append(value.what.file_id)
            elif value.tag == v.NAMESPACE and r.files_listing(f.OPENED + value.what, self.family):
                keys = (f"{f.PUBLISHED}{value.what}.{name}" for name in unit.names if name[:1].isupper())
                found += [file_id for key in keys for file_id in r.files_listing(key, self.family)]
        return found


def module_at(r: Resolver, path: str) -> Value | None:
    file = r.sources.paths.get(path)
    return Value(v.MODULE, r.unit(file.id).root) if file else None


def joined(folder: str, path: str) -> str:
    """A path inside the project. The root is "", and a path that leaves it starts with ".."."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def folders_up(folder: str) -> Iterator[str]:
    """A folder, then each one around it, to the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def nearest_path(paths: Sequence[str], to: str) -> str:
    here = to.split("/")
    return min(paths, key=lambda path: (-scopes.shared_length(here, path.split("/")), path.count("/"), path))
