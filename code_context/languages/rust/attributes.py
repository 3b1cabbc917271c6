"""Read the attributes that say where a module's file is, and whether code is only for tests."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from code_context.parsing.visitor import child_of_type, first_part, parts

_HOLD_ITEMS = frozenset({"mod_item", "impl_item", "declaration_list"})
_TEST_FUNCTION = re.compile(rb"(?:\w+::)*(?:test|rstest|test_case)")


def attributes_of(item: Node) -> Iterator[Node]:
    """They are the nodes before it."""
    before = item.prev_named_sibling
    while before and (before.type == "attribute_item" or before.is_extra):
        if attribute := child_of_type(before, "attribute"):
            yield attribute
        before = before.prev_named_sibling


def _name_of(attribute: Node, source: bytes) -> bytes:
    return source[slice(*(first_part(attribute) or attribute).byte_range)]


def module_paths(item: Node, source: bytes) -> list[str | None]:
    """What `#[path]` gives a module under each configuration. None stands for the usual place."""
    paths: list[str | None] = []
    for attribute in attributes_of(item):
        name = _name_of(attribute, source)
        if name == b"path" and (value := attribute.child_by_field_name("value")):
            return [_content(value, source)]
        tokens = parts(attribute.child_by_field_name("arguments")) if name == b"cfg_attr" else []
        for key, value in pairwise(tokens):
            if source[slice(*key.byte_range)] == b"path":
                paths.append(_content(value, source))
    return [*paths, None]


def _content(string: Node, source: bytes) -> str:
    return "/".join(source[slice(*it.byte_range)].decode() for it in parts(string) if it.type == "string_content")


def is_for_tests(attribute: Node, source: bytes) -> bool:
    name, arguments = _name_of(attribute, source), attribute.child_by_field_name("arguments")
    if name == b"cfg" and arguments:
        return any(_conditions_needing_tests(arguments, source))
    return _TEST_FUNCTION.fullmatch(name) is not None


def _conditions_needing_tests(conditions: Node, source: bytes) -> Iterator[bool]:
    """For each condition in a list, whether it holds only in tests."""
    tokens = parts(conditions)
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        word = source[slice(*token.byte_range)]
        if word in (b"all", b"any") and after is not None:
            inner = list(_conditions_needing_tests(after, source))
            yield any(inner) if word == b"all" else bool(inner) and all(inner)
        elif token.type == "identifier":
            yield word in (b"test", b"doctest")


def test_code(holder: Node, source: bytes) -> Iterator[Node]:
    """The outermost items that are compiled only for tests."""
    is_marked = False
    for node in parts(holder):
        if node.type.endswith("attribute_item"):
            attribute = child_of_type(node, "attribute")
            if attribute and is_for_tests(attribute, source):
                if node.type == "inner_attribute_item":
                    yield holder
                    return
                is_marked = True
            continue
        if is_marked:
            yield node
        elif node.type in _HOLD_ITEMS:
            yield from test_code(node, source)
        is_marked = False
