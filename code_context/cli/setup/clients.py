"""Where each client keeps its MCP servers, and how it wants ours described."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from code_context.cli.api import Json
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
    user_files: Callable[[], list[Path]]  # The first that exists is used, or else the first.
    project_files: tuple[str, ...] = ()
    section: str = "mcpServers"
    url_key: str = "url"
    required: Json = field(default_factory=dict)
    preferred: Json = field(default_factory=dict)  # Written only where the user has not chosen otherwise.
    token: Json | None  # How its file names the token. None if it takes only the token itself.
    headers_key: str = "headers"
    prompts_for_token: bool = False
    next_step: str
    project_step: str = ""

    def files(self, scope: Scope, root: Path) -> list[Path]:
        return self.user_files() if scope == "user" else [root / name for name in self.project_files]

    def credentials(self, token: str | None, *, spelt_out: bool) -> Json:
        if token is None:
            return {}
        if spelt_out or self.token is None:
            return {self.headers_key: {"Authorization": f"Bearer {token}"}}
        return self.token


def _folder(variable: str, default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def _vscode_folder() -> Path:
    applications = {
        "darwin": Path.home() / "Library/Application Support",
        "win32": _folder("APPDATA", "AppData/Roaming"),
    }
    return applications.get(sys.platform, _folder("XDG_CONFIG_HOME", ".config")) / "Code/User"


def _cline_files() -> list[Path]:
    if chosen := os.environ.get("CLINE_MCP_SETTINGS_PATH"):
        return [Path(chosen)]
    # Older releases of the extension keep a file of their own.
    folders = _folder("CLINE_DIR", ".cline") / "data", _vscode_folder() / "globalStorage/saoudrizwan.claude-dev"
    return [folder / "settings/cline_mcp_settings.json" for folder in folders]


_OPENCODE_FILES = ("opencode.json", "opencode.jsonc")

CLIENTS: dict[ClientName, Client] = {
    "claude-code": Client(
        title="Claude Code",
        user_files=lambda: [_folder("CLAUDE_CONFIG_DIR") / ".claude.json"],
        project_files=(".mcp.json",),
        required={"type": "http"},
        # Otherwise the model sees the tools' names alone, and has to search for one before it can call it.
        preferred={"alwaysLoad": True},
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        next_step="Start a new session; /mcp shows the connection.",
        project_step="Approve the project's server when asked.",
    ),
    "codex": Client(
        title="Codex",
        user_files=lambda: [_folder("CODEX_HOME", ".codex") / "config.toml"],
        project_files=(".codex/config.toml",),
        section="mcp_servers",
        # A deferred tool is one that the model has to search for.
        preferred={"tool_timeout_sec": _TIMEOUT_SECONDS, "omit_tools_from": ["deferred"]},
        token={"bearer_token_env_var": TOKEN_VARIABLE},
        headers_key="http_headers",
        next_step="Start a new session; /mcp shows the tools.",
        project_step="It reads this file once you trust the project.",
    ),
    "pi": Client(
        title="Pi",
        user_files=lambda: [_folder("PI_CODING_AGENT_DIR", ".pi/agent") / "mcp.json"],
        project_files=(".pi/mcp.json",),
        # Otherwise only scripts can reach the tools.
        preferred={"exposure": "direct"},
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        next_step="Run /reload, or start a new session.",
        project_step="It reads this file once you trust the project.",
    ),
    "cursor": Client(
        title="Cursor",
        user_files=lambda: [Path.home() / ".cursor/mcp.json"],
        project_files=(".cursor/mcp.json",),
        token=_bearer(f"${{env:{TOKEN_VARIABLE}}}"),
        next_step="Restart it, and check that the server is switched on in its MCP settings.",
    ),
    "vscode": Client(
        title="VS Code",
        user_files=lambda: [_vscode_folder() / "mcp.json"],
        project_files=(".vscode/mcp.json",),
        section="servers",
        required={"type": "http"},
        token=_bearer(f"${{input:{TOKEN_PROMPT['id']}}}"),
        prompts_for_token=True,
        next_step="Start the server from `MCP: List Servers`.",
    ),
    "windsurf": Client(
        title="Windsurf",
        user_files=lambda: [Path.home() / ".codeium/windsurf/mcp_config.json"],
        url_key="serverUrl",
        token=_bearer(f"${{env:{TOKEN_VARIABLE}}}"),
        next_step="Refresh the MCP servers in Cascade.",
    ),
    "opencode": Client(
        title="OpenCode",
        user_files=lambda: [_folder("XDG_CONFIG_HOME", ".config") / "opencode" / name for name in _OPENCODE_FILES],
        project_files=_OPENCODE_FILES,
        section="mcp",
        required={"type": "remote", "oauth": False},
        preferred={"timeout": _TIMEOUT_SECONDS * 1000},
        token=_bearer(f"{{env:{TOKEN_VARIABLE}}}"),
        next_step="Start a new session; `opencode mcp list` shows the connection.",
    ),
    "cline": Client(
        title="Cline",
        user_files=_cline_files,
        required={"type": "streamableHttp"},
        preferred={"timeout": _TIMEOUT_SECONDS},
        # Its extension expands `${env:NAME}`, but its command line, which reads the same file, does not.
        token=None,
        next_step="Its MCP Servers panel shows the connection.",
    ),
    "gemini": Client(
        title="Gemini CLI",
        user_files=lambda: [_folder("GEMINI_CLI_HOME") / ".gemini/settings.json"],
        project_files=(".gemini/settings.json",),
        url_key="httpUrl",
        token=_bearer(f"${{{TOKEN_VARIABLE}}}"),
        next_step="Start a new session in a folder that it trusts; /mcp shows the tools.",
    ),
}
