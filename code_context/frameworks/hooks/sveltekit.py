"""SvelteKit."""

from code_context.frameworks.hooks.hook import HTTP_METHODS, SCRIPT_SUFFIX, SCRIPTS, Hook, Hooks

SVELTEKIT = Hooks(
    languages=SCRIPTS,
    packages=(),
    hooks=(
        Hook(
            path=r"/\+(?:page|layout|server)[^/]*$",
            names=f"{HTTP_METHODS} fallback load actions prerender ssr csr trailingSlash entries config snapshot",
        ),
        Hook(
            path=rf"/src/hooks(?:\.server|\.client)?{SCRIPT_SUFFIX}",
            names="handle handleError handleFetch handleValidationError init reroute transport",
        ),
        Hook(path="/src/params/", names="match"),
        Hook(path=r"/\+(?:page|layout|error)[^/]*\.svelte$", line=r"^\s*export\b"),
    ),
)
