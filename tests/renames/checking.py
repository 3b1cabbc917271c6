"""Several files in one string, with each expected change marked as `«before|after»`."""

import re

from code_context.workspace.trust import declared_in
from tests.support import git, split_files

_CHANGE = re.compile(r"«(.*?)\|(.*?)»")


def sides(text):
    files = split_files(text)
    return [{path: _CHANGE.sub(side, body).encode() for path, body in files.items()} for side in (r"\1", r"\2")]


def contents(root):
    files = (it for it in root.rglob("*") if it.is_file() and ".git" not in it.parts)
    return {it.relative_to(root).as_posix(): it.read_bytes() for it in files}


def trust(engine, root):
    engine.services.workspace.trust.pin(root, declared_in(root))


def git_apply(root, patch):
    file = root.parent / "rename.patch"
    file.write_bytes(patch.encode())
    git(root, "apply", file)


def check_rename(engine, root, symbol, new_name, text, **arguments):
    """There by `git apply`, and back by `apply_rename`."""
    before, after = sides(text)
    project = engine.add(root, before)
    plan = engine.plan_rename(project, symbol, new_name, **arguments)
    assert plan.conflicts == []
    assert contents(root) == before
    git_apply(root, plan.patch)
    assert contents(root) == after
    trust(engine, root)
    place, old_name = plan.definition, plan.definition.qualified_name.rpartition(".")[2]
    engine.apply_rename(project, f"{place.path}:{place.line}:{plan.new_name}", old_name, **arguments)
    assert contents(root) == before
    return plan


def conflicts(engine, root, symbol, new_name, files):
    plan = engine.plan_rename(engine.add(root, files), symbol, new_name)
    assert bool(plan.conflicts) != bool(plan.patch and plan.edits and plan.plan_id)
    return [(it.kind, f"{it.path}:{it.line}") for it in plan.conflicts]


def reviewed(plan):
    return [(it.kind, f"{it.path}:{it.line}") for it in plan.review]
