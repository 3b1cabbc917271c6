"""Python: packages under any source root, `__all__`, and the types in `typing`."""

import builtins
import sys
from collections import defaultdict

from code_context.binding import calls, types
from code_context.binding import values as v
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.resolver import Resolver
from code_context.binding.rules import Rules, folders_up, joined, module_at, nearest_path
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNBOUND, UNKNOWN, Binding, Hit, Value
from code_context.facts import facts as f
from code_context.languages.python.walker import FIXTURE

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class _Layout:
    """The folders that hold Python, and for each top-level name, the folders that it can be imported from."""

    def __init__(self, sources: Sources, _other: object) -> None:
        paths = [path for path in sources.paths if path.endswith((".py", ".pyi"))]
        parents = {path.rpartition("/")[0] for path in paths}
        self.folders = {each for parent in parents for each in folders_up(parent)}
        self.packages = {path.rpartition("/")[0] for path in paths if path.rpartition("/")[2].startswith("__init__.")}
        self.roots: dict[str, list[str]] = defaultdict(list)
        for path in [*self.folders - {""}, *(path.rpartition(".")[0] for path in paths)]:
            folder, _, name = path.rpartition("/")
            is_package, is_source_root = path in self.packages, folder.rpartition("/")[2] in ("", "src", "lib")
            if folder not in self.packages and (is_package or is_source_root):
                self.roots[name].append(folder)


class PythonRules(Rules):
    family = "python"
    builtins = frozenset(dir(builtins))
    constructor = "__init__"
    constructor_words = ("cls", "__class__")
    modules_are_values = mixes_in = has_protocols = hints_arguments = True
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
        calls_construct=True,
    )

    def module(self, r: Resolver, unit: Unit, specifier: str) -> Value:
        if specifier.startswith(FIXTURE):
            return self._providing(r, unit, specifier.removeprefix(FIXTURE))
        dotted = specifier.lstrip(".")
        path = dotted.replace(".", "/")
        if dots := len(specifier) - len(dotted):
            return self._at(r, joined(unit.folder, "../" * (dots - 1) + path)) or UNKNOWN
        layout = r.sources.cached(_Layout)
        first, _, rest = path.partition("/")
        is_standard = first in sys.stdlib_module_names
        roots = [folder for folder in folders_up(unit.folder) if folder not in layout.packages]
        if not is_standard and (others := layout.roots.get(first)):
            roots.append(nearest_path(others, unit.path))
        for root in roots:
            found = self._at(r, joined(root, path))
            if found and found.tag == v.MODULE and found.what is not unit.root:
                return found
        if first == r.sources.name and "" in layout.packages:
            return self._at(r, rest) or UNKNOWN
        for root in () if is_standard else roots:
            if joined(root, path) in layout.folders:
                return Value(v.FOLDER, joined(root, path))
        return Value(v.FOREIGN, dotted.rpartition(".")[2])

    def _providing(self, r: Resolver, unit: Unit, fixture: str) -> Value:
        for path in (unit.path, *(joined(folder, "conftest.py") for folder in folders_up(unit.folder))):
            if module := module_at(r, path):
                found = r.unit(module.what.file_id).children(module.what, fixture)
                if any(name.endswith("fixture") for each in found for name in each.decorators):
                    return module
        return Value(v.FOREIGN, "pytest")

    def _at(self, r: Resolver, path: str) -> Value | None:
        for ending in _ENDINGS:
            if found := module_at(r, (path + ending).lstrip("/")):
                return found
        return Value(v.FOLDER, path) if path in r.sources.cached(_Layout).folders else None

    def submodule(self, r: Resolver, module: Value, name: str) -> Binding:
        if module.tag == v.FOLDER:
            folder = module.what
        elif (unit := r.unit(module.what.file_id)).path.rpartition("/")[2].startswith("__init__."):
            folder = unit.folder
        else:
            return UNBOUND
        found = self._at(r, joined(folder, name))
        return v.to_value(found) if found else UNBOUND

    def wildcard_passes(self, r: Resolver, source: Value, name: str) -> bool:
        listed = self._listed(r, r.unit(source.what.file_id))
        return name in listed or not (name.startswith("_") or (listed and "*" not in listed))

    def _listed(self, r: Resolver, unit: Unit) -> set[str]:
        """The names in `__all__`, with "*" if it has more than we can read."""
        return r.once((unit, "__all__"), set(), lambda: {it.name for it in unit.declarations if it.kind == "listed"})

    def attribute(self, r: Resolver, hit: Hit, value: Value) -> Value:
        declaration = hit.declarations[0]
        if not declaration.flags & f.STATIC:
            return value
        if any(it.tag == v.OBJECT and it.what.endswith(("Enum", "Flag")) for it in types.lineage(r, hit.holder).others):
            return hit.holder
        if value.tag == v.INSTANCE and not declaration.flags & f.TYPED:
            return calls.call_member(r, r.unit(declaration.file_id), value, "__get__") or value
        return value

    def may_reach(self, r: Resolver, unit: Unit, declaration: Decl) -> bool:
        is_mangled = declaration.name.startswith("__") and not declaration.name.endswith("__")
        return declaration.file_id == unit.id or not is_mangled

    def is_exported(self, r: Resolver, declaration: Decl) -> bool:
        return declaration.parent == f.FILE and declaration.name in self._listed(r, r.unit(declaration.file_id))

    def imported_files(self, r: Resolver, unit: Unit, expression: int) -> list[int]:
        """By paths alone: `from package import name` imports the submodule if there is one, else the package."""
        operation, holder, name = unit.row(expression)
        module = r.evaluate(unit, expression if operation == f.MODULE else holder)
        if operation != f.MODULE and module.tag in (v.MODULE, v.FOLDER):
            module = next(iter(self.submodule(r, module, unit.names[name]).values), module)
        return [module.what.file_id] if module.tag == v.MODULE else []
