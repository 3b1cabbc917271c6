"""`rename`: show a rename as a diff, or write it."""

import sys
from typing import Annotated

import typer

from code_context import limits
from code_context.cli.options import AsJson, Project, chosen_project
from code_context.cli.output import ExitCode, emit, harmless, show_answer, show_json, styled, tell
from code_context.cli.queries import Symbol, answer_to
from code_context.settings import load_settings
from code_context.workspace.consents import consenting

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def rename(
    old: Symbol,
    new: Annotated[str, typer.Argument(help="The new name alone.")],
    project: Project = None,
    include: Annotated[
        list[str] | None, typer.Option("--include", help="A line to review, as path:line; a kind of them; or `file`.")
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Write it, after saving a checkpoint for undo.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rename a definition and its uses. Without --apply, only show the diff."""
    arguments = {"project_id": chosen_project(project), "symbol": old, "new_name": new, "include": include}
    question = {**arguments, "token_budget": limits.TOKEN_BUDGET}
    plan, text = answer_to("plan_rename", question)
    if plan["conflicts"]:
        show_answer(plan, text, as_json)
        raise typer.Exit(ExitCode.BAD_INPUT)
    if apply:
        with consenting(load_settings().home, plan["plan_id"]):
            show_answer(*answer_to("apply_rename", {**question, "plan_id": plan["plan_id"]}), as_json)
    elif as_json:
        show_json(plan)
    else:
        _show_patch(plan["patch"])
        tell(text)


def _show_patch(patch: str) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch.encode())  # `git apply` needs every byte as it is.
        return
    for line in patch.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        emit(styled(harmless(line), _COLOURS[line[0]]) if line[:1] in _COLOURS else harmless(line))
