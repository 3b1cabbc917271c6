"""A component is a definition that is named after its file, and that holds all the others."""

import re
from collections.abc import Iterable

from msgspec import structs
from tree_sitter import Node

from code_context.languages.components.options import content_of, declared_values, options_in
from code_context.languages.javascript.outline import JavaScriptOutline
from code_context.parsing.outline import Definition, Outline
from code_context.parsing.walker import parts


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split("[-_]", name))


def component_in(path: str, root: Node) -> Definition:
    """As it is imported: `date-picker/index.vue` is `DatePicker`. A route's `+page` or `[id]` keeps its name."""
    folder, _, file_name = path.rpartition("/")
    stem = file_name.rpartition(".")[0] or file_name
    if stem[0].isalpha():
        stem = stem.partition(".")[0]  # As in `Chart.client.vue`.
    if stem == "index" and folder:
        stem = folder.rpartition("/")[2]
    name = pascal_case(stem) if re.fullmatch(r"[A-Za-z][\w-]*", stem) else stem
    # The tree starts with a token without width, which stands in for the name.
    return Definition(root, root.child(0) or root, name, "component")


class ComponentOutline(JavaScriptOutline):
    def read(self, added: Iterable[Definition] = (), is_library: bool = False) -> Outline:
        outline = super().read(added)
        component = outline.symbols[0]
        outline.symbols[0] = structs.replace(component, signature=f"<{component.name}>", doc="")
        return outline


class VueOutline(ComponentOutline):
    def unmatched(self) -> Iterable[Definition]:
        yield from super().unmatched()
        for entry, name in declared_values(self.root, self.source):
            yield Definition(entry, name, self.text(name), "property", placement="leaf")

    def read(self, added: Iterable[Definition] = (), is_library: bool = False) -> Outline:
        """What `data()` returns is the component's own. A watcher only bears the name of such a value."""
        outline = super().read(added)
        watchers = {each.id for each in parts(content_of(options_in(self.root, self.source).get(b"watch")))}
        for definition, symbol in zip(outline.definitions, outline.symbols, strict=True):
            if definition.placement == "leaf" or definition.node.id in watchers:
                section = "watch." if definition.node.id in watchers else ""
                name = f"{outline.symbols[0].name}.{section}{symbol.name}"
                outline.symbols[definition.position] = structs.replace(symbol, qualified_name=name)
        return outline
