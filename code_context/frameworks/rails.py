"""Rails, and Sinatra."""

import re

from code_context.frameworks.framework import (
    ANY_PATH,
    Framework,
    Named,
    PrefixForm,
    RouteForm,
    Spelling,
    block_handler,
    verbs,
)
from code_context.frameworks.rails_routes import drawn_routes


def _spellings(route: Named) -> list[Spelling]:
    """Its helpers, and in its controller's own tests `post :create`."""
    found = [Spelling(route.name + ending, "", "") for ending in ("_path", "_url") if route.name]
    if controller := re.search(r"(?:^|/)controllers/(.+)\.rb$", route.handler_path):
        tests = rf"(?:^|/)(?:controllers|functional)/{re.escape(controller[1])}_(?:test|spec)\.rb$"
        found.append(Spelling(route.handler_name, rf"\b(?:{'|'.join(verbs())})[ (]:", "", files=tests, is_shared=False))
    return found


RAILS = Framework(
    name="Rails",
    languages=("ruby",),
    evidence=("routes.draw",),
    places=re.compile(r"(?:^|/)config/routes/"),
    is_telling=True,
    routes=(),
    reader=drawn_routes,
    takes_format=True,
    spellings=_spellings,
)
SINATRA = Framework(
    name="Sinatra",
    languages=("ruby",),
    evidence=("sinatra", "Sinatra"),
    is_telling=True,
    routes=(RouteForm(verbs(), block_handler, ANY_PATH, receiver=re.compile("")),),
    prefixes=(PrefixForm(("namespace",), "arguments"),),
)
