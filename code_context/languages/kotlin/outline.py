"""What the query cannot say of Kotlin's definitions."""

from code_context.facts.kinds import Kind
from code_context.parsing.outline import Definition, OutlineReader

_AS_MEMBER: dict[Kind, Kind] = {"function": "method", "variable": "field"}


class KotlinOutline(OutlineReader):
    def refined_kind(self, definition: Definition) -> Kind:
        # Context parameters are respelt as an annotation.
        definition.decorators = [each for each in definition.decorators if each != "context"]
        if definition.parent and definition.parent.kind == "variant" and not definition.is_local:
            definition.kind = _AS_MEMBER.get(definition.kind, definition.kind)
        return super().refined_kind(definition)
