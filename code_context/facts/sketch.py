"""A file's calls and assignments as they are written, alike in every language.

The stored facts keep what a name means and drop the rest. A sketch keeps the rest: literal strings, labelled
arguments, and the names of locals. Few questions need it, so it is read from the text when one does, and not stored.
"""

from collections.abc import Container, Iterator, Sequence

from msgspec import Struct


class Extent(Struct, frozen=True, gc=False):
    start: int  # In bytes of the file's UTF-8 text.
    end: int
    first_line: int
    last_line: int

    @property
    def lines(self) -> range:
        return range(self.first_line, self.last_line + 1)


class NameTerm(Struct, eq=False, gc=False):
    """A name, or with an owner a member. Its extent is the whole of `a.b`, and `start` and `line` are those of `b`."""

    extent: Extent
    text: str
    start: int
    line: int
    owner: "Term | None"


class TextTerm(Struct, eq=False, gc=False):
    """A string or a symbol, with whatever is interpolated into it or added to it."""

    extent: Extent
    pieces: "list[str | Term]"

    @property
    def literal(self) -> str | None:
        """None if a part is known only when the program runs."""
        fixed = [piece for piece in self.pieces if isinstance(piece, str)]
        return "".join(fixed) if len(fixed) == len(self.pieces) else None


class Labelled(Struct, eq=False, gc=False):
    """An argument or an element, with the keyword or the key that it stands under, if any."""

    value: "Term"
    key: "Term | None" = None

    @property
    def label(self) -> str:
        if isinstance(self.key, TextTerm):
            return self.key.literal or ""
        return self.key.text if isinstance(self.key, NameTerm) else ""


class CallTerm(Struct, eq=False, gc=False):
    """A call, a construction or an annotation. A block that follows a call is its last argument."""

    extent: Extent
    callee: "Term"
    arguments: list[Labelled]
    is_annotation: bool = False
    is_statement: bool = False  # Nothing takes its result.

    @property
    def name(self) -> str:
        return self.callee.text if isinstance(self.callee, NameTerm) else ""

    @property
    def receiver(self) -> "Term | None":
        return self.callee.owner if isinstance(self.callee, NameTerm) else None

    def argument(self, labels: Container[str]) -> "Term | None":
        return next((each.value for each in self.arguments if each.label in labels), None)


class ClosureTerm(Struct, eq=False, gc=False):
    """A function or a block that is written in place. Its calls are among the sketch's."""

    extent: Extent


class GroupTerm(Struct, eq=False, gc=False):
    """A list or a map, or else an expression of some other kind, with the terms in it."""

    extent: Extent
    items: list[Labelled]


Term = NameTerm | TextTerm | CallTerm | ClosureTerm | GroupTerm


class Assignment(Struct, eq=False, gc=False):
    """Also a declaration with a value, and the head of a loop."""

    extent: Extent
    target: Term
    value: Term


class Sketch(Struct, eq=False, gc=False):
    """Each is in the order of the file."""

    calls: Sequence[CallTerm] = ()
    assignments: Sequence[Assignment] = ()
    test_code: Sequence[Extent] = ()  # Where the language lets tests stand in a production file.


def terms_in(term: Term, opaque_calls: Container[str] = ()) -> Iterator[Term]:
    """A term and all that it is made of, in the order written, but for the arguments of calls of these names."""
    waiting = [(term, False)]
    while waiting:
        term, is_due = waiting.pop()
        if is_due:
            yield term
        elif isinstance(term, NameTerm) and term.owner:
            waiting += [(term, True), (term.owner, False)]
        else:
            yield term
            waiting += [(part, False) for part in reversed(_parts(term, opaque_calls))]


def free_names(term: Term) -> set[str]:
    """The names in a term that are neither members nor labels."""
    return {each.text for each in terms_in(term) if isinstance(each, NameTerm) and not each.owner}


def targets_of(assignment: Assignment) -> set[str]:
    """The variables that it gives a value. `self.a = 1` gives none."""
    target = assignment.target
    parts = [each.value for each in target.items] if isinstance(target, GroupTerm) else [target]
    return {name for each in parts if not (isinstance(each, NameTerm) and each.owner) for name in free_names(each)}


def _parts(term: Term, opaque_calls: Container[str]) -> list[Term]:
    if isinstance(term, CallTerm):
        return [term.callee] if term.name in opaque_calls else [term.callee, *(it.value for it in term.arguments)]
    if isinstance(term, GroupTerm):
        return [each.value for each in term.items]
    if isinstance(term, TextTerm):
        return [piece for piece in term.pieces if not isinstance(piece, str)]
    return []
