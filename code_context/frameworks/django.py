"""Django, and the routers of its REST framework."""

import re

from code_context.facts.sketch import CallTerm, GroupTerm, NameTerm, Term, TextTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    RESOURCE,
    Framework,
    Handler,
    Mount,
    PrefixForm,
    RouteForm,
    first_handler,
    handler_arguments,
    handler_in,
    quoted_name,
)
from code_context.frameworks.viewsets import viewset_routes


def _view(call: CallTerm) -> list[Handler | Mount]:
    views = handler_arguments(call, ("view",))
    if not views:
        return []
    view = views[0]
    if isinstance(view, CallTerm) and view.name == "include" and view.arguments:
        return _included(view.arguments[0].value)
    return [Mount(view) if isinstance(view, NameTerm) and view.text == "urls" and view.owner else handler_in(view)]


def _included(routes: Term) -> list[Handler | Mount]:
    # They may come in a pair, before the application's name.
    if isinstance(routes, GroupTerm) and routes.items and not isinstance(routes.items[0].value, CallTerm):
        return _included(routes.items[0].value)
    if isinstance(routes, TextTerm) and routes.literal:
        return [Mount(routes, f"/{routes.literal.replace('.', '/')}.py")]
    # Routes that are listed in place get their prefix from the call around them.
    return [] if isinstance(routes, GroupTerm) else [Mount(routes)]


_PATHS = ("path", "re_path", "url")

DJANGO = Framework(
    name="Django",
    languages=("python",),
    evidence=("django.urls", "django.conf.urls", "urlpatterns", "rest_framework"),
    is_telling=True,
    routes=(
        RouteForm(
            dict.fromkeys(_PATHS, ANY_METHOD),
            _view,
            ANY_PATH,
            receiver=re.compile(""),
            sign=r"(?<![\w.])(?:path|re_path|url)\(",
        ),
        RouteForm({"register": RESOURCE}, first_handler("viewset"), ANY_PATH, receiver=re.compile(r"(?i).*router.*")),
    ),
    prefixes=(PrefixForm(_PATHS, "arguments"),),
    path_comes_first=True,
    factories=("as_view",),
    method_options=("methods",),
    marks=("action",),
    members=viewset_routes,
    name_options=("name", "basename"),
    spellings=quoted_name(
        r"""(?:\b(?:reverse|reverse_lazy|redirect|resolve_url)\(\s*|\bview_?name=|\{%\s*url\s+)["'](?:[\w-]+:)*"""
    ),
)
