"""Read the manifests of JavaScript projects."""

from code_context.sources import jsonc


def read_json(text: str) -> dict[str, object]:
    document = jsonc.parse(text)
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


MANIFESTS = {
    "package.json": read_json,
    "[tj]sconfig*.json": read_json,
    "typescript-config/*.json": read_json,
}
