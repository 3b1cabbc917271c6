"""Several projects side by side, with `«»` around each use that is expected in them."""

import re

from tests.support import split_files

LIBRARY = """
    #- pyproject.toml
    [project]
    name = "Tax_Kit"
    version = "2.1.0"
    #- src/taxes/__init__.py
    from .rates import Table, rate
    #- src/taxes/rates.py
    def rate(region):
        return _base(region)

    def _base(region):
        return 1

    class Table:
        def lookup_rate(self, region): ...
"""


def shop(requirement="tax-kit>=2"):
    return f"""
    #- pyproject.toml
    [project]
    name = "shop"
    dependencies = ["{requirement}"]
    #- shop/cart.py
    from taxes import «rate»
    def total():
        return «rate»("EU")
    """


def add(engine, root, text):
    """Return the project's id, and the places of its marked lines."""
    files = split_files(text)
    project = engine.add(root, {path: re.sub("[«»]", "", body) for path, body in files.items()})
    lines = ((path, *each) for path, body in files.items() for each in enumerate(body.split("\n"), 1))
    return project, {(project, path, number) for path, number, line in lines if "«" in line}


def places(rows, certainty=None, besides=""):
    kept = (it for it in rows if it.project_id != besides and (not certainty or it.certainty == certainty))
    return {(it.project_id, it.path, it.line) for it in kept}


def counts(reply):
    return {it.project_id: (it.resolved, it.possible) for it in reply.other_projects}
