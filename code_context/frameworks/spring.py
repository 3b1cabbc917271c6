"""Spring."""

from code_context.frameworks.framework import (
    ANY_METHOD,
    Framework,
    PrefixForm,
    RouteForm,
    verbs,
)

_MAPPINGS = verbs(lambda verb: f"{verb.title()}Mapping") | {"RequestMapping": ANY_METHOD}

SPRING = Framework(
    name="Spring",
    languages=("java", "kotlin"),
    evidence=("Mapping",),
    is_telling=True,
    routes=(RouteForm(_MAPPINGS, None, None),),
    prefixes=(PrefixForm(("RequestMapping",), "class"),),
    path_labels=("value", "path"),
    method_options=("method",),
)
