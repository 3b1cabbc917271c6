"""Rails' file of routes, where each block gives the calls in it a path, a module, a name and a resource."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from code_context import cancellation
from code_context.facts.sketch import CallTerm, ClosureTerm, Labelled, NameTerm, Sketch, Term, TextTerm
from code_context.frameworks.framework import ANY_METHOD, VERBS, Drawn, Handler, Mount, chosen_actions, words_in
from code_context.frameworks.naming import camel_case
from code_context.frameworks.plurals import plural, singular
from code_context.frameworks.prefixes import joined

_Level = Literal["plain", "resource", "collection", "member", "new", "nested"]

# Each action's method, level and path. Only `edit` shows in its route's name.
_ACTIONS: dict[str, tuple[str, _Level, str]] = {
    "index": ("GET", "collection", ""), "create": ("POST", "collection", ""), "new": ("GET", "new", ""),
    "edit": ("GET", "member", "edit"), "show": ("GET", "member", ""), "update": ("PATCH|PUT", "member", ""),
    "destroy": ("DELETE", "member", ""),
}  # fmt: skip
_BLOCKS: dict[str, _Level] = {"collection": "collection", "member": "member", "new": "new", "nested": "nested"}
_WORDS = re.compile(r"[\w/-]+")
_DEEPEST_CONCERN = 3


class _Resource(NamedTuple):
    path: str
    one: str  # The names of an item,
    many: str  # and of them all.
    parameter: str  # Empty if there is only one item.


class _Scope(NamedTuple):
    path: str = ""
    name: str = ""
    module: str = ""
    controller: str = ""
    action: str = ""
    level: _Level = "plain"
    resource: _Resource = _Resource("", "", "", "")
    is_shallow: bool = False
    shallow_path: str = ""  # What namespaces alone give, which is all that a shallow item keeps.
    shallow_name: str = ""
    concerns: int = 0  # How many are being drawn.

    def at(self, level: _Level) -> "_Scope":
        resource, base = self.resource, self
        if self.is_shallow and resource.parameter and level in ("member", "nested"):
            base = self._replace(path=self.shallow_path, name=self.shallow_name)
        item = {"member": f":{resource.parameter}", "nested": f":{resource.one}_{resource.parameter}"}.get(level, "")
        ending = "new" if level == "new" else item if resource.parameter else ""
        name = _named(base.name, resource.one) if level == "nested" else base.name
        return base._replace(path=joined(base.path, resource.path, ending), name=name, level=level)

    def nested(self) -> "_Scope":
        return self.at("nested") if self.level == "resource" else self

    def route_name(self, own: str) -> str:
        if self.level == "collection":
            return _named(own, self.name, self.resource.many)
        if self.level in ("member", "new"):
            return _named(own, "new" if self.level == "new" else "", self.name, self.resource.one)
        return _named(self.name, own)

    def handler(self, controller: str, action: str) -> Handler:
        whole = controller if controller.startswith("/") else f"{self.module}/{controller}"
        parts = [each for each in whole.split("/") if each]
        if not controller or not action.isidentifier():
            return Handler()
        written = f"{'.'.join(map(camel_case, parts))}Controller.{action}"
        return Handler(action=written, file_ending=f"/controllers/{'/'.join(parts)}_controller.rb")


def drawn_routes(sketch: Sketch, text_of: Callable[[Term], str]) -> Iterator[Drawn]:
    """A name belongs to the first path that takes it, and serves every method there."""
    drawing = _Drawing(sketch, text_of)
    found = list(drawing.block(None, _Scope()))
    paths: dict[str, str] = {}
    names: dict[str, str] = {}
    for each in found:
        if each.name and paths.setdefault(each.name, each.path) == each.path:
            names.setdefault(each.path, each.name)
    for each in found:
        is_kept = isinstance(each.target, Mount) or paths.get(each.name) == each.path
        yield each if is_kept else each._replace(name=names.get(each.path, ""))


def _named(*parts: str) -> str:
    return re.sub("[/-]", "_", "_".join(filter(None, (each.strip("/") for each in parts))))


class _Drawing:
    def __init__(self, sketch: Sketch, text_of: Callable[[Term], str]) -> None:
        self._text_of = text_of
        self._concerns: dict[str, CallTerm] = {}
        self._inside: dict[CallTerm | None, list[CallTerm]] = {}
        around: list[CallTerm] = []
        for call in sketch.calls:
            while around and around[-1].extent.end <= call.extent.start:
                around.pop()
            holder = around[-1] if around else None
            if not holder or call.extent.start >= holder.arguments[-1].value.extent.start:
                self._inside.setdefault(holder, []).append(call)
                if call.arguments and isinstance(call.arguments[-1].value, ClosureTerm):
                    around.append(call)

    def block(self, holder: CallTerm | None, scope: _Scope) -> Iterator[Drawn]:
        for call in self._inside.get(holder, ()):
            cancellation.check()
            yield from self.block(call, scope) if call.receiver else self._call(call, scope)

    def _call(self, call: CallTerm, scope: _Scope) -> Iterator[Drawn]:
        first = next(iter(self._plain(call)), "")
        if call.name in (*VERBS, "match"):
            yield from self._verb(call, scope)
        elif call.name in ("resource", "resources"):
            for name in self._plain(call):
                yield from self._resource(call, name, scope.nested())
        elif call.name == "root" and call.arguments:
            controller, _, action = (first or self._option(call, "to")).partition("#")
            name = _named(scope.name, self._option(call, "as", "root"))
            yield Drawn(call, "GET", scope.path or "/", name, scope.handler(controller, action))
        elif call.name == "namespace":
            yield from self.block(call, self._scoped(call, scope.nested(), first, first))
        elif call.name == "scope":
            yield from self.block(call, self._scoped(call, scope, "/".join(self._plain(call)), ""))
        elif call.name == "concern":
            self._concerns[first] = call
        elif call.name == "concerns":
            yield from self._concerned(self._plain(call), scope)
        elif call.name == "draw" and first:
            mount = Mount(call.arguments[0].value, f"/config/routes/{first}.rb")
            yield Drawn(call, ANY_METHOD, scope.path, scope.name and f"{scope.name}_", mount)
        elif call.name in _BLOCKS and scope.level == "resource":
            yield from self.block(call, scope.at(_BLOCKS[call.name]))
        elif call.name == "controller":
            yield from self.block(call, scope._replace(controller=first))
        else:
            yield from self.block(call, scope._replace(is_shallow=scope.is_shallow or call.name == "shallow"))

    def _scoped(self, call: CallTerm, scope: _Scope, path: str, namespace: str) -> _Scope:
        path, name = self._option(call, "path", path), self._option(call, "as", namespace)
        return scope._replace(
            path=joined(scope.path, path),
            name=_named(scope.name, name),
            module=f"{scope.module}/{self._option(call, 'module', namespace)}",
            controller=self._option(call, "controller", scope.controller),
            action=self._option(call, "action", scope.action),
            is_shallow=scope.is_shallow or call.argument(("shallow",)) is not None,
            shallow_path=joined(scope.shallow_path, self._option(call, "shallow_path", path)),
            shallow_name=_named(scope.shallow_name, self._option(call, "shallow_prefix", name)),
        )

    def _resource(self, call: CallTerm, name: str, scope: _Scope) -> Iterator[Drawn]:
        is_single, called, path = (
            call.name == "resource",
            self._option(call, "as", name),
            self._option(call, "path", name),
        )
        if is_single:
            resource = _Resource(path, called, called, "")
        else:
            one = singular(called)
            resource = _Resource(
                path, one, f"{called}_index" if one == called else called, self._option(call, "param", "id")
            )
        scope = scope._replace(
            module=f"{scope.module}/{self._option(call, 'module')}",
            controller=self._option(call, "controller", plural(name) if is_single else name),
            action="",
            level="resource",
            resource=resource,
            is_shallow=scope.is_shallow or call.argument(("shallow",)) is not None,
        )
        yield from self.block(call, scope)
        yield from self._concerned(words_in(listed) if (listed := call.argument(("concerns",))) else [], scope)
        for action in chosen_actions(call, [it for it in _ACTIONS if not (is_single and it == "index")]):
            method, level, ending = _ACTIONS[action]
            inner = scope.at(level)
            handler = scope.handler(scope.controller, action)
            yield Drawn(call, method, joined(inner.path, ending), inner.route_name(ending), handler)

    def _concerned(self, names: Sequence[str], scope: _Scope) -> Iterator[Drawn]:
        for name in names if scope.concerns < _DEEPEST_CONCERN else ():
            if concern := self._concerns.get(name):
                yield from self.block(concern, scope._replace(concerns=scope.concerns + 1))

    def _verb(self, call: CallTerm, scope: _Scope) -> Iterator[Drawn]:
        if scope.level == "resource":
            usual: _Level = "nested" if scope.resource.parameter else "member"
            scope = scope.at(_BLOCKS.get(self._option(call, "on"), usual))
        via = [it.upper() for each in call.arguments if each.label == "via" for it in words_in(each.value)]
        method = call.name.upper() if call.name != "match" else "|".join(via).replace("ALL", "") or ANY_METHOD
        for each in filter(_is_path, call.arguments):
            term = each.key or each.value
            written = self._text_of(term)
            word = written.strip("/") if _WORDS.fullmatch(written) else ""
            is_usual = word in _ACTIONS and word != "edit" and scope.level in ("collection", "member", "new")
            is_symbol = term.extent.end - term.extent.start == len(written) + 1
            path = joined(scope.path, self._option(call, "path", "" if is_usual and is_symbol else written))
            own = self._option(call, "as", "" if is_usual else word)
            name = scope.route_name(own) if own or is_usual or call.argument(("as",)) else ""
            target = each.value if each.key else call.argument(("to",))
            yield Drawn(call, method, path.rstrip("/") or "/", name, self._target(call, scope, target, word))

    def _target(self, call: CallTerm, scope: _Scope, target: Term | None, word: str) -> Handler:
        controller = self._option(call, "controller", scope.controller)
        if target is None:
            if action := self._option(call, "action", scope.action):
                return scope.handler(controller, action)
            folder, _, action = word.replace("-", "_").rpartition("/")  # `get "posts/drafts"` names both.
            return scope.handler(folder or controller, action)
        if not isinstance(target, TextTerm):
            return Handler(target)
        named, _, action = self._text_of(target).rpartition("#")
        return scope.handler(named or controller, action)

    def _plain(self, call: CallTerm) -> list[str]:
        given = (each.value for each in call.arguments if not each.key)
        return [self._text_of(each) for each in given if isinstance(each, TextTerm | NameTerm)]

    def _option(self, call: CallTerm, label: str, default: str = "") -> str:
        given = call.argument((label,))
        if given is None:
            return default
        return self._text_of(given) if isinstance(given, TextTerm | NameTerm) else ""


def _is_path(argument: Labelled) -> bool:
    """In `get "in" => "sessions#new"` it is a key, which its quotes tell from that of `:as => :login`."""
    key = argument.key
    if key is None:
        return isinstance(argument.value, TextTerm | NameTerm)
    return isinstance(key, TextTerm) and key.extent.end - key.extent.start != len(key.literal or "") + 1
