"""NestJS."""

from collections.abc import Iterator, Sequence

from code_context.frameworks.framework import ANY_METHOD, Framework, verbs
from code_context.frameworks.marks import Mark, MarkedCode, MarkedRoute
from code_context.frameworks.prefixes import joined
from code_context.store.index import SymbolRow

_METHODS = verbs(str.title) | {"All": ANY_METHOD, "Sse": "GET"}


def _routes(code: MarkedCode) -> Iterator[MarkedRoute]:
    for file in code.marked_files:
        # An application's settings hold for the code beside and below the file that starts it.
        settings = [
            mark
            for home, mark in code.calls
            if file.path.startswith(home.path.removesuffix(home.path.rpartition("/")[2]))
        ]
        for holder in code.index.symbols_in(file.id):
            for controller in code.on(holder, "Controller"):
                yield from _of_controller(code, holder, controller, settings)


def _of_controller(
    code: MarkedCode, holder: SymbolRow, controller: Mark, settings: Sequence[Mark]
) -> Iterator[MarkedRoute]:
    for methods in code.overridings(code.lineage(holder)):
        given = _texts(code.nearest(methods, "Version"), "") or _texts([controller], "version")
        for mark in code.nearest(methods, *_METHODS):
            paths = (joined(it, own).rstrip("/") for it in controller.paths or [""] for own in mark.paths or [""])
            for path in paths:
                for version in _versions(given, settings):
                    whole = joined(_prefix(path, settings), version, path)
                    yield MarkedRoute(
                        _METHODS[mark.name], whole, (mark.holder or holder).file_id, mark.lines, methods[0]
                    )


def _prefix(path: str, settings: Sequence[Mark]) -> str:
    setting = [it for it in settings if it.name == "setGlobalPrefix"][:1]
    is_excluded = path.strip("/") in (it.strip("/") for it in _texts(setting, "exclude"))
    return "" if is_excluded else "".join(_texts(setting, "")[:1])


def _versions(given: list[str], settings: Sequence[Mark]) -> list[str]:
    """What stands for each in the path, if that is where the application has them."""
    setting = [it for it in settings if it.name == "enableVersioning"][:1]
    if not setting or any("URI" not in each for each in _texts(setting, "type")):
        return [""]
    start = next(iter(_texts(setting, "prefix")), "v").replace("{false}", "")
    return ["" if "NEUTRAL" in it else start + it for it in given or _texts(setting, "defaultVersion")] or [""]


def _texts(marks: Sequence[Mark], label: str) -> list[str]:
    return [text for each in marks for own, text in each.texts if own == label]


NESTJS = Framework(
    name="NestJS",
    languages=("javascript", "typescript", "tsx"),
    evidence=("@Controller", "@nestjs/common", "setGlobalPrefix", "enableVersioning"),
    is_telling=True,
    routes=(),
    path_labels=("path",),
    marks=(*_METHODS, "Controller", "Version", "setGlobalPrefix", "enableVersioning"),
    marked_routes=_routes,
)
