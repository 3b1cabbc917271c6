"""Laravel."""

import re
from collections.abc import Iterator

from code_context.facts.sketch import CallTerm, ClosureTerm, GroupTerm, Labelled, NameTerm, Term, TextTerm, terms_in
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    RESOURCE,
    Framework,
    Grouping,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    chosen_actions,
    handler_in,
    quoted_name,
    verbs,
    words_in,
)
from code_context.frameworks.plurals import singular
from code_context.store.index import Index

_ACTIONS = {
    "index": ("GET", ""), "create": ("GET", "create"), "store": ("POST", ""), "show": ("GET", "{}"),
    "edit": ("GET", "{}/edit"), "update": ("PUT|PATCH", "{}"), "destroy": ("DELETE", "{}"),
}  # fmt: skip
_API_PREFIX = re.compile(r"""\bapiPrefix:\s*["']([^"']*)""")
_ROUTER = re.compile("Route|router")


def _action(call: CallTerm) -> list[Handler | Mount]:
    """`[Controller::class, 'method']`, `'Controller@method'`, an invokable class, or a method of the group's class."""
    if len(call.arguments) < 2:
        return []
    method = "|".join(words_in(call.arguments[0].value)).upper() if call.name == "match" else ""
    target = call.arguments[-1].value
    items = target.items if isinstance(target, GroupTerm) else []
    target = next((each.value for each in items if each.label == "uses"), target)
    match [each.value for each in items], target:
        case [NameTerm(text="class") as controller, TextTerm(literal=str(action))], _:
            return [_method_of(controller, action)._replace(method=method)]
        case _, NameTerm(text="class"):
            return [_method_of(target, "__invoke")._replace(method=method)]
        case _, TextTerm(literal=str(action)):
            return [Handler(action=_dotted(action), method=method)]
    return [handler_in(target, method)]


def _dotted(action: str) -> str:
    return re.sub(r"[\\@]+", ".", action).strip(".")


def _method_of(controller: Term, method: str) -> Handler:
    if isinstance(controller, NameTerm) and isinstance(controller.owner, NameTerm):
        return Handler(controller.owner, f"{controller.owner.text}.{method}")
    return Handler(action=f"{_dotted(_literal(controller))}.{method}")


def _literal(term: Term | None) -> str:
    return (term.literal or "") if isinstance(term, TextTerm) else ""


def _resource(call: CallTerm) -> list[Handler | Mount]:
    given = [each.value for each in call.arguments if not each.key]
    if len(given) < 2:
        return []
    options = [it for each in given[2:] if isinstance(each, GroupTerm) for it in each.items]
    return _actions(CallTerm(call.extent, call.callee, [*call.arguments, *options]), _literal(given[0]), given[1])


def _resources(call: CallTerm) -> list[Handler | Mount]:
    """Several, in a map from each name to its controller."""
    listed = [it for each in call.arguments[:1] if isinstance(each.value, GroupTerm) for it in each.value.items]
    return [it for each in listed for it in _actions(call, each.label, each.value)]


def _actions(call: CallTerm, written: str, controller: Term) -> list[Handler | Mount]:
    """The resource `shop/posts.comments` is at `shop/posts/{post}/comments`."""
    folder, _, name = (written or "{resource}").rpartition("/")
    *parents, own = name.split(".")
    nesting = "".join(f"{each}/{_parameter(each)}/" for each in parents)
    is_shallow = call.argument(("shallow",)) is not None
    offered = [each for each in _ACTIONS if not call.name.startswith("api") or each not in ("create", "edit")]
    found: list[Handler | Mount] = []
    for action in chosen_actions(call, offered):
        method, suffix = _ACTIONS[action]
        is_nested = not (is_shallow and "{}" in suffix)
        path = f"{folder}/{nesting if is_nested else ''}{own}/{suffix.format(_parameter(own))}".strip("/")
        stem = _literal(call.argument(("names",))) or (name if is_nested else own)
        found.append(_method_of(controller, action)._replace(method=method, suffix=path, name=f"{stem}.{action}"))
    return found


def _parameter(resource: str) -> str:
    return "{" + singular(resource.replace("-", "_")) + "}"


def _grouping(call: CallTerm) -> Grouping:
    options = {each.label: each.value for each in _group_options(call)}
    controller = options.get("controller")
    owner = controller.owner if isinstance(controller, NameTerm) else None
    name = _literal(options.get("as") or options.get("name"))
    return Grouping(name, _dotted(_literal(options.get("namespace"))), owner if isinstance(owner, NameTerm) else None)


def _group_options(call: CallTerm) -> Iterator[Labelled]:
    """They are in a map, or in the calls before `group`."""
    if call.arguments and isinstance(given := call.arguments[0].value, GroupTerm):
        yield from given.items
    link = call.receiver
    while isinstance(link, CallTerm):
        yield from (Labelled(each.value, link.callee) for each in link.arguments[:1])
        link = link.receiver


def _file_of_routes(call: CallTerm) -> list[Handler | Mount]:
    """`group(base_path('routes/admin.php'))`, or `group(__DIR__ . '/admin.php')`."""
    given = [each.value for each in call.arguments[-1:] if not isinstance(each.value, ClosureTerm)]
    texts = (it for each in given for it in terms_in(each) if isinstance(it, TextTerm))
    files = [piece for each in texts for piece in each.pieces if isinstance(piece, str) and piece.endswith(".php")]
    return [Mount(given[0], file_ending="/" + each.lstrip("./")) for each in files]


def _api_prefix(index: Index, path: str) -> str:
    if not f"/{path}".endswith("/routes/api.php"):
        return ""
    start = index.paths.get(path.removesuffix("routes/api.php") + "bootstrap/app.php")
    given = _API_PREFIX.search(index.text(start.id)) if start else None
    return given[1] if given else "api"


_UNHANDLED = {"view": "GET", "inertia": "GET", "redirect": ANY_METHOD, "permanentRedirect": ANY_METHOD}
_RESOURCE_OPTIONS = ("only", "except", "shallow", "names")

LARAVEL = Framework(
    name="Laravel",
    languages=("php",),
    evidence=("Route::", "$router->"),
    is_telling=True,
    routes=(
        RouteForm(verbs() | {"any": ANY_METHOD}, _action, ANY_PATH, receiver=_ROUTER),
        RouteForm({"match": ANY_METHOD}, _action, ANY_PATH, receiver=_ROUTER, path_position=1),
        RouteForm(_UNHANDLED, lambda _call: [Handler()], ANY_PATH, receiver=_ROUTER),
        RouteForm(
            dict.fromkeys(("resource", "apiResource"), RESOURCE),
            _resource,
            None,
            receiver=_ROUTER,
            is_root=True,
            chained_options=_RESOURCE_OPTIONS,
        ),
        RouteForm(
            dict.fromkeys(("resources", "apiResources"), RESOURCE), _resources, None, receiver=_ROUTER, is_root=True
        ),
        RouteForm({"group": ANY_METHOD}, _file_of_routes, None, receiver=_ROUTER, is_root=True),
    ),
    prefixes=(
        PrefixForm(("prefix",), "chain"),
        PrefixForm(("group",), "arguments", is_labelled=True, grouping=_grouping),
    ),
    path_comes_first=True,
    path_labels=("prefix",),
    base_path=_api_prefix,
    base_is_a_default=True,
    name_options=("name",),
    spellings=quoted_name(
        r"""\b(?:route|to_route|redirectToRoute|\w*[sS]ignedRoute|assertRedirectToRoute|routeIs)\(\s*["']"""
    ),
    drops_last_slash=True,
)
