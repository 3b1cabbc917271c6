"""What `setup` puts into a client's files. Each part can be put in any number of times, and taken out again."""

import hashlib
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from code_context.cli.api import Json
from code_context.cli.setup.clients import Client
from code_context.cli.setup.entries import add_entry, entry_in, remove_entry, restore_entry
from code_context.cli.setup.files import ConfigFile, TextFile

PartName = Literal["entry", "instructions", "hooks", "trust in the hook"]

# A project's PYTHONPATH and its files stay off the import path.
PYTHON = (sys.executable, "-EPm")
HOOK_MODULE = "code_context.cli.hook"
# Only for a machine that hangs. The hook keeps a far shorter limit by itself.
_HOOK_TIMEOUT_SECONDS = 30

_BEGIN, _END = "<!-- code-context:begin -->", "<!-- code-context:end -->"
_BLOCK = re.compile(rf"{_BEGIN}.*?{_END}", re.DOTALL)
INSTRUCTIONS = f"""\
{_BEGIN}
## Finding code
Use the `code-context` MCP tools before grep or reading whole files. Pass the repository's full path as `project_id`.
- A behaviour, a bug report or a traceback: `search_code`. A known name, a library's too: `find_symbol`.
  Starting a task: `get_context`.
- Before renaming, removing or changing a signature: `find_references`. It accounts for every line that grep would show.
- After editing: `analyze_impact` with `since="HEAD"` lists what is left to change, and the tests to run.
{_END}"""


@dataclass(frozen=True, slots=True)
class EntryPart:
    client: Client
    connection: Json

    def put_in(self, file: ConfigFile) -> None:
        add_entry(file, self.client, self.connection)

    def take_out(self, file: ConfigFile, before: ConfigFile) -> None:
        section = self.client.section
        if (earlier := entry_in(before, self.client)) is not None:
            restore_entry(file, self.client, earlier)
            return
        remove_entry(file, self.client, keep_section=True)
        if section not in before.data:
            file.drop_if_empty(section)


@dataclass(frozen=True, slots=True)
class InstructionsPart:
    client: Client

    def put_in(self, file: TextFile) -> None:
        if has_instructions(file):
            file.text = _BLOCK.sub(lambda _: INSTRUCTIONS, file.text, count=1)
        elif file.text:
            file.text += ("\n" if file.text.endswith("\n") else "\n\n") + f"{INSTRUCTIONS}\n"
        else:
            file.text = f"{self.client.instructions_header}{INSTRUCTIONS}\n"

    def take_out(self, file: TextFile, before: TextFile) -> None:
        if not has_instructions(file):
            return
        above, below = _BLOCK.split(file.text, maxsplit=1)
        below = re.sub(r"\A\r?\n", "", below)
        if not below and above == self.client.instructions_header:
            above = ""
        file.text = (above.removesuffix("\n") if above.endswith("\n\n") else above) + below


def has_instructions(file: TextFile) -> bool:
    if "\0" in file.text:
        raise file.unusable("is not saved as UTF-8")
    found = _BLOCK.findall(file.text)
    if not file.text.count(_BEGIN) == file.text.count(_END) == len(found):
        raise file.unusable(f"has only one of the lines {_BEGIN} and {_END}")
    return bool(found)


@dataclass(frozen=True, slots=True)
class HooksPart:
    client: Client
    command: str

    def put_in(self, file: ConfigFile) -> None:
        for event, matcher in self.client.hook_events.items():
            if found := our_hook(file, event):
                group, position = found
                file.put("hooks", event, group, "hooks", position, "command", value=self.command)
            else:
                ours = {"matcher": matcher, "hooks": [_handler(self.command)]}
                file.put("hooks", event, len(_items(file, "hooks", event)), value=ours)

    def take_out(self, file: ConfigFile, before: ConfigFile) -> None:
        for event in self.client.hook_events:
            while found := our_hook(file, event):
                group, position = found
                is_alone = len(_items(file, "hooks", event, group, "hooks")) == 1
                file.drop("hooks", event, group, *(() if is_alone else ("hooks", position)))
            if before.get("hooks", event) is None:
                file.drop_if_empty("hooks", event)
        if "hooks" not in before.data:
            file.drop_if_empty("hooks")


def our_hook(file: ConfigFile, event: str) -> tuple[int, int] | None:
    """The positions of its group and of itself."""
    for group in range(len(_items(file, "hooks", event))):
        for position in range(len(_items(file, "hooks", event, group, "hooks"))):
            if HOOK_MODULE in str(file.get("hooks", event, group, "hooks", position, "command")):
                return group, position
    return None


@dataclass(frozen=True, slots=True)
class TrustPart:
    """Codex runs a hook only if its configuration has the hook's digest, under the hook's file and position."""

    hooks: ConfigFile  # With our hook in it.

    def is_in(self, file: ConfigFile) -> bool:
        found = our_hook(self.hooks, "PostToolUse")
        return bool(found and file.get("hooks", "state", self._key(found), "trusted_hash") == self._digest(*found))

    def put_in(self, file: ConfigFile) -> None:
        if found := our_hook(self.hooks, "PostToolUse"):
            file.put("hooks", "state", self._key(found), "trusted_hash", value=self._digest(*found))

    def take_out(self, file: ConfigFile, before: ConfigFile) -> None:
        if not (found := our_hook(self.hooks, "PostToolUse")):
            return
        states = dict(file.get("hooks", "state") or {})
        ours = [key for key, it in states.items() if it == {"trusted_hash": self._digest(*found)}]
        # The user's later hooks are about to move up, and their trust moves with them.
        moves = {old: new for old, new in self._moves(*found).items() if old in states and old not in ours}
        for key in states.keys() & {self._key(found), *ours, *moves}:
            file.drop("hooks", "state", key)
        for old, new in moves.items():
            file.put("hooks", "state", new, value=states[old])

    def _moves(self, group: int, position: int) -> dict[str, str]:
        groups = range(len(_items(self.hooks, "hooks", "PostToolUse")))
        places = [(g, p) for g in groups for p in range(len(_items(self.hooks, "hooks", "PostToolUse", g, "hooks")))]
        if sum(g == group for g, _ in places) > 1:
            return {self._key((g, p)): self._key((g, p - 1)) for g, p in places if g == group and p > position}
        return {self._key((g, p)): self._key((g - 1, p)) for g, p in places if g > group}

    def _key(self, place: Sequence[int]) -> str:
        return f"{self.hooks.path}:post_tool_use:{place[0]}:{place[1]}"

    def _digest(self, group: int, position: int) -> str:
        matcher = self.hooks.get("hooks", "PostToolUse", group, "matcher")
        handler = {"async": False, **self.hooks.get("hooks", "PostToolUse", group, "hooks", position)}
        identity = {"event_name": "post_tool_use", "matcher": matcher, "hooks": [handler]}
        spelt = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return f"sha256:{hashlib.sha256(spelt.encode(errors='replace')).hexdigest()}"


def bridge_command(home: Path, profile: str) -> list[str]:
    return [*PYTHON, "code_context", "stdio", "--home", str(home), "--profile", profile]


def _handler(command: str) -> Json:
    return {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}


def _items(file: ConfigFile, *keys: str | int) -> list[object]:
    return found if isinstance(found := file.get(*keys), list) else []
