"""JavaScript and TypeScript: ES modules, CommonJS, and the globals of scripts."""

from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import members, scopes
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import AnyModule, Evaluator, Rules, module_at
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.paths import folders_up
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import Expr, Space
from code_context.languages.javascript.files import is_declaration
from code_context.languages.javascript.modules import MANIFEST_ENDINGS, ModuleTarget, is_part_of_node, node_modules
from code_context.languages.javascript.walker import DEFAULT_EXPORT, last_word

# Test runners declare these without an import.
_TEST_GLOBALS = words("afterAll afterEach beforeAll beforeEach describe expect it test")


class JavaScriptRules(Rules):
    family = "javascript"
    builtins = words(
        """AbortController AbortSignal Array ArrayBuffer Atomics BigInt Blob Boolean Buffer DataView Date Error Event
        File Float32Array Float64Array FormData Function Headers Int32Array Intl JSON Map Math Number Object Omit
        Partial Pick Promise Proxy RangeError Readonly ReadonlyArray ReadonlyMap ReadonlySet Record Reflect RegExp
        Request Required Response Set String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array
        WeakMap WeakRef WeakSet arguments clearTimeout console document exports fetch globalThis isNaN module parseFloat
        parseInt process require setTimeout window"""
    )
    manifests = MANIFEST_ENDINGS
    constructor = "constructor"
    constructor_words = ("super",)
    statics_apart = attaches = merges_types = modules_are_values = True
    library = Library(
        methods=results(
            {
                Gives.SAME: "filter slice concat sort reverse toSorted toReversed splice catch finally",
                Gives.ITEM: "get pop shift at find findLast",
                Gives.KEYS: "keys",
                Gives.VALUES: "values",
                Gives.PAIRS: "entries",
                Gives.MAPPED: "map then",
                "string": "trim toLowerCase toUpperCase replace substring join toString",
                "Array": "split",
            }
        ),
        functions=results(
            {
                Gives.SAME: "freeze seal assign create structuredClone",
                Gives.ELEMENTS: "from",
                Gives.VALUES: "values",
                Gives.PAIRS: "entries",
                "Array": "keys",
                "string": "String stringify",
            }
        ),
        adders=words("push unshift"),
        visitors=words("forEach filter find findLast findIndex some every flatMap"),
        transparent=words("Partial Required Readonly NonNullable Omit Pick Awaited Exclude Extract NoInfer"),
        any_types=words("ReturnType Parameters InstanceType Function Object"),
        futures=words("Promise PromiseLike"),
        records=words("Record"),
        type_member="constructor",
        proxies=words("Proxy document exports globalThis module process window"),
        is_dynamic=True,
        maps_yield_pairs=True,
    )

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        if imported.form == "provider":
            return UNKNOWN
        target = _target_of(r, unit, imported)
        if target.paths:
            found = v.union(module_at(r, path) or UNKNOWN for path in target.paths)
            # What a package's declarations describe is built from sources that were not found.
            is_built = not imported.specifier.startswith(".") and all(map(is_declaration, target.paths))
            return v.or_anything(found) if is_built else found
        specifier = imported.specifier
        return v.library_module(specifier, "/", is_part_of_node(specifier)) if target.is_library else UNKNOWN

    def offered(self, declarations: Sequence[Decl]) -> Sequence[Decl]:
        exported = [each for each in declarations if "exported" in each.flags]
        # A declaration file or an ambient namespace exports without saying so.
        return exported or [each for each in declarations if each.kind != "import" and each.parent != FILE]

    def wildcard_passes(self, r: Evaluator, source: v.ModuleValue | v.NamespaceValue, name: str) -> bool:
        return name != "default"

    def missing_from(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        if name == "default":  # A CommonJS module is its own default.
            return b.to_value(holder)
        return r.once((holder, name, space, "whole"), b.ANY_TOP_LEVEL, self._in_the_whole, r, unit, holder, name, space)

    def _in_the_whole(self, r: Evaluator, unit: Unit, holder: AnyModule, name: str, space: Space) -> Binding:
        """A member of what a module exports as a whole."""
        whole = scopes.required(r, holder)
        options = members.value_of(r, whole).options
        found = b.merged(
            members.member(r, unit, each, name, space, 1) for each in options if each != holder and not _is_a_file(each)
        )
        return found if found.is_found else Binding(open=found.open | b.TOP_LEVEL)

    def global_name(self, r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
        found = scopes.select(r, unit, r.listed("published", name, self.family), space)
        if r.is_wide and not found and (installed := _installed_global(r, unit, name, space)).is_found:
            return installed
        declared = [each for each in found if r.unit(each.file_id).path.endswith(".d.ts")]
        if name in self.builtins or not found:
            # A script may replace a standard name, or add to its type.
            return super().global_name(r, unit, name, space)._replace(doubtful=b.grouped(found))
        # Which scripts a page loads together is not written in them.
        if len({each.file_id for each in declared or found}) == 1:
            return b.to_declarations(declared or found)
        return UNBOUND._replace(doubtful=b.to_declarations(found).hits)

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[b.Reach]:
        return b.CLOSED if name in _TEST_GLOBALS else super().doubt_about(r, unit, name)

    def is_patch(self, r: Evaluator, declaration: Decl) -> bool:
        """As `Array.prototype.last = ...` is, or a member of a global `interface Array`."""
        owner = r.evaluate_at(declaration, declaration.owner)
        return isinstance(owner, v.LibraryName) or r.parent(declaration).path in self.builtins

    def spellings(self, r: Evaluator, unit: Unit, alias: str) -> list[str]:
        if alias != DEFAULT_EXPORT:
            return [alias]
        # Any folder around the file may be a package whose entry point it is.
        paths = [unit.path, *folders_up(unit.folder)]
        paths += [r.sources.name] if r.sources.is_installed else r.sources.cached(node_modules).nicknames(unit.folder)
        return ["default", *dict.fromkeys(alias + last_word(path) for path in paths)]

    def may_reach(self, r: Evaluator, unit: Unit, declaration: Decl) -> bool:
        if declaration.file_id == unit.id:
            return True
        if declaration.parent == FILE and not declaration.owner:
            return bool(declaration.path) or self.is_exported(r, declaration)
        return "private" not in declaration.flags

    def imported_files(self, r: Evaluator, unit: Unit, expression: Expr) -> list[int]:
        row = unit.rows[expression]
        paths = _target_of(r, unit, row).paths if isinstance(row, e.Imported) else ()
        return [r.sources.paths[path].id for path in paths]


def _target_of(r: Evaluator, unit: Unit, imported: e.Imported) -> ModuleTarget:
    return r.sources.cached(node_modules).resolve(unit.path, imported.specifier, imported.form == "required")


def _is_a_file(value: Value) -> bool:
    """As opposed to a namespace, which `export =` can make a module of."""
    return isinstance(value, v.ModuleValue) and value.scope.kind == "file"


def _installed_global(r: Evaluator, unit: Unit, name: str, space: Space) -> Binding:
    """A name that a package of typings declares for all files, or gives to itself as a whole."""
    for module in r.imported(unit, e.Imported(name, "provider")).options:
        if isinstance(module, v.ModuleValue):
            found = scopes.select(r, unit, r.unit(module.scope.file_id).children(module.scope, name), space)
            return b.to_declarations(found) if found else b.to_value(module)
    return UNBOUND
