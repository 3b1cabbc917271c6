"""The stored form of what a file declares and uses. Any change here needs a new EXTRACTOR_VERSION.

A use does not name its definition: that depends on other files. It holds an *expression*, a recipe such as
"member `save` of what calling `User` returns", which `graph` evaluates when asked. Local variables never appear:
each is replaced by the expression that it holds.

Expressions are rows `(operation, a, b)` of one table per file, and refer to each other by position.
"""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

# Which declarations a name can mean. Many languages let a type, a field and a method share a name.
VALUE, TYPE, ANY, TAG, CALLED = range(5)

# The operations, with what `a` and `b` hold. Plain integers, because the walkers are hot loops.
UNKNOWN = 0
NAME = 1  # name, scope. Add a space: NAME + TYPE is a name in a type's position.
MEMBER = 5  # expression, name. Add a space likewise.
DECLARED = 9  # declaration
MODULE = 10  # name: an import's specifier, as written
NAMESPACE = 11  # name: a dotted name from the root, which is ""
LITERAL = 12  # name of its built-in type
LIST = 13  # expression, rest of the list or 0
CALL = 14  # expression, list of arguments
NEW = 15  # type, list of arguments
INSTANCE = 16  # type
APPLY = 17  # expression, list: a generic type's arguments, or a subscript
ELEMENT = 18  # expression: what iterating over it yields
PART = 19  # expression, position in a tuple or a variant
AWAIT = 20  # expression
UNWRAP = 21  # expression: the content of an optional or a result
EITHER = 22  # expression, expression
SELF = 23  # declaration of a type: its instance, or a subtype's
TYPE_OF = 24  # expression
SUPER = 25  # expression for `self`
ARGUMENT = 26  # callee, position: what that parameter expects
PARAMETER = 27  # expression for a function, position: what that function receives
ARITHMETIC = 28  # expression, expression
KEY = 29  # expression, NAME expression: a member if there is one, else a constant in scope
LOOSE = 30  # expression that is read where more may be in scope than we can see, as in a macro's body
REQUIRED = 31  # MODULE expression: what CommonJS's `require` returns
BUILTIN = 32  # name of a type that the language provides
EXACTLY = 33  # expression: the type whose only value is that, as in `typeof x`
POINTEE = 34  # expression: what `->` reaches
GIVEN = 35  # callee, list of the expected result and the arguments so far: the callee, with what those imply
MENTION = 36  # expression for a name that is never certain, as in a string
WITHIN = 37  # expression for an implicit receiver, NAME or WITHIN expression: the receiver's member, else that
RECEIVER_OF = 38  # expression for a function type: the receiver that it gives a lambda

UNCOUNTED = -1  # In place of a call's arguments, where they are not known.
COUNTED = -2  # Less their number, where only that is known.

# A declaration's flags.
STATIC = 1
PRIVATE = 2  # Invisible outside its file, class or module, as the language has it.
EXPORTED = 4
LOCAL = 8  # Inside a function, so no member of anything.
UNSCOPED = 16  # A member of its file, but not in scope there, like `exports.f`.
VARIADIC = 32
RECEIVER = 64  # Its first parameter takes the receiver.
TYPED = 128  # Its value comes from an annotation, which assignments do not change.
EXTENDED = 256  # A variable that has functions attached to it.
COMMONJS = 512
SHARED = 1024  # Exported by another statement, perhaps under another name.
BODILESS = 2048  # Only announces a definition that stands elsewhere.
ASSIGNED = 4096  # A field that only an assignment declares. If a base has that member, it is the same one.
PARTIAL = 8192  # One of several declarations of a type.

FILE = -1  # The scope around all declarations.

# Besides names, the index of uses holds these keys. Each lists declarations, not uses.
PUBLISHED = "="  # + a dotted name: what is declared under it
OPENED = "@"  # + a dotted name: present if the file opens that namespace
ATTACHED = "+"  # + a type's name: what adds members or bases to it from outside
EXTENSION = "+."  # + a name: the extension functions and properties called that
EVERYWHERE = "=*"  # The imports that hold in every file.
IMPLICIT = "+?"  # + a name: the methods of interfaces that a type can implement without saying so
DECLARATION_KEYS = (PUBLISHED, OPENED, ATTACHED)

# A default export has no name of its own, so its importers list it under this and the last word of their specifier.
DEFAULT_EXPORT = "default:"

UseKind = Literal["value", "call", "type", "import", "inherit", "decorator", "write", "key", "declaration"]
USE_KINDS: tuple[UseKind, ...] = (
    "value", "call", "type", "import", "inherit", "decorator", "write", "key", "declaration"
)  # fmt: skip
READ, CALLS, TYPES, IMPORTS, INHERITS, DECORATES, WRITES, KEYS, DECLARES = range(len(USE_KINDS))


class Use(Struct, array_like=True, gc=False):
    line: int
    column: int
    kind: int
    expression: int
    owner: int  # The position of the enclosing symbol, or FILE.


class Declaration(Struct, array_like=True, omit_defaults=True, eq=False):
    """A symbol, or something that only the resolver needs: an import, a closure, a type parameter."""

    name: str
    kind: str
    parent: int = FILE
    flags: int = 0
    value: int = UNKNOWN  # What a variable holds, a function returns, or an alias or import stands for.
    parameters: tuple[int, ...] = ()
    required: int = 0  # How many of the parameters a call must give.
    decorators: tuple[str, ...] = ()
    bases: tuple[int, ...] = ()  # For a type parameter, its bounds.
    type_parameters: tuple[int, ...] = ()
    owner: int = UNKNOWN  # The type that it is attached to from outside.
    path: str = ""  # Its dotted name, in languages where other files can reach it by that.


class Import(Struct, array_like=True, gc=False):
    line: int
    text: str
    expression: int


AnyDeclaration = TypeVar("AnyDeclaration", bound=Declaration)


class Facts(Struct, Generic[AnyDeclaration], array_like=True):
    namespace: str
    names: list[str]
    expressions: bytes  # Three little-endian 32-bit integers each.
    declarations: list[AnyDeclaration]  # The file's symbols come first, in order.
    symbol_count: int
    aliases: dict[str, list[str]]  # The other names that a name goes by here.
    imports: list[Import]
