"""NestJS."""

from code_context.frameworks.framework import (
    ANY_METHOD,
    Framework,
    Mount,
    PrefixForm,
    RouteForm,
    verbs,
)

NESTJS = Framework(
    name="NestJS",
    languages=("javascript", "typescript", "tsx"),
    evidence=("@Controller", "setGlobalPrefix"),
    is_telling=True,
    routes=(
        RouteForm(verbs(str.title) | {"All": ANY_METHOD}, None, None),
        RouteForm({"setGlobalPrefix": ANY_METHOD}, lambda call: [Mount(call, is_global=True)], None),
    ),
    prefixes=(PrefixForm(("Controller",), "class"),),
    path_labels=("path",),
)
