"""Spring."""

import re
from collections.abc import Iterator
from functools import cache, partial

import yaml

from code_context.frameworks.framework import ANY_METHOD, Framework, verbs
from code_context.frameworks.marks import Mark, MarkedCode, MarkedRoute
from code_context.frameworks.prefixes import joined
from code_context.store.index import Index, SymbolRow

_MAPPINGS = verbs(lambda verb: f"{verb.title()}Mapping") | {"RequestMapping": ANY_METHOD}
_CONTROLLERS = ("Controller", "RestController")

_SETTINGS = ("application.yaml", "application.yml", "application.properties")  # A later one wins.
_BASE_PATHS = ("server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path")
_PROPERTY = re.compile(r"^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.*?)\s*$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::([^{}]*))?\}")
_DEEPEST_SETTING = 8


def _routes(code: MarkedCode) -> Iterator[MarkedRoute]:
    """A controller serves the mappings of its bases and interfaces too. A Feign client's are those that it calls."""
    symbols = (each for file in code.marked_files for each in code.index.symbols_in(file.id))
    lineages = [code.lineage(each) for each in symbols if each.kind in ("class", "interface")]
    inherited = {base for lineage in lineages for base in lineage[1:]}
    settings = cache(partial(_settings, code.index))
    for lineage in lineages:
        holder = lineage[0]
        if code.on(holder, "FeignClient") or (holder in inherited and not _is_concrete_controller(code, holder)):
            continue
        for route in _of_controller(code, lineage):
            yield route._replace(path=joined(_filled(route.path, settings(code.index.files[holder.file_id].path))))


def _is_concrete_controller(code: MarkedCode, holder: SymbolRow) -> bool:
    is_concrete = holder.kind == "class" and "abstract" not in holder.signature.split()
    return is_concrete and bool(code.on(holder, *_CONTROLLERS))


def _of_controller(code: MarkedCode, lineage: list[SymbolRow]) -> Iterator[MarkedRoute]:
    outer = code.nearest(lineage, "RequestMapping")
    prefixes = [path for each in outer for path in each.paths] or [""]
    for methods in code.overridings(lineage):
        for mark in code.nearest(methods, *_MAPPINGS):
            file_id = (mark.holder or methods[0]).file_id
            for path in dict.fromkeys(joined(it, "" if own == "/" else own) for it in prefixes for own in _own(mark)):
                verb = mark.methods or (mark.name == "RequestMapping" and outer and outer[0].methods)
                yield MarkedRoute(verb or _MAPPINGS[mark.name], path, file_id, mark.lines, methods[0])


def _own(mark: Mark) -> list[str]:
    return list(mark.paths) or [""]


def _settings(index: Index, path: str) -> dict[str, str]:
    """Those of the module that holds a file, without any profile. Spring takes `a-b`, `aB` and `a_b` for one name."""
    module, is_found, _ = path.rpartition("src/main/")
    found: dict[str, str] = {}
    for name in _SETTINGS if is_found else ():
        if file := index.paths.get(f"{module}src/main/resources/{name}"):
            text = index.text(file.id)
            pairs = _PROPERTY.findall(text) if name.endswith(".properties") else _yaml_settings(text)
            found |= {_relaxed(key): value for key, value in pairs}
    return found


def _yaml_settings(text: str) -> list[tuple[str, str]]:
    # Maven fills in `@name@` when it builds, and no plain value may start so.
    documents = yaml.compose_all(re.sub(r"(?<=: )@(?=[\w.-]+@)", "", text), yaml.BaseLoader)
    try:
        return list(_flattened("", next(documents, None), set()))
    except (yaml.YAMLError, RecursionError):
        return [(_BASE_PATHS[0], "{context-path}")] if "context-path" in text else []


def _flattened(key: str, node: yaml.Node | None, seen: set[int]) -> Iterator[tuple[str, str]]:
    if isinstance(node, yaml.ScalarNode):
        yield key.removeprefix("."), node.value
    elif isinstance(node, yaml.MappingNode) and id(node) not in seen:  # Aliases may repeat a map without end.
        seen.add(id(node))
        for name, value in node.value:
            if isinstance(name, yaml.ScalarNode):
                yield from _flattened(f"{key}.{name.value}", value, seen)


def _relaxed(key: str) -> str:
    return re.sub("[-_]", "", key).lower()


def _filled(path: str, settings: dict[str, str]) -> str:
    """A placeholder without a value or a default is left as an unknown part."""

    def value(placeholder: re.Match[str]) -> str:
        default = f"{{{placeholder[1]}}}" if placeholder[2] is None else placeholder[2]
        return settings.get(_relaxed(placeholder[1]), default)

    for _ in range(_DEEPEST_SETTING):
        path = joined(_PLACEHOLDER.sub(value, path))
    return re.sub("//+", "/", path)


def _base_path(index: Index, path: str) -> str:
    settings = _settings(index, path)
    return _filled(joined(*(settings.get(_relaxed(key), "") for key in _BASE_PATHS)), settings).rstrip("/")


SPRING = Framework(
    name="Spring",
    languages=("java", "kotlin"),
    evidence=("Mapping", "Controller"),
    is_telling=True,
    routes=(),
    path_labels=("value", "path"),
    method_options=("method",),
    base_path=_base_path,
    marks=(*_MAPPINGS, *_CONTROLLERS, "FeignClient"),
    marked_routes=_routes,
)
