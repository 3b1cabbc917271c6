"""Go: import paths under each `go.mod`, and interfaces that are implemented without saying so."""

import re

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Evaluator, Rules
from code_context.binding.library import Library, words
from code_context.binding.paths import joined, nearest_path
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.languages.go.walker import package_namespace

_MODULE_LINE = re.compile(r"^module\s+\"?([^\s\"]+)", re.MULTILINE)
_GENERIC_PACKAGES = ("slices", "maps", "cmp", "lo")


class _Packages:
    def __init__(self, sources: Sources, _other: object) -> None:
        self.files: dict[str, list[int]] = {}  # By folder, without tests.
        self.modules: dict[str, list[str]] = {}  # The folders that declare each module path.
        for path, file in sources.paths.items():
            folder, _, name = path.rpartition("/")
            if name == "go.mod" and (line := _MODULE_LINE.search(sources.text(file.id))):
                self.modules.setdefault(line[1], []).append(folder)
            elif file.language == "go" and not name.endswith("_test.go"):
                self.files.setdefault(folder, []).append(file.id)

    def folder(self, sources: Sources, importer: str, path: str) -> str | None:
        parts = path.split("/")
        for length in range(len(parts), 0, -1):
            start, rest = "/".join(parts[:length]), "/".join(parts[length:])
            if start in self.modules:
                return joined(nearest_path(self.modules[start], importer), rest)
        # The root may be a folder inside a module, or inside a GOPATH. Only the standard library has no dot.
        for length in range(len(parts), 1, -1) if "." in parts[0] and "go.mod" not in sources.paths else ():
            if parts[length - 1] == sources.name and "/".join(parts[length:]) in self.files:
                return "/".join(parts[length:])
        return f"vendor/{path}" if f"vendor/{path}" in self.files else None


class _GoLibrary(Library):
    def keeps_out(self, value: Value) -> bool:
        """Whatever a library is given, it returns its own types, except through the few generic packages."""
        if not isinstance(value, v.LibraryName):
            return True
        holder = value.source
        is_generic = isinstance(holder, v.LibraryName) and holder.name in _GENERIC_PACKAGES
        return not (value.arguments or v.written_inside(holder) or is_generic)


def _package_name(unit: Unit) -> str:
    return next((each.name for each in unit.declarations if each.kind == "package"), "")


class GoRules(Rules):
    family = "go"
    manifests = ("go.mod",)
    publishes = attaches = is_structural = True
    library = _GoLibrary(any_types=words("any"), is_typed=True)

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        specifier = imported.specifier
        folder = r.sources.cached(_Packages).folder(r.sources, unit.path, specifier)
        if folder is None:
            return v.library_module(specifier, "/")
        return v.NamespaceValue(package_namespace(folder))

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        # A package's name need not be its folder's.
        for each in unit.imports:
            for file_id in self.imported_files(r, unit, each.expression)[:1]:
                if r.once((file_id, "package"), "", _package_name, r.unit(file_id)) == name:
                    return b.to_value(r.evaluate(unit, each.expression))
        return b.to_value(v.LibraryName(name))

    def attachment_key(self, r: Evaluator, owner: Decl) -> str:
        return owner.path

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        return declaration.name[:1].isupper() or r.unit(declaration.file_id).folder == unit.folder

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        return declaration.name[:1].isupper() and "local" not in declaration.flags

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        packages = r.sources.cached(_Packages)
        folder = packages.folder(r.sources, unit.path, unit.specifier(expression))
        return [] if folder is None else packages.files.get(folder, [])
