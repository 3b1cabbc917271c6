"""Astro."""

from code_context.frameworks.hooks.hook import HTTP_METHODS, SCRIPTS, Hook, Hooks

ASTRO = Hooks(
    languages=SCRIPTS,
    packages=("astro",),
    hooks=(
        Hook(path="/pages/", names=f"{HTTP_METHODS} ALL getStaticPaths prerender partial"),
        Hook(path=r"\.astro$", names="Props"),
        Hook(path=r"/src/middleware[./]", names="onRequest"),
        Hook(path=r"/src/content[./]config\.", names="collections"),
        Hook(path=r"/src/actions[./]", names="server"),
    ),
)
