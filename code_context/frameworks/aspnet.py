"""ASP.NET: controllers and minimal APIs."""

from code_context.frameworks.framework import (
    ANY_PATH,
    Framework,
    PrefixForm,
    RouteForm,
    last_handler,
    verbs,
)

ASPNET = Framework(
    name="ASP.NET",
    languages=("csharp",),
    evidence=("[Http", ", Http", ".Map"),
    is_telling=True,
    routes=(
        RouteForm(verbs(lambda verb: f"Http{verb.title()}"), None, None),
        RouteForm(verbs(lambda verb: f"Map{verb.title()}"), last_handler, ANY_PATH),
    ),
    prefixes=(
        PrefixForm(("Route", "RoutePrefix"), "class"),
        PrefixForm(("MapGroup",), "variable"),
        PrefixForm(("MapGroup",), "chain"),
    ),
    class_prefix=lambda prefix, name: prefix.replace("[controller]", name.removesuffix("Controller")),
)
