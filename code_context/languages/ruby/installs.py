"""The gems that `Gemfile.lock` names, and the files that hold a constant by the convention that autoloaders rest on."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from code_context.binding import values as v
from code_context.binding.interface import Evaluator
from code_context.binding.values import Value
from code_context.facts.listings import Register
from code_context.languages.installs import InstalledPackage, Installs, PackageFile, is_real_folder, real
from code_context.sources.package_files import names_in, read_record

_SECTION = re.compile(r"^(?:GEM|GIT)\n((?: .*\n)*)", re.MULTILINE)
_SPECIFICATION = re.compile(r"^ {4}(\w[\w.-]*) \((\w[\w.-]*)\)$", re.MULTILINE)
_REVISION = re.compile(r"remote: .{0,300}?(\w[\w.-]{0,100}?)(?:\.git)?/?\n +revision: ([0-9a-f]{12})")
_BUNDLE_PATH = re.compile(r"""^BUNDLE_PATH: *["']?([^"'\n\0]+)""", re.MULTILINE)
_IN_A_GEM = re.compile(r".*(?:^|/)gems/(?P<name>[\w.-]+?)-(?:\d[^/]*|[0-9a-f]{12})/")
# Where RubyGems, the version managers and the systems put them.
_UNDER_HOME = (
    *(".gem/ruby/*", ".local/share/gem/ruby/*", ".rbenv/versions/*/lib/ruby/gems/*", ".rvm/gems/*"),
    *(".asdf/installs/ruby/*/lib/ruby/gems/*", ".local/share/mise/installs/ruby/*/lib/ruby/gems/*"),
)
_UNDER_ROOT = (
    *("usr/local/bundle", "var/lib/gems/*", "usr/local/lib/ruby/gems/*", "opt/homebrew/lib/ruby/gems/*"),
    *("usr/lib/ruby/gems/*", "usr/share/rubygems-integration/*", "usr/share/gems"),
)


def _read_lock(text: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """Each gem's name and version, and where it may be below a gem home."""
    found: list[tuple[str, str, tuple[str, ...]]] = []
    for section in _SECTION.findall(text):
        checkout = _REVISION.search(section)
        for name, version in _SPECIFICATION.findall(section):
            top = f"bundler/gems/{checkout[1]}-{checkout[2]}" if checkout else ""
            found.append((name, version, (f"{top}/{name}", top) if checkout else (f"gems/{name}-{version}",)))
    return found


def _bundle_paths(text: str) -> list[str]:
    return _BUNDLE_PATH.findall(text)


def _is_source(path: str) -> bool:
    return path.endswith(".rb")


def _folded(name: str) -> str:
    return name.removesuffix(".rb").replace("_", "").replace("-", "").lower()


class GemInstalls(Installs):
    family = "ruby"

    @property
    def exists(self) -> bool:
        return bool(self._gems)

    def named(self, name: str, version: str | None) -> Iterable[InstalledPackage]:
        return [it for it in self._gems if _folded(it.name) == _folded(name)]

    def at_frame(self, path: str) -> PackageFile | None:
        match = _IN_A_GEM.match(path)
        gems = self.named(match["name"], None) if match else ()
        return next((PackageFile(it, path[match.end() :]) for it in gems if match), None)

    def module_named(self, r: Evaluator, names: Sequence[str]) -> Value | None:
        return next((v.TypeValue(it) for it in r.listed("published", ".".join(names), self.family)), None)

    def listing(self, r: Evaluator, here: int, register: Register, name: str) -> Iterable[PackageFile]:
        """A constant stands in a file of its name, or else in that of the module around it."""
        names = name.split(".")
        if register != "published" or not names[-1][:1].isupper():
            return ()
        gems = self._by_first_name.get(_folded(names[0]), ())
        own = [PackageFile(gem, path) for gem in gems for path in self._files_of(gem, names)]
        return own or [PackageFile(gem, path) for gem in gems for path in self._files_of(gem, names[:-1])]

    def _files_of(self, gem: InstalledPackage, names: list[str]) -> list[str]:
        folders = ["lib"] if names else []
        for name in map(_folded, names[:-1]):
            folders = [f"{it}/{inner}" for it in folders for inner in gem.entries(it)[1] if _folded(inner) == name]
        last = _folded(names[-1]) if names else ""
        return [f"{it}/{file}" for it in folders for file in gem.entries(it)[0] if _folded(file) == last]

    @cached_property
    def _by_first_name(self) -> dict[str, list[InstalledPackage]]:
        found: dict[str, list[InstalledPackage]] = {}
        for gem in self._gems:
            for name in dict.fromkeys(map(_folded, names_in(gem.folder / "lib"))):
                found.setdefault(name, []).append(gem)
        return found

    @cached_property
    def _gems(self) -> list[InstalledPackage]:
        found: dict[str, InstalledPackage] = {}
        for folder in self.folders_with("Gemfile"):
            locked = read_record(folder / "Gemfile.lock", _read_lock) or []
            homes = [(it, is_stored, set(names_in(it / "gems"))) for it, is_stored in _homes(folder)] if locked else []
            for name, version, places in locked:
                for home, is_stored, present in homes:
                    likely = (home / it for it in places if it.startswith("bundler/") or it[5:] in present)
                    if gem := next(filter(is_real_folder, likely), None):
                        package = InstalledPackage(self.family, name, version, gem, _is_source, ("",), is_stored)
                        found.setdefault(name, package)
                        break
        return list(found.values())


def _homes(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each with whether the user chose it, and not the repository."""
    for path in read_record(folder / ".bundle/config", _bundle_paths) or ["vendor/bundle"]:
        yield from ((real(it), False) for it in sorted((folder / path).glob("ruby/*"), reverse=True))
    named = [it for name in ("GEM_HOME", "GEM_PATH") for it in os.environ.get(name, "").split(os.pathsep) if it]
    yield from ((real(it), True) for it in named)
    for top, patterns in ((Path.home(), _UNDER_HOME), (Path("/"), _UNDER_ROOT)):
        yield from ((real(it), True) for pattern in patterns for it in sorted(top.glob(pattern), reverse=True))
