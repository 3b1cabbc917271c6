"""What an expression can evaluate to."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct, structs

from code_context.binding.units import Decl

# Generic types can double in size with each call in a chain.
_HEAVIEST = 100
_MOST_ALTERNATIVES = 24


class Value(Struct, frozen=True):
    @property
    def options(self) -> tuple["Value", ...]:
        return (self,)


# What type parameters stand for. Under None is the receiver.
Given = dict[Decl | None, Value]
Environment = tuple[tuple[Decl | None, Value], ...]


class _Unknown(Value, frozen=True):
    pass


class _Nothing(Value, frozen=True):
    pass


UNKNOWN: Value = _Unknown()
NULL: Value = _Nothing()  # null, None, nil; or an expression that never returns


class Alternatives(Value, frozen=True):
    values: tuple[Value, ...]

    @property
    def options(self) -> tuple[Value, ...]:
        return self.values


class Exact(Value, frozen=True):
    """The type whose only value is this."""

    value: Value


class OfType(Value, frozen=True):
    """One of the project's types, or an instance of it."""

    declaration: Decl
    arguments: tuple[Value, ...] = ()
    bound: Environment = ()


class TypeValue(OfType, frozen=True):
    pass


class InstanceValue(OfType, frozen=True):
    pass


class This(OfType, frozen=True):
    """An instance of the type or of a subtype. The receiver takes its place when a member is read."""


class ThisType(OfType, frozen=True):
    pass


class Super(OfType, frozen=True):
    pass


class FunctionValue(Value, frozen=True):
    overloads: tuple[Decl, ...]
    arguments: tuple[Value, ...] = ()
    bound: Environment = ()


class Returning(Value, frozen=True):
    """A function that a framework generates, of which only the result is known."""

    result: Value


class ModuleValue(Value, frozen=True):
    scope: Decl  # A file, or a module that is written inside one.


class NamespaceValue(Value, frozen=True):
    path: str  # Dotted.
    home: int = 0  # The mount of its `Sources`, in a language where the path alone does not tell.


class FolderValue(Value, frozen=True):
    """A package that has no file of its own."""

    path: str
    home: int = 0  # The mount of its `Sources`.


class LibraryName(Value, frozen=True):
    """Something that a library declares, of which we know only what it is called."""

    name: str
    arguments: tuple[Value, ...] = ()
    qualifier: str = ""  # All that stands before the name when it is written in full, with the separator.
    source: Value = UNKNOWN  # What it was read from.
    is_standard: bool = True  # False where a library that we do not know may answer for it at run time.
    is_module: bool = False

    @property
    def full_name(self) -> str:
        return self.qualifier + self.name


class LibraryObject(Value, frozen=True):
    """An instance of a library's type, whose name may be unknown and empty."""

    name: str
    arguments: tuple[Value, ...] = ()
    qualifier: str = ""
    is_standard: bool = True

    @property
    def full_name(self) -> str:
        return self.qualifier + self.name


class SpeltText(LibraryObject, frozen=True):
    """A string whose content is known."""

    text: str = ""


class Pending(Value, frozen=True):
    """A type that is computed from two others, of which one is still a type parameter. See `computed`."""

    arguments: tuple[Value, ...]  # A holder and a key; or what is matched and the pattern, which holds `parameter`.
    parameter: Decl | None = None


OPAQUE = LibraryObject("")

# For `isinstance`.
INSTANCES = (InstanceValue, This)
TYPES = (TypeValue, ThisType)
MODULES = (ModuleValue, NamespaceValue, FolderValue)
GENERICS = (OfType, FunctionValue, LibraryName, LibraryObject, Pending)

Generic = TypeVar("Generic", bound=OfType | FunctionValue | LibraryName | LibraryObject | Pending)
View = TypeVar("View", bound=OfType)


def library_module(full_name: str, separator: str, is_standard: bool = True) -> LibraryName:
    before, between, name = full_name.rpartition(separator)
    return LibraryName(name, qualifier=before + between, is_standard=is_standard, is_module=True)


def library_member(holder: LibraryName | LibraryObject, name: str) -> LibraryName:
    qualifier = f"{holder.full_name}." if holder.name else ""
    return LibraryName(name, (), qualifier, holder, holder.is_standard)


def seen_as(view: type[View], value: OfType) -> View:
    return view(value.declaration, value.arguments, value.bound)


def argument(value: Value, position: int) -> Value:
    """A type argument, counted from the end if `position` is negative."""
    arguments = value.arguments if isinstance(value, GENERICS) else ()
    return arguments[position] if -len(arguments) <= position < len(arguments) else UNKNOWN


def with_arguments(value: Generic, arguments: Iterable[Value]) -> Generic:
    result = structs.replace(value, arguments=tuple(arguments))
    if _weight(result) > _HEAVIEST:
        return structs.replace(value, arguments=(UNKNOWN,) * len(result.arguments))
    return result


def holding(type_name: str, *arguments: Value) -> LibraryObject:
    """A standard container of these values."""
    return with_arguments(LibraryObject(type_name), arguments)


def written_inside(value: Value) -> tuple[Value, ...]:
    """Its type arguments, or its alternatives."""
    if isinstance(value, GENERICS):
        return value.arguments
    if isinstance(value, Exact):
        return (value.value,)
    return value.values if isinstance(value, Alternatives) else ()


def _inner(value: Value) -> tuple[Value, ...]:
    if isinstance(value, OfType | FunctionValue) and value.bound:
        return (*value.arguments, *[each for _, each in value.bound])
    if isinstance(value, LibraryName) and value.source is not UNKNOWN:
        return (*value.arguments, value.source)
    return written_inside(value)


def _weight(value: Value) -> int:
    """Counted only until it is too much. This runs for every generic value, so the commonest kind is spelt out."""
    values = [value]
    for each in values:  # It grows.
        if type(each) is InstanceValue and not each.bound:
            values += each.arguments
        elif each is not UNKNOWN:
            values += _inner(each)
        if len(values) > _HEAVIEST:
            break
    return len(values)


def union(values: Iterable[Value]) -> Value:
    options = [each for each in dict.fromkeys([it for value in values for it in value.options]) if each is not NULL]
    if len(options) < 2:
        return options[0] if options else NULL
    result = Alternatives(tuple(options))
    return result if len(options) <= _MOST_ALTERNATIVES and _weight(result) <= _HEAVIEST else UNKNOWN


def or_anything(value: Value) -> Value:
    return union((value, UNKNOWN))


def with_any_content(value: Value) -> Value:
    """A collection as it may be after something was added to it."""
    if isinstance(value, Alternatives):
        return union(map(with_any_content, value.values))
    if not isinstance(value, LibraryObject) or not value.arguments:
        return value
    contents = map(with_any_content, value.arguments)
    return with_arguments(value, contents if value.name.lower() == "tuple" else map(or_anything, contents))


def is_type_parameter(value: Value) -> bool:
    return isinstance(value, InstanceValue) and value.declaration.kind == "type_parameter"


def type_of(value: Value) -> Value:
    if isinstance(value, Alternatives):
        return union(map(type_of, value.values))
    if isinstance(value, INSTANCES):
        return seen_as(ThisType if isinstance(value, This) else TypeValue, value)
    if isinstance(value, LibraryObject):
        return LibraryName(value.name, value.arguments, value.qualifier, is_standard=value.is_standard)
    return value if isinstance(value, TYPES) else UNKNOWN


def substitute(value: Value, given: Mapping[Decl | None, Value]) -> Value:
    if isinstance(value, This | ThisType) and None in given:
        return given[None] if isinstance(value, This) else type_of(given[None])
    if isinstance(value, InstanceValue | TypeValue) and value.declaration in given:
        return given[value.declaration] if isinstance(value, InstanceValue) else type_of(given[value.declaration])
    # A function, or a type without a name, may mention the type parameters of what it is written in.
    if isinstance(value, FunctionValue) or (isinstance(value, InstanceValue) and not value.declaration.name):
        return binding_to(value, {**given, **{key: substitute(each, given) for key, each in value.bound}})
    if isinstance(value, Alternatives):
        return union([substitute(each, given) for each in value.values])
    if isinstance(value, Exact):
        return Exact(substitute(value.value, given))
    if isinstance(value, GENERICS) and value.arguments:
        return with_arguments(value, [substitute(each, given) for each in value.arguments])
    return value


def binding_to(value: FunctionValue | InstanceValue, given: Mapping[Decl | None, Value]) -> Value:
    result = structs.replace(value, bound=tuple(given.items()))
    return result if _weight(result) <= _HEAVIEST else structs.replace(value, bound=())


def is_foreign(value: Value) -> bool:
    """Whether nothing of the project can be in it."""
    if isinstance(value, LibraryObject) and value.name == "lambda":
        return False
    is_library = isinstance(value, LibraryName | LibraryObject) and value.is_standard
    is_outside = is_library or value is NULL or isinstance(value, Alternatives)
    return is_outside and all(map(is_foreign, _inner(value)))
