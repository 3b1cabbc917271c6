"""The record that stands for one web framework: the calls that declare its routes, and their shared prefixes."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from code_context.facts.sketch import CallTerm, ClosureTerm, GroupTerm, NameTerm, Sketch, Term, TextTerm, terms_in
from code_context.frameworks.marks import FamilyRoute, MarkedCode, MarkedRoute
from code_context.store.index import Index, SymbolRow

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
ANY_METHOD = "ANY"
RESOURCE = "RESOURCE"  # In place of a method, for a declaration that makes a whole family of routes.

# How a path starts.
ROOTED, ANY_PATH = re.compile("[/*]"), re.compile("")


class Handler(NamedTuple):
    """What a route leads to. With neither a term nor an action, it is written in place."""

    term: Term | None = None
    action: str = ""  # `Controller.method`, where a string names it. The term is then that of the class.
    method: str = ""  # If it answers only one of the route's.
    suffix: str = ""  # What it adds to the route's path, if that declares a family of routes.
    name: str = ""  # By which code asks for its URL, in such a family.
    file_ending: str = ""  # Of the path of the controller's file, where a convention gives it.


class Grouping(NamedTuple):
    """What a group gives its routes, besides a path."""

    name: str = ""  # It stands before theirs.
    namespace: str = ""  # Of the controllers that strings name.
    controller: NameTerm | None = None  # Of the actions that name none.


class Mount(NamedTuple):
    """Other routes, which get this one's path as their prefix."""

    term: Term
    file_ending: str = ""  # Of the path of their file, where a string names it.


class Drawn(NamedTuple):
    """A route or a mount that a framework's own reader found."""

    call: CallTerm
    method: str
    path: str
    name: str
    target: Handler | Mount


class Named(NamedTuple):
    """What code can know a route by, besides its path."""

    name: str
    handler_path: str  # That of the route's own file, if it has no handler.
    handler_name: str


class Spelling(NamedTuple):
    """One way to ask for a route's URL. `before`, `after` and `files` are regular expressions."""

    word: str
    before: str
    after: str = "[\"']"
    files: str = ""  # It holds only in those whose path has this.
    near: str = ""  # A text that must stand close to it.
    is_sure: bool = True
    is_shared: bool = True  # It stands for every route of that name.


Targets = Callable[[CallTerm], list[Handler | Mount]]


@dataclass(frozen=True, slots=True)
class RouteForm:
    methods: Mapping[str, str]  # By the name that is called, the method that it declares unless it is told others.
    targets: Targets | None  # None for an annotation, which stands on its handler.
    path: re.Pattern[str] | None  # None if the path may be left out.
    receiver: re.Pattern[str] = re.compile(".*")  # Matches the whole of the name that it is called on, or of "".
    stands_alone: bool = False  # An HTTP client is called alike, but for its result.
    is_root: bool = False  # It takes no path, so a string among its arguments is something else.
    path_position: int = 0
    follows: str = ""  # It must be chained to a call of this name, which gives it its path.
    sign: str = ""  # A regular expression that finds it in a file's text, if its name alone is too common.
    chained_options: tuple[str, ...] = ()  # `targets` gets the calls of these names after it as labelled arguments.


@dataclass(frozen=True, slots=True)
class PrefixForm:
    names: tuple[str, ...]
    # Routes declared on the variable that is given the result; inside the call; or there and in the calls that are
    # chained to it.
    covers: Literal["variable", "arguments", "chain"]
    is_labelled: bool = False  # Its first argument is something else.
    is_named: bool = False  # Its first argument and a dot stand before the names of its routes.
    grouping: Callable[[CallTerm], Grouping] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Framework:
    name: str
    languages: tuple[str, ...]
    evidence: tuple[str, ...]  # A file that holds none of these strings declares no route.
    is_telling: bool  # Its routes show that a project uses it, since no other framework's look alike.
    routes: tuple[RouteForm, ...]
    prefixes: tuple[PrefixForm, ...] = ()
    path_comes_first: bool = False  # Whatever a route's first argument is, it is its path.
    path_labels: tuple[str, ...] = ()  # Of the arguments, or the keys of a map among them, that can give a path.
    method_options: tuple[str, ...] = ()  # The arguments, or the calls chained to a route, that list its methods.
    factories: tuple[str, ...] = ()  # They make a handler of their receiver, and their arguments are options.
    # Finds the names that are declared as routers. A function that is passed one declares its routes there. An empty
    # name stands for the receiver that calls have without naming it.
    routers: re.Pattern[str] | None = None
    marks: tuple[str, ...] = ()  # The annotations and calls of which `marked_routes` makes routes.
    marked_routes: Callable[[MarkedCode], Iterable[MarkedRoute]] | None = None
    ignores_case: bool = False  # In a URL.
    # Given the path of a file of routes, the prefix that the project's settings or the framework's defaults give it.
    base_path: Callable[[Index, str], str] = lambda _index, _path: ""
    base_is_a_default: bool = False  # A file that is mounted does not get it.
    drops_last_slash: bool = False  # Of a route's path.
    takes_format: bool = False  # A URL may end in one, such as `.json`.
    mount_replaces_prefix: bool = False  # A router loses its own prefix where it is mounted with one.
    places: re.Pattern[str] | None = None  # Finds the paths of files that hold its routes without any evidence.
    # In place of `routes`, where they are a language of their own. It is given a way to work out a term's text.
    reader: Callable[[Sketch, Callable[[Term], str]], Iterable[Drawn]] | None = None
    # The routes of a `RESOURCE`, given its class, its name and the text of the file that declares it.
    members: Callable[[MarkedCode, SymbolRow, str, str], Iterable[FamilyRoute]] | None = None
    is_named_after_handler: bool = False  # Unless a route is given a name.
    name_options: tuple[str, ...] = ()  # The arguments, or the calls chained to a route, that give it a name.
    spellings: Callable[[Named], list[Spelling]] | None = None


def verbs(spell: Callable[[str], str] = str.lower) -> dict[str, str]:
    """For `RouteForm.methods`, where each method has a name of its own."""
    return {spell(verb): verb.upper() for verb in VERBS}


def quoted_name(before: str) -> Callable[[Named], list[Spelling]]:
    """For `Framework.spellings`. A name of several words may also be passed on to such a call from elsewhere."""

    def spellings(route: Named) -> list[Spelling]:
        sure = [Spelling(route.name, before)] if route.name else []
        loose = Spelling(route.name, r"""(?<!name[(=])["'](?:[\w-]+:)*""", is_sure=False)
        return [*sure, loose] if "." in route.name else sure

    return spellings


def handler_arguments(call: CallTerm, labels: tuple[str, ...] = ()) -> list[Term]:
    """The arguments that are neither the path nor options."""
    given = [each.value for each in call.arguments if each.key is None or each.label in labels]
    return [each for each in given if not isinstance(each, TextTerm) and not _is_options(each)]


def words_in(term: Term) -> list[str]:
    """The literal strings and the names in a term."""
    found = (it for it in terms_in(term) if isinstance(it, TextTerm | NameTerm))
    return [(it.literal or "") if isinstance(it, TextTerm) else it.text for it in found]


def chosen_actions(call: CallTerm, actions: Iterable[str]) -> list[str]:
    """Those of a resource's actions that its `only` and `except` leave."""
    listed = {each.label: words_in(each.value) for each in call.arguments}
    return [it for it in actions if it in listed.get("only", {it}) and it not in listed.get("except", ())]


def handler_in(term: Term, method: str = "") -> Handler:
    return Handler(None if isinstance(term, ClosureTerm) else term, method=method)


def last_handler(call: CallTerm) -> list[Handler | Mount]:
    """Middleware comes before it."""
    return [handler_in(each) for each in handler_arguments(call)[-1:]]


def first_handler(*labels: str) -> Targets:
    """Options come after it, and it may have one of these labels."""
    return lambda call: [handler_in(each) for each in handler_arguments(call, labels)[:1]]


def last_mounted(call: CallTerm) -> list[Handler | Mount]:
    return [Mount(each) for each in handler_arguments(call)[-1:]]


def block_handler(call: CallTerm) -> list[Handler | Mount]:
    return [Handler()] if call.arguments and isinstance(call.arguments[-1].value, ClosureTerm) else []


def _is_options(term: Term) -> bool:
    """A map, or a literal without a name in it."""
    return isinstance(term, GroupTerm) and all(each.key for each in term.items)
