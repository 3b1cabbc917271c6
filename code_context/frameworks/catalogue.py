"""All the frameworks. Where the forms of two fit one call, the first has it."""

from code_context.frameworks.actix import ACTIX, ROCKET
from code_context.frameworks.aiohttp import AIOHTTP
from code_context.frameworks.aspnet import ASPNET
from code_context.frameworks.axum import AXUM
from code_context.frameworks.chi import CHI, FIBER
from code_context.frameworks.django import DJANGO
from code_context.frameworks.express import EXPRESS
from code_context.frameworks.fastapi import FASTAPI
from code_context.frameworks.flask import FLASK
from code_context.frameworks.gin import ECHO, GIN
from code_context.frameworks.ktor import KTOR
from code_context.frameworks.laravel import LARAVEL
from code_context.frameworks.nestjs import NESTJS
from code_context.frameworks.net_http import NET_HTTP
from code_context.frameworks.rails import RAILS, SINATRA
from code_context.frameworks.spring import SPRING

FRAMEWORKS = {
    framework.name: framework
    for framework in (
        *(DJANGO, FLASK, AIOHTTP, FASTAPI, EXPRESS, NESTJS, SPRING, KTOR, ECHO, GIN, FIBER, CHI, NET_HTTP),
        *(ACTIX, ROCKET, AXUM, ASPNET, LARAVEL, RAILS, SINATRA),
    )
}
