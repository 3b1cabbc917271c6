"""Show what a command is about to change, ask once, and go on past whatever cannot be done."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import typer

from code_context.cli.output import ExitCode, show, tell
from code_context.errors import InvalidArgument


class SetupStep(NamedTuple):
    subject: str
    text: str
    run: Callable[[], object]


@dataclass(slots=True)
class Steps:
    remedy: str  # For any file that has to be left alone.
    each: list[SetupStep] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, subject: str, text: str, run: Callable[[], object]) -> None:
        self.each.append(SetupStep(subject, text, run))

    def left_alone(self, error: InvalidArgument) -> None:
        self.problems.append(f"{error} {self.remedy}")

    def confirm(self, *, yes: bool) -> None:
        width = max(len(step.subject) for step in self.each)
        subjects = ["", *(step.subject for step in self.each)]
        show("This will change:")
        for previous, step in zip(subjects, self.each, strict=False):
            show(f"  {step.subject if step.subject != previous else '':{width}}  {step.text}")
        if yes:
            return
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            tell("")
            raise InvalidArgument("Nobody answered, so nothing was changed. In a script, give --yes.")
        if answer.strip().lower() not in ("y", "yes"):
            show("Nothing was changed.")
            raise typer.Exit(ExitCode.REFUSED)

    def run(self) -> None:
        for step in self.each:
            try:
                step.run()
            except InvalidArgument as error:
                self.left_alone(error)

    def finish(self) -> None:
        for problem in dict.fromkeys(self.problems):
            tell(problem)
        if self.problems:
            raise typer.Exit(ExitCode.BAD_INPUT)


def from_home(path: Path | str) -> str:
    home = Path.home()
    return f"~/{Path(path).relative_to(home).as_posix()}" if Path(path).is_relative_to(home) else str(path)
