"""A key with a variable for its value, which some languages write as one word when the two have the same name."""

from typing import NamedTuple


class PairForm(NamedTuple):
    long: str  # With `%(key)s` and `%(value)s`.
    short: str  # With `%(key)s`.
    declares: bool = False  # It is a pattern: it reads the key, and gives the variable its value.
    is_recent: bool = False  # Older versions of the language lack the short form.


class Pair(NamedTuple):
    """It is on one line. Offsets are in the file's UTF-8, and in the short form `key_at` is `value_at`."""

    start: int
    end: int
    key_at: int
    value_at: int
    key: str
    value: str
    form: PairForm

    @property
    def is_short(self) -> bool:
        return self.key_at == self.value_at
