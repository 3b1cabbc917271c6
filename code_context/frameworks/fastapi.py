"""FastAPI."""

import re

from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    ROOTED,
    Framework,
    PrefixForm,
    RouteForm,
    first_handler,
    last_mounted,
    verbs,
)

FASTAPI = Framework(
    name="FastAPI",
    languages=("python",),
    evidence=("@router.", "@app.", '("/', "('/", "APIRouter", "FastAPI", "include_router"),
    is_telling=False,
    routes=(
        RouteForm({"api_route": "GET", "websocket": "WEBSOCKET"}, None, ANY_PATH),
        RouteForm(verbs(), None, re.compile(r"""/|(?![^"'])""")),
        RouteForm({"add_api_route": "GET"}, first_handler("endpoint"), ROOTED),
        RouteForm({"include_router": ANY_METHOD}, last_mounted, None),
        RouteForm({"mount": ANY_METHOD}, last_mounted, ROOTED),
    ),
    prefixes=(PrefixForm(("APIRouter",), "variable", is_labelled=True),),
    path_labels=("path", "prefix"),
    method_options=("methods",),
)
