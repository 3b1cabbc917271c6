"""Where a file uses names. Lines count from 1; columns and lengths are in bytes of UTF-8, and columns count from 0."""

from typing import Literal, NamedTuple

from msgspec import Struct

from code_context.facts.expressions import Expr

UseKind = Literal["value", "call", "type", "import", "inherit", "decorator", "write", "key", "declaration"]


class NameSpan(NamedTuple):
    line: int
    column: int
    length: int


class Use(Struct, array_like=True, gc=False):
    """Uses are listed by name, and the text at a use's span is that name unless `is_alias`."""

    line: int
    column: int
    length: int
    kind: UseKind
    expression: Expr
    owner: int  # The position of the enclosing symbol, or FILE.
    is_alias: bool = False  # Another word stands for the name, as `super` does for a constructor's.


# When an import takes effect: as its file is loaded; once a function runs, or only for a type checker; only in tests.
ImportTiming = Literal["load", "later", "test"]


class Import(Struct, array_like=True, omit_defaults=True, gc=False):
    line: int
    text: str
    expression: Expr
    timing: ImportTiming = "load"
