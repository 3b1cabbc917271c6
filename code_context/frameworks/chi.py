"""chi, and Fiber, which has its shape."""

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
    prefixes=(PrefixForm(("Group",), "variable"), PrefixForm(("Route",), "arguments")),
)
FIBER = replace(CHI, name="Fiber", evidence=("fiber.",))
