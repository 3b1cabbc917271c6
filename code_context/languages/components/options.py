"""Find what a Vue component declares through its options, or through `defineProps`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.parsing.walker import child_of_type, first_part, parts

_DEFINE_PROPS = re.compile(rb"\bdefineProps\b")


def key_of_entry(entry: Node) -> Node:
    return entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry


def options_in(root: Node, source: bytes) -> dict[bytes, Node]:
    """The entries of the default export, which may be wrapped in a call such as `defineComponent`."""
    exports = (each for each in root.named_children if each.type == "export_statement")
    value = next(filter(None, (each.child_by_field_name("value") for each in exports)), None)
    if value and value.type == "call_expression":
        value = child_of_type(value.child_by_field_name("arguments"), "object")
    entries = parts(value) if value and value.type == "object" else []
    return {source[slice(*key_of_entry(each).byte_range)]: each for each in entries}


def content_of(option: Node | None) -> Node | None:
    """The object or the array that an option holds, or that its function returns."""
    node = option and (option.child_by_field_name("value") or option)
    if node and (body := node.child_by_field_name("body")):
        returned = child_of_type(body, "return_statement")
        node = first_part(returned) if returned else body
    while node and node.type in ("parenthesized_expression", "as_expression"):
        node = first_part(node)
    return node if node and node.type in ("object", "array") else None


def defined_props(root: Node, source: bytes) -> Node | None:
    """The type, the object or the array that `defineProps` is given."""
    for found in _DEFINE_PROPS.finditer(source):
        name = root.descendant_for_byte_range(*found.span())
        if name and (call := name.parent) and call.type == "call_expression":
            given = parts(call.child_by_field_name("type_arguments") or call.child_by_field_name("arguments"))
            return next(iter(given), None)
    return None


def named_entries(holder: Node | None) -> Iterator[tuple[Node, Node]]:
    """Each key or string that declares a value of the component, after its whole entry."""
    for entry in parts(holder):
        name = first_part(entry) if entry.type == "string" else key_of_entry(entry)
        is_function = entry.type == "method_definition"
        if name and name.type in ("property_identifier", "string_fragment") and not is_function:
            yield entry, name


def declared_values(root: Node, source: bytes) -> Iterator[tuple[Node, Node]]:
    options = options_in(root, source)
    for option in (b"props", b"data", b"inject"):
        yield from named_entries(content_of(options.get(option)))
    yield from named_entries(defined_props(root, source))
