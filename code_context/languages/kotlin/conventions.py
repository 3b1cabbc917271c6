"""The habits of Kotlin projects and their tools."""

import re
from dataclasses import replace

from code_context.languages.conventions import (
    Conventions,
)
from code_context.languages.java.conventions import CONVENTIONS as _JAVA

CONVENTIONS = Conventions(
    nicknames=("kt",),
    files=_JAVA.files,
    imports=_JAVA.imports,
    code=replace(
        _JAVA.code,
        keywords=("fun", "class", "interface", "enum"),
        exports_unmarked="members",
        private_prefixes=("_",),
        # Operators, delegates and destructuring call these without a name at the call.
        called_by_name=re.compile(
            rf"{_JAVA.code.called_by_name.pattern}|(?:plus|minus|times|div|rem)(?:Assign)?|unary(?:Plus|Minus)|not"
            r"|inc|dec|range(?:To|Until)|contains|compareTo|get|set|invoke|iterator|next|hasNext|component[0-9]+"
            r"|[gs]etValue|provideDelegate|Companion"
        ),
        plain_decorators=("Deprecated", "Suppress", "JvmStatic", "JvmOverloads"),
    ),
    tests=_JAVA.tests,
    traces=_JAVA.traces,
    builds=_JAVA.builds,
)
