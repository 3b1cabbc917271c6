"""Questions about a whole project: calls, impact, dead code, routes, dependencies and context."""
