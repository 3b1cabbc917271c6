"""Express, and routers of its shape."""

import re

from code_context.facts.sketch import CallTerm, GroupTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ROOTED,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    handler_arguments,
    handler_in,
    last_handler,
    last_mounted,
    verbs,
    words_in,
)

_NO_CLIENT = re.compile(r"(?!(?:\w*axios|\w*[cC]lient|cy|ky|request)$).*")


def _described(call: CallTerm) -> list[Handler | Mount]:
    """Fastify's `route({ method, url, handler })`."""
    given = call.arguments[0].value
    options = {each.label: each.value for each in given.items} if isinstance(given, GroupTerm) else {}
    if "method" not in options:
        return []
    method = "|".join(words_in(options["method"])).upper()
    return [handler_in(options["handler"], method) if "handler" in options else Handler(method=method)]


def _plugin(call: CallTerm) -> list[Handler | Mount]:
    return [Mount(each) for each in handler_arguments(call)[:1]]


EXPRESS = Framework(
    name="Express",
    languages=("javascript", "typescript", "tsx"),
    evidence=("express", "Router", "astify", "hono", "koa", "app."),
    is_telling=False,
    routes=(
        RouteForm(verbs() | {"all": ANY_METHOD}, last_handler, ROOTED, receiver=_NO_CLIENT, stands_alone=True),
        RouteForm(verbs() | {"all": ANY_METHOD}, last_handler, None, is_root=True, follows="route", sign=r"\.route\("),
        RouteForm({"use": ANY_METHOD, "route": ANY_METHOD}, last_mounted, re.compile("[/*{]")),
        RouteForm({"route": ANY_METHOD}, _described, ROOTED, stands_alone=True),
        RouteForm({"register": ANY_METHOD}, _plugin, None, path_position=1, sign=r"\.register\("),
        RouteForm({"use": ANY_METHOD}, last_mounted, None, is_root=True, sign=r"\.use\("),
    ),
    prefixes=(
        PrefixForm(("route",), "chain"),
        PrefixForm(("Router",), "variable", is_labelled=True),
        PrefixForm(("basePath",), "variable"),
    ),
    path_labels=("prefix", "url"),
)
