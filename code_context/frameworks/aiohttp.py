"""aiohttp. Its decorators look like FastAPI's."""

from code_context.frameworks.framework import (
    ROOTED,
    Framework,
    RouteForm,
    first_handler,
    verbs,
)

AIOHTTP = Framework(
    name="aiohttp",
    languages=("python",),
    evidence=("aiohttp", "router.add_"),
    is_telling=False,
    routes=(
        RouteForm(verbs(lambda verb: f"add_{verb}"), first_handler("handler"), ROOTED),
        RouteForm(verbs(), None, ROOTED),
    ),
)
