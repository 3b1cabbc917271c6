"""What the query cannot say of Go's definitions."""

from code_context.parsing.outline import OutlineReader


class GoOutline(OutlineReader):
    WRAPPERS = frozenset({"type_declaration", "const_declaration", "var_declaration"})
