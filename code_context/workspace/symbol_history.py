"""The commits that changed one symbol, followed through renames and moves between files."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from code_context import limits
from code_context.indexing.parsers import Parsers
from code_context.workspace import symbol_diff
from code_context.workspace.history import CommitHit
from code_context.workspace.log import Commit, Log
from code_context.workspace.outlines import outlines_of
from code_context.workspace.symbol_diff import NO_OUTLINE, FileVersion, SymbolChange, SymbolVersion

# Few of a file's commits touch any one symbol.
_FILE_COMMITS = 10 * limits.HISTORY_COMMITS
_FILES_SEARCHED_FOR_ORIGIN = 200
_EDGE = "\0"  # Stands for the start and the end of a file.


class SymbolHistory:
    def __init__(self, log: Log, parsers: Parsers) -> None:
        self._log, self._parsers = log, parsers
        # One commit's old text is most often the next one's new text.
        self._outline = lru_cache(maxsize=4)(self._parse)

    def of(self, path: str, name: str, start: str = "HEAD") -> Iterator[CommitHit]:
        """`name` is qualified. A class changes whenever one of its members does."""
        landmark = ""
        for commit, delta, old, new in self._log.with_texts(self._log.lineage(path, start=start, most=_FILE_COMMITS)):
            moved = delta.old.path != delta.new.path
            is_intact = landmark and all(_edged(text).count(landmark) == 1 for text in (old, new))
            # Parsing is the cost, and most commits leave the symbol and the lines around it as they were.
            if (is_intact and not moved) or name.rpartition(".")[2] not in old + new:
                continue
            if not self._log.has_time():
                return
            outlines = self._outline(delta.old.path, old), self._outline(delta.new.path, new)
            if not all(outlines):
                self._log.gaps["versions of the file that cannot be parsed"] = None
                continue
            before, after = (_named(outline, name) for outline in outlines)
            landmark = _landmark(before) if before else landmark
            if after and not before:
                origin = self._origin(commit, after[0]) if commit.parents else None
                yield CommitHit(commit, change=origin or SymbolChange("added", None, after[0]))
                if origin and origin.old:
                    yield from self.of(origin.old.path, origin.old.symbol.qualified_name, commit.parents[0])
                return
            if change := _difference(before, after):
                yield CommitHit(commit, change=change)

    def _parse(self, path: str, text: str) -> FileVersion | None:
        return outlines_of(self._parsers, [(path, text)])[0] if text else NO_OUTLINE

    def _origin(self, commit: Commit, arrival: SymbolVersion) -> SymbolChange | None:
        """The definition that this commit renamed or moved, to make this one."""
        deltas = [each for each in self._log.deltas_of(commit) if each.old.exists]
        deltas.sort(key=lambda each: each.new.path != arrival.path)
        own_name = arrival.symbol.qualified_name
        items = islice(((None, each) for each in deltas), _FILES_SEARCHED_FOR_ORIGIN)
        for _, delta, old, new in self._log.with_texts(items):
            is_own = delta.new.path == arrival.path
            if not (is_own or old.count(arrival.symbol.name) > new.count(arrival.symbol.name)):
                continue
            before, after = self._outline(delta.old.path, old), self._outline(delta.new.path, new)
            if before and after:
                for each in symbol_diff.follow_moves([symbol_diff.compare(before, after)])[0]:
                    if each.old and each.latest.symbol.qualified_name == own_name:
                        if each.change == "removed":
                            return SymbolChange("moved", each.old, arrival)
                        if is_own:
                            return each
        return None


def _named(outline: FileVersion | None, name: str) -> list[SymbolVersion]:
    return [each for each in outline.definitions if each.symbol.qualified_name == name] if outline else []


def _landmark(definitions: list[SymbolVersion]) -> str:
    """Their text with a line of other code at either end, so that it also differs when they were longer."""
    lines = [_EDGE, *definitions[0].lines, _EDGE]
    first, last = min(it.symbol.start_line for it in definitions), max(it.symbol.end_line for it in definitions)
    above = next(at for at in reversed(range(first)) if lines[at].strip())
    below = next(at for at in range(last + 1, len(lines)) if lines[at].strip())
    return "\n".join(lines[above : below + 1])


def _edged(text: str) -> str:
    return f"{_EDGE}\n{text}\n{_EDGE}"


def _difference(before: list[SymbolVersion], after: list[SymbolVersion]) -> SymbolChange | None:
    if not after:
        return SymbolChange("removed", before[0], None) if before else None
    was, now = before[0], after[0]
    if was.path != now.path:
        return SymbolChange("moved", was, now)
    if [it.symbol.signature for it in before] != [it.symbol.signature for it in after]:
        return SymbolChange("signature", was, now)
    is_same = [it.whole_text for it in before] == [it.whole_text for it in after]
    return None if is_same else SymbolChange("body", was, now)
