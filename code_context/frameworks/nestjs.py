"""NestJS."""

from code_context.frameworks.framework import (
    ANY_METHOD,
    Framework,
    PrefixForm,
    RouteForm,
    verbs,
)

NESTJS = Framework(
    name="NestJS",
    languages=("javascript", "typescript", "tsx"),
    evidence=("@Controller",),
    is_telling=True,
    routes=(RouteForm(verbs(str.title) | {"All": ANY_METHOD}, None, None),),
    prefixes=(PrefixForm(("Controller",), "class"),),
    path_labels=("path",),
)
