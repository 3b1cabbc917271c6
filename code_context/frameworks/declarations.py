"""Read the routes that one file declares from its sketch, as far as that file alone can tell."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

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
from code_context.frameworks.declared import DeclaredRoute
from code_context.frameworks.framework import (
    ANY_METHOD,
    VERBS,
    Framework,
    Grouping,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    words_in,
)
from code_context.frameworks.marks import Mark
from code_context.frameworks.prefixes import LONGEST_PATH, OpenPrefix, Prefixes, RouterVariable, joined, receiver_name
from code_context.frameworks.route_tables import unrolled
from code_context.store.index import SymbolRow

_HANDLER_CHARACTERS = 60
_MOST_PATHS = 20
_PATH_NAME = re.compile(r"(?:prefix|base|path|url|root)\W*$", re.IGNORECASE)
_MOST_HANDLER_NAMES = 20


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
        self._sketch = sketch
        rows = unrolled(sketch, {name for each in frameworks for form in each.routes for name in form.methods})
        calls = (each for call in sketch.calls for each in rows.get(call, [call]))
        named = [(call.callee, call) for call in calls if isinstance(call.callee, NameTerm)]
        self._calls = sorted(named, key=lambda it: it[0].start)
        self._next_in_chain = {call.receiver: call for call in sketch.calls if isinstance(call.receiver, CallTerm)}
        self._assigned = {it.value: it.target for it in sketch.assignments if isinstance(it.target, NameTerm)}
        self._symbols = sorted(symbols, key=lambda it: it.line)
        self._functions = [it for it in self._symbols if it.kind in CALLABLE_KINDS]
        self._prefixes = Prefixes()
        self._first_lines: dict[str, int] = {}  # Of each router, so that it is bound once.
        self._passed_to = {each.value: call for call in sketch.calls for each in call.arguments}
        passing, text = [it for it in frameworks if it.routers], source.decode(errors="replace")
        self._passing = passing[0] if passing else None
        self._routers = {name for each in passing if each.routers for name in each.routers.findall(text)}

    def read(self) -> Iterator[DeclaredRoute]:
        for framework in self._frameworks:
            for it in framework.reader(self._sketch, self._text_of) if framework.reader else ():
                lines = range(it.call.extent.first_line, it.call.extent.first_line + 1)
                route = self._leading_to(
                    framework, DeclaredRoute(it.method, it.path, framework.name, lines, ""), it.target
                )
                yield route._replace(name=it.name)
        yield from self._read_forms()
        for variable, router in self._prefixes.variables.items():
            if router.last_line == math.inf:  # Another file may import it, and declare routes on it.
                yield DeclaredRoute("", router.path, "", range(0), variable, name=router.name, is_router=True)

    def _read_forms(self) -> Iterator[DeclaredRoute]:
        for name, call in self._calls:
            cancellation.check()
            self._prefixes.move_to(name.start)
            # Frameworks of one shape agree on a prefix, which must count once.
            prefixes = {form: it for it in self._frameworks for form in it.prefixes if name.text in form.names}
            around = self._prefixes.path_of(receiver_name(call), name.line)
            for form in [it for it in prefixes if it.grouping]:  # A group also covers the file that it mounts.
                self._note_prefix(prefixes.pop(form), form, name, call, around)
            forms = ((it, form) for it in self._frameworks for form in it.routes if name.text in form.methods)
            found = next(filter(None, (self._routes(it, form, name, call) for it, form in forms)), [])
            yield from found or self._passed_on(name, call, is_prefix=bool(prefixes))
            yield from (self._mark(it, call) for it in self._frameworks if name.text in it.marks)
            for form, framework in prefixes.items():
                if not (found and form.covers == "chain"):
                    self._note_prefix(framework, form, name, call, around)
            if prefixes and self._passing and (taker := self._passed_to.get(self._chain(call)[-1])):
                yield self._mount_of(self._passing, taker.callee, self._prefixes.innermost.path)

    def _note_prefix(self, framework: Framework, form: PrefixForm, name: NameTerm, call: CallTerm, around: str) -> None:
        paths = self._paths(framework, call, is_labelled=form.is_labelled)
        whole, outer = joined(around, *paths[:1]), self._prefixes.innermost
        last = self._chain(call)[-1] if form.covers == "chain" else call
        prefix = OpenPrefix(name.start, last.extent.end, whole, grouping=outer.grouping)
        if form.covers == "variable":
            if variable := self._assigned.get(self._chain(call)[-1]):
                scope = math.inf if variable.owner else self._end_of_function(name.line)
                own = f"{self._text_of(call.arguments[0].value)}." if form.is_named and call.arguments else ""
                self._prefixes.variables[variable.text] = RouterVariable(name.start, scope, whole, own)
        elif form.grouping:
            self._prefixes.open(prefix._replace(grouping=_within(outer.grouping, form.grouping(call))))
        elif paths:
            self._prefixes.open(prefix)

    def _end_of_function(self, line: int) -> float:
        before = self._functions[: bisect_right(self._functions, line, key=lambda it: it.line)][-1:]
        return before[0].end_line if before and line <= before[0].end_line else math.inf

    def _passed_on(self, name: NameTerm, call: CallTerm, *, is_prefix: bool) -> list[DeclaredRoute]:
        """The function that is called may declare routes on a router that is its argument or its receiver."""
        if not self._passing or call.is_annotation:
            return []
        if is_prefix:  # As in `r.Route("/users", userRoutes)`.
            given = [each.value for each in call.arguments[1:] if isinstance(each.value, NameTerm)]
            path = joined(self._prefixes.path_of(receiver_name(call), name.line), *self._paths(self._passing, call)[:1])
            return [self._mount_of(self._passing, each, path) for each in given]
        passed = [each.value.text for each in call.arguments if isinstance(each.value, NameTerm)]
        is_chained = isinstance(call.receiver, CallTerm) and self._prefixes.innermost.start > call.extent.start
        for router in [*passed, receiver_name(call)]:
            if router in self._routers or self._prefixes.variable(router, name.line) or is_chained:
                return [self._mount_of(self._passing, name, self._prefixes.path_of(router, name.line))]
        return []

    def _mount_of(self, framework: Framework, function: Term, path: str) -> DeclaredRoute:
        names = [(function.line, function.text)] if isinstance(function, NameTerm) else []
        route = DeclaredRoute(ANY_METHOD, joined(path), framework.name, function.extent.lines, "", names=names)
        return route._replace(is_mount=True, mounts_a_function=True)

    def _mark(self, framework: Framework, call: CallTerm) -> DeclaredRoute:
        holder = self._annotated(call, TYPE_KINDS | CALLABLE_KINDS)
        texts = [(label, self._text_of(term)) for each in call.arguments for label, term in _options_in(each)]
        paths, methods = self._paths(framework, call), self._methods(framework, call)
        mark = Mark(call.name, call.extent.lines, holder, paths, methods, texts)
        return DeclaredRoute("", "", framework.name, mark.lines, "", mark=mark)

    def _routes(self, framework: Framework, form: RouteForm, name: NameTerm, call: CallTerm) -> list[DeclaredRoute]:
        if call.is_annotation != (form.targets is None) or not form.receiver.fullmatch(receiver_name(call)):
            return []
        if form.follows and not _follows(call, form.follows):
            return []
        if form.stands_alone and not (call.arguments and self._stands_alone(form, call)):
            return []
        paths = [] if form.is_root else self._paths(framework, call, form.path_position)
        paths = [it for it in paths if form.path.match(it)] if form.path else paths or [""]
        return [route for path in paths for route in self._routes_at(path, framework, form, name, call)]

    def _routes_at(
        self, path: str, framework: Framework, form: RouteForm, name: NameTerm, call: CallTerm
    ) -> list[DeclaredRoute]:
        receiver, own_path = receiver_name(call), path
        method, space, rest = path.partition(" ")
        if space and method.isupper() and method.lower() in VERBS:
            path = rest
        else:
            method = self._methods(framework, call) or form.methods[name.text]
        path = joined(self._prefixes.path_of(receiver, name.line), path)
        route = DeclaredRoute(method, path, framework.name, range(name.line, call.extent.last_line + 1), receiver)
        router, own_name = self._prefixes.variable(receiver, name.line), self._name(framework, call)
        route = route._replace(name=own_name and self._prefixes.innermost.grouping.name + own_name)
        if router:
            route = route._replace(router_path=router.path, router_name=router.name)
        elif isinstance(call.receiver, NameTerm) and any(it.covers == "variable" for it in framework.prefixes):
            route = route._replace(router=(self._first_lines.setdefault(receiver, call.receiver.line), receiver))
        if form.targets:
            given = self._with_options(form, call)
            if own_path or form.path:
                given = _with_literal_path(_path_term(framework, call, form.path_position), given, own_path)
            targets = form.targets(given)
            return [self._leading_to(framework, route, target) for target in targets]
        handler = self._annotated(call, CALLABLE_KINDS) or self._annotated(call, TYPE_KINDS)
        if handler and handler.kind in TYPE_KINDS:  # It has a method for each verb.
            route = route._replace(method=ANY_METHOD)
        return [route._replace(handler=handler, path=path)] if handler else []

    def _leading_to(self, framework: Framework, route: DeclaredRoute, target: Handler | Mount) -> DeclaredRoute:
        grouping = self._prefixes.innermost.grouping
        if isinstance(target, Mount):
            route = route._replace(is_mount=True, file_ending=target.file_ending)
            route = route._replace(name=grouping.name)
        else:
            target = _in_group(target, grouping)
            route = route._replace(method=target.method or route.method, path=joined(route.path, target.suffix))
            route = route._replace(written=target.action, is_action=bool(target.action), file_ending=target.file_ending)
            route = route._replace(name=grouping.name + target.name if target.name else route.name)
        if target.term is None:
            return route
        names = [(it.line, it.text) for it in terms_in(target.term, framework.factories) if isinstance(it, NameTerm)]
        return route._replace(written=route.written or self._written(target.term), names=names[:_MOST_HANDLER_NAMES])

    def _name(self, framework: Framework, call: CallTerm) -> str:
        chained = (
            it.arguments[0].value for it in self._chain(call)[1:] if it.name in framework.name_options and it.arguments
        )
        given = call.argument(framework.name_options) or next(chained, None)
        return (given.literal or "") if isinstance(given, TextTerm) else ""

    def _paths(
        self, framework: Framework, call: CallTerm, position: int = 0, *, is_labelled: bool = False
    ) -> list[str]:
        """A part that cannot be worked out is shown as it is written, in braces."""
        given = _path_term(framework, call, position, is_labelled=is_labelled)
        if given is None or isinstance(given, ClosureTerm):
            return []
        is_list = isinstance(given, GroupTerm) and self._source[given.extent.start] in b"[{("
        listed = [each.value for each in given.items] if isinstance(given, GroupTerm) and is_list else [given]
        # Only where nothing else could stand is a name that we know nothing of taken for a path.
        is_surely_path = (
            call.is_annotation or call.argument(framework.path_labels) is given or framework.path_comes_first
        )
        is_surely_path = is_surely_path or bool(_PATH_NAME.search(self._written(given)))
        return [
            self._text(pieces)
            for pieces in map(self._pieces, listed[:_MOST_PATHS])
            if is_surely_path or any(isinstance(piece, str) for piece in pieces) or not pieces
        ]

    def _text_of(self, term: Term) -> str:
        return self._text(self._pieces(term))

    def _text(self, pieces: list[str | Term]) -> str:
        return "".join(piece if isinstance(piece, str) else self._unknown(piece) for piece in pieces)

    def _unknown(self, term: Term) -> str:
        """Braces or a slash inside it would make it more than one part of a path."""
        written = self._written(term.callee) + "()" if isinstance(term, CallTerm) else self._written(term)
        return "{" + re.sub("[{}/]", "", written) + "}"

    def _with_options(self, form: RouteForm, call: CallTerm) -> CallTerm:
        chained = (it for it in self._chain(call)[1:] if it.name in form.chained_options)
        options = [
            Labelled(it.arguments[0].value if len(it.arguments) == 1 else GroupTerm(it.extent, it.arguments), it.callee)
            for it in chained
        ]
        return CallTerm(call.extent, call.callee, [*call.arguments, *options]) if options else call

    def _methods(self, framework: Framework, call: CallTerm) -> str:
        if not (options := framework.method_options):
            return ""
        listing = [each.value for each in call.arguments if each.label in options]
        listing += [each.value for link in self._chain(call) if link.name in options for each in link.arguments]
        words = [word.lower().removeprefix("method") for each in listing for word in words_in(each)]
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
        text = self._source[start : min(term.extent.end, start + LONGEST_PATH)].decode(errors="replace")
        return " ".join(text.split())[:_HANDLER_CHARACTERS]


def _path_term(framework: Framework, call: CallTerm, position: int, *, is_labelled: bool = False) -> Term | None:
    if (given := call.argument(framework.path_labels)) or len(call.arguments) <= position:
        return given
    first = call.arguments[position]
    if isinstance(first.value, GroupTerm) and any(each.key for each in first.value.items):
        return next((it.value for it in first.value.items if it.label in framework.path_labels), None)
    if is_labelled:
        return None
    if first.key:  # A path may be the key of its handler, but no other label is one.
        return first.key if isinstance(first.key, TextTerm) else None
    return first.value


def _with_literal_path(given: Term | None, call: CallTerm, path: str) -> CallTerm:
    """So that a constant that stands for the path is not taken for the handler."""
    arguments = [
        Labelled(TextTerm(it.value.extent, [path]), it.key) if it.value is given else it for it in call.arguments
    ]
    return replace(call, arguments=arguments)


def _options_in(argument: Labelled, label: str = "") -> Iterator[tuple[str, Term]]:
    """The items of a map or of a list, each under the nearest label."""
    label, term = argument.label or label, argument.value
    if isinstance(term, GroupTerm) and term.items and (label or any(each.key for each in term.items)):
        yield from (found for each in term.items for found in _options_in(each, label))
    else:
        yield label, term


def _follows(call: CallTerm, name: str) -> bool:
    link = call.receiver
    while isinstance(link, CallTerm) and link.name != name:
        link = link.receiver
    return isinstance(link, CallTerm)


def _within(outer: Grouping, inner: Grouping) -> Grouping:
    namespace = ".".join(filter(None, (outer.namespace, inner.namespace)))
    return Grouping(outer.name + inner.name, namespace, inner.controller or outer.controller)


def _in_group(target: Handler, grouping: Grouping) -> Handler:
    """An action that a string names is one of the group's controller, or in its namespace."""
    if target.term or not target.action:
        return target
    if grouping.controller and "." not in target.action:
        return target._replace(term=grouping.controller, action=f"{grouping.controller.text}.{target.action}")
    return target._replace(action=".".join(filter(None, (grouping.namespace, target.action))))
