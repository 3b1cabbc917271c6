"""A change as it is given to the analysis of its impact, and what that finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from code_context.analysis.accounts import Account, Inquiry
from code_context.analysis.loose_names import Gone
from code_context.analysis.own_tests import OwnTest
from code_context.analysis.routes import Route
from code_context.store.index import SymbolRow

Reason = Literal["leftover", "call", "use", "override", "overridden", "declaration", "subtype", "string", "import"]
REASONS: tuple[Reason, ...] = get_args(Reason)
_REASON_BY_KIND: dict[str, Reason] = {
    "call": "call", "decorator": "call", "import": "import", "inherit": "subtype", "declaration": "declaration",
}  # fmt: skip


class EnteringUse(NamedTuple):
    """A line that uses something of another project, which the change alters or reaches."""

    file_id: int
    line: int
    owner_id: int | None
    reason: Reason
    name: str
    doubt: int
    distance: int  # Of what it uses.
    must_agree: bool  # Whether it may have to be edited, and is not merely reached.


@dataclass(slots=True)
class Change:
    interfaces: list[SymbolRow] = field(default_factory=list)  # Their users may have to change with them.
    bodies: list[SymbolRow] = field(default_factory=list)  # Their users are only reached.
    gone: list[Gone] = field(default_factory=list)
    # Names that no definition stands behind: the names of files without code, or one that is not known.
    texts: list[Inquiry] = field(default_factory=list)
    file_ids: set[int] = field(default_factory=set)  # Changed outside any symbol, so their importers are reached.
    # The change is these files as a whole: uses inside them are part of it, and imports of them may have to change.
    is_whole_files: bool = False
    # The interfaces have changed already, so a call that no longer fits one is the very thing to find.
    is_made: bool = False
    entries: list[EnteringUse] = field(default_factory=list)  # If the change is in another project.


class EditSite(NamedTuple):
    file_id: int
    line: int
    reason: Reason
    doubt: int
    owner: SymbolRow | None


class Cause(NamedTuple):
    """Why something is affected. Sorts from the strongest."""

    doubt: int
    distance: int
    text: str


@dataclass(slots=True)
class Impact:
    sites: dict[tuple[int, int], EditSite] = field(default_factory=dict)
    reached: dict[SymbolRow, Cause] = field(default_factory=dict)
    routes: dict[Route, Cause] = field(default_factory=dict)
    # By file and line, a route's callers that are in no symbol and no test, such as a template's links and forms.
    pages: dict[Route, list[tuple[int, int]]] = field(default_factory=dict)
    tests: dict[tuple[int, SymbolRow | None], Cause] = field(default_factory=dict)  # None stands for the whole file.
    unfollowed: int = 0  # Symbols whose users were not all looked for.
    own_tests: dict[int, OwnTest] = field(default_factory=dict)
    account: Account = field(default_factory=Account)
    unsought: list[str] = field(default_factory=list)  # Names that the account leaves out, past the limit on work.


def reason_for(kind: str) -> Reason:
    return _REASON_BY_KIND.get(kind, "use")
