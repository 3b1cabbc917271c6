"""Laravel."""

import re

from code_context.facts.sketch import CallTerm, GroupTerm, NameTerm, TextTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    RESOURCE,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    last_handler,
    verbs,
)

_AT_ACTION = re.compile(r"(?<!\w)(\w+)@(\w+)$")


def _action(call: CallTerm) -> list[Handler | Mount]:
    """`[Controller::class, 'method']` or `'Controller@method'`, or else any other handler."""
    target = call.arguments[-1].value
    if isinstance(target, TextTerm) and len(call.arguments) > 1:
        named = _AT_ACTION.search(target.literal or "")
        return [Handler(action=f"{named[1]}.{named[2]}") if named else Handler(target)]
    match [each.value for each in target.items] if isinstance(target, GroupTerm) else []:
        case [NameTerm(text="class", owner=NameTerm(text=controller)), TextTerm(literal=str(method))]:
            return [Handler(action=f"{controller}.{method}")]
    return last_handler(call)


_METHODS = verbs() | {"any": ANY_METHOD, "resource": RESOURCE, "apiResource": RESOURCE}

LARAVEL = Framework(
    name="Laravel",
    languages=("php",),
    evidence=("Route::",),
    is_telling=True,
    routes=(RouteForm(_METHODS, _action, ANY_PATH, receiver=re.compile("Route")),),
    prefixes=(PrefixForm(("prefix",), "chain"), PrefixForm(("group",), "arguments", is_labelled=True)),
    path_labels=("prefix",),
)
