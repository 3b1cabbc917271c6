"""gin, and Echo, which has its shape."""

import re
from dataclasses import replace

from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    Framework,
    PrefixForm,
    RouteForm,
    last_handler,
    verbs,
)

GIN = Framework(
    name="gin",
    languages=("go",),
    evidence=("gin.", "net/http"),
    is_telling=False,
    routes=(RouteForm(verbs(str.upper) | {"Any": ANY_METHOD}, last_handler, ANY_PATH, receiver=re.compile(".+")),),
    prefixes=(PrefixForm(("Group",), "variable"), PrefixForm(("Group",), "chain")),
    routers=re.compile(r"(\w+) \*?(?:gin\.(?:RouterGroup|Engine|IRoute\w+)|echo\.(?:Group|Echo))\b"),
)
ECHO = replace(GIN, name="Echo", evidence=("echo.",))
