"""What each way of writing the old name becomes: `getTotal` and `unit-price` follow it, and an alias does not."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import structs

from code_context.analysis.links import Links, Reference
from code_context.analysis.renames.kindred import Kindred, declaration_of, holder_of
from code_context.analysis.renames.records import renaming_of
from code_context.binding.units import Decl
from code_context.facts.packed import decode_uses
from code_context.frameworks import grpc
from code_context.store.index import SymbolRow

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[^\W_][^\W_A-Z]*")


class NewSpellings:
    def __init__(self, links: Links, kindred: Kindred, new: str) -> None:
        self._links, self.old, self.new = links, kindred.symbol.name, new
        # Names that are made from the old one, with what they become. None if the new one gives no such name.
        self.made: dict[str, str | None] = {}
        self.echoes: dict[str, str] = {}  # Names that a convention ties to it, but that nothing binds.
        self._remote = grpc.spellings(self.old) if links.is_remote(kindred.symbol) else []
        for member in kindred.members:
            if declaration := declaration_of(links, member):
                self._derive(member, declaration, structs.replace(declaration, name=new))
        self.made.pop(self.old, None)

    def _derive(self, member: SymbolRow, old: Decl, new: Decl) -> None:
        r = self._links.plain()
        for customs in r.customs(r.unit(old.file_id)):
            self._pair(customs.other_names(r, old), customs.other_names(r, new))
            self.echoes |= zip(customs.echoes(r, old), customs.echoes(r, new), strict=True)
        self.made |= dict.fromkeys(r.rules(old).other_cases(r, old.name), new.name)
        self._pair(r.rules(old).other_names(r, old), r.rules(old).other_names(r, new))
        holder = holder_of(self._links, member)
        if holder:
            self._pair(r.rules(old).accessor_names(r, old.name), r.rules(old).accessor_names(r, new.name))
        renaming = renaming_of(self._links.index.files[old.file_id])
        if renaming.tag_name and member.kind == "class" and "-" in (tag := renaming.tag_name(old.name)):
            self.echoes[tag] = renaming.tag_name(new.name)
        if echoes := renaming.echoes:
            owner = holder.name if holder else ""
            self.echoes |= zip(echoes(old.name, owner), echoes(new.name, owner), strict=True)

    def _pair(self, before: Sequence[str], after: Sequence[str]) -> None:
        self.made |= zip(before, after, strict=True) if len(before) == len(after) else dict.fromkeys(before)

    def follows(self, use: Reference, spelt: str) -> bool:
        """Whether a use must change with the name. One that is spelt as an alias, or as `super`, need not."""
        if spelt == self.old or spelt in self.made or spelt in self._remote:
            return True
        own, written = words_of(self.old), words_of(spelt)
        is_akin = _position(own, written) is not None or _position(written, own) is not None
        return is_akin and use[:3] in self._own_uses

    def of(self, spelt: str, file_id: int) -> str | None:
        if spelt == self.old:
            return self.new
        if spelt in self.made:
            return self.made[spelt]
        return restyled(spelt, self.old, self.new, renaming_of(self._links.index.files[file_id]).has_snake_case)

    @cached_property
    def _own_uses(self) -> set[tuple[int, int, int]]:
        """The uses of an alias are listed under the alias. Other spellings are listed under what they stand for."""
        sources = self._links.plain().sources
        rows = (row for name in (self.old, *self.made) for row in sources.listed_under(name).items())
        return {(file_id, it.line, it.column) for file_id, data in rows for it in decode_uses(data)}


def restyled(spelt: str, old: str, new: str, has_snake_case: bool = False) -> str | None:
    """Write `new` as `spelt` writes `old`, which it may add words to or leave words of. None if that cannot be done."""
    if (at := spelt.find(old)) >= 0 and not _WORD.search(rest := spelt[:at] + spelt[at + len(old) :]) and rest:
        return spelt.replace(old, new)  # It only has a sigil.
    found, own, wanted = list(_WORD.finditer(spelt)), words_of(old), words_of(new)
    if (at_word := _position(own, words_of(spelt))) is not None:
        found = found[at_word : at_word + len(own)]
    elif (at_word := _position(words_of(spelt), own)) is not None:
        before, after = own[:at_word], own[at_word + len(found) :]
        middle = wanted[len(before) : len(wanted) - len(after)]
        wanted = middle if [*before, *middle, *after] == wanted else []
    if at_word is None or not wanted:
        return None
    start, end = found[0].start(), found[-1].end()
    if joint := next((it for it in "-_" if it in spelt.strip("_")), "_" if has_snake_case and spelt.islower() else ""):
        core = joint.join(wanted).upper() if spelt.isupper() else joint.join(wanted)
    else:
        core = "".join(word.capitalize() for word in wanted)
        core = core if spelt[start].isupper() else core[0].lower() + core[1:]
    return spelt[:start] + core + spelt[end:]


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _position(part: list[str], whole: list[str]) -> int | None:
    return next((at for at in range(len(whole)) if part and whole[at : at + len(part)] == part), None)
