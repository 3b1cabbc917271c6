"""From a path as an import spells it, with another suffix or with none, to the files that it means."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
# TypeScript imports its sources under the names that they are compiled to.
_COMPILED_FROM = {".js": (".ts", ".tsx"), ".jsx": (".tsx", ".ts"), ".mjs": (".mts",), ".cjs": (".cts",)}
_DECLARED_IN = {".js": ".d.ts", ".jsx": ".d.ts", ".mjs": ".d.mts", ".cjs": ".d.cts"}
_SUFFIX = re.compile(r"(?:\.d)?\.[mc]?[jt]sx?$")
# React Native's bundler prefers `name.ios.js` to `name.js`.
_PLATFORMS = (".ios", ".android", ".native", ".web")


def is_typescript(path: str) -> bool:
    return path.endswith(_TYPESCRIPT)


def is_declaration(path: str) -> bool:
    return path.endswith(tuple(_DECLARED_IN.values()))


class ModuleFiles:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    @staticmethod
    def stem(path: str) -> str:
        return _SUFFIX.sub("", path)

    def at(self, place: str, prefers_typescript: bool, platforms: Sequence[str] = ()) -> tuple[str, ...]:
        """The file, with its declarations and its variants for other platforms. Folders are not looked into."""
        stem = self.stem(place)
        suffix = place[len(stem) :]
        if place in self._paths and suffix not in _JAVASCRIPT:
            return (place,)
        typed, plain = (_COMPILED_FROM[suffix], (suffix,)) if suffix in _JAVASCRIPT else (_TYPESCRIPT, _JAVASCRIPT)
        order = (*typed, *plain) if prefers_typescript else (*plain, *typed)
        stems = [stem] if suffix else [stem + platform for platform in dict.fromkeys(("", *platforms, *_PLATFORMS))]
        found = tuple(path for each in stems for path in self._with_suffix(each, (*order, *_TYPESCRIPT, *_JAVASCRIPT)))
        # Vue's bundlers let an import leave a component's suffix out too.
        return (f"{place}.vue",) if not found and f"{place}.vue" in self._paths else found

    def _with_suffix(self, stem: str, suffixes: Sequence[str]) -> list[str]:
        suffix = next((each for each in suffixes if stem + each in self._paths), None)
        if suffix in _TYPESCRIPT:
            return [stem + suffix]
        tried = (suffix, _DECLARED_IN[suffix]) if suffix else dict.fromkeys(_DECLARED_IN.values())
        return [stem + each for each in tried if stem + each in self._paths]

    def has_ending(self, specifier: str) -> bool:
        """Whether some module's path ends in the specifier's last word, so that an alias could lead there."""
        return self.stem(specifier).rpartition("/")[2] in self._last_words

    @cached_property
    def _last_words(self) -> set[str]:
        stems = (self.stem(path).removesuffix("/index") for path in self._paths if _SUFFIX.search(path))
        return {stem.rpartition("/")[2] for stem in stems}
