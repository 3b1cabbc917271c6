"""Judge whether a use means one given declaration."""

from enum import Enum, auto
from functools import cached_property

from code_context.binding import calls, members, overloads, relatives, types
from code_context.binding import values as v
from code_context.binding.resolver import Resolver
from code_context.binding.results import Meaning
from code_context.binding.units import Decl, Unit, decode_uses
from code_context.binding.values import Binding
from code_context.facts import facts as f
from code_context.facts.facts import Use
from code_context.facts.kinds import TYPE_KINDS

_MOST_HEIRS = 100
# Any other may change what a function takes.
_PLAIN_DECORATORS = frozenset({"staticmethod", "classmethod", "abstractmethod", "abc.abstractmethod", "override"})


class Verdict(Enum):
    RESOLVED = auto()
    POSSIBLE = auto()
    INHERITED = auto()  # Bound to a member that the target overrides, on a receiver that may be of its type.
    OVERRIDING = auto()  # Bound to a member that overrides the target.
    MISFIT = auto()  # Possible but for its arguments: a namesake's call, or one that a new signature has broken.
    ELSEWHERE = auto()


class Target:
    def __init__(self, r: Resolver, declaration: Decl) -> None:
        self.r, self.declaration, self.rules = r, declaration, r.rules(declaration)
        self.holder = types.holder_of(r, declaration)
        self.is_constructor = declaration.kind == "constructor" or declaration.name == self.rules.constructor

    @cached_property
    def counterparts(self) -> list[Decl]:
        return relatives.counterparts(self.r, self.declaration)

    def judge(self, unit: Unit, use: Use, name: str) -> Verdict:
        """`name` is as the use spells it: an alias is followed only where it is bound."""
        r, target = self.r, self.declaration
        binding = r.bind(unit, use.expression)
        if self.is_constructor and (found := calls.constructors(r, unit, use.expression)).is_found:
            binding = found
        sure = binding.declarations
        if target in sure:
            return Verdict.RESOLVED
        if binding.doubtful and any(target in hit.declarations for hit in binding.doubtful):
            return Verdict.POSSIBLE
        # A call sees only a prototype, or only one of a function's alternative definitions, but means them all.
        is_announced = target.flags & (f.BODILESS | f.LOCAL) or all(each.flags & f.BODILESS for each in sure)
        if sure and is_announced and any(each in sure for each in self.counterparts):
            return Verdict.RESOLVED
        if target.kind == "namespace" and v.Value(v.NAMESPACE, target.path) in binding.values:
            return Verdict.RESOLVED
        if name != target.name:
            return Verdict.ELSEWHERE
        if self.may_be_meant(unit, use, binding):
            return Verdict.MISFIT if self.is_misfit(unit, use) else Verdict.POSSIBLE
        if self.holder is None or not sure:
            return Verdict.ELSEWHERE
        if self._is_below(binding) and use.kind != f.KEYS and any(self._overrides(target, each) for each in sure):
            return Verdict.INHERITED
        if self.rules.mixes_in and any(it.tag == v.SELF and it.what in self._mixed_with for it in binding.receivers):
            return Verdict.INHERITED
        return Verdict.OVERRIDING if any(self._overrides(each, target) for each in sure) else Verdict.ELSEWHERE

    def other_meaning(self, unit: Unit, use: Use) -> Meaning | None:
        """What a use that is not the target's is bound to, if anything."""
        binding = self.r.bind(unit, use.expression)
        for declaration in binding.declarations:
            return Meaning("definition", symbol_id=declaration.symbol_id) if declaration.symbol_id else Meaning("local")
        for value in binding.values:
            if value.tag == v.FOREIGN:
                return Meaning("library", value.what)
        return None

    def is_named_by(self, unit: Unit, use: Use) -> bool:
        """Whether an alias made by this use is one of the target's, or for a constructor of its type's."""
        binding = self.r.bind(unit, use.expression)
        meant = [each for hit in (*binding.hits, *binding.doubtful) for each in hit.declarations]
        return self.declaration in meant or (self.is_constructor and self.holder in meant)

    def heirs_in(self, unit: Unit) -> list[str]:
        """The names of a file's types that inherit the target, if it is a constructor."""
        if not (self.is_constructor and self.rules.constructor and self.holder):
            return []
        r, name, found = self.r, self.declaration.name, []
        for each in unit.declarations:
            ancestors = (it.what for it in types.general_lineage(r, each).types) if each.bases and each.name else ()
            if next((it for it in ancestors if members.own_members(r, it, name)), None) is self.holder:
                found.append(each.name)
        return found

    @cached_property
    def _mixed_with(self) -> set[Decl]:
        """The unrelated types that the holder comes before, in some class that derives from both."""
        r, holder, found = self.r, self.holder, set[Decl]()
        if holder is None:
            return found
        rows = {each: decode_uses(data) for each, data in r.sources.listed_under(holder.name).items()}
        heirs = [(file_id, use.owner) for file_id, uses in rows.items() for use in uses if use.kind == f.INHERITS]
        for file_id, position in heirs if len(heirs) <= _MOST_HEIRS else ():
            order = [each.what for each in types.general_lineage(r, r.unit(file_id).declarations[position]).types]
            found.update(order[order.index(holder) + 1 :] if holder in order else ())
        return {each for each in found if not types.is_subtype(r, holder, each)}

    def _overrides(self, member: Decl, other: Decl) -> bool:
        return self.r.once((member, other, "overrides"), False, relatives.overrides, self.r, member, other)

    def _is_below(self, binding: Binding) -> bool:
        holder = self.holder
        return holder is not None and any(relatives.is_kind_of(self.r, holder, it.what) for it in binding.receivers)

    def may_be_meant(self, unit: Unit, use: Use, binding: Binding) -> bool:
        """Whether nothing rules the target out for a use of its name that is not bound, or not wholly."""
        r, target = self.r, self.declaration
        if not (binding.open or (binding.receivers and not binding.hits)):
            return False
        if target.flags & f.LOCAL or use.kind == f.KEYS or not self.rules.may_reach(r, unit, target):
            return False
        parent = r.parent(target)
        if self.holder is not None or target.owner or parent.kind == "impl":
            is_extension = parent.kind == "trait" or (parent.kind == "impl" and self.holder is None)
            is_open = binding.open & (v.MEMBERS | v.EXTENSIONS * is_extension) or self._is_below(binding)
        else:
            may_be_module = self.rules.modules_are_values or _follows_a_path(unit, use.expression)
            is_open = binding.open & (v.TOP_LEVEL | v.MEMBERS * may_be_module)
        return bool(is_open) and self._fits(unit, use)

    def is_misfit(self, unit: Unit, use: Use) -> bool:
        target, (operation, _, arguments) = self.declaration, unit.row(use.expression)
        if operation != f.CALL or not self.rules.hints_arguments or target.kind not in ("function", "method"):
            return False
        count = unit.count(arguments)
        if count is None or self.counterparts or not _PLAIN_DECORATORS.issuperset(target.decorators):
            return False
        return not overloads.takes(target, count)

    def _fits(self, unit: Unit, use: Use) -> bool:
        target, rules = self.declaration, self.r.rules(unit)
        operation, callee, arguments = unit.row(use.expression)
        is_function = target.kind in members.FUNCTION_KINDS
        if operation == f.CALL and is_function and rules.counts_arguments and arguments != f.UNCOUNTED:
            count = len(unit.items(arguments))
            count += bool(target.flags & f.RECEIVER) and not _follows_a_path(unit, callee)
            if not any(overloads.takes(each, count) for each in (target, *self.counterparts)):
                return False
        named = unit.row(callee)[0] if operation == f.CALL else operation
        if named == f.MEMBER + f.VALUE and rules.methods_apart and target.kind in ("method", "field"):
            return (operation == f.CALL) == is_function
        is_type = target.kind in TYPE_KINDS or target.kind in rules.also_types or target.kind == "namespace"
        return is_type or named not in (f.NAME + f.TYPE, f.MEMBER + f.TYPE, f.NAME + f.TAG)


def _follows_a_path(unit: Unit, expression: int) -> bool:
    """Whether what stands before a member is written as a type or a module is, as in `a::b`."""
    operation, inner, _ = unit.row(expression)
    if operation in (f.CALL, f.NEW, f.APPLY):
        return _follows_a_path(unit, inner)
    return f.MEMBER <= operation < f.DECLARED and unit.row(inner)[0] in (f.NAME + f.TYPE, f.MEMBER + f.TYPE, f.MODULE)
