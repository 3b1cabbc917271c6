"""Tell which files are manifests, and whether they can be read.

A manifest that does not parse leaves imports unresolved. It is checked when it is indexed, so that replies can say so.
"""

import fnmatch
import re
from collections.abc import Mapping

from code_context.languages.catalogue import LANGUAGES
from code_context.store.index import FileRow

_READERS = [
    (re.compile(fnmatch.translate(f"*/{pattern}")), language.name, read)
    for language in LANGUAGES.values()
    for pattern, read in language.manifests.items()
]
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_MOST_CAUSE_CHARACTERS = 120


def manifest_problem(path: str, text: str) -> str | None:
    """Why a manifest cannot be read. None if it can, or if the file is no manifest."""
    read = next((read for pattern, _, read in _READERS if pattern.match(f"/{path}")), None)
    if read is None:
        return None
    try:
        read(text)
    except (ValueError, SyntaxError, RecursionError) as error:
        return f"this manifest cannot be read ({_cause(error, text)}), so some imports are not followed"
    return None


def unreadable_manifests(paths: Mapping[str, FileRow], language: str) -> list[FileRow]:
    """The broken manifests that imports in `language` may rest on. The `problem` of each says what is wrong."""
    patterns = [pattern for pattern, name, _ in _READERS if name == language]
    broken = (file for file in paths.values() if file.problem)
    return [file for file in broken if any(pattern.match(f"/{file.path}") for pattern in patterns)]


def _cause(error: Exception, text: str) -> str:
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        return f"merge-conflict marks at line {line}"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return " ".join(str(error).split())[:_MOST_CAUSE_CHARACTERS]
