"""What the query cannot say of PHP's definitions."""

from code_context.parsing.outline import OutlineReader


class PhpOutline(OutlineReader):
    CONSTRUCTOR = "__construct"
