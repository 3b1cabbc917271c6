"""axum."""

from code_context.facts.sketch import CallTerm, Term
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    ROOTED,
    VERBS,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    handler_in,
    last_handler,
    last_mounted,
    verbs,
)


def _method_routers(call: CallTerm) -> list[Handler | Mount]:
    """`get(list).post(create)` is two routes."""
    found: list[Handler | Mount] = []
    link: Term | None = call.arguments[-1].value
    while isinstance(link, CallTerm):
        if link.arguments and (link.name in VERBS or link.name == "any"):
            found.append(handler_in(link.arguments[0].value, link.name.upper()))
        link = link.receiver
    return found[::-1] or last_handler(call)


AXUM = Framework(
    name="axum",
    languages=("rust",),
    evidence=("axum",),
    is_telling=False,
    routes=(
        RouteForm({"route": ANY_METHOD}, _method_routers, ANY_PATH),
        RouteForm(verbs(), None, ROOTED),  # Other crates add such attributes.
        RouteForm({"nest": ANY_METHOD}, last_mounted, ROOTED),
    ),
    prefixes=(PrefixForm(("nest",), "arguments"),),
)
