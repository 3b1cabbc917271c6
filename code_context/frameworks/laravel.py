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
from code_context.store.index import Index

_ACTIONS = {
    "index": ("GET", ""), "create": ("GET", "create"), "store": ("POST", ""), "show": ("GET", "{}"),
    "edit": ("GET", "{}/edit"), "update": ("PUT|PATCH", "{}"), "destroy": ("DELETE", "{}"),
}  # fmt: skip
_API_PREFIX = re.compile(r"""\bapiPrefix:\s*["']([^"']*)""")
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


def _resource(call: CallTerm) -> list[Handler | Mount]:
    name, target = call.arguments[0].value, call.arguments[-1].value
    controller = target.owner.text if isinstance(target, NameTerm) and isinstance(target.owner, NameTerm) else ""
    controller = controller or (target.literal if isinstance(target, TextTerm) else None) or ""
    item = (
        "{"
        + ((name.literal if isinstance(name, TextTerm) else None) or "id").rpartition("/")[2].removesuffix("s")
        + "}"
    )
    return [
        Handler(action=f"{controller}.{action}", method=method, suffix=suffix.format(item))
        for action, (method, suffix) in _ACTIONS.items()
        if call.name == "resource" or action not in ("create", "edit")
    ]


def _api_prefix(index: Index, path: str) -> str:
    if not f"/{path}".endswith("/routes/api.php"):
        return ""
    start = index.paths.get(path.removesuffix("routes/api.php") + "bootstrap/app.php")
    given = _API_PREFIX.search(index.text(start.id)) if start else None
    return given[1] if given else "api"


_METHODS = verbs() | {"any": ANY_METHOD}

LARAVEL = Framework(
    name="Laravel",
    languages=("php",),
    evidence=("Route::",),
    is_telling=True,
    routes=(
        RouteForm(_METHODS, _action, ANY_PATH, receiver=re.compile("Route")),
        RouteForm(
            dict.fromkeys(("resource", "apiResource"), RESOURCE), _resource, ANY_PATH, receiver=re.compile("Route")
        ),
    ),
    prefixes=(PrefixForm(("prefix",), "chain"), PrefixForm(("group",), "arguments", is_labelled=True)),
    path_labels=("prefix",),
    base_path=_api_prefix,
    name_options=("name",),
    before_route_name=re.compile(rb"""\b(?:route|to_route)\(\s*["']$"""),
)
