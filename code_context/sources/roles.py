"""The order of the roles that files have."""

from code_context.records import Role

# From what an agent most often wants to what it least does.
ROLE_ORDER: dict[Role, int] = {
    "source": 0,
    "config": 1,
    "example": 2,
    "docs": 3,
    "test": 4,
    "generated": 5,
    "vendored": 6,
    "translation": 7,
}
