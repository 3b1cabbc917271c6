"""What a name can be bound to."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from code_context.binding.units import Decl
from code_context.binding.values import UNKNOWN, OfType, Value

# Which namesakes a use may mean, besides those that were found.
Reach = Literal[
    "members",
    "top level",
    "extensions",
    "fields",  # As the label of an argument may.
    "mixins",  # The members of modules, which can be mixed into anything.
    "proxied",  # Any member, though a library's was found: that library may pass the access on to us.
]
CLOSED: frozenset[Reach] = frozenset()
MEMBERS: frozenset[Reach] = frozenset({"members"})
TOP_LEVEL: frozenset[Reach] = frozenset({"top level"})
EXTENSIONS: frozenset[Reach] = frozenset({"extensions"})
FIELDS: frozenset[Reach] = frozenset({"fields"})
MIXINS: frozenset[Reach] = frozenset({"mixins"})
PROXIED: frozenset[Reach] = frozenset({"proxied"})


class Namesakes(NamedTuple):
    """Declarations that share a name and a holder."""

    declarations: tuple[Decl, ...]
    holder: Value = UNKNOWN  # The type that declares them, with the arguments that the receiver gives it.
    receiver: Value = UNKNOWN
    gives: Value | None = None  # What reading the name gives, where a framework makes that differ from their value.


class Binding(NamedTuple):
    hits: tuple[Namesakes, ...] = ()
    values: tuple[Value, ...] = ()  # What it means that is no declaration: a module, or something in a library.
    doubtful: tuple[Namesakes, ...] = ()
    open: frozenset[Reach] = CLOSED
    receivers: tuple[OfType, ...] = ()  # Instances whose subtypes may have this member.
    is_parameter: bool = False

    @property
    def declarations(self) -> list[Decl]:
        return [each for hit in self.hits for each in hit.declarations]

    @property
    def is_found(self) -> bool:
        return bool(self.hits or self.doubtful or self.values)

    def opened(self, reach: frozenset[Reach]) -> "Binding":
        return self._replace(open=self.open | reach)

    def doubted(self) -> "Binding":
        return self._replace(hits=(), doubtful=self.hits + self.doubtful)


UNBOUND = Binding()
ANY_MEMBER = Binding(open=MEMBERS)
ANY_TOP_LEVEL = Binding(open=TOP_LEVEL)
ANYTHING = Binding(open=MEMBERS | TOP_LEVEL)


def grouped(declarations: Iterable[Decl], holder: Value = UNKNOWN, receiver: Value = UNKNOWN) -> tuple[Namesakes, ...]:
    found = tuple(declarations)
    return (Namesakes(found, holder, receiver),) if found else ()


def to_declarations(declarations: Iterable[Decl]) -> Binding:
    hits = grouped(declarations)
    return Binding(hits) if hits else UNBOUND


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
                result.is_parameter or each.is_parameter,
            )
    return result
