"""The routes that a router of Django's REST framework makes for a view set."""

import re
from collections.abc import Iterator

from code_context.frameworks.marks import FamilyRoute, MarkedCode
from code_context.store.index import Index, SymbolRow

# Each action's method, whether it is about one item, and the library's classes that bring it.
_ACTIONS = {
    "list": ("GET", False, "ListModelMixin|ReadOnlyModelViewSet|ModelViewSet"),
    "create": ("POST", False, "CreateModelMixin|ModelViewSet"),
    "retrieve": ("GET", True, "RetrieveModelMixin|ReadOnlyModelViewSet|ModelViewSet"),
    "update": ("PUT", True, "UpdateModelMixin|ModelViewSet"),
    "partial_update": ("PATCH", True, "UpdateModelMixin|ModelViewSet"),
    "destroy": ("DELETE", True, "DestroyModelMixin|ModelViewSet"),
}
_LONGEST_HEAD = 20  # In lines.


def viewset_routes(code: MarkedCode, viewset: SymbolRow, basename: str, declaring_text: str) -> Iterator[FamilyRoute]:
    lineage = code.lineage(viewset)
    bases = " ".join(_head(code.index, each) for each in lineage)
    methods = {each[0].name: each[0] for each in code.overridings(lineage)}
    key = _setting(code, lineage, "lookup_url_kwarg") or _setting(code, lineage, "lookup_field") or "pk"
    basename = basename or _setting(code, lineage, "queryset").lower()
    slash = "" if re.search(r"trailing_slash\s*=\s*False", declaring_text) else "/"

    def member(method: str, is_detail: bool, path: str, name: str, handler: SymbolRow) -> FamilyRoute:
        suffix = "/".join(filter(None, (f"{{{key}}}" if is_detail else "", path)))
        return FamilyRoute(method, suffix + slash, basename and f"{basename}-{name}", handler)

    for action, (method, is_detail, bringers) in _ACTIONS.items():
        if action in methods or re.search(rf"\b(?:{bringers})\b", bases):
            yield member(method, is_detail, "", "detail" if is_detail else "list", methods.get(action, viewset))
    for name, handler in methods.items():
        for mark in code.on(handler, "action"):
            options = dict(mark.texts)
            is_detail, url_name = "True" in options.get("detail", ""), options.get("url_name", name.replace("_", "-"))
            yield member(mark.methods or "GET", is_detail, options.get("url_path", name), url_name, handler)


def _head(index: Index, holder: SymbolRow) -> str:
    """The bases of a class, as they are written."""
    lines = index.lines(holder.file_id)[holder.line - 1 : holder.line + _LONGEST_HEAD]
    return " ".join(lines).partition("(")[2].partition("):")[0]


def _setting(code: MarkedCode, lineage: list[SymbolRow], name: str) -> str:
    """The first word of an attribute's value."""
    for holder in lineage:
        for each in code.index.symbols_in(holder.file_id):
            if each.parent_id == holder.id and each.name == name:
                written = " ".join(code.index.lines(holder.file_id)[each.line - 1 : each.end_line])
                if value := re.search(r"=\W*(?:models\.)?(\w+)", written):
                    return value[1]
    return ""
