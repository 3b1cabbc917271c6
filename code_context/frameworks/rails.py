"""Rails, and Sinatra, whose routes look alike."""

import re
from dataclasses import replace

from code_context.facts.sketch import CallTerm, TextTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    RESOURCE,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    block_handler,
    verbs,
)

_ACTION = re.compile(r"(?:\w+/)*(\w+)#(\w+)")


def _action(call: CallTerm) -> list[Handler | Mount]:
    """`"home_pages#show"` is `HomePagesController.show`."""
    for each in call.arguments:
        if isinstance(each.value, TextTerm) and (named := _ACTION.fullmatch(each.value.literal or "")):
            return [Handler(action=f"{named[1].title().replace('_', '')}Controller.{named[2]}")]
    return [Handler()]


def _root_action(call: CallTerm) -> list[Handler | Mount]:
    return _action(call) if call.arguments else []


_BARE = re.compile("")
_METHODS = verbs() | {"match": ANY_METHOD, "resource": RESOURCE, "resources": RESOURCE}

RAILS = Framework(
    name="Rails",
    languages=("ruby",),
    evidence=("routes.draw",),
    is_telling=True,
    routes=(
        RouteForm(_METHODS, _action, ANY_PATH, receiver=_BARE),
        RouteForm({"root": "GET"}, _root_action, None, receiver=_BARE, is_root=True),
    ),
    prefixes=(PrefixForm(("namespace", "scope", "resource", "resources"), "arguments"),),
    method_options=("via",),
)
SINATRA = replace(
    RAILS,
    name="Sinatra",
    evidence=("sinatra", "Sinatra"),
    routes=(RouteForm(verbs(), block_handler, ANY_PATH, receiver=_BARE),),
)
