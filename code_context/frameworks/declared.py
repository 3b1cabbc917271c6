"""What one file says of a route, and which files are worth reading for that."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from code_context.frameworks.catalogue import FRAMEWORKS
from code_context.frameworks.framework import Framework, RouteForm
from code_context.frameworks.marks import Mark
from code_context.store.index import FileRow, SymbolRow

ROUTED_LANGUAGES = frozenset(language for each in FRAMEWORKS.values() for language in each.languages)
_CONSTANT = r"[\w.]*(?:[A-Z_]{3}|(?:[pP]aths?|[rR]outes|[uU]rls|[eE]ndpoints)\.)"


class DeclaredRoute(NamedTuple):
    """A route, a mount of other routes, a router, or a mark."""

    method: str
    path: str
    framework: str
    lines: range  # The declaration, with a handler that is written in place.
    receiver: str  # The router that it is declared on.
    handler: SymbolRow | None = None  # The one that it annotates.
    written: str = ""  # What stands for a handler or a mount that is defined elsewhere.
    names: Sequence[tuple[int, str]] = ()  # In that, each with its line.
    is_action: bool = False  # What is written is `Controller.method`, and the names are those of the class.
    is_mount: bool = False
    file_ending: str = ""  # Of the path of the mounted file, or of the controller's.
    name: str = ""  # By which code asks for its URL. A mount's stands before those of its routes.
    mounts_a_function: bool = False  # A router is passed to it.
    mark: Mark | None = None
    is_router: bool = False  # The receiver is made here, and gives its routes this path and this name.
    router: tuple[int, str] | None = None  # The receiver's line and name, if it may be made in another file.
    router_path: str = ""  # The start of the path that the receiver gave,
    router_name: str = ""  # and what it puts before the name.


def frameworks_in(file: FileRow, text: str) -> list[Framework]:
    """Those whose routes the text may declare. This is a quick look, which spares most files from being parsed."""
    return [
        each
        for each in FRAMEWORKS.values()
        if file.language in each.languages
        and (any(word in text for word in each.evidence) or (each.places and each.places.search(file.path)))
        and (each.reader or _outward_sign(each.name).search(text))
    ]


@cache
def _outward_sign(name: str) -> re.Pattern[str]:
    def sign(form: RouteForm) -> str:
        # A path soon follows, as a string, a symbol or a constant.
        path = rf"""(?:[^"'`]{{0,200}}?["'`:](?:{form.path.pattern})|\(\s*{_CONSTANT})""" if form.path else ""
        return form.sign or rf"(?:{'|'.join(form.methods)})\b{path}"

    framework = FRAMEWORKS[name]
    signs = [*map(sign, framework.routes), *(rf"\b{each}\b" for each in framework.marks)]
    making = (each for each in framework.prefixes if framework.routers or each.covers == "variable")
    signs += [rf"\b{it}\(" for each in making for it in each.names]
    if framework.routers:
        signs.append(framework.routers.pattern)
    return re.compile("|".join(signs))
