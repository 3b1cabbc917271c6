"""Single-file components, whose scripts are TypeScript or JavaScript inside markup."""

from dataclasses import replace

from code_context.languages.components.regions import scripts
from code_context.languages.language import Language
from code_context.languages.typescript import TYPESCRIPT
from code_context.parsing.parse import Syntax


def _component(name: str) -> Language[Syntax]:
    return replace(
        TYPESCRIPT,
        name=name,
        file_names=(f".{name}",),
        interpreters=(),
        syntax=replace(TYPESCRIPT.syntax, regions=scripts),
        conventions=replace(TYPESCRIPT.conventions, nicknames=()),
    )


VUE, SVELTE = _component("vue"), _component("svelte")
