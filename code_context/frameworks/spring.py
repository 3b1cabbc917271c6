"""Spring."""

import re

from code_context.frameworks.framework import (
    ANY_METHOD,
    Framework,
    PrefixForm,
    RouteForm,
    verbs,
)
from code_context.store.index import Index

_MAPPINGS = verbs(lambda verb: f"{verb.title()}Mapping") | {"RequestMapping": ANY_METHOD}

_SETTINGS = ("application.properties", "application.yml", "application.yaml")
_CONTEXT_PATH = re.compile(r"""^(?:server\.servlet\.|[ ]+)context-path *[=:] *["']?(/[^\s"'#]*)""", re.MULTILINE)


def _context_path(index: Index, path: str) -> str:
    module, found, _ = path.rpartition("src/main/")
    files = (index.paths.get(f"{module}src/main/resources/{name}") for name in _SETTINGS if found)
    return next((given[1] for file in files if file and (given := _CONTEXT_PATH.search(index.text(file.id)))), "")


SPRING = Framework(
    name="Spring",
    languages=("java", "kotlin"),
    evidence=("Mapping",),
    is_telling=True,
    routes=(RouteForm(_MAPPINGS, None, None),),
    prefixes=(PrefixForm(("RequestMapping",), "class"),),
    path_labels=("value", "path"),
    method_options=("method",),
    base_path=_context_path,
)
