"""Rust: the module tree that `mod` builds from files, the crates of a workspace, and smart pointers."""

import re

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules, module_at
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.paths import folders_up, joined, nearest_path
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.expressions import Space

_CRATE_NAME = re.compile(r"^\[(?:package|lib)\]\n(?:(?!\[).*\n)*?name\s*=\s*\"([^\"]+)\"", re.MULTILINE)
_ROOTS = ("lib.rs", "main.rs")
# Each file directly in one of these is a crate of its own.
_TARGET_FOLDERS = ("tests", "examples", "benches", "bin")


def _crates(sources: Sources, _other: object) -> dict[str, list[str]]:
    """The root files of the project's libraries, by the name that code gives them."""
    found: dict[str, list[str]] = {}
    for path, file in sources.paths.items():
        folder, _, name = path.rpartition("/")
        for crate in _CRATE_NAME.findall(sources.text(file.id)) if name == "Cargo.toml" else ():
            roots = [it for it in (joined(folder, "src/lib.rs"), joined(folder, "lib.rs")) if it in sources.paths]
            found.setdefault(crate.replace("-", "_"), []).extend(roots)
    return found


class RustRules(Rules):
    family = "rust"
    builtins = words(
        """AsMut AsRef Box Clone Copy Default Drop Eq Err From Into IntoIterator Iterator None Ok Option Ord PartialEq
        Result Send Sized Some String Sync Unpin Vec alloc core drop std"""
    )
    manifests = ("Cargo.toml",)
    nests_modules = False
    overloads = counts_arguments = methods_apart = attaches = extends_libraries = True
    also_types = frozenset({"variant"})
    library = Library(
        methods=results(
            {
                Gives.SAME: "clone cloned copied as_ref as_mut as_deref as_deref_mut as_slice as_pin_mut to_owned "
                "to_vec take ok ok_or ok_or_else map_err context with_context or or_else filter rev skip peekable "
                "by_ref chain collect cast upgrade as_ptr",
                Gives.CONTENT: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked",
                Gives.ITEM: "get_unchecked_mut into_inner get_ref swap_remove or_insert or_insert_with or_default",
                Gives.OPTIONAL_ITEM: "get get_mut pop pop_front pop_back first last next peek front back find remove "
                "first_mut last_mut entry",
                Gives.ELEMENTS: "iter iter_mut into_iter drain",
                Gives.KEYS: "keys",
                Gives.VALUES: "values values_mut",
                Gives.NUMBERED: "enumerate",
                Gives.MAPPED: "map",
                Gives.GUARD: "lock read write borrow borrow_mut",
                "usize": "len",
                "bool": "is_empty is_some is_none is_ok is_err contains",
                "String": "to_string",
            }
        ),
        functions=results(
            {
                Gives.WRAPPED: "Some Ok new new_unchecked pin from_raw",
                Gives.SAME: "clone replace take read",
            }
        ),
        visitors=words("for_each filter find any all and_then filter_map flat_map retain position is_some_and with"),
        optionals=("Option", "Result", "Poll"),
        futures=words("Future"),
        pointers=words(
            """Arc Box Cow ManuallyDrop MutexGuard NonNull Pin Rc Ref RefMut RwLockReadGuard RwLockWriteGuard Lazy
            LazyLock AssertUnwindSafe guard"""
        ),
        pointer_methods=words("as_ref as_mut as_ptr clone get_mut get_ref get_unchecked_mut unwrap expect cast"),
        derived=words("clone default project project_ref"),
        dereference="deref",
        subscripts=("index",),
        maps_yield_pairs=True,
        string="str",
        converts=True,
    )

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        name = imported.specifier
        if imported.form == "path":
            paths = [joined(unit.folder, name)]
        elif imported.form == "child":
            # A crate's root and a `mod.rs` keep their modules beside them; any other file, in a folder of its name.
            folders = (unit.path.removesuffix(".rs"), unit.folder)
            paths = [joined(folder, name + ending) for folder in folders for ending in (".rs", "/mod.rs")]
        elif imported.form == "parent":
            folder = unit.folder.rpartition("/")[0] if unit.path.endswith("/mod.rs") else unit.folder
            paths = [f"{folder}.rs", *(joined(folder, each) for each in ("mod.rs", *_ROOTS))]
        else:
            paths = self._crate_roots(r, unit)
        return next(filter(None, (module_at(r, path) for path in paths)), UNKNOWN)

    def _crate_roots(self, r: Evaluator, unit: Unit) -> list[str]:
        folder, _, name = unit.path.rpartition("/")
        outer, _, folder_name = folder.rpartition("/")
        is_target = folder_name == "bin" or joined(outer, "Cargo.toml") in r.sources.paths
        if name in (*_ROOTS, "build.rs") or (folder_name in _TARGET_FOLDERS and is_target):
            return [unit.path]
        for each in folders_up(folder):
            if roots := [path for root in _ROOTS if (path := joined(each, root)) in r.sources.paths]:
                top = unit.path[len(each) :].lstrip("/").partition("/")[0].removesuffix(".rs")
                units = [r.unit(r.sources.paths[path].id) for path in roots]
                return [it.path for it in units if it.children(it.root, top)] or roots
        return []

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        roots = r.sources.cached(_crates).get(name) if space in (Space.TYPE, Space.ANY) else None
        crate = module_at(r, nearest_path(roots, unit.path)) if roots else None
        return b.to_value(crate) if crate else super().global_name(r, unit, name, space)

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        if isinstance(holder, v.NamespaceValue) and not holder.path:
            return self.global_name(r, unit, name, Space.TYPE)
        macros = r.listed("published", f"!.{name}", self.family) if isinstance(holder, v.ModuleValue) else []
        return b.to_declarations(macros) if macros else super().missing_from(r, unit, holder, name, space)

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        home = r.unit(declaration.file_id)
        is_folder = home.path.rpartition("/")[2] in ("mod.rs", *_ROOTS)
        below = home.folder if is_folder else home.path.removesuffix(".rs")
        return "private" not in declaration.flags or home is unit or not below or unit.path.startswith(f"{below}/")
