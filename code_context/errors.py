"""The errors that callers see. Each message names the cause and the remedy."""

from typing import ClassVar

from code_context import limits


class CodeContextError(Exception):
    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500


class InvalidArgument(CodeContextError):
    code, status = "invalid_argument", 400


class LimitExceeded(CodeContextError):
    code, status = "limit_exceeded", 400


class RequestTooLarge(LimitExceeded):
    def __init__(self) -> None:
        super().__init__(f"A request can have {limits.REQUEST_BYTES >> 20} MB at most. Send less.")


class Unauthorized(CodeContextError):
    code, status = "unauthorized", 401


class Forbidden(CodeContextError):
    code, status = "forbidden", 403


class Untrusted(CodeContextError):
    code, status = "untrusted", 403


class UnknownProject(CodeContextError):
    code, status = "unknown_project", 404


class NotFound(CodeContextError):
    code, status = "not_found", 404


class Ambiguous(CodeContextError):
    code, status = "ambiguous", 409


class Conflict(CodeContextError):
    code, status = "conflict", 409


class CallCancelled(CodeContextError):
    code, status = "cancelled", 409

    def __init__(self) -> None:
        super().__init__("The call was cancelled. Ask again if the answer is still wanted.")


class NotReady(CodeContextError):
    code, status = "not_ready", 503


class Interrupted(NotReady):
    """The index was thrown away while this call waited for it."""


class IndexFailed(CodeContextError):
    code, status = "index_failed", 503
