"""The kinds of declaration, in the groups that behave alike."""

from typing import Literal

Kind = Literal[
    # Symbols, which users see.
    "class", "interface", "struct", "enum", "trait", "type", "module", "namespace", "impl", "test", "macro",
    "function", "method", "constructor", "property", "prototype", "variable", "constant", "field", "variant",
    "component",  # A file that is used as a tag.
    # What only the evaluator needs.
    "file",
    "import",
    "type_parameter",
    "object",  # An object literal, and
    "key",  # one of its entries.
    "extension",  # An `impl` block whose members are its type's own, whatever bases it names.
    "listed",  # A name in the list of what a module offers to a wildcard.
    "package",  # The name that a file gives to its package.
    "scope",  # From here on, the members of its value can be named bare.
]  # fmt: skip

TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "type", "module"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor"})
FUNCTION_KINDS = CALLABLE_KINDS | {"prototype"}
VARIABLE_KINDS = frozenset({"variable", "constant", "field", "variant"})
BLOCK_KINDS = frozenset({"impl", "extension"})  # They attach their members to a type from outside.

# These have no name that code could refer to: an `impl` block, and a `describe` or `it` block.
LABEL_KINDS = frozenset({"impl", "test"})
