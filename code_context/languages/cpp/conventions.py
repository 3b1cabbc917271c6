"""The habits of C++ projects and their tools."""

import re
from dataclasses import replace

from code_context.languages.c.conventions import CONVENTIONS as _C
from code_context.languages.conventions import (
    Conventions,
)

CONVENTIONS = Conventions(
    nicknames=("c++",),
    files=_C.files,
    imports=_C.imports,
    code=replace(
        _C.code,
        keywords=(*_C.code.keywords, "class"),
        own_qualifiers=("this",),
        base_receiver=re.compile("::$"),
        # Range loops, structured bindings, containers and coroutines go by these names.
        called_by_name=re.compile(
            rf"{_C.code.called_by_name.pattern}|operator\b.*|c?r?(?:begin|end)|get|swap|\w+_type|\w*iterator\w*"
            r"|pointer|reference|is_transparent|await_\w+|\w+_suspend|return_(?:void|value)|yield_value"
            r"|get_return_object|unhandled_exception"
        ),
    ),
    tests=replace(_C.tests, classes=re.compile("(?:Tests?|TestCase|Spec)$")),
    traces=_C.traces,
    builds=_C.builds,
)
