"""Expressions: recipes such as "member `save` of what calling `User` returns", which `binding` evaluates when asked.

A use cannot name its definition, since that depends on other files, so it holds one of these. Each file has one table
of them, and they refer to each other by their place in it. A local never appears: it is replaced by what it holds.
"""

from enum import IntEnum
from itertools import count
from typing import Literal, NewType

from msgspec import Struct

Expr = NewType("Expr", int)  # A place in the file's table.
UNKNOWN = Expr(0)

# A call's arguments; or only their number, where their types would tell nothing; or None, where even that is unknown.
Arguments = tuple[Expr, ...] | int | None

# How an import names its module: as it is written, by a file's path, as a child of this module, as its parent, as the
# root of its tree, or as whichever module provides a name that is injected. "required" is as it is written, but
# for a second loader that may choose another file. A "template" is rendered, whatever its language.
# A "module" is named by what its file declares.
ModuleForm = Literal["written", "module", "path", "child", "parent", "root", "provider", "required", "template"]


class Space(IntEnum):
    """Which declarations a name can mean. Many languages let a type, a field and a method share a name."""

    VALUE = 0
    TYPE = 1
    ANY = 2
    TAG = 3  # After `struct`, where that is part of the name.
    CALLED = 4  # A value that is being called. Only the evaluator asks for this.


_TAGS = count()


class _Row(Struct, frozen=True, array_like=True, gc=False, tag=lambda _name: next(_TAGS)):
    """Stored under a number that follows the order of the classes here, so add a new one last."""


class NothingKnown(_Row, frozen=True):
    pass


# Names


class Name(_Row, frozen=True):
    name: str
    scope: int  # The declaration that the search starts in.
    space: Space = Space.VALUE


class Member(_Row, frozen=True):
    receiver: Expr
    name: str
    space: Space = Space.VALUE


class Declared(_Row, frozen=True):
    """One of this file's own declarations."""

    position: int


class Imported(_Row, frozen=True):
    specifier: str
    form: ModuleForm = "written"


class Required(_Row, frozen=True):
    """A module, together with whatever it exports as a whole."""

    module: Expr


class Namespace(_Row, frozen=True):
    path: str  # Dotted, from the root, which is "".


class Builtin(_Row, frozen=True):
    """A type that the language provides."""

    name: str


class Keyword(_Row, frozen=True):
    """The label of an argument: a parameter of the callee, or a field that the call sets."""

    callee: Expr
    name: str
    subject: Expr = UNKNOWN  # The call's first argument, where that was recorded.


class MemberOr(_Row, frozen=True):
    """The receiver's member of the fallback's name if there is one, and else the fallback."""

    receiver: Expr
    fallback: Expr


class Within(_Row, frozen=True):
    """A bare name where there is an implicit receiver, as in a builder's lambda."""

    receiver: Expr
    fallback: Expr  # A `Name`, or the `Within` of the next receiver outwards.
    is_certain: bool = False  # Whether there is a receiver even if nothing is known of it.


class Loose(_Row, frozen=True):
    """A name that is read where more may be in scope than we can see, as in a macro's body."""

    named: Expr


class Doubtful(_Row, frozen=True):
    """A name that is never certain, as in a string."""

    named: Expr


# Calls


class CallOf(_Row, frozen=True):
    callee: Expr
    arguments: Arguments = ()


class New(_Row, frozen=True):
    callee: Expr
    arguments: Arguments = ()


class Applied(_Row, frozen=True):
    """`operand[arguments]`: type arguments or a subscript, as only its value can tell."""

    operand: Expr
    arguments: tuple[Expr, ...] = ()


class ArgumentOf(_Row, frozen=True):
    """What a call expects at a position, which is -1 for the last."""

    callee: Expr
    position: int
    result: Expr = UNKNOWN  # What the call must return,
    earlier: tuple[Expr, ...] = ()  # and the arguments before. Both can settle its type parameters.


class ParameterOf(_Row, frozen=True):
    function: Expr
    position: int


class ReceiverOf(_Row, frozen=True):
    """The receiver that a function type gives its lambda."""

    operand: Expr


# Values and types


class Null(_Row, frozen=True):
    """No value, or an expression that never returns."""


class LiteralOf(_Row, frozen=True):
    type_name: str


class SelfOf(_Row, frozen=True):
    """An instance of the type declared at `position`, or of a subtype."""

    position: int


class SuperOf(_Row, frozen=True):
    operand: Expr


class InstanceOf(_Row, frozen=True):
    operand: Expr


class TypeOf(_Row, frozen=True):
    operand: Expr


class Exactly(_Row, frozen=True):
    """The type whose only value is the operand, as in `typeof x`."""

    operand: Expr


class Either(_Row, frozen=True):
    options: tuple[Expr, ...]


class Arithmetic(_Row, frozen=True):
    left: Expr
    right: Expr


class ValueOf(_Row, frozen=True):
    """The operand's value without its name, so that `(a.b)()` calls a field and not a method."""

    operand: Expr


class Held(_Row, frozen=True):
    """What an untyped local holds that is assigned only once. If that is a collection, anything may be added to it."""

    operand: Expr


class Inferred(_Row, frozen=True):
    """A value that was seen to be assigned or returned. There may be others, so it rules no namesake out."""

    operand: Expr


# Reaching into containers


class ElementOf(_Row, frozen=True):
    """What iterating over the operand yields."""

    operand: Expr


class PartOf(_Row, frozen=True):
    """One part of a tuple or a variant."""

    operand: Expr
    position: int


class Awaited(_Row, frozen=True):
    operand: Expr


class Unwrapped(_Row, frozen=True):
    """The content of an optional or a result."""

    operand: Expr


class Pointee(_Row, frozen=True):
    """What `->` reaches."""

    operand: Expr


# For frameworks


class Text(_Row, frozen=True):
    """A short string whose content matters, as the name of a model does."""

    text: str


class Customary(_Row, frozen=True):
    """A name whose meaning only a framework knows. Its `Customs` bind it, if the project uses that framework."""

    framework: str
    rule: str  # Which of the framework's kinds of name it is.
    operand: Expr
    names: tuple[str, ...]


# For typed languages


class Narrowed(_Row, frozen=True):
    """A value where a test has shown it to be of another type as well."""

    declared: Expr
    tested: Expr


class Qualifier(_Row, frozen=True):
    """A name before `.member`, where a variable that is named as its own type stands for that type too."""

    as_value: Expr
    as_type: Expr
    member: str


class MacroArgument(_Row, frozen=True):
    """A bare name that is passed to what may be a macro."""

    callee: Expr
    position: int
    named: Expr  # What it means where it stands, or nothing for a local.


class Unqualified(_Row, frozen=True):
    """A name that a function's own `using` brought in. Written bare, it may mean more than it would in full."""

    named: Expr


# For types that are computed from others


class Indexed(_Row, frozen=True):
    """The type of a member or an element, by a type that stands for its name."""

    holder: Expr
    key: Expr


class Matched(_Row, frozen=True):
    """What the type parameter at `position` must be for `pattern`, which holds it, to be `actual`."""

    actual: Expr
    pattern: Expr
    position: int


# For languages where labels are part of a function's name


class WithLabels(_Row, frozen=True):
    """A callee with the labels that a call gives, in step with its arguments. One that has none has "_"."""

    callee: Expr
    labels: tuple[str, ...]
    listed: int  # How many of them stand in brackets. The rest are closures that follow the call.
    is_awaited: bool = False


# For languages without types


class Received(_Row, frozen=True):
    """What calls give a parameter of the function declared at `scope`, by its place or else by its label."""

    scope: int
    position: int
    label: str = ""


Expression = (
    NothingKnown | Name | Member | Declared | Imported | Required | Namespace | Builtin | Keyword | MemberOr | Within
    | Loose | Doubtful | CallOf | New | Applied | ArgumentOf | ParameterOf | ReceiverOf | Null | LiteralOf | SelfOf
    | SuperOf | InstanceOf | TypeOf | Exactly | Either | Arithmetic | ValueOf | Held | Inferred | ElementOf | PartOf
    | Awaited | Unwrapped | Pointee | Text | Customary | Narrowed | Qualifier | MacroArgument | Unqualified
    | Indexed | Matched | WithLabels | Received
)  # fmt: skip


def passed(arguments: Arguments) -> tuple[Expr, ...]:
    """The arguments that were recorded."""
    return arguments if isinstance(arguments, tuple) else ()


def number_of(arguments: Arguments) -> int | None:
    return len(arguments) if isinstance(arguments, tuple) else arguments
