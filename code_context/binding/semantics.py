"""What can be said of a language without running any code of its own. Its `Rules` class sets what differs."""

from typing import ClassVar

from code_context.binding.library import Library


class Semantics:
    family: ClassVar[str] = ""  # Languages of one family can use each other's definitions.
    binds: ClassVar[bool] = True  # If not, any word may mean any namesake, and nothing in its files is proof.
    library: ClassVar[Library] = Library()  # What the types and functions of its standard library hold and return.
    builtins: ClassVar[frozenset[str]] = frozenset()  # Names that are never the project's unless it is seen to be so.
    manifests: ClassVar[tuple[str, ...]] = ()  # The endings of the paths whose text its rules read.

    # Modules and scopes

    publishes: ClassVar[bool] = False  # Top-level declarations are reached by dotted name, not through their file.
    publishes_nested: ClassVar[bool] = False  # So are the types and constants inside a type.
    # That name is a path, which means nothing outside its own `Sources`. Members are attached to a type by it too.
    names_by_folder: ClassVar[bool] = False
    sees_outer_namespaces: ClassVar[bool] = False  # Inside `a.b`, the members of `a` are in scope.
    nests_modules: ClassVar[bool] = True  # A module sees the names of the one around it.
    modules_are_values: ClassVar[bool] = False  # So an unknown receiver may be one.
    implicit_this: ClassVar[bool] = False  # Inside a type, a bare name may be one of its members.

    # Types

    has_tags: ClassVar[bool] = False  # `struct a` and `a` are different names.
    also_types: ClassVar[frozenset[str]] = frozenset()  # Other kinds that can stand where a type does.
    merges_types: ClassVar[bool] = False  # One type can have several declarations.
    mixes_in: ClassVar[bool] = False  # One base of a class can override another's members.
    is_structural: ClassVar[bool] = False  # A type implements an interface by having its methods.
    has_protocols: ClassVar[bool] = False  # That holds beside inheritance, and the walker lists those methods.

    # Members

    methods_apart: ClassVar[bool] = False  # A field and a method can share a name.
    statics_apart: ClassVar[bool] = False  # So can a member of the type and one of its instances.
    attaches: ClassVar[bool] = False  # Members can be declared outside their type.
    extends_libraries: ClassVar[bool] = False  # That type may be a library's.
    has_extensions: ClassVar[bool] = False  # A function in scope can be called as a member of its first argument.

    # Calls

    constructor: ClassVar[str] = ""  # Its name, unless that is its type's.
    constructor_words: ClassVar[tuple[str, ...]] = ()  # Other words that can call it, such as `super`.
    overloads: ClassVar[bool] = False  # Functions can share a name, and a call's arguments choose among them.
    inherits_overloads: ClassVar[bool] = False  # A method does not hide its bases' other overloads.
    has_labels: ClassVar[bool] = False  # The labels of its parameters are part of a function's name.
    counts_arguments: ClassVar[bool] = False  # The walker records arguments, and a call must give the right number.
    colon_gives_default: ClassVar[bool] = False  # In a parameter, what follows a colon is a default, not a type.
