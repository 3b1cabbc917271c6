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
    chosen_actions,
    verbs,
)

_ACTIONS = {
    "index": ("GET", ""), "new": ("GET", "new"), "create": ("POST", ""), "show": ("GET", ":id"),
    "edit": ("GET", ":id/edit"), "update": ("PATCH|PUT", ":id"), "destroy": ("DELETE", ":id"),
}  # fmt: skip
_ACTION = re.compile(r"(?:\w+/)*(\w+)#(\w+)")


def _action(call: CallTerm) -> list[Handler | Mount]:
    """`"home_pages#show"` is `HomePagesController.show`."""
    for each in call.arguments:
        if isinstance(each.value, TextTerm) and (named := _ACTION.fullmatch(each.value.literal or "")):
            return [Handler(action=_action_of(named[1], named[2]))]
    return [Handler()]


def _action_of(controller: str, action: str) -> str:
    return f"{controller.title().replace('_', '')}Controller.{action}" if action.isidentifier() else ""


def _resource(call: CallTerm) -> list[Handler | Mount]:
    named = call.argument(("controller",)) or call.arguments[0].value
    controller = (named.literal if isinstance(named, TextTerm) else None) or ""
    is_single = call.name == "resource"
    if is_single and not call.argument(("controller",)):
        controller += "s"
    return [
        Handler(
            action=_action_of(controller.rpartition("/")[2], action),
            method=method,
            suffix=suffix.replace(":id", "") if is_single else suffix,
        )
        for action in chosen_actions(call, _ACTIONS)
        for method, suffix in [_ACTIONS[action]]
        if not (is_single and action == "index")
    ]


def _root_action(call: CallTerm) -> list[Handler | Mount]:
    return _action(call) if call.arguments else []


_BARE = re.compile("")
_METHODS = verbs() | {"match": ANY_METHOD}

RAILS = Framework(
    name="Rails",
    languages=("ruby",),
    evidence=("routes.draw",),
    is_telling=True,
    routes=(
        RouteForm(_METHODS, _action, ANY_PATH, receiver=_BARE),
        RouteForm(dict.fromkeys(("resource", "resources"), RESOURCE), _resource, ANY_PATH, receiver=_BARE),
        RouteForm({"root": "GET"}, _root_action, None, receiver=_BARE, is_root=True),
    ),
    prefixes=(
        PrefixForm(("namespace", "scope"), "arguments"),
        PrefixForm(("resource",), "arguments", item=lambda _name: ""),
        PrefixForm(("resources",), "arguments", item=lambda name: f":{re.sub('ies$', 'y', name).removesuffix('s')}_id"),
        PrefixForm(("member",), "arguments", replaces_item=":id"),
        PrefixForm(("collection",), "arguments", replaces_item=""),
    ),
    path_labels=("path",),
    nested_action=_action_of,
    method_options=("via",),
)
SINATRA = replace(
    RAILS,
    name="Sinatra",
    evidence=("sinatra", "Sinatra"),
    routes=(RouteForm(verbs(), block_handler, ANY_PATH, receiver=_BARE),),
)
