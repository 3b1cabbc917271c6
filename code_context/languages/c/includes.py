"""Which files an `#include` or a C++ `import` brings into sight."""

from code_context.binding.interface import Evaluator
from code_context.binding.paths import joined, nearest_first
from code_context.binding.sources import Sources
from code_context.binding.units import Unit
from code_context.facts import expressions as e

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")
_MOST_ALTERNATIVES = 12


def is_source(path: str) -> bool:
    """Whether it is compiled by itself, as a header is not."""
    return path.endswith(_SOURCES)


def files_meant(r: Evaluator, unit: Unit, imported: e.Imported) -> list[int]:
    """The search path is the build's secret, so any file whose path ends that way may be meant, the nearest first."""
    sources, specifier = r.sources, imported.specifier
    if imported.form == "module":
        paths = [sources.files[each].path for each in r.files_listing("module", specifier, r.rules(unit).family)]
    elif (beside := joined(unit.folder, specifier)) in sources.paths:
        paths = [beside]
    else:
        ending = "/" + joined("", specifier).replace("../", "")
        namesakes = sources.cached(_by_file_name).get(ending.rpartition("/")[2], ())
        paths = [path for path in namesakes if f"/{path}".endswith(ending)]
    return [sources.paths[path].id for path in nearest_first(paths, unit.path)[:_MOST_ALTERNATIVES]]


def in_sight(r: Evaluator, unit: Unit) -> set[int]:
    """The file, and all that it includes at any depth."""
    return r.once((unit, "includes"), set[int](), _closure, r, unit)


def _closure(r: Evaluator, unit: Unit) -> set[int]:
    seen, waiting = {unit.id}, [unit]
    while waiting:
        each = waiting.pop()
        for file_id in r.once((each, "direct includes"), list[int](), _direct, r, each):
            if file_id not in seen:
                seen.add(file_id)
                waiting.append(r.unit(file_id))
    return seen


def _direct(r: Evaluator, unit: Unit) -> list[int]:
    rows = (unit.rows[each.expression] for each in unit.imports)
    return [file_id for row in rows if isinstance(row, e.Imported) for file_id in files_meant(r, unit, row)]


def _by_file_name(sources: Sources, _other: object) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, file in sources.paths.items():
        if file.language in ("c", "cpp"):
            found.setdefault(path.rpartition("/")[2], []).append(path)
    return found
