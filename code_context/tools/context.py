"""`get_context`: the code that a task needs, in one reply that fits its budget."""

from collections.abc import Iterable
from itertools import groupby

from code_context.analysis import context
from code_context.analysis.calls import Walk
from code_context.analysis.context import Neighbour, Reading, Relation
from code_context.errors import CodeContextError
from code_context.facts.kinds import CALLABLE_KINDS
from code_context.indexing.project import Snapshot
from code_context.languages.catalogue import conventions_of
from code_context.records import VectorLevel
from code_context.search.intent import without_task_verb
from code_context.search.previews import excerpt, long_doc, matching_lines
from code_context.search.query import parse_query
from code_context.search.ranking import Ranking
from code_context.store.index import SymbolRow
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, ProjectId, Query, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.notes import ShownNote
from code_context.tools.replies import CHARACTERS_PER_TOKEN, IndexAnswer, Record, clip, counted
from code_context.tools.search import NO_MATCH, ranker, wish_for_vectors
from code_context.tools.source import SourceLine
from code_context.tools.targets import Place
from code_context.workspace.notes import notes_bearing_on

# Shares of the budget. What one part leaves goes to the next.
_SOURCE, _NOTES, _TESTS = 0.88, 0.1, 0.05
_RELATED_TO_A_FLOW = 0.05
# The most that the first definition may take, and the second, and each after them.
_LARGEST = (0.25, 0.16, 0.1)
_FEW_READINGS = 3
_SHORTEST_EXCERPT = 400
_LINE_CHARACTERS = 200
_SIGNATURE_CHARACTERS = 110
_NOTE_CHARACTERS = 300
_FRAME_CHARACTERS = 160


class Code(Record):
    chunk_id: str
    path: str
    start_line: int
    end_line: int
    symbol: str | None
    is_whole: bool
    text: str  # Each line after its number, and "…" where some are left out.
    step: int | None  # Its place in a flow.
    called_from: str | None  # In a flow: the step and line that lead here.

    def render(self) -> str:
        step, symbol = f"{self.step}. " if self.step else "", f" {self.symbol}" if self.symbol else ""
        called = f" (from {self.called_from})" if self.called_from else ""
        whole = "" if self.is_whole else f"  in part; whole: {self.chunk_id}"
        return f"{step}{self.path}:{self.start_line}-{self.end_line}{symbol}{called}{whole}\n{self.text}\n"


class Related(Place):
    signature: str
    relation: Relation
    to: str | None  # A definition that is shown as source.
    is_certain: bool

    def render(self) -> str:
        relation = f"  ({'' if self.is_certain else 'possibly '}{self.relation} {self.to})" if self.to else ""
        return f"  {self.line} {self.signature}{relation}"


class Context(IndexAnswer):
    code: list[Code]
    related: list[Related]
    tests: list[Related]
    notes: list[ShownNote]
    notes_unavailable: str | None  # Why they could not be read.
    omitted: int
    vector_level: VectorLevel
    vector_note: str

    def body(self) -> list[str]:
        notes = [note.render(_NOTE_CHARACTERS) for note in self.notes]
        rows = [*(it.render() for it in self.code), *_listed("related", self.related), *_listed("tests", self.tests)]
        return rows + notes if rows or self.omitted else [NO_MATCH]

    def closing(self) -> list[str]:
        left = f"not shown: {counted(self.omitted, 'related definition')}; raise token_budget"
        unread = self.notes_unavailable and f"notes not read: {self.notes_unavailable}"
        return list(filter(None, [left if self.omitted else "", unread, *super().closing(), self.vector_note]))


def _listed(title: str, rows: list[Related]) -> list[str]:
    lines = [f"{title}:"] if rows else []
    for path, group in groupby(rows, lambda row: row.path):
        lines += [path, *(row.render() for row in group)]
    return lines


@tool()
def get_context(
    call: Call, project_id: ProjectId, task: Query, token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET
) -> Context:
    """The code that a task needs: main definitions whole, callers, callees, tests. "How does X flow": in call order."""
    query = parse_query(without_task_verb(task))
    rank = ranker(call, query)
    with call.open(project_id) as snapshot:
        ranking = rank(snapshot, None)
        walk = Walk(snapshot, context.WALKED_FILES, context.WALKED_SECONDS, over_http=query.asks_for_flow)
        wish_for_vectors(call, snapshot, query, ranking)
        note = ranking.similarity.note
        pack = _Pack(snapshot, ranking, token_budget * CHARACTERS_PER_TOKEN - _FRAME_CHARACTERS - len(note))
        choice = context.readings(walk, query, ranking)
        pack.read(choice.readings)
        try:
            notes, notes_unavailable = pack.notes(call), None
        except CodeContextError as error:
            notes, notes_unavailable = [], str(error)
        tests = [] if choice.is_complete else pack.name(context.tests(walk, pack.symbols, ranking), _TESTS)
        share = _RELATED_TO_A_FLOW if query.asks_for_flow else 1
        related = [] if choice.is_complete else pack.name(context.neighbours(walk, pack.symbols, ranking), share)
        return Context(
            code=pack.code,
            related=related,
            tests=tests,
            notes=notes,
            notes_unavailable=notes_unavailable,
            omitted=pack.omitted,
            vector_level=ranking.similarity.level,
            vector_note=note,
            pending_files=snapshot.pending_files,
        )


class _Pack:
    """Spends the budget, and remembers what it has shown, so that nothing comes twice."""

    def __init__(self, snapshot: Snapshot, ranking: Ranking, characters: int) -> None:
        self.code: list[Code] = []
        self.symbols: list[SymbolRow] = []
        self._snapshot, self._index, self._term_weights = snapshot, snapshot.index, ranking.term_weights
        self._whole = self._left = characters
        self._shown: set[tuple[int, int]] = set()  # File ids and lines.
        self._named: set[int] = set()
        self._whole_symbols: set[int] = set()  # Those of which no more is to be shown.
        self._left_out: set[int] = set()

    @property
    def omitted(self) -> int:
        return len(self._left_out - self._named)

    def read(self, readings: list[Reading]) -> None:
        steps = max((it.step or 0 for it in readings), default=0)
        for position, reading in enumerate(readings):
            room = int(self._left - (1 - _SOURCE) * self._whole)
            if reading.step:
                # Most steps are short, so each may take twice its share, and still leave room for the rest.
                most = 2 * room // (steps - reading.step + 2)
            elif self.code and room < _SHORTEST_EXCERPT:
                break
            else:
                share = _LARGEST[min(len(self.code), len(_LARGEST) - 1)]
                most = min(
                    room, max(int(share * self._whole), room // (len(readings) - position), 2 * _SHORTEST_EXCERPT)
                )
            # Long doc comments are worth their room only on the best definition, or on a few.
            with_doc = not reading.step and (not self.code or len(readings) <= _FEW_READINGS)
            if code := self._code(reading, most, with_doc):
                self._left -= len(code.render()) + 1
                self.code.append(code)
                if reading.symbol and reading.symbol.id not in self._named:
                    self.symbols.append(reading.symbol)
                    self._named.add(reading.symbol.id)
                if reading.symbol and (reading.step or reading.chunk.key == reading.symbol.key):
                    self._whole_symbols.add(reading.symbol.id)

    def notes(self, call: Call) -> list[ShownNote]:
        paths, room = {it.path for it in self.code}, min(self._left, _NOTES * self._whole)
        shown: list[ShownNote] = []
        for note in map(ShownNote.of, notes_bearing_on(call.services.workspace, self._snapshot, paths, self.symbols)):
            if (cost := len(note.render(_NOTE_CHARACTERS)) + 1) <= (room if shown else self._left):
                room, self._left = room - cost, self._left - cost
                shown.append(note)
        return shown

    def name(self, neighbours: Iterable[Neighbour], share: float) -> list[Related]:
        """Grouped by file, the best file first."""
        floor = max(0, self._left - share * self._whole)
        by_path: dict[str, list[Related]] = {}
        for symbol, relation, anchor, is_certain in neighbours:
            if symbol.id in self._named or (symbol.file_id, symbol.line) in self._shown:
                continue
            row = Related.of(
                self._snapshot,
                symbol,
                signature=clip(_qualified_signature(symbol), _SIGNATURE_CHARACTERS),
                relation=relation,
                to=anchor and anchor.qualified_name,
                is_certain=is_certain,
            )
            cost = len(row.render()) + 1 + (0 if row.path in by_path else len(row.path) + 1)
            if self._left - cost < floor:
                self._left_out.add(symbol.id)
                continue
            self._left -= cost
            self._named.add(symbol.id)
            by_path.setdefault(row.path, []).append(row)
        return [row for rows in by_path.values() for row in sorted(rows, key=lambda row: row.line)]

    def _code(self, reading: Reading, characters: int, with_doc: bool) -> Code | None:
        chunk, symbol, file_id = reading.chunk, reading.symbol, reading.chunk.file_id
        # Another part of a long definition may follow the first.
        unseen = sum((file_id, number) not in self._shown for number in range(chunk.start_line, chunk.end_line + 1))
        if 2 * unseen <= chunk.end_line - chunk.start_line or (symbol and symbol.id in self._whole_symbols):
            return None
        whole = symbol if symbol and symbol.id not in self._named else chunk
        code = Code(
            chunk_id=chunk_id(self._snapshot.project.id, whole.key),
            path=self._index.files[file_id].path,
            start_line=whole.start_line,
            end_line=whole.end_line,
            symbol=symbol.qualified_name if symbol else chunk.title or None,
            is_whole=False,
            text="",
            step=reading.step,
            called_from=reading.called_from,
        )
        source = dict(enumerate(self._index.lines(file_id)[whole.start_line - 1 : whole.end_line], whole.start_line))
        fresh = {number: line for number, line in source.items() if (file_id, number) not in self._shown}
        if not (lines := self._fitting(reading, fresh, characters - len(code.render()), with_doc)):
            return None
        self._shown.update((file_id, number) for number in lines)
        runs = groupby(source, lines.__contains__)
        code.text = "\n".join("\n".join(map(lines.__getitem__, run)) if is_shown else "…" for is_shown, run in runs)
        code.is_whole = len(lines) == len(source) and max(map(len, source.values())) <= _LINE_CHARACTERS
        return code

    def _fitting(self, reading: Reading, source: dict[int, str], characters: int, with_doc: bool) -> dict[int, str]:
        """The numbered lines to show: all if they fit, else the code around the definition's name and its matches."""
        chunk, symbol = reading.chunk, reading.symbol
        lines = {number: SourceLine(number, clip(line, _LINE_CHARACTERS)).render() for number, line in source.items()}
        if symbol and reading.passes_on_at:
            return {number: line for number, line in lines.items() if number in (symbol.line, *reading.passes_on_at)}
        if with_doc and sum(len(line) + 1 for line in lines.values()) <= characters:
            return lines
        quotes = conventions_of(self._index.files[chunk.file_id].language).code.docstring_quotes
        for number in long_doc(source, symbol.line, quotes) if symbol and symbol.line in source else ():
            if number != reading.line:
                lines.pop(number, None)
        if sum(len(line) + 1 for line in lines.values()) + len("…\n") <= characters:
            return lines
        matched = {number: source[number] for number in lines if chunk.start_line <= number <= chunk.end_line}
        heading = [symbol.line] if symbol and symbol.line in lines else []
        wanted = [*heading, *matching_lines(matched, self._term_weights, reading.line)] or [chunk.start_line]
        if not symbol or symbol.kind not in CALLABLE_KINDS:
            # A class's methods are definitions of their own.
            lines = {number: lines[number] for number in (*heading, *matched)}
        gaps = (len(wanted) + 2) * len("…\n")
        return {number: lines[number] for number in excerpt(lines, wanted, characters - gaps)}


def _qualified_signature(symbol: SymbolRow) -> str:
    _, name, rest = symbol.signature.partition(f"{symbol.name}(")
    if name and symbol.kind in CALLABLE_KINDS:
        return f"{symbol.qualified_name}({rest}"
    return f"{symbol.kind} {symbol.qualified_name}"
