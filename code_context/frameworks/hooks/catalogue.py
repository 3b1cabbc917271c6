"""All the frameworks' hooks, and which of them a project uses."""

import re
from collections.abc import Callable

from code_context.frameworks.hooks import (
    angular,
    aspnet,
    astro,
    django,
    gorm,
    grpc,
    laravel,
    nextjs,
    python_tools,
    rails,
    script_tools,
    spring,
    sveltekit,
    vue,
)
from code_context.frameworks.hooks.hook import Hooks
from code_context.store.index import Index

_ALL = (
    *(django.DJANGO, python_tools.PYDANTIC, python_tools.ALEMBIC, python_tools.CELERY, python_tools.FLASK),
    *(python_tools.PYTHON_TOOLS, rails.RAILS, laravel.LARAVEL, spring.SPRING, spring.ANNOTATIONS),
    *(nextjs.NEXT, nextjs.REMIX, nextjs.REACT_EMAIL, sveltekit.SVELTEKIT, vue.VUE, vue.NUXT, astro.ASTRO),
    *(angular.ANGULAR, angular.NESTJS, script_tools.SCRIPT_TOOLS, grpc.GRPC, aspnet.ASPNET, gorm.GORM),
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|composer\.json|Gemfile|[^/]+\.gemspec|pyproject\.toml|requirements[^/]*\.(?:txt|in)"
    r"|Pipfile|setup\.(?:py|cfg)|pom\.xml|build\.gradle(?:\.kts)?|go\.mod|[^/]+\.csproj)$"
)


def manifests_of(index: Index) -> str:
    """The text of them all."""
    return "\n".join(index.text(file.id) for file in index.paths.values() if _MANIFEST.search(file.path))


def hooks_in_use(manifests: str, is_imported: Callable[[str, tuple[str, ...]], bool]) -> list[Hooks]:
    """`is_imported` tells whether a file in one of some languages imports a package."""

    def is_present(hooks: Hooks, package: str) -> bool:
        is_declared = re.search(rf"(?<![\w-]){re.escape(package)}(?![\w-])", manifests, re.IGNORECASE)
        return bool(is_declared) or is_imported(package, hooks.languages)

    return [each for each in _ALL if not each.packages or any(is_present(each, it) for it in each.packages)]
