"""What a browser holds in place of the token, so that the token never reaches an address or a browser's storage.

A ticket travels in a link, and is good for one sign-in. Signing in gives a key, which the page sends as a bearer
token. Neither can make more of its kind, and both end with the daemon.
"""

import hashlib
import secrets
import time

from code_context import limits

TICKET_ROUTE = "/console/ticket"
SIGN_IN_ROUTE = "/console/sign-in"
ACTIVITY_ROUTE = "/console/activity"
TOOLS_ROUTE = "/console/tools/"
EVENTS_ROUTE = "/api/v1/events"
_KEPT = 64


class Secrets:
    """Random strings that expire. Only their digests are kept, so the time that a look-up takes tells nothing."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ends: dict[bytes, float] = {}

    def issue(self) -> str:
        secret = secrets.token_urlsafe(32)
        self._ends[_digest(secret.encode())] = time.time() + self._seconds
        if len(self._ends) > _KEPT:
            del self._ends[next(iter(self._ends))]
        return secret

    def holds(self, secret: bytes) -> bool:
        return time.time() < self._ends.get(_digest(secret), 0)

    def spend(self, secret: bytes) -> bool:
        return time.time() < self._ends.pop(_digest(secret), 0)


class Passes:
    def __init__(self) -> None:
        self.tickets = Secrets(limits.CONSOLE_LINK_SECONDS)
        self.keys = Secrets(limits.CONSOLE_SIGN_IN_HOURS * 3600)

    def admit(self, secret: bytes, route: str) -> bool:
        if route == SIGN_IN_ROUTE:
            return self.tickets.spend(secret)
        is_for_page = route in (ACTIVITY_ROUTE, EVENTS_ROUTE) or route.startswith(("/api/v1/tools/", TOOLS_ROUTE))
        return is_for_page and self.keys.holds(secret)


def _digest(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()
