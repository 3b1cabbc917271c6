"""How each web framework spells an HTTP route, and a prefix that several routes share.

In a pattern, `verb` is the name that declares the route, `on` what it is called on, and `open` the bracket of its
arguments, the first of which is the path. A pattern without `open` captures the `path` itself.
"""

import re
from typing import Literal, NamedTuple


class RouteForm(NamedTuple):
    pattern: str
    # The definition under the annotation; an argument; the block that follows; or other routes, mounted there.
    handler: Literal["below", "argument", "block", "mount"]


class PrefixForm(NamedTuple):
    pattern: str
    # Routes declared on the variable `name`; in the lines indented under it; or in the class that it annotates.
    covers: Literal["variable", "block", "class"]


class Framework(NamedTuple):
    languages: tuple[str, ...]
    evidence: tuple[str, ...]  # A file that holds none of these strings declares no route.
    routes: tuple[RouteForm, ...]
    prefixes: tuple[PrefixForm, ...] = ()


VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_LOWER, _UPPER, _TITLE = ("|".join(map(case, VERBS)) for case in (str.lower, str.upper, str.title))
_OPEN = r"(?P<open>\()"
_PATH = r"""["'`](?P<path>[^"'`\n]*)["'`]"""
_ROOTED = r"""(?=\s*["'`][/*])"""
_STRING_NEXT = r"""(?=\s*[rf]?["'`])"""
_SCRIPTS = ("javascript", "typescript", "tsx")

FRAMEWORKS = {
    "Django": Framework(
        ("python",),
        ("django.urls", "django.conf.urls", "urlpatterns"),
        (
            RouteForm(rf"(?<![\w.])(?P<verb>path|re_path|url){_OPEN}{_STRING_NEXT}", "argument"),
            RouteForm(rf"(?P<on>\w*router)\.(?P<verb>register){_OPEN}{_STRING_NEXT}", "argument"),
        ),
        (PrefixForm(rf"\b(?:re_)?path\(\s*r?{_PATH},\s*include\(\s*\(?\s*\[", "block"),),
    ),
    "Flask, FastAPI": Framework(
        ("python",),
        ('("/', "('/", ".route(", "APIRouter", "FastAPI", "register_blueprint"),
        (
            RouteForm(rf"@(?:\w+\.)*(?P<on>\w+)\.(?P<verb>route|api_route|websocket){_OPEN}", "below"),
            RouteForm(rf"""@(?:\w+\.)*(?P<on>\w+)\.(?P<verb>{_LOWER}){_OPEN}(?=\s*(?:path=)?["'][/"'])""", "below"),
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>add_(?:url_rule|api_route|{_LOWER})){_OPEN}{_ROOTED}", "argument"),
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>include_router|register_blueprint){_OPEN}", "mount"),
        ),
        (PrefixForm(rf"^[ \t]*(?P<name>\w+) = [\w.]*(?:Blueprint|APIRouter)\([^)]*?prefix={_PATH}", "variable"),),
    ),
    "Express": Framework(
        _SCRIPTS,
        ("express", "Router", "astify", "hono", "koa", "app."),
        (
            # An HTTP client is called alike, but for its result, so not at the start of a statement.
            RouteForm(rf"^[ \t]*(?:this\.)?(?P<on>\w*)\.(?P<verb>{_LOWER}|all){_OPEN}{_ROOTED}", "argument"),
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>use){_OPEN}{_ROOTED}", "mount"),
        ),
    ),
    "NestJS": Framework(
        _SCRIPTS,
        ("@Controller",),
        (RouteForm(rf"@(?P<verb>{_TITLE}|All){_OPEN}", "below"),),
        (PrefixForm(rf"@Controller\((?:\{{[^}}]*?path: )?{_PATH}", "class"),),
    ),
    "Spring": Framework(
        ("java", "kotlin"),
        ("Mapping",),
        (RouteForm(rf"@(?P<verb>{_TITLE}|Request)Mapping\b{_OPEN}?", "below"),),
        (PrefixForm(rf"@RequestMapping\((?:(?:value|path)\s*=\s*)?[{{[]?\s*{_PATH}", "class"),),
    ),
    "gin, chi, net/http": Framework(
        ("go",),
        ("net/http", "gin.", "chi.", "echo.", "fiber.", "mux."),
        (
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>{_UPPER}|Any){_OPEN}{_STRING_NEXT}", "argument"),
            RouteForm(rf"\b(?P<on>\w+)(?:\.With\(.*?\))?\.(?P<verb>{_TITLE}){_OPEN}{_ROOTED}", "argument"),
            RouteForm(rf"""\b(?P<on>\w+)\.(?P<verb>Handle|HandleFunc){_OPEN}(?=\s*"(?:[A-Z]+ )?/)""", "argument"),
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>Mount){_OPEN}{_ROOTED}", "mount"),
        ),
        (
            PrefixForm(rf"\b(?P<name>\w+) :?= (?P<on>\w+)\.(?:Group|PathPrefix)\({_PATH}", "variable"),
            PrefixForm(rf"\.Route\({_PATH}, func\(", "block"),
        ),
    ),
    "axum, actix": Framework(
        ("rust",),
        ("axum", "actix", "rocket"),
        (
            RouteForm(rf"#\[(?:\w+::)?(?P<verb>{_LOWER}|route){_OPEN}{_STRING_NEXT}", "below"),
            RouteForm(rf"\.(?P<verb>route){_OPEN}{_STRING_NEXT}", "argument"),
            RouteForm(rf"\.(?P<verb>nest){_OPEN}{_ROOTED}", "mount"),
        ),
        (PrefixForm(rf"\bscope\({_PATH}\)", "block"),),
    ),
    "ASP.NET": Framework(
        ("csharp",),
        ("[Http", ".Map"),
        (
            RouteForm(rf"[\[,] ?Http(?P<verb>{_TITLE})\b{_OPEN}?", "below"),
            RouteForm(rf"\b(?P<on>\w+)\.(?P<verb>Map(?:{_TITLE})){_OPEN}{_STRING_NEXT}", "argument"),
        ),
        (
            PrefixForm(rf"\[Route(?:Prefix)?\({_PATH}", "class"),
            PrefixForm(rf"\b(?P<name>\w+) = (?P<on>\w+)\.MapGroup\({_PATH}", "variable"),
        ),
    ),
    "Laravel": Framework(
        ("php",),
        ("Route::",),
        (RouteForm(rf"Route::(?:\w+\(.*?\)->)?(?P<verb>{_LOWER}|any|resource|apiResource){_OPEN}", "argument"),),
        (PrefixForm(rf"(?:\bprefix\(|'prefix' => ){_PATH}.*\bfunction\b", "block"),),
    ),
    "Rails": Framework(
        ("ruby",),
        ("routes.draw", "sinatra", "Sinatra"),
        (
            RouteForm(rf"""^[ \t]*(?P<verb>{_LOWER}|match|resources?)[ (]+["':](?P<path>[^"',\s]*)""", "block"),
            RouteForm(r"^[ \t]*(?P<verb>root)\b(?P<path>)", "block"),
        ),
        (PrefixForm(r"""^[ \t]*(?:namespace|scope|resources?) ["':](?P<path>[^"',\s]*).* do$""", "block"),),
    ),
    "Ktor": Framework(
        ("kotlin",),
        ("io.ktor.server", "io.ktor.routing"),
        (RouteForm(rf"^[ \t]*(?P<verb>{_LOWER})(?:\({_PATH}\))? ?\{{", "block"),),
        (PrefixForm(rf"\broute\({_PATH}\) ?\{{", "block"),),
    ),
}

# What stands in the place of a method for a declaration that makes a whole family of routes.
FAMILIES = {"resource": "RESOURCE", "resources": "RESOURCE", "apiresource": "RESOURCE", "register": "RESOURCE"}
FAMILIES |= {"root": "GET", "websocket": "WEBSOCKET"}
DEFAULT_METHODS = {"route": "GET", "api_route": "GET", "url_rule": "GET"}

STRING = re.compile(rf"(?:(?:value|path|rule)\s*=\s*)?[{{[]?\s*[rf@]?{_PATH}")
METHODS_ARGUMENT = re.compile(r"(?:methods?\s*=|\.Methods\(|via:)[^)]*")
UPPER_VERB = re.compile(rf"\b(?:{_UPPER})\b")
# axum's `get(list).post(create)`, and actix's `web::get().to(list)`.
METHOD_ROUTER = re.compile(rf"\b({_LOWER})\((?:\)\.to\()?([\w:]+)\)")
MOUNT_PREFIX = re.compile(rf"prefix={_PATH}")
RAILS_ACTION = re.compile(r"""["'](?:\w+/)*(\w+)#(\w+)["']""")
LARAVEL_ACTION = re.compile(r"""(\w+)(?:::class,\s*["']|@)(\w+)["']""")
ACTION = re.compile(r"[A-Z]\w*\.\w+")
OPTION = re.compile(r"""(?!view(?:_func)?=|handler=)\w+=(?![=>])|["'][\w.]*["']$|None$|\{""")
INCLUDE = re.compile(r"include\(|[\w.]+\.urls$")
INLINE_HANDLER = re.compile(r"(?:async\s*)?(?:function\b|func\s*\(|fn\s*\(|lambda\b|\(|\||\w+\s*=>)")
# What makes a handler out of a class, and the options that it is given.
FACTORY_CALL = re.compile(r"\.as_view\(.*")
CLIENT = re.compile(r"(?:axios|[cC]lient|^cy|^ky|^request)$")
