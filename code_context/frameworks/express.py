"""Express, and routers of its shape."""

import re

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

_NO_CLIENT = re.compile(r"(?!(?:\w*axios|\w*[cC]lient|cy|ky|request)$).*")

EXPRESS = Framework(
    name="Express",
    languages=("javascript", "typescript", "tsx"),
    evidence=("express", "Router", "astify", "hono", "koa", "app."),
    is_telling=False,
    routes=(
        RouteForm(verbs() | {"all": ANY_METHOD}, last_handler, ROOTED, receiver=_NO_CLIENT, stands_alone=True),
        RouteForm(verbs() | {"all": ANY_METHOD}, last_handler, None, is_root=True, follows="route", sign=r"\.route\("),
        RouteForm({"use": ANY_METHOD, "route": ANY_METHOD}, last_mounted, ROOTED),
        RouteForm({"use": ANY_METHOD}, last_mounted, None, is_root=True, sign=r"\.use\("),
    ),
    prefixes=(PrefixForm(("route",), "chain"),),
)
