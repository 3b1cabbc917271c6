"""Record, recall and delete notes, so that what one agent learned reaches the next."""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from code_context import limits
from code_context.errors import InvalidArgument, NotFound
from code_context.indexing.project import Snapshot
from code_context.tools.arguments import (
    DEFAULT_TOKEN_BUDGET,
    Cursor,
    Limit,
    Name,
    ProjectId,
    Query,
    TokenBudget,
    relative_path,
)
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import IndexAnswer, PagedAnswer, Record, Result, clip, listing, moment, paginate
from code_context.tools.targets import one_symbol, path_in
from code_context.workspace import notes
from code_context.workspace.evidence import checked_evidence
from code_context.workspace.notes import AnchorState, Note, Notebook
from code_context.workspace.stores.notes import Anchor, NoteKind

_LATEST = 10
_ANCHORS_SHOWN = 12
_HUBS_SHOWN = 5
_FLAGS = {"current": "", "moved": " (moved here)", "changed": " (CHANGED since)", "gone": " (GONE)"}


class ShownAnchor(Record):
    path: str
    symbol: str | None
    state: AnchorState

    @property
    def place(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path


class ShownEvidence(Record):
    commit: str
    files: list[str]
    validation: str
    validated_at: str

    def render(self) -> str:
        return f"commit {self.commit[:10]} changed {listing(self.files, 5)}; {self.validation} passed"


class ShownNote(Record):
    note_id: int
    kind: NoteKind
    text: str
    created_at: str
    stale: bool  # Some of its code has changed or gone.
    anchors: list[ShownAnchor]
    evidence: ShownEvidence | None

    @classmethod
    def of(cls, note: Note) -> Self:
        proof = note.evidence and note.evidence._asdict() | {"validated_at": moment(note.evidence.validated_at)}
        return cls(
            note_id=note.id,
            kind=note.kind,
            text=note.text,
            created_at=moment(note.created_at),
            stale=any(anchor.state in ("changed", "gone") for anchor in note.anchors),
            anchors=[ShownAnchor(**anchor._asdict()) for anchor in note.anchors],
            evidence=ShownEvidence.model_validate(proof) if proof else None,
        )

    def heading(self) -> str:
        places = [it.place + _FLAGS[it.state] for it in sorted(self.anchors, key=lambda it: it.state == "current")]
        about = f" on {listing(places, _ANCHORS_SHOWN)}" if places else ""
        doubt = ", may be out of date," if self.stale else ""
        return f"{self.kind} {self.note_id}, {self.created_at[:10]}{doubt}{about}"

    def render(self, characters: int = limits.NOTE_CHARACTERS) -> str:
        proof = [f"evidence: {self.evidence.render()}"] if self.evidence else []
        return "\n  ".join([self.heading(), *clip(self.text, characters).split("\n"), *proof])


class _Exported(ShownNote):
    def render(self, characters: int = limits.NOTE_CHARACTERS) -> str:
        places = "\n".join(f"- {_code(it.place)}{_FLAGS[it.state]}" for it in self.anchors)
        facts = ["Code:", places] if places else []
        if proof := self.evidence:
            files = ", ".join(map(_code, proof.files))
            facts.append(f"Evidence: commit {proof.commit} changed {files}; {_code(proof.validation)} passed.")
        parts = (f"## {self.kind.capitalize()} {self.note_id} ({self.created_at[:10]})", self.text, "\n\n".join(facts))
        return "\n\n".join(filter(None, parts)) + "\n"


class Recorded(IndexAnswer):
    note_id: int
    note: ShownNote

    def body(self) -> list[str]:
        return [f"Recorded {self.note.heading()}"]


class Deleted(Result):
    note_id: int
    note: ShownNote  # So that a slip can be mended.

    def body(self) -> list[str]:
        return [f"Deleted {self.note.render()}"]


class Hub(Record):
    name: str
    paths: list[str]

    def render(self) -> str:
        return f"  {self.name}: {listing(self.paths, 4)}"


class Recalled(PagedAnswer):
    notes: list[ShownNote]
    total: int  # All of the project's notes, matching or not.
    suggested_hubs: list[Hub]
    markdown: str | None

    def body(self) -> list[str]:
        if self.markdown is not None:
            return [self.markdown]
        nothing = f"No note matches, of {self.total}." if self.total else "No notes yet. record_note keeps one."
        hubs = [hub.render() for hub in self.suggested_hubs]
        offer = ['no hub yet (record_note with kind="feature" and these anchors):'] if hubs else []
        return [*([note.render() for note in self.notes] or [nothing]), *offer, *hubs]


class GivenEvidence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    commit: Name
    files: Annotated[list[Name], Field(max_length=limits.NOTE_ANCHORS, description="Default: all it changed")] = []
    validation: Annotated[Name, Field(description="A command that passed in run_validation")]


@tool("adds")
def record_note(
    call: Call,
    project_id: ProjectId,
    text: Annotated[Query, Field(max_length=limits.NOTE_CHARACTERS)],
    anchors: Annotated[
        list[Name] | None, Field(max_length=limits.NOTE_ANCHORS, description="Files, folders or symbols")
    ] = None,
    kind: NoteKind = "note",
    # Spelt out in place, since some clients cannot follow a `$ref`.
    evidence: Annotated[GivenEvidence, WithJsonSchema(GivenEvidence.model_json_schema())] | None = None,
) -> Recorded:
    """Keep what you learned for the next agent. A lesson needs evidence; a feature note names a feature's files."""
    if kind == "lesson" and not evidence:
        raise InvalidArgument(
            'A lesson needs evidence: {"commit": the fix, "validation": a command that passed in run_validation}. '
            "Without that, record it as a note."
        )
    if kind == "feature" and not anchors:
        raise InvalidArgument("A feature note is a hub for the files of a feature. Name them in anchors.")
    workspace = call.services.workspace
    with call.open(project_id) as snapshot:
        index, proof = snapshot.index, None
        places = [_anchor(snapshot, each) for each in anchors or ()]
        if evidence:
            files = [relative_path(snapshot.project.root, each) for each in evidence.files]
            proof = checked_evidence(
                workspace.trust, snapshot, evidence.commit.strip(), files, evidence.validation.strip()
            )
            changed = [index.paths[path] for path in proof.files if path in index.paths]
            places = places or [notes.file_anchor(index, file) for file in changed[: limits.NOTE_ANCHORS]]
        notebook = Notebook(workspace, snapshot)
        note = notebook.checked(notebook.add(kind, text.strip(), places, proof))
        return Recorded(note_id=note.id, note=ShownNote.of(note), pending_files=snapshot.pending_files)


@tool()
def recall_notes(
    call: Call,
    project_id: ProjectId,
    query: Annotated[Query | None, Field(description="Words, a path or a symbol")] = None,
    format: Annotated[Literal["text", "markdown"], Field(description="markdown exports them all")] = "text",
    limit: Limit | None = None,
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
    cursor: Cursor = None,
) -> Recalled:
    """Search what earlier agents noted, or without a query take over from the latest. Flags notes on changed code."""
    is_export = format == "markdown"
    with call.open(project_id) as snapshot:
        notebook = Notebook(call.services.workspace, snapshot)
        every = notebook.all()
        bare = [] if query or cursor or is_export else notes.clusters_without_hub(snapshot.index, every)
        hubs = [Hub(name=it.name, paths=it.paths[: limits.NOTE_ANCHORS]) for it in bare[:_HUBS_SHOWN]]
        page = paginate(
            notebook.search(query) if query else every,
            lambda note: (_Exported if is_export else ShownNote).of(notebook.checked(note)),
            identity=lambda note: note.id,
            limit=limit or (len(every) if is_export else _LATEST),
            token_budget=token_budget,
            cursor=cursor,
            reserved=sum(len(hub.render()) + 1 for hub in hubs),
        )
    title = [] if cursor else [f"# Notes on {snapshot.project.id}\n"]
    return Recalled(
        notes=page.rows,
        total=len(every),
        suggested_hubs=hubs,
        markdown="\n".join([*title, *(note.render() for note in page.rows)]) if is_export else None,
        omitted=page.omitted,
        next_cursor=page.next_cursor,
        pending_files=snapshot.pending_files,
    )


@tool("destroys")
def delete_note(call: Call, project_id: ProjectId, note_id: int) -> Deleted:
    """Delete a note that is wrong or out of date."""
    with call.open(project_id) as snapshot:
        notebook = Notebook(call.services.workspace, snapshot)
        return Deleted(note_id=note_id, note=ShownNote.of(notebook.checked(notebook.delete(note_id))))


def _anchor(snapshot: Snapshot, typed: str) -> Anchor:
    index, path = snapshot.index, relative_path(snapshot.project.root, typed)
    if file := index.paths.get(path):
        return notes.file_anchor(index, file)
    # A package often shares its name with a function; a trailing slash asks for the folder.
    folder = notes.folder_anchor(index, path)
    if folder and ("/" in typed or not index.symbols_named(path)):
        return folder
    try:
        return notes.symbol_anchor(index, one_symbol(snapshot, typed))
    except NotFound:
        if ":" not in typed and "/" in typed:
            path_in(snapshot, typed)
        raise


def _code(text: str) -> str:
    """A Markdown code span, whatever backticks the text holds."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
