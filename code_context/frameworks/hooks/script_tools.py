"""What the compiler, and the tools that read a JavaScript or TypeScript file, take from it."""

from code_context.frameworks.hooks.hook import SCRIPTS, Hook, Hooks

SCRIPT_TOOLS = Hooks(
    languages=SCRIPTS,
    packages=(),
    hooks=(
        # It adds to a type that is declared elsewhere.
        Hook(line=r"^\s+(?:export\s+)?(?:interface|namespace)\b", text=r"\bdeclare\s+(?:module|global)\b"),
        Hook(path=r"\.(?:config|stories|story)\.\w+$|/\.storybook/|/gatsby-\w+\.\w+$|/gulpfile\.", line=r"\bexport"),
        Hook(path="/migrations/", names="up down"),
        Hook(path="/seeds/", names="seed"),
        Hook(path="/(?:functions|lambdas?|api)/", names="handler"),
    ),
)
