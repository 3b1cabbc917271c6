"""What a build file tells a newcomer: which tool reads it, what the project depends on, and where it starts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class DeclaredStart(NamedTuple):
    what: str  # Such as "command shop".
    written: str  # Its target, as the file has it.
    paths: Sequence[str]  # Where that may be, from the build file's folder.
    function: str = ""


class BuildSummary(NamedTuple):
    dependencies: Sequence[str] = ()
    starts: Sequence[DeclaredStart] = ()
    description: str = ""


class BuildFile(NamedTuple):
    name: str  # A whole name, or a suffix.
    tool: str
    # It may raise ValueError, TypeError or AttributeError for a file that is half edited, or has another shape.
    summarize: Callable[[str], BuildSummary] | None = None


def dependencies_matching(pattern: str) -> Callable[[str], BuildSummary]:
    """For a build file that is a program, or a plain list."""
    return lambda text: BuildSummary(re.findall(pattern, text, re.MULTILINE))
