"""What a project's manifests say: how it is built, what it depends on, and where it starts."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from code_context.store.index import FileRow, Index

# By a file's name or suffix.
_BUILD_TOOLS = {
    "pyproject.toml": "Python package", "setup.py": "setuptools", "requirements.txt": "pip", "Pipfile": "Pipenv",
    "tox.ini": "tox", "package.json": "npm package", "pnpm-workspace.yaml": "pnpm workspace",
    "tsconfig.json": "TypeScript", "deno.json": "Deno", "go.mod": "Go module", "Cargo.toml": "Cargo",
    "pom.xml": "Maven", "build.gradle": "Gradle", "build.gradle.kts": "Gradle", ".csproj": ".NET",
    "composer.json": "Composer", "Gemfile": "Bundler", ".gemspec": "RubyGems", "CMakeLists.txt": "CMake",
    "Makefile": "Make", "meson.build": "Meson", "configure.ac": "Autotools", "MODULE.bazel": "Bazel",
    "Dockerfile": "Docker", "compose.yaml": "Compose", "docker-compose.yml": "Compose",
}  # fmt: skip

# A word in a dependency's name, and the framework that it stands for.
_FRAMEWORKS = {
    "django": "Django", "djangorestframework": "Django REST framework", "flask": "Flask", "fastapi": "FastAPI",
    "starlette": "Starlette", "aiohttp": "aiohttp", "sqlalchemy": "SQLAlchemy", "celery": "Celery", "click": "Click",
    "typer": "Typer", "pydantic": "Pydantic", "torch": "PyTorch", "pytest": "pytest",
    "express": "Express", "fastify": "Fastify", "koa": "Koa", "hono": "Hono", "@nestjs/core": "NestJS",
    "next": "Next.js", "react": "React", "vue": "Vue", "svelte": "Svelte", "@angular/core": "Angular",
    "electron": "Electron", "prisma": "Prisma", "vite": "Vite", "jest": "Jest", "vitest": "Vitest", "mocha": "Mocha",
    "gin-gonic/gin": "gin", "go-chi/chi": "chi", "labstack/echo": "Echo", "gofiber/fiber": "Fiber",
    "gorilla/mux": "gorilla/mux", "spf13/cobra": "Cobra", "gorm.io/gorm": "GORM", "google.golang.org/grpc": "gRPC",
    "axum": "axum", "actix-web": "actix", "rocket": "Rocket", "tokio": "Tokio", "clap": "clap",
    "org.springframework": "Spring", "io.ktor": "Ktor", "io.quarkus": "Quarkus", "junit": "JUnit",
    "microsoft.aspnetcore": "ASP.NET", "microsoft.net.sdk.web": "ASP.NET", "xunit": "xUnit", "nunit": "NUnit",
    "microsoft.entityframeworkcore": "Entity Framework", "laravel/framework": "Laravel",
    "symfony/framework-bundle": "Symfony", "phpunit/phpunit": "PHPUnit", "rails": "Rails", "sinatra": "Sinatra",
    "rspec": "RSpec",
}  # fmt: skip
_FRAMEWORK = re.compile(rf"(?:^|[/.:])({'|'.join(map(re.escape, _FRAMEWORKS))})(?:$|[/.:])")
_REQUIREMENT = re.compile(r"[A-Za-z][\w.-]*")
_STARTING_FILES = re.compile(r"(?:^|/)(?:__main__\.py|manage\.py|config\.ru|Program\.cs|public/index\.php)$")
_OWN_ROLES = ("source", "config", "docs")  # A `requirements.txt` looks like a document.


class EntryPoint(NamedTuple):
    path: str
    line: int
    what: str


@dataclass(slots=True)
class Manifest:
    dependencies: list[str] = field(default_factory=list)
    starts: list[tuple[str, str]] = field(default_factory=list)  # What it is, and its target as written.
    description: str = ""


@dataclass(slots=True)
class Build:
    description: str = ""
    tools: dict[str, list[str]] = field(default_factory=dict)  # Each with its manifests.
    frameworks: list[str] = field(default_factory=list)
    entry_points: list[EntryPoint] = field(default_factory=list)


def read_build(index: Index) -> Build:
    build = Build()
    own = sorted((it for it in index.files.values() if it.role in _OWN_ROLES), key=lambda it: it.path.count("/"))
    for file in own:
        name = posixpath.basename(file.path)
        key = name if name in _BUILD_TOOLS else posixpath.splitext(name)[1]
        if key not in _BUILD_TOOLS or file.path.startswith(("docs/", "doc/")):
            continue
        build.tools.setdefault(_BUILD_TOOLS[key], []).append(file.path)
        manifest = _read(key, index.text(file.id)) if key in _READERS else Manifest()
        build.description = build.description or manifest.description
        found = (_FRAMEWORK.search(each.lower()) for each in manifest.dependencies)
        build.frameworks += [_FRAMEWORKS[match[1]] for match in found if match]
        build.entry_points += [_declared_start(index, file, what, target) for what, target in manifest.starts]
    build.frameworks = list(dict.fromkeys(build.frameworks))
    declared = {(each.path, each.line) for each in build.entry_points}
    build.entry_points += sorted(it for it in _conventional_starts(index, own) if (it.path, it.line) not in declared)
    return build


def _read(key: str, text: str) -> Manifest:
    try:
        return _READERS[key](text)
    except (ValueError, TypeError, AttributeError, RecursionError):
        # A manifest that is half edited, or has another shape, still shows which tool builds the project.
        return Manifest()


def _pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    project = data.get("project") or data.get("tool", {}).get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *data.get("dependency-groups", {}).values()]
    required = [*project.get("dependencies", ()), *(each for group in groups for each in group)]
    return Manifest(
        [match[0] for each in required if isinstance(each, str) and (match := _REQUIREMENT.match(each))],
        [(f"command {name}", str(target)) for name, target in project.get("scripts", {}).items()],
        str(project.get("description", "")),
    )


def _package_json(text: str) -> Manifest:
    data = json.loads(text)
    commands = data.get("bin", {})
    commands = commands if isinstance(commands, dict) else {data.get("name", ""): commands}
    starts = [(f"command {name}", target) for name, target in commands.items()]
    starts += [("package entry", data.get("main")), ("npm start", data.get("scripts", {}).get("start"))]
    return Manifest(
        _keys(data, "dependencies", "peerDependencies", "devDependencies", "require", "require-dev"),
        [(what, target) for what, target in starts if isinstance(target, str)],
        str(data.get("description", "")),
    )


def _composer_json(text: str) -> Manifest:
    data = json.loads(text)
    commands = [("command", str(target)) for target in data.get("bin", ())]
    return Manifest(_keys(data, "require", "require-dev"), commands, str(data.get("description", "")))


def _cargo_toml(text: str) -> Manifest:
    data = tomllib.loads(text)
    required = _keys(data, "dependencies") + _keys(data.get("workspace", {}), "dependencies")
    description = data.get("package", {}).get("description")
    return Manifest(required, [], description if isinstance(description, str) else "")


def _keys(data: dict[str, Any], *tables: str) -> list[str]:
    return [str(name) for table in tables for name in data.get(table, ())]


def _listed(pattern: str) -> Callable[[str], Manifest]:
    return lambda text: Manifest(re.findall(pattern, text, re.MULTILINE))


_READERS: dict[str, Callable[[str], Manifest]] = {
    "pyproject.toml": _pyproject,
    "requirements.txt": _listed(r"^[A-Za-z][\w.-]*"),
    "Pipfile": _listed(r"^[A-Za-z][\w.-]*"),
    "setup.py": _listed(r"""["']([A-Za-z][\w.-]*) ?[<>=~]="""),
    "package.json": _package_json,
    "composer.json": _composer_json,
    "Cargo.toml": _cargo_toml,
    "go.mod": _listed(r"^(?:require |\t)(\S+) v\S+$"),
    "pom.xml": _listed(r"<groupId>([^<]+)"),
    "build.gradle": _listed(r"""["']([a-z][\w-]*\.[\w.-]+)[:"']"""),
    "build.gradle.kts": _listed(r'"([a-z][\w-]*\.[\w.-]+)[:"]'),
    ".csproj": _listed(r'(?:Sdk|PackageReference Include)="([^"]+)'),
    "Gemfile": _listed(r"""^\s*gem ["']([\w-]+)"""),
    ".gemspec": _listed(r"""dependency\(? ?["']([\w-]+)"""),
}


def _declared_start(index: Index, manifest: FileRow, what: str, target: str) -> EntryPoint:
    """The place that a manifest's `module:function` or path names, or else the manifest itself."""
    folder = posixpath.dirname(manifest.path)
    module, _, function = target.partition(":")
    stem = module.replace(".", "/")
    guesses = [f"{source}{stem}{end}" for source in ("", "src/") for end in (".py", "/__init__.py")] * bool(function)
    for guess in (*guesses, *target.split()):
        if file := index.paths.get(posixpath.normpath(posixpath.join(folder, guess))):
            lines = (it.line for it in index.symbols_in(file.id) if it.qualified_name == function)
            return EntryPoint(file.path, next(lines, 1), what)
    return EntryPoint(manifest.path, 1, f"{what}: {target}")


def _conventional_starts(index: Index, files: list[FileRow]) -> Iterator[EntryPoint]:
    mains = {
        symbol.file_id: symbol
        for symbol in index.symbols_named_any(["main", "Main"])
        if symbol.kind == "function" or "static" in symbol.signature
    }
    applications = {it.file_id for it in index.symbols_named("application") if not it.parent_id}
    for file in (it for it in files if it.role == "source"):
        if main := mains.get(file.id):
            yield EntryPoint(file.path, main.line, main.qualified_name)
        elif _STARTING_FILES.search(file.path) or file.id in applications:
            yield EntryPoint(file.path, 1, "by convention")
