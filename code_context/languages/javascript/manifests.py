"""Read the manifests of JavaScript projects. A field of an unexpected type counts as absent, as it does for npm."""

from collections.abc import Callable, Iterator, Mapping

import yaml

from code_context.sources import jsonc

Document = Mapping[str, object]
Patterns = Mapping[str, object]  # What each specifier, which may hold a `*`, stands for.


def read_json(text: str) -> Document:
    document = jsonc.parse(text)
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def read_yaml(text: str) -> Document:
    try:
        document = yaml.load(text, yaml.BaseLoader)  # This loader builds only strings, lists and tables.
    except yaml.MarkedYAMLError as error:
        place = f": line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{place}") from None
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    return table(document)


MANIFESTS: dict[str, Callable[[str], Document]] = {
    "package.json": read_json,
    "[tj]sconfig*.json": read_json,
    "typescript-config/*.json": read_json,
    "deno.json": read_json,
    "deno.jsonc": read_json,
    "lerna.json": read_json,
    "pnpm-workspace.yaml": read_yaml,
}


def table(value: object) -> Document:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> Iterator[str]:
    """A string, or the strings of a list."""
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, str):
            yield each


def best_match(patterns: Patterns, specifier: str) -> tuple[str, str] | None:
    """The key that applies to a specifier, and what its `*` stands for. The longest start wins."""
    if specifier in patterns:
        return specifier, ""
    for key in sorted(patterns, key=lambda key: (-key.find("*"), -len(key))):
        before, star, after = key.partition("*")
        rest = specifier[len(before) :]
        if star and specifier.startswith(before) and rest.endswith(after):
            return key, rest.removesuffix(after)
    return None
