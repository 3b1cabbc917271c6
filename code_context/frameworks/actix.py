"""actix, and Rocket, whose attributes look alike."""

from dataclasses import replace

from code_context.facts.sketch import CallTerm, terms_in
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    VERBS,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    handler_in,
    verbs,
)


def _routed_to(call: CallTerm) -> list[Handler | Mount]:
    """`web::get().to(list)`."""
    route = call.arguments[-1].value
    if not (isinstance(route, CallTerm) and route.name == "to" and route.arguments):
        return []
    verbs_named = (it.name for it in terms_in(route.callee) if isinstance(it, CallTerm) and it.name in VERBS)
    return [handler_in(route.arguments[0].value, next(verbs_named, "").upper())]


_ATTRIBUTES = RouteForm(verbs() | {"route": "GET"}, None, ANY_PATH)

ACTIX = Framework(
    name="actix",
    languages=("rust",),
    evidence=("actix",),
    is_telling=False,
    routes=(_ATTRIBUTES, RouteForm({"route": ANY_METHOD}, _routed_to, ANY_PATH)),
    prefixes=(PrefixForm(("scope",), "chain"),),
    method_options=("method",),
)
ROCKET = replace(ACTIX, name="Rocket", evidence=("rocket",), routes=(_ATTRIBUTES,), prefixes=())
