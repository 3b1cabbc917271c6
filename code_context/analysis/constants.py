"""Work out the text of a term, through the constants, settings and locals that it names."""

from functools import lru_cache

from code_context.analysis.links import Links
from code_context.analysis.sketches import sketch_of
from code_context.facts.kinds import VARIABLE_KINDS
from code_context.facts.sketch import Assignment, CallTerm, GroupTerm, NameTerm, Sketch, Term, TextTerm
from code_context.indexing.project import Snapshot
from code_context.store.index import FileRow

# Literal text, and the terms whose text is known only when the program runs.
Pieces = list[str | Term]

_DEEPEST = 6
_MOST_PIECES = 40
_FILLS_RECEIVER = ("format", "formatted", "replace")
_FILLS_ARGUMENT = ("format", "Format", "Sprintf", "sprintf", "URL", "Uri", "URI")


class Constants:
    def __init__(self, snapshot: Snapshot, links: Links) -> None:
        self._snapshot, self._links = snapshot, links
        self._assignments = lru_cache(16)(self._read_assignments)
        self.lookups = 0  # How often the answer has depended on what a name is bound to, and so on other files.

    def pieces(self, file: FileRow, sketch: Sketch, term: Term, depth: int = 0) -> Pieces:
        if depth > _DEEPEST:
            return [term]
        if isinstance(term, TextTerm):
            parts = ([it] if isinstance(it, str) else self.pieces(file, sketch, it, depth + 1) for it in term.pieces)
            return [piece for part in parts for piece in part][:_MOST_PIECES]
        if isinstance(term, NameTerm) and (found := self.assigned(file, sketch, term)):
            pieces = self.pieces(*found, depth + 1)
            return pieces if not pieces or any(isinstance(each, str) for each in pieces) else [term]
        if isinstance(term, CallTerm):
            return self._made_by(file, sketch, term, depth)
        if isinstance(term, GroupTerm) and len(term.items) == 2:
            return self._operation(file, sketch, term, depth)
        return [term]

    def _made_by(self, file: FileRow, sketch: Sketch, call: CallTerm, depth: int) -> Pieces:
        """What a call fills in or wraps, with its placeholders left as they are."""
        sources = [call.receiver] if call.receiver and call.name in _FILLS_RECEIVER else []
        name = call.receiver.text if call.name == "parse" and isinstance(call.receiver, NameTerm) else call.name
        sources += [each.value for each in call.arguments[:1] if name in _FILLS_ARGUMENT]
        found = (self.pieces(file, sketch, each, depth + 1) for each in sources)
        return next((it for it in found if any(isinstance(piece, str) for piece in it)), [call])

    def choices(self, file: FileRow, sketch: Sketch, term: Term, depth: int = 0) -> list[Pieces]:
        """The text of each branch, if the term is a conditional expression."""
        if depth < _DEEPEST and isinstance(term, NameTerm) and (found := self.assigned(file, sketch, term)):
            return self.choices(*found, depth + 1)
        if depth < _DEEPEST and isinstance(term, GroupTerm) and len(term.items) == 3:
            first, second, third = (each.value for each in term.items)
            if branch := {b"?": second, b"if": first}.get(self._sign_between(file, first, second)):
                return [it for each in (branch, third) for it in self.choices(file, sketch, each, depth + 1)]
        return [self.pieces(file, sketch, term, depth)]

    def _sign_between(self, file: FileRow, left: Term, right: Term) -> bytes:
        return self._snapshot.index.utf8(file.id)[left.extent.end : right.extent.start].strip(b" \t\r\n()")

    def _operation(self, file: FileRow, sketch: Sketch, term: GroupTerm, depth: int) -> Pieces:
        left, right = (each.value for each in term.items)
        sign = self._sign_between(file, left, right)
        if sign in (b"||", b"??", b"or") and isinstance(right, TextTerm):  # A setting and its default.
            return self.pieces(file, sketch, right, depth + 1)
        if sign in (b"+", b"."):
            return [piece for each in (left, right) for piece in self.pieces(file, sketch, each, depth + 1)]
        return self.pieces(file, sketch, left, depth + 1) if sign == b"%" else [term]

    def assigned(self, file: FileRow, sketch: Sketch, name: NameTerm) -> tuple[FileRow, Sketch, Term] | None:
        """A symbol's first value, which is its default if it has others; or a local's latest."""
        return self._own_value(file, sketch, name) or self._entry(file, sketch, name)

    def _entry(self, file: FileRow, sketch: Sketch, name: NameTerm) -> tuple[FileRow, Sketch, Term] | None:
        """As in `PATHS.users`, where `PATHS` is a map."""
        holder = self.assigned(file, sketch, name.owner) if isinstance(name.owner, NameTerm) else None
        items = holder[2].items if holder and isinstance(holder[2], GroupTerm) else []
        return next(((holder[0], holder[1], it.value) for it in items if holder and it.label == name.text), None)

    def _own_value(self, file: FileRow, sketch: Sketch, name: NameTerm) -> tuple[FileRow, Sketch, Term] | None:
        index, self.lookups = self._snapshot.index, self.lookups + 1
        if symbol := self._links.meant_by(file.id, name.line, name.text):
            if symbol.kind not in VARIABLE_KINDS:
                return None
            home = index.files[symbol.file_id]
            home_sketch = sketch if home == file else sketch_of(self._snapshot, home)
            assignments = self._assignments(home_sketch).get(symbol.name, ())
            return next(((home, home_sketch, it.value) for it in assignments if symbol.line in it.extent.lines), None)
        holder = index.symbol_at(file.id, name.line)
        first_line = holder.start_line if holder else 0
        earlier = [it for it in self._assignments(sketch).get(name.text, ()) if it.extent.end <= name.start]
        if name.owner or not earlier or earlier[-1].extent.first_line < first_line:
            return None
        return file, sketch, earlier[-1].value

    def _read_assignments(self, sketch: Sketch) -> dict[str, list[Assignment]]:
        by_name: dict[str, list[Assignment]] = {}
        for each in sketch.assignments:
            if isinstance(each.target, NameTerm):
                by_name.setdefault(each.target.text, []).append(each)
        return by_name
