"""Judge whether a use means one given declaration. Only proof rules a use out."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from code_context.binding import bindings as b
from code_context.binding import calls, members, overloads, relatives, types
from code_context.binding import values as v
from code_context.binding.bindings import UNBOUND, Binding
from code_context.binding.interface import Evaluator
from code_context.binding.meanings import meaning_of
from code_context.binding.results import Meaning
from code_context.binding.units import Decl, Unit
from code_context.facts import expressions as e
from code_context.facts.expressions import Expr, Space
from code_context.facts.kinds import BLOCK_KINDS, FUNCTION_KINDS, TYPE_KINDS
from code_context.facts.packed import decode_uses
from code_context.facts.uses import Use

_MOST_HEIRS = 100
_STAND_FOR_OTHERS = frozenset({"bodiless", "local", "apart"})
_ANY_MEMBER = b.MEMBERS | b.PROXIED | b.FIELDS


class Verdict(Enum):
    RESOLVED = auto()
    POSSIBLE = auto()
    INHERITED = auto()  # Bound to a member that the target overrides, on a receiver that may be of its type.
    OVERRIDING = auto()  # Bound to a member that overrides the target.
    MISFIT = auto()  # Possible but for its arguments: a namesake's call, or one that a new signature has broken.
    NOT_LISTED = auto()  # Ruled out only if `other_meaning` gives one. If not, its line is a mention.


class Sought:
    """The declaration whose uses are wanted."""

    def __init__(self, r: Evaluator, declaration: Decl) -> None:
        self.r, self.declaration, self.rules = r, declaration, r.rules(declaration)
        self.holder = types.holder_of(r, declaration)
        self.is_constructor = declaration.kind == "constructor" or declaration.name == self.rules.constructor

    @cached_property
    def counterparts(self) -> list[Decl]:
        return relatives.counterparts(self.r, self.declaration)

    @cached_property
    def made_names(self) -> list[str]:
        """What frameworks call it besides, and its name in other cases."""
        customs = self.r.customs(self.r.unit(self.declaration.file_id))
        made = [name for each in customs for name in each.other_names(self.r, self.declaration)]
        made += self.rules.other_names(self.r, self.declaration)
        return [*made, *self.rules.other_cases(self.r, self.declaration.name)]

    def judge(self, unit: Unit, use: Use, name: str) -> Verdict:
        """`name` is what the use is listed under: an alias is followed only where it is bound."""
        r, target = self.r, self.declaration
        binding = r.bind(unit, use.expression)
        if self.is_constructor and (found := calls.constructors(r, unit, use.expression)).is_found:
            binding = found
        sure = binding.declarations
        if target in sure:
            return Verdict.POSSIBLE if self._is_one_of_overloads(use, sure) else Verdict.RESOLVED
        if binding.doubtful and any(target in hit.declarations for hit in binding.doubtful):
            return Verdict.POSSIBLE
        # A call sees only a prototype, or only one of a function's alternative definitions, but means them all.
        is_announced = not _STAND_FOR_OTHERS.isdisjoint(target.flags) or all("bodiless" in it.flags for it in sure)
        if sure and is_announced and not set(sure).isdisjoint(self.counterparts):
            return Verdict.RESOLVED
        if target.kind == "namespace" and v.NamespaceValue(target.path) in binding.values:
            return Verdict.RESOLVED
        if name in self.made_names and not sure and binding.open & _ANY_MEMBER and use.kind != "key":
            return Verdict.POSSIBLE
        if name != target.name:
            # An import that did not resolve may have given the target this other name.
            is_alias = name in unit.aliases.get(target.name, ()) and not binding.is_found
            return Verdict.POSSIBLE if is_alias and self.may_be_meant(unit, use, binding) else Verdict.NOT_LISTED
        if any(isinstance(it, v.LibraryName) for it in binding.values) and self.rules.is_patch(r, target):
            return Verdict.POSSIBLE
        if any(isinstance(it, v.LibraryName) and self.rules.implements(r, target, it) for it in binding.values):
            return Verdict.INHERITED
        if any("embedded" in each.flags and self._is_type_of(each) for each in sure):
            return Verdict.POSSIBLE
        if self.holder is not None and (related := self._relation(use, binding, self.holder)):
            return related
        if self.may_be_meant(unit, use, binding):
            return Verdict.MISFIT if self.is_misfit(unit, use) else Verdict.POSSIBLE
        return Verdict.NOT_LISTED

    def _is_one_of_overloads(self, use: Use, named: Sequence[Decl]) -> bool:
        """A function that is passed without a call is chosen by the type that is wanted, which we do not follow."""
        if use.kind != "value" or not self.rules.overloads or self.declaration.kind not in FUNCTION_KINDS:
            return False
        return overloads.are_several(self.r, [each for each in named if each.kind in FUNCTION_KINDS])

    def _is_type_of(self, field: Decl) -> bool:
        unit = self.r.unit(field.file_id)
        row = unit.rows[field.value]
        return isinstance(row, e.InstanceOf) and self.declaration in self.r.bind(unit, row.operand).declarations

    def _relation(self, use: Use, binding: Binding, holder: Decl) -> Verdict | None:
        """How a member that the use is bound to can lead to the target."""
        target, sure = self.declaration, binding.declarations
        if not sure:
            return Verdict.INHERITED if self._overrides_library(binding, holder) else None
        if self._is_below(binding) and use.kind != "key" and any(self._overrides(target, each) for each in sure):
            return Verdict.INHERITED
        mixers = (it.declaration for it in binding.receivers if isinstance(it, v.This)) if self.rules.mixes_in else ()
        if any(each in self._mixed_with for each in mixers):
            return Verdict.INHERITED
        return Verdict.OVERRIDING if any(self._overrides(each, target) for each in sure) else None

    def _overrides_library(self, binding: Binding, holder: Decl) -> bool:
        """Whether the receiver has a library's type that the target's own type extends, and so may be ours."""
        if binding.receivers or "static" in self.declaration.flags:
            return False
        if self.declaration.kind not in FUNCTION_KINDS and not self.rules.library.is_dynamic:
            return False
        sources = [it.source for it in binding.values if isinstance(it, v.LibraryName)]
        receivers = {it.name for it in sources if isinstance(it, v.LibraryObject)}
        bases = [it.name for it in types.general_lineage(self.r, holder).others if isinstance(it, v.LibraryObject)]
        return any(not receivers.isdisjoint((base, *self.rules.library.ancestors(base))) for base in bases)

    def other_meaning(self, unit: Unit, use: Use) -> Meaning | None:
        """What a use that is not the target's is proven to mean, if anything."""
        made = calls.constructors(self.r, unit, use.expression) if self.is_constructor else UNBOUND
        return meaning_of(self.r, made if made.hits else self.r.bind(unit, use.expression))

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
            ancestors = types.ancestry(r, each) if each.bases and each.name else ()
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
        heirs = [(file_id, use.owner) for file_id, uses in rows.items() for use in uses if use.kind == "inherit"]
        for file_id, position in heirs if len(heirs) <= _MOST_HEIRS else ():
            order = types.ancestry(r, r.unit(file_id).declarations[position])
            found.update(order[order.index(holder) + 1 :] if holder in order else ())
        return {each for each in found if not types.is_subtype(r, holder, each)}

    def _overrides(self, member: Decl, other: Decl) -> bool:
        return self.r.once((member, other, "overrides"), False, relatives.overrides, self.r, member, other)

    def _is_below(self, binding: Binding) -> bool:
        r, holder = self.r, self.holder
        return holder is not None and any(relatives.is_kind_of(r, holder, it.declaration) for it in binding.receivers)

    def may_be_meant(self, unit: Unit, use: Use, binding: Binding) -> bool:
        """Whether nothing rules the target out for a use of its name that is not bound, or not wholly."""
        r, target = self.r, self.declaration
        if not (binding.open or (binding.receivers and not binding.hits)):
            return False
        if "local" in target.flags or use.kind == "key" or not self.rules.may_reach(r, unit, target):
            return False
        return self._is_within_reach(unit, use, binding) and self._fits(unit, use)

    def _is_within_reach(self, unit: Unit, use: Use, binding: Binding) -> bool:
        target, parent = self.declaration, self.r.parent(self.declaration)
        any_member = "members" in binding.open or "proxied" in binding.open
        if self.holder is None and not target.owner and parent.kind not in BLOCK_KINDS:
            may_be_module = self.rules.modules_are_values or _follows_a_path(unit, use.expression)
            return "top level" in binding.open or (any_member and may_be_module)
        is_extension = parent.kind == "trait" or (parent.kind in BLOCK_KINDS and self.holder is None)
        return (
            any_member
            or ("extensions" in binding.open and is_extension)
            or ("mixins" in binding.open and parent.kind != "class")
            or ("fields" in binding.open and (target.kind == "field" or "promoted" in target.flags))
            or self._is_below(binding)
        )

    def is_misfit(self, unit: Unit, use: Use) -> bool:
        target, row = self.declaration, unit.rows[use.expression]
        if not isinstance(row, e.CallOf) or target.kind not in ("function", "method"):
            return False
        count = e.number_of(row.arguments)
        if count is None or not self.rules.keeps_its_signature(target) or self.counterparts:
            return False
        return not overloads.takes(target, count)

    def _fits(self, unit: Unit, use: Use) -> bool:
        target, rules, row = self.declaration, self.r.rules(unit), unit.rows[use.expression]
        if not rules.fits(self.r, unit, row, target):
            return False
        is_function = target.kind in FUNCTION_KINDS
        if isinstance(row, e.CallOf) and is_function and rules.counts_arguments and row.arguments is not None:
            count = len(e.passed(row.arguments))
            if "receiver" in target.flags and not _follows_a_path(unit, row.callee):
                count += 1
            if not any(overloads.takes(each, count) for each in (target, *self.counterparts)):
                return False
        named = unit.rows[row.callee] if isinstance(row, e.CallOf) else row
        if not isinstance(named, e.Name | e.Member):
            return True
        is_plain_member = isinstance(named, e.Member) and named.space == Space.VALUE
        if is_plain_member and rules.methods_apart and target.kind in ("method", "field"):
            return isinstance(row, e.CallOf) == is_function
        is_type = target.kind in TYPE_KINDS or target.kind in rules.also_types or target.kind == "namespace"
        return is_type or named.space not in (Space.TYPE, Space.TAG)


def _follows_a_path(unit: Unit, expression: Expr) -> bool:
    """Whether what stands before a member is written as a type or a module is, as in `a::b`."""
    match unit.rows[expression]:
        case e.CallOf(inner) | e.New(inner) | e.Applied(inner):
            return _follows_a_path(unit, inner)
        case e.Member(receiver):
            before = unit.rows[receiver]
            return isinstance(before, e.Imported) or (
                isinstance(before, e.Name | e.Member) and before.space == Space.TYPE
            )
    return False
