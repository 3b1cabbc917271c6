"""Several projects' files under one set of ids, so that one cursor can go through the lines of them all."""

from collections.abc import Iterable, Sequence

from code_context.analysis.accounts import RankedMention
from code_context.indexing.project import Snapshot
from code_context.store.index import FileRow
from code_context.tools.replies import AnyFromProject

_IDS_FOR_EACH = 1 << 40


class JoinedFiles:
    """A project is known by its position. The asked one comes first, and keeps its ids."""

    def __init__(self, snapshots: Sequence[Snapshot], *, names_projects: bool) -> None:
        self.snapshots, self._names_projects = snapshots, names_projects

    def joined(self, position: int, file_id: int) -> int:
        return position * _IDS_FOR_EACH + file_id

    def split(self, joined_id: int) -> tuple[int, int]:
        return divmod(joined_id, _IDS_FOR_EACH)

    def file(self, joined_id: int) -> FileRow:
        position, file_id = self.split(joined_id)
        return self.snapshots[position].index.files[file_id]

    def mentions(self, by_project: Sequence[list[RankedMention]]) -> list[RankedMention]:
        """Each project's in its own order, with all the likely ones first."""
        if len(by_project) == 1:
            return by_project[0]
        joined = (it for position, own in enumerate(by_project) for it in self._moved(position, own))
        return sorted(joined, key=lambda it: not it.likelihood.is_likely)

    def labelled(self, row: AnyFromProject, position: int) -> AnyFromProject:
        if self._names_projects:
            row.place_in(self.snapshots[position].project.id, is_asked=not position)
        return row

    def _moved(self, position: int, own: Iterable[RankedMention]) -> Iterable[RankedMention]:
        return (
            it._replace(mention=it.mention._replace(file_id=self.joined(position, it.mention.file_id))) for it in own
        )
