"""Ktor."""

import re

from code_context.frameworks.framework import (
    Framework,
    PrefixForm,
    RouteForm,
    block_handler,
    verbs,
)

KTOR = Framework(
    name="Ktor",
    languages=("kotlin",),
    evidence=("io.ktor.server", "io.ktor.routing"),
    is_telling=True,
    routes=(RouteForm(verbs(), block_handler, None, receiver=re.compile("")),),
    prefixes=(PrefixForm(("route",), "arguments"),),
    routers=re.compile(r"\b(?:fun Route\.|routing\b)()"),
    path_labels=("path",),
)
