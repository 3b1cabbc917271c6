"""The `code-context-mcp` program."""

from code_context.server.daemon import serve
from code_context.settings import load_settings


def main() -> None:
    serve(load_settings())
