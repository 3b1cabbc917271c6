"""ASP.NET: minimal APIs, controllers by attribute and by convention, and Razor pages."""

import re
from collections.abc import Iterator, Sequence

from code_context.facts.sketch import CallTerm
from code_context.frameworks.framework import (
    ANY_METHOD,
    ANY_PATH,
    VERBS,
    Framework,
    Handler,
    Mount,
    Named,
    PrefixForm,
    RouteForm,
    Spelling,
    handler_arguments,
    handler_in,
    last_handler,
    verbs,
    words_in,
)
from code_context.frameworks.marks import Mark, MarkedCode, MarkedRoute
from code_context.frameworks.naming import snake_case
from code_context.frameworks.prefixes import joined, setting_above
from code_context.frameworks.razor_pages import razor_pages
from code_context.store.index import SymbolRow

_HTTP = verbs(lambda verb: f"Http{verb.title()}")
_TEMPLATES = ("Route", "RoutePrefix")
_CONVENTIONS = ("MapControllerRoute", "MapAreaControllerRoute", "MapRoute")
_DEFAULT_CONVENTIONS = ("MapDefaultControllerRoute", "UseMvcWithDefaultRoute")
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
_TRANSFORMER = "RouteTokenTransformerConvention"
_SLUGS = re.compile("Slug|Kebab|Hyphen|Dash")
_PATH_BASE = re.compile(r'^\s*\w+\.UsePathBase\(\s*"([^"]*)"', re.MULTILINE)
_TOKEN = re.compile(r"\[(controller|action|area)\]", re.IGNORECASE)
_PLACE = re.compile(r"\{(controller|action|area)\b(?::\w+)?(?:=([^{}]*))?\}")


def _routes(code: MarkedCode) -> Iterator[MarkedRoute]:
    patterns = list(_conventions(code))
    is_slugged = any(it.name == _TRANSFORMER and _SLUGS.search(str(it.texts)) for _, it in code.calls)
    named = [file for file in code.files if file.language == "csharp" and "Controller" in file.path]
    for file in dict.fromkeys([*code.marked_files, *named]):
        for each in code.index.symbols_in(file.id):
            if each.kind == "class" and "abstract" not in each.signature.split():
                yield from _controller(code, each, patterns, is_slugged=is_slugged)
    yield from razor_pages(code)


def _conventions(code: MarkedCode) -> Iterator[str]:
    for _, mark in code.calls:
        if mark.name in _DEFAULT_CONVENTIONS:
            yield _DEFAULT_PATTERN
        elif mark.name in _CONVENTIONS:
            yield from (text for _, text in mark.texts if "{controller" in text and "{action" in text)


def _controller(
    code: MarkedCode, holder: SymbolRow, patterns: Sequence[str], *, is_slugged: bool
) -> Iterator[MarkedRoute]:
    lineage = code.lineage(holder)
    prefixes = _paths(code.nearest(lineage, *_TEMPLATES))
    area = "".join(_paths(code.nearest(lineage, "Area")))
    for methods in code.overridings(lineage):
        method, marks = methods[0], code.nearest(methods, *_TEMPLATES, *_HTTP, "AcceptVerbs")
        if code.nearest(methods, "NonAction") or not (marks or _is_action(holder, method)):
            continue
        action = "".join(_paths(code.on(method, "ActionName"))) or method.name.removesuffix("Async")
        names = {"controller": holder.name.removesuffix("Controller"), "action": action, "area": area}
        tokens = {key: snake_case(it).replace("_", "-") for key, it in names.items()} if is_slugged else names
        for verb, template, lines in _templates(marks, method):
            if template.startswith(("/", "~/")):
                paths = [template.removeprefix("~")]
            elif prefixes:
                paths = [joined(each.removeprefix("~"), template) for each in prefixes]
            else:
                paths = [template] if template else _by_convention(patterns, names) or _unknown(marks, names)
            for path in paths:
                yield MarkedRoute(verb, joined(_filled(_TOKEN, path, tokens)), method.file_id, lines, method)


def _filled(places: re.Pattern[str], path: str, names: dict[str, str]) -> str:
    return places.sub(lambda place: names[place[1].lower()], path)


def _paths(marks: Sequence[Mark]) -> list[str]:
    return [path for each in marks for path in each.paths]


def _is_action(holder: SymbolRow, method: SymbolRow) -> bool:
    """Each public method of a controller is one, but for those that the framework's own class declares."""
    words = method.signature.partition("(")[0].split()
    is_own = not {"static", "override"} & set(words) and method.name != "Dispose"
    return holder.name.endswith("Controller") and "public" in words and is_own


def _templates(marks: Sequence[Mark], method: SymbolRow) -> Iterator[tuple[str, str, range]]:
    """A verb without a template of its own holds for each `Route` beside it."""
    bare = [each for each in marks if each.name == "AcceptVerbs" or (each.name in _HTTP and not each.paths)]
    listed = "|".join(_HTTP.get(each.name) or "|".join(text.upper() for _, text in each.texts) for each in bare)
    for each in (it for it in marks if it not in bare):
        for path in each.paths:
            yield _HTTP.get(each.name) or listed or ANY_METHOD, path, each.lines
    if not marks or (bare and not any(each.name in _TEMPLATES for each in marks)):
        yield listed or ANY_METHOD, "", bare[0].lines if bare else range(method.line, method.line + 1)


def _by_convention(patterns: Sequence[str], names: dict[str, str]) -> list[str]:
    """A controller and an action that are the defaults may be left out from the end."""
    fitting = [each for each in patterns if ("{area" in each) == bool(names["area"])]
    found = []
    for pattern in fitting[:1]:
        found.append(_filled(_PLACE, pattern, names))
        for default in reversed(list(_PLACE.finditer(pattern))):
            if default[2] != names[default[1]]:
                break
            found.append(_filled(_PLACE, pattern[: default.start()], names).rstrip("/"))
    return found


def _unknown(marks: Sequence[Mark], names: dict[str, str]) -> list[str]:
    """A verb proves an action, though the convention that gives it a path was not found."""
    return [f"{{convention}}/{names['controller']}/{names['action']}"] if marks else []


def _listed_methods(call: CallTerm) -> list[Handler | Mount]:
    """`MapMethods("/a", ["GET", "HEAD"], handler)`."""
    listed = "|".join(
        each.upper() for it in call.arguments[1:2] for each in words_in(it.value) if each.lower() in VERBS
    )
    return [handler_in(each, listed) for each in handler_arguments(call)[-1:]]


def _spellings(route: Named) -> list[Spelling]:
    """Links, forms and redirects name an action or a page, and not which of its methods answers."""
    if page := re.search(r"(?P<root>.*\bPages)(?P<folder>/(?:.*/)?)(?P<name>\w+)\.cshtml", route.handler_path):
        asking, folder = r'(?:asp-page=|(?:ToPage|Url\.Page)\(\s*)"', re.escape(page["folder"])
        beside = f"^{re.escape(page['root'])}{folder}[^/]*$"
        return [
            Spelling(page["name"], asking + folder, is_sure=False),
            Spelling(page["name"], rf"{asking}(?:\./)?", files=beside, is_sure=False),
        ]
    if not (controller := re.search(r"(\w+)Controller\.cs$", route.handler_path)):
        return []
    asking = r'(?:asp-action=|(?:Action|BeginForm)\(|ActionLink\([^,]*,)\s*(?:"|nameof\((?:\w+\.)?)'
    action = Spelling(route.handler_name.removesuffix("Async"), asking, '[")]', is_sure=False)
    own = rf"/{controller[1]}Controller\.cs$|Views/{controller[1]}/"
    return [action._replace(near=controller[1]), action._replace(files=own)]


ASPNET = Framework(
    name="ASP.NET",
    languages=("csharp",),
    evidence=("[Http", ", Http", "Route", "[Area", "[ActionName", "[NonAction", "[AcceptVerbs", ".Map"),
    is_telling=True,
    routes=(
        RouteForm(verbs(lambda verb: f"Map{verb.title()}"), last_handler, ANY_PATH),
        RouteForm({"MapMethods": ANY_METHOD}, _listed_methods, ANY_PATH),
    ),
    prefixes=(PrefixForm(("MapGroup",), "variable"), PrefixForm(("MapGroup",), "chain")),
    path_labels=("template", "pattern", "prefix"),
    routers=re.compile(r"\b(?:RouteGroupBuilder|IEndpointRouteBuilder) (\w+)"),
    marks=(
        *_HTTP,
        *_TEMPLATES,
        *_CONVENTIONS,
        *_DEFAULT_CONVENTIONS,
        "AcceptVerbs",
        "Area",
        "ActionName",
        "NonAction",
        _TRANSFORMER,
    ),
    marked_routes=_routes,
    ignores_case=True,
    base_path=lambda index, path: setting_above(index, path, ("Program.cs", "Startup.cs"), _PATH_BASE),
    spellings=_spellings,
)
