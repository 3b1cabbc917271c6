"""Python: packages under any source root, `__all__`, and the types in `typing`."""

import builtins
import sys

from code_context.binding import bindings as b
from code_context.binding import types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding, Namesakes
from code_context.binding.interface import AnyModule, Evaluator, Rules, module_at
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.paths import folders_up, joined, nearest_first
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Space
from code_context.languages.python.modules import MANIFESTS, MODULE_ENDINGS, ImportRoots

_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "abstractmethod", "abc.abstractmethod", "override"})


class PythonRules(Rules):
    family = "python"
    builtins = frozenset(dir(builtins))
    manifests = MANIFESTS
    constructor = "__init__"
    constructor_words = ("cls", "__class__")
    modules_are_values = mixes_in = has_protocols = True
    library = Library(
        methods=results(
            {
                Gives.SAME: "copy",
                Gives.ITEM: "get pop popleft setdefault result get_nowait __enter__ __aenter__",
                Gives.KEYS: "keys",
                Gives.VALUES: "values",
                Gives.PAIRS: "items",
                "str": "strip lstrip rstrip lower upper replace format join decode title",
                "list": "split rsplit splitlines",
                "bytes": "encode",
            }
        ),
        functions=results(
            {
                Gives.SAME: "copy deepcopy replace",
                Gives.TYPE: "type",
                Gives.ELEMENT: "next min max",
                Gives.ELEMENTS: "list set frozenset tuple sorted reversed iter",
                Gives.NUMBERED: "enumerate",
                "str": "str repr",
                "dict": "dict defaultdict",
                "int": "int len",
                "file": "open",
            }
        ),
        transparent=words("Optional ClassVar Final Annotated Required NotRequired Mapped"),
        unions=words("Union"),
        metatypes=words("type Type"),
        any_types=words("Any object Self"),
        empty_bases=words("object Generic Protocol ABC"),
        optionals=("Iterator", "Generator", "AsyncIterator", "AsyncGenerator"),  # As a fixture that yields.
        futures=words("Awaitable Coroutine Future Task"),
        callables=words("Callable"),
        type_member="__class__",
        call_method="__call__",
        subscripts=("__getitem__",),
        iterators=("__iter__", "__aiter__"),
        field_setters=words(
            "dict replace _replace partial partialmethod update SimpleNamespace Namespace Mock MagicMock"
        ),
        proxies=words(
            """SimpleNamespace Namespace local ModuleType ProxyType Mock MagicMock AsyncMock Exception BaseException
            modules stdout stderr stdin IO TextIO BinaryIO"""
        ),
        catch_alls=("__getattr__", "__getattribute__"),
        supertypes={
            **dict.fromkeys(("dict", "MutableMapping", "OrderedDict", "UserDict"), "Dict dict MutableMapping Mapping"),
            **dict.fromkeys(("list", "MutableSequence", "UserList"), "List list MutableSequence Sequence"),
        },
        string="str",
        calls_construct=True,
        is_dynamic=True,
    )

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        if imported.form == "provider":
            return self._providing(r, unit, imported.specifier)
        dotted = imported.specifier.lstrip(".")
        path = dotted.replace(".", "/")
        if dots := len(imported.specifier) - len(dotted):
            return self._at(r, joined(unit.folder, "../" * (dots - 1) + path)) or UNKNOWN
        layout = r.sources.cached(ImportRoots)
        first, _, rest = path.partition("/")
        is_standard = first in sys.stdlib_module_names
        roots = [folder for folder in folders_up(unit.folder) if folder not in layout.packages]
        others = [] if is_standard else layout.by_first_name.get(first, [])
        roots += nearest_first(others, unit.path)
        for root in roots:
            found = self._at(r, joined(root, path))
            if isinstance(found, v.ModuleValue) and found.scope is not unit.root:
                return found
        if first == r.sources.name and "" in layout.packages:
            return self._at(r, rest) or UNKNOWN
        if is_standard:
            return v.library_module(dotted, ".")
        for root in roots:
            if joined(root, path) in layout.folders:
                return v.FolderValue(joined(root, path))
        # A part of one of our packages may be generated, and `sys.path` may be changed at run time.
        if any(joined(root, first) in layout.packages for root in others) or layout.has_path_ending(path):
            return UNKNOWN
        return v.library_module(dotted, ".", is_standard=first == "typing_extensions")

    def _providing(self, r: Evaluator, unit: Unit, fixture: str) -> Value:
        for path in (unit.path, *(joined(folder, "conftest.py") for folder in folders_up(unit.folder))):
            if module := module_at(r, path):
                found = r.unit(module.scope.file_id).children(module.scope, fixture)
                if any(name.endswith("fixture") for each in found for name in each.decorators):
                    return module
        return UNKNOWN  # A plug-in provides it, and that may be one of our modules.

    def _at(self, r: Evaluator, path: str) -> v.ModuleValue | v.FolderValue | None:
        for ending in MODULE_ENDINGS:
            if found := module_at(r, (path + ending).lstrip("/")):
                return found
        return v.FolderValue(path) if path in r.sources.cached(ImportRoots).folders else None

    def submodule(self, r: Evaluator, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
        if r.sources.is_installed:
            return _installed_submodule(r, module, name)
        if isinstance(module, v.FolderValue):
            folders = [module.path, *r.sources.cached(ImportRoots).portions(module.path)]
        elif (unit := r.unit(module.scope.file_id)).path.rpartition("/")[2].startswith("__init__."):
            folders = [unit.folder]
        else:
            return UNBOUND
        found = next(filter(None, (self._at(r, joined(folder, name)) for folder in folders)), None)
        return b.to_value(found) if found else UNBOUND

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """A module's `__getattr__` can give anything."""
        return b.ANY_TOP_LEVEL.opened(b.PROXIED)

    def wildcard_passes(self, r: Evaluator, source: v.ModuleValue | v.NamespaceValue, name: str) -> bool:
        listed = self._listed(r, r.unit(source.scope.file_id)) if isinstance(source, v.ModuleValue) else set()
        return name in listed or not (name.startswith("_") or (listed and "*" not in listed))

    def _listed(self, r: Evaluator, unit: Unit) -> set[str]:
        """The names in `__all__`, with "*" if it has more than we can read."""
        return r.once((unit, "__all__"), set(), lambda: {it.name for it in unit.declarations if it.kind == "listed"})

    def attribute(self, r: Evaluator, hit: Namesakes, value: Value) -> Value:
        declaration = hit.declarations[0]
        if "static" not in declaration.flags or not isinstance(hit.holder, v.OfType):
            return value
        bases = types.lineage(r, hit.holder).others
        if any(isinstance(it, v.LibraryObject) and it.name.endswith(("Enum", "Flag")) for it in bases):
            return hit.holder
        # A plain resolver knows the annotations that are libraries' descriptors by their names.
        if "typed" in declaration.flags and not r.is_wide:
            return value
        return v.union(self._through_descriptor(r, declaration, each) for each in value.options)

    def _through_descriptor(self, r: Evaluator, declaration: Decl, value: Value) -> Value:
        if not isinstance(value, v.InstanceValue):
            return value
        return r.call_member(r.unit(declaration.file_id), value, "__get__") or value

    def keeps_its_signature(self, function: Decl) -> bool:
        """Any other decorator may change what it takes."""
        return _PLAIN_DECORATORS.issuperset(function.decorators)

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        is_mangled = declaration.name.startswith("__") and not declaration.name.endswith("__")
        return declaration.file_id == unit.id or not is_mangled

    def is_exported(self, r: Evaluator, declaration: Decl) -> bool:
        return declaration.parent == FILE and declaration.name in self._listed(r, r.unit(declaration.file_id))

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        """By paths alone: `from package import name` imports the submodule if there is one, else the package."""
        row = unit.rows[expression]
        module = r.evaluate(unit, row.receiver if isinstance(row, e.Member) else expression)
        if isinstance(row, e.Member) and isinstance(module, v.ModuleValue | v.FolderValue):
            module = next(iter(self.submodule(r, module, row.name).values), module)
        return [module.scope.file_id] if isinstance(module, v.ModuleValue) else []


def _installed_submodule(r: Evaluator, module: v.ModuleValue | v.FolderValue, name: str) -> Binding:
    unit = r.unit(module.scope.file_id) if isinstance(module, v.ModuleValue) else None
    if unit is None or not unit.path.rpartition("/")[2].startswith("__init__."):
        return UNBOUND
    found = r.imported(unit, e.Imported(f".{name}"))
    return UNBOUND if found is UNKNOWN else b.to_value(found)
