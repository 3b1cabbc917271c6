"""Match paths against lines in .gitignore syntax, in linear time."""

import re
from collections.abc import Iterable

import re2

from code_context.platform.spelling import composed

_PIECE = re.compile(
    r"""(?P<folders>(?:^|(?<=/))\*\*+/) | (?P<rest>(?<=/)\*\*+$) | (?P<star>\*+) | (?P<one>\?)
      | \[(?P<negated>[!^]?+)(?P<members>\]?+(?:\[:[a-z]+:\]|\\.|[^\]])*+)\] | (?P<broken>\[|\\$) | \\?(?P<plain>.)""",
    re.VERBOSE | re.DOTALL,
)
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".+", "star": "[^/]*", "one": "[^/]"}
_MEMBER = re.compile(r"(\[:[a-z]+:\])|\\?(.)(?:-\\?(.))?", re.DOTALL)


class Globs:
    """As in git, the last line that matches decides, and a line that makes no sense matches nothing.

    Both encodings of an accented letter match alike.
    """

    def __init__(self, lines: Iterable[str], *, ignore_case: bool = False) -> None:
        options = re2.Options()
        options.log_errors = False
        options.case_sensitive = not ignore_case
        options.dot_nl = True
        options.max_mem = 256 << 20
        self._set = re2.Set.FullMatchSet(options)
        self._lines: list[tuple[bool, bool]] = []
        for line in lines:
            self._add(composed(line))
        self._set.Compile()

    def __bool__(self) -> bool:
        return bool(self._lines)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if a line names this very path, False if a `!` line does, else None."""
        for position in sorted(self._set.Match(composed(path).encode()) or (), reverse=True) if self._lines else ():
            negated, folders_only = self._lines[position]
            if is_folder or not folders_only:
                return not negated
        return None

    def covers(self, path: str) -> bool:
        """Whether the file, or a folder above it, is named."""
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        return bool(self.verdict(path)) or any(self.verdict(folder, True) for folder in folders)

    def _add(self, line: str) -> None:
        stripped = line.rstrip(" ")
        line = f"{stripped} " if stripped.endswith("\\") and stripped != line else stripped
        glob = line.removeprefix("!").removesuffix("/")
        if not glob or line.startswith("#"):
            return
        anywhere = "" if "/" in glob else _WILDCARDS["folders"]
        try:
            self._set.Add(anywhere + _PIECE.sub(_translate, glob.removeprefix("/")))
        except re2.error:
            return
        self._lines.append((line.startswith("!"), line.endswith("/")))


def is_well_formed(glob: str) -> bool:
    return not any(piece["broken"] for piece in _PIECE.finditer(glob))


def is_under(path: str, holder: str) -> bool:
    """Whether `holder` is the file itself or a folder above it. The root is ""."""
    return not holder or f"{path}/".startswith(f"{holder}/")


def _translate(piece: re.Match[str]) -> str:
    if piece["broken"]:
        raise re2.error("an unclosed bracket or a lone backslash")
    if piece["plain"]:
        return _literal(piece["plain"])
    if piece["members"] is None:
        return _WILDCARDS[str(piece.lastgroup)]
    members = "".join(
        named or (f"{_literal(low)}-{_literal(high)}" if high > low else _literal(low))
        for named, low, high in _MEMBER.findall(piece["members"])
    )
    return f"[^/{members}]" if piece["negated"] else f"[{members}]"


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"
