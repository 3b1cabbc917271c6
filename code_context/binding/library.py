"""The little that the resolver must know of a standard library: how values of the project pass through it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from code_context.binding import values as v
from code_context.binding.values import Value


class Gives(Enum):
    """What a method makes of its receiver, or a function of its first argument."""

    SAME = auto()
    TYPE = auto()
    ITEM = auto()  # What a subscript would give.
    OPTIONAL_ITEM = auto()
    CONTENT = auto()  # Of an optional.
    ELEMENT = auto()  # What a loop would give.
    ELEMENTS = auto()
    KEYS = auto()
    VALUES = auto()
    PAIRS = auto()
    NUMBERED = auto()
    MAPPED = auto()  # The same container, holding what the callback returns.
    GUARD = auto()  # A pointer to the content, of the type "guard".
    TYPE_ARGUMENT = auto()  # A pointer to the type that the call names, of the type "pointer".
    NAMED = auto()  # An instance of the type that the call names.
    NAMED_ELEMENTS = auto()  # A `sequence` of them.
    HOLDER = auto()  # An instance of the type that the function belongs to.
    WRAPPED = auto()  # The type that the function belongs to, or an optional, around the argument.


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def results(table: Mapping[Gives | str, str]) -> dict[str, Gives | str]:
    """Turn `{result: "name name"}` around. A string names a library's type; with "<>" it has the same elements."""
    return {name: gives for gives, names in table.items() for name in names.split()}


@dataclass(frozen=True)
class Library:
    methods: Mapping[str, Gives | str] = field(default_factory=dict)
    functions: Mapping[str, Gives | str] = field(default_factory=dict)  # By name, or as `Type.name`.
    visitors: frozenset[str] = frozenset()  # Methods that pass each element to a callback.
    adders: frozenset[str] = frozenset()  # Methods that take new elements.
    fetchers: frozenset[str] = frozenset()  # Methods that put an item into their last argument.
    field_setters: frozenset[str] = frozenset()  # Functions whose named arguments may be fields of ours.
    field_macros: tuple[str, ...] = ()  # The endings of the macros that take the name of a field.

    derived: frozenset[str] = frozenset()  # Generated methods, which give an instance of their own type.

    # Types, by name.
    transparent: frozenset[str] = frozenset()  # The same as their first argument.
    unions: frozenset[str] = frozenset()
    metatypes: frozenset[str] = frozenset()  # Their instance is the type in their argument.
    any_types: frozenset[str] = frozenset()  # They say nothing of a value.
    empty_bases: frozenset[str] = frozenset()  # They add no members to a subtype.
    optionals: tuple[str, ...] = ("optional",)
    sequence: str = "list"
    futures: frozenset[str] = frozenset()
    callables: frozenset[str] = frozenset()  # Their arguments are the parameters, then the result.
    records: frozenset[str] = frozenset()  # Any member has the type of their last argument.
    proxies: frozenset[str] = frozenset()  # Standard types and objects that can be given any member.
    pointers: frozenset[str] = frozenset()  # They have the members of their first argument,
    pointer_methods: frozenset[str] = frozenset()  # except these.
    collections: frozenset[str] = frozenset()  # They point at nothing, so `->` reaches their own members.
    fluent: frozenset[str] = frozenset()  # Their methods, and their subtypes', give one of them again.
    deduced: frozenset[str] = frozenset()  # Written without arguments, they take them from an initial value.

    # Members with a meaning in the language.
    type_member: str = ""
    call_method: str = ""
    dereference: str = ""
    indirections: tuple[str, ...] = ()  # The operators that make an object act as a pointer.
    pair_parts: tuple[str, ...] = ()
    map_views: tuple[str, ...] = ()  # The properties that hold a map's keys and its values.
    contents: Mapping[str, str] = field(default_factory=dict)  # For a wrapper, the property that holds its argument.
    nullable_content: str = ""  # The property that reaches a struct where it may be null.
    catch_alls: tuple[str, ...] = ()  # They answer for any member that a type lacks.
    subscripts: tuple[str, ...] = ()
    iterators: tuple[str, ...] = ()
    iterator_types: frozenset[str] = frozenset()  # The types inside a collection that point at its elements.

    is_typed: bool = False  # Whether a library can return only those of the project's types that it was given.
    is_dynamic: bool = False  # Whether a library's object can get its members at run time, so that they may be ours.
    generates_code: bool = False  # Whether a name that is not found may be generated code, which knows our types.
    calls_construct: bool = False  # Whether a call of a capitalised name makes an instance of it.
    content_comes_first: bool = True  # Among several type arguments, unless the type is a map.
    inherits_content: bool = True  # Whether a type of ours holds what the arguments of its library bases say.
    maps_yield_pairs: bool = False
    indexes_pointers: bool = False
    records_indexes: bool = True  # If not, what is applied with arguments is always generic, and never subscripted.
    computes_types: bool = False  # Whether a template's member, or an alias such as `decay_t<A>`, may be any type.
    overloads_operators: bool = False  # Whether `a - b` may have another type than `a`.

    # For overloads.
    string: str = "string"
    numbers: tuple[str, ...] = ("byte", "char", "short", "int", "long", "float", "double")  # Each widens to the next.
    primitives: frozenset[str] = frozenset()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    boxes: Mapping[str, str] = field(default_factory=dict)
    top_types: frozenset[str] = frozenset()
    supertypes: Mapping[str, str] = field(default_factory=dict)  # All of them, the nearest first.
    converts: bool = False  # Whether conversions can be user-defined, and narrowing is implicit.
    # Whether a type parameter takes its argument's own type, and gathering the last arguments only breaks ties.
    infers_exactly: bool = False
    has_delegates: bool = False  # Whether a function fits only a function type, and no interface.

    def instance(self, spelled: v.LibraryName) -> Value:
        name = spelled.name
        if name in self.transparent:
            return v.argument(spelled, 0)
        if name in self.unions:
            return v.union(spelled.arguments or (v.UNKNOWN,))
        if name in self.metatypes:
            return v.type_of(v.argument(spelled, 0))
        if name in self.any_types or (self.computes_types and _is_computed(spelled)):
            return v.UNKNOWN
        if name in self.deduced and not spelled.arguments:
            return v.UNKNOWN
        return v.LibraryObject(name, spelled.arguments, spelled.qualifier, spelled.is_standard)

    def keeps_out(self, value: Value) -> bool:
        """Whether nothing of the project can come out of this."""
        return self.is_typed and v.is_foreign(value)

    def gives_foreign(self, function: v.LibraryName, arguments: Iterable[Value]) -> bool:
        """Whether nothing of the project can be the result of this call."""
        return self.keeps_out(function) and all(map(self.keeps_out, arguments))

    def may_pass_on(self, wrapper: v.LibraryObject, name: str) -> bool:
        """Whether this member of a generic type may be that of what it holds."""
        return name not in self.methods

    def may_be_proxy(self, value: v.LibraryName | v.LibraryObject) -> bool:
        """Whether reading a member of this may give something of ours, as a library's `settings` or facade does."""
        if not (self.is_dynamic or self.generates_code) or (isinstance(value, v.LibraryName) and value.is_module):
            return False
        return not value.is_standard or value.name in self.proxies

    def constructs(self, name: str) -> bool:
        return self.calls_construct and name[:1].isupper()

    def chained(self, name: str) -> str:
        """The type that any method of this one gives, or nothing."""
        return next((it for it in (name, *self.ancestors(name)) if it in self.fluent), "") if self.fluent else ""

    def plain(self, name: str, unbox: bool = True) -> str:
        name = self.synonyms.get(name, name)
        return self.boxes.get(name, name) if unbox else name

    def is_final(self, name: str) -> bool:
        return name in self.primitives or name in self.boxes or name in ("array", self.string)

    def ancestors(self, name: str) -> list[str]:
        return self.supertypes.get(self.plain(name), "").split()

    def is_known(self, name: str) -> bool:
        return name in self.supertypes


def _is_computed(spelled: v.LibraryName) -> bool:
    """Whether it is a type that a library makes out of ours."""
    if spelled.name.endswith("_t") and not all(map(v.is_foreign, spelled.arguments)):
        return True
    holder = spelled.source
    return isinstance(holder, v.LibraryName | v.LibraryObject) and not all(map(v.is_foreign, holder.arguments))
