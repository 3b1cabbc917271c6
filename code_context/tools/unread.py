"""Which code is in the index as text, but not, or not wholly, as definitions and imports."""

from collections import Counter
from collections.abc import Iterable, Sequence

from code_context.languages.catalogue import is_bound, is_unbound, is_unread_code
from code_context.parsing.trees import INSTALL_EXTRA, NEEDS_EXTRA
from code_context.store.index import FileRow, Index
from code_context.tools.replies import counted, listing

_NAMED = 3


def unread(index: Index, files: Sequence[FileRow]) -> list[str]:
    """A few words for each cause."""
    found = lacking_grammars(files)
    if plain := [file for file in files if is_unread_code(file.language)]:
        found.append(f"{_by_language(plain)} (searched only as text)")
    if unbound := [file for file in files if is_unbound(file.language) and file.problem != NEEDS_EXTRA]:
        found.append(f"{_by_language(unbound)} (symbols, but no binding)")
    files = [file for file in files if is_bound(file.language)]
    if failed := [it.path for it in files if it.problem not in (None, NEEDS_EXTRA)]:
        found.append(f"{listing(failed, _NAMED)} (could not be parsed)")
    if broken := [f"{file.path}:{index.error_lines[file.id]}" for file in files if file.id in index.error_lines]:
        found.append(f"{listing(broken, _NAMED)} (syntax errors)")
    return found


def lacking_grammars(files: Iterable[FileRow]) -> list[str]:
    """One note, if any of the files has no symbols for want of the `languages` extra."""
    lacking = [file for file in files if file.problem == NEEDS_EXTRA]
    return [f"definitions in {_by_language(lacking)} (to read them, {INSTALL_EXTRA})"] if lacking else []


def _by_language(files: Iterable[FileRow]) -> str:
    counts = Counter(file.language for file in files).most_common()
    return listing([counted(count, f"{language} file") for language, count in counts], _NAMED)
