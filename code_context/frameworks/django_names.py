"""Record the names that Django reads from strings and keywords. `django_models` says what they mean."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from code_context.facts import expressions as e
from code_context.facts.declarations import FILE
from code_context.facts.expressions import UNKNOWN, Expr
from code_context.facts.uses import Use
from code_context.frameworks import django_models as models
from code_context.frameworks.naming import Naming, uses_named
from code_context.languages.python.expressions import string_content
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker, parts


def _names(text: str) -> frozenset[bytes]:
    return frozenset(text.encode().split())


_RELATIONS = _names(" ".join(models.TO_ONE | models.TO_MANY))
_SHORTCUTS = _names(" ".join(models.GETS_ONE | models.GETS_MANY))
# Methods whose plain arguments name fields, and keywords whose values do.
_NAMING_METHODS = _names(
    """order_by values values_list only defer select_related prefetch_related distinct latest earliest bulk_update dates
    datetimes get_field"""
)
_NAMING_KEYWORDS = _names("update_fields unique_fields defaults create_defaults")
_FIELD_OPTIONS = _names("fields field_name")  # These do so only on the methods below.
_TAKE_FIELD_OPTIONS = ("bulk_update", "in_bulk", "refresh_from_db", "arefresh_from_db")
# These stand among the arguments of a queryset's method, and are about its model.
_EXPRESSIONS = _names("Q F OuterRef Count Sum Avg Min Max Lower Upper Length Coalesce Prefetch When")
# What a form, a serializer, an admin class or a model's own `Meta` lists.
_LISTS_OF_FIELDS = _names(
    """fields exclude read_only_fields readonly_fields ordering unique_together get_latest_by indexes constraints
    list_display list_display_links list_filter list_editable list_select_related search_fields raw_id_fields
    autocomplete_fields filter_horizontal date_hierarchy ordering_fields filterset_fields slug_field lookup_field
    order_with_respect_to filter_vertical"""
)
# These are maps whose keys are fields.
_MAPS_OF_FIELDS = _names("extra_kwargs widgets labels help_texts field_classes prepopulated_fields")
_ONLY_SETTINGS = ("INSTALLED_APPS", "MIDDLEWARE", "ROOT_URLCONF", "AUTH_USER_MODEL", "WSGI_APPLICATION")
_SEQUENCES = ("list", "tuple", "set", "parenthesized_expression", "expression_list")
_LOOKUP = re.compile(rb"[-^=@]?(\w+)")
_SETTINGS_FILE = re.compile(r"(?:^|/)(?:\w*settings\w*|settings/\w+)\.py$")
_DOTTED_PATH = re.compile(rb"([A-Za-z_][\w.]*)\.([A-Za-z_]\w*)")


def annotate(walker: Walker, root: Node) -> None:
    reader = _Reader(walker, root)
    if any(each.text.partition(".")[0] == "django" for each in walker.imports):
        walker.register("framework", models.NAME)
        reader.classes()
    reader.lookups()
    if _SETTINGS_FILE.search(walker.path) or any(it.name in _ONLY_SETTINGS for it in walker.declarations[:200]):
        reader.settings()


class _Reader:
    def __init__(self, walker: Walker, root: Node) -> None:
        self.walker, self.root = walker, root
        self._by_point: dict[bytes, dict[tuple[int, int], Use]] = {}

    # Models

    def classes(self) -> None:
        walker = self.walker
        for definition in walker.definitions:
            if (
                definition.kind == "class"
                and walker.declarations[definition.position].bases
                and not definition.is_local
            ):
                walker.register("framework", models.model_key(definition.name), definition.position)
            elif definition.kind == "field" and definition.parent:
                walker.owner = definition.position
                if strings := _fields_listed(definition.name.encode(), definition.node.child_by_field_name("right")):
                    about = self._model_of(definition.parent.position)
                    for string in strings:
                        self._path_in(string, about)
        for name, use, node in uses_named(walker, self.root, _RELATIONS):
            if use.kind == "call" and use.owner != FILE and walker.declarations[use.owner].kind == "field":
                self._relation(name, use.owner, _call_of(node))

    def _model_of(self, holder: int) -> Expr:
        """What the lists of fields in a class are about."""
        walker = self.walker
        declaration = walker.declarations[holder]
        for each in walker.declarations[holder : len(walker.definitions)]:
            if (each.name, each.parent) == ("model", holder):
                return each.value
        if declaration.name == "Meta" and declaration.parent != FILE:
            return walker.declared(declaration.parent)
        decorated = walker.definitions[holder].node.parent
        for decorator in parts(decorated) if decorated and decorated.type == "decorated_definition" else ():
            arguments = parts(decorator.named_children[0].child_by_field_name("arguments"))
            if b"register(" in walker.text(decorator)[:40] and arguments and arguments[0].type == "identifier":
                return walker.lookup(walker.text(arguments[0]))
        return UNKNOWN

    def _relation(self, kind: bytes, position: int, call: Node | None) -> None:
        walker = self.walker
        field, arguments = walker.declarations[position], parts(call and call.child_by_field_name("arguments"))
        labelled = {walker.text(it.children[0]): it.children[-1] for it in arguments if it.type == "keyword_argument"}
        target = labelled.get(b"to") or next(iter(arguments), None)
        row = walker.rows[walker.plain(field.value)]
        if target is None or not isinstance(row, e.CallOf):
            return
        model, label = next(iter(e.passed(row.arguments)), UNKNOWN), string_content(target)
        if label and walker.text(label) == b"self":
            model = walker.declared(field.parent)
        elif label:
            model = walker.expression(e.Text(walker.string(label)))
            walker.owner = position
            named = walker.expression(e.Customary(models.NAME, "model", UNKNOWN, (walker.string(label),)))
            walker.use(label, walker.text(label).rpartition(b".")[2], named, "type")
        elif target.type == "identifier":
            model = walker.lookup(walker.text(target))
        field.value = walker.result_of(row.callee, (model,))
        field.flag("typed")
        is_single = kind == b"OneToOneField"
        default = walker.declarations[field.parent].name.lower() + ("" if is_single else "_set")
        related = string_content(labelled.get(b"related_name"))
        walker.register("framework", models.reverse_key(walker.string(related) if related else default), position)
        if is_single:
            walker.register("framework", models.reverse_key(""), position)

    # Lookups

    def lookups(self) -> None:
        walker = self.walker
        for name in [name for name in walker.uses if b"__" in name[1:-1]]:
            self._keywords_called(name)
        for _, use, node in uses_named(walker, self.root, _NAMING_METHODS | _EXPRESSIONS):
            if use.kind == "call" and (call := _call_of(node)):
                walker.owner = use.owner
                self._arguments_of(call, use, is_method=node.parent != call and walker.text(node) in _NAMING_METHODS)
        for _, use, node in uses_named(walker, self.root, _NAMING_KEYWORDS | _FIELD_OPTIONS):
            if isinstance(row := walker.rows[use.expression], e.Keyword) and node.parent:
                if walker.text(node) in _FIELD_OPTIONS and walker.head_name(row.callee) not in _TAKE_FIELD_OPTIONS:
                    continue
                walker.owner, callee = use.owner, walker.rows[row.callee]
                for string in _strings(node.parent.children[-1]):
                    self._path_in(string, callee.receiver if isinstance(callee, e.Member) else UNKNOWN)

    def _keywords_called(self, name: bytes) -> None:
        """`job__due_at__lt=` is a use of each field on the way."""
        walker = self.walker
        if not any(isinstance(walker.rows[each.expression], e.Keyword) for each in walker.uses[name]):
            return
        for _, use, node in uses_named(walker, self.root, (name,)):
            if isinstance(row := walker.rows[use.expression], e.Keyword) and node.parent and node.parent.parent:
                walker.owner = use.owner
                is_expression = walker.head_name(row.callee).encode() in _EXPRESSIONS
                self._path_at(node, 0, self._about(node.parent.parent) if is_expression else row.subject or row.callee)

    def _arguments_of(self, call: Node, use: Use, is_method: bool) -> None:
        walker, arguments = self.walker, parts(call.child_by_field_name("arguments"))
        row = walker.rows[use.expression]
        if not arguments or not isinstance(row, e.CallOf):
            return
        about = row.callee if is_method else self._about(call)
        for argument in arguments:
            if argument.type == "keyword_argument" and walker.head_name(row.callee) in ("Q", "When"):
                if b"__" not in walker.text(label := argument.children[0]):
                    self._point_keyword(label, about)
            elif argument.type != "keyword_argument":
                for string in _strings(argument):
                    self._path_in(string, about)

    def _point_keyword(self, label: Node, about: Expr) -> None:
        if use := self._use_at(label):
            use.expression = self.walker.expression(
                e.Customary(models.NAME, "field", about, (self.walker.string(label),))
            )

    def _use_at(self, node: Node) -> Use | None:
        name = self.walker.text(node)
        if name not in self._by_point:
            self._by_point[name] = {(use.line - 1, use.column): use for use in self.walker.uses.get(name, ())}
        return self._by_point[name].get(node.start_point)

    def _about(self, node: Node) -> Expr:
        """The method that an expression such as `Q(...)` is passed to."""
        around = node.parent
        while around is not None and not around.type.endswith("statement"):
            function = around.child_by_field_name("function") if around.type == "call" else None
            name = function and function.child_by_field_name("attribute")
            if name and self.walker.text(name) not in _EXPRESSIONS and (use := self._use_at(name)):
                row = self.walker.rows[use.expression]
                return row.callee if isinstance(row, e.CallOf) else UNKNOWN
            around = around.parent
        return UNKNOWN

    def _path_in(self, string: Node, about: Expr) -> None:
        if lookup := _LOOKUP.fullmatch(self.walker.text(string)):
            self._path_at(string, lookup.start(1), about)

    def _path_at(self, node: Node, offset: int, about: Expr) -> None:
        walker, names = self.walker, list[str]()
        for name in walker.text(node)[offset:].split(b"__"):
            names.append(walker.spelling(name))
            walker.use_inside(
                node, offset, name, walker.expression(e.Customary(models.NAME, "field", about, tuple(names)))
            )
            offset += len(name) + len(b"__")

    # Settings

    def settings(self) -> None:
        walker = self.walker
        for definition in walker.definitions:
            if definition.parent or definition.kind != "constant":
                continue
            walker.owner, value = definition.position, definition.node.child_by_field_name("right")
            walker.register("framework", models.setting_key(definition.name), definition.position)
            if definition.name == "AUTH_USER_MODEL" and (label := string_content(value)):
                walker.declarations[definition.position].value = walker.expression(e.Text(walker.string(label)))
                named = walker.expression(e.Customary(models.NAME, "model", UNKNOWN, (walker.string(label),)))
                walker.use(label, walker.text(label).rpartition(b".")[2], named, "type")
                continue
            for string in _strings(value, anywhere=True):
                if path := _DOTTED_PATH.fullmatch(walker.text(string)):
                    module = walker.expression(e.Imported(path[1].decode()))
                    walker.use_inside(string, path.start(2), path[2], walker.member_of(module, path[2]))


def _fields_listed(option: bytes, value: Node | None) -> list[Node]:
    """The strings that name fields, in an option of a form, a serializer, an admin class or a model."""
    if option in _LISTS_OF_FIELDS or option in _MAPS_OF_FIELDS:
        return list(_strings(value, anywhere=option in _LISTS_OF_FIELDS))
    if option not in (b"fieldsets", b"add_fieldsets"):
        return []
    pairs = (pair for fieldset in parts(value) for options in parts(fieldset) for pair in parts(options))
    listing = (it for it in pairs if it.type == "pair" and (it.children[0].text or b"")[1:-1] == b"fields")
    return [string for pair in listing for string in _strings(pair.children[-1])]


def _call_of(name: Node) -> Node | None:
    around = name.parent
    if around is not None and around.type == "attribute":
        around = around.parent
    return around if around is not None and around.type == "call" else None


def _strings(node: Node | None, anywhere: bool = False) -> Iterator[Node]:
    """The contents of a string, of those in a list, or of a dictionary's keys; or of all strings inside."""
    if content := string_content(node):
        yield content
    elif node is not None and node.type == "dictionary" and not anywhere:
        for pair in parts(node):
            yield from _strings(pair.child_by_field_name("key"))
    elif node is not None and (anywhere or node.type in _SEQUENCES):
        for each in parts(node):
            # An index's or a constraint's own name is no field's.
            if each.type != "keyword_argument" or each.children[0].text == b"fields":
                yield from _strings(each, anywhere)


DJANGO_NAMES = Naming(
    languages=("python",),
    version=2,
    addition=Addition(annotate=annotate, telling_calls=_RELATIONS | _SHORTCUTS),
    customs=models.DjangoCustoms(),
)
