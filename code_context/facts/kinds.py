"""The kinds of symbol, in the groups that behave alike."""

TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "type", "module"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor"})
VARIABLE_KINDS = frozenset({"variable", "constant", "field", "variant"})

# These have no name that code could refer to: a Rust `impl` block, and a `describe` or `it` block.
LABEL_KINDS = frozenset({"impl", "test"})
