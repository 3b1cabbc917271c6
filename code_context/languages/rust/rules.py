"""Rust: the module tree that `mod` builds from files, and the crates of a workspace."""

import re
from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import outside
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules, module_at
from code_context.binding.paths import folders_up, joined
from code_context.binding.sources import mount_of
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space
from code_context.languages.rust.crates import ROOT_NAMES, CargoCrates
from code_context.languages.rust.library import BUILTINS, LIBRARY
from code_context.languages.rust.modules import MACROS, macro_path, module_files, usual_parents


class RustRules(Rules):
    family = "rust"
    builtins = BUILTINS
    manifests = ("Cargo.toml",)
    nests_modules = False
    overloads = counts_arguments = methods_apart = attaches = extends_libraries = True
    also_types = frozenset({"variant"})
    library = LIBRARY

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        if imported.form == "provider":  # A crate that is not ours.
            return v.LibraryName(imported.specifier)
        if imported.form == "parent":
            return self._parent(r, unit.root)
        if imported.form == "root":
            return self._root(r, unit)
        return _first_module(r, module_files(unit.path, imported, self._owns_folder(r, unit)))

    def _owns_folder(self, r: Evaluator, unit: Unit) -> bool:
        """Whether a file keeps its modules beside it, and not in a folder of its name."""
        if unit.path.endswith("/mod.rs") or r.sources.cached(CargoCrates).is_root(unit.path):
            return True
        rows = (r.unit(each.file_id).rows[each.value] for each in r.listed("module", unit.path, self.family))
        return any(isinstance(row, e.Imported) and row.form == "path" for row in rows)

    def _mounts(self, r: Evaluator, unit: Unit) -> list[Decl]:
        """The `mod` items that make this file a module. Several crates may share it."""
        listed = r.listed("module", unit.path, self.family)
        return [each for each in listed if r.evaluate_at(each, each.value) == v.ModuleValue(unit.root)]

    def _parent(self, r: Evaluator, module: Decl) -> Value:
        if module.kind != "file":
            return v.ModuleValue(r.parent(module))
        unit = r.unit(module.file_id)
        parents = [v.ModuleValue(r.parent(each)) for each in self._mounts(r, unit)]
        return v.union(parents) if parents else _first_module(r, usual_parents(unit.path))

    def _root(self, r: Evaluator, unit: Unit) -> Value:
        return r.once((unit, "crate"), UNKNOWN, self._find_root, r, unit)

    def _find_root(self, r: Evaluator, unit: Unit) -> Value:
        crates = r.sources.cached(CargoCrates)
        roots = [self._root(r, r.unit(each.file_id)) for each in self._mounts(r, unit)]
        if crates.is_root(unit.path) and not (roots and unit.path.endswith("/mod.rs")):
            roots.append(v.ModuleValue(unit.root))
        if roots:
            return v.union(roots)
        # A macro may declare the module.
        usual = [joined(folder, name) for folder in folders_up(unit.folder) for name in ROOT_NAMES]
        library = crates.library_around(unit.path)
        if library and unit.path.startswith(library.rpartition("/")[0]):
            usual.insert(0, library)
        return _first_module(r, usual)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        crates = r.sources.cached(CargoCrates)
        if name in self.builtins or space not in (Space.TYPE, Space.ANY):
            return super().global_name(r, unit, name, space)
        if (root := crates.library_named(unit.path, name)) and (crate := module_at(r, root)):
            return b.to_value(crate)
        if not name[:1].isupper() and (aliased := self._aliased_crate(r, unit, name)).values:
            return aliased
        may_be_beyond = r.is_wide and not name[:1].isupper()
        if may_be_beyond and isinstance(installed := r.imported(unit, e.Imported(name, "provider")), v.ModuleValue):
            return b.to_value(installed)
        if crates.is_foreign(unit.path, name) and not name[:1].isupper():
            return b.to_value(v.LibraryName(name))
        # A macro, or a wildcard that we could not follow, may have brought one of ours into scope.
        if name[:1].isupper() and not r.files_listing("attached", name, self.family):
            return super().global_name(r, unit, name, space)
        return b.ANY_TOP_LEVEL

    def _aliased_crate(self, r: Evaluator, unit: Unit, name: str) -> Binding:
        """`extern crate a as b` in a crate's root makes `b` known in all its modules."""
        root = self.module(r, unit, e.Imported("", "root"))
        if not isinstance(root, v.ModuleValue):
            return b.UNBOUND
        home = r.unit(root.scope.file_id)
        for each in home.children(root.scope, name):
            row = home.rows[each.value]
            if each.kind == "import" and isinstance(row, e.Member) and home.rows[row.receiver] == e.Namespace(""):
                return r.bind(home, each.value) if row.name != name else b.UNBOUND
        return b.UNBOUND

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        if isinstance(holder, v.NamespaceValue):
            is_macro = holder.path == MACROS
            return b.to_value(v.LibraryName(f"{name}!")) if is_macro else self.global_name(r, unit, name, Space.TYPE)
        if name == "super" and isinstance(holder, v.ModuleValue):
            return b.to_value(self._parent(r, holder.scope))
        home = holder.scope.file_id if isinstance(holder, v.ModuleValue) else unit.id
        with r.within(home):
            macros = r.listed("published", macro_path(name), self.family)
        macros = [each for each in macros if mount_of(each.file_id) == mount_of(home)]
        return b.to_declarations(macros) if macros else b.ANY_TOP_LEVEL

    def visible(self, r: Evaluator, unit: Unit, declarations: Sequence[Decl]) -> tuple[list[Decl], list[Decl]]:
        """Macros are found by name alone, so another crate's is certain only where the file names that crate."""
        sure, unsure = super().visible(r, unit, declarations)
        unsure += [each for each in sure if outside.is_installed(r, each) and not _names_its_crate(r, unit, each)]
        return [each for each in sure if each not in unsure], unsure

    def is_for_tests(self, r: Evaluator, unit: Unit) -> bool:
        mounts = self._mounts(r, unit)
        return bool(mounts) and all(r.once((each, "for tests"), False, self._mounts_tests, r, each) for each in mounts)

    def _mounts_tests(self, r: Evaluator, mount: Decl) -> bool:
        unit = r.unit(mount.file_id)
        timings = {each.timing for each in unit.imports if each.expression == mount.value}
        return timings == {"test"} or self.is_for_tests(r, unit)

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        """What is private is seen in its module, and in those inside that."""
        if "private" not in declaration.flags:
            return True
        home, around = r.unit(declaration.file_id), [unit]
        for each in around:
            around += {r.unit(mount.file_id) for mount in self._mounts(r, each)}.difference(around)
        below = home.folder if self._owns_folder(r, home) else home.path.removesuffix(".rs")
        return home in around or not below or unit.path.startswith(f"{below}/")


def _names_its_crate(r: Evaluator, unit: Unit, macro: Decl) -> bool:
    crate = r.sources_of(macro.file_id)
    if crate.mount == mount_of(unit.id):
        return True
    path = rf"\b{re.escape(crate.name.replace('-', '_'))}::(?:\{{[^;]{{0,2000}}?\b)?{re.escape(macro.name)}\b"
    return re.search(path, r.sources_of(unit.id).text(unit.id)) is not None


def _first_module(r: Evaluator, paths: list[str]) -> Value:
    return next(filter(None, (module_at(r, path) for path in paths)), UNKNOWN)
