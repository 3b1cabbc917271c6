"""The frameworks that a project's dependencies stand for."""

import re
from collections.abc import Iterable

# By a word in the dependency's name.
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


def frameworks_among(dependencies: Iterable[str]) -> list[str]:
    return [_FRAMEWORKS[match[1]] for each in dependencies if (match := _FRAMEWORK.search(each.lower()))]
