"""Who may use the daemon: the user that it runs as, and whoever has its token. Cheap to import."""

import contextlib
import hmac
import secrets
from pathlib import Path

from code_context.platform.private_files import write_private_file
from code_context.platform.socket_owners import SocketOwner, owner_of_peer, owners_can_be_learnt
from code_context.settings import Settings, is_loopback

TOKEN_NAME = "token"
Endpoint = tuple[str, int]


class Access:
    def __init__(self, settings: Settings) -> None:
        self._is_open = settings.allow_remote and not settings.token
        self._token = settings.token.get_secret_value() if settings.token else generated_token(settings.home)
        self.owner_needs_token = owner_needs_token(settings)

    def admits(self, offered: bytes, near: Endpoint | None, far: Endpoint | None) -> bool:
        """`near` and `far` are the ends of the request's connection."""
        if self._is_open or hmac.compare_digest(offered, self._token.encode()):
            return True
        if self.owner_needs_token or not (near and far):
            return False
        return owner_of_peer(near, far) is SocketOwner.THIS_USER


def owner_needs_token(settings: Settings) -> bool:
    if settings.token:
        return True
    if settings.allow_remote:
        return False
    return not (is_loopback(settings.host) and owners_can_be_learnt())


def stored_token(home: Path) -> str | None:
    with contextlib.suppress(OSError, ValueError):
        return (home / TOKEN_NAME).read_text("utf-8").strip() or None
    return None


def generated_token(home: Path) -> str:
    """The data folder's own token, made on first need. It outlives the daemon, as clients' files may hold it."""
    if not (token := stored_token(home)):
        token = secrets.token_urlsafe(32)
        write_private_file(home / TOKEN_NAME, f"{token}\n")
    return token
