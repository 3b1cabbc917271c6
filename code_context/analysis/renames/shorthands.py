"""Turn sites into replacements. A shorthand such as `{ total }` is written out, and becomes one again when it can."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from code_context.analysis.mentions import whole_words
from code_context.analysis.renames.records import NameSite, Replacement, TextPlace, Texts, renaming_of
from code_context.facts.pairs import Pair
from code_context.indexing.parsers import PairsOrder
from code_context.indexing.project import Snapshot

# Gives a file, by its path, as it was before the last rename that changed it; or nothing.
Earlier = Callable[[str], bytes]


class Shorthands:
    def __init__(self, snapshot: Snapshot, texts: Texts, earlier: Earlier) -> None:
        self._snapshot, self._texts, self._earlier = snapshot, texts, earlier
        self._pairs: dict[int, dict[int, Pair]] = {}

    def read(self, file_ids: Iterable[int]) -> None:
        index = self._snapshot.index
        files = [index.files[it] for it in set(file_ids) - self._pairs.keys() if renaming_of(index.files[it]).pairs]
        orders = [PairsOrder(it.path, it.language, index.text(it.id), it.problem) for it in files]
        for file, pairs in zip(files, self._snapshot.project.parsers.pairs(orders), strict=True):
            self._pairs[file.id] = {offset: pair for pair in pairs for offset in (pair.key_at, pair.value_at)}

    def at(self, file_id: int, offset: int) -> Pair | None:
        """In a file that has been read."""
        return self._pairs.get(file_id, {}).get(offset)

    def replacements(self, sites: Collection[NameSite]) -> list[Replacement]:
        self.read(it.spot.file_id for it in sites)
        found: set[Replacement] = set()
        in_pairs: dict[tuple[int, Pair], list[NameSite]] = {}
        for site in sites:
            file_id = site.spot.file_id
            if file_id in self._pairs and (pair := self.at(file_id, self._texts.offset(site.spot))):
                in_pairs.setdefault((file_id, pair), []).append(site)
            else:
                found.add(Replacement(*site[:3]))
        for (_, pair), inside in in_pairs.items():
            found.update(self._of_pair(pair, inside))
        return list(_apart(found))

    def _of_pair(self, pair: Pair, sites: list[NameSite]) -> list[Replacement]:
        plain = [Replacement(*site[:3]) for site in sites]
        if any(site.role == "import" for site in sites):
            return plain  # It declares no variable, only the name that its uses are found by.
        names = {"key": pair.key, "value": pair.value}
        spot, length = sites[0].spot, pair.end - pair.start
        start = spot._replace(column=spot.column - (self._texts.offset(spot) - pair.start))
        was_plain = self._texts.at(start, length) == pair.form.long % names
        for site in sites:
            is_key = _is_key(site, pair) if pair.is_short else self._texts.offset(site.spot) == pair.key_at
            names["key" if is_key else "value"] = site.text
        if names["key"] != names["value"]:
            return [Replacement(start, length, pair.form.long % names)] if pair.is_short else plain
        if was_plain and pair.key != pair.value and self._prefers_short(spot, pair, names):
            return [Replacement(start, length, pair.form.short % names)]
        return plain

    def _prefers_short(self, spot: TextPlace, pair: Pair, names: dict[str, str]) -> bool:
        """Renaming back restores what the line had. Else a file that writes `{ total: total }` goes on doing so."""
        file_id = spot.file_id
        before = self._earlier(self._snapshot.index.files[file_id].path).split(b"\n")[spot.line - 1 : spot.line]
        if before and whole_words(before[0], names["key"].encode()):
            return not whole_words(before[0], (pair.form.long % names).encode())
        alike = {it for it in self._pairs[file_id].values() if it.form.is_recent == pair.form.is_recent}
        counts = Counter(it.is_short for it in alike if it.key == it.value)
        return counts[True] > counts[False] if pair.form.is_recent else counts[True] >= counts[False]


def _is_key(site: NameSite, pair: Pair) -> bool:
    """A pattern reads its key and writes its variable, and a literal does the opposite."""
    if site.role == "key":
        return True
    return (site.role in ("write", "definition")) != pair.form.declares


def _apart(replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    """A name with a sigil and the same name without it are one change."""
    last = None
    for each in sorted(replacements, key=lambda it: (it.spot, -it.length)):
        if last is None or last.spot[:2] != each.spot[:2] or last.spot.column + last.length <= each.spot.column:
            last = each
            yield each
