"""Which vectors are computed in bulk, in what order, and how far a project has come with them."""

from collections.abc import Sequence
from dataclasses import dataclass

from code_context.records import VECTOR_LEVELS, Role
from code_context.settings import EmbedLevel
from code_context.store.index import Index
from code_context.vectors import vector_links
from code_context.vectors.passages import BODIES, FILES, LEVELS, SYMBOLS, Level


@dataclass(frozen=True, slots=True)
class Stage:
    """One pass over the files of some roles, at one level."""

    level: Level
    roles: tuple[Role, ...]
    # If not, it only takes up the vectors that are stored already. The others wait until they are wished for.
    computes: bool = True


@dataclass(frozen=True, slots=True)
class StageProgress:
    """In lines, counted as `Level` says."""

    stage: Stage
    owed: int
    total: int

    @property
    def share(self) -> float:
        return (self.total - self.owed) / self.total if self.total else 1


def stages_for(setting: EmbedLevel) -> list[Stage]:
    if setting != "auto":
        return [Stage(level, level.roles) for level in LEVELS[: VECTOR_LEVELS.index(setting)]]
    return [
        Stage(FILES, ("source", "example", "docs", "config")),
        Stage(SYMBOLS, ("source",)),
        Stage(FILES, ("test", "generated", "vendored"), computes=False),
        Stage(SYMBOLS, ("example", "docs", "test"), computes=False),
        Stage(BODIES, BODIES.roles, computes=False),
    ]


def progress_of(index: Index, stages: Sequence[Stage], basis: str | None) -> list[StageProgress]:
    known, state = index.cached(_known_progress), (basis, vector_links.changes_of(index), len(stages))
    if (progress := known.get(state)) is None:
        linked, progress = basis == vector_links.basis_of(index), []
        for stage in stages:
            owed, total = vector_links.count_lines(index, stage.level.name, stage.roles, stage.level.counted_lines)
            progress.append(StageProgress(stage, owed if linked else total, total))
        known.clear()
        known[state] = progress
    return progress


def under_way(progress: Sequence[StageProgress]) -> StageProgress | None:
    return next((one for one in progress if one.owed), None)


def _known_progress(_index: Index, _other: object) -> dict[object, list[StageProgress]]:
    return {}
