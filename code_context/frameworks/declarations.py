"""Read the routes that one file declares from its sketch, as far as that file alone can tell."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from code_context import cancellation
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS
from code_context.facts.sketch import (
    CallTerm,
    ClosureTerm,
    GroupTerm,
    Labelled,
    NameTerm,
    Sketch,
    Term,
    TextTerm,
    terms_in,
)
from code_context.frameworks.catalogue import FRAMEWORKS
from code_context.frameworks.framework import VERBS, Framework, Handler, Mount, PrefixForm, RouteForm
from code_context.store.index import SymbolRow

ROUTED_LANGUAGES = frozenset(language for each in FRAMEWORKS.values() for language in each.languages)
_HANDLER_CHARACTERS = 60
_LONGEST_PATH = 1000
_MOST_PATHS = 20
_MOST_HANDLER_NAMES = 20


class DeclaredRoute(NamedTuple):
    """A route, or a mount of other routes."""

    method: str
    path: str
    framework: str
    lines: range  # The declaration, with a handler that is written in place.
    receiver: str  # The router that it is declared on.
    handler: SymbolRow | None = None  # The one that it annotates.
    written: str = ""  # What stands for a handler or a mount that is defined elsewhere.
    names: Sequence[tuple[int, str]] = ()  # In that, each with its line.
    is_action: bool = False  # What is written is `Controller.method`.
    is_mount: bool = False
    file_ending: str = ""  # Of the mounted file's path.
    is_global: bool = False  # A mount of all the framework's routes in its package.
    name: str = ""  # By which code asks for its URL.


def frameworks_in(language: str, text: str) -> list[Framework]:
    """Those whose routes the text may declare. This is a quick look, which spares most files from being parsed."""
    return [
        each
        for each in FRAMEWORKS.values()
        if language in each.languages
        and any(word in text for word in each.evidence)
        and _outward_sign(each.name).search(text)
    ]


@cache
def _outward_sign(name: str) -> re.Pattern[str]:
    def sign(form: RouteForm) -> str:
        # A path soon follows, as a string, a symbol or a constant.
        path = rf"""(?:[^"'`]{{0,200}}?["'`:](?:{form.path.pattern})|\(\s*[\w.]*[A-Z_]{{3}})""" if form.path else ""
        return rf"(?:{'|'.join(form.methods)})\b{path}"

    return re.compile("|".join(map(sign, FRAMEWORKS[name].routes)))


def joined(*parts: str) -> str:
    path = ""
    for part in filter(None, (each.removeprefix("^").removesuffix("$") for each in parts)):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}"
    return (path or ("/" if parts else ""))[:_LONGEST_PATH]


class _Prefix(NamedTuple):
    end: int  # Where it stops holding.
    path: str
    resource: str = ""  # If it is a resource's: its name,
    collection: str = ""  # and the path without the part that picks one item.


class RouteReader:
    def __init__(
        self,
        frameworks: list[Framework],
        sketch: Sketch,
        source: bytes,
        symbols: list[SymbolRow],
        pieces: Callable[[Term], list[str | Term]],
    ) -> None:
        """`pieces` gives a term's text, as far as constants tell it."""
        self._frameworks, self._source, self._pieces = frameworks, source, pieces
        named = [(call.callee, call) for call in sketch.calls if isinstance(call.callee, NameTerm)]
        self._calls = sorted(named, key=lambda it: it[0].start)
        self._next_in_chain = {call.receiver: call for call in sketch.calls if isinstance(call.receiver, CallTerm)}
        self._assigned = {it.value: it.target.text for it in sketch.assignments if isinstance(it.target, NameTerm)}
        self._symbols = sorted(symbols, key=lambda it: it.line)
        self._open: list[_Prefix] = []  # Those around the call being read, each joined to the ones before it.
        self._classes: dict[int | None, list[str]] = {}
        self._variables: dict[str, str] = {}

    def read(self) -> Iterator[DeclaredRoute]:
        for name, call in self._calls:
            cancellation.check()
            while self._open and self._open[-1].end <= name.start:
                self._open.pop()
            forms = ((it, form) for it in self._frameworks for form in it.routes if name.text in form.methods)
            yield from next(filter(None, (self._routes(it, form, name, call) for it, form in forms)), ())
            # Frameworks of one shape agree on a prefix, which must count once.
            prefixes = {form: it for it in self._frameworks for form in it.prefixes if name.text in form.names}
            for form, framework in prefixes.items():
                self._note_prefix(framework, form, call)

    def _note_prefix(self, framework: Framework, form: PrefixForm, call: CallTerm) -> None:
        paths = self._paths(framework, call, is_labelled=form.is_labelled)
        path = paths[0] if paths else None
        if form.replaces_item is not None and self._open:
            around = self._open[-1]
            self._open.append(around._replace(end=call.extent.end, path=joined(around.collection, form.replaces_item)))
        elif form.covers == "variable":
            if variable := self._assigned.get(self._chain(call)[-1]):
                self._variables[variable] = joined(self._variables.get(_receiver_name(call), ""), path or "")
        elif path is None:
            return
        elif form.covers == "class":
            if holder := self._annotated(call, TYPE_KINDS):
                self._classes[holder.id] = [framework.class_prefix(each, holder.name) for each in paths]
        else:
            last = self._chain(call)[-1] if form.covers == "chain" else call
            whole = joined(self._open_path(), path)
            if form.item and isinstance(name := call.arguments[0].value, TextTerm) and name.literal:
                self._open.append(_Prefix(last.extent.end, joined(whole, form.item(name.literal)), name.literal, whole))
            else:
                self._open.append(_Prefix(last.extent.end, whole))

    def _open_path(self) -> str:
        return self._open[-1].path if self._open else ""

    def _routes(self, framework: Framework, form: RouteForm, name: NameTerm, call: CallTerm) -> list[DeclaredRoute]:
        if call.is_annotation != (form.targets is None) or not form.receiver.fullmatch(_receiver_name(call)):
            return []
        if form.stands_alone and not (call.arguments and self._stands_alone(form, call)):
            return []
        paths = [] if form.is_root else self._paths(framework, call)
        paths = [it for it in paths if form.path.match(it)] if form.path else paths or [""]
        return [route for path in paths for route in self._routes_at(path, framework, form, name, call)]

    def _routes_at(
        self, path: str, framework: Framework, form: RouteForm, name: NameTerm, call: CallTerm
    ) -> list[DeclaredRoute]:
        receiver, own_path = _receiver_name(call), path
        method, space, rest = path.partition(" ")
        if space and method.isupper() and method.lower() in VERBS:
            path = rest
        else:
            method = self._methods(framework, call) or form.methods[name.text]
        path = joined(self._open_path(), self._variables.get(receiver, ""), path)
        route = DeclaredRoute(method, path, framework.name, range(name.line, call.extent.last_line + 1), receiver)
        route = route._replace(name=self._name(framework, call))
        if form.targets:
            targets = form.targets(_with_literal_path(framework, call, own_path) if own_path or form.path else call)
            if targets == [Handler()] and self._open and self._open[-1].resource:
                targets = [Handler(action=framework.nested_action(self._open[-1].resource, own_path))]
            return [self._leading_to(framework, route, target) for target in targets]
        if not (handler := self._annotated(call, CALLABLE_KINDS)):
            return []
        prefixes = self._classes.get(handler.parent_id, [""])
        return [route._replace(handler=handler, path=joined(each, "" if path == "/" else path)) for each in prefixes]

    def _leading_to(self, framework: Framework, route: DeclaredRoute, target: Handler | Mount) -> DeclaredRoute:
        if isinstance(target, Mount):
            route = route._replace(is_mount=True, file_ending=target.file_ending, is_global=target.is_global)
        else:
            route = route._replace(method=target.method or route.method, path=joined(route.path, target.suffix))
            if target.action:
                return route._replace(written=target.action, is_action=True)
        if target.term is None:
            return route
        names = [(it.line, it.text) for it in terms_in(target.term, framework.factories) if isinstance(it, NameTerm)]
        return route._replace(written=self._written(target.term), names=names[:_MOST_HANDLER_NAMES])

    def _name(self, framework: Framework, call: CallTerm) -> str:
        chained = (
            it.arguments[0].value for it in self._chain(call)[1:] if it.name in framework.name_options and it.arguments
        )
        given = call.argument(framework.name_options) or next(chained, None)
        return (given.literal or "") if isinstance(given, TextTerm) else ""

    def _paths(self, framework: Framework, call: CallTerm, *, is_labelled: bool = False) -> list[str]:
        """A part that cannot be worked out is shown as it is written, in braces."""
        given = _path_term(framework, call, is_labelled=is_labelled)
        if given is None or isinstance(given, ClosureTerm):
            return []
        is_list = isinstance(given, GroupTerm) and self._source[given.extent.start] in b"[{("
        listed = [each.value for each in given.items] if isinstance(given, GroupTerm) and is_list else [given]
        # Only where nothing else could stand is a name that we know nothing of taken for a path.
        is_surely_path = (
            call.is_annotation or call.argument(framework.path_labels) is given or framework.path_comes_first
        )
        return [
            "".join(piece if isinstance(piece, str) else f"{{{self._written(piece)}}}" for piece in pieces)
            for pieces in map(self._pieces, listed[:_MOST_PATHS])
            if is_surely_path or any(isinstance(piece, str) for piece in pieces) or not pieces
        ]

    def _methods(self, framework: Framework, call: CallTerm) -> str:
        if not (options := framework.method_options):
            return ""
        listing = [each.value for each in call.arguments if each.label in options]
        listing += [each.value for link in self._chain(call) if link.name in options for each in link.arguments]
        words = [_word(term).lower().removeprefix("method") for each in listing for term in terms_in(each)]
        return "|".join(dict.fromkeys(word.upper() for word in words if word in VERBS))

    def _stands_alone(self, form: RouteForm, call: CallTerm) -> bool:
        if isinstance(call.arguments[-1].value, ClosureTerm):
            return True
        chain = self._chain(call)
        return chain[-1].is_statement and chain[-1].name in form.methods

    def _chain(self, call: CallTerm) -> list[CallTerm]:
        """A call, and those that are made on its result in turn. The limit on nesting bounds them."""
        chain = [call]
        while following := self._next_in_chain.get(chain[-1]):
            chain.append(following)
        return chain

    def _annotated(self, call: CallTerm, kinds: frozenset[str]) -> SymbolRow | None:
        """The definition whose name is the next after an annotation, if it is of such a kind."""
        first = bisect_left(self._symbols, call.extent.last_line, key=lambda it: it.line)
        if not call.is_annotation or first == len(self._symbols):
            return None
        last = bisect_right(self._symbols, self._symbols[first].line, key=lambda it: it.line)
        on_one_line = (self._symbols[position] for position in range(first, min(last, first + 3)))
        return next((it for it in on_one_line if it.kind in kinds), None)

    def _written(self, term: Term) -> str:
        start = term.extent.start
        text = self._source[start : min(term.extent.end, start + _LONGEST_PATH)].decode(errors="replace")
        return " ".join(text.split())[:_HANDLER_CHARACTERS]


def _path_term(framework: Framework, call: CallTerm, *, is_labelled: bool = False) -> Term | None:
    if (given := call.argument(framework.path_labels)) or not call.arguments:
        return given
    first = call.arguments[0]
    if isinstance(first.value, GroupTerm) and any(each.key for each in first.value.items):
        return next((it.value for it in first.value.items if it.label in framework.path_labels), None)
    if is_labelled:
        return None
    if first.key:  # A path may be the key of its handler, but no other label is one.
        return first.key if isinstance(first.key, TextTerm) else None
    return first.value


def _with_literal_path(framework: Framework, call: CallTerm, path: str) -> CallTerm:
    """So that a constant that stands for the path is not taken for the handler."""
    given = _path_term(framework, call)
    arguments = [
        Labelled(TextTerm(it.value.extent, [path]), it.key) if it.value is given else it for it in call.arguments
    ]
    return replace(call, arguments=arguments)


def _receiver_name(call: CallTerm) -> str:
    """The name at the start of a chain of calls: `router` in `this.router.with(auth).get(...)`."""
    receiver = call.receiver
    while isinstance(receiver, CallTerm):
        receiver = receiver.receiver or receiver.callee
    return receiver.text if isinstance(receiver, NameTerm) else ""


def _word(term: Term) -> str:
    if isinstance(term, TextTerm):
        return term.literal or ""
    return term.text if isinstance(term, NameTerm) else ""
