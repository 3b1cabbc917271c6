"""Judge whether a use means one given declaration."""

from enum import Enum, auto
from functools import cached_property

from code_context.graph.binding import calls, members, overloads, relatives, types
from code_context.graph.binding import values as v
from code_context.graph.binding.resolver import Resolver
from code_context.graph.binding.units import Decl, Unit
from code_context.graph.binding.values import Binding
from code_context.syntax import facts as f
from code_context.syntax.facts import Use
from code_context.syntax.kinds import TYPE_KINDS


class Verdict(Enum):
    RESOLVED = auto()
    POSSIBLE = auto()
    INHERITED = auto()  # Bound to a member that the target overrides, on a receiver that may be of its type.
    OVERRIDING = auto()  # Bound to a member that overrides the target.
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
        # A call sees only a prototype, or only a definition, but means both.
        is_announced = target.flags & f.BODILESS or all(each.flags & f.BODILESS for each in sure)
        if sure and is_announced and any(each in sure for each in self.counterparts):
            return Verdict.RESOLVED
        if name != target.name:
            return Verdict.ELSEWHERE
        if self.may_be_meant(unit, use, binding):
            return Verdict.POSSIBLE
        if self.holder is None or not sure:
            return Verdict.ELSEWHERE
        if self._is_below(binding) and use.kind != f.KEYS and any(self._overrides(target, each) for each in sure):
            return Verdict.INHERITED
        return Verdict.OVERRIDING if any(self._overrides(each, target) for each in sure) else Verdict.ELSEWHERE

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
            is_open = binding.open & (v.TOP_LEVEL | v.MEMBERS * self.rules.modules_are_values)
        return bool(is_open) and self._fits(unit, use)

    def _fits(self, unit: Unit, use: Use) -> bool:
        target, rules = self.declaration, self.r.rules(unit)
        operation, callee, arguments = unit.row(use.expression)
        is_function = target.kind in members.FUNCTION_KINDS
        if operation == f.CALL and is_function and rules.counts_arguments and arguments != f.UNCOUNTED:
            count = len(unit.items(arguments))
            counts = (count, count + 1) if target.flags & f.RECEIVER else (count,)
            if not any(overloads.takes(it, each) for it in (target, *self.counterparts) for each in counts):
                return False
        named = unit.row(callee)[0] if operation == f.CALL else operation
        if named == f.MEMBER + f.VALUE and rules.methods_apart and target.kind in ("method", "field"):
            return (operation == f.CALL) == is_function
        is_type = target.kind in TYPE_KINDS or target.kind in rules.also_types or target.kind == "namespace"
        return is_type or named not in (f.NAME + f.TYPE, f.MEMBER + f.TYPE, f.NAME + f.TAG)
