"""Whether a framework that the project uses calls a definition by its name or its place."""

import re
from functools import lru_cache
from itertools import islice

from code_context.analysis.links import Links
from code_context.analysis.mentions import holders
from code_context.frameworks.hooks import gems
from code_context.frameworks.hooks.catalogue import hooks_in_use, manifests_of
from code_context.frameworks.hooks.hook import Hooks, HookSite, is_among
from code_context.store.index import SymbolRow

_IMPORT = re.compile(rb"""[ \t]*(?:(?:import|from|use|using|require)\b|(?:\} from |\w* ?)["'][\w@./-]+["'];?$)""", re.M)
_FILES_PER_PACKAGE = 20
_CALLS_ITS_BASE = re.compile(r"\bsuper\b")


class FrameworkCalls:
    def __init__(self, links: Links) -> None:
        self._links, self._index = links, links.index
        manifests = manifests_of(links.index)
        self._in_use, self._gems = hooks_in_use(manifests, self._is_imported), gems.gems_in(manifests)
        self._text = lru_cache(1)(links.index.text)
        self._lines = lru_cache(1)(links.index.lines)

    def _is_imported(self, package: str, languages: tuple[str, ...]) -> bool:
        found = islice(holders(self._index, package, lambda file: file.language in languages), _FILES_PER_PACKAGE)
        return any(_IMPORT.match(each.data, start) for each in found for _, start, _ in each.lines())

    def _for(self, symbol: SymbolRow) -> list[Hooks]:
        language = self._index.files[symbol.file_id].language
        return [each for each in self._in_use if language in each.languages]

    def calls(self, symbol: SymbolRow, holder: SymbolRow | None) -> bool:
        file = self._index.files[symbol.file_id]
        site = HookSite(file.path, symbol, holder, self._lines(file.id)[symbol.line - 1], self._text(file.id))
        if any(hook.fits(site) for each in self._for(symbol) for hook in each.hooks):
            return True
        libraries = (each.text for each in self._links.imports(file.id) if not each.file_ids)
        namespace = symbol.qualified_name.partition(".")[0]
        return gems.is_reopened(file.language, namespace, (*self._gems, *libraries)) or self._links.is_remote(symbol)

    def ignores(self, member: SymbolRow, holder: SymbolRow) -> bool:
        """Whether all the library bases of a type, such as an ORM's model, are known not to call this member."""
        closed = [base for each in self._for(member) for base in each.closed_bases]
        bases = self._links.library_bases(holder) if closed else []
        if not bases or not all(any(is_among(base, each.types) for each in closed) for base in bases):
            return False
        if any(is_among(member.name, each.hooks) for each in closed):
            return False
        return not any(map(_CALLS_ITS_BASE.search, self._lines(member.file_id)[member.line : member.end_line]))
