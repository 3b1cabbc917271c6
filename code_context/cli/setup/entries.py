"""Our entry in a client's file. What the user added to it, such as approved tools, outlives a new install."""

from pathlib import Path

from code_context.cli.api import Json
from code_context.cli.setup.clients import SERVER_NAME, TOKEN_PROMPT, Client
from code_context.cli.setup.files import ConfigFile

# Any of these that we do not write would send the client elsewhere, or with another token.
_CONNECTION_KEYS = (
    *("type", "transport", "url", "httpUrl", "serverUrl", "command", "args", "env", "environment", "env_vars", "cwd"),
    "bearer_token_env_var",
)
_SWITCHED_OFF = {"enabled": False, "disabled": True}


def entry_in(file: ConfigFile, client: Client) -> Json | None:
    entry = file.get(client.section, SERVER_NAME)
    return entry if isinstance(entry, dict) else None


def credentials_in(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if "header" in key.lower() or "token" in key}


def is_switched_off(entry: Json) -> bool:
    return any(entry.get(key) is value for key, value in _SWITCHED_OFF.items())


def add_entry(file: ConfigFile, client: Client, url: str, credentials: Json) -> None:
    place = (client.section, SERVER_NAME)
    connection = {**client.required, client.url_key: url, **credentials}
    if (entry := entry_in(file, client)) is None:
        file.put(*place, value=connection | client.preferred)
    else:
        for key, value in (connection | {key: it for key, it in client.preferred.items() if key not in entry}).items():
            if key == client.headers_key:
                file.put(*place, key, "Authorization", value=value["Authorization"])
            else:
                file.put(*place, key, value=value)
        _drop_stale(file, client, entry, connection)
    prompts = client.prompts_for_token and credentials == client.token
    if prompts and _prompt_position(file) is None:
        file.put("inputs", len(inputs) if isinstance(inputs := file.get("inputs"), list) else 0, value=TOKEN_PROMPT)
    elif client.prompts_for_token and not prompts:
        _drop_prompt(file)


def remove_entry(file: ConfigFile, client: Client) -> None:
    if file.get(client.section, SERVER_NAME) is None:
        return
    if client.prompts_for_token:
        _drop_prompt(file)
    file.drop(client.section, SERVER_NAME)
    # Alone, the section stays: some clients refuse a file without it.
    if len(file.data) > 1:
        _drop_if_empty(file, client.section)


def fresh_file(path: Path, client: Client, url: str, credentials: Json) -> ConfigFile:
    """What an install writes where there is no file."""
    file = ConfigFile(path, saved=b"")
    add_entry(file, client, url, credentials)
    return file


def _drop_stale(file: ConfigFile, client: Client, entry: Json, connection: Json) -> None:
    place = (client.section, SERVER_NAME)
    for key, value in list(entry.items()):
        if (key in _CONNECTION_KEYS and key not in connection) or is_switched_off({key: value}):
            file.drop(*place, key)
    headers = (*place, client.headers_key)
    if client.headers_key not in connection and file.get(*headers, "Authorization") is not None:
        file.drop(*headers, "Authorization")
        _drop_if_empty(file, *headers)


def _prompt_position(file: ConfigFile) -> int | None:
    count = len(inputs) if isinstance(inputs := file.get("inputs"), list) else 0
    return next((each for each in range(count) if file.get("inputs", each, "id") == TOKEN_PROMPT["id"]), None)


def _drop_prompt(file: ConfigFile) -> None:
    if (position := _prompt_position(file)) is not None:
        file.drop("inputs", position)
        _drop_if_empty(file, "inputs")


def _drop_if_empty(file: ConfigFile, *keys: str) -> None:
    if file.get(*keys) in ({}, []) and not file.has_comments(*keys):
        file.drop(*keys)
