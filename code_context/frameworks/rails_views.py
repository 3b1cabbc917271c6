"""Rails' views: which ones are rendered, the attributes that their forms show, and the actions that they link to."""

import re

from tree_sitter import Node

from code_context.binding import bindings as b
from code_context.binding import values as v
from code_context.binding.bindings import Binding
from code_context.binding.interface import Customs, Evaluator
from code_context.binding.units import Unit
from code_context.facts import expressions as e
from code_context.facts.expressions import UNKNOWN, Expr, Space
from code_context.frameworks.naming import Naming, camel_case
from code_context.frameworks.views import matches_in_code
from code_context.parsing.additions import Addition
from code_context.parsing.walker import Walker

_NAME = "rails views"
_RENDER = re.compile(
    rb"""\b(?:(?:render|render_to_string|render_template)[ (]\s*+(?::?(?P<option>action|template)(?::|\s*=>)\s*)?
            | (?P<label>partial|layout)(?::|\s*=>|(?= ["']))\s*+)
         (?:["'](?P<quoted>[\w/.]+)["']|:(?P<symbol>\w++)(?!\s*=>))""",
    re.VERBOSE,
)
_RENDERER = re.compile(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+_mailer))\.rb$")
_FORM_FIELD = re.compile(
    rb"\w\.(?:\w{1,20}_(?:field|select|area)|label|select|check_?box|textarea|radio_button|fields_for)[ (]:(\w+)"
)
_LINK = re.compile(rb"""["']/((?:\w+/)++)(\w+)["'?]""")


class _RailsViewCustoms(Customs):
    name, family = _NAME, "ruby"

    def bind(self, r: Evaluator, unit: Unit, row: e.Customary) -> Binding:
        """A path that spells a controller and one of its actions most likely leads there, but the routes decide."""
        controller, action = row.names
        classes = [v.InstanceValue(each) for each in r.listed("published", controller, self.family)]
        found = b.merged(r.declared(unit, each, action, Space.CALLED) for each in classes[:1])
        return Binding(doubtful=found.hits)


def _annotate(walker: Walker, root: Node) -> None:
    _link_views(walker, root)
    if walker.regions is None:
        return
    for field, _ in matches_in_code(walker, root, _FORM_FIELD):
        _use(walker, root, field.span(1), walker.member_of(UNKNOWN, field[1]))
    for link, _ in matches_in_code(walker, root, _LINK):
        controller = ".".join(map(camel_case, link[1].decode().split("/")[:-1]))
        names = (f"{controller}Controller", link[2].decode())
        _use(walker, root, link.span(2), walker.expression(e.Customary(_NAME, "action", UNKNOWN, names)))
        walker.register("framework", _NAME)


def _use(walker: Walker, root: Node, span: tuple[int, int], expression: Expr) -> None:
    if node := root.descendant_for_byte_range(*span):
        walker.use_inside(node, span[0] - node.start_byte, walker.source[slice(*span)], expression)


def _link_views(walker: Walker, root: Node) -> None:
    renderer = _RENDERER.search(walker.path)
    own_folder = f"views/{renderer[1] or renderer[2]}" if renderer else "."
    for match, line in matches_in_code(walker, root, _RENDER) if renderer or b"render" in walker.source else ():
        written = walker.spelling(match["quoted"] or match["symbol"])
        folder, _, name = written.lstrip("/").partition(".")[0].rpartition("/")
        # A bare name is a whole view to a controller, and a partial to another view.
        if match["label"] == b"partial" or not (renderer or match["option"]):
            name = f"_{name}"
        folders = [f"views/{folder}"] if folder else [own_folder, "views/application"]
        if renderer and match["label"] == b"layout":
            folders = [f"views/layouts/{folder}".rstrip("/")]
        walker.note_template(line, written, *(f"{each}/{name}.*" for each in folders))
    for action in (each for each in walker.definitions if each.kind == "method") if renderer else ():
        name = f"{own_folder}/{action.name}"
        walker.note_template(action.name_node.start_point[0] + 1, name.removeprefix("views/"), f"{name}.*")


RAILS_VIEW_NAMES = Naming(
    languages=("ruby", "erb"), version=1, addition=Addition(annotate=_annotate), customs=_RailsViewCustoms()
)
