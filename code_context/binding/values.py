"""What an expression can evaluate to, and what a name can be bound to."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from code_context.binding.units import Decl

# The tags of values, with what `what` holds.
NOTHING_KNOWN = 0
NO_VALUE = 1  # null, None, nil; or an expression that never returns
UNION = 2  # The alternatives are in `arguments`.
EXACT = 3  # The type whose only value is `arguments[0]`.
TYPE = 4  # Decl
INSTANCE = 5  # Decl
SELF = 6  # Decl: an instance of it or of a subtype. The receiver takes its place when a member is read.
SELF_TYPE = 7  # Decl
SUPER = 8  # Decl
FUNCTION = 9  # Decls: the overloads
MODULE = 10  # Decl: a file, or a module written inside one
NAMESPACE = 11  # dotted name
FOLDER = 12  # path of a package that has no file of its own
FOREIGN = 13  # name of something in a library. `bound` holds what it was read from.
OBJECT = 14  # name of a library's type, or "", of which this is an instance

# Generic types can double in size with each call in a chain.
_HEAVIEST = 100
_MOST_ALTERNATIVES = 24

# What type parameters stand for. Under None is the receiver.
Environment = tuple[tuple[Decl | None, "Value"], ...]


class Value(NamedTuple):
    tag: int
    what: Any = None
    arguments: tuple["Value", ...] = ()
    bound: Environment = ()
    weight: int = 1

    @property
    def options(self) -> tuple["Value", ...]:
        return self.arguments if self.tag == UNION else (self,)

    @property
    def receiver(self) -> "Value":
        return next((value for key, value in self.bound if key is None), UNKNOWN)

    def argument(self, position: int) -> "Value":
        return self.arguments[position] if -len(self.arguments) <= position < len(self.arguments) else UNKNOWN


UNKNOWN = Value(NOTHING_KNOWN)
NULL = Value(NO_VALUE)
OPAQUE = Value(OBJECT, "")


def make(tag: int, what: Any, arguments: Iterable[Value] = (), bound: Environment = ()) -> Value:
    arguments = tuple(arguments)
    weight = 1 + sum([each.weight for each in arguments]) + sum([each.weight for _, each in bound])
    if weight > _HEAVIEST:
        return UNKNOWN if tag in (UNION, EXACT) else Value(tag, what, (UNKNOWN,) * len(arguments))
    return Value(tag, what, arguments, bound, weight)


def union(values: Iterable[Value]) -> Value:
    options = [each for each in dict.fromkeys([it for value in values for it in value.options]) if each.tag != NO_VALUE]
    if len(options) < 2:
        return options[0] if options else NULL
    return make(UNION, None, options) if len(options) <= _MOST_ALTERNATIVES else UNKNOWN


def type_of(value: Value) -> Value:
    if value.tag == UNION:
        return union(map(type_of, value.arguments))
    if value.tag in (TYPE, SELF_TYPE):
        return value
    tag = {INSTANCE: TYPE, SELF: SELF_TYPE, OBJECT: FOREIGN}.get(value.tag)
    return UNKNOWN if tag is None else value._replace(tag=tag)


def substitute(value: Value, given: Mapping[Decl | None, Value]) -> Value:
    tag = value.tag
    if tag in (SELF, SELF_TYPE) and None in given:
        return given[None] if tag == SELF else type_of(given[None])
    if tag in (INSTANCE, TYPE) and value.what in given:
        return given[value.what] if tag == INSTANCE else type_of(given[value.what])
    # A function, or a type without a name, may mention the type parameters of what it is written in.
    if tag == FUNCTION or (tag == INSTANCE and not value.what.name):
        inner = {key: substitute(each, given) for key, each in value.bound}
        return make(tag, value.what, value.arguments, tuple({**given, **inner}.items()))
    if not value.arguments:
        return value
    arguments = [substitute(each, given) for each in value.arguments]
    return union(arguments) if tag == UNION else make(tag, value.what, arguments, value.bound)


def is_foreign(value: Value) -> bool:
    """Whether nothing of the project can be in it."""
    return (
        value.tag in (NO_VALUE, UNION, FOREIGN, OBJECT)
        and value.what != "lambda"
        and all(map(is_foreign, value.arguments))
        and all(is_foreign(each) for _, each in value.bound)
    )


class Hit(NamedTuple):
    """Declarations that share a name and a holder."""

    declarations: tuple[Decl, ...]
    holder: Value = UNKNOWN  # The type that declares them, with the arguments that the receiver gives it.
    receiver: Value = UNKNOWN


# Which namesakes a use may mean, besides those that were found.
MEMBERS, TOP_LEVEL, EXTENSIONS = 1, 2, 4


class Binding(NamedTuple):
    hits: tuple[Hit, ...] = ()
    values: tuple[Value, ...] = ()  # What it means that is no declaration: a module, or something in a library.
    doubtful: tuple[Hit, ...] = ()
    open: int = 0
    receivers: tuple[Value, ...] = ()  # Instances whose subtypes may have this member.

    @property
    def declarations(self) -> list[Decl]:
        return [each for hit in self.hits for each in hit.declarations]

    @property
    def is_found(self) -> bool:
        return bool(self.hits or self.doubtful or self.values)


UNBOUND = Binding()
ANY_MEMBER = Binding(open=MEMBERS)
ANY_TOP_LEVEL = Binding(open=TOP_LEVEL)


def to_declarations(declarations: Iterable[Decl]) -> Binding:
    found = tuple(declarations)
    return Binding((Hit(found),)) if found else UNBOUND


def to_value(value: Value) -> Binding:
    return Binding(values=(value,))


def merged(bindings: Iterable[Binding]) -> Binding:
    result = UNBOUND
    for each in bindings:
        if result is UNBOUND:
            result = each
        elif each is not UNBOUND:
            result = Binding(
                result.hits + tuple(hit for hit in each.hits if hit not in result.hits),
                result.values + tuple(value for value in each.values if value not in result.values),
                result.doubtful + tuple(hit for hit in each.doubtful if hit not in result.doubtful),
                result.open | each.open,
                result.receivers + each.receivers,
            )
    return result
