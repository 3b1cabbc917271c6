"""What a file declares. Declarations refer to each other by their position in the file's list."""

from typing import Literal

from msgspec import Struct

from code_context.facts.expressions import UNKNOWN, Expr
from code_context.facts.kinds import Kind

FILE = -1  # The position of the scope around all declarations.

Flag = Literal[
    "static",
    "private",  # Invisible outside its file, class or module, as the language has it.
    "exported",
    "local",  # Inside a function, so no member of anything.
    "unscoped",  # A member of its file or type, but not in scope there, like `exports.f`.
    "variadic",
    "async",  # Only where that tells overloads apart.
    "receiver",  # Its first parameter takes the receiver.
    "typed",  # Its value comes from an annotation, which assignments do not change.
    "extended",  # A variable that has functions attached to it.
    "whole",  # What its module exports as a whole, like `module.exports`.
    "shared",  # Exported by another statement, perhaps under another name.
    "bodiless",  # Only announces a definition that stands elsewhere.
    "apart",  # The body, in another language, of the method of its name that its holder declares.
    "assigned",  # A field that only an assignment declares. If a base has that member, it is the same one.
    "partial",  # One of several declarations of a type.
    "embedded",  # A field that has its name from its type, so that the two are renamed together.
    "named",  # A constructor with a name of its own, which is reached through its type.
    "promoted",  # A field that a constructor's parameter declares, so that a named argument sets it.
    "singleton",  # A type whose name, as a value, is its only instance. Another type may have the same name.
    "abstract",  # A member that a subtype must define.
    "data",  # A class that a call of its name makes, and that a pattern takes apart into its `parameters`.
]
Flags = tuple[Flag, ...]


class Declaration(Struct, array_like=True, eq=False):
    """A symbol, or something that only the evaluator needs: an import, a closure, a type parameter."""

    name: str
    kind: Kind
    parent: int = FILE
    flags: Flags = ()
    value: Expr = UNKNOWN  # What a variable holds, a function returns, or an alias or import stands for.
    parameters: tuple[Expr, ...] = ()
    required: int = 0  # How many of the parameters a call must give.
    labels: tuple[str, ...] = ()  # The names by which a call can pass its parameters.
    decorators: tuple[str, ...] = ()
    bases: tuple[Expr, ...] = ()  # For a type parameter, its bounds.
    type_parameters: tuple[int, ...] = ()
    owner: Expr = UNKNOWN  # The type that it is attached to from outside.
    path: str = ""  # Its dotted name, in languages where other files can reach it by that.
    omissible: tuple[int, ...] = ()  # The parameters that a call may leave out, where those need not be the last.

    def flag(self, *flags: Flag) -> None:
        for each in flags:
            if each not in self.flags:
                self.flags += (each,)

    def unflag(self, flag: Flag) -> None:
        self.flags = tuple(each for each in self.flags if each != flag)
