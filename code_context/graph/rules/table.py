"""The rules of each language."""

import importlib

from code_context.graph.rules.base import Rules
from code_context.store.index import Index

# The module in this package, and its class. A project loads only those of its own languages.
_RULES = {
    "python": "python.PythonRules",
    "javascript": "javascript.JavaScriptRules",
    "typescript": "javascript.JavaScriptRules",
    "tsx": "javascript.JavaScriptRules",
    "java": "java.JavaRules",
    "go": "go.GoRules",
    "rust": "rust.RustRules",
    "c": "c.CRules",
    "cpp": "c.CppRules",
    "csharp": "csharp.CSharpRules",
    "kotlin": "kotlin.KotlinRules",
    "php": "php.PhpRules",
    "ruby": "ruby.RubyRules",
}


def rules_class(language: str) -> type[Rules]:
    module, _, name = _RULES.get(language, "base.Rules").partition(".")
    found: type[Rules] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return found


class RuleBook(dict[str, Rules]):
    """By language, for one generation of an index."""

    def __init__(self, _index: Index, _other: object) -> None:
        super().__init__()

    def __missing__(self, language: str) -> Rules:
        return self.setdefault(language, rules_class(language)())
