"""Which code is in the index as text, but not, or not wholly, as definitions and imports."""

from collections import Counter
from collections.abc import Sequence

from code_context.languages.catalogue import LANGUAGES, is_unread_code
from code_context.store.index import FileRow, Index
from code_context.tools.replies import counted, listing

_NAMED = 3


def unread(index: Index, files: Sequence[FileRow]) -> list[str]:
    """A few words for each cause."""
    found = []
    if languages := Counter(file.language for file in files if is_unread_code(file.language)):
        kinds = [counted(count, f"{language} file") for language, count in languages.most_common()]
        found.append(f"{listing(kinds, _NAMED)} (searched only as text)")
    if failed := [file.path for file in files if file.problem and file.language in LANGUAGES]:
        found.append(f"{listing(failed, _NAMED)} (could not be parsed)")
    if broken := [f"{file.path}:{index.error_lines[file.id]}" for file in files if file.id in index.error_lines]:
        found.append(f"{listing(broken, _NAMED)} (syntax errors)")
    return found
