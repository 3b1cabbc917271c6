"""What one of `doctor`'s checks has to say."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "failure"]
    detail: str
    remedy: str | None = None
