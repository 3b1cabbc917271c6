"""What a client's hook asks after an agent's edit or shell command. No profile lists it."""

import contextlib
import os
import re
import threading
import time
from pathlib import Path
from typing import Any

from code_context import cancellation
from code_context.errors import CodeContextError
from code_context.hints import edits, greps, shell
from code_context.hints.untold import Listener
from code_context.hints.wording import worded
from code_context.indexing.project import Project
from code_context.tools.call import Call
from code_context.tools.declare import tool
from code_context.tools.replies import Result

# The hook has hung up long before. What is found meanwhile waits for the agent's next hook.
_PATIENCE_SECONDS = 10
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Update|Delete) File: (.+?)\s*$", re.MULTILINE)
_AFTER_AN_EDIT = 'analyze_impact since="HEAD" lists all.'


class Hint(Result):
    text: str = ""

    def render(self) -> str:
        return self.text


@tool()
def hook(call: Call, event: dict[str, Any]) -> Hint:
    """`event` is as Claude Code and Codex give it to a hook after a tool."""
    folder, command = Path(_text_at(event, "cwd")), _text_at(event, "tool_input", "command")
    is_shell = event.get("tool_name") == "Bash"
    searches = shell.greps_in(command, folder) if is_shell else []
    named = [_text_at(event, "tool_input", "file_path"), *_PATCHED_FILE.findall(command)[:1]]
    folder = shell.folder_of(command, folder) if is_shell else folder
    places = [*(folder / each for each in named if each), *(each.places[0] for each in searches), folder]
    if not (project := next(filter(None, (_indexed_project(call, each) for each in places)), None)):
        return Hint()
    project.parsers.expect_edit()
    untold = call.services.untold
    listener = project.id, f"{_text_at(event, 'session_id')} {_text_at(event, 'agent_id')}"[:200]
    may_have_edited = not is_shell or shell.may_edit(command)
    if not ((searches or may_have_edited or untold.of(listener)) and _catch_up(call, project, listener)):
        return Hint()
    with project.snapshot(0) as snapshot:
        casualties = untold.of(listener)
        text = worded(edits.broken_uses(snapshot.index, casualties), _AFTER_AN_EDIT) if casualties else ""
        cancellation.check()
        untold.drop(listener, casualties)
        if text:
            return Hint(text=text)
        output = _text_at(event, "tool_response", "stdout") or _text_at(event, "tool_response")
        output = output or _text_at(event, "error")
        facts = [fact for each in searches[:3] for fact in greps.facts_about(snapshot.index, each, output)]
        return Hint(text=worded(facts, "find_references lists all."))


def _indexed_project(call: Call, path: Path) -> Project | None:
    """Nothing is registered, and no first index is started."""
    with contextlib.suppress(CodeContextError):
        existing = next((each for each in (path, *path.parents) if os.path.lexists(each)), path)
        project = call.projects.find(str(existing), register=False) if path.is_absolute() else None
        if project and project.started and project.database.complete:
            return project
    return None


def _catch_up(call: Call, project: Project, listener: Listener) -> bool:
    """Bring the index up to date, and note the definitions that this changes. Return whether it is up to date."""
    database, out_of_patience = project.database, threading.Event()
    timer = threading.Timer(_PATIENCE_SECONDS, out_of_patience.set)
    timer.daemon = True
    timer.start()
    try:
        # Once the index has moved on, what the edit changed cannot be learnt again. So a hang-up does not end this.
        with cancellation.ended_by(out_of_patience), database.reading_past_writes(), database.snapshot() as before:
            call.projects.activate(project)
            if project.wait(project.refresh(), time.monotonic() + _PATIENCE_SECONDS) or not project.ready:
                return False
            with project.snapshot(0) as after:
                if after.index.epoch == before.epoch and after.index.generation != before.generation:
                    call.services.untold.add(listener, edits.casualties_between(before, after.index))
            return True
    finally:
        timer.cancel()


def _text_at(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
