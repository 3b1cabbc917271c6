"""Ruby: constants by nesting and ancestry, reopened classes, and the load path."""

import re
from collections import defaultdict
from collections.abc import Sequence

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Reach
from code_context.binding.interface import Evaluator, Rules, module_at
from code_context.binding.library import Gives, Library, results, words
from code_context.binding.paths import joined, nearest_path
from code_context.binding.sources import Sources
from code_context.binding.units import Decl, Unit
from code_context.binding.values import UNKNOWN, Value
from code_context.facts import expressions as e

_CORE_TYPES = words(
    """Array BasicObject Comparable Dir Enumerable FalseClass File Float Hash IO Integer Kernel Math NilClass Numeric
    Object Process Range Regexp Set String Symbol Time TrueClass"""
)
# In an example and in a view, `self` is the framework's object, and no instance of a class of the project.
_FRAMEWORKS_SELF = re.compile(r"_spec\.rb$|(?:^|/)app/views/")


def _by_feature(sources: Sources, _other: object) -> dict[str, list[str]]:
    """The files that `require` can mean by each name. The project's root may be a package's own folder."""
    found = defaultdict(list)
    for path in (path for path in sources.paths if path.endswith(".rb")):
        feature = path.removesuffix(".rb")
        first, _, rest = feature.partition("/")
        inside = [f"/{feature}".rpartition("/lib/")[2].lstrip("/")]
        if first in ("test", "spec", "app"):
            inside += [rest, rest.partition("/")[2]] if first == "app" else [rest]
        for name in {feature, f"{sources.name}/{feature}", *inside}:
            found[name].append(path)
    return dict(found)


class RubyRules(Rules):
    family = "ruby"
    colon_gives_default = True
    constructor = "initialize"
    constructor_words = ("new",)
    builtins = _CORE_TYPES | words(
        "puts print p pp raise fail require loop lambda proc format sprintf private public protected warn"
    )
    publishes = publishes_nested = implicit_this = merges_types = statics_apart = mixes_in = True
    library = Library(
        methods=results(
            {
                Gives.SAME: "select reject filter sort sort_by reverse uniq compact take drop to_a each",
                Gives.ELEMENT: "first last find detect min_by max_by sample shift pop",
                Gives.MAPPED: "map collect filter_map",
                "String": "to_s join strip downcase upcase gsub sub chomp inspect",
            }
        ),
        visitors=words("each each_with_index select reject filter find detect sort_by min_by max_by any? all? sum"),
        empty_bases=words("Comparable"),
        catch_alls=("method_missing",),
        is_dynamic=True,
        subscripts=("[]",),
    )

    def module(self, r: Evaluator, unit: Unit, imported: e.Imported) -> Value:
        specifier = imported.specifier
        feature = specifier.removesuffix(".rb")
        if feature.startswith("./"):
            return module_at(r, joined(unit.folder, f"{feature}.rb")) or UNKNOWN
        paths = r.sources.cached(_by_feature).get(feature)
        return (module_at(r, nearest_path(paths, unit.path)) if paths else None) or v.library_module(specifier, "/")

    def is_spread(self, r: Evaluator, unit: Unit, own: Sequence[Decl]) -> bool:
        return own[0].kind in ("class", "module")

    def is_patch(self, r: Evaluator, declaration: Decl) -> bool:
        return r.parent(declaration).path in _CORE_TYPES

    def doubt_about(self, r: Evaluator, unit: Unit, name: str) -> frozenset[Reach]:
        """A method that `self` is not seen to have can come from a sibling mixin, or from `instance_eval`."""
        if name in self.builtins or name[:1].isupper():
            return b.CLOSED
        return b.MIXINS if _FRAMEWORKS_SELF.search(unit.path) else b.MEMBERS
