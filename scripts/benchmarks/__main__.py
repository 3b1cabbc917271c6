"""`scripts/benchmark NAME [ARGUMENTS]` runs the `main` of one module here. Each prints a Markdown table."""

import ast
import importlib
import sys
from pathlib import Path

NOT_BENCHMARKS = ("__main__", "compilers", "harness", "language_server", "peers")


def main() -> None:
    files = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.py")) if file.stem not in NOT_BENCHMARKS}
    name, *arguments = sys.argv[1:] or [""]
    if name in files:
        importlib.import_module(f"{__package__}.{name}").main(arguments)
        return
    print("usage: scripts/benchmark NAME [--help]\n")
    for stem, file in files.items():
        summary = (ast.get_docstring(ast.parse(file.read_text())) or "").partition("\n")[0]
        print(f"  {stem:16}{summary}")
    sys.exit(0 if name in ("", "-h", "--help") else f"\nNo benchmark is called {name}.")


main()
