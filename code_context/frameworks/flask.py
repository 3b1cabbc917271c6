"""Flask."""

import re

from code_context.frameworks.framework import (
    ANY_METHOD,
    ROOTED,
    Framework,
    PrefixForm,
    RouteForm,
    first_handler,
    last_mounted,
    verbs,
)

FLASK = Framework(
    name="Flask",
    languages=("python",),
    evidence=("flask", ".route(", "lueprint", "add_url_rule"),
    is_telling=False,
    routes=(
        RouteForm({"route": "GET"}, None, None),
        RouteForm(verbs(), None, re.compile(r"""/|(?![^"'])""")),
        RouteForm({"add_url_rule": "GET"}, first_handler("view_func"), ROOTED),
        RouteForm({"register_blueprint": ANY_METHOD}, last_mounted, None),
    ),
    prefixes=(PrefixForm(("Blueprint",), "variable", is_labelled=True),),
    path_labels=("rule", "url_prefix"),
    method_options=("methods",),
    factories=("as_view",),
)
