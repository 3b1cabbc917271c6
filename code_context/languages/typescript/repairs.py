"""Mend the TypeScript that its grammar cannot read."""

import re

from tree_sitter import Node

from code_context.parsing.repairs import Repair

# Without semicolons, the grammar joins a generic call signature to the line before. One takes the place of a space.
_BARE_SIGNATURE = re.compile(
    rb"([\w>\]](?:\n[ \t]*(?://.*|/?\*.*)?){0,30}?\n[ \t]*)[ \t](?=<[A-Z]\w*(?: =| extends|[>,]))"
)


def repair(root: Node, source: bytes) -> Repair | None:
    mended = _BARE_SIGNATURE.sub(rb"\1;", source) if root.has_error else source
    return Repair(mended) if mended != source else None
