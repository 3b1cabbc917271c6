"""Single-file components. Their scripts and their markup's expressions are read together, as one TypeScript module."""

from dataclasses import replace

from code_context.languages.components.astro import AstroMarkup
from code_context.languages.components.markup import ComponentMarkup
from code_context.languages.components.outline import ComponentOutline, VueOutline, component_in
from code_context.languages.components.renaming import renaming_with
from code_context.languages.components.svelte import SvelteMarkup, SvelteWalker
from code_context.languages.components.vue import VueMarkup
from code_context.languages.components.vue_walker import VueWalker
from code_context.languages.components.walker import ComponentWalker
from code_context.languages.language import Language
from code_context.languages.typescript import TYPESCRIPT
from code_context.parsing.parse import Syntax


def _component(
    name: str, markup: type[ComponentMarkup], outline: type[ComponentOutline], walker: type[ComponentWalker]
) -> Language[Syntax]:
    return replace(
        TYPESCRIPT,
        name=name,
        version=TYPESCRIPT.version + 2,
        file_names=(f".{name}",),
        interpreters=(),
        syntax=replace(TYPESCRIPT.syntax, regions=markup, whole=component_in, outline=outline, walker=walker),
        conventions=replace(TYPESCRIPT.conventions, nicknames=()),
        renaming=renaming_with(markup),
    )


VUE = _component("vue", VueMarkup, VueOutline, VueWalker)
SVELTE = _component("svelte", SvelteMarkup, ComponentOutline, SvelteWalker)
ASTRO = _component("astro", AstroMarkup, ComponentOutline, ComponentWalker)
