"""How likely a mention is to need an edit when its name's definition changes. This orders mentions, and hides none."""

import re
from collections.abc import Collection
from typing import NamedTuple

from code_context.analysis.calls import COMPOUND_NAME
from code_context.analysis.mentions import Holder, MentionKind
from code_context.store.index import FileRow

# These record the past or are made by a program, so nobody edits them along with the code.
_SETTLED_ROLES = ("generated", "vendored", "translation")
_HISTORY = re.compile(r"(^|/)(\w*migrations?|migrate)/|(^|/)(change(log|s)|history|news)\b[^/]*$", re.IGNORECASE)

_MINIFIED_CHARACTERS = 2000
_MINIFIED_SPACES = 0.08

_SURROUNDING_BYTES = 80
# In a sentence a word has another before or after it. In code it has punctuation on both sides.
_ENDS_A_WORD = re.compile(rb"\w,? \Z")
_STARTS_A_WORD = re.compile(rb"[,.]? \w|[.,]?\n")
_IS_A_MEMBER = re.compile(rb"(?:[\w)\]](?:\.|::?|#|@)|->)\Z")
_JOINERS = b" .,:#@$->?!&()[]/\"'"
_OPEN_TAG = re.compile(rb"(?:\{[{%!]|<[%?]|[$#]\{)(?!.*(?:[}%!]\}|[%?]>))", re.DOTALL)

_AS_CODE_POINTS = 4
_FOLLOWS_OWNER_POINTS = 3
_OWNER_POINTS = 1  # Anywhere before it.
_MEMBER_POINTS = 1
_NEAR_POINTS = 2
_FOREIGN_POINTS = -2
_TEST_POINTS = -1


class Likelihood(NamedTuple):
    is_likely: bool
    points: int  # Above zero if it is written as code, in a file that is edited by hand.


KIN = Likelihood(True, 100)


class Judge:
    """For the mentions of one name."""

    def __init__(self, name: str, owners: Collection[str], near_files: Collection[int]) -> None:
        """`owners` are the types or modules that define it, and `near_files` those that define or use it."""
        self._length = len(name.encode(errors="replace"))
        self._is_distinctive = bool(COMPOUND_NAME.search(name))
        self._owners = tuple(_folded(each.encode(errors="replace")) for each in owners if each)
        self._near_files = near_files

    def of(self, holder: Holder, line_start: int, offset: int, kind: MentionKind, is_foreign: bool) -> Likelihood:
        """`is_foreign` is for a file in a language that cannot use the definition directly."""
        file, end = holder.file, offset + self._length
        before = holder.data[max(line_start, offset - _SURROUNDING_BYTES) : offset]
        after = holder.data[end : end + 3]
        is_member = bool(_IS_A_MEMBER.search(before[-3:]))
        is_code = kind == "code" or is_member or _stands_as_code(before, after, kind)
        folded = _folded(before)
        follows_owner = folded.rstrip(_JOINERS).endswith(self._owners)
        is_near = file.id in self._near_files
        signals = (
            (is_code, _AS_CODE_POINTS),
            (follows_owner, _FOLLOWS_OWNER_POINTS),
            (any(each in folded for each in self._owners), _OWNER_POINTS),
            (is_member, _MEMBER_POINTS),
            (is_near, _NEAR_POINTS),
            (is_foreign, _FOREIGN_POINTS),
            (file.role == "test", _TEST_POINTS),
        )
        points = sum(points for holds, points in signals if holds)
        if kind in ("comment", "docs") or _is_settled(file) or not (is_code or self._is_distinctive):
            return Likelihood(False, points - KIN.points)
        return Likelihood(self._is_distinctive or follows_owner or is_near, max(1, points))


def _stands_as_code(before: bytes, after: bytes, kind: MentionKind) -> bool:
    if kind == "template" and _OPEN_TAG.search(before):
        return True
    # `save-button` and `/save/` are other words, as far as a reader is concerned.
    if before.endswith((b"-", b"/", b"<")) or after.startswith((b"-", b"/")):
        return False
    return after.startswith(b"(") or not (_ENDS_A_WORD.search(before[-3:]) or _STARTS_A_WORD.match(after))


def _is_settled(file: FileRow) -> bool:
    return file.role in _SETTLED_ROLES or bool(_HISTORY.search(file.path))


def _folded(text: bytes) -> bytes:
    """So that `OrderItem` is found in `order_item.total`."""
    return text.lower().replace(b"_", b"")


def is_history(path: str) -> bool:
    """Whether it is a migration or a changelog."""
    return _HISTORY.search(path) is not None


def is_minified(line: str) -> bool:
    """A bundle need not say so in its name. A long paragraph has many more spaces."""
    return len(line) > _MINIFIED_CHARACTERS and line.count(" ") < _MINIFIED_SPACES * len(line)
