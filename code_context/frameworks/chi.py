"""chi, and Fiber, which has its shape."""

import re
from dataclasses import replace

from code_context.frameworks.framework import (
    ANY_METHOD,
    ROOTED,
    Framework,
    PrefixForm,
    RouteForm,
    last_handler,
    last_mounted,
    verbs,
)

CHI = Framework(
    name="chi",
    languages=("go",),
    evidence=("chi.", "net/http"),
    is_telling=False,
    routes=(RouteForm(verbs(str.title), last_handler, ROOTED), RouteForm({"Mount": ANY_METHOD}, last_mounted, ROOTED)),
    prefixes=(PrefixForm(("Group",), "variable"), PrefixForm(("Group",), "chain"), PrefixForm(("Route",), "arguments")),
    routers=re.compile(r"(\w+) \*?(?:chi\.(?:Router|Mux)|fiber\.(?:Router|App))\b"),
)
FIBER = replace(CHI, name="Fiber", evidence=("fiber.",))
