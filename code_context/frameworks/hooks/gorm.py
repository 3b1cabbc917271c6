"""GORM."""

from code_context.frameworks.hooks.hook import Hook, Hooks

GORM = Hooks(
    languages=("go",),
    packages=("gorm",),
    hooks=(Hook(names=r"TableName (?:Before|After)(?:Save|Create|Update|Delete|Find) Gorm\w+"),),
)
