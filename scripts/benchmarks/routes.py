"""The routes found in a Django or FastAPI application, beside the list that the framework itself gives."""

import argparse
import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

from code_context.analysis.routes import routes
from scripts.benchmarks.harness import heading, row, scratch
from tests.support import Engine

# Each prints [method, path, the handler's name] for the routes whose handlers are the application's own.
_DJANGO = """
import inspect, json, os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = sys.argv[1]
import django, django.urls
django.setup()

def walk(patterns, prefix):
    for each in patterns:
        path = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if hasattr(each, "url_patterns"):
            yield from walk(each.url_patterns, path)
            continue
        view = inspect.unwrap(getattr(each.callback, "view_class", each.callback))
        if sys.modules[view.__module__].__file__.startswith(os.getcwd()):
            yield "ANY", path, view.__name__

print(json.dumps(list(walk(django.urls.get_resolver().url_patterns, "/"))))
"""
_FASTAPI = """
import json, pkgutil, sys
paths = pkgutil.resolve_name(sys.argv[1]).openapi()["paths"]
print(json.dumps([[method.upper(), path, it["summary"]] for path in paths for method, it in paths[path].items()]))
"""


def comparable(method: str, path: str, handler: str) -> tuple[str, str, str]:
    """OpenAPI gives a handler's name as a title."""
    return method, path, re.sub(r"[\W_]", "", handler).lower()


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="the repository; its application is imported, so trust it")
    parser.add_argument("--folder", default=".", help="where in it the application is run")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has its dependencies")
    application = parser.add_mutually_exclusive_group(required=True)
    application.add_argument("--django", metavar="SETTINGS_MODULE")
    application.add_argument("--fastapi", metavar="MODULE:APP")
    options = parser.parse_args(arguments)

    framework, program = ("Django", _DJANGO) if options.django else ("FastAPI", _FASTAPI)
    command = [options.python, "-B", "-c", program, options.django or options.fastapi]
    printed = subprocess.run(command, cwd=options.tree / options.folder, stdout=subprocess.PIPE, check=True).stdout
    real = {comparable(*each) for each in json.loads(printed)}
    with scratch() as home, contextlib.closing(Engine(home)) as engine:
        project = engine.add(options.tree.resolve())
        while engine.index_project(project).state == "indexing":
            pass
        with engine.call.open(project) as snapshot:
            ours = [it for it in routes(snapshot) if it.framework == framework]
            found = {comparable(it.method, it.path, it.handler.name if it.handler else "") for it in ours}

    heading("Application", "The framework's routes", "Found", "Precision", "Recall")
    right = len(found & real)
    row(options.tree.name, len(real), len(found), f"{right / len(found):.3f}", f"{right / len(real):.3f}")
    for label, differing in (("missed", real - found), ("not the framework's", found - real)):
        for each in sorted(differing):
            print(f"{label}:", *each)
