"""The records in which a framework says what it calls."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from code_context.store.index import SymbolRow


class HookSite(NamedTuple):
    """A definition, with what stands around it."""

    path: str
    symbol: SymbolRow
    holder: SymbolRow | None
    line: str  # The one that holds its name.
    text: str  # Of the whole file.


@dataclass(frozen=True, slots=True, kw_only=True)
class Hook:
    """Patterns that a definition must all fit. One that is left out fits anything."""

    path: str = ""  # Searched for in the path, with a leading "/".
    names: str = ".*"  # Matches the whole name. Spaces part its alternatives.
    holder: str = ""  # Searched for in the signature of the type that holds it.
    line: str = ""  # Searched for in its own line.
    text: str = ""  # Searched for in its file.
    is_member: bool | None = None

    def fits(self, site: HookSite) -> bool:
        is_member = site.holder is not None and site.holder.kind != "component"
        return bool(
            self.is_member in (None, is_member)
            and re.search(self.path, f"/{site.path}")
            and is_among(site.symbol.name, self.names)
            and re.search(self.holder, site.holder.signature if site.holder else "")
            and re.search(self.line, site.line)
            and re.search(self.text, site.text)
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class ClosedBase:
    """Library types whose hooks are all known, so that a subclass's other methods are the project's own to call."""

    types: str  # Matches the whole of a base's full name. Spaces part its alternatives.
    hooks: str  # Likewise the names that the library, or a common plug-in, calls.


@dataclass(frozen=True, slots=True, kw_only=True)
class Hooks:
    languages: tuple[str, ...]
    # It is in use if a manifest names one of these packages, or a file imports one.
    # With none, the hooks' own paths and texts are the evidence.
    packages: tuple[str, ...]
    hooks: tuple[Hook, ...]
    closed_bases: tuple[ClosedBase, ...] = ()


def is_among(name: str, alternatives: str) -> bool:
    return re.fullmatch("|".join(alternatives.split()), name) is not None


SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte", "astro")
SCRIPT_SUFFIX = r"\.[cm]?[jt]sx?$"
DEFAULT_EXPORT = r"^\s*export\s+default\b"
HTTP_METHODS = "GET HEAD POST PUT PATCH DELETE OPTIONS"
