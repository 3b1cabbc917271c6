"""Where each client keeps its MCP servers, instructions and hooks, and how it wants ours described."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from code_context.cli.api import Json
from code_context.platform.places import settings_folder
from code_context.platform.programs import find_program
from code_context.settings import PREFIX

ClientName = Literal["claude-code", "codex", "pi", "cursor", "vscode", "windsurf", "opencode", "cline", "gemini"]
Scope = Literal["user", "project"]

SERVER_NAME = "code-context"
TOKEN_VARIABLE = f"{PREFIX}TOKEN"
# VS Code does not read the environment for a header. It asks once, and keeps the answer in its secret storage.
TOKEN_PROMPT = {
    "type": "promptString",
    "id": "code-context-token",
    "description": f"The value of {TOKEN_VARIABLE}",
    "password": True,
}
# A first answer may wait for the index and then for the model, which is longer than these clients' defaults.
_TIMEOUT_SECONDS = 120


def _bearer(reference: str) -> Json:
    return {"headers": {"Authorization": f"Bearer {reference}"}}


@dataclass(frozen=True, slots=True, kw_only=True)
class Client:
    title: str
    program: str
    traces: Callable[[], list[Path]] = list  # Besides its own file's folder, these show that it is installed.
    user_files: Callable[[], list[Path]]  # The first that exists is used, or else the first.
    project_files: tuple[str, ...] = ()
    section: str = "mcpServers"
    url_key: str = "url"
    required: Json = field(default_factory=dict)
    preferred: Json = field(default_factory=dict)  # Written only where the user has not chosen otherwise.
    outdated: Json = field(default_factory=dict)  # What earlier releases preferred, which is taken out.
    bridge: Json = field(default_factory=dict)  # In place of `required`, for an entry that runs the stdio bridge.
    joins_command: bool = False  # Its `command` is one list, of the program and the arguments.
    token: Json | None  # How its file names the token. None if it takes only the token itself.
    headers_key: str = "headers"
    prompts_for_token: bool = False
    instruction_files: Callable[[], list[Path]] = list  # Chosen as `user_files` are. Its subagents get them too.
    instructions_header: str = ""
    hooks_file: Callable[[], Path] | None = None
    hook_events: dict[str, str] = field(default_factory=dict)  # The tools that each event is wanted for.
    trusts_hooks_by_digest: bool = False
    next_step: str
    project_step: str = ""

    def files(self, scope: Scope, root: Path) -> list[Path]:
        return self.user_files() if scope == "user" else [root / name for name in self.project_files]

    def is_installed(self) -> bool:
        folders = {path.parent for path in self.user_files()} - {Path.home()}
        return bool(find_program(self.program)) or any(map(os.path.exists, (*folders, *self.traces())))

    def over_http(self, url: str, credentials: Json) -> Json:
        return {**self.required, self.url_key: url, **credentials}

    def over_stdio(self, command: Sequence[str]) -> Json:
        program = {"command": list(command)} if self.joins_command else {"command": command[0], "args": [*command[1:]]}
        return {**self.bridge, **program}

    def credentials(self, token: str | None, *, spelt_out: bool) -> Json:
        if token is None:
            return {}
        if spelt_out or self.token is None:
            return {self.headers_key: {"Authorization": f"Bearer {token}"}}
        return self.token


def first_existing(paths: Sequence[Path]) -> Path:
    return next((each for each in paths if os.path.exists(each)), paths[0])


def _folder(variable: str, default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _vscode_folder() -> Path:
    return settings_folder() / "Code/User"


def _cline_files() -> list[Path]:
    if chosen := os.environ.get("CLINE_MCP_SETTINGS_PATH"):
        return [Path(chosen)]
    # Older releases of the extension keep a file of their own.
    folders = _folder("CLINE_DIR", ".cline") / "data", _vscode_folder() / "globalStorage/saoudrizwan.claude-dev"
    return [folder / "settings/cline_mcp_settings.json" for folder in folders]


def _claude_folder() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", ".claude")


def _codex_folder() -> Path:
    # As Codex spells it, since the trust in a hook is kept under its file's path.
    folder = _folder("CODEX_HOME", ".codex")
    return folder.resolve() if os.environ.get("CODEX_HOME") else folder


def _codex_instructions() -> list[Path]:
    override = _codex_folder() / "AGENTS.override.md"
    return [override if os.path.isfile(override) and override.stat().st_size else _codex_folder() / "AGENTS.md"]


def _pi_folder() -> Path:
    return _folder("PI_CODING_AGENT_DIR", ".pi/agent")


def _opencode_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config") / "opencode"


_OPENCODE_FILES = ("opencode.json", "opencode.jsonc")

CLIENTS: dict[ClientName, Client] = {
    "claude-code": Client(
        title="Claude Code",
        program="claude",
        traces=lambda: [_claude_folder(), Path.home() / ".claude.json"],
        user_files=lambda: [_folder("CLAUDE_CONFIG_DIR") / ".claude.json"],
        project_files=(".mcp.json",),
        required={"type": "http"},
        # Otherwise the model sees the tools' names alone, and has to search for one before it can call it.
        preferred={"alwaysLoad": True},
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        bridge={"type": "stdio"},
        instruction_files=lambda: [_claude_folder() / "CLAUDE.md"],
        hooks_file=lambda: _claude_folder() / "settings.json",
        # A command line that edits a file and then runs failing tests counts as a failure.
        hook_events={"PostToolUse": "Bash|Edit|MultiEdit|Write", "PostToolUseFailure": "Bash"},
        next_step="Start a new session; /mcp shows the connection.",
        project_step="Approve the project's server when asked.",
    ),
    "codex": Client(
        title="Codex",
        program="codex",
        user_files=lambda: [_codex_folder() / "config.toml"],
        project_files=(".codex/config.toml",),
        section="mcp_servers",
        # A deferred tool is one that the model has to search for.
        preferred={"omit_tools_from": ["deferred"]},
        outdated={"tool_timeout_sec": 120},  # Its own default is longer.
        # Otherwise it asks the model before the bridge has started the daemon, and offers none of the tools.
        bridge={"required": True, "startup_timeout_sec": _TIMEOUT_SECONDS},
        instruction_files=_codex_instructions,
        hooks_file=lambda: _codex_folder() / "hooks.json",
        hook_events={"PostToolUse": "Bash|apply_patch"},
        trusts_hooks_by_digest=True,
        token={"bearer_token_env_var": TOKEN_VARIABLE},
        headers_key="http_headers",
        next_step="Start a new session; /mcp shows the tools.",
        project_step="It reads this file once you trust the project.",
    ),
    "pi": Client(
        title="Pi",
        program="pi",
        user_files=lambda: [_pi_folder() / "mcp.json"],
        instruction_files=lambda: [_pi_folder() / "AGENTS.md", _pi_folder() / "CLAUDE.md"],
        project_files=(".pi/mcp.json",),
        # Otherwise only scripts can reach the tools.
        preferred={"exposure": "direct"},
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        next_step="Run /reload, or start a new session.",
        project_step="It reads this file once you trust the project.",
    ),
    "cursor": Client(
        title="Cursor",
        program="cursor",
        user_files=lambda: [Path.home() / ".cursor/mcp.json"],
        project_files=(".cursor/mcp.json",),
        token=_bearer(f"${{env:{TOKEN_VARIABLE}}}"),
        next_step="Restart it, and check that the server is switched on in its MCP settings.",
    ),
    "vscode": Client(
        title="VS Code",
        program="code",
        user_files=lambda: [_vscode_folder() / "mcp.json"],
        project_files=(".vscode/mcp.json",),
        section="servers",
        required={"type": "http"},
        token=_bearer(f"${{input:{TOKEN_PROMPT['id']}}}"),
        prompts_for_token=True,
        bridge={"type": "stdio"},
        instruction_files=lambda: [_vscode_folder() / "prompts/code-context.instructions.md"],
        instructions_header="---\napplyTo: '**'\n---\n",
        next_step="Start the server from `MCP: List Servers`.",
    ),
    "windsurf": Client(
        title="Windsurf",
        program="windsurf",
        user_files=lambda: [Path.home() / ".codeium/windsurf/mcp_config.json"],
        url_key="serverUrl",
        instruction_files=lambda: [Path.home() / ".codeium/windsurf/memories/global_rules.md"],
        token=_bearer(f"${{env:{TOKEN_VARIABLE}}}"),
        next_step="Refresh the MCP servers in Cascade.",
    ),
    "opencode": Client(
        title="OpenCode",
        program="opencode",
        user_files=lambda: [_opencode_folder() / name for name in _OPENCODE_FILES],
        # It reads Claude Code's file if it has none, so a new one would hide the user's instructions.
        instruction_files=lambda: [_opencode_folder() / "AGENTS.md", Path.home() / ".claude/CLAUDE.md"],
        bridge={"type": "local"},
        joins_command=True,
        project_files=_OPENCODE_FILES,
        section="mcp",
        required={"type": "remote", "oauth": False},
        preferred={"timeout": _TIMEOUT_SECONDS * 1000},
        token=_bearer(f"{{env:{TOKEN_VARIABLE}}}"),
        next_step="Start a new session; `opencode mcp list` shows the connection.",
    ),
    "cline": Client(
        title="Cline",
        program="cline",
        user_files=_cline_files,
        traces=lambda: [_folder("CLINE_DIR", ".cline")],
        required={"type": "streamableHttp"},
        bridge={"type": "stdio"},
        instruction_files=lambda: [Path.home() / "Documents/Cline/Rules/code-context.md"],
        preferred={"timeout": _TIMEOUT_SECONDS},
        # Its extension expands `${env:NAME}`, but its command line, which reads the same file, does not.
        token=None,
        next_step="Its MCP Servers panel shows the connection.",
    ),
    "gemini": Client(
        title="Gemini CLI",
        program="gemini",
        user_files=lambda: [_folder("GEMINI_CLI_HOME") / ".gemini/settings.json"],
        project_files=(".gemini/settings.json",),
        url_key="httpUrl",
        instruction_files=lambda: [_folder("GEMINI_CLI_HOME") / ".gemini/GEMINI.md"],
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        next_step="Start a new session in a folder that it trusts; /mcp shows the tools.",
    ),
}
