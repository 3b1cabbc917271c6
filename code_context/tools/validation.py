"""`run_validation`: one of the project's own build, test or lint commands."""

import contextlib
import shlex
import time
from typing import Annotated

from pydantic import Field

from code_context import limits
from code_context.errors import CodeContextError, Conflict, NotFound
from code_context.sources.config import FILE_NAME
from code_context.sources.secrets.masking import masked_words
from code_context.tools.arguments import DEFAULT_TOKEN_BUDGET, Name, ProjectId, TokenBudget
from code_context.tools.call import Call
from code_context.tools.chunk_ids import chunk_id
from code_context.tools.declare import tool
from code_context.tools.replies import CHARACTERS_PER_TOKEN, Record, Result, clip
from code_context.workspace.commands import run_command
from code_context.workspace.failures import places_in
from code_context.workspace.stores.trust import LastRun
from code_context.workspace.trust import trusted_pin

_FAILURES_SHOWN = 15


class Failure(Record):
    path: str
    line: int
    symbol: str | None
    chunk_id: str | None

    def render(self) -> str:
        return f"  {self.path}:{self.line}" + (f" {self.symbol}  {self.chunk_id}" if self.symbol else "")


class Validation(Result):
    name: str
    command: list[str]
    passed: bool
    exit_code: int | None
    timed_out: bool
    seconds: float
    failures: list[Failure]
    output: str = ""
    omitted_lines: int = 0

    def body(self) -> list[str]:
        ending = "TIMED OUT and was stopped" if self.timed_out else f"FAILED with exit code {self.exit_code}"
        verdict = "passed" if self.passed else ending
        lines = [f"{self.name} {verdict} after {self.seconds:g} s: {clip(shlex.join(self.command), 100)}"]
        if self.failures:
            lines += ["failures point to:", *(each.render() for each in self.failures[:_FAILURES_SHOWN])]
        if len(self.failures) > _FAILURES_SHOWN:
            lines.append(f"  and {len(self.failures) - _FAILURES_SHOWN} more")
        return [*lines, "output:", self.output] if self.output else lines


@tool("destroys")
def run_validation(
    call: Call,
    project_id: ProjectId,
    name: Annotated[Name, Field(description=f"From [commands] in {FILE_NAME}")],
    token_budget: TokenBudget = DEFAULT_TOKEN_BUDGET,
) -> Validation:
    """Run the project's build, test or lint command, and map its failures to symbols. Needs the user's `trust`."""
    workspace, root, name = call.services.workspace, call.projects.find(project_id).root, name.strip()
    pin = trusted_pin(workspace.trust, root)
    if name not in pin.commands:
        remedy = (
            f"Choose from {', '.join(pin.commands)}." if pin.commands else 'Add one, such as test = ["make", "test"].'
        )
        raise NotFound(f"[commands] in {FILE_NAME} has no {name[:200]!r}. {remedy}")
    with workspace.occupying(root, f"The command {name}"):
        run = run_command(pin.commands[name], root, pin.timeout, call.report, call.abandoned)
        if run.exit_code is None and call.abandoned.is_set():
            raise Conflict(f"{name} was stopped, since its client no longer waited. Run it again.")
        passed = run.exit_code == 0
        workspace.trust.record_run(root, name, LastRun(time.time(), passed))
    result = Validation(
        name=name,
        command=masked_words(pin.commands[name]),
        passed=passed,
        exit_code=run.exit_code,
        timed_out=run.exit_code is None,
        seconds=round(run.seconds, 1),
        failures=[],
    )
    # Trouble with the index must neither lose the output nor have the command run again.
    with contextlib.suppress(CodeContextError):
        result.failures = [] if passed else _failures(call, project_id, run.transcript.failures)
    room = token_budget * CHARACTERS_PER_TOKEN - len("\n".join([*result.body(), "output:", "", ""]))
    result.output, result.omitted_lines = run.transcript.excerpt(room, passed=passed)
    return result


def _failures(call: Call, project_id: str, lines: list[str]) -> list[Failure]:
    with call.open(project_id) as snapshot:
        return [
            Failure(
                path=path,
                line=line,
                symbol=symbol.qualified_name if symbol else None,
                chunk_id=chunk_id(snapshot.project.id, symbol.key) if symbol else None,
            )
            for path, line, symbol in places_in(snapshot, lines)[: limits.PAGE_ITEMS]
        ]
