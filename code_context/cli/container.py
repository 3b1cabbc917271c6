"""Ask the container engine for the token that a container's daemon generated."""

import contextlib
import subprocess
from urllib.parse import urlsplit

from code_context.platform.programs import find_program
from code_context.server.access import TOKEN_NAME
from code_context.settings import is_loopback

# As compose.yaml and docker/Dockerfile have them.
VOLUME = "code-context-data"
TOKEN_PATH = f"/var/lib/code-context/data/{TOKEN_NAME}"
_ENGINE_SECONDS = 15


def container_token(url: str) -> str | None:
    """That of the container which is published at this address. Whoever may use its engine can read its volume."""
    address = urlsplit(url)
    if not is_loopback(address.hostname or ""):
        return None
    for engine in filter(None, map(find_program, ("docker", "podman"))):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            listed = _output(engine, "ps", "--filter", f"volume={VOLUME}", "--format", "{{.ID}} {{.Ports}}")
            for container, _, ports in (line.partition(" ") for line in listed.splitlines()):
                if f":{address.port}->" in ports:
                    return _output(engine, "exec", container, "cat", TOKEN_PATH).strip() or None
    return None


def _output(*command: str) -> str:
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_ENGINE_SECONDS, check=True
    ).stdout
