"""Go's own router, and gorilla/mux, which extends its shape."""

import re

from code_context.frameworks.framework import (
    ANY_METHOD,
    Framework,
    PrefixForm,
    RouteForm,
    last_handler,
)

NET_HTTP = Framework(
    name="net/http",
    languages=("go",),
    evidence=("net/http", "mux.", "chi."),
    is_telling=False,
    # A path may follow its method, as in "POST /items".
    routes=(RouteForm(dict.fromkeys(("Handle", "HandleFunc"), ANY_METHOD), last_handler, re.compile("(?:[A-Z]+ )?/")),),
    prefixes=(PrefixForm(("PathPrefix",), "variable"), PrefixForm(("PathPrefix",), "chain")),
    routers=re.compile(r"(\w+) \*mux\.Router\b"),
    method_options=("Methods",),
)
