"""Our entry in a client's file. What the user added to it, such as approved tools, outlives a new install."""

from pathlib import Path

from code_context.cli.api import MCP_ROUTES, Json, Profile
from code_context.cli.setup.clients import SERVER_NAME, TOKEN_PROMPT, Client
from code_context.cli.setup.files import ConfigFile

# Any of these that we do not write would send the client elsewhere, or with another token.
_BRIDGE_KEYS = ("env", "environment", "env_vars", "cwd")
_CONNECTION_KEYS = (
    *("type", "transport", "url", "httpUrl", "serverUrl", "command", "args", "bearer_token_env_var"),
    *_BRIDGE_KEYS,
)
_SWITCHED_OFF = {"enabled": False, "disabled": True}


def entry_in(file: ConfigFile, client: Client) -> Json | None:
    entry = file.get(client.section, SERVER_NAME)
    return entry if isinstance(entry, dict) else None


def credentials_in(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if "header" in key.lower() or "token" in key}


def is_switched_off(entry: Json) -> bool:
    return any(entry.get(key) is value for key, value in _SWITCHED_OFF.items())


def add_entry(file: ConfigFile, client: Client, connection: Json) -> None:
    """`connection` comes from the client's `over_http` or `over_stdio`."""
    place = (client.section, SERVER_NAME)
    if (entry := entry_in(file, client)) is None:
        file.put(*place, value=connection | client.preferred)
    else:
        for key, value in (connection | {key: it for key, it in client.preferred.items() if key not in entry}).items():
            if key == client.headers_key:
                file.put(*place, key, "Authorization", value=value["Authorization"])
            else:
                file.put(*place, key, value=value)
        _drop_stale(file, client, entry, connection)
    prompts = client.prompts_for_token and credentials_in(connection) == client.token
    if prompts:
        _add_prompt(file)
    elif client.prompts_for_token:
        _drop_prompt(file)


def remove_entry(file: ConfigFile, client: Client, *, keep_section: bool = False) -> None:
    if file.get(client.section, SERVER_NAME) is None:
        return
    if client.prompts_for_token:
        _drop_prompt(file)
    file.drop(client.section, SERVER_NAME)
    # Alone, the section stays: some clients refuse a file without it.
    if len(file.data) > 1 and not keep_section:
        file.drop_if_empty(client.section)


def restore_entry(file: ConfigFile, client: Client, earlier: Json) -> None:
    """Undo what `add_entry` did to an entry that was there before it."""
    if (entry := entry_in(file, client)) is None:
        return
    connecting = (*_CONNECTION_KEYS, *client.required, *client.bridge, client.headers_key)
    for key, value in earlier.items():
        if key in connecting or (key not in entry and _is_stale(client, key, value)):
            file.put(client.section, SERVER_NAME, key, value=value)
    for key, value in list(entry.items()):
        is_ours = key != client.headers_key and (key in connecting or client.preferred.get(key, ...) == value)
        if is_ours and key not in earlier:
            file.drop(client.section, SERVER_NAME, key)
    if client.prompts_for_token and credentials_in(earlier) == client.token:
        _add_prompt(file)


def profile_of(entry: Json) -> Profile:
    words = [*command_of(entry), *(str(entry.get(key)).rstrip("/") for key in ("url", "httpUrl", "serverUrl"))]
    named = (name for name, route in MCP_ROUTES.items() if any(it == name or it.endswith(route) for it in words))
    return next(named, "core")


def command_of(entry: Json) -> list[str]:
    """Empty unless the entry runs a program."""
    parts = (entry.get(key) for key in ("command", "args"))
    return [str(word) for part in parts if part for word in (part if isinstance(part, list) else [part])]


def fresh_file(path: Path, client: Client, connection: Json) -> ConfigFile:
    """What an install writes where there is no file."""
    file = ConfigFile(path, saved=b"")
    add_entry(file, client, connection)
    return file


def _drop_stale(file: ConfigFile, client: Client, entry: Json, connection: Json) -> None:
    place = (client.section, SERVER_NAME)
    is_bridge = "command" in connection
    # Some clients refuse an entry with the keys of the other kind. A bridge keeps the variables that the user gave it.
    foreign = (*client.required, client.headers_key) if is_bridge else (*client.bridge, *_BRIDGE_KEYS)
    for key, value in list(entry.items()):
        is_ours = key in foreign or (key in _CONNECTION_KEYS and key not in _BRIDGE_KEYS)
        if (is_ours and key not in connection) or _is_stale(client, key, value):
            file.drop(*place, key)
    headers = (*place, client.headers_key)
    if client.headers_key not in connection and file.get(*headers, "Authorization") is not None:
        file.drop(*headers, "Authorization")
        file.drop_if_empty(*headers)


def _is_stale(client: Client, key: str, value: object) -> bool:
    return is_switched_off({key: value}) or client.outdated.get(key, ...) == value


def _prompt_position(file: ConfigFile) -> int | None:
    count = len(inputs) if isinstance(inputs := file.get("inputs"), list) else 0
    return next((each for each in range(count) if file.get("inputs", each, "id") == TOKEN_PROMPT["id"]), None)


def _add_prompt(file: ConfigFile) -> None:
    if _prompt_position(file) is None:
        file.put("inputs", len(inputs) if isinstance(inputs := file.get("inputs"), list) else 0, value=TOKEN_PROMPT)


def _drop_prompt(file: ConfigFile) -> None:
    if (position := _prompt_position(file)) is not None:
        file.drop("inputs", position)
        file.drop_if_empty("inputs")
