"""The classes that an annotation maps to a table, as in JPA, TypeORM and Entity Framework."""

from code_context.binding.interface import Evaluator
from code_context.binding.library import words
from code_context.binding.units import Decl

_MARKS = words("Entity Table Document Embeddable MappedSuperclass")


def is_marked_as_stored(r: Evaluator, declaration: Decl) -> bool:
    """Whether it is such a class, or a field of one."""
    is_column = declaration.kind in ("field", "property") and "static" not in declaration.flags
    entity = r.parent(declaration) if is_column else declaration
    return entity.kind == "class" and any(name.rpartition(".")[2] in _MARKS for name in entity.decorators)
