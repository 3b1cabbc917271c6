"""Flask."""

import re

from code_context.facts.sketch import CallTerm, TextTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ROOTED,
    Framework,
    Handler,
    Mount,
    Named,
    PrefixForm,
    RouteForm,
    Spelling,
    first_handler,
    last_mounted,
    quoted_name,
    verbs,
)

_URL_FOR = r"""\burl_for\(\s*["']"""


def _resource(call: CallTerm) -> list[Handler | Mount]:
    """Flask-RESTful's `add_resource(Todo, "/todos", "/todos/<id>")`."""
    given = [each.value for each in call.arguments if not each.key]
    return [Handler(given[0], suffix=it.literal) for it in given[1:] if isinstance(it, TextTerm) and it.literal]


def _spellings(route: Named) -> list[Spelling]:
    """`.user` is a route of the blueprint that answers the request, which is most often that of the file."""
    blueprint, _, own = route.name.rpartition(".")
    relative = [
        Spelling(own, rf"{_URL_FOR}\.", files=f"^{re.escape(route.handler_path)}$"),
        Spelling(own, rf"""{_URL_FOR}\.|, ["']\.""", is_sure=False),
    ]
    return quoted_name(_URL_FOR)(route) + (relative if blueprint else [])


FLASK = Framework(
    name="Flask",
    languages=("python",),
    evidence=("flask", ".route(", "lueprint", "add_url_rule", "add_resource"),
    is_telling=False,
    routes=(
        RouteForm({"route": "GET"}, None, None),
        RouteForm(verbs(), None, re.compile(r"""/|(?![^"'])""")),
        RouteForm({"add_url_rule": "GET"}, first_handler("view_func"), ROOTED),
        RouteForm({"register_blueprint": ANY_METHOD}, last_mounted, None),
        RouteForm({"add_resource": ANY_METHOD}, _resource, None, is_root=True),
    ),
    prefixes=(
        PrefixForm(("Blueprint",), "variable", is_labelled=True, is_named=True),
        PrefixForm(("Api",), "variable", is_labelled=True),
    ),
    path_labels=("rule", "url_prefix", "prefix"),
    method_options=("methods",),
    factories=("as_view",),
    mount_replaces_prefix=True,
    name_options=("endpoint",),
    is_named_after_handler=True,
    spellings=_spellings,
)
