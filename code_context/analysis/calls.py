"""One step along the call graph, in either direction, within a budget of work."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from code_context import cancellation, limits
from code_context.analysis.links import Certainty, Link, Links, Reference, References
from code_context.analysis.local_flow import LocalFlow
from code_context.analysis.requests import Requests, answerer
from code_context.analysis.sketches import sketch_of
from code_context.facts.kinds import CALLABLE_KINDS, TYPE_KINDS, VARIABLE_KINDS
from code_context.facts.sketch import NameTerm, Term, free_names, terms_in
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import ALL_CONVENTIONS, conventions_of
from code_context.records import ROLE_ORDER
from code_context.store.index import FileRow, SymbolRow

# How one symbol leads to another. "value": it is passed on, to be called later. "override": it may run instead.
# "stored": a variable that is called was given this function. "route": a router was given this handler.
# "request": it is the handler of a route that is called over HTTP.
# "body": it is what a mapper's method or an rpc runs. "render": it renders or includes a template.
How = Literal["call", "value", "override", "stored", "route", "request", "body", "render"]
FileFilter = Callable[[FileRow], bool] | None

RUNNABLE_KINDS = CALLABLE_KINDS | {"prototype", "macro"}
# With more namesakes than this, a call on an unknown receiver says nothing about where it goes.
FEW_CANDIDATES = 3
# What else costs about as much as binding one name in one file.
_QUESTION_COST = 3
_BODY_COST = 4
_LINES_PER_FILE = 12
# How far a use is in doubt. LIKELY: it goes through a base method, the name is rare, or the receiver is named after
# the symbol's type, as in `self.storage.save()`. UNLIKELY: the receiver is named after a namesake's type.
CERTAIN, LIKELY, NAME_ONLY, UNLIKELY = range(4)
COMPOUND_NAME = re.compile(r"[a-z0-9](?:_[a-z]|[A-Z])|[A-Z]_[A-Z]")
_FEW_GUESSES = 10
_MOST_WRITES = 20
_MOST_OVERRIDES = 200
_MOST_ANCESTORS = 20
_ASSIGNMENT_LINES = 30
# Past these, telling guesses apart costs more than finding them did.
_MOST_NAMESAKES = 60
_MOST_READ_GUESSES = 1000
_RECEIVER_WORD = re.compile(rb"([A-Za-z][a-z]{2,}+)(?:\(\))?[?!]?(?:\.|->)$")
_SETS_ATTRIBUTE = re.compile(rb"\w+\.\w+ = ")
_CONSTRUCTOR_NAMES = frozenset(name for each in ALL_CONVENTIONS for name in each.code.constructor_names)


class WeighedUse(NamedTuple):
    reference: Reference
    through: SymbolRow | None = None  # The base method that it names, if not the symbol itself.
    doubt: int = 0


class Step(NamedTuple):
    """A neighbour in the call graph. `file_id` and `lines` are where the calls are written."""

    symbol: SymbolRow | None  # None for code outside any definition.
    file_id: int
    lines: tuple[int, ...]
    certainty: Certainty
    how: How
    through: SymbolRow | None = None
    doubt: int = 0


def is_constructor(symbol: SymbolRow) -> bool:
    return symbol.kind == "constructor" or symbol.name in _CONSTRUCTOR_NAMES


def doubt_of(certainty: Certainty) -> int:
    return CERTAIN if certainty == "resolved" else LIKELY


def is_test(file: FileRow) -> bool:
    return file.role == "test"


def is_not_test(file: FileRow) -> bool:
    return file.role != "test"


class Walk:
    """The budget counts files bound, not seconds, so a question has the same answer on any machine.

    Only where single files take far longer than they should does the time run out first, which spends the budget.
    """

    def __init__(
        self, snapshot: Snapshot, budget: int, seconds: float | None = None, *, over_http: bool = False
    ) -> None:
        index = snapshot.index
        self.snapshot, self.index, self.links = snapshot, index, Links.of(snapshot, seconds or limits.ANALYSIS_SECONDS)
        self._budget = budget
        self.requests, self._over_http = Requests(snapshot, self.links), over_http
        self.unexamined = 0  # Files that hold a name that was asked about, left out for lack of budget.
        self.symbol = functools.cache(index.symbol)
        self.symbols_in = functools.lru_cache(64)(index.symbols_in)
        self.lines = functools.lru_cache(64)(index.lines)
        self._encoded_lines = functools.lru_cache(64)(lambda file_id: index.utf8(file_id).split(b"\n"))
        self._overrides = functools.cache(self.links.overrides)
        self._stored_in = functools.cache(self._find_stored)

    @property
    def budget(self) -> int:
        return min(0, self._budget) if self.links.deadline.is_past else self._budget

    @budget.setter
    def budget(self, files: int) -> None:
        self._budget = files

    @property
    def is_complete(self) -> bool:
        return not self.unexamined and not self.requests.unexamined and not self.links.deadline.is_past

    def file_of(self, symbol: SymbolRow) -> FileRow:
        return self.index.files[symbol.file_id]

    def holder(self, symbol: SymbolRow) -> SymbolRow | None:
        return self.symbol(symbol.parent_id) if symbol.parent_id else None

    def place(self, file_id: int, line: int) -> tuple[int, str, int]:
        """A sort key that puts production code first."""
        file = self.index.files[file_id]
        return ROLE_ORDER[file.role], file.path, line

    def references(self, symbol: SymbolRow, keeps: FileFilter, most_files: int) -> References:
        """Paid for from the budget."""
        references = self.links.uses_of(symbol, keeps=keeps, most_files=max(0, min(most_files, self.budget)))
        self.budget -= references.examined + _QUESTION_COST
        self.unexamined += references.unexamined
        return references

    def uses(self, symbol: SymbolRow, keeps: FileFilter, most_files: int) -> list[WeighedUse]:
        return self.weighed(symbol, self.references(symbol, keeps, most_files))

    def weighed(
        self, symbol: SymbolRow, references: References, *, of_overrides: bool = False, misfits: bool = False
    ) -> list[WeighedUse]:
        """What may run or read a symbol: its own uses, and calls that name a method that it overrides."""
        uses = [WeighedUse(each) for each in references.found if each.certainty == "resolved"]
        possible = [each for each in references.found if each.certainty == "possible"]
        uses += self._guesses(symbol, possible + references.misfits if misfits else possible)
        if is_constructor(symbol):
            return uses  # A subclass's constructor need not agree with it.
        if dispatched := [it for it in references.inherited if self._may_dispatch(it.file_id, it.line, it.column)]:
            base = next(iter(self.links.overridden(symbol)), None)
            uses += [WeighedUse(each, base, LIKELY) for each in dispatched]
        if of_overrides:
            uses += [WeighedUse(each._replace(certainty="resolved")) for each in references.overriding]
        return uses

    def _guesses(self, symbol: SymbolRow, references: list[Reference]) -> Iterator[WeighedUse]:
        namesakes = self.index.symbols_named(symbol.name) if references else []
        # A plain word that is used everywhere, such as `items`, mostly means a library's.
        is_telling = COMPOUND_NAME.search(symbol.name) or (len(references) <= _FEW_GUESSES and symbol.name[:2] != "__")
        if len(namesakes) <= FEW_CANDIDATES and (is_telling or not references):
            yield from (WeighedUse(each, None, LIKELY) for each in references)
            return
        overrides = self._overrides(symbol) if len(namesakes) <= _MOST_NAMESAKES else []
        own = [_holder_name(it) for it in (symbol, *overrides)]
        others = {_holder_name(it) for it in namesakes if not is_test(self.file_of(it))}

        @functools.cache
        def doubt_of_word(word: str) -> int:
            if any(it.endswith(word) for it in own):
                return LIKELY
            return UNLIKELY if any(it.endswith(word) for it in others) else NAME_ONLY

        for each in references:
            if len(references) > _MOST_READ_GUESSES and is_test(self.index.files[each.file_id]):
                yield WeighedUse(each, None, NAME_ONLY)
                continue
            yield WeighedUse(each, None, doubt_of_word(self._receiver_word(each.file_id, each.line, each.column)))

    def callers(self, symbol: SymbolRow, keeps: FileFilter, most_files: int) -> list[Step]:
        """Production code first, and within it what is certain."""
        steps = [
            Step(self.owner(use), use.file_id, (use.line,), use.certainty, how, through, doubt)
            for use, through, doubt in self.uses(symbol, keeps, most_files)
            if (how := _how(use.kind, symbol)) and (how == "call" or not self.sets_attribute(use))
        ]
        for route in self.requests.handled_by(symbol) if self._over_http else ():
            for call in self.requests.callers(route, keeps):
                caller, doubt = self.index.symbol_at(call.file_id, call.line), doubt_of(call.certainty)
                steps.append(Step(caller, call.file_id, (call.line,), call.certainty, "request", doubt=doubt))
        return sorted(_merged(steps), key=self._caller_order)

    def renderers(self, file_id: int) -> list[Step]:
        """The views that render a template, and the templates that include it."""
        places = self.links.renderers(self.index.files[file_id])
        self.budget -= len(places)
        steps = [
            Step(self.index.symbol_at(asker, line), asker, (line,), "resolved", "render") for asker, line in places
        ]
        return sorted(_merged(steps), key=self._caller_order)

    def owner(self, use: Reference) -> SymbolRow | None:
        return self.symbol(use.owner_id) if use.owner_id else None

    def callees(self, symbol: SymbolRow) -> tuple[list[Step], list[str]]:
        """In the order written; and the names of calls that could go to too many places to follow."""
        steps: list[Step] = []
        unknown: list[str] = []
        self.budget -= _BODY_COST
        far, is_apart = self.links.far_bodies(symbol), self.links.stands_apart(symbol)
        for each in far:
            step = Step(each, symbol.file_id, (symbol.line,), "resolved", "body", symbol)
            steps.append(step if len(far) == 1 else step._replace(certainty="possible", doubt=LIKELY))
        for body in (each for each in self.bodies(symbol) if each not in far):
            self.budget -= (body.end_line - body.line) // _LINES_PER_FILE
            for link in self.links.uses_in(body):
                cancellation.check()
                if self.links.deadline.is_past:
                    break
                if is_apart and link.kind != "call":
                    continue  # The getters of every column would bury the rest.
                if link.certainty == "resolved" or link.candidates <= FEW_CANDIDATES:
                    steps += self._steps_from(body, link)
                elif link.kind == "call":
                    unknown.append(link.name)
            for call in self.requests.made_by(body) if self._over_http else ():
                if handler := answerer(self.index, call.route, call.method):
                    steps.append(
                        Step(
                            handler,
                            body.file_id,
                            (call.line,),
                            call.certainty,
                            "request",
                            doubt=doubt_of(call.certainty),
                        )
                    )
        return _merged(steps), list(dict.fromkeys(unknown))

    def bodies(self, symbol: SymbolRow) -> list[SymbolRow]:
        """The code that runs when a symbol is called: for a class, its own or its nearest base's constructors."""
        if symbol.kind not in TYPE_KINDS:
            return [symbol, *self.links.counterparts(symbol)]
        lineage = [symbol]
        for each in islice(lineage, _MOST_ANCESTORS):
            members = (it for it in self.symbols_in(each.file_id) if it.parent_id == each.id)
            if constructors := [it for it in members if is_constructor(it)]:
                return constructors
            lineage += [base for base in self.links.bases(each) if base not in lineage]
        return []

    def _steps_from(self, body: SymbolRow, link: Link) -> Iterator[Step]:
        # A getter and its setter, or a function and its stubs, are one callee.
        targets = {(it.file_id, it.qualified_name): it for it in map(self.symbol, reversed(link.target_ids))}
        for target in reversed(targets.values()):
            if link.line < body.line or link.kind == "decorator" or not (how := _how(link.kind, target)):
                continue
            step = Step(target, body.file_id, (link.line,), link.certainty, how)
            if link.certainty == "possible":
                yield from self._guessed_callee(body, link, step, target)
            elif target.kind in VARIABLE_KINDS:
                guess = step._replace(certainty="possible", how="stored", through=target, doubt=LIKELY)
                if how == "call":
                    yield from [guess._replace(symbol=it) for it in self._stored_in(target)] or [step]
            else:
                yield step
                yield from self._overriding_callees(link, step, target)

    def _guessed_callee(self, body: SymbolRow, link: Link, step: Step, target: SymbolRow) -> Iterator[Step]:
        # Production code does not call into tests or examples.
        if link.kind != "call" or ROLE_ORDER[self.file_of(target).role] > ROLE_ORDER[self.file_of(body).role]:
            return
        word = self._receiver_word(body.file_id, link.line, link.column)
        is_telling = link.candidates == 1 and COMPOUND_NAME.search(link.name)
        if is_telling or _holder_name(target).endswith(word):
            yield step._replace(doubt=LIKELY)
        elif "." in target.qualified_name or COMPOUND_NAME.search(link.name):
            yield step._replace(doubt=NAME_ONLY)

    def _overriding_callees(self, link: Link, step: Step, target: SymbolRow) -> Iterator[Step]:
        is_virtual = target.kind == "method" and not is_constructor(target)
        if is_virtual and self._may_dispatch(step.file_id, link.line, link.column):
            for override in self._overrides(target)[:_MOST_OVERRIDES]:
                if not is_test(self.file_of(override)) or override.file_id == step.file_id:
                    yield Step(override, step.file_id, step.lines, "possible", "override", target, LIKELY)

    def _find_stored(self, variable: SymbolRow) -> list[SymbolRow]:
        """The functions that are named where the variable's own file assigns it, or in the locals that feed that."""
        self.budget -= _BODY_COST
        if self.budget <= 0:
            return []
        sketch = sketch_of(self.snapshot, self.file_of(variable))
        assigning = [it for it in sketch.assignments if variable.name in _names_in(it.target)]
        links = self.links.uses_in_file(variable.file_id, {it.extent.first_line for it in assigning})
        writes = {it.line for it in links if it.kind == "write" and variable.id in it.target_ids} | {variable.line}
        fed = {variable.line}
        for each in [it for it in assigning if it.extent.first_line in writes][:_MOST_WRITES]:
            line, feeding = each.extent.first_line, [each]
            if function := self.function_at(variable.file_id, line):
                feeding += LocalFlow(sketch, range(function.line + 1, line)).feeding(free_names(each.value), line)
            fed.update(number for it in feeding for number in it.extent.lines[:_ASSIGNMENT_LINES])
        links = self.links.uses_in_file(variable.file_id, fed)
        named = [it.target_ids[0] for it in links if (it.kind, it.certainty) == ("value", "resolved")]
        return [it for it in map(self.symbol, dict.fromkeys(named)) if it.kind in RUNNABLE_KINDS]

    def function_at(self, file_id: int, line: int) -> SymbolRow | None:
        around = (it for it in reversed(self.symbols_in(file_id)) if it.start_line <= line <= it.end_line)
        return next((it for it in around if it.kind in CALLABLE_KINDS), None)

    def _may_dispatch(self, file_id: int, line: int, column: int) -> bool:
        """`super().save()` and `Base.save(self)` run the very method that they name."""
        base_receiver = conventions_of(self.index.files[file_id].language).code.base_receiver
        return not base_receiver.search(self._before(file_id, line, column).decode(errors="replace"))

    def sets_attribute(self, use: Reference) -> bool:
        """`save.alters_data = True` hands the function to nobody."""
        return bool(_SETS_ATTRIBUTE.match(self._encoded_lines(use.file_id)[use.line - 1], use.column))

    def _receiver_word(self, file_id: int, line: int, column: int) -> str:
        """The last word of what a member is taken from, or else something that ends no name."""
        match = _RECEIVER_WORD.search(self._before(file_id, line, column))
        return match[1].decode().lower() if match else "\0"

    def _before(self, file_id: int, line: int, column: int) -> bytes:
        return self._encoded_lines(file_id)[line - 1][max(0, column - 60) : column]

    def _caller_order(self, step: Step) -> tuple[object, ...]:
        role, *place = self.place(step.file_id, step.lines[0])
        return role, step.doubt, step.how != "call", *place


def _names_in(target: Term) -> set[str]:
    return {each.text for each in terms_in(target) if isinstance(each, NameTerm)}


def _holder_name(symbol: SymbolRow) -> str:
    return symbol.qualified_name.rpartition(".")[0].lower()


def _how(kind: str, target: SymbolRow) -> How | None:
    """None for a use that runs nothing, such as an import or a type's name."""
    if kind in ("call", "decorator") or (target.kind == "property" and kind in ("value", "write")):
        return "call"
    is_read = kind in ("value", "write") and target.kind in VARIABLE_KINDS
    return "value" if is_read or (kind == "value" and target.kind in RUNNABLE_KINDS) else None


def _merged(steps: Iterable[Step]) -> list[Step]:
    """One step for each neighbour: the surest way to it, with every line that leads there as surely."""
    groups: dict[object, list[Step]] = {}
    for step in steps:
        groups.setdefault((step.symbol and step.symbol.id, step.file_id), []).append(step)
    merged = []
    for group in groups.values():
        best = min(group, key=lambda it: (it.certainty != "resolved", it.doubt, it.how != "call"))
        lines = {line for it in group if (it.certainty, it.doubt) == (best.certainty, best.doubt) for line in it.lines}
        merged.append(best._replace(lines=tuple(sorted(lines))))
    return merged
